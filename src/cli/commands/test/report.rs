//! Tells the outcome of tests: a line for each script and the details of each failure, or JSON.

use std::path::{Path, PathBuf};

use houserules::Problem;
use houserules::report::{Coverage, Status, TestOutcome, Tests, TraceChange};
use serde::Serialize;
use similar::{ChangeTag, TextDiff};

use crate::cli::failure::{Exit, Failure};
use crate::cli::{files, output, terminal};
use crate::text::{self, Palette, count, safe, thousands};

/// One changed rule can fail every test of a script. After so many, each gets one line.
const MAX_DETAILED_FAILURES: usize = 5;

/// And after so many, they are only counted.
const MAX_LISTED_FAILURES: usize = 30;

/// What follows the first difference mostly follows from it.
const MAX_DIFF_LINES: usize = 24;

const DIFF_CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy, Default, Serialize)]
struct Tally {
    passed: usize,
    failed: usize,
    undecided: usize,
}

impl Tally {
    fn in_words(self, palette: Palette) -> String {
        let parts = [
            (self.passed, palette.green(&format!("{} passed", thousands(self.passed as u64)))),
            (self.failed, palette.red(&format!("{} failed", thousands(self.failed as u64)))),
            (
                self.undecided,
                palette.yellow(&format!("{} undecided", thousands(self.undecided as u64))),
            ),
        ];
        let said: Vec<String> = parts.into_iter().filter(|it| it.0 > 0).map(|it| it.1).collect();
        if said.is_empty() { palette.yellow("no tests") } else { said.join(", ") }
    }
}

pub struct Report {
    palette: Palette,
    /// A param or the seed is overridden, so the traces are not ones to accept.
    is_trial: bool,
    name_columns: usize,
    files: usize,
    file: Tally,
    /// Of scripts that could not be tested.
    exits: Vec<Exit>,
    only_traces_changed: usize,
    total: Summary,
}

/// What `--json` prints.
#[derive(Default, Serialize)]
struct Summary {
    #[serde(flatten)]
    tally: Tally,
    tests: Vec<TestOutcome>,
    errors: Vec<Problem>,
    written: Vec<String>,
    unrecorded: usize,
    stale: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    coverage: Option<Coverage>,
}

impl Report {
    pub fn new(scripts: &[PathBuf], is_trial: bool) -> Self {
        let widths = scripts.iter().map(|path| text::width(&safe(&files::name(path))));
        Self {
            palette: Palette::stdout(),
            is_trial,
            name_columns: widths.max().unwrap_or(0),
            files: 0,
            file: Tally::default(),
            exits: Vec::new(),
            only_traces_changed: 0,
            total: Summary::default(),
        }
    }

    pub fn add(&mut self, tests: &[TestOutcome]) {
        for test in tests {
            self.only_traces_changed +=
                usize::from(test.change.is_some() && test.problems.is_empty());
            self.count(test.status);
            if output::json() {
                self.total.tests.push(test.clone());
            } else if test.message.as_ref().is_some_and(|it| self.print_heading(test, it)) {
                let drawn = test.problems.iter().map(|problem| problem.render(terminal::style()));
                let details: String =
                    drawn.chain(test.change.iter().map(|it| self.diff(it))).collect();
                output::println(
                    &details.lines().map(|line| format!("  {line}\n")).collect::<String>(),
                );
            }
        }
    }

    fn count(&mut self, status: Status) {
        for tally in [&mut self.file, &mut self.total.tally] {
            *match status {
                Status::Passed => &mut tally.passed,
                Status::Undecided => &mut tally.undecided,
                _ => &mut tally.failed,
            } += 1;
        }
    }

    /// Says whether the details should follow.
    fn print_heading(&self, test: &TestOutcome, message: &str) -> bool {
        let word = match test.status {
            Status::Undecided => self.palette.yellow("UNDECIDED"),
            _ => self.palette.red("FAILED"),
        };
        let name = test.name.as_ref().map(|name| format!(" \"{name}\"")).unwrap_or_default();
        let title = format!("{}:{}{name}", test.file, test.line);
        let heading = format!("{word} {}", self.palette.bold(&safe(&title)));
        match self.file.failed + self.file.undecided {
            ..=MAX_DETAILED_FAILURES => {
                output::println(&heading);
                return true;
            }
            shown if shown <= MAX_LISTED_FAILURES => {
                output::println(&format!("{heading}: {}", safe(message)))
            }
            shown if shown == MAX_LISTED_FAILURES + 1 => {
                output::println("… and more; `--json` lists them all")
            }
            _ => {}
        }
        false
    }

