//! Which `on` rules each firing can set off, directly or through one another.
//!
//! A *cascade* starts at the firing of a rule without `on`, or of an `after` block. All its events
//! are heard by the handlers of the stages round that firing.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Index;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    ActionId, Effect, EffectKind, Expr, ExprKind, Node, Pattern, PatternKind, Rule, RuleId, Script,
    Step, Trigger, with_stack,
};
use crate::source::Span;
use crate::types::{EnumId, Type, Value};

/// An enum and an ordinal.
pub type Variant = (EnumId, usize);

/// Handlers are numbered in written order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct HandlerId(pub usize);

pub struct Handler<'s> {
    pub rule: &'s Rule,
    pub trigger: &'s Trigger,
    /// The first of its `else` chain.
    pub chain: HandlerId,
    /// How many stages are round it.
    pub depth: usize,
    pub is_in_timeline: bool,
    pub hears: Vec<Variant>,
    /// In nodes, with its actions written out.
    pub size: usize,
    /// How many timelines, and other stages or files with handlers of their own, can set it off.
    pub hosts: usize,
    emits: Rc<Emits<'s>>,
}

#[derive(Clone, Default)]
pub struct Cascade {
    /// Each with an `emit` that it hears.
    pub handlers: BTreeMap<HandlerId, Span>,
    /// What may be emitted, and is heard.
    pub heard: BTreeSet<Variant>,
}

/// What some effects emit, by the span of each `emit`.
#[derive(Default)]
struct Emits<'s> {
    now: BTreeMap<Span, &'s Expr>,
    /// In `after` blocks.
    later: BTreeMap<Span, &'s Expr>,
    size: usize,
}

/// The file or a stage.
#[derive(Default)]
struct Level<'s> {
    listeners: FxHashMap<Variant, Vec<HandlerId>>,
    is_timeline: bool,
    /// What the `after` blocks of a timeline emit.
    delayed: BTreeMap<Span, &'s Expr>,
    reached: FxHashSet<HandlerId>,
}

pub struct Cascades<'s> {
    script: &'s Script,
    handlers: Vec<Handler<'s>>,
    handler_of: FxHashMap<RuleId, HandlerId>,
    of_rules: FxHashMap<RuleId, Rc<Cascade>>,
    /// Those of each timeline's `after` blocks.
    of_timelines: FxHashMap<*const Step, Rc<Cascade>>,
    actions: Vec<Option<Rc<Emits<'s>>>>,
    /// Each `emit` that can run, and whether anything hears it.
    pub emits: BTreeMap<Span, (&'s Expr, bool)>,
    /// An `emit` in an `after` block, and a handler in a stage that the block has left by then.
    pub left_behind: Vec<(Span, HandlerId)>,
}

impl<'s> Index<HandlerId> for Cascades<'s> {
    type Output = Handler<'s>;

    fn index(&self, id: HandlerId) -> &Handler<'s> {
        &self.handlers[id.0]
    }
}

impl Cascade {
    pub fn absorb(&mut self, other: &Cascade) {
        self.handlers.extend(&other.handlers);
        self.heard.extend(&other.heard);
    }
}

impl<'s> Cascades<'s> {
    pub fn of(script: &'s Script) -> Self {
        let mut cascades = Self {
            script,
            handlers: Vec::new(),
            handler_of: FxHashMap::default(),
            of_rules: FxHashMap::default(),
            of_timelines: FxHashMap::default(),
            actions: vec![None; script.actions.len()],
            emits: BTreeMap::new(),
            left_behind: Vec::new(),
        };
        // Each script hears only its own events.
        for steps in [&script.steps].into_iter().chain(script.called.iter().map(|it| &it.steps)) {
            cascades.find_handlers(steps, 0, false);
            cascades.follow(steps, None, &mut Vec::new());
        }
        cascades
    }

    pub fn handlers(&self) -> &[Handler<'s>] {
        &self.handlers
    }

    pub fn handler_of(&self, rule: RuleId) -> Option<HandlerId> {
        self.handler_of.get(&rule).copied()
    }

    /// What a firing of a rule without `on` sets off, if anything.
    pub fn of_rule(&self, rule: RuleId) -> Option<&Rc<Cascade>> {
        self.of_rules.get(&rule)
    }

    /// What the `after` blocks of a timeline set off, if anything.
    pub fn of_timeline(&self, timeline: &Step) -> Option<&Rc<Cascade>> {
        self.of_timelines.get(&std::ptr::from_ref(timeline))
    }

