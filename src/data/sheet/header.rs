//! Finds the header: the first row that, with some delimiter, names every column that is needed.

use crate::data::amount::Amount;
use crate::data::dates::Written;
use crate::data::{Decimal, Sheet, excerpt, loosely, resembling, start_state_from_field};
use crate::source::{Diagnostic, Help, Setting};

const NAME_THE_COLUMNS: &str =
    "start the table with a row that names each column as its field is named";
use unicode_normalization::UnicodeNormalization;

use super::columns::{Binding, Holds, Wanted};
use super::survey::survey;
use super::{Cells, Dialect, Hints, Problem, Records};

/// Titles and notes above a header run to a few rows.
const MAX_ROWS_ABOVE: usize = 30;

/// An error lists no more of a header than this.
const MAX_NAMES_SHOWN: usize = 30;

/// The likeliest first.
const DELIMITERS: [u8; 4] = *b",\t;|";

#[derive(Clone, Debug)]
pub struct Layout {
    pub sheet: Sheet,
    pub delimiter: u8,
    pub text_columns: Vec<usize>,
}

/// One row, read as the header with one delimiter.
struct Candidate {
    line: u64,
    delimiter: u8,
    names: Vec<String>,
    /// By slot.
    found: Vec<Option<usize>>,
    binding: Binding,
    /// A slot that two columns are named for.
    contested: Option<(usize, [usize; 2])>,
    /// A header that `--column` names, and that is not here.
    absent: Option<String>,
}

impl Layout {
    /// Takes the rows up to the header of the file `name` from `records`, and readies it for the rest.
    pub fn find(
        name: &str,
        records: &mut Records,
        dialect: Dialect,
        wanted: &Wanted,
        hints: &Hints,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Problem> {
        let mut likeliest = DELIMITERS;
        likeliest.rotate_left(usize::from(dialect == Dialect::Tsv));
        let announced = announced_delimiter(records)?;
        let given = match dialect {
            Dialect::Worksheet => Some(b','),
            Dialect::Tsv if hints.has_no_header => hints.delimiter.or(Some(b'\t')),
            _ => hints.delimiter.or(announced),
        };
        let delimiters = given.as_ref().map_or(&likeliest[..], std::slice::from_ref);
        let header = match hints.has_no_header {
            true => Candidate::in_order(records.peek_line()?, delimiters, wanted),
            false => Candidate::best(name, records, delimiters, wanted, hints)?,
        };
        warnings.extend(header.near_misses(name, wanted));
        warnings.extend(header.state_columns(name, wanted));
        let Candidate { delimiter, names, found, binding, .. } = header;
        records.delimiter = Some(delimiter);
        let columns = found.iter().zip(&wanted.slots);
        let columns: Vec<_> = columns.filter_map(|(at, slot)| Some(((*at)?, slot.holds))).collect();
        let texts = columns.iter().filter(|(_, holds)| *holds == Holds::Text);
        let text_columns = texts.map(|(at, _)| *at).collect();
        let mut sheet = Sheet {
            styles: vec![Default::default(); names.len()],
            header: names,
            has_header: !hints.has_no_header,
            is_worksheet: dialect == Dialect::Worksheet,
            columns: binding.columns,
            decimal: Decimal::Unknown,
            missing: hints.missing.clone(),
        };
        warnings.extend(survey(name, records, delimiter, &columns, hints, &mut sheet));
        Ok(Layout { sheet, delimiter, text_columns })
    }
}

/// Takes a first line like `sep=;`, with which a file tells Excel its delimiter.
fn announced_delimiter(records: &mut Records) -> std::io::Result<Option<u8>> {
    let line = records.peek_line()?;
    let line = line.strip_prefix(b"\"").unwrap_or(line);
    let delimiter = match line.split_at_checked("sep=".len()) {
        Some((word, [mark, rest @ ..]))
            if word.eq_ignore_ascii_case(b"sep=")
                && (mark.is_ascii_punctuation() || *mark == b'\t')
                && *mark != b'"'
                && rest.iter().all(|byte| byte == mark || b"\" ".contains(byte)) =>
        {
            *mark
        }
        _ => return Ok(None),
    };
    records.next_record()?;
    Ok(Some(delimiter))
}

impl Candidate {
    fn best(
        name: &str,
        records: &mut Records,
        delimiters: &[u8],
        wanted: &Wanted,
        hints: &Hints,
    ) -> Result<Self, Problem> {
        let first_row = records.peek_line()?;
        let may_lack_header = delimiters.iter().any(|it| is_data(first_row, *it, wanted));
        let mut best: Option<Candidate> = None;
        for _ in 0..=MAX_ROWS_ABOVE {
            let Some((record, bytes)) = records.next_heading(delimiters)? else { break };
            let text = String::from_utf8_lossy(bytes);
            let mut is_better = false;
            for &delimiter in delimiters {
                let candidate = Candidate::new(record.line, &text, delimiter, wanted, hints);
                if best.as_ref().is_none_or(|best| candidate.merit() > best.merit()) {
                    (best, is_better) = (Some(candidate), true);
                }
            }
            if let (Err(mut flaw), true) = (record.text(bytes), is_better)
                && flaw.code == "unknown-encoding"
            {
                flaw.message = format!("{name}, line {}: {}", record.line, flaw.message);
                return Err(Problem::Usage(flaw));
            }
            let is_header =
                |it: &Candidate| it.is_complete() && !it.is_title(records, wanted, hints);
            if best.as_ref().is_some_and(is_header) {
                break;
            }
        }
        let Some(header) = best else {
            let message = format!("{name} is empty, but a table starts with a header");
            return Err(Problem::Refused(Box::new(Diagnostic::error("no-header", message))));
        };
        header.check(name, wanted, may_lack_header)?;
        Ok(header)
    }