    fn diff(&self, changed: &TraceChange) -> String {
        let palette = self.palette;
        let diff = TextDiff::from_lines(&changed.old, &changed.new);
        let mut lines = Vec::new();
        for group in diff.grouped_ops(DIFF_CONTEXT_LINES) {
            if !lines.is_empty() {
                lines.push(palette.dim("  …"));
            }
            for change in group.iter().flat_map(|op| diff.iter_changes(op)) {
                let line = safe(change.value().trim_end());
                lines.push(match change.tag() {
                    ChangeTag::Delete => palette.red(&format!("- {line}")),
                    ChangeTag::Insert => palette.green(&format!("+ {line}")),
                    ChangeTag::Equal => format!("  {line}"),
                });
            }
        }
        if lines.len() > MAX_DIFF_LINES + 1 {
            let more = count(lines.len() - MAX_DIFF_LINES, "more line");
            lines.truncate(MAX_DIFF_LINES);
            lines.push(palette.dim(&format!("  … {more}")));
        }
        format!(
            "the trace is not its snapshot ({}, {})\n{}\n  {}\n",
            palette.red("- snapshot"),
            palette.green("+ now"),
            palette.bold(&safe(&changed.message)),
            lines.join("\n  ")
        )
    }

    pub fn end_file(&mut self, path: &Path, tests: &Tests, snapshot: String) {
        let mut parts = vec![std::mem::take(&mut self.file).in_words(self.palette)];
        if tests.unrecorded > 0 {
            parts.push(self.palette.yellow(&format!("{} not in the snapshot", tests.unrecorded)));
        }
        if tests.stale > 0 {
            let gone = count(tests.stale, "test");
            parts.push(self.palette.yellow(&format!("the snapshot holds {gone} no longer here")));
        }
        if tests.snapshot.is_some() {
            parts.push(format!("wrote {}", safe(&snapshot)));
            self.total.written.push(snapshot);
        }
        self.total.unrecorded += tests.unrecorded;
        self.total.stale += tests.stale;
        self.print_file(path, &parts.join("; "));
    }

    pub fn untested(&mut self, path: &Path, failure: Failure) {
        self.file = Tally::default();
        self.total.errors.extend(failure.problems.iter().filter(|it| it.is_error()).cloned());
        self.exits.push(failure.report());
        self.print_file(path, &self.palette.red("not tested"));
    }

    fn print_file(&mut self, path: &Path, outcome: &str) {
        self.files += 1;
        if !output::json() {
            let name = text::pad(&safe(&files::name(path)), self.name_columns);
            output::println(&format!("{name}  {outcome}"));
        }
    }

    pub fn finish(mut self, coverage: Option<Coverage>) -> Exit {
        let Tally { failed, undecided, .. } = self.total.tally;
        self.total.coverage = coverage;
        if output::json() {
            output::print_json(&self.total)
        } else {
            self.print_summary()
        }
        let found =
            [(failed, Exit::Finding), (undecided, Exit::Limit)].into_iter().find(|it| it.0 > 0);
        self.exits.into_iter().min().or(found.map(|it| it.1)).unwrap_or(Exit::Done)
    }

    fn print_summary(&self) {
        let Summary { tally, coverage, unrecorded, stale, .. } = &self.total;
        if let Some(coverage) = coverage {
            output::println("");
            for item in &coverage.unreached {
                let name = item.rule.as_ref().or(item.table.as_ref()).map_or("", String::as_str);
                let what = match &item.pattern {
                    None => format!("the rule `{name}` never fires"),
                    Some(pattern) => {
                        format!("the row `{pattern}` of `{name}` is never used")
                    }
                };
                output::println(
                    &self.palette.yellow(&safe(&format!("{}:{}  {what}", item.file, item.line))),
                );
            }
            let [rules, rows] = [(coverage.rules, "rule"), (coverage.rows, "table row")]
                .map(|(it, noun)| format!("{} of {}", it.reached, count(it.total, noun)));
            output::println(&format!("the tests reach {rules} and {rows}"));
        }
        if self.files != 1 {
            let untested = match self.exits.len() {
                0 => String::new(),
                files => format!(
                    "; {}",
                    self.palette.red(&format!("{} not tested", count(files, "script")))
                ),
            };
            let gap = if coverage.is_some() { "" } else { "\n" };
            let scripts = count(self.files - self.exits.len(), "script");
            output::println(&format!(
                "{gap}{} in {scripts}{untested}",
                tally.in_words(self.palette)
            ));
        }
        if tally.undecided > 0 {
            output::println(
                "an undecided test reached a limit; `--max-steps` and `--max-memory` raise them",
            );
        }
        if self.only_traces_changed > 0 && !self.is_trial {
            output::println("if the new traces are right, accept them with `--update`");
        } else if unrecorded + stale > 0 && tally.failed == 0 {
            output::println("`--update` brings the snapshots up to date");
        }
    }
}
