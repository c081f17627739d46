//! The way into an expression, and its plainer forms: names, conditions and `if`.

use super::fit::Role;
use crate::check::checker::{Checker, invalid, with_stack};
use crate::check::index::Symbol;
use crate::check::names::scope::Meaning;
use crate::check::tree::{Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use crate::types::{Type, Value};

pub fn typed(kind: ExprKind, ty: Type, span: Span) -> Expr {
    Expr { kind, ty, span }
}

pub fn unbracketed(mut expr: &ast::Expr) -> &ast::Expr {
    while let Syntax::Brackets(inner) = &expr.kind {
        expr = inner;
    }
    expr
}

impl<'a> Checker<'a> {
    /// An expression whose type must be clear from itself.
    pub fn value(&mut self, expr: &'a ast::Expr) -> Expr {
        let mut value = self.infer(expr);
        self.settle(&[&value], None);
        self.forget_if_open(&mut value);
        value
    }

    /// An expression that goes where `ty` is needed.
    pub fn expect(&mut self, expr: &'a ast::Expr, ty: &Type, role: Role<'_>) -> Expr {
        let mut value = self.infer(expr);
        self.require(&mut value, ty, role);
        value
    }

    pub fn message(&mut self, expr: &'a ast::Expr) -> Expr {
        self.expect(expr, &Type::Text, Role::Part("a message"))
    }

    /// A Bool whose `is` patterns go on binding in the current scope.
    pub fn condition(&mut self, expr: &'a ast::Expr) -> Expr {
        match &unbracketed(expr).kind {
            Syntax::Is { value, pattern } => {
                let mut subject = self.caught(value);
                self.settle(&[&subject], None);
                self.forget_if_open(&mut subject);
                let pattern = self.pattern(pattern, &subject.ty);
                typed(ExprKind::Is(Box::new(subject), Box::new(pattern)), Type::Bool, expr.span)
            }
            Syntax::And(operands) => {
                let operands =
                    with_stack(|| operands.iter().map(|operand| self.condition(operand)).collect());
                typed(ExprKind::And(operands), Type::Bool, expr.span)
            }
            _ => self.expect(expr, &Type::Bool, Role::Part("a condition")),
        }
    }

    /// An expression whose type may still be open.
    pub fn infer(&mut self, expr: &'a ast::Expr) -> Expr {
        let value = match &expr.kind {
            _ if self.is_exhausted() => return invalid(expr.span),
            Syntax::Name(name) => self.name(name),
            Syntax::Number(digits) => return self.number(digits, expr.span),
            _ => with_stack(|| self.compound(expr)),
        };
        self.charge(&value.ty, value.span);
        value
    }

    fn compound(&mut self, expr: &'a ast::Expr) -> Expr {
        let span = expr.span;
        match &expr.kind {
            Syntax::Name(_) | Syntax::Number(_) => self.infer(expr),
            Syntax::Bool(value) => typed(ExprKind::Constant(Value::Bool(*value)), Type::Bool, span),
            Syntax::None => {
                typed(ExprKind::Constant(Value::None), Type::optional(Type::Unknown), span)
            }
            Syntax::Text(parts) => self.text(parts, span),
            Syntax::Brackets(inner) => {
                let inner = self.infer(inner);
                // An undecided variant is found again by its span.
                if matches!(inner.kind, ExprKind::Invalid) { inner } else { Expr { span, ..inner } }
            }
            Syntax::List(items) => self.list(items, span),
            Syntax::Map(entries) => self.map(entries, span),
            Syntax::Record(fields) => self.unnamed_record(fields, span),
            Syntax::Tuple(items) => self.tuple(items, span),
            Syntax::With { base, fields } => self.with(base, fields, span),
            Syntax::Comprehension(comprehension) => {
                self.scoped(|this| this.comprehension(comprehension, span))
            }
            Syntax::Call(call) => self.call(call),
            Syntax::Field { .. } | Syntax::Index { .. } | Syntax::As { .. } => {
                self.closed_chain(expr)
            }
            Syntax::Negate(operand) => self.negation(operand, span),
            Syntax::Not(operand) => {
                let operand = self.expect(operand, &Type::Bool, Role::Taken("not"));
                typed(ExprKind::Not(Box::new(operand)), Type::Bool, span)
            }
            Syntax::Power { base, exponent } => self.power(base, exponent, span),
            Syntax::Arithmetic { first, rest } => self.arithmetic(first, rest, span),
            Syntax::Range(range) => self.misplaced_range(range),
            Syntax::Coalesce(choices) => self.fallback(choices, span),
            Syntax::Compare { left, op, op_span, right } => {
                self.comparison(left, *op, *op_span, right, span)
            }
            Syntax::In { item, negated, collection } => {
                let test = self.membership(item, collection, span);
                if *negated { typed(ExprKind::Not(Box::new(test)), Type::Bool, span) } else { test }
            }
            Syntax::Is { .. } | Syntax::And(_) => self.scoped(|this| this.condition(expr)),
            Syntax::Or(operands) => self.either(operands, span),
            Syntax::If { branches, otherwise } => self.choice(branches, otherwise, span),
            Syntax::Match { subjects, rows } => {
                let (subjects, header) = self.subjects(subjects, span);
                Expr { span, ..self.match_value(subjects, rows, header, None, None) }
            }
            Syntax::Reject(message) => {
                typed(ExprKind::Reject(Box::new(self.message(message))), Type::Unknown, span)
            }
        }
    }

    fn choice(
        &mut self,
        branches: &'a [(ast::Expr, ast::Expr)],
        otherwise: &'a ast::Expr,
        span: Span,
    ) -> Expr {
        let mut branches: Vec<(Expr, Expr)> = branches
            .iter()
            .map(|(condition, value)| {
                self.scoped(|this| (this.condition(condition), this.infer(value)))
            })
            .collect();
        let mut otherwise = self.infer(otherwise);
        let mut values: Vec<&mut Expr> = branches.iter_mut().map(|(_, value)| value).collect();
        values.push(&mut otherwise);
        let ty = self.unify(&mut values, "the branches of an `if`");
        typed(ExprKind::If(branches, Box::new(otherwise)), ty, span)
    }

    fn name(&mut self, name: &'a Name) -> Expr {
        let span = name.span;
        let (symbol, var) = match self.resolve(&name.text) {
            Meaning::Local(var) => {
                self.mention(span, Symbol::Var(var));
                return match self.projections.get(&var) {
                    Some(part) => Expr { span, ..part.clone() },
                    None => self.read_var(var, span),
                };
            }
            Meaning::Field(record, at) => {
                (Symbol::Field(record, at), self.script.field_values[record.0 as usize][at].var)
            }
            Meaning::Global(Symbol::Var(var)) => (Symbol::Var(var), var),
            Meaning::Global(other) => {
                return self
                    .bare_variant(name, None)
                    .unwrap_or_else(|| self.not_a_value(name, other));
            }
            Meaning::Broken => return invalid(span),
            Meaning::Nothing => {
                return self.bare_variant(name, None).unwrap_or_else(|| self.built_in_name(name));
            }
        };
        self.mention(span, symbol);
        if self.demand(symbol, span) { self.read_var(var, span) } else { invalid(span) }
    }

    fn built_in_name(&mut self, name: &'a Name) -> Expr {
        let is_unshared = self.unshared.contains(&(self.body.file, name.text.as_str()));
        match (name.text.as_str(), self.script.result.as_ref().map(|result| result.var)) {
            ("now", _) if !is_unshared => {
                self.mention(name.span, Symbol::Word("now"));
                return typed(ExprKind::Now, Type::Int, name.span);
            }
            ("result", Some(var)) if self.body.sees_result => {
                self.mention(name.span, Symbol::Var(var));
                return self.read_var(var, name.span);
            }
            ("result", None) if self.body.sees_result => {}
            _ => self.unknown_value(name),
        }
        invalid(name.span)
    }

    fn not_a_value(&mut self, name: &Name, symbol: Symbol) -> Expr {
        self.mention(name.span, symbol);
        let text = &name.text;
        let (what, help) = match symbol {
            Symbol::Function(_) => ("a function", format!("call it: `{text}(...)`")),
            Symbol::Action(_) => {
                ("an action", format!("call it on a line of its own in a rule: `{text}(...)`"))
            }
            Symbol::Record(_) => ("a type", format!("build one with `{text}(...)`")),
            Symbol::Enum(_) => (
                "a type",
                format!("name one of its variants, or list them with `[x for x in {text}]`"),
            ),
            _ => ("a type", "write a value of that type".into()),
        };
        let error = Diagnostic::error("not-a-value", format!("`{text}` is {what}, not a value"));
        self.fail(name.span, error.label(name.span, "a value is needed here").help(help))
    }
}
