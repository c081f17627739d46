//! Reports the gaps in each `table` and `match`, and the rows that can never win.

use super::Report;
use super::coverage::{Cell, Reader, TableRow, cover};
use crate::check::tree::{Effect, EffectKind, Expr, ExprKind, Match, Node, Pattern, Script};
use crate::source::{Diagnostic, Span};
use crate::types::{Shape, Type};

/// Steps of search for the whole script: a fraction of a second. Only tables built to be hard,
/// with dozens of columns, come near it.
const SHARED_BUDGET: usize = 10_000_000;

/// What each pattern adds, so that a table is never refused for its length alone.
const BUDGET_PER_PATTERN: usize = 100;

pub(super) fn check(script: &Script, report: &mut Report) {
    let mut gaps = Gaps { script, report, budget: SHARED_BUDGET };
    for root in super::roots(script) {
        root.walk(&mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Match(table), .. }) => gaps.table(table),
            Node::Expr(Expr {
                kind: ExprKind::Unpack { value, pattern, must_fit: true }, ..
            }) => gaps.binding(value, pattern),
            Node::Effect(Effect { kind: EffectKind::Match(table), .. }) => gaps.table(table),
            _ => {}
        });
    }
}

struct Gaps<'a, 'r> {
    script: &'a Script,
    report: &'a mut Report<'r>,
    budget: usize,
}

impl Gaps<'_, '_> {
    fn table<Body>(&mut self, table: &Match<Body>) {
        let script = self.script;
        let shapes: Vec<Shape> = table.subjects.iter().map(|it| self.declared(it)).collect();
        let Some(rows) = self.rows(table, &shapes) else { return };
        let name = table.rows.first().and_then(|row| script[row.id].table);
        let title = name.map_or("this `match`".into(), |id| format!("`{}`", script[id].name));
        let catch_all = format!("`{} => …`", vec!["_"; shapes.len()].join(", "));
        let takes_all = |row: &TableRow| row.cells.iter().all(|cell| matches!(cell, Cell::Any));

        self.budget += BUDGET_PER_PATTERN * (rows.len() + 1) * (shapes.len() + 1);
        let Some(coverage) = cover(&script.types, &shapes, &rows, &mut self.budget) else {
            if !rows.iter().any(|row| takes_all(row) && !row.guarded) {
                self.report.add(too_hard(&title, table.span, &catch_all));
            }
            return;
        };
        if let Some(gap) = coverage.gap {
            let gap = gap.join(", ");
            let mut error =
                Diagnostic::error("uncovered-value", format!("{title} has no row for `{gap}`"))
                    .label(table.span, "every value needs a row")
                    .help(format!("add `{gap} => …`, or end with {catch_all}"));
            if table.rows.iter().any(|row| row.guard.is_some()) {
                error = error
                    .note("a row with an `if` does not count, since its condition may be false");
            }
            self.report.add(error);
        }
        if coverage.can_win.iter().all(|&can_win| can_win) {
            return;
        }

        // A last resort for what the bounds keep out does no harm, and a param may widen them.
        let plain: Vec<Shape> = shapes.iter().map(|shape| Shape::of(&shape.ty())).collect();
        let unbounded = cover(&script.types, &plain, &rows, &mut self.budget);
        for (index, row) in rows.iter().enumerate().filter(|(index, _)| !coverage.can_win[*index]) {
            let reason = match unbounded.as_ref().map(|it| it.can_win[index]) {
                Some(false) if index > 0 => "the rows above take every value that it fits",
                Some(false) => "no value fits it",
                _ if takes_all(row) => continue,
                _ => "what is left for it lies outside the declared bounds",
            };
            self.report.add(
                Diagnostic::warning("dead-row", "this row can never win")
                    .label(script[table.rows[index].id].span, reason)
                    .help("the first row that fits wins: move this one up, or take it out"),
            );
        }
    }

    /// The pattern of a `let`, which has no other row to fall back on.
    fn binding(&mut self, value: &Expr, pattern: &Pattern) {
        let (types, shapes) = (&self.script.types, [self.declared(value)]);
        let mut reader = Reader { types, unsure: false };
        let Some(cell) = reader.cell(pattern, &shapes[0]) else { return };
        let rows = [TableRow { cells: vec![cell], guarded: reader.unsure }];
        self.budget += BUDGET_PER_PATTERN * pattern.span.range().len();
        let example = match cover(types, &shapes, &rows, &mut self.budget).map(|it| it.gap) {
            Some(None) => return,
            Some(Some(gap)) => format!("it does not fit `{}`", gap.join(", ")),
            None => "it has too many cases to check".into(),
        };
        let (value, written) = (self.report.quote(value.span), self.report.quote(pattern.span));
        self.report.add(Diagnostic::error("uncovered-value", "the pattern of a `let` must always fit")
.label(pattern.span, example)
.help(format!("test it with `{value} is {written}`, or use `match`; a list whose type gives its length, like `[Int; 2]`, needs no test")));
    }

    /// None if an earlier error has damaged the table.
    fn rows<Body>(&self, table: &Match<Body>, shapes: &[Shape]) -> Option<Vec<TableRow>> {
        shapes.iter().all(|shape| *shape != Shape::Unknown).then_some(())?;
        let rows = table.rows.iter().map(|row| {
            (row.patterns.len() == shapes.len()).then_some(())?;
            let mut reader = Reader { types: &self.script.types, unsure: false };
            let cells = row.patterns.iter().zip(shapes).map(|(it, shape)| reader.cell(it, shape));
            let cells = cells.collect::<Option<_>>()?;
            Some(TableRow { cells, guarded: row.guard.is_some() || reader.unsure })
        });
        rows.collect()
    }

    /// A subject's type, with the bounds of the declaration that it names, if it names one.
    fn declared(&self, subject: &Expr) -> Shape {
        let shape = match &subject.kind {
            ExprKind::Var(var) => Some(self.script[*var].shape.clone()),
            ExprKind::Call(function, _) => Some(self.script[*function].returns.clone()),
            ExprKind::Field(record, index) => match self.declared(record) {
                Shape::Record(id) => {
                    self.script.types[id].fields.get(*index).map(|it| it.shape.clone())
                }
                Shape::Unnamed(fields) => fields.get(*index).map(|(_, shape)| shape.clone()),
                _ => None,
            },
            ExprKind::Index(list, index) if matches!(list.ty, Type::List(_)) => {
                self.declared(list).indexed_by(&index.ty).cloned()
            }
            ExprKind::Record(items) if subject.ty.is_tuple() => {
                Some(Shape::tuple(items.iter().map(|(_, item)| self.declared(item))))
            }
            _ => None,
        };
        let agrees = |shape: &Shape| subject.ty != Type::Unknown && shape.ty() == subject.ty;
        shape.filter(agrees).unwrap_or_else(|| Shape::of(&subject.ty))
    }
}

fn too_hard(title: &str, span: Span, catch_all: &str) -> Diagnostic {
    Diagnostic::error("table-too-complex", format!("{title} has too many cases to check for gaps"))
        .label(span, "its rows overlap in too many ways")
        .help(format!("end it with {catch_all}, or split it into smaller tables"))
}
