//! Fields, indexes, slices and `as`, and how `?.`, `??` and `is` catch the lookups among them.

use super::fit::Role;
use super::infer::{typed, unbracketed};
use super::ranges::as_range;
use crate::check::builtins::builtin_named;
use crate::check::checker::{Checker, invalid, with_stack};
use crate::check::index::Symbol;
use crate::check::names::unknown::function_counterpart;
use crate::check::tree::{Builtin, Expr, ExprKind, Pattern, PatternKind, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, ExprKind as Syntax, Name};
use crate::types::{DatePart, Shape, Type, Value};

/// What a link of a chain is applied to.
fn base_of(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Field(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Slice(base, _)
        | ExprKind::Read(base, _)
        | ExprKind::Present(base) => Some(base),
        ExprKind::Builtin(Builtin::DatePart(_), date) => date.first(),
        _ => None,
    }
}

pub fn base_of_mut(expr: &mut Expr) -> Option<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Field(base, _)
        | ExprKind::Index(base, _)
        | ExprKind::Slice(base, _)
        | ExprKind::Read(base, _)
        | ExprKind::Present(base) => Some(base),
        ExprKind::Builtin(Builtin::DatePart(_), date) => date.first_mut(),
        _ => None,
    }
}

/// From the last link to the first operand.
fn links(chain: &Expr) -> impl Iterator<Item = &Expr> {
    std::iter::successors(Some(chain), |link| base_of(link))
}

fn is_present(link: &Expr) -> bool {
    matches!(link.kind, ExprKind::Present(_))
}

fn is_lookup(link: &Expr) -> bool {
    match &link.kind {
        ExprKind::Index(..)
        | ExprKind::Read(..)
        | ExprKind::Neighbour(..)
        | ExprKind::Builtin(Builtin::IndexOf | Builtin::TicksLeft, _) => true,
        ExprKind::Builtin(
            Builtin::Min | Builtin::Max | Builtin::First | Builtin::Last,
            arguments,
        ) => arguments.len() == 1,
        _ => false,
    }
}

/// Whether a chain has a lookup or a `?.` on it.
pub fn can_miss(chain: &Expr) -> bool {
    links(chain).any(|link| is_lookup(link) || is_present(link))
}

/// A chain as `??` and `is` see it: `none` if any lookup on it finds nothing.
pub fn catch(chain: Expr) -> Expr {
    if !can_miss(&chain) {
        return chain;
    }
    let (ty, span) = (Type::optional(chain.ty.clone()), chain.span);
    typed(ExprKind::Catch(Box::new(chain)), ty, span)
}

impl<'a> Checker<'a> {
    pub fn caught(&mut self, expr: &'a ast::Expr) -> Expr {
        catch(self.chain(expr))
    }

    /// A chain as a value: `?.` catches the lookups on its left, and no others.
    pub fn closed_chain(&mut self, expr: &'a ast::Expr) -> Expr {
        let mut chain = self.chain(expr);
        if !links(&chain).any(is_present) {
            return chain;
        }
        if !links(&chain).take_while(|link| !is_present(link)).any(is_lookup) {
            return catch(chain);
        }
        // `a?.xs[i]` becomes `if a is some(found) then found.xs[i] else none`.
        let mut link = &mut chain;
        while base_of(link).is_some() && !is_present(link) {
            let Some(base) = base_of_mut(link) else { return invalid(expr.span) };
            link = base;
        }
        let span = link.span;
        let found = self.new_var(self.quote(span), span, VarKind::Matched, Shape::of(&link.ty));
        let subject = catch(std::mem::replace(link, self.read_var(found, span)));
        let binding = Box::new(Pattern { kind: PatternKind::Bind(found), span });
        let pattern = Box::new(Pattern { kind: PatternKind::Some(binding), span });
        let condition = typed(ExprKind::Is(Box::new(subject), pattern), Type::Bool, span);
        let ty = Type::optional(chain.ty.clone());
        self.require(&mut chain, &ty, Role::Part("this"));
        let none = typed(ExprKind::Constant(Value::None), ty.clone(), expr.span);
        typed(ExprKind::If(vec![(condition, chain)], Box::new(none)), ty, expr.span)
    }

    /// An expression with nothing on its chain caught yet.
    pub fn chain(&mut self, expr: &'a ast::Expr) -> Expr {
        let span = expr.span;
        with_stack(|| match &unbracketed(expr).kind {
            Syntax::Field { base, name, optional } => match self.qualifier(base) {
                Some(Type::Enum(id)) => self.qualified_variant(id, name, None, span),
                Some(_) => invalid(span),
                None => self.field(base, name, *optional, span),
            },
            Syntax::Index { base, index } => self.index(base, index, span),
            Syntax::As { value, ty } => self.read(value, ty, span),
            _ => self.infer(expr),
        })
    }

