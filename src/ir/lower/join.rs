//! Kept joins: a `pick` over two sets keeps its matches in a queue, best first, between passes.
//!
//! Each write that adds members notes them, and the next pick pairs them up. A pair one of whose
//! members has left is dropped when it comes to the front.

use super::Lowerer;
use super::collection::Items;
use super::place::Place;
use super::query::Search;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Mode, Node, Query, VarId, VarKind};
use crate::ir::builder::Label;
use crate::ir::{Cache, Op, Reg, Relation, Whereabouts, Witness};
use crate::plan::{Filter, Join, Reads, filters, joined_sets};
use crate::runtime::{Cell, LayoutId, Layouts, Operation};
use crate::source::Span;

/// The queue must be made anew from the sets.
const STALE: i64 = 0;
const KEPT: i64 = 1;
/// Something failed, so the plain reading must meet that failure for itself.
const ABANDONED: i64 = 2;

/// Notes and dropped pairs may outnumber the members by this many before the join starts afresh.
const SLACK: i32 = 64;

#[derive(Clone)]
pub struct KeptJoin {
    query: Span,
    sets: [VarId; 2],
    status: Reg,
    /// By set, the members added since the last pick. One set on both sides has one list.
    added: [Reg; 2],
}

struct Queue {
    handle: Reg,
    entry: LayoutId,
    /// An entry is the sort keys and then the first member, from which the second follows.
    width: u32,
}

impl<'s> Lowerer<'s> {
    /// Gives registers to each query that may become a join, since writes before it must know.
    pub(super) fn find_joins(&mut self) {
        for step in self.script.steps.iter().filter(|_| !self.flavour.plain).collect::<Vec<_>>() {
            Node::Step(step).walk(&mut |node| {
                let Node::Rule(rule) = node else { return };
                let Some((Mode::Pick, query)) = &rule.query else { return };
                let Some([(_, first), (_, second)]) = joined_sets(query) else { return };
                let status = self.out.variable_at(STALE);
                let mut added = [self.new_empty(Cell::List(Layouts::INT)).reg; 2];
                if first != second {
                    added[1] = self.new_empty(Cell::List(Layouts::INT)).reg;
                }
                self.joins.push(KeptJoin {
                    query: query.span,
                    sets: [first, second],
                    status,
                    added,
                });
            });
        }
    }

    pub(super) fn joins_on(&self, place: &Place) -> Vec<KeptJoin> {
        self.joins
            .iter()
            .filter(|join| place.steps.is_empty() && join.sets.contains(&place.root))
            .cloned()
            .collect()
    }

    pub(super) fn note_replaced(&mut self, place: &Place) {
        self.joins_on(place).iter().for_each(|join| self.out.set(join.status, STALE));
    }

    /// Adds to a set that joins read, and notes each member for them. Between two picks few are
    /// added, too few to repay a call.
    pub(super) fn add_to_joined(&mut self, place: &Place, set: Reg, items: &Items, span: Span) {
        let joins = self.joins_on(place);
        let notes = |join: &KeptJoin| join.added[usize::from(join.sets[0] != place.root)];
        let add = |this: &mut Self, member: Val| {
            this.add_or_take_one(set, true, member, span);
            for join in &joins {
                let noted = this.out.label();
                this.out.jump_unless_is(join.status, KEPT, noted);
                this.push(notes(join), &[member], span);
                this.out.place(noted);
            }
        };
        match items {
            Items::Each(members) => members.iter().for_each(|&member| add(self, member)),
            Items::All(list) => self.each_index(list.reg, span, &mut |this, index| {
                let member = this.load_words(Location::item(list.reg, index, 1), &[Cell::Int]);
                add(this, member);
            }),
        }
        for join in &joins {
            let done = self.out.label();
            self.out.jump_unless_is(join.status, KEPT, done);
            let (noted, members) = (self.out.len(notes(join)), self.out.len(set));
            let most = self.out.offset(members, SLACK);
            self.out.jump_if(Relation::AtMost, noted, most, done);
            self.out.set(join.status, STALE);
            self.out.place(done);
        }
    }

