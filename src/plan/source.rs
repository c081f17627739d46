//! Chooses the plan for one source of a query.

use std::rc::Rc;

use super::{Equation, Filter, Meaning, Scope, Term, cannot_fail, filters};
use crate::check::tree::{Clause, Expr, ExprKind, Node, Over, Source, Summary, Vars};
use crate::types::Type;

const UNSOLVED: &str = "its equality cannot be solved for it";

/// What is done with a query's matches.
#[derive(Clone)]
pub struct Usage {
    /// What the body writes.
    pub writes: Rc<Vars>,
    /// Whether the body runs while the loops do.
    pub interleaves: bool,
}

pub enum Planned<'s> {
    /// With why there is nothing better.
    Scan(&'static str),
    /// Of a set's or map's one match.
    Lookup(Probe<'s>),
    Index(IndexPlan<'s>),
}

/// An equality solved for the one term that reads the source's names.
pub struct Probe<'s> {
    pub unknown: Term<'s>,
    pub knowns: Vec<Term<'s>>,
}

pub struct IndexPlan<'s> {
    pub source: &'s Source,
    pub list: &'s Expr,
    pub probe: Probe<'s>,
    /// Of the loop before which the index is forgotten.
    pub depth: usize,
    pub follows_ticks: bool,
}

impl Probe<'_> {
    /// Whether the plain reading adds the unknown to something, and so could overflow.
    pub fn has_sum(&self) -> bool {
        self.knowns.len() > 1
    }
}

impl Planned<'_> {
    /// Its name, and the reason for it.
    pub fn description(&self) -> (&'static str, &'static str) {
        match self {
            Planned::Index(plan) if plan.follows_ticks => {
                ("cursor", "its items are sorted by tick once, and met as time passes")
            }
            Planned::Index(_) => (
                "index",
                "its items are sorted by one side of the equality once, and then searched",
            ),
            Planned::Lookup(_) => ("lookup", "the equality is solved for this name"),
            Planned::Scan(reason) => ("scan", reason),
        }
    }
}

struct Planner<'a, 's, M> {
    scope: &'a Scope<'s, M>,
    source: &'s Source,
    usage: &'a Usage,
    is_traced: bool,
}

impl<'s, M: Meaning> Scope<'s, M> {
    /// `earlier` are the query's clauses before the source, and `clauses` its own.
    pub fn plan_source(
        &self,
        source: &'s Source,
        earlier: &'s [Clause],
        clauses: &'s [Clause],
        usage: &Usage,
        is_traced: bool,
    ) -> Planned<'s> {
        Planner { scope: self, source, usage, is_traced }
            .best(earlier, clauses)
            .unwrap_or_else(Planned::Scan)
    }
}

