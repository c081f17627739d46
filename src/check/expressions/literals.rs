//! Numbers, texts, lists, maps and unnamed records as they are written.

use super::infer::typed;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Builtin, Expr, ExprKind, TextPart};
use crate::number::{Number, int};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::{Format, Padding, Type, Value};

/// A double keeps this many digits of any decimal.
const SURE_DIGITS: usize = f64::DIGITS as usize;

/// The digits of a literal from the first to the last that is not 0.
fn significant(literal: &str) -> String {
    let mantissa = literal.split(['e', 'E']).next().unwrap_or_default();
    mantissa.replace(['-', '.'], "").trim_matches('0').into()
}

impl<'a> Checker<'a> {
    /// A literal, perhaps with a `-` before it.
    pub fn number(&mut self, digits: &str, span: Span) -> Expr {
        let is_fraction = digits.contains('.') || digits.contains("e-") || digits.contains("E-");
        let (message, help) = if is_fraction {
            if let Some(number) = Number::parse(digits) {
                self.warn_if_rounded(digits, number, span);
                return typed(ExprKind::Constant(Value::Number(number)), Type::Number, span);
            }
            ("this is too large for a Number", "the greatest is about 1.8e308")
        } else {
            if let Some(int) = digits.parse().ok().or_else(|| int::parse(digits)) {
                return typed(ExprKind::Constant(Value::Int(int)), Type::Int, span);
            }
            (
                "this is too large for an Int",
                "the greatest is 9223372036854775807; write a Number with a point, like `1.0e30`",
            )
        };
        self.fail(span, Diagnostic::error("number-too-large", message).label(span, "").help(help))
    }

    fn warn_if_rounded(&mut self, digits: &str, number: Number, span: Span) {
        let double = number.to_f64();
        // Whoever writes `2.5e30` expects a double, and only lost digits would be a surprise.
        let is_expected = digits.contains(['e', 'E'])
            && significant(digits) == significant(&format!("{double:e}"));
        if number.as_fraction().is_some() || is_expected {
            return;
        }
        let shorter = Number::parse(&format!("{double:.*e}", SURE_DIGITS - 1));
        let help = match shorter.filter(|it| it.as_fraction().is_some()) {
            Some(exact) if exact.as_int().is_some() => format!("write `{exact}.0`, which is exact"),
            Some(exact) => format!("write `{exact}`, which is exact"),
            None => format!(
                "if a double will do, write `{double:.*e}`",
                significant(&format!("{double:e}")).len().max(2) - 1
            ),
        };
        self.report(
            Diagnostic::warning("inexact-number", "this has too many digits to be an exact Number")
                .label(span, "it is rounded to a double, as is all that is worked out from it")
                .help(help),
        );
    }

    pub fn text(&mut self, parts: &'a [ast::TextPart], span: Span) -> Expr {
        let kind = match parts {
            [] => ExprKind::Constant(Value::Text(String::new())),
            [ast::TextPart::Literal(text)] => ExprKind::Constant(Value::Text(text.clone())),
            _ => ExprKind::Text(parts.iter().map(|part| self.text_part(part)).collect()),
        };
        typed(kind, Type::Text, span)
    }

    /// `{xs:;}` is `join(xs, ";")`.
    fn joined(&mut self, items: Expr, separator: &str, format: Span) -> Expr {
        let span = items.span;
        let items = match items.ty.clone() {
            Type::List(_) => items,
            Type::Set(member) => {
                typed(ExprKind::Builtin(Builtin::List, vec![items]), Type::List(member), span)
            }
            Type::Unknown => return items,
            other => {
                self.report_no_list(&other, format);
                return items;
            }
        };
        let separator =
            typed(ExprKind::Constant(Value::Text(separator.into())), Type::Text, format);
        typed(ExprKind::Builtin(Builtin::Join, vec![items, separator]), Type::Text, span)
    }

