//! Queries: their sources, clauses and order.

use super::fit::Role;
use super::patterns::Binder;
use super::ranges::as_range;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Clause, Expr, ExprKind, Over, Query, SortKey, Source, VarId, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::{MAX_NESTING, ast};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    /// Checks a query, whose names are declared in the current scope.
    pub fn query(&mut self, query: &'a ast::Query) -> Query {
        // Each source is a loop inside the one before.
        let sources =
            query.clauses.iter().filter(|clause| matches!(clause, ast::Clause::Source(_)));
        if sources.count() > MAX_NESTING {
            self.report(
                Diagnostic::error(
                    "too-deep",
                    format!("a query may have {MAX_NESTING} sources at most"),
                )
                .label(query.span, "each source is a loop inside the one before")
                .help("work out some of the matches first, with a `let`"),
            );
        }
        let (mut clauses, mut parts) = (Vec::new(), Vec::new());
        let as_clause = |(var, value)| Clause::Let(var, value);
        for clause in &query.clauses {
            match clause {
                ast::Clause::Source(written) => {
                    let (source, lets) = self.source(written);
                    parts.extend(
                        lets.iter().filter(|(_, value)| is_part_of(value, &source)).cloned(),
                    );
                    clauses.push(Clause::Source(source));
                    clauses.extend(lets.into_iter().map(as_clause));
                }
                ast::Clause::Let(line) => {
                    clauses.extend(self.local_let(line).into_iter().map(as_clause))
                }
                ast::Clause::Where(condition) => clauses
                    .push(self.projecting(&parts, |this| Clause::Where(this.condition(condition)))),
                ast::Clause::At(tick) => clauses.push(self.projecting(&parts, |this| {
                    Clause::At(this.expect(tick, &Type::Int, Role::Taken("at")))
                })),
            }
        }
        let order = query
            .order
            .iter()
            .map(|key| SortKey { value: self.value(&key.value), descending: key.descending });
        Query { clauses, order: order.collect(), span: query.span }
    }

    /// Checks a clause in which a pattern's names are read as the parts of their item, so that a
    /// plan sees an equality on that item.
    fn projecting(
        &mut self,
        parts: &[(VarId, Expr)],
        check: impl FnOnce(&mut Self) -> Clause,
    ) -> Clause {
        self.projections.extend(parts.iter().cloned());
        let clause = check(self);
        parts.iter().for_each(|(var, _)| drop(self.projections.remove(var)));
        clause
    }

    /// A source, and the `let`s that give its patterns' names their values.
    fn source(&mut self, source: &'a ast::Source) -> (Source, Vec<(VarId, Expr)>) {
        let over = self.over(&source.collection);
        let (key_type, mut item_type) = match &over {
            Over::Range(_) => (None, Type::Int),
            Over::Enum(id) => (None, Type::Enum(*id)),
            Over::Collection(collection) => match &collection.ty {
                Type::List(item) => (Some(Type::Int), (**item).clone()),
                Type::Map(key, value) => (Some((**key).clone()), (**value).clone()),
                Type::Set(member) => (None, (**member).clone()),
                _ => (Some(Type::Unknown), Type::Unknown),
            },
        };
        let text = self.quote(source.collection.span);
        let is_map =
            matches!(&over, Over::Collection(collection) if matches!(collection.ty, Type::Map(..)));
        match &source.key {
            Some(key) if key_type.is_none() => self.report(
                Diagnostic::error("source-names", "only a list or a map gives two names")
                    .label(key.span.to(source.item.span), "this source has no indexes")
                    .help(match over {
                        Over::Enum(_) => "write one name, and `ordinal(x)` for its position".into(),
                        _ => format!("write one name, or count through `list({text})`"),
                    }),
            ),
            None if is_map => {
                item_type = Type::Unknown;
                self.report(
                    Diagnostic::error("source-names", "a map gives two names, a key and a value")
                        .label(source.item.span, "it is not clear which this is")
                        .help(format!("write `key, value in {text}`, or go through `keys({text})` or `values({text})`")),
                );
            }
            _ => {}
        }
        let key_shape = Shape::of(&key_type.unwrap_or(Type::Unknown));
        let (mut names, mut lets) = (Vec::new(), Vec::new());
        let mut declare = |name: &'a ast::Name, pattern: &'a Option<ast::Pattern>, shape| {
            let Some(pattern) = pattern else {
                names.push(self.declare_local(name, VarKind::Bound, shape));
                return names[names.len() - 1];
            };
            let whole = self.new_var(&name.text, name.span, VarKind::Bound, shape);
            let parts = self.unpack(self.read_var(whole, name.span), pattern, Binder::Source);
            names.extend(
                parts.iter().map(|(var, _)| *var).filter(|&var| self.facts(var).is_unpacked),
            );
            lets.extend(parts);
            whole
        };
        let key = source.key.as_ref().map(|key| declare(key, &source.key_pattern, key_shape));
        let item = declare(&source.item, &source.item_pattern, Shape::of(&item_type));
        if let Over::Collection(collection) = &over
            && !matches!(collection.ty, Type::Set(_))
        {
            self.facts(item).origin = self.path(collection).ok();
            self.facts(item).has_neighbours = !is_map;
        }
        (Source { key, item, names, over, stands_for_item: false, span: source.span }, lets)
    }

    fn over(&mut self, collection: &'a ast::Expr) -> Over {
        let span = collection.span;
        if let Some(range) = as_range(collection) {
            return Over::Range(self.counting_range(range, "the end of a range to count through"));
        }
        if let ast::ExprKind::Name(name) = &collection.kind
            && let Some(ty) = self.enum_named(name)
        {
            return self.over_enum(&ty, span);
        }
        let collection = self.value(collection);
        let text = self.quote(span);
        let help = match collection.ty {
            Type::List(_) | Type::Set(_) | Type::Map(..) | Type::Unknown => {
                return Over::Collection(collection);
            }
            Type::Text => format!("write `chars({text})`, or `split({text}, \" \")`"),
            Type::Int => format!("to count, write `1..{text}` or `0..<{text}`"),
            Type::Optional(_) => format!("write `({text} ?? [])`"),
            _ => "give one value a name with `let`".into(),
        };
        let message =
            format!("a source is a list, set, map, range or enum, not {}", self.a(&collection.ty));
        Over::Collection(
            self.fail(
                span,
                Diagnostic::error("not-a-collection", message).label(span, "").help(help),
            ),
        )
    }

    fn over_enum(&mut self, ty: &Type, span: Span) -> Over {
        let Type::Enum(id) = *ty else { return Over::Collection(invalid(span)) };
        let named = &self.script.types[id];
        if let Some(variant) = named.variants.iter().find(|variant| !variant.fields.is_empty()) {
            let error = Diagnostic::error(
                "not-a-collection",
                format!("the values of `{}` cannot be listed", named.name),
            )
            .label(span, "")
            .label(variant.span, "this variant has fields")
            .help("go through a list of the values that you mean");
            self.report(error);
        }
        Over::Enum(id)
    }
}

/// Whether this is a source's key or item, or a field of one at any depth.
fn is_part_of(value: &Expr, source: &Source) -> bool {
    match &value.kind {
        ExprKind::Var(var) => *var == source.item || Some(*var) == source.key,
        ExprKind::Field(whole, _) => is_part_of(whole, source),
        _ => false,
    }
}
