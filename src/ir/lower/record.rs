//! Building records and variants, with their defaults, `state` fields and bounds.

use super::Lowerer;
use super::call::Callee;
use super::scope::Binding;
use super::value::Val;
use crate::check::tree::{Expr, Range};
use crate::ir::{Class, Words};
use crate::runtime::Cell;
use crate::types::{Field, RecordId, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn record(&mut self, given: &'s [(usize, Expr)], whole: &Expr) -> Val {
        let (record, parts) = (self.new_value(&whole.ty), self.fields(&whole.ty));
        self.clear(record);
        let Type::Record(id) = whole.ty else {
            self.fill(record, &parts, given, &[]);
            return record;
        };
        self.fill(record, &parts, given, &self.script.types[id].fields);
        if self.needs_completion(id) {
            let is_given = |index| i64::from(given.iter().any(|(at, _)| *at == index));
            let flags: Vec<i64> = (0..parts.len()).map(is_given).collect();
            let flags = Val::borrowed(self.out.constants(&vec![Cell::Int; flags.len()], &flags));
            return self.invoke(Callee::Completion(id), &[record, flags], whole.span);
        }
        record
    }

    pub(super) fn variant(
        &mut self,
        ordinal: usize,
        given: &'s [(usize, Expr)],
        whole: &Expr,
    ) -> Val {
        let (variant, parts) = (self.new_value(&whole.ty), self.variant_fields(&whole.ty, ordinal));
        self.clear(variant);
        self.out.set(variant.reg, ordinal as i64);
        if let Type::Enum(id) = whole.ty {
            self.fill(variant, &parts, given, &self.script.types[id].variants[ordinal].fields);
        }
        variant
    }

    fn fill(
        &mut self,
        whole: Val,
        parts: &[(u32, u32, Type)],
        given: &'s [(usize, Expr)],
        declared: &[Field],
    ) {
        for (index, expr) in given {
            let value = self.expr(expr);
            if let Some(field) = declared.get(*index) {
                self.check_bounds(value, &field.shape, &format!("`{}`", field.name), expr.span);
            }
            let value = self.own(value);
            self.copy(whole.part(parts[*index].0, value.width), value);
        }
    }

    pub(super) fn needs_completion(&self, id: RecordId) -> bool {
        self.script.field_values[id.0 as usize].iter().any(|field| field.value.is_some())
    }

    /// Registers for whether each of a record's fields is given.
    pub(super) fn given_flags(&mut self, id: RecordId) -> Words {
        self.out.registers(&vec![Cell::Int; self.script.types[id].fields.len()], Class::Variable)
    }

    /// Fills in, in place, the `state` fields, and the defaults whose flag in `given` is 0.
    pub(super) fn complete(&mut self, id: RecordId, record: Val, given: Val) -> Val {
        let (script, parts) = (self.script, self.fields(&Type::Record(id)));
        let fields = script.types[id].fields.iter().zip(&script.field_values[id.0 as usize]);
        self.reading(|this| {
            for (((field, values), (offset, width, ty)), flag) in
                fields.zip(parts).zip(given.words().regs())
            {
                let home = record.part(offset, width);
                if let Some(expr) = &values.value {
                    let done = this.out.label();
                    if !field.is_state {
                        this.out.jump_unless_is(flag, 0, done);
                    }
                    let mut value = this.expr(expr);
                    if let Some(range) = &values.clamp {
                        let ends = this.clamp_ends(range, &ty);
                        value = this.clamp(value, ends, expr.span);
                    }
                    this.check_bounds(value, &field.shape, &format!("`{}`", field.name), expr.span);
                    let value = this.own(value);
                    this.copy(home, value);
                    this.out.place(done);
                }
                this.names.bind(values.var, Binding::Value(home.lent()));
            }
        });
        Val { fresh: true, ..record }
    }

    /// The ends of a field's clamp. They read only params and fields that cannot be written by
    /// themselves, so working them out again gives what it gave when the record was made.
    pub(super) fn field_clamp_ends(
        &mut self,
        id: RecordId,
        record: Val,
        range: &'s Range,
        ty: &Type,
    ) -> [Option<Val>; 2] {
        let parts = self.fields(&Type::Record(id));
        self.unobserved(|this| {
            for (field, (offset, width, _)) in
                this.script.field_values[id.0 as usize].iter().zip(parts)
            {
                this.names.bind(field.var, Binding::Value(record.part(offset, width)));
            }
            this.clamp_ends(range, ty)
        })
    }
}