    /// The fields as a header, with the delimiter that parts the first row into as many cells.
    fn in_order(first_row: &[u8], delimiters: &[u8], wanted: &Wanted) -> Self {
        let (slots, first_row) = (wanted.in_order(), String::from_utf8_lossy(first_row));
        let merit = |delimiter: &u8| {
            let cells = Cells::new(*delimiter).split(&first_row).1.len();
            (cells == slots.len(), cells)
        };
        let delimiter = delimiters.iter().copied().rev().max_by_key(merit).unwrap_or(b',');
        let names = slots.iter().map(|(slot, _)| wanted.slots[*slot].name.clone()).collect();
        let mut found = vec![None; wanted.slots.len()];
        slots.iter().enumerate().for_each(|(column, (slot, _))| found[*slot] = Some(column));
        let binding = wanted.bind(&found);
        Self { line: 1, delimiter, names, found, binding, contested: None, absent: None }
    }

    fn new(line: u64, text: &str, delimiter: u8, wanted: &Wanted, hints: &Hints) -> Self {
        let names = Cells::new(delimiter).owned(text);
        let names: Vec<String> = names.iter().map(|name| name.trim().nfc().collect()).collect();
        let keys: Vec<String> = names.iter().map(|name| loosely(name)).collect();
        let mut found = vec![None; wanted.slots.len()];
        let mut is_taken = vec![false; names.len()];
        let (mut contested, mut absent) = (None, None);
        let mut claim = |slot: usize, fits: &dyn Fn(usize) -> bool, may_share: bool| {
            let mut columns =
                (0..names.len()).filter(|it| fits(*it) && (may_share || !is_taken[*it]));
            if let (None, Some(first)) = (found[slot], columns.next()) {
                contested = contested.or(columns.next().map(|second| (slot, [first, second])));
                (found[slot], is_taken[first]) = (Some(first), true);
            }
            found[slot].is_some()
        };
        for (header, field) in &hints.column {
            let Some(slot) = wanted.slot_named(field) else { continue };
            let key = loosely(header);
            if !claim(slot, &|it| names[it] == *header, true)
                && !claim(slot, &|it| keys[it] == key, true)
            {
                absent.get_or_insert_with(|| header.clone());
            }
        }
        for (slot, wanted) in wanted.slots.iter().enumerate() {
            claim(slot, &|it| names[it] == wanted.name, false);
        }
        for (slot, wanted) in wanted.slots.iter().enumerate() {
            let key = loosely(&wanted.name);
            claim(slot, &|it| keys[it] == key, false);
        }
        Self { line, delimiter, binding: wanted.bind(&found), names, found, contested, absent }
    }

