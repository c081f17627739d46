//! Kept joins: a `pick` over two sets keeps its matches in a queue, best first, between passes.
//!
//! Each write that adds members notes them, and the next pick pairs them up: by a lookup in the
//! other set, or in an index of it by its side of the equality. A pair one of whose members has left
//! is dropped when it comes to the front.

use super::Lowerer;
use super::collection::Items;
use super::place::Place;
use super::query::Search;
use super::value::{Home, Location, Val};
use crate::check::tree::{Arithmetic, Mode, Node, Query, SortKey, Step, VarId};
use crate::plan::{Join, filters, joined_sets};
use crate::runtime::{Cell, LayoutId, Operation};
use crate::source::Span;
use crate::ssa::{Block, Field, Kind, Op, Value};
use crate::types::Type;

/// The queue must be made anew from the sets.
const STALE: i64 = 0;
const KEPT: i64 = 1;
/// Something failed, or there are too many pairs to keep, so the plain reading takes over.
const ABANDONED: i64 = 2;

/// What is out of date may outnumber the members by this many before the join starts afresh.
const SLACK: i32 = 64;

/// With more pairs than this for each member, keeping them would take too much memory.
const MAX_PAIRS: i64 = 32;

#[derive(Clone)]
pub struct KeptJoin {
    query: Span,
    sets: [VarId; 2],
    status: Home,
    /// By set, the members added since the last pick. One set on both sides has one list.
    added: [Home; 2],
}

/// A join as one `pick` works on it.
struct Pairing<'s> {
    query: &'s Query,
    join: Join<'s>,
    kept: KeptJoin,
    sets: [Value; 2],
    /// An entry is the sort keys and then the two members.
    queue: Home,
    entry: LayoutId,
    order: Vec<(LayoutId, bool)>,
    /// By side, where its term is not just the member: a map from each value to its members.
    indexes: [Option<Home>; 2],
    /// How many entries the queue and the indexes may have before they are made anew.
    room: Home,
}

impl<'s> Lowerer<'s> {
    /// Gives variables to each query that may become a join, since writes before it must know.
    pub(super) fn find_joins(&mut self, steps: &[Step]) {
        let script = self.script;
        for step in steps.iter().filter(|_| !self.flavour.plain).collect::<Vec<_>>() {
            Node::Step(step).walk(&mut |node| {
                let Node::Rule(rule) = node else { return };
                // An `on` rule may be written out more than once, and one join cannot serve them all.
                let (Some((Mode::Pick, query)), None) = (&rule.query, rule.trigger()) else {
                    return;
                };
                let Some(sides) = joined_sets(query) else { return };
                let [first, second] =
                    sides.map(|(source, _)| Cell::List(self.layout(&script[source.item].ty)));
                let [status, first, second] = [Cell::Int, first, second].map(|cell| {
                    let home = self.plan_variable(cell);
                    self.clear_in(self.out.block(), home, &[cell]);
                    home
                });
                let sets = sides.map(|(_, set)| set);
                let added = [first, if sets[0] == sets[1] { first } else { second }];
                self.joins.push(KeptJoin { query: query.span, sets, status, added });
            });
        }
    }

    fn joins_on(&self, place: &Place) -> Vec<KeptJoin> {
        let reads_it = |join: &&KeptJoin| place.steps.is_empty() && join.sets.contains(&place.root);
        self.joins.iter().filter(reads_it).cloned().collect()
    }

    pub(super) fn note_replaced(&mut self, place: &Place) {
        self.joins_on(place).iter().for_each(|join| self.set(join.status, STALE));
    }

    /// Tells the joins that read a set what has been added to it.
    pub(super) fn note_added(&mut self, place: &Place, items: &Items, span: Span) {
        for join in self.joins_on(place) {
            let (notes, done) =
                (join.added[usize::from(join.sets[0] != place.root)], self.out.label());
            let status = self.get(join.status).first();
            self.out.jump_unless_is(status, KEPT, done);
            let earlier = self.take(notes).first();
            let noted = self.add_or_take(earlier, Arithmetic::Add, items, span);
            let (count, set) = (self.out.len(noted), self.get(place.home).first());
            self.assign(notes, &noted.into());
            let members = self.out.len(set);
            let most = self.out.offset(members, SLACK);
            self.out.jump_if_less(count, most, done);
            self.set(join.status, STALE);
            self.out.place(done);
        }
    }

