//! What a live game shows a person: what a move set off, the view, and the moves.

use std::collections::VecDeque;

use super::Style;
use crate::analysis::explain::{Detail, Entry, Folder, Items, PhraseKind, Recorder, Row, Words};
use crate::engine::live::{Table, Turn};
use crate::engine::{Choice, Error, Program, Shown};
use crate::text::{Palette, count, pad, safe, safe_lines, width};
use crate::types::{Type, Value};

/// Of a longer turn only the last are shown.
const MOST_ROWS: usize = 40;
const MOST_MOVES: usize = 200;

const GAP: &str = "  ";

/// The last rows of a turn, and how many came before them.
pub fn rows(table: &Table, turn: &Turn) -> Result<(VecDeque<Row>, u64), Error> {
    let (words, mut rows, mut omitted) = (Words::new(table.program()), VecDeque::new(), 0_u64);
    let mut add_row = |entry| {
        rows.push_back(Row::of(&entry, words));
        if rows.len() > MOST_ROWS {
            omitted += u64::from(rows.pop_front().is_some());
        }
    };
    let mut folder = Folder::new(words, &mut add_row);
    let mut add = |entry| match entry {
        Entry::Between(_) => {}
        Entry::Fired(mut firing) => {
            firing.details.retain(|detail| !matches!(detail, Detail::Row { .. }));
            folder.add(Entry::Fired(firing));
        }
        stretch => folder.add(stretch),
    };
    Recorder::record(table.program(), Items::Brief, &mut add, |tracer| table.trace(turn, tracer))?;
    folder.finish();
    Ok((rows, omitted))
}

/// A line for each firing, unless each player has a view of their own, whose secrets these would tell.
pub fn steps(table: &Table, turn: &Turn, style: Style) -> Result<String, Error> {
    if table.program().script().view.as_ref().is_some_and(|view| view.viewer.is_some()) {
        return Ok(String::new());
    }
    let (palette, (rows, omitted)) = (style.palette(), rows(table, turn)?);
    let heading = |row: &Row| {
        let rules = Vec::from_iter(row.rules.iter().map(|(_, name)| &**name)).join(", ");
        let at = if row.ticks.is_empty() { "" } else { " at " };
        safe(&format!("{}{rules}{at}{}", row.indent(), row.ticks)).into_owned()
    };
    let widest = rows.iter().map(|row| width(&heading(row))).max().unwrap_or(0);
    let mut text = String::new();
    if omitted > 0 {
        text += &palette.dim(&format!("{GAP}… after {}\n", count(omitted, "earlier step")));
    }
    let indent = widest + 2 * GAP.len();
    for row in &rows {
        text += &format!("{GAP}{}{GAP}", palette.cyan(&pad(&heading(row), widest)));
        let mut used = indent;
        for (at, phrase) in row.phrases.iter().enumerate() {
            let said = safe(&phrase.text);
            if at > 0 && used + 2 + width(&said) >= style.columns() {
                text += &format!(",\n{:indent$}", "");
                used = indent;
            } else if at > 0 {
                text += ", ";
                used += 2;
            }
            used += width(&said);
            text += &match phrase.kind {
                PhraseKind::Rose => palette.green(&said),
                PhraseKind::Fell => palette.red(&said),
                PhraseKind::Changed => said.into(),
                PhraseKind::Note => palette.dim(&said),
            };
        }
        text += "\n";
    }
    Ok(text)
}

/// A text as it is, and a record with a line for each field.
pub fn view(program: &Program, view: &Shown, palette: Palette) -> String {
    let (types, words) = (&program.script().types, Words::new(program));
    let fields = types.fields_of(view.ty.present());
    let lines = match &view.value {
        Value::Record(values) if values.is_empty() => return String::new(),
        Value::Record(values) if !view.ty.present().is_tuple() => {
            let widest = fields.iter().map(|(name, _)| width(name)).max().unwrap_or(0);
            let line = |((name, ty), value): ((String, Type), &Value)| {
                let shown = match value {
                    Value::Text(text) => text.replace('\n', &format!("\n{:widest$}{GAP}", "")),
                    _ => words.current(&Shown { value: value.clone(), ty }),
                };
                format!("{}{GAP}{}", palette.dim(&pad(&name, widest)), safe_lines(&shown))
            };
            Vec::from_iter(fields.into_iter().zip(values).map(line)).join("\n")
        }
        Value::Text(text) => safe_lines(text.trim_end()).into(),
        _ => safe(&words.current(view)).into(),
    };
    format!("\n{lines}\n")
}

