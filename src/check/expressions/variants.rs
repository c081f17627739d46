//! Builds records and variants, and finds which enum a bare variant belongs to.

use super::fit::{Misfit, Role};
use super::infer::typed;
use crate::check::checker::{Checker, counted, invalid, listed};
use crate::check::index::Symbol;
use crate::check::tree::{Expr, ExprKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Name};
use crate::types::{EnumId, RecordId, Shape, Type, Value};

type Arguments<'a> = Vec<(Option<&'a Name>, Expr)>;

/// A variant whose name several enums have.
pub struct Undecided<'a> {
    name: &'a Name,
    arguments: Option<Arguments<'a>>,
}

impl<'a> Checker<'a> {
    pub fn variants_named(&self, name: &str) -> smallvec::SmallVec<[(EnumId, usize); 2]> {
        let namesakes = self.variants.get(name).into_iter().flatten().copied();
        namesakes.filter(|(id, _)| self.sees(self.script.types[*id].span)).collect()
    }

    /// The enum that a name stands for, or `Unknown` if its declaration has an error.
    pub fn enum_named(&mut self, name: &'a Name) -> Option<Type> {
        let is_field = self.body.field.is_some_and(|(record, position)| {
            self.fields.get(&(record, name.text.as_str())).is_some_and(|&field| field < position)
        });
        if is_field || self.is_local(&name.text) {
            return None;
        }
        let symbol = self.global(&name.text)?.symbol;
        if !matches!(symbol, None | Some(Symbol::Enum(_) | Symbol::Alias(_))) {
            return None;
        }
        Some(self.declared_type(name)?.ty())
            .filter(|ty| matches!(ty, Type::Enum(_) | Type::Unknown))
    }

    pub fn variant_of(&mut self, id: EnumId, name: &Name) -> Option<(EnumId, usize)> {
        let found = self
            .variants
            .get(name.text.as_str())
            .into_iter()
            .flatten()
            .copied()
            .find(|(owner, _)| *owner == id);
        match found {
            Some((_, ordinal)) => self.mention(name.span, Symbol::Variant(id, ordinal)),
            None => {
                let owner = format!("`{}`", self.script.types[id].name);
                self.unknown_part("unknown-variant", &owner, "variant", name, self.variants_of(id));
            }
        }
        found
    }

