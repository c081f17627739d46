//! Ranges, which are no values and stand only in certain places.

use super::fit::Role;
use super::infer::unbracketed;
use crate::check::checker::{Checker, invalid};
use crate::check::tree::{Expr, Range};
use crate::source::Diagnostic;
use crate::syntax::ast;
use crate::types::Type;

pub fn as_range(expr: &ast::Expr) -> Option<&ast::Range> {
    match &unbracketed(expr).kind {
        ast::ExprKind::Range(range) => Some(range),
        _ => None,
    }
}

impl<'a> Checker<'a> {
    pub fn misplaced_range(&mut self, range: &'a ast::Range) -> Expr {
        let mut has_text = false;
        for end in range.start.iter().chain(&range.end) {
            has_text |= self.infer(end).ty == Type::Text;
        }
        let (span, text) = (range.span, self.quote(range.span));
        let error = Diagnostic::error("range-as-value", "a range is not a value")
            .label(span, "a range stands as a source, slice, pattern, bound or clamp, after `in`, or in a built-in");
        let error = match range.start.is_some() && range.end.is_some() {
            true if has_text => error.help("a range is of numbers; `+` joins two texts"),
            true => error
                .help(format!("write `list({text})`"))
                .fix(span, format!("list({})", self.loaded.sources.text(span))),
            false => {
                error.help("a range's end touches its `..`, or the `..` has a space on both sides")
            }
        };
        self.fail(span, error)
    }

    /// The range that `what` needs. If something else is written, that is reported.
    pub fn want_range(
        &mut self,
        expr: &'a ast::Expr,
        what: &str,
        example: &str,
    ) -> Option<&'a ast::Range> {
        let range = as_range(expr);
        if range.is_none() && self.infer(expr).ty != Type::Unknown {
            self.report(
                Diagnostic::error("range-needed", format!("{what} needs a range"))
                    .label(expr.span, "")
                    .help(format!("write it like `{example}`")),
            );
        }
        range
    }

    /// A range whose ends must have this type.
    pub fn range_of(&mut self, range: &'a ast::Range, ty: &Type, role: Role<'_>) -> Range {
        let mut end = |end: &'a Option<ast::Expr>| {
            end.as_ref().map(|end| Box::new(self.expect(end, ty, role)))
        };
        Range {
            low: end(&range.start),
            high: end(&range.end),
            excludes_high: range.exclusive,
            span: range.span,
        }
    }

    /// A range of Ints to count through, which needs a start.
    pub fn counting_range(&mut self, range: &'a ast::Range, what: &str) -> Range {
        let mut range = self.range_of(range, &Type::Int, Role::Part(what));
        if range.low.is_none() {
            self.report(
                Diagnostic::error("open-range", "this range has no start to count from")
                    .label(range.span, "")
                    .help(format!("write one, as in `0{}`", self.quote(range.span))),
            );
            range.low = Some(Box::new(invalid(range.span)));
        }
        range
    }

    /// A range whose ends, like the `others`, are Ints if all of them are, and else Numbers.
    pub fn numeric_range(
        &mut self,
        range: &'a ast::Range,
        others: &mut [&mut Expr],
    ) -> (Range, Type) {
        let role = Role::Part("a range's end");
        let mut end =
            |end: &'a Option<ast::Expr>| end.as_ref().map(|end| Box::new(self.numeric(end, role)));
        let (mut low, mut high) = (end(&range.start), end(&range.end));
        let mut all: Vec<&mut Expr> =
            low.iter_mut().chain(&mut high).map(|end| &mut **end).collect();
        all.extend(others.iter_mut().map(|other| &mut **other));
        let is_known = all.iter().all(|number| number.ty != Type::Unknown);
        let ty = self.unify(&mut all, "a range's ends");
        let range = Range { low, high, excludes_high: range.exclusive, span: range.span };
        (range, if is_known { ty } else { Type::Unknown })
    }
}
