//! Parses a script again after an edit, applying the grammar only to the declarations near it.

use super::ast::File;
use super::parser::parse_with;
use super::tokens::skip_breaks;
use super::tree::Tree;
use crate::source::{Diagnostic, FileId};

/// Remembers the last text that it parsed. Its answers are those of `parse`.
#[derive(Default)]
pub struct Reparser {
    text: String,
    /// Of the declarations that the grammar took, in order.
    trees: Vec<Tree>,
}

impl Reparser {
    pub fn parse(&mut self, file: FileId, text: &str) -> (File, Vec<Diagnostic>) {
        let known = self.untouched_by(text);
        text.clone_into(&mut self.text);
        parse_with(file, text, known, Some(&mut self.trees))
    }

    /// The trees that the grammar would give for `text` too, moved to where they now stand.
    fn untouched_by(&mut self, text: &str) -> Vec<Tree> {
        let (old, new) = (self.text.as_bytes(), text.as_bytes());
        let same_start = old.iter().zip(new).take_while(|(old, new)| old == new).count();
        let ends = old[same_start..].iter().rev().zip(new[same_start..].iter().rev());
        let same_end = ends.take_while(|(old, new)| old == new).count();

        let mut known = Vec::new();
        let mut trees = std::mem::take(&mut self.trees).into_iter().peekable();
        while let Some(mut tree) = trees.next() {
            // The grammar never looks back, and looks ahead no further than into a declaration
            // that follows directly.
            let is_shielded = |next: &Tree| {
                next.root().end() < same_start
                    && next.root().start() == skip_breaks(&self.text, tree.root().end())
            };
            if tree.root().start() >= old.len() - same_end {
                tree.move_by(new.len().wrapping_sub(old.len()));
            } else if !trees.peek().is_some_and(is_shielded) {
                continue;
            }
            known.push(tree);
        }
        known
    }
}
