//! What may be typed at the cursor. The checker knows; it is asked about a repaired script.

use std::collections::HashSet;

use houserules::editor::words::{CLAUSES, DECLARATIONS, EFFECTS, RESERVED, STEPS};
use houserules::editor::{Checked, Script, Symbol, VarKind, check_at};
use lsp_types::{CompletionItem, CompletionItemKind as Kind, Documentation};

use super::describe;
use super::repair::Spot;
use super::requests::Cursor;

/// After one of these comes a new name, which nobody can guess.
const NAMING: &[&str] =
    &["action", "enum", "fn", "input", "let", "param", "record", "rule", "state", "table", "type"];

pub fn complete(cursor: Cursor<'_>) -> Vec<CompletionItem> {
    let file = &cursor.document.file;
    let Some(spot) = Spot::at(&file.text, cursor.offset) else { return Vec::new() };
    let at_margin = spot.starts_line && file.position(spot.word.start).column == 0;
    if at_margin && spot.closers.is_empty() {
        return keywords(&[DECLARATIONS]);
    }
    let ask = |text: &str, offset| {
        check_at(
            &mut cursor.document.parser.borrow_mut(),
            &file.name,
            text,
            &cursor.workspace.overlay,
            offset,
        )
    };
    let mut attempts = spot.repairs().map(|text| ask(&text, spot.word.start));
    let mut items = match attempts.find(|checked| !checked.index.candidates.is_empty()) {
        Some(checked) => candidates(&checked),
        None if spot.follows_dot() => Vec::new(),
        None if spot.previous.is_some_and(|token| NAMING.contains(&token.text))
            && !spot.starts_line =>
        {
            return Vec::new();
        }
        None => {
            let (text, offset) = spot.at_top_level();
            candidates(&ask(&text, offset))
        }
    };
    if spot.starts_line && spot.closers.last() == Some(&"}") && !spot.follows_dot() {
        items.extend(keywords(&[STEPS, EFFECTS, &["else"]]));
    } else if !spot.follows_dot() && items.iter().any(|item| item.kind == Some(Kind::FUNCTION)) {
        items.extend(keywords(&[RESERVED, CLAUSES]));
    }
    items
}

fn keywords(lists: &[&[&str]]) -> Vec<CompletionItem> {
    let mut words = lists.concat();
    words.sort_unstable();
    words.dedup();
    let item = |word: &str| CompletionItem {
        label: word.into(),
        kind: Some(Kind::KEYWORD),
        sort_text: Some(format!("3{word}")),
        ..Default::default()
    };
    words.into_iter().map(item).collect()
}

fn candidates(checked: &Checked) -> Vec<CompletionItem> {
    let Some(script) = checked.tree() else { return Vec::new() };
    let mut seen = HashSet::new();
    let item = |&symbol: &Symbol| {
        let declaration = checked.index.declaration(script, symbol);
        let (kind, rank) = kind_and_rank(script, symbol);
        // An inner name comes first, and hides an outer one; but a call finds a function anyway.
        seen.insert((declaration.name, kind == Kind::FUNCTION)).then(|| CompletionItem {
            label: declaration.name.into(),
            kind: Some(kind),
            detail: Some(describe::in_a_line(checked, script, symbol)),
            documentation: declaration.doc.map(|doc| Documentation::String(doc.into())),
            sort_text: Some(format!("{rank}{}", declaration.name)),
            ..Default::default()
        })
    };
    checked.index.candidates.iter().filter_map(item).collect()
}

/// What is nearest ranks first.
fn kind_and_rank(script: &Script, symbol: Symbol) -> (Kind, u8) {
    match symbol {
        Symbol::Var(var) if script[var].kind == VarKind::Param => (Kind::CONSTANT, 1),
        Symbol::Var(_) => (Kind::VARIABLE, 0),
        Symbol::Field(..) | Symbol::VariantField(..) | Symbol::Member(_) => (Kind::FIELD, 0),
        Symbol::Variant(..) => (Kind::ENUM_MEMBER, 1),
        Symbol::Function(_) | Symbol::Action(_) | Symbol::Rule(_) | Symbol::Dropped(_) => {
            (Kind::FUNCTION, 1)
        }
        Symbol::Enum(_) => (Kind::ENUM, 1),
        Symbol::Record(_) | Symbol::Alias(_) => (Kind::STRUCT, 1),
        Symbol::Builtin(_) => (Kind::FUNCTION, 2),
        Symbol::Word("now") => (Kind::VARIABLE, 2),
        Symbol::Word(_) => (Kind::STRUCT, 2),
    }
}