/// The moves of a choice, as a person reads and types them.
pub struct Menu<'a> {
    program: &'a Program,
    choice: &'a Choice,
    names: Vec<(String, Type)>,
    answers: &'a [u64],
}

impl<'a> Menu<'a> {
    pub fn of(program: &'a Program, choice: &'a Choice, answers: &'a [u64]) -> Self {
        Self { program, choice, names: program.script().types.fields_of(&choice.ty), answers }
    }

    /// A move that is one number goes by that, since a second one beside it would mislead.
    pub fn is_numbered(&self) -> bool {
        self.choice.asked.is_none()
            && !matches!(&self.names[..], [(_, ty)] if matches!(ty.present(), Type::Int | Type::Number))
    }

    fn values(&self, index: usize) -> Vec<String> {
        let values = self.choice.values(self.answers[index]);
        let shown = |(value, (_, ty)): (&Value, &(String, Type))| match value {
            Value::Text(text) if !text.trim().is_empty() => text.clone(),
            _ => Words::new(self.program).current(&Shown { value: value.clone(), ty: ty.clone() }),
        };
        values.iter().zip(&self.names).map(shown).collect()
    }

    pub fn label(&self, index: usize) -> String {
        match &self.values(index)[..] {
            [] => "go on".into(),
            [only] => only.clone(),
            all => {
                let named =
                    self.names.iter().zip(all).map(|((name, _), value)| format!("{name} {value}"));
                Vec::from_iter(named).join(", ")
            }
        }
    }

    /// The move with this number, or the only one whose values are these words.
    pub fn find(&self, typed: &str) -> Option<usize> {
        if let (Ok(number), true) = (typed.parse::<usize>(), self.is_numbered()) {
            return number.checked_sub(1).filter(|&index| index < self.answers.len());
        }
        let words = |text: &str| {
            let all =
                text.split(|it: char| it.is_whitespace() || it == ',').filter(|it| !it.is_empty());
            Vec::from_iter(all.map(str::to_lowercase))
        };
        let typed = words(typed);
        let fits = |&index: &usize| {
            [self.values(index).join(" "), self.label(index)].iter().any(|it| words(it) == typed)
        };
        match Vec::from_iter((0..self.answers.len()).filter(fits))[..] {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn render(&self, style: Style) -> String {
        let (script, palette) = (self.program.script(), style.palette());
        let rule = palette.cyan(&script[self.choice.rule].name);
        if let (Some(shape), [(name, _)]) = (&self.choice.asked, &self.names[..]) {
            return format!("\n{rule} asks for {name}: {}\n", script.types.shape_name(shape));
        }
        let listed = self.answers.len().min(MOST_MOVES);
        let digits = listed.to_string().len();
        let cell = |index| match (self.is_numbered(), safe(&self.label(index)).into_owned()) {
            (true, label) => (format!("{:>digits$} ", index + 1), label),
            (false, label) => (String::new(), label),
        };
        let cells = Vec::from_iter((0..listed).map(cell));
        let widest =
            cells.iter().map(|(number, label)| number.len() + width(label)).max().unwrap_or(0);
        let gap = if self.is_numbered() { "   " } else { GAP };
        let mut text = match &self.names[..] {
            [(name, _)] => format!("\n{rule}: which {name}?\n"),
            _ => format!("\n{rule}: which move?\n"),
        };
        for row in cells.chunks((style.columns() / (widest + gap.len())).max(2) - 1) {
            let cell = |(number, label): &(String, String)| {
                palette.bold(number) + &pad(label, widest - number.len())
            };
            text +=
                &format!("{GAP}{}\n", Vec::from_iter(row.iter().map(cell)).join(gap).trim_end());
        }
        if self.answers.len() > listed {
            text += &format!("{GAP}… and {} more\n", self.answers.len() - listed);
        }
        text
    }
}
