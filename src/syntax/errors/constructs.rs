//! Constructs of other languages that this one has no form of, and what does their job here.

use super::habits::advise;
use super::{Scene, braced_value};
use crate::source::Diagnostic;
use crate::syntax::tokens::{Token, TokenKind};
use crate::syntax::tree::Rule;

pub fn explain(scene: &Scene) -> Option<Diagnostic> {
    let explainers = [
        inner_state,
        closing_if,
        repeat,
        stride,
        lambda,
        unpacking,
        percent,
        text_prefix,
        hyphenated_name,
    ];
    explainers.iter().find_map(|explain| explain(scene))
}

fn inner_state(scene: &Scene) -> Option<Diagnostic> {
    let declares = |at| {
        scene.word(at) == "state"
            && scene.is(at + 1, TokenKind::Word)
            && matches!(scene.word(at + 2), "=" | ":")
    };
    let at = match scene.word(0) {
        "{" if scene.wants_value() && declares(1) => 1,
        _ if scene.missed(Rule::operator) && !scene.at_line_end() && declares(-1) => -1,
        _ => return None,
    };
    let name = scene.word(at + 1);
    let help = format!(
        "put it in a `fn` with a block and no `=`, and call that: `fn NAME(…) {{ state {name} = …; while … {{ … }}; {name} }}`"
    );
    let error =
        Diagnostic::error("misplaced-declaration", "a `state` cannot stand in an expression");
    Some(error.label(scene.span(at, at), "").help(help))
}

/// A value in the braces of the `if` that ends a `fn`.
fn closing_if(scene: &Scene) -> Option<Diagnostic> {
    let wants_effect = scene.missed(Rule::no_effect) || scene.missed(Rule::no_assign);
    let [body, block] = scene.open_brackets()[..] else { return None };
    let ends_with_block = matches!(scene.tokens, [.., last, _] if last.text == "}");
    let starts_block = (block + 1..=block + 2).contains(&scene.at);
    let is_header = |token: &&Token| matches!(token.text, "if" | "each" | "while" | "match");
    let keyword = scene.tokens[body..block].iter().rfind(is_header)?;
    (scene.declaration() == "fn"
        && wants_effect
        && ends_with_block
        && starts_block
        && keyword.text == "if")
        .then(|| braced_value(scene.span_of(keyword.range())))
}

fn repeat(scene: &Scene) -> Option<Diagnostic> {
    let wants_body = scene.missed(Rule::no_open_brace) || scene.missed(Rule::block);
    if scene.word(-1) != "repeat" || !wants_body || scene.at_line_end() || scene.word(0) == ":" {
        return None;
    }
    let (message, help) = match scene.word(0) {
        "until" => {
            ("`repeat` has no condition", "start it with `rule done when COND { stop }`".into())
        }
        "while" => {
            ("`repeat` has no condition", "write `repeat { rule NAME when COND { … } }`".into())
        }
        "forever" => ("`repeat` goes on until no rule fires", "write `repeat { … }`".into()),
        _ if scene.is(0, TokenKind::Symbol) && scene.word(0) != "(" => return None,
        count => {
            let count = if matches!(scene.word(1), "{" | "times") { count } else { "n" };
            ("`repeat` has no count", format!("write `each _ in 1..{count} {{ … }}`"))
        }
    };
    Some(advise(scene, 0, 0, message, &help))
}

fn stride(scene: &Scene) -> Option<Diagnostic> {
    let first = [0, -1].into_iter().find(|&at| scene.word(at) == ":" && scene.word(at + 1) == ":");
    if let Some(first) = first.filter(|_| scene.innermost_bracket() == "[") {
        let help = match scene.word(first + 2) {
            "-" => "write `reversed(xs)`",
            _ if scene.is(first + 2, TokenKind::Number) || scene.word(first - 1) == "[" => {
                "for every second item, write `[x for i, x in xs where i % 2 == 0]`"
            }
            _ => return None,
        };
        return Some(advise(scene, first, first + 1, "a slice has no step", help));
    }
    let follows_range = scene.line_so_far().iter().any(|token| matches!(token.text, ".." | "..<"));
    let help = match (scene.word(0), scene.word(1)) {
        ("by", _) if scene.line_so_far().iter().any(|token| token.text == "choose") => return None,
        _ if !scene.missed(Rule::operator) || scene.at_line_end() => return None,
        ("downto", _) => "to count down, write `reversed(1..n)`",
        _ if !follows_range => return None,
        ("step" | "by", "-") => "to count down, write `reversed(1..n)`",
        ("step" | "by", _) if scene.missed(Rule::filter) => {
            "filter it, as in `x in 0..10 where x % 2 == 0`"
        }
        ("step" | "by", _) if scene.missed(Rule::no_open_brace) => {
            "give the rules a period, as in `rule NAME every 2`"
        }
        ("step" | "by", _) => "write `[x for x in 0..10 where x % 2 == 0]`",
        _ => return None,
    };
    Some(advise(scene, 0, 0, "a range always counts up by 1", help))
}

