//! `record with (field: value)`: a copy with some fields changed.

use super::fit::Role;
use super::infer::typed;
use crate::check::checker::{Checker, invalid};
use crate::check::index::Symbol;
use crate::check::tree::{Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    pub fn with(
        &mut self,
        base: &'a ast::Expr,
        fields: &'a [(Name, ast::Expr)],
        span: Span,
    ) -> Expr {
        let record = self.value(base);
        let is_usable = match record.ty {
            // Its clamps are worked out again, so they must not lead back here.
            Type::Record(id) => self.demand(Symbol::Record(id), span),
            Type::Unnamed(_) if !record.ty.is_tuple() => true,
            _ => {
                self.report_no_fields(&record);
                false
            }
        };
        if !is_usable {
            fields.iter().for_each(|(_, value)| drop(self.infer(value)));
            return invalid(span);
        }
        self.check_distinct(fields.iter().map(|(name, _)| name));
        let changed = fields
            .iter()
            .filter_map(|(name, value)| self.changed_field(&record, name, value))
            .collect();
        let ty = record.ty.clone();
        typed(ExprKind::With(Box::new(record), changed), ty, span)
    }

    fn changed_field(
        &mut self,
        record: &Expr,
        name: &'a Name,
        value: &'a ast::Expr,
    ) -> Option<(usize, Expr)> {
        let Some((at, ty)) = self.find_field(record, name) else {
            self.infer(value);
            return None;
        };
        let value = self.expect(value, &ty, Role::Name(&name.text));
        let shape = match record.ty {
            Type::Record(id) if self.script.field_values[id.0 as usize][at].clamp.is_none() => {
                self.script.types[id].fields[at].shape.clone()
            }
            _ => Shape::Unknown,
        };
        self.check_literal_bounds(&value, &shape, &name.text);
        Some((at, value))
    }

    fn report_no_fields(&mut self, value: &Expr) {
        let help = match value.ty {
            Type::Unknown => return,
            Type::Optional(_) => {
                format!("test it first with `{} is some(x)`", self.quote(value.span))
            }
            Type::Enum(_) => "name the variant's fields with a pattern, and build it anew".into(),
            _ if value.ty.is_tuple() => self.how_to_unpack(value),
            _ => "to change an item of a copy, keep the copy in a `state` and write to it".into(),
        };
        let message = format!("`with` copies a record, but this is {}", self.a(&value.ty));
        self.report(Diagnostic::error("type-mismatch", message).label(value.span, "").help(help));
    }
}
