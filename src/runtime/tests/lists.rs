//! Lists against `Vec`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bench, ints, item_types, value_of};
use crate::number::{Generator, Number};
use crate::runtime::{Cell, Layouts, Operation as Op};
use crate::types::{Type, Types, Value};

#[test]
fn lists_agree_with_their_model_and_copies_stay_as_they_were() {
    let mut generator = Generator::new(3);
    for item_type in item_types() {
        let ty = Type::list(item_type.clone());
        let mut bench = Bench::new(std::slice::from_ref(&ty));
        let item = bench.layout(&item_type);
        let (mut model, mut copied, mut handles) = (Vec::<Value>::new(), Vec::new(), [0, 0]);
        for _ in 0..700 {
            let others: Vec<_> = (0..generator.up_to(14))
                .map(|_| value_of(&item_type, generator.up_to(20) as i64))
                .collect();
            let (list, other) = ([handles[0]], bench.import(&Value::List(others.clone()), &ty));
            handles[0] = match generator.up_to(6) {
                0 => {
                    model.push(value_of(&item_type, 5));
                    let words = bench.import(&model[model.len() - 1], &item_type);
                    bench.heap.push(list[0], item, &words).unwrap()
                }
                1 | 2 => {
                    model.extend(others);
                    bench.apply(Op::Append(item), &[&list, &other])
                }
                3 => {
                    for unwanted in &others {
                        model.iter().position(|value| value == unwanted).map(|at| model.remove(at));
                    }
                    bench.apply(Op::TakeAway(item), &[&list, &other])
                }
                4 => {
                    let start =
                        generator.up_to(model.len() as u64) as usize * generator.up_to(1) as usize;
                    let count = generator.up_to((model.len() - start) as u64) as usize;
                    model.drain(start..start + count);
                    bench.apply(Op::RemoveItems(item), &[&list, &[start as i64], &[count as i64]])
                }
                5 if model.len() < 30 => {
                    model.extend(model.clone());
                    bench.apply(Op::Append(item), &[&list, &list])
                }
                _ => {
                    bench.heap.share(list[0]);
                    (handles[1], copied) = (list[0], model.clone());
                    list[0]
                }
            };
            if generator.up_to(3) == 0 {
                bench.collect(&mut handles, &ty);
            }
            assert_eq!(
                handles.map(|list| bench.export(&[list], &ty)),
                [&model, &copied].map(|items| Value::List(items.clone()))
            );
            assert_eq!(
                bench.apply(Op::Compare(bench.layout(&ty)), &[&handles[..1], &handles[1..]]),
                model.cmp(&copied) as i64
            );
        }
    }
}

#[test]
fn built_ins_agree_with_their_models() {
    let mut generator = Generator::new(4);
    for item_type in item_types() {
        let (ty, set, counts) = (
            Type::list(item_type.clone()),
            Type::set(item_type.clone()),
            Type::map(item_type.clone(), Type::Int),
        );
        let mut bench = Bench::new(&[ty.clone(), set.clone(), counts.clone()]);
        let (item, nested) = (bench.layout(&item_type), Type::list(ty.clone()));
        for (len, span) in [(0, 1), (1, 1), (7, 3), (60, 40), (400, 100_000)] {
            let model: Vec<_> =
                (0..len).map(|_| value_of(&item_type, generator.up_to(span) as i64 - 2)).collect();
            let list = bench.import(&Value::List(model.clone()), &ty);
            let (mut sorted, mut seen, mut tally) =
                (model.clone(), BTreeSet::new(), BTreeMap::new());
            sorted.sort();
            model.iter().for_each(|value| *tally.entry(value.clone()).or_insert(0) += 1);
            let lists = |groups: Vec<&[Value]>| {
                Value::List(groups.into_iter().map(|group| Value::List(group.to_vec())).collect())
            };
            let cases = [
                (Op::Sorted(item), &ty, Value::List(sorted.clone())),
                (
                    Op::SortBy(item, vec![(item, true)]),
                    &ty,
                    Value::List(sorted.into_iter().rev().collect()),
                ),
                (Op::Reversed(item), &ty, Value::List(model.iter().rev().cloned().collect())),
                (
                    Op::Distinct(item),
                    &ty,
                    Value::List(
                        model.iter().filter(|value| seen.insert(*value)).cloned().collect(),
                    ),
                ),
                (
                    Op::Slice(item),
                    &ty,
                    Value::List(model.iter().take(6).skip(2).cloned().collect()),
                ),
                (Op::SetOf(item), &set, Value::Set(tally.keys().cloned().collect())),
                (
                    Op::Counts(item),
                    &counts,
                    Value::Map(tally.into_iter().map(|(key, n)| (key, Value::Int(n))).collect()),
                ),
                (Op::Chunks(item), &nested, lists(model.chunks(2).collect())),
                (Op::Windows(item), &nested, lists(model.windows(2).collect())),
                (Op::Runs(item), &nested, lists(model.chunk_by(|a, b| a == b).collect())),
            ];
            for (operation, result_type, expected) in cases {
                let result = bench.apply(operation.clone(), &[&list, &[2], &[5]]);
                assert_eq!(bench.export(&[result], result_type), expected, "{operation:?}");
            }
            let chunks = bench.apply(Op::Chunks(item), &[&list, &[3]]);
            let flat = bench.apply(Op::Flatten(Cell::List(item)), &[&[chunks]]);
            assert_eq!(bench.export(&[flat], &ty), Value::List(model));
        }
    }
}

