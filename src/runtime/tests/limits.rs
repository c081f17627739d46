//! Work that is too large ends in a fault, at once.

use super::{Bench, ints};
use crate::runtime::{Fault, Layouts, Operation as Op};
use crate::types::{Format, Padding, Type, Types};

fn limited(types: &[Type]) -> Bench {
    let mut bench = Bench::new(types);
    (bench.heap.max_words, bench.heap.reserve) = (100_000, 2_000_000);
    bench
}

#[test]
fn what_cannot_fit_is_never_started() {
    let mut bench = limited(&[Type::Int]);
    let list = bench.import(&ints(0..200), &Type::list(Type::Int));
    let wide = Format { places: None, padding: Some((Padding::Zeros, usize::MAX)) };
    let cases: [(Op, [&[i64]; 2]); 6] = [
        (Op::RangeList, [&[i64::MIN], &[i64::MAX]]),
        (Op::NewList(Layouts::NUMBER), [&[i64::MAX], &[]]),
        (Op::Permutations(Layouts::INT), [&list, &[]]),
        (Op::Subsets(Layouts::INT), [&list, &[]]),
        (Op::Combinations(Layouts::INT), [&list, &[100]]),
        (Op::TextShow(Type::Int, wide), [&[0], &[1]]),
    ];
    for (operation, args) in cases {
        assert_eq!(bench.attempt(&operation, &args), Err(Fault::OutOfMemory), "{operation:?}");
    }
    let text = bench.heap.new_text("ab").unwrap();
    let doubled = (0..64)
        .try_fold(text, |text, _| Ok(bench.attempt(&Op::TextAppend, &[&[text], &[text]])?[0]));
    assert_eq!(doubled, Err(Fault::OutOfMemory));
}

#[test]
fn values_that_share_exponentially_reach_a_limit() {
    let ty = (0..50).fold(Type::Int, |ty, _| Type::list(ty));
    let mut bench = limited(std::slice::from_ref(&ty));
    let mut towers = [0, 1].map(|_| {
        (0..50).fold(1, |inner, _| bench.heap.list_of(Layouts::INT, &[inner, inner]).unwrap())
    });
    bench.collect(&mut towers, &ty);
    let cell = bench.heap.layouts.cells(bench.layout(&ty))[0];
    bench.heap.share_deep(towers.iter().map(|&tower| (tower, cell)));
    assert!(!bench.heap.write_key(&towers[..1], &[cell], &mut Vec::new()));
    assert_eq!(bench.heap.export(&towers, &ty, &Types::default()), Err(Fault::OutOfMemory));
    let equal = Op::Equal(bench.layout(&ty));
    assert_eq!(bench.attempt(&equal, &[&towers[..1], &towers[1..]]), Err(Fault::OutOfSteps));
}

#[test]
fn the_collector_frees_garbage_and_leaves_the_floor_alone() {
    let (ty, mut bench) = (Type::list(Type::Int), limited(&[Type::Int]));
    let constant = bench.import(&ints(0..5), &ty)[0];
    bench.heap.share(constant);
    bench.heap.freeze();
    bench.import(&ints(0..500), &ty);
    let kept = bench.import(&ints(7..9), &ty)[0];
    let mut handles = [constant, kept, kept];
    bench.collect(&mut handles, &ty);
    let floor = bench.heap.floor as i64;
    assert_eq!((handles, bench.heap.top as i64), ([constant, floor, floor], floor + 4));
    assert_eq!(bench.export(&[floor], &ty), ints(7..9));
}