impl<'s, M: Meaning> Planner<'_, 's, M> {
    fn best(
        &self,
        earlier: &'s [Clause],
        clauses: &'s [Clause],
    ) -> Result<Planned<'s>, &'static str> {
        let (own, script) = (filters(clauses), self.scope.summaries.script);
        if own.iter().all(|filter| filter.sides().is_none()) {
            return Err("no `at` or equality narrows it");
        }
        let Over::Collection(collection) = &self.source.over else {
            return Err("a range or enum is counted through");
        };
        let unsettled = filters(earlier)
            .into_iter()
            .filter(|it| self.is_unsettled(&self.scope.summaries.expr(it.expr())));
        let unsettled: Vec<Filter<'_>> = unsettled.collect();
        // The plain reading works these out again after each match, even for an item that is none.
        if unsettled.iter().any(|filter| filter.can_fail(script)) {
            return Err("an earlier clause that could fail reads what the body writes");
        }
        let is_rewritten = |clause: &Clause| matches!(clause, Clause::Source(outer) if outer.key.is_some() && self.scope.is_written(outer.item, &self.usage.writes));
        let lets_change = unsettled.into_iter().any(binds)
            || (self.usage.interleaves && earlier.iter().any(is_rewritten));
        let mut reason = UNSOLVED;
        for filter in own {
            match filter.sides() {
                Some(sides)
                    if lets_change || sides.iter().any(|side| self.reads_changing(side)) =>
                {
                    reason = "its equality reads what the body writes"
                }
                Some(sides) => match self.equality(collection, sides) {
                    Ok(plan) => return Ok(plan),
                    Err(why) => reason = why,
                },
                None if filter.can_fail(script) => {
                    reason = "a clause that could fail comes before its equality"
                }
                None => {}
            }
            if filter.can_fail(script) {
                break;
            }
        }
        Err(reason)
    }

    fn is_unsettled(&self, summary: &Summary) -> bool {
        self.usage.interleaves && self.scope.is_disturbed(summary, &self.usage.writes)
    }

    /// Whether, besides the source's own names and copies, it reads what the body writes.
    fn reads_changing(&self, expr: &Expr) -> bool {
        let mut summary = self.reads_beside(expr);
        summary.reads.retain(|&var| self.scope.place_root(var).is_some());
        self.is_unsettled(&summary)
    }

    fn reads_beside(&self, expr: &Expr) -> Summary {
        let own: Vec<_> = self.source.key.into_iter().chain([self.source.item]).collect();
        self.scope.summaries.beside([Node::Expr(expr)], &own)
    }

    fn equality(
        &self,
        collection: &'s Expr,
        sides: [&'s Expr; 2],
    ) -> Result<Planned<'s>, &'static str> {
        let (source, summaries) = (self.source, &self.scope.summaries);
        if !sides.iter().all(|side| self.scope.can_work_ahead(&self.reads_beside(side))) {
            return Err(
                "its equality is too large to work out ahead, or reads a name that is bound later",
            );
        }
        let reads_source = |expr: &Expr| {
            let vars = summaries.expr(expr).reads;
            vars.contains(&source.item) || source.key.is_some_and(|key| vars.contains(&key))
        };
        let solve = |should_open: &dyn Fn(&Expr) -> bool| {
            let mut equation = Equation::new(sides, should_open).ok_or(UNSOLVED)?;
            let unknown = equation.take(&reads_source).ok_or(UNSOLVED)?;
            Ok::<_, &'static str>(Probe { unknown, knowns: equation.terms })
        };
        if let Type::List(_) = collection.ty {
            let whole = solve(&|_| false).and_then(|probe| self.index(collection, probe));
            return whole
                .or_else(|why| self.index(collection, solve(&reads_source)?).map_err(|_| why));
        }
        let (probe, is_map) = (solve(&reads_source)?, matches!(collection.ty, Type::Map(..)));
        let key = source.key.filter(|_| is_map).unwrap_or(source.item);
        if !matches!(probe.unknown.value.kind, ExprKind::Var(var) if var == key) {
            return Err(UNSOLVED);
        }
        if summaries.script.types.holds_number(&summaries.script[key].ty) {
            return Err("a Number may be exact where an equal one is not");
        }
        if is_map && self.is_unsettled(&summaries.expr(collection)) {
            return Err("the body writes the map");
        }
        Ok(Planned::Lookup(probe))
    }

    fn index(&self, list: &'s Expr, probe: Probe<'s>) -> Result<Planned<'s>, &'static str> {
        let scope = self.scope;
        if scope.loops.is_empty() {
            return Err("it runs once, so an index would not repay its making");
        }
        if self.is_traced && !cannot_fail(list) {
            return Err("a trace shows how the list is worked out each time");
        }
        let [of_list, of_key] =
            [scope.summaries.expr(list), self.reads_beside(probe.unknown.value)].map(|summary| {
                scope
                    .outermost_lasting(&summary)
                    .filter(|_| !scope.is_disturbed(&summary, &self.usage.writes))
            });
        let depth = of_list.zip(of_key).map(|(a, b)| a.max(b));
        let depth = depth
            .ok_or("the list, or its side of the equality, may change from one pass to the next")?;
        let is_now =
            matches!(probe.knowns[..], [known] if matches!(known.value.kind, ExprKind::Now));
        let ticking = scope.timeline.filter(|&ticking| is_now && depth <= ticking);
        let (depth, follows_ticks) = (ticking.unwrap_or(depth), ticking.is_some());
        Ok(Planned::Index(IndexPlan { source: self.source, list, probe, depth, follows_ticks }))
    }
}

/// Whether a filter gives a name a value.
fn binds(filter: Filter<'_>) -> bool {
    let mut binds = matches!(filter, Filter::Let(..));
    Node::Expr(filter.expr()).walk(&mut |node| binds |= matches!(node, Node::Pattern(_)));
    binds
}
