//! Statements in the wrong place, and misspelt keywords.

use super::{Place, Scene, quote};
use crate::source::{Diagnostic, closest};
use crate::syntax::tokens::TokenKind;
use crate::syntax::tree::Rule;
use crate::syntax::words::{DECLARATIONS, EFFECTS, RESERVED, STEPS};

const STAGE_HELP: &str = "a stage holds rules, stages, `let`, `state` and `require`";

/// The declaration that starts with `word`, or that `word` was meant to start.
pub fn meant_declaration(word: &str) -> Option<&'static str> {
    let meant = match word {
        "def" | "func" | "function" | "fun" => "fn",
        "var" => "state",
        "const" | "val" => "let",
        "struct" | "class" => "record",
        "import" | "include" => "use",
        "replace" | "redefine" => "override",
        "drop" | "disable" => "without",
        "return" | "output" | "print" => "result",
        "for" | "foreach" => "each",
        "loop" => "repeat",
        "assert" => "require",
        "parameter" => "param",
        "on" => return None,
        _ if RESERVED.contains(&word) && word != "let" => return None,
        _ => {
            let exact = DECLARATIONS.iter().copied().find(|keyword| *keyword == word);
            return exact.or_else(|| closest(word, DECLARATIONS.iter().copied()));
        }
    };
    Some(meant)
}

pub fn explain(scene: &Scene) -> Option<Diagnostic> {
    let starts_step = scene.missed(Rule::step);
    if scene.at == 0 || starts_step {
        let place = if scene.at == 0 { scene.place } else { Place::Stage };
        return scene.token(0).map(|_| bad_start(scene, place));
    }
    (bad_change(scene).or_else(|| bad_effect(scene)))
        .or_else(|| header_order(scene))
        .or_else(|| misspelt_clause(scene))
}

/// An `override`, `without`, `extends` or `use … as` that does not go on as it must.
fn bad_change(scene: &Scene) -> Option<Diagnostic> {
    let first = scene.tokens.first()?.text;
    let (message, help) = match (first, scene.at) {
        ("override", 1) => (
            "`override` is followed by a whole declaration, on the same line",
            "write it like `override param lives = 5` or `override rule NAME { … }`",
        ),
        ("without", _) => (
            "`without` is followed by one rule's name",
            "write `without NAME`, a line for each rule",
        ),
        ("extends", _) => {
            ("`extends` is followed by one file's path", "write it like `extends \"dart.rules\"`")
        }
        ("use", 2..) if scene.tokens.get(2).is_some_and(|token| token.text == "as") => (
            "`as` is followed by a name for the script",
            "write it like `use \"duel.rules\" as duel`",
        ),
        _ => return None,
    };
    Some(scene.error("bad-change", message).help(help))
}

