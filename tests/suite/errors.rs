//! The checker's errors as the command draws them. Each script in tests/errors has a snapshot.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::command::{finish, root, start};

fn files_in(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|its| its == extension)).collect()
}

#[test]
fn each_wrong_script_is_drawn_as_its_snapshot() {
    let folder = root().join("tests/errors");
    for script in files_in(&folder, "rules") {
        let name = script.file_stem().unwrap().to_str().unwrap();
        let finished = finish(start(&folder, &["check", &format!("{name}.rules")]), b"");
        assert_eq!(finished.code, 3, "{name}");
        let settings = (folder.clone(), finished.err);
        insta::with_settings!({ snapshot_path => settings.0, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, settings.1);
        });
    }
}

#[test]
fn every_code_of_the_checker_has_a_snapshot() {
    let read = |paths: Vec<PathBuf>| {
        paths.iter().map(|path| std::fs::read_to_string(path).unwrap()).collect::<String>()
    };
    let snapshots = read(files_in(&root().join("tests/errors"), "snap"));
    let folders = ["", "assembly", "names", "declarations", "expressions"]
        .map(|part| root().join("src/check").join(part));
    let source = read(folders.iter().flat_map(|folder| files_in(folder, "rs")).collect());
    let calls = ["Diagnostic::error(", "Diagnostic::warning("]
        .into_iter()
        .flat_map(|call| source.split(call).skip(1));
    let codes: BTreeSet<&str> =
        calls.filter_map(|rest| rest.trim_start().strip_prefix('"')?.split('"').next()).collect();
    assert!(codes.len() > 50);
    // These need scripts of thousands of lines, which the checker's own tests generate.
    let generated = ["too-deep", "too-many-files"];
    // A warning is drawn only for a script with no error.
    let warnings = ["runs-first"];
    let missing: Vec<_> = codes
        .iter()
        .filter(|code| {
            !snapshots.contains(**code) && !generated.contains(code) && !warnings.contains(code)
        })
        .collect();
    assert!(missing.is_empty(), "no script in tests/errors gives {missing:?}");
}