    /// The handlers that a rule, or a timeline's `after` blocks, can set off.
    pub fn set_off_by(&self, node: Node) -> impl Iterator<Item = HandlerId> + use<'_> {
        let cascade = match node {
            Node::Rule(rule) => self.of_rule(rule.id),
            Node::Step(step) => self.of_timeline(step),
            _ => None,
        };
        cascade.into_iter().flat_map(|cascade| cascade.handlers.keys().copied())
    }

    /// The handlers that anything in a step can set off.
    pub fn reached_in(&self, step: &Step) -> BTreeSet<HandlerId> {
        let mut reached = BTreeSet::new();
        if !self.handlers.is_empty() {
            Node::Step(step).walk(&mut |node| reached.extend(self.set_off_by(node)));
        }
        reached
    }

    /// Those of these handlers that can keep one another going.
    pub fn in_cycles(&self, mut handlers: Vec<HandlerId>) -> Vec<HandlerId> {
        let emits: FxHashMap<HandlerId, Vec<Variant>> = (handlers.iter())
            .map(|&id| (id, self[id].emits.now.values().flat_map(|it| self.variants(it)).collect()))
            .collect();
        loop {
            let emitted: FxHashSet<_> = handlers.iter().flat_map(|id| &emits[id]).collect();
            let heard: FxHashSet<_> = handlers.iter().flat_map(|&id| &self[id].hears).collect();
            let count = handlers.len();
            handlers.retain(|id| {
                emits[id].iter().any(|it| heard.contains(it))
                    && self[*id].hears.iter().any(|it| emitted.contains(it))
            });
            if handlers.len() == count {
                return handlers;
            }
        }
    }

    /// What the value after an `emit` may be.
    pub fn variants(&self, event: &Expr) -> Vec<Variant> {
        let Type::Enum(id) = event.ty else { return Vec::new() };
        let among = |values: Vec<&Expr>| values.iter().flat_map(|it| self.variants(it)).collect();
        match &event.kind {
            ExprKind::Constant(Value::Variant(ordinal, _)) | ExprKind::Variant(ordinal, _) => {
                vec![(id, *ordinal)]
            }
            ExprKind::If(branches, otherwise) => {
                among(branches.iter().map(|it| &it.1).chain([&**otherwise]).collect())
            }
            ExprKind::Match(table) => among(table.rows.iter().map(|row| &row.body).collect()),
            ExprKind::Reject(_) | ExprKind::Invalid => Vec::new(),
            _ => (0..self.script.types[id].variants.len()).map(|ordinal| (id, ordinal)).collect(),
        }
    }

    fn find_handlers(&mut self, steps: &'s [Step], depth: usize, is_in_timeline: bool) {
        for step in steps {
            let rules = match step {
                Step::Rules(rules) => rules,
                _ => {
                    let is_in_timeline = is_in_timeline || matches!(step, Step::Timeline(..));
                    with_stack(|| self.find_handlers(body_of(step), depth + 1, is_in_timeline));
                    continue;
                }
            };
            let chain = HandlerId(self.handlers.len());
            for (rule, trigger) in rules.iter().filter_map(|it| Some((it, it.trigger()?))) {
                let (emits, mut hears) = (self.emits_of(Node::Rule(rule)), Vec::new());
                if let Type::Enum(id) = self.script[trigger.event].ty {
                    hears.extend(ordinals(&trigger.pattern).into_iter().map(|it| (id, it)));
                }
                self.handler_of.insert(rule.id, HandlerId(self.handlers.len()));
                let (size, emits) = (emits.size, Rc::new(emits));
                self.handlers.push(Handler {
                    rule,
                    trigger,
                    chain,
                    depth,
                    is_in_timeline,
                    hears,
                    size,
                    hosts: 0,
                    emits,
                });
            }
        }
    }

    fn emits_of(&mut self, node: Node<'s>) -> Emits<'s> {
        let mut emits = Emits::default();
        self.gather(node, false, &mut emits);
        emits
    }

    fn gather(&mut self, node: Node<'s>, mut is_later: bool, found: &mut Emits<'s>) {
        found.size = found.size.saturating_add(1);
        let own = if is_later { &mut found.later } else { &mut found.now };
        if let Node::Effect(Effect { kind, span }) = node {
            match kind {
                EffectKind::Emit(event) => _ = own.insert(*span, event),
                EffectKind::After(..) => is_later = true,
                EffectKind::Call(id, _) => {
                    let called = self.action(*id);
                    own.extend(&called.now);
                    found.later.extend(&called.later);
                    found.size = found.size.saturating_add(called.size);
                }
                _ => {}
            }
        }
        with_stack(|| node.children(&mut |child| self.gather(child, is_later, found)));
    }

    fn action(&mut self, id: ActionId) -> Rc<Emits<'s>> {
        let at = id.0 as usize;
        if let Some(known) = &self.actions[at] {
            return known.clone();
        }
        // An action that calls itself is an error already, and finds this.
        self.actions[at] = Some(Rc::default());
        let mut emits = Emits::default();
        for effect in &self.script[id].body {
            self.gather(Node::Effect(effect), false, &mut emits);
        }
        self.actions[at].insert(Rc::new(emits)).clone()
    }

    /// Works out the cascades that start in the file, or in the body of a stage.
    fn follow(&mut self, steps: &'s [Step], stage: Option<&'s Step>, levels: &mut Vec<Level<'s>>) {
        let rules = |step: &'s Step| if let Step::Rules(rules) = step { &rules[..] } else { &[] };
        let is_timeline = matches!(stage, Some(Step::Timeline(..)));
        let mut level = Level { is_timeline, ..Level::default() };
        for id in steps.iter().flat_map(rules).filter_map(|rule| self.handler_of(rule.id)) {
            self[id].hears.iter().for_each(|&it| level.listeners.entry(it).or_default().push(id));
        }
        levels.push(level);
        for step in steps {
            for rule in rules(step).iter().filter(|rule| rule.trigger().is_none()) {
                self.follow_rule(rule, levels);
            }
            if !body_of(step).is_empty() {
                with_stack(|| self.follow(body_of(step), Some(step), levels));
            }
        }
        if let Some((timeline, own)) = stage.filter(|_| is_timeline).zip(levels.last_mut()) {
            let delayed = std::mem::take(&mut own.delayed);
            let cascade = self.close(delayed.into_iter().collect(), levels, true);
            self.of_timelines.extend(cascade.map(|it| (std::ptr::from_ref(timeline), it)));
        }
        levels.pop();
    }

    fn follow_rule(&mut self, rule: &'s Rule, levels: &mut [Level<'s>]) {
        let Emits { now, mut later, .. } = self.emits_of(Node::Rule(rule));
        if let Some(cascade) = self.close(now.into_iter().collect(), levels, false) {
            cascade.handlers.keys().for_each(|&id| later.extend(&self[id].emits.later));
            self.of_rules.insert(rule.id, cascade);
        }
        let Some(timeline) = levels.iter().rposition(|level| level.is_timeline) else { return };
        for (&span, event) in &later {
            let (inner, variants) = (&levels[timeline + 1..], self.variants(event));
            let heard = inner.iter().flat_map(|it| variants.iter().map(|v| it.listeners.get(v)));
            self.left_behind.extend(heard.flatten().next().map(|listeners| (span, listeners[0])));
        }
        levels[timeline].delayed.extend(later);
    }

    /// All that these `emit`s lead to. With `goes_on`, that includes what is emitted later.
    fn close(
        &mut self,
        mut waiting: Vec<(Span, &'s Expr)>,
        levels: &mut [Level<'s>],
        goes_on: bool,
    ) -> Option<Rc<Cascade>> {
        let (mut cascade, mut seen) = (Cascade::default(), FxHashSet::default());
        waiting.reverse();
        while let Some((span, event)) = waiting.pop() {
            if !seen.insert(span) {
                continue;
            }
            let mut is_heard = false;
            for variant in self.variants(event) {
                let listeners = levels.iter().filter_map(|it| it.listeners.get(&variant));
                let mut listeners = listeners.flatten().peekable();
                is_heard |= listeners.peek().is_some();
                if listeners.peek().is_none() || !cascade.heard.insert(variant) {
                    continue;
                }
                for &id in listeners {
                    if let std::collections::btree_map::Entry::Vacant(new) =
                        cascade.handlers.entry(id)
                    {
                        new.insert(span);
                        let Emits { now, later, .. } = &*self[id].emits;
                        let emitted = now.iter().chain(later.iter().filter(|_| goes_on));
                        waiting.extend(emitted.map(|(&span, &event)| (span, event)));
                    }
                }
            }
            self.emits.entry(span).or_insert((event, false)).1 |= is_heard;
        }
        let host = levels.iter_mut().rfind(|it| it.is_timeline || !it.listeners.is_empty())?;
        for &id in cascade.handlers.keys() {
            self.handlers[id.0].hosts += usize::from(host.reached.insert(id));
        }
        (!cascade.handlers.is_empty()).then(|| Rc::new(cascade))
    }
}

fn body_of(step: &Step) -> &[Step] {
    match step {
        Step::Each(_, body) | Step::Timeline(_, body) | Step::Repeat(_, body) => body,
        _ => &[],
    }
}

/// Those of the variants that a trigger's pattern names.
fn ordinals(pattern: &Pattern) -> BTreeSet<usize> {
    match &pattern.kind {
        PatternKind::Variant(ordinal, _) => BTreeSet::from([*ordinal]),
        PatternKind::Either(choices) => choices.iter().flat_map(ordinals).collect(),
        _ => BTreeSet::new(),
    }
}
