//! `after` blocks: each timeline keeps a queue of those that are waiting, with what they captured.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowerer;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Effect, Expr, Node, Step, VarId};
use crate::ir::builder::{Builder, Label};
use crate::ir::{Context, Control, Failure, Op, Reg, Relation, Trace};
use crate::runtime::{Cell, Operation};
use crate::source::Span;

/// A waiting block starts with its tick, 1 if it runs at that tick's end, and its place in line.
const KEY_WORDS: u32 = 3;

pub struct Timeline {
    /// Among the loops.
    pub depth: usize,
    /// How many stages are around it.
    stages: usize,
    blocks: Vec<Block>,
    /// Where a block goes when it has run.
    next_block: Label,
}

struct Block {
    /// Where the effect goes to have the block queued, and where that goes back to.
    schedule: Label,
    resume: Label,
    entry: Label,
    due: Reg,
    at_end: Reg,
    captured: Vec<Val>,
    context: Arc<Context>,
    span: Span,
}

pub struct Schedule {
    /// 0 at the start of a tick and 1 at its end.
    phase: Reg,
    drain: Label,
}

impl Timeline {
    pub fn new(out: &mut Builder, depth: usize, stages: usize) -> Self {
        Self { depth, stages, blocks: Vec::new(), next_block: out.label() }
    }
}

impl<'s> Lowerer<'s> {
    /// Starts a tick by running the blocks that are due, if the timeline can have any.
    pub(super) fn open_schedule(&mut self, body: &[Step]) -> Option<Schedule> {
        if !self.facts.schedules(body.iter().map(Node::Step)) {
            return None;
        }
        let (phase, drain) = (self.out.variable_at(0), self.out.label());
        self.out.jump(drain);
        Some(Schedule { phase, drain })
    }

    /// Ends a tick likewise. Only now is it known how wide the queue's entries are.
    pub(super) fn close_schedule(
        &mut self,
        Schedule { phase, drain }: Schedule,
        tick_start: Label,
        span: Span,
    ) {
        let Some(Timeline { blocks, next_block, depth, .. }) = &mut self.timeline else { return };
        let (blocks, next_block, before) =
            (std::mem::take(blocks), *next_block, self.loops[*depth].before);
        let mut cells = vec![Cell::Int; KEY_WORDS as usize + 1];
        let mut offsets = Vec::new();
        for block in &blocks {
            offsets.push(cells.len() as u32);
            cells.extend(self.joined_cells(&block.captured));
        }
        let layout = self.layouts.intern(cells.clone());
        let (queue, scheduled) =
            (self.out.register(Cell::List(layout)), self.out.register(Cell::Int));
        [queue, scheduled].into_iter().for_each(|reg| self.out.set_in(before, reg, 0));
        let (idle, tick_end) = (self.out.label(), self.out.label());

        self.out.set(phase, 1);
        self.out.place(drain);
        let len = self.out.len(queue);
        self.out.jump_if_is(len, 0, idle);
        let front = Location::item(queue, self.out.int(0), cells.len() as u32);
        let head = self.load_words(front, &cells[..=KEY_WORDS as usize]);
        self.out.jump_if(Relation::Less, self.now, head.reg, idle);
        self.out.jump_if(Relation::Less, phase, head.reg + 1, idle);
        for ((number, block), &offset) in (0..).zip(&blocks).zip(&offsets) {
            let other = self.out.label();
            self.out.jump_unless_is(head.reg + KEY_WORDS, number, other);
            self.scatter(front.part(offset, 0), &block.captured);
            self.update(
                queue,
                Operation::QueuePop(
                    layout,
                    vec![(crate::runtime::Layouts::INT, false); KEY_WORDS as usize],
                ),
                &[],
                span,
            );
            self.out.jump(block.entry);
            self.out.place(other);
        }
        self.out.place(next_block);
        self.emit_metered(Op::Loop { to: drain, cost: 0 }, span);

        let entry = self.new_words(&cells);
        for ((number, block), offset) in (0..).zip(blocks).zip(offsets) {
            self.out.place(block.schedule);
            self.clear(entry);
            self.out.increment(scheduled);
            let head = [block.due, block.at_end, scheduled, self.out.int(number)];
            (entry.reg..).zip(head).for_each(|(dst, src)| self.out.copy(dst, src));
            let captured = block.captured.iter().flat_map(|value| value.words().regs());
            (entry.reg + offset..).zip(captured).for_each(|(dst, src)| self.out.copy(dst, src));
            let outer = std::mem::replace(&mut self.context, block.context);
            self.update(
                queue,
                Operation::QueuePush(
                    layout,
                    vec![(crate::runtime::Layouts::INT, false); KEY_WORDS as usize],
                ),
                &[entry],
                block.span,
            );
            self.context = outer;
            self.out.jump(block.resume);
        }
        self.out.place(idle);
        self.out.jump_unless_is(phase, 0, tick_end);
        self.out.jump(tick_start);
        self.out.place(tick_end);
    }

