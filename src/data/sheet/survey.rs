//! Works out how a table's numbers and dates are written, from the cells that can only be read in one way.

use super::columns::Holds;
use super::{Cells, Hints, Records};
use crate::data::amount::Amount;
use crate::data::cell_number::either_mark;
use crate::data::dates::{ColumnOrder, Written, without_time};
use crate::data::{DateOrder, Decimal, Sheet};
use crate::source::Diagnostic;

/// Looks at the rows that have come already, and notes in the `sheet` what they show.
pub fn survey(
    file: &str,
    records: &Records,
    delimiter: u8,
    columns: &[(usize, Holds)],
    hints: &Hints,
    sheet: &mut Sheet,
) -> Vec<Diagnostic> {
    let is_surveyed = |holds| matches!(holds, Holds::Int | Holds::Number | Holds::Date);
    let columns = columns.iter().filter(|(_, holds)| is_surveyed(*holds));
    let mut columns: Vec<_> = columns.map(|&(at, holds)| (at, holds, Column::default())).collect();
    let mut marks = Marks { delimiter, ..Marks::default() };
    let (mut ahead, mut cells) = (records.preview(), Cells::new(delimiter));
    while let Some((record, bytes)) = ahead.ready_record().filter(|_| !columns.is_empty()) {
        let Ok(text) = record.text(bytes) else { continue };
        let row = cells.unchecked(text, sheet);
        for (at, holds, column) in &mut columns {
            let cell = row.cell(*at);
            if *holds == Holds::Date {
                column.see_date(cell);
                continue;
            }
            let amount = Amount::of(cell);
            column.see_amount(&amount, record.line);
            if let Some(currency) = amount.currency {
                sheet.styles[*at].currency.get_or_init(|| currency.into());
            }
            if amount.digits.contains(['.', ',']) && !row.is_stored_number(*at) {
                marks.see(&amount, *holds, record.line);
            }
        }
    }
    let mut warnings = Vec::new();
    sheet.decimal = hints.decimal().unwrap_or_else(|| marks.decimal());
    if let (Decimal::LikelyPoint, Some((line, cell))) = (sheet.decimal, &marks.doubt) {
        warnings.push(may_be_thousands(file, *line, cell));
    }
    for (at, _, column) in columns {
        sheet.styles[at].dates = hints.dates.map_or_else(|| column.order(), ColumnOrder::Known);
        warnings.extend(column.lacks_percent(file));
    }
    warnings
}

/// What the numbers say of the decimal mark.
#[derive(Default)]
struct Marks {
    delimiter: u8,
    shown: Option<Decimal>,
    /// What one cell suggests, and what a second has confirmed.
    hinted: Option<Decimal>,
    implied: Option<Decimal>,
    doubt: Option<(u64, String)>,
}

impl Marks {
    fn see(&mut self, amount: &Amount, holds: Holds, line: u64) {
        if self.shown.is_some() {
            return;
        }
        let digits = amount.digits;
        self.shown = Decimal::shown_by(digits);
        let is_plain = amount.currency.is_none() && !amount.is_percent;
        if self.doubt.is_none()
            && holds == Holds::Number
            && is_plain
            && digits.contains('.')
            && Decimal::fits_either(digits)
        {
            self.doubt = Some((line, digits.into()));
        }
        // One `1,234` where a whole number belongs may be a slip. Two are a habit.
        let implied = if digits.contains(',') { Decimal::Point } else { Decimal::Comma };
        let is_usual = implied == Decimal::Point || self.delimiter == b';';
        if holds == Holds::Int && is_usual && !digits.ends_with("000") {
            self.implied = self.hinted.filter(|hinted| *hinted == implied).or(self.implied);
            self.hinted.get_or_insert(implied);
        }
    }

    fn decimal(&self) -> Decimal {
        // A semicolon is the delimiter where the comma has another job.
        let usual = if self.delimiter == b';' { Decimal::Unknown } else { Decimal::LikelyPoint };
        self.shown.or(self.implied).unwrap_or(usual)
    }
}

#[derive(Default)]
struct Column {
    order: Option<DateOrder>,
    /// The least and greatest of the first and last parts, among dates like `24/03/31`.
    ends: Option<[(i64, i64); 2]>,
    starts_with_no_year: bool,
    /// Some date is spelt like `24-03-31` or `24. 3. 31.`, as is usual where the year comes first.
    is_spelt_year_first: bool,
    has_percent: bool,
    /// The line of the first number above 1 that has no `%`.
    above_one: Option<u64>,
}

impl Column {
    fn see_amount(&mut self, amount: &Amount, line: u64) {
        self.has_percent |= amount.is_percent;
        if self.above_one.is_none() && !amount.is_percent {
            let number = amount.digits.replace(',', ".").parse::<f64>();
            self.above_one = number.is_ok_and(|number| number > 1.0).then_some(line);
        }
    }

    fn lacks_percent(&self, file: &str) -> Option<Diagnostic> {
        let line = self.above_one.filter(|_| self.has_percent)?;
        let message =
            format!("{file}, line {line}: a number has no `%`, as others in its column do");
        Some(
            Diagnostic::warning("missing-percent", message)
                .help("add it, unless 30 is to be 3000%"),
        )
    }

    fn see_date(&mut self, cell: &str) {
        let written = without_time(cell).ok().and_then(Written::of);
        let Some(written) = written.filter(|it| !it.is_settled) else { return };
        self.order = self.order.or(written.shown_order());
        self.starts_with_no_year |= written.date(DateOrder::YearFirst).is_none();
        self.is_spelt_year_first |= cell.contains('-') || cell.ends_with('.');
        let [(first, _), _, (last, _)] = written.parts;
        let ends = self.ends.get_or_insert([(first, first), (last, last)]);
        for ((least, greatest), part) in ends.iter_mut().zip([first, last]) {
            (*least, *greatest) = (part.min(*least), part.max(*greatest));
        }
    }

    fn order(&self) -> ColumnOrder {
        // The years of a table usually differ less than its days do.
        let [first, last] = self.ends.unwrap_or_default().map(|(least, greatest)| greatest - least);
        let is_like_year_first = self.is_spelt_year_first || first < last;
        match self.order {
            _ if is_like_year_first && !self.starts_with_no_year => ColumnOrder::MayStartWithYear,
            Some(order) => ColumnOrder::Known(order),
            None => ColumnOrder::Unknown,
        }
    }
}

fn may_be_thousands(file: &str, line: u64, cell: &str) -> Diagnostic {
    let message = format!(
        "{file}, line {line}: `{cell}` is read as a fraction, but its point may mark thousands"
    );
    let whole = cell.replace('.', "");
    Diagnostic::warning("ambiguous-number", message)
        .note("every number with a point has three digits after it")
        .help(either_mark([("comma", &whole), ("point", cell)]))
}
