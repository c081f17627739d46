//! Text as judges and puzzle sites give it: counts, blocks, separators and alternative notations.

use std::sync::Arc;

use houserules::internals::check::{NoFiles, check};
use houserules::internals::data::Data;
use houserules::internals::engine::{ErrorKind, Limits, Options, Program};

use crate::command::Folder;
use crate::data::outcome;

const TYPES: &str = r##"
enum Square { Wall = "#", Floor = "." }
record Counted "{n}\n{xs}\n{k}" { n: Int, xs: [Int; n], k: Int }
record Case "{n}\n{xs}" { n: 0.., xs: [Int; n] }
record Cases "{t}\n{cases}" { t: 0.., cases: [Case; t] }
record Land "{n} {m}\n{rows}" { n: 0.., m: 0.., rows: [[0..1; m]; n] }
record Lands "{t}\n{lands}" { t: 0.., lands: [Land; t] }
record Maze "{n} {m}\n{rows}" { n: 0.., m: 0.., rows: [[Square; m]; n] }
record Ragged "{n}\n{rows}" { n: 0.., rows: [[Int]; n] }
record Edge "{a} {b}" { a: Int, b: Int }
record Tree "{n}\n{edges}" { n: Int, edges: [Edge; n - 1] }
record Score "{name} {points}" { name: Text, points: Int }
record Table "{n}\n{scores}" { n: 0.., scores: [Score; n] }
record Late "{xs};{n}" { n: Int, xs: [Int; n] }
record Bingo "{draws}\n\n{boards}" { draws: [Int], boards: [[[Int]]] }
record Deck "Player {id}:\n{cards}" { id: Int, cards: [Int] }
record Cubes "{n} {colour}" { n: Int, colour: Text }
record Game "Game {id}: {grabs:;}" { id: Int, grabs: [[Cubes]] }
record Route "{stops: -> } = {km}" { stops: [Text], km: Int }
record Address "{parts:.}" { parts: [0..255; 4] }
record Elves "{loads:\n\n}" { loads: [[Int]] }
record Names "{n}\n{names:\n}" { n: 0.., names: [Text; n] }
record Overs "{overs}.{balls}" | "{overs}" { overs: 0.., balls: 0..5 = 0 }
record Crlf "{a}\r\n{b}" { a: Text, b: Int }
record Wide "{a}\n{b}" { a: [Int; 70], b: [Int] }
record Tail "{before}\n{n}\n{after}" { before: [Int], n: 0.., after: [Int; n] }
enum Order { Add(n: 0.., items: [Int; n]) = "add {n} {items}", Stop }
"##;

fn program(ty: &str, result: &str) -> Program {
    let text = format!("{TYPES}\ninput x: {ty}\nresult {result}\n");
    Program::compile("test.rules", &text, Arc::new(NoFiles)).unwrap()
}

#[track_caller]
fn reads(ty: &str, result: &str, cases: &[(&str, &str)]) {
    let program = program(ty, result);
    let mut runner = program.runner(Options::default());
    let mut read = |(text, _): &(&str, &str)| {
        runner.clear();
        let value = runner.set_input(0, &Data::Argument(text)).and_then(|()| runner.run(0));
        outcome(&program, value.map(|it| program.script().types.show(&it, program.result_type())))
    };
    let found: Vec<String> = cases.iter().map(&mut read).collect();
    assert_eq!(found, cases.iter().map(|case| case.1).collect::<Vec<_>>(), "{ty}");
}

