//! Folds ticks that do the same thing, and then cycles of ticks that come round again.
//!
//! Two ticks are the same if the same rules fire for the same items, with the same rows and draws,
//! and move each number by the same amount.

use std::collections::VecDeque;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::entry::{Change, Detail, Entry, NetChange, Repeats, Stretch};
use super::words::Words;
use crate::check::tree::RuleId;
use crate::engine::{Control, Shown};
use crate::types::Value;

/// Two of a kind are easier to read than a fold.
const MIN_REPEATS: usize = 3;

/// The longest cycle looked for, in ticks or folded runs. Three times as many wait in memory.
const MAX_CYCLE: usize = 24;

/// A tick with more entries than this is passed on unfolded, so that it streams.
const MAX_TICK_ENTRIES: usize = 200;

/// One tick, or one folded run of them.
struct Block {
    first: i64,
    last: i64,
    /// Equal for blocks that do the same.
    likeness: u64,
    entries: Vec<Entry>,
}

/// Ticks that are the same and evenly spaced.
struct Run {
    /// The first few; the rest are only in `sum`.
    ticks: Vec<Block>,
    count: usize,
    stride: i64,
    sum: Stretch,
}

/// A cycle that has been shown once and keeps coming round.
struct Cycle {
    likenesses: Vec<u64>,
    sum: Stretch,
}

pub struct Folder<'a> {
    words: Words<'a>,
    sink: &'a mut dyn FnMut(Entry),
    /// It belongs to the tick of whichever rule fires next.
    between: Option<Entry>,
    tick: Option<(i64, Vec<Entry>)>,
    run: Option<Run>,
    /// Blocks that may yet turn out to be part of a cycle.
    waiting: VecDeque<Block>,
    cycle: Option<Cycle>,
    previous_tick: i64,
}

impl<'a> Folder<'a> {
    pub fn new(words: Words<'a>, sink: &'a mut dyn FnMut(Entry)) -> Self {
        let waiting = VecDeque::new();
        Self {
            words,
            sink,
            between: None,
            tick: None,
            run: None,
            waiting,
            cycle: None,
            previous_tick: 0,
        }
    }

    pub fn add(&mut self, entry: Entry) {
        let tick = match &entry {
            Entry::Between(_) if self.between.is_none() => return self.between = Some(entry),
            Entry::Fired(firing) => firing.tick,
            _ => None,
        };
        let Some(now) = tick else {
            self.flush();
            return (self.sink)(entry);
        };
        if self.tick.as_ref().is_some_and(|(open, _)| *open != now) {
            self.end_tick();
        }
        // The inputs and first values are no part of the first tick.
        if self.tick.is_none() && self.run.is_none() {
            self.flush();
        }
        let (_, entries) = self.tick.get_or_insert_with(|| (now, Vec::new()));
        entries.extend(self.between.take());
        entries.push(entry);
        if entries.len() > MAX_TICK_ENTRIES {
            self.flush();
        }
    }

    pub fn finish(mut self) {
        self.flush();
    }

    fn flush(&mut self) {
        self.end_tick();
        self.end_run();
        self.end_cycle();
        let waiting = self.waiting.drain(..).flat_map(|block| block.entries);
        waiting.chain(self.between.take()).for_each(&mut *self.sink);
    }

    fn end_tick(&mut self) {
        let Some((now, entries)) = self.tick.take() else { return };
        let likeness = likeness(&entries, now, self.words);
        let tick = Block { first: now, last: now, likeness, entries };
        let continues = self.run.as_ref().is_some_and(|run| {
            let gap = now.saturating_sub(run.sum.last);
            run.ticks[0].likeness == likeness && gap > 0 && (run.count == 1 || gap == run.stride)
        });
        if !continues {
            self.end_run();
        }
        let fresh = || Run { ticks: Vec::new(), count: 0, stride: 0, sum: empty_stretch(now) };
        let run = self.run.get_or_insert_with(fresh);
        run.stride = now.saturating_sub(run.sum.last);
        if run.count == 1 && !is_self_explaining(&tick) {
            // The first tick stays in view, and the fold starts here.
            let repeats = Repeats { first: run.sum.first, last: run.sum.last, times: 1 };
            run.sum = Stretch { repeats: Some(repeats), ..empty_stretch(now) };
        } else if let Some(repeats) = &mut run.sum.repeats {
            repeats.times += 1;
        }
        absorb(&mut run.sum, &tick);
        run.count += 1;
        if run.count < MIN_REPEATS {
            run.ticks.push(tick);
        }
    }

    fn end_run(&mut self) {
        let Some(mut run) = self.run.take() else { return };
        if run.count < MIN_REPEATS {
            return run.ticks.into_iter().for_each(|tick| self.add_block(tick));
        }
        let mut block = run.ticks.swap_remove(0);
        if run.sum.repeats.is_none() {
            block.entries.clear();
        }
        block.last = run.sum.last;
        block.likeness = hash((block.likeness, run.count, run.stride));
        block.entries.push(Entry::Stretch(run.sum));
        self.add_block(block);
    }

    fn add_block(&mut self, mut block: Block) {
        block.likeness = hash((block.likeness, block.first.wrapping_sub(self.previous_tick)));
        let went_back = block.first <= self.previous_tick;
        self.previous_tick = block.last;
        let expected = self.cycle.as_ref().map(|cycle| cycle.likenesses[self.waiting.len()]);
        if went_back || expected.is_some_and(|likeness| likeness != block.likeness) {
            self.end_cycle();
        }
        if went_back {
            // A timeline has begun again, and no fold spans two.
            self.waiting.drain(..).flat_map(|block| block.entries).for_each(&mut *self.sink);
        }
        self.waiting.push_back(block);
        match &mut self.cycle {
            Some(cycle) if self.waiting.len() == cycle.likenesses.len() => {
                self.waiting.drain(..).for_each(|block| absorb(&mut cycle.sum, &block));
                cycle.sum.repeats.iter_mut().for_each(|repeats| repeats.times += 1);
            }
            Some(_) => {}
            None => self.look_for_cycle(),
        }
    }

