//! Places: a name, under any fields, indexes and `?.`.

use super::{Expr, ExprKind, Link, VarId};

/// What a place, or any other chain, goes on from.
pub fn base(chain: &Expr) -> Option<&Expr> {
    match &chain.kind {
        ExprKind::Field(base, _) | ExprKind::Index(base, _) | ExprKind::Present(base) => Some(base),
        _ => None,
    }
}

/// The name that a place starts with, as it is written.
pub fn root_of(place: &Expr) -> Option<VarId> {
    match std::iter::successors(Some(place), |link| base(link)).last()?.kind {
        ExprKind::Var(var) | ExprKind::Neighbour(var, _) => Some(var),
        _ => None,
    }
}

/// Whether two paths are sure to name one place. A key that calls a function is not compared.
pub fn is_same_path(a: &Expr, b: &Expr) -> bool {
    match (&a.kind, &b.kind) {
        (ExprKind::Now, ExprKind::Now) => true,
        (ExprKind::Var(a), ExprKind::Var(b)) => a == b,
        (ExprKind::Constant(x), ExprKind::Constant(y)) => x == y && a.ty == b.ty,
        (ExprKind::Field(a, i), ExprKind::Field(b, j)) => i == j && is_same_path(a, b),
        (ExprKind::Index(a, i), ExprKind::Index(b, j)) => is_same_path(a, b) && is_same_path(i, j),
        (ExprKind::Chain(a, these), ExprKind::Chain(b, those)) => {
            let is_same = |(a, b): (&Link, &Link)| {
                a.operator == b.operator && is_same_path(&a.operand, &b.operand)
            };
            these.len() == those.len() && is_same_path(a, b) && these.iter().zip(those).all(is_same)
        }
        (ExprKind::Builtin(builtin, _), _) if builtin.draws() => false,
        (ExprKind::Builtin(f, these), ExprKind::Builtin(g, those)) => {
            f == g
                && these.len() == those.len()
                && these.iter().zip(those).all(|(a, b)| is_same_path(a, b))
        }
        _ => false,
    }
}
