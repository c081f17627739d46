//! A snapshot file: a line with the format's version, then each test's name and trace.

use std::fmt;

use super::Trace;
use crate::analysis::json;
use crate::check::tree::Test;

const HEADING: &str = "houserules snapshot ";
const VERSION: &str = "1";
const INDENT: &str = "  ";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Snapshot {
    /// Each under its key, in the order of the tests.
    pub traces: Vec<(String, Trace)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SnapshotError {
    /// Another release wrote it, in this version of the format.
    Version(String),
    /// This line, counting from 1, does not belong.
    Damaged(usize),
}

impl Snapshot {
    /// What each test's trace is stored under: its quoted name, and a number if that is taken.
    pub fn keys(tests: &[Test]) -> Vec<String> {
        let mut seen = rustc_hash::FxHashMap::<&str, usize>::default();
        (tests.iter())
            .map(|test| {
                match *seen.entry(&test.name).and_modify(|times| *times += 1).or_insert(1) {
                    1 => json::string(&test.name),
                    times => format!("{} {times}", json::string(&test.name)),
                }
            })
            .collect()
    }

    pub fn get(&self, key: &str) -> Option<&Trace> {
        self.traces.iter().find(|(known, _)| known == key).map(|(_, trace)| trace)
    }

    /// Takes any line ends, since version control may change them.
    pub fn parse(text: &str) -> Result<Self, SnapshotError> {
        let mut lines = text.lines().map(str::trim_end).zip(1..);
        match lines.next().and_then(|(line, _)| line.strip_prefix(HEADING)) {
            Some(VERSION) => {}
            Some(other) => return Err(SnapshotError::Version(other.to_owned())),
            None => return Err(SnapshotError::Damaged(1)),
        }
        let mut traces: Vec<(String, Trace)> = Vec::new();
        for (line, number) in lines.filter(|(line, _)| !line.is_empty()) {
            match (line.strip_prefix("test "), line.strip_prefix(INDENT), traces.last_mut()) {
                (Some(key), _, _) => traces.push((key.to_owned(), Trace::default())),
                (_, Some(line), Some((_, trace))) => trace.text.extend([line, "\n"]),
                _ => return Err(SnapshotError::Damaged(number)),
            }
        }
        Ok(Self { traces })
    }
}

impl fmt::Display for Snapshot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{HEADING}{VERSION}")?;
        for (key, trace) in &self.traces {
            writeln!(out, "\ntest {key}")?;
            trace.text.lines().try_for_each(|line| writeln!(out, "{INDENT}{line}"))?;
        }
        Ok(())
    }
}
