//! Advice that may name a setting, which each front end calls by a name of its own.

use std::fmt;
use std::ops::{Deref, Range};

/// Something that a caller can set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Setting {
    MaxSteps,
    MaxMemory,
    Moves,
    Runs,
    Within,
    Of,
}

impl Setting {
    /// As the Rust library spells it.
    pub fn name(self) -> &'static str {
        match self {
            Setting::MaxSteps => "max_steps",
            Setting::MaxMemory => "max_memory",
            Setting::Moves => "moves",
            Setting::Runs => "runs",
            Setting::Within => "within",
            Setting::Of => "of",
        }
    }
}

/// How a front end speaks of settings.
#[derive(Clone, Copy, Debug)]
pub enum Wording {
    Flags,
    /// It gives a setting's name from [`Setting::name`].
    Names(fn(&str) -> String),
}

impl Wording {
    pub const RUST: Self = Wording::Names(str::to_owned);

    fn of(self, setting: Setting, value: Option<&str>) -> String {
        let flag = || setting.name().replace('_', "-");
        match (self, value) {
            (Wording::Flags, None) => format!("`--{}`", flag()),
            (Wording::Flags, Some(value)) => format!("`--{} {value}`", flag()),
            (Wording::Names(name), None) => format!("`{}`", name(setting.name())),
            (Wording::Names(name), Some(value)) => {
                format!("`{}` set to `{value}`", name(setting.name()))
            }
        }
    }
}

/// As a `str` it is worded with the command's flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Help {
    text: String,
    /// Each with its place in the text, and the value that is suggested.
    settings: Vec<(Range<usize>, Setting, Option<String>)>,
}

impl Help {
    pub fn then(mut self, words: &str) -> Self {
        self.text.push_str(words);
        self
    }

    pub fn setting(self, setting: Setting) -> Self {
        self.naming(setting, None)
    }

    pub fn setting_to(self, setting: Setting, value: impl fmt::Display) -> Self {
        self.naming(setting, Some(value.to_string()))
    }

    fn naming(mut self, setting: Setting, value: Option<String>) -> Self {
        let start = self.text.len();
        self.text += &Wording::Flags.of(setting, value.as_deref());
        self.settings.push((start..self.text.len(), setting, value));
        self
    }

    pub fn worded(&self, wording: Wording) -> String {
        let mut text = self.text.clone();
        for (place, setting, value) in self.settings.iter().rev() {
            text.replace_range(place.clone(), &wording.of(*setting, value.as_deref()));
        }
        text
    }
}

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), settings: Vec::new() }
    }
}

impl Deref for Help {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for Help {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.text)
    }
}
