//! `??`, and the `or` that is often written for it.

use super::chain::can_miss;
use super::fit::Role;
use super::infer::typed;
use super::join::join;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::Type;

impl<'a> Checker<'a> {
    pub fn fallback(&mut self, choices: &'a [ast::Expr], span: Span) -> Expr {
        let Some((last, earlier)) = choices.split_last() else { return invalid(span) };
        let mut choices: Vec<Expr> =
            earlier.iter().map(|choice| self.missable(choice, span)).collect();
        let mut last = self.infer(last);
        let mut ty = last.ty.clone();
        for choice in &choices {
            let Some(joined) = join(&ty, choice.ty.present()) else {
                let present = Expr { ty: choice.ty.present().clone(), ..invalid(choice.span) };
                self.report_disagreement(&Expr { ty, ..last }, &present, "the two sides of `??`");
                return invalid(span);
            };
            ty = joined;
        }
        let role = Role::Like("the two sides of `??`");
        for choice in &mut choices {
            if (choice.ty.present(), ty.present()) != (&Type::Int, &Type::Number) {
                self.require(choice, &Type::optional(ty.clone()), role);
            }
        }
        self.require(&mut last, &ty, role);
        choices.push(last);
        self.built(ExprKind::Fallback(choices), ty, span)
    }

    /// `a or b`, which other languages also use for `a ?? b`.
    pub fn either(&mut self, operands: &'a [ast::Expr], span: Span) -> Expr {
        let mut operands: Vec<Expr> = operands.iter().map(|operand| self.infer(operand)).collect();
        if let [first, .., last] = &operands[..]
            && (first.ty.is_optional() || can_miss(first))
            && !matches!(first.ty.present(), Type::Bool | Type::Unknown)
            && !matches!(last.ty, Type::Bool | Type::Unknown)
        {
            let message = format!("`or` takes Bools, but this is {}", self.a(&first.ty));
            let (missing, instead) = (self.quote(first.span), self.quote(last.span));
            let help = format!("for a value where it is missing, write `{missing} ?? {instead}`");
            let error = Diagnostic::error("type-mismatch", message).label(first.span, "");
            return self.fail(span, error.help(help));
        }
        for operand in &mut operands {
            self.require(operand, &Type::Bool, Role::Part("a condition"));
        }
        typed(ExprKind::Or(operands), Type::Bool, span)
    }

    /// The left side of `??`, as a `T?`.
    fn missable(&mut self, choice: &'a ast::Expr, whole: Span) -> Expr {
        let chain = self.chain(choice);
        let text = self.quote(choice.span);
        let by_default = self.has_default(&chain);
        if by_default || !(chain.ty.is_optional() || chain.ty == Type::Unknown || can_miss(&chain))
        {
            let label = match by_default {
                true => "a missing key reads as this state's `default`".into(),
                false => format!("this is always {}", self.a(&chain.ty)),
            };
            let error = Diagnostic::error(
                "cannot-be-missing",
                format!("`{text}` cannot be missing, so `??` does nothing"),
            )
            .label(choice.span, label);
            self.report(match &chain.kind {
                ExprKind::Negate(operand) if can_miss(operand) => {
                    let rest = self.quote(Span { start: operand.span.start, ..whole });
                    error.help(format!("the `-` is worked out first; write `-({rest})`"))
                }
                ExprKind::Call(..) | ExprKind::Builtin(..) | ExprKind::Chain(..) => {
                    error.help("`??` does not catch a lookup inside an argument or a sum; put it right after the lookup")
                }
                _ => error.help("leave out the `??` and what follows it").fix(Span { start: choice.span.end, ..whole }, ""),
            });
            return invalid(choice.span);
        }
        super::chain::catch(chain)
    }

    /// Whether this reads a key of a `state` map with a `default`, and looks nothing else up.
    fn has_default(&self, chain: &Expr) -> bool {
        match &chain.kind {
            _ if chain.ty.is_optional() => false,
            ExprKind::Field(base, _) => self.has_default(base),
            ExprKind::Index(base, _) => {
                matches!(base.kind, ExprKind::Var(var) if self.facts[var.0 as usize].has_default)
            }
            _ => false,
        }
    }
}
