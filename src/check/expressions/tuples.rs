//! Tuples: making them, adding them, and indexing a grid by one.

use super::fit::Role;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::Type;

/// The type of the sum or difference of two tuples of numbers.
pub fn item_by_item(left: &Type, right: &Type) -> Option<Type> {
    let (left, right) = (left.tuple_items()?, right.tuple_items()?);
    let outcome = |sides: (&&Type, &&Type)| match sides {
        (Type::Int, Type::Int) => Some(Type::Int),
        (Type::Int | Type::Number, Type::Int | Type::Number) => Some(Type::Number),
        _ => None,
    };
    let items: Vec<Type> = left.iter().zip(&right).map(outcome).collect::<Option<_>>()?;
    (left.len() == right.len()).then(|| Type::tuple(items))
}

impl<'a> Checker<'a> {
    pub fn tuple(&mut self, items: &'a [ast::Expr], span: Span) -> Expr {
        let items: Vec<Expr> = items.iter().map(|item| self.infer(item)).collect();
        let ty = Type::tuple(items.iter().map(|item| item.ty.clone()));
        self.built(ExprKind::Record(items.into_iter().enumerate().collect()), ty, span)
    }

    /// A list's index, which is an Int or for a grid a pair, and the type of what it finds.
    pub fn list_index(&mut self, list: &Expr, written: &'a ast::Expr) -> (Expr, Type) {
        let mut index = self.infer(written);
        let item = list.ty.item().cloned().unwrap_or(Type::Unknown);
        if !index.ty.present().is_tuple() {
            let found = if index.ty == Type::Unknown && list.ty.cell().is_some() {
                Type::Unknown
            } else {
                item
            };
            self.require(&mut index, &Type::Int, Role::Part("an index"));
            return (index, found);
        }
        if let Some(cell) = list.ty.cell() {
            self.require(&mut index, &Type::position(), Role::Part("a position in a grid"));
            return (index, cell.clone());
        }
        if item != Type::Unknown {
            let message = format!(
                "a pair indexes a list of lists or of texts, but this is {}",
                self.a(&list.ty)
            );
            let error = Diagnostic::error("not-indexable", message).label(list.span, "");
            self.report(
                error.help("index it with one Int, or make rows of it with `chunks(xs, width)`"),
            );
        }
        (invalid(index.span), Type::Unknown)
    }

    /// The help for a tuple whose item is asked for by name or by index.
    pub fn how_to_unpack(&self, tuple: &Expr) -> String {
        let count = tuple.ty.tuple_items().map_or(0, |items| items.len());
        let names: Vec<String> = ('a'..='z').take(count).map(String::from).collect();
        format!(
            "name its items with a pattern: `let ({}) = {}`",
            names.join(", "),
            self.quote(tuple.span)
        )
    }
}
