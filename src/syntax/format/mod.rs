//! The formatter: one style, no options.
//!
//! It walks the parse tree and copies the script's own tokens in order, choosing only the white
//! space and separators between them. `writer` keeps each comment between the tokens where it
//! stood, and `layout` decides which lines to break.

mod containers;
mod decls;
mod exprs;
mod layout;
mod writer;

use super::tokens::{after_bom, line_length, skip_breaks};
use super::tree::{Rule, Tree};
use super::{parse, with_stack};
use crate::source::{Diagnostic, FileId, Span};
use writer::Writer;

/// A body that one pass had to open counts as opened by its author in the next, which may open
/// its `else`. Bodies never close again, so that settles at once.
const MAX_PASSES: usize = 5;

/// The script in the one style, or its syntax errors. Spans are in `FileId(0)`.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    with_stack(|| {
        let (_, errors) = parse(FileId(0), text);
        if !errors.is_empty() {
            return Err(errors);
        }
        settle(text).ok_or_else(|| {
            let message = "formatting would change what this script means, so it is left as it is";
            let error = Diagnostic::error("cannot-format", message).label(Span::default(), "");
            vec![error.help("this is a fault in houserules; please report it with the script")]
        })
    })
}

/// Formats until nothing changes. `None` if that is not the same script.
fn settle(original: &str) -> Option<String> {
    let line_end =
        if original[line_length(original)..].starts_with("\r\n") { "\r\n" } else { "\n" };
    let original_trees = declarations(original)?;
    let mut text = lay_out(original, &original_trees, line_end);
    if text == original {
        return Some(text);
    }
    for _ in 0..MAX_PASSES {
        let trees = declarations(&text)?;
        let same_shape = trees.len() == original_trees.len()
            && trees.iter().zip(&original_trees).all(|(new, old)| new.has_shape_of(old));
        if !same_shape {
            return None;
        }
        let again = lay_out(&text, &trees, line_end);
        if again == text {
            let is_same =
                wording(&text).eq(wording(original)) && parse(FileId(0), &text).1.is_empty();
            return is_same.then_some(text);
        }
        text = again;
    }
    None
}

fn declarations(text: &str) -> Option<Vec<Tree>> {
    let mut trees = Vec::new();
    let mut at = skip_breaks(text, after_bom(text));
    while at < text.len() {
        let tree = Tree::parse(Rule::declaration, text, at..text.len()).ok()?;
        at = skip_breaks(text, tree.root().end());
        trees.push(tree);
    }
    Some(trees)
}

fn lay_out(text: &str, trees: &[Tree], line_end: &str) -> String {
    let mut writer = Writer::new(text);
    for (index, tree) in trees.iter().enumerate() {
        writer.item_line(index == 0, layout::Op::HardLine);
        writer.node(tree.root().first());
    }
    writer.last_comments(trees.is_empty());
    layout::print(writer.finish(), line_end)
}

/// Everything but white space and separators.
fn wording(text: &str) -> impl Iterator<Item = char> {
    text[after_bom(text)..].chars().filter(|it| !it.is_whitespace() && !matches!(it, ',' | ';'))
}
