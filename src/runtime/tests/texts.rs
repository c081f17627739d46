//! Texts against `str`.

use super::Bench;
use crate::number::Generator;
use crate::runtime::{Cell, Layouts, Operation as Op};
use crate::types::{Format, Padding, Type, Value};

#[test]
fn texts_agree_with_their_model() {
    let (mut bench, mut generator) = (Bench::new(&[Type::set(Type::Text)]), Generator::new(6));
    let pieces = ["a", "B", " ", "ab", "ß", "체", "🎯"];
    for round in 0..400 {
        let last_piece = if round % 2 == 0 { 3 } else { 6 };
        let mut draw = |least, most| -> String {
            (0..least + generator.up_to(most))
                .map(|_| pieces[generator.up_to(last_piece) as usize])
                .collect()
        };
        let (text, part, other) = (draw(0, 20), draw(1, 0), draw(0, 2));
        let mut handles = [&text, &part, &other].map(|text| bench.heap.new_text(text).unwrap());
        bench.collect(&mut handles, &Type::Text);
        let [a, b, c] = handles.map(|handle| [handle]);
        let [pieces, chars] =
            [Op::Split, Op::Chars].map(|operation| [bench.apply(operation, &[&a, &b])]);
        let cases: [(Op, Vec<&[i64]>, String); 8] = [
            (Op::Upper, vec![&a], text.to_uppercase()),
            (Op::Lower, vec![&a], text.to_lowercase()),
            (Op::Trim, vec![&a], text.trim().into()),
            (Op::TextSlice, vec![&a, &[2], &[9]], text.chars().take(10).skip(2).collect()),
            (Op::Replace, vec![&a, &b, &c], text.replace(&part, &other)),
            (Op::Join(Type::Text), vec![&pieces, &c], text.replace(&part, &other)),
            (Op::Join(Type::Text), vec![&chars, &[0]], text.clone()),
            (Op::TextAppend, vec![&a, &a], text.repeat(2)),
        ];
        for (operation, args, expected) in cases {
            bench.apply(Op::Has(Cell::Set(Layouts::TEXT)), &[&[0], &a]);
            let result = bench.apply(operation, &args);
            assert_eq!(
                (bench.heap.text(result), bench.heap.code_points(result)),
                (&*expected, expected.chars().count())
            );
            let set =
                bench.import(&Value::Set(vec![Value::Text(expected)]), &Type::set(Type::Text));
            assert_eq!(bench.apply(Op::Has(Cell::Set(Layouts::TEXT)), &[&set, &[result]]), 1);
        }
    }
}

#[test]
fn any_code_point_of_a_growing_text_is_reached_in_few_steps() {
    let (mut bench, mut generator) = (Bench::new(&[Type::Text]), Generator::new(8));
    let (mut text, mut model) = ([0], Vec::new());
    bench.heap.reserve = 20_000 * 200;
    for step in 0..20_000 {
        model.push(['a', 'é', '체', '🎯'][generator.up_to(3) as usize]);
        let added = bench.heap.new_text(&model[step].to_string()).unwrap();
        text = [bench.apply(Op::TextAppend, &[&text, &[added]])];
        let first = if step % 2 == 0 { step } else { generator.up_to(step as u64) as usize };
        let ends = [first as i64, first as i64 + generator.up_to(20) as i64];
        let slice = bench.apply(Op::TextSlice, &[&text, &ends]);
        let expected = &model[first..=step.min(ends[1] as usize)];
        assert_eq!(bench.heap.text(slice), String::from_iter(expected));
        if step % 3000 == 0 {
            bench.heap.share(text[0]);
            bench.collect(&mut text, &Type::Text);
        }
    }
}

#[test]
fn holes_pad_and_round() {
    let mut bench = Bench::new(&[Type::Text]);
    let format = |places, padding| Format { places, padding };
    for (value, ty, format, expected) in [
        (Value::Int(i64::MIN), Type::Int, format(None, None), "-9223372036854775808"),
        (Value::Int(0), Type::Int, format(None, None), "0"),
        (Value::Int(-5), Type::Int, format(None, Some((Padding::Zeros, 3))), "-05"),
        (Value::Int(5), Type::Int, format(Some(2), Some((Padding::SpacesBefore, 5))), " 5.00"),
        (
            Value::Text("체".into()),
            Type::Text,
            format(None, Some((Padding::SpacesAfter, 3))),
            "체  ",
        ),
        (
            Value::List(vec![Value::Text("\"".into())]),
            Type::list(Type::Text),
            format(None, None),
            r#"["\""]"#,
        ),
    ] {
        let words = bench.import(&value, &ty);
        let text = bench.apply(Op::TextShow(ty, format), &[&[0], &words]);
        assert_eq!(bench.heap.text(text), expected);
    }
}