    /// Goes on with the names of the first match bound, or else at `none`.
    pub(super) fn pick(&mut self, query: &'s Query, search: &Search, none: Block) {
        let Some(kept) = self.joins.iter().find(|join| join.query == query.span).cloned() else {
            return self.first_match(query, search, none);
        };
        let join = match self.scope.plan_join(query) {
            Ok(join) => join,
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
        let (pairing, [abandon, picked]) =
            (self.pairing(query, join, kept), [(); 2].map(|()| self.out.label()));
        self.jump_if_holds(pairing.kept.status, ABANDONED, abandon);
        self.speculate(abandon, |this| this.pair_up(&pairing, abandon));
        let names = self.scoped(|this| {
            let mark = this.scope.mark();
            this.best_pair(&pairing, none);
            let bound = this.scope.bound_since(mark).into_iter();
            Vec::from_iter(bound.map(|var| {
                let value = this.read(var);
                (var, this.variable(&value))
            }))
        });
        self.out.jump(picked);

        self.out.place(abandon);
        self.set(pairing.kept.status, ABANDONED);
        let (witnesses, notes) = (self.circumstances.witnesses.len(), self.module.notes.len());
        self.scoped(|this| {
            this.first_match(query, search, none);
            for &(var, home) in &names {
                let value = this.read(var);
                this.assign(home, &value);
            }
        });
        self.module.notes.truncate(notes);
        self.circumstances.witnesses.truncate(witnesses);

        self.out.place(picked);
        for (var, home) in names {
            let value = self.get(home);
            self.bind(var, value);
        }
        self.circumstances
            .witnesses
            .extend(pairing.join.sources.iter().flat_map(|source| &source.names));
    }

    fn pairing(&mut self, query: &'s Query, join: Join<'s>, kept: KeptJoin) -> Pairing<'s> {
        let members = join.sources.map(|source| &self.script[source.item].ty);
        let keys = query.order.iter().map(|key| (&key.value.ty, key.descending));
        let keys: Vec<_> = keys.chain(members.map(|ty| (ty, false))).collect();
        let cells = keys.iter().flat_map(|(ty, _)| self.cells(ty)).collect();
        let entry = self.module.layouts_mut().intern(cells);
        let order = keys
            .into_iter()
            .map(|(ty, descends)| (self.layout(ty), descends && !self.is_all_ints(ty)))
            .collect();
        let [queue, room] =
            [Cell::List(entry), Cell::Int].map(|cell| self.lasting(join.depth, cell));
        self.clear_in(self.preheaders[join.depth], kept.status, &[Cell::Int]);
        let indexes = [0, 1].map(|side| {
            let index =
                Type::map(join.unknowns[side].value.ty.clone(), Type::list(members[side].clone()));
            let cell = (!join.is_direct[side]).then(|| self.cell(&index))?;
            Some(self.lasting(join.depth, cell))
        });
        let contents =
            kept.added.into_iter().chain([queue, room]).chain(indexes.into_iter().flatten());
        self.note_cache(kept.status, &Vec::from_iter(contents));
        let sets = kept.sets.map(|set| self.read(set).first());
        Pairing { query, join, kept, sets, queue, entry, order, indexes, room }
    }

    /// Goes on with the names of the first pair that passes every clause bound, or else at `none`.
    fn best_pair(&mut self, pairing: &Pairing<'s>, none: Block) {
        let Pairing { query, join, queue, entry, .. } = pairing;
        let (span, cells) = (query.span, self.module.layouts().cells(*entry).to_vec());
        let aside = self.local(&[Cell::List(*entry)], None);
        self.clear_in(self.out.block(), aside, &[Cell::List(*entry)]);
        let (front, [misfit, drop, exhausted, fits]) =
            (self.out.here(), [(); 4].map(|()| self.out.label()));
        let (pairs, zero) = (self.get(*queue).first(), self.out.int(0));
        self.last_rank(pairs, exhausted);
        let (first, mut end) = (
            self.load_cells(&Location::item(pairs, zero, cells.len() as u32), &cells),
            cells.len() as u32,
        );
        for (source, set) in join.sources.into_iter().zip(pairing.sets).rev() {
            let width = self.width(&self.script[source.item].ty);
            end -= width;
            let is_there = self.has(set, &first.part(end, width), span);
            self.out.jump_if_is(is_there, 0, drop);
            self.bind(source.item, first.part(end, width));
        }
        let others = filters(&query.clauses)
            .into_iter()
            .filter(|it| !std::ptr::eq(it.expr(), join.equality));
        others.for_each(|filter| self.filter(filter, misfit, false));
        self.out.jump(fits);
        self.out.place(misfit);
        self.update(aside, Op::Push, &first, span);
        self.out.place(drop);
        self.update(
            *queue,
            Op::Apply(Operation::QueuePop(*entry, pairing.order.clone())),
            &Val::default(),
            span,
        );
        self.loop_back(front, span);
        // The pairs that misfit this time go back in the queue.
        for label in [exhausted, fits] {
            self.out.enter(label);
            let waiting = self.get(aside).first();
            self.each_rank(waiting, span, &mut |this, index| {
                let pair =
                    this.load_cells(&Location::item(waiting, index, cells.len() as u32), &cells);
                this.enqueue(pairing, &pair);
            });
            if label == exhausted {
                self.out.jump(none);
            }
        }
    }

