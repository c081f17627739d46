//! A rule with `choose`: its pause, whose choice it is, and what a host is shown of it.

use super::Lowerer;
use super::query::Search;
use super::site::Exhibits;
use super::value::Val;
use crate::check::tree::{Comparison, Query, Rule, VarKind};
use crate::runtime::Cell;
use crate::ssa::{Block, Interval, Kind, Menu, Op, Value, Words};

impl<'s> Lowerer<'s> {
    /// Goes on with the names of the chosen match bound, or else at `none`.
    pub(super) fn chosen_match(
        &mut self,
        rule: &'s Rule,
        query: &'s Query,
        search: &Search,
        none: Block,
    ) {
        // A pause in every tick would keep time from being skipped.
        if self.flavour.is_walked && self.now.is_none() {
            self.perform(Op::Checkpoint, &[], &[], query.span, &[]);
        }
        let player = rule.player.as_ref().map(|player| self.unobserved(|this| this.expr(player)));
        let opposes = self.opposes(player.as_ref());
        let has_menu = self.flavour.lists_moves || self.script.goal.is_none();
        let mut shown = Exhibits::default();
        let scene = self.flavour.shows_scene.then(|| {
            let names = self.scope.bound_since(0).into_iter();
            let names = names.filter(|&var| !matches!(self.script[var].kind, VarKind::Param));
            let mut scene = Vec::new();
            for var in names.collect::<Vec<_>>() {
                let value = self.read(var);
                scene.push((Some(var), shown.typed(&value, &self.script[var].ty)));
            }
            scene.extend(
                self.now.map(|now| (None, shown.typed(&now.into(), &crate::types::Type::Int))),
            );
            scene
        });
        let player = player.zip(rule.player.as_ref()).filter(|_| self.flavour.shows_scene);
        let player = player.map(|(value, expr)| shown.typed(&value, &expr.ty));
        let names = if has_menu { self.script.move_names(query) } else { Vec::new() };
        let mut listed = self.list_matches(query, search, &names);
        let count = self.out.len(listed.list);
        self.out.jump_if_is(count, 0, none);
        let mut args = vec![count, opposes];
        let menu = has_menu.then(|| {
            let ty = self.script.move_type(query);
            self.layout(&ty);
            let width = names.iter().map(|&var| self.width(&self.script[var].ty)).sum();
            let (stride, scene) = (listed.stride, scene.unwrap_or_default());
            let words = Words { start: stride - width, width };
            self.module.interface.menus.push(Menu {
                rule: rule.id,
                ty,
                words,
                stride,
                player,
                scene,
            });
            args.extend([listed.list].into_iter().chain(shown.values));
            self.module.interface.menus.len() as u32 - 1
        });
        let index = self.perform_one(Op::Choose(menu), &args, Kind::Int, query.span);
        self.out.function[index].declared = Interval::LENGTH;
        self.restore(&mut listed, index);
    }

    /// 1 if this player works against the goal.
    fn opposes(&mut self, player: Option<&Val>) -> Value {
        let side = self.script.goal.as_ref().and_then(|goal| goal.player.as_ref());
        let Some((player, side)) = player.zip(side) else { return self.out.int(0) };
        let (opposes, done) = (self.local(&[Cell::Int], None), self.out.label());
        let own = self.unobserved(|this| this.expr(side));
        self.set(opposes, 0);
        self.jump_on(Comparison::Equal, player, &own, done, side.span);
        self.set(opposes, 1);
        self.out.place(done);
        self.get(opposes).first()
    }
}
