//! The explanation of last resort: what was expected, and what was found.

use super::{Scene, quote};
use crate::source::Diagnostic;
use crate::syntax::tokens::TokenKind;
use crate::syntax::tree::Rule;
use crate::syntax::words::RESERVED;

/// What a missed rule means to a reader: the error's code, what was expected, and a help.
struct Wanted(Rule, &'static str, &'static str, &'static str);

const SYMBOL: &str = "expected-symbol";
const KEYWORD: &str = "expected-keyword";
const JSON_HELP: &str =
    "a test's values are JSON, such as `3`, `\"Star\"`, `[1, 2]` or `{\"hp\": 5}`";
const TYPE_HELP: &str = "a type is a name like `Int`, a range like `0..10`, or a list like `[Int]`";
const PATTERN_HELP: &str =
    "a pattern is a literal, a range, a variant, a name or `_`; to test more, add `if COND`";

/// The first that was missed is reported.
const WANTED: &[Wanted] = &[
    Wanted(Rule::no_then, KEYWORD, "`then`", "write `if c then a else b`"),
    Wanted(
        Rule::no_else,
        KEYWORD,
        "`else`",
        "an `if` that gives a value needs both: `if c then a else b`",
    ),
    Wanted(Rule::no_in, KEYWORD, "`in`", "a source is `x in xs`, or `i, x in xs`"),
    Wanted(Rule::no_by, KEYWORD, "`by`", "write `order by KEY`"),
    Wanted(Rule::json, "bad-json", "a JSON value", JSON_HELP),
    Wanted(Rule::no_arrow, SYMBOL, "`=>`", ""),
    Wanted(Rule::no_colon, SYMBOL, "`:`", ""),
    Wanted(Rule::no_equals, SYMBOL, "`=`", ""),
    Wanted(Rule::no_json_key, "bad-json", "a key in double quotes", JSON_HELP),
    Wanted(Rule::no_json, "bad-json", "a JSON value", JSON_HELP),
    Wanted(Rule::no_value, "expected-value", "a value", ""),
    Wanted(Rule::expr, "expected-value", "a value", ""),
    Wanted(Rule::no_pattern, "expected-pattern", "a pattern", PATTERN_HELP),
    Wanted(Rule::pattern, "expected-pattern", "a pattern", PATTERN_HELP),
    Wanted(Rule::row, "expected-pattern", "a pattern", PATTERN_HELP),
    Wanted(Rule::effect_row, "expected-pattern", "a pattern", PATTERN_HELP),
    Wanted(Rule::ty, "expected-type", "a type", TYPE_HELP),
    Wanted(Rule::cast_type, "expected-type", "a type", TYPE_HELP),
    Wanted(
        Rule::no_effect,
        "expected-effect",
        "an effect",
        "an effect is an assignment like `x += 1`, an action's call, or starts with `let`, \
         `if`, `each`, `while`, `match`, `remove` or `after`",
    ),
    Wanted(Rule::one_rule, KEYWORD, "`rule`", "after a rule, write `else rule NAME { … }`"),
    Wanted(
        Rule::parameters,
        SYMBOL,
        "`(`",
        "list the parameters with their types, as in `(x: Int)`, or write `()`",
    ),
    Wanted(Rule::no_open_brace, SYMBOL, "`{`", ""),
    Wanted(Rule::block, SYMBOL, "`{`", ""),
    Wanted(Rule::query, "expected-name", "a source", "a source is `x in xs`, or `i, x in xs`"),
    Wanted(Rule::source, "expected-name", "a source", "a source is `x in xs`, or `i, x in xs`"),
    Wanted(Rule::name, "expected-name", "a name", ""),
    Wanted(Rule::parameter, "expected-name", "a name", ""),
    Wanted(Rule::field, "expected-name", "a field", "a field is `name: Type`"),
    Wanted(
        Rule::variant,
        "expected-name",
        "a variant's name",
        "a variant is `Name`, or `Name = \"spelling\"`",
    ),
    Wanted(Rule::setting, "expected-name", "a param's name", "write `with NAME = VALUE`"),
    Wanted(
        Rule::draw,
        "expected-name",
        "an input's name",
        "a `sample` holds `let`s, and lines like `INPUT = VALUE`",
    ),
    Wanted(Rule::plain_text, "expected-text", "a text in double quotes", ""),
    Wanted(Rule::text, "expected-text", "a text in double quotes", ""),
    Wanted(
        Rule::no_assign,
        SYMBOL,
        "`=`, `+=` or another assignment",
        "an effect changes something, as in `x += 1`, or calls an action",
    ),
    Wanted(Rule::no_close_angle, SYMBOL, "`,` or `>`", ""),
    Wanted(Rule::no_close_paren, SYMBOL, "`,` or `)`", ""),
    Wanted(Rule::no_close_bracket, SYMBOL, "`,` or `]`", ""),
    Wanted(Rule::no_item_end, SYMBOL, "`,` or a new line", ""),
    Wanted(
        Rule::no_end,
        "expected-end",
        "the end of the line",
        "put an operator between two values, and a new line or `;` between two statements",
    ),
    Wanted(Rule::no_close_brace, SYMBOL, "`}`", ""),
];

pub fn explain(scene: &Scene) -> Diagnostic {
    let Some(&Wanted(rule, code, what, help)) = WANTED.iter().find(|wanted| scene.missed(wanted.0))
    else {
        let found = scene.token(0).map_or("the end of the line".to_owned(), quote);
        return scene.error("unexpected-token", format!("{found} cannot stand here"));
    };
    let is_reserved = RESERVED.contains(&scene.word(0)) && !scene.at_line_end();
    if code == "expected-name" && is_reserved {
        let word = scene.word(0);
        return scene
            .error("reserved-word", format!("`{word}` is reserved, and cannot be a name"))
            .help(format!("choose another name, such as `{word}_`"));
    }
    // What is missing at the end of a line is not the next line's fault.
    let starts_item = matches!(scene.word(-1), "{" | "," | ";")
        || matches!(
            rule,
            Rule::no_effect
                | Rule::row
                | Rule::effect_row
                | Rule::field
                | Rule::variant
                | Rule::draw
                | Rule::no_close_brace
        );
    let error = match (scene.token(-1), scene.token(0)) {
        (_, Some(found)) if starts_item || !scene.at_line_end() => {
            scene.error(code, format!("expected {what}, found {}", quote(found)))
        }
        (before, _) => {
            let before = before.map(quote).unwrap_or_default();
            Diagnostic::error(code, format!("expected {what} after {before}"))
                .label(scene.span(-1, -1), "")
        }
    };
    match particular_help(scene, rule).unwrap_or(help) {
        "" => error,
        help => error.help(help),
    }
}

fn particular_help(scene: &Scene, rule: Rule) -> Option<&'static str> {
    let starts_with_operator = scene.at_line_end()
        && scene.is(0, TokenKind::Symbol)
        && scene.token(0).is_some_and(|token| !token.is_closer() && token.closer().is_none());
    let in_fn_body = scene.declaration() == "fn" && scene.innermost_bracket() == "{";
    Some(match (rule, scene.declaration()) {
        (Rule::no_effect | Rule::no_close_brace | Rule::row, _) if starts_with_operator => {
            "to go on from the line above, end that line with the operator"
        }
        (Rule::no_arrow | Rule::no_colon | Rule::plain_text, "test")
            if scene.open_brackets().is_empty() =>
        {
            "a test is `test \"name\": INPUT, INPUT => RESULT`, with its values in JSON"
        }
        (Rule::name | Rule::source, _)
            if scene.word(-1) == "," && scene.innermost_bracket() == "(" =>
        {
            "beside other arguments a comprehension needs square brackets: `f([… for …], other)`"
        }
        (Rule::no_end, "test") => "a test's result is one JSON value, and nothing is worked out",
        (Rule::no_colon, "test") => JSON_HELP,
        (Rule::no_arrow, _) => {
            "a row is `PATTERN => …`; to test more, write `PATTERN if COND => …`"
        }
        (Rule::no_colon, "input") => "an input names its type, as in `input level: Int = 1`",
        (Rule::no_colon, _) => "give its type, as in `name: Int`",
        (Rule::no_equals, "view") => "write `view = VALUE`, or `view(me: Player) = VALUE`",
        (Rule::no_equals, _) if scene.word(-1) == ")" => "a `fn`'s body is `= VALUE` or `{ … }`",
        (Rule::no_equals, "type") => "write `type Pins = 0..10`, or `record Name { … }`",
        (Rule::no_equals, _) => "give it a value, as in `= 0`",
        (Rule::plain_text, "use") => "write `use \"common.rules\"`",
        (Rule::text, "enum") => {
            "a spelling is a text, as in `Ten = \"10\"`; a `table` gives variants numbers"
        }
        (Rule::name, _) if scene.word(-1) == "rule" => "every rule has a name: `rule NAME { … }`",
        (Rule::no_open_brace | Rule::block, _)
            if scene.word(-2) == "rule" && !scene.at_line_end() =>
        {
            "a rule's name is one word, as in `rule first_blood { … }`"
        }
        (Rule::expr | Rule::no_value, "result") if scene.at == 1 => "write `result VALUE`",
        (Rule::expr | Rule::no_value | Rule::no_close_brace, _)
            if in_fn_body && scene.at_line_end() | (scene.word(0) == "}") =>
        {
            "a `fn`'s body is any `let`s, `state`s and effects, and then its one value"
        }
        (Rule::no_end, _) if matches!(scene.word(0), "clamp" | "default") => {
            "only a `state` has a `clamp` or a `default`"
        }
        (Rule::no_end, _) if scene.word(0) == "," => "part statements with a new line or `;`",
        _ => return None,
    })
}