    fn is_all_ints(&mut self, ty: &Type) -> bool {
        self.cells(ty).iter().all(|&cell| cell == Cell::Int)
    }

    /// Ints that descend are kept as their complements, since the queue is quickest when all ascend.
    fn queue_key(&mut self, key: &'s SortKey) -> Val {
        let mut value = self.expr(&key.value);
        if key.descending && self.is_all_ints(&key.value.ty) {
            let ones = self.out.int(-1);
            for word in value.values_mut() {
                *word = self.out.compute(Op::Int(Arithmetic::Subtract), &[ones, *word], Kind::Int);
            }
        }
        value
    }

    fn enqueue(&mut self, pairing: &Pairing<'s>, entry: &Val) {
        let push = Op::Apply(Operation::QueuePush(pairing.entry, pairing.order.clone()));
        self.update(pairing.queue, push, entry, pairing.query.span);
    }

    /// Brings the queue up to date with the members that were added.
    fn pair_up(&mut self, pairing: &Pairing<'s>, abandon: Block) {
        let Pairing { kept, sets, queue, room, .. } = pairing;
        let (span, [afresh, current, done]) =
            (pairing.query.span, [(); 3].map(|()| self.out.label()));
        let is_afresh = self.flag(0);
        self.jump_if_holds(kept.status, STALE, afresh);
        let (pairs, room_left) = (self.len_of(*queue), self.get(*room).first());
        let sizes = sets.map(|set| self.out.len(set));
        let members = self.on_ints(Arithmetic::Add, sizes[0], sizes[1], span);
        let most = self.on_ints(Arithmetic::Add, room_left, members, span);
        self.out.jump_if_less(pairs, most, current);
        self.out.place(afresh);
        for home in pairing.indexes.into_iter().flatten().chain([*queue]) {
            let old = self.get(home).first();
            self.clear_in(self.out.block(), home, &[self.cell_of(old)]);
        }
        let distinct = 1 + usize::from(kept.sets[0] != kept.sets[1]);
        for (side, &set) in sets.iter().enumerate().take(distinct) {
            let all = self.as_list(set.into(), &self.script[kept.sets[side]].ty, span);
            self.assign(kept.added[side], &all);
        }
        self.set(is_afresh, 1);
        self.set(kept.status, KEPT);
        self.out.place(current);
        let knowns = self.small_terms(&pairing.join.knowns);
        for side in [1, 0] {
            let added = self.get(kept.added[side]).first();
            self.each_rank(added, span, &mut |this, index| {
                let (at, next) = (this.item_at(added.into(), index, span), this.out.label());
                let member = this.load(&at, &this.script[pairing.join.sources[side].item].ty);
                let key = this.enter_member(pairing, side, &member, &knowns);
                if side == 1 {
                    // The first side's members are about to make every pair.
                    this.jump_if_holds(is_afresh, 1, next);
                }
                this.each_partner(pairing, side, &member, &key, abandon);
                this.out.place(next);
            });
        }
        for notes in &kept.added[..1 + usize::from(kept.sets[0] != kept.sets[1])] {
            let zero = self.int(0);
            self.update(*notes, Op::Truncate, &zero, span);
        }
        self.jump_if_holds(is_afresh, 0, done);
        let pairs = self.len_of(*queue);
        let twice = self.on_ints(Arithmetic::Add, pairs, pairs, span);
        let spare = self.out.offset(twice, SLACK);
        self.assign(*room, &spare.into());
        self.out.place(done);
    }

