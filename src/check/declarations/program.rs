//! The script as a whole: its steps, its result, and the checks that it carries.

use crate::check::checker::{Checker, counted, listed};
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::names::scope::Body;
use crate::check::tree::{self, Effect, EffectKind, Expectation, Outcome, VarKind};
use crate::number::Number;
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, Decl, DeclKind, SampleStep, StepKind};
use crate::types::Shape;

impl<'a> Checker<'a> {
    pub fn check_steps(&mut self) {
        let decls = &self.assembly.own().decls[..];
        let mut result: Option<Span> = None;
        let mut is_last = true;
        for decl in decls {
            self.body = Body::new(decl.span.file, false);
            match &decl.kind {
                DeclKind::Step(step) => {
                    if let Some(result) = result.filter(|_| std::mem::take(&mut is_last)) {
                        self.report_after_result(step.span, result);
                    }
                    let step = match &step.kind {
                        StepKind::Let(ast::Let { name, .. })
                        | StepKind::State(ast::State { name, .. }) => self.top_line(name),
                        _ => self.step(step),
                    };
                    self.script.steps.extend(step);
                }
                DeclKind::Result(value) => self.check_result(decl, value, &mut result),
                _ => {}
            }
        }
        if result.is_none() && !may_hold(decls, &["result"]) {
            self.check_is_library(decls);
        }
    }

    fn check_result(&mut self, decl: &Decl, value: &'a ast::Expr, first: &mut Option<Span>) {
        let keyword = first_word(decl.span, "result");
        let value = self.value(value);
        if self.is_second(
            first,
            keyword,
            "result",
            "to give several values, write `result (a: x, b: y)`",
        ) {
            return;
        }
        let var = self.new_var("result", keyword, VarKind::Result, Shape::of(&value.ty));
        self.var_mut(var).doc = decl.doc.clone();
        self.mention(keyword, Symbol::Var(var));
        self.script.result = Some(Outcome { var, value });
    }

    /// Notes something that a script has one of, and reports it if it is not the first.
    fn is_second(&mut self, first: &mut Option<Span>, span: Span, what: &str, help: &str) -> bool {
        let first = *first.get_or_insert(span);
        if first != span {
            self.report(
                Diagnostic::error("duplicate-declaration", format!("a script has only one {what}"))
                    .label(span, "this is a second")
                    .label(first, "the first is here")
                    .help(help),
            );
        }
        first != span
    }

    fn report_after_result(&mut self, step: Span, result: Span) {
        let first_line =
            self.loaded.sources.text(step).split(['\n', '\r']).next().unwrap_or_default();
        self.report(
            Diagnostic::error(
                "result-not-last",
                "this stands after `result`, so it would never run",
            )
            .label(first_word(step, first_line), "")
            .label(result, "the run ends here")
            .help("move `result` below every `let`, `state`, `require`, stage and rule"),
        );
    }

    fn check_is_library(&mut self, decls: &[Decl]) {
        let needs_a_run = |decl: &Decl| match &decl.kind {
            DeclKind::Step(step) => matches!(step.kind, StepKind::Stage(_) | StepKind::Rules(_)),
            kind => matches!(kind, DeclKind::Input(_) | DeclKind::Test(_) | DeclKind::Ensure(_)),
        };
        if let Some(last) = decls.last().filter(|_| decls.iter().any(needs_a_run)) {
            let text = self.loaded.sources.text(last.span);
            let start = last.span.end - text.chars().next_back().map_or(0, char::len_utf8) as u32;
            self.report(
                Diagnostic::error("missing-result", "the script has no `result`")
                    .label(Span { start, ..last.span }, "it ends here")
                    .help("add a line such as `result score` after the last rule"),
            );
        }
    }

