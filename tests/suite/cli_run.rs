//! `run`, `check`, `new` and `completions`, and what all commands share.

use serde_json::{Value, json};

use crate::command::{Folder, houserules};

const SUM: &str = "param scale = 1\ninput first: Int\ninput rest: [Int] = []\nresult scale * (first + sum(rest))\n";
const ECHO: &str = "input words: Text\nresult words\n";

fn scripts() -> Folder {
    Folder::with(&[("sum.rules", SUM), ("echo.rules", ECHO)])
}

#[test]
fn dart_scores_nine() {
    let run = houserules(&["run", "rules/dart.rules", "1D2S#10S"]);
    assert_eq!((run.out(0), &*run.err), ("9\n", ""));
}

#[test]
fn inputs_come_in_order_by_name_or_from_files() {
    let folder = scripts();
    folder.write("rest.json", "\u{feff}[2, 3]");
    folder.write("rest.jsonl", "2\r\n\r\n3\r\n");
    folder.write("rest.txt", "2\n3\n");
    folder.write("all.json", r#"{"first": -5, "rest": [2, 3]}"#);
    folder.write("some.json", r#"{"rest": [2, 3]}"#);
    let ways: [&[&str]; 11] = [
        &["-5", "[2,3]"],
        &["-5", "2 3"],
        &["7", "-3,-4"],
        &["rest=2,3", "first=-5"],
        &["rest=2,3", "-5"],
        &["-5", "@rest.json"],
        &["-5", "rest=@rest.jsonl"],
        &["-5", "@rest.txt"],
        &["-5", "@-"],
        &["--input", "all.json"],
        &["-5", "--input", "some.json"],
    ];
    for way in ways {
        let words = [&["run", "sum.rules"], way, &["--seed", "1"]].concat();
        assert_eq!(folder.feed(&words, "[2, 3]\n").out(0), "0\n", "{way:?}");
    }
    assert_eq!(folder.run(&["run", "sum.rules", "--set", "scale=-2", "-5"]).out(0), "10\n");
}

#[test]
fn text_is_bare_unless_json_and_is_never_taken_for_anything_else() {
    let folder = scripts();
    for (word, printed) in [("[1]", "[1]"), ("a=b", "a=b"), ("@@home", "@home"), ("-- 9-", "-- 9-")]
    {
        assert_eq!(folder.run(&["run", "echo.rules", word]).out(0), format!("{printed}\n"));
    }
    assert_eq!(folder.run(&["run", "echo.rules", "a\"\x1b", "--json"]).json(0), json!("a\"\x1b"));
    folder.run(&["run", "echo.rules", "word=hi"]).says(0, &["warning", "did you mean `words`?"]);
}

#[test]
fn a_wrong_call_says_how_to_call() {
    let folder = scripts();
    folder.run(&["run", "sum.rules"]).says(2, &["`first` is missing", "sum.rules FIRST [REST]"]);
    folder.run(&["run", "sum.rules", "1", "2", "3"]).says(2, &["`3` is one too many"]);
    folder.run(&["run", "sum.rules", "frist=1"]).says(2, &["did you mean `first`?"]);
    folder.run(&["run", "sum.rules", "1", "scale=2"]).says(2, &["`--set scale=2`"]);
    folder.run(&["run", "sum.rules", "first=1", "first=2"]).says(2, &["given twice"]);
    folder.run(&["run", "sum.rules", "@-", "@-"]).says(2, &["only once"]);
    folder.run(&["run", "sum.rules", "1", "--set", "scael=2"]).says(2, &["scale"]);
    folder.run(&["run", "sum.rules", "1", "--seed", "-1"]).says(2, &["at least 0"]);
    houserules(&["run", "rules/duel.rules", "--set", "crit_chance=2"]).says(2, &["2 is outside"]);
    folder.run(&["run", "sum", "1"]).says(2, &["no such file", "did you mean sum.rules?"]);
    folder.run(&["run", "sum.rules", "@nothing.json"]).says(2, &["cannot read nothing.json"]);
    houserules(&["run", "rules/dart.rules"]).says(2, &["rules/dart.rules '1S2D*3T'"]);
}

#[test]
fn each_kind_of_error_has_its_exit_code_and_comes_as_json_too() {
    let folder = scripts();
    folder.write("typo.rules", "let 체력 = 1\nresult 체력 + 체력력\n");
    folder.write(
        "endless.rules",
        "state n = 1\nrepeat { rule spin { n = n * 7 % 1000003 } }\nresult n\n",
    );
    folder.write("latin.rules", b"# caf\xe9\nresult 1\n");
    let calls: [(i32, &[&str]); 6] = [
        (2, &["run", "sum.rules", "--nonsense"]),
        (2, &["run", "latin.rules"]),
        (3, &["run", "typo.rules"]),
        (4, &["run", "sum.rules", "1", "[2, true]"]),
        (5, &["run", "sum.rules", "9223372036854775807", "1"]),
        (6, &["run", "endless.rules", "--max-steps", "1e4"]),
    ];
    let errors = calls.map(|(code, words)| {
        let run = folder.run(words);
        assert_eq!(run.out(code), "");
        assert!(run.err.starts_with("error") && !run.err.contains('\x1b'), "{}", run.err);
        let run = folder.run(&[words, &["--json"]].concat());
        assert_eq!(run.out(code), "");
        let error = serde_json::from_str::<Value>(&run.err).expect(&run.err)["error"].take();
        assert!(error["code"].is_string() && error["message"].is_string(), "{error}");
        error
    });
    assert_eq!((&errors[2]["line"], &errors[2]["column"]), (&json!(2), &json!(13)));
    assert_eq!(errors[3]["path"], "rest[1]");
}

#[test]
fn a_used_file_is_found_beside_its_user_and_read_once() {
    let folder = Folder::with(&[
        ("game/main.rules", "use \"../lib/a.rules\"\nuse \"./../lib/b.rules\"\nresult a() + b()\n"),
        ("lib/a.rules", "use \"b.rules\"\nfn a() = b() + 1\n"),
        ("lib/b.rules", "fn b() = 20\n"),
    ]);
    assert_eq!(folder.run(&["run", "game/main.rules"]).out(0), "41\n");
    folder.write("lib/b.rules", "fn b() = oops\n");
    let found = folder.run(&["check", ".", "--json"]).json(3);
    assert_eq!(found.as_array().unwrap().len(), 1, "{found}");
    assert_eq!(
        (&found[0]["file"], &found[0]["severity"]),
        (&json!("lib/b.rules"), &json!("error"))
    );
    folder.write("lib/b.rules", "use \"../game/main.rules\"\nfn b() = 1\n");
    folder.run(&["run", "./game/main.rules"]).says(3, &["circular-use"]);
}

#[test]
fn check_goes_through_folders_and_past_a_missing_file() {
    let folder = scripts();
    folder.write(".hidden/broken.rules", "nonsense");
    assert_eq!(folder.run(&["check", ".", "--json"]).json(0), json!([]));
    folder.write("deep/broken.rules", "result 1 +");
    folder.run(&["check", "."]).says(3, &["deep/broken.rules:1:", "1 error in 3 files"]);
    folder
        .run(&["check", "gone.rules", "deep"])
        .says(2, &["cannot read gone.rules", "broken.rules:1:"]);
    houserules(&["check", "rules/bandage.rules", "--plans"])
        .says(0, &["rules/bandage.rules:", "cursor"]);
}

#[test]
fn run_watches_the_script_what_it_uses_and_its_input() {
    let folder = Folder::with(&[
        ("a.rules", "use \"b.rules\"\ninput n: Int\nresult n + extra\n"),
        ("b.rules", "param extra = 1000\n"),
        ("n.json", "1"),
    ]);
    let watcher = folder.watch(&["run", "a.rules", "@n.json", "--watch"]);
    watcher.wait_for("1001");
    folder.write("n.json", "22");
    watcher.wait_for("1022");
    folder.edit("a.rules", "extra", "extr");
    watcher.wait_for("did you mean `extra`?");
    folder.write("b.rules", "param extr = 5000\n");
    watcher.wait_for("5022");
}

#[test]
fn new_writes_a_working_script_and_never_replaces_one() {
    let folder = Folder::with(&[]);
    folder.run(&["new", "games/quiz"]).says(0, &["houserules run games/quiz.rules 2,6,3"]);
    assert_eq!(folder.run(&["run", "games/quiz.rules", "2,6,3"]).out(0), "16\n");
    folder.run(&["test", "games", "--coverage"]).says(0, &["2 passed", "2 of 2 rules"]);
    folder.write("mine.rules", "result 1");
    folder.run(&["new", "mine.rules"]).says(2, &["already there"]);
    assert_eq!(folder.read("mine.rules"), "result 1");
}

#[test]
fn every_command_has_an_example_and_completions() {
    let help = houserules(&["--help"]);
    let listed = help.out(0).split("Commands:\n").nth(1).unwrap().split("\n\n").next().unwrap();
    let names = listed.lines().filter_map(|line| line.split_whitespace().next());
    let scripts =
        ["bash", "zsh", "fish", "powershell"].map(|shell| houserules(&["completions", shell]));
    for name in names.filter(|name| *name != "help") {
        houserules(&[name, "--help"])
            .says(0, &["Example", &format!("houserules {name}"), "--json"]);
        for script in &scripts {
            script.says(0, &[name, "max-steps"]);
        }
    }
}

#[test]
fn a_file_given_the_wrong_way_gets_a_hint() {
    let table = "home,home_goals,away_goals,away\nA,1,0,B\n";
    let folder = Folder::copying(&["rules/league.rules"]);
    folder.write("week.csv", table);
    folder.write("names.rules", "input names: [Text]\nresult names");
    folder.run(&["run", "rules/league.rules", "week.csv"]).says(4, &["unread-file", "@week.csv"]);
    folder.run(&["run", "names.rules", "names=week.csv"]).says(0, &["unread-file"]);
    assert_eq!(folder.run(&["run", "names.rules", "other.csv"]).err, "");
    folder.feed(&["run", "rules/league.rules", "@-"], table).says(4, &["input is read as text"]);
}