fn bad_start(scene: &Scene, place: Place) -> Diagnostic {
    let (word, next) = (scene.word(0), scene.word(1));
    let found = scene.token(0).map(quote).unwrap_or_default();
    let is_write = scene.is(0, TokenKind::Word)
        && matches!(next, "=" | "+=" | "-=" | "*=" | "/=" | "//=" | "%=" | "." | "[" | "(");
    let meant = meant_declaration(word).filter(|meant| *meant != word);
    // `reslut [1]` is a misspelt keyword, but `rest[0] = 1` and `rest = 1` write.
    let is_keyword = meant.is_some() && !scene.touches(0) && !next.ends_with('=');
    let is_effect = (EFFECTS.contains(&word) && word != "while") || (is_write && !is_keyword);
    if is_effect && meant != Some("result") {
        let help = match next {
            "=" => format!(
                "to declare it, write `let {word} = …` or `state {word} = …`; \
                 to change it, write `rule NAME {{ … }}` round this"
            ),
            _ if word == "if" => "write `rule NAME when COND { … }`".to_owned(),
            _ => "write `rule NAME { … }` round it".to_owned(),
        };
        return scene.error("effect-outside-rule", "an effect must stand inside a rule").help(help);
    }
    if place == Place::Stage && DECLARATIONS.contains(&word) && !STEPS.contains(&word) {
        return scene
            .error("misplaced-declaration", format!("`{word}` cannot stand inside a stage"))
            .help(format!("move it to the top level; {STAGE_HELP}"));
    }
    let what = if place == Place::File { "a declaration" } else { "a rule" };
    let error = scene.error("expected-declaration", format!("expected {what}, found {found}"));
    match (meant, word) {
        (Some(meant), _) => error.did_you_mean(scene.here(), meant),
        (_, "while") => error
            .help("write `repeat { rule NAME when COND { … } }`, or move it into a rule or a `fn`"),
        (_, "on") => error.help("write `rule NAME on EVENT { … }`"),
        (_, "until") => error.help("end the `repeat` with `rule done when COND { stop }`"),
        (_, "else") => error.help("`else rule` follows the `}` of another rule"),
        (_, "clamp" | "default" | "within") => error.help("move it to the end of the line above"),
        _ if scene.is(0, TokenKind::Symbol)
            && scene.token(0).is_some_and(|t| t.closer().is_none()) =>
        {
            error.help("to go on from the line above, end that line with the operator")
        }
        _ if place == Place::Stage => error.help(STAGE_HELP),
        _ => error.help("start with a word such as `input`, `let`, `state`, `rule` or `result`"),
    }
}

fn bad_effect(scene: &Scene) -> Option<Diagnostic> {
    // An unknown word is read as a place, and fails on the token after it.
    let step = match scene.missed(Rule::no_effect) {
        true => 0,
        false if scene.missed(Rule::no_assign) && scene.is(-1, TokenKind::Word) => -1,
        false => return None,
    };
    if step == -1 && matches!(scene.word(-2), "." | "?.") {
        return None;
    }
    let (word, span) = (scene.word(step), scene.span(step, step));
    let error = |message: String| Diagnostic::error("expected-effect", message).label(span, "");
    let unknown = || error(format!("`{word}` starts no effect"));
    Some(match word {
        "for" | "foreach" => unknown().did_you_mean(span, "each"),
        "const" | "val" => unknown().did_you_mean(span, "let"),
        "var" => unknown()
            .help("write `let` to name a value, or declare a `state` before the rule to change it"),
        "switch" => unknown().did_you_mean(span, "match"),
        "when" => unknown().did_you_mean(span, "if"),
        "del" | "delete" => unknown().did_you_mean(span, "remove"),
        "fire" | "send" | "trigger" => unknown().did_you_mean(span, "emit"),
        "throw" | "raise" | "error" => unknown().did_you_mean(span, "reject"),
        "loop" | "until" => unknown().help("write `while COND { … }`"),
        "return" => unknown().help("write the value to a `state`; `finish` then goes to `result`"),
        "pick" | "choose" => unknown()
            .help(format!("it belongs in a rule's header: `rule NAME {word} x in xs {{ … }}`")),
        "ask" => unknown().help("it belongs in a rule's header: `rule NAME ask x: Int { … }`"),
        "else" => error("this `else` follows no `if`".to_owned())
            .help("`else rule` comes after the rule's own `}`"),
        _ if EFFECTS.contains(&word) => return None,
        _ if DECLARATIONS.contains(&word) => {
            let help = match word {
                "require" => "write `if not COND { reject \"why\" }`, or move it out of the rule",
                "state" => return None,
                "rule" => "close the rule before it with `}`, or write `if COND { … }`",
                _ => "move it outside these braces",
            };
            Diagnostic::error(
                "misplaced-declaration",
                format!("`{word}` cannot stand among effects"),
            )
            .label(span, "")
            .help(help)
        }
        _ if step == -1 && !scene.is(0, TokenKind::Symbol) => {
            unknown().did_you_mean(span, closest(word, EFFECTS.iter().copied())?)
        }
        _ => return None,
    })
}