    fn loose_arguments(&mut self, call: &'a ast::Call) -> Arguments<'a> {
        call.arguments
            .iter()
            .map(|argument| (argument.name.as_ref(), self.infer(&argument.value)))
            .collect()
    }

    /// The variant of this name, if any enum has one.
    pub fn bare_variant(&mut self, name: &'a Name, call: Option<&'a ast::Call>) -> Option<Expr> {
        let span = call.map_or(name.span, |call| call.span);
        match self.variants_named(&name.text)[..] {
            [] => None,
            [(id, _)] => Some(self.qualified_variant(id, name, call, span)),
            _ => {
                let arguments = call.map(|call| self.loose_arguments(call));
                self.undecided.insert(span, Undecided { name, arguments });
                Some(invalid(span))
            }
        }
    }

    pub fn qualified_variant(
        &mut self,
        id: EnumId,
        name: &'a Name,
        call: Option<&'a ast::Call>,
        span: Span,
    ) -> Expr {
        let arguments = call.map(|call| self.loose_arguments(call));
        self.variant(id, name, arguments, span)
    }

    /// Tells an undecided variant where it goes.
    pub fn decide(&mut self, expr: &mut Expr, target: &Type) -> Result<(), Box<Misfit>> {
        let Some(Undecided { name, arguments }) = self.undecided.remove(&expr.span) else {
            return Ok(());
        };
        if let Type::Enum(id) = target {
            *expr = self.variant(*id, name, arguments, expr.span);
            return Ok(());
        }
        expr.ty = self
            .variants_named(&name.text)
            .first()
            .map_or(Type::Unknown, |(id, _)| Type::Enum(*id));
        super::fit::misfit(expr, target)
    }

    pub fn report_ambiguous(&mut self, span: Span) {
        let Some(Undecided { name, .. }) = self.undecided.remove(&span) else { return };
        let owners = self.variants_named(&name.text);
        let spelt: Vec<String> = owners
            .iter()
            .map(|(id, _)| format!("`{}.{}`", self.script.types[*id].name, name.text))
            .collect();
        self.report(
            Diagnostic::error(
                "ambiguous-variant",
                format!("several enums have a variant `{}`", name.text),
            )
            .label(name.span, "nothing here says which is meant")
            .help(format!("write {}", spelt.join(" or "))),
        );
    }

    fn variant(
        &mut self,
        id: EnumId,
        name: &Name,
        arguments: Option<Arguments<'a>>,
        span: Span,
    ) -> Expr {
        let Some((_, ordinal)) = self.variant_of(id, name) else { return invalid(span) };
        let (owner, ty) = (Symbol::Variant(id, ordinal), Type::Enum(id));
        let count = self.declared_fields(owner).len();
        if count == 0 && arguments.as_ref().is_none_or(Vec::is_empty) {
            return typed(ExprKind::Constant(Value::Variant(ordinal, Vec::new())), ty, span);
        }
        if !self.demand(Symbol::Enum(id), span) {
            return invalid(span);
        }
        let Some(mut given) = self.given_fields(owner, arguments.unwrap_or_default(), span) else {
            return Expr { ty, ..invalid(span) };
        };
        for (at, field) in self.declared_fields(owner).iter().enumerate() {
            if given.len() < count && given.iter().all(|(other, _)| *other != at) {
                given.push((at, typed(ExprKind::Constant(Value::None), field.shape.ty(), span)));
            }
        }
        typed(ExprKind::Variant(ordinal, given), ty, span)
    }

    pub fn record(&mut self, id: RecordId, call: &'a ast::Call) -> Expr {
        for argument in &call.arguments {
            if let (None, ast::ExprKind::Name(name)) = (&argument.name, &argument.value.kind) {
                self.offer(name.span, |this| this.settable_fields(Symbol::Record(id)));
            }
        }
        let arguments = self.loose_arguments(call);
        if !self.demand(Symbol::Record(id), call.name.span) {
            return invalid(call.span);
        }
        let kind = self
            .given_fields(Symbol::Record(id), arguments, call.span)
            .map_or(ExprKind::Invalid, ExprKind::Record);
        typed(kind, Type::Record(id), call.span)
    }

    fn settable_fields(&self, owner: Symbol) -> Vec<Symbol> {
        let fields = self.declared_fields(owner).iter().enumerate();
        fields.filter(|(_, field)| !field.is_state).map(|(at, _)| field_symbol(owner, at)).collect()
    }

    /// Fits arguments to the fields that they are for.
    fn given_fields(
        &mut self,
        owner: Symbol,
        arguments: Arguments<'a>,
        span: Span,
    ) -> Option<Vec<(usize, Expr)>> {
        let written: Vec<_> = arguments.iter().map(|(name, value)| (*name, value.span)).collect();
        let positions = self.field_positions(owner, &written)?;
        let mut is_given = vec![false; self.declared_fields(owner).len()];
        let mut given = Vec::with_capacity(arguments.len());
        for (at, (_, mut value)) in positions.into_iter().zip(arguments) {
            let field = &self.declared_fields(owner)[at];
            let (name, shape) = (self.loaded.sources.text(field.span), field.shape.clone());
            self.require(&mut value, &shape.ty(), Role::Name(name));
            self.check_literal_bounds(&value, &shape, name);
            is_given[at] = true;
            given.push((at, value));
        }
        let missing =
            self.declared_fields(owner).iter().zip(is_given).filter(|(field, is_given)| {
                !(*is_given
                    || field.is_state
                    || field.has_default
                    || matches!(field.shape, Shape::Optional(_) | Shape::Unknown))
            });
        let missing: Vec<&str> = missing.map(|(field, _)| field.name.as_str()).collect();
        let Some(first) = missing.first() else { return Some(given) };
        let name = self.name_of(owner);
        let error = Diagnostic::error(
            "missing-field",
            format!("`{name}` needs {}", listed(missing.clone())),
        )
        .label(span, "")
        .help(format!("give it, as in `{name}({first}: ...)`"));
        self.report(error);
        None
    }

    /// The field that each argument or pattern is for: first in order, then by name.
    pub fn field_positions(
        &mut self,
        owner: Symbol,
        given: &[(Option<&'a Name>, Span)],
    ) -> Option<Vec<usize>> {
        let mut taken: Vec<Option<Span>> = vec![None; self.declared_fields(owner).len()];
        let (mut positions, mut next, mut by_name) = (Vec::with_capacity(given.len()), 0, false);
        for &(name, span) in given {
            by_name |= name.is_some();
            let position = match name {
                Some(name) => self.field_named(owner, name),
                None if by_name => {
                    self.report_unnamed_after_named(span);
                    return None;
                }
                None => {
                    let fields = self.declared_fields(owner);
                    let Some(at) = (next..fields.len()).find(|&at| !fields[at].is_state) else {
                        self.report_too_many_fields(owner, given.len(), span);
                        return None;
                    };
                    next = at + 1;
                    Some(at)
                }
            };
            let Some(at) = position else { continue };
            let span = name.map_or(span, |name| name.span);
            match taken[at].replace(span) {
                Some(earlier) => self.report(
                    Diagnostic::error(
                        "repeated-field",
                        format!("`{}` is given twice", self.declared_fields(owner)[at].name),
                    )
                    .label(span, "given again here")
                    .label(earlier, "first given here")
                    .help("leave one out"),
                ),
                None => positions.push(at),
            }
        }
        (positions.len() == given.len()).then_some(positions)
    }

    fn field_named(&mut self, owner: Symbol, name: &'a Name) -> Option<usize> {
        let found = match owner {
            Symbol::Record(id) => self.fields.get(&(id, name.text.as_str())).copied(),
            _ => self.declared_fields(owner).iter().position(|field| field.name == name.text),
        };
        let Some(at) = found else {
            let text = format!("`{}`", self.name_of(owner));
            self.unknown_part("unknown-field", &text, "field", name, self.settable_fields(owner));
            return None;
        };
        self.mention(name.span, field_symbol(owner, at));
        let field = &self.declared_fields(owner)[at];
        if field.is_state {
            let error = Diagnostic::error(
                "state-in-constructor",
                format!("`{}` is a `state` field, which only rules set", name.text),
            )
            .label(name.span, "")
            .label(field.span, "it always starts as declared here")
            .help("start it from a plain field, and give that");
            self.report(error);
            return None;
        }
        Some(at)
    }

    pub fn report_unnamed_after_named(&mut self, span: Span) {
        self.report(
            Diagnostic::error("argument-order", "this needs a name, since one before it has one")
                .label(span, "")
                .help("name it too, or move it before those that are named"),
        );
    }

    fn report_too_many_fields(&mut self, owner: Symbol, given: usize, span: Span) {
        let fields = self.settable_fields(owner);
        let message = format!(
            "`{}` takes {}, but this gives {given}",
            self.name_of(owner),
            counted(fields.len(), "field")
        );
        let help = match fields.is_empty() {
            true => "give it none".into(),
            false => format!("give {}", listed(fields.iter().map(|&field| self.name_of(field)))),
        };
        self.report(
            Diagnostic::error("argument-count", message)
                .label(span, "this is one too many")
                .help(help),
        );
    }
}

fn field_symbol(owner: Symbol, at: usize) -> Symbol {
    match owner {
        Symbol::Record(id) => Symbol::Field(id, at),
        Symbol::Variant(id, ordinal) => Symbol::VariantField(id, ordinal, at),
        other => other,
    }
}
