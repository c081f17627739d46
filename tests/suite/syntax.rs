//! The parser: what it reads, what it says about mistakes, and that nothing makes it hang or panic.

use std::fmt::Write;

use houserules::internals::source::{Diagnostic, FileId, SourceFile};
use houserules::internals::syntax::ast::{
    DeclKind, Expectation, Expr, ExprKind, File, Member, StepKind,
};
use houserules::internals::syntax::{MAX_SCRIPT_BYTES, Reparser, parse, tokens};

use crate::syntax_samples::{Dice, generated_script, scripts};

fn parsed(text: &str) -> File {
    let (file, errors) = parse(FileId(0), text);
    assert_eq!(errors, [], "in {text}");
    file
}

fn errors(text: &str) -> Vec<Diagnostic> {
    parse(FileId(0), text).1
}

/// An expression with brackets round every operation.
fn grouped(expr: &Expr, text: &str) -> String {
    let show = |expr: &Expr| grouped(expr, text);
    let join = |operands: &[Expr], op| operands.iter().map(show).collect::<Vec<_>>().join(op);
    let end = |end: &Option<Expr>| end.as_ref().map(show).unwrap_or_default();
    let inner = match &expr.kind {
        ExprKind::Or(operands) => join(operands, " or "),
        ExprKind::And(operands) => join(operands, " and "),
        ExprKind::Coalesce(operands) => join(operands, " ?? "),
        ExprKind::Not(operand) => format!("not {}", show(operand)),
        ExprKind::Negate(operand) => format!("-{}", show(operand)),
        ExprKind::Reject(operand) => format!("reject {}", show(operand)),
        ExprKind::Power { base, exponent } => format!("{} ^ {}", show(base), show(exponent)),
        ExprKind::As { value, ty } => format!("{} as {}", show(value), &text[ty.span.range()]),
        ExprKind::Is { value, pattern } => {
            format!("{} is {}", show(value), &text[pattern.span.range()])
        }
        ExprKind::Range(range) => format!("{}..{}", end(&range.start), end(&range.end)),
        ExprKind::Compare { left, op, right, .. } => {
            format!("{} {} {}", show(left), op.symbol(), show(right))
        }
        ExprKind::In { item, negated, collection } => {
            format!(
                "{} {} {}",
                show(item),
                if *negated { "not in" } else { "in" },
                show(collection)
            )
        }
        ExprKind::Arithmetic { first, rest } => rest.iter().fold(show(first), |left, next| {
            format!("{left} {} {}", next.op.symbol(), show(&next.operand))
        }),
        ExprKind::If { branches, otherwise } => {
            let branch = |(test, value): &(Expr, Expr)| {
                format!("if {} then {} else ", show(test), show(value))
            };
            branches.iter().map(branch).collect::<String>() + &show(otherwise)
        }
        _ => return text[expr.span.range()].to_owned(),
    };
    format!("({inner})")
}

#[test]
fn operators_group_as_the_manual_says() {
    let cases = [
        ("a or b and not c == d or e", "(a or (b and (not (c == d))) or e)"),
        ("a - b + c * d // e % f", "(a - b + (c * d // e % f))"),
        ("-2 ^ 3 ^ -x.y", "(-(2 ^ (3 ^ (-x.y))))"),
        ("2 ^ -1 * 3", "((2 ^ (-1)) * 3)"),
        ("2 * -t as Int", "(2 * ((-t) as Int))"),
        ("t as Int ?? 0", "((t as Int) ?? 0)"),
        ("t as Int? ?? 0", "((t as Int?) ?? 0)"),
        ("t as Int < 5", "((t as Int) < 5)"),
        ("t as Set<0..9> == s", "((t as Set<0..9>) == s)"),
        ("a as Int..b as Int", "((a as Int)..(b as Int))"),
        ("x not in 0..n - 1", "(x not in (0..(n - 1)))"),
        (
            "x in 1 .. n and y in 1.. and z in ..<3",
            "((x in (1..n)) and (y in (1..)) and (z in (..3)))",
        ),
        ("a ?? b ?? -1 < 2", "((a ?? b ?? (-1)) < 2)"),
        ("e is Hit(d) | Rest and d > 5", "((e is Hit(d) | Rest) and (d > 5))"),
        ("2 * if c then 1 else 2 + 10", "(2 * (if c then 1 else (2 + 10)))"),
        ("if a then 1 else if b then 2 else 3", "(if a then 1 else if b then 2 else 3)"),
        ("if a then reject \"no\" else reject", "(if a then (reject \"no\") else reject)"),
        ("a\n  and b # why\n  or c", "((a and b) or c)"),
        ("a +\n  b", "(a + b)"),
    ];
    for (written, expected) in cases {
        let text = format!("result {written}  # the end\n");
        let file = parsed(&text);
        let DeclKind::Result(expr) = &file.decls[0].kind else { panic!("{written}") };
        assert_eq!(grouped(expr, &text), expected);
        assert_eq!(&text[expr.span.range()], written);
    }
}