    fn len_of(&mut self, home: Home) -> Value {
        let collection = self.get(home).first();
        self.out.len(collection)
    }

    /// Adds a member to its side's index, and gives what the other side's term must be to match it.
    fn enter_member(
        &mut self,
        pairing: &Pairing<'s>,
        side: usize,
        member: &Val,
        knowns: &[(Value, bool)],
    ) -> Val {
        let (join, span) = (&pairing.join, pairing.query.span);
        let term = self.scoped(|this| {
            this.bind(join.sources[side].item, member.clone());
            this.expr(join.unknowns[side].value)
        });
        if let Some(index) = pairing.indexes[side] {
            let (map, none) = (
                self.take(index),
                self.zeros(&Type::list(self.script[join.sources[side].item].ty.clone())),
            );
            let (cell, list_cell) = (self.cell_of(map.first()), self.cell_of(none.first()));
            let (args, field) = (
                Val::joined([&map, &term, &none]).values(),
                Field { stride: 1, offset: term.width() },
            );
            let entry = self
                .perform(Op::Apply(Operation::Entry(cell)), &args, &[cell, Cell::Int], span, &[])
                .values();
            let opened =
                self.perform(Op::Open(field), &entry, &[cell, list_cell], span, &[]).values();
            let members = self.changed(Op::Push, opened[1], member, span);
            let map = self.changed(
                Op::Store(field),
                opened[0],
                &Val::joined(&[entry[1].into(), members.into()]),
                span,
            );
            self.assign(index, &map.into());
            let room = self.get(pairing.room).first();
            let room = self.out.offset(room, -1);
            self.assign(pairing.room, &room.into());
        }
        if !join.has_sum {
            return term;
        }
        let terms = [knowns, &[(self.small(term.first()), join.unknowns[side].negative)]].concat();
        self.balance(join.unknowns[1 - side].negative, &terms, span).into()
    }

    /// Queues the pairs of a member with those of the other side whose term is `key`.
    fn each_partner(
        &mut self,
        pairing: &Pairing<'s>,
        side: usize,
        member: &Val,
        key: &Val,
        abandon: Block,
    ) {
        let (span, done, other) = (pairing.query.span, self.out.label(), 1 - side);
        let pair_with = |this: &mut Self, partner: &Val| {
            let unpaired = this.out.label();
            let is_there = this.has(pairing.sets[other], partner, span);
            this.out.jump_if_is(is_there, 0, unpaired);
            this.enqueue_pair(
                pairing,
                if side == 0 { [member, partner] } else { [partner, member] },
                unpaired,
            );
            this.out.place(unpaired);
        };
        let Some(index) = pairing.indexes[other] else { return pair_with(self, key) };
        let (map, ty) =
            (self.get(index).first(), &self.script[pairing.join.sources[other].item].ty);
        let at = self.value_at(map, key, done, span);
        let partners = self.load(&at, &Type::list(ty.clone())).first();
        self.each_rank(partners, span, &mut |this, index| {
            let at = this.item_at(partners.into(), index, span);
            let partner = this.load(&at, ty);
            pair_with(this, &partner);
        });
        let (pairs, sizes, each) = (
            self.len_of(pairing.queue),
            pairing.sets.map(|set| self.out.len(set)),
            self.out.int(MAX_PAIRS),
        );
        let members = self.on_ints(Arithmetic::Add, sizes[0], sizes[1], span);
        let members = self.out.offset(members, SLACK);
        let most = self.on_ints(Arithmetic::Multiply, members, each, span);
        self.out.jump_if_less(most, pairs, abandon);
        self.out.place(done);
    }

    fn enqueue_pair(&mut self, pairing: &Pairing<'s>, pair: [&Val; 2], misfit: Block) {
        self.scoped(|this| {
            pairing
                .join
                .sources
                .into_iter()
                .zip(pair)
                .for_each(|(source, it)| this.bind(source.item, it.clone()));
            pairing.join.lasting.iter().for_each(|&filter| this.filter(filter, misfit, false));
            let keys: Vec<Val> =
                pairing.query.order.iter().map(|key| this.queue_key(key)).collect();
            this.enqueue(pairing, &Val::joined(keys.iter().chain(pair)));
        });
    }
}
