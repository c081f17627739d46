//! Reading JSON and notations by their types: what is accepted, and what a refusal says and where.

use std::sync::Arc;

use houserules::internals::check::NoFiles;
use houserules::internals::data::Data;
use houserules::internals::engine::{Error, ErrorKind, Limits, Options, Program};
use houserules::internals::number::Generator;

const TYPES: &str = r##"
enum Bonus { Single = "S", Double = "D", Triple = "T" }
enum Prize { Star = "*", Miss = "#" }
enum Heading { N, NE, E }
enum Piece { White = "k", Black = "K", Up = "aB", Down = "Ab" }
enum Op { Add = "+", Read = "," }
enum Mark { Plain = "", Bang = "!" }
enum Event { Hit(damage: 0..) = "H{damage}", Heal = "H", Say(words: Text) = "say {words}", Move(x: Int) }
enum Bet { Ten = "10", Other(n: Int) = "{n}" }
record Throw "{points}{bonus}{prize}" { points: 0..10, bonus: Bonus, prize: Prize? }
record Match "{home} {a}-{b} {away}" { home: Text, a: 0..20, b: 0..20, away: Text }
record Attack { time: 1.., damage: 0.. = 1 }
record Entry "{name} {rank}" { name: Text, rank: Int? }
record Middle "{a} {b} {c}" { a: Int, b: Int?, c: Int }
record Hand "{cards} {bid}" { cards: [1..9; 3], bid: Int }
record Digit "{n}x{mark}" { n: 0..9, mark: Mark }
record Chain "{a}:{b}:{c}:{d}!" { a: Text, b: Text, c: Text, d: Text }
record Gaps "{a} {b} {n}!" { a: Text, b: Text, n: Int }
record Cafe { café: Int }
record Player { player: Text, score: Int }
"##;

fn program(inputs: &str, result: &str) -> Program {
    let text = format!("{TYPES}\n{inputs}\nresult {result}\n");
    Program::compile("test.rules", &text, Arc::new(NoFiles)).unwrap()
}

/// The result as JSON, or the message and then the input with its faulty part in ‹›.
pub fn outcome(program: &Program, read: Result<String, Error>) -> String {
    read.unwrap_or_else(|error| {
        let diagnostic = &error.diagnostics[0];
        assert_eq!(error.kind, ErrorKind::Refused, "{diagnostic:?}");
        let Some(span) = diagnostic.span() else { return diagnostic.message.clone() };
        assert!(program.sources().files().all(|(file, _)| file != span.file));
        let (text, range) = (&error.sources.file(span.file).text, span.range());
        let (before, after) = (&text[..range.start], &text[range.end..]);
        format!("{} @ {before}‹{}›{after}", diagnostic.message, &text[range])
    })
}

fn check(ty: &str, result: &str, form: fn(&str) -> Data, cases: &[(&str, &str)]) {
    let program = program(&format!("input x: {ty}"), result);
    let mut runner = program.runner(Options::default());
    for (text, expected) in cases {
        runner.clear();
        let value = runner.set_input(0, &form(text)).and_then(|()| runner.run(0));
        let json = value.map(|value| program.script().types.to_json(&value, program.result_type()));
        assert_eq!(outcome(&program, json), *expected, "{ty} from {text:?}");
    }
}

fn json(ty: &str, cases: &[(&str, &str)]) {
    check(ty, "x", |text| Data::Json(text), cases);
}

fn argument(ty: &str, result: &str, cases: &[(&str, &str)]) {
    check(ty, result, |text| Data::Argument(text), cases);
}

#[test]
fn numbers_keep_every_digit() {
    json(
        "Int",
        &[
            ("\u{feff} -9223372036854775808 ", "-9223372036854775808"),
            ("1.20e2", "120"),
            ("\" +007\"", "7"),
            ("2.5", "`x`: 2.5 is not a whole number @ ‹2.5›"),
            (
                "9223372036854775808",
                "`x`: 9223372036854775808 is too large for an Int, which has 64 bits @ ‹9223372036854775808›",
            ),
            ("true", "`x`: expected a whole number, found `true` @ ‹true›"),
            ("01", "`x`: this is not JSON: a number does not start with 0 @ ‹01›"),
        ],
    );
    json("0..10", &[("1e30", "`x`: 1e30 is outside 0..10 @ ‹1e30›")]);
    json("Number", &[("0.1", "0.1"), ("1e999", "`x`: 1e999 is too large for a Number @ ‹1e999›")]);
}

