//! The bodies of fns, tables and actions.

use rustc_hash::FxHashSet;

use crate::check::checker::Checker;
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::tree::{ActionId, Expr, ExprKind, FunctionId, VarId, VarKind};
use crate::source::Diagnostic;
use crate::syntax::ast;
use crate::types::Shape;

impl<'a> Checker<'a> {
    fn parameters(&mut self, parameters: &'a [ast::Parameter]) -> Vec<VarId> {
        let declare = |parameter: &'a ast::Parameter| {
            let shape = self.shape(&parameter.ty);
            self.declare_local(&parameter.name, VarKind::Parameter { written: false }, shape)
        };
        parameters.iter().map(declare).collect()
    }

    pub fn check_function(&mut self, id: FunctionId, function: &'a ast::Function) {
        let parameters = self.parameters(&function.parameters);
        let returns = function.returns.as_ref().map(|ty| self.shape(ty));
        let (reported, unresolved) = (self.diagnostics.len(), self.unresolved);
        self.body.is_function = true;
        let effects = self.effects(&function.effects);
        let mut body = match &returns {
            Some(shape) => {
                self.expect(&function.value, &shape.ty(), Role::Returned(&function.name.text))
            }
            None => self.infer(&function.value),
        };
        // What was not understood may have been a use.
        let has_errors = self.diagnostics[reported..].iter().any(Diagnostic::is_error);
        if !has_errors && self.unresolved == unresolved {
            self.warn_of_unused_lets(function);
        }
        if !effects.is_empty() {
            let (ty, span) = (body.ty.clone(), body.span);
            body = Expr { kind: ExprKind::Block(effects, Box::new(body)), ty, span };
        }
        self.finish_function(id, parameters, returns, body);
    }

    /// Reports an effect in a `fn` that would be seen outside it, and says whether it did.
    pub fn refuse_in_function(&mut self, effect: &'a ast::Effect) -> bool {
        use ast::EffectKind::*;
        let is_action = |call: &ast::Call| {
            matches!(self.global(&call.name.text).and_then(|it| it.symbol), Some(Symbol::Action(_)))
        };
        let help = match &effect.kind {
            _ if !self.body.is_function => return false,
            Assign { .. }
            | Let(_)
            | State(_)
            | If { .. }
            | Each { .. }
            | While { .. }
            | Match { .. }
            | Remove(_)
            | Reject(_) => return false,
            Call(call) if !is_action(call) => return false,
            Skip | Stop | Finish => {
                "a `fn` always runs to its last line; end a loop by its `while` condition, or narrow it with `where`"
            }
            _ => "make this `fn` an `action`, or move the effect to the rule that calls it",
        };
        let text = self.loaded.sources.text(effect.span);
        let word =
            text.split(|it| !crate::syntax::words::continues_name(it)).next().unwrap_or(text);
        self.unresolved += 1;
        let error = Diagnostic::error("effect-in-fn", format!("`{word}` cannot stand in a `fn`"));
        self.report(
            error.label(effect.span, "a `fn` changes nothing but its own `state`s").help(help),
        );
        true
    }

    fn warn_of_unused_lets(&mut self, function: &ast::Function) {
        let unused: FxHashSet<&str> =
            self.body.locals.iter().filter(|local| !local.used).map(|local| local.name).collect();
        let value = function.value.span;
        let starts_with_minus = self.loaded.sources.text(value).starts_with('-');
        let lets =
            function.effects.iter().enumerate().filter_map(|(index, effect)| match &effect.kind {
                ast::EffectKind::Let(line) => {
                    Some(line.names().into_iter().map(move |name| (index, name)))
                }
                _ => None,
            });
        for (index, name) in lets.flatten() {
            if !unused.contains(name.text.as_str()) {
                continue;
            }
            let warning =
                Diagnostic::warning("unused-let", format!("nothing uses `{}`", name.text))
                    .label(name.span, "");
            self.report(match starts_with_minus && index + 1 == function.effects.len() {
                true => warning
                    .label(value, format!("this alone is the value of `{}`", function.name.text))
                    .help("to go on from the line above, end that line with the `-`"),
                false => {
                    warning.help("use it in the `fn`'s last line, leave it out, or name it `_`")
                }
            });
        }
    }

    pub fn check_table(&mut self, id: FunctionId, table: &'a ast::Table) {
        let parameters = self.parameters(&table.parameters);
        let returns = table.returns.as_ref().map(|ty| self.shape(ty));
        let subjects =
            parameters.iter().map(|&var| self.read_var(var, self.script[var].span)).collect();
        let wanted = returns.as_ref().map(Shape::ty);
        let wanted = wanted.as_ref().map(|ty| (ty, Role::Returned(&table.name.text)));
        let body = self.match_value(subjects, &table.rows, table.name.span, Some(id), wanted);
        self.finish_function(id, parameters, returns, body);
    }

    fn finish_function(
        &mut self,
        id: FunctionId,
        parameters: Vec<VarId>,
        returns: Option<Shape>,
        mut body: Expr,
    ) {
        let returns = returns.unwrap_or_else(|| {
            let before = self.diagnostics.len();
            self.settle(&[&body], None);
            if let Some(error) = self.diagnostics.get_mut(before) {
                let name = &self.script.functions[id.0 as usize].name;
                error.help =
                    Some(format!("say what `{name}` returns, as in `{name}(...) -> [Int]`").into());
            }
            self.forget_if_open(&mut body);
            Shape::of(&body.ty)
        });
        let function = &mut self.script.functions[id.0 as usize];
        (function.parameters, function.returns, function.body) = (parameters, returns, body);
    }

    pub fn check_action(&mut self, id: ActionId, action: &'a ast::Action) {
        let parameters = self.parameters(&action.parameters);
        let body = self.block(&action.body);
        let action = &mut self.script.actions[id.0 as usize];
        (action.parameters, action.body) = (parameters, body);
    }
}