    pub(super) fn after(&mut self, delay: &'s Expr, body: &'s [Effect], span: Span) {
        let (Some(timeline), Some(rule)) = (&self.timeline, self.context.rule) else {
            unreachable!("the checker allows `after` only in a timeline's rules")
        };
        let (depth, stages, next_block) = (timeline.depth, timeline.stages, timeline.next_block);
        let (wait, zero) = (self.expr(delay), self.out.int(0));
        let past = self.failure(
            delay.span,
            Failure::Argument("`after` cannot go back in time"),
            vec![wait.of(delay)],
        );
        self.out.jump_if(Relation::Less, wait.reg, zero, past);
        let [schedule, resume, entry, never] = [(); 4].map(|()| self.out.label());
        // What is due past the last Int never runs, like anything due past the timeline's end.
        let due = self.speculate(never, |this| {
            this.int_arithmetic(Arithmetic::Add, this.now, wait.reg, span, Vec::new())
        });
        self.trace(span, |_| Trace::Control(Control::Scheduled { due }));
        let at_end = self.out.compute(|dst| Op::Test {
            relation: Relation::Equal,
            dst,
            a: wait.reg,
            b: zero,
        });
        let (mark, context) = (self.names.mark(), self.context.clone());
        let captured = self.capture(body, self.loops[depth].mark);
        self.out.jump(schedule);

        // The block runs between ticks, outside every loop and stage of the timeline.
        self.out.place(entry);
        let (inner_loops, inner_stages) =
            (self.loops.split_off(depth + 1), self.stages.split_off(stages + 1));
        let mark_of_timeline = self.loops[depth].mark;
        let names = &self.names;
        Arc::make_mut(&mut self.context)
            .items
            .retain(|witness| names.is_bound_before(witness.var, mark_of_timeline));
        self.fire(rule, body, true);
        self.out.jump(next_block);
        self.loops.extend(inner_loops);
        self.stages.extend(inner_stages);
        self.context = context.clone();
        self.names.unbind_to(mark);

        self.out.place(resume);
        self.out.place(never);
        let block = Block { schedule, resume, entry, due, at_end, captured, context, span };
        if let Some(timeline) = &mut self.timeline {
            timeline.blocks.push(block);
        }
    }

    /// Binds anew, to registers that it gives, the names in `body` that were declared since `mark`.
    fn capture(&mut self, body: &[Effect], mark: usize) -> Vec<Val> {
        let nodes = || body.iter().map(Node::Effect);
        let from_outside = |var| self.facts.lineage(var).find(|&var| self.names.get(var).is_some());
        let written: Vec<_> =
            self.facts.targets(nodes()).into_iter().filter_map(from_outside).collect();
        let mut names: Vec<VarId> = self.facts.reads_of(nodes(), &[]).vars.into_iter().collect();
        names
            .retain(|&var| self.names.get(var).is_some() && !self.names.is_bound_before(var, mark));
        names.sort_unstable();
        let mut captured = Vec::new();
        for var in names {
            let mut keep = |this: &mut Self, value: Val| {
                let copy = this.duplicate(value.lent());
                captured.push(this.own(copy));
                copy
            };
            let binding = match self.names.of(var) {
                Binding::Place(place) if written.contains(&var) => {
                    let mut place = Rc::unwrap_or_clone(place);
                    place.map_keys(&mut |key| keep(self, key));
                    Binding::Place(Rc::new(place))
                }
                binding => {
                    let value = self.read(var);
                    let value = keep(self, value);
                    match self.position_of(var, &binding) {
                        Some(position) => {
                            let [list, index] = position.map(|reg| keep(self, Val::word(reg)).reg);
                            Binding::Item { value, list, index }
                        }
                        None => Binding::Value(value),
                    }
                }
            };
            self.names.bind(var, binding);
        }
        captured
    }

    /// The list and index of a name whose neighbours are looked at.
    fn position_of(&mut self, var: VarId, binding: &Binding) -> Option<[Reg; 2]> {
        match binding {
            _ if !self.neighboured.contains(&var) => None,
            Binding::Item { list, index, .. } => Some([*list, *index]),
            Binding::Place(place) => {
                let super::place::Way::Item { index, .. } = place.steps.last()?.way else {
                    return None;
                };
                let holder = place.parent();
                let at = self.locate(&holder, super::place::Purpose::Read, None);
                Some([self.load(at, &holder.ty).reg, index])
            }
            Binding::Value(_) => None,
        }
    }
}
