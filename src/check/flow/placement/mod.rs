//! What may stand where: the order of names, timelines, chance, `skip` and `stop`, and neighbours.
//!
//! One walk carries a `Setting` down the tree, and holds each node's needs against it.

mod judge;

use rustc_hash::FxHashMap;

use super::Report;
use crate::check::tree::{
    Clause, Effect, EffectKind, Expr, ExprKind, Match, Mode, Node, Over, Query, Rule, Script,
    State, Step, Summaries, VarId,
};
use crate::source::{Label, Span};

/// What the place where a node stands allows.
#[derive(Clone, Copy)]
struct Setting {
    names: Names,
    clock: Clock,
    /// What this is, if it is worked out once and so may not read a `state`.
    fixed: Option<&'static str>,
    no_chance: Option<NoChance>,
    no_skip: Option<NoJump>,
    no_stop: Option<NoJump>,
}

/// Which top-level names have a value.
#[derive(Clone, Copy)]
enum Names {
    All,
    /// Those declared before the step with this index.
    Before(usize),
    /// Those declared before the step with this index, which holds the first `finish`.
    BeforeFinish(usize, Span),
    /// Params and inputs, in `sample`.
    Inputs,
    /// Params and what no rule can change of the inputs, in the goal's `for`.
    Unchanging,
    /// Params alone, in the thing named.
    Params(&'static str),
    /// Params, and the fields before this one of this record.
    Fields {
        record: usize,
        field: usize,
    },
}

#[derive(Clone, Copy)]
enum Clock {
    Outside,
    Inside(Span),
    /// In a function or action, which is judged where it is called, or in an invariant.
    Either,
}

#[derive(Clone, Copy)]
enum NoChance {
    Clause,
    Guard,
    /// The thing named is worked out before a run or for a check, and takes no draws.
    In(&'static str),
    /// The script has this rule with `choose`, and a goal without `expected`.
    Choose(Span),
}

#[derive(Clone, Copy)]
enum NoJump {
    NoStage,
    EffectEach(Span),
    While(Span),
    RuleEach(Span),
    After(Span),
    /// With the rule's pattern.
    Handler(Span),
}

impl Setting {
    /// For a body whose callers answer for it.
    const OPEN: Self = Self {
        names: Names::All,
        clock: Clock::Either,
        fixed: None,
        no_chance: None,
        no_skip: None,
        no_stop: None,
    };

    fn top_level(names: Names) -> Self {
        let no_stage = Some(NoJump::NoStage);
        Self { names, clock: Clock::Outside, no_skip: no_stage, no_stop: no_stage, ..Self::OPEN }
    }

    fn without_chance(self, reason: NoChance) -> Self {
        Self { no_chance: self.no_chance.or(Some(reason)), ..self }
    }

    fn fixed_in(self, what: &'static str) -> Self {
        Self { fixed: Some(what), ..self.without_chance(NoChance::In(what)) }
    }
}

struct Placement<'a, 'r> {
    script: &'a Script,
    summaries: &'a Summaries<'a>,
    report: &'a mut Report<'r>,
    /// The name of a rule with `choose`, if the goal is one that rules may not draw for.
    choose: Option<Span>,
    /// For each name that a query with `order by` binds, the first key.
    sorted_items: FxHashMap<VarId, Span>,
    /// Each field's name, as its record's defaults read it: its index, and whether it is `state`.
    fields: FxHashMap<VarId, (usize, bool)>,
}

pub(super) fn check(script: &Script, summaries: &Summaries, report: &mut Report) {
    let mut choose = None;
    for step in &script.steps {
        Node::Step(step).walk(&mut |node| {
            if let Node::Rule(Rule { id, query: Some((Mode::Choose, _)), .. }) = node {
                choose.get_or_insert(script[*id].span);
            }
        });
    }
    let choose = choose.filter(|_| script.goal.as_ref().is_some_and(|goal| !goal.expected));
    let (sorted_items, fields) = Default::default();
    let mut placement = Placement { script, summaries, report, choose, sorted_items, fields };
    placement.records();
    placement.declarations();
    placement.run();
}

impl Placement<'_, '_> {
    fn records(&mut self) {
        let script = self.script;
        for (record, (values, declared)) in
            script.field_values.iter().zip(&script.types.records).enumerate()
        {
            let fields = values.iter().zip(&declared.fields).enumerate();
            self.fields =
                fields.map(|(at, (value, field))| (value.var, (at, field.is_state))).collect();
            for (field, value) in values.iter().enumerate() {
                let setting = Setting::top_level(Names::Fields { record, field });
                self.exprs(
                    &value.value,
                    setting.without_chance(NoChance::In("a field's first value")),
                );
                self.exprs(
                    value.clamp.iter().flat_map(|it| it.ends()),
                    setting.fixed_in("a clamp"),
                );
            }
        }
        self.fields.clear();
    }

