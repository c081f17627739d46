//! A rule with `choose` or `ask`: its pause, whose turn it is, and what a host is shown of it.

use super::Lowerer;
use super::query::Search;
use super::site::Exhibits;
use super::value::Val;
use crate::check::tree::{Clause, Comparison, Node, Query, Rule, VarId, VarKind, conjuncts};
use crate::runtime::Cell;
use crate::ssa::{Block, Failure, KeptId, Menu, Op, PausePoint, Value, Words};
use crate::types::Type;

impl<'s> Lowerer<'s> {
    /// Goes on with the names of the chosen match bound, or else at `none`.
    pub(super) fn chosen_match(
        &mut self,
        rule: &'s Rule,
        query: &'s Query,
        search: &Search,
        none: Block,
    ) {
        self.arrive(rule, query, none);
        // A pause in every tick would keep time from being skipped.
        if self.flavour.is_walked && self.now.is_none() {
            self.perform(Op::Checkpoint, &[], &[], query.span, &[]);
        }
        let player = self.player(rule);
        let opposes = self.opposes(player.as_ref());
        let (menu, shown) = self.menu(rule, query, player);
        let why = self.flavour.live.then(|| self.why_block(query, search));
        let names = if self.has_menus { self.script.move_names(query) } else { Vec::new() };
        // A live game copies its heap at every move, garbage and all.
        let is_reused = self.flavour.live && rule.trigger().is_none();
        let mut listed = self.list_matches(query, search, &names, is_reused);
        self.resuming.iter_mut().for_each(|it| it.drawn = None);
        let count = self.out.len(listed.list);
        self.out.jump_if_is(count, 0, none);
        let mut args = vec![count, opposes];
        let menu = self.has_menus.then(|| {
            let width = names.iter().map(|&var| self.width(&self.script[var].ty)).sum();
            let words = Words { start: listed.stride - width, width };
            args.extend([listed.list].into_iter().chain(shown.values));
            self.add_menu(Menu { words, stride: listed.stride, ..menu })
        });
        let index = self.pause(menu, &args, why, query.span);
        self.trace_cascade(rule, query);
        self.restore(&mut listed, index);
        self.release(&listed, query.span);
    }

    /// Goes on with the asked name bound.
    pub(super) fn asked_value(&mut self, rule: &'s Rule, query: &'s Query, search: &Search) {
        let item = query.sources().map(|source| source.item).next().expect("an `ask` has a name");
        if !self.flavour.live && !rule.is_open_ask() {
            let message = format!("no value of `{}` meets its condition", self.script[item].name);
            let none = self.failure(query.span, Failure::Unfit("no-answer", message), &[]);
            return self.chosen_match(rule, query, search, none);
        }
        self.arrive(rule, query, self.finish);
        let player = self.player(rule);
        let (menu, shown) = self.menu(rule, query, player);
        let asked = self.script[item].shape.clone();
        let ty = Type::Unnamed([(self.script[item].name.clone(), asked.ty())].into());
        let menu = self.add_menu(Menu { asked: Some(asked), ty, ..menu });

        // A value that was drawn by chance is drawn again until it meets the condition.
        let (tries, done) = (self.flag(0), self.out.label());
        let header = self.out.here();
        let mut args = vec![self.out.int(1), self.out.int(0), self.get(tries).first()];
        args.extend(shown.values);
        self.pause(Some(menu), &args, None, query.span);
        let cells = self.cells(&self.script[item].ty);
        let given = self.recall(KeptId::GIVEN, &cells);
        self.bind(item, given.payload());
        self.circumstances.witnesses.push(item);
        let conditions = query.clauses.iter().flat_map(|clause| match clause {
            Clause::Where(condition) => conjuncts(condition),
            _ => Vec::new(),
        });
        let (again, was_observed) = (self.out.label(), std::mem::take(&mut self.is_observed));
        for condition in conditions {
            let (fails, illegal) =
                (self.out.label(), self.failure(condition.span, Failure::Illegal, &[]));
            self.jump_unless(condition, fails);
            let holds = self.out.enter(fails);
            if !self.flavour.live {
                self.out.jump_if_is(given.first(), 0, again);
            }
            self.out.jump(illegal);
            self.out.enter(holds);
        }
        self.is_observed = was_observed;
        self.out.jump(done);
        self.out.place(again);
        self.increment(tries);
        self.loop_back(header, query.span);
        self.out.place(done);
        self.trace_cascade(rule, query);
    }

