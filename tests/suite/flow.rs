//! The static rules where a case file cannot hold them: warnings, random tables, long scripts.

use houserules::internals::check::{NoFiles, check};
use houserules::internals::number::Generator;
use houserules::internals::source::Diagnostic;

fn diagnostics(script: &str) -> Vec<Diagnostic> {
    check("script.rules", script, &NoFiles, &[]).diagnostics
}

fn codes(script: &str) -> Vec<&'static str> {
    diagnostics(script).iter().map(|it| it.code).collect()
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (1..=count).map(|number| line(number) + "\n").collect()
}

/// A column's type, its values, and patterns with the values that each fits, as bits.
type Column = (&'static str, &'static [&'static str], &'static [(&'static str, u32)]);

const COLUMNS: [Column; 4] = [
    ("Bool", &["false", "true"], &[("false", 0b01), ("true", 0b10), ("_", 0b11)]),
    (
        "0..3",
        &["0", "1", "2", "3"],
        &[
            ("0", 0b0001),
            ("1..2", 0b0110),
            ("2..", 0b1100),
            ("..<3", 0b0111),
            ("0 | 3", 0b1001),
            ("7", 0),
            ("_", 0b1111),
        ],
    ),
    (
        "Move?",
        &["none", "Hit(false)", "Hit(true)", "Rest"],
        &[
            ("none", 0b0001),
            ("some(_)", 0b1110),
            ("Hit(_)", 0b0110),
            ("Hit(true) | Rest", 0b1100),
            ("_", 0b1111),
        ],
    ),
    (
        "[0..1; 0..2]",
        &["[]", "[0]", "[1]", "[0, 0]", "[0, 1]", "[1, 0]", "[1, 1]"],
        &[
            ("[]", 0b1),
            ("[_]", 0b110),
            ("[0, ..]", 0b001_1010),
            ("[_, 1]", 0b101_0000),
            ("[_, _, ..]", 0b111_1000),
            ("_", 0b111_1111),
        ],
    ),
];

#[test]
fn gaps_and_dead_rows_are_those_that_trying_every_value_finds() {
    let mut random = Generator::new(0);
    let mut below = |count: usize| random.up_to(count as u64 - 1) as usize;
    let mut complete = 0;
    for _ in 0..400 {
        let [left, right] = [(); 2].map(|()| COLUMNS[below(COLUMNS.len())]);
        let rows: Vec<_> = (0..=below(9))
            .map(|_| (left.2[below(left.2.len())], right.2[below(right.2.len())], below(6) == 0))
            .collect();
        let mut can_win = vec![false; rows.len()];
        let mut gaps = Vec::new();
        for (a, b) in (0..left.1.len()).flat_map(|a| (0..right.1.len()).map(move |b| (a, b))) {
            let mut fitting =
                rows.iter().enumerate().filter(|(_, (x, y, _))| x.1 >> a & y.1 >> b & 1 == 1);
            let is_covered = fitting.any(|(index, (_, _, guarded))| {
                can_win[index] = true;
                !guarded
            });
            if !is_covered {
                gaps.push(format!("{}, {}", left.1[a], right.1[b]));
            }
        }

        let lines: Vec<_> = (rows.iter())
            .map(|(x, y, guarded)| {
                format!("{}, {}{} => 1\n", x.0, y.0, if *guarded { " if a == a" } else { "" })
            })
            .collect();
        let header = format!(
            "enum Move {{ Hit(hard: Bool), Rest }}\ntable t(a: {}, b: {}) {{\n",
            left.0, right.0
        );
        let script = format!("{header}{}}}\nresult 1\n", lines.concat());
        let found = diagnostics(&script);
        let gap =
            found.iter().find(|it| it.is_error()).map(|it| it.message.split('`').nth(3).unwrap());
        assert_eq!(gap.is_none(), gaps.is_empty(), "{script}{found:?}");
        assert!(
            gap.is_none_or(|gap| gap.contains(['_', '.']) || gaps.contains(&gap.into())),
            "{script}{gap:?}"
        );
        complete += usize::from(gap.is_none());

        let warnings = found.iter().filter(|it| it.code == "dead-row");
        let dead: Vec<_> = warnings
            .map(|it| script[..it.span().unwrap().range().start].lines().count() - 2)
            .collect();
        for (index, line) in lines.iter().enumerate() {
            let is_spared = line.starts_with("_, _") && !can_win[index];
            assert!(
                is_spared || dead.contains(&index) != can_win[index],
                "row {index} of {script}"
            );
        }
    }
    assert!((40..360).contains(&complete), "{complete} tables have no gap");
}

#[test]
fn a_last_resort_behind_the_bounds_is_no_dead_row() {
    assert_eq!(codes("table t(n: 0..1) { 0 => 1; 1 => 2; _ => 3 }\nresult t(0)"), [""; 0]);
    assert_eq!(
        codes("table t(b: Bool) { true => 1; false => 2; _ => 3 }\nresult t(true)"),
        ["dead-row"]
    );
}

#[test]
fn a_table_too_hard_to_search_needs_a_last_resort() {
    let mut random = Generator::new(0);
    let columns = 60;
    let parameters = numbered(columns, |column| format!("c{column}: Bool,"));
    let mut rows = String::new();
    for _ in 0..300 {
        let mut cells = vec!["_"; columns];
        for _ in 0..3 {
            cells[random.up_to(columns as u64 - 1) as usize] =
                ["true", "false"][random.up_to(1) as usize];
        }
        rows += &format!("{} => 1\n", cells.join(", "));
    }
    let last_resort = format!("{} => 0\n", vec!["_"; columns].join(", "));
    assert_eq!(
        codes(&format!("table t({parameters}) {{\n{rows}}}\nresult 1")),
        ["table-too-complex"]
    );
    assert_eq!(
        codes(&format!("table t({parameters}) {{\n{rows}{last_resort}}}\nresult 1")),
        [""; 0]
    );
}

#[test]
fn a_long_table_is_searched_whole() {
    let rows = numbered(3_000, |row| format!("{row} => 1")).replace("\n2345 => 1", "");
    let found = diagnostics(&format!("table t(n: 1..3000) {{\n{rows}}}\nresult 1"));
    assert_eq!(found[0].message, "`t` has no row for `2345`");
}

#[test]
fn a_long_table_of_thresholds_is_searched_whole() {
    let rows = numbered(6_000, |row| format!("..{row} => 1"));
    let found = diagnostics(&format!("table t(n: Int) {{\n{rows}}}\nresult 1"));
    assert_eq!(found[0].message, "`t` has no row for `6001`");
}

#[test]
fn needs_are_followed_through_calls_that_double_at_each_level() {
    let chain =
        numbered(100, |level| format!("fn f{level}() -> Int {{ f{0}() + f{0}() }}", level - 1));
    assert_eq!(
        codes(&format!("fn f0() -> Int {{ now }}\n{chain}result f100()")),
        ["needs-timeline"]
    );
}

#[test]
fn actions_nest_only_so_deep() {
    let script = |depth| {
        let chain = numbered(depth, |level| {
            format!("action a{level}() {{ if n > 0 {{ if n > 1 {{ a{}() }} }} }}", level - 1)
        });
        format!("state n = 0\naction a0() {{ n += 1 }}\n{chain}rule r {{ a{depth}() }}\nresult n")
    };
    assert_eq!(codes(&script(80)), [""; 0]);
    assert_eq!(codes(&script(90)), ["actions-too-deep"]);
}

#[test]
fn a_fault_in_an_action_is_told_once_however_often_it_is_called() {
    let action = "action bad() { each x in xs { x += 1; xs += [x] } }";
    let script = format!("state xs = [1]\n{action}\nrule r {{ bad(); bad() }}\nresult xs");
    assert_eq!(codes(&script), ["item-of-resized"]);
}

#[test]
fn what_an_earlier_error_damaged_is_not_judged() {
    for script in [
        "table t(n: Missing) { 1 => 2 }\nresult 1",
        "result match missing { 1 => 2 }",
        "result [previous(x) for x in missing]",
        "table t(b: Bool) { true => 1; \"no\" => 2 }\nresult 1",
        "let a = f()\nfn f() = a\nresult a",
    ] {
        assert_eq!(codes(script).len(), 1, "{script}: {:?}", codes(script));
    }
}

#[test]
fn a_literal_that_cannot_be_meant_is_a_warning() {
    let warnings = |line: &str| {
        let script = format!(
            "input t: Text\nstate xs = [1]\nstate m = [-1: 1]\nstate n = 1\n{line}\nresult n"
        );
        let found = diagnostics(&script);
        assert!(!found.iter().any(Diagnostic::is_error), "{line}: {found:?}");
        let said = found.iter().map(|it| format!("{}: {}", it.code, it.help.as_ref().unwrap()));
        said.collect::<Vec<_>>()
    };
    let doubtful = [
        ("let a = xs[-1] ?? 0", "negative-index: write `last(xs)`"),
        ("let a = t[-1]", "negative-index: write `t[len(t) - 1]`"),
        ("let a = xs[-2..]", "negative-index: write `last(xs, 2)`"),
        ("let a = xs[..<-1]", "negative-index: write `xs[..<len(xs) - 1]`"),
        ("let a = xs[1..-1]", "negative-index: write `xs[1..len(xs) - 1]`"),
        ("rule r { xs[-2] = 1 }", "negative-index: write `xs[len(xs) - 2]`"),
        ("rule r { remove xs[-1] }", "negative-index: write `last(xs)`"),
        ("let a = [i for i in 3..1]", "empty-range: to count down, write `reversed(1..3)`"),
        ("let a = random(6..1)", "empty-range: write the lower end first"),
        ("let a = n in 0..<0", "empty-range"),
        ("timeline 9..1 { rule r { n += 1 } }", "empty-range"),
        ("let a = chance(25)", "bad-argument: for a percentage, write `chance(25 / 100)`"),
        ("let a = chance(-0.5)", "bad-argument"),
        ("timeline 1..9 { rule r every 0 { n += 1 } }", "bad-argument"),
        ("timeline 1..9 { rule r { after -1 { n += 1 } } }", "bad-argument"),
        ("fn f() = chunks(xs, 0)", "bad-argument: write 1 or more"),
        ("let a = last(xs, -1)", "bad-argument: write 0 or more"),
        ("let a = split(t, \"\")", "bad-argument: `chars(t)`"),
        ("let a = ln(0)", "bad-argument"),
        ("rule r { n %= 0 }", "bad-argument"),
        ("let a = n ^ -1", "bad-argument: for a Number, write the exponent as `-1.0`"),
    ];
    for (line, start) in doubtful {
        let found = warnings(line);
        assert!(matches!(&found[..], [only] if only.starts_with(start)), "{line}: {found:?}");
    }
    let sound = [
        "let a = m[-1] + xs[n - 1] + sum(-3..-1) + sum(1..1) + sum(n..0)",
        "let a = [chance(0), chance(1), chance(25 / 100)]",
        "let a = n ^ -1.0 + sqrt(0) + len(first(xs, 0))",
        "param rounds = 0\nlet a = [i for i in 1..rounds]",
    ];
    sound.into_iter().for_each(|line| assert_eq!(warnings(line), [""; 0], "{line}"));
}

#[test]
fn a_choice_under_expected_is_warned_of_a_shuffle_that_it_can_read() {
    let game = |deck: &str, draw: &str| {
        codes(&format!(
            "state deck = {deck}\nstate total = 0\n\
             each _ in 1..2 {{ rule hit choose more in 0..1 {{ total += more * {draw} }} }}\n\
             maximize expected total % 3\nresult total"
        ))
    };
    assert_eq!(game("shuffle(1..4)", "first(deck)"), ["visible-shuffle"]);
    assert_eq!(game("shuffle(1..4)[..<2]", "deck[1]"), ["visible-shuffle"]);
    assert!(game("list(1..4)", "random(deck)").is_empty());
    assert!(game("shuffle(1..4)", "random(deck)").is_empty());
    assert!(game("sorted(shuffle(1..4)[..<2])", "first(deck)").is_empty());
}

#[test]
fn a_scripts_own_expected_is_a_name_in_its_goal() {
    let is_expected = |own: &str, goal: &str| {
        let text = format!("{own}\nlet cost = 1\nmaximize {goal}\nresult 1");
        check("script.rules", &text, &NoFiles, &[]).script.unwrap().goal.unwrap().expected
    };
    for goal in ["expected", "expected - cost", "expected -cost", "expected in [1]"] {
        assert!(!is_expected("let expected = 2", goal), "{goal}");
    }
    assert!(!is_expected("fn expected(x: Int) = x", "expected(cost)"));
    assert!(is_expected("let expected = 2", "expected expected"));
    assert!(is_expected("", "expected -cost") && is_expected("", "expected (cost)"));
}
