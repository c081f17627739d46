//! A script lowered in one flavour, with the readers for its inputs. Runners share it.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tier::Tiers;
use crate::check::tree::{RuleId, Script};
use crate::data::{ReaderId, Readers};
use crate::ir::{self, Reg, Service};
use crate::runtime::Layouts;
use crate::source::Sources;
use crate::ssa::{Flavour, Menu};
use crate::types::{Shape, Type};
use crate::vm::Executable;

pub struct Compiled {
    pub script: Arc<Script>,
    pub sources: Sources,
    pub flavour: Flavour,
    pub executable: Executable,
    pub tiers: Tiers,
    pub readers: Readers,
    /// By input.
    pub input_readers: Vec<ReaderId>,
    /// Reads an object of all the inputs.
    pub inputs_reader: ReaderId,
    /// For each shape that `as` reads.
    pub text_readers: FxHashMap<Shape, ReaderId>,
    /// By menu.
    pub move_readers: Vec<MoveReader>,
    /// What must be zero before a run: the inputs, their pins, and what the engine may read.
    pub cleared: Vec<Reg>,
    pub has_choices: bool,
    pub has_asks: bool,
    pub has_draws: bool,
    /// The registers that hold a position in a table.
    pub positions: FxHashSet<Reg>,
}

/// What is the same each time that a rule pauses.
#[derive(Debug, PartialEq)]
pub struct Question {
    pub rule: RuleId,
    /// Of each move: an unnamed record of so many `names`. So is `shape`, which has their bounds.
    pub ty: Type,
    pub shape: Shape,
    pub names: usize,
    /// What an `ask` takes, where its moves are not listed.
    pub asked: Option<Shape>,
}

impl Question {
    pub fn fields(&self) -> &[(String, Shape)] {
        if let Shape::Unnamed(fields) = &self.shape { fields } else { &[] }
    }
}

pub struct MoveReader {
    pub question: Arc<Question>,
    /// Its moves are listed, and are words that need no heap. Its player is one such word at most.
    pub is_plain: bool,
    pub of_data: ReaderId,
    /// Takes the names as if they were a script's inputs.
    pub of_host: ReaderId,
}

impl MoveReader {
    fn new(menu: &Menu, script: &Script, layouts: &Layouts, readers: &mut Readers) -> Self {
        let is_one_word = |ty: &Type| match ty {
            Type::Enum(id) => script.types[*id].is_plain(),
            _ => matches!(ty, Type::Int | Type::Bool),
        };
        let is_plain = menu.asked.is_none()
            && menu.words.width > 0
            && menu.scene.is_empty()
            && layouts.only_ints(layouts.of(&menu.ty))
            && menu.player.as_ref().is_none_or(|player| is_one_word(&player.ty));
        let shape_of = |ty| menu.asked.clone().unwrap_or_else(|| Shape::of(ty));
        let fields = script.types.fields_of(&menu.ty);
        let fields = Vec::from_iter(fields.iter().map(|(name, ty)| (name.clone(), shape_of(ty))));
        let of_host = readers.add_inputs(fields.iter().map(|(name, it)| (&**name, it, false)));
        let (names, shape) = (fields.len(), Shape::Unnamed(fields.into()));
        let (of_data, ty, asked) = (readers.add(&shape), menu.ty.clone(), menu.asked.clone());
        Self {
            is_plain,
            of_data,
            of_host,
            question: Question { rule: menu.rule, ty, shape, names, asked }.into(),
        }
    }
}

impl Compiled {
    pub fn new(script: Arc<Script>, sources: Sources, flavour: Flavour) -> Self {
        let executable = Executable::new(ir::compile(&script, flavour));
        let code = executable.code();
        let mut readers = Readers::new(&script.types, &code.layouts);
        let inputs =
            || script.inputs.iter().map(|input| (&script[input.var], input.default.is_some()));
        let input_readers = inputs().map(|(var, _)| readers.add(&var.shape)).collect();
        let inputs_reader = readers.add_inputs(
            inputs().map(|(var, has_default)| (var.name.as_str(), &var.shape, has_default)),
        );
        let mut text_readers = FxHashMap::default();
        for service in &code.services {
            if let Service::Read { shape, .. } = service {
                text_readers.entry(shape.clone()).or_insert_with(|| readers.add(shape));
            }
        }
        let menus = code.interface.menus.iter();
        let move_readers =
            menus.map(|menu| MoveReader::new(menu, &script, &code.layouts, &mut readers)).collect();
        let has_choices =
            code.services.iter().any(|service| matches!(service, Service::Choose { .. }));
        let is_draw = |it: &Service| it.is_draw() || matches!(it, Service::DrawPool { .. });
        let has_draws = code.services.iter().any(is_draw);
        let finders = code.applications.iter().filter(|it| it.call.operation.gives_position());
        let positions = finders.filter_map(|it| it.results.last().copied()).collect();
        let mut cleared: Vec<Reg> = executable.pinned().to_vec();
        cleared.extend(code.interface.inputs.iter().flat_map(|input| input.regs()));
        cleared.extend(&code.interface.input_pins);
        cleared.sort_unstable();
        cleared.dedup();
        Self {
            has_asks: has_choices && script.has_asks(),
            move_readers,
            script,
            sources,
            flavour,
            executable,
            tiers: Tiers::new(flavour),
            readers,
            input_readers,
            inputs_reader,
            text_readers,
            cleared,
            has_choices,
            has_draws,
            positions,
        }
    }
}