    fn text_part(&mut self, part: &'a ast::TextPart) -> TextPart {
        let (value, format) = match part {
            ast::TextPart::Literal(text) => return TextPart::Literal(text.clone()),
            ast::TextPart::Hole { value, format, .. } => (self.value(value), format),
        };
        let Some(format) = format else { return TextPart::Hole(value, Format::default()) };
        if let Some(separator) = &format.separator {
            return TextPart::Hole(self.joined(value, separator, format.span), Format::default());
        }
        let needs_number =
            format.places.is_some() || matches!(format.padding, Some((ast::Padding::Zeros, _)));
        if needs_number && !matches!(value.ty, Type::Int | Type::Number | Type::Unknown) {
            let help = match value.ty.present() {
                Type::Int | Type::Number => "say what `none` should show, as in `{x ?? 0:.2}`",
                _ => "pad other values with spaces: `{x:<9}` or `{x:>9}`",
            };
            self.report(
                Diagnostic::error(
                    "bad-format",
                    format!("this format is for a number, not {}", self.a(&value.ty)),
                )
                .label(format.span, "")
                .help(help),
            );
        }
        let padding = format.padding.map(|(padding, width)| {
            let padding = match padding {
                ast::Padding::Zeros => Padding::Zeros,
                ast::Padding::AlignLeft => Padding::SpacesAfter,
                ast::Padding::AlignRight => Padding::SpacesBefore,
            };
            (padding, width as usize)
        });
        TextPart::Hole(
            value,
            Format { places: format.places.map(|places| places as usize), padding },
        )
    }

    /// An expression that makes a new type, unless that is too large.
    pub fn built(&mut self, kind: ExprKind, ty: Type, span: Span) -> Expr {
        if self.measure(&ty, span) { typed(kind, ty, span) } else { invalid(span) }
    }

    pub fn list(&mut self, items: &'a [ast::Expr], span: Span) -> Expr {
        if items.is_empty() {
            return typed(
                ExprKind::Constant(Value::List(Vec::new())),
                Type::list(Type::Unknown),
                span,
            );
        }
        let mut items: Vec<Expr> = items.iter().map(|item| self.infer(item)).collect();
        let item = self.unify(&mut items.iter_mut().collect::<Vec<_>>(), "the items of a list");
        self.built(ExprKind::Items(items), Type::list(item), span)
    }

    pub fn map(&mut self, entries: &'a [(ast::Expr, ast::Expr)], span: Span) -> Expr {
        let mut entries: Vec<(Expr, Expr)> =
            entries.iter().map(|(key, value)| (self.infer(key), self.infer(value))).collect();
        let (mut keys, mut values): (Vec<&mut Expr>, Vec<&mut Expr>) =
            entries.iter_mut().map(|(key, value)| (key, value)).unzip();
        let ty = Type::map(
            self.unify(&mut keys, "the keys of a map"),
            self.unify(&mut values, "the values of a map"),
        );
        self.built(ExprKind::Entries(entries), ty, span)
    }

    pub fn unnamed_record(&mut self, fields: &'a [(ast::Name, ast::Expr)], span: Span) -> Expr {
        self.check_distinct(fields.iter().map(|(name, _)| name));
        let values: Vec<(usize, Expr)> =
            fields.iter().map(|(_, value)| self.infer(value)).enumerate().collect();
        let types = fields
            .iter()
            .zip(&values)
            .map(|((name, _), (_, value))| (name.text.clone(), value.ty.clone()));
        let ty = Type::Unnamed(types.collect());
        self.built(ExprKind::Record(values), ty, span)
    }

    pub fn comprehension(&mut self, written: &'a ast::Comprehension, span: Span) -> Expr {
        let query = Box::new(self.query(&written.query));
        let key = written.key.as_ref().map(|key| Box::new(self.infer(key)));
        let item = Box::new(self.infer(&written.item));
        match key {
            Some(key) => {
                let ty = Type::map(key.ty.clone(), item.ty.clone());
                self.built(ExprKind::MapComprehension(query, key, item), ty, span)
            }
            None => {
                let ty = Type::list(item.ty.clone());
                self.built(ExprKind::Comprehension(query, item), ty, span)
            }
        }
    }
}
