//! Says why a run stopped: the expression, its operands' values, the rule, and the item or tick.

use super::compiled::Compiled;
use super::tracing::Inspector;
use super::{Error, ErrorKind, Limits, Shown};
use crate::check::tree::RuleId;
use crate::data::excerpt;
use crate::ir::Site;
use crate::number::NumberFault;
use crate::runtime::Fault;
use crate::source::{Help, Setting};
use crate::ssa::{Failure, Operand};
use crate::types::Value;
use crate::vm::Machine;

pub const OUT_OF_BOUNDS: &str = "out-of-bounds";
pub const STEP_LIMIT: &str = "step-limit";
pub const MEMORY_LIMIT: &str = "memory-limit";
pub const CANCELLED: &str = "cancelled";

/// The steps and words that showing one value may take, whatever the run had left.
const SHOWING_ALLOWANCE: i64 = 20_000_000;

/// A longer message of the script's own is cut.
const MAX_MESSAGE: usize = 2_000;

#[derive(Clone, Copy)]
pub enum Trouble {
    Fault(Fault),
    /// The one that the instruction's site describes.
    Failure,
    /// A pass of `repeat` has left everything as it was.
    Stuck,
    Cancelled,
}

type Finding = (ErrorKind, crate::source::Diagnostic);

fn finding(kind: ErrorKind, code: &'static str, message: impl Into<String>) -> Finding {
    (kind, crate::source::Diagnostic::error(code, message))
}

fn helped((kind, diagnostic): Finding, help: impl Into<Help>) -> Finding {
    (kind, diagnostic.help(help))
}

/// Advice for a run that would never end.
pub fn past_any_limit(cure: &str) -> Help {
    Help::from(cure)
        .then("; no ")
        .setting(Setting::MaxSteps)
        .then(" would be enough")
        .otherwise(format!("{cure}; no higher limit would be enough"))
}

pub fn limit_reached(limits: &Limits, fault: Fault, culprit: &str) -> Finding {
    if fault == Fault::OutOfMemory {
        let mebibytes = limits.memory as f64 / f64::from(1 << 20);
        let size = if mebibytes >= 1.0 {
            format!("{mebibytes:.0} MiB")
        } else {
            format!("{} bytes", limits.memory)
        };
        let found = finding(
            ErrorKind::Limit,
            MEMORY_LIMIT,
            format!("{culprit} needs more than {size} of memory"),
        );
        return helped(
            found,
            Help::raising("if it really needs that much, ", &[Setting::MaxMemory]),
        );
    }
    let found = finding(
        ErrorKind::Limit,
        STEP_LIMIT,
        format!("{culprit} was still going after {} steps", limits.steps),
    );
    helped(found, Help::raising("if it is not endless, ", &[Setting::MaxSteps]))
}

/// A limit that was reached outside the script's code, as in writing its result.
pub fn limit_error(compiled: &Compiled, limits: &Limits, fault: Fault) -> Error {
    let (kind, diagnostic) = limit_reached(limits, fault, "the run");
    Error::new(kind, vec![diagnostic], compiled.sources.clone())
}

pub fn too_large_to_compile(compiled: &Compiled, limits: &Limits, fault: Fault) -> Error {
    let (kind, mut diagnostic) = limit_reached(limits, fault, "compiling the script");
    if fault == Fault::OutOfSteps {
        let message = format!("compiling the script needs more than {} steps", limits.steps);
        diagnostic =
            finding(kind, STEP_LIMIT, message).1.help(Help::raising("", &[Setting::MaxSteps]));
    }
    Error::new(kind, vec![diagnostic], compiled.sources.clone())
}

