//! Tells the outcome of tests: a line for each script and the details of each failure, or JSON.

use std::path::{Path, PathBuf};

use houserules::internals::analysis::testing::{Coverage, TestRun, Verdict};
use houserules::internals::report::{of_coverage, of_test};
use houserules::internals::source::{Diagnostic, Sources, Wording};
use houserules::report::{Status, TestOutcome};
use similar::{ChangeTag, TextDiff};

use super::snapshots::{Changed, Remarks};
use crate::cli::failure::{Exit, Failure};
use crate::cli::json::{self, Object};
use crate::cli::terminal::{self, Palette, count, safe, thousands};
use crate::cli::{files, output, report};

/// One changed rule can fail every test of a script. After so many, each gets one line.
const MAX_DETAILED_FAILURES: usize = 5;

/// And after so many, they are only counted.
const MAX_LISTED_FAILURES: usize = 30;

/// What follows the first difference mostly follows from it.
const MAX_DIFF_LINES: usize = 24;

const DIFF_CONTEXT_LINES: usize = 3;

/// Where a test or case is written.
pub struct Place<'a> {
    pub file: &'a Path,
    pub line: usize,
    pub name: Option<&'a str>,
}

impl Place<'_> {
    fn outcome(&self, run: Option<&TestRun>, message: Option<&str>) -> TestOutcome {
        let mut outcome =
            of_test((files::name(self.file), self.line, self.name), run, Wording::Flags);
        outcome.message = message.map(Into::into);
        outcome
    }
}

#[derive(Clone, Copy, Default)]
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
    total: Tally,
    /// Of scripts that could not be tested.
    exits: Vec<Exit>,
    only_traces_changed: usize,
    unrecorded: usize,
    stale: usize,
    written: Vec<String>,
    tests: Vec<Object>,
    errors: Vec<Object>,
}

