//! Whether a `pick` over two sets can keep its matches from one pass to the next.

use super::symmetry::is_symmetric;
use super::{Equation, Facts, Filter, Reads, Term, Vars, filters};
use crate::check::tree::{Clause, Expr, ExprKind, Over, Query, Source, VarId};
use crate::types::Type;

pub struct Join<'s> {
    pub sources: [&'s Source; 2],
    pub equality: &'s Expr,
    /// Each name's term in the equality that pairs them.
    pub unknowns: [Term<'s>; 2],
    pub knowns: Vec<Term<'s>>,
    /// The filters whose answer for a pair never changes. The rest are tested when picking.
    pub lasting: Vec<Filter<'s>>,
    /// Each `let` that is itself a sort key, with that key's position. The queue holds its value.
    pub carried: Vec<(VarId, usize)>,
    /// Whether a pair does just as well either way round, so that only the first way can be picked.
    pub is_symmetric: bool,
}

/// The query's sources and their sets, if it has two and both are named sets of Ints.
pub fn joined_sets(query: &Query) -> Option<[(&Source, VarId); 2]> {
    let sources = query.clauses.iter().filter_map(|clause| match clause {
        Clause::Source(source) => Some(source),
        _ => None,
    });
    let sets = sources.map(|source| match &source.over {
        Over::Collection(Expr { kind: ExprKind::Var(set), ty: Type::Set(member), .. })
            if **member == Type::Int && source.key.is_none() =>
        {
            Some((source, *set))
        }
        _ => None,
    });
    sets.collect::<Option<Vec<_>>>()?.try_into().ok()
}

impl<'s> Join<'s> {
    /// `lasts` says whether what is read from outside the query stays the same between passes.
    /// The error says why there is no join.
    pub fn plan(
        query: &'s Query,
        facts: &Facts<'_>,
        lasts: &dyn Fn(&Reads) -> bool,
    ) -> Result<Self, &'static str> {
        let [(first, first_set), (second, second_set)] =
            joined_sets(query).ok_or("it is not over two named sets of Ints")?;
        let names = [first.item, second.item];
        let mut own: Vars = names.into_iter().collect();
        let is_lasting = |expr: &Expr, own: &Vars| {
            let mut reads = facts.reads(expr);
            reads.vars.retain(|var| !own.contains(var));
            lasts(&reads)
        };
        let mut solved = None;
        let mut lasting = Vec::new();
        for filter in filters(&query.clauses) {
            let stays = !matches!(filter, Filter::At(_)) && is_lasting(filter.expr(), &own);
            if solved.is_none() && stays {
                solved = filter
                    .sides()
                    .and_then(|sides| solve(sides, names, facts, lasts))
                    .map(|terms| (filter.expr(), terms));
                if solved.is_some() {
                    continue;
                }
            }
            if solved.is_none() && filter.can_fail(facts.script) {
                return Err("no equality pairs its names before the first clause that could fail");
            }
            if stays {
                lasting.push(filter);
                if let Filter::Let(var, _) = filter {
                    own.insert(var);
                }
            } else if filter.can_fail(facts.script) {
                return Err(
                    "a clause that reads what changes could fail, so every pair must meet it",
                );
            }
        }
        let (equality, (unknowns, knowns)) = solved.ok_or("no equality pairs its two names")?;
        if !query.order.iter().all(|key| key.value.ty == Type::Int && is_lasting(&key.value, &own))
        {
            return Err("its order reads what changes, or is not by Ints");
        }
        let filters = filters(&query.clauses).into_iter().map(Filter::expr);
        let mut others = filters
            .filter(|&expr| !std::ptr::eq(expr, equality))
            .chain(query.order.iter().map(|key| &key.value));
        let is_symmetric = first_set == second_set
            && unknowns[0].negative == unknowns[1].negative
            && others.all(|expr| is_symmetric(expr, names));
        let is_let =
            |var| lasting.iter().any(|it| matches!(it, Filter::Let(own, _) if *own == var));
        let carried = query.order.iter().enumerate().filter_map(|(at, key)| match key.value.kind {
            ExprKind::Var(var) if !key.descending && is_let(var) => Some((var, at)),
            _ => None,
        });
        let (sources, carried) = ([first, second], carried.collect());
        Ok(Join { sources, equality, unknowns, knowns, lasting, carried, is_symmetric })
    }
}

fn solve<'s>(
    sides: [&'s Expr; 2],
    names: [VarId; 2],
    facts: &Facts<'_>,
    lasts: &dyn Fn(&Reads) -> bool,
) -> Option<([Term<'s>; 2], Vec<Term<'s>>)> {
    let reads_a_name = |expr: &Expr| names.iter().any(|name| facts.reads(expr).vars.contains(name));
    let mut equation = Equation::new(sides, &reads_a_name)?;
    let mut take =
        |name| equation.take(&|expr| matches!(expr.kind, ExprKind::Var(var) if var == name));
    let unknowns = [take(names[0])?, take(names[1])?];
    let is_known = |term: &Term<'_>| !reads_a_name(term.value) && lasts(&facts.reads(term.value));
    equation.terms.iter().all(is_known).then_some((unknowns, equation.terms))
}
