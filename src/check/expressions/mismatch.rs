//! The words for a value of the wrong type, and what to write instead.

use super::fit::{Misfit, Role};
use super::join::{agree, same_names};
use crate::check::checker::Checker;
use crate::check::tree::{Arithmetic, Expr, ExprKind};
use crate::source::{Diagnostic, closest};
use crate::types::{Piece, Type, Value};

/// Follows the advice to round.
pub fn or_a_number(name: &str) -> String {
    format!("; or make `{name}` a Number")
}

impl Checker<'_> {
    pub fn report_misfit(&mut self, misfit: &Misfit, target: &Type, role: Role<'_>) {
        let Misfit { found, wanted } = misfit;
        let (needed, has) = (self.a(target), self.a(&found.ty));
        let claim = match role {
            Role::Name(name) => format!("`{name}` is {needed}"),
            Role::Returned(name) => format!("`{name}` returns {needed}"),
            Role::Taken(name) => format!("`{name}` takes {needed}"),
            Role::Part(phrase) => format!("{phrase} must be {needed}"),
            Role::Like(phrase) => format!("{phrase} need one type, {needed}"),
        };
        let is_whole = wanted.present() == target.present();
        let message = format!("{claim}, but this{} is {has}", if is_whole { "" } else { " part" });
        let error = Diagnostic::error("type-mismatch", message);
        let mut error =
            self.with_remedy(error, found, wanted, format!("{} is needed here", self.a(wanted)));
        // Only a type that the script declares is the script's to change.
        if let (Role::Name(name) | Role::Returned(name), Some(help)) = (role, &mut error.help)
            && (&found.ty, target) == (&Type::Number, &Type::Int)
        {
            *help = help.clone().then(or_a_number(name));
        }
        self.report(error);
    }

    pub fn report_disagreement(&mut self, found: &Expr, other: &Expr, what: &str) {
        let (has, needed) = (self.a(&found.ty), self.a(&other.ty));
        let error = Diagnostic::error(
            "type-mismatch",
            format!("{what} need one type, but these are {needed} and {has}"),
        );
        let mut error = self.with_remedy(error, found, &other.ty, format!("this is {has}"));
        if error.help.is_none() {
            error.help = Some(format!("make both {needed}, or both {has}").into());
        }
        self.report(error.label(other.span, format!("this is {needed}")));
    }

    /// The label and help for a Number that stands where an Int must.
    pub fn how_to_round(&self, found: &Expr) -> (String, String) {
        let text = self.quote(found.span);
        let divides = matches!(&found.kind, ExprKind::Chain(_, links) if links.iter().any(|link| link.operator == Arithmetic::Divide));
        match divides {
            true if text.matches('/').count() == 1 && !text.contains('.') => (
                "`/` gives a Number".into(),
                format!("write `{}`, or `round({text})`", text.replace('/', "//")),
            ),
            true => (
                "`/` gives a Number".into(),
                format!("write `floor({text})`, or `round` or `ceil`"),
            ),
            false => (
                "this may have a fraction".into(),
                format!("write `floor({text})`, or `round` or `ceil`"),
            ),
        }
    }

    /// Labels a value that is not of the `wanted` type, and says how to make it one.
    pub fn with_remedy(
        &self,
        error: Diagnostic,
        found: &Expr,
        wanted: &Type,
        label: String,
    ) -> Diagnostic {
        let (text, span) = (self.quote(found.span), found.span);
        let whole = self.loaded.sources.text(span);
        let rewritten = |error: Diagnostic, before: &str, after: &str| {
            error
                .help(format!("write `{before}{text}{after}`"))
                .fix(span, format!("{before}{whole}{after}"))
        };
        if let (Type::Number, Type::Int) = (&found.ty, wanted) {
            let (label, help) = self.how_to_round(found);
            return error.label(span, label).help(help);
        }
        let error = error.label(span, label);
        let help = match (&found.ty, wanted.present()) {
            (Type::Optional(inner), _) if **inner == Type::Unknown => {
                format!(
                    "only a type with `?` may be `none`, as in `{}?`",
                    self.script.types.type_name(wanted)
                )
            }
            (Type::Optional(_), Type::Bool) if found.ty.present() != &Type::Bool => {
                format!("write `{text} != none`")
            }
            (Type::Optional(_), _) if !wanted.is_optional() => {
                format!(
                    "say what `none` should give, as in `{text} ?? ...`, or test it with `{text} is some(x)`"
                )
            }
            (Type::List(a), Type::Set(b)) if agree(a, b) => return rewritten(error, "set(", ")"),
            (Type::Set(a), Type::List(b)) if agree(a, b) => return rewritten(error, "list(", ")"),
            (item, Type::List(b) | Type::Set(b)) if agree(item, b) => {
                return rewritten(error, "[", "]");
            }
            (Type::List(a) | Type::Set(a), Type::List(b) | Type::Set(b))
                if super::join::join(a, b).as_ref() == Some(b) =>
            {
                format!("only a literal's items widen; write `[x for x in {text}]`")
            }
            (has, needs) if let (Some(a), Some(b)) = (has.tuple_items(), needs.tuple_items()) => match a.len() == b.len() {
true => "take it apart with a pattern, and make a tuple of the parts: only a literal's items widen".into(),
false => format!("write {} items, not {}", b.len(), a.len()),
},
(Type::List(_), needs) if needs.is_tuple() => "a tuple is written in round brackets, as in `(1, 2)`".into(),
(has, Type::List(_) | Type::Set(_)) if has.is_tuple() => "a list is written in square brackets, as in `[1, 2]`".into(),
(has, Type::Int | Type::Number) if has.is_tuple() => self.how_to_unpack(found),
(Type::Unnamed(a), Type::Unnamed(b)) if !same_names(a, b) => {
                "unnamed records agree only if their fields have the same names in the same order"
                    .into()
            }
            (Type::Unnamed(_), Type::Record(id)) => {
                format!("write `{}(...)`", self.script.types[*id].name)
            }
            (Type::Text, Type::Enum(id)) => {
                let named = &self.script.types[*id];
                let ExprKind::Constant(Value::Text(written)) = &found.kind else {
                    return error.help(format!("read it with `{text} as {}`", named.name));
                };
                let spelt = [Piece::Literal(written.clone())];
                let exact = named.variants.iter().find(|variant| {
                    variant.name == *written
                        || variant.spellings.iter().any(|spelling| spelling.pieces == spelt)
                });
                let names = named.variants.iter().map(|variant| variant.name.as_str());
                match exact.map(|variant| variant.name.as_str()).or_else(|| closest(written, names))
                {
                    Some(variant) => return error.did_you_mean(span, variant),
                    None => "write a variant by its name, without quotes".into(),
                }
            }
            (Type::Text, Type::Int | Type::Number)
                if matches!(found.kind, ExprKind::Constant(_)) =>
            {
                "write a number, without quotes".into()
            }
            (Type::Text, Type::Int | Type::Number) => {
                format!(
                    "read it with `{text} as {}`",
                    self.script.types.type_name(wanted.present())
                )
            }
            (_, Type::Text) => format!("a hole makes a text of it: `\"{{{text}}}\"`"),
            (Type::Int | Type::Number, Type::Bool) => format!("compare it, as in `{text} != 0`"),
            (Type::List(_) | Type::Set(_) | Type::Map(..) | Type::Text, Type::Bool) => {
                format!("write `len({text}) > 0`")
            }
(Type::Int, Type::Date) => "a date is made like `date(2024, 3, 31)`".into(),
(Type::Bool, Type::Int | Type::Number) => format!("write `if {text} then 1 else 0`"),
            (Type::Enum(_), Type::Int) => {
                format!("write `ordinal({text})`, or give the variants values in a `table`")
            }
            (Type::List(item) | Type::Set(item), wanted) if agree(item, wanted) => {
                format!("take one item, as in `first({text})`")
            }
            _ => return error,
        };
        error.help(help)
    }
}
