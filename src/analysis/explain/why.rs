//! Answers "why did this rule not fire?": each thing that stood in its way, how often, and with
//! which values.

use std::cmp::Ordering;
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use rustc_hash::FxHashMap;

use super::position::{Position, positions};
use super::words::Words;
use crate::check::tree::{Mode, RuleId, Timing, VarId};
use crate::engine::{
    Bindings, Control, Error, Event, Miss, Options, Program, Runner, Shown, Tracer,
};
use crate::source::Span;
use crate::types::Value;

/// The first few cases of an obstacle are kept, and the last.
const MAX_EXAMPLES: usize = 4;

/// A list of ticks is cut after this many ranges.
const MAX_TICK_RANGES: usize = 6;

/// The tracer for a runner that has its `options`.
pub struct Why<'a> {
    words: Words<'a>,
    pub rule: RuleId,
    /// Only this tick is looked at.
    only: Option<i64>,
    /// How often the rule's turn came.
    pub turns: u64,
    /// In how many of them it fired.
    pub turns_fired: u64,
    pub fired_at: Ticks,
    pub obstacles: Vec<Obstacle>,
    positions: FxHashMap<RuleId, Position<'a>>,
    /// An `each` rule has a reason for each item that it passes over, even in a turn that fires.
    fires_for_each: bool,
    timing: Option<&'a Timing>,
    turn: Option<Turn>,
    firing: Option<Firing>,
    /// The tick that was asked about is over for good. It cancels the rest of the run.
    is_answered: Arc<AtomicBool>,
}

struct Firing {
    rule: RuleId,
    /// The rule that started its cascade, or else its own. `delayed` is of that one too.
    root: RuleId,
    tick: Option<i64>,
    bindings: Bindings,
    delayed: bool,
}

struct Turn {
    tick: Option<i64>,
    fired: bool,
    obstacles: Vec<Obstacle>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    /// Its turn came.
    Missed(Miss),
    /// A rule ran a `skip`, `stop` or `finish`: before its turn, or else only before later ones.
    Interrupted { rule: RuleId, word: &'static str, is_first: bool },
}

pub struct Obstacle {
    pub reason: Cause,
    pub span: Span,
    pub count: u64,
    pub ticks: Ticks,
    pub examples: Vec<Example>,
}

pub struct Example {
    pub tick: Option<i64>,
    pub bindings: Vec<(VarId, Shown)>,
    /// The parts of the condition.
    pub values: Vec<(Span, Shown)>,
}

/// Some ticks, displayed like `1–6, 9, …`.
#[derive(Default)]
pub struct Ticks {
    ranges: Vec<RangeInclusive<i64>>,
    more: bool,
}

impl Ticks {
    fn add(&mut self, tick: i64) {
        let full = self.ranges.len() == MAX_TICK_RANGES;
        match self.ranges.last_mut() {
            Some(last) if last.contains(&tick) => {}
            Some(last) if last.end().checked_add(1) == Some(tick) => *last = *last.start()..=tick,
            _ if full => self.more = true,
            _ => self.ranges.push(tick..=tick),
        }
    }

    /// Like `tick 4` or `ticks 1–6, 9`; none outside a timeline.
    pub fn in_words(&self) -> Option<String> {
        let range = |range: &RangeInclusive<i64>| match (range.start(), range.end()) {
            (first, last) if first == last => first.to_string(),
            (first, last) => format!("{first}–{last}"),
        };
        let ranges: Vec<String> =
            self.ranges.iter().map(range).chain(self.more.then(|| "…".into())).collect();
        let first = self.ranges.first()?;
        let noun = if ranges.len() == 1 && first.start() == first.end() { "tick" } else { "ticks" };
        Some(format!("{noun} {}", ranges.join(", ")))
    }
}

impl Obstacle {
    fn once(reason: Cause, span: Span, example: Example) -> Self {
        let mut ticks = Ticks::default();
        example.tick.into_iter().for_each(|tick| ticks.add(tick));
        Self { reason, span, count: 1, ticks, examples: vec![example] }
    }
}

fn merge(all: &mut Vec<Obstacle>, new: Obstacle) {
    let Some(known) = all.iter_mut().find(|it| it.span == new.span && it.reason == new.reason)
    else {
        return all.push(new);
    };
    known.count += new.count;
    // What is merged in comes from one turn.
    new.ticks.ranges.iter().for_each(|tick| known.ticks.add(*tick.start()));
    for example in new.examples {
        known.examples.truncate(MAX_EXAMPLES - 1);
        known.examples.push(example);
    }
}

impl<'a> Why<'a> {
    pub fn new(program: &'a Program, rule: RuleId, only: Option<i64>) -> Self {
        let positions = positions(&program.script().steps);
        let written = positions.get(&rule).map(|position| position.rule);
        Self {
            words: Words::new(program),
            rule,
            only,
            turns: 0,
            turns_fired: 0,
            fired_at: Ticks::default(),
            obstacles: Vec::new(),
            positions,
            fires_for_each: written.is_some_and(|it| matches!(it.query, Some((Mode::Each, _)))),
            timing: written.and_then(|rule| rule.timing.as_ref()),
            turn: None,
            firing: None,
            is_answered: Arc::default(),
        }
    }

