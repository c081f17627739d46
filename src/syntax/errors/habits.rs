//! What people bring along from other languages.

use super::Scene;
use crate::source::Diagnostic;
use crate::syntax::tokens::TokenKind;
use crate::syntax::tree::Rule;

pub fn explain(scene: &Scene) -> Option<Diagnostic> {
    comment(scene).or_else(|| operator(scene)).or_else(|| phrase(scene)).or_else(|| range(scene))
}

/// Says that the tokens from `first` to `last` are written `meant` here.
fn respell(scene: &Scene, first: isize, last: isize, meant: &str) -> Diagnostic {
    let span = scene.span(first, last);
    let written: Vec<_> = scene.text[span.range()].split_whitespace().collect();
    let mut replacement = meant.to_owned();
    if meant.starts_with(char::is_alphabetic)
        && scene.touches(first - 1)
        && scene.token(first - 1).is_some_and(|token| token.closer().is_none())
    {
        replacement.insert(0, ' ');
    }
    if meant.ends_with(char::is_alphabetic) && scene.touches(last) {
        replacement.push(' ');
    }
    let message = format!("`{}` is not part of this language", written.join(" "));
    Diagnostic::error("foreign-syntax", message)
        .label(span, "")
        .help(format!("write `{}`", meant.trim()))
        .fix(span, replacement)
}

pub fn advise(scene: &Scene, first: isize, last: isize, message: &str, help: &str) -> Diagnostic {
    Diagnostic::error("foreign-syntax", message).label(scene.span(first, last), "").help(help)
}

fn comment(scene: &Scene) -> Option<Diagnostic> {
    let message = "a comment starts with `#`";
    for first in [0, -1] {
        if (scene.word(first), scene.word(first + 1)) == ("/", "*") && scene.touches(first) {
            return Some(advise(
                scene,
                first,
                first + 1,
                message,
                "start each line of it with `#`",
            ));
        }
    }
    let starts_comment = |step: isize| scene.word(step) == "//";
    let step = if starts_comment(0) {
        0
    } else if starts_comment(-2) && scene.is(-1, TokenKind::Word) && scene.is(0, TokenKind::Word) {
        // `x = 1 // two words` divides by `two`.
        Some(-2).filter(|_| !scene.at_line_end() && scene.missed(Rule::no_end))?
    } else {
        return None;
    };
    let error = advise(scene, step, step, message, "write `#`; `//` divides and rounds down");
    Some(error.fix(scene.span(step, step), "#"))
}

fn operator(scene: &Scene) -> Option<Diagnostic> {
    let joined = |step| {
        if scene.touches(step) { [scene.word(step), scene.word(step + 1)] } else { ["", ""] }
    };
    for first in [0, -1] {
        let meant = match joined(first) {
            ["&", "&"] => "and",
            ["|", "|"] => "or",
            ["*", "*"] => "^",
            ["==", "="] => "==",
            ["!=", "="] | ["<", ">"] | ["~", "="] => "!=",
            ["=", "<"] => "<=",
            [":", "="] => "=",
            [":", ":"] => ".",
            ["..", "="] | ["..", "."] => "..",
            ["+", "+"] if scene.missed(Rule::no_assign) => " += 1",
            ["-", "-"] if scene.missed(Rule::no_assign) => " -= 1",
            ["+", "+"] | ["-", "-"] => {
                let help = "write `x += 1` or `x -= 1`, as an effect of its own";
                return Some(advise(scene, first, first + 1, "there is no `++` or `--`", help));
            }
            ["^" | "??" | "|" | "&", "="] => {
                let help = "write it out, as in `x = x ^ 2`";
                let message = "the assignments are `= += -= *= /= //= %=`";
                return Some(advise(scene, first, first + 1, message, help));
            }
            ["<", "<"] | [">", ">"] if scene.wants_value() => {
                let help = "write `x * 2 ^ n` or `x // 2 ^ n`";
                return Some(advise(scene, first, first + 1, "there are no shifts", help));
            }
            _ => continue,
        };
        return Some(respell(scene, first, first + 1, meant));
    }
    let after_value = scene.missed(Rule::operator);
    Some(match scene.word(0) {
        "!" if scene.wants_value() || scene.word(1) == "in" => respell(scene, 0, 0, "not"),
        "&" => lone_bar_or_ampersand(scene),
        "|" if after_value => lone_bar_or_ampersand(scene),
        "mod" if after_value => respell(scene, 0, 0, "%"),
        "div" if after_value => respell(scene, 0, 0, "//"),
        "to" if after_value => respell(scene, 0, 0, ".."),
        "?" if after_value => advise(
            scene,
            0,
            0,
            "there is no `?` operator",
            "write `if c then a else b`, or `a ?? b`",
        ),
        "->" | ":" | "=" if scene.missed(Rule::no_arrow) && !after_value => {
            scene.error("expected-symbol", "expected `=>`").did_you_mean(scene.here(), "=>")
        }
        "=>" if after_value
            && (scene.missed(Rule::no_open_brace) || scene.missed(Rule::no_then)) =>
        {
            scene.error("expected-symbol", "`=>` compares nothing").did_you_mean(scene.here(), ">=")
        }
        "=" | "+=" | "-=" | "*=" | "/=" if after_value => return assignment(scene),
        "==" if scene.missed(Rule::no_assign) || scene.missed(Rule::no_equals) => scene
            .error("expected-symbol", "`==` compares, and changes nothing")
            .did_you_mean(scene.here(), "="),
        _ => return None,
    })
}