    fn matches(&self) -> usize {
        self.found.iter().flatten().count()
    }

    fn is_complete(&self) -> bool {
        let has_match = self.matches() > 0 || self.found.is_empty();
        has_match && self.binding.missing.is_empty() && self.absent.is_none()
    }

    fn merit(&self) -> (bool, usize, usize) {
        let named = self.names.iter().filter(|name| !name.is_empty()).count();
        (self.is_complete(), self.matches(), named)
    }

    fn check(&self, file: &str, wanted: &Wanted, may_lack_header: bool) -> Result<(), Problem> {
        let place = format!("{file}, line {}", self.line);
        if let Some(header) = &self.absent {
            let message = format!("{place}: there is no column `{}`", excerpt(header));
            let mut error = Diagnostic::error("missing-column", message).note(self.listing());
            error.help =
                self.nearest(header).map(|meant| format!("did you mean `{meant}`?").into());
            return Err(Problem::Usage(Box::new(error)));
        }
        if let (Some((slot, columns)), true) = (self.contested, self.is_complete()) {
            let field = &wanted.slots[slot].name;
            let [first, second] = columns.map(|column| column + 1);
            let message = format!("{place}: columns {first} and {second} could both be `{field}`");
            let help = Help::from("rename one, or choose it with ")
                .flag("column", format!("HEADER={field}"))
                .otherwise("rename one of the columns");
            let error = Diagnostic::error("duplicate-column", message).note(self.listing());
            return Err(Problem::Refused(Box::new(error.help(help))));
        }
        if self.is_complete() {
            return Ok(());
        }
        let Binding { missing, unset, .. } = &self.binding;
        let slots = if missing.is_empty() { unset } else { missing };
        let fields: Vec<&str> =
            slots.iter().map(|slot| wanted.slots[*slot].name.as_str()).collect();
        let message = format!("{place}: there is no column for {}", listed(&fields));
        let field = fields.first().copied().unwrap_or("FIELD");
        let header = self.nearest(field).unwrap_or("HEADER".into());
        let mut error = Diagnostic::error("missing-column", message).note(self.listing());
        error.notes.extend(wanted.advice.map(String::from));
        let mut help = Help::from("say which column holds each, like ")
            .flag("column", mapping(&header, field));
        if let Some(slot) = self.binding.in_notation {
            let whole = &wanted.slots[slot].name;
            let mapping = mapping(&self.nearest(whole).unwrap_or("HEADER".into()), whole);
            let lead = format!("if one column holds all of `{whole}` in its notation, add ");
            help = Help::from(lead).flag("column", mapping).then("; if not, ").then(help);
        }
        if may_lack_header && self.matches() == 0 {
            let lead = Help::from("if the table has no header, add ");
            help = lead.setting(Setting::Flag("no_header")).then("; otherwise ").then(help);
        }
        Err(Problem::Refused(Box::new(error.help(help.otherwise(NAME_THE_COLUMNS)))))
    }

    fn near_misses(&self, file: &str, wanted: &Wanted) -> Vec<Diagnostic> {
        let warning = |slot: &usize| {
            let field = &wanted.slots[*slot].name;
            let header = self.nearest(field)?;
            let message =
                format!("{file}: the column `{header}` is ignored, and `{field}` is not set");
            let help = Help::from("to read it, add ").flag("column", mapping(&header, field));
            Some(
                Diagnostic::warning("unknown-column", message)
                    .help(help.otherwise(NAME_THE_COLUMNS)),
            )
        };
        self.binding.unset.iter().filter_map(warning).collect()
    }