#[test]
fn a_count_says_where_a_list_ends() {
    let cases = [
        ("3\n1 2 3\n4", "[[1,2,3],[4]]"),
        ("3 \r\n 1\r\n2\t\r\n3\r\n4\r\n", "[[1,2,3],[4]]"),
        ("0\n4", "[[],[4]]"),
        ("0\n\n4", "[[],[4]]"),
        ("-1\n4", "`x`: `n` is -1, which is no length for a list @ -1\n‹›4"),
        (
            "2\n1 2 3\n4",
            "`x`: expected the end of the line, found `3`; `n` asks for 2 items, and the list is complete @ 2\n1 2 ‹3›\n4",
        ),
        (
            "4\n1 2\n3",
            "`x`: expected a whole number, found the end; `n` asks for 4 items, and the list has 3 @ 4\n1 2\n3‹›",
        ),
    ];
    reads("Counted", "[x.xs, [x.k]]", &cases);
    reads(
        "Cases",
        "[c.xs for c in x.cases]",
        &[("3\n2\n1 2\n0\n1\n7", "[[1,2],[],[7]]"), ("0", "[]")],
    );
    reads("[Case]", "[c.xs for c in x]", &[("2\n1\n2\n0\n1\n7", "[[1,2],[],[7]]")]);
    reads("Tree", "x", &[("3\n1 2 2 3", "3\n1 2\n2 3"), ("1", "1")]);
    reads("[Order]", "x", &[("add 2 5 6 Stop add 0", r#"["add 2 5 6","Stop","add 0"]"#)]);
    reads("Wide", "x.b", &[(&"1\n".repeat(72), "[1,1]")]);
    reads("Tail", "[x.before, x.after]", &[("1 2\n2\n3 4", "[[1,2],[3,4]]")]);
    let teams = "3\nBayer 04 Leverkusen 5\nSchalke 04 7\nHull 1";
    reads("Table", "[s.points for s in x.scores]", &[(teams, "[5,7,1]")]);
}

#[test]
fn a_counted_grid_has_one_row_a_line() {
    let cases = [
        ("2 3\n0 1 0\n1 1 0", "2 3\n0 1 0\n1 1 0"),
        ("2 3\n010 \n110", "2 3\n0 1 0\n1 1 0"),
        ("2 0", "2 0"),
        ("2 3\n010\n120", "`x`: 2 is outside 0..1 @ 2 3\n010\n1‹2›0"),
        (
            "2 2\n0 1 0\n1",
            "`x`: expected the end of the line, found `0`; `m` asks for 2 items, and the list is complete @ 2 2\n0 1 ‹0›\n1",
        ),
        (
            "2 2\n0\n1 0 1",
            "`x`: expected a whole number in 0..1, found the end of the line; `m` asks for 2 items, and the list has 1 @ 2 2\n0‹\n›1 0 1",
        ),
        (
            "2 2\n0 1",
            "`x`: expected a whole number in 0..1, found the end; `n` asks for 2 items, and the list has 1 @ 2 2\n0 1‹›",
        ),
        (
            "1 2\n0 1\n1 1",
            "`x`: expected the end, found `1`; `n` asks for 1 item, and the list is complete @ 1 2\n0 1\n‹1› 1",
        ),
    ];
    reads("Land", "x", &cases);
    reads(
        "Lands",
        "[l.rows for l in x.lands]",
        &[("2\n2 1\n1\n0\n1 2\n0 1", "[[[1],[0]],[[0,1]]]")],
    );
    reads("Maze", "x", &[("2 2\n# .\n..", "2 2\n#.\n..")]);
    let short = "`x`: expected a whole number, found the end @ 2\n1 2 3‹›";
    reads("Ragged", "x.rows", &[("2\n1 2 3\n4", "[[1,2,3],[4]]"), ("2\n1 2 3", short)]);
}

#[test]
fn a_count_holds_however_the_record_is_made() {
    let row = "`x.rows[1]`: the list has 1 item, but `m` is 2 @ ‹[2, 2, [[0, 1], [1]]]›";
    reads("Land", "x", &[("[1, 2, [[0, 1]]]", "1 2\n0 1"), ("[2, 2, [[0, 1], [1]]]", row)]);
    let late = "`x.xs`: the list has 2 items, but `n` is 3 @ ‹1 2;3›";
    reads("Late", "x.xs", &[("1 2;2", "[1,2]"), ("1 2;3", late)]);
}

#[test]
fn an_empty_line_ends_a_block() {
    let boards = "7,4\n\n 1  2\n 3 14\n \n\n5 6\n7 8\n";
    let joined = "`x`: expected a whole number or an empty line, found the end @ 7,4\n1 2‹›\n";
    reads("Bingo", "x", &[(boards, "7 4\n\n1 2\n3 14\n\n5 6\n7 8"), ("7,4\n1 2\n", joined)]);
    reads("[[[Int]]]", "x", &[("1 2\n3\n\n4", "[[[1,2],[3]],[[4]]]"), ("1\n2", "[[[1],[2]]]")]);
    let two = "[[[1,2],[3,4]],[[5,6],[7,8]]]";
    let forms = ["1 2\n3 4\n\n5 6\n7 8", "1 2\r3 4\r5 6\r7 8", "1 2 3 4\n5 6 7 8"];
    reads("[[[Int; 2]; 2]]", "x", &forms.map(|text| (text, two)));
    reads("Bingo", "x.boards", &[("\n\n1", "[[[1]]]"), ("1\n\n", "[]")]);
    reads("[[0..1]]", "x", &[("01 \n00", "[[0,1],[0,0]]")]);
    let decks = "Player 1:\n9\n2\n\nPlayer 2:\n5";
    reads("[Deck]", "[d.cards for d in x]", &[(decks, "[[9,2],[5]]")]);
}

#[test]
fn a_holes_format_parts_its_items() {
    let game = "Game 1: 3 blue, 4 dark red ; 1 red";
    reads("[Game]", "x", &[(game, r#"["Game 1: 3 blue, 4 dark red;1 red"]"#)]);
    reads("Route", "x.stops", &[("Hull, UK->New York = 7", r#"["Hull, UK","New York"]"#)]);
    let spaced = "`x`: expected `.`, found `0` @ 10.0 ‹0›.1";
    reads("Address", "x.parts", &[("10.0.0.1", "[10,0,0,1]"), ("10.0 0.1", spaced)]);
    reads("Elves", "x.loads", &[("1\n2\n\n3", "[[1,2],[3]]")]);
    reads("Names", "x.names", &[("2\nHull City \nLeeds, too", r#"["Hull City","Leeds, too"]"#)]);
    reads("[Int]", r#""{x:, } or {set(x):|}""#, &[("2 1", "2, 1 or 1|2")]);
}

#[test]
fn the_first_notation_that_fits_is_read_and_the_first_is_written() {
    let cases =
        [("4.3 20 0.1", r#"["4.3","20.0","0.1"]"#), ("4.7", "`x`: 7 is outside 0..5 @ 4.‹7›")];
    reads("[Overs]", "x", &cases);
    reads("Crlf", "x", &[("a b  \n1", "a b\r\n1")]);
}

#[test]
fn counted_text_is_read_or_refused_in_steps_in_proportion_to_it() {
    const LINES: usize = 1_000;
    let hard = [
        ("Table", "a 1 b 2\n"),
        ("Table", "a 1\n"),
        ("Ragged", "1 2 3\n"),
        ("Tail", "99999\n"),
        ("[[[Int]]]", "1 2\n\n"),
        ("Cases", "1\n1\n"),
    ];
    for (ty, line) in hard {
        let text = format!("{}\n{}?", LINES + 9, line.repeat(LINES));
        let limits = Limits { steps: 300 * text.len() as u64, ..Limits::default() };
        let mut runner = program(ty, "1").runner(Options { limits, ..Options::default() });
        let error = runner.set_input(0, &Data::Notation(&text)).unwrap_err();
        assert_eq!(error.kind, ErrorKind::Refused, "{ty}");
    }
}

#[test]
fn two_lists_in_a_row_get_a_warning_only_if_they_can_trade_items() {
    let is_doubted = |notation: &str, a: &str, b: &str| {
        let record = format!("record R \"{notation}\" {{ n: Int = 0, a: {a}, b: {b} }}");
        let text = format!("{TYPES}\n{record}\ninput r: R\nresult r");
        let checked = check("test.rules", &text, &NoFiles, &[]);
        assert!(checked.script.is_some(), "{:?}", checked.diagnostics);
        let is_ours = |message: &str| message.contains("`a` and `b`");
        checked.diagnostics.iter().any(|it| it.code == "ambiguous-lists" && is_ours(&it.message))
    };
    assert!(is_doubted(r"{a}\n{b}", "[[Int]]", "[Edge]"));
    assert!(is_doubted("{a} {n} {b}", "[Int]", "Set<Number>"));

    assert!(is_doubted("{a:;};{b:;}", "[Int]", "[Int]"));
    for (notation, a, b) in [
        (r"{n}\n{a}\n{b}", "[[Int]; n]", "[Edge]"),
        (r"{a}\n\n{b}", "[[Int]]", "[Edge]"),
        (r"{a: }\n{b}", "[Int]", "[Int]"),
        ("{a} | {b}", "[Int]", "[Int]"),
        ("{a};{b}", "[Text]", "[Text]"),
        ("{a} {b}", "[Int; 2]", "[Int]"),
        (r"{a}\n{b}", "[[Square]]", "[Edge]"),
        (r"{a}\n{b}", "[Int]", "[Game]"),
    ] {
        assert!(!is_doubted(notation, a, b), "{notation} with {a} and {b}");
    }
}

#[test]
fn drawn_inputs_agree_with_their_counts() {
    let dice = r#"record Roll "{n} {dice}" { n: 0..2, dice: [1..2; n] }
input roll: Roll
result sum(roll.dice)
ensure len(roll.dice) == roll.n
"#;
    let land = |bounds: &str| {
        format!(
            r#"record Land "{{n}} {{m}}\n{{rows}}" {{ n: {bounds}, m: {bounds}, rows: [[0..9; m]; n] }}
input land: Land
result len([row for row in land.rows where 7 in row and 8 in row])
ensure result < 2
"#
        )
    };
    let folder = Folder::with(&[("dice.rules", dice)]);
    folder.run(&["verify", "dice.rules"]).says(0, &["7 cases in all"]);
    folder.run(&["odds", "dice.rules"]).says(0, &["2/7", "1/7"]);
    for bounds in ["1..", "1..12", "1..500"] {
        folder.write("land.rules", land(bounds));
        folder.run(&["verify", "land.rules", "--runs", "300"]).says(1, &[r"2 2\n7 8\n7 8"]);
    }
}
