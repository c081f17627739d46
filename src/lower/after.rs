//! `after` blocks: each timeline keeps a queue of those that are waiting, with what they captured.

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::names::Binding;
use super::place::{Purpose, Way};
use super::site::Circumstances;
use super::value::{Home, Location, Val};
use crate::check::tree::{Arithmetic, Effect, Expr, Node, Step, VarId};
use crate::runtime::{Cell, Layouts, Operation};
use crate::source::Span;
use crate::ssa::{
    Block, Condition, Control, Exit, Failure, Flow, Inst, Interval, Kind, Op, Site, Trace, Value,
};

/// A waiting block starts with its tick, 1 if it runs at that tick's end, and its place in line.
/// Its number follows, and then what it has captured.
const KEY_WORDS: usize = 3;

pub struct Timeline {
    /// How many stages and witnesses are around it.
    stages: usize,
    witnesses: usize,
    blocks: Vec<Delayed>,
    /// Where a block goes when it has run.
    next_block: Block,
}

struct Delayed {
    /// Where the effect goes to have the block queued, and where that goes back to.
    schedule: Block,
    resume: Block,
    entry: Block,
    when: [Value; 2],
    /// Each value, and the variable in which the block finds it.
    captured: Vec<(Value, Home)>,
    site: Box<Site<Value>>,
}

pub struct Schedule {
    /// 0 at the start of a tick and 1 at its end.
    phase: Home,
    drain: Block,
    start: Block,
}

