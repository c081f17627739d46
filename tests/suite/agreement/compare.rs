//! Runs one script in every way, and holds each outcome against the plain engine's.

use std::sync::Arc;

use houserules::internals::check::Loader;
use houserules::internals::check::tree::RuleId;
use houserules::internals::data::Data;
use houserules::internals::engine::{
    Engine, Error, ErrorKind, Event, Limits, Options, Program, Runner, Tracer,
};
use houserules::internals::source::Diagnostic;
use houserules::internals::types::Value;

use crate::engines::{ENGINES, compile};
use crate::generator::{Case, variants};
use crate::reference::{self, Halt};

/// So little that the collector runs again and again.
const TIGHT_MEMORY: u64 = 6 << 10;

const MOST_EVENTS: usize = 500;

/// Enough for the longest generated timeline, and little enough to cut off runaway growth.
const LIMITS: Limits = Limits { steps: 5_000_000, memory: 4 << 20 };

/// What any way of running may take for a script that the plain engine finishes within `LIMITS`.
const AMPLE: Limits = Limits { steps: 50 * LIMITS.steps, memory: 16 * LIMITS.memory };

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

pub struct Fault {
    /// A smaller script shows the same fault if this is the same.
    pub kind: String,
    pub detail: String,
}

/// Keeps the first events, as a snapshot would. If it has no room, any stretch may be skipped.
struct Recorder {
    room: usize,
    events: Vec<Event>,
    is_firing: bool,
}

impl Recorder {
    fn new(room: usize) -> Self {
        Self { room, events: Vec::new(), is_firing: false }
    }
}

impl Tracer for Recorder {
    fn event(&mut self, event: Event) {
        // Ticks in which no rule fires may be skipped at any time, with all that happens in them.
        self.is_firing |= matches!(event, Event::Fired { .. });
        let goes_on = self.is_firing && !matches!(event, Event::Ended);
        if std::mem::replace(&mut self.is_firing, goes_on) && self.wants_detail() {
            self.events.push(event);
        }
    }

    fn wants_detail(&self) -> bool {
        self.events.len() < self.room
    }

    fn allows_skipping(&self) -> bool {
        !self.wants_detail()
    }
}

fn options(engine: Engine) -> Options {
    Options { engine, limits: AMPLE, checks: true, ..Options::default() }
}

fn run(runner: &mut Runner, input: &str, recorder: Option<&mut Recorder>) -> Outcome {
    runner.clear();
    let outcome = runner.set_inputs(&Data::Json(input)).and_then(|()| match recorder {
        Some(recorder) => runner.run_traced(0, recorder),
        None => runner.run(0),
    });
    outcome.map_err(|error| (error.kind, error.diagnostics.clone()))
}

fn reached(limit: &str, outcome: &Outcome) -> bool {
    matches!(outcome, Err((ErrorKind::Limit, diagnostics)) if diagnostics[0].code.ends_with(limit))
}

/// What the reference makes of a script, if it can read the input.
fn walk(program: &Program, input: &str) -> Option<Result<Value, Halt>> {
    let (script, inputs) = (program.script(), reference::inputs(program, input)?);
    Some(
        reference::Run { script, inputs: &inputs, seed: 0, checks: true, fuel: REFERENCE_FUEL }
            .result(),
    )
}

/// How a script came out, if everything agrees on that.
pub fn compare(case: &Case) -> Result<&'static str, Fault> {
    compare_compiled(compile(&case.script), case)
}

/// The same for a script that calls the case's from a timeline, which must give what that does.
pub fn compare_called(case: &Case) -> Result<&'static str, Fault> {
    let Ok(alone) = compile(&case.script) else { return Ok("not compiled") };
    if case.script.contains(" choose ") {
        return compare(case);
    }
    let caller = variants::caller(&case.script);
    let compiled = Program::compile("caller.rules", &caller, Arc::new(Callee(case.script.clone())));
    let verdict = compare_compiled(compiled.clone(), case)?;
    let [alone, called] = [Some(alone), compiled.ok()].map(|program| {
        let program = program?;
        let mut runner = program.runner(Options { limits: LIMITS, ..options(Engine::Plain) });
        let value = run(&mut runner, &case.input, None).ok()?;
        Some(program.script().types.to_json(&value, program.result_type()))
    });
    match called.is_none() || called == alone {
        true => Ok(verdict),
        false => {
            Err(Fault { kind: "a call differs".into(), detail: format!("{alone:?}\n{called:?}") })
        }
    }
}

struct Callee(String);

impl Loader for Callee {
    fn load(&self, _from: &str, path: &str) -> Result<(String, String), String> {
        Ok((path.into(), self.0.clone()))
    }
}

fn compare_compiled(compiled: Result<Program, Error>, case: &Case) -> Result<&'static str, Fault> {
    let program = match compiled {
        Ok(program) => program,
        Err(error) => return unexpected_refusal(&error).map_or(Ok("not compiled"), Err),
    };
    let walked = walk(&program, &case.input);
    // What the reference finishes, every engine must.
    let limits = if matches!(walked, None | Some(Err(Halt::Undecided))) { LIMITS } else { AMPLE };
    let mut runner = program.runner(Options { limits, ..options(Engine::Plain) });
    let plain = run(&mut runner, &case.input, None);
    let plain_steps = runner.steps_taken();
    if reached("-limit", &plain) && limits == LIMITS {
        return Ok("not compared");
    }
    let comparison =
        Comparison { program, input: &case.input, plain, plain_steps, variation: case.seed / 10 };
    let saves_steps = comparison.engines()?;
    comparison.traces()?;
    let verdict = comparison.reference(walked)?;
    Ok(if saves_steps { "short cut taken" } else { verdict })
}