    /// Ends the way of a resumed run. The matches are listed anew, by the script as it now is.
    fn arrive(&mut self, rule: &'s Rule, query: &'s Query, none: Block) {
        if self.resuming.is_none() {
            return;
        }
        let source = query.sources().next().expect("a query starts with a source");
        if self.scope.summaries.of(source.parts().map(Node::Expr)).draws() {
            self.resuming().drawn = Some((source, self.kept_head(source, false, none)));
        }
        let cascades = &self.scope.summaries.cascades;
        let hears = cascades.handler_of(rule.id).map_or(&[][..], |id| &cascades[id].hears);
        let heard = self.events.cascade.as_ref().map(|cascade| &cascade.heard);
        let hears = hears.iter().filter(|it| heard.is_some_and(|all| all.contains(it)));
        let (hears, last) = (hears.copied().collect(), self.resuming().chain.last);
        let trigger = rule.trigger().cloned();
        self.resumption().pauses.push(PausePoint { rule: rule.id, last, hears, trigger });
        let target = self.resuming().target;
        self.set(target, 0);
        self.trace_cascade(rule, query);
    }

    fn trace_cascade(&mut self, rule: &Rule, query: &Query) {
        if rule.trigger().is_some() {
            self.trace_waiting_events(query.span);
        }
    }

    fn why_block(&mut self, query: &'s Query, search: &Search) -> Block {
        let block = self.out.label();
        let current = self.out.enter(block);
        self.scoped(|this| this.pass_through(query, &Search { explains: true, ..search.clone() }));
        let end = self.ending_with(Vec::new());
        self.out.end(end, current);
        block
    }

    fn player(&mut self, rule: &'s Rule) -> Option<Val> {
        rule.player.as_ref().map(|player| self.unobserved(|this| this.expr(player)))
    }

    /// The menu but for its matches, and what it shows.
    fn menu(&mut self, rule: &Rule, query: &Query, player: Option<Val>) -> (Menu, Exhibits) {
        let (mut shown, mut scene) = (Exhibits::default(), Vec::new());
        // A resumed run has not bound the names of the firing that set an `on` rule off.
        if self.flavour.shows_scene && !self.flavour.resumes {
            let is_shown = |&var: &VarId| self.script[var].kind != VarKind::Param;
            for var in Vec::from_iter(self.scope.bound_since(0).into_iter().filter(is_shown)) {
                let value = self.read(var);
                scene.push((Some(var), shown.typed(&value, &self.script[var].ty)));
            }
            scene.extend(self.now.map(|now| (None, shown.typed(&now.into(), &Type::Int))));
        }
        let player = player.zip(rule.player.as_ref()).filter(|_| self.flavour.shows_scene);
        let menu = Menu {
            rule: rule.id,
            ty: self.script.move_type(query),
            words: Words::default(),
            stride: 0,
            player: player.map(|(value, expr)| shown.typed(&value, &expr.ty)),
            scene,
            asked: None,
            pause: self.resumption().pauses.len().saturating_sub(1),
        };
        (menu, shown)
    }

    fn add_menu(&mut self, menu: Menu) -> u32 {
        self.layout(&menu.ty);
        self.module.interface.menus.push(menu);
        self.module.interface.menus.len() as u32 - 1
    }

    /// 1 if this player works against the goal.
    fn opposes(&mut self, player: Option<&Val>) -> Value {
        let side = self.script.goal.as_ref().and_then(|goal| goal.player.as_ref());
        let Some((player, side)) = player.zip(side).filter(|_| !self.flavour.live) else {
            return self.out.int(0);
        };
        let (opposes, done) = (self.local(&[Cell::Int], None), self.out.label());
        let own = self.unobserved(|this| this.expr(side));
        self.set(opposes, 0);
        self.jump_on(Comparison::Equal, player, &own, done, side.span);
        self.set(opposes, 1);
        self.out.place(done);
        self.get(opposes).first()
    }
}