    pub fn options(&self, others: Options) -> Options {
        Options { why: Some(self.rule), cancel: Some(self.is_answered.clone()), ..others }
    }

    /// Runs a runner whose inputs are set, and leaves the obstacles in the order that they are met.
    /// Asked about one tick, it runs no further than it must, and gives no result.
    pub fn run(&mut self, runner: &mut Runner, seed: u64) -> Result<Option<Value>, Error> {
        if self.only.is_some() && self.timeline_depth().is_none() && !self.is_handler() {
            return Ok(None);
        }
        let outcome = runner.run_traced(seed, self);
        self.end_turn();
        self.obstacles.sort_by_key(|it| {
            let rank = match it.reason {
                Cause::Interrupted { is_first: true, .. } => 0,
                Cause::Missed(Miss::EarlierRule(_)) => 1,
                Cause::Missed(_) => 2,
                Cause::Interrupted { .. } => 3,
            };
            (rank, it.span)
        });
        match outcome {
            _ if self.is_answered.load(Relaxed) => Ok(None),
            outcome => outcome.map(|result| self.only.is_none().then_some(result)),
        }
    }

    /// An `on` rule has a turn for each event of a variant that it names, wherever it stands.
    fn is_handler(&self) -> bool {
        matches!(self.timing, Some(Timing::On(_)))
    }

    fn timeline_depth(&self) -> Option<usize> {
        self.positions.get(&self.rule)?.timeline_depth()
    }

    /// Why it had no turn, in a run that nothing interrupted.
    pub fn absence(&self) -> &'static str {
        let depth = self.positions.get(&self.rule).map(Position::depth);
        match (self.only, self.timeline_depth()) {
            _ if self.is_handler() => "no event that it hears was offered to it",
            (None, _) => "the stage that holds it made no pass: it had no items or no ticks",
            (_, None) => "it is in no timeline",
            (_, timeline) if timeline == depth => "its timeline has no such tick",
            _ => "its timeline has no such tick, or the stage that holds it made no pass then",
        }
    }

    /// Notes that the run has come to this rule, which may be past all that was asked about.
    fn reach(&mut self, rule: RuleId, tick: Option<i64>) {
        // The `after` block of an `on` rule may run before or after the place where that stands.
        let other = self.positions.get(&rule).filter(|it| it.rule.trigger().is_none());
        let (Some(only), Some(own), Some(other)) =
            (self.only, self.positions.get(&self.rule), other)
        else {
            return;
        };
        let is_past = match own.shared_depth(other) {
            _ if self.is_handler() && own.timeline_depth().is_none() => false,
            0 => own.is_before(other),
            // A timeline inside another stage may start again.
            _ => own.timeline_depth() == Some(1) && tick > Some(only),
        };
        self.is_answered.fetch_or(is_past, Relaxed);
    }

