//! `houserules play`, for a person and for a program.

use std::io::Write;

use serde_json::{Value, json};

use crate::command::{Finished, Folder, start};

fn library() -> Folder {
    Folder::copying(&[
        "rules/tictactoe.rules",
        "rules/fight.rules",
        "rules/pig.rules",
        "rules/bandage_live.rules",
    ])
}

fn lines(finished: &Finished) -> Vec<Value> {
    finished.out(0).lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn a_program_gets_a_line_for_each_pause_and_each_bad_move() {
    let lines = lines(&library().feed(
        &["play", "rules/tictactoe.rules", "--json"],
        "4\r\n4\n\nnine\n{\"cell\": 1}\n0\n2\n8\n",
    ));
    assert_eq!(
        Vec::from_iter(lines[0].as_object().unwrap().keys()),
        ["moves", "player", "rule", "steps", "view"]
    );
    assert_eq!(
        (&lines[1]["player"], &lines[1]["view"]),
        (&json!("O"), &json!(". . .\n. X .\n. . ."))
    );
    assert_eq!(
        lines[1]["steps"][0]["changes"][0],
        json!({"place": "board[4]", "from": null, "to": "X"})
    );
    assert_eq!(
        lines[2]["error"]["message"],
        "4 is not legal in rule `mark`: `board[cell] == none` is false"
    );
    assert_eq!(lines[3]["error"]["code"], "illegal-move");
    assert_eq!(lines[4]["moves"].as_array().unwrap().len(), 7);
    assert_eq!((lines.len(), &lines[7]["result"]), (8, &json!(1)));
}

#[test]
fn the_steps_are_those_of_explain() {
    let (folder, inputs) =
        (library(), ["rules/bandage_live.rules", "[5,1,5]", "30", "4", "--json"]);
    let played = lines(&folder.feed(&[&["play"], &inputs[..]].concat(), "0\n10\n0\n3\n"));
    assert_eq!((&played[0]["type"], played[0].get("moves")), (&json!("0.."), None));
    let explained =
        folder.run(&[&["explain"], &inputs[..], &["--moves", "[0,10,0,3]"]].concat()).json(0);
    let without_before = |step: &Value| {
        let mut step = step.clone();
        step.as_object_mut().unwrap().remove("before");
        step
    };
    let steps = played.iter().flat_map(|line| line["steps"].as_array().unwrap());
    assert!(
        steps.map(without_before).eq(explained["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(without_before))
    );
    assert_eq!(played[4]["result"], explained["result"]);
}

#[test]
fn a_game_goes_on_from_its_save() {
    let (folder, play) = (library(), ["play", "rules/pig.rules", "--json", "--save", "pig.json"]);
    let whole =
        lines(&folder.feed(&[&play[..], &["--seed", "5"]].concat(), "\"Roll\"\n".repeat(6)));
    let at_the_end = folder.read("pig.json");
    folder.feed(&[&play[..], &["--seed", "5"]].concat(), "\"Roll\"\n".repeat(2)).out(0);
    let rest = lines(
        &folder.feed(&[&play[..], &["--resume", "pig.json"]].concat(), "\"Roll\"\n".repeat(4)),
    );
    assert_eq!((&rest[1..], folder.read("pig.json")), (&whole[3..], at_the_end.clone()));

    folder.edit("rules/pig.rules", "state pot = 0", "state pot = 0\nstate luck = random(1..2)");
    folder
        .run(&[&play[..], &["--resume", "pig.json"]].concat())
        .says(4, &["unfit-save", "values.luck"]);
    assert_eq!(folder.read("pig.json"), at_the_end);
    folder
        .run(&["play", "rules/pig.rules", "--resume", "pig.json", "--seed", "1"])
        .says(2, &["--seed"]);
    folder.run(&["play", "rules/pig.rules", "--save", "rules/pig.rules"]).says(2, &["is a script"]);
}

#[test]
fn a_game_that_is_killed_leaves_a_whole_save() {
    let folder = library();
    let words = ["play", "rules/pig.rules", "--json", "--save", "pig.json"];
    folder.run(&words).out(0);
    for round in 0..8 {
        let mut child = start(&folder.path(""), &[&words[..], &["--resume", "pig.json"]].concat());
        let before = folder.read("pig.json");
        child.stdin.as_mut().unwrap().write_all("\"Roll\"\n".repeat(100).as_bytes()).unwrap();
        while folder.read("pig.json") == before {
            assert_eq!(child.try_wait().unwrap(), None, "the save of round {round} was refused");
            std::thread::yield_now();
        }
        std::thread::sleep(std::time::Duration::from_micros(300 * round));
        child.kill().and_then(|()| child.wait()).unwrap();
    }
    folder.run(&["play", "rules/pig.rules", "--resume", "pig.json"]).out(0);
}

#[test]
fn a_person_can_ask_why_undo_and_take_hints() {
    let typed = "4\n4\nwhy 0\nwhy 1\nwhy 9\nhint\nundo\nundo\n0\n1\n8\n5\n";
    library().feed(&["play", "rules/tictactoe.rules", "--bot", "O"], typed).says(
        0,
        &[
            "seed ",
            "mark  board[4] none → X, turn X → O",
            "O plays 0",
            "O . .\n. X .\n. . .\n\nmark: which cell?\n  1  2  3  5  6  7  8\n",
            "4 is not legal in rule `mark`: `board[cell] == none` is false",
            "`board[cell]` is O",
            "that move is legal",
            "`cell in 0..8` does not give it",
            "cell  value",
            "there is no move to take back",
            "result -1",
        ],
    );
}

#[test]
fn a_move_is_its_number_or_its_name() {
    let folder = library();
    let play = |typed| folder.feed(&["play", "rules/pig.rules", "--seed", "1"], typed);
    play("hold\n7\n1\nroll\nquit\n").says(
        0,
        &["1 Roll", "no", "the moves go from 1 to 1", "First> roll\n  play  random(1..6) drew"],
    );
    folder.run(&["play", "rules/pig.rules", "--bot", "Third"]).says(2, &["Third"]);
    folder.run(&["play", "rules/fight.rules", "--bot", "me"]).says(2, &["no players"]);
}

#[test]
fn bots_on_both_sides_play_as_run_does() {
    let (folder, rest) =
        (library(), ["rules/pig.rules", "--json", "--set", "target=12", "--seed", "4"]);
    let played = lines(
        &folder.run(&[&["play"], &rest[..], &["--bot", "First", "--bot", "Second"]].concat()),
    );
    let explained = folder.run(&[&["explain"], &rest[..]].concat()).json(0);
    assert_eq!(
        (&played[0]["result"], &played[0]["steps"]),
        (&explained["result"], &explained["steps"])
    );
}
