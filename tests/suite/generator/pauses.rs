//! Makes a live game of a generated script, with pauses wherever a rule can stand.

use super::{Case, Writer, case};

/// In each, `NAME` is a fresh name, and `DUE` a condition that holds a few times in a game.
const PAUSES: &[&str] = &[
    "rule NAME when DUE choose pk in 1..3 where pk != heard % 4 { hear(pk) }",
    "rule NAME when DUE choose pk in shuffle(1..4)[..<2], pj in [7, 7, pk] { hear(pk * pj) }",
    "rule NAME when DUE choose pk in 0..random(1..3) order by pk desc { hear(pk) }",
    "rule NAME when DUE choose pi, pk in tally { pk += 1; hear(pi + pk) }",
    "rule NAME when DUE and [heard % 5, random(1..2)] is [pa, pb] by pa choose pk in 0..pb { hear(pa + pk) }",
    "rule NAME when DUE ask pk: 0..9 where pk != heard % 10 { hear(pk) }",
    "rule NAME when DUE ask pk: Int { hear(pk) }",
    "rule NAME_not when heard % 3 == 0 { hear(1) } else rule NAME when DUE ask pk: 0.. { hear(pk) }",
];

const HANDLERS: &[&str] = &[
    "rule NAME on Hit(pd) when DUE choose pk in 1..2 { hear(pk + pd); if pk == 1 { emit Rest } }",
    "rule NAME on Rest | Hit(1) when DUE ask pk: 0..9 { hear(pk); emit Say(\"{pk}\", true) }",
];

/// The families with nested stages, queries of every kind, events and `after` blocks come most often.
const FAMILIES: [u64; 12] = [0, 10, 20, 9, 1, 2, 15, 6, 0, 10, 19, 7];

pub fn game(seed: u64) -> Case {
    let base = case(30 * seed + FAMILIES[seed as usize % FAMILIES.len()]);
    let (mut writer, has_events) = (Writer::new(seed), base.script.contains("emit "));
    writer.line("state heard = 0");
    writer.line("state pauses = 0");
    writer.line("state tally = [0, 5]");
    writer.line("action hear(n: Int) { heard = (heard * 7 + n) % 1009; pauses += 1 }");
    let is_dropped = |line: &str| {
        ["maximize", "minimize", "invariant", "ensure"].iter().any(|it| line.starts_with(it))
    };
    let mut is_closed = true;
    for line in base.script.lines().filter(|line| !is_dropped(line)) {
        let indent = &line[..line.len() - line.trim_start().len()];
        let is_rule = line.trim_start().starts_with("rule ");
        let templates =
            if indent.is_empty() && has_events && writer.one_in(2) { HANDLERS } else { PAUSES };
        if is_rule && !writer.one_in(3) {
            let due = writer.pick(&[
                "pauses < 12",
                "pauses < 12 and chance(0.3)",
                "pauses < 12 and chance(0.6)",
            ]);
            let (name, template) = (writer.fresh("pause"), writer.pick(templates));
            writer.line(indent.to_owned() + &template.replace("NAME", &name).replace("DUE", due));
        }
        match line.strip_prefix("result ") {
            Some(rest) => {
                writer.line(format!("result (heard: heard, tally: tally, own: {rest}"));
                is_closed = false;
            }
            None if is_rule && writer.one_in(3) => {
                writer.line(line.replacen(" pick ", " choose ", 1))
            }
            None => writer.line(line),
        }
    }
    assert!(!is_closed, "a generated script ends with its result");
    Case { seed, script: writer.lines.join("\n") + ")\n", input: base.input }
}
