//! Events: their queue, and the loop that offers each to its handlers when a firing has ended.
//!
//! That loop stands in the main function, so a handler can draw and choose like any rule. It holds
//! only the handlers that the firing can reach, and is written out at each rule while the script's
//! allowance lasts. The later rules share one: see `shared_handlers`.

use std::collections::BTreeMap;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Lowerer;
use super::after::overlay;
use super::kept_queues::CascadeEntry;
use super::shared_handlers::Regions;
use super::site::Circumstances;
use super::value::{Home, Location, Val};
use crate::check::tree::{
    Arithmetic, Cascade, Cascades, Expr, Handler, HandlerId, Node, Pattern, PatternKind, RuleId,
    Script, Trigger, Variant,
};
use crate::runtime::{Cell, LayoutId, Operation};
use crate::source::Span;
use crate::ssa::{Block, Class, Condition, KeptId, Kind, Miss, Op, Trace, Value};
use crate::types::{EnumId, Type};

/// In nodes: the copies of handlers may come to this much, and so many times the script's size.
const FREE_COPIES: usize = 4_000;
const COPIES_FOR_A_NODE: usize = 4;

/// A long cascade lets go of the events that it has offered, once there are more than this.
const MAX_OFFERED: i64 = 64;

pub struct Events {
    queue: Option<Rc<Queue>>,
    /// The one that the firing at hand belongs to.
    pub cascade: Option<Rc<Cascade>>,
    /// The entry that is being offered, and the variants that it can be.
    offered: (Val, Vec<Variant>),
    allowance: usize,
    /// The handlers that can keep one another going.
    cyclic: FxHashSet<RuleId>,
    pub regions: Regions,
}

/// An entry is a number for the event's variant, or 0 for none, and then the event's fields.
pub struct Queue {
    pub cells: Vec<Cell>,
    pub layout: LayoutId,
    /// By enum: the number of its first variant, and where in an entry each of its values goes.
    pub enums: FxHashMap<EnumId, (i64, Vec<u32>)>,
    /// The first entry is kept in variables, so that one event at a time touches no memory.
    pub front: Home,
    /// The others, from the index `next` on. It is emptied when the last has been taken.
    pub rest: Home,
    pub next: Home,
    /// The block at which the firing that started the cascade goes on, or 0 if it just ended.
    pub way_out: Home,
    /// For a rule with `each`. They all have the same, so that few variables outlive a shared loop.
    has_fired: Home,
}

/// A jump back for the next event. Steps are paid there, so variants share one only if their
/// handlers are of about one size: an event pays nothing for those of others.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Latch {
    size: usize,
    /// The rule that is named if a limit is reached there.
    cyclic: Option<RuleId>,
}

impl Queue {
    fn number(&self, (id, ordinal): Variant) -> i64 {
        self.enums[&id].0 + ordinal as i64
    }
}

impl Events {
    /// A function that runs a script has a queue of its own.
    pub fn forget_queue(&mut self) {
        self.queue = None;
    }

