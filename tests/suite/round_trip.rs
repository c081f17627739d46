//! What a generated notation writes reads back as the same value, or else the checker warns of it.

use std::sync::Arc;

use houserules::internals::check::{NoFiles, check};
use houserules::internals::data::Data;
use houserules::internals::engine::{Options, Program};
use houserules::internals::number::Generator;
use serde_json::{Value as Json, json};

const TYPES: &str = r##"
enum Square { Wall = "#", Floor = "." }
enum Way { North = "N", NorthEast = "NE", East = "E" }
record Pair "{a} {b}" { a: Int, b: Int }
record Span "{a}~{b}" | "{a}" { a: 0.., b: 0.. = 0 }
"##;

const WORDS: [&str; 8] = ["Int", "0..9", "0..99", "Bool", "Square", "Way", "Pair", "Span"];

#[derive(Clone, Copy, PartialEq)]
enum Length {
    Open,
    Fixed(u64),
    /// By the field with this index.
    Counted(usize),
}

enum Shape {
    Count,
    Word(&'static str),
    List(Box<Shape>, Length),
    Record(String, Vec<Shape>),
}

struct Maker {
    generator: Generator,
    script: String,
}

impl Maker {
    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.generator.up_to(choices.len() as u64 - 1) as usize]
    }

    fn length(&mut self, counts: usize) -> Length {
        match self.generator.up_to(4) {
            0 => Length::Fixed(self.pick(&[1, 2, 3])),
            1 | 2 if counts > 0 => {
                Length::Counted(self.generator.up_to(counts as u64 - 1) as usize)
            }
            _ => Length::Open,
        }
    }

    /// An item has only the lists that can tell where it ends: counted ones, and one on its last line.
    fn record(&mut self, name: &str, is_item: bool) -> Shape {
        let counts = self.pick(&[0, 1, 2]).max(usize::from(is_item));
        let mut fields: Vec<Shape> = (0..counts).map(|_| Shape::Count).collect();
        let mut notation = (0..counts).map(|at| format!("{{f{at}}}")).collect::<Vec<_>>().join(" ");
        for left in (0..self.pick(&[1, 2, 3])).rev() {
            let mut shape = match self.generator.up_to(7) {
                0 if !is_item => self.record(&format!("{name}Item{left}"), true),
                1 if !is_item => Shape::Word("Text"),
                _ => Shape::Word(self.pick(&WORDS)),
            };
            let is_record = matches!(shape, Shape::Record(..));
            let depth = if is_record { 1 } else { self.pick(&[0, 1, 1, 2, 2, 3]) };
            let depth = if is_item { depth.min(2) } else { depth };
            for level in (0..depth).rev() {
                let may_be_open = !is_item || level > 0 || (left == 0 && depth == 1);
                let length = if may_be_open { self.length(counts) } else { Length::Counted(0) };
                shape = Shape::List(shape.into(), length);
            }
            let format = match depth == 1 && !is_record {
                true => self.pick(&["", "", "", ":;", ":, ", ": "]),
                false => "",
            };
            if !fields.is_empty() {
                let is_first = fields.len() == counts;
                let is_tall = |shape: &Shape| matches!(shape, Shape::List(item, _) if !matches!(**item, Shape::Word(_)));
                notation += match is_tall(&shape) || fields.last().is_some_and(is_tall) {
                    _ if is_item => self.pick(&[r"\n", if is_first { r":\n" } else { r"\n" }]),
                    true => self.pick(&[r"\n", r"\n", r"\n\n", r"\n=\n"]),
                    false => self.pick(&[r"\n", r"\n\n", " ", " | ", "@"]),
                };
            }
            notation += &format!("{{f{}{format}}}", fields.len());
            fields.push(shape);
        }
        let declared = fields.iter().enumerate().map(|(at, it)| format!("f{at}: {}", written(it)));
        let declared = declared.collect::<Vec<_>>().join(", ");
        self.script += &format!("record {name} \"{notation}\" {{ {declared} }}\n");
        Shape::Record(name.into(), fields)
    }

    /// A row or block of no items has no text, so only a count can tell of it.
    fn value(&mut self, shape: &Shape, earlier: &[Json], least: u64) -> Json {
        let number = self.generator.up_to(99) as i64;
        match shape {
            Shape::Count => json!(least + self.generator.up_to(3 - least)),
            Shape::Word("Int") => json!(number - 20),
            Shape::Word("0..9") => json!(number % 10),
            Shape::Word("0..99") => json!(number),
            Shape::Word("Bool") => json!(number % 2 == 0),
            Shape::Word("Square") => json!(self.pick(&["#", "."])),
            Shape::Word("Way") => json!(self.pick(&["N", "NE", "E"])),
            Shape::Word("Text") => json!(self.pick(&["ab", "c", "체력"])),
            Shape::Word(_) => json!([number, number % 3]),
            Shape::List(item, length) => {
                let length = match length {
                    Length::Open => least + self.generator.up_to(3 - least),
                    Length::Fixed(length) => *length,
                    Length::Counted(field) => earlier[*field].as_u64().unwrap(),
                };
                let least = u64::from(!matches!(**item, Shape::Record(..)));
                (0..length).map(|_| self.value(item, earlier, least)).collect()
            }
            Shape::Record(_, fields) => {
                let mut values = Vec::new();
                for (at, field) in fields.iter().enumerate() {
                    // A text is trimmed, so an empty first line would be lost.
                    let is_first_list = at == 0 && matches!(field, Shape::List(..));
                    let is_needed =
                        is_first_list || fields.iter().any(|it| counts_open_rows(it, at, false));
                    values.push(self.value(field, &values, is_needed.into()));
                }
                Json::Array(values)
            }
        }
    }
}

