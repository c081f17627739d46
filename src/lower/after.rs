//! `after` blocks: each timeline keeps a queue of those that are waiting, with what they captured.

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::kept_queues::{CascadeEntry, ReservedSchedule};
use super::names::Binding;
use super::place::{Purpose, Way};
use super::site::Circumstances;
use super::stage::Stage;
use super::value::{Home, Location, Val};
use crate::check::tree::{
    Arithmetic, Cascade, Effect, Expr, Node, RuleId, Step, Timer, VarId, VarKind,
};
use crate::runtime::{Cell, LayoutId, Layouts, Operation};
use crate::source::Span;
use crate::ssa::{
    Block, Condition, Control, DelayedBlock, Exit, Failure, Flow, Inst, Interval, Kind, Op, Site,
    Trace, Value,
};

/// A waiting block starts with its tick, 1 if it runs at that tick's end, and its place in line.
/// Its number follows, and then its name and what it has captured.
const KEY_WORDS: usize = 3;

pub struct Timeline {
    /// How many stages are around it, and their names.
    stages: usize,
    witnesses: Vec<VarId>,
    blocks: Vec<Delayed>,
    /// How many have been scheduled.
    scheduled: Home,
    /// How many in the queue have been replaced or cancelled.
    pub dropped: Home,
    /// Where a block goes when it has run.
    next_block: Block,
    /// What its blocks set off, and where their `stop` and `finish` lead once that is over.
    pub cascade: Option<Rc<Cascade>>,
    pub ways_out: BTreeSet<Block>,
}

/// A timeline's queue.
pub struct Waiting {
    pub home: Home,
    dropped: Home,
    pub layout: LayoutId,
    cells: Vec<Cell>,
}

fn order() -> Vec<(LayoutId, bool)> {
    vec![(Layouts::INT, false); KEY_WORDS]
}

/// A name that a block takes with it.
struct Captured {
    var: VarId,
    binding: Binding,
    /// That of a map `state` which is copied.
    default: Option<Val>,
}

struct Delayed {
    /// Where the effect goes to have the block queued, and where that goes back to.
    schedule: Block,
    resume: Block,
    entry: Block,
    when: [Value; KEY_WORDS],
    /// Its timers, and its key among them.
    name: Option<(VarId, Val)>,
    /// Each value, and the variable in which the block finds it.
    captured: Vec<(Value, Home)>,
    site: Box<Site<Value>>,
    /// In a program that resumes. Its offsets are filled in last.
    kept: Option<DelayedBlock>,
}

impl Delayed {
    fn values(&self) -> impl Iterator<Item = Value> {
        let key = self.name.iter().flat_map(|(_, key)| key.values());
        key.chain(self.captured.iter().map(|&(value, _)| value))
    }
}

pub struct Schedule {
    /// 0 at the start of a tick and 1 at its end.
    phase: Home,
    drain: Block,
    start: Block,
    next_block: Block,
    kept: Option<ReservedSchedule>,
}

/// Gives each list of values a place in one layout, after so many Ints. Lists share words of one kind.
pub fn overlay(head: usize, kinds: impl Iterator<Item = Vec<Kind>>) -> (Vec<Cell>, Vec<Vec<u32>>) {
    let (mut cells, mut places) = (vec![Cell::Int; head], FxHashMap::default());
    let offsets = kinds.map(|kinds| {
        let mut seen: FxHashMap<Kind, usize> = FxHashMap::default();
        let place = |kind: Kind| {
            let nth = *seen.entry(kind).and_modify(|count| *count += 1).or_default();
            *places.entry((kind, nth)).or_insert_with(|| {
                cells.extend(kind.cells());
                cells.len() as u32 - kind.width()
            })
        };
        kinds.into_iter().map(place).collect()
    });
    let offsets = offsets.collect();
    (cells, offsets)
}