    /// The join for a `pick`, and the depth of the loop before which it is forgotten.
    fn plan_join(
        &self,
        query: &'s Query,
        kept: &KeptJoin,
    ) -> Result<(Join<'s>, usize), &'static str> {
        if self.loops.is_empty() {
            return Err("it runs once, so there is nothing to keep");
        }
        let depth = std::cell::Cell::new(0);
        let lasts = |reads: &Reads| {
            let lasting = self.outermost_lasting(reads).filter(|_| self.can_work_ahead(reads));
            lasting.inspect(|&lasting| depth.set(depth.get().max(lasting))).is_some()
        };
        for set in kept.sets.into_iter().filter(|&set| self.script[set].kind != VarKind::State) {
            if !lasts(&Reads { vars: [set].into_iter().collect(), ..Reads::default() }) {
                return Err("one of its sets is made anew on each pass");
            }
        }
        Join::plan(query, &self.facts, &lasts).map(|join| (join, depth.get()))
    }

    /// Goes on with the names of the first match bound, or else at `none`.
    pub(super) fn pick(&mut self, query: &'s Query, search: &Search, none: Label) {
        let Some(kept) = self.joins.iter().find(|join| join.query == query.span).cloned() else {
            return self.first_match(query, search, none);
        };
        let (join, depth) = match self.plan_join(query, &kept) {
            Ok(planned) => planned,
            Err(reason) => {
                self.note_plan(query.span, "pick".into(), "no kept join", reason);
                return self.first_match(query, search, none);
            }
        };
        self.note_plan(
            query.span,
            "pick".into(),
            "kept join",
            "its pairs are kept in order as members come and go",
        );
        let width = query.order.len() as u32 + 1;
        let entry = self.layouts.intern(vec![Cell::Int; width as usize]);
        let [queue, aside] =
            [(); 2].map(|()| Queue { handle: self.out.register(Cell::List(entry)), entry, width });
        for reg in [kept.status, queue.handle, aside.handle] {
            self.out.set_in(self.loops[depth].before, reg, 0);
        }
        let contents = [kept.added, [queue.handle, aside.handle]].concat();
        self.out.code.caches.push(Cache { status: kept.status, contents });
        let sets = kept.sets.map(|set| self.read(set));
        // The two members, and then the carried names.
        let pair = self.new_words(&vec![Cell::Int; 2 + join.carried.len()]).lent();
        let [abandon, front, drop, candidate, misfit, exhausted, picked] =
            [(); 7].map(|()| self.out.label());

        self.out.jump_if_is(kept.status, ABANDONED, abandon);
        let knowns =
            self.speculate(abandon, |this| this.pair_up(query, &join, &kept, sets, &queue));
        self.out.place(front);
        let len = self.out.len(queue.handle);
        self.out.jump_if_is(len, 0, exhausted);
        let at = Location::item(queue.handle, self.out.int(0), width);
        self.scatter(at.part(width - 1, 1), &[pair.part(0, 1)]);
        let second =
            self.speculate(abandon, |this| this.partner(&join, &knowns, 0, pair.reg, query.span));
        self.out.copy(pair.reg + 1, second);
        for (set, member) in sets.into_iter().zip(pair.words().regs()) {
            let is_there = self.has(set.reg, Val::word(member), query.span);
            self.out.jump_if_is(is_there, 0, drop);
        }
        for (&(_, key), offset) in join.carried.iter().zip(2..) {
            self.scatter(at.part(key as u32, 1), &[pair.part(offset, 1)]);
        }
        self.out.jump(candidate);
        self.out.place(misfit);
        let waiting = self.load_words(at, &vec![Cell::Int; width as usize]);
        self.push(aside.handle, &[waiting], query.span);
        self.out.place(drop);
        self.update(
            queue.handle,
            Operation::QueuePop(entry, vec![(Layouts::INT, false); width as usize]),
            &[],
            query.span,
        );
        self.emit_metered(Op::Loop { to: front, cost: 0 }, query.span);

        self.out.place_detour(abandon);
        self.out.set(kept.status, ABANDONED);
        self.pick_plainly(query, &join, pair, none);

        // A pair that the plain reading found passes these again, so only the queue's can misfit.
        self.out.place(candidate);
        let members = [pair.part(0, 1), pair.part(1, 1)];
        let outer = self.context.clone();
        for (source, member) in join.sources.into_iter().zip(members) {
            self.names.bind(source.item, Binding::Value(member));
            let witness = Witness { var: source.item, at: Whereabouts::Registers(member.words()) };
            std::sync::Arc::make_mut(&mut self.context).items.push(witness);
        }
        self.test_pair(query, &join, pair, misfit);
        let inner = std::mem::replace(&mut self.context, outer);
        self.out.jump_if_is(aside.handle, 0, picked);
        self.put_back(&queue, &aside, query.span);
        self.out.jump(picked);
        self.out.place(exhausted);
        self.put_back(&queue, &aside, query.span);
        self.out.jump(none);
        self.out.place(picked);
        self.context = inner;
    }

    /// Binds a pair's other names, and tests it against all but the equality that paired it.
    fn test_pair(&mut self, query: &'s Query, join: &Join<'s>, pair: Val, misfit: Label) {
        for filter in filters(&query.clauses) {
            let carried = |var| join.carried.iter().position(|&(own, _)| own == var);
            if let Filter::Let(var, _) = filter
                && let Some(nth) = carried(var)
            {
                self.names.bind(var, Binding::Value(pair.part(2 + nth as u32, 1)));
            } else if !std::ptr::eq(filter.expr(), join.equality) {
                self.filter(filter, misfit, false);
            }
        }
    }

    fn pick_plainly(&mut self, query: &'s Query, join: &Join<'s>, pair: Val, none: Label) {
        let (outer, notes) = (self.context.clone(), self.out.code.plans.len());
        self.reading(|this| {
            this.first_match(query, &Search { is_witnessed: true, ..Search::reading() }, none);
            let (items, carried) =
                (join.sources.map(|it| it.item), join.carried.iter().map(|it| it.0));
            for (name, dst) in items.into_iter().chain(carried).zip(pair.words().regs()) {
                let value = this.read(name);
                this.out.copy(dst, value.reg);
            }
        });
        self.context = outer;
        self.out.code.plans.truncate(notes);
    }

    /// Returns to the queue the pairs that misfit this time.
    fn put_back(&mut self, queue: &Queue, aside: &Queue, span: Span) {
        self.each_index(aside.handle, span, &mut |this, index| {
            let cells = vec![Cell::Int; aside.width as usize];
            let entry = this.load_words(Location::item(aside.handle, index, aside.width), &cells);
            this.update(
                queue.handle,
                Operation::QueuePush(
                    queue.entry,
                    vec![(Layouts::INT, false); queue.width as usize],
                ),
                &[entry],
                span,
            );
        });
        self.out.set(aside.handle, 0);
    }

    /// The one value that the equality pairs with a member on this side.
    fn partner(
        &mut self,
        join: &Join<'s>,
        knowns: &[(Reg, bool)],
        side: usize,
        member: Reg,
        span: Span,
    ) -> Reg {
        let terms = [knowns, &[(member, join.unknowns[side].negative)]].concat();
        self.balance(join.unknowns[1 - side].negative, &terms, span)
    }

    /// Brings the queue up to date with the members that were added. It gives the equality's other
    /// terms.
    fn pair_up(
        &mut self,
        query: &'s Query,
        join: &Join<'s>,
        kept: &KeptJoin,
        sets: [Val; 2],
        queue: &Queue,
    ) -> Vec<(Reg, bool)> {
        let (span, is_one_set) = (query.span, kept.sets[0] == kept.sets[1]);
        let (afresh, current, is_afresh) =
            (self.out.label(), self.out.label(), self.out.variable_at(0));
        self.out.jump_if_is(kept.status, STALE, afresh);
        // There is at most a pair for each member; the rest are dropped or doubled.
        let (pairs, members) = (self.out.len(queue.handle), self.out.len(sets[0].reg));
        let twice = self.int_arithmetic(Arithmetic::Add, members, members, span, Vec::new());
        let most = self.out.offset(twice, SLACK);
        self.out.jump_if(Relation::AtMost, pairs, most, current);
        self.out.place(afresh);
        self.out.set(queue.handle, 0);
        self.out.set(kept.added[1], 0);
        let members = self.as_list(sets[0], &self.script[kept.sets[0]].ty, span);
        self.out.copy(kept.added[0], members.reg);
        if !is_one_set {
            // The first set's members make every pair, but any member could make the sum overflow.
            let all_small = self.out.compute(|dst| Op::AllSmall { dst, set: sets[1].reg });
            self.fallback
                .into_iter()
                .for_each(|abandon| self.out.jump_if_is(all_small, 0, abandon));
        }
        self.out.set(is_afresh, 1);
        self.out.set(kept.status, KEPT);
        self.out.place(current);
        let knowns = self.small_terms(&join.knowns);
        let lists = if is_one_set { &kept.added[..1] } else { &kept.added };
        for (list_side, &added) in lists.iter().enumerate() {
            let sides =
                if is_one_set && !join.is_symmetric { 0..2 } else { list_side..list_side + 1 };
            self.each_index(added, span, &mut |this, index| {
                let member = this.load_words(Location::item(added, index, 1), &[Cell::Int]).reg;
                this.small(member);
                for side in sides.clone() {
                    let (unpaired, mut pair) = (this.out.label(), [member; 2]);
                    if side != list_side {
                        this.out.jump_if_is(is_afresh, 1, unpaired);
                    }
                    pair[1 - side] = this.partner(join, &knowns, side, member, span);
                    if join.is_symmetric {
                        this.skip_second_way(pair, is_afresh, unpaired);
                    }
                    let is_there = this.has(sets[1 - side].reg, Val::word(pair[1 - side]), span);
                    this.out.jump_if_is(is_there, 0, unpaired);
                    if let (true, [a, b]) = (join.is_symmetric, pair) {
                        pair[0] = this.out.compute(|dst| Op::Min { dst, a, b });
                        pair[1] = this.out.compute(|dst| Op::Max { dst, a, b });
                    }
                    this.enqueue(query, join, pair, queue, unpaired);
                    this.out.place(unpaired);
                }
            });
            self.empty_in_place(added, span);
        }
        knowns
    }

    /// When every member is paired up afresh, the smaller of two has already made their pair.
    fn skip_second_way(&mut self, [member, partner]: [Reg; 2], is_afresh: Reg, skip: Label) {
        let wanted = self.out.label();
        self.out.jump_if_is(is_afresh, 0, wanted);
        self.out.jump_if(Relation::Less, partner, member, skip);
        self.out.place(wanted);
    }

    fn empty_in_place(&mut self, list: Reg, span: Span) {
        self.emit_metered(Op::Unshare { handle: list }, span);
        let src = self.out.int(0);
        self.out.emit(Op::Store { src, base: list, offset: 0 });
    }

    fn enqueue(
        &mut self,
        query: &'s Query,
        join: &Join<'s>,
        pair: [Reg; 2],
        queue: &Queue,
        misfit: Label,
    ) {
        self.scoped(|this| {
            for (source, member) in join.sources.into_iter().zip(pair) {
                this.names.bind(source.item, Binding::Value(Val::word(member)));
            }
            join.lasting.iter().for_each(|&filter| this.filter(filter, misfit, false));
            let mut parts = Vec::new();
            for key in &query.order {
                let value = this.expr(&key.value);
                parts.push(if key.descending {
                    this.negate(value, &key.value, key.value.span)
                } else {
                    value
                });
            }
            parts.push(Val::word(pair[0]));
            let entry = this.gather(&parts);
            this.update(
                queue.handle,
                Operation::QueuePush(
                    queue.entry,
                    vec![(Layouts::INT, false); queue.width as usize],
                ),
                &[entry],
                query.span,
            );
        });
    }
}
