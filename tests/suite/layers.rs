//! Holds the order of the library's modules: each imports only from those before it.

use std::path::{Path, PathBuf};

use crate::engines::{files_under, in_repository};

const LAYERS: [&str; 18] = [
    "text", "source", "number", "types", "syntax", "check", "runtime", "plan", "ssa", "lower",
    "ir", "vm", "jit", "data", "engine", "analysis", "render", "api",
];

/// What only the binary may use: the library must build where there is none of it.
const HOST_ONLY: [&str; 7] =
    ["std::fs", "std::env", "std::net", "std::process", "std::io::std", "println!", "clap::"];

/// A layer's files, each with its code up to its tests and without its comments.
fn code_of(layer: &str) -> Vec<(PathBuf, String)> {
    let in_layer = |path: &PathBuf| {
        let root = in_repository("src").join(layer);
        path.starts_with(&root) || *path == root.with_extension("rs")
    };
    let is_test = |path: &Path| {
        path.iter().rev().take(2).any(|part| part.to_string_lossy().contains("tests"))
    };
    let files = files_under(&in_repository("src"), "rs").into_iter().filter(in_layer);
    let code = |path: PathBuf| {
        let text = std::fs::read_to_string(&path).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        let code: Vec<_> = lines.filter(|line| !line.trim_start().starts_with("//")).collect();
        (path, code.join("\n"))
    };
    files.filter(|path| !is_test(path)).map(code).collect()
}

#[test]
fn every_module_of_the_library_is_a_layer() {
    let root = std::fs::read_to_string(in_repository("src/lib.rs")).unwrap();
    let declared = root
        .lines()
        .filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod ")?.strip_suffix(';'));
    let strays: Vec<_> = declared.filter(|name| !LAYERS.contains(name)).collect();
    assert!(strays.is_empty(), "{strays:?} have no place in the order");
}

#[test]
fn each_layer_imports_only_from_those_before_it() {
    let mut faults = Vec::new();
    for (rank, layer) in LAYERS.iter().enumerate() {
        for (path, code) in code_of(layer) {
            for after in code.split("crate::").skip(1) {
                let name =
                    after.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap();
                // What the root holds, it holds for the front door.
                if !LAYERS[..=rank].contains(&name) && *layer != "api" {
                    faults.push(format!("{} imports crate::{name}", path.display()));
                }
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_library_does_no_io_and_only_one_layer_knows_pest_or_miette() {
    let mut faults = Vec::new();
    for layer in LAYERS {
        let others =
            [("syntax", "pest::"), ("render", "miette::")].into_iter().filter(|it| it.0 != layer);
        for (path, code) in code_of(layer) {
            let used = HOST_ONLY
                .into_iter()
                .chain(others.clone().map(|it| it.1))
                .filter(|word| code.contains(word));
            faults.extend(used.map(|word| format!("{} uses {word}", path.display())));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_front_ends_use_the_front_door() {
    for (folder, doors) in [
        ("src/cli", &["internals", "editor::"][..]),
        ("playground/engine/src", &["internals", "editor::"]),
        ("bindings/c/src", &["internals", "editor::"]),
        ("bindings/js/src", &["internals", "editor::"]),
        ("bindings/python/src", &["internals", "editor::"]),
        ("src/lsp", &["internals"]),
    ] {
        for path in files_under(&in_repository(folder), "rs") {
            let text = std::fs::read_to_string(&path).unwrap();
            assert!(!doors.iter().any(|door| text.contains(door)), "{}", path.display());
        }
    }
}
