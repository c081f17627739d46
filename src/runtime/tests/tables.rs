//! Sets and maps against `BTreeMap`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bench, ints, item_types, value_of};
use crate::number::{Generator, Number};
use crate::runtime::{BITS_BASE, BITS_COUNT, BITS_START, Heap, Layouts, Operation as Op};
use crate::types::{Type, Value};

#[test]
fn maps_agree_with_their_model_and_copies_stay_as_they_were() {
    let mut generator = Generator::new(1);
    for key_type in item_types() {
        let ty = Type::map(key_type.clone(), Type::Text);
        let mut bench = Bench::new(std::slice::from_ref(&ty));
        let cell = bench.cell(&ty);
        let (mut model, mut copied, mut handles) = (BTreeMap::new(), BTreeMap::new(), [0, 0]);
        for step in 0..7000 {
            let key = value_of(
                &key_type,
                if step > 4000 { step % 900 } else { generator.up_to(899) as i64 },
            );
            let words = bench.import(&key, &key_type);
            assert_eq!(
                bench.apply(Op::Has(cell), &[&handles[..1], &words]) == 1,
                model.contains_key(&key)
            );
            if step / 1500 % 3 != 2 && !(4001..5000).contains(&step) {
                let value = value_of(&Type::Text, step);
                let text = bench.import(&value, &Type::Text);
                let arguments = [&handles[..1], &words, &text];
                if step % 2 == 0 {
                    handles[0] = bench.apply(Op::Put(cell), &arguments);
                    model.insert(key.clone(), value);
                } else {
                    let [map, position] = bench.attempt(&Op::Entry(cell), &arguments).unwrap();
                    assert_eq!(bench.apply(Op::Find(cell), &[&[map], &words]), position);
                    handles[0] = map;
                    model.entry(key.clone()).or_insert(value);
                }
                let position = bench.apply(Op::Find(cell), &[&handles[..1], &words]);
                let text = bench.heap.words[(handles[0] + position) as usize + words.len()];
                assert_eq!(bench.export(&[text], &Type::Text), model[&key]);
            } else {
                handles[0] = bench.apply(Op::Delete(cell), &[&handles[..1], &words]);
                model.remove(&key);
            }
            if step / 700 % 2 == 0 && !model.is_empty() {
                let rank = generator.up_to(model.len() as u64 - 1) as usize;
                for (rank, key) in model.keys().enumerate().skip(rank).take(2) {
                    let top = bench.heap.top;
                    let at = handles[0]
                        + bench.apply(Op::EntryAt(cell), &[&handles[..1], &[rank as i64]]);
                    let stored = bench.heap.words[at as usize..][..words.len()].to_vec();
                    assert_eq!((&bench.export(&stored, &key_type), bench.heap.top), (key, top));
                }
            }
            if generator.up_to(200) == 0 {
                let position = bench.apply(Op::Find(cell), &[&handles[..1], &words]);
                let key = bench.export(&words, &key_type);
                bench.collect(&mut handles, &ty);
                let (words, copy) =
                    (bench.import(&key, &key_type), bench.heap.unshare(handles[0], cell).unwrap());
                assert_eq!(bench.apply(Op::Find(cell), &[&[copy], &words]), position);
                let again = bench.import(&Value::Map(model.clone().into_iter().collect()), &ty);
                assert_eq!(bench.apply(Op::Equal(bench.layout(&ty)), &[&handles[..1], &again]), 1);
                assert_eq!(bench.key(&handles[..1], &ty), bench.key(&again, &ty));
                let compared = [Op::Compare, Op::Equal]
                    .map(|op| bench.apply(op(bench.layout(&ty)), &[&handles]));
                assert_eq!(compared, [model.cmp(&copied) as i64, (model == copied).into()]);
                for (handle, model) in handles.into_iter().zip([&model, &copied]) {
                    assert_eq!(
                        bench.export(&[handle], &ty),
                        Value::Map(model.clone().into_iter().collect())
                    );
                }
                if generator.up_to(1) == 0 {
                    bench.heap.share(handles[0]);
                    (handles[1], copied) = (handles[0], model.clone());
                }
            }
        }
    }
}

/// Does as generated code does: it writes the bit by itself where the header allows that.
fn change_inline(heap: &mut Heap, set: i64, member: i64, inserts: bool) -> i64 {
    let object = &mut heap.words[set as usize..];
    let bit = member.wrapping_sub(object[BITS_BASE]) as u64;
    if object[1] == 0 || bit >= object[BITS_COUNT] as u64 {
        let set = if inserts { heap.insert_int(set, member) } else { heap.delete_int(set, member) };
        assert!(!heap.is_shared(set.unwrap()));
        return set.unwrap();
    }
    let change = i64::from(inserts) - (object[BITS_START + bit as usize / 64] >> (bit % 64) & 1);
    object[BITS_START + bit as usize / 64] ^= (change & 1) << (bit % 64);
    object[0] += change;
    set
}

#[test]
fn a_number_is_one_key_in_any_form_and_its_last_value_wins() {
    let entry = Type::Unnamed([("key".into(), Type::Number), ("value".into(), Type::Int)].into());
    let ty = Type::map(Type::Number, Type::Int);
    let mut bench = Bench::new(&[ty.clone(), entry.clone()]);
    let [half, three] = [0.5, 3.0].map(|double| Number::from_f64(double).unwrap().to_words());
    let items = [&[3, 1, 10][..], &[1, 2, 20], &half, &[30], &three, &[40]].concat();
    let list = bench.heap.list_of(bench.layout(&entry), &items).unwrap();
    let map = bench.apply(Op::MapOf(bench.cell(&ty)), &[&[list]]);
    assert_eq!(bench.key(&[map], &ty), [2, 1, 2, 30, 3, 1, 40]);
}