impl<'s> Lowerer<'s> {
    /// Starts a tick by running the blocks that are due, if the timeline can have any.
    pub(super) fn open_schedule(&mut self, timeline: &Step) -> Option<Schedule> {
        self.scope.summaries.of([Node::Step(timeline)]).uses.after?;
        let (phase, [drain, start, next_block]) =
            (self.flag(0), [(); 3].map(|()| self.out.label()));
        self.timeline = Some(Timeline {
            stages: self.stages.len(),
            witnesses: self.circumstances.witnesses.clone(),
            blocks: Vec::new(),
            scheduled: self.timeline_variable(Cell::Int),
            dropped: self.timeline_variable(Cell::Int),
            next_block,
            cascade: self.scope.summaries.cascades.of_timeline(timeline).cloned(),
            ways_out: BTreeSet::new(),
        });
        self.out.end(Exit::jump(drain, Vec::new()), start);
        let kept = self.is_on_the_way().then(|| self.reserve_schedule());
        Some(Schedule { phase, drain, start, next_block, kept })
    }

    /// One that is zero or empty when the innermost loop, which is the timeline, starts.
    fn timeline_variable(&mut self, cell: Cell) -> Home {
        let home = self.local(&[cell], None);
        self.clear_in(self.preheaders[self.preheaders.len() - 1], home, &[cell]);
        home
    }

    /// Offers the events of a block that has run. Their handlers may have blocks of their own.
    /// If one can pause, it gives the block by which a resumed run comes to them.
    fn offer_delayed_events(&mut self, stage: Stage, phase: Home, span: Span) -> Option<Block> {
        let cascade = self.timeline.as_ref()?.cascade.clone()?;
        let entry = self.cascade_can_pause(&cascade).then(|| self.out.label());
        self.stages.push(stage);
        let way_in = entry.map(|block| CascadeEntry { block, origin: Err(phase) });
        let kept = self.offer_kept_events(&cascade, way_in, span);
        self.stages.pop();
        let ways_out = self.timeline.as_mut().map(|it| std::mem::take(&mut it.ways_out));
        let ways_out = Vec::from_iter(ways_out.unwrap_or_default());
        self.name_ways_out(kept, &ways_out);
        self.take_way_out(ways_out);
        entry
    }

