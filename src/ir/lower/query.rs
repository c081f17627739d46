//! Queries as nested loops: every match in turn, the first, or one that is chosen.

use std::rc::Rc;
use std::sync::Arc;

use super::Lowerer;
use super::scope::Binding;
use super::source::{Opened, Presence};
use super::value::{Location, Val};
use crate::check::tree::{Clause, Comparison, Node, Query, Source};
use crate::ir::builder::Label;
use crate::ir::{Context, Miss, Reg, Relation, Service, Whereabouts};
use crate::plan::{Filter, Vars, filters};
use crate::runtime::{Cell, Operation};

/// What a query is for.
#[derive(Clone)]
pub struct Search {
    /// What the body writes.
    pub writes: Rc<Vars>,
    /// Whether the body runs while the loops do.
    pub interleaves: bool,
    /// Whether failures name the query's items, as those of a stage or rule do.
    pub is_witnessed: bool,
    /// Whether the trace says why each candidate is no match.
    pub explains: bool,
    /// A register to clear before the first match, and where to go instead if there is no item.
    pub fired: Option<(Reg, Label)>,
}

impl Search {
    pub fn reading() -> Self {
        Self::writing(Vars::default())
    }

    pub fn writing(writes: Vars) -> Self {
        Self {
            writes: Rc::new(writes),
            interleaves: false,
            is_witnessed: false,
            explains: false,
            fired: None,
        }
    }
}

/// A source with the clauses that follow it.
pub struct Level<'s> {
    source: &'s Source,
    filters: Vec<Filter<'s>>,
    opened: Opened,
    /// Where the source goes if it has no items, and where that leads if not past the loop.
    empty: Label,
    none: Option<Label>,
    explains: bool,
}

/// A query's matches, each as its sort keys and then the registers that its names need.
struct Listed<'s> {
    list: Reg,
    stride: u32,
    keys_width: u32,
    saved: Vec<Val>,
    levels: Vec<Level<'s>>,
}

impl<'s> Lowerer<'s> {
    /// Lowers `body` for each match of a query in an expression.
    pub(super) fn each_match(&mut self, query: &'s Query, body: &mut dyn FnMut(&mut Self)) {
        self.reading(|this| this.each_turn(query, &Search::reading(), &mut |this, _| body(this)));
    }

    /// Lowers `body` for each match, as the state is at its turn. It is told where the next begins.
    pub(super) fn each_turn(
        &mut self,
        query: &'s Query,
        search: &Search,
        body: &mut dyn FnMut(&mut Self, Label),
    ) {
        let (context, mark) = (self.context.clone(), self.names.mark());
        if query.order.is_empty() {
            let search = Search { interleaves: true, ..search.clone() };
            let levels = self.open_levels(query, &search, body);
            self.close_levels(&levels, context.clone());
        } else {
            let listed = self.list_matches(query, search, true);
            let inner = std::mem::replace(&mut self.context, context.clone());
            self.loops.push(super::scope::Loop {
                mark,
                writes: search.writes.clone(),
                before: self.out.gap(),
            });
            self.each_index(listed.list, query.span, &mut |this, index| {
                let next = this.out.label();
                this.context = inner.clone();
                this.restore(&listed, index);
                if !search.writes.is_empty() {
                    listed.levels.iter().for_each(|level| this.test_again(level, next));
                }
                body(this, next);
                this.context = context.clone();
                this.out.place(next);
            });
            self.loops.pop();
        }
        self.context = context;
        self.names.unbind_to(mark);
    }

    /// Goes on with the names of the first match bound, or else at `none`.
    pub(super) fn first_match(&mut self, query: &'s Query, search: &Search, none: Label) {
        let (outer, found) = (self.context.clone(), self.out.label());
        if query.order.is_empty() {
            let levels = self.open_levels(query, search, &mut |this, _| this.out.jump(found));
            let inner = self.close_levels(&levels, outer);
            self.out.jump(none);
            self.out.place(found);
            self.context = inner;
            return;
        }
        let (mark, first_register) = (self.names.mark(), self.out.next_register());
        let (is_found, before) = (self.out.variable_at(0), self.out.gap());
        let mut levels = self.open_levels(query, search, &mut |_, _| {});
        let next = levels[levels.len() - 1].opened.next;
        let keys: Vec<Val> = self.sort_keys(query);
        let saved = self.match_registers(&mut levels, mark, first_register, false);
        let current = [&keys[..], &saved].concat();
        let best: Vec<Val> =
            current.iter().map(|&part| self.new_words(&self.cells_of(part))).collect();
        best.iter()
            .flat_map(|part| part.words().regs())
            .for_each(|reg| self.out.set_in(before, reg, 0));
        self.out.jump_if_is(is_found, 0, found);
        for ((key, &value), &least) in query.order.iter().zip(&keys).zip(&best) {
            let (ahead, behind) = if key.descending { (least, value) } else { (value, least) };
            self.jump_on(Comparison::Less, ahead, behind, found, key.value.span);
            self.jump_on(Comparison::Greater, ahead, behind, next, key.value.span);
        }
        self.out.jump(next);
        self.out.place(found);
        self.out.set(is_found, 1);
        best.iter().zip(&current).for_each(|(&best, &current)| self.copy(best, current));
        self.context = self.close_levels(&levels, outer);
        self.out.jump_if_is(is_found, 0, none);
        saved.iter().zip(&best[keys.len()..]).for_each(|(&saved, &best)| self.copy(saved, best));
    }

