//! Makes several files of a script, which together mean the same: a base and a variant, or a caller.
//!
//! Where the variant overrides or drops a rule, the base has one that refuses the input.

use houserules::internals::number::Generator;
use houserules::internals::source::{FileId, Span};
use houserules::internals::syntax::ast::{DeclKind, Step, StepKind};
use houserules::internals::syntax::parse;

struct Splitter<'t> {
    text: &'t str,
    random: Generator,
    /// What the base has in place of the script's text, in order.
    edits: Vec<(Span, String)>,
    changes: Vec<String>,
}

/// The base, and the variant that extends it as `base.rules`.
pub fn split(text: &str, seed: u64) -> (String, String) {
    let decls = parse(FileId(0), text).0.decls;
    let changes = vec!["extends \"base.rules\"".into()];
    let mut splitter = Splitter { text, random: Generator::new(seed), edits: Vec::new(), changes };
    let mut above = None;
    for decl in &decls {
        match &decl.kind {
            DeclKind::Step(step @ Step { kind: StepKind::Rules(_) | StepKind::Stage(_), .. }) => {
                above = splitter.step(step, above);
                continue;
            }
            _ if splitter.random.up_to(1) == 0 => {}
            DeclKind::Invariant(_) | DeclKind::Ensure(_) => splitter.moved(decl.span, "", ""),
            DeclKind::Result(_) => splitter.moved(decl.span, "override ", "result \"wrong\""),
            _ if decl.name().is_some_and(|it| it.1.text != "_") || decl.role().is_some() => {
                splitter.moved(decl.span, "override ", &text[decl.span.range()])
            }
            _ => {}
        }
        above = None;
    }
    let mut base = text.to_owned();
    splitter.edits.iter().rev().for_each(|(span, new)| base.replace_range(span.range(), new));
    (base, splitter.changes.join("\n") + "\n")
}

/// A script that gives what `callee.rules` does, and then calls it again at each of two ticks.
pub fn caller(callee: &str) -> String {
    let (mut inputs, mut names) = (String::new(), Vec::new());
    for decl in parse(FileId(0), callee).0.decls {
        if let DeclKind::Input(input) = decl.kind {
            inputs.extend([&callee[decl.span.range()], "\n"]);
            names.push(input.name.text);
        }
    }
    let call = format!("game({})", names.join(", "));
    format!(
        "use \"callee.rules\"\nuse \"callee.rules\" as game\n{inputs}state games = [{call}]\n\
         timeline 1..2 {{ rule again {{ games += [{call}] }} }}\nresult games[0]\n"
    )
}

impl Splitter<'_> {
    fn moved(&mut self, span: Span, prefix: &str, left_behind: &str) {
        self.changes.push(format!("{prefix}{}", &self.text[span.range()]));
        self.edits.push((span, left_behind.into()));
    }

    /// `above` names a rule of the step before, and so does what it gives of this one.
    fn step<'s>(&mut self, step: &'s Step, above: Option<&str>) -> Option<&'s str> {
        let rules = match &step.kind {
            StepKind::Rules(rules) => rules,
            StepKind::Stage(stage) => {
                stage.steps.iter().fold(None, |above, inner| self.step(inner, above));
                return None;
            }
            _ => return None,
        };
        let (name, whole) = (&rules[0].name, &self.text[step.span.range()]);
        let rest = &self.text[name.span.end as usize..step.span.end as usize];
        let decoy = |name: &str| format!("rule {name} {{ reject \"left in\" }}");
        let (name, spare) = (&name.text, format!("{}_decoy", name.text));
        match (self.random.up_to(4), above) {
            (0, Some(above)) => {
                self.changes.push(format!("rule {name} after {above}{rest}"));
                self.edits.push((step.span, String::new()));
            }
            (1, _) => {
                self.changes.push(format!("rule {name} before {spare}{rest}\nwithout {spare}"));
                self.edits.push((step.span, decoy(&spare)));
            }
            (2, _) => {
                self.changes.push(format!("without {spare}"));
                self.edits.push((step.span, format!("{} else {whole}", decoy(&spare))));
            }
            _ => {
                let rule = &rules[self.random.up_to(rules.len() as u64 - 1) as usize];
                self.moved(rule.span, "override ", &decoy(&rule.name.text));
            }
        }
        Some(name)
    }
}
