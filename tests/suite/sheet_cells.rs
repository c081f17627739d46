//! What people's sheets hold: percents, money, dates and gaps, as text and in workbooks.

use crate::command::{Finished, Folder, houserules, root};

/// Reads a table whose one column has this type.
fn column(ty: &str, cells: &str, flags: &[&str]) -> Finished {
    let script = format!("enum Land {{ NA, EU }}\ninput value: [{ty}]\nresult value\n");
    let rows: String = cells.split('|').map(|cell| format!("x,\"{cell}\"\n")).collect();
    let folder = Folder::with(&[("s.rules", &script), ("t.csv", &format!("id,value\n{rows}"))]);
    folder.run(&[&["run", "s.rules", "@t.csv"], flags].concat())
}

#[track_caller]
fn reads(ty: &str, cells: &str, flags: &[&str], expected: &str) {
    let read = column(ty, cells, flags);
    assert_eq!((read.out(0).trim(), &*read.err), (expected, ""), "{cells}");
}

#[test]
fn a_percent_is_an_exact_fraction() {
    reads("Number", "25%|12.5 %|-3%|0.5|(10%)|1.5E+01%", &[], "[0.25,0.125,-0.03,0.5,-0.1,0.15]");
    reads("Number", "12,5\u{a0}%|%25", &[], "[0.125,0.25]");
    column("Int", "200%", &[]).says(4, &["declare it a `Number`"]);
    column("Number", "25%|30", &[]).says(0, &["missing-percent", "line 3"]);
}

#[test]
fn money_is_its_amount() {
    reads(
        "Number",
        "$1,400.50|-$3|$-4|($1,234.50)|$(5)| $ -  |(1,234.50)",
        &[],
        "[1400.5,-3,-4,-1234.5,-5,0,-1234.5]",
    );
    reads("Number", "1.400,50 €|-2 €|1.400 €", &[], "[1400.5,-2,1400]");
    reads("Int", "$1,400", &[], "[1400]");
    reads("Int", "1 400 zł", &[], "[1400]");
    column("Number", "$5|€5", &[]).says(4, &["two-currencies", "line 3"]);
    column("Number", "1.400 €", &[]).says(4, &["ambiguous-number", "--decimal comma"]);
    for wrong in ["5k", "$5M", "5 DPS", "(5", "-(5)", "5-", "$5%", "-", "$1-2", "--5"] {
        column("Number", wrong, &[]).says(4, &["wrong-type"]);
    }
}

