//! Patterns, and the tables and matches made of them.

use rustc_hash::FxHashMap;

use super::Lowerer;
use super::scope::Binding;
use super::value::{Location, Val};
use crate::check::tree::{
    Comparison, Expr, ExprKind, Match, Node, Pattern, PatternKind, Row, VarId,
};
use crate::ir::builder::Label;
use crate::ir::{Failure, Relation, Trace};
use crate::types::{Type, Value};

impl<'s> Lowerer<'s> {
    pub(super) fn jump_unless_is(&mut self, subject: &'s Expr, pattern: &'s Pattern, to: Label) {
        match &pattern.kind {
            PatternKind::Some(inner) => {
                let value = self.present(subject, to);
                self.fit(inner, value, subject.ty.present(), to);
            }
            _ => {
                let value = self.expr(subject);
                self.fit(pattern, value, &subject.ty, to);
            }
        }
    }

    /// Goes on where the value fits, with the pattern's names bound.
    fn fit(&mut self, pattern: &'s Pattern, value: Val, ty: &Type, misfit: Label) {
        let span = pattern.span;
        match &pattern.kind {
            PatternKind::Anything => {}
            PatternKind::Bind(var) => self.bind_copy(*var, value.lent()),
            PatternKind::Equal(other, _) => {
                let other = self.expr(other);
                self.jump_on(Comparison::NotEqual, value, other, misfit, span);
            }
            PatternKind::Range { low, high, excludes_high } => {
                let ends = [low, high].map(|end| Some(self.constant(end.as_ref()?, ty)));
                self.jump_unless_between(value, ends, *excludes_high, misfit, span);
            }
            PatternKind::Variant(ordinal, patterns) => {
                self.out.jump_unless_is(value.reg, *ordinal as i64, misfit);
                for (pattern, (offset, width, ty)) in
                    patterns.iter().zip(self.variant_fields(ty, *ordinal))
                {
                    self.fit(pattern, value.part(offset, width), &ty, misfit);
                }
            }
            PatternKind::Some(inner) => {
                self.out.jump_if_is(value.reg, 0, misfit);
                self.fit(inner, value.payload(), ty.present(), misfit);
            }
            PatternKind::None => self.out.jump_unless_is(value.reg, 0, misfit),
            PatternKind::List { items, open } => {
                let (len, wanted) = (self.out.len(value.reg), self.out.int(items.len() as i64));
                self.out.jump_if(
                    if *open { Relation::Less } else { Relation::Unequal },
                    len,
                    wanted,
                    misfit,
                );
                let item_ty = ty.item().unwrap_or(ty);
                for (index, pattern) in (0..).zip(items) {
                    let at = Location::item(value.reg, self.out.int(index), self.width(item_ty));
                    let item = self.load(at, item_ty);
                    self.fit(pattern, item, item_ty, misfit);
                }
            }
            PatternKind::Either(alternatives) => {
                self.fit_any(pattern, alternatives, value, ty, misfit)
            }
        }
    }

    fn fit_any(
        &mut self,
        whole: &Pattern,
        alternatives: &'s [Pattern],
        value: Val,
        ty: &Type,
        misfit: Label,
    ) {
        let mut homes: FxHashMap<VarId, Val> = FxHashMap::default();
        Node::Pattern(whole).walk(&mut |node| {
            if let Node::Pattern(Pattern { kind: PatternKind::Bind(var), .. }) = node {
                homes.entry(*var).or_insert_with(|| self.new_value(&self.script[*var].ty).lent());
            }
        });
        let fits = self.out.label();
        for alternative in alternatives {
            let next = self.out.label();
            self.scoped(|this| {
                this.fit(alternative, value, ty, next);
                for (&var, &home) in &homes {
                    let bound = this.read(var);
                    this.copy(home, bound);
                }
            });
            self.out.jump(fits);
            self.out.place(next);
        }
        self.out.jump(misfit);
        self.out.place(fits);
        homes.into_iter().for_each(|(var, home)| self.names.bind(var, Binding::Value(home)));
    }

    /// Tries each row in turn, and lowers `body` for the one that wins.
    pub(super) fn rows<Body>(
        &mut self,
        table: &'s Match<Body>,
        body: &mut dyn FnMut(&mut Self, &'s Body),
    ) {
        let subjects: Vec<Val> = table.subjects.iter().map(|subject| self.expr(subject)).collect();
        let done = self.out.label();
        for row in &table.rows {
            let next = self.out.label();
            self.scoped(|this| {
                for ((pattern, value), subject) in
                    row.patterns.iter().zip(&subjects).zip(&table.subjects)
                {
                    this.fit(pattern, *value, &subject.ty, next);
                }
                if let Some(guard) = &row.guard {
                    this.jump_unless(guard, next);
                }
                if this.flavour.trace {
                    let shown = subjects
                        .iter()
                        .zip(&table.subjects)
                        .map(|(value, subject)| value.typed(&subject.ty));
                    this.out.set(this.out.code.rows_used.start + row.id.0, 1);
                    this.trace(table.span, |_| Trace::Row(row.id, shown.collect()));
                }
                body(this, &row.body);
            });
            self.out.jump(done);
            self.out.place(next);
        }
        let shown = subjects
            .iter()
            .zip(&table.subjects)
            .map(|(value, subject)| value.of(subject))
            .collect();
        let no_row = self.failure(table.span, Failure::Nothing("no row fits"), shown);
        self.out.jump(no_row);
        self.out.place(done);
    }

    pub(super) fn match_value(&mut self, table: &'s Match<Expr>, ty: &Type) -> Val {
        if let Some(values) = self.values_by_ordinal(table) {
            let list = self.constant(&Value::List(values), &Type::list(ty.clone()));
            let at = Location::item(list.reg, self.expr(&table.subjects[0]).reg, self.width(ty));
            return self.load(at, ty);
        }
        let mut merged = self.new_value(ty);
        self.reading(|this| {
            this.rows(table, &mut |this, value| {
                let value = this.expr(value);
                this.merge(&mut merged, value);
            });
        });
        merged
    }

    /// What a table from an enum to constants gives for each variant, so that it needs no branch.
    fn values_by_ordinal(&self, table: &Match<Expr>) -> Option<Vec<Value>> {
        let [Expr { ty: Type::Enum(id), .. }] = table.subjects[..] else { return None };
        if self.flavour.trace {
            return None;
        }
        let mut values = vec![None; self.script.types[id].variants.len()];
        for Row { patterns, guard, body, .. } in &table.rows {
            let (None, ExprKind::Constant(value)) = (guard, &body.kind) else { return None };
            let alternatives = match &patterns[0].kind {
                PatternKind::Either(alternatives) => alternatives,
                _ => patterns,
            };
            for pattern in alternatives {
                let covered = match &pattern.kind {
                    PatternKind::Anything => &mut values[..],
                    PatternKind::Variant(ordinal, fields) if fields.is_empty() => {
                        &mut values[*ordinal..=*ordinal]
                    }
                    _ => return None,
                };
                covered
                    .iter_mut()
                    .filter(|known| known.is_none())
                    .for_each(|known| *known = Some(value.clone()));
            }
        }
        values.into_iter().collect()
    }
}
