//! Runs the cases in `tests/language`, whose README gives their form, on every engine.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Error, ErrorKind, Options};

use crate::engines::{ENGINES, compile_file, files_under, in_repository};
use crate::reference::{self, Halt};

struct Case {
    script: PathBuf,
    input: String,
    seed: u64,
    /// The other lines: `result`, or `exit` and `code`.
    expected: BTreeMap<String, String>,
}

impl Case {
    fn all() -> Vec<Case> {
        let files = files_under(&in_repository("tests/language"), "expect");
        assert!(!files.is_empty());
        files.iter().map(|path| Case::read(path)).collect()
    }

    fn read(path: &Path) -> Case {
        let text = std::fs::read_to_string(path).unwrap();
        let lines = text.lines().map(|line| line.split_once(' ').expect("a key and a value"));
        let mut expected: BTreeMap<String, String> =
            lines.map(|(key, value)| (key.into(), value.into())).collect();
        let input = expected.remove("input").unwrap_or("{}".into());
        let seed = expected.remove("seed").map_or(0, |seed| seed.parse().unwrap());
        Case { script: path.with_extension("rules"), input, seed, expected }
    }

    fn run(&self, options: Options) -> Result<String, Error> {
        let program = compile_file(&self.script)?;
        let mut runner = program.runner(options);
        runner.set_inputs(&Data::Json(&self.input))?;
        Ok(program.script().types.to_json(&runner.run(self.seed)?, program.result_type()))
    }

    /// None if the script does not compile, the input cannot be read, or the walk cannot say.
    fn walk(&self) -> Option<(&'static str, String)> {
        let program = compile_file(&self.script).ok()?;
        let script = program.script();
        let inputs = reference::inputs(&program, &self.input)?;
        match (reference::Run {
            script,
            inputs: &inputs,
            seed: self.seed,
            checks: false,
            fuel: 1_000_000,
        })
        .result()
        {
            Ok(value) => Some(("result", script.types.to_json(&value, program.result_type()))),
            Err(Halt::Refused) => Some(("exit", "4".into())),
            Err(Halt::Failed) => Some(("exit", "5".into())),
            Err(_) => None,
        }
    }
}

fn exit_status(error: &Error) -> u8 {
    match error.kind {
        ErrorKind::Broken => 1,
        ErrorKind::Usage => 2,
        ErrorKind::Script => 3,
        ErrorKind::Refused => 4,
        ErrorKind::Failed => 5,
        ErrorKind::Limit => 6,
    }
}

/// Tries every case before it fails, and names each that is wrong.
fn assert_none_wrong(fault: impl Fn(&Case) -> Option<String>) {
    let wrong = |case: &Case| {
        let fault = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| fault(case)));
        Some(format!("{}: {}", case.script.display(), fault.unwrap_or(Some("a panic".into()))?))
    };
    let faults: Vec<String> = Case::all().iter().filter_map(wrong).collect();
    assert!(faults.is_empty(), "{} cases are wrong:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn every_engine_gives_what_each_case_expects() {
    assert_none_wrong(|case| {
        let usual = ENGINES.iter().map(|&engine| (engine, false));
        usual.chain([(Engine::Jit, true)]).find_map(|(engine, is_probing)| {
            let options = Options {
                engine,
                keeps_calls: is_probing,
                checks_memory: is_probing,
                ..Options::default()
            };
            let (found, message) = match case.run(options) {
                Ok(result) => (vec![("result", result)], String::new()),
                Err(error) => {
                    let first = error.diagnostics.iter().find(|it| it.is_error()).unwrap();
                    let lines = vec![
                        ("exit", exit_status(&error).to_string()),
                        ("code", first.code.into()),
                    ];
                    (lines, first.message.clone())
                }
            };
            let found: BTreeMap<_, _> =
                found.into_iter().map(|(key, value)| (key.into(), value)).collect();
            (found != case.expected)
                .then(|| format!("{engine:?} gives {found:?}, not {:?} {message}", case.expected))
        })
    });
}

#[test]
fn the_reference_gives_what_each_case_expects() {
    assert_none_wrong(|case| {
        let (key, found) = case.walk()?;
        (case.expected.get(key) != Some(&found))
            .then(|| format!("{key} {found}, not {:?}", case.expected))
    });
}

#[test]
fn each_corrected_script_compiles() {
    assert_none_wrong(|case| {
        let fixed = Some(case.script.with_extension("fixed.rules")).filter(|path| path.exists())?;
        compile_file(&fixed).err().map(|error| error.diagnostics[0].message.clone())
    });
}

#[test]
fn the_command_draws_each_error_as_its_snapshot_does() {
    let folder = tempfile::tempdir().unwrap();
    assert_none_wrong(|case| {
        let exit = case.expected.get("exit")?;
        let (topic, name) = (case.script.parent()?, case.script.file_stem()?.to_str()?);
        std::fs::write(folder.path().join("input.json"), &case.input).unwrap();
        let finished = Command::new(env!("CARGO_BIN_EXE_houserules"))
            .args([
                "run",
                &format!("{name}.rules"),
                "--seed",
                &case.seed.to_string(),
                "--input",
                "-",
            ])
            .stdin(std::fs::File::open(folder.path().join("input.json")).unwrap())
            .current_dir(topic)
            .env_clear()
            .output()
            .unwrap();
        let drawn = String::from_utf8(finished.stderr).unwrap();
        insta::with_settings!({ snapshot_path => topic, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, drawn);
        });
        let is_right = finished.status.code() == exit.parse().ok() && finished.stdout.is_empty();
        (!is_right).then(|| format!("{}, not {exit}", finished.status))
    });
}
