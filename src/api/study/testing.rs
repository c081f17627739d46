//! A script's `test` lines, their snapshots, and rows of cases.

use std::sync::Arc;

use super::Study;
use crate::analysis::testing::{
    self, Case, CaseRunner, Snapshot, SnapshotError, TestRun, Verdict, first_difference, run_test,
};
use crate::api::report::{Status, TestOutcome, Tests, TraceChange};
use crate::api::{Error, Place, Problem};
use crate::engine::{Options, Threads};
use crate::source::Diagnostic;

/// Compares the traces of tests with those of a file, and makes the file's next version.
#[derive(Default)]
struct Snapshots {
    updates: bool,
    old: Option<Snapshot>,
    new: Snapshot,
    unrecorded: usize,
}

impl Study {
    /// Runs the script's `test` lines.
    pub fn test(&self) -> Tests {
        self.run_tests(Snapshots::default())
    }

    /// Also compares what each rule did with a snapshot, given as its file's name and text. With
    /// `updates`, the traces of the tests that pass are accepted.
    pub fn test_against(
        &self,
        snapshot: Option<(&str, &str)>,
        updates: bool,
    ) -> Result<Tests, Error> {
        let old = snapshot.map(|(name, text)| read_snapshot(name, text, updates)).transpose()?;
        Ok(self.run_tests(Snapshots { updates, old: old.flatten(), ..Snapshots::default() }))
    }

    /// Runs each line of the file `name`: `{"input": …, "expect": …}` or `{"input": …, "error": true}`.
    pub fn test_cases(&self, name: &str, text: &str) -> Result<Tests, Error> {
        if text.trim().is_empty() {
            return Err(Error::usage("no-cases", format!("there is no case in {name}")));
        }
        let (mut runner, mut coverage) =
            (CaseRunner::new(self.program(), &self.testing(false)), self.coverage());
        let rows = text.lines().flat_map(|line| line.split('\r')).zip(1..);
        let outcomes = rows.filter(|(row, _)| !row.trim().is_empty()).map(|(row, line)| {
            let bare = TestOutcome::at(name, line);
            match Case::parse(row) {
                Ok(case) => TestOutcome {
                    name: case.name.clone(),
                    ..self.outcome(bare, &runner.run(&case), &mut coverage)
                },
                Err(why) => TestOutcome {
                    message: Some(why.clone()),
                    problems: vec![Problem::error("bad-case", why)],
                    ..bare
                },
            }
        });
        Ok(Tests::of(outcomes.collect(), coverage))
    }

    fn testing(&self, snapshot: bool) -> testing::Settings {
        let threads = Threads(Some(Arc::new(self.workers())));
        let options = Options { threads, ..self.settings.options.clone() };
        testing::Settings { options, seed: self.seed, snapshot }
    }

    fn coverage(&self) -> testing::Coverage {
        let mut coverage = testing::Coverage::default();
        coverage.add_script(self.program().script(), self.program().sources());
        coverage
    }

    fn outcome(
        &self,
        bare: TestOutcome,
        run: &TestRun,
        coverage: &mut testing::Coverage,
    ) -> TestOutcome {
        coverage.add_run(self.program().script(), self.program().sources(), run);
        bare.after(run, self.wording)
    }

    fn run_tests(&self, mut snapshots: Snapshots) -> Tests {
        let (program, tests) = (self.program(), &self.program().script().tests);
        let (settings, mut coverage) =
            (self.testing(snapshots.updates || snapshots.old.is_some()), self.coverage());
        let outcomes = tests.iter().zip(Snapshot::keys(tests)).filter_map(|(test, key)| {
            let (run, place) =
                (run_test(program, test, &settings), Place::of(test.span, program.sources())?);
            let mut outcome =
                self.outcome(TestOutcome::at(&place.file, place.line), &run, &mut coverage);
            (outcome.name, outcome.place) = (Some(test.name.clone()), Some(place));
            if let Some((rule, change)) = snapshots.compare(key, &run) {
                outcome.message.get_or_insert_with(|| change.message.clone());
                (outcome.status, outcome.rule, outcome.change) =
                    (Status::Failed, rule, Some(change));
            }
            Some(outcome)
        });
        let tests = Tests::of(outcomes.collect(), coverage);
        let Snapshots { updates, old, new, unrecorded } = snapshots;
        let stale =
            old.as_ref().filter(|_| !updates).map_or(0, |old| old.traces.len() - new.traces.len());
        let is_new = updates && old.map_or(!new.traces.is_empty(), |old| old != new);
        Tests { unrecorded, stale, snapshot: is_new.then(|| new.to_string()), ..tests }
    }
}

/// One that is damaged is none, if it is to be written afresh.
fn read_snapshot(name: &str, text: &str, updates: bool) -> Result<Option<Snapshot>, Error> {
    let (message, help) = match Snapshot::parse(text) {
        Ok(snapshot) => return Ok(Some(snapshot)),
        Err(SnapshotError::Damaged(_)) if updates => return Ok(None),
        Err(SnapshotError::Damaged(line)) => (
            format!("line {line} of {name} is no part of a snapshot"),
            "`--update` writes it afresh",
        ),
        Err(SnapshotError::Version(version)) => (
            format!("{name} is in format {version}, which this release does not know"),
            "use a newer release, or delete the file and run with `--update`",
        ),
    };
    Err(Error::of_usage(Diagnostic::error("bad-snapshot", message).help(help)))
}

impl Snapshots {
    /// Takes a test's trace. Unless that is being accepted, it says how it changed, and in which rule.
    fn compare(&mut self, key: String, run: &TestRun) -> Option<(Option<String>, TraceChange)> {
        let old = self.old.as_ref().and_then(|old| old.get(&key));
        let new = run.trace.as_ref().filter(|_| run.verdict != Verdict::Undecided);
        // Only a passing test's trace is worth keeping; a failing one keeps what it had.
        let accepted = new.filter(|_| self.updates && run.verdict == Verdict::Passed);
        self.new.traces.extend(accepted.or(old).map(|trace| (key, trace.clone())));
        self.unrecorded += usize::from(self.old.is_some() && accepted.or(old).is_none());
        let (old, new) = old.zip(new).filter(|_| accepted.is_none())?;
        let found = first_difference(old, new, |_, _| false)?;
        Some((
            found.rule,
            TraceChange { message: found.message, old: old.text.clone(), new: new.text.clone() },
        ))
    }
}