    fn declarations(&mut self) {
        let script = self.script;
        let constant =
            |what| Setting::top_level(Names::Params(what)).without_chance(NoChance::In(what));
        self.exprs(script.params.iter().map(|param| &param.value), constant("a param"));
        let defaults = script.inputs.iter().filter_map(|input| input.default.as_ref());
        self.exprs(defaults, constant("an input's default"));
        self.exprs(script.functions.iter().map(|function| &function.body), Setting::OPEN);
        let view = script.view.iter().map(|view| &view.value);
        self.exprs(view, Setting::OPEN.without_chance(NoChance::In("the `view`")));
        for action in &script.actions {
            self.effects(&action.body, Setting::OPEN);
        }
        if let Some(sample) = &script.sample {
            self.effects(&sample.body, Setting::top_level(Names::Inputs));
        }
    }

    fn run(&mut self) {
        let script = self.script;
        let mut at_the_end = None;
        for (line, step) in script.steps.iter().enumerate() {
            self.visit(Node::Step(step), Setting::top_level(Names::Before(line)));
            at_the_end = at_the_end.or_else(|| {
                // An `on` rule's `finish` counts where that is set off.
                let finish = self.summaries.of([Node::Step(step)]).uses.finish;
                let finish = finish.filter(|_| !step.is_handler());
                finish.map(|span| Names::BeforeFinish(line, span))
            });
        }
        let end = Setting::top_level(at_the_end.unwrap_or(Names::All));
        self.exprs(script.result.iter().map(|result| &result.value), end);
        let goal = script.goal.iter().map(|goal| &goal.value);
        self.exprs(goal, end.without_chance(NoChance::In("the goal")));
        let side = Setting::top_level(Names::Unchanging).without_chance(NoChance::In("the goal"));
        self.exprs(script.goal.iter().flat_map(|goal| &goal.player), side);
        for (claims, setting) in [
            (&script.ensures, end.without_chance(NoChance::In("an `ensure`"))),
            (&script.invariants, Setting::OPEN.without_chance(NoChance::In("an `invariant`"))),
        ] {
            for claim in claims {
                self.exprs([&claim.condition].into_iter().chain(&claim.message), setting);
            }
        }
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>, setting: Setting) {
        exprs.into_iter().for_each(|expr| self.visit(Node::Expr(expr), setting));
    }

    fn effects(&mut self, effects: &[Effect], setting: Setting) {
        effects.iter().for_each(|effect| self.visit(Node::Effect(effect), setting));
    }

    fn children(&mut self, node: Node, setting: Setting) {
        node.children(&mut |child| self.visit(child, setting));
    }

    fn visit(&mut self, node: Node, setting: Setting) {
        self.judge(node, setting);
        super::with_stack(|| match node {
            Node::Step(step) => self.step(step, setting),
            Node::Rule(Rule { query: Some((Mode::Each, query)), .. }) => {
                let no_skip = setting.no_skip.or(Some(NoJump::RuleEach(query.span)));
                self.children(node, Setting { no_skip, ..setting });
            }
            Node::Rule(rule) if rule.pauses() => self.choice(rule, setting),
            Node::Effect(effect) => self.effect(effect, setting),
            Node::Query(query) => self.query(query, setting),
            Node::Expr(Expr { kind: ExprKind::Match(table), .. }) => {
                self.table(table, setting, |this, value| this.exprs([value], setting));
            }
            _ => self.children(node, setting),
        });
    }