    /// What the firing rule's `skip`, `stop` or `finish` means for the turns that were asked about.
    fn interruption(&self, control: Control) -> Option<Obstacle> {
        let Firing { rule, root, tick, bindings, delayed } = self.firing.as_ref()?;
        let (own, other) = (self.positions.get(&self.rule)?, self.positions.get(root)?);
        // A block that an `on` rule outside the timeline scheduled runs inside it all the same.
        let other = if *delayed && other.timeline_depth().is_none() { own } else { other };
        let stage = if *delayed { other.timeline_depth()? } else { other.depth() };
        // The depth of the stage that is cut short, where the whole script has depth 0.
        let (word, depth) = match control {
            Control::Skip => ("skip", stage),
            Control::Stop => ("stop", stage),
            Control::Finish => ("finish", 0),
            Control::Scheduled { .. } => return None,
        };
        if self.is_handler() {
            // Only another handler's `finish` keeps an event that was emitted from being heard.
            let is_asked = self.only.is_none() || self.only == *tick;
            return (rule != root && *rule != self.rule && is_asked).then(|| {
                let example =
                    Example { tick: *tick, bindings: bindings.clone(), values: Vec::new() };
                let cause = Cause::Interrupted { rule: *rule, word, is_first: false };
                Obstacle::once(cause, self.words.script[*rule].span, example)
            });
        }
        let shared = own.shared_depth(other);
        if shared < depth {
            return None;
        }
        let has_had_turn = self.turn.as_ref().is_some_and(|turn| turn.tick == *tick);
        let is_before =
            if *delayed && shared >= stage { !has_had_turn } else { other.is_before(own) };
        let ends_passes = control != Control::Skip && shared > 0;
        let is_first = match (self.only, own.timeline_depth()) {
            (Some(only), Some(timeline)) if shared >= timeline => match (*tick)?.cmp(&only) {
                Ordering::Less if ends_passes && depth <= timeline => true,
                Ordering::Equal if is_before || shared > timeline => is_before,
                _ => return None,
            },
            _ => is_before,
        };
        // That a rule's own `stop` ends its turns is no news.
        (is_first || (ends_passes && *rule != self.rule)).then(|| {
            let example = Example { tick: *tick, bindings: bindings.clone(), values: Vec::new() };
            let cause = Cause::Interrupted { rule: *rule, word, is_first };
            Obstacle::once(cause, self.words.script[*rule].span, example)
        })
    }

    fn end_turn(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        self.turns += 1;
        if turn.fired {
            self.turns_fired += 1;
            turn.tick.into_iter().for_each(|tick| self.fired_at.add(tick));
        }
        // That its other items belong to other ticks is no news.
        let matters = |it: &Obstacle| {
            !turn.fired || (self.fires_for_each && it.reason != Cause::Missed(Miss::Timing))
        };
        for obstacle in turn.obstacles.into_iter().filter(matters) {
            merge(&mut self.obstacles, obstacle);
        }
    }

    /// Like "`streak == cast` was false".
    pub fn reason(&self, obstacle: &Obstacle) -> String {
        let code = self.words.code(obstacle.span);
        let miss = match obstacle.reason {
            Cause::Missed(miss) => miss,
            Cause::Interrupted { rule, word, is_first } => {
                let effect = match is_first {
                    true => " first",
                    false if self.is_handler() => ", so no more events were heard",
                    false => ", so no later pass came",
                };
                return format!("`{}` ran a `{word}`{effect}", self.words.script[rule].name);
            }
        };
        match (&miss, self.timing) {
            (Miss::EarlierRule(rule), _) => {
                format!("`{}` fired instead", self.words.script[*rule].name)
            }
            (Miss::Timing, Some(Timing::Every(period))) if period.span == obstacle.span => {
                format!("the tick was no multiple of `{code}`")
            }
            (Miss::Timing, _) => format!("the tick was not `{code}`"),
            (Miss::Pattern, _) => format!("the event did not fit `{code}`"),
            (Miss::Condition, _) => format!("`{code}` was false"),
            (Miss::NoItems, _) => format!("`{code}` had no items"),
        }
    }
}

impl Tracer for Why<'_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::Tried { tick, .. } => {
                self.end_turn();
                self.reach(self.rule, tick);
                if self.only.is_none() || self.only == tick {
                    self.turn = Some(Turn { tick, fired: false, obstacles: Vec::new() });
                }
            }
            Event::Missed { reason, span, values, bindings } => {
                if let Some(turn) = &mut self.turn {
                    let example = Example { tick: turn.tick, bindings, values };
                    merge(
                        &mut turn.obstacles,
                        Obstacle::once(Cause::Missed(reason), span, example),
                    );
                }
            }
            Event::Fired { rule, tick, bindings, delayed, origin } => {
                let started = self.firing.as_ref().filter(|_| origin.is_some());
                let (root, is_root_delayed) =
                    started.map_or((rule, delayed), |it| (it.root, it.delayed));
                self.firing = Some(Firing { rule, root, tick, bindings, delayed: is_root_delayed });
                self.reach(root, tick);
                if let Some(turn) = &mut self.turn {
                    turn.fired |= rule == self.rule && !delayed;
                }
            }
            Event::Control(control) => {
                if let Some(obstacle) = self.interruption(control) {
                    merge(&mut self.obstacles, obstacle);
                }
            }
            _ => {}
        }
    }

    fn wants_detail(&self) -> bool {
        !self.is_answered.load(Relaxed)
    }

    fn allows_skipping(&self) -> bool {
        false
    }
}
