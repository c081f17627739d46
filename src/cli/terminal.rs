//! What standard output and standard error are: terminals or not, how wide, and in colour or not.

use std::io::{self, IsTerminal};

use houserules::Style;
use terminal_size::{Height, Width, terminal_size_of};

use crate::text::Palette;

impl Palette {
    pub fn stdout() -> Self {
        Self::of(io::stdout().is_terminal())
    }

    pub fn stderr() -> Self {
        Self::of(io::stderr().is_terminal())
    }

    fn of(is_terminal: bool) -> Self {
        let refused = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty())
            || std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { colour: is_terminal && !refused }
    }
}

pub fn style() -> Style {
    style_of(io::stdout().is_terminal(), terminal_size_of(io::stdout()))
}

pub fn error_style() -> Style {
    style_of(io::stderr().is_terminal(), terminal_size_of(io::stderr()))
}

fn style_of(is_terminal: bool, size: Option<(Width, Height)>) -> Style {
    match is_terminal {
        true => Style::terminal(size.map(|(width, _)| width.0.into()), Palette::of(true).colour),
        false => Style::default(),
    }
}