/// Whether this field counts the items of rows whose own number is not known.
fn counts_open_rows(shape: &Shape, field: usize, is_in_open: bool) -> bool {
    let Shape::List(item, length) = shape else { return false };
    (is_in_open && *length == Length::Counted(field))
        || counts_open_rows(item, field, is_in_open || *length == Length::Open)
}

fn written(shape: &Shape) -> String {
    match shape {
        Shape::Count => "0..".into(),
        Shape::Word(name) => (*name).into(),
        Shape::Record(name, _) => name.clone(),
        Shape::List(item, Length::Open) => format!("[{}]", written(item)),
        Shape::List(item, Length::Fixed(length)) => format!("[{}; {length}]", written(item)),
        Shape::List(item, Length::Counted(field)) => format!("[{}; f{field}]", written(item)),
    }
}

#[test]
fn values_of_generated_notations_read_back_as_themselves() {
    let scripts = std::env::var("ROUND_TRIPS").map_or(400, |count| count.parse().unwrap());
    let (mut warned, mut failures) = (0, Vec::new());
    for seed in 0..scripts {
        let mut maker = Maker { generator: Generator::new(seed), script: String::new() };
        let shape = maker.record("Whole", false);
        let text = format!("{TYPES}{}input x: Whole\nresult x\n", maker.script);
        if check("test.rules", &text, &NoFiles, &[])
            .diagnostics
            .iter()
            .any(|it| it.code == "ambiguous-lists")
        {
            warned += 1;
            continue;
        }
        let program = Program::compile("test.rules", &text, Arc::new(NoFiles)).expect(&text);
        let mut runner = program.runner(Options::default());
        let mut read = |data: Data| {
            runner.clear();
            runner.set_input(0, &data).and_then(|()| runner.input_value(0))
        };
        let show = |value: &_| program.script().types.show(value, program.result_type());
        let failure = (0..8).find_map(|_| {
            let json = maker.value(&shape, &[], 0).to_string();
            let value = read(Data::Json(&json)).expect(&json);
            let written = show(&value);
            let padded = written.replace('\n', " \r\n");
            [written, padded].into_iter().find_map(|text| {
                let back = read(Data::Notation(&text));
                let found = back.as_ref().map(show).map_err(|why| why.first().message.clone());
                (back.ok().as_ref() != Some(&value))
                    .then(|| format!("{}{json}\n{text:?}\n{found:?}", maker.script))
            })
        });
        failures.extend(failure);
    }
    failures.sort_by_key(String::len);
    assert!(
        failures.is_empty(),
        "{} of {scripts}:\n{}",
        failures.len(),
        failures[..failures.len().min(40)].join("\n\n")
    );
    assert!(warned > 0 && warned < scripts / 4, "{warned} of {scripts} have a warning");
}
