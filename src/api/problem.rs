//! One error or warning, as plain data that outlives the script.

use std::fmt;
use std::ops::Range;

use serde::{Serialize, Serializer};

use super::kept::Kept;
use crate::source::{Diagnostic, Help, SourceFile, Sources, Span, Wording};

/// A stretch of a script, or of an input's text. Lines and columns count from 1, in code points.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub end_line: usize,
    /// Just past the last character.
    pub end_column: usize,
    source: Kept<SourceFile>,
    bytes: Range<usize>,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Stable across releases, like `unknown-name`.
    pub code: &'static str,
    pub message: String,
    /// That of the first label.
    pub place: Option<Place>,
    /// Circumstances, such as the rule and tick of a failed run.
    pub notes: Vec<String>,
    /// What to write instead.
    pub help: Option<String>,
    /// Each place that has a part in it, with a few words that may be empty.
    pub labels: Vec<(Place, String)>,
    /// The one edit that answers it, if there is one: a place, and the text to put there.
    pub fix: Option<Box<(Place, String)>>,
    is_error: bool,
    advice: Option<Help>,
}

impl Place {
    pub(super) fn of(span: Span, sources: &Sources) -> Option<Self> {
        let (_, file) = sources.files().nth(span.file.0 as usize)?;
        let [start, end] =
            [span.start, span.end].map(|at| file.text.floor_char_boundary(at as usize));
        let [from, to] = [start, end].map(|at| file.position(at));
        Some(Place {
            file: file.name.clone(),
            line: from.line + 1,
            column: from.column + 1,
            end_line: to.line + 1,
            end_column: to.column + 1,
            source: file.clone().into(),
            bytes: start..end.max(start),
        })
    }

    /// What is written there.
    pub fn text(&self) -> &str {
        &self.source.text[self.bytes.clone()]
    }

    /// All of the file that comes before it, by which an editor can count in its own units.
    pub fn text_before(&self) -> &str {
        &self.source.text[..self.bytes.start]
    }
}

impl Problem {
    /// An error of the host's own, to be shown as the script's are.
    pub fn error(code: &'static str, message: impl Into<String>) -> Self {
        Self::of(&Diagnostic::error(code, message), &Sources::default())
    }

    /// Likewise a warning.
    pub fn warning(code: &'static str, message: impl Into<String>) -> Self {
        Self { is_error: false, ..Self::error(code, message) }
    }

    pub(super) fn of(diagnostic: &Diagnostic, sources: &Sources) -> Self {
        let placed = |span, text: &String| Some((Place::of(span, sources)?, text.clone()));
        Problem {
            code: diagnostic.code,
            message: diagnostic.message.clone(),
            place: diagnostic.span().and_then(|span| Place::of(span, sources)),
            notes: diagnostic.notes.clone(),
            help: diagnostic.help.as_ref().map(|help| help.worded(Wording::default())),
            labels: diagnostic.labels.iter().filter_map(|it| placed(it.span, &it.text)).collect(),
            fix: diagnostic
                .fix
                .as_ref()
                .and_then(|it| placed(it.span, &it.replacement))
                .map(Box::new),
            is_error: diagnostic.is_error(),
            advice: diagnostic.help.clone(),
        }
    }

    pub(super) fn all(diagnostics: &[Diagnostic], sources: &Sources) -> Vec<Self> {
        diagnostics.iter().map(|it| Self::of(it, sources)).collect()
    }

    /// If not, it is a warning.
    pub fn is_error(&self) -> bool {
        self.is_error
    }

    /// Words its `help` anew, if that is the engine's.
    pub fn worded(mut self, wording: Wording) -> Self {
        self.help = self.advice.as_ref().map(|advice| advice.worded(wording)).or(self.help);
        self
    }

    /// As the command draws it, with its source lines.
    #[cfg(feature = "miette")]
    pub fn render(&self, style: crate::Style) -> String {
        let (mut sources, new) = (
            Sources::default(),
            if self.is_error { Diagnostic::error } else { Diagnostic::warning },
        );
        let mut drawn = new(self.code, &self.message);
        for (Place { source, bytes, .. }, text) in &self.labels {
            let span = Span::new(sources.share(source.shared()), bytes.start, bytes.end);
            drawn = drawn.label(span, text);
        }
        (drawn.notes, drawn.help) = (self.notes.clone(), self.help.as_ref().map(Help::from));
        crate::render::problem::render(&drawn, &sources, style)
    }
}

/// As the command writes it with `--json`.
impl Serialize for Problem {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<'a> {
            file: Option<&'a str>,
            line: Option<usize>,
            column: Option<usize>,
            severity: &'a str,
            code: &'a str,
            message: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            label: Option<&'a str>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            #[serde(skip_serializing_if = "Option::is_none")]
            help: Option<&'a str>,
        }
        let place = self.place.as_ref();
        let flat = Flat {
            file: place.map(|place| &*place.file),
            line: place.map(|place| place.line),
            column: place.map(|place| place.column),
            severity: if self.is_error { "error" } else { "warning" },
            code: self.code,
            message: &self.message,
            label: self.labels.first().map(|it| &*it.1).filter(|text| !text.is_empty()),
            notes: &self.notes,
            help: self.help.as_deref(),
        };
        flat.serialize(out)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(place) = &self.place {
            write!(out, "{place}: ")?;
        }
        out.write_str(&self.message)?;
        self.notes.iter().try_for_each(|note| write!(out, "\n  {note}"))?;
        self.help.iter().try_for_each(|help| write!(out, "\n  help: {help}"))
    }
}
