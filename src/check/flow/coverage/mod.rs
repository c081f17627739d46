//! Finds which rows of a table can win, and a value that none covers.
//!
//! The search splits the first column into classes of values, keeps for each class the rows that
//! fit it, and goes on with the other columns. In the worst case that takes exponential time, as
//! any method must, so it runs on a budget.

mod cell;
mod class;

use std::collections::BTreeSet;

pub(super) use cell::{Cell, Reader};
use class::Classes;

use crate::types::{Shape, Types};

pub(super) struct TableRow {
    pub cells: Vec<Cell>,
    /// It may pass over a value that its cells fit.
    pub guarded: bool,
}

pub(super) struct Coverage {
    /// By row.
    pub can_win: Vec<bool>,
    /// One pattern for each column.
    pub gap: Option<Vec<String>>,
}

/// None if the budget runs out.
pub(super) fn cover(
    types: &Types,
    shapes: &[Shape],
    rows: &[TableRow],
    budget: &mut usize,
) -> Option<Coverage> {
    let can_win = vec![false; rows.len()];
    let mut search = Search { types, rows, budget, can_win, found_gap: false };
    let columns: Vec<Column> =
        shapes.iter().rev().map(|shape| Column { shape, is_subject: true }).collect();
    let lines = rows
        .iter()
        .enumerate()
        .map(|(row, it)| Line { row, cells: it.cells.iter().rev().collect() });
    let gap = search.explore(&columns, lines.collect()).ok()?;
    Some(Coverage { can_win: search.can_win, gap: gap.map(|gap| gap.into_iter().rev().collect()) })
}

#[derive(Clone, Copy)]
struct Column<'a> {
    shape: &'a Shape,
    /// A gap names a value for each subject, but only `_` for a part that makes no difference.
    is_subject: bool,
}

/// What is left of a row. Columns and cells are stacks: the next to be split is the last.
#[derive(Clone)]
struct Line<'a> {
    row: usize,
    cells: Vec<&'a Cell>,
}

/// A cell of the column being split, which has no alternatives, and the index of its line.
type Head<'a> = (&'a Cell, usize);

struct OutOfBudget;

/// A stack of patterns, one for each column, that no row covers.
type Gap = Option<Vec<String>>;

struct Search<'a> {
    types: &'a Types,
    rows: &'a [TableRow],
    budget: &'a mut usize,
    can_win: Vec<bool>,
    found_gap: bool,
}

impl<'a> Search<'a> {
    fn spend(&mut self, work: usize) -> Result<(), OutOfBudget> {
        *self.budget = self.budget.saturating_sub(work);
        if *self.budget == 0 { Err(OutOfBudget) } else { Ok(()) }
    }

    /// Whether no value gets past this line.
    fn closes(&self, line: &Line) -> bool {
        !self.rows[line.row].guarded && line.cells.iter().all(|cell| matches!(cell, Cell::Any))
    }

    fn explore(
        &mut self,
        columns: &[Column<'a>],
        mut lines: Vec<Line<'a>>,
    ) -> Result<Gap, OutOfBudget> {
        self.spend((lines.len() + 1) * (columns.len() + 1))?;
        let closing = lines.iter().position(|line| self.closes(line));
        if let Some(last) = closing {
            lines.truncate(last + 1);
        }
        let nothing_new = lines.iter().all(|line| self.can_win[line.row]);
        if nothing_new && (closing.is_some() || self.found_gap) {
            return Ok(None);
        }
        match columns.split_last() {
            Some((column, rest)) if closing != Some(0) => {
                super::with_stack(|| self.split(*column, rest, lines))
            }
            _ => {
                lines.iter().for_each(|line| self.can_win[line.row] = true);
                let is_first_gap =
                    closing.is_none() && !std::mem::replace(&mut self.found_gap, true);
                Ok(is_first_gap.then(Vec::new))
            }
        }
    }

    fn split(
        &mut self,
        column: Column<'a>,
        rest: &[Column<'a>],
        lines: Vec<Line<'a>>,
    ) -> Result<Gap, OutOfBudget> {
        let (types, shape) = (self.types, column.shape);
        let mut heads = Vec::with_capacity(lines.len());
        let mut tails = lines;
        for (index, line) in tails.iter_mut().enumerate() {
            let mut open: Vec<&Cell> = line.cells.pop().into_iter().collect();
            while let Some(cell) = open.pop() {
                match cell {
                    Cell::Either(choices) => open.extend(choices),
                    _ => heads.push((cell, index)),
                }
            }
        }
        self.spend(heads.len())?;
        let classes = Classes::of(types, shape, heads.iter().map(|(cell, _)| *cell));
        if classes.count() > 0 && heads.iter().all(|(cell, _)| matches!(cell, Cell::Any)) {
            return Ok(self.explore(rest, tails)?.map(|mut gap| {
                let parts = vec!["_".into(); classes.parts(0, types, shape, 0).len()];
                gap.push(if column.is_subject {
                    classes.example(0, types, shape, parts)
                } else {
                    "_".into()
                });
                gap
            }));
        }

        let fitting = self.share_out(&classes, &heads, &tails)?;
        let longest = heads.iter().map(|(cell, _)| inner_cells(cell).len()).max().unwrap_or(0);
        let mut first_gap = None;
        for (class, heads) in fitting.into_iter().enumerate() {
            let parts = classes.parts(class, types, shape, longest);
            let mut lines = Vec::new();
            for (head, index) in heads {
                let mut line = tails[index].clone();
                let inner = inner_cells(head);
                line.cells
                    .extend((0..parts.len()).rev().map(|at| inner.get(at).unwrap_or(&Cell::Any)));
                self.spend(line.cells.len())?;
                lines.push(line);
            }
            let inner = parts.iter().rev().map(|&shape| Column { shape, is_subject: false });
            let columns: Vec<Column> = rest.iter().copied().chain(inner).collect();
            if let Some(mut gap) = self.explore(&columns, lines)? {
                let parts = gap.drain(rest.len()..).rev().collect();
                gap.push(classes.example(class, types, shape, parts));
                first_gap = Some(gap);
            }
        }
        Ok(first_gap)
    }

    /// For each class, the heads that fit it, up to the first that no value gets past.
    fn share_out(
        &mut self,
        classes: &Classes,
        heads: &[Head<'a>],
        tails: &[Line],
    ) -> Result<Vec<Vec<Head<'a>>>, OutOfBudget> {
        self.spend(classes.count())?;
        let mut fitting = vec![Vec::new(); classes.count()];
        // Passing over closed classes keeps a table of thresholds, `..10`, `..20`, …, linear.
        let mut open: BTreeSet<usize> = (0..classes.count()).collect();
        for &(cell, index) in heads {
            let range = classes.fitting(cell);
            let reached: Vec<usize> =
                open.range(range.start..).copied().take_while(|class| *class < range.end).collect();
            self.spend(reached.len())?;
            let closes = self.closes(&tails[index])
                && inner_cells(cell).iter().all(|cell| matches!(cell, Cell::Any));
            for class in reached {
                fitting[class].push((cell, index));
                if closes {
                    open.remove(&class);
                }
            }
        }
        Ok(fitting)
    }
}

fn inner_cells(cell: &Cell) -> &[Cell] {
    match cell {
        Cell::Case(_, cells) | Cell::List { items: cells, .. } => cells,
        _ => &[],
    }
}
