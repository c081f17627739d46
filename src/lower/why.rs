//! The code that tells the trace why a rule did not fire.

use super::Lowerer;
use crate::check::tree::{Clause, Expr, ExprKind, Node, Over, Source};
use crate::source::Span;
use crate::ssa::{Block, Miss, Trace};
use crate::types::Type;

/// More values than this are no longer an answer in a few lines.
const MAX_EVIDENCE: usize = 8;

impl<'s> Lowerer<'s> {
    /// Makes `fails` a way to `target` that says why `condition` was not met.
    pub(super) fn explain_jump(
        &mut self,
        fails: Block,
        target: Block,
        reason: Miss,
        condition: &'s Expr,
    ) {
        let past = self.out.label();
        self.out.jump(past);
        self.out.place(fails);
        self.report_miss(reason, condition.span, Some(condition));
        self.out.jump(target);
        self.out.place(past);
    }

    pub(super) fn report_miss(&mut self, reason: Miss, span: Span, condition: Option<&'s Expr>) {
        let mut parts = Vec::new();
        let mut unbound = Vec::new();
        if let Some(condition) = condition {
            telling_parts(condition, reason == Miss::Timing, &mut parts);
            // What a pattern would have bound has no value where it did not fit.
            Node::Expr(condition).walk(&mut |node| {
                if let Node::Pattern(pattern) = node
                    && let crate::check::tree::PatternKind::Bind(var) = pattern.kind
                {
                    unbound.push(var);
                }
            });
        }
        parts.retain(|part| {
            let summary = self.scope.summaries.expr(part);
            self.scope.can_work_ahead(&summary)
                && !unbound.iter().any(|var| summary.reads.contains(var))
        });
        for part in parts.into_iter().take(MAX_EVIDENCE) {
            let unknown = self.out.label();
            let value = self.speculate(unknown, |this| this.expr(part));
            self.tell(span, |shown| Trace::Evidence(shown.operand(&value.of(part))));
            self.out.place(unknown);
        }
        self.trace(span, |_| Trace::Missed { reason, span });
    }
}

/// The parts of a condition whose values say most: the sides of comparisons, and what they are made of.
fn telling_parts<'s>(expr: &'s Expr, is_telling: bool, parts: &mut Vec<&'s Expr>) {
    match &expr.kind {
        ExprKind::Constant(_) | ExprKind::Text(_) | ExprKind::Items(_) | ExprKind::Range(_) => {}
        ExprKind::ToNumber(inner) | ExprKind::ToOptional(inner) => {
            telling_parts(inner, is_telling, parts)
        }
        ExprKind::Not(_)
        | ExprKind::And(_)
        | ExprKind::Or(_)
        | ExprKind::Compare(..)
        | ExprKind::In(..)
        | ExprKind::InRange(..)
        | ExprKind::Is(..)
        | ExprKind::Chain(..)
        | ExprKind::Negate(_) => {
            let is_value = matches!(expr.kind, ExprKind::Chain(..) | ExprKind::Negate(_));
            parts.extend((is_value && is_telling).then_some(expr));
            Node::Expr(expr).children(&mut |child| {
                if let Node::Expr(child) = child {
                    telling_parts(child, !is_value, parts);
                }
            });
        }
        // That a call said no tells little without what it was asked about.
        ExprKind::Call(_, arguments) | ExprKind::Builtin(_, arguments) if expr.ty == Type::Bool => {
            parts.push(expr);
            arguments.iter().for_each(|argument| telling_parts(argument, true, parts));
        }
        ExprKind::Comprehension(query, _) => {
            if let Some(Clause::Source(Source { over: Over::Collection(items), .. })) =
                query.clauses.first()
            {
                telling_parts(items, true, parts);
            }
        }
        _ => parts.push(expr),
    }
}
