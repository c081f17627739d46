//! Whether a `pick` over two sets can keep its matches from one pass to the next.

use std::cell::Cell;

use super::{Equation, Filter, Meaning, Scope, Term, filters};
use crate::check::tree::{
    Clause, Expr, ExprKind, Node, Over, PatternKind, Query, Source, Summary, VarId, VarKind, Vars,
};
use crate::types::Type;

pub struct Join<'s> {
    pub sources: [&'s Source; 2],
    pub equality: &'s Expr,
    /// The term of the equality that reads each name, and the terms that read neither.
    pub unknowns: [Term<'s>; 2],
    pub knowns: Vec<Term<'s>>,
    /// Whether the terms are added up, and are not just the two sides.
    pub has_sum: bool,
    /// By side, whether its term is the member itself, so that its set is an index already.
    pub is_direct: [bool; 2],
    /// The filters whose answer for a pair never changes. The rest are tested when picking.
    pub lasting: Vec<Filter<'s>>,
    /// Of the loop before which the pairs are forgotten.
    pub depth: usize,
}

/// The query's sources and their sets, if it has two and both are named sets.
pub fn joined_sets(query: &Query) -> Option<[(&Source, VarId); 2]> {
    let sources = query.clauses.iter().filter_map(|clause| match clause {
        Clause::Source(source) => Some(source),
        _ => None,
    });
    let sets = sources.map(|source| match &source.over {
        Over::Collection(Expr { kind: ExprKind::Var(set), ty: Type::Set(_), .. })
            if source.key.is_none() =>
        {
            Some((source, *set))
        }
        _ => None,
    });
    sets.collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl<'s, M: Meaning> Scope<'s, M> {
    /// The error says why there is no join.
    pub fn plan_join(&self, query: &'s Query) -> Result<Join<'s>, &'static str> {
        let (script, sides) =
            (self.summaries.script, joined_sets(query).ok_or("it is not over two named sets")?);
        if self.loops.is_empty() {
            return Err("it runs once, so there is nothing to keep");
        }
        let (sources, depth) = (sides.map(|(source, _)| source), Cell::new(0));
        let lasts = |mut summary: Summary, own: &Vars| {
            summary.reads.retain(|var| !own.contains(var));
            let lasting =
                self.outermost_lasting(&summary).filter(|_| self.can_work_ahead(&summary));
            lasting.inspect(|&lasting| depth.set(depth.get().max(lasting))).is_some()
        };
        let names = sources.map(|source| source.item);
        let (members, mut own): (Vars, Vars) =
            (names.into_iter().collect(), names.into_iter().collect());
        for (_, set) in sides.into_iter().filter(|&(_, set)| script[set].kind != VarKind::State) {
            if !lasts(Summary { reads: [set].into_iter().collect(), ..Summary::default() }, &own) {
                return Err("one of its sets is made anew on each pass");
            }
        }
        let (mut solved, mut lasting) = (None, Vec::new());
        for filter in filters(&query.clauses) {
            let stays = |own| {
                !matches!(filter, Filter::At(_)) && lasts(self.summaries.expr(filter.expr()), own)
            };
            if solved.is_none()
                && let Some(terms) =
                    filter.sides().filter(|_| stays(&members)).and_then(|it| self.solve(it, names))
            {
                solved = Some((filter.expr(), terms));
            } else if solved.is_none() && filter.can_fail(script) {
                return Err("no equality pairs its names before the first clause that could fail");
            } else if stays(&own) {
                lasting.push(filter);
                own.extend(bound_by(filter));
            } else if filter.can_fail(script) {
                return Err(
                    "a clause that reads what changes could fail, so every pair must meet it",
                );
            }
        }
        let (equality, (unknowns, knowns)) = solved.ok_or("no equality pairs its two names")?;
        if !query.order.iter().all(|key| lasts(self.summaries.expr(&key.value), &own)) {
            return Err("its order reads what changes");
        }
        // A Number may be exact where an equal one is not, so it must come from the set itself.
        let is_direct = unknowns.map(|it| {
            matches!(it.value.kind, ExprKind::Var(_)) && !script.types.holds_number(&it.value.ty)
        });
        let has_sum = !knowns.is_empty() || unknowns[0].negative == unknowns[1].negative;
        Ok(Join {
            sources,
            equality,
            unknowns,
            knowns,
            has_sum,
            is_direct,
            lasting,
            depth: depth.get(),
        })
    }

    fn solve(
        &self,
        sides: [&'s Expr; 2],
        names: [VarId; 2],
    ) -> Option<([Term<'s>; 2], Vec<Term<'s>>)> {
        let reads = |expr: &Expr| names.map(|name| self.summaries.expr(expr).reads.contains(&name));
        let solve = |should_open: &dyn Fn(&Expr) -> bool| {
            let mut equation = Equation::new(sides, should_open)?;
            let unknowns = [
                equation.take(&|it| reads(it) == [true, false])?,
                equation.take(&|it| reads(it) == [false, true])?,
            ];
            equation
                .terms
                .iter()
                .all(|term| reads(term.value) == [false; 2])
                .then_some((unknowns, equation.terms))
        };
        // Opened as far as it goes, a side is more likely to be a bare member.
        solve(&|expr| reads(expr) != [false; 2]).or_else(|| solve(&|expr| reads(expr) == [true; 2]))
    }
}

/// The names that a filter binds for the clauses after it.
fn bound_by(filter: Filter<'_>) -> Vec<VarId> {
    let mut names = Vec::from_iter(if let Filter::Let(var, _) = filter { Some(var) } else { None });
    Node::Expr(filter.expr()).walk(&mut |node| {
        if let Node::Pattern(pattern) = node
            && let PatternKind::Bind(var) = pattern.kind
        {
            names.push(var);
        }
    });
    names
}