#[test]
fn a_mark_for_no_value_is_none_unless_it_spells_one() {
    reads("Int?", "NA|N/A|#N/A|\\N|NULL|7", &[], "[null,null,null,null,null,7]");
    reads("Text?", "NA|", &[], r#"["NA",null]"#);
    reads("Land?", "NA|N/A", &[], r#"["NA",null]"#);
    reads("Int?", "-|-999|3", &["--missing", "-", "--missing", "-999"], "[null,null,3]");
    column("Int?", "-", &[]).says(4, &["--missing \"-\""]);
    column("Int", "NA", &[]).says(4, &["put a `?` after its type"]);
}

#[test]
fn the_order_of_a_date_is_settled_for_its_column() {
    let both = r#"["2024-02-01","2024-03-31"]"#;
    for cells in [
        "01/02/2024|31/03/2024",
        "2/1/24|3/31/24",
        "01.02.2024|31.03.2024",
        "1 Feb 2024|31-Mar-24",
        "Feb 1, 2024|Sunday, March 31st, 2024",
        "2024/2/1|2024. 3. 31.",
        "2024-02-01 00:00:00|2024年3月31日",
    ] {
        reads("Date", cells, &[], both);
    }
    reads("Date", "01/02/2024", &["--dates", "mdy"], r#"["2024-01-02"]"#);
    reads("Date", "24/02/01|24/03/31", &["--dates", "ymd"], both);
    column("Date", "01/02/2024", &[]).says(4, &["`--dates dmy` for 2024-02-01"]);
    column("Date", "24/02/01|24/03/15", &[]).says(4, &["`--dates ymd` for 2024-02-01"]);
    column("Date", "31/03/2024|03/31/2024", &[]).says(4, &["line 3", "the dates here are dmy"]);
    column("Date", "30/02/2024", &[]).says(4, &["no such day"]);
    column("Date", "2024-03-31 15:00", &[]).says(4, &["time of day"]);
    column("Date", "45382", &[]).says(4, &["a date like"]);
    column("Date", "31/03/45", &[]).says(0, &["1945-03-31", "short-year"]);
}

const GOALS: &str = "record Goal { team: Text, minute: Int }\ninput goals: [Goal]\nresult goals\n";
const GOAL: &str = "[{\"team\":\"North\",\"minute\":44}]\n";

#[test]
fn a_table_may_name_its_delimiter_lack_a_header_or_be_pasted() {
    let folder = Folder::with(&[
        ("s.rules", GOALS),
        ("sep.csv", "sep=:\r\nteam:minute\r\nNorth:44\r\n"),
        ("titled.csv", "Goals,\nSeason 1,\n,\nteam,minute\nNorth,44\n"),
        ("bare.csv", "North;44\n"),
    ]);
    assert_eq!(folder.run(&["run", "s.rules", "@sep.csv"]).out(0), GOAL);
    assert_eq!(folder.run(&["run", "s.rules", "@titled.csv"]).out(0), GOAL);
    folder.run(&["run", "s.rules", "@bare.csv"]).says(4, &["--no-header"]);
    assert_eq!(folder.run(&["run", "s.rules", "@bare.csv", "--no-header"]).out(0), GOAL);
    let pasted = "Team\tMinute\nNorth\t44\n";
    assert_eq!(folder.feed(&["run", "s.rules", "@-", "--from", "tsv"], pasted).out(0), GOAL);
    folder.feed(&["run", "s.rules", "@-"], pasted).says(4, &["--from tsv"]);
    folder.run(&["run", "s.rules", "@sep.csv", "--sheet", "A"]).says(2, &["needs a workbook"]);
}

#[test]
fn a_json_key_names_a_field_loosely_where_none_does_exactly() {
    let script =
        "record Hero { max_hp: Int, gear_list: [Int] = [] }\ninput hero: Hero\nresult hero\n";
    let folder = Folder::with(&[("s.rules", script)]);
    let read = |json| folder.run(&["run", "s.rules", json]);
    let expected = "{\"max_hp\":5,\"gear_list\":[1]}\n";
    assert_eq!(read(r#"{"gearList": [1], "Max HP" : 5}"#).out(0), expected);
    assert_eq!(read(r#"{"maxHp": "x", "gear_list": [1], "max_hp": 5}"#).out(0), expected);
    read(r#"{"maxHp": 5, "MaxHP": 6}"#).says(4, &["duplicate-key"]);
    let rules =
        houserules::Rules::compile(&script.replace("result hero", "result hero.max_hp")).unwrap();
    assert_eq!(rules.run::<i64>(serde_json::json!({"maxHp": 5})).unwrap(), 5);
    assert_eq!(rules.run::<i64>(serde_json::json!({"maxHp": 4, "max_hp": 5})).unwrap(), 5);
}

#[test]
fn an_en_dash_stands_for_a_hyphen() {
    let table = |score| houserules(&["run", "rules/league.rules", score]).out(0).to_owned();
    assert_eq!(
        table("Leeds 2–1 Hull City\nYork 0-0 Leeds"),
        table("Leeds 2-1 Hull City\nYork 0-0 Leeds")
    );
}

/// LibreOffice saved each file from one sheet, in the locale that the file is named for.
#[test]
fn what_libreoffice_saves_reads_alike_in_every_locale() {
    let expected = std::fs::read_to_string(root().join("tests/sheets/orders.json")).unwrap();
    for file in
        ["en-US.csv", "en-GB.csv", "de-DE.csv", "fr-FR.csv", "ja-JP.csv", "de-DE.xlsx", "de-DE.ods"]
    {
        let read =
            houserules(&["run", "tests/sheets/orders.rules", &format!("@tests/sheets/{file}")]);
        assert_eq!((read.out(0), &*read.err), (&*expected, ""), "{file}");
    }
}

#[test]
fn only_the_numbers_that_a_workbook_holds_as_text_are_in_doubt() {
    let folder = Folder::with(&[("s.rules", "input weight: [Number]\nresult weight\n")]);
    folder.write("book.xlsx", std::fs::read(root().join("tests/sheets/two_seasons.xlsx")).unwrap());
    folder
        .run(&["run", "s.rules", "@book.xlsx"])
        .says(0, &["[1.234,2.345]", "`2.345` is read as a fraction"]);
    assert_eq!(
        folder.run(&["run", "s.rules", "@book.xlsx", "--decimal", "comma"]).out(0),
        "[1.234,2345]\n"
    );
}

#[test]
fn a_workbooks_sheet_is_the_one_that_fits_or_is_named() {
    let folder = Folder::with(&[("s.rules", GOALS), ("text.xlsx", "team,minute\n")]);
    folder.write("book.xlsx", std::fs::read(root().join("tests/sheets/two_seasons.xlsx")).unwrap());
    let run = |flags: &[&str]| folder.run(&[&["run", "s.rules", "@book.xlsx"], flags].concat());
    run(&[]).says(2, &["`2023` or `2024`", "--sheet NAME"]);
    assert_eq!(run(&["--sheet", "2023"]).out(0), GOAL);
    run(&["--sheet", "2024"]).says(4, &["book.xlsx[2024]", "line 3, column `minute`", "=B2+1"]);
    run(&["--sheet", "2025"]).says(2, &["has no sheet `2025`"]);
    folder.run(&["run", "s.rules", "@text.xlsx"]).says(2, &["it is no workbook"]);
    folder.write("row.rules", "input team: Text\ninput minute: Int\nresult minute + 1\n");
    let batch = folder.run(&["batch", "row.rules", "book.xlsx", "--sheet", "2023"]);
    assert_eq!(batch.out(0), "{\"line\":2,\"result\":45}\n");
}
