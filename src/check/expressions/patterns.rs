//! Patterns, and the names that they bind.

use super::fit::Role;
use super::join::agree;
use crate::check::checker::{Checker, counted, invalid, with_stack};
use crate::check::index::Symbol;
use crate::check::tree::{Expr, Pattern, PatternKind, VarId, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name, PatternKind as Syntax};
use crate::types::{EnumId, Shape, Type};

/// Stands in for a pattern with an error. Its `match` is not checked for gaps.
pub fn broken_pattern(span: Span) -> Pattern {
    Pattern { kind: PatternKind::Equal(invalid(span), None), span }
}

/// Where a pattern stands. In a `let` or a source a bare name is declared, as it is on its own.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Binder {
    /// A row, or `is`.
    #[default]
    Test,
    Source,
    Let,
    /// A `let` at the top level, whose names are declared before anything is checked.
    TopLet,
}

/// The names that a pattern binds.
#[derive(Default)]
struct Bindings<'a> {
    binder: Binder,
    bound: Vec<(&'a str, VarId)>,
    /// Inside a later alternative of `|`: those of the first that are still to come.
    expected: Option<Vec<(&'a str, VarId)>>,
}

impl<'a> Checker<'a> {
    /// Checks a pattern, whose names are declared in the current scope.
    pub fn pattern(&mut self, pattern: &'a ast::Pattern, subject: &Type) -> Pattern {
        self.pattern_in(Binder::Test, pattern, subject)
    }

    pub fn pattern_in(
        &mut self,
        binder: Binder,
        pattern: &'a ast::Pattern,
        subject: &Type,
    ) -> Pattern {
        self.subpattern(pattern, subject, &mut Bindings { binder, ..Bindings::default() })
    }

    fn subpattern(
        &mut self,
        pattern: &'a ast::Pattern,
        subject: &Type,
        names: &mut Bindings<'a>,
    ) -> Pattern {
        let span = pattern.span;
        let kind = with_stack(|| match &pattern.kind {
            Syntax::Wildcard => Some(PatternKind::Anything),
            Syntax::None => self.may_be_none(subject, span).then_some(PatternKind::None),
            Syntax::Some(inner) => {
                let fits = self.may_be_none(subject, span);
                let inner = self.subpattern(inner, subject.present(), names);
                fits.then(|| PatternKind::Some(Box::new(inner)))
            }
            Syntax::Or(choices) => self.alternatives(choices, subject, names),
            Syntax::Name(name) => self.name_pattern(name, subject, names),
            Syntax::Literal(literal) => {
                let literal = self.infer(literal);
                self.equal_pattern(literal, subject)
            }
            Syntax::Range(range) => {
                present(self.range_pattern(range, subject.present()), subject, span)
            }
            Syntax::List { items, open } => present(
                self.list_pattern(items, *open, subject.present(), span, names),
                subject,
                span,
            ),
            Syntax::Tuple(items) => {
                present(self.tuple_pattern(items, subject.present(), span, names), subject, span)
            }
            Syntax::Variant { qualifier, name, fields } => {
                let variant = self.pattern_variant(qualifier.as_ref(), name, subject.present());
                present(
                    self.variant_pattern(variant, fields.as_deref(), span, names),
                    subject,
                    span,
                )
            }
        });
        match kind {
            Some(kind) if *subject != Type::Unknown => Pattern { kind, span },
            _ => broken_pattern(span),
        }
    }

    fn may_be_none(&mut self, subject: &Type, span: Span) -> bool {
        if !subject.is_optional() && *subject != Type::Unknown {
            self.report(
                Diagnostic::error(
                    "cannot-be-missing",
                    format!("{} is never `none`", self.a(subject)),
                )
                .label(span, "this pattern is for a value that may be missing")
                .help(
                    "match the value itself; only `is` and `??` catch a lookup that finds nothing",
                ),
            );
        }
        subject.is_optional()
    }

    fn report_pattern(&mut self, span: Span, what: &str, subject: &Type, help: &str) {
        if *subject != Type::Unknown {
            let message =
                format!("the value is {}, but this pattern is for {what}", self.a(subject));
            self.report(
                Diagnostic::error("type-mismatch", message)
                    .label(span, "this can never fit")
                    .help(help),
            );
        }
    }

    fn equal_pattern(&mut self, mut value: Expr, subject: &Type) -> Option<PatternKind> {
        let span = value.span;
        let is_whole = value.ty.is_optional();
        let before = self.diagnostics.len();
        self.require(
            &mut value,
            if is_whole { subject } else { subject.present() },
            Role::Part("a pattern for this value"),
        );
        if self.diagnostics.len() > before || value.ty == Type::Unknown {
            return None;
        }
        let known = self.evaluate(&value).ok();
        let kind = Some(PatternKind::Equal(value, known));
        if is_whole { kind } else { present(kind, subject, span) }
    }

    fn range_pattern(&mut self, written: &'a ast::Range, subject: &Type) -> Option<PatternKind> {
        if !matches!(subject, Type::Int | Type::Number) {
            self.report_pattern(
                written.span,
                "a number",
                subject,
                "list the values with `|`, or test them with `if`",
            );
            return None;
        }
        let range = self.range_of(written, subject, Role::Part("a pattern for this value"));
        let help = "test other values in a guard, as in `n if n <= limit`";
        let ends = [range.low, range.high]
            .map(|end| end.map(|end| self.constant(&end, "a range in a pattern", help)));
        if ends.contains(&Some(None)) {
            return None;
        }
        let [low, high] = ends.map(Option::flatten);
        Some(PatternKind::Range { low, high, excludes_high: range.excludes_high })
    }

    fn list_pattern(
        &mut self,
        items: &'a [ast::Pattern],
        open: bool,
        subject: &Type,
        span: Span,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        let item = if let Type::List(item) = subject { item } else { &Type::Unknown };
        let items = items.iter().map(|pattern| self.subpattern(pattern, item, names)).collect();
        if !matches!(subject, Type::List(_)) {
            self.report_pattern(
                span,
                "a list",
                subject,
                if subject.is_tuple() {
                    "a tuple's pattern has round brackets, as in `(a, b)`"
                } else {
                    "match a list, such as `list(members)` or `chars(text)`"
                },
            );
            return None;
        }
        Some(PatternKind::List { items, open })
    }

    fn tuple_pattern(
        &mut self,
        items: &'a [ast::Pattern],
        subject: &Type,
        span: Span,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        let types = subject.tuple_items().filter(|types| types.len() == items.len());
        let type_at = |at: usize| types.as_ref().map_or(&Type::Unknown, |types| types[at]);
        let patterns = items
            .iter()
            .enumerate()
            .map(|(at, item)| self.subpattern(item, type_at(at), names))
            .collect();
        if types.is_some() {
            return Some(PatternKind::Tuple(patterns));
        }
        let help = match subject {
            Type::List(_) => "a list's pattern has square brackets, as in `[a, b]`",
            _ if subject.is_tuple() => {
                "write a pattern for each item, with `_` for those that do not matter"
            }
            Type::Record(_) | Type::Unnamed(_) => {
                "a record has no pattern; name it, and read its fields"
            }
            _ => {
                "name the value; an index or a key stands before the item with no brackets, as in `i, x in xs`"
            }
        };
        self.report_pattern(span, &format!("a tuple of {}", items.len()), subject, help);
        None
    }

    fn name_pattern(
        &mut self,
        name: &'a Name,
        subject: &Type,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        self.offer(name.span, |this| this.pattern_names(subject));
        let namesakes = self.variants_named(&name.text);
        let is_own_variant = namesakes.iter().any(|(id, _)| Type::Enum(*id) == *subject.present());
        let global = self
            .global(&name.text)
            .filter(|_| !self.is_local(&name.text))
            .map(|global| global.symbol);
        match global {
            // In a source a variant keeps its meaning: to hide it would look like a filter.
            _ if names.binder != Binder::Test
                && !(names.binder == Binder::Source && is_own_variant) =>
            {
                self.bind(name, subject, names)
            }
            Some(Some(Symbol::Var(var)))
                if !is_own_variant && self.script[var].kind == VarKind::Param =>
            {
                self.mention(name.span, Symbol::Var(var));
                let usable = self.demand(Symbol::Var(var), name.span);
                usable.then(|| self.equal_pattern(self.read_var(var, name.span), subject))?
            }
            _ if !namesakes.is_empty() => {
                let variant = self.pattern_variant(None, name, subject.present());
                present(self.variant_pattern(variant, None, name.span, names), subject, name.span)
            }
            Some(None) => None,
            _ => self.bind(name, subject, names),
        }
    }

    fn bind(
        &mut self,
        name: &'a Name,
        subject: &Type,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        if names.binder != Binder::Test && names.expected.is_none() {
            let var = self.declare_unpacked(name, subject, names.binder);
            names.bound.push((&name.text, var));
            return Some(PatternKind::Bind(var));
        }
        let Some(expected) = &mut names.expected else {
            let var = self.declare_local(name, VarKind::Matched, Shape::of(subject));
            let is_doubtful = *subject == Type::Unknown
                || self.incomplete
                || self.doubtful.contains(name.text.as_str());
            if let Some(local) =
                self.body.locals.last_mut().filter(|local| local.var == var && !is_doubtful)
            {
                local.pattern = Some((self.unresolved, subject.clone()));
            }
            names.bound.push((&name.text, var));
            return Some(PatternKind::Bind(var));
        };
        let Some(at) = expected.iter().position(|(other, _)| *other == name.text) else {
            if *subject != Type::Unknown {
                let var = self.new_var(&name.text, name.span, VarKind::Matched, Shape::of(subject));
                self.report_unused(var, subject);
            }
            return None;
        };
        let (_, var) = expected.remove(at);
        self.mention(name.span, Symbol::Var(var));
        names.bound.push((&name.text, var));
        let first = &self.script[var];
        if !agree(&first.ty, subject) {
            let message = format!(
                "`{}` is {} here, but {} before",
                name.text,
                self.a(subject),
                self.a(&first.ty)
            );
            let error = Diagnostic::error("uneven-alternatives", message)
                .label(name.span, "")
                .label(first.span, "");
            self.report(error.help("give the alternatives rows of their own"));
            return None;
        }
        Some(PatternKind::Bind(var))
    }

    fn alternatives(
        &mut self,
        choices: &'a [ast::Pattern],
        subject: &Type,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        let (first, later) = choices.split_first()?;
        let start = names.bound.len();
        let mut patterns = vec![self.subpattern(first, subject, names)];
        let bound = names.bound[start..].to_vec();
        // A bare name fits everything, so before a `|` it is a misspelling, and is reported as unused.
        let is_misspelt = matches!(first.kind, Syntax::Name(_)) && !bound.is_empty();
        for choice in later {
            let mut again =
                Bindings { binder: names.binder, bound: Vec::new(), expected: Some(bound.clone()) };
            let before = self.diagnostics.len();
            patterns.push(self.subpattern(choice, subject, &mut again));
            let missing = again.expected.unwrap_or_default().first().copied();
            if let Some((name, var)) =
                missing.filter(|_| self.diagnostics.len() == before && *subject != Type::Unknown)
            {
                self.unresolved += 1;
                if is_misspelt {
                    self.report_unused(var, subject);
                    return None;
                }
                self.report(
                    Diagnostic::error(
                        "uneven-alternatives",
                        format!("`{name}` is not bound in every alternative"),
                    )
                    .label(choice.span, format!("this leaves `{name}` without a value"))
                    .label(self.script[var].span, "bound here")
                    .help("write `_` in its place, or give the alternatives rows of their own"),
                );
                return None;
            }
        }
        Some(PatternKind::Either(patterns))
    }

    /// The variant that a pattern names, if the subject can be it.
    fn pattern_variant(
        &mut self,
        qualifier: Option<&'a Name>,
        name: &'a Name,
        subject: &Type,
    ) -> Option<(EnumId, usize)> {
        let variant = match (qualifier, subject) {
            (Some(qualifier), _) => match self.declared_type(qualifier) {
                Some(Shape::Enum(id)) => self.variant_of(id, name)?,
                Some(Shape::Unknown) => return None,
                Some(_) => return self.record_pattern(qualifier),
                None => {
                    self.unknown_type(qualifier);
                    return None;
                }
            },
            (None, _) => {
                let namesakes = self.variants_named(&name.text);
                let own = namesakes.iter().find(|(id, _)| Type::Enum(*id) == *subject);
                match (own.or(namesakes.first()), subject) {
                    (Some(&(id, _)), _) | (None, &Type::Enum(id)) => self.variant_of(id, name)?,
                    (None, Type::Unknown) => return None,
                    (None, _) => return self.record_pattern(name),
                }
            }
        };
        if Type::Enum(variant.0) != *subject {
            let what = self.a(&Type::Enum(variant.0));
            self.report_pattern(
                name.span,
                &what,
                subject,
                "to bind the value, choose a name that no variant has",
            );
            return None;
        }
        Some(variant)
    }

    fn record_pattern(&mut self, name: &Name) -> Option<(EnumId, usize)> {
        let help = match name.text.as_str() {
            "Some" => "write `some(x)`",
            _ => "a record has no pattern; match its fields, as in `match p.x, p.y { ... }`",
        };
        self.unresolved += 1;
        let message = format!("`{}` is not a variant", name.text);
        self.report(Diagnostic::error("unknown-variant", message).label(name.span, "").help(help));
        None
    }

    fn variant_pattern(
        &mut self,
        variant: Option<(EnumId, usize)>,
        written: Option<&'a [ast::FieldPattern]>,
        span: Span,
        names: &mut Bindings<'a>,
    ) -> Option<PatternKind> {
        let slots = variant
            .zip(written)
            .and_then(|(variant, written)| self.field_slots(variant, written, span));
        let Some(((id, ordinal), slots)) =
            variant.zip(if written.is_some() { slots } else { Some(Vec::new()) })
        else {
            for field in written.unwrap_or_default() {
                self.subpattern(&field.pattern, &Type::Unknown, names);
            }
            return None;
        };
        let count = self.script.types[id].variants[ordinal].fields.len();
        let mut patterns = vec![Pattern { kind: PatternKind::Anything, span }; count];
        for (field, at) in written.unwrap_or_default().iter().zip(slots) {
            let ty = self.script.types[id].variants[ordinal].fields[at].shape.ty();
            patterns[at] = self.subpattern(&field.pattern, &ty, names);
        }
        Some(PatternKind::Variant(ordinal, patterns))
    }

    /// The field that each pattern is for. Patterns by name may leave fields out.
    fn field_slots(
        &mut self,
        (id, ordinal): (EnumId, usize),
        written: &'a [ast::FieldPattern],
        span: Span,
    ) -> Option<Vec<usize>> {
        if !self.demand(Symbol::Enum(id), span) {
            return None;
        }
        let owner = Symbol::Variant(id, ordinal);
        let count = self.declared_fields(owner).len();
        if written.len() != count && written.iter().all(|field| field.name.is_none()) {
            let message = format!(
                "`{}` has {}, but this has {}",
                self.name_of(owner),
                counted(count, "field"),
                written.len()
            );
            let help = if count == 0 {
                "leave out the brackets"
            } else {
                "write a pattern for each, with `_` for those that do not matter"
            };
            self.report(Diagnostic::error("pattern-count", message).label(span, "").help(help));
            return None;
        }
        let given: Vec<_> =
            written.iter().map(|field| (field.name.as_ref(), field.pattern.span)).collect();
        self.field_positions(owner, &given)
    }
}

/// A pattern for `T`, as one for the subject, which may be a `T?`.
fn present(kind: Option<PatternKind>, subject: &Type, span: Span) -> Option<PatternKind> {
    kind.map(|kind| {
        if subject.is_optional() {
            PatternKind::Some(Box::new(Pattern { kind, span }))
        } else {
            kind
        }
    })
}
