//! Runs a script's `test` lines in the background, and shows each outcome on its line.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Sender, channel};
use std::time::{Duration, Instant};

use houserules::editor::{
    Diagnostic, Limits, Options, Program, Settings, SourceFile, Sources, Span, Verdict, run_test,
};
use lsp_types::{CodeLens, Command, InlayHint, InlayHintLabel, Range};

use super::workspace::{Document, Overlay, Workspace};
use super::{Event, positions, survive};

/// Tests wait for a pause in the typing.
const PAUSE: Duration = Duration::from_millis(150);

/// For each test: enough for the usual one, and soon over for a half-written endless loop.
const LIMITS: Limits = Limits { steps: 200_000_000, memory: 128 << 20 };

pub struct TestLine {
    pub span: Span,
    /// Why it did not pass, and the texts that this points into.
    pub problem: Option<(Diagnostic, Sources)>,
    pub is_undecided: bool,
}

pub struct Report {
    /// Tells which version of which document was tested.
    pub outdated: Arc<AtomicBool>,
    pub lines: Vec<TestLine>,
}

struct Job {
    file: Arc<SourceFile>,
    overlay: Overlay,
    outdated: Arc<AtomicBool>,
    due: Instant,
}

pub struct Tester(Sender<Job>);

impl Tester {
    pub fn start(events: Sender<Event>) -> Self {
        let (sender, jobs) = channel::<Job>();
        std::thread::spawn(move || {
            for job in jobs {
                std::thread::sleep(job.due.saturating_duration_since(Instant::now()));
                if !job.outdated.load(Ordering::Relaxed) {
                    let lines = survive(|| job.run()).unwrap_or_default();
                    let _ = events.send(Event::Tested(Report { outdated: job.outdated, lines }));
                }
            }
        });
        Self(sender)
    }

    /// Has a document's tests run, unless they have been.
    pub fn submit(&self, workspace: &Workspace, document: &Document) {
        if document.awaits_tests(workspace) && !document.tests_submitted.replace(true) {
            let (file, outdated) = (document.file.clone(), document.outdated.clone());
            let _ = self.0.send(Job {
                file,
                overlay: workspace.overlay.clone(),
                outdated,
                due: Instant::now() + PAUSE,
            });
        }
    }
}

impl Job {
    fn run(&self) -> Vec<TestLine> {
        let Ok(program) =
            Program::compile(&self.file.name, &self.file.text, Arc::new(self.overlay.clone()))
        else {
            return Vec::new();
        };
        let options =
            Options { limits: LIMITS, cancel: Some(self.outdated.clone()), ..Options::default() };
        let settings = Settings { options, ..Settings::default() };
        let tests =
            program.script().tests.iter().take_while(|_| !self.outdated.load(Ordering::Relaxed));
        let line = |test| {
            let run = run_test(&program, test, &settings);
            let is_undecided = run.verdict == Verdict::Undecided;
            let problem = run.problem.and_then(|problem| {
                let mut error = problem.diagnostics.into_iter().find(Diagnostic::is_error)?;
                if is_undecided {
                    error.help =
                        Some("the editor keeps runs short; `houserules test` allows more".into());
                }
                Some((error, problem.sources))
            });
            TestLine { span: test.span, problem, is_undecided }
        };
        tests.map(line).collect()
    }
}

impl TestLine {
    fn outcome(&self) -> &'static str {
        match (&self.problem, self.is_undecided) {
            (None, _) => "✓ passed",
            (Some(_), false) => "✗ failed",
            (Some(_), true) => "? undecided",
        }
    }
}

pub fn lenses(document: &Document) -> Vec<CodeLens> {
    let lens = |line: &TestLine| {
        let start = positions::position(&document.file, line.span.start as usize);
        let reason = line
            .problem
            .as_ref()
            .map(|(error, _)| format!(": {}", error.message))
            .unwrap_or_default();
        let command = Command::new(format!("{}{reason}", line.outcome()), String::new(), None);
        CodeLens { range: Range::new(start, start), command: Some(command), data: None }
    };
    document.tests.iter().flatten().map(lens).collect()
}

pub fn hints(document: &Document, shown: Range) -> Vec<InlayHint> {
    let hint = |line: &TestLine| InlayHint {
        position: positions::position(&document.file, line.span.end as usize),
        label: InlayHintLabel::String(line.outcome().into()),
        kind: None,
        text_edits: None,
        tooltip: None,
        padding_left: Some(true),
        padding_right: None,
        data: None,
    };
    let hints = document.tests.iter().flatten().map(hint);
    hints.filter(|hint| (shown.start.line..=shown.end.line).contains(&hint.position.line)).collect()
}
