//! Commas and points in numbers outside a cell of their own: `--decimal`, and the warnings without it.

use crate::command::{Finished, Folder};

fn folder(ty: &str) -> Folder {
    Folder::with(&[("s.rules", &format!("input xs: {ty}\nresult xs"))])
}

fn run(ty: &str, text: &str, flags: &[&str]) -> Finished {
    folder(ty).feed(&[&["run", "s.rules", "@-"], flags].concat(), text)
}

#[test]
fn a_decimal_comma_is_honoured_wherever_the_numbers_come_from() {
    let cases = [
        ("[Number]", "1,5 -2,25, 1.000,5 2,5e1", "[1.5,-2.25,1000.5,25]"),
        ("[[Number]]", "1,5 2", "[[1.5,2]]"),
        ("[Int]", "1.000 2.500", "[1000,2500]"),
        ("[Int]", "1,0", "[1,0]"),
        ("[Number]", "[1,5.5]", "[1,5.5]"),
        ("Number", "1.234", "1234"),
        ("Number?", "0,5", "0.5"),
    ];
    for (ty, text, value) in cases {
        let folder = folder(ty);
        folder.write("t.txt", text);
        folder.write("t.csv", format!("xs\n\"{text}\"\n"));
        let (bare, row) = (format!("{value}\n"), format!("\"result\":{value}}}"));
        for word in [text, "@t.txt"] {
            let finished = folder.run(&["run", "s.rules", word, "--decimal=comma"]);
            assert_eq!((finished.out(0), &*finished.err), (&*bare, ""), "{word}");
        }
        for file in ["t.txt", "t.csv"] {
            folder.run(&["batch", "s.rules", file, "--decimal=comma"]).says(0, &[&row]);
        }
    }
    assert_eq!(run("[Number]", "1,5\n2,25\n", &["--decimal=comma"]).out(0), "[1.5,2.25]\n");
}

#[test]
fn a_field_takes_a_decimal_comma_unless_its_notation_has_a_comma() {
    let cases =
        [("{a} {b}", "1,5 2\n3 4,25", "[3.5,7.25]\n"), ("{a},{b}", "1,5 2.5,1", "[6,3.5]\n")];
    for (notation, text, sums) in cases {
        let script = format!(
            "record P \"{notation}\" {{ a: Number, b: Number }}\ninput ps: [P]\n\
             result [p.a + p.b for p in ps]"
        );
        let words = ["run", "s.rules", text, "--decimal=comma"];
        assert_eq!(Folder::with(&[("s.rules", &script)]).run(&words).out(0), sums);
    }
}

#[test]
fn what_a_decimal_comma_cannot_read_is_refused() {
    for text in ["1,5,2,25", "1.5 2"] {
        run("[Number]", text, &["--decimal=comma"]).says(4, &["not a number with a decimal comma"]);
    }
    let folder = folder("[Number]");
    folder.write("t.json", "[1]");
    for command in [["run", "s.rules", "@t.json"], ["batch", "s.rules", "t.json"]] {
        folder.run(&[&command[..], &["--decimal=comma"]].concat()).says(2, &["JSON always has"]);
    }
}

#[test]
fn the_flag_for_a_file_leaves_the_words_beside_it_alone() {
    let script = "input xs: [Number]\ninput rate: Number\nresult xs + [rate]";
    let words = ["run", "s.rules", "@-", "1.250", "--decimal=comma"];
    assert_eq!(Folder::with(&[("s.rules", script)]).feed(&words, "0,5").out(0), "[0.5,1.25]\n");
}

#[test]
fn a_list_that_may_be_meant_otherwise_warns() {
    let doubtful: [(_, _, &[&str], _); 9] = [
        ("[Int]", "1,000 2,000", &[], "[1,0,2,0]"),
        ("[Int]", "12,050", &[], "[12,50]"),
        ("[Int]", "1,200\n3,400", &[], "[1,200,3,400]"),
        ("[Int]", "1,200", &[], "[1,200]"),
        ("[Int]", "100,200", &["--decimal=point"], "[100,200]"),
        ("[Int]", "1 000", &[], "[1,0]"),
        ("[Int]", "1.000 2.000", &[], "[1,2]"),
        ("[Int]", "1,5\n2,5", &["--decimal=comma"], "[1,5,2,5]"),
        ("[Number]", "1,5\n2,25", &[], "[1,5,2,25]"),
    ];
    for (ty, text, flags, value) in doubtful {
        run(ty, text, flags).says(0, &["warning[ambiguous-number]", value]);
    }
    let plain = [
        ("[Int]", "100,200,300"),
        ("[Int]", "1, 000, 007 008"),
        ("[Int]", "1,2\n3,4"),
        ("[Number]", "1,2,3\n4,5"),
        ("[Number]", "1.5,2 3,4"),
        ("[[Number]]", "1,2\n3,4"),
    ];
    for (ty, text) in plain {
        assert_eq!(run(ty, text, &[]).says(0, &[]).err, "", "{text}");
    }
}
