//! Random scripts must come out the same on every engine, and as the reference walks them.
//!
//! `AGREEMENT_SECONDS` runs for that long instead of a fixed few, and `AGREEMENT_SEED` sets the
//! first seed. A disagreement is shrunk and printed with its seed.

mod shrink;

use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use houserules::internals::data::Data;
use houserules::internals::engine::{
    Engine, Error, ErrorKind, Event, Limits, Options, Program, Runner, Tracer,
};
use houserules::internals::source::Diagnostic;
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile};
use crate::generator::{self, Case};
use crate::reference::{self, Halt};

const QUICK_SCRIPTS: u64 = 200;

/// One fault tends to show in many scripts, and each takes a while to shrink.
const MOST_FAULTS: usize = 4;

/// Enough for the longest generated timeline, and little enough to cut off runaway growth.
const LIMITS: Limits = Limits { steps: 5_000_000, memory: 4 << 20 };

const REFERENCE_FUEL: usize = 400_000;

/// What a well-typed script may still be refused for. The generator does not steer round these.
const EXPECTED_REFUSALS: [&str; 6] = [
    "after-item-moves",
    "after-writes-local",
    "argument-disturbed",
    "item-of-resized",
    "misplaced-jump",
    "removed-in-each",
];

type Outcome = Result<Value, (ErrorKind, Vec<Diagnostic>)>;

struct Fault {
    /// A smaller script shows the same fault if this is the same.
    kind: String,
    detail: String,
}

/// Leaves a traced run only its counts to keep.
struct Counting;

impl Tracer for Counting {
    fn event(&mut self, _: Event) {}

    fn wants_detail(&self) -> bool {
        false
    }
}

fn options(engine: Engine) -> Options {
    Options { engine, limits: LIMITS, checks: true, ..Options::default() }
}

fn run(runner: &mut Runner, input: &str) -> Outcome {
    run_with(runner, input, |runner| runner.run(0))
}

fn run_with(
    runner: &mut Runner,
    input: &str,
    start: fn(&mut Runner) -> Result<Value, Error>,
) -> Outcome {
    runner.clear();
    let outcome = runner.set_inputs(&Data::Json(input)).and_then(|()| start(runner));
    outcome.map_err(|error| (error.kind, error.diagnostics.clone()))
}

fn show(program: &Program, outcome: &Outcome) -> String {
    match outcome {
        Ok(value) => program.script().types.to_json(value, program.result_type()),
        Err(error) => format!("{error:?}"),
    }
}

/// How a script came out, if everything agrees on that.
fn compare(case: &Case) -> Result<&'static str, Fault> {
    let program = match compile(&case.script) {
        Ok(program) => program,
        Err(error) => {
            let mut errors = error.diagnostics.iter().filter(|it| it.is_error());
            return errors.find(|it| !EXPECTED_REFUSALS.contains(&it.code)).map_or(
                Ok("not compiled"),
                |it| {
                    let place = it.span().map_or("", |span| error.sources.text(span));
                    Err(Fault {
                        kind: format!("the checker says: {}", it.message),
                        detail: place.into(),
                    })
                },
            );
        }
    };
    let runner = |engine| program.runner(options(engine));
    let reached_a_limit = |outcome: &Outcome| matches!(outcome, Err((ErrorKind::Limit, _)));
    let plain = run(&mut runner(Engine::Plain), &case.input);
    if reached_a_limit(&plain) {
        return Ok("limit");
    }
    let differs = |who: String, other: String| Fault {
        detail: format!("Plain: {}\n{who}: {other}", show(&program, &plain)),
        kind: format!("{who} differs"),
    };
    for &engine in &ENGINES[1..] {
        let mut runner = runner(engine);
        // The second run shows whatever the first left behind.
        for _ in 0..2 {
            let outcome = run(&mut runner, &case.input);
            if outcome != plain && !reached_a_limit(&outcome) {
                return Err(differs(format!("{engine:?}"), show(&program, &outcome)));
            }
        }
    }

    let mut counted = None;
    for &engine in ENGINES {
        let mut runner = program.runner(Options { trace: true, ..options(engine) });
        let outcome =
            run_with(&mut runner, &case.input, |runner| runner.run_traced(0, &mut Counting));
        if reached_a_limit(&outcome) {
            continue;
        }
        let counts = (runner.firings(), runner.rows_used(), runner.final_state());
        let first = counted.get_or_insert(counts.clone());
        if outcome != plain || counts != *first {
            let other = format!("{}\n{counts:?}, not\n{first:?}", show(&program, &outcome));
            return Err(differs(format!("traced {engine:?}"), other));
        }
    }

    let Some(inputs) = reference::inputs(&program, &case.input) else {
        return Ok("unreadable input");
    };
    let script = program.script();
    let walk =
        reference::Run { script, inputs: &inputs, seed: 0, checks: true, fuel: REFERENCE_FUEL };
    match (walk.result(), &plain) {
        (Err(Halt::Undecided), _) => Ok("engines only"),
        (Ok(walked), Ok(value)) if walked == *value => Ok("result"),
        (Err(Halt::Failed), Err((ErrorKind::Failed, _)))
        | (Err(Halt::Refused), Err((ErrorKind::Refused, _)))
        | (Err(Halt::Broken), Err((ErrorKind::Broken, _))) => Ok("error"),
        (Ok(walked), _) => Err(differs("the reference".into(), show(&program, &Ok(walked)))),
        (Err(halt), _) => Err(differs("the reference".into(), format!("{halt:?}"))),
    }
}

fn judge(case: &Case) -> Result<&'static str, Fault> {
    catch_unwind(AssertUnwindSafe(|| compare(case))).unwrap_or_else(|panic| {
        let words = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(Fault { kind: "a panic".into(), detail: words.unwrap_or_default().into() })
    })
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name)
        .ok()
        .map(|value| value.parse().unwrap_or_else(|_| panic!("{name} is no number")))
}

#[test]
fn random_scripts_come_out_the_same_everywhere() {
    let first = setting("AGREEMENT_SEED").unwrap_or(0);
    let end =
        setting("AGREEMENT_SECONDS").map(|seconds| Instant::now() + Duration::from_secs(seconds));
    let goes_on = |&seed: &u64| {
        seed == first || end.map_or(seed - first < QUICK_SCRIPTS, |end| Instant::now() < end)
    };
    let (mut tally, mut faults) = (BTreeMap::<&str, u64>::new(), Vec::new());
    for seed in (first..).take_while(goes_on) {
        let case = generator::case(seed);
        match judge(&case) {
            Ok(verdict) => *tally.entry(verdict).or_default() += 1,
            Err(fault) => {
                let same_fault =
                    |smaller: &Case| judge(smaller).err().filter(|it| it.kind == fault.kind);
                let small = shrink::smallest(case, |smaller| same_fault(smaller).is_some());
                let Fault { kind, detail } = same_fault(&small).unwrap_or(fault);
                faults.push(format!(
                    "seed {seed}: {kind}\n{}input {}\n{detail}\n",
                    small.script, small.input
                ));
            }
        }
        if faults.len() == MOST_FAULTS {
            break;
        }
    }
    let total: u64 = tally.values().sum();
    println!("{total} scripts agree, from seed {first}: {tally:?}");
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
    let results = tally.get("result").copied().unwrap_or(0);
    assert!(total < QUICK_SCRIPTS || results * 3 > total, "too few scripts run to a result");
}