    fn base(&mut self, base: &'a ast::Expr) -> Expr {
        let mut base = self.chain(base);
        self.settle(&[&base], None);
        self.forget_if_open(&mut base);
        base
    }

    fn qualifier(&mut self, base: &'a ast::Expr) -> Option<Type> {
        if let Syntax::Name(name) = &base.kind { self.enum_named(name) } else { None }
    }

    fn field(&mut self, base: &'a ast::Expr, name: &'a Name, optional: bool, span: Span) -> Expr {
        let mut base = self.base(base);
        if optional {
            if !base.ty.is_optional() && base.ty != Type::Unknown && !can_miss(&base) {
                let message =
                    format!("`{}` cannot be missing, so it needs no `?.`", self.quote(base.span));
                let mark = Span { start: base.span.end, end: name.span.start, ..span };
                self.report(
                    Diagnostic::warning("needless-question", message)
                        .label(mark, "")
                        .help("write `.`")
                        .fix(mark, "."),
                );
            }
            let (ty, span) = (base.ty.present().clone(), base.span);
            base = typed(ExprKind::Present(Box::new(base)), ty, span);
        }
        if base.ty == Type::Date {
            return self.date_part(base, name, span);
        }
        match self.find_field(&base, name) {
            Some((at, ty)) => typed(ExprKind::Field(Box::new(base), at), ty, span),
            None => invalid(span),
        }
    }

    fn date_part(&mut self, date: Expr, name: &Name, span: Span) -> Expr {
        let fields = DatePart::ALL.iter().map(|(name, _)| (name.to_string(), Type::Int));
        let fields = self.fields_of(&Type::Unnamed(fields.collect()));
        let Some(at) = DatePart::ALL.iter().position(|(known, _)| *known == name.text) else {
            self.unknown_part("unknown-field", "a Date", "field", name, fields);
            return invalid(span);
        };
        self.mention(name.span, fields[at]);
        typed(
            ExprKind::Builtin(Builtin::DatePart(DatePart::ALL[at].1), vec![date]),
            Type::Int,
            span,
        )
    }

    /// The position and type of a record's field. If it has none of this name, that is reported.
    pub fn find_field(&mut self, base: &Expr, name: &'a Name) -> Option<(usize, Type)> {
        let found = match &base.ty {
            Type::Record(id) => {
                self.fields.get(&(*id, name.text.as_str())).map(|&at| (Symbol::Field(*id, at), at))
            }
            Type::Unnamed(fields) => {
                fields.iter().position(|(field, _)| *field == name.text).map(|at| {
                    self.index.members.push(fields[at].clone());
                    (Symbol::Member(self.index.members.len() - 1), at)
                })
            }
            _ => None,
        };
        let Some((symbol, at)) = found else {
            self.no_such_field(base, name);
            return None;
        };
        self.mention(name.span, symbol);
        let ty = match symbol {
            Symbol::Field(id, _) if self.demand(symbol, name.span) => {
                self.script[self.script.field_values[id.0 as usize][at].var].ty.clone()
            }
            Symbol::Member(member) => self.index.members[member].1.clone(),
            _ => return None,
        };
        Some((at, ty))
    }