fn lambda(scene: &Scene) -> Option<Diagnostic> {
    let in_call = scene.open_brackets().last().is_some_and(|&open| {
        let bracket = scene.tokens[open];
        let name = scene.tokens[..open].last().filter(|name| name.kind == TokenKind::Word);
        bracket.text == "(" && name.is_some_and(|name| name.end() == bracket.start)
    });
    let follows_name = scene.is(-1, TokenKind::Word) && scene.missed(Rule::operator);
    let at = match (scene.word(-2), scene.word(-1), scene.word(0)) {
        (_, "lambda", _) if scene.is(0, TokenKind::Word) => -1,
        (_, "(" | ",", "|") if in_call && scene.wants_value() => 0,
        ("(" | "," | ":", _, "=>" | "->") if in_call && follows_name => 0,
        (_, ")", "=>" | "->") if in_call && scene.word(-3) == "(" => 0,
        ("=", _, "=>" | "->") if follows_name && scene.word(-4) == "let" => 0,
        _ => return None,
    };
    let help =
        "write a query, as in `[x + 1 for x in xs where x > 0 order by x]`, or declare a `fn`";
    Some(advise(scene, at, at, "a function is not a value", help))
}

fn unpacking(scene: &Scene) -> Option<Diagnostic> {
    const ONE_STATE: (&str, &str) = (
        "a `state` names one value",
        "give each its own line, or keep a tuple in one, as in `state at = (0, 0)`",
    );
    let in_signature =
        matches!(scene.declaration(), "fn" | "table" | "action") && scene.open_brackets() == [2];
    let (message, help) = match (scene.word(-2), scene.word(-1), scene.word(0)) {
        ("let", _, ",") if scene.missed(Rule::no_equals) => {
            ("several names need brackets round them", "write `let (a, b) = pair`")
        }
        ("state", _, ",") if scene.missed(Rule::no_equals) => ONE_STATE,
        (_, "(" | ",", "(" | "[") if in_signature && scene.missed(Rule::name) => (
            "a parameter has one name",
            "name it, as in `p: (Int, Int)`, and take it apart in the body: `let (a, b) = p`",
        ),
        (_, "state", "(" | "[") if scene.missed(Rule::name) => ONE_STATE,
        (_, _, "(") if scene.missed(Rule::no_effect) && scene.word(2) == "," => (
            "an assignment writes one place",
            "name the values with `let (x, y) = …`, and write each place on a line of its own",
        ),
        _ => return None,
    };
    Some(advise(scene, 0, 0, message, help))
}

fn percent(scene: &Scene) -> Option<Diagnostic> {
    // At the end of a line, the `%` takes the first word of the next as its operand.
    let at = match scene.wants_value() {
        true => -1,
        false => scene.token(-1).filter(|token| token.starts_line()).map(|_| -2)?,
    };
    if scene.word(at) != "%" || !scene.is(at - 1, TokenKind::Number) || !scene.touches(at - 1) {
        return None;
    }
    let help = format!("write `{} / 100`; `%` gives a remainder", scene.word(at - 1));
    Some(advise(scene, at - 1, at, "a number has no percent sign", &help))
}

fn text_prefix(scene: &Scene) -> Option<Diagnostic> {
    let at = [-1, 0].into_iter().find(|&at| {
        matches!(scene.word(at), "f" | "F" | "s" | "$")
            && scene.is(at + 1, TokenKind::Text)
            && scene.touches(at)
    })?;
    let help = format!("leave out the `{}`: every text may have holes", scene.word(at));
    Some(advise(scene, at, at, "a text has no prefix", &help).fix(scene.span(at, at), ""))
}

fn hyphenated_name(scene: &Scene) -> Option<Diagnostic> {
    let goes_on = |at| {
        scene.word(at) == "-"
            && scene.touches(at - 1)
            && scene.touches(at)
            && (scene.is(at + 1, TokenKind::Word) || scene.is(at + 1, TokenKind::Number))
    };
    let may_subtract = scene.missed(Rule::operator) || scene.missed(Rule::no_assign);
    if may_subtract || !scene.is(-1, TokenKind::Word) || !goes_on(0) {
        return None;
    }
    let last = (0..).step_by(2).take_while(|&at| goes_on(at)).last()? + 1;
    let span = scene.span(-1, last);
    let error = Diagnostic::error("foreign-syntax", "a name cannot have a `-` in it");
    Some(error.label(span, "").did_you_mean(span, &scene.text[span.range()].replace('-', "_")))
}
