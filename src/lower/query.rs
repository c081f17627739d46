//! Queries as nested loops: every match in turn, the first, or all as a list.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Lowerer;
use super::kept::Recalled;
use super::names::Binding;
use super::source::Opened;
use super::value::{Home, Location, Val};
use crate::check::tree::{Clause, Comparison, Node, Query, Source, VarId, Vars};
use crate::plan::{Filter, Planned, Usage, filters};
use crate::runtime::{Cell, Operation};
use crate::source::Span;
use crate::ssa::{Block, Condition, Exit, Kept, KeptId, Miss, Op, Value};

/// A list of matches that is kept for the next pass is copied with every move until then.
const MOST_REUSED_WORDS: i64 = 64;

/// What a query is for.
#[derive(Clone)]
pub struct Search {
    pub usage: Usage,
    /// Whether failures name the query's items, as those of a stage or rule do.
    pub is_witnessed: bool,
    /// Whether the trace says why each candidate is no match.
    pub explains: bool,
    /// Whether its body can pause, so that a save must say where it stands.
    pub is_kept: bool,
}

impl Search {
    pub fn reading() -> Self {
        Self::writing(Vars::default())
    }

    pub fn writing(writes: Vars) -> Self {
        let usage = Usage { writes: Rc::new(writes), interleaves: false };
        Self { usage, is_witnessed: false, explains: false, is_kept: false }
    }
}

/// A source with the clauses that follow it.
struct Level<'s> {
    source: &'s Source,
    filters: Vec<Filter<'s>>,
    opened: Opened,
    /// Where the source goes if it has no items.
    empty: Block,
    explains: bool,
}

/// A query whose loops have been opened, at the point where it has a match.
struct Loops<'s> {
    levels: Vec<Level<'s>>,
    /// How many bindings, values and witnesses there were before it.
    mark: usize,
    first_value: usize,
    witnesses: usize,
    /// Whether each value of a match is listed, even a constant, so that a save can hold it.
    is_kept: bool,
}

/// A query's matches, each as its sort keys and then the values that its names need.
pub struct Listed<'s> {
    reused: Option<Home>,
    pub list: Value,
    pub stride: u32,
    keys_width: u32,
    saved: Val,
    loops: Loops<'s>,
    witnesses: Vec<VarId>,
}

impl<'s> Lowerer<'s> {
    /// Lowers `body` for each match of a query in an expression.
    pub(super) fn each_match(&mut self, query: &'s Query, body: &mut dyn FnMut(&mut Self)) {
        self.each_turn(query, &Search::reading(), &mut |this, _| body(this));
    }

    /// Lowers `body` for each match, as the state is at its turn. It is told where the next begins.
    pub(super) fn each_turn(
        &mut self,
        query: &'s Query,
        search: &Search,
        body: &mut dyn FnMut(&mut Self, Block),
    ) {
        let mark = self.scope.mark();
        if query.order.is_empty() {
            let usage = Usage { interleaves: true, ..search.usage.clone() };
            let loops = self.open_loops(query, &Search { usage, ..*search });
            body(self, loops.next());
            self.close_loops(&loops);
        } else {
            let (mut listed, kept) = match search.is_kept {
                true => self.kept_matches(query, search),
                false => (self.list_matches(query, search, &[], false), None),
            };
            self.enter_loop(search.usage.writes.clone());
            // The query's names change from pass to pass, though they are already bound.
            self.scope.loops.last_mut().into_iter().for_each(|it| it.mark = mark);
            self.each_rank(listed.list, query.span, &mut |this, index| {
                let next = this.out.label();
                this.restore(&mut listed, index);
                let test = |this: &mut Self| {
                    listed.loops.levels.iter().for_each(|level| this.test_again(level, next))
                };
                if let Some(id) = kept {
                    this.tell_kept(id, |this| this.val_of(&[listed.list, index]));
                    let names = this.recall_names(test);
                    this.tell_names(names);
                } else if !search.usage.writes.is_empty() {
                    test(this);
                }
                body(this, next);
                this.circumstances.witnesses.truncate(listed.loops.witnesses);
                this.out.place(next);
            });
            self.leave_loop();
        }
        self.scope.unbind_to(mark);
    }

    /// Lowers the loops and their clauses, and does nothing with the matches.
    pub(super) fn pass_through(&mut self, query: &'s Query, search: &Search) {
        let loops = self.open_loops(query, search);
        self.close_loops(&loops);
    }