    fn step(&mut self, step: &Step, mut setting: Setting) {
        if let Step::State(state) = step {
            return self.state(state, setting);
        }
        if let Some(rule) = self.choose
            && !matches!(step, Step::Let(..) | Step::Require(_))
        {
            setting = setting.without_chance(NoChance::Choose(rule));
        }
        if let Step::Rules(chain) = step
            && let Some(trigger) = chain.first().and_then(Rule::trigger)
        {
            // `hearing` holds its names and its need of a timeline against each `emit`.
            let no_jump = Some(NoJump::Handler(trigger.pattern.span));
            (setting.names, setting.clock) = (Names::All, Clock::Either);
            (setting.no_skip, setting.no_stop) = (no_jump, no_jump);
        }
        let stage = Setting { no_skip: None, no_stop: None, ..setting };
        match step {
            Step::Timeline(range, body) => {
                if let Clock::Inside(outer) = setting.clock {
                    self.report.add(judge::nested_timeline(range.span, outer));
                }
                self.exprs(range.ends(), setting);
                let inside = Setting { clock: Clock::Inside(range.span), ..stage };
                body.iter().for_each(|step| self.visit(Node::Step(step), inside));
            }
            Step::Each(..) | Step::Repeat(..) => self.children(Node::Step(step), stage),
            _ => self.children(Node::Step(step), setting),
        }
    }

    fn choice(&mut self, rule: &Rule, setting: Setting) {
        Node::Rule(rule).children(&mut |child| match (child, &rule.player) {
            (Node::Expr(part), Some(player)) if std::ptr::eq(part, player) => {
                self.visit(child, Setting { no_chance: Some(NoChance::In("a `by`")), ..setting })
            }
            _ => self.visit(child, setting),
        });
        // The view is worked out here, as a `fn` is at its call.
        let (script, reported) = (self.script, self.report.diagnostics.len());
        let view = script.view.iter().map(|view| &view.value);
        self.exprs(view, Setting { no_chance: None, ..setting });
        for error in &mut self.report.diagnostics[reported..] {
            let (span, text) = (script[rule.id].span, "the view is shown at this choice".into());
            error.labels.push(Label { span, text });
        }
    }

    fn state(&mut self, state: &State, setting: Setting) {
        self.exprs([&state.value], setting);
        self.exprs(state.clamp.iter().flat_map(|it| it.ends()), setting.fixed_in("a clamp"));
        self.exprs(&state.default, setting.fixed_in("a `default`"));
    }

    fn effect(&mut self, effect: &Effect, mut setting: Setting) {
        match &effect.kind {
            EffectKind::Each(query, _) => {
                let inside = Some(NoJump::EffectEach(query.span));
                setting.no_skip = setting.no_skip.or(inside);
                setting.no_stop = setting.no_stop.or(inside);
            }
            EffectKind::While(condition, _) => {
                let inside = Some(NoJump::While(Span { end: condition.span.end, ..effect.span }));
                setting.no_skip = setting.no_skip.or(inside);
                setting.no_stop = setting.no_stop.or(inside);
            }
            EffectKind::State(state) => return self.state(state, setting),
            EffectKind::After(delay, ..) => {
                let header = Span { end: delay.span.end, ..effect.span };
                setting.no_skip = setting.no_skip.or(Some(NoJump::After(header)));
                setting.no_stop = setting.no_stop.filter(|it| !matches!(it, NoJump::Handler(_)));
                // A missing timeline has been told of once, at the `after`.
                if let Clock::Outside = setting.clock {
                    setting.clock = Clock::Either;
                }
            }
            EffectKind::Match(table) => {
                return self.table(table, setting, |this, body| this.effects(body, setting));
            }
            _ => {}
        }
        self.children(Node::Effect(effect), setting);
    }

    fn table<Body>(
        &mut self,
        table: &Match<Body>,
        setting: Setting,
        body: impl Fn(&mut Self, &Body),
    ) {
        self.exprs(&table.subjects, setting);
        for row in &table.rows {
            self.exprs(&row.guard, setting.without_chance(NoChance::Guard));
            body(self, &row.body);
        }
    }

    fn query(&mut self, query: &Query, setting: Setting) {
        let in_clause = setting.without_chance(NoChance::Clause);
        for (position, clause) in query.clauses.iter().enumerate() {
            match clause {
                Clause::Source(source) => {
                    let setting = if position == 0 { setting } else { in_clause };
                    if let Some(key) = query.order.first() {
                        self.sorted_items.insert(source.item, key.value.span);
                    }
                    match &source.over {
                        Over::Collection(collection) => self.exprs([collection], setting),
                        Over::Range(range) => self.exprs(range.ends(), setting),
                        Over::Enum(_) => {}
                    }
                }
                Clause::Where(value) | Clause::Let(_, value) | Clause::At(value) => {
                    self.exprs([value], in_clause);
                }
            }
        }
        self.exprs(query.order.iter().map(|key| &key.value), in_clause);
    }
}