#[test]
fn groups_go_by_position() {
    let mut bench = Bench::new(&[Type::Int]);
    let (list, nested) =
        (bench.import(&ints([3, 1, 2]), &Type::list(Type::Int)), Type::list(Type::list(Type::Int)));
    for (operation, size, expected) in [
        (Op::Subsets(Layouts::INT), 0, "[[],[3],[1],[2],[3,1],[3,2],[1,2],[3,1,2]]"),
        (Op::Permutations(Layouts::INT), 0, "[[3,1,2],[3,2,1],[1,3,2],[1,2,3],[2,3,1],[2,1,3]]"),
        (Op::Combinations(Layouts::INT), 0, "[[]]"),
        (Op::Combinations(Layouts::INT), 4, "[]"),
    ] {
        let groups = bench.apply(operation, &[&list, &[size]]);
        assert_eq!(Types::default().to_json(&bench.export(&[groups], &nested), &nested), expected);
    }
}

#[test]
fn a_copy_shares_what_is_inside_it() {
    let ty = Type::list(Type::list(Type::Int));
    let mut bench = Bench::new(&[Type::Int]);
    let outer = bench.import(&Value::List(vec![ints([1])]), &ty)[0];
    let inner = bench.heap.items(outer, 1)[0];
    assert_eq!(bench.heap.unshare(outer, bench.cell(&ty)), Ok(outer));
    assert!(!bench.heap.is_shared(inner));
    bench.heap.share(outer);
    assert_ne!(bench.heap.unshare(outer, bench.cell(&ty)), Ok(outer));
    assert!(bench.heap.is_shared(inner));
}

#[test]
fn a_queue_gives_its_items_in_the_order_of_their_keys() {
    let mut generator = Generator::new(5);
    for (key_type, descends) in
        item_types().into_iter().flat_map(|ty| [(ty.clone(), false), (ty, true)])
    {
        let fields = [("key", key_type.clone()), ("step", Type::Int), ("load", Type::Text)];
        let ty = Type::Unnamed(fields.map(|(name, ty)| (name.into(), ty)).into());
        let mut bench = Bench::new(std::slice::from_ref(&ty));
        let (item, mut queue, mut model) = (bench.layout(&ty), [0], BTreeSet::new());
        let keys = vec![(bench.layout(&key_type), descends), (Layouts::INT, descends)];
        for step in 0..1000 {
            if generator.up_to(2) > 0 && step < 600 {
                let key = value_of(&key_type, generator.up_to(50) as i64 - 5);
                let value = Value::Record(vec![key, Value::Int(step), value_of(&Type::Text, step)]);
                let words = bench.import(&value, &ty);
                model.insert(value);
                queue = [bench.apply(Op::QueuePush(item, keys.clone()), &[&queue, &words])];
            } else if let Some(first) = if descends { model.pop_last() } else { model.pop_first() }
            {
                let words = bench.heap.items(queue[0], bench.heap.layouts.width(item)).to_vec();
                assert_eq!(bench.export(&words, &ty), first);
                queue = [bench.apply(Op::QueuePop(item, keys.clone()), &[&queue])];
            }
            if step % 97 == 0 {
                bench.heap.share(queue[0]);
                bench.collect(&mut queue, &Type::list(ty.clone()));
            }
        }
        assert_eq!(bench.heap.len(queue[0]), 0);
    }
}

#[test]
fn weights_are_whole_and_in_lowest_terms() {
    let mut bench = Bench::new(&[]);
    let words = |text: &str| Number::parse(text).unwrap().to_words();
    let list =
        bench.heap.list_of(Layouts::NUMBER, &["0.6", "0", "1.5"].map(words).concat()).unwrap();
    let weights = bench.apply(Op::Weights(Layouts::NUMBER), &[&[list]]);
    assert_eq!(bench.heap.items(weights, 1), [2, 0, 5]);
    let list = bench.heap.list_of(Layouts::INT, &[i64::MAX, i64::MAX, 1]).unwrap();
    let weights = bench.apply(Op::Weights(Layouts::INT), &[&[list]]);
    assert_eq!(bench.heap.items(weights, 1), [1 << 61, 1 << 61, 1]);
    for (chance, expected) in
        [("0.006", [3, 497]), ("0", [0, 1]), ("1", [1, 0]), ("1e-300", [1, (1 << 62) - 1])]
    {
        assert_eq!(bench.attempt(&Op::ChanceWeights, &[&words(chance)]).unwrap()[..2], expected);
    }
}
