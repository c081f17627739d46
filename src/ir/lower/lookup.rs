//! Chooses the plan for one source, and lowers the simplest: looking up a set's or map's one match.

use super::Lowerer;
use super::call::ALWAYS_INLINE;
use super::index::IndexPlan;
use super::query::Search;
use super::value::{Location, Val};
use crate::check::tree::{Arithmetic, Clause, Expr, ExprKind, Node, Over, Source};
use crate::ir::builder::Label;
use crate::ir::{Op, Reg};
use crate::plan::{Equation, Filter, Reads, SAFE_MAGNITUDE, Term, filters};
use crate::runtime::Cell;
use crate::source::Span;
use crate::types::Type;

pub enum Planned<'s> {
    Scan,
    Lookup(Probe<'s>),
    Index(IndexPlan<'s>),
}

/// An equality solved for the one term that reads the source's names.
pub struct Probe<'s> {
    pub unknown: Term<'s>,
    pub knowns: Vec<Term<'s>>,
}

impl Probe<'_> {
    /// Whether the plain reading adds the unknown to something, and so could overflow.
    pub fn has_sum(&self) -> bool {
        self.knowns.len() > 1
    }
}

impl<'s> Lowerer<'s> {
    /// `earlier` are the query's clauses before the source, and `clauses` its own.
    pub(super) fn plan_source(
        &mut self,
        source: &'s Source,
        earlier: &'s [Clause],
        clauses: &'s [Clause],
        search: &Search,
    ) -> Planned<'s> {
        if self.flavour.plain || self.fallback.is_some() {
            return Planned::Scan;
        }
        let planned = self.best_plan(source, earlier, clauses, search);
        let (plan, reason) = match &planned {
            Ok(Planned::Index(plan)) if plan.follows_ticks => {
                ("cursor", "its items are sorted by tick once, and met as time passes")
            }
            Ok(Planned::Index(_)) => (
                "index",
                "its items are sorted by one side of the equality once, and then searched",
            ),
            Ok(_) => ("lookup", "the equality is solved for this name"),
            Err(reason) => ("scan", *reason),
        };
        self.note_plan(
            source.span,
            format!("source `{}`", self.script[source.item].name),
            plan,
            reason,
        );
        planned.unwrap_or(Planned::Scan)
    }

    fn best_plan(
        &self,
        source: &'s Source,
        earlier: &'s [Clause],
        clauses: &'s [Clause],
        search: &Search,
    ) -> Result<Planned<'s>, &'static str> {
        let own = filters(clauses);
        if own.iter().all(|filter| filter.sides().is_none()) {
            return Err("no `at` or equality narrows it");
        }
        let Over::Collection(collection) = &source.over else {
            return Err("a range or enum is counted through");
        };
        let is_unsettled = |expr: &Expr| {
            search.interleaves && self.is_disturbed(&self.facts.reads(expr), &search.writes)
        };
        // The plain reading works these out again after each match, even for an item that is none.
        if filters(earlier)
            .iter()
            .any(|filter| filter.can_fail(self.script) && is_unsettled(filter.expr()))
        {
            return Err("an earlier clause that could fail reads what the body writes");
        }
        let lets_change = filters(earlier).iter().any(|filter| is_unsettled(filter.expr()) && binds(*filter))
            || earlier.iter().any(|clause| matches!(clause, Clause::Source(outer) if outer.key.is_some() && search.interleaves && self.is_written(outer.item, &search.writes)));
        let mut reason = "its equality cannot be solved for it";
        for filter in own {
            if let Some(sides) = filter.sides() {
                if lets_change || sides.iter().any(|side| self.reads_changing(side, source, search))
                {
                    reason = "its equality reads what the body writes";
                } else {
                    match self.plan_equality(source, collection, sides, search) {
                        Ok(plan) => return Ok(plan),
                        Err(why) => reason = why,
                    }
                }
            }
            if filter.can_fail(self.script) {
                return Err(if filter.sides().is_some() {
                    reason
                } else {
                    "a clause that could fail comes before its equality"
                });
            }
        }
        Err(reason)
    }

    /// Whether, besides the source's own names and sets' members, it reads what the body writes.
    fn reads_changing(&self, expr: &Expr, source: &Source, search: &Search) -> bool {
        let mut reads = self.reads_beside(expr, source);
        reads.vars.retain(|&var| !self.is_settled(var));
        search.interleaves && self.is_disturbed(&reads, &search.writes)
    }

    /// Whether a name is a copy.
    fn is_settled(&self, var: crate::check::tree::VarId) -> bool {
        !matches!(self.names.get(var), Some(super::scope::Binding::Place(_)))
    }

    pub(super) fn reads_beside(&self, expr: &Expr, source: &Source) -> Reads {
        let own: Vec<_> = source.key.into_iter().chain([source.item]).collect();
        self.facts.reads_of([Node::Expr(expr)], &own)
    }

    fn plan_equality(
        &self,
        source: &'s Source,
        collection: &'s Expr,
        sides: [&'s Expr; 2],
        search: &Search,
    ) -> Result<Planned<'s>, &'static str> {
        const UNSOLVED: &str = "its equality cannot be solved for it";
        if !sides.iter().all(|side| self.can_work_ahead(&self.reads_beside(side, source))) {
            return Err(
                "its equality is too large to work out ahead, or reads a name that is bound later",
            );
        }
        let reads_source = |expr: &Expr| {
            let vars = self.facts.reads(expr).vars;
            vars.contains(&source.item) || source.key.is_some_and(|key| vars.contains(&key))
        };
        let solve = |should_open: &dyn Fn(&Expr) -> bool| {
            let mut equation = Equation::new(sides, should_open).ok_or(UNSOLVED)?;
            let unknown = equation.take(&reads_source).ok_or(UNSOLVED)?;
            Ok::<_, &'static str>(Probe { unknown, knowns: equation.terms })
        };
        if let Type::List(_) = collection.ty {
            let whole = solve(&|_| false)
                .and_then(|probe| self.plan_index(source, collection, probe, search));
            return whole
                .or_else(|why| {
                    self.plan_index(source, collection, solve(&reads_source)?, search)
                        .map_err(|_| why)
                })
                .map(Planned::Index);
        }
        let probe = solve(&reads_source)?;
        let is_map = matches!(collection.ty, Type::Map(..));
        let key = source.key.filter(|_| is_map).unwrap_or(source.item);
        if !matches!(probe.unknown.value.kind, ExprKind::Var(var) if var == key) {
            return Err(UNSOLVED);
        }
        if self.script.types.holds_number(&self.script[key].ty) {
            return Err("a Number may be exact where an equal one is not");
        }
        if is_map
            && search.interleaves
            && self.is_disturbed(&self.facts.reads(collection), &search.writes)
        {
            return Err("the body writes the map");
        }
        Ok(Planned::Lookup(probe))
    }

    /// Whether a plan may work this out at a time of its own choosing.
    pub(super) fn can_work_ahead(&self, reads: &Reads) -> bool {
        reads.size <= ALWAYS_INLINE
            && !reads.chance
            && reads.vars.iter().all(|&var| self.names.get(var).is_some())
    }

    /// The value of a term, which while speculating must be too small to overflow any sum.
    pub(super) fn small(&mut self, value: Reg) -> Reg {
        if let Some(fallback) = self.fallback {
            self.out.jump_unless_within(value, (-SAFE_MAGNITUDE, SAFE_MAGNITUDE), fallback);
        }
        value
    }

    /// What a term with this sign must be for it and the `knowns` to add up to zero.
    pub(super) fn balance(&mut self, negative: bool, knowns: &[(Reg, bool)], span: Span) -> Reg {
        let mut ordered = knowns.to_vec();
        ordered.sort_by_key(|&(_, sign)| sign == negative);
        let start = match ordered.first() {
            Some(&(_, sign)) if sign != negative => ordered.remove(0).0,
            _ => self.out.int(0),
        };
        ordered.into_iter().fold(start, |total, (value, sign)| {
            let operator = if sign == negative { Arithmetic::Subtract } else { Arithmetic::Add };
            self.int_arithmetic(operator, total, value, span, Vec::new())
        })
    }

    pub(super) fn small_terms(&mut self, terms: &[Term<'s>]) -> Vec<(Reg, bool)> {
        let value = |term: &Term<'s>| {
            let value = self.expr(term.value).reg;
            (self.small(value), term.negative)
        };
        terms.iter().map(value).collect()
    }

    /// What the unknown must be.
    pub(super) fn solve(&mut self, probe: &Probe<'s>) -> Val {
        if !probe.has_sum() {
            return self.expr(probe.knowns[0].value);
        }
        let knowns = self.small_terms(&probe.knowns);
        Val::word(self.balance(probe.unknown.negative, &knowns, probe.unknown.value.span))
    }

    /// Puts the one entry that can match in `entry` and goes on, or goes to `exit` if it is not
    /// there, or to `scan` if a guard fails.
    pub(super) fn look_up_entry(
        &mut self,
        probe: &Probe<'s>,
        holder: Val,
        entry: Val,
        exit: Label,
        scan: Label,
    ) {
        let span = probe.unknown.value.span;
        if probe.has_sum() {
            let all_small = self.out.compute(|dst| Op::AllSmall { dst, set: holder.reg });
            self.out.jump_if_is(all_small, 0, scan);
        }
        let key = self.speculate(scan, |this| this.solve(probe));
        let key = self.own(key);
        self.copy(entry, key);
        if let Cell::Map(..) = self.out.code.cells[holder.reg as usize] {
            let base = self.find(holder.reg, key, span);
            self.out.jump_if_is(base, 0, exit);
            self.scatter(
                Location::Heap { base, item: None, offset: 0 },
                &[entry.part(key.width, entry.width - key.width)],
            );
        } else {
            let is_there = self.has(holder.reg, key, span);
            self.out.jump_if_is(is_there, 0, exit);
        }
    }
}

/// Whether a filter gives a name a value.
fn binds(filter: Filter<'_>) -> bool {
    let mut binds = matches!(filter, Filter::Let(..));
    Node::Expr(filter.expr()).walk(&mut |node| binds |= matches!(node, Node::Pattern(_)));
    binds
}
