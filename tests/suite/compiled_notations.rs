//! A compiled notation must read each text just as the data reader does, which `plain` alone uses.

use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Options, Runner};
use houserules::internals::number::Generator;
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile};

/// Each field's type, and some ways to write one, right and wrong.
const FIELDS: [(&str, &[&str]); 7] = [
    ("0..9", &["0", "7", "12"]),
    ("0..10", &["3", "10", "11", "03"]),
    ("Int", &["5", "-5", "123456789012345678", "99999999999999999999"]),
    ("Mark", &["S", "D", "s", "X"]),
    ("Mark?", &["", "S", "*"]),
    ("Mark? = Double", &["", "S", "*"]),
    ("Word?", &["", "A", "AB", "b", "é"]),
];
const LITERALS: [&str; 8] = ["", "", "", ",", ":", " ", "-", "x"];
const SEPARATORS: [&str; 8] = ["", "", " ", ",", ", ", " ,", "  ", "\n"];

fn pick<T: Copy>(chance: &mut Generator, items: &[T]) -> T {
    items[chance.up_to(items.len() as u64 - 1) as usize]
}

fn read(runner: &mut Runner, text: &str) -> Result<Value, String> {
    runner.clear();
    let outcome = runner.set_input(0, &Data::Notation(text)).and_then(|()| runner.run(0));
    outcome.map_err(|error| error.first().message.clone())
}

#[test]
fn every_engine_reads_a_text_alike() {
    let (chance, mut accepted) = (&mut Generator::new(1), 0);
    for _ in 0..150 {
        let parts: Vec<_> = (0..=chance.up_to(2))
            .map(|_| (pick(chance, &LITERALS), pick(chance, &FIELDS)))
            .collect();
        let (mut notation, mut fields) = (String::new(), String::new());
        for (at, (literal, (ty, _))) in parts.iter().enumerate() {
            notation += &format!("{literal}{{f{at}}}");
            fields += &format!("f{at}: {ty}\n");
        }
        let (input, most) = pick(chance, &[("Item", 0), ("[Item]", 2), ("[Item; 2]", 2)]);
        let script = format!(
            "enum Mark {{ Single = \"S\", Double = \"D\", Star = \"*\" }}
             enum Word {{ A, AB, B }}
             record Item \"{notation}\" {{ {fields} }}
             input items: {input}
             result items"
        );
        let Ok(program) = compile(&script) else { continue };
        let runner = |engine| program.runner(Options { engine, ..Options::default() });
        let mut plain = runner(Engine::Plain);
        let mut others: Vec<_> = ENGINES[1..].iter().copied().map(runner).collect();
        for _ in 0..60 {
            let mut text = String::new();
            for item in 0..=chance.up_to(most) {
                text += if item > 0 { pick(chance, &SEPARATORS) } else { "" };
                for &(literal, (_, forms)) in &parts {
                    text += &[literal, pick(chance, forms)].concat();
                }
            }
            let expected = read(&mut plain, &text);
            accepted += usize::from(expected.is_ok());
            for other in &mut others {
                assert_eq!(read(other, &text), expected, "{text:?} in\n{script}");
            }
        }
    }
    assert!(accepted > 1000, "only {accepted} texts were accepted");
}
