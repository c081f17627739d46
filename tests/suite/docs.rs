//! Runs the examples in the README and the manual.
//!
//! | fence | is checked by |
//! |---|---|
//! | `rules` | `check`, and its own `test` lines. `file=NAME` keeps it for later commands on the page |
//! | `rules error=CODE` | `check`, which must report that code |
//! | `rules from=PATH` | finding its lines in that file |
//! | `console` | running each `$` line, whose output must be the lines below; `...` matches anything |
//! | `console slow` | the same, but only with `--ignored` |
//!
//! Rust examples are doc tests, and the bindings' own tests run those in Python and JavaScript.

use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use houserules::internals::check::builtins::BUILTINS;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const BINARY: &str = env!("CARGO_BIN_EXE_houserules");

struct Block<'a> {
    line: usize,
    words: Vec<&'a str>,
    text: String,
}

impl Block<'_> {
    fn setting(&self, name: &str) -> Option<&str> {
        self.words.iter().find_map(|word| word.strip_prefix(name)?.strip_prefix('='))
    }
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let mut blocks = Vec::new();
    let mut lines = page.lines().enumerate();
    while let Some((index, line)) = lines.next() {
        let Some(info) = line.trim_start().strip_prefix("```") else { continue };
        let indent = &line[..line.len() - line.trim_start().len()];
        let body = lines.by_ref().map(|(_, line)| line).take_while(|line| line.trim() != "```");
        let text =
            body.flat_map(|line| [line.strip_prefix(indent).unwrap_or(line), "\n"]).collect();
        blocks.push(Block { line: index + 1, words: info.split_whitespace().collect(), text });
    }
    blocks
}

fn files_under(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files_under(&Path::new(ROOT).join("docs"));
    pages.extend(["README.md", "rules/README.md"].map(|page| Path::new(ROOT).join(page)));
    pages.retain(|page| page.exists() && page.extension().is_some_and(|ending| ending == "md"));
    pages
}

/// A folder that has what the examples refer to, so that they change nothing in the repository.
fn sandbox() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for file in
        ["rules", "examples"].iter().flat_map(|name| files_under(&Path::new(ROOT).join(name)))
    {
        let copy = folder.path().join(file.strip_prefix(ROOT).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(&file, copy).unwrap();
    }
    folder
}

/// Whether it succeeded, and all that it printed.
fn shell(folder: &Path, line: &str) -> (bool, String) {
    let line =
        line.replace("cargo run --release --", "houserules").replace("cargo run --", "houserules");
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let ours = Path::new(BINARY).parent().unwrap().to_owned();
    let path = std::env::join_paths([ours].into_iter().chain(std::env::split_paths(&inherited)));
    let output = Command::new("sh")
        .args(["-c", &format!("exec 2>&1\n{line}")])
        .current_dir(folder)
        .env("PATH", path.unwrap())
        .env("NO_COLOR", "1")
        .stdin(Stdio::null())
        .output()
        .unwrap();
    (output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned())
}

fn trimmed(text: &str) -> String {
    text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim().to_owned()
}

fn matches(expected: &str, actual: &str) -> bool {
    let (expected, actual) = (trimmed(expected), trimmed(actual));
    let Some((first, later)) = expected.split_once("...") else { return expected == actual };
    let Some(mut rest) = actual.strip_prefix(first.trim_end()) else { return false };
    let (middle, last) = later.rsplit_once("...").unwrap_or(("", later));
    for piece in middle.split("...").map(str::trim) {
        let Some(at) = rest.find(piece) else { return false };
        rest = &rest[at + piece.len()..];
    }
    rest.ends_with(last.trim_start())
}

