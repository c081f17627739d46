//! What a rule or an action does.

use crate::check::checker::{Checker, with_stack};
use crate::check::expressions::fit::Role;
use crate::check::expressions::join::agree;
use crate::check::expressions::mismatch::or_a_number;
use crate::check::expressions::operators::arithmetic;
use crate::check::index::Symbol;
use crate::check::names::scope::Global;
use crate::check::tree::{Effect, EffectKind, Expr, ExprKind, Match, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::Type;

impl<'a> Checker<'a> {
    pub fn block(&mut self, block: &'a ast::Block) -> Vec<Effect> {
        with_stack(|| self.scoped(|this| this.effects(&block.effects)))
    }

    /// Leaves their names declared.
    pub fn effects(&mut self, written: &'a [ast::Effect]) -> Vec<Effect> {
        let mut effects = Vec::with_capacity(written.len());
        for effect in written {
            match &effect.kind {
                ast::EffectKind::Let(line) => effects.extend(self.let_effects(line)),
                _ if self.refuse_in_function(effect) => {}
                _ => effects.extend(
                    self.effect(&effect.kind, effect.span)
                        .map(|kind| Effect { kind, span: effect.span }),
                ),
            }
        }
        effects
    }

    pub fn let_effects(&mut self, line: &'a ast::Let) -> Vec<Effect> {
        let effect = |(var, value)| Effect { kind: EffectKind::Let(var, value), span: line.span };
        self.local_let(line).into_iter().map(effect).collect()
    }

    /// An effect that has an error may be left out.
    fn effect(&mut self, kind: &'a ast::EffectKind, span: Span) -> Option<EffectKind> {
        Some(match kind {
            ast::EffectKind::CallOr(call, effect) => match self.global(&call.name.text) {
                Some(Global { symbol: Some(Symbol::Action(_)) | None, .. }) => {
                    self.action_call(call)?
                }
                _ => self.effect(effect, span)?,
            },
            ast::EffectKind::Assign { place, op, op_span, value } => {
                self.write(place, *op, *op_span, value)?
            }
            ast::EffectKind::Let(_) => unreachable!("a `let` may give several effects"),
            ast::EffectKind::State(line) => {
                EffectKind::State(self.local_state(line, VarKind::OwnState))
            }
            ast::EffectKind::While { condition, body } => {
                self.scoped(|this| EffectKind::While(this.condition(condition), this.block(body)))
            }
            ast::EffectKind::If { branches, otherwise } => {
                let branches = branches
                    .iter()
                    .map(|(condition, body)| {
                        self.scoped(|this| (this.condition(condition), this.block(body)))
                    })
                    .collect();
                EffectKind::If(
                    branches,
                    otherwise.as_ref().map(|body| self.block(body)).unwrap_or_default(),
                )
            }
            ast::EffectKind::Each { query, body } => {
                self.scoped(|this| EffectKind::Each(this.query(query), this.block(body)))
            }
            ast::EffectKind::Call(call) => match self.bracketed_effect(call) {
                Some(("reject", message)) => EffectKind::Reject(self.message(message)),
                Some(("remove", target)) => self.removal(target)?,
                _ => self.action_call(call)?,
            },
            ast::EffectKind::Match { subjects, rows } => {
                let (subjects, span) = self.subjects(subjects, span);
                let rows = self.rows(&subjects, rows, None, Self::block);
                EffectKind::Match(Match { subjects, rows, span })
            }
            ast::EffectKind::Remove(target) => self.removal(target)?,
            ast::EffectKind::After { delay, key, body } => {
                let delay = self.expect(delay, &Type::Int, Role::Taken("after"));
                let timer = key.as_ref().map(|key| Box::new(self.timer(key)));
                EffectKind::After(delay, timer, self.block(body))
            }
            ast::EffectKind::Cancel(key) => EffectKind::Cancel(self.timer(key)),
            ast::EffectKind::Emit(event) => EffectKind::Emit(self.event(event)),
            ast::EffectKind::Skip => EffectKind::Skip,
            ast::EffectKind::Stop => EffectKind::Stop,
            ast::EffectKind::Finish => EffectKind::Finish,
            ast::EffectKind::Reject(message) => EffectKind::Reject(self.message(message)),
        })
    }

    /// `reject("why")` is the effect with brackets, unless the script or its base has such an action.
    fn bracketed_effect(&self, call: &'a ast::Call) -> Option<(&'a str, &'a ast::Expr)> {
        let (None, [ast::Argument { name: None, value, .. }]) =
            (&call.qualifier, &call.arguments[..])
        else {
            return None;
        };
        let meaning = self.global(&call.name.text).map(|global| global.symbol);
        (!matches!(meaning, Some(Some(Symbol::Action(_)) | None)))
            .then_some((&call.name.text, value))
    }

    fn write(
        &mut self,
        place: &'a ast::Expr,
        op: Option<ast::ArithmeticOp>,
        op_span: Span,
        value: &'a ast::Expr,
    ) -> Option<EffectKind> {
        let place = self.place(place);
        let is_place = self.check_writable(&place, false);
        let target = self.quote(place.span);
        let Some(op) = op else {
            let value = self.expect(value, &place.ty, Role::Name(target));
            return is_place.then_some(EffectKind::Write { place, operator: None, value });
        };
        let mut value = self.infer(value);
        let operator = arithmetic(op);
        let outcome = self.link(&place.ty, place.span, operator, op_span, &mut value);
        if outcome == Type::Number && place.ty == Type::Int {
            let (symbol, operand) = (op.symbol(), self.quote(value.span));
            let error = Diagnostic::error(
                "type-mismatch",
                format!("`{target}` is an Int, but this makes it a Number"),
            );
            self.report(match op {
                ast::ArithmeticOp::Divide => {
                    error.label(op_span, "`/` gives a Number").help("write `//=`, which rounds down").fix(op_span, "//=")
                }
                ast::ArithmeticOp::Add | ast::ArithmeticOp::Subtract => {
                    let (label, help) = self.how_to_round(&value);
                    error.label(value.span, label).help(help + &or_a_number(target))
                }
                _ => error
                    .label(value.span, "this is a Number")
                    .help(format!("write `{target} = floor({target} {symbol} {operand})`, or `round` in place of `floor`")),
            });
        }
        let has_date = outcome == Type::Date || place.ty == Type::Date;
        if (outcome.is_tuple() || has_date) && !agree(&outcome, &place.ty) {
            let message = format!(
                "`{target}` is {}, but this makes it {}",
                self.a(&place.ty),
                self.a(&outcome)
            );
            let help = match has_date {
                true => "`+=` and `-=` take a number of days".into(),
                false => format!(
                    "round the items that may have a fraction, or declare `{target}` as `{}`",
                    self.script.types.type_name(&outcome)
                ),
            };
            self.report(
                Diagnostic::error("type-mismatch", message).label(value.span, "").help(help),
            );
        }
        is_place.then_some(EffectKind::Write { place, operator: Some(operator), value })
    }

    fn action_call(&mut self, call: &'a ast::Call) -> Option<EffectKind> {
        let symbol = self.global(&call.name.text).and_then(|global| global.symbol);
        let (Some(Symbol::Action(id)), None) = (symbol, &call.qualifier) else {
            let value = self.call(call);
            if !matches!(value.kind, ExprKind::Invalid) {
                let name = &call.name.text;
                self.report(
                    Diagnostic::error("unused-value", format!("`{name}` gives a value and changes nothing"))
                        .label(call.span, "nothing is done with this")
                        .help(format!("write the value to a place, as in `x = {name}(...)`; only an `action` stands alone")),
                );
            }
            return None;
        };
        self.mention(call.name.span, Symbol::Action(id));
        if !self.demand(Symbol::Action(id), call.name.span) {
            self.glance_at(&call.arguments);
            return None;
        }
        let parameters = self.script[id].parameters.clone();
        Some(EffectKind::Call(id, self.arguments(call, &parameters)?))
    }

    fn removal(&mut self, target: &'a ast::Expr) -> Option<EffectKind> {
        if let ast::ExprKind::Call(call) = &target.kind
            && let (None, "first" | "last", [from, counts @ ..]) =
                (&call.qualifier, &*call.name.text, &*call.arguments)
            && counts.len() <= 1
            && call.arguments.iter().all(|argument| argument.name.is_none())
        {
            return self.removal_at_end(
                &call.name,
                &from.value,
                counts.first().map(|count| &count.value),
            );
        }
        let target = self.place(target);
        match target.kind {
            ExprKind::Index(place, index)
                if matches!(place.ty, Type::Map(..))
                    || (place.ty != Type::Text && !index.ty.is_tuple()) =>
            {
                self.check_writable(&place, false)
                    .then_some(EffectKind::Remove { place: *place, index: *index })
            }
            _ if target.ty == Type::Unknown => None,
            _ => self.bad_removal(target.span),
        }
    }

    fn removal_at_end(
        &mut self,
        end: &ast::Name,
        from: &'a ast::Expr,
        count: Option<&'a ast::Expr>,
    ) -> Option<EffectKind> {
        self.find_builtin(end);
        let place: Expr = self.place(from);
        let count =
            count.map(|count| self.expect(count, &Type::Int, Role::Part("the number of items")));
        match place.ty {
            Type::List(_) | Type::Set(_) => {
                let last = end.text == "last";
                self.check_writable(&place, false).then_some(EffectKind::RemoveEnd {
                    place,
                    last,
                    count,
                })
            }
            Type::Unknown => None,
            _ => self.bad_removal(place.span),
        }
    }

    fn bad_removal(&mut self, span: Span) -> Option<EffectKind> {
        self.report(
            Diagnostic::error("bad-remove", "`remove` needs a position in a list, or a map's key")
                .label(span, "")
                .help("write `remove xs[i]`, `remove m[k]` or `remove last(xs, n)`; take out a value with `xs -= [x]`"),
        );
        None
    }
}