    /// Goes on with the names of the match that the search chooses bound, or else at `none`.
    pub(super) fn chosen_match(&mut self, query: &'s Query, search: &Search, none: Label) {
        let outer = self.context.clone();
        let listed = self.list_matches(query, search, false);
        let inner = std::mem::replace(&mut self.context, outer);
        let (count, dst) = (self.out.len(listed.list), self.out.register(Cell::Int));
        self.out.jump_if_is(count, 0, none);
        self.serve(Service::Choose { dst, count }, query.span);
        self.restore(&listed, dst);
        self.context = inner;
    }

    fn list_matches(
        &mut self,
        query: &'s Query,
        search: &Search,
        is_tested_again: bool,
    ) -> Listed<'s> {
        let (outer, mark) = (self.context.clone(), self.names.mark());
        let (first_register, before) = (self.out.next_register(), self.out.gap());
        let mut levels = self.open_levels(query, search, &mut |_, _| {});
        let mut parts: Vec<Val> = self.sort_keys(query);
        let keys: Vec<_> =
            query.order.iter().map(|key| (self.layout(&key.value.ty), key.descending)).collect();
        let keys_width = parts.iter().map(|key| key.width).sum();
        let saved = self.match_registers(&mut levels, mark, first_register, is_tested_again);
        if !search.writes.is_empty() {
            // The list outlasts the first write.
            parts.iter().for_each(|&key| _ = self.own(key));
        }
        parts.extend(&saved);
        parts.extend(parts.is_empty().then(|| self.int(0)));
        let layout = self.layouts.intern(self.joined_cells(&parts));
        let list = self.out.register(Cell::List(layout));
        self.out.set_in(before, list, 0);
        self.push(list, &parts, query.span);
        let inner = self.close_levels(&levels, outer);
        if !keys.is_empty() {
            self.update(list, Operation::SortBy(layout, keys), &[], query.span);
        }
        self.context = inner;
        Listed { list, stride: self.layouts.width(layout) as u32, keys_width, saved, levels }
    }

    fn sort_keys(&mut self, query: &'s Query) -> Vec<Val> {
        self.unobserved(|this| query.order.iter().map(|key| this.expr(&key.value)).collect())
    }

    fn restore(&mut self, listed: &Listed<'_>, index: Reg) {
        self.scatter(
            Location::item(listed.list, index, listed.stride).part(listed.keys_width, 0),
            &listed.saved,
        );
    }

    /// The registers, of those that the query made, that a match's names depend on.
    fn match_registers(
        &mut self,
        levels: &mut [Level<'s>],
        mark: usize,
        first: Reg,
        with_presence: bool,
    ) -> Vec<Val> {
        let mut regs: Vec<Reg> = Vec::new();
        let mut note = |value: Val| {
            regs.extend(value.words().regs());
            value
        };
        for (_, binding) in self.names.bound_since(mark) {
            match binding {
                Binding::Value(value) => _ = note(value),
                Binding::Item { value, list, index } => {
                    _ = [value, Val::word(list), Val::word(index)].map(&mut note)
                }
                Binding::Place(place) => Rc::unwrap_or_clone(place).map_keys(&mut note),
            }
        }
        for opened in levels.iter_mut().map(|level| &mut level.opened) {
            for witness in &opened.witnesses {
                if let Whereabouts::Item { list, .. } = witness.at {
                    note(Val::word(list));
                }
            }
            let presence = opened.presence.iter_mut().filter(|_| with_presence);
            presence.flat_map(|presence| presence.registers()).for_each(|value| _ = note(value));
        }
        regs.retain(|&reg| reg >= first && self.out.code.is_variable(reg));
        regs.sort_unstable();
        regs.dedup();
        regs.into_iter().map(Val::word).collect()
    }

    /// Lowers the heads of all the loops and their clauses, and then `body` inside them.
    fn open_levels(
        &mut self,
        query: &'s Query,
        search: &Search,
        body: &mut dyn FnMut(&mut Self, Label),
    ) -> Vec<Level<'s>> {
        let groups: Vec<&'s [Clause]> =
            query.clauses.chunk_by(|_, next| !matches!(next, Clause::Source(_))).collect();
        let may_change = search.interleaves && groups.len() > 1 && !search.writes.is_empty();
        let is_stale = may_change
            && self.is_disturbed(&self.facts.reads_of([Node::Query(query)], &[]), &search.writes);
        // 1 from when the body has run until the outer clauses have been tested again.
        let stale = is_stale.then(|| self.out.register(Cell::Int));
        let mut levels: Vec<Level<'s>> = Vec::new();
        let (mut seen, mut search, depth) = (0, search.clone(), groups.len());
        for clauses in groups {
            let Clause::Source(source) = &clauses[0] else {
                unreachable!("a query starts with a source")
            };
            let plan = self.plan_source(source, &query.clauses[..seen], clauses, &search);
            seen += clauses.len();
            let fired = search.fired.filter(|_| levels.is_empty());
            let empty = self.out.label();
            let opened =
                self.open_source(source, plan, &search, empty, fired.map(|(fired, _)| fired));
            if search.is_witnessed {
                Arc::make_mut(&mut self.context).items.extend(opened.witnesses.iter().cloned());
            }
            if let Some(stale) = stale {
                self.freshen(&levels, stale);
            }
            if let Some(presence) = opened.presence.as_ref().filter(|_| search.interleaves) {
                self.check_presence(presence, source, opened.next);
            }
            let (filters, mark) = (filters(clauses), self.names.mark());
            filters.iter().for_each(|&filter| self.filter(filter, opened.next, search.explains));
            if !search.writes.is_empty() && levels.len() + 1 < depth {
                // Testing again writes these, while the inner sources still need what they were.
                let is_copied = opened.presence.as_ref().is_some_and(Presence::copies_value);
                let own = self.names.bound_since(mark).into_iter().map(|(var, _)| var);
                for var in own.chain(is_copied.then_some(source.item)) {
                    self.names.unsettle(var);
                    Rc::make_mut(&mut search.writes).extend(is_stale.then_some(var));
                }
            }
            let (none, explains) = (fired.map(|(_, none)| none), search.explains);
            levels.push(Level { source, filters, opened, empty, none, explains });
        }
        stale.into_iter().for_each(|stale| self.out.set(stale, 1));
        body(self, levels[levels.len() - 1].opened.next);
        levels
    }

    /// Lowers the ends of the loops, in the context from before them. It gives the one inside them.
    fn close_levels(&mut self, levels: &[Level<'s>], outer: Arc<Context>) -> Arc<Context> {
        let inner = std::mem::replace(&mut self.context, outer);
        for level in levels.iter().rev() {
            self.close_source(&level.opened, level.source);
            let past = self.out.label();
            self.out.jump(past);
            self.out.place(level.empty);
            if level.explains {
                self.report_miss(Miss::NoItems, level.source.span, None);
            }
            self.out.jump(level.none.unwrap_or(past));
            self.out.place(past);
        }
        inner
    }

    /// Tests the outer levels again if the body has run since they were last tested.
    fn freshen(&mut self, outer: &[Level<'s>], stale: Reg) {
        let fresh = self.out.label();
        if !outer.is_empty() {
            self.out.jump_if_is(stale, 0, fresh);
            outer.iter().for_each(|level| self.test_again(level, level.opened.next));
        }
        self.out.set(stale, 0);
        self.out.place(fresh);
    }

    /// Works out a level's clauses again, into the registers that their names already have.
    fn test_again(&mut self, level: &Level<'s>, misfit: Label) {
        if let Some(presence) = &level.opened.presence {
            self.check_presence(presence, level.source, misfit);
        }
        let mark = self.names.mark();
        level.filters.iter().for_each(|&filter| self.filter(filter, misfit, false));
        let renewed = self.names.bound_since(mark);
        self.names.unbind_to(mark);
        for (var, binding) in renewed {
            if let (Binding::Value(new), Some(&Binding::Value(old))) =
                (binding, self.names.get(var))
            {
                let pairs = old.words().regs().zip(new.words().regs());
                let variables: Vec<_> =
                    pairs.filter(|(old, _)| self.out.code.is_variable(*old)).collect();
                variables.into_iter().for_each(|(old, new)| self.out.copy(old, new));
            }
        }
    }

    /// Goes on at `misfit` unless a candidate passes.
    pub(super) fn filter(&mut self, filter: Filter<'s>, misfit: Label, explains: bool) {
        // How often a clause is worked out is the plan's business, so the trace shows none of it.
        let was_observed = std::mem::take(&mut self.is_observed);
        let fails = if explains { self.out.label() } else { misfit };
        match filter {
            Filter::Where(condition) => self.jump_unless(condition, fails),
            Filter::At(tick) => {
                let tick = self.expr(tick);
                self.out.jump_if(Relation::Unequal, tick.reg, self.now, fails);
            }
            Filter::Let(var, expr) => {
                let value = self.declared_value(var, expr);
                self.bind_copy(var, value);
            }
        }
        self.is_observed = was_observed;
        if explains {
            let reason = if let Filter::At(_) = filter { Miss::Timing } else { Miss::Condition };
            self.explain_jump(fails, misfit, reason, filter.expr());
        }
    }
}