#[test]
fn lines_run_on_in_brackets_and_headers_but_not_in_braces() {
    parsed("rule r\n  when a\n    + b > 1\n  each x\n  in xs\n{\n}");
    parsed("rule r { after (1)\n{ stop } }");
    parsed("result (a\n  + b\n  .c)");
    parsed("result [match n {\n  0 => 5\n  -1\n    => 6\n}]");
    assert_eq!(errors("result (match n { _ => a\n  + b })").len(), 1);
}

#[test]
fn a_doc_is_the_comment_right_above() {
    let file = parsed(
        "\u{feff}# One.\r\n#   Two.\r\nrecord R {\r  # Field.\r  a: Int # no\r  b: Int\r}\n# Loose.\n\nresult 1",
    );
    assert_eq!(file.decls[0].doc.as_deref(), Some("One.\n  Two."));
    assert_eq!(file.decls[1].doc, None);
    let DeclKind::Record(record) = &file.decls[0].kind else { panic!() };
    let [Member::Field(a), Member::Field(b)] = &record.members[..] else { panic!() };
    assert_eq!((a.doc.as_deref(), b.doc.as_deref()), (Some("Field."), None));
}

#[test]
fn a_tests_json_keeps_its_offsets_without_comments_or_trailing_commas() {
    let file = parsed("test \"t\": 1 => [\"#,]\", # é\n 2,]");
    let DeclKind::Test(test) = &file.decls[0].kind else { panic!() };
    let Expectation::Value { value, .. } = &test.expectation else { panic!() };
    assert_eq!(value.text, "[\"#,]\",     \n 2 ]");
    assert_eq!(value.text.len(), value.span.range().len());
}

#[test]
fn a_broken_declaration_keeps_its_name_and_spoils_no_other() {
    let text = "fn f(x: Int = 1\neach x in xs {\n  rule a { x = }\n  rule b { stop }\n}\nresult 1";
    let (file, errors) = parse(FileId(0), text);
    assert_eq!(errors.len(), 2);
    let DeclKind::Broken(broken) = &file.decls[0].kind else { panic!() };
    assert_eq!((broken.keyword, broken.name.as_ref().unwrap().text.as_str()), (Some("fn"), "f"));
    let DeclKind::Step(step) = &file.decls[1].kind else { panic!() };
    let StepKind::Stage(stage) = &step.kind else { panic!() };
    assert!(matches!(stage.steps[0].kind, StepKind::Broken(_)));
    assert!(matches!(stage.steps[1].kind, StepKind::Rules(_)));
    assert!(matches!(file.decls[2].kind, DeclKind::Result(_)));
}