#[cold]
pub fn report(
    compiled: &Compiled,
    machine: &mut Machine,
    limits: &Limits,
    trouble: Trouble,
) -> Error {
    let code = compiled.executable.code();
    let Some(site) = code.site(machine.pc) else {
        return limit_error(compiled, limits, Fault::OutOfSteps);
    };
    // A subroutine serves many rules, so its caller knows the circumstances.
    let outermost = machine.calls.first().and_then(|&call| code.site(call)).unwrap_or(site);
    // But a script that is called has rules and ticks of its own.
    let callers = machine.calls.iter().filter_map(|&call| code.site(call));
    let has_rule = |it: &&Site| it.context.rule.is_some() || it.context.last_rule.is_some();
    let innermost = callers.chain([site]).rfind(has_rule).unwrap_or(outermost);
    let (steps, max_words) = (machine.steps_left(), machine.heap.max_words);
    machine.heap.max_words = machine.heap.top + SHOWING_ALLOWANCE as usize;
    let mut reporter = Reporter { run: Inspector { compiled, machine }, site };
    let rule = reporter.rule(innermost);
    let (mut kind, diagnostic) = match trouble {
        Trouble::Fault(fault) if fault.is_limit() => {
            match super::cascade::endless_cycle(&reporter.run, limits) {
                Some(cycle) => helped(
                    limit_reached(limits, fault, &format!("the cascade {cycle}")),
                    "these rules keep setting one another off; give one a `when` that ends it",
                ),
                None => limit_reached(
                    limits,
                    fault,
                    &rule.as_ref().map_or("the run".into(), |rule| format!("rule `{rule}`")),
                ),
            }
        }
        Trouble::Fault(fault) => reporter.fault(fault),
        Trouble::Failure => reporter.failure(),
        Trouble::Stuck => {
            let culprit = rule.as_ref().map_or("a rule".into(), |rule| format!("rule `{rule}`"));
            let message = format!(
                "this `repeat` never ends: {culprit} keeps firing, and a pass changes nothing that could stop it"
            );
            helped(
                finding(ErrorKind::Limit, "endless-repeat", message),
                "a `repeat` ends when no rule fires; give the rule a `when` that its own effect makes false",
            )
        }
        Trouble::Cancelled => finding(ErrorKind::Limit, CANCELLED, "the run was cancelled"),
    };
    if outermost.context.in_sample
        && matches!(site.failure, Failure::Bounds { .. } | Failure::Miscount { .. })
    {
        kind = ErrorKind::Refused;
    }
    let label =
        if kind == ErrorKind::Limit { "it had come to here".into() } else { reporter.label() };
    let mut diagnostic = diagnostic.label(site.span, label);
    diagnostic.notes.extend(reporter.circumstances(innermost, rule));
    if let (Trouble::Fault(fault), Some(rule)) = (trouble, innermost.context.rule)
        && fault.is_limit()
    {
        diagnostic.notes.extend(super::cascade::possible_cycle(&reporter.run, rule));
    }
    if !std::ptr::eq(innermost, outermost) {
        reporter.site = outermost;
        let rule = reporter.rule(outermost);
        diagnostic
            .notes
            .extend(reporter.circumstances(outermost, rule).map(|it| format!("called {it}")));
    }
    machine.meter(steps.max(0), 0);
    machine.heap.max_words = max_words;
    Error::new(kind, vec![diagnostic], compiled.sources.clone())
}

struct Reporter<'a> {
    run: Inspector<'a>,
    site: &'a Site,
}

