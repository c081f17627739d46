//! Answers "why did this rule not fire?": each thing that stood in its way, how often, and with
//! which values.

use std::ops::RangeInclusive;

use super::json::values;
use super::words::Words;
use crate::analysis::json::{Object, array, string};
use crate::check::tree::{Mode, Rule, RuleId, Step, Timing, VarId};
use crate::engine::{Control, Event, Miss, Program, Shown, Tracer};
use crate::source::Span;

/// The first few cases of an obstacle are kept, and the last.
const MAX_EXAMPLES: usize = 4;

/// A list of ticks is cut after this many ranges.
const MAX_TICK_RANGES: usize = 6;

/// The tracer for a runner whose `Options.why` is this rule.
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
    /// Each rule that cut a pass short, and how: the likely cause if its turn never came.
    pub interruptions: Vec<(RuleId, &'static str)>,
    /// An `each` rule has a reason for each item that it passes over, even in a turn that fires.
    fires_for_each: bool,
    timing: Option<&'a Timing>,
    turn: Option<Turn>,
    firing: Option<RuleId>,
}

struct Turn {
    tick: Option<i64>,
    fired: bool,
    obstacles: Vec<Obstacle>,
}

pub struct Obstacle {
    pub reason: Miss,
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

fn find_rule(steps: &[Step], id: RuleId) -> Option<&Rule> {
    steps.iter().find_map(|step| match step {
        Step::Rules(chain) => chain.iter().find(|rule| rule.id == id),
        Step::Each(_, inner) | Step::Timeline(_, inner) | Step::Repeat(_, inner) => {
            find_rule(inner, id)
        }
        _ => None,
    })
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
        let written = find_rule(&program.script().steps, rule);
        Self {
            words: Words::new(program),
            rule,
            only,
            turns: 0,
            turns_fired: 0,
            fired_at: Ticks::default(),
            obstacles: Vec::new(),
            interruptions: Vec::new(),
            fires_for_each: written.is_some_and(|it| matches!(it.query, Some((Mode::Each, _)))),
            timing: written.and_then(|rule| rule.timing.as_ref()),
            turn: None,
            firing: None,
        }
    }

    /// Call it when the run is over. It leaves the obstacles in the order that they are tested.
    pub fn finish(&mut self) {
        self.end_turn();
        self.obstacles.sort_by_key(|it| (!matches!(it.reason, Miss::EarlierRule(_)), it.span));
    }

    fn end_turn(&mut self) {
        let Some(turn) = self.turn.take() else { return };
        self.turns += 1;
        if turn.fired {
            self.turns_fired += 1;
            turn.tick.into_iter().for_each(|tick| self.fired_at.add(tick));
        }
        // That its other items belong to other ticks is no news.
        let matters =
            |it: &Obstacle| !turn.fired || (self.fires_for_each && it.reason != Miss::Timing);
        for obstacle in turn.obstacles.into_iter().filter(matters) {
            merge(&mut self.obstacles, obstacle);
        }
    }

    /// Like "`streak == cast` was false".
    pub fn reason(&self, obstacle: &Obstacle) -> String {
        let code = self.words.code(obstacle.span);
        match (&obstacle.reason, self.timing) {
            (Miss::EarlierRule(rule), _) => {
                format!("`{}` fired instead", self.words.script[*rule].name)
            }
            (Miss::Timing, Some(Timing::Every(period))) if period.span == obstacle.span => {
                format!("the tick was no multiple of `{code}`")
            }
            (Miss::Timing, _) => format!("the tick was not `{code}`"),
            (Miss::Condition, _) => format!("`{code}` was false"),
            (Miss::NoItems, _) => format!("`{code}` had no items"),
        }
    }

    pub fn to_json(&self) -> Object {
        let words = self.words;
        let example = |example: &Example| {
            let bindings = example.bindings.iter().map(|(var, it)| (&*words.script[*var].name, it));
            let parts: Vec<_> =
                example.values.iter().map(|(span, it)| (words.code(*span), it)).collect();
            let parts = values(words, parts.iter().map(|(code, value)| (&**code, *value)));
            Object::new()
                .maybe("tick", example.tick)
                .maybe("bindings", values(words, bindings))
                .raw("values", parts.unwrap_or_default())
        };
        let obstacle = |obstacle: &Obstacle| {
            let (kind, earlier) = match obstacle.reason {
                Miss::EarlierRule(rule) => ("earlier-rule", Some(string(&words.script[rule].name))),
                Miss::Timing => ("timing", None),
                Miss::Condition => ("condition", None),
                Miss::NoItems => ("no-items", None),
            };
            Object::new()
                .text("reason", kind)
                .maybe("condition", earlier.is_none().then(|| string(&words.code(obstacle.span))))
                .maybe("rule", earlier)
                .raw("line", words.line(obstacle.span))
                .raw("count", obstacle.count)
                .raw("examples", array(obstacle.examples.iter().map(example)))
        };
        Object::new()
            .text("rule", &words.script[self.rule].name)
            .raw("tried", self.turns)
            .raw("fired", self.turns_fired)
            .raw("misses", array(self.obstacles.iter().map(obstacle)))
    }
}

impl Tracer for Why<'_> {
    fn event(&mut self, event: Event) {
        match event {
            Event::Tried { tick, .. } => {
                self.end_turn();
                if self.only.is_none() || self.only == tick {
                    self.turn = Some(Turn { tick, fired: false, obstacles: Vec::new() });
                }
            }
            Event::Missed { reason, span, values, bindings } => {
                if let Some(turn) = &mut self.turn {
                    let mut ticks = Ticks::default();
                    turn.tick.into_iter().for_each(|tick| ticks.add(tick));
                    let examples = vec![Example { tick: turn.tick, bindings, values }];
                    merge(
                        &mut turn.obstacles,
                        Obstacle { reason, span, count: 1, ticks, examples },
                    );
                }
            }
            Event::Fired { rule, tick, delayed, .. } => {
                let in_view = self.only.is_none() || tick <= self.only;
                self.firing = in_view.then_some(rule);
                if let Some(turn) = &mut self.turn {
                    turn.fired |= rule == self.rule && !delayed;
                }
            }
            Event::Control(control) => {
                let word = match control {
                    Control::Skip => "skip",
                    Control::Stop => "stop",
                    Control::Finish => "finish",
                    Control::Scheduled { .. } => return,
                };
                let interruption = self.firing.map(|rule| (rule, word));
                self.interruptions
                    .extend(interruption.filter(|it| !self.interruptions.contains(it)));
            }
            _ => {}
        }
    }

    fn allows_skipping(&self) -> bool {
        false
    }
}
