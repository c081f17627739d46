//! Chains of rules: when each is tried, and what goes with a firing.

use super::Lowerer;
use super::kept_queues::CascadeEntry;
use super::query::Search;
use super::value::Home;
use crate::check::tree::{
    Arithmetic, Claim, Effect, ExprKind, Mode, Node, Rule, RuleId, Timing, conjuncts,
};
use crate::source::Span;
use crate::ssa::{Block, Condition, Control, Failure, Miss, Trace};

/// The rule or `after` block whose effects are being lowered.
pub struct Firing {
    pub is_delayed: bool,
    /// Each way out by `skip`, `stop` or `finish`, and where it leads once the firing has ended.
    exits: Vec<(Block, Block)>,
}

impl<'s> Lowerer<'s> {
    pub(super) fn chain_of_rules(&mut self, rules: &[&'s Rule]) {
        let done = self.out.label();
        let asked_about = rules.iter().position(|rule| Some(rule.id) == self.flavour.why);
        if let Some(at) = asked_about {
            self.trace(self.script[rules[at].id].span, |_| Trace::Tried);
        }
        for (at, rule) in rules.iter().enumerate() {
            let (outer, unfired) = (self.circumstances.clone(), self.out.label());
            self.circumstances.rule = Some(rule.id);
            let lower =
                |this: &mut Self| this.keeping(|this| this.scoped(|this| this.rule(rule, unfired)));
            if self.is_on_the_way() {
                self.passing_over(unfired, lower)
            } else {
                lower(self)
            }
            self.circumstances = outer;
            if asked_about.is_some_and(|asked_about| at < asked_about) {
                self.report_miss(Miss::EarlierRule(rule.id), self.script[rule.id].span, None);
            }
            self.out.jump(done);
            self.out.place(unfired);
        }
        self.out.place(done);
    }

    /// Goes on if the rule fired, and else at `unfired`.
    fn rule(&mut self, rule: &'s Rule, unfired: Block) {
        let explains = Some(rule.id) == self.flavour.why;
        let cascade = self.scope.summaries.cascades.of_rule(rule.id);
        let entry = cascade.is_some_and(|it| self.cascade_can_pause(it)).then(|| self.out.label());
        let is_kept = entry.is_some() && matches!(rule.query, Some((Mode::Each, _)));
        self.blocks_of_rule = 0;
        // But for an `each`, a firing is done with its names by the time that its events are heard.
        if let Some(entry) = entry.filter(|_| !is_kept) {
            let own = self.resumption().pauses.len() + usize::from(rule.pauses());
            self.jump_if_bound_past(own, entry);
        }
        let outer = self.resuming.as_ref().map(|it| it.chain);
        if is_kept || (rule.pauses() && self.resuming.is_some()) {
            self.keep_stage(format!("rule {}", self.script[rule.id].name));
            let names = self.recall_names(|this| this.conditions(rule, unfired, explains));
            self.tell_names(names);
        } else {
            self.conditions(rule, unfired, explains);
        }
        let Some((mode, query)) = &rule.query else {
            return self.fire(rule.id, &rule.body, false, entry);
        };
        // Only an `each` is still at its matches when the handlers of its events run.
        let writes = match mode {
            Mode::Each => self.scope.writes([Node::Rule(rule)]),
            _ => self.writes_in(&rule.body),
        };
        let search = Search { is_witnessed: true, explains, is_kept, ..Search::writing(writes) };
        match mode {
            Mode::Pick => self.pick(query, &search, unfired),
            Mode::Choose => self.chosen_match(rule, query, &search, unfired),
            Mode::Ask => self.asked_value(rule, query, &search),
            Mode::Each => {
                let fired = self.has_fired(rule.id);
                self.each_turn(query, &search, &mut |this, _| {
                    this.set(fired, 1);
                    entry.into_iter().for_each(|entry| this.jump_if_resuming(entry));
                    this.fire(rule.id, &rule.body, false, entry);
                });
                return self.jump_if_holds(fired, 0, unfired);
            }
        }
        self.resuming.iter_mut().zip(outer).for_each(|(it, outer)| it.chain = outer);
        self.fire(rule.id, &rule.body, false, entry);
    }

    /// Its timing and its `when`.
    fn conditions(&mut self, rule: &'s Rule, unfired: Block, explains: bool) {
        if let Some(timing) = &rule.timing {
            self.timing(timing, unfired, explains);
        }
        for condition in rule.when.iter().flat_map(conjuncts) {
            let fails = if explains { self.out.label() } else { unfired };
            self.jump_unless(condition, fails);
            if explains {
                self.explain_jump(fails, unfired, Miss::Condition, condition);
            }
        }
    }

    fn timing(&mut self, timing: &'s Timing, unfired: Block, explains: bool) {
        let expr = match timing {
            Timing::At(expr) | Timing::Every(expr) => expr,
            Timing::On(trigger) => return self.hear(trigger, unfired, explains),
        };
        let fails = if explains { self.out.label() } else { unfired };
        let (value, now) = (self.expr(expr), self.now());
        if let Timing::At(_) = timing {
            self.out.branch(Condition::Equal, false, &[value.first(), now], fails);
        } else {
            let shown = [value.of(expr)];
            let rest = self.arithmetic(Arithmetic::Remainder, now.into(), value, expr.span, &shown);
            self.out.jump_unless_is(rest.first(), 0, fails);
        }
        if explains {
            self.explain_jump(fails, unfired, Miss::Timing, expr);
        }
    }

    /// If an `on` rule that it sets off can pause, a resumed run comes to its cascade by `entry`.
    pub(super) fn fire(
        &mut self,
        rule: RuleId,
        body: &'s [Effect],
        is_delayed: bool,
        entry: Option<Block>,
    ) {
        let span = self.script[rule].span;
        let repeats: Vec<Home> = self.stages.iter().filter_map(|stage| stage.last_fired).collect();
        repeats.into_iter().for_each(|last_fired| self.set(last_fired, i64::from(rule.0) + 1));
        if self.flavour.counts_firings() && self.is_observed {
            self.increment(Home::in_frame(self.module.interface.firings).part(rule.0, 1));
            self.trace(span, |_| Trace::Fired { delayed: is_delayed });
        }
        let starts = match (is_delayed, &self.timeline) {
            (true, Some(timeline)) => timeline.cascade.clone(),
            _ => self.scope.summaries.cascades.of_rule(rule).cloned(),
        };
        let outer_cascade = self.events.cascade.clone();
        if starts.is_some() || is_delayed {
            self.events.cascade = starts.clone();
        }
        if starts.is_some() {
            self.start_cascade();
        }
        let outer = self.firing.replace(Firing { is_delayed, exits: Vec::new() });
        self.effects(body);
        self.events.cascade = outer_cascade;
        let exits = std::mem::replace(&mut self.firing, outer).map_or(Vec::new(), |it| it.exits);
        let done = self.out.label();
        for exit in [None].into_iter().chain(exits.iter().copied().map(Some)) {
            let target = exit.map(|(_, target)| target);
            exit.into_iter().for_each(|(exit, _)| self.out.place(exit));
            self.end_firing(span);
            // Its events are heard before its `skip`, `stop` or `finish` takes effect.
            if starts.is_some() {
                self.note_way_out(target);
            }
            self.out.jump(target.filter(|_| starts.is_none()).unwrap_or(done));
        }
        self.out.place(done);
        let targets = Vec::from_iter(exits.into_iter().map(|(_, target)| target));
        match (starts, &mut self.timeline) {
            (None, _) => {}
            (Some(_), Some(timeline)) if is_delayed => timeline.ways_out.extend(targets),
            (Some(cascade), _) => {
                let entry = entry.map(|block| CascadeEntry { block, origin: Ok(rule) });
                let kept = self.offer_events_of_rule(&cascade, entry, span);
                self.name_ways_out(kept, &targets);
                self.take_way_out(targets);
            }
        }
    }

    fn end_firing(&mut self, span: Span) {
        self.trace(span, |_| Trace::Ended);
        for at in 0..self.invariants.len() {
            let &(claim, ref summary) = &self.invariants[at];
            if summary.reads.iter().all(|&var| self.scope.get(var).is_some())
                && (self.now.is_some() || !summary.reads_now())
            {
                self.unobserved(|this| this.claim(claim, Failure::Invariant));
            }
        }
    }

    /// `skip`, `stop` or `finish`.
    pub(super) fn leave(&mut self, control: Control<u32>, span: Span) {
        self.trace(span, |_| Trace::Control(control));
        let target = match (control, self.stages.last()) {
            (Control::Skip, Some(stage)) => stage.next,
            (Control::Stop, Some(stage)) => stage.exit,
            _ => self.finish,
        };
        let Some(firing) = &mut self.firing else { return self.out.jump(target) };
        let known =
            firing.exits.iter().find(|(_, leads_to)| *leads_to == target).map(|(exit, _)| *exit);
        let exit = known.unwrap_or_else(|| self.out.label());
        firing.exits.extend(known.is_none().then_some((exit, target)));
        self.out.jump(exit);
    }

    /// Fails unless a `require`, `invariant` or `ensure` holds, showing the sides of a comparison.
    pub(super) fn claim(&mut self, claim: &'s Claim, failure: Failure) {
        let (holds, mut shown) = (self.out.label(), Vec::new());
        self.scoped(|this| match &claim.condition.kind {
            ExprKind::Compare(comparison, left, right) => {
                let sides = [this.expr(left), this.expr(right)];
                shown.extend([sides[0].of(left), sides[1].of(right)]);
                this.jump_on(*comparison, &sides[0], &sides[1], holds, claim.condition.span);
            }
            _ => this.jump_when(&claim.condition, true, holds),
        });
        self.fail_saying(failure, claim.message.as_ref(), shown, claim.condition.span);
        self.out.place(holds);
    }
}
