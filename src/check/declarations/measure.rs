//! An expression that a caller asks about, in place of the script's own result.

use crate::check::checker::Checker;
use crate::check::expressions::infer::typed;
use crate::check::names::scope::Body;
use crate::check::tree::{Effect, EffectKind, Expr, ExprKind, Node, Outcome, VarKind};
use crate::syntax::ast::{Decl, DeclKind};
use crate::types::Shape;

impl Checker<'_> {
    /// The script's result becomes a `let`, in the new result and in a goal that reads it.
    pub fn check_measure(&mut self) {
        let loaded = self.loaded;
        let Some(file) = loaded.measure else { return };
        let [Decl { kind: DeclKind::Result(written), .. }] = &loaded[file].syntax.decls[..] else {
            return;
        };
        self.body = Body::new(file, true);
        self.body.sees_result = true;
        let measure = self.value(written);
        let Some(Outcome { var, value }) = self.script.result.take() else { return };
        self.var_mut(var).kind = VarKind::Let;
        let after_result = |expr: Expr| {
            let result = Effect { span: value.span, kind: EffectKind::Let(var, value.clone()) };
            let (ty, span) = (expr.ty.clone(), expr.span);
            typed(ExprKind::Block(vec![result], Box::new(expr)), ty, span)
        };
        if let Some(goal) = &mut self.script.goal {
            let mut reads_result = false;
            Node::Expr(&goal.value).walk(&mut |node| {
                reads_result |= matches!(node, Node::Expr(Expr { kind: ExprKind::Var(it), .. }) if *it == var);
            });
            if reads_result {
                goal.value = after_result(goal.value.clone());
            }
        }
        let var = self.new_var("result", measure.span, VarKind::Result, Shape::of(&measure.ty));
        self.script.result = Some(Outcome { var, value: after_result(measure) });
        // They are about the result that is gone.
        (self.script.ensures, self.script.tests) = Default::default();
    }
}
