//! Faults within one token: a text, a number, or a character that the language does not use.

use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

use super::Scene;
use crate::source::Diagnostic;
use crate::syntax::tokens::{Token, TokenKind, closed_text_length, line_length};
use crate::syntax::tree::{Rule, Tree};

pub fn explain(scene: &Scene) -> Option<Diagnostic> {
    let open_before = scene.token(-1).filter(|token| token.kind == TokenKind::OpenText);
    if let Some(token) = open_before.or(scene.token(0)) {
        match token.kind {
            TokenKind::OpenText => return Some(unclosed_text(scene, token)),
            TokenKind::Text if scene.failure.at > token.start => {
                return Some(in_text(scene, token));
            }
            _ => {}
        }
    }
    // A hole that is never closed takes in the closing quote, and the grammar reads on.
    let has_open_hole = |token: &&Token| {
        token.kind == TokenKind::Text
            && scene.declaration() != "test"
            && closed_text_length(token.text, true).is_none()
    };
    if let Some(token) = scene.line_so_far().iter().find(has_open_hole) {
        return Some(unclosed_hole(scene, *token));
    }
    let token = scene.token(0)?;
    match token.kind {
        TokenKind::Number => number(scene, token),
        TokenKind::Symbol => character(scene, token),
        _ => None,
    }
}

fn unclosed_text(scene: &Scene, token: Token) -> Diagnostic {
    Diagnostic::error("unclosed-text", "this text has no closing `\"`")
        .label(scene.span_of(token.range()), "")
        .help("a text ends on the line where it starts; write `\\n` for a new line in it")
}

fn unclosed_hole(scene: &Scene, token: Token) -> Diagnostic {
    let brace = token.start + token.text.rfind('{').unwrap_or(0);
    Diagnostic::error("bad-hole", "this `{` opens a hole that is never closed")
        .label(scene.span_of(brace..brace + 1), "")
        .help("close it with `}`, or write `\\{` for the brace itself")
}

fn in_text(scene: &Scene, token: Token) -> Diagnostic {
    let at = scene.failure.at;
    let found = scene.text[at..].chars().next().unwrap_or(' ');
    let span = scene.span_of(at..at + found.len_utf8());
    let error = |code, message: &str| Diagnostic::error(code, message).label(span, "");
    if scene.missed(Rule::no_json_quote) {
        return error("bad-json", "JSON does not allow this in a string")
            .help("a test's values are JSON: braces need no escape, and a tab is `\\t`");
    }
    if closed_text_length(token.text, true).is_none() {
        return unclosed_hole(scene, token);
    }
    if scene.missed(Rule::no_quote) && found == '}' {
        return error("bad-hole", "this `}` closes no hole")
            .help("write `\\}` for the brace itself")
            .fix(span, "\\}");
    }
    let message = match found {
        '\\' => "quotes in a hole need no `\\`",
        _ if scene.missed(Rule::no_hole_end) => "expected `}` to end this hole",
        _ => "expected a value in this hole",
    };
    error("bad-hole", message)
        .help("a hole holds a value, as in `{x}` or `{x + 1:02}`; write `\\{` for the brace itself")
}

fn number(scene: &Scene, token: Token) -> Option<Diagnostic> {
    if Tree::parse(Rule::number, scene.text, token.range())
        .is_ok_and(|tree| tree.root().end() == token.end())
    {
        let in_json = scene.declaration() == "test" && token.text.contains('_');
        return in_json.then(|| {
            scene
                .error("bad-json", "a test's numbers are JSON, which has no `_`")
                .did_you_mean(scene.here(), &token.text.replace('_', ""))
        });
    }
    let help = match token.text.get(..2) {
        _ if scene.missed(Rule::name) && !scene.wants_value() => "a name cannot start with a digit",
        Some("0x" | "0b" | "0o") => "write it in decimal digits",
        _ if token.text.contains("__") || token.text.ends_with('_') => {
            "`_` stands between two digits, as in `1_000`"
        }
        _ => "numbers look like `12`, `1_000`, `1.5` and `2e9`; to multiply, write `2 * x`",
    };
    let message = format!("{} is neither a number nor a name", super::quote(token));
    Some(scene.error("bad-number", message).help(help))
}

fn character(scene: &Scene, token: Token) -> Option<Diagnostic> {
    let character = token.text.chars().next()?;
    if matches!(character, '\'' | '`' | '“' | '”' | '‘' | '’' | '「') {
        return Some(other_quotes(scene, token));
    }
    if character.is_ascii_graphic() && !matches!(character, '$' | '@' | '\\' | '~') {
        return None;
    }
    // Another language's `~=` and `$"…"` are explained as a whole.
    let is_habit = (character == '~' && scene.word(1) == "=")
        || (character == '$' && scene.is(1, TokenKind::Text));
    if is_habit && scene.touches(0) {
        return None;
    }
    let is_visible = !character.is_whitespace() && character.width().is_some_and(|width| width > 0);
    let shown = match is_visible {
        true => format!("`{character}`"),
        false => format!("the invisible character U+{:04X}", u32::from(character)),
    };
    let error = scene.error("stray-character", format!("{shown} cannot stand outside a text"));
    let compatible: String = token.text.nfkc().collect();
    let meant = match character {
        '×' | '·' => "*",
        '÷' => "/",
        '−' | '–' | '—' => "-",
        '≤' => "<=",
        '≥' => ">=",
        '≠' => "!=",
        '→' | '⇒' => "=>",
        '…' | '~' => "..",
        '²' => " ^ 2",
        '\\' => {
            return Some(error.help("to go on to the next line, end this one with an operator"));
        }
        '$' | '@' => return Some(error.help("write a name with no mark before it")),
        _ if character.is_whitespace() => {
            return Some(error.help("write a plain space").fix(scene.here(), " "));
        }
        _ if !is_visible => return Some(error.help("remove it").fix(scene.here(), "")),
        _ if compatible.is_ascii() => &compatible,
        _ => return Some(error.help(format!("for a text, put it in quotes: `\"{character}\"`"))),
    };
    Some(error.did_you_mean(scene.here(), meant))
}

fn other_quotes(scene: &Scene, token: Token) -> Diagnostic {
    let message = "a text is written in straight double quotes";
    let rest = &scene.text[token.end()..];
    let line = &rest[..line_length(rest)];
    let Some((length, closer)) = line.match_indices(['\'', '`', '”', '’', '」', '"']).next()
    else {
        return scene.error("wrong-quotes", message).help("as in `\"text\"`");
    };
    let span = scene.span_of(token.start..token.end() + length + closer.len());
    Diagnostic::error("wrong-quotes", message)
        .label(span, "")
        .did_you_mean(span, &format!("\"{}\"", &line[..length]))
}