    /// Ends a tick likewise. Only now is it known how wide the queue's entries are.
    pub(super) fn close_schedule(&mut self, schedule: Schedule, stage: Stage, span: Span) {
        let Schedule { phase, drain, start, next_block, kept } = schedule;
        let (end_of_tick, pauses) = (self.out.enter(next_block), self.resumption().pauses.len());
        let cascade = self.offer_delayed_events(stage, phase, span);
        self.loop_back(drain, span);

        self.out.enter(end_of_tick);
        let Some(Timeline { mut blocks, dropped, scheduled, .. }) = self.timeline.take() else {
            return;
        };
        let kinds = |block: &Delayed| block.values().map(|it| self.out.function.kind(it)).collect();
        let (cells, offsets) = overlay(KEY_WORDS + 1, blocks.iter().map(kinds));
        let layout = self.module.layouts_mut().intern(cells.clone());
        let home = self.timeline_variable(Cell::List(layout));
        let queue = Waiting { home, dropped, layout, cells };
        self.sweep(&queue, &blocks, &offsets, span);
        self.set(phase, 1);
        self.loop_back(drain, span);

        self.out.enter(drain);
        if let Some(kept) = kept {
            let resumed = self.out.label();
            self.jump_if_resuming(resumed);
            let draining = self.out.enter(resumed);
            let described = blocks.iter_mut().zip(&offsets).filter_map(|(block, offsets)| {
                let widths = block.values().map(|it| self.out.function.kind(it).width());
                let words = widths.zip(offsets).flat_map(|(width, &at)| at..at + width);
                Some(DelayedBlock { offsets: words.collect(), ..block.kept.take()? })
            });
            let described = described.collect();
            self.recall_schedule(kept, &queue, scheduled, described);
            cascade.into_iter().for_each(|entry| self.jump_if_bound_past(pauses, entry));
            self.out.end(Exit::jump(start, Vec::new()), draining);
        }
        let (waiting, zero, idle) =
            (self.get(queue.home).first(), self.out.int(0), self.out.label());
        self.last_rank(waiting, idle);
        let front = Location::item(waiting, zero, queue.cells.len() as u32);
        let (head, at_end) =
            (self.load_cells(&front, &queue.cells[..=KEY_WORDS]).values(), self.get(phase).first());
        self.out.jump_if_less(self.now(), head[0], idle);
        self.out.jump_if_less(at_end, head[1], idle);
        let stubs: Vec<Block> = blocks.iter().map(|_| self.out.label()).collect();
        match stubs[..] {
            [] => self.out.jump(idle),
            [only] => self.out.jump(only),
            _ => self.out.leave(Exit::new(Flow::Table, &[head[KEY_WORDS]], &stubs)),
        }
        for (((number, block), offsets), stub) in (0..).zip(blocks).zip(offsets).zip(stubs) {
            self.out.enter(stub);
            let key = self.key_of(&block, &front, &offsets);
            let key_values = offsets.len() - block.captured.len();
            for (&(value, home), &offset) in block.captured.iter().zip(&offsets[key_values..]) {
                let loaded =
                    self.load_cells(&front.part(offset, 0), &self.out.function.kind(value).cells());
                self.assign(home, &loaded);
            }
            let pop = Operation::QueuePop(layout, order());
            self.update(queue.home, Op::Apply(pop), &Val::default(), span);
            let dropped = self.out.label();
            if let Some((table, key)) = key {
                self.jump_if_dropped(table, &key, head[2], dropped, span);
                self.end_timer(table, &key, span);
            }
            self.out.end(Exit::jump(block.entry, Vec::new()), dropped);
            let count = self.get(queue.dropped).first();
            let fewer = self.out.offset(count, -1);
            self.assign(queue.dropped, &fewer.into());
            self.loop_back(drain, span);
            self.enqueue_block(&queue, number, block, offsets);
        }
        self.out.enter(idle);
        self.jump_if_holds(phase, 0, start);
    }

    fn enqueue_block(&mut self, queue: &Waiting, number: i64, block: Delayed, offsets: Vec<u32>) {
        self.out.enter(block.schedule);
        let mut entry = self.each_part(&queue.cells, |this, _, kind| this.out.function.zero(kind));
        let head = [block.when[0], block.when[1], block.when[2], self.out.int(number)];
        entry.set_part(0, &self.val_of(&head));
        block.values().zip(offsets).for_each(|(it, at)| entry.set_part(at, &self.val_of(&[it])));
        let args = Val::joined([&self.get(queue.home), &entry]).values();
        let longer = self.out.function.new_value(Kind::Handle(Cell::List(queue.layout)));
        let push =
            Inst::new(Op::Apply(Operation::QueuePush(queue.layout, order())), &args, &[longer]);
        self.out.add(Inst { site: Some(block.site), ..push });
        self.assign(queue.home, &longer.into());
        self.out.jump(block.resume);
    }

    /// The timers and the key of a named block, from its entry in the queue.
    fn key_of(
        &mut self,
        block: &Delayed,
        entry: &Location,
        offsets: &[u32],
    ) -> Option<(VarId, Val)> {
        let (table, key) = block.name.as_ref()?;
        let parts = key.values().into_iter().zip(offsets).map(|(value, &offset)| {
            self.load_cells(&entry.part(offset, 0), &self.out.function.kind(value).cells())
        });
        Some((*table, Val::joined(&parts.collect::<Vec<_>>())))
    }