#[test]
fn common_mistakes_are_explained() {
    let mut report = String::new();
    for script in include_str!("../syntax/mistakes.txt").replace('\r', "").split("\n\n") {
        let errors = errors(script);
        assert!(!errors.is_empty(), "{script} parses");
        writeln!(report, "{}", script.trim_end()).unwrap();
        for error in errors {
            let span = error.span().unwrap();
            let line = SourceFile::new("", script).position(span.range().start).line + 1;
            let (place, code) = (&script[span.range()], error.code);
            writeln!(report, "  × line {line} at «{place}», {code}: {}", error.message).unwrap();
            if let Some(help) = error.help {
                writeln!(report, "    help: {help}").unwrap();
            }
            if let Some(fix) = error.fix {
                let mut fixed = script.to_owned();
                fixed.replace_range(fix.span.range(), &fix.replacement);
                writeln!(report, "    fixed: {}", fixed.lines().nth(line - 1).unwrap()).unwrap();
            }
        }
        report.push('\n');
    }
    insta::assert_snapshot!(report);
}

/// Each is what comes first, what opens a level, what is innermost, and what closes a level.
const NESTING_FORMS: &[[&str; 4]] = &[
    ["result ", "(", "1", ")"],
    ["result ", "[", "1", "]"],
    ["result ", "f(", "1", ")"],
    ["result ", "xs[", "1", "]"],
    ["result ", "(a: ", "1", ")"],
    ["result ", "[1: ", "1", "]"],
    ["result ", "1 + (", "1", ")"],
    ["result ", "a and (", "1", ")"],
    ["result ", "-(", "1", ")"],
    ["result ", "1 .. (", "1", ")"],
    ["result ", "1..-(", "1", ")"],
    ["result ", "[x for x in ", "xs", "]"],
    ["result ", "[x for x in a or b and c == d..e + f * -", "xs", "]"],
    ["result ", "sum(", "1", " for x in xs)"],
    ["result ", "\"{", "1", "}\""],
    ["result ", "- ", "1", ""],
    ["result ", "not ", "a", ""],
    ["result ", "2 ^ ", "1", ""],
    ["result ", "", "a", ".b"],
    ["result ", "", "a", "[0]"],
    ["result ", "", "a", " as T"],
    ["result ", "if ", "a", " then 1 else 2"],
    ["result ", "if a then ", "1", " else 2"],
    ["result ", "if a then 1 else 1 + ", "2", ""],
    ["result ", "match a { _ => ", "1", " }"],
    ["result ", "match ", "a", " { _ => 1 }"],
    ["result ", "x as [T; ", "1", "]"],
    ["result x is ", "some(", "y", ")"],
    ["result x is ", "[", "y", "]"],
    ["input x: ", "[", "T", "]"],
    ["input x: ", "(", "T", ")"],
    ["input x: ", "(a: ", "T", ")"],
    ["input x: ", "Set<", "T", ">"],
    ["test \"t\": 1 => ", "[", "1", "]"],
    ["test \"t\": 1 => ", "{\"a\": ", "1", "}"],
    ["", "repeat { ", "let x = 1", " }"],
    ["rule r { ", "if a { ", "stop", " }"],
    ["rule r { ", "if a {} else { ", "stop", " }"],
    ["rule r { ", "after (1) { ", "stop", " }"],
    ["rule r { ", "match a { _ => ", "stop", " }"],
];

pub fn nested_scripts(depth: usize) -> impl Iterator<Item = String> {
    NESTING_FORMS.iter().map(move |[first, open, inner, close]| {
        let last = if first.contains("{ ") { " }" } else { "" };
        format!("{first}{}{inner}{}{last}", open.repeat(depth), close.repeat(depth))
    })
}

#[test]
fn every_form_nests_250_deep_and_none_260() {
    nested_scripts(250).for_each(|script| drop(parsed(&script)));
    for script in nested_scripts(260).chain(nested_scripts(600)) {
        let codes: Vec<_> = errors(&script).iter().map(|error| error.code).collect();
        assert_eq!(codes, ["too-deep"], "{}", &script[..40]);
    }
}

/// With backtracking, each of these would take some 2^60 steps.
#[test]
fn a_fault_deep_inside_any_form_is_one_error() {
    for [first, open, inner, close] in NESTING_FORMS {
        let (open, close) = (open.repeat(60), close.repeat(60));
        assert_eq!(errors(&format!("{first}{open}{inner} @{close}")).len(), 1, "{first}{open}");
        assert!(errors(&format!("{first}{open}{inner}")).len() <= 1, "{first}{open}");
    }
}