    fn state_columns(&self, file: &str, wanted: &Wanted) -> Vec<Diagnostic> {
        let warning = |(path, field): &(String, String)| {
            let key = loosely(path);
            let header = excerpt(self.unused().find(|header| loosely(header) == key)?);
            let message = format!(
                "{file}: the column `{header}` is not read, since it names a `state` field"
            );
            Some(Diagnostic::warning("state-key", message).help(start_state_from_field(field)))
        };
        wanted.states.iter().filter_map(warning).collect()
    }

    fn unused(&self) -> impl Iterator<Item = &str> + Clone {
        let columns = self.names.iter().enumerate();
        columns.filter(|(at, _)| !self.found.contains(&Some(*at))).map(|(_, name)| name.as_str())
    }

    /// The header of an unused column that is nearly this name.
    fn nearest(&self, name: &str) -> Option<String> {
        resembling(name, self.unused()).map(excerpt)
    }

    fn listing(&self) -> String {
        let names: Vec<&str> = self.names.iter().map(String::as_str).collect();
        format!("the header has {}", listed(&names))
    }

    /// Whether this is one word above a better header, as `Score` is above `name,score`.
    fn is_title(&self, records: &Records, wanted: &Wanted, hints: &Hints) -> bool {
        if self.names.iter().filter(|name| !name.is_empty()).count() != 1 {
            return false;
        }
        let mut ahead = records.preview();
        // Only so that a row of empty cells counts as blank.
        ahead.delimiter = Some(self.delimiter);
        (0..MAX_ROWS_ABOVE).any(|between| {
            let Some((record, bytes)) = ahead.ready_record() else { return false };
            let text = String::from_utf8_lossy(bytes);
            let given = DELIMITERS
                .into_iter()
                .filter(|it| hints.delimiter.is_none_or(|given| given == *it));
            let mut rows = given.map(|it| Self::new(record.line, &text, it, wanted, hints));
            // Further down it must name several fields, which no row of data does by chance.
            rows.any(|row| row.merit() > self.merit() && (between == 0 || row.matches() > 1))
        })
    }
}

/// Whether a row could hold the fields in order.
fn is_data(row: &[u8], delimiter: u8, wanted: &Wanted) -> bool {
    let (cells, slots) =
        (Cells::new(delimiter).owned(&String::from_utf8_lossy(row)), wanted.in_order());
    let fits = |(at, &(slot, is_required)): (usize, &(usize, bool))| {
        let cell = cells.get(at).map_or("", |cell| cell.trim());
        match wanted.slots[slot].holds {
            _ if cell.is_empty() => !is_required,
            Holds::Int | Holds::Number => {
                let digits = Amount::of(cell).digits;
                Decimal::shown_by(digits).is_some() || Decimal::fits_either(digits) || !is_required
            }
            Holds::Date => Written::of(cell).is_some(),
            Holds::Text | Holds::Other => true,
        }
    };
    cells.len() <= slots.len() && slots.iter().enumerate().all(fits)
}

/// Whether any row that could be the header has this name, whatever its delimiter is.
pub fn has_heading(mut records: Records, name: &str) -> bool {
    let key = loosely(name);
    (0..=MAX_ROWS_ABOVE).any(|_| {
        let Ok(Some((_, bytes))) = records.next_heading(&DELIMITERS) else { return false };
        let mut names = bytes.split(|byte| *byte == b'"' || DELIMITERS.contains(byte));
        names.any(|name| loosely(&String::from_utf8_lossy(name)) == key)
    })
}

fn mapping(header: &str, field: &str) -> String {
    let is_one_word = header.chars().all(|letter| letter.is_alphanumeric() || letter == '_');
    if is_one_word { format!("{header}={field}") } else { format!("\"{header}={field}\"") }
}

fn listed(names: &[&str]) -> String {
    let shown = names.iter().take(MAX_NAMES_SHOWN).map(|name| format!("`{}`", excerpt(name)));
    let more = if names.len() > MAX_NAMES_SHOWN { ", …" } else { "" };
    shown.collect::<Vec<_>>().join(", ") + more
}
