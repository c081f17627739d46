//! The errors of a variant whose changes do not fit its base.

use super::extend::{Inherited, Names, is_alike};
use crate::source::{Diagnostic, Span, closest};
use crate::syntax::ast::{Decl, DeclKind, Name};

pub const NOT_IN_BASE: &str = "not-in-base";

/// The start of a declaration, up to the end of a word of this length.
fn opening(decl: &Decl, word: &str) -> Span {
    Span { end: decl.span.end.min(decl.span.start + word.len() as u32), ..decl.span }
}

/// The keyword of the `result`, goal, `view` or `sample`.
fn keyword_of(single: &Decl) -> &'static str {
    match &single.kind {
        DeclKind::Goal(goal) if goal.maximize => "maximize",
        DeclKind::Goal(_) => "minimize",
        _ => single.role().unwrap_or_default(),
    }
}

/// How an override of this name starts.
fn overriding(keyword: &str, name: &Name) -> String {
    match keyword {
        "use" => format!("`override use \"FILE\" as {}`", name.text),
        _ => format!("`override {keyword} {} …`", name.text),
    }
}

pub fn without_base(decl: &Decl) -> Option<Diagnostic> {
    let word = match decl.kind {
        DeclKind::Override(_) => "override",
        DeclKind::Without(_) => "without",
        _ => return None,
    };
    let error = Diagnostic::error("no-base", format!("`{word}` changes a base, and there is none"));
    let help = "name the script to change, in a line such as `extends \"dart.rules\"`";
    Some(error.label(opening(decl, word), "").help(help))
}

pub fn second_base(second: &Decl, first: &Decl) -> Diagnostic {
    Diagnostic::error("duplicate-declaration", "a script extends only one base")
        .label(second.span, "this is a second")
        .label(first.span, "the first is here")
        .help("to have the changes of both, make one of them extend the other")
}

pub fn rival_variant(extends: Span, rival: &str) -> Diagnostic {
    Diagnostic::error("two-variants", format!("`{rival}` already extends this base"))
        .label(extends, "a script can hold only one variant of it")
        .help("make one variant extend the other, or call one with `use \"FILE\" as NAME`")
}

pub fn changed_twice(what: &str, second: Span, first: Span) -> Diagnostic {
    Diagnostic::error("changed-twice", format!("this variant changes {what} twice"))
        .label(second, "")
        .label(first, "it is changed here too")
        .help("keep one of the two")
}

/// Suggests the nearest of `known` to a name that is not among them.
fn misspelt<'n>(
    error: Diagnostic,
    name: &Name,
    known: impl Iterator<Item = &'n String>,
    help: impl Into<String>,
) -> Diagnostic {
    let mut known: Vec<&str> = known.map(String::as_str).collect();
    known.sort_unstable();
    match closest(&name.text, known) {
        Some(meant) => error.did_you_mean(name.span, meant),
        None => error.help(help),
    }
}

fn not_in_base(keyword: &str, name: &Name) -> Diagnostic {
    Diagnostic::error(NOT_IN_BASE, format!("the base has no {keyword} `{}`", name.text))
        .label(name.span, "")
}

pub fn nothing_to_override(keyword: &str, name: &Name, base: &Names) -> Diagnostic {
    let error = not_in_base(keyword, name);
    let other = base.others.get(&name.text).map(|all| (all[0].keyword, all[0].span));
    if let Some((word, span)) = other.or(base.rules.get(&name.text).map(|&span| ("rule", span))) {
        let help = format!("write {}", overriding(word, name));
        return error.label(span, format!("it is declared with `{word}`")).help(help);
    }
    let help = "to add it, leave `override` out";
    let alike = base.others.iter().filter(|(_, all)| is_alike(keyword, all[0].keyword));
    match keyword {
        "rule" => misspelt(error, name, base.rules.keys(), help),
        _ => misspelt(error, name, alike.map(|(name, _)| name), help),
    }
}

pub fn nothing_to_drop(name: &Name, base: &Names) -> Diagnostic {
    let error = not_in_base("rule", name);
    match base.others.get(&name.text).map(|all| all[0]) {
        Some(Inherited { keyword, span, .. }) => {
            error.label(span, format!("it is declared with `{keyword}`")).help(format!(
                "only a rule can be dropped; to change this, write {}",
                overriding(keyword, name)
            ))
        }
        None => {
            misspelt(error, name, base.rules.keys(), "there is nothing to drop: leave this out")
        }
    }
}

pub fn no_anchor(name: &Name, base: &Names) -> Diagnostic {
    let help = "name a rule of the base, or one that this variant adds above";
    misspelt(not_in_base("rule", name), name, base.rules.keys(), help)
}

pub fn no_single(new: &Decl) -> Diagnostic {
    Diagnostic::error(NOT_IN_BASE, format!("the base has no {}", new.role().unwrap_or_default()))
        .label(opening(new, keyword_of(new)), "")
        .help("to add it, leave `override` out")
}

pub fn several(name: &Name, all: &[Inherited]) -> Diagnostic {
    let message = format!("several stages of the base declare `{}`", name.text);
    let error =
        Diagnostic::error("ambiguous-override", message).label(name.span, "which is meant?");
    (all.iter().fold(error, |error, one| error.label(one.span, "")))
        .help("in the base, give each a name of its own")
}

pub fn other_names(new: &Name, old: Inherited) -> Diagnostic {
    Diagnostic::error(
        "ambiguous-override",
        "a `let` is overridden whole, by one with the same names",
    )
    .label(new.span, "")
    .label(old.whole, "the base's has these")
    .help("give the override just those names")
}

fn taken(message: String, new: Span, old: Span) -> Diagnostic {
    Diagnostic::error("name-in-base", message)
        .label(new, "declared again here")
        .label(old, "the base declares it here")
}

pub fn clash(keyword: &str, name: &Name, old: Inherited) -> Diagnostic {
    let (text, word) =
        (&name.text, if is_alike(keyword, old.keyword) { keyword } else { old.keyword });
    taken(format!("the base already has `{text}`"), name.span, old.span)
        .help(format!("to replace it, write {}; else choose another name", overriding(word, name)))
}

pub fn rule_clash(name: &Name, old: Span) -> Diagnostic {
    let text = &name.text;
    taken(format!("the base already has a rule `{text}`"), name.span, old).help(format!(
        "to replace it, write `override rule {text} …`; to add one, `rule NAME after {text} …`"
    ))
}

pub fn single_clash(new: &Decl, old: &Decl) -> Diagnostic {
    let (role, word) = (new.role().unwrap_or_default(), keyword_of(new));
    taken(
        format!("the base already has a {role}"),
        opening(new, word),
        opening(old, keyword_of(old)),
    )
    .help(format!("to replace it, write `override {word} …`"))
}