impl Reporter<'_> {
    fn value(&mut self, operand: &Operand) -> Option<Shown> {
        self.run.machine.meter(SHOWING_ALLOWANCE, SHOWING_ALLOWANCE);
        self.run.shown(&self.site.shown, &operand.value).ok()
    }

    fn text(&self, shown: Option<Shown>) -> String {
        let types = &self.run.compiled.script.types;
        shown.map_or("too large to show".into(), |shown| {
            excerpt(&super::key_text(types, &shown.value, &shown.ty))
        })
    }

    fn operand(&mut self, index: usize) -> String {
        let value = self.site.operands.get(index).and_then(|operand| self.value(operand));
        self.text(value)
    }

    fn quote(&self, span: crate::source::Span) -> String {
        let words: Vec<&str> =
            self.run.compiled.sources.text(span).split_whitespace().take(64).collect();
        excerpt(&words.join(" "))
    }

    fn fault(&mut self, fault: Fault) -> Finding {
        let (quote, failed) = (self.quote(self.site.span), ErrorKind::Failed);
        match fault {
            Fault::Number(NumberFault::Overflow) => helped(
                finding(failed, "overflow", format!("overflow: `{quote}` does not fit an Int")),
                "an Int reaches about 9.2e18 either way; a Number goes further",
            ),
            Fault::Number(NumberFault::DivisionByZero) => {
                finding(failed, "division-by-zero", format!("division by zero in `{quote}`"))
            }
            Fault::Number(NumberFault::NegativeExponent) => helped(
                finding(
                    failed,
                    "negative-exponent",
                    format!("`{quote}` raises an Int to a negative power"),
                ),
                "make the base a Number, as in `2.0 ^ n`",
            ),
            Fault::Number(NumberFault::NotFinite) => {
                finding(failed, "not-finite", format!("`{quote}` has no finite value"))
            }
            Fault::Argument(reason) => finding(failed, "bad-argument", reason),
            Fault::OutOfMemory | Fault::OutOfSteps => unreachable!("a limit is reported as one"),
        }
    }

    fn failure(&mut self) -> Finding {
        const CATCH: &str = "`??` gives a value for when there is none";
        let (types, failed) = (&self.run.compiled.script.types, ErrorKind::Failed);
        let quote = self.quote(self.site.span);
        match &self.site.failure {
            Failure::NoIndex => {
                let (len, index) = (self.operand(0), self.operand(1));
                let whole = self.quote(self.site.operands[0].span);
                let message =
                    format!("`{whole}` has no item at index {index}: its length is {len}");
                helped(
                    finding(failed, "missing-item", message),
                    "indexes count from 0; in a lookup, `??` gives a value for when there is none",
                )
            }
            Failure::NoCell { is_row } => {
                let (len, index) = (self.operand(0), self.operand(1));
                let message = match is_row {
                    true => format!(
                        "`{quote}`: there is no row {index}, since the grid's length is {len}"
                    ),
                    false => format!(
                        "`{quote}`: there is no column {index}, since the row's length is {len}"
                    ),
                };
                helped(
                    finding(failed, "missing-item", message),
                    "rows and columns count from 0; in a lookup, `??` gives a value for when there is none",
                )
            }
            Failure::Misfit => helped(
                finding(
                    failed,
                    "pattern-misfit",
                    format!("{} does not fit the pattern `{quote}`", self.operand(0)),
                ),
                format!("to pass over such an item, write `x in … where x is {quote}`"),
            ),
            Failure::NoKey => helped(
                finding(
                    failed,
                    "missing-key",
                    format!("`{quote}`: there is no key {}", self.operand(0)),
                ),
                "test with `in`, use `??` in a lookup, or give the state a `default`",
            ),
            Failure::Nothing(reason) => {
                finding(failed, "missing-item", format!("`{quote}` finds nothing: {reason}"))
            }
            Failure::Argument(reason) => finding(failed, "bad-argument", *reason),
            Failure::Unreadable(shape) => {
                let message =
                    format!("{} cannot be read as {}", self.operand(0), types.shape_name(shape));
                helped(finding(failed, "unreadable-text", message), CATCH)
            }
            Failure::Bounds { shape, subject } => {
                let why = self
                    .value(&self.site.operands[0])
                    .and_then(|shown| types.violation(&shown.value, shape));
                let why = why.unwrap_or_else(|| {
                    format!("the value does not fit {}", types.shape_name(shape))
                });
                finding(failed, OUT_OF_BOUNDS, format!("{subject}: {why}"))
            }
            Failure::Miscount { subject, count } => {
                let why = crate::types::miscount(self.operand(0), count, self.operand(1));
                finding(failed, OUT_OF_BOUNDS, format!("`{subject}`: {why}"))
            }
            Failure::Refused => finding(
                ErrorKind::Refused,
                "refused",
                self.own_words(format!("`{quote}` does not hold")),
            ),
            Failure::Invariant => finding(
                ErrorKind::Broken,
                "broken-invariant",
                self.own_words(format!("the invariant `{quote}` does not hold")),
            ),
            Failure::Ensure => finding(
                ErrorKind::Broken,
                "broken-ensure",
                self.own_words(format!("`ensure {quote}` does not hold")),
            ),
            Failure::Illegal => finding(
                ErrorKind::Refused,
                "illegal-move",
                format!("that move is not legal: `{quote}` is false"),
            ),
            Failure::Unfit(code, message) => finding(ErrorKind::Refused, code, message),
            Failure::Endless => helped(
                finding(ErrorKind::Limit, "endless-timeline", "this timeline never ends"),
                past_any_limit("give it a last tick, or a rule that says `stop`"),
            ),
            Failure::Fault => finding(failed, "failed", format!("`{quote}` failed")),
        }
    }

    fn own_words(&mut self, otherwise: String) -> String {
        match self.site.operands.first().and_then(|said| self.value(said)).map(|shown| shown.value)
        {
            Some(Value::Text(said)) if said.len() > MAX_MESSAGE => {
                format!("{}…", &said[..said.floor_char_boundary(MAX_MESSAGE)])
            }
            Some(Value::Text(said)) if !said.is_empty() => said,
            _ => otherwise,
        }
    }

    /// What each operand is, where its text does not already say.
    fn label(&mut self) -> String {
        let (hidden, otherwise) = match self.site.failure {
            Failure::Refused => (1, "the input is refused here"),
            Failure::Invariant | Failure::Ensure | Failure::Illegal => (1, "this is false"),
            Failure::Unfit(..) => (0, "it does not fit this"),
            Failure::Miscount { .. } => (2, "this is made here"),
            Failure::NoIndex => (1, "this finds nothing"),
            Failure::NoCell { .. } => (2, "this finds nothing"),
            Failure::Misfit => (1, "every item must fit this"),
            _ => (0, "the run failed here"),
        };
        let mut parts = Vec::new();
        for (index, operand) in self.site.operands.iter().enumerate().skip(hidden) {
            let (quote, value) = (self.quote(operand.span), self.operand(index));
            match quote.replace('_', "") {
                _ if quote.is_empty() => parts.push(format!(
                    "{} is {value}",
                    ["the total so far", "the next item"][index % 2]
                )),
                _ if operand.span == self.site.span => parts.push(format!("this gives {value}")),
                literal if literal == value => {}
                _ => parts.push(format!("`{quote}` is {value}")),
            }
        }
        parts.dedup();
        if parts.is_empty() { otherwise.into() } else { parts.join(" and ") }
    }

    fn rule(&self, Site { context, witnessed, .. }: &Site) -> Option<String> {
        let last_fired = context
            .last_rule
            .and_then(|word| u32::try_from(self.run.word(witnessed, word) - 1).ok());
        let rule = context.rule.or(last_fired.map(RuleId))?;
        Some(self.run.compiled.script[rule].name.clone())
    }

    fn circumstances(&mut self, site: &Site, rule: Option<String>) -> Option<String> {
        let (script, context) = (&*self.run.compiled.script, &site.context);
        let word = if matches!(self.site.failure, Failure::Invariant) { "after" } else { "in" };
        let mut parts: Vec<String> =
            rule.map(|rule| format!("{word} rule `{rule}`")).into_iter().collect();
        parts.extend(context.in_sample.then(|| "in `sample`".into()));
        parts.extend(self.run.tick(site).map(|tick| format!("at tick {tick}")));
        let named = context.items.iter().filter(|witness| script[witness.var].name != "_");
        for (index, witness) in named.enumerate() {
            self.run.machine.meter(SHOWING_ALLOWANCE, SHOWING_ALLOWANCE);
            let Some(value) = self.run.witnessed(site, witness, true).map(Result::ok) else {
                continue;
            };
            let with = if index == 0 { "with " } else { "" };
            parts.push(format!("{with}{} = {}", script[witness.var].name, self.text(value)));
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }
}
