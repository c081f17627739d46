//! Declarations, and the steps that run from top to bottom.

use super::{Builder, Built, error};
use crate::syntax::ast::{
    self, Action, Assertion, Decl, DeclKind, Enum, Expectation, Field, Function, Input, Json, Let,
    Member, Param, ParamValue, Parameter, Record, SampleStep, Selection, SelectionMode, Stage,
    StageKind, State, Step, StepKind, Table, Test, Timing, TypeAlias, Variant,
};
use crate::syntax::errors::braced_value;
use crate::syntax::recover;
use crate::syntax::tree::{Children, Node, Rule};

impl Builder<'_> {
    pub fn declaration(&mut self, node: Node) -> Decl {
        let span = self.span(node);
        let kind = self.decl_kind(node).unwrap_or_else(|error| {
            self.errors.push(*error);
            DeclKind::Broken(recover::broken(span, self.text))
        });
        let doc = if matches!(kind, DeclKind::Step(_)) { None } else { self.doc(node.start()) };
        Decl { kind, doc, span }
    }

    fn decl_kind(&mut self, node: Node) -> Built<DeclKind> {
        let parts = &mut node.children();
        Ok(match node.rule() {
            Rule::import => match (self.plain_text(parts.expect())?, parts.next()) {
                (path, Some(called)) => DeclKind::UseAs(path, self.name(called.first())),
                (path, None) => DeclKind::Use(path),
            },
            Rule::extends => DeclKind::Extends(self.plain_text(parts.expect())?),
            Rule::replacement => self.replacement(node)?,
            Rule::without => DeclKind::Without(self.name(parts.expect())),
            Rule::alias => DeclKind::Type(TypeAlias {
                name: self.name(parts.expect()),
                ty: self.ty(parts.expect())?,
            }),
            Rule::enumeration => DeclKind::Enum(Enum {
                name: self.name(parts.expect()),
                variants: self.many(parts, Rule::variant, Self::variant)?,
            }),
            Rule::record => DeclKind::Record(Record {
                name: self.name(parts.expect()),
                notations: self.many(parts, Rule::text, Self::notation)?,
                members: parts.map(|member| self.member(member)).collect::<Built<_>>()?,
            }),
            Rule::param => DeclKind::Param(self.param(parts)?),
            Rule::input => DeclKind::Input(Input {
                name: self.name(parts.expect()),
                ty: self.ty(parts.expect())?,
                default: self.optional(parts, Rule::expr, Self::expr)?,
            }),
            Rule::table => DeclKind::Table(Table {
                name: self.name(parts.expect()),
                parameters: self.parameters(parts.expect())?,
                returns: self.optional(parts, Rule::ty, Self::ty)?,
                rows: self.many(parts, Rule::row, |this, row| this.row(row, Self::expr))?,
            }),
            Rule::function => DeclKind::Fn(self.function(parts)?),
            Rule::action => DeclKind::Action(Action {
                name: self.name(parts.expect()),
                parameters: self.parameters(parts.expect())?,
                body: self.block(parts.expect())?,
            }),
            Rule::result => DeclKind::Result(self.expr(parts.expect())?),
            Rule::test => DeclKind::Test(self.test(parts)?),
            Rule::invariant => DeclKind::Invariant(self.assertion(parts)?),
            Rule::ensure => DeclKind::Ensure(self.assertion(parts)?),
            Rule::sample => {
                DeclKind::Sample(parts.map(|step| self.sample_step(step)).collect::<Built<_>>()?)
            }
            Rule::goal => DeclKind::Goal(self.goal(node)?),
            Rule::view => DeclKind::View(self.view(node)?),
            _ => DeclKind::Step(Step { kind: self.step_kind(node)?, span: self.span(node) }),
        })
    }

    fn variant(&mut self, node: Node) -> Built<Variant> {
        let parts = &mut node.children();
        let name = self.name(parts.expect());
        let fields = match parts.next_if(Rule::fields) {
            Some(fields) => self.many(&mut fields.children(), Rule::field, Self::field)?,
            None => Vec::new(),
        };
        let spellings = self.many(parts, Rule::text, Self::notation)?;
        Ok(Variant { doc: self.doc(node.start()), name, fields, spellings, span: self.span(node) })
    }

    fn member(&mut self, node: Node) -> Built<Member> {
        match node.rule() {
            Rule::state => self.state(node).map(Member::State),
            _ => self.field(node).map(Member::Field),
        }
    }

    fn field(&mut self, node: Node) -> Built<Field> {
        let parts = &mut node.children();
        Ok(Field {
            doc: self.doc(node.start()),
            name: self.name(parts.expect()),
            ty: self.ty(parts.expect())?,
            default: self.optional(parts, Rule::expr, Self::expr)?,
            span: self.span(node),
        })
    }

    pub(super) fn parameters(&mut self, node: Node) -> Built<Vec<Parameter>> {
        self.many(&mut node.children(), Rule::parameter, |this, parameter| {
            let parts = &mut parameter.children();
            Ok(Parameter { name: this.name(parts.expect()), ty: this.ty(parts.expect())? })
        })
    }

    fn param(&mut self, parts: &mut Children) -> Built<Param> {
        let (name, ty) = (self.name(parts.expect()), self.optional(parts, Rule::ty, Self::ty)?);
        let value = match parts.next_if(Rule::from_file) {
            Some(_) if ty.is_none() => {
                let help = format!("say what it holds, as in `param {}: [Row] from …`", name.text);
                let message = "a param that comes from a file needs a type";
                return Err(error("missing-type", message, name.span).help(help).into());
            }
            Some(from) => ParamValue::File(self.plain_text(from.first())?),
            None => ParamValue::Expr(self.expr(parts.expect())?),
        };
        Ok(Param { name, ty, value })
    }

    /// What a test gives an input or a param.
    fn given(&mut self, node: Node) -> Built<Json> {
        if node.rule() == Rule::json {
            return Ok(self.json(node));
        }
        let file = Some(self.plain_text(node.first())?.text);
        Ok(Json { text: String::new(), span: self.span(node), file })
    }

    fn function(&mut self, parts: &mut Children) -> Built<Function> {
        let name = self.name(parts.expect());
        let parameters = self.parameters(parts.expect())?;
        let returns = self.optional(parts, Rule::ty, Self::ty)?;
        let body = &mut parts.next_if(Rule::function_body).map_or(parts.clone(), Node::children);
        if let Some(last) = body.clone().last().filter(|last| last.rule() == Rule::if_effect) {
            return Err(braced_value(self.span_of(last.start()..last.start() + "if".len())).into());
        }
        self.in_function = true;
        let effects = std::iter::from_fn(|| (!body.at(Rule::expr)).then(|| body.next())?);
        let effects: Built<Vec<_>> = effects.map(|effect| self.effect(effect)).collect();
        self.in_function = false;
        let effects = effects?;
        let Some(value) = body.next() else {
            let last = effects.last().map_or(name.span, |effect| effect.span);
            return Err(error(
                "expected-value",
                format!("`{}` ends without a value", name.text),
                last,
            )
            .help("a `fn`'s last line is its value: add one after this, or make it an `action`")
            .into());
        };
        Ok(Function { name, parameters, returns, effects, value: self.expr(value)? })
    }

    fn assertion(&mut self, parts: &mut Children) -> Built<Assertion> {
        let condition = self.expr(parts.expect())?;
        Ok(Assertion { condition, message: self.optional(parts, Rule::expr, Self::expr)? })
    }

    fn sample_step(&mut self, node: Node) -> Built<SampleStep> {
        if node.rule() == Rule::binding {
            return self.binding(node).map(SampleStep::Let);
        }
        let parts = &mut node.children();
        Ok(SampleStep::Set { input: self.name(parts.expect()), value: self.expr(parts.expect())? })
    }

    fn test(&mut self, parts: &mut Children) -> Built<Test> {
        let name = self.plain_text(parts.expect())?;
        let mut inputs = Vec::new();
        let mut settings = Vec::new();
        let mut within = None;
        let (mut moves, mut mean, mut failure) = (None, None, None);
        for part in parts {
            match part.rule() {
                Rule::json | Rule::data_file => inputs.push(self.given(part)?),
                Rule::setting => {
                    let parts = &mut part.children();
                    settings.push((self.name(parts.expect()), self.given(parts.expect())?));
                }
                Rule::playing => moves = Some(self.json(part.first())),
                Rule::mean => mean = Some(self.json(part.first())),
                Rule::tolerance => within = Some(self.json(part.first())),
                _ => failure = Some(part),
            }
        }
        if let Some(within) = &within
            && !within.text.starts_with(|first: char| first.is_ascii_digit())
        {
            let message = "`within` takes a number of at least 0";
            return Err(error("bad-test", message, within.span).help("as in `within 0.01`").into());
        }
        if let Some(moves) = moves.as_ref().filter(|moves| !moves.text.starts_with('[')) {
            let help = format!("write `playing [{}]`", moves.text);
            return Err(error("bad-test", "`playing` takes a list of moves", moves.span)
                .help(help)
                .into());
        }
        let expectation = match (failure, mean) {
            (Some(node), _) => Expectation::Error {
                words: self.optional(&mut node.children(), Rule::plain_text, Self::plain_text)?,
                span: self.span(node),
            },
            (None, Some(value)) => {
                if !value.text.starts_with(|first: char| first.is_ascii_digit() || first == '-') {
                    let help = "as in `mean 0.6 within 0.01`; `true` counts as 1, and `false` as 0";
                    return Err(error("bad-test", "`mean` takes a number", value.span)
                        .help(help)
                        .into());
                }
                Expectation::Mean { value, within }
            }
            (None, None) => {
                Expectation::Value { value: inputs.pop().expect("a test has a result"), within }
            }
        };
        Ok(Test { name, inputs, settings, moves, expectation })
    }

    pub fn step(&mut self, node: Node) -> Step {
        let span = self.span(node);
        let kind = self.step_kind(node).unwrap_or_else(|error| {
            self.errors.push(*error);
            StepKind::Broken(recover::broken(span, self.text))
        });
        Step { kind, span }
    }

    fn step_kind(&mut self, node: Node) -> Built<StepKind> {
        let parts = &mut node.children();
        Ok(match node.rule() {
            Rule::binding => StepKind::Let(self.binding(node)?),
            Rule::state => StepKind::State(self.state(node)?),
            Rule::require => StepKind::Require(self.assertion(parts)?),
            Rule::stage => {
                let header = self.stage_header(parts.expect())?;
                let steps = parts.map(|step| self.step(step.first())).collect();
                StepKind::Stage(Stage { steps, ..header })
            }
            _ => StepKind::Rules(self.many(parts, Rule::one_rule, Self::rule)?),
        })
    }

    pub(super) fn binding(&mut self, node: Node) -> Built<Let> {
        let parts = &mut node.children();
        let (name, pattern) = self.binder(parts.expect())?;
        Ok(Let {
            doc: self.doc(node.start()),
            name,
            pattern: pattern.map(Box::new),
            ty: self.optional(parts, Rule::ty, Self::ty)?,
            value: self.expr(parts.expect())?,
            span: self.span(node),
        })
    }

    pub(super) fn state(&mut self, node: Node) -> Built<State> {
        let parts = &mut node.children();
        let name = self.name(parts.expect());
        let ty = self.optional(parts, Rule::ty, Self::ty)?;
        let value = self.expr(parts.expect())?;
        let (mut clamp, mut default) = (None, None);
        for part in parts {
            let slot = if part.rule() == Rule::clamp { &mut clamp } else { &mut default };
            *slot = Some(self.expr(part.first())?);
        }
        let (doc, span) = (self.doc(node.start()), self.span(node));
        Ok(State { doc, name, ty, value, clamp, default, span })
    }

    /// A stage that has no steps yet.
    pub fn stage_header(&mut self, node: Node) -> Built<Stage> {
        let kind = match node.children().next() {
            Some(query) if query.rule() == Rule::query => StageKind::Each(self.query(query)?),
            Some(range) => StageKind::Timeline(self.expr(range)?),
            None => StageKind::Repeat,
        };
        Ok(Stage { doc: self.doc(node.start()), kind, header: self.span(node), steps: Vec::new() })
    }

    fn rule(&mut self, node: Node) -> Built<ast::Rule> {
        let parts = &mut node.children();
        let before = self.text[..node.start()].trim_end_matches([' ', '\t']);
        let line_start = before.strip_suffix("else").map_or(node.start(), str::len);
        let name = self.name(parts.expect());
        let anchor = self.optional(parts, Rule::anchor, Self::anchor)?;
        let timing = self.timing(parts)?;
        let when = self.optional(parts, Rule::when, |this, when| this.expr(when.first()))?;
        let player = parts.next_if(Rule::player);
        let selection = self.optional(parts, Rule::selection, Self::selection)?;
        let ask = self.optional(parts, Rule::ask, Self::ask)?.map(Box::new);
        let is_decision =
            ask.is_some() || selection.as_ref().is_some_and(|it| it.mode == SelectionMode::Choose);
        Ok(ast::Rule {
            doc: self.doc(line_start),
            name,
            anchor,
            timing,
            when,
            player: player.map(|player| self.player(player, is_decision)).transpose()?,
            selection,
            ask,
            body: self.block(parts.expect())?,
            span: self.span(node),
        })
    }

    fn timing(&mut self, parts: &mut Children) -> Built<Option<Timing>> {
        if let Some(trigger) = parts.next_if(Rule::trigger) {
            return Ok(Some(Timing::On(self.pattern(trigger.first())?)));
        }
        self.optional(parts, Rule::timing, |this, timing| {
            let make = if this.keyword(timing) == "at" { Timing::At } else { Timing::Every };
            this.expr(timing.first()).map(make)
        })
    }

    fn selection(&mut self, node: Node) -> Built<Selection> {
        let word = self.keyword(node);
        let mode = match word {
            "each" => SelectionMode::Each,
            "pick" => SelectionMode::Pick,
            _ => SelectionMode::Choose,
        };
        let keyword = self.span_of(node.start()..node.start() + word.len());
        Ok(Selection { mode, keyword, query: self.query(node.first())? })
    }
}
