//! Holds the lists of a new record or variant to the lengths that its other fields give them.

use super::Lowerer;
use super::value::Val;
use crate::check::tree::Arithmetic;
use crate::source::Span;
use crate::ssa::{Condition, Failure, Value};
use crate::types::{Field, Type};

/// What one level of a list is held to.
struct Wanted {
    length: Val,
    failure: Failure,
}

impl Lowerer<'_> {
    /// `parts` are the offset, width and type of each of `fields`.
    pub(super) fn check_counts(
        &mut self,
        whole: &Val,
        parts: &[(u32, u32, Type)],
        fields: &[Field],
        span: Span,
    ) {
        for (field, (offset, _, ty)) in fields.iter().zip(parts) {
            let mut levels = Vec::new();
            for count in &field.counts {
                levels.push(count.map(|count| {
                    let mut length = whole.part(parts[count.field].0, 1);
                    for (operator, operand) in
                        [(Arithmetic::Multiply, count.times), (Arithmetic::Add, count.plus)]
                    {
                        let operand = self.int(operand.into());
                        let shown = [&length, &operand].map(|it| it.shown(span, &Type::Int));
                        length = self.arithmetic(operator, length, operand, span, &shown);
                    }
                    let count = count.written(&fields[count.field].name);
                    Wanted {
                        length,
                        failure: Failure::Miscount { subject: field.name.clone(), count },
                    }
                }));
            }
            if !levels.is_empty() {
                self.check_levels(whole.part(*offset, 1).first(), ty, &levels, span);
            }
        }
    }

    fn check_levels(&mut self, list: Value, ty: &Type, levels: &[Option<Wanted>], span: Span) {
        let ([own, inner @ ..], Some(row)) = (levels, ty.item()) else { return };
        if let Some(Wanted { length, failure }) = own {
            let len: Val = self.out.len(list).into();
            let shown = [&len, length].map(|it| it.shown(span, &Type::Int));
            let wrong = self.failure(span, failure.clone(), &shown);
            self.out.branch(Condition::Equal, false, &[len.first(), length.first()], wrong);
        }
        if !inner.is_empty() {
            self.each_rank(list, span, &mut |this, rank| {
                let at = this.item_at(list.into(), rank, span);
                let items = this.load(&at, row).first();
                this.check_levels(items, row, inner, span);
            });
        }
    }
}
