//! Records' fields and enums' variants.

use crate::check::checker::Checker;
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::tree::{Expr, ExprKind};
use crate::source::Diagnostic;
use crate::syntax::ast::{self, Member};
use crate::types::{EnumId, RecordId, Value};

impl<'a> Checker<'a> {
    pub fn check_member(&mut self, record: RecordId, position: usize, member: &'a Member) {
        self.body.field = Some((record, position));
        let (shape, value, clamp) = match member {
            Member::Field(ast::Field { name, ty, default, .. }) => {
                let (shape, counts) = self.field_shape(ty, Symbol::Record(record), position);
                self.script.types.records[record.0 as usize].fields[position].counts = counts;
                let value = default.as_ref().map(|default| {
                    let value = self.expect(default, &shape.ty(), Role::Name(&name.text));
                    self.check_literal_bounds(&value, &shape, &name.text);
                    value
                });
                (shape, value, None)
            }
            Member::State(state) => {
                let (shape, value, clamp) = self.clamped_value(state);
                if let Some(default) = &state.default {
                    self.report(
                        Diagnostic::error(
                            "misplaced-default",
                            "a `state` field cannot have a `default`",
                        )
                        .label(default.span, "a copy of the record would not keep this")
                        .help("read a key that may be missing with `m[k] ?? 0`"),
                    );
                }
                (shape, Some(value), clamp)
            }
        };
        let optional = value.as_ref().filter(|value| value.ty.is_optional());
        let default_is_none = optional.and_then(|value| self.is_none(value));
        let declared = &mut self.script.types.records[record.0 as usize].fields[position];
        (declared.shape, declared.default_is_none) = (shape.clone(), default_is_none);
        let field = &mut self.script.field_values[record.0 as usize][position];
        (field.value, field.clamp) = (value, clamp);
        let var = field.var;
        self.set_shape(var, shape);
    }

    /// Whether a `T?` is `none`, if that is known before the run.
    fn is_none(&self, optional: &Expr) -> Option<bool> {
        match optional.kind {
            ExprKind::ToOptional(_) => Some(false),
            _ => self.evaluate(optional).ok().map(|value| value == Value::None),
        }
    }

    pub fn check_record(&mut self, id: RecordId, definition: &'a ast::Record) {
        for position in 0..definition.members.len() {
            self.demand(Symbol::Field(id, position), definition.name.span);
        }
        for notation in &definition.notations {
            let notation = self.notation(notation, |at| Symbol::Field(id, at), Symbol::Record(id));
            self.script.types.records[id.0 as usize].notations.push(notation);
        }
    }

    pub fn check_enum(&mut self, id: EnumId, definition: &'a ast::Enum) {
        for (ordinal, variant) in definition.variants.iter().enumerate() {
            self.check_distinct(variant.fields.iter().map(|field| &field.name));
            for (at, field) in variant.fields.iter().enumerate() {
                self.mention(field.name.span, Symbol::VariantField(id, ordinal, at));
                let shape = self.field_shape(&field.ty, Symbol::Variant(id, ordinal), at);
                let declared =
                    &mut self.script.types.enums[id.0 as usize].variants[ordinal].fields[at];
                (declared.shape, declared.counts) = shape;
                if field.name.text == "type" {
                    self.report(
                        Diagnostic::error("reserved-field", "a variant's field cannot be called `type`")
                            .label(field.name.span, "")
                            .help("in JSON and tables `type` holds the variant's name; call the field `kind`"),
                    );
                }
                if let Some(default) = &field.default {
                    self.report(
                        Diagnostic::error("misplaced-default", "a variant's field cannot have a default")
                            .label(default.span, "")
                            .help("give the field a type that may be `none`, or let the variant hold a record"),
                    );
                }
            }
            for spelling in &variant.spellings {
                let field = |at| Symbol::VariantField(id, ordinal, at);
                let spelling = self.notation(spelling, field, Symbol::Variant(id, ordinal));
                self.script.types.enums[id.0 as usize].variants[ordinal].spellings.push(spelling);
            }
        }
        self.check_spellings_differ(id, definition);
    }
}
