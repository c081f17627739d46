//! Whether an expression can tell two names apart.

use super::with_stack;
use crate::check::tree::{Arithmetic, Builtin, Comparison, Expr, ExprKind, VarId};
use crate::types::Type;

/// Comparing more nodes than this is not worth what it could save.
const MAX_COMPARED: usize = 1_000;

/// Whether it is sure to give the same value, or to fail alike, once the names' values are swapped.
pub fn is_symmetric(expr: &Expr, names: [VarId; 2]) -> bool {
    Mirror { names, allowance: MAX_COMPARED }.reflects(expr, expr)
}

struct Mirror {
    names: [VarId; 2],
    allowance: usize,
}

impl Mirror {
    /// Whether `right` is `left` with the names swapped.
    fn reflects(&mut self, left: &Expr, right: &Expr) -> bool {
        self.allowance = self.allowance.saturating_sub(1);
        self.allowance > 0 && left.ty == right.ty && with_stack(|| self.reflects_kind(left, right))
    }

    fn reflects_kind(&mut self, left: &Expr, right: &Expr) -> bool {
        use ExprKind::*;
        let is_int = left.ty == Type::Int;
        match (&left.kind, &right.kind) {
            (Now, Now) => true,
            // Equal Numbers may still differ in form.
            (Constant(a), Constant(b)) => std::ptr::eq(a, b) || (is_int && a == b),
            (Var(a), Var(b)) => match self.names.iter().position(|name| name == a) {
                Some(side) => *b == self.names[1 - side],
                None => a == b,
            },
            (Not(a), Not(b)) | (Negate(a), Negate(b)) => self.reflects(a, b),
            (Field(a, i), Field(b, j)) => i == j && self.reflects(a, b),
            (In(a, b), In(c, d)) | (Index(a, b), Index(c, d)) => self.pair([a, b], [c, d], false),
            (Compare(first, a, b), Compare(second, c, d)) if first == second => {
                self.pair([a, b], [c, d], matches!(first, Comparison::Equal | Comparison::NotEqual))
            }
            (Chain(a, these), Chain(c, those)) => match (&these[..], &those[..]) {
                ([b], [d]) if b.operator == d.operator => {
                    let commutes = matches!(b.operator, Arithmetic::Add | Arithmetic::Multiply);
                    self.pair([a, &b.operand], [c, &d.operand], is_int && commutes)
                }
                _ => false,
            },
            (Builtin(f, these), Builtin(g, those)) if f == g => match (&these[..], &those[..]) {
                ([a, b], [c, d]) => self.pair([a, b], [c, d], is_int && commutes(*f)),
                _ => self.each(these, those),
            },
            (Call(f, these), Call(g, those)) => f == g && self.each(these, those),
            (If(these, a), If(those, b)) => {
                these.len() == those.len()
                    && these
                        .iter()
                        .zip(those)
                        .all(|((a, b), (c, d))| self.pair([a, b], [c, d], false))
                    && self.reflects(a, b)
            }
            _ => false,
        }
    }

    fn pair(&mut self, [a, b]: [&Expr; 2], [c, d]: [&Expr; 2], commutes: bool) -> bool {
        (self.reflects(a, c) && self.reflects(b, d))
            || (commutes && self.reflects(a, d) && self.reflects(b, c))
    }

    fn each(&mut self, these: &[Expr], those: &[Expr]) -> bool {
        these.len() == those.len() && these.iter().zip(those).all(|(a, b)| self.reflects(a, b))
    }
}

fn commutes(function: Builtin) -> bool {
    matches!(function, Builtin::Min | Builtin::Max | Builtin::Gcd)
}