/// Elsewhere these work on bits and sets as well as on conditions, so no one edit is the answer.
fn lone_bar_or_ampersand(scene: &Scene) -> Diagnostic {
    let is_number = |step| scene.is(step, TokenKind::Number);
    let is_compared =
        |step| matches!(scene.word(step), "==" | "!=" | "<" | "<=" | ">" | ">=" | "in");
    let starts_condition = (2..)
        .take_while(|&step| {
            scene
                .token(step)
                .is_some_and(|it| !it.starts_line() && !matches!(it.text, ")" | "{" | "then"))
        })
        .any(is_compared);
    let help = match (scene.word(0), is_number(1) && !starts_condition) {
        ("|", true) if scene.word(-2) == "==" => {
            "to test for one of several values, write `x in [1, 2]`"
        }
        (_, true) => {
            "there are no operators on bits: `x // 2 ^ n % 2` is bit `n` of `x`, and a `Set` can hold flags"
        }
        ("|", false) => {
            "`or` joins conditions, and `+` unites sets; there are no operators on bits"
        }
        (_, false) => {
            "`and` joins conditions, and `a - (a - b)` is what two sets share; there are no operators on bits"
        }
    };
    advise(scene, 0, 0, &format!("`{}` is not an operator here", scene.word(0)), help)
}

/// An assignment where only a value may stand.
fn assignment(scene: &Scene) -> Option<Diagnostic> {
    let error = |message: &str| scene.error("misplaced-assignment", message);
    if scene.word(0) != "=" {
        return Some(match scene.declaration() {
            "fn" if scene
                .open_brackets()
                .first()
                .is_some_and(|&at| scene.tokens[at].text == "{") =>
            {
                error("an assignment is an effect, and has no value")
                    .help("put it on a line of its own, before the `fn`'s last")
            }
            "fn" | "table" => error(&format!("a `{}` writes nothing", scene.declaration()))
                .help("name a value with `let`, or make this an `action`"),
            _ => error("an assignment is an effect, and has no value")
                .help("put it on a line of its own, in a rule"),
        });
    }
    let equal = error("`=` assigns, and cannot stand in a value");
    if scene.innermost_bracket() == "(" && matches!(scene.word(-2), "(" | ",") {
        return Some(equal.help("write `:` to name an argument, or `==` to compare"));
    }
    Some(equal.help("to compare, write `==`").fix(scene.here(), "=="))
}