fn unexpected_refusal(error: &Error) -> Option<Fault> {
    let mut errors = error.diagnostics.iter().filter(|it| it.is_error());
    let error_found = errors.find(|it| !EXPECTED_REFUSALS.contains(&it.code))?;
    let place = error_found.span().map_or("", |span| error.sources.text(span));
    Some(Fault { kind: format!("the checker says: {}", error_found.message), detail: place.into() })
}

struct Comparison<'a> {
    program: Program,
    input: &'a str,
    plain: Outcome,
    plain_steps: u64,
    /// Picks what kind of trace to compare: each costs several runs.
    variation: u64,
}

impl Comparison<'_> {
    fn show(&self, outcome: &Outcome) -> String {
        match outcome {
            Ok(value) => self.program.script().types.to_json(value, self.program.result_type()),
            Err(error) => format!("{error:?}"),
        }
    }

    fn fault(&self, who: &str, other: String) -> Fault {
        let detail = format!("Plain: {}\n{who}: {other}", self.show(&self.plain));
        Fault { kind: format!("{who} differs"), detail }
    }

    fn agrees(&self, who: &str, outcome: &Outcome) -> Result<(), Fault> {
        if *outcome == self.plain { Ok(()) } else { Err(self.fault(who, self.show(outcome))) }
    }

    /// Whether a plan or a jump over ticks saved most of the steps.
    fn engines(&self) -> Result<bool, Fault> {
        let (mut saves_steps, mut steps) = (false, None);
        for &engine in &ENGINES[1..] {
            // `Auto` changes from one engine to the other in mid-run.
            let engine = if engine == Engine::Vm && self.variation.is_multiple_of(3) {
                Engine::Auto
            } else {
                engine
            };
            let options = Options {
                keeps_calls: self.variation % 4 == 1,
                checks_memory: !self.variation.is_multiple_of(5),
                ..options(engine)
            };
            let mut runner = self.program.runner(options.clone());
            // The second run shows whatever the first left behind.
            for _ in 0..2 {
                self.agrees(&format!("{engine:?}"), &run(&mut runner, self.input, None))?;
            }
            saves_steps |= runner.steps_taken() < self.plain_steps / 2;
            let (own, first) = (runner.steps_taken(), *steps.get_or_insert(runner.steps_taken()));
            if own != first {
                return Err(self.fault("the count of steps", format!("{own}, not {first}")));
            }
            let limits = Limits { memory: TIGHT_MEMORY, ..AMPLE };
            let outcome =
                run(&mut self.program.runner(Options { limits, ..options }), self.input, None);
            if !reached("memory-limit", &outcome) {
                self.agrees(&format!("{engine:?} in little memory"), &outcome)?;
            }
        }
        Ok(saves_steps)
    }

    fn traces(&self) -> Result<(), Fault> {
        let room = if self.variation.is_multiple_of(2) { MOST_EVENTS } else { 0 };
        let mut first = None;
        for &engine in ENGINES {
            let who = format!("traced {engine:?}");
            let mut runner = self.program.runner(Options {
                trace: true,
                checks_memory: true,
                ..options(engine)
            });
            let mut recorder = Recorder::new(room);
            let outcome = run(&mut runner, self.input, Some(&mut recorder));
            self.agrees(&who, &outcome)?;
            let counts =
                format!("{:?}", (runner.firings(), runner.rows_used(), runner.final_state()));
            let trace: Vec<_> =
                recorder.events.iter().map(|it| format!("{it:?}")).chain([counts]).collect();
            let first = first.get_or_insert(trace.clone());
            if let Some((own, first)) =
                trace.iter().zip(first.iter()).find(|(own, first)| own != first)
            {
                return Err(self.fault(&who, format!("{own}, not\n{first}")));
            }
        }

        let rules = self.program.script().rules.len() as u64;
        let Some(rule) = (self.variation / 2).checked_rem(rules).filter(|_| room > 0) else {
            return Ok(());
        };
        let why = Some(RuleId(rule as u32));
        let mut runner = self.program.runner(Options { why, ..options(Engine::Auto) });
        let recorder = &mut Recorder::new(room);
        self.agrees("asking why", &run(&mut runner, self.input, Some(recorder)))
    }

    fn reference(&self, walked: Option<Result<Value, Halt>>) -> Result<&'static str, Fault> {
        let Some(walked) = walked else { return Ok("unreadable input") };
        match (walked, &self.plain) {
            (Err(Halt::Undecided), _) => Ok("engines only"),
            (Err(Halt::Failed), Err((ErrorKind::Failed, _)))
            | (Err(Halt::Refused), Err((ErrorKind::Refused, _)))
            | (Err(Halt::Broken), Err((ErrorKind::Broken, _))) => Ok("error"),
            (Ok(walked), _) => self.agrees("the reference", &Ok(walked)).map(|()| "result"),
            (Err(halt), _) => Err(self.fault("the reference", format!("{halt:?}"))),
        }
    }
}