    /// Takes the blocks that have lost their names out of the queue, once they are half of it. So a
    /// timer that is started again and again leaves the queue as it was, and time can be skipped.
    fn sweep(&mut self, queue: &Waiting, blocks: &[Delayed], offsets: &[Vec<u32>], span: Span) {
        if blocks.iter().all(|block| block.name.is_none()) {
            return;
        }
        let (kept, done) = (self.timeline_variable(Cell::List(queue.layout)), self.out.label());
        let (all, dropped) = (self.get(queue.home).first(), self.get(queue.dropped).first());
        self.out.jump_if_is(dropped, 0, done);
        let len = self.out.len(all);
        let others = self.on_ints(Arithmetic::Subtract, len, dropped, span);
        self.out.jump_if_less(dropped, others, done);
        let (stride, zero) = (queue.cells.len() as u32, self.int(0));
        self.each_rank(all, span, &mut |this, index| {
            let at = Location::item(all, index, stride);
            let (entry, [keep, next]) =
                (this.load_cells(&at, &queue.cells), [(); 2].map(|()| this.out.label()));
            let head = entry.values();
            for ((number, block), offsets) in (0..).zip(blocks).zip(offsets) {
                let other = this.out.label();
                this.out.jump_unless_is(head[KEY_WORDS], number, other);
                if let Some((table, key)) = this.key_of(block, &at, offsets) {
                    this.jump_if_dropped(table, &key, head[2], next, span);
                }
                this.out.end(Exit::jump(keep, Vec::new()), other);
            }
            this.out.place(keep);
            this.update(kept, Op::Push, &entry, span);
            this.out.place(next);
        });
        self.update(queue.home, Op::Truncate, &zero, span);
        let live = self.get(kept).first();
        self.each_rank(live, span, &mut |this, index| {
            let entry = this.load_cells(&Location::item(live, index, stride), &queue.cells);
            let push = Operation::QueuePush(queue.layout, order());
            this.update(queue.home, Op::Apply(push), &entry, span);
        });
        self.update(kept, Op::Truncate, &zero, span);
        self.set(queue.dropped, 0);
        self.out.place(done);
    }

    pub(super) fn after(
        &mut self,
        delay: &'s Expr,
        timer: Option<&'s Timer>,
        body: &'s [Effect],
        span: Span,
    ) {
        let (Some(timeline), Some(depth), Some(rule)) =
            (&self.timeline, self.scope.timeline, self.circumstances.rule)
        else {
            unreachable!("the checker allows `after` only in a timeline's rules")
        };
        let Timeline { stages, scheduled, next_block, .. } = *timeline;
        let witnesses = timeline.witnesses.clone();
        let (wait, [schedule, resume, entry]) =
            (self.expr(delay), [(); 3].map(|()| self.out.label()));
        let past = self.failure(
            delay.span,
            Failure::Argument("`after` cannot go back in time"),
            &[wait.of(delay)],
        );
        self.out.jump_unless_within(wait.first(), (0, i64::MAX), past);
        self.increment(scheduled);
        let place = self.get(scheduled).first();
        let name = timer.map(|it| (it.table, self.start_timer(it, wait.first(), place, span)));
        // What is due past the last Int never runs, like anything due past the timeline's end.
        let due = self.speculate(resume, |this| {
            this.on_ints(Arithmetic::Add, this.now(), wait.first(), span)
        });
        if timer.is_none() {
            self.trace(span, |shown| Trace::Control(Control::Scheduled { due: shown.word(due) }));
        }
        let at_end = self.out.test(Condition::Within(Interval::point(0)), true, &[wait.first()]);
        let (site, names) = (self.metered(span), self.capture(body, self.scope.loops[depth].mark));
        self.out.end(Exit::jump(schedule, Vec::new()), entry);
        let kept = self.resuming.is_some().then(|| self.kept_block(rule, timer, body, &names));

        // The block runs between ticks, outside every loop and stage of the timeline.
        let (outer, mut captured): (Circumstances, Vec<(Value, Home)>) =
            (self.circumstances.clone(), Vec::new());
        let inner = (
            self.scope.loops.split_off(depth + 1),
            self.preheaders.split_off(depth + 1),
            self.stages.split_off(stages + 1),
        );
        self.circumstances.witnesses = witnesses;
        self.scoped(|this| {
            for Captured { var, mut binding, mut default } in names {
                let mut carry = |value| {
                    if this.out.function.is_constant(value) && kept.is_none() {
                        return value;
                    }
                    let home = this.local(&this.out.function.kind(value).cells(), Some(var));
                    captured.push((value, home));
                    this.get(home).first()
                };
                binding.map_values(&mut carry);
                default.iter_mut().flat_map(Val::values_mut).for_each(|it| *it = carry(*it));
                match (binding, default) {
                    (Binding::Value(map), Some(it)) => this.bind_with_default(var, &map, it),
                    (binding, _) => this.scope.bind(var, binding),
                }
            }
            this.fire(rule, body, true, None);
        });
        self.out.end(Exit::jump(next_block, Vec::new()), resume);
        self.scope.loops.extend(inner.0);
        self.preheaders.extend(inner.1);
        self.stages.extend(inner.2);
        self.circumstances = outer;
        let when = [due, at_end, place];
        let block = Delayed { schedule, resume, entry, when, name, captured, site, kept };
        if let Some(timeline) = &mut self.timeline {
            timeline.blocks.push(block);
        }
    }

