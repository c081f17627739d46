//! Sets and maps against `BTreeMap`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bench, ints, item_types, value_of};
use crate::number::Generator;
use crate::runtime::{BITS_COUNT, Layouts, Operation as Op};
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
                handles[0] = bench.apply(Op::Put(cell), &[&handles[..1], &words, &text]);
                let address = bench.apply(Op::Find(cell), &[&handles[..1], &words]);
                assert_eq!(bench.heap.words[address as usize], text[0]);
                model.insert(key, value);
            } else {
                handles[0] = bench.apply(Op::Delete(cell), &[&handles[..1], &words]);
                model.remove(&key);
            }
            if generator.up_to(200) == 0 {
                bench.collect(&mut handles, &ty);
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
                handles[0] = bench.heap.insert_int(handles[0], member).unwrap();
                model.insert(member);
            } else {
                for member in [
                    member,
                    model.last().copied().unwrap_or(0),
                    model.first().copied().unwrap_or(0),
                ] {
                    handles[0] = bench.heap.delete_int(handles[0], member).unwrap();
                    model.remove(&member);
                }
            }
            let ends = [
                bench.apply(Op::Advance(cell), &[&handles[..1], &[0]]),
                bench.apply(Op::LastPosition(cell), &[&handles[..1]]),
            ];
            let ends = ends.map(|at| {
                (at != 0).then(|| bench.apply(Op::EntryAt(cell), &[&handles[..1], &[at]]))
            });
            assert_eq!(ends, [model.first().copied(), model.last().copied()]);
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
                    let [mut left, mut right] = [Vec::new(), Vec::new()];
                    assert!(
                        bench.heap.write_key(handle, cell, &mut left)
                            && bench.heap.write_key(again, cell, &mut right)
                    );
                    assert_eq!(left, right);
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