    pub fn check_claims(&mut self) {
        let decls = &self.assembly.own().decls[..];
        let (mut goal, mut view, mut sample) = (None, None, None);
        let inputs_are_known = !may_hold(decls, &["input"]);
        // Of a script that is called, only what holds during its run counts.
        let is_called = self.assembly.alias.is_some();
        let is_claim = |it: &Decl| matches!(it.kind, DeclKind::Invariant(_) | DeclKind::Ensure(_));
        for decl in decls.iter().filter(|decl| !is_called || is_claim(decl)) {
            self.body = Body::new(
                decl.span.file,
                matches!(decl.kind, DeclKind::Sample(_) | DeclKind::View(_)),
            );
            self.body.sees_result = matches!(decl.kind, DeclKind::Ensure(_) | DeclKind::Goal(_));
            match &decl.kind {
                DeclKind::Invariant(assertion) => {
                    let claim = self.claim(assertion);
                    self.script.invariants.push(claim);
                }
                DeclKind::Ensure(assertion) => {
                    let claim = self.claim(assertion);
                    self.script.ensures.push(claim);
                }
                DeclKind::Goal(written) => {
                    let checked = self.goal(written);
                    let help = "to break ties, aim for a record or list: `maximize [score, -cost]`";
                    if !self.is_second(&mut goal, first_word(decl.span, "maximize"), "goal", help) {
                        self.script.goal = Some(checked);
                    }
                }
                DeclKind::View(written) => {
                    let keyword = first_word(decl.span, "view");
                    let checked = self.view(written, keyword);
                    let help = "to show several values, write `view = (a: x, b: y)`";
                    if !self.is_second(&mut view, keyword, "`view`", help) {
                        self.script.view = Some(checked);
                    }
                }
                DeclKind::Sample(steps) => {
                    let checked = self.sample(steps, decl.span);
                    let help = "set every input in one `sample`";
                    if !self.is_second(
                        &mut sample,
                        first_word(decl.span, "sample"),
                        "`sample`",
                        help,
                    ) {
                        self.script.sample = Some(checked);
                    }
                }
                DeclKind::Test(test) => self.check_test(test, decl.span, inputs_are_known),
                _ => {}
            }
        }
    }

    fn sample(&mut self, steps: &'a [SampleStep], span: Span) -> tree::Sample {
        let mut sample = tree::Sample { span, body: Vec::new(), sets: Vec::new() };
        for step in steps {
            let (name, value) = match step {
                SampleStep::Let(line) => {
                    sample.body.extend(self.let_effects(line));
                    continue;
                }
                SampleStep::Set { input, value } => (input, value),
            };
            let Some(var) = self.var_of_kind(name, VarKind::Input, "unknown-input", "input") else {
                self.infer(value);
                continue;
            };
            let place = self.read_var(var, name.span);
            let value = self.expect(value, &place.ty, Role::Name(&name.text));
            let span = name.span.to(value.span);
            sample
                .body
                .push(Effect { kind: EffectKind::Write { place, operator: None, value }, span });
            if !sample.sets.contains(&var) {
                sample.sets.push(var);
            }
        }
        sample
    }

    /// The input or param that a name must be.
    fn var_of_kind(
        &mut self,
        name: &ast::Name,
        kind: VarKind,
        code: &'static str,
        noun: &str,
    ) -> Option<tree::VarId> {
        // A test may also set the param of a script that is called.
        let mut params = self.script.params.iter().map(|param| param.var);
        let param =
            params.find(|&var| kind == VarKind::Param && self.script[var].name == name.text);
        let own = self.global(&name.text).map(|global| global.symbol);
        match own.or(param.map(|var| Some(Symbol::Var(var)))) {
            Some(Some(Symbol::Var(var))) if self.script[var].kind == kind => {
                self.mention(name.span, Symbol::Var(var));
                return Some(var);
            }
            Some(None) => {}
            None if self.incomplete || self.doubtful.contains(name.text.as_str()) => {}
            _ => {
                let known = match kind {
                    VarKind::Input => {
                        self.script.inputs.iter().map(|input| Symbol::Var(input.var)).collect()
                    }
                    _ => self.script.params.iter().map(|param| Symbol::Var(param.var)).collect(),
                };
                self.unknown_part(code, "the script", noun, name, known);
            }
        }
        None
    }

