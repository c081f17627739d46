//! Which values a resumed run can work out again, so that a save need not hold them. Those follow
//! the script as it now is.

use super::Lowerer;
use super::names::Binding;
use super::place::Way;
use crate::check::tree::{Builtin, Expr, ExprKind, Node, VarId, VarKind};

impl Lowerer<'_> {
    /// Whether it would give the same at any later pause in its scope.
    pub(super) fn is_steady(&self, expr: &Expr) -> bool {
        let summary = self.scope.summaries.expr(expr);
        let stays = |&var: &VarId| match self.scope.get(var) {
            Some(Binding::Place(place)) => {
                let is_in_field = place.steps.iter().any(|it| matches!(it.way, Way::Field { .. }));
                self.script[place.root].kind == VarKind::Input
                    && !is_in_field
                    && (!self.holds_state(&place.ty) || self.only_takes_apart(expr))
            }
            _ => true,
        };
        !summary.draws() && summary.uses.state.is_none() && summary.reads.iter().all(stays)
    }

    /// Whether no record with `state` fields is compared, shown, passed or given as a whole.
    fn only_takes_apart(&self, expr: &Expr) -> bool {
        let mut is_so = !self.holds_state(&expr.ty);
        Node::Expr(expr).walk(&mut |node| {
            let takes_apart = match node {
                Node::Expr(Expr { kind: ExprKind::Call(id, _), .. }) => {
                    is_so &= self.scope.summaries.function(*id).uses.input.is_none();
                    false
                }
                Node::Expr(Expr { kind, .. }) => matches!(
                    kind,
                    ExprKind::Field(..) | ExprKind::Index(..) | ExprKind::Builtin(Builtin::Len, _)
                ),
                Node::Query(query) => query.order.is_empty(),
                _ => false,
            };
            node.children(&mut |child| {
                is_so &=
                    takes_apart || !matches!(child, Node::Expr(it) if self.holds_state(&it.ty));
            });
        });
        is_so
    }
}
