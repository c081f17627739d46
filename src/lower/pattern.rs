//! Patterns, and the tables and matches made of them.

use std::collections::BTreeMap;

use super::Lowerer;
use super::value::{Home, Location, Val};
use crate::check::tree::{Comparison, Expr, Match, Pattern, PatternKind, VarId};
use crate::ssa::{self, Block, Failure, Trace};
use crate::types::{Type, Value};

/// With this many texts in a column, it is quicker to look the subject up than to compare each.
const MANY_TEXTS: usize = 4;

/// The number of each text in a table's column, and that of the subject, which is -1 if it is none.
struct Numbered<'s> {
    numbers: BTreeMap<&'s Value, i64>,
    subject: ssa::Value,
}

/// The texts that a pattern fits, if it fits nothing else.
fn texts(pattern: &Pattern) -> Option<Vec<&Value>> {
    match &pattern.kind {
        PatternKind::Equal(_, Some(text @ Value::Text(_))) => Some(vec![text]),
        PatternKind::Either(all) => {
            Some(all.iter().map(texts).collect::<Option<Vec<_>>>()?.concat())
        }
        _ => None,
    }
}

impl<'s> Lowerer<'s> {
    pub(super) fn jump_unless_is(&mut self, subject: &'s Expr, pattern: &'s Pattern, to: Block) {
        match &pattern.kind {
            PatternKind::Some(inner) => {
                let value = self.present(subject, to);
                self.fit(inner, &value, subject.ty.present(), to);
            }
            _ => {
                let value = self.expr(subject);
                self.fit(pattern, &value, &subject.ty, to);
            }
        }
    }

    /// The values of a pattern's names, side by side.
    pub(super) fn unpack(&mut self, subject: &'s Expr, pattern: &'s Pattern) -> Val {
        let value = self.expr(subject);
        let misfit = self.failure(pattern.span, Failure::Misfit, &[value.of(subject)]);
        self.scoped(|this| {
            this.fit(pattern, &value, &subject.ty, misfit);
            let parts: Vec<Val> = pattern.names().into_iter().map(|var| this.read(var)).collect();
            Val::joined(&parts)
        })
    }