fn check_script(folder: &Path, block: &Block) -> Result<(), String> {
    if let Some(path) = block.setting("from") {
        let whole =
            fs::read_to_string(Path::new(ROOT).join(path)).map_err(|why| why.to_string())?;
        let mut lines = whole.lines().map(str::trim);
        let mut quoted =
            block.text.lines().map(str::trim).filter(|line| !["", "..."].contains(line));
        return match quoted.find(|line| !lines.any(|theirs| theirs == *line)) {
            Some(line) => Err(format!("{path} does not have `{line}` there")),
            None => Ok(()),
        };
    }
    let name = block.setting("file").unwrap_or("example.rules");
    fs::write(folder.join(name), &block.text).unwrap();
    let (compiles, report) = shell(folder, &format!("houserules check --json {name}"));
    match block.setting("error") {
        Some(code) if report.contains(&format!("\"{code}\"")) => return Ok(()),
        Some(code) => return Err(format!("expected the error {code}, but got {report}")),
        None if !compiles => return Err(report),
        None => {}
    }
    if !block.text.lines().any(|line| line.starts_with("test ")) {
        return Ok(());
    }
    let (passes, report) = shell(folder, &format!("houserules test {name}"));
    if passes { Ok(()) } else { Err(report) }
}

fn check_session(folder: &Path, block: &Block) -> Result<(), String> {
    let text = format!("\n{}", block.text.replace("\\\n", ""));
    for exchange in text.split("\n$ ").skip(1) {
        let (line, expected) = exchange.split_once('\n').unwrap_or((exchange, ""));
        let (_, actual) = shell(folder, line);
        if !matches(expected, &actual) {
            return Err(format!("$ {line}\n{actual}"));
        }
    }
    Ok(())
}

fn run_examples(with_slow: bool) {
    let (mut failures, mut count) = (String::new(), 0);
    for page in pages() {
        let folder = sandbox();
        for block in blocks(&fs::read_to_string(&page).unwrap()) {
            let outcome = match block.words.as_slice() {
                ["rules", ..] => check_script(folder.path(), &block),
                ["console", "slow"] if !with_slow => continue,
                ["console", ..] => check_session(folder.path(), &block),
                _ => continue,
            };
            count += 1;
            if let Err(why) = outcome {
                writeln!(failures, "{}:{}: {why}", page.display(), block.line).unwrap();
            }
        }
    }
    assert!(count > 0 && failures.is_empty(), "{failures}");
}

#[test]
#[cfg_attr(not(unix), ignore = "the examples are written for a Unix shell")]
fn examples_do_what_they_show() {
    run_examples(false);
}

#[test]
#[ignore = "slow"]
fn slow_examples_do_what_they_show() {
    run_examples(true);
}

#[test]
fn dots_match_any_text_and_nothing_else_does() {
    assert!(matches("a\n...\nd...f", "a\nb\nc\ndef\n"));
    assert!(matches("a\n...\nb", "a\nb"));
    assert!(!matches("a\n...\nc", "a\nb\n"));
    assert!(!matches("a", "a\nb"));
}

#[test]
fn links_lead_to_files_and_headings() {
    let anchor = |heading: &str| -> String {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.chars().filter(|letter| letter.is_alphanumeric() || "-_".contains(*letter)).collect()
    };
    let mut broken = Vec::new();
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let linked = fs::read_to_string(&target).unwrap_or_default();
            let mut headings = linked.lines().filter(|line| line.starts_with('#')).map(anchor);
            if !target.exists() || !(heading.is_empty() || headings.any(|found| found == heading)) {
                broken.push(format!("{}: {link}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}

#[test]
fn the_manual_lists_the_built_ins_as_the_checker_has_them() {
    let mut tables = String::new();
    for group in BUILTINS.chunk_by(|a, b| a.group == b.group) {
        write!(tables, "\n## {}\n\n| function | gives |\n|---|---|\n", group[0].group.title())
            .unwrap();
        for info in group {
            writeln!(tables, "| `{}` | {} |", info.signatures.join("`<br>`"), info.doc).unwrap();
        }
    }
    let page = fs::read_to_string(Path::new(ROOT).join("docs/builtins.md")).unwrap();
    assert!(page.contains(&format!("{tables}\n## ")), "docs/builtins.md should have:\n{tables}");
}