impl Report {
    pub fn new(scripts: &[PathBuf], is_trial: bool) -> Self {
        let widths = scripts.iter().map(|path| terminal::width(&safe(&files::name(path))));
        Self {
            palette: Palette::stdout(),
            is_trial,
            name_columns: widths.max().unwrap_or(0),
            files: 0,
            file: Tally::default(),
            total: Tally::default(),
            exits: Vec::new(),
            only_traces_changed: 0,
            unrecorded: 0,
            stale: 0,
            written: Vec::new(),
            tests: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn add(&mut self, place: &Place, run: &TestRun, changed: Option<Changed>) {
        let verdict = if changed.is_some() { Verdict::Failed } else { run.verdict };
        self.only_traces_changed += usize::from(verdict != run.verdict);
        let message = run.message().or(changed.as_ref().map(|it| it.difference.message.as_str()));
        self.count(verdict);
        if output::json() {
            let mut outcome = place.outcome(Some(run), message);
            outcome.status = if changed.is_some() { Status::Failed } else { outcome.status };
            let rule = changed.as_ref().and_then(|it| it.difference.rule.as_deref());
            return self.tests.push(Object::of(&outcome).maybe("rule", rule.map(json::string)));
        }
        let Some(message) = message else { return };
        if self.print_heading(place, verdict, message) {
            let problem = run.problem.iter();
            let drawn =
                problem.flat_map(|it| it.diagnostics.iter().map(|d| self.draw(d, &it.sources)));
            let details: String = drawn.chain(changed.iter().map(|it| self.diff(it))).collect();
            output::println(&details.lines().map(|line| format!("  {line}\n")).collect::<String>());
        }
    }

    pub fn add_bad_row(&mut self, place: &Place, why: String) {
        self.count(Verdict::Failed);
        if output::json() {
            self.tests.push(Object::of(&place.outcome(None, Some(&why))));
        } else if self.print_heading(place, Verdict::Failed, &why) {
            output::println(&format!(
                "  {}",
                self.draw(&Diagnostic::error("bad-case", why), &Sources::default())
            ));
        }
    }

    fn count(&mut self, verdict: Verdict) {
        for tally in [&mut self.file, &mut self.total] {
            *match verdict {
                Verdict::Passed => &mut tally.passed,
                Verdict::Failed => &mut tally.failed,
                Verdict::Undecided => &mut tally.undecided,
            } += 1;
        }
    }

    /// Says whether the details should follow.
    fn print_heading(&self, place: &Place, verdict: Verdict, message: &str) -> bool {
        let word = match verdict {
            Verdict::Undecided => self.palette.yellow("UNDECIDED"),
            _ => self.palette.red("FAILED"),
        };
        let name = place.name.map(|name| format!(" \"{name}\"")).unwrap_or_default();
        let title = format!("{}:{}{name}", files::name(place.file), place.line);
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

    fn draw(&self, diagnostic: &Diagnostic, sources: &Sources) -> String {
        report::render(diagnostic, sources, self.palette)
    }

    fn diff(&self, changed: &Changed) -> String {
        let palette = self.palette;
        let diff = TextDiff::from_lines(&changed.old.text, &changed.new.text);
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
            palette.bold(&safe(&changed.difference.message)),
            lines.join("\n  ")
        )
    }

    pub fn end_file(&mut self, path: &Path, remarks: Remarks) {
        let mut parts = vec![std::mem::take(&mut self.file).in_words(self.palette)];
        if remarks.unrecorded > 0 {
            parts.push(self.palette.yellow(&format!("{} not in the snapshot", remarks.unrecorded)));
        }
        if remarks.stale > 0 {
            let gone = count(remarks.stale, "test");
            parts.push(self.palette.yellow(&format!("the snapshot holds {gone} no longer here")));
        }
        if let Some(written) = remarks.written {
            parts.push(format!("wrote {}", safe(&files::name(&written))));
            self.written.push(files::name(&written));
        }
        (self.unrecorded, self.stale) =
            (self.unrecorded + remarks.unrecorded, self.stale + remarks.stale);
        self.print_file(path, &parts.join("; "));
    }

    pub fn untested(&mut self, path: &Path, failure: Failure) {
        self.file = Tally::default();
        let errors = failure.diagnostics.iter().filter(|it| it.is_error());
        self.errors.extend(errors.map(|it| report::to_json(it, &failure.sources)));
        self.exits.push(failure.report());
        self.print_file(path, &self.palette.red("not tested"));
    }

    fn print_file(&mut self, path: &Path, outcome: &str) {
        self.files += 1;
        if !output::json() {
            let name = terminal::pad(&safe(&files::name(path)), self.name_columns);
            output::println(&format!("{name}  {outcome}"));
        }
    }

    pub fn finish(self, coverage: Option<&Coverage>) -> Exit {
        let Tally { passed, failed, undecided } = self.total;
        if output::json() {
            let summary = Object::new()
                .raw("passed", passed)
                .raw("failed", failed)
                .raw("undecided", undecided)
                .raw("tests", json::array(&self.tests))
                .raw("errors", json::array(&self.errors))
                .raw("written", json::array(self.written.iter().map(|name| json::string(name))))
                .raw("unrecorded", self.unrecorded)
                .raw("stale", self.stale)
                .maybe("coverage", coverage.map(|it| Object::of(&of_coverage(it))));
            output::println(&summary.to_string());
        } else {
            self.print_summary(coverage);
        }
        let found =
            [(failed, Exit::Finding), (undecided, Exit::Limit)].into_iter().find(|it| it.0 > 0);
        self.exits.into_iter().min().or(found.map(|it| it.1)).unwrap_or(Exit::Done)
    }

    fn print_summary(&self, coverage: Option<&Coverage>) {
        if let Some(coverage) = coverage {
            output::println("");
            for item in coverage.items().filter(|item| !item.reached) {
                let what = match &item.pattern {
                    None => format!("the rule `{}` never fires", item.name),
                    Some(pattern) => {
                        format!("the row `{pattern}` of `{}` is never used", item.name)
                    }
                };
                output::println(
                    &self.palette.yellow(&safe(&format!("{}:{}  {what}", item.file, item.line))),
                );
            }
            let reached = of_coverage(coverage);
            let [rules, rows] = [(reached.rules, "rule"), (reached.rows, "table row")]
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
                self.total.in_words(self.palette)
            ));
        }
        if self.total.undecided > 0 {
            output::println(
                "an undecided test reached a limit; `--max-steps` and `--max-memory` raise them",
            );
        }
        if self.only_traces_changed > 0 && !self.is_trial {
            output::println("if the new traces are right, accept them with `--update`");
        } else if self.unrecorded + self.stale > 0 && self.total.failed == 0 {
            output::println("`--update` brings the snapshots up to date");
        }
    }
}
