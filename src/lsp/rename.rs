//! Renames a declaration everywhere, unless that would change what any name means.

use std::sync::Arc;

use houserules::editor::{Checked, FileId, Occurrence, SourceFile, Symbol, VarKind, parse, words};
use lsp_server::ErrorCode;
use lsp_types::{PrepareRenameResponse, TextEdit, WorkspaceEdit};

use super::navigation::{self, Uses};
use super::positions;
use super::requests::{Cursor, Refusal};
use super::workspace::Overlay;

fn refusal(message: impl Into<String>) -> Refusal {
    Refusal::new(ErrorCode::RequestFailed, message)
}

fn target<'w>(cursor: Cursor<'w>) -> Result<(&'w Checked, Occurrence), Refusal> {
    let (checked, found) =
        navigation::name_at(cursor).ok_or_else(|| refusal("there is no name here"))?;
    match (found.symbol, checked.tree()) {
        (Symbol::Member(_), _) => {
            Err(refusal("an unnamed record's field has no declaration to rename"))
        }
        (Symbol::Builtin(_) | Symbol::Word(_), _) => Err(refusal("this is built in")),
        (Symbol::Var(var), Some(script)) if script[var].kind == VarKind::Result => {
            Err(refusal("this is built in"))
        }
        _ => Ok((checked, found)),
    }
}

pub fn prepare(cursor: Cursor<'_>) -> Result<PrepareRenameResponse, Refusal> {
    Ok(PrepareRenameResponse::Range(positions::range(
        &cursor.document.file,
        target(cursor)?.1.span,
    )))
}

pub fn rename(cursor: Cursor<'_>, new_name: &str) -> Result<WorkspaceEdit, Refusal> {
    let (checked, found) = target(cursor)?;
    if !words::is_name(new_name) || new_name == "_" {
        return Err(refusal(format!("`{new_name}` cannot be a name")));
    }
    let uses = navigation::uses(cursor, checked, found.symbol);
    let before = &cursor.workspace.overlay;
    let after = renamed(before, &uses, new_name);
    for (old, new) in
        uses.scripts.iter().filter_map(|name| before.check(name).zip(after.check(name)))
    {
        check_same_meaning(&old, &new, new_name)?;
    }
    let edits = uses.files.iter().filter_map(|(name, (file, places))| {
        let edits = places
            .iter()
            .map(|&place| TextEdit::new(navigation::range_of(file, place), new_name.into()));
        Some((cursor.workspace.uri_of(name)?, edits.collect()))
    });
    Ok(WorkspaceEdit::new(edits.collect()))
}

fn renamed(before: &Overlay, uses: &Uses, new_name: &str) -> Overlay {
    let mut after = before.clone();
    for (name, (file, places)) in &uses.files {
        let (mut text, mut copied) = (String::new(), 0);
        for &(start, end) in places {
            text.extend([&file.text[copied..start as usize], new_name]);
            copied = end as usize;
        }
        text += &file.text[copied..];
        after.0.insert(name.clone(), Arc::new(SourceFile::new(name.clone(), text)));
    }
    after
}

fn check_same_meaning(old: &Checked, new: &Checked, new_name: &str) -> Result<(), Refusal> {
    let file = old.sources.file(FileId(0));
    let name = std::path::Path::new(&file.name).file_name().unwrap_or_default().display();
    // What does not parse may hold uses that were not found.
    if old.script.is_none() && !parse(FileId(0), &file.text).1.is_empty() {
        return Err(refusal(format!("fix the syntax errors in {name} first")));
    }
    let errors = |checked: &Checked, code| {
        checked.diagnostics.iter().filter(|error| error.is_error() && error.code == code).count()
    };
    if let Some(error) =
        new.diagnostics.iter().find(|error| errors(new, error.code) > errors(old, error.code))
    {
        return Err(refusal(format!("that would break {name}: {}", error.message)));
    }
    let [old, new] =
        [old, new].map(|checked| checked.index.occurrences.iter().map(|found| found.symbol));
    if old.ne(new) {
        return Err(refusal(format!("`{new_name}` already means something else in {name}")));
    }
    Ok(())
}
