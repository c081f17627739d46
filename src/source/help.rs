//! Advice that may name a setting, which each front end words in its own way.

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
    /// One that only the command has, by its name.
    Flag(&'static str),
}

impl Setting {
    /// As the Rust library spells it.
    fn name(self) -> &'static str {
        match self {
            Setting::MaxSteps => "max_steps",
            Setting::MaxMemory => "max_memory",
            Setting::Moves => "moves",
            Setting::Runs => "runs",
            Setting::Within => "within",
            Setting::Of => "of",
            Setting::Flag(name) => name,
        }
    }

    fn as_flag(self, value: Option<&str>) -> String {
        let value = value.map(|value| format!(" {value}")).unwrap_or_default();
        format!("`--{}{value}`", self.name().replace('_', "-"))
    }
}

/// How advice speaks of settings, such as `max_steps`.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Wording {
    /// As the command's flags.
    Flags,
    /// By a host's own names, which this makes from those that Rust has.
    Names(fn(&str) -> String),
    /// For people who can set nothing, as in a game or on a page.
    NoSettings,
}

impl Default for Wording {
    fn default() -> Self {
        Wording::Names(str::to_owned)
    }
}

/// As a `str` it is worded with the command's flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Help {
    text: String,
    /// Each with its place in the text, and the value that is suggested.
    settings: Vec<(Range<usize>, Setting, Option<String>)>,
    /// For whoever lacks those settings.
    otherwise: Option<String>,
}

impl Help {
    pub fn then(mut self, more: impl Into<Help>) -> Self {
        let (more, shift) = (more.into(), self.text.len());
        let moved = more.settings.into_iter();
        self.settings
            .extend(moved.map(|(at, it, value)| (at.start + shift..at.end + shift, it, value)));
        self.text += &more.text;
        self
    }

    pub fn setting(self, setting: Setting) -> Self {
        self.naming(setting, None)
    }

    pub fn setting_to(self, setting: Setting, value: impl fmt::Display) -> Self {
        self.naming(setting, Some(value.to_string()))
    }

    pub fn flag(self, name: &'static str, value: impl fmt::Display) -> Self {
        self.setting_to(Setting::Flag(name), value)
    }

    /// Says what to do in place of all this where nothing can be set.
    pub fn otherwise(self, advice: impl Into<String>) -> Self {
        Self { otherwise: Some(advice.into()), ..self }
    }

    /// Like "if it is not endless, raise `--max-steps`".
    pub fn raising(condition: &str, limits: &[Setting]) -> Self {
        let named =
            limits.iter().enumerate().fold(Help::from(format!("{condition}raise ")), |all, it| {
                all.then(if it.0 > 0 { " or " } else { "" }).setting(*it.1)
            });
        named.otherwise(format!("{condition}{RAISED_ELSEWHERE}"))
    }

    fn naming(mut self, setting: Setting, value: Option<String>) -> Self {
        let start = self.text.len();
        self.text += &setting.as_flag(value.as_deref());
        self.settings.push((start..self.text.len(), setting, value));
        self
    }

    fn has_flags(&self) -> bool {
        self.settings.iter().any(|it| matches!(it.1, Setting::Flag(_)))
    }

    /// For a file that no flag describes, such as a param's.
    pub fn without_flags(self) -> Self {
        if self.has_flags() { self.worded(Wording::NoSettings).into() } else { self }
    }

    pub fn worded(&self, wording: Wording) -> String {
        let mut text = self.text.clone();
        match wording {
            Wording::Names(name) if !self.has_flags() => {
                for (place, setting, value) in self.settings.iter().rev() {
                    let value = value.as_ref().map(|it| format!(" set to `{it}`"));
                    let named = format!("`{}`{}", name(setting.name()), value.unwrap_or_default());
                    text.replace_range(place.clone(), &named);
                }
                text
            }
            _ if matches!(wording, Wording::Flags) || self.settings.is_empty() => text,
            _ => (self.otherwise.clone())
                .unwrap_or_else(|| text + " (flags are for the `houserules` command)"),
        }
    }
}

pub const RAISED_ELSEWHERE: &str =
    "run it with the `houserules` command, whose limits can be raised";

impl<T: Into<String>> From<T> for Help {
    fn from(text: T) -> Self {
        Self { text: text.into(), ..Self::default() }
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
