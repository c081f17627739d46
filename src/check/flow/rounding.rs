//! Warns where a logarithm or a root is rounded down from a double. That can fall just short of a
//! whole answer: `floor(ln(1000) / ln(10))` is 2.

use super::{Report, roots};
use crate::check::tree::{Arithmetic, Builtin, Expr, ExprKind, Link, Node, Script};
use crate::source::Diagnostic;
use crate::types::{Type, Value};

pub(super) fn check(script: &Script, report: &mut Report) {
    for root in roots(script) {
        root.walk(&mut |node| {
            if let Node::Expr(expr) = node
                && let Some((name, arguments)) = exact_form(expr)
            {
                let [first, second] = arguments.map(|it| report.quote(it.span));
                let message =
                    "this rounds down a double, which can fall just short of a whole answer";
                let warning = Diagnostic::warning("inexact-floor", message)
                    .label(expr.span, "it may be 1 too small");
                report.add(
                    warning.help(format!("write `{name}({first}, {second})`, which is exact")),
                );
            }
        });
    }
}

/// The built-in that gives exactly what this comes near to, and its arguments.
fn exact_form(expr: &Expr) -> Option<(&'static str, [&Expr; 2])> {
    let logarithm =
        |x, base| Some(("floor_log", [argument(x, Builtin::Ln)?, argument(base, Builtin::Ln)?]));
    let Some(rounded) = argument(expr, Builtin::Floor) else {
        let (x, base) = sides(expr, Arithmetic::FloorDivide)?;
        return logarithm(x, base);
    };
    if let Some((x, base)) = sides(rounded, Arithmetic::Divide) {
        return logarithm(x, base);
    }
    let (x, exponent) = sides(rounded, Arithmetic::Power)?;
    let (one, degree) = sides(exponent, Arithmetic::Divide)?;
    let is_root = matches!(one.kind, ExprKind::Constant(Value::Int(1))) && degree.ty == Type::Int;
    is_root.then_some(("floor_root", [x, degree]))
}

/// The only argument of a call of this built-in.
fn argument(expr: &Expr, wanted: Builtin) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Builtin(builtin, arguments) if *builtin == wanted && arguments.len() == 1 => {
            arguments.first()
        }
        _ => None,
    }
}

fn sides(expr: &Expr, wanted: Arithmetic) -> Option<(&Expr, &Expr)> {
    let ExprKind::Chain(first, links) = &expr.kind else { return None };
    match &links[..] {
        [Link { operator, operand, .. }] if *operator == wanted => Some((first, operand)),
        _ => None,
    }
}
