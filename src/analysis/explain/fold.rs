//! Folds ticks that do the same thing, and then cycles of ticks that come round again.
//!
//! The engine skips time in jumps, with a few ticks run between them; those become one stretch too.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::entry::{Change, Detail, Entry, NetChange, Repeats, Stretch};
use super::likeness::{hash, likeness, plain_rules};
use super::words::Words;
use crate::check::tree::RuleId;

/// Two of a kind are easier to read than a fold.
const MIN_REPEATS: usize = 3;

/// The longest cycle looked for, in ticks or folded runs. Three times as many wait in memory.
const MAX_CYCLE: usize = 24;

/// A tick with more entries than this is passed on unfolded, so that it streams.
const MAX_TICK_ENTRIES: usize = 200;

/// So many kinds of tick are remembered, and so many ticks in a row may join a skipped stretch.
const MAX_FAMILIAR: usize = 1000;

/// One tick, or one folded run of them.
struct Block {
    first: i64,
    last: i64,
    /// Equal for blocks that do the same.
    likeness: u64,
    /// Its like has been shown before, and it has no draw.
    is_familiar: bool,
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
    seen: FxHashSet<u64>,
    /// A skipped stretch that may go on, and the ticks that have joined it since its last jump.
    skipped: Option<(Stretch, usize)>,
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
            seen: FxHashSet::default(),
            skipped: None,
        }
    }

    pub fn add(&mut self, entry: Entry) {
        let tick = match &entry {
            Entry::Between(_) if self.between.is_none() => return self.between = Some(entry),
            Entry::Fired(firing) => firing.tick,
            Entry::Stretch(jump) => return self.add_jump(jump),
            Entry::Between(_) => None,
        };
        let Some(now) = tick else {
            self.flush();
            return (self.sink)(entry);
        };
        if self.tick.as_ref().is_some_and(|(open, _)| *open != now) {
            self.end_tick();
        }
        // The inputs and first values are no part of the first tick.
        if self.tick.is_none() && self.run.is_none() && self.skipped.is_none() {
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

    fn add_jump(&mut self, jump: &Stretch) {
        self.end_tick();
        if self.between.is_some()
            || self.skipped.as_ref().is_none_or(|(sum, _)| sum.last >= jump.first)
        {
            // The run, or the part of a cycle, that the jump cuts short joins it.
            let mut before = Vec::new();
            let run = self.run.as_ref();
            if self.between.is_none()
                && run.map_or(self.previous_tick, |run| run.sum.last) < jump.first
            {
                if self.cycle.is_some() && run.is_none_or(|run| run.ticks[0].is_familiar) {
                    before.extend(self.waiting.drain(..));
                    before.extend(self.take_run());
                } else if run.is_some_and(|run| is_self_explaining(&run.ticks[0]) && run.count > 1)
                {
                    before.extend(self.take_run());
                }
            }
            self.flush();
            let first = before.first().map_or(jump.first, |block| block.first);
            let mut sum = Stretch { skipped: true, ..empty_stretch(first) };
            before.iter().for_each(|block| absorb(&mut sum, block));
            self.skipped = Some((sum, 0));
        }
        if let Some((sum, joined)) = &mut self.skipped {
            absorb_stretch(sum, jump);
            (sum.last, *joined) = (jump.last, 0);
        }
    }

    fn end_skipped(&mut self) {
        if let Some((sum, _)) = self.skipped.take() {
            (self.sink)(Entry::Stretch(sum));
        }
    }

    fn flush(&mut self) {
        self.end_tick();
        self.end_skipped();
        self.end_run();
        self.end_cycle();
        let waiting = self.waiting.drain(..).flat_map(|block| block.entries);
        waiting.chain(self.between.take()).for_each(&mut *self.sink);
    }

    fn end_tick(&mut self) {
        let Some((now, entries)) = self.tick.take() else { return };
        let likeness = likeness(&entries, now, self.words);
        let has_draw =
            entries.iter().flat_map(Entry::details).any(|it| matches!(it, Detail::Drew { .. }));
        if self.seen.len() > MAX_FAMILIAR {
            self.seen.clear();
        }
        let same_rules = plain_rules(&entries).is_some_and(|rules| !self.seen.insert(rules));
        let is_familiar = (!self.seen.insert(likeness) || same_rules) && !has_draw;
        let tick = Block { first: now, last: now, likeness, is_familiar, entries };
        if let Some((sum, joined)) = &mut self.skipped
            && is_familiar
            && now > sum.last
            && *joined < MAX_FAMILIAR
        {
            *joined += 1;
            return absorb(sum, &tick);
        }
        self.end_skipped();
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
        self.take_run().into_iter().for_each(|block| self.add_block(block));
    }

    /// The open run as one block, or as its ticks if they are too few to fold.
    fn take_run(&mut self) -> Vec<Block> {
        let Some(mut run) = self.run.take() else { return Vec::new() };
        if run.count < MIN_REPEATS {
            return run.ticks;
        }
        let mut block = run.ticks.swap_remove(0);
        if run.sum.repeats.is_none() {
            block.entries.clear();
        }
        block.last = run.sum.last;
        block.likeness = hash((block.likeness, run.count, run.stride));
        block.entries.push(Entry::Stretch(run.sum));
        vec![block]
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
        let mut sum = Stretch { repeats, ..empty_stretch(self.waiting[0].first) };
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
            Entry::Stretch(inner) => absorb_stretch(sum, inner),
            Entry::Between(_) => {}
        }
        for detail in entry.details() {
            if let Detail::Changed(change) = detail {
                let Change { place, from, to, unclamped, .. } = change.clone();
                extend(sum, NetChange { place, from, to, clamped: unclamped.is_some() });
            }
        }
    }
}

fn absorb_stretch(sum: &mut Stretch, inner: &Stretch) {
    inner.firings.iter().for_each(|(rule, times)| count(sum, *rule, *times));
    inner.changes.iter().for_each(|change| extend(sum, change.clone()));
}

fn count(sum: &mut Stretch, rule: RuleId, times: u64) {
    match sum.firings.iter_mut().find(|(counted, _)| *counted == rule) {
        Some((_, total)) => *total = total.saturating_add(times),
        None => sum.firings.push((rule, times)),
    }
}

fn extend(sum: &mut Stretch, change: NetChange) {
    match sum.changes.iter_mut().find(|net| net.place == change.place) {
        Some(net) => (net.to, net.clamped) = (change.to, net.clamped || change.clamped),
        None => sum.changes.push(change),
    }
}