    pub fn new(script: &Script, cascades: &Cascades) -> Self {
        let (handlers, mut size) = (cascades.handlers(), 0);
        if !handlers.is_empty() {
            script.all_steps().for_each(|step| Node::Step(step).walk(&mut |_| size += 1));
            size += handlers.iter().map(|handler| handler.size).sum::<usize>();
        }
        let cyclic = cascades.in_cycles((0..handlers.len()).map(HandlerId).collect());
        Self {
            queue: None,
            cascade: None,
            offered: Default::default(),
            allowance: FREE_COPIES + COPIES_FOR_A_NODE * size,
            cyclic: cyclic.into_iter().map(|id| cascades[id].rule.id).collect(),
            regions: Regions::default(),
        }
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn queue(&mut self) -> Rc<Queue> {
        if let Some(queue) = &self.events.queue {
            return queue.clone();
        }
        let cascades = self.scope.summaries.cascades.clone();
        let mut heard = Vec::from_iter(cascades.handlers().iter().map(|it| it.hears[0].0));
        heard.sort_unstable_by_key(|id| id.0);
        heard.dedup();
        let fields = |&id: &EnumId| {
            self.cells(&Type::Enum(id))[1..].iter().filter_map(|&cell| Kind::of(cell)).collect()
        };
        let (cells, offsets) = overlay(1, heard.iter().map(fields));
        let firsts = heard.iter().scan(1, |next, &id| {
            let count = self.script.types[id].variants.len() as i64;
            Some(std::mem::replace(next, *next + count))
        });
        let enums = heard.iter().copied().zip(firsts.zip(offsets)).collect();
        let layout = self.module.layouts_mut().intern(cells.clone());
        let (front, rest) = (self.local(&cells, None), self.local(&[Cell::List(layout)], None));
        let [next, way_out, has_fired] = [(); 3].map(|()| self.local(&[Cell::Int], None));
        let queue = Queue { cells, layout, enums, front, rest, next, way_out, has_fired };
        self.events.queue.insert(Rc::new(queue)).clone()
    }

    /// A variable that is 0 until a rule with `each` fires.
    pub(super) fn has_fired(&mut self, rule: RuleId) -> Home {
        if self.scope.summaries.cascades.of_rule(rule).is_none() {
            return self.flag(0);
        }
        let has_fired = self.queue().has_fired;
        self.set(has_fired, 0);
        has_fired
    }

    /// Starts a firing whose events are offered when it ends.
    pub(super) fn start_cascade(&mut self) {
        let queue = self.queue();
        self.clear_in(self.out.block(), queue.front, &queue.cells);
        self.set(queue.next, 0);
    }

    /// Notes where the run is to go on once the events have been offered, if not straight on.
    pub(super) fn note_way_out(&mut self, target: Option<Block>) {
        let way_out = self.queue().way_out;
        self.set(way_out, target.map_or(0, |block| block.0.into()));
    }

    pub(super) fn take_way_out(&mut self, targets: impl IntoIterator<Item = Block>) {
        let way_out = self.queue().way_out;
        targets.into_iter().for_each(|to| self.jump_if_holds(way_out, to.0.into(), to));
    }

    pub(super) fn emit(&mut self, event: &'s Expr, span: Span) {
        let (value, variants) = (self.expr(event), self.scope.summaries.cascades.variants(event));
        let cascade = self.events.cascade.as_ref();
        let heard = variants.iter().find(|&it| cascade.is_some_and(|c| c.heard.contains(it)));
        self.trace(span, |shown| Trace::Emitted {
            event: shown.typed(&value, &event.ty),
            is_queued: heard.is_some(),
        });
        let Some((id, _)) = heard else { return };
        self.note_cyclic_emit();
        let (queue, [behind, done]) = (self.queue(), [(); 2].map(|()| self.out.label()));
        let (first, offsets) = &queue.enums[id];
        let mut entry = self.each_part(&queue.cells, |this, _, kind| this.out.function.zero(kind));
        entry.set_part(0, &self.out.offset(value.first(), *first as i32).into());
        for (&part, &at) in value.values()[1..].iter().zip(offsets) {
            entry.set_part(at, &self.val_of(&[part]));
        }
        let waiting = self.get(queue.front).first();
        self.out.jump_unless_is(waiting, 0, behind);
        self.assign(queue.front, &entry);
        self.out.jump(done);
        self.out.place(behind);
        self.update(queue.rest, Op::Push, &entry, span);
        self.out.place(done);
    }

    /// The slots that tell which rules keep a cascade going, should it reach a limit.
    fn cycle_slots(&mut self, rule: RuleId) -> Option<Home> {
        // They would tell apart the states of a walk that go on alike.
        if self.flavour.is_walked
            || self.flavour.aim.is_some()
            || !self.events.cyclic.contains(&rule)
        {
            return None;
        }
        if self.module.interface.cycle.width == 0 {
            let cells = vec![Cell::Int; 1 + self.scope.summaries.cascades.handlers().len()];
            self.module.interface.cycle = self.module.new_slots(&cells, Class::Pinned);
        }
        Some(Home::in_frame(self.module.interface.cycle))
    }

    fn note_cyclic_emit(&mut self) {
        let is_delayed = self.firing.as_ref().is_some_and(|firing| firing.is_delayed);
        if let Some(rule) = self.circumstances.rule.filter(|_| !is_delayed)
            && let Some(handler) = self.scope.summaries.cascades.handler_of(rule)
            && let Some(slots) = self.cycle_slots(rule)
        {
            self.increment(slots.part(0, 1));
            let count = self.get(slots.part(0, 1));
            self.assign(slots.part(1 + handler.0 as u32, 1), &count);
        }
    }

    /// Offers the events of a rule's firing, here or in the loop that its stage shares.
    pub(super) fn offer_events_of_rule(
        &mut self,
        cascade: &Rc<Cascade>,
        entry: Option<CascadeEntry>,
        span: Span,
    ) -> Option<KeptId> {
        // A save says which firing a pause belongs to, so such a loop serves only one.
        if entry.is_some() {
            return self.offer_kept_events(cascade, entry, span);
        }
        let cascades = &self.scope.summaries.cascades;
        let size = cascade.handlers.keys().map(|&id| cascades[id].size).sum();
        match self.events.allowance.checked_sub(size).filter(|_| !self.flavour.keeps_calls) {
            Some(left) => {
                self.events.allowance = left;
                self.offer_events(cascade, span);
            }
            None => self.visit_shared_handlers(cascade, span),
        }
        None
    }

    /// Offers each event in the queue to the handlers that hear it, until there is none.
    pub(super) fn offer_events(&mut self, cascade: &Rc<Cascade>, span: Span) {
        self.offer_kept_events(cascade, None, span);
    }

    /// With an entry, it gives the queue's part of a save.
    pub(super) fn offer_kept_events(
        &mut self,
        cascade: &Rc<Cascade>,
        entry: Option<CascadeEntry>,
        span: Span,
    ) -> Option<KeptId> {
        self.keeping(|this| {
            let kept = entry.map(|entry| (this.enter_cascade(&entry), entry));
            this.on_the_way(kept.is_some(), |this| this.event_loop(cascade, kept.as_ref(), span));
            kept.map(|(id, _)| id)
        })
    }

    fn event_loop(
        &mut self,
        cascade: &Rc<Cascade>,
        kept: Option<&(KeptId, CascadeEntry)>,
        span: Span,
    ) {
        let (cascades, queue) = (self.scope.summaries.cascades.clone(), self.queue());
        let (outer, done) = (self.circumstances.clone(), self.out.label());
        let outer_cascade = self.events.cascade.replace(cascade.clone());
        self.enter_loop(Rc::new(self.scope.writes_of_handlers(cascade)));
        self.circumstances.witnesses.truncate(self.stages.last().map_or(0, |it| it.witnesses));
        let header = self.out.here();
        let entry = self.take_event(&queue, done, span);
        kept.into_iter().for_each(|(id, way_in)| self.tell_events(*id, way_in, &entry));

        // Each chain is written once. An event goes from one that hears it straight to the next.
        let handlers = Vec::from_iter(cascade.handlers.keys().map(|&id| &cascades[id]));
        let (mut routes, mut latches) = (BTreeMap::new(), BTreeMap::new());
        for (variant, latch) in self.latches(cascade, &handlers) {
            routes.insert(variant, *latches.entry(latch).or_insert_with(|| self.out.label()));
        }
        let mut chains = Vec::new();
        for chain in handlers.chunk_by(|a, b| a.chain == b.chain).rev() {
            let (start, mut onward) = (self.out.label(), BTreeMap::new());
            for &variant in chain.iter().flat_map(|handler| &handler.hears) {
                if let Some(next) = routes.get_mut(&variant) {
                    onward.entry(variant).or_insert_with(|| std::mem::replace(next, start));
                }
            }
            chains.push((chain, start, onward));
        }
        let unheard = *latches.entry(Latch::default()).or_insert_with(|| self.out.label());
        self.route(entry.first(), routes, unheard);
        let own = self.circumstances.clone();
        for (chain, start, mut onward) in chains.into_iter().rev() {
            self.out.place(start);
            let witnesses = chain[0].depth.checked_sub(1).map_or(0, |at| self.stages[at].witnesses);
            self.circumstances.witnesses = outer.witnesses[..witnesses].to_vec();
            self.events.offered = (entry.clone(), onward.keys().copied().collect());
            self.chain_of_rules(&Vec::from_iter(chain.iter().map(|handler| handler.rule)));
            let otherwise = onward.pop_last().map_or(unheard, |(_, next)| next);
            self.route(entry.first(), onward, otherwise);
        }
        for (Latch { cyclic, .. }, block) in latches {
            self.out.place(block);
            self.circumstances = Circumstances { rule: cyclic.or(own.rule), ..own.clone() };
            self.loop_back(header, cyclic.map_or(span, |rule| self.script[rule].span));
        }
        self.leave_loop();
        (self.circumstances, self.events.cascade) = (outer, outer_cascade);
        self.out.place(done);
        if let Some(slots) = handlers.iter().find_map(|it| self.cycle_slots(it.rule.id)) {
            self.set(slots.part(0, 1), 0);
        }
    }

    fn latches(&self, cascade: &Cascade, handlers: &[&Handler]) -> BTreeMap<Variant, Latch> {
        let mut latches = BTreeMap::<_, Latch>::new();
        for handler in handlers {
            let cyclic = self.events.cyclic.get(&handler.rule.id).copied();
            for variant in handler.hears.iter().filter(|it| cascade.heard.contains(it)) {
                let latch = latches.entry(*variant).or_default();
                (latch.size, latch.cyclic) = (latch.size + handler.size, latch.cyclic.or(cyclic));
            }
        }
        latches.values_mut().for_each(|latch| latch.size = latch.size.next_power_of_two());
        latches
    }

    /// Goes on at the block for the variant that has this number.
    fn route(&mut self, number: Value, routes: BTreeMap<Variant, Block>, otherwise: Block) {
        let queue = self.queue();
        for (variant, to) in routes.into_iter().filter(|&(_, to)| to != otherwise) {
            self.out.jump_if_is(number, queue.number(variant), to);
        }
        self.out.jump(otherwise);
    }

    /// Takes the first entry out of the queue. If there is none, it goes on at `empty`.
    fn take_event(&mut self, queue: &Queue, empty: Block, span: Span) -> Val {
        let (entry, [last, taken]) = (self.get(queue.front), [(); 2].map(|()| self.out.label()));
        self.out.jump_if_is(entry.first(), 0, empty);
        self.trace(span, |_| Trace::Offered);
        let (rest, index) = (self.get(queue.rest).first(), self.get(queue.next).first());
        let (len, zero) = (self.out.len(rest), self.int(0));
        self.clear_in(self.out.block(), queue.front, &queue.cells);
        self.out.jump_unless_less(index, len, taken);
        let at = Location::item(rest, index, queue.cells.len() as u32);
        let (second, count) = (self.load_cells(&at, &queue.cells), self.out.offset(index, 1));
        self.assign(queue.front, &second);
        self.assign(queue.next, &count.into());
        self.out.branch(Condition::Equal, true, &[count, len], last);
        self.out.jump_unless_within(count, (MAX_OFFERED, i64::MAX), taken);
        let left = self.on_ints(Arithmetic::Subtract, len, count, span);
        self.out.jump_if_less(count, left, taken);
        let offered = Val::joined([&zero, &count.into()]);
        self.update(queue.rest, Op::Apply(Operation::RemoveItems(queue.layout)), &offered, span);
        self.set(queue.next, 0);
        self.out.jump(taken);
        self.out.place(last);
        self.update(queue.rest, Op::Truncate, &zero, span);
        self.set(queue.next, 0);
        self.out.place(taken);
        entry
    }

    /// Goes on with a handler's names bound if the event that is offered fits, and else at `unfired`.
    pub(super) fn hear(&mut self, trigger: &'s Trigger, unfired: Block, explains: bool) {
        let (queue, (entry, variants)) = (self.queue(), self.events.offered.clone());
        let ty @ Type::Enum(id) = &self.script[trigger.event].ty else {
            unreachable!("the checker allows only variants after `on`")
        };
        let (first, offsets) = &queue.enums[id];
        let misfit = if explains { self.out.label() } else { unfired };
        if variants.iter().any(|variant| variant.0 != *id) {
            let last = first + self.script.types[*id].variants.len() as i64 - 1;
            self.out.jump_unless_within(entry.first(), (*first, last), unfired);
        }
        let tag = match variants[..] {
            [(_, ordinal)] => self.out.int(ordinal as i64),
            _ => self.out.offset(entry.first(), -*first as i32),
        };
        let parts = offsets.iter().map(|&at| entry.part(at, 1).first());
        let event = self.val_of(&Vec::from_iter([tag].into_iter().chain(parts)));
        self.scope.bind(trigger.event, super::names::Binding::Value(event.clone()));
        self.circumstances.witnesses.push(trigger.event);
        if explains {
            let start = self.out.label();
            self.out.jump(start);
            self.out.place(misfit);
            self.report_miss(Miss::Pattern, trigger.pattern.span, None);
            self.out.jump(unfired);
            self.out.place(start);
        }
        self.fit(&trigger.pattern, &event, ty, misfit);
        Node::Pattern(&trigger.pattern).walk(&mut |node| {
            if let Node::Pattern(Pattern { kind: PatternKind::Bind(var), .. }) = node
                && !self.circumstances.witnesses.contains(var)
            {
                self.circumstances.witnesses.push(*var);
            }
        });
    }
}