    fn look_for_cycle(&mut self) {
        let (waiting, count) = (&self.waiting, self.waiting.len());
        let comes_round = |length: &usize| {
            let repeated = count - length * (MIN_REPEATS - 1)..count;
            repeated.into_iter().all(|at| waiting[at].likeness == waiting[at - length].likeness)
        };
        let Some(length) = (2..=count / MIN_REPEATS).find(comes_round) else {
            let overdue = self.waiting.drain(..count.saturating_sub(MAX_CYCLE * MIN_REPEATS));
            return overdue.flat_map(|block| block.entries).for_each(&mut *self.sink);
        };
        let start = count - length * MIN_REPEATS;
        let (first, last) = (waiting[start].first, waiting[start + length - 1].last);
        let repeats = Some(Repeats { first, last, times: MIN_REPEATS as u64 - 1 });
        let shown = self.waiting.drain(..start + length);
        shown.flat_map(|block| block.entries).for_each(&mut *self.sink);
        let likenesses = self.waiting.iter().take(length).map(|block| block.likeness).collect();
        let mut sum =
            Stretch { repeats, ..empty_stretch(self.waiting[0].first) };
        self.waiting.drain(..).for_each(|block| absorb(&mut sum, &block));
        self.cycle = Some(Cycle { likenesses, sum });
    }

    fn end_cycle(&mut self) {
        if let Some(cycle) = self.cycle.take() {
            (self.sink)(Entry::Stretch(cycle.sum));
        }
    }
}

fn empty_stretch(tick: i64) -> Stretch {
    Stretch {
        first: tick,
        last: tick,
        skipped: false,
        repeats: None,
        firings: Vec::new(),
        changes: Vec::new(),
    }
}

/// Whether counts and net changes say all that there is to say about the tick.
fn is_self_explaining(tick: &Block) -> bool {
    tick.entries.iter().all(|entry| {
        matches!(entry, Entry::Fired(firing) if firing.bindings.is_empty() && !firing.delayed)
            && entry.details().iter().all(|detail| matches!(detail, Detail::Changed(_)))
    })
}

fn absorb(sum: &mut Stretch, block: &Block) {
    sum.last = block.last;
    for entry in &block.entries {
        match entry {
            Entry::Fired(firing) => count(sum, firing.rule, 1),
            Entry::Stretch(inner) => {
                inner.firings.iter().for_each(|(rule, times)| count(sum, *rule, *times));
                inner.changes.iter().for_each(|change| extend(sum, change.clone()));
            }
            Entry::Between(_) => {}
        }
        for detail in entry.details() {
            if let Detail::Changed(change) = detail {
                let Change { place, from, to, unclamped } = change.clone();
                extend(sum, NetChange { place, from, to, clamped: unclamped.is_some() });
            }
        }
    }
}

fn count(sum: &mut Stretch, rule: RuleId, times: u64) {
    match sum.firings.iter_mut().find(|(counted, _)| *counted == rule) {
        Some((_, total)) => *total += times,
        None => sum.firings.push((rule, times)),
    }
}

fn extend(sum: &mut Stretch, change: NetChange) {
    match sum.changes.iter_mut().find(|net| net.place == change.place) {
        Some(net) => (net.to, net.clamped) = (change.to, net.clamped || change.clamped),
        None => sum.changes.push(change),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

fn likeness(entries: &[Entry], now: i64, words: Words) -> u64 {
    let hasher = &mut DefaultHasher::new();
    for entry in entries {
        if let Entry::Fired(firing) = entry {
            (firing.rule, firing.delayed, words.bindings(&firing.bindings)).hash(hasher);
        }
        for detail in entry.details() {
            std::mem::discriminant(detail).hash(hasher);
            match detail {
                Detail::Changed(change) => {
                    (&change.place, change.unclamped.is_some()).hash(hasher);
                    let ends = [&change.from, &change.to].map(|end| end.as_ref().map(value_of));
                    match amount(ends) {
                        Some(amount) => amount.hash(hasher),
                        None => ends.hash(hasher),
                    }
                }
                Detail::Declared { var, value } => (var, &value.value).hash(hasher),
                Detail::Row { row, .. } => row.hash(hasher),
                Detail::Drew { span, value } => (span, &value.value).hash(hasher),
                Detail::Control(Control::Scheduled { due }) => due.wrapping_sub(now).hash(hasher),
                Detail::Control(control) => std::mem::discriminant(control).hash(hasher),
                // A fold could not say where these left the place, so such a tick is like no other.
                Detail::Added { .. } | Detail::Removed { .. } | Detail::Omitted(_) => {
                    now.hash(hasher)
                }
            }
        }
    }
    hasher.finish()
}

fn value_of(shown: &Shown) -> &Value {
    &shown.value
}

/// By how much a number moved.
fn amount(ends: [Option<&Value>; 2]) -> Option<Value> {
    match (ends[0]?, ends[1]?) {
        (Value::Int(from), Value::Int(to)) => to.checked_sub(*from).map(Value::Int),
        (Value::Number(from), Value::Number(to)) => to.minus(*from).ok().map(Value::Number),
        _ => None,
    }
}