/// Gives each block's captures a place in one layout, sharing words of one kind between blocks.
fn overlay(kinds: impl Iterator<Item = Vec<Kind>>) -> (Vec<Cell>, Vec<Vec<u32>>) {
    let (mut cells, mut places) = (vec![Cell::Int; KEY_WORDS + 1], FxHashMap::default());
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
    pub(super) fn open_schedule(&mut self, body: &[Step]) -> Option<Schedule> {
        let (stages, witnesses) = (self.stages.len(), self.circumstances.witnesses.len());
        if self.scope.summaries.of(body.iter().map(Node::Step)).uses.after.is_none() {
            return None;
        }
        let (phase, [drain, start, next_block]) =
            (self.flag(0), [(); 3].map(|()| self.out.label()));
        self.timeline = Some(Timeline { stages, witnesses, blocks: Vec::new(), next_block });
        self.out.end(Exit::jump(drain, Vec::new()), start);
        Some(Schedule { phase, drain, start })
    }

    /// Ends a tick likewise. Only now is it known how wide the queue's entries are.
    pub(super) fn close_schedule(
        &mut self,
        Schedule { phase, drain, start }: Schedule,
        span: Span,
    ) {
        let Some(Timeline { blocks, next_block, .. }) = self.timeline.take() else { return };
        let kinds = |block: &Delayed| {
            block.captured.iter().map(|it| self.out.function.kind(it.0)).collect()
        };
        let (cells, offsets) = overlay(blocks.iter().map(kinds));
        let layout = self.module.layouts_mut().intern(cells.clone());
        let (order, before) =
            (vec![(Layouts::INT, false); KEY_WORDS], self.preheaders[self.preheaders.len() - 1]);
        let [queue, scheduled] = [Cell::List(layout), Cell::Int].map(|cell| {
            let home = self.local(&[cell], None);
            self.clear_in(before, home, &[cell]);
            home
        });
        self.set(phase, 1);
        self.loop_back(drain, span);
        self.out.enter(next_block);
        self.loop_back(drain, span);

        self.out.enter(drain);
        let (waiting, zero, idle) = (self.get(queue).first(), self.out.int(0), self.out.label());
        self.last_rank(waiting, idle);
        let front = Location::item(waiting, zero, cells.len() as u32);
        let (head, at_end) =
            (self.load_cells(&front, &cells[..=KEY_WORDS]).values(), self.get(phase).first());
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
            for (&(value, home), &offset) in block.captured.iter().zip(&offsets) {
                let loaded =
                    self.load_cells(&front.part(offset, 0), &self.out.function.kind(value).cells());
                self.assign(home, &loaded);
            }
            self.update(
                queue,
                Op::Apply(Operation::QueuePop(layout, order.clone())),
                &Val::default(),
                span,
            );
            self.out.jump(block.entry);

            self.out.enter(block.schedule);
            self.increment(scheduled);
            let mut entry = self.each_part(&cells, |this, _, kind| this.out.function.zero(kind));
            let head =
                [block.when[0], block.when[1], self.get(scheduled).first(), self.out.int(number)];
            entry.set_part(0, &self.val_of(&head));
            block
                .captured
                .iter()
                .zip(offsets)
                .for_each(|(it, at)| entry.set_part(at, &self.val_of(&[it.0])));
            let args = Val::joined([&self.get(queue), &entry]).values();
            let longer = self.out.function.new_value(Kind::Handle(Cell::List(layout)));
            let push =
                Inst::new(Op::Apply(Operation::QueuePush(layout, order.clone())), &args, &[longer]);
            self.out.add(Inst { site: Some(block.site), ..push });
            self.assign(queue, &longer.into());
            self.out.jump(block.resume);
        }
        self.out.enter(idle);
        self.jump_if_holds(phase, 0, start);
    }

    pub(super) fn after(&mut self, delay: &'s Expr, body: &'s [Effect], span: Span) {
        let (Some(timeline), Some(depth), Some(rule)) =
            (&self.timeline, self.scope.timeline, self.circumstances.rule)
        else {
            unreachable!("the checker allows `after` only in a timeline's rules")
        };
        let Timeline { stages, witnesses, next_block, .. } = *timeline;
        let (wait, [schedule, resume, entry]) =
            (self.expr(delay), [(); 3].map(|()| self.out.label()));
        let past = self.failure(
            delay.span,
            Failure::Argument("`after` cannot go back in time"),
            &[wait.of(delay)],
        );
        self.out.jump_unless_within(wait.first(), (0, i64::MAX), past);
        // What is due past the last Int never runs, like anything due past the timeline's end.
        let due = self.speculate(resume, |this| {
            this.on_ints(Arithmetic::Add, this.now(), wait.first(), span)
        });
        self.trace(span, |shown| Trace::Control(Control::Scheduled { due: shown.word(due) }));
        let at_end = self.out.test(Condition::Within(Interval::point(0)), true, &[wait.first()]);
        let (site, names) = (self.metered(span), self.capture(body, self.scope.loops[depth].mark));
        self.out.end(Exit::jump(schedule, Vec::new()), entry);

        // The block runs between ticks, outside every loop and stage of the timeline.
        let (outer, mut captured): (Circumstances, Vec<(Value, Home)>) =
            (self.circumstances.clone(), Vec::new());
        let inner = (
            self.scope.loops.split_off(depth + 1),
            self.preheaders.split_off(depth + 1),
            self.stages.split_off(stages + 1),
        );
        self.circumstances.witnesses.truncate(witnesses);
        self.scoped(|this| {
            for (var, mut binding) in names {
                binding.map_values(&mut |value| {
                    if this.out.function.is_constant(value) {
                        return value;
                    }
                    let home = this.local(&this.out.function.kind(value).cells(), Some(var));
                    captured.push((value, home));
                    this.get(home).first()
                });
                this.scope.bind(var, binding);
            }
            this.fire(rule, body, true);
        });
        self.out.end(Exit::jump(next_block, Vec::new()), resume);
        self.scope.loops.extend(inner.0);
        self.preheaders.extend(inner.1);
        self.stages.extend(inner.2);
        self.circumstances = outer;
        let block = Delayed { schedule, resume, entry, when: [due, at_end], captured, site };
        if let Some(timeline) = &mut self.timeline {
            timeline.blocks.push(block);
        }
    }

    /// The names in `body` that were declared since `mark`: as places if it writes them, else as copies.
    fn capture(&mut self, body: &[Effect], mark: usize) -> Vec<(VarId, Binding)> {
        let (scope, summary) =
            (&self.scope, self.scope.summaries.of(body.iter().map(Node::Effect)));
        let from_outside = |var| scope.summaries.lineage(var).find(|&var| scope.get(var).is_some());
        let written: Vec<_> = summary.targets.into_iter().filter_map(from_outside).collect();
        let mut names: Vec<VarId> = summary.reads.into_iter().collect();
        names.retain(|&var| scope.get(var).is_some() && !scope.is_bound_before(var, mark));
        names.sort_unstable();
        let capture = |var| match self.scope.of(var).clone() {
            place @ Binding::Place(_) if written.contains(&var) => (var, place),
            binding => match (self.read(var), self.position_of(var, &binding)) {
                (copy, Some((list, index))) => {
                    (var, Binding::Item { list, index, copy: Some(copy) })
                }
                (copy, None) => (var, Binding::Value(copy)),
            },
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