fn header_order(scene: &Scene) -> Option<Diagnostic> {
    let is_clause = |word| {
        matches!(word, "at" | "every" | "on" | "when" | "by" | "each" | "pick" | "choose" | "ask")
    };
    let wants_body = scene.missed(Rule::no_open_brace) || scene.missed(Rule::block);
    if scene.word(-2) == "rule" && is_clause(scene.word(-1)) && wants_body {
        let error = Diagnostic::error("expected-name", "this rule has no name");
        let help = format!("write `rule NAME {} …`", scene.word(-1));
        return Some(error.label(scene.span(-2, -2), "").help(help));
    }
    let help = match scene.word(0) {
        _ if wants_body
            && (scene.word(-4), scene.word(-2)) == ("rule", "on")
            && scene.token(0).is_some_and(|token| token.closer().is_none())
            && !scene.at_line_end() =>
        {
            "`on` takes an event, as in `on Hurt(amount)`; a condition starts with `when`"
        }
        "where" | "let" | "at" if scene.missed(Rule::desc) || scene.word(-1) == "desc" => {
            "`order by` comes last in a query"
        }
        "where" if wants_body => {
            "`where` follows a source; a rule's own condition starts with `when`"
        }
        "by" if wants_body && scene.missed(Rule::filter) => {
            "`by PLAYER` comes before `choose`, and `order by KEY` sorts the matches"
        }
        "when" if scene.missed(Rule::filter) => {
            "after a source, write `where`; `when` comes before `each`"
        }
        "before" | "after" if wants_body && !scene.at_line_end() => {
            "it follows the rule's name: `rule NAME after OTHER when COND { … }`"
        }
        word if is_clause(word) && wants_body && !scene.at_line_end() => {
            "a header goes `rule NAME [at E | every E | on EVENT] [when COND] [each | pick | choose QUERY]`"
        }
        _ => return None,
    };
    Some(
        scene
            .error("misplaced-clause", format!("`{}` cannot stand here", scene.word(0)))
            .help(help),
    )
}

/// The keywords that each rule of the grammar may start with.
const STARTS: &[(Rule, &[&str])] = &[
    (Rule::timing, &["at", "every"]),
    (Rule::trigger, &["on"]),
    (Rule::named, &["named"]),
    (Rule::when, &["when"]),
    (Rule::anchor, &["before", "after"]),
    (Rule::selection, &["each", "pick", "choose"]),
    (Rule::ask, &["ask"]),
    (Rule::filter, &["where"]),
    (Rule::order, &["order"]),
    (Rule::desc, &["desc"]),
    (Rule::clamp, &["clamp"]),
    (Rule::default, &["default"]),
    (Rule::tolerance, &["within"]),
    (Rule::failure, &["error"]),
    (Rule::playing, &["playing"]),
    (Rule::from_file, &["from"]),
    (Rule::mean, &["mean"]),
    (Rule::one_rule, &["rule"]),
    (Rule::no_then, &["then"]),
    (Rule::no_else, &["else"]),
    (Rule::no_in, &["in"]),
    (Rule::no_by, &["by"]),
    (Rule::operator, &["and", "or", "else"]),
];

fn misspelt_clause(scene: &Scene) -> Option<Diagnostic> {
    let token = scene.token(0).filter(|token| token.kind == TokenKind::Word)?;
    if RESERVED.contains(&token.text) {
        return None;
    }
    let possible =
        STARTS.iter().filter(|(rule, _)| scene.missed(*rule)).flat_map(|(_, words)| *words);
    let with = (scene.declaration() == "test").then_some("with");
    // One letter is near to any short keyword.
    let is_likely = |word: &&str| word.len() > 2 || word.eq_ignore_ascii_case(token.text);
    let meant = match token.text {
        "for" | "foreach" if scene.missed(Rule::selection) => "each",
        "descending" if scene.missed(Rule::desc) => "desc",
        "sort" | "sorted" if scene.missed(Rule::order) => "order",
        "of" if scene.missed(Rule::no_in) => "in",
        word => closest(word, possible.copied().chain(with).filter(is_likely))?,
    };
    let error = scene.error("unknown-keyword", format!("{} is no keyword", quote(token)));
    Some(error.did_you_mean(scene.here(), meant))
}
