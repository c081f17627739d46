//! Building records and variants, with their defaults, `state` fields and bounds.

use super::Lowerer;
use super::call::Callee;
use super::value::{Home, Val};
use crate::check::tree::{Expr, Range};
use crate::ssa::{Completion, Value};
use crate::types::{Field, RecordId, Type};

impl<'s> Lowerer<'s> {
    pub(super) fn record(&mut self, given: &'s [(usize, Expr)], whole: &Expr) -> Val {
        let parts = self.fields(&whole.ty);
        let Type::Record(id) = whole.ty else { return self.filled(&whole.ty, &parts, given, &[]) };
        let declared = &self.script.types[id].fields;
        let mut record = self.filled(&whole.ty, &parts, given, declared);
        if self.needs_completion(id) {
            let flags: Vec<Val> = (0..parts.len())
                .map(|index| self.int(given.iter().any(|it| it.0 == index).into()))
                .collect();
            record =
                self.invoke(Callee::Completion(id), &[record, Val::joined(&flags)], whole.span);
        }
        self.check_counts(&record, &parts, declared, whole.span);
        record
    }

    /// Every clamp is applied anew, since a changed field may be one of its ends.
    pub(super) fn with(&mut self, original: &'s Expr, changed: &'s [(usize, Expr)]) -> Val {
        let (mut record, parts) = (self.expr(original), self.fields(&original.ty));
        for (index, expr) in changed {
            let value = self.expr(expr);
            record.set_part(parts[*index].0, &value);
        }
        let Type::Record(id) = original.ty else { return record };
        let script = self.script;
        for (index, (offset, width, ty)) in parts.iter().cloned().enumerate() {
            let (field, clamp) =
                (&script.types[id].fields[index], &script.field_values[id.0 as usize][index].clamp);
            let given = changed.iter().find(|(at, _)| *at == index).map(|(_, expr)| expr.span);
            let Some(span) = given.or(clamp.as_ref().map(|clamp| clamp.span)) else { continue };
            let mut value = record.part(offset, width);
            if let Some(range) = clamp {
                let ends = self.field_clamp_ends(id, &record, range, &ty);
                value = self.clamp(value, &ends, span);
            }
            self.check_bounds(&value, &field.shape, &format!("`{}`", field.name), span);
            record.set_part(offset, &value);
        }
        let span = changed.iter().fold(original.span, |span, (_, expr)| span.to(expr.span));
        self.check_counts(&record, &parts, &script.types[id].fields, span);
        record
    }

    pub(super) fn variant(
        &mut self,
        ordinal: usize,
        given: &'s [(usize, Expr)],
        whole: &Expr,
    ) -> Val {
        let Type::Enum(id) = whole.ty else { unreachable!("a variant is of an enum") };
        let parts = self.variant_fields(&whole.ty, ordinal);
        let declared = &self.script.types[id].variants[ordinal].fields;
        let mut variant = self.filled(&whole.ty, &parts, given, declared);
        self.check_counts(&variant, &parts, declared, whole.span);
        variant.set_part(0, &self.int(ordinal as i64));
        variant
    }

    fn filled(
        &mut self,
        ty: &Type,
        parts: &[(u32, u32, Type)],
        given: &'s [(usize, Expr)],
        declared: &[Field],
    ) -> Val {
        let mut whole = self.zeros(ty);
        for (index, expr) in given {
            let value = match declared.get(*index) {
                Some(field) => self.bounded(expr, &field.shape, || format!("`{}`", field.name)),
                None => self.expr(expr),
            };
            whole.set_part(parts[*index].0, &value);
        }
        whole
    }

    pub(super) fn needs_completion(&self, id: RecordId) -> bool {
        self.script.field_values[id.0 as usize].iter().any(|field| field.value.is_some())
    }

    /// Fills in the `state` fields, and the defaults whose flag in `given` is 0.
    pub(super) fn complete(&mut self, id: RecordId, mut record: Val, given: &Val) -> Val {
        let (script, parts) = (self.script, self.fields(&Type::Record(id)));
        let fields = script.types[id].fields.iter().zip(&script.field_values[id.0 as usize]);
        self.scoped(|this| {
            for (((field, values), (offset, width, ty)), flag) in
                fields.zip(parts).zip(given.values())
            {
                if let Some(expr) = &values.value {
                    let (home, done) =
                        (this.variable(&record.part(offset, width)), this.out.label());
                    if !field.is_state {
                        this.out.jump_unless_is(flag, 0, done);
                    }
                    let mut value = match field.is_state && this.flavour.resumes {
                        true => this.first_or_saved(expr, home, flag),
                        false => this.expr(expr),
                    };
                    if let Some(range) = &values.clamp {
                        let ends = this.clamp_ends(range, &ty);
                        value = this.clamp(value, &ends, expr.span);
                    }
                    this.check_bounds(
                        &value,
                        &field.shape,
                        &format!("`{}`", field.name),
                        expr.span,
                    );
                    this.assign(home, &value);
                    this.out.place(done);
                    record.set_part(offset, &this.get(home));
                }
                this.bind(values.var, record.part(offset, width));
            }
        });
        record
    }

    /// A `state` field that comes from a save keeps its value, which is then clamped like a new one.
    fn first_or_saved(&mut self, first: &'s Expr, home: Home, flag: Value) -> Val {
        let saved = self.out.label();
        self.out.jump_if_is(flag, Completion::<()>::SAVED, saved);
        let value = self.expr(first);
        self.assign(home, &value);
        self.out.place(saved);
        self.get(home)
    }

    /// The ends of a field's clamp. They read only params and fields that cannot be written by
    /// themselves, so working them out again gives what it gave when the record was made.
    pub(super) fn field_clamp_ends(
        &mut self,
        id: RecordId,
        record: &Val,
        range: &'s Range,
        ty: &Type,
    ) -> [Option<Val>; 2] {
        let parts = self.fields(&Type::Record(id));
        self.unobserved(|this| {
            for (field, (offset, width, _)) in
                this.script.field_values[id.0 as usize].iter().zip(parts)
            {
                this.bind(field.var, record.part(offset, width));
            }
            this.clamp_ends(range, ty)
        })
    }
}
