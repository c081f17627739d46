//! Any text, as a script. One that compiles is run, and the engines must agree on what it gives.

#![no_main]

use std::sync::Arc;

use houserules::internals::check::NoFiles;
use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Error, ErrorKind, Limits, Options, Program};
use houserules_fuzz::check_diagnostics;

/// Low, so that an endless script costs the fuzzer little.
const LIMITS: Limits = Limits { steps: 100_000, memory: 16 << 20 };

/// The result on the inputs of the script's first test.
fn run(program: &Program, engine: Engine) -> Result<String, Error> {
    let mut runner = program.runner(Options {
        engine,
        limits: LIMITS,
        checks: true,
        checks_memory: true,
        ..Options::default()
    });
    let script = program.script();
    if let Some(test) = script.tests.first() {
        for (index, span) in test.inputs.iter().enumerate().take(script.inputs.len()) {
            runner.set_input(index, &Data::Json(program.sources().text(*span)))?;
        }
    }
    Ok(script.types.to_json(&runner.run(0)?, program.result_type()))
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let program = match Program::compile("fuzz.rules", &text, Arc::new(NoFiles)) {
        Ok(program) => program,
        Err(error) => return check_diagnostics(&error.diagnostics, &error.sources),
    };
    check_diagnostics(program.warnings(), program.sources());
    let outcomes = [Engine::Plain, Engine::Vm, Engine::Jit].map(|engine| {
        run(&program, engine).map_err(|error| {
            check_diagnostics(&error.diagnostics, &error.sources);
            (error.kind, error.diagnostics[0].code)
        })
    });
    assert_eq!(outcomes[1], outcomes[2], "both tiers count the same steps");
    if !outcomes.iter().any(|outcome| matches!(outcome, Err((ErrorKind::Limit, _)))) {
        assert_eq!(outcomes[0], outcomes[1]);
    }
});
