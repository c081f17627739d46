//! Finds the one type of several values, and reports a type that stays open.

use super::fit::Role;
use crate::check::checker::{Checker, invalid, with_stack};
use crate::check::tree::{Expr, ExprKind};
use crate::source::Diagnostic;
use crate::syntax::ast::Name;
use crate::syntax::words::is_name;
use crate::types::{Type, Value};

/// Whether some part of a type is not known: not yet, or because of an error.
pub fn is_open(ty: &Type) -> bool {
    match ty {
        Type::Unknown => true,
        Type::List(inner) | Type::Set(inner) | Type::Optional(inner) => is_open(inner),
        Type::Map(key, value) => is_open(key) || is_open(value),
        Type::Unnamed(fields) => fields.iter().any(|(_, ty)| is_open(ty)),
        _ => false,
    }
}

pub fn same_names(a: &[(String, Type)], b: &[(String, Type)]) -> bool {
    a.iter().map(|(name, _)| name).eq(b.iter().map(|(name, _)| name))
}

/// Whether two types are the same wherever both are known.
pub fn agree(a: &Type, b: &Type) -> bool {
    match (a, b) {
        (Type::Unknown, _) | (_, Type::Unknown) => true,
        (Type::List(a), Type::List(b))
        | (Type::Set(a), Type::Set(b))
        | (Type::Optional(a), Type::Optional(b)) => agree(a, b),
        (Type::Map(a, x), Type::Map(b, y)) => agree(a, b) && agree(x, y),
        (Type::Unnamed(a), Type::Unnamed(b)) => {
            same_names(a, b) && a.iter().zip(&**b).all(|(a, b)| agree(&a.1, &b.1))
        }
        _ => a == b,
    }
}