fn phrase(scene: &Scene) -> Option<Diagnostic> {
    let is_elif = |step| matches!(scene.word(step), "elif" | "elsif" | "elseif");
    if let Some(step) = [0, -1].into_iter().find(|&step| is_elif(step)) {
        return Some(respell(scene, step, step, "else if"));
    }
    let wants_value = scene.wants_value();
    let after_value = scene.missed(Rule::operator);
    let in_query = scene.missed(Rule::filter);
    let (message, help) = match (scene.word(-1), scene.word(0)) {
        ("is", "not") => ("there is no `is not`", "write `x != none`, or `not x is PATTERN`"),
        ("return", _) if scene.declaration() == "fn" => {
            let help = match scene.open_brackets().len() {
                0 | 1 => "a `fn`'s value is its last line: leave out `return`",
                _ => {
                    "a `fn`'s value is its last line: choose it with `if c then a else b`, or keep it in a `state` until then"
                }
            };
            return Some(advise(scene, -1, -1, "there is no `return`", help));
        }
        ("mut", _) if scene.word(-2) == "let" => {
            return Some(advise(scene, -2, -1, "a `let` never changes", "declare it with `state`"));
        }
        ("case", _) if scene.missed(Rule::no_arrow) => {
            return Some(advise(scene, -1, -1, "a row has no `case`", "write `PATTERN => …`"));
        }
        (_, "else") if scene.word(1) == "=>" => {
            let error =
                scene.error("expected-pattern", "the row for everything else starts with `_`");
            return Some(error.did_you_mean(scene.here(), "_"));
        }
        (_, "if" | "when") if in_query && !scene.missed(Rule::no_open_brace) => {
            let error = advise(scene, 0, 0, "a query is filtered with `where`", "write `where`");
            return Some(error.fix(scene.here(), "where"));
        }
        (_, "if") if in_query || scene.missed(Rule::when) => {
            let meant = if in_query { "where" } else { "when" };
            let error =
                scene.error("foreign-syntax", format!("this condition starts with `{meant}`"));
            return Some(error.did_you_mean(scene.here(), meant));
        }
        (_, "for") if in_query => {
            ("a query has one `for`", "part its sources with commas: `for a in xs, b in ys`")
        }
        (_, "for") if scene.missed(Rule::no_close_paren) => (
            "a comprehension needs square brackets beside other arguments",
            "write `f([… for …], other)`",
        ),
        (_, "if") if after_value && !scene.at_line_end() => {
            ("`if` comes before its values", "write `if c then a else b`")
        }
        (_, "{") if scene.missed(Rule::no_then) => {
            ("an `if` that gives a value has no braces", "write `if c then a else b`")
        }
        (_, "then") if scene.missed(Rule::no_open_brace) => {
            ("an `if` among effects has braces, and no `then`", "write `if c { … } else { … }`")
        }
        (_, "asc" | "ascending") if scene.missed(Rule::desc) => {
            ("`order by` is ascending by itself", "leave this out")
        }
        (_, ":") if scene.missed(Rule::no_open_brace) && scene.word(-1) != ")" => {
            ("a body stands in braces, not after `:`", "write `{ … }`")
        }
        (_, ":")
            if scene.word(-1) == ")"
                && matches!(scene.declaration(), "fn" | "table")
                && scene.open_brackets().is_empty() =>
        {
            (
                "a result's type follows `->`",
                "write `fn f(x: Int) -> Int = …`, or `fn f(x: Int) = …`",
            )
        }
        ("[", ":") if wants_value => {
            ("expected a value before `:`", "an empty map is `[]`, and a slice is `xs[..<n]`")
        }
        (":", "]") if wants_value => ("expected a value after `:`", "a slice is written `xs[n..]`"),
        ("=" | "(" | "," | "in" | "+=" | "-=" | "result", "{") if wants_value => (
            "braces do not make a value",
            "write `[1, 2]` for a list or set, `[k: v]` for a map, or `(x: 1)` for a record",
        ),
        (_, "{")
            if scene.missed(Rule::no_end)
                && scene.is(-1, TokenKind::Word)
                && scene.word(2) == ":" =>
        {
            ("a record is built with round brackets", "write `Name(field: value)`")
        }
        (_, "+") if wants_value => ("there is no unary `+`", "leave it out"),
        (_, ".") if wants_value && scene.is(1, TokenKind::Number) => {
            ("a number starts with a digit", "write `0.5`, not `.5`")
        }
        (".", _) if scene.is(-2, TokenKind::Number) && scene.touches(-2) => {
            let help = "write `1.0`, or `1`";
            return Some(advise(scene, -2, -1, "a number's point needs a digit after it", help));
        }
        (".", _) if scene.word(-2) == ".." => return Some(respell(scene, -2, -1, "..")),
        (".", _) if scene.is(0, TokenKind::Number) => (
            "a field has a name, not a number",
            "for an item of a list write `xs[0]`, and take a tuple apart with `let (a, b) = pair`",
        ),
        _ => return None,
    };
    Some(advise(scene, 0, 0, message, help))
}

/// `1.. n` is the open range `1..`, and then `n`.
fn range(scene: &Scene) -> Option<Diagnostic> {
    let step = [0, -1].into_iter().find(|&step| matches!(scene.word(step), ".." | "..<"))?;
    let (dots, end) = (scene.token(step)?, scene.token(step + 1)?);
    let is_operand = match end.kind {
        TokenKind::Word => crate::syntax::words::is_name(end.text),
        TokenKind::Number => true,
        _ => matches!(end.text, "(" | "-"),
    };
    if !is_operand || end.starts_line() || scene.touches(step) || !scene.touches(step - 1) {
        return None;
    }
    let error = Diagnostic::error("bad-range", "the space after these dots leaves the range open")
        .label(scene.span(step, step), "")
        .help(format!("let the end touch the dots, as in `1{}n`", dots.text));
    Some(error.fix(scene.span_of(dots.end()..end.start), ""))
}
