//! Colours by meaning: a `state` differs from a `let`, and `stop` is a keyword only where it is one.

use std::collections::BTreeMap;
use std::ops::Range;

use houserules::editor::tokens::{TokenKind, scan};
use houserules::editor::words::{CLAUSES, DECLARATIONS, EFFECTS, RESERVED};
use houserules::editor::{Checked, FileId, Occurrence, Script, SourceFile, Symbol, VarKind};
use lsp_types::{SemanticToken, SemanticTokens};
use serde_json::{Value as Json, json};

use super::workspace::{Document, Workspace};

/// In the order of the legend.
#[derive(Clone, Copy)]
enum Class {
    Keyword,
    Comment,
    String,
    Number,
    Variable,
    Parameter,
    Property,
    Function,
    Event,
    Type,
    Struct,
    Enum,
    EnumMember,
}

const DECLARATION: u32 = 1;
const READONLY: u32 = 2;
const BUILT_IN: u32 = 4;

pub fn legend() -> Json {
    json!({
        "tokenTypes": [
            "keyword", "comment", "string", "number", "variable", "parameter", "property",
            "function", "event", "type", "struct", "enum", "enumMember",
        ],
        "tokenModifiers": ["declaration", "readonly", "defaultLibrary"],
    })
}

/// By where each starts: its end, class and modifiers.
type Marks = BTreeMap<usize, (usize, Class, u32)>;

pub fn of(workspace: &Workspace, document: &Document) -> SemanticTokens {
    let (checked, mut marks) = (document.checked(workspace), Marks::new());
    mark_tokens(&document.file.text, 0..document.file.text.len(), true, &mut marks);
    if let Some(script) = checked.tree() {
        for found in checked.index.occurrences.iter().filter(|found| found.span.file == FileId(0)) {
            let (class, modifiers) = classify(checked, script, found);
            marks.insert(found.span.start as usize, (found.span.end as usize, class, modifiers));
        }
    }
    SemanticTokens { result_id: None, data: encode(&document.file, &marks) }
}

fn mark_tokens(text: &str, part: Range<usize>, with_holes: bool, marks: &mut Marks) {
    for token in scan(&text[part.clone()]) {
        let place = part.start + token.start..part.start + token.end();
        let class = match token.kind {
            TokenKind::Comment => Class::Comment,
            TokenKind::Number => Class::Number,
            TokenKind::Text | TokenKind::OpenText => {
                mark_text(text, place, with_holes, marks);
                continue;
            }
            TokenKind::Word
                if [RESERVED, DECLARATIONS, EFFECTS, CLAUSES, &["some"]]
                    .iter()
                    .any(|list| list.contains(&token.text)) =>
            {
                Class::Keyword
            }
            _ => continue,
        };
        marks.insert(place.start, (place.end, class, 0));
    }
}

/// Marks a text's literal parts, and what is in its holes, though not in theirs.
fn mark_text(text: &str, place: Range<usize>, with_holes: bool, marks: &mut Marks) {
    let (mut start, mut depth) = (place.start, 0);
    let mut bytes = place.clone().map(|at| (at, text.as_bytes()[at]));
    while let Some((at, byte)) = bytes.next() {
        match (byte, depth) {
            (b'\\', _) => drop(bytes.next()),
            (b'{', 0) => {
                marks.insert(start, (at + 1, Class::String, 0));
                (start, depth) = (at + 1, 1);
            }
            (b'}', 1) => {
                if with_holes {
                    mark_tokens(text, start..at, false, marks);
                }
                (start, depth) = (at, 0);
            }
            (b'{', _) => depth += 1,
            (b'}', 2..) => depth -= 1,
            _ => {}
        }
    }
    if depth == 0 {
        marks.insert(start, (place.end, Class::String, 0));
    }
}

fn classify(checked: &Checked, script: &Script, found: &Occurrence) -> (Class, u32) {
    let is_declaration = checked.index.declaration(script, found.symbol).span == Some(found.span);
    let (class, modifiers) = match found.symbol {
        Symbol::Var(var) => match script[var].kind {
            VarKind::Result => return (Class::Keyword, 0),
            VarKind::State | VarKind::OwnState | VarKind::Bound => (Class::Variable, 0),
            VarKind::Parameter { written } => {
                (Class::Parameter, if written { 0 } else { READONLY })
            }
            _ => (Class::Variable, READONLY),
        },
        Symbol::Field(..) | Symbol::VariantField(..) | Symbol::Member(_) => (Class::Property, 0),
        Symbol::Function(_) | Symbol::Action(_) => (Class::Function, 0),
        Symbol::Builtin(_) => (Class::Function, BUILT_IN),
        Symbol::Rule(_) | Symbol::Dropped(_) => (Class::Event, 0),
        Symbol::Record(_) => (Class::Struct, 0),
        Symbol::Enum(_) => (Class::Enum, 0),
        Symbol::Variant(..) => (Class::EnumMember, 0),
        Symbol::Alias(_) => (Class::Type, 0),
        Symbol::Word("now") => (Class::Variable, READONLY | BUILT_IN),
        Symbol::Word(_) => (Class::Type, BUILT_IN),
    };
    (class, modifiers | if is_declaration { DECLARATION } else { 0 })
}

/// Each token's place counts from the one before, so the text is walked once.
fn encode(file: &SourceFile, marks: &Marks) -> Vec<SemanticToken> {
    let units = |range: Range<usize>| file.text[range].encode_utf16().count() as u32;
    let (mut tokens, mut line, mut from, mut covered) =
        (Vec::new(), 0, file.line_range(0).start, 0);
    for (&start, &(end, class, modifiers)) in marks {
        if start < covered {
            continue;
        }
        let earlier_line = line;
        while line + 1 < file.line_count() && file.line_range(line + 1).start <= start {
            line += 1;
            from = file.line_range(line).start;
        }
        tokens.push(SemanticToken {
            delta_line: (line - earlier_line) as u32,
            delta_start: units(from..start),
            length: units(start..end),
            token_type: class as u32,
            token_modifiers_bitset: modifiers,
        });
        (from, covered) = (start, end);
    }
    tokens
}