#[test]
fn a_json_error_has_its_path_and_place() {
    json(
        "[Attack]",
        &[
            (
                r#"[[1], {"time": 2, "damage": null, "x": [{}]}]"#,
                r#"[{"time":1,"damage":1},{"time":2,"damage":1}]"#,
            ),
            ("[[1, 2], [3, -4]]", "`x[1].damage`: -4 is outside 0.. @ [[1, 2], [3, ‹-4›]]"),
            ("[[1, 2, 3]]", "`x[0]`: too many values for `Attack` @ [[1, 2, ‹3›]]"),
            ("[{}]", "`x[0]`: `Attack` needs a value for `time` @ [‹{}›]"),
            (
                r#"[{"time": 1, "time": 1}]"#,
                r#"`x[0]`: the key `time` is given twice @ [{"time": 1, "‹time›": 1}]"#,
            ),
            ("[[1],]", "`x[1]`: this is not JSON: expected a JSON value, found `]` @ [[1],‹]›"),
            ("[] []", "`x`: this is not JSON: expected the end of the JSON, found `[` @ [] ‹[›]"),
        ],
    );
    json(
        "[Throw]",
        &[(r#"["1S", "\t11S"]"#, r#"`x[1]`: 11 is outside 0..10 @ ["1S", "\t‹11›S"]"#)],
    );
}

#[test]
fn strings_and_keys_are_unescaped() {
    json(
        "Text",
        &[
            (r#"" \u00e9\ud83c\udfaf\n""#, r#"" é🎯\n""#),
            (
                r#""\ud83c""#,
                r#"`x`: this is not JSON: this escape stands for no character @ "‹\u›d83c""#,
            ),
        ],
    );
    json("Cafe", &[(r#"{"cafe\u0301": 1}"#, r#"{"café":1}"#)]);
}

#[test]
fn maps_refuse_a_key_given_twice() {
    json(
        "Map<Int, Bool>",
        &[
            (r#"{"2": true, "1": "false"}"#, r#"{"1":false,"2":true}"#),
            ("[[2, true]]", r#"{"2":true}"#),
            (
                r#"{"1": true, "1.0": true}"#,
                r#"`x["1.0"]`: this key is given twice @ {"1": true, "‹1.0›": true}"#,
            ),
        ],
    );
}

#[test]
fn what_is_skipped_may_not_nest_without_end() {
    let program = program("input x: Attack", "x");
    let text = format!("{{\"time\": 1, \"other\": {}", "[".repeat(1_000_000));
    let error = program.runner(Options::default()).set_input(0, &Data::Json(&text)).unwrap_err();
    assert_eq!(error.diagnostics[0].code, "too-deep");
}

#[test]
fn a_near_miss_of_an_unset_field_warns_once() {
    let program = program("input x: [Attack]", "x");
    let mut runner = program.runner(Options::default());
    let text = r#"[{"time": 1, "damgae": 5, "colour": 1}, {"time": 2, "damgae": 5}, {"time": 3, "tme": 1}]"#;
    runner.set_input(0, &Data::Json(text)).unwrap();
    let warnings: Vec<String> = runner.take_warnings().0.into_iter().map(|it| it.message).collect();
    assert_eq!(warnings, ["`x`: the key `damgae` is ignored, and `damage` is not set"]);
}

#[test]
fn a_notation_error_points_at_the_furthest_character() {
    argument(
        "[Throw; 3]",
        "x",
        &[
            (" 1d 2S#,\n10S* ", r#"["1D","2S#","10S*"]"#),
            ("11S2D3T", "`x`: 11 is outside 0..10 @ ‹11›S2D3T"),
            ("1S-2D3T", "`x`: -2 is outside 0..10 @ 1S‹-2›D3T"),
            ("1S2X3T", "`x`: expected `S`, `D` or `T`, found `X` @ 1S2‹X›3T"),
            ("1S2\u{1b}", "`x`: expected `S`, `D` or `T`, found `\\u{1b}` @ 1S2‹\u{1b}›"),
            ("1S2S3S4S", "`x`: 4 items do not fit `[Throw; 3]` @ 1S2S3S‹4S›"),
            ("1S,,2S3S", "`x`: expected a whole number in 0..10, found `,` @ 1S,‹,›2S3S"),
        ],
    );
    argument(
        "Digit",
        "x",
        &[
            ("3x", r#""3x""#),
            ("3x!", r#""3x!""#),
            ("12x", "`x`: expected `x`, found `2`; 12 is outside 0..9 @ 1‹2›x"),
        ],
    );
}

#[test]
fn a_text_is_as_short_as_the_rest_allows() {
    argument(
        "[Match]",
        "[[m.home, m.away] for m in x]",
        &[
            ("Schalke 04  2-1 Mainz 05 ,A 0-0 B\r\n", r#"[["Schalke 04","Mainz 05"],["A","B"]]"#),
            ("Hull City 21-1 Leeds", "`x`: 21 is outside 0..20 @ Hull City ‹21›-1 Leeds"),
            (
                "A 2-x B\nC 1-0 D",
                "`x`: expected a whole number in 0..20, found `x` @ A 2-‹x› B\nC 1-0 D",
            ),
        ],
    );
    argument("[Text]", "x", &[("a b,c\nd", r#"["a","b","c","d"]"#), ("", "[]")]);
    argument("Text", "x", &[(" [1] ", r#"" [1] ""#)]);
}

#[test]
fn an_absent_field_takes_its_space_with_it() {
    argument(
        "[Entry]",
        "[(n: e.name, r: e.rank) for e in x]",
        &[(
            "Hull City 3, Al Bo\nCy",
            r#"[{"n":"Hull City","r":3},{"n":"Al Bo","r":null},{"n":"Cy","r":null}]"#,
        )],
    );
    argument("Middle", "[x.a, x.b, x.c]", &[("1 3", "[1,null,3]"), ("1 2 3", "[1,2,3]")]);
}

#[test]
fn an_enum_takes_its_longest_spelling() {
    argument("[Heading]", "x", &[("NEENne", r#"["NE","E","N","NE"]"#)]);
    argument("[Bet]", "[b is Ten for b in x]", &[("10 100", "[true,false]")]);
    argument("[Op]", "x", &[("+,+ ,", r#"["+",",","+",","]"#)]);
    argument("[Event]", "x", &[("h12H say a b, H", r#"["H12","H","say a b","H"]"#)]);
    argument(
        "Piece",
        "x",
        &[("K", r#""K""#), ("white", r#""k""#), ("AB", "`x`: expected `Piece`, found `AB` @ ‹AB›")],
    );
    json(
        "Event",
        &[
            (r#"{"x": 1, "type": "Move"}"#, r#"{"type":"Move","x":1}"#),
            (r#""Heal""#, r#""H""#),
            (
                r#"{"x": 1}"#,
                r#"`x`: `Event` needs a `type` key with a variant's name @ ‹{"x": 1}›"#,
            ),
        ],
    );
}

#[test]
fn a_list_inside_another_ends_with_its_line_or_its_length() {
    argument("[[0..9]]", "x", &[("123\n4 5", "[[1,2,3],[4,5]]")]);
    argument("[[Int; 2]]", "x", &[("1 2 3 4", "[[1,2],[3,4]]")]);
    argument("[Hand]", "[h.bid for h in x]", &[("1 2 3 45, 4 5 6 7", "[45,7]")]);
    argument(
        "[Int]",
        "x",
        &[("2.0 1e3,-4", "[2,1000,-4]"), ("1 2.5", "`x`: 2.5 is not a whole number @ 1 ‹2.5›")],
    );
}

#[test]
fn a_row_is_keyed_by_its_one_input_or_is_that_value() {
    let cases = [
        ("input player: Player", r#"{"player": "Al", "score": 3}"#, r#"{"player":"Al","score":3}"#),
        (
            "input player: Player",
            r#"{"player": {"player": "Al", "score": 3}}"#,
            r#"{"player":"Al","score":3}"#,
        ),
        ("input player: Map<Text, Int>", r#"{"player": 1}"#, r#"{"player":1}"#),
        ("input player: Map<Text, Int>", r#"{"player": {"a": 1}}"#, r#"{"a":1}"#),
        ("input player: [Int]", "[1]", "[1]"),
        ("input player: Int = 4", "{}", "4"),
    ];
    for (input, row, expected) in cases {
        let program = program(input, "player");
        let (mut runner, mut json) = (program.runner(Options::default()), String::new());
        runner.set_case(&Data::Json(row)).and_then(|()| runner.run_json(0, &mut json)).unwrap();
        assert_eq!(json, expected, "{input} from {row}");
    }
}

#[test]
fn reading_takes_steps_in_proportion_to_the_text() {
    const LENGTH: usize = 20_000;
    let hard = [
        ("Chain", ":"),
        ("Gaps", " "),
        ("Gaps", "1"),
        ("[Match]", "a 1-1 "),
        ("[[Int]]", "1 "),
        ("[Event]", "say H"),
    ];
    for (ty, unit) in hard {
        let program = program(&format!("input x: {ty}"), "1");
        let limits = Limits { steps: 200 * LENGTH as u64, ..Limits::default() };
        let text = format!("1{},,?", unit.repeat(LENGTH / unit.len()));
        let mut runner = program.runner(Options { limits, ..Options::default() });
        let error = runner.set_input(0, &Data::Notation(&text)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Refused, "{ty}");
    }
}

#[test]
fn a_long_text_splits_where_trying_every_split_would() {
    let program = program("input x: Chain", "[x.a, x.b, x.c, x.d]");
    let (mut runner, mut generator) = (program.runner(Options::default()), Generator::new(3));
    for _ in 0..100 {
        let length = generator.up_to(70);
        let text: String =
            (0..length).map(|_| [':', ':', 'a', '!'][generator.up_to(3) as usize]).collect();
        let mut json = String::new();
        runner.clear();
        let read = runner
            .set_input(0, &Data::Notation(&text))
            .and_then(|()| runner.run_json(0, &mut json));
        let expected =
            splits(&text, &[":", ":", ":", "!"]).map(|parts| format!("{parts:?}").replace(' ', ""));
        assert_eq!(read.ok().map(|()| json), expected, "{text}");
    }
}

/// The first way to cut a text into parts of at least one character, each followed by its mark.
fn splits<'t>(text: &'t str, marks: &[&str]) -> Option<Vec<&'t str>> {
    let Some((mark, later)) = marks.split_first() else { return text.is_empty().then(Vec::new) };
    (1..text.len()).find_map(|length| {
        let rest = splits(text[length..].strip_prefix(mark)?, later)?;
        Some([vec![&text[..length]], rest].concat())
    })
}

#[test]
fn lists_of_ints_read_the_same_however_they_are_spaced() {
    let mut generator = Generator::new(5);
    let mut draw = |last: u64| generator.up_to(last) as i64;
    let numbers: Vec<i64> =
        (0..400).map(|_| (draw(1 << 62) >> draw(62)) * (1 - 2 * draw(1))).collect();
    let compact = format!("{numbers:?}").replace(' ', "");
    let pairs = format!("{:?}", numbers.chunks(2).collect::<Vec<_>>()).replace(' ', "");
    for gap in [",", ", ", " ,", ",\n  "] {
        json("[Int]", &[(&compact.replace(',', gap), &compact)]);
        let flat = "flatten([[p.a, p.b] for p in x])";
        check(
            "[(a: Int, b: Int)]",
            flat,
            |text| Data::Json(text),
            &[(&pairs.replace(',', gap), &compact)],
        );
    }
    json(
        "[0..99]",
        &[
            ("[1,2.0,3e1,0,5]", "[1,2,30,0,5]"),
            ("[1,100,3,4]", "`x[1]`: 100 is outside 0..99 @ [1,‹100›,3,4]"),
            (
                "[1,07,3,4]",
                "`x[1]`: this is not JSON: a number does not start with 0 @ [1,‹07›,3,4]",
            ),
            ("[1,2é,3]", "`x`: this is not JSON: expected `,` or `]`, found `é` @ [1,2‹é›,3]"),
        ],
    );
}
