//! Each script in `rules/puzzles` against the plain Python solution in `examples/puzzles`.
#![cfg(unix)]

use std::fs;

use crate::command::{houserules, root};
use crate::solutions::lacks_interpreters;

fn names() -> Vec<String> {
    let paths = fs::read_dir(root().join("rules/puzzles")).unwrap().map(|it| it.unwrap().path());
    let scripts = paths.filter(|path| path.extension().is_some_and(|it| it == "rules"));
    let names: Vec<String> =
        scripts.map(|path| path.file_stem().unwrap().to_string_lossy().into()).collect();
    assert!(names.len() >= 6, "{names:?}");
    names
}

#[test]
fn each_puzzle_agrees_with_its_python_solution() {
    if lacks_interpreters() {
        return;
    }
    for name in names() {
        let script = format!("rules/puzzles/{name}.rules");
        let solution = format!("python3 examples/puzzles/{name}.py");
        houserules(&["diff", &script, "--against-stdin", &solution, "--runs", "20"])
            .says(0, &["they agree on 20 samples"]);
    }
}

#[test]
fn each_puzzle_is_shorter_than_its_python_solution() {
    let size = |path: String| {
        let text = fs::read_to_string(root().join(path)).unwrap();
        let code = text.lines().filter(|line| !line.starts_with('#') && !line.starts_with("test "));
        code.flat_map(str::split_whitespace).map(str::len).sum::<usize>()
    };
    for name in names() {
        let script = size(format!("rules/puzzles/{name}.rules"));
        let solution = size(format!("examples/puzzles/{name}.py"));
        assert!(script < solution, "{name}: {script} characters against {solution}");
    }
}