    fn no_such_field(&mut self, base: &Expr, name: &Name) {
        let (text, field, span) = (self.quote(base.span), &name.text, base.span.to(name.span));
        let error = Diagnostic::error(
            "unknown-field",
            format!("{} has no field `{field}`", self.a(&base.ty)),
        );
        let function = builtin_named(function_counterpart(field).unwrap_or(field));
        let error = match (&base.ty, function) {
            (Type::Unknown, _) => return,
            (ty, _) if ty.is_tuple() => error.label(name.span, "").help(self.how_to_unpack(base)),
            (Type::Record(_) | Type::Unnamed(_), _) => {
                let (owner, fields) = (
                    format!("`{}`", self.script.types.type_name(&base.ty)),
                    self.fields_of(&base.ty),
                );
                return self.unknown_part("unknown-field", &owner, "field", name, fields);
            }
            (Type::Optional(inner), _)
                if matches!(**inner, Type::Record(_) | Type::Unnamed(_) | Type::Date) =>
            {
                self.offer(name.span, |this| this.fields_of(inner));
                let dot = Span { start: base.span.end, end: name.span.start, ..span };
                Diagnostic::error(
                    "may-be-none",
                    format!("`{text}` may be `none`, which has no field `{field}`"),
                )
                .label(base.span, format!("this is {}", self.a(&base.ty)))
                .help(format!("write `{text}?.{field}`, or test it first with `{text} is some(x)`"))
                .fix(dot, "?.")
            }
            (_, Some(function)) if function.arity.contains(&1) => {
                let call = format!("{}({})", function.name, self.loaded.sources.text(base.span));
                error
                    .label(name.span, "")
                    .help(format!("write `{}({text})`", function.name))
                    .fix(span, call)
            }
            (Type::Date, _) => {
                error.label(name.span, "").help("make another with `date(year, month, day)`")
            }
            (Type::Enum(id), _) => {
                let variants = &self.script.types[*id].variants;
                let owner = variants
                    .iter()
                    .find(|variant| variant.fields.iter().any(|other| other.name == *field));
                error.label(name.span, "").help(match owner {
                    Some(variant) => format!(
                        "a pattern gives a variant's fields: `{text} is {}({field}: x)`",
                        variant.name
                    ),
                    None => "give the variants values in a `table`".into(),
                })
            }
            (Type::List(_) | Type::Set(_), _) => error
                .label(name.span, "")
                .help(format!("for each item's field, write `[x.{field} for x in {text}]`")),
            (Type::Map(..), _) => {
                error.label(name.span, "").help(format!("look a key up with `{text}[\"{field}\"]`"))
            }
            _ => error.label(name.span, "").help("only a record has fields"),
        };
        self.report(error);
    }

    fn index(&mut self, base: &'a ast::Expr, index: &'a ast::Expr, span: Span) -> Expr {
        let base = self.base(base);
        let role = Role::Part("an index");
        let (index, ty) = match (&base.ty, as_range(index)) {
            (Type::List(_) | Type::Text | Type::Unknown, Some(range)) => {
                let (range, ty) = (self.range_of(range, &Type::Int, role), base.ty.clone());
                return typed(ExprKind::Slice(Box::new(base), range), ty, span);
            }
            (Type::List(_), None) => self.list_index(&base, index),
            (Type::Text, None) => (self.expect(index, &Type::Int, role), Type::Text),
            (Type::Map(key, value), None) => {
                (self.expect(index, key, Role::Part("this map's key")), (**value).clone())
            }
            (_, range) => {
                match range {
                    Some(range) => drop(self.range_of(range, &Type::Unknown, role)),
                    None => drop(self.infer(index)),
                }
                self.not_indexable(&base);
                return invalid(span);
            }
        };
        typed(ExprKind::Index(Box::new(base), Box::new(index)), ty, span)
    }

    fn not_indexable(&mut self, base: &Expr) {
        let text = self.quote(base.span);
        let help = match base.ty {
            Type::Unknown => return,
            Type::Optional(_) => {
                format!("say what `none` should give, as in `({text} ?? [])[...]`")
            }
            Type::Set(_) => {
                format!("test a member with `x in {text}`, or write `list({text})[...]`")
            }
            Type::Map(..) => format!(
                "a map is looked up by one key; for several, write `[k: v for k, v in {text} where ...]`"
            ),
            _ if base.ty.is_tuple() => self.how_to_unpack(base),
            Type::Record(_) | Type::Unnamed(_) => format!("name a field, as in `{text}.name`"),
            _ => "only a list, a map or a text can be indexed".into(),
        };
        let message = format!("{} cannot be indexed like this", self.a(&base.ty));
        self.report(Diagnostic::error("not-indexable", message).label(base.span, "").help(help));
    }

    fn read(&mut self, value: &'a ast::Expr, ty: &'a ast::Type, span: Span) -> Expr {
        let mut text = self.base(value);
        let shape = self.shape(ty);
        let target = shape.ty();
        if matches!((&text.ty, &target), (Type::Int | Type::Number, Type::Int | Type::Number)) {
            let error = Diagnostic::error(
                "type-mismatch",
                format!("`as` reads a Text, but this is {}", self.a(&text.ty)),
            )
            .label(text.span, "")
            .help(
                "an Int widens to a Number by itself; the way back is `floor`, `ceil` or `round`",
            );
            return self.fail(span, error);
        }
        self.require(&mut text, &Type::Text, Role::Taken("as"));
        self.check_readable(&target, ty.span);
        if !self.demand_type(&target, ty.span) {
            return invalid(span);
        }
        typed(ExprKind::Read(Box::new(text), shape), target, span)
    }
}
