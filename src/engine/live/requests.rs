//! What a paused game is asked for besides a move: its view, and its save.

use std::sync::Arc;

use serde::Serialize;

use super::{Position, Table};
use crate::check::tree::VarKind;
use crate::data::Data;
use crate::engine::recall::Piece;
use crate::engine::{Error, ErrorKind, Runner, Shown, Tracer, save};
use crate::ir::Service;
use crate::number::Generator;
use crate::source::Diagnostic;
use crate::ssa::{Holding, Kept, KeptId, PausePoint, Request};
use crate::types::{Shape, Type, Value};

impl Runner {
    /// Has the code at a position carry a request out.
    pub(super) fn request(
        &mut self,
        position: &Position,
        request: Request,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<(), Error> {
        self.go_to(&position.moment, tracer.is_some());
        let machine = &mut self.execution.machine;
        if let Some(&Service::Choose { dst, .. }) =
            self.compiled.executable.code().service(machine.pc)
        {
            (machine.frame[dst as usize], machine.pc) = (request as i64, machine.pc + 1);
        }
        self.execution.exchange.told.clear();
        self.execution.drive(&self.compiled, tracer).map(drop)
    }

    /// Has the code tell each part of a save, and gives the index of the pause unless the game is over.
    fn tell(&mut self, position: &Position) -> Result<Option<usize>, Error> {
        self.go_to(&position.moment, false);
        let pause = self.menu().map(|(menu, _)| menu.pause);
        self.request(position, Request::Save, None).map(|()| pause)
    }

    /// Every `state` in scope, and each input that has `state` fields.
    fn states(&mut self, position: &Position) -> Result<Shown, Error> {
        let (pause, compiled) = (self.tell(position)?, self.compiled.clone());
        let (script, resumption) =
            (&compiled.script, &compiled.executable.code().interface.resumption);
        let last: Option<KeptId> = pause.map_or(resumption.ending, |at| resumption.pauses[at].last);
        let (mut fields, mut values) = (Vec::new(), Vec::new());
        for (id, kept) in resumption.parts(last) {
            let Kept::Names { names, .. } = kept else { continue };
            let [name] = &names[..] else { continue };
            let Some(var) = name.var.map(|var| &script[var]) else { continue };
            let is_state = var.kind == VarKind::State
                || (var.kind == VarKind::Input && script.types.holds_state(&var.ty));
            if is_state && matches!(name.holding, Holding::Value) {
                let execution = &mut self.execution;
                let value = execution.machine.heap.export(
                    &execution.exchange.told[&id],
                    &var.ty,
                    &script.types,
                );
                values.push(value.map_err(|fault| execution.error_outside(&compiled, fault))?);
                fields.push((var.name.clone(), var.ty.clone()));
            }
        }
        Ok(Shown { value: Value::Record(values), ty: Type::Unnamed(Arc::from(fields)) })
    }
}

impl Table {
    pub fn save(&self, position: &Position) -> Result<String, Error> {
        self.with_runner(|runner| {
            let (pause, Runner { compiled, execution, .. }) = (runner.tell(position)?, runner);
            let pauses: &[PausePoint] = &compiled.executable.code().interface.resumption.pauses;
            let generator = position.moment.generator.clone().unwrap_or_else(|| Generator::new(0));
            execution.set_steps_left(i64::MAX / 2);
            let (heap, told) = (&mut execution.machine.heap, &execution.exchange.told);
            let text = save::write(compiled, heap, pause.map(|at| &pauses[at]), told, &generator);
            text.map_err(|fault| execution.error_outside(compiled, fault))
        })
    }

    /// Reads the player that a host's value names, if it names any. A script with no players takes any.
    pub fn read_player(&self, player: &impl Serialize) -> Result<Option<Value>, Error> {
        let script = self.program.script();
        let Some(viewer) = script.view.as_ref().and_then(|view| view.viewer) else {
            return Ok(None);
        };
        self.with_runner(|runner| {
            runner.clear();
            runner.read_host_value("player", &script[viewer].shape, player)
        })
    }

    /// Reads a player as a command line gives one, if the script has players.
    pub fn player_named(&self, word: &str) -> Option<Result<Value, Error>> {
        let ty = self.program.script().player.as_ref()?;
        let (shape, given) = (Shape::of(ty), Data::Argument(word));
        Some(self.with_runner(|runner| {
            runner.clear();
            runner.read_value("player", &shape, &given)
        }))
    }

    /// What a position shows to a player, who must fit the view's parameter, or else to the one whose
    /// move it is. There is none at the end of a game if the view reads what may not exist by then.
    pub fn view(&self, position: &Position, player: Option<Value>) -> Result<Option<Shown>, Error> {
        let script = self.program.script();
        self.with_runner(|runner| {
            let Some(view) = &script.view else { return runner.states(position).map(Some) };
            let compiled = runner.compiled.clone();
            let interface = &compiled.executable.code().interface;
            let is_shown = position.choice().is_some() || interface.resumption.shows_view_at_end;
            let Some(home) = interface.view.as_ref().filter(|_| is_shown) else { return Ok(None) };
            if let Some(viewer) = view.viewer.map(|var| &script[var]) {
                let mover = || Some(position.choice()?.player.as_ref()?.value.clone());
                let player = player.or_else(mover).ok_or_else(|| {
                    let message = "this view is for one player, and it is nobody's move";
                    let missing = Diagnostic::error("missing-player", message).label(view.span, "");
                    self.error(ErrorKind::Usage, missing.help("say whom it is for"))
                })?;
                if let Some(why) = script.types.violation(&player, &viewer.shape) {
                    let outside =
                        Diagnostic::error("out-of-bounds", format!("`{}`: {why}", viewer.name));
                    return Err(self.error(ErrorKind::Failed, outside.label(viewer.span, "")));
                }
                runner.execution.exchange.given =
                    Some((Piece::Value(player, viewer.ty.clone()), true));
            }
            runner.request(position, Request::View, None)?;
            let value = runner.export(home.words, &home.ty)?;
            Ok(Some(Shown { value, ty: home.ty.clone() }))
        })
    }
}