    fn check_test(&mut self, test: &'a ast::Test, span: Span, inputs_are_known: bool) {
        if inputs_are_known {
            self.check_input_count(test);
        }
        self.check_distinct(test.settings.iter().map(|(name, _)| name));
        for (name, value) in &test.settings {
            if name.text != "seed" {
                self.var_of_kind(name, VarKind::Param, "unknown-param", "param");
            } else if value.text.trim().parse::<u64>().is_err() {
                self.report(
                    Diagnostic::error("bad-seed", "a seed is a whole number of 0 or more")
                        .label(value.span, "")
                        .help("write it like `seed = 7`"),
                );
            }
        }
        let mut texts: Vec<&ast::Json> =
            test.inputs.iter().chain(test.settings.iter().map(|(_, json)| json)).collect();
        texts.extend(&test.moves);
        let expect = match &test.expectation {
            ast::Expectation::Value { value, within } => {
                texts.push(value);
                Expectation::Result {
                    json: value.span,
                    within: within.as_ref().and_then(|json| self.test_number(json)),
                }
            }
            ast::Expectation::Mean { value, within } => {
                texts.push(value);
                self.check_has_mean(value.span);
                Expectation::Mean {
                    json: value.span,
                    value: self.test_number(value).unwrap_or(0.into()),
                    within: within.as_ref().and_then(|json| self.test_number(json)),
                }
            }
            ast::Expectation::Error { words, .. } => {
                Expectation::Error { containing: words.as_ref().map(|words| words.text.clone()) }
            }
        };
        self.script.tests.push(tree::Test {
            name: test.name.text.clone(),
            span,
            inputs: test.inputs.iter().map(|json| json.span).collect(),
            settings: test
                .settings
                .iter()
                .map(|(name, json)| (name.text.clone(), json.span))
                .collect(),
            moves: test.moves.as_ref().map(|json| json.span),
            expect,
            files: texts.iter().filter_map(|json| Some((json.span, json.file.clone()?))).collect(),
            texts: texts.into_iter().map(|json| (json.span, json.text.clone())).collect(),
        });
    }

    fn test_number(&mut self, json: &ast::Json) -> Option<Number> {
        let number = Number::parse(json.text.trim());
        if number.is_none() {
            self.report(
                Diagnostic::error("number-too-large", "this is too large for a Number")
                    .label(json.span, "")
                    .help("write it like `within 0.01`"),
            );
        }
        number
    }

    fn check_input_count(&mut self, test: &ast::Test) {
        let inputs = &self.script.inputs;
        let needed =
            inputs.iter().rposition(|it| self.script.is_needed(it)).map_or(0, |last| last + 1);
        let given = test.inputs.len();
        if (needed..=inputs.len()).contains(&given) {
            return;
        }
        let message = format!(
            "the script has {}, but this test gives {given}",
            counted(inputs.len(), "input")
        );
        let help = match inputs.len() {
            0 => "write `test \"name\": => result`".into(),
            _ => format!(
                "give {}, in that order",
                listed(inputs.iter().map(|input| &*self.script[input.var].name))
            ),
        };
        let span =
            test.inputs.iter().map(|json| json.span).reduce(Span::to).unwrap_or(test.name.span);
        self.report(Diagnostic::error("test-inputs", message).label(span, "").help(help));
    }
}

/// The span of the word that starts a declaration.
fn first_word(span: Span, word: &str) -> Span {
    Span { end: span.end.min(span.start + word.len() as u32), ..span }
}

/// Whether something that has an error may be, or have swallowed, a declaration with such a keyword.
fn may_hold(decls: &[Decl], keywords: &[&str]) -> bool {
    decls.iter().any(|decl| match &decl.kind {
        DeclKind::Broken(broken) => {
            broken.keyword.is_none_or(|keyword| keywords.contains(&keyword))
                || broken.words.iter().any(|word| keywords.contains(&word.as_str()))
        }
        DeclKind::Override(_) | DeclKind::Without(_) => true,
        _ => false,
    })
}
