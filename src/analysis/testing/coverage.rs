//! Which rules fired and which table rows were used, over the tests of any number of scripts.

use std::collections::BTreeMap;

use super::TestRun;
use crate::analysis::explain::Words;
use crate::check::tree::{RowId, Script};
use crate::source::{FileId, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ItemKind {
    Rule,
    /// Of a `table` or `match`.
    Row,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: ItemKind,
    pub file: String,
    /// Counting from 1.
    pub line: usize,
    /// A rule's name, or the name of a row's table.
    pub name: String,
    /// A row's patterns.
    pub pattern: Option<String>,
    pub reached: bool,
}

/// A row in a used file is reached if the tests of any script reach it.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// By the file's name and the item's offset in it.
    items: BTreeMap<(String, u32), Item>,
    /// The files that were asked about, rather than only used.
    subjects: Vec<String>,
}

fn key(sources: &Sources, span: Span) -> (String, u32) {
    (sources.file(span.file).name.clone(), span.start)
}

impl Coverage {
    /// Asks about a script's own file.
    pub fn add_script(&mut self, script: &Script, sources: &Sources) {
        self.subjects.push(sources.file(FileId(0)).name.clone());
        let words = Words { script, sources };
        let mut add = |kind, span, name: &str, pattern| {
            let (key, line, name) = (key(sources, span), words.line(span), name.to_owned());
            let item = Item { kind, file: key.0.clone(), line, name, pattern, reached: false };
            self.items.entry(key).or_insert(item);
        };
        for (_, rule) in script.own_rules() {
            add(ItemKind::Rule, rule.span, &rule.name, None);
        }
        for (id, row) in (0..).map(RowId).zip(&script.rows) {
            add(ItemKind::Row, row.span, words.table(id), Some(words.code(row.span)));
        }
    }

    /// Adds what one test of an added script reached.
    pub fn add_run(&mut self, script: &Script, sources: &Sources, run: &TestRun) {
        let rules =
            script.rules.iter().zip(&run.firings).map(|(rule, count)| (rule.span, *count > 0));
        let rows = script.rows.iter().zip(&run.rows_used).map(|(row, used)| (row.span, *used));
        for (span, _) in rules.chain(rows).filter(|(_, reached)| *reached) {
            if let Some(item) = self.items.get_mut(&key(sources, span)) {
                item.reached = true;
            }
        }
    }

    pub fn add(&mut self, more: &Coverage) {
        self.subjects.extend_from_slice(&more.subjects);
        for (key, item) in &more.items {
            self.items.entry(key.clone()).or_insert_with(|| item.clone()).reached |= item.reached;
        }
    }

    /// The rules and rows of the files asked about, by file and in written order.
    pub fn items(&self) -> impl Iterator<Item = &Item> {
        self.items.values().filter(|item| self.subjects.contains(&item.file))
    }
}