    /// Goes on where the value fits, with the pattern's names bound.
    pub(super) fn fit(&mut self, pattern: &'s Pattern, value: &Val, ty: &Type, misfit: Block) {
        let (span, first) = (pattern.span, value.first());
        match &pattern.kind {
            PatternKind::Anything => {}
            PatternKind::Bind(var) => self.bind(*var, value.clone()),
            PatternKind::Equal(other, _) => {
                let other = self.expr(other);
                self.jump_on(Comparison::NotEqual, value, &other, misfit, span);
            }
            PatternKind::Range { low, high, excludes_high } => {
                let ends = [low, high].map(|end| Some(self.constant(end.as_ref()?, ty)));
                self.jump_unless_between(value, ends, *excludes_high, misfit, span);
            }
            PatternKind::Variant(ordinal, patterns) => {
                self.out.jump_unless_is(first, *ordinal as i64, misfit);
                for (pattern, (offset, width, ty)) in
                    patterns.iter().zip(self.variant_fields(ty, *ordinal))
                {
                    self.fit(pattern, &value.part(offset, width), &ty, misfit);
                }
            }
            PatternKind::Some(inner) => {
                self.out.jump_if_is(first, 0, misfit);
                self.fit(inner, &value.payload(), ty.present(), misfit);
            }
            PatternKind::None => self.out.jump_unless_is(first, 0, misfit),
            PatternKind::List { items, open } => {
                let (len, wanted, item_ty) =
                    (self.out.len(first), items.len() as i64, ty.item().unwrap_or(ty));
                self.out.jump_unless_within(
                    len,
                    (wanted, if *open { i64::MAX } else { wanted }),
                    misfit,
                );
                for (index, pattern) in (0..).zip(items) {
                    let at = Location::item(first, self.out.int(index), self.width(item_ty));
                    let item = self.load(&at, item_ty);
                    self.fit(pattern, &item, item_ty, misfit);
                }
            }
            PatternKind::Tuple(patterns) => {
                for (pattern, (offset, width, ty)) in patterns.iter().zip(self.fields(ty)) {
                    self.fit(pattern, &value.part(offset, width), &ty, misfit);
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
        value: &Val,
        ty: &Type,
        misfit: Block,
    ) {
        let home = |var: VarId| (var, self.local_for(&self.script[var].ty));
        let homes: BTreeMap<VarId, Home> = whole.names().into_iter().map(home).collect();
        let fits = self.out.label();
        for alternative in alternatives {
            let next = self.out.label();
            self.scoped(|this| {
                this.fit(alternative, value, ty, next);
                for (&var, &home) in &homes {
                    let bound = this.read(var);
                    this.assign(home, &bound);
                }
            });
            self.out.jump(fits);
            self.out.place(next);
        }
        self.out.jump(misfit);
        self.out.place(fits);
        for (var, home) in homes {
            let value = self.get(home);
            self.bind(var, value);
        }
    }

    fn number_texts<Body>(
        &mut self,
        table: &'s Match<Body>,
        column: usize,
        subject: &Val,
    ) -> Option<Numbered<'s>> {
        let mut numbers = BTreeMap::new();
        for text in table.rows.iter().filter_map(|row| texts(&row.patterns[column])).flatten() {
            let next = numbers.len() as i64;
            numbers.entry(text).or_insert(next);
        }
        if numbers.len() < MANY_TEXTS
            || table.subjects[column].ty != Type::Text
            || self.flavour.plain
        {
            return None;
        }
        let entries = numbers.iter().map(|(&text, &number)| (text.clone(), Value::Int(number)));
        let map = self.constant(&Value::Map(entries.collect()), &Type::map(Type::Text, Type::Int));
        let (number, done) = (self.flag(-1), self.out.label());
        let at = self.value_at(map.first(), subject, done, table.span);
        let found = self.load(&at, &Type::Int);
        self.assign(number, &found);
        self.out.place(done);
        Some(Numbered { numbers, subject: self.get(number).first() })
    }

    /// Tries each row in turn, and lowers `body` for the one that wins.
    pub(super) fn rows<Body>(
        &mut self,
        table: &'s Match<Body>,
        body: &mut dyn FnMut(&mut Self, &'s Body),
    ) {
        let subjects: Vec<Val> = table.subjects.iter().map(|subject| self.expr(subject)).collect();
        let columns = subjects.iter().zip(&table.subjects);
        let numbered: Vec<_> =
            subjects.iter().enumerate().map(|(at, it)| self.number_texts(table, at, it)).collect();
        let done = self.out.label();
        for row in &table.rows {
            let next = self.out.label();
            self.scoped(|this| {
                for ((pattern, numbered), (value, subject)) in
                    row.patterns.iter().zip(&numbered).zip(columns.clone())
                {
                    let Some((numbered, texts)) = numbered.as_ref().zip(texts(pattern)) else {
                        this.fit(pattern, value, &subject.ty, next);
                        continue;
                    };
                    let fits = this.out.label();
                    texts.iter().for_each(|text| {
                        this.out.jump_if_is(numbered.subject, numbered.numbers[text], fits)
                    });
                    this.out.jump(next);
                    this.out.place(fits);
                }
                if let Some(guard) = &row.guard {
                    this.jump_unless(guard, next);
                }
                if this.flavour.trace {
                    this.set(Home::in_frame(this.module.interface.rows_used).part(row.id.0, 1), 1);
                    this.trace(table.span, |shown| {
                        Trace::Row(
                            row.id,
                            columns.clone().map(|(value, it)| shown.typed(value, &it.ty)).collect(),
                        )
                    });
                }
                body(this, &row.body);
            });
            self.out.jump(done);
            self.out.place(next);
        }
        let shown: Vec<_> = columns.map(|(value, subject)| value.of(subject)).collect();
        let no_row = self.failure(table.span, Failure::Nothing("no row fits"), &shown);
        self.out.jump(no_row);
        self.out.place(done);
    }

    pub(super) fn match_value(&mut self, table: &'s Match<Expr>, ty: &Type) -> Val {
        let merged = self.local_for(ty);
        self.rows(table, &mut |this, value| {
            let value = this.expr(value);
            this.assign(merged, &value);
        });
        self.get(merged)
    }
}
