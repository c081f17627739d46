//! Results as tables: `--to`, `--bom` and `--spread`.

use crate::command::Folder;

fn table(result: &str, flags: &[&str]) -> String {
    let script = format!("record Card \"{{rank}}!\" {{ rank: Int }}\nresult {result}\n");
    let folder = Folder::with(&[("s.rules", &script)]);
    folder.run(&[&["run", "s.rules", "--to"], flags].concat()).out(0).to_owned()
}

#[test]
fn a_result_has_a_row_for_each_item_and_a_column_for_each_field() {
    let rows = r#"[(name: "a, b", position: (x: 1, y: -2.5), card: Card(3), tags: [1, 2])]"#;
    assert_eq!(
        table(rows, &["csv"]),
        "name,position.x,position.y,card,tags\n\"a, b\",1,-2.5,3!,\"[1,2]\"\n"
    );
    assert_eq!(table(r#"["x": (n: 1), "y": (n: 2)]"#, &["tsv"]), "key\tn\nx\t1\ny\t2\n");
    assert_eq!(
        table("[date(2024, 3, 31): 1]", &["csv", "--bom"]),
        "\u{feff}key,value\n2024-03-31,1\n"
    );
    assert_eq!(table("[1, none]", &["csv"]), "result\n1\n\"\"\n");
    assert_eq!(table("[(n: n) for n in 1..0]", &["csv"]), "n\n");
    assert_eq!(table("(a: 1, b: true)", &["csv"]), "a,b\n1,true\n");
}

#[test]
fn a_formula_stays_text() {
    assert_eq!(table(r#"["=1+1", "a\tb", "-1"]"#, &["tsv"]), "result\n'=1+1\n\"a\tb\"\n-1\n");
}

#[test]
fn a_batch_spreads_its_result_beside_the_row() {
    let script = "input n: 0..\nresult (n: n + 1, error: false, at: (x: n))\n";
    let folder = Folder::with(&[("s.rules", script), ("t.csv", "n\n1\n-1\n")]);
    let spread = folder.run(&["batch", "s.rules", "t.csv", "--to", "csv", "--spread"]);
    let lines: Vec<_> = spread.out(1).lines().collect();
    assert_eq!(lines[..2], ["input_n,n,result.error,at.x,error", "1,2,false,1,"]);
    assert!(lines[2].starts_with("-1,,,,column `n`"), "{}", lines[2]);
    folder.run(&["batch", "s.rules", "t.csv", "--spread"]).says(2, &["--to csv"]);
    folder.run(&["run", "s.rules", "1", "--to", "csv", "--json"]).says(2, &["leave one out"]);
}
