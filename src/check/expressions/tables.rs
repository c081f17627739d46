//! The rows of a `table` or a `match`.

use super::fit::Role;
use super::infer::typed;
use super::patterns::broken_pattern;
use crate::check::checker::{Checker, counted};
use crate::check::tree::{Expr, ExprKind, FunctionId, Match, Row, RowId, RowInfo};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast;
use crate::types::Type;

impl<'a> Checker<'a> {
    /// The subjects of a `match`, and the span of its header.
    pub fn subjects(&mut self, subjects: &'a [ast::Expr], whole: Span) -> (Vec<Expr>, Span) {
        let header = Span { end: subjects.last().map_or(whole.end, |last| last.span.end), ..whole };
        (subjects.iter().map(|subject| self.value(subject)).collect(), header)
    }

    pub fn match_value(
        &mut self,
        subjects: Vec<Expr>,
        rows: &'a [ast::Row<ast::Expr>],
        span: Span,
        table: Option<FunctionId>,
        wanted: Option<(&Type, Role<'_>)>,
    ) -> Expr {
        let mut rows = self.rows(&subjects, rows, table, |this, body| match wanted {
            Some((ty, role)) => this.expect(body, ty, role),
            None => this.infer(body),
        });
        if rows.is_empty() && wanted.is_none() {
            let error = Diagnostic::error("no-rows", "this has no rows, so it has no value")
                .label(span, "");
            return self.fail(span, error.help("add a row, such as `_ => 0`"));
        }
        let ty = match wanted {
            Some((ty, _)) => ty.clone(),
            None => self.unify(
                &mut rows.iter_mut().map(|row| &mut row.body).collect::<Vec<_>>(),
                "the rows' values",
            ),
        };
        typed(ExprKind::Match(Box::new(Match { subjects, rows, span })), ty, span)
    }

    pub fn rows<Written, Body>(
        &mut self,
        subjects: &[Expr],
        rows: &'a [ast::Row<Written>],
        table: Option<FunctionId>,
        mut body: impl FnMut(&mut Self, &'a Written) -> Body,
    ) -> Vec<Row<Body>> {
        let mut check = |this: &mut Self, position: usize, row: &'a ast::Row<Written>| {
            let patterns_span = row
                .patterns
                .iter()
                .map(|pattern| pattern.span)
                .reduce(Span::to)
                .unwrap_or(row.span);
            let span =
                row.guard.as_ref().map_or(patterns_span, |guard| patterns_span.to(guard.span));
            let id = RowId(this.script.rows.len() as u32);
            this.script.rows.push(RowInfo { table, span, position });
            let patterns = if row.patterns.len() == subjects.len() {
                row.patterns
                    .iter()
                    .zip(subjects)
                    .map(|(pattern, subject)| this.pattern(pattern, &subject.ty))
                    .collect()
            } else {
                this.report_pattern_count(&row.patterns, subjects.len(), patterns_span);
                subjects.iter().map(|_| broken_pattern(patterns_span)).collect()
            };
            let guard = row.guard.as_ref().map(|guard| this.condition(guard));
            Row { id, patterns, guard, body: body(this, &row.body) }
        };
        rows.iter()
            .enumerate()
            .map(|(position, row)| self.scoped(|this| check(this, position, row)))
            .collect()
    }

    fn report_pattern_count(&mut self, patterns: &'a [ast::Pattern], wanted: usize, span: Span) {
        for pattern in patterns {
            self.pattern(pattern, &Type::Unknown);
        }
        let help = match patterns.len() < wanted {
            true => "write `_` for each value that does not matter",
            false => "part the alternatives for one value with `|`",
        };
        let message = format!(
            "each row needs {}, and this has {}",
            counted(wanted, "pattern"),
            patterns.len()
        );
        self.report(Diagnostic::error("pattern-count", message).label(span, "").help(help));
    }
}