    /// The sorted matches, or on the way to a pause those that the save has still to go through.
    fn kept_matches(&mut self, query: &'s Query, search: &Search) -> (Listed<'s>, Option<KeptId>) {
        self.keep_stage(format!("{} in order", self.title(&self.script.move_names(query))));
        // Taking all that it reads as written keeps a save the same when a rule is added.
        let mut usage = search.usage.clone();
        Rc::make_mut(&mut usage.writes).extend(self.scope.summaries.of([Node::Query(query)]).reads);
        let mut listed = None;
        let Recalled { id, value } = self.recall_or(|this| {
            let listed =
                listed.insert(this.list_matches(query, &Search { usage, ..*search }, &[], false));
            let mut names = Vec::new();
            for var in this.scope.bound_since(listed.loops.mark) {
                names.push(this.kept_binding(var, &this.scope.of(var).clone()));
            }
            for level in &listed.loops.levels {
                let item = &this.script[level.source.item].name;
                names.extend(level.opened.presence.iter().flat_map(|it| it.kept_names(item)));
            }
            let Cell::List(layout) = this.cell_of(listed.list) else {
                unreachable!("it is a list")
            };
            let offsets = (listed.keys_width..listed.stride).collect();
            (Kept::Matches { names, layout, offsets }, listed.list.into())
        });
        (Listed { list: value.first(), ..listed.expect("the matches have been listed") }, Some(id))
    }

    fn title(&self, names: &[VarId]) -> String {
        let names = Vec::from_iter(names.iter().map(|&var| &*self.script[var].name));
        format!("each {}", if names.is_empty() { "_".into() } else { names.join(", ") })
    }

    /// Goes on with the names of the first match bound, or else at `none`.
    pub(super) fn first_match(&mut self, query: &'s Query, search: &Search, none: Block) {
        let found = self.out.label();
        if query.order.is_empty() {
            let loops = self.open_loops(query, search);
            self.out.jump(found);
            let witnesses = self.close_loops(&loops);
            self.out.jump(none);
            self.out.place(found);
            return self.circumstances.witnesses.extend(witnesses);
        }
        let (is_found, before) = (self.flag(0), self.out.gap());
        let mut loops = self.open_loops(query, search);
        let (keys, saved) = (self.sort_keys(query), self.match_values(&mut loops, false));
        let current = Val::joined(keys.iter().chain([&saved]));
        let cells = self.cells_of(&current);
        let (best, mut offset) = (self.local(&cells, None), 0);
        self.clear_in(before, best, &cells);
        self.jump_if_holds(is_found, 0, found);
        for (key, value) in query.order.iter().zip(&keys) {
            let least = self.get(best.part(offset, value.width()));
            let (ahead, behind) = if key.descending { (&least, value) } else { (value, &least) };
            self.jump_on(Comparison::Less, ahead, behind, found, key.value.span);
            if offset + value.width() + saved.width() < current.width() {
                self.jump_on(Comparison::Greater, ahead, behind, loops.next(), key.value.span);
            }
            offset += value.width();
        }
        self.out.jump(loops.next());
        self.out.place(found);
        self.set(is_found, 1);
        self.assign(best, &current);
        let witnesses = self.close_loops(&loops);
        self.jump_if_holds(is_found, 0, none);
        let winner = self.get(best.part(offset, saved.width()));
        self.rebind(&mut loops, &saved, &winner);
        self.circumstances.witnesses.extend(witnesses);
    }

