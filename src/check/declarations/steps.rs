//! Stages and rules: what runs from top to bottom.

use crate::check::checker::{Checker, with_stack};
use crate::check::expressions::fit::Role;
use crate::check::index::Symbol;
use crate::check::tree::{Claim, Mode, Range, Rule, RuleId, RuleInfo, Step, Timing, VarKind};
use crate::source::{Diagnostic, Span};
use crate::syntax::ast::{self, SelectionMode, StageKind, StepKind};
use crate::types::{Shape, Type};

impl<'a> Checker<'a> {
    /// A `let` with a pattern gives several, and what did not parse gives none.
    pub fn step(&mut self, step: &'a ast::Step) -> Vec<Step> {
        self.written_in(step.span.file, |this| this.step_kind(step))
    }

    fn step_kind(&mut self, step: &'a ast::Step) -> Vec<Step> {
        vec![match &step.kind {
            StepKind::Let(line) => {
                let lets = self.local_let(line).into_iter();
                return lets.map(|(var, value)| Step::Let(var, value)).collect();
            }
            StepKind::State(line) => Step::State(self.local_state(line, VarKind::State)),
            StepKind::Require(assertion) => Step::Require(self.claim(assertion)),
            StepKind::Stage(stage) => with_stack(|| self.scoped(|this| this.stage(stage))),
            StepKind::Rules(rules) => {
                let ids = self.declare_rules(rules);
                self.rule_chain(rules, ids)
            }
            StepKind::Broken(broken) => {
                match (&broken.name, broken.keyword) {
                    (Some(name), Some("let" | "state")) if !self.is_local(&name.text) => {
                        self.declare_local(name, VarKind::State, Shape::Unknown);
                    }
                    (_, Some("rule")) => {}
                    _ => self.doubtful.extend(broken.words.iter().map(String::as_str)),
                }
                self.unresolved += 1;
                return Vec::new();
            }
        }]
    }

    pub fn claim(&mut self, assertion: &'a ast::Assertion) -> Claim {
        let condition = self.scoped(|this| this.condition(&assertion.condition));
        let message = assertion.message.as_ref().map(|message| self.message(message));
        Claim { condition, message }
    }

    fn stage(&mut self, stage: &'a ast::Stage) -> Step {
        let steps = |this: &mut Self| this.stage_steps(&stage.steps);
        match &stage.kind {
            StageKind::Each(query) => Step::Each(self.query(query), steps(self)),
            StageKind::Timeline(ticks) => Step::Timeline(self.ticks(ticks), steps(self)),
            StageKind::Repeat => {
                let keyword =
                    Span { end: stage.header.start + "repeat".len() as u32, ..stage.header };
                Step::Repeat(keyword, steps(self))
            }
        }
    }

    /// An `on` rule is checked last, since it sees all of its stage's names wherever it stands.
    fn stage_steps(&mut self, written: &'a [ast::Step]) -> Vec<Step> {
        let (mut steps, mut handlers) = (Vec::new(), Vec::new());
        for step in written {
            match &step.kind {
                StepKind::Rules(rules) if matches!(rules[0].timing, Some(ast::Timing::On(_))) => {
                    handlers.push((
                        steps.len(),
                        self.body.locals.len(),
                        rules,
                        self.declare_rules(rules),
                    ));
                    steps.push(Step::Rules(Vec::new()));
                }
                _ => steps.extend(self.step(step)),
            }
        }
        for (at, above, rules, ids) in handlers {
            self.body.below = above..self.body.locals.len();
            steps[at] = self.rule_chain(rules, ids);
        }
        self.body.below = 0..0;
        steps
    }

    fn ticks(&mut self, ticks: &'a ast::Expr) -> Range {
        let range = match &ticks.kind {
            ast::ExprKind::In { item, collection, .. } => {
                if let ast::ExprKind::Name(name) = &item.kind {
                    self.doubtful.insert(&name.text);
                }
                let help =
                    format!("write `timeline {}`; the tick is `now`", self.quote(collection.span));
                let error = Diagnostic::error("range-needed", "a timeline does not name its tick");
                self.report(error.label(item.span, "").help(help));
                None
            }
            _ => self.want_range(ticks, "a timeline", &format!("1..{}", self.quote(ticks.span))),
        };
        match range {
            Some(range) => self.counting_range(range, "a tick"),
            None => {
                let low = Some(Box::new(crate::check::checker::invalid(ticks.span)));
                Range { low, high: None, excludes_high: false, span: ticks.span }
            }
        }
    }

    fn declare_rules(&mut self, rules: &'a [ast::Rule]) -> Vec<RuleId> {
        rules.iter().map(|rule| self.declare_rule(rule)).collect()
    }

    fn rule_chain(&mut self, rules: &'a [ast::Rule], ids: Vec<RuleId>) -> Step {
        self.check_chain_is_uniform(rules);
        let check = |(rule, id): (&'a ast::Rule, _)| {
            self.written_in(rule.span.file, |this| this.scoped(|this| this.rule(rule, id)))
        };
        Step::Rules(rules.iter().zip(ids).map(check).collect())
    }

    fn declare_rule(&mut self, rule: &'a ast::Rule) -> RuleId {
        let id = RuleId(self.script.rules.len() as u32);
        let name = &rule.name;
        self.script.rules.push(RuleInfo {
            name: match &self.assembly.alias {
                Some(alias) => format!("{alias}.{}", name.text),
                None => name.text.clone(),
            },
            is_called: self.assembly.alias.is_some(),
            span: name.span,
            extent: rule.span,
            doc: rule.doc.clone(),
        });
        self.mention(name.span, Symbol::Rule(id));
        let first = *self.rule_names.entry(&name.text).or_insert(name.span);
        if first != name.span {
            self.report(
                Diagnostic::error(
                    "duplicate-rule",
                    format!("there is already a rule `{}`", name.text),
                )
                .label(name.span, "declared again here")
                .label(first, "first declared here")
                .help(
                    "give each rule a name of its own, so that an explanation can tell them apart",
                ),
            );
        }
        id
    }

    fn rule(&mut self, rule: &'a ast::Rule, id: RuleId) -> Rule {
        rule.anchor.iter().for_each(|anchor| self.report_anchor(anchor));
        let timing = rule.timing.as_ref().map(|timing| match timing {
            ast::Timing::At(tick) => Timing::At(self.expect(tick, &Type::Int, Role::Taken("at"))),
            ast::Timing::On(pattern) => Timing::On(self.trigger(pattern)),
            ast::Timing::Every(ticks) => {
                Timing::Every(self.expect(ticks, &Type::Int, Role::Taken("every")))
            }
        });
        let when = rule.when.as_ref().map(|when| self.condition(when));
        let player = rule.player.as_ref().map(|player| self.infer(player));
        let query = rule.selection.as_ref().map(|selection| {
            let mode = match selection.mode {
                SelectionMode::Each => Mode::Each,
                SelectionMode::Pick => Mode::Pick,
                SelectionMode::Choose => Mode::Choose,
            };
            (mode, self.query(&selection.query))
        });
        let query = query.or_else(|| Some((Mode::Ask, self.ask(rule.ask.as_ref()?))));
        Rule { id, timing, when, player, query, body: self.block(&rule.body) }
    }
}
