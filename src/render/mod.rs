//! What the stages find, as text for people and as rows for a spreadsheet. It prints nothing itself.

pub mod case;
pub mod columns;
pub mod diff;
pub mod game;
pub mod odds;
#[cfg(feature = "miette")]
pub mod problem;
pub mod solve;
pub mod trace;
pub mod tune;
pub mod value;
pub mod verify;

use crate::text::Palette;
use columns::Align;

/// The width assumed where the text is not for a terminal.
const DEFAULT_COLUMNS: usize = 100;

/// Where a text is to be shown. The default is for a file: it has no colour, and repeats exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    colour: bool,
    terminal_columns: Option<usize>,
}

impl Style {
    /// For a terminal, of this width if that is known.
    pub fn terminal(columns: Option<usize>, colour: bool) -> Self {
        Self { colour, terminal_columns: Some(columns.unwrap_or(DEFAULT_COLUMNS)) }
    }

    pub(crate) fn is_terminal(self) -> bool {
        self.terminal_columns.is_some()
    }

    pub(crate) fn columns(self) -> usize {
        self.terminal_columns.unwrap_or(DEFAULT_COLUMNS)
    }

    pub(crate) fn palette(self) -> Palette {
        Palette { colour: self.colour }
    }
}

/// A text that is being written.
pub struct Screen {
    text: String,
    style: Style,
    palette: Palette,
}

impl Screen {
    pub fn written(style: Style, write: impl FnOnce(&mut Screen)) -> String {
        let mut screen = Screen { text: String::new(), style, palette: style.palette() };
        write(&mut screen);
        screen.text
    }

    pub fn add(&mut self, text: &str) {
        self.text += text;
    }

    pub fn line(&mut self, text: &str) {
        self.text.extend([text, "\n"]);
    }

    fn table(&mut self, columns: &[(&str, Align)], rows: &[Vec<String>]) {
        self.text += &columns::render(columns, rows, self.palette);
    }
}
