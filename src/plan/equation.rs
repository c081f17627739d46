//! A query's clauses as a list of filters, and its equalities as sums that can be solved.

use crate::check::tree::{
    Arithmetic, Builtin, Clause, Comparison, Expr, ExprKind, Script, VarId, conjuncts,
};
use crate::source::{FileId, Span};
use crate::types::Type;

/// An equation has at most this many terms, so that terms within `SAFE_MAGNITUDE` cannot overflow
/// in whatever order they are added.
const MAX_TERMS: usize = 8;

pub const SAFE_MAGNITUDE: i64 = 1 << 59;

static NOW: Expr =
    Expr { kind: ExprKind::Now, ty: Type::Int, span: Span { file: FileId(0), start: 0, end: 0 } };

#[derive(Clone, Copy)]
pub enum Filter<'s> {
    /// One operand of a `where`'s `and`.
    Where(&'s Expr),
    At(&'s Expr),
    Let(VarId, &'s Expr),
}

impl<'s> Filter<'s> {
    pub fn expr(self) -> &'s Expr {
        let (Filter::Where(expr) | Filter::At(expr) | Filter::Let(_, expr)) = self;
        expr
    }

    pub fn can_fail(self, script: &Script) -> bool {
        !cannot_fail(self.expr())
            || matches!(self, Filter::Let(var, _) if script[var].shape.has_bounds())
    }

    /// The two sides, if this is an equality.
    pub fn sides(self) -> Option<[&'s Expr; 2]> {
        match self {
            Filter::At(tick) => Some([tick, &NOW]),
            Filter::Where(Expr {
                kind: ExprKind::Compare(Comparison::Equal, left, right), ..
            }) => Some([left, right]),
            _ => None,
        }
    }
}

/// The filters of these clauses, passing over sources.
pub fn filters(clauses: &[Clause]) -> Vec<Filter<'_>> {
    let mut all = Vec::new();
    for clause in clauses {
        match clause {
            Clause::Source(_) => {}
            Clause::Where(condition) => {
                all.extend(conjuncts(condition).into_iter().map(Filter::Where))
            }
            Clause::At(tick) => all.push(Filter::At(tick)),
            Clause::Let(var, value) => all.push(Filter::Let(*var, value)),
        }
    }
    all
}

/// Whether leaving this unevaluated can hide no error.
pub fn cannot_fail(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Var(_) | ExprKind::Now => true,
        ExprKind::Field(inner, _)
        | ExprKind::Not(inner)
        | ExprKind::ToNumber(inner)
        | ExprKind::ToOptional(inner)
        | ExprKind::Is(inner, _) => cannot_fail(inner),
        ExprKind::And(parts)
        | ExprKind::Or(parts)
        | ExprKind::Items(parts)
        | ExprKind::Builtin(Builtin::Len | Builtin::Ordinal, parts) => {
            parts.iter().all(cannot_fail)
        }
        ExprKind::Compare(_, left, right) | ExprKind::In(left, right) => {
            cannot_fail(left) && cannot_fail(right)
        }
        ExprKind::Record(items) if expr.ty.is_tuple() => {
            items.iter().all(|(_, item)| cannot_fail(item))
        }
        ExprKind::InRange(value, range) => cannot_fail(value) && range.ends().all(cannot_fail),
        _ => false,
    }
}

#[derive(Clone, Copy)]
pub struct Term<'s> {
    pub value: &'s Expr,
    pub negative: bool,
}

/// An equality as terms that add up to zero. With two terms they may be of any one type.
#[derive(Clone)]
pub struct Equation<'s> {
    pub terms: Vec<Term<'s>>,
}

impl<'s> Equation<'s> {
    /// Opens each sum of Ints for which `should_open` holds.
    pub fn new(sides: [&'s Expr; 2], should_open: &dyn Fn(&Expr) -> bool) -> Option<Self> {
        let mut equation = Equation { terms: Vec::new() };
        equation.add(Term { value: sides[0], negative: false }, should_open);
        equation.add(Term { value: sides[1], negative: true }, should_open);
        (equation.terms.len() <= MAX_TERMS).then_some(equation)
    }

    fn add(&mut self, term: Term<'s>, should_open: &dyn Fn(&Expr) -> bool) {
        if let ExprKind::Chain(first, links) = &term.value.kind
            && term.value.ty == Type::Int
            && links.iter().all(|link| link.operand.ty == Type::Int)
            && links
                .iter()
                .all(|link| matches!(link.operator, Arithmetic::Add | Arithmetic::Subtract))
            && should_open(term.value)
        {
            self.add(Term { value: first, ..term }, should_open);
            for link in links {
                let negative = term.negative != (link.operator == Arithmetic::Subtract);
                self.add(Term { value: &link.operand, negative }, should_open);
            }
        } else {
            self.terms.push(term);
        }
    }

    /// Takes out the one term for which `is_unknown` holds.
    pub fn take(&mut self, is_unknown: &dyn Fn(&Expr) -> bool) -> Option<Term<'s>> {
        let mut unknown = (0..self.terms.len()).filter(|&at| is_unknown(self.terms[at].value));
        let (Some(at), None) = (unknown.next(), unknown.next()) else { return None };
        Some(self.terms.remove(at))
    }
}