/// The narrowest type that literals of both types fit.
pub fn join(a: &Type, b: &Type) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Type::Unknown, other) | (other, Type::Unknown) => other.clone(),
        (Type::Optional(_), _) | (_, Type::Optional(_)) => {
            Type::optional(join(a.present(), b.present())?)
        }
        (Type::Int, Type::Number) | (Type::Number, Type::Int) => Type::Number,
        (Type::List(a), Type::List(b)) => Type::list(join(a, b)?),
        (Type::List(a) | Type::Set(a), Type::List(b) | Type::Set(b)) => Type::set(join(a, b)?),
        (Type::Map(a, x), Type::Map(b, y)) => Type::map(join(a, b)?, join(x, y)?),
        (Type::List(item), map @ Type::Map(..)) | (map @ Type::Map(..), Type::List(item))
            if **item == Type::Unknown =>
        {
            map.clone()
        }
        (Type::Unnamed(a), Type::Unnamed(b)) if same_names(a, b) => {
            let fields =
                a.iter().zip(&**b).map(|((name, a), (_, b))| Some((name.clone(), join(a, b)?)));
            Type::Unnamed(fields.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// A type with `filler` wherever it is open.
pub fn filled(ty: &Type, filler: &Type) -> Type {
    match ty {
        Type::Unknown => filler.clone(),
        Type::List(item) => Type::list(filled(item, filler)),
        Type::Set(member) => Type::set(filled(member, filler)),
        Type::Optional(inner) => Type::optional(filled(inner, filler)),
        Type::Map(key, value) => Type::map(filled(key, filler), filled(value, filler)),
        Type::Unnamed(fields) => Type::Unnamed(
            fields.iter().map(|(name, ty)| (name.clone(), filled(ty, filler))).collect(),
        ),
        _ => ty.clone(),
    }
}

/// The parts of an expression from which its type is made.
fn typed_parts(expr: &Expr) -> Vec<&Expr> {
    match &expr.kind {
        ExprKind::Items(parts) | ExprKind::Fallback(parts) | ExprKind::Builtin(_, parts) => {
            parts.iter().collect()
        }
        ExprKind::Entries(entries) => {
            entries.iter().flat_map(|(key, value)| [key, value]).collect()
        }
        ExprKind::Record(fields) => fields.iter().map(|(_, value)| value).collect(),
        ExprKind::MapComprehension(_, key, value) => vec![key, value],
        ExprKind::Comprehension(_, part)
        | ExprKind::Block(_, part)
        | ExprKind::ToOptional(part)
        | ExprKind::Catch(part) => {
            vec![part]
        }
        ExprKind::Chain(first, links) => {
            links.iter().map(|link| &link.operand).chain([&**first]).rev().collect()
        }
        ExprKind::If(branches, otherwise) => {
            branches.iter().map(|(_, value)| value).chain([&**otherwise]).collect()
        }
        ExprKind::Match(table) => table.rows.iter().map(|row| &row.body).collect(),
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    /// Gives several values one type.
    pub fn unify(&mut self, values: &mut [&mut Expr], what: &str) -> Type {
        let (mut ty, mut witness) = (Type::Unknown, 0);
        for at in 0..values.len() {
            match join(&ty, &values[at].ty) {
                Some(joined) if joined == ty => {}
                Some(joined) => (ty, witness) = (joined, at),
                None => {
                    self.report_disagreement(values[at], values[witness], what);
                    values.iter_mut().for_each(|value| **value = invalid(value.span));
                    return Type::Unknown;
                }
            }
        }
        let Some(span) = values.get(witness).map(|value| value.span) else { return ty };
        if values[witness].ty != ty && !self.measure(&ty, span) {
            values.iter_mut().for_each(|value| **value = invalid(value.span));
            return Type::Unknown;
        }
        for value in values {
            self.require(value, &ty, Role::Like(what));
        }
        ty
    }

    /// Finds what leaves these values' types open. None if they are not, or if an error does.
    pub fn opening<'e>(&self, values: &[&'e Expr]) -> Option<&'e Expr> {
        let mut first = None;
        values.iter().all(|value| self.find_opening(value, &mut first)).then_some(first).flatten()
    }

    /// False if the type is open because of an error.
    fn find_opening<'e>(&self, expr: &'e Expr, first: &mut Option<&'e Expr>) -> bool {
        if !is_open(&expr.ty) {
            return true;
        }
        match expr.kind {
            ExprKind::Invalid if !self.undecided.contains_key(&expr.span) => false,
            ExprKind::Invalid | ExprKind::Constant(_) | ExprKind::Reject(_) => {
                if first.is_none_or(|first| matches!(first.kind, ExprKind::Reject(_))) {
                    *first = Some(expr);
                }
                true
            }
            _ => {
                let parts = typed_parts(expr);
                parts.iter().any(|part| is_open(&part.ty))
                    && with_stack(|| parts.iter().all(|part| self.find_opening(part, first)))
            }
        }
    }

    /// Reports it if nothing says what type these values have. `name` is what they are given to.
    pub fn settle(&mut self, values: &[&Expr], name: Option<&Name>) {
        let Some(open) = self.opening(values) else { return };
        let (what, example) = match &open.kind {
            ExprKind::Invalid => return self.report_ambiguous(open.span),
            ExprKind::Constant(Value::None) => ("what this `none` stands in for", "Int?"),
            ExprKind::Constant(_) => ("what this `[]` would hold", "[Int]"),
            _ => ("what type this `reject` stands in for", "Int"),
        };
        // A pattern is no name to give an example with.
        let help = match name.filter(|name| is_name(&name.text)) {
            Some(name) => format!("write its type, as in `{}: {example} = ...`", name.text),
            None => format!("give it a name and a type first, as in `let x: {example} = ...`"),
        };
        self.report(
            Diagnostic::error("cannot-infer", format!("nothing says {what}"))
                .label(open.span, "its type must be clear here, not from a later line")
                .help(help),
        );
    }

    /// Drops a value that `settle` has reported, so that it is not reported again.
    pub fn forget_if_open(&mut self, value: &mut Expr) {
        if self.opening(&[value]).is_some() {
            self.undecided.remove(&value.span);
            *value = invalid(value.span);
        }
    }
}
