//! Brackets that do not pair off. The error points at the one that opened.

use super::Scene;
use crate::source::Diagnostic;
use crate::syntax::recover::{closing_index, looks_like_declaration};
use crate::syntax::tokens::Token;
use crate::syntax::tree::Rule;

pub fn explain(scene: &Scene) -> Option<Diagnostic> {
    let open = scene.open_brackets();
    let found = scene.token(0);
    let Some(&innermost) = open.last() else {
        let closer = found.filter(Token::is_closer)?;
        let error =
            scene.error("unmatched-bracket", format!("this `{}` closes nothing", closer.text));
        return Some(error.help("remove it, or add the bracket that it should close"));
    };
    let opener = scene.tokens[innermost];
    let closer = opener.closer()?;
    if let Some(found) = found.filter(|found| found.is_closer() && found.text != closer) {
        if opener.text == "{" {
            let error =
                scene.error("unmatched-bracket", format!("this `{}` closes nothing", found.text));
            return Some(error.label(scene.span_of(opener.range()), "this is still open"));
        }
        return Some(
            unclosed(scene, opener).label(scene.here(), format!("expected `{closer}` before this")),
        );
    }
    if opener.text != "{" {
        let is_closed = closing_index(&scene.tokens[innermost..]).is_some();
        let could_close =
            scene.missed(Rule::no_close_paren) || scene.missed(Rule::no_close_bracket);
        return (!is_closed && could_close).then(|| {
            unclosed(scene, opener)
                .label(scene.span(-1, -1), format!("expected `{closer}` after this"))
        });
    }
    let is_closed = closing_index(&scene.tokens[open[0]..]).is_some();
    let at_declaration = [0, -1].into_iter().any(|step: isize| {
        scene.token(step).is_some_and(|token| token.starts_line())
            && looks_like_declaration(&scene.tokens[scene.at.saturating_add_signed(step)..])
    });
    let ran_out =
        found.is_none() && scene.missed(Rule::no_close_brace) | scene.missed(Rule::no_item_end);
    (!is_closed && (ran_out || at_declaration))
        .then(|| unclosed(scene, misaligned_opener(&scene.tokens[..scene.at]).unwrap_or(opener)))
}

fn unclosed(scene: &Scene, opener: Token) -> Diagnostic {
    let closer = opener.closer().unwrap_or_default();
    Diagnostic::error("unclosed-bracket", format!("this `{}` is never closed", opener.text))
        .label(scene.span_of(opener.range()), "opened here")
        .help(format!("add the missing `{closer}`"))
}

/// The first `{` that took a `}` which, by its indentation, was meant for an outer one.
fn misaligned_opener<'a>(tokens: &[Token<'a>]) -> Option<Token<'a>> {
    let mut open = Vec::new();
    for token in tokens {
        if token.text == "{" {
            open.push(*token);
        } else if token.text == "}" {
            let opener = open.pop()?;
            let fits_outer = open.last().is_some_and(|outer| outer.indent == token.indent);
            if token.starts_line() && token.indent < opener.indent && fits_outer {
                return Some(opener);
            }
        }
    }
    None
}
