//! The script's own `test` lines, and the rules that none of them reaches.

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::testing::{Coverage, ItemKind, Settings, Verdict, run_test};
use houserules::internals::engine::Program;

use crate::{options, problems};

/// About a second for each test, since all of them run after every edit.
const MAX_STEPS: u64 = 500_000_000;

pub fn run_all(program: &Program) -> String {
    let (script, sources) = (program.script(), program.sources());
    let settings = Settings { options: options(MAX_STEPS), ..Settings::default() };
    let mut coverage = Coverage::default();
    coverage.add_script(script, sources);
    let tests = array(script.tests.iter().map(|test| {
        let run = run_test(program, test, &settings);
        coverage.add_run(script, sources, &run);
        let verdict = match run.verdict {
            Verdict::Passed => "passed",
            Verdict::Failed => "failed",
            Verdict::Undecided => "undecided",
        };
        let message = run.problem.as_ref().and_then(|problem| problem.diagnostics.first());
        Object::new()
            .text("name", &test.name)
            .text("verdict", verdict)
            .maybe("result", run.result.as_deref().map(string))
            .maybe("message", message.map(|first| string(&first.message)))
            .maybe("range", problems::range(sources, test.span))
    }));
    let unreached = coverage.items().filter(|item| item.kind == ItemKind::Rule && !item.reached);
    let unreached = array(unreached.map(|item| string(&item.name)));
    Object::new().raw("tests", tests).raw("unreached", unreached).to_string()
}
