//! The language's words, for error messages and editors.

use unicode_normalization::UnicodeNormalization;

/// No name may be one of these.
pub const RESERVED: &[&str] = &[
    "and", "as", "else", "false", "for", "if", "in", "is", "let", "match", "none", "not", "or",
    "then", "true", "where",
];

/// What may start a declaration at the top level.
pub const DECLARATIONS: &[&str] = &[
    "action",
    "each",
    "ensure",
    "enum",
    "extends",
    "fn",
    "input",
    "invariant",
    "let",
    "maximize",
    "minimize",
    "override",
    "param",
    "record",
    "repeat",
    "require",
    "result",
    "rule",
    "sample",
    "state",
    "table",
    "test",
    "timeline",
    "type",
    "use",
    "view",
    "without",
];

/// What may start a line in a stage.
pub const STEPS: &[&str] = &["each", "let", "repeat", "require", "rule", "state", "timeline"];

/// What may start an effect, beside a place or an action's name.
pub const EFFECTS: &[&str] = &[
    "after", "cancel", "each", "emit", "finish", "if", "let", "match", "reject", "remove", "skip",
    "stop", "while",
];

/// Keywords that stand within a declaration, and may also be names.
pub const CLAUSES: &[&str] = &[
    "ask", "at", "before", "by", "choose", "clamp", "default", "desc", "each", "error", "every",
    "expected", "from", "mean", "named", "on", "order", "pick", "playing", "when", "with",
    "within",
];

/// A name as it is compared.
pub fn normalize(written: &str) -> String {
    if written.is_ascii() { written.to_owned() } else { written.nfc().collect() }
}

pub fn starts_name(character: char) -> bool {
    character == '_' || pest::unicode::XID_START(character)
}

pub fn continues_name(character: char) -> bool {
    pest::unicode::XID_CONTINUE(character)
}

/// Whether a script could declare this.
pub fn is_name(text: &str) -> bool {
    text.starts_with(starts_name) && text.chars().all(continues_name) && !RESERVED.contains(&text)
}