    /// Each item of the list ends with the values of `shown`. With `is_reused`, one list serves every
    /// pass of the loops around the query, and each must `release` it.
    pub(super) fn list_matches(
        &mut self,
        query: &'s Query,
        search: &Search,
        shown: &[VarId],
        is_reused: bool,
    ) -> Listed<'s> {
        let (before, outermost) = (self.out.gap(), self.preheaders.first().copied());
        let mut loops = self.open_loops(query, search);
        let keys = Val::joined(&self.sort_keys(query));
        let saved = self.match_values(&mut loops, true);
        let shown: Vec<Val> = shown.iter().map(|&var| self.read(var)).collect();
        let mut item = Val::joined([&keys, &saved].into_iter().chain(&shown));
        if item.width() == 0 {
            item = self.int(0);
        }
        let layout = self.layout_of(&item);
        let list = self.local(&[Cell::List(layout)], None);
        let outermost = outermost.filter(|_| is_reused);
        self.clear_in(outermost.unwrap_or(before), list, &[Cell::List(layout)]);
        self.update(list, Op::Push, &item, query.span);
        let witnesses = self.close_loops(&loops);
        if !query.order.is_empty() {
            let order = query
                .order
                .iter()
                .map(|key| (self.layout(&key.value.ty), key.descending))
                .collect();
            self.update(
                list,
                Op::Apply(Operation::SortBy(layout, order)),
                &Val::default(),
                query.span,
            );
        }
        Listed {
            list: self.get(list).first(),
            reused: outermost.map(|_| list),
            stride: item.width(),
            keys_width: keys.width(),
            saved,
            loops,
            witnesses,
        }
    }

    fn sort_keys(&mut self, query: &'s Query) -> Vec<Val> {
        self.unobserved(|this| query.order.iter().map(|key| this.expr(&key.value)).collect())
    }

    pub(super) fn restore(&mut self, listed: &mut Listed<'s>, index: Value) {
        let at = Location::item(listed.list, index, listed.stride).part(listed.keys_width, 0);
        let loaded = self.load_cells(&at, &self.cells_of(&listed.saved));
        self.rebind(&mut listed.loops, &listed.saved, &loaded);
        self.circumstances.witnesses.extend(&listed.witnesses);
    }

    /// Empties a list that is reused. One that has grown large is not worth carrying along.
    pub(super) fn release(&mut self, listed: &Listed<'s>, span: Span) {
        let Some(home) = listed.reused else { return };
        let (len, [large, done]) = (self.out.len(listed.list), [(); 2].map(|()| self.out.label()));
        self.out.jump_unless_within(len, (0, MOST_REUSED_WORDS / i64::from(listed.stride)), large);
        let zero = self.int(0);
        self.update(home, Op::Truncate, &zero, span);
        self.out.end(Exit::jump(done, Vec::new()), large);
        let empty = self.out.function.zero(self.out.function.kind(listed.list));
        self.assign(home, &empty.into());
        self.out.place(done);
    }

    /// Replaces each value that a match's names depend on.
    fn map_match(&mut self, loops: &mut Loops<'s>, change: &mut dyn FnMut(Value) -> Value) {
        for var in self.scope.bound_since(loops.mark) {
            self.scope.get_mut(var).into_iter().for_each(|binding| binding.map_values(change));
        }
        for presence in loops.levels.iter_mut().filter_map(|level| level.opened.presence.as_mut()) {
            presence.values_mut().for_each(|value| *value = change(*value));
        }
    }

    /// Those values that the loops have made. With `copies`, an item is copied out of its list.
    fn match_values(&mut self, loops: &mut Loops<'s>, copies: bool) -> Val {
        for var in self.scope.bound_since(loops.mark) {
            if let Binding::Item { copy, .. } = self.scope.of(var)
                && (copies || copy.is_some())
                && !self.neighboured.contains(&var)
            {
                let value = self.read(var);
                self.name(var, &value);
                self.scope
                    .get_mut(var)
                    .into_iter()
                    .for_each(|it| *it = Binding::Value(value.clone()));
            }
        }
        let (mut values, first) = (Vec::new(), loops.first_value);
        self.map_match(loops, &mut |value| {
            values.push(value);
            value
        });
        if !loops.is_kept {
            values.retain(|&value| value.index() >= first && !self.out.function.is_constant(value));
            values.sort_unstable();
            values.dedup();
        }
        self.val_of(&values)
    }

    fn rebind(&mut self, loops: &mut Loops<'s>, old: &Val, new: &Val) {
        if loops.is_kept {
            let mut new = new.values().into_iter();
            return self.map_match(loops, &mut |old| new.next().unwrap_or(old));
        }
        let renamed: BTreeMap<Value, Value> = old.values().into_iter().zip(new.values()).collect();
        renamed
            .iter()
            .for_each(|(&old, &new)| self.out.function[new].name = self.out.function[old].name);
        self.map_match(loops, &mut |value| renamed.get(&value).copied().unwrap_or(value));
    }

    /// Lowers the heads of all the loops, and their clauses.
    fn open_loops(&mut self, query: &'s Query, search: &Search) -> Loops<'s> {
        let (mark, first_value) = (self.scope.mark(), self.out.function.values.len());
        let mut loops = Loops {
            levels: Vec::new(),
            mark,
            first_value,
            witnesses: self.circumstances.witnesses.len(),
            is_kept: search.is_kept,
        };
        let (keeps_place, mut kept) = (search.is_kept && search.usage.interleaves, Vec::new());
        let groups: Vec<&'s [Clause]> =
            query.clauses.chunk_by(|_, next| !matches!(next, Clause::Source(_))).collect();
        let (mut seen, mut usage, depth) = (0, search.usage.clone(), groups.len());
        let may_change = usage.interleaves && depth > 1 && !usage.writes.is_empty();
        let is_stale = may_change
            && self
                .scope
                .is_disturbed(&self.scope.summaries.of([Node::Query(query)]), &usage.writes);
        // 1 from when the body has run until the outer clauses have been tested again.
        let stale = is_stale.then(|| self.flag(0));
        for clauses in groups {
            let Clause::Source(source) = &clauses[0] else {
                unreachable!("a query starts with a source")
            };
            let empty = self.out.label();
            let drawn = self.resuming.as_ref().and_then(|it| it.drawn.as_ref());
            let opened = if keeps_place {
                self.keep_stage(self.title(&source.names));
                let reads = self.scope.summaries.of(source.parts().map(Node::Expr)).reads;
                let is_fixed = reads.iter().all(|&var| self.scope.is_bound_before(var, mark));
                let head = self.kept_head(source, is_fixed, empty);
                self.open_head(source, head, &usage, true)
            } else if let Some((_, head)) = drawn.filter(|it| std::ptr::eq(it.0, source)) {
                self.open_head(source, head.clone(), &usage, false)
            } else {
                let plan = match search.explains {
                    true => Planned::Scan("every candidate is explained"),
                    false => self.plan_source(source, &query.clauses[..seen], clauses, &usage),
                };
                self.open_source(source, plan, &usage, empty)
            };
            seen += clauses.len();
            if search.is_witnessed {
                self.circumstances.witnesses.extend(&opened.witnesses);
            }
            if let Some(stale) = stale {
                self.freshen(&loops.levels, stale);
            }
            let (filters, own) = (filters(clauses), self.scope.mark());
            let test = |this: &mut Self| {
                if let Some(presence) = opened.presence.as_ref().filter(|_| usage.interleaves) {
                    this.check_presence(presence, source, opened.next);
                }
                filters.iter().for_each(|&it| this.filter(it, opened.next, search.explains));
            };
            if keeps_place {
                kept.push(self.recall_names(test))
            } else {
                test(self)
            }
            // Testing again gives these names new values, for the passes of the inner loops to come.
            for var in self
                .scope
                .bound_since(own)
                .into_iter()
                .filter(|_| is_stale && loops.levels.len() + 1 < depth)
            {
                let value = self.read(var);
                let home = self.variable(&value);
                self.scope.bind(var, Binding::Variable(home));
                Rc::make_mut(&mut usage.writes).insert(var);
            }
            loops.levels.push(Level { source, filters, opened, empty, explains: search.explains });
        }
        stale.into_iter().for_each(|stale| self.set(stale, 1));
        kept.into_iter().for_each(|names| self.tell_names(names));
        loops
    }

    /// Lowers the ends of the loops, in the circumstances from before them. It gives their witnesses.
    fn close_loops(&mut self, loops: &Loops<'s>) -> Vec<VarId> {
        let witnesses = self.circumstances.witnesses.split_off(loops.witnesses);
        for level in loops.levels.iter().rev() {
            self.leave_loop();
            self.out.place(level.opened.next);
            let (site, past) = (self.metered(level.source.span), self.out.label());
            self.out.next(level.opened.counted, false, site);
            self.out.jump(past);
            self.out.place(level.empty);
            if level.explains {
                self.report_miss(Miss::NoItems, level.source.span, None);
            }
            self.out.place(past);
        }
        witnesses
    }

    /// Tests the outer levels again if the body has run since they were last tested.
    fn freshen(&mut self, outer: &[Level<'s>], stale: Home) {
        let fresh = self.out.label();
        if !outer.is_empty() {
            self.jump_if_holds(stale, 0, fresh);
        }
        for level in outer {
            let (mark, mut renewed) = (self.scope.mark(), Vec::new());
            self.test_again(level, level.opened.next);
            self.scope
                .bound_since(mark)
                .into_iter()
                .for_each(|var| renewed.push((var, self.read(var))));
            self.scope.unbind_to(mark);
            for (var, value) in renewed {
                if let Some(&Binding::Variable(home)) = self.scope.get(var) {
                    self.assign(home, &value);
                }
            }
        }
        self.set(stale, 0);
        self.out.place(fresh);
    }

    /// Works out a level's clauses again, and binds their names anew.
    fn test_again(&mut self, level: &Level<'s>, misfit: Block) {
        if let Some(presence) = &level.opened.presence {
            self.check_presence(presence, level.source, misfit);
        }
        level.filters.iter().for_each(|&filter| self.filter(filter, misfit, false));
    }

    /// Goes on at `misfit` unless a candidate passes.
    pub(super) fn filter(&mut self, filter: Filter<'s>, misfit: Block, explains: bool) {
        // How often a clause is worked out is the plan's business, so the trace shows none of it.
        let was_observed = std::mem::take(&mut self.is_observed);
        let fails = if explains { self.out.label() } else { misfit };
        match filter {
            Filter::Where(condition) => self.jump_unless(condition, fails),
            Filter::At(tick) => {
                let sides = [self.expr(tick).first(), self.now()];
                self.out.branch(Condition::Equal, false, &sides, fails);
            }
            Filter::Let(var, expr) => self.declare(var, expr, false),
        }
        self.is_observed = was_observed;
        if explains && !matches!(filter, Filter::Let(..)) {
            let reason = if let Filter::At(_) = filter { Miss::Timing } else { Miss::Condition };
            self.explain_jump(fails, misfit, reason, filter.expr());
        }
    }
}

impl Loops<'_> {
    /// Where to go for the next candidate.
    fn next(&self) -> Block {
        self.levels[self.levels.len() - 1].opened.next
    }
}
