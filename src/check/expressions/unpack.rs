//! A pattern in a `let` or a source, which becomes a plain `let` for each of its names.

use super::infer::typed;
use super::patterns::Binder;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Expr, ExprKind, Pattern, PatternKind, VarId, VarKind};
use crate::syntax::ast::{self, Name};
use crate::types::{Shape, Type};

/// Whether it is made of tuples, names and `_` alone, so that each name is a field of the value.
fn only_names_fields(pattern: &Pattern) -> bool {
    match &pattern.kind {
        PatternKind::Anything | PatternKind::Bind(_) => true,
        PatternKind::Tuple(items) => items.iter().all(only_names_fields),
        _ => false,
    }
}

fn item_of(tuple: &Expr, at: usize, pattern: &Pattern) -> Expr {
    let ty = tuple.ty.tuple_items().map_or(Type::Unknown, |items| items[at].clone());
    typed(ExprKind::Field(Box::new(tuple.clone()), at), ty, pattern.span)
}

fn name_fields(value: Expr, pattern: &Pattern, lets: &mut Vec<(VarId, Expr)>) {
    match &pattern.kind {
        PatternKind::Bind(var) => lets.push((*var, value)),
        PatternKind::Tuple(items) => {
            for (at, item) in items.iter().enumerate() {
                name_fields(item_of(&value, at, item), item, lets);
            }
        }
        _ => {}
    }
}

impl<'a> Checker<'a> {
    /// `whole` has the shape that the `let` declares, and no name that a script can read.
    pub fn unpack_let(
        &mut self,
        whole: VarId,
        value: Expr,
        pattern: &'a ast::Pattern,
        binder: Binder,
    ) -> Vec<(VarId, Expr)> {
        let mut lets = self.unpack(self.read_var(whole, value.span), pattern, binder);
        // Whether the pattern always fits is judged by the bounds that the value itself declares.
        match lets.first_mut().map(|(_, first)| &mut first.kind) {
            Some(ExprKind::Unpack { value: subject, .. })
                if !self.script[whole].shape.has_bounds() =>
            {
                **subject = value
            }
            _ => lets.insert(0, (whole, value)),
        }
        lets
    }

    /// Declares a pattern's names, and gives the `let`s that take their values from `whole`, a name.
    pub fn unpack(
        &mut self,
        whole: Expr,
        written: &'a ast::Pattern,
        binder: Binder,
    ) -> Vec<(VarId, Expr)> {
        let (reported, span) = (self.diagnostics.len(), written.span);
        let (pattern, mut lets) = (self.pattern_in(binder, written, &whole.ty), Vec::new());
        if only_names_fields(&pattern) {
            name_fields(whole, &pattern, &mut lets);
            return lets;
        }
        let names = pattern.names();
        if self.diagnostics.len() > reported && names.is_empty() {
            return lets;
        }
        let ty = Type::tuple(names.iter().map(|&var| self.script[var].ty.clone()));
        let parts = self.new_var(self.quote(span), span, VarKind::Let, Shape::of(&ty));
        let found = self.read_var(parts, span);
        lets.extend(
            names.iter().enumerate().map(|(at, &var)| (var, item_of(&found, at, &pattern))),
        );
        let unpacked = match whole.ty {
            Type::Unknown => invalid(span),
            _ => typed(
                ExprKind::Unpack {
                    value: Box::new(whole),
                    pattern: Box::new(pattern),
                    must_fit: binder != Binder::Source,
                },
                ty,
                span,
            ),
        };
        lets.insert(0, (parts, unpacked));
        lets
    }

    pub fn declare_unpacked(&mut self, name: &'a Name, ty: &Type, binder: Binder) -> VarId {
        let var = match self.top_lines.get(&name.span) {
            Some(&var) if binder == Binder::TopLet => var,
            _ => self.declare_local(name, VarKind::Let, Shape::Unknown),
        };
        self.set_shape(var, Shape::of(ty));
        self.facts(var).is_unpacked = true;
        var
    }
}
