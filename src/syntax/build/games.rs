//! The goal, the player of a choice, `ask`, and the view.

use super::{Builder, Built, error};
use crate::syntax::ast::{Ask, Expr, Goal, Parameter, View};
use crate::syntax::tree::{Node, Rule, Tree};

impl Builder<'_> {
    pub(super) fn goal(&mut self, node: Node) -> Built<Goal> {
        let parts = &mut node.children();
        let (keyword, written) = (parts.next_if(Rule::expected), parts.expect());
        let named = keyword.and_then(|word| self.whole_expr(word.start(), written.end()));
        let (expected, value, named) = match (self.expr(written), named) {
            (Err(_), Some(named)) => (false, named, None),
            (value, named) => (keyword.is_some(), value?, named),
        };
        Ok(Goal {
            maximize: self.keyword(node) == "maximize",
            expected,
            value,
            with_own_name: named.map(Box::new),
            player: self.optional(parts, Rule::side, |this, side| this.expr(side.first()))?,
        })
    }

    /// The text from `start` to `end`, if it can be read as one expression.
    fn whole_expr(&mut self, start: usize, end: usize) -> Option<Expr> {
        let tree = Tree::parse(Rule::expr, self.text, start..end).ok()?;
        self.expr(tree.root()).ok().filter(|_| tree.root().end() == end)
    }

    pub(super) fn ask(&mut self, node: Node) -> Built<Ask> {
        let parts = &mut node.children();
        let parameter = parts.expect();
        let inner = &mut parameter.children();
        let asked = Parameter { name: self.name(inner.expect()), ty: self.ty(inner.expect())? };
        let condition = self.optional(parts, Rule::filter, |this, it| this.expr(it.first()))?;
        Ok(Ask { asked, condition, span: self.span(parameter).to(self.span(node)) })
    }

    /// The `by PLAYER` of a rule, which must have `choose` or `ask`.
    pub(super) fn player(&mut self, node: Node, is_decision: bool) -> Built<Expr> {
        if is_decision {
            return self.expr(node.first());
        }
        let message = "`by` says who chooses, and this rule has no `choose`";
        let help = "write `rule NAME by PLAYER choose x in xs { … }`, or leave `by` out";
        Err(error("misplaced-clause", message, self.span(node)).help(help).into())
    }

    pub(super) fn view(&mut self, node: Node) -> Built<View> {
        let parts = &mut node.children();
        let mut viewer = None;
        if let Some(list) = parts.next_if(Rule::parameters) {
            let mut parameters = self.parameters(list)?;
            if parameters.len() != 1 {
                let message = "a `view` has one parameter: the player to whom it is shown";
                let help = "write `view(me: Player) = …`, or `view = …` to show all the same";
                return Err(error("bad-view", message, self.span(list)).help(help).into());
            }
            viewer = parameters.pop();
        }
        Ok(View { viewer, value: self.expr(parts.expect())? })
    }
}
