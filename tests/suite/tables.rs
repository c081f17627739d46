//! A table as people save it gives the result of a clean one, or an error that names the cause.

use crate::command::{Finished, Folder};

const SCRIPT: &str = "
record Player { player_name: Text, gold: Int, speed: Number, alive: Bool, level: 1..9 = 1 }
input players: [Player]
result [\"{p.player_name} {p.gold} {p.speed} {p.alive} {p.level}\" for p in players]
";

const CLEAN: &str = "player_name,gold,speed,alive\n김 Al,1200,0.5,true\nBo,-3,2,false\n";
const RESULT: &str = "[\"김 Al 1200 0.5 true 1\",\"Bo -3 2 false 1\"]\n";

fn run(script: &str, table: impl AsRef<[u8]>, flags: &[&str]) -> Finished {
    let folder = Folder::with(&[("s.rules", script)]);
    folder.write("t.csv", table);
    folder.run(&[&["run", "s.rules", "@t.csv"], flags].concat())
}

#[test]
fn every_way_to_save_a_table_gives_one_result() {
    let saved = [
        CLEAN.into(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r").trim_end().into(),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', " | "),
        format!(
            "sep=;\n{}",
            CLEAN.replace(',', ";").replace("0.5", "0,5").replace("1200", "1.200")
        ),
        format!("Gold,,,\nSaved on 1 May, by Al\n\n{}", CLEAN.replace('\n', ",\n,,,\n \n")),
        CLEAN.replace("1200", "\"1,200\"").replace("true", "YES").replace("false", "0"),
        CLEAN.replace("1200", " 1\u{a0}200.00 ").replace("-3", "−3").replace("0.5", ".5"),
        "id, ALIVE ,\"Player\nName\",Speed,Gold\n1,TRUE, \"김 Al\" ,5e-1,1200\n2,no,Bo,2,-3".into(),
    ];
    for table in saved {
        assert_eq!(run(SCRIPT, &table, &[]).out(0), RESULT, "{table}");
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        for mark in ["\u{feff}", ""] {
            let wide: Vec<u8> = format!("{mark}{CLEAN}").encode_utf16().flat_map(order).collect();
            assert_eq!(run(SCRIPT, wide, &[]).out(0), RESULT);
        }
    }
}

#[test]
fn an_unknown_encoding_names_the_flag() {
    let (before, after) = CLEAN.split_once('김').unwrap();
    let korean = [before.as_bytes(), b"\xb1\xe8", after.as_bytes()].concat();
    run(SCRIPT, &korean, &[]).says(2, &["t.csv, line 2", "--encoding cp949"]);
    assert_eq!(run(SCRIPT, &korean, &["--encoding", "cp949"]).out(0), RESULT);
    run(SCRIPT, b"PK\x03\x04", &[]).says(2, &["save the sheet as CSV"]);
}

#[test]
fn a_number_that_reads_two_ways_names_the_flag() {
    let script = "input x: [Number]\nresult x";
    for table in ["x;y\n1,234;a\n", "x,y\n\"1,234\",a\n"] {
        run(script, table, &[]).says(4, &["line 2, column `x`", "1234 or 1.234", "--decimal"]);
        assert_eq!(run(script, table, &["--decimal", "comma"]).out(0), "[1.234]\n");
        assert_eq!(run(script, table, &["--decimal", "point"]).out(0), "[1234]\n");
    }
    assert_eq!(run(script, "x\n1.234\n", &[]).out(0), "[1.234]\n");
    run(script, "x;y\n1.234;a\n", &[]).says(4, &["--decimal comma"]);
    run(script, "x;y\n1.5;a\n2,5;b\n", &[]).says(4, &["line 3", "decimal comma"]);
    run("input x: [Int]\nresult x", "x\n12.000\n", &[]).says(4, &["12000 or 12.000"]);
    let habit = "x\n\"1,000\"\n\"1,234\"\n\"12,500\"\n";
    assert_eq!(run("input x: [Int]\nresult x", habit, &[]).out(0), "[1000,1234,12500]\n");
}

#[test]
fn columns_are_mapped_by_flag() {
    let table = CLEAN.replace("player_name", "Who").replace("gold", "Gould");
    run(SCRIPT, &table, &[]).says(4, &["no column for `player_name`, `gold`", "--column", "`Who`"]);
    let flags = ["--column", "Who=player_name", "--column", "gould=gold"];
    assert_eq!(run(SCRIPT, &table, &flags).out(0), RESULT);
    run(SCRIPT, &table, &["--column", "gold=Gould"]).says(2, &["--column Gould=gold"]);
    run(SCRIPT, CLEAN, &["--column", "Rank=level"]).says(2, &["no column `Rank`"]);
    run(SCRIPT, CLEAN.replace("alive", "alive,levl"), &[]).says(0, &["`levl` is ignored"]);
    run(SCRIPT, CLEAN.replace("alive", "alive,gold"), &[]).says(4, &["columns 2 and 5"]);
}

#[test]
fn an_error_gives_file_line_and_column() {
    let table = CLEAN.replace("김 Al", "\"two\nlines\"").replace("-3", "N/A");
    run(SCRIPT, table, &[]).says(4, &["t.csv:4:4", "line 4, column `gold`", "`N/A`"]);
    run(SCRIPT, CLEAN.replace("Bo", "Bo,Jr"), &[]).says(4, &["t.csv, line 3", "5 cells"]);
    run(SCRIPT, CLEAN.replace(",false", ""), &[]).says(4, &["line 3, column `alive`"]);
    run(SCRIPT, CLEAN.replace("Bo", "\"Bo"), &[]).says(4, &["t.csv, line 3", "bad-quotes"]);
    run(SCRIPT, "", &[]).says(4, &["t.csv is empty"]);
    run(SCRIPT, CLEAN.replace("Bo", "Total"), &[]).says(0, &["line 3", "looks like a total"]);
}

#[test]
fn a_row_may_be_a_variant_a_pair_or_nested_records() {
    let events = "enum E { Hit(damage: Int), Rest }\ninput es: [E]\nresult es";
    let printed = "[{\"type\":\"Hit\",\"damage\":3},\"Rest\"]\n";
    assert_eq!(run(events, "Type,damage\nhit,3\nRest,\n", &[]).out(0), printed);
    let prices = "input m: Map<Text, Int>\nresult m";
    assert_eq!(
        run(prices, "Item,value\nb,2\na,1\n", &["--column=Item=key"]).out(0),
        "{\"a\":1,\"b\":2}\n"
    );
    run(prices, "key,value\na,2\na,1\n", &[]).says(4, &["line 3", "given twice"]);
    let nested = "record P { x: Int, y: Int }\nrecord L { a: P, b: P, c: P? }\ninput l: L\nresult l.a.y + l.b.y + (l.c?.x ?? 0)";
    assert_eq!(run(nested, "a.x,a y,b,c.x,c.y\n1,2,\"[3, 4]\",,\n", &[]).out(0), "6\n");
}

#[test]
fn a_mantissa_has_no_thousands() {
    let script = "input x: [Int]\nresult x";
    for table in ["x\n1.203E+03\n2\n", "x;y\n1,203E+03;a\n2;b\n", "x;y\n1.203e3;a\n2;b\n"] {
        assert_eq!(run(script, table, &[]).out(0), "[1203,2]\n", "{table}");
    }
}

#[test]
fn texts_that_only_look_the_same_warn_once_and_stay_apart() {
    let script = "record M { a: Text, b: Text }\ninput ms: [M]\n\
                  result len(set([m.a for m in ms] + [m.b for m in ms]))";
    let others = [
        ("Ma\u{301}laga CF", "Unicode normal form"),
        ("Málaga\u{a0}CF", "their spaces"),
        ("Málaga  CF", "their spaces"),
        ("MÁLAGA CF", "letter case"),
        ("Málaga ＣＦ", "width"),
    ];
    for (other, difference) in others {
        let finished = run(script, format!("a,b\nMálaga CF,x\nx,{other}\nx,{other}\n"), &[]);
        finished.says(0, &["line 3", "of line 2", difference]);
        assert_eq!((finished.out(0), finished.err.matches("warning").count()), ("3\n", 1));
    }
    assert_eq!(run(script, "a,b,note\nAl,Bo,al\nBo,Al,BO\n", &[]).err, "");
}

#[test]
fn an_unused_column_that_resembles_an_unset_field_warns() {
    let script = "record U { name: Text, armor: Int = 0 }\ninput us: [U]\nresult us[0].armor";
    for header in ["Armor Points", "baseArmor", "Arm", "armour"] {
        run(script, format!("name,{header}\nA,5\n"), &[]).says(0, &["`armor` is not set"]);
    }
    assert_eq!(run(script, "name,id,Army,Farm\nA,5,6,7\n", &[]).err, "");
}

#[test]
fn a_mapping_is_swapped_only_if_the_file_has_that_column() {
    run(SCRIPT, CLEAN, &["--column", "gold=gol"]).says(2, &["did you mean `gold`?"]);
    let folder =
        Folder::with(&[("s.rules", "input gold: Int\nresult gold"), ("t.csv", "gol\n1\n")]);
    folder.run(&["batch", "s.rules", "t.csv", "--column=gold=gol"]).says(2, &["--column gol=gold"]);
}