    fn kept_block(
        &mut self,
        rule: RuleId,
        timer: Option<&Timer>,
        body: &[Effect],
        captured: &[Captured],
    ) -> DelayedBlock {
        let targets = self.scope.summaries.of(body.iter().map(Node::Effect)).targets;
        let written = targets.into_iter().map(|var| &self.script[var]);
        let named = written.filter(|var| var.kind != VarKind::Timers).map(|var| var.name.clone());
        let writes = BTreeSet::from_iter(named).into_iter().collect();
        let mut names = Vec::new();
        for Captured { var, binding, default } in captured {
            names.push(self.kept_binding(*var, binding));
            names.extend(default.as_ref().and_then(|_| self.kept_default(*var)));
        }
        self.blocks_of_rule += 1;
        DelayedBlock {
            rule,
            ordinal: self.blocks_of_rule - 1,
            writes,
            timers: timer.map(|timer| timer.table),
            captured: names,
            offsets: Vec::new(),
        }
    }

    /// The names in `body` that were declared since `mark`: as places if it writes them, else as copies.
    fn capture(&mut self, body: &[Effect], mark: usize) -> Vec<Captured> {
        let (scope, summary) =
            (&self.scope, self.scope.summaries.of(body.iter().map(Node::Effect)));
        let from_outside = |var| scope.summaries.lineage(var).find(|&var| scope.get(var).is_some());
        let written: Vec<_> = summary.targets.into_iter().filter_map(from_outside).collect();
        let mut names: Vec<VarId> = summary.reads.into_iter().collect();
        names.retain(|&var| scope.get(var).is_some() && !scope.is_bound_before(var, mark));
        names.sort_unstable();
        let capture = |var| {
            let binding = self.scope.of(var).clone();
            let default = match &binding {
                Binding::Place(_) if written.contains(&var) => {
                    return Captured { var, binding, default: None };
                }
                Binding::Place(place) if place.root == var => place.default.clone(),
                _ => None,
            };
            let binding = match (self.read(var), self.position_of(var, &binding)) {
                (copy, Some((list, index))) => Binding::Item { list, index, copy: Some(copy) },
                (copy, None) => Binding::Value(copy),
            };
            Captured { var, binding, default }
        };
        names.into_iter().map(capture).collect()
    }

    /// The list and index of a name whose neighbours are looked at.
    fn position_of(&mut self, var: VarId, binding: &Binding) -> Option<(Value, Value)> {
        match binding {
            _ if !self.neighboured.contains(&var) => None,
            Binding::Item { list, index, .. } => Some((*list, *index)),
            Binding::Place(place) => {
                let Way::Item { index, .. } = place.steps.last()?.way else { return None };
                let holder = place.parent();
                let at = self.locate(&holder, Purpose::Read, None).at;
                Some((self.load(&at, &holder.ty).first(), index))
            }
            Binding::Value(_) | Binding::Variable(_) => None,
        }
    }
}