#[test]
fn ranks_between_changes_take_few_steps() {
    for spread in [1, 1001] {
        let (mut bench, mut generator) = (Bench::new(&[Type::Int]), Generator::new(7));
        let (heap, mut model) =
            (&mut bench.heap, (0..20_000).map(|n| n * spread).collect::<Vec<_>>());
        let mut set =
            model.iter().try_fold(0, |set, &member| heap.insert_int(set, member)).unwrap();
        (heap.fuel, heap.reserve) = (0, 40_000 * 1000);
        for step in 20_000..60_000 {
            let rank = generator.up_to(19_999) as usize * (step / 10_000 % 2);
            assert_eq!(heap.int_at(set, rank), Ok(model[rank]));
            set = heap.delete_int(set, model.remove(rank)).unwrap();
            model.push(step as i64 * spread);
            set = heap.insert_int(set, step as i64 * spread).unwrap();
        }
        (heap.fuel, heap.reserve) = (0, 20_000 * 45);
        assert!(
            model.iter().enumerate().all(|(rank, &member)| heap.int_at(set, rank) == Ok(member))
        );
    }
}

#[test]
fn int_sets_agree_with_their_model_in_every_form() {
    let (ty, mut generator) = (Type::set(Type::Int), Generator::new(2));
    let far = [i64::MIN, i64::MAX, 1 << 40];
    for (low, span) in
        [(0, 60), (-500, 1000), (0, 30_000), (0, 1 << 30), (i64::MAX - 900, 900), (i64::MIN, 900)]
    {
        let mut bench = Bench::new(std::slice::from_ref(&ty));
        let cell = bench.cell(&ty);
        let (mut model, mut copied, mut handles) = (BTreeSet::new(), BTreeSet::new(), [0, 0]);
        for step in 0..9000 {
            let member = if step % 2500 == 77 {
                far[step / 2500 % 3]
            } else {
                low + generator.up_to(span) as i64
            };
            assert_eq!(bench.heap.has_int(handles[0], member), model.contains(&member));
            if step / 1500 % 3 < 2 {
                handles[0] = change_inline(&mut bench.heap, handles[0], member, true);
                model.insert(member);
            } else {
                for member in [
                    member,
                    model.last().copied().unwrap_or(0),
                    model.first().copied().unwrap_or(0),
                ] {
                    handles[0] = change_inline(&mut bench.heap, handles[0], member, false);
                    model.remove(&member);
                }
            }
            if step / 600 % 2 == 0 && !model.is_empty() {
                let rank = [0, model.len() - 1, generator.up_to(model.len() as u64 - 1) as usize]
                    [step % 3];
                for (rank, &member) in model.iter().enumerate().skip(rank).take(3) {
                    assert_eq!(bench.apply(Op::IntAt, &[&handles[..1], &[rank as i64]]), member);
                }
            }
            let is_small = |member: &i64| member.unsigned_abs() < 1 << 58;
            let all_small = bench.apply(Op::AllSmall(cell), &[&handles[..1]]) == 1;
            assert!(!all_small || model.first().into_iter().chain(model.last()).all(is_small));
            assert!(all_small || step >= 77 || !is_small(&low));
            if generator.up_to(300) == 0 {
                bench.collect(&mut handles, &ty);
                for (handle, model) in handles.into_iter().zip([&model, &copied]) {
                    let list = bench.apply(Op::Keys(cell), &[&[handle]]);
                    assert!(bench.heap.items(list, 1).iter().eq(model));
                    let again = bench.apply(Op::SetOf(Layouts::INT), &[&[list]]);
                    assert_eq!(
                        bench.apply(Op::Equal(bench.layout(&ty)), &[&[handle], &[again]]),
                        1
                    );
                    assert_eq!(bench.key(&[handle], &ty), bench.key(&[again], &ty));
                }
                bench.heap.share(handles[0]);
                (handles[1], copied) = (handles[0], model.clone());
            }
        }
    }
}

#[test]
fn a_third_of_a_deck_is_a_row_of_bits_that_stays_in_place() {
    let mut bench = Bench::new(&[Type::Int]);
    let list = bench.import(&ints((1..=332).map(|n| n * 3)), &Type::list(Type::Int));
    let set = bench.heap.set_of(list[0], Layouts::INT).unwrap();
    assert_eq!(bench.heap.words[set as usize + BITS_COUNT], 1024);
    assert!((1..=996).all(|card| bench.heap.insert_int(set, card) == Ok(set)));
    assert_eq!(bench.heap.len(set), 996);
}

#[test]
fn growth_in_any_order_takes_steps_in_proportion() {
    let orders: [fn(i64) -> i64; 4] = [
        |n| n,
        |n| -n * 1000,
        |n| if n % 2 == 0 { n * 20 } else { -n * 20 },
        |n| n * 7919 % 50_021 * 999,
    ];
    for order in orders {
        let mut bench = Bench::new(&[Type::Int]);
        bench.heap.reserve = 50_000 * 150;
        let set = (0..50_000).try_fold(0, |set, n| bench.heap.insert_int(set, order(n))).unwrap();
        assert_eq!(bench.heap.len(set), 50_000);
    }
}