#[test]
fn a_bound_may_start_with_eight_brackets_and_a_type_with_many_more() {
    let nested = |depth: usize, inner: &str| "(".repeat(depth) + inner + &")".repeat(depth);
    parsed(&format!("input x: {}..9", nested(8, "1")));
    parsed(&format!("input x: {}", nested(250, &(" ".repeat(100_000) + "T"))));
}

#[test]
fn a_flat_chain_may_be_any_length() {
    let chains = [
        ("result 1", " + 1", ""),
        ("result a", " and a", ""),
        ("result a", " ?? a", ""),
        ("result ", "if a then 1 else ", "2"),
        ("result x is 1", " | 1", ""),
        ("rule r { if a {}", " else if a {}", " }"),
        ("rule r {}", " else rule r {}", ""),
    ];
    for (first, link, last) in chains {
        parsed(&format!("{first}{}{last}", link.repeat(1_000)));
    }
}

#[test]
fn a_script_that_is_too_large_is_refused() {
    assert_eq!(errors(&"#".repeat(MAX_SCRIPT_BYTES + 1))[0].code, "script-too-large");
}

#[test]
fn generated_scripts_parse() {
    (0..300).for_each(|seed| drop(parsed(&generated_script(seed))));
}

#[test]
fn parsing_again_after_edits_gives_what_parsing_afresh_does() {
    const TYPED: &[&str] = &[
        "",
        "x",
        "\n",
        "}",
        "(",
        "\"",
        "#",
        "체",
        "\nand a",
        "\nelse rule r {\n",
        "\nlet a = 1\n",
    ];
    let mut dice = Dice::new(3);
    let mut parser = Reparser::default();
    for seed in 0..40 {
        let whole =
            [0, 5, 10, 15].map(|step| generated_script(seed * 20 + step)).join("\nrule r {}\n");
        let mut text = whole.clone();
        for round in 0..12 {
            if round % 4 == 0 {
                text.clone_from(&whole);
            } else {
                let start = text.floor_char_boundary(dice.below(text.len() + 1));
                let end = text.floor_char_boundary(start + dice.below(3));
                text.replace_range(start..end, dice.pick(TYPED));
            }
            assert!(parser.parse(FileId(0), &text) == parse(FileId(0), &text), "{text}");
        }
    }
    let open = "rule a {}\nelse rule b {\nlet x = 1\nlet y = 2\nlet z = 3\n";
    parser.parse(FileId(0), open);
    assert_eq!(parser.parse(FileId(0), &format!("{open}}}")).0.decls.len(), 1);
}

#[test]
fn damaged_scripts_get_errors_that_point_into_them() {
    const JUNK: &[&str] =
        &["", "", "(", ")", "{", "}", "]", "\"", "\n", "..", "é🎯", "\\", "if", "=", ";", "\r"];
    let mut dice = Dice::new(7);
    let generated = (0..300).map(generated_script);
    for script in scripts().into_iter().chain(generated) {
        let tokens = tokens::scan(&script);
        for _ in 0..tokens.len().min(4) {
            let token = tokens[dice.below(tokens.len())];
            let at = script.floor_char_boundary(token.start + dice.below(token.text.len() + 1));
            let mut damaged = script.clone();
            match dice.below(4) {
                0 => damaged.truncate(at),
                1 => damaged.insert_str(at, dice.pick(JUNK)),
                _ => damaged.replace_range(token.range(), dice.pick(JUNK)),
            }
            for error in errors(&damaged) {
                let spans = error.labels.iter().map(|label| label.span);
                let mut spans = spans.chain(error.fix.as_ref().map(|fix| fix.span));
                assert!(spans.all(|span| damaged.get(span.range()).is_some()), "{damaged}");
                assert!(error.span().is_some() && !error.message.contains("no_"), "{damaged}");
            }
        }
    }
}
