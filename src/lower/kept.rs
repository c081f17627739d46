//! Entering the run at a pause, from the named values of a save.
//!
//! A resumed run starts at the top like any other, with the number of its pause in `target`. Until it
//! is there it passes over every rule and stage that does not hold that pause, and recalls each value
//! that it would have worked out. So every loop keeps its one entry, and the passes need know nothing.
//!
//! Each part of a save also has a block that tells its value and goes on to the part before it. A pause
//! that is asked for a save jumps to the last of those.

use super::Lowerer;
use super::kept_loops::Head;
use super::names::Binding;
use super::place::{Place, Way};
use super::value::{Home, Val};
use crate::check::tree::{Node, Source, Step, VarId, VarKind};
use crate::runtime::Cell;
use crate::source::Span;
use crate::ssa::{
    Block, Exit, Failure, Flow, Holding, Kept, KeptId, KeptName, Op, Path, PathStep, Resumption,
    Section, Trace,
};
use crate::types::{Shape, Type};

pub struct Resuming<'s> {
    /// The number of the pause that the run is on its way to, or 0.
    pub target: Home,
    /// Whether the point at hand can be on that way.
    pub is_on_the_way: bool,
    pub chain: Chain,
    /// What is kept of a game that is over, and the scope's mark there.
    pub ending: Option<(Chain, usize)>,
    /// The first source of the `choose` at hand, if it draws and so is worked out only once.
    pub drawn: Option<(&'s Source, Head)>,
    /// The block that works the view out, and the latest tick, which that takes for `now`.
    pub view: Option<Block>,
    pub tick: Option<Home>,
    /// How many cascades of `after` blocks have paused.
    pub delayed_cascades: usize,
}

/// The parts of a save so far, and the block that tells them.
#[derive(Clone, Copy)]
pub struct Chain {
    pub last: Option<KeptId>,
    pub teller: Block,
}

/// Values that came from a save, or were worked out.
pub struct Recalled {
    pub id: KeptId,
    pub value: Val,
}

/// A name of the save's own.
pub fn fact(name: &str, shape: Shape) -> KeptName {
    KeptName { name: name.into(), var: None, shape, holding: Holding::Value }
}

pub fn path_of(place: &Place, must_exist: bool) -> Path {
    let holders = [&place.root_ty].into_iter().chain(place.steps.iter().map(|step| &step.ty));
    let steps = place.steps.iter().zip(holders).map(|(step, holder)| match &step.way {
        Way::Field { name, .. } => name.clone().map_or(PathStep::Present, PathStep::Field),
        Way::Item { .. } => PathStep::Index,
        Way::Key { .. } => PathStep::Key(holder.item().unwrap_or(holder).clone()),
    });
    Path { root: place.root, steps: steps.collect(), must_exist }
}

impl<'s> Lowerer<'s> {
    pub(super) fn start_resuming(&mut self) {
        let target = self.recall(KeptId::TARGET, &[Cell::Int]).payload();
        let (target, end) = (self.variable(&target), self.ending_with(Vec::new()));
        let teller = self.out.function.block_with(end);
        self.resuming = Some(Resuming {
            target,
            is_on_the_way: true,
            chain: Chain { last: None, teller },
            ending: None,
            drawn: None,
            view: None,
            tick: None,
            delayed_cascades: 0,
        });
        for input in &self.script.inputs {
            let names = vec![self.kept_name(input.var)];
            let id = self.add_kept(Kept::Names { section: Section::Inputs, names, may_lack: true });
            self.tell_kept(id, |this| this.read(input.var));
        }
    }

    pub(super) fn ending_with(&mut self, outputs: Vec<crate::ssa::Words>) -> Exit {
        let site = Some(self.out_of_context(|this| this.metered(Span::default())));
        Exit { flow: Flow::End(outputs), site, ..Exit::default() }
    }

    pub(super) fn resuming(&mut self) -> &mut Resuming<'s> {
        self.resuming.as_mut().expect("only a program that resumes keeps anything")
    }

    pub(super) fn resumption(&mut self) -> &mut Resumption {
        &mut self.module.interface.resumption
    }

    pub(super) fn is_on_the_way(&self) -> bool {
        self.resuming.as_ref().is_some_and(|it| it.is_on_the_way)
    }

    pub(super) fn on_the_way<T>(&mut self, is_on: bool, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.is_on_the_way();
        self.resuming.iter_mut().for_each(|it| it.is_on_the_way = is_on);
        let done = work(self);
        self.resuming.iter_mut().for_each(|it| it.is_on_the_way = outer);
        done
    }

    /// What `work` keeps is no part of the saves that are made after it.
    pub(super) fn keeping<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.resuming.as_ref().map(|it| it.chain);
        let done = work(self);
        self.resuming.iter_mut().zip(outer).for_each(|(it, outer)| it.chain = outer);
        done
    }

    pub(super) fn can_pause(&self, step: &Step) -> bool {
        !step.is_handler() && self.scope.summaries.of([Node::Step(step)]).uses.choice.is_some()
    }

    /// Lowers what belongs to no rule, item or tick.
    pub(super) fn out_of_context<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.circumstances);
        let done = self.unobserved(work);
        self.circumstances = outer;
        done
    }

    /// Jumps if the run is on its way to a pause that comes after this many.
    pub(super) fn jump_if_bound_past(&mut self, pauses: usize, to: Block) {
        let target = self.resuming().target;
        let target = self.get(target).first();
        self.out.jump_unless_within(target, (0, pauses as i64), to);
    }

    pub(super) fn jump_if_resuming(&mut self, to: Block) {
        self.jump_if_bound_past(0, to);
    }

    /// A run that is on its way to a later pause than any in `work` goes on at `past`.
    pub(super) fn passing_over(&mut self, past: Block, work: impl FnOnce(&mut Self)) {
        let start = self.out.label();
        let gate = self.out.enter(start);
        work(self);
        let (end, pauses) = (self.out.enter(gate), self.resumption().pauses.len());
        self.jump_if_bound_past(pauses, past);
        self.out.end(Exit::jump(start, Vec::new()), end);
    }

    /// Where to jump in order to refuse the save.
    pub(super) fn unfit(&mut self, span: Span, message: String) -> Block {
        self.out_of_context(|this| this.failure(span, Failure::Unfit("unfit-save", message), &[]))
    }

    pub(super) fn add_kept(&mut self, kept: Kept) -> KeptId {
        if let Kept::Names { names, .. } | Kept::Matches { names, .. } = &kept {
            names.iter().for_each(|name| self.lay_out(name));
        }
        let id = KeptId(self.resumption().kept.len() as u32);
        let before = self.resuming().chain.last.replace(id);
        self.resumption().kept.push((kept, before));
        id
    }

    /// A save is read and written by the layouts of types that the code may never have needed.
    fn lay_out(&mut self, name: &KeptName) {
        self.layout(&name.shape.ty());
        self.layout(&Type::Int);
        if let Holding::Place(path) = &name.holding {
            for step in &path.steps {
                if let PathStep::Key(key) = step {
                    self.layout(key);
                }
            }
        }
    }

    pub(super) fn keep_stage(&mut self, title: String) {
        self.add_kept(Kept::Stage(title));
    }

    pub(super) fn recall(&mut self, id: KeptId, cells: &[Cell]) -> Val {
        let cells = [&[Cell::Int], cells].concat();
        self.out_of_context(|this| this.perform(Op::Recall(id), &[], &cells, Span::default(), &[]))
    }

    /// Has each later pause tell these words, as they then are.
    pub(super) fn tell_kept(&mut self, id: KeptId, words: impl FnOnce(&mut Self) -> Val) {
        let blocks = self.reserve_teller();
        self.fill_teller(blocks, id, words);
    }

    /// A new block for the chain, and the one that it is to go on to.
    pub(super) fn reserve_teller(&mut self) -> [Block; 2] {
        let block = self.out.label();
        [block, std::mem::replace(&mut self.resuming().chain.teller, block)]
    }

    pub(super) fn fill_teller(
        &mut self,
        [block, next]: [Block; 2],
        id: KeptId,
        words: impl FnOnce(&mut Self) -> Val,
    ) {
        let current = self.out.enter(block);
        self.out_of_context(|this| {
            let words = words(this);
            this.tell(Span::default(), |shown| {
                shown.words(&words);
                Trace::Kept(id)
            });
        });
        self.out.end(Exit::jump(next, Vec::new()), current);
    }

    /// The words that `work` gives, or on the way to a pause those of the part that it describes.
    pub(super) fn recall_or(&mut self, work: impl FnOnce(&mut Self) -> (Kept, Val)) -> Recalled {
        let [recalling, merged] = [(); 2].map(|()| self.out.label());
        self.jump_if_resuming(recalling);
        let working = self.out.here();
        let (kept, value) = work(self);
        let (home, cells) = (self.variable(&value), self.cells_of(&value));
        self.out.end(Exit::jump(merged, Vec::new()), recalling);
        let may_lack = matches!(kept, Kept::Names { may_lack: true, .. });
        let id = self.add_kept(kept);
        let recalled = self.recall(id, &cells);
        if may_lack {
            self.out.jump_if_is(recalled.first(), 0, working);
        }
        self.assign(home, &recalled.payload());
        self.out.place(merged);
        Recalled { id, value: self.get(home) }
    }

    pub(super) fn recall_name(
        &mut self,
        section: Section,
        name: KeptName,
        may_lack: bool,
        work: impl FnOnce(&mut Self) -> Val,
    ) -> Recalled {
        self.recall_or(|this| (Kept::Names { section, names: vec![name], may_lack }, work(this)))
    }

    /// A value that stays as it is for as long as it is kept.
    pub(super) fn keep_value(
        &mut self,
        section: Section,
        name: KeptName,
        may_lack: bool,
        work: impl FnOnce(&mut Self) -> Val,
    ) -> Val {
        let Recalled { id, value } = self.recall_name(section, name, may_lack, work);
        self.tell_kept(id, |_| value.clone());
        value
    }

    /// Lowers conditions that held before the save was made, and so are not tested again. The names
    /// that they bind are recalled, and are to be told with `tell_names`.
    pub(super) fn recall_names(&mut self, work: impl FnOnce(&mut Self)) -> (KeptId, Vec<VarId>) {
        let (mark, mut vars) = (self.scope.mark(), Vec::new());
        let Recalled { id, value } = self.recall_or(|this| {
            work(this);
            vars = this.scope.bound_since(mark);
            let names = vars.iter().map(|&var| this.kept_name(var)).collect();
            let values = Vec::from_iter(vars.iter().map(|&var| this.read(var)));
            (Kept::Names { section: Section::Values, names, may_lack: false }, Val::joined(&values))
        });
        let mut offset = 0;
        for &var in &vars {
            let width = self.width(&self.script[var].ty);
            self.bind(var, value.part(offset, width));
            offset += width;
        }
        (id, vars)
    }

    pub(super) fn tell_names(&mut self, (id, vars): (KeptId, Vec<VarId>)) {
        self.tell_kept(id, |this| {
            Val::joined(&Vec::from_iter(vars.iter().map(|&it| this.read(it))))
        });
    }

    pub(super) fn kept_name(&self, var: VarId) -> KeptName {
        let declared = &self.script[var];
        // What a written parameter stands for may be written under another name.
        let is_loose = declared.kind == VarKind::Parameter { written: true };
        let shape = if is_loose { Shape::of(&declared.ty) } else { declared.shape.clone() };
        KeptName { var: Some(var), ..fact(&declared.name, shape) }
    }

    /// Describes the default of a map `state`.
    pub(super) fn kept_default(&mut self, var: VarId) -> Option<KeptName> {
        let declared = &self.script[var];
        let Shape::Map(_, shape) = &declared.shape else { return None };
        let name = fact(&format!("{} (default)", declared.name), Shape::clone(shape));
        self.lay_out(&name);
        Some(name)
    }

    /// Describes the values that `Binding::map_values` goes through.
    pub(super) fn kept_binding(&mut self, var: VarId, binding: &Binding) -> KeptName {
        let holding = match binding {
            Binding::Value(_) | Binding::Variable(_) => Holding::Value,
            Binding::Item { .. } => {
                self.layout(&Type::list(self.script[var].ty.clone()));
                Holding::Item
            }
            Binding::Place(place) => Holding::Place(path_of(place, true)),
        };
        let name = KeptName { holding, ..self.kept_name(var) };
        self.lay_out(&name);
        name
    }
}
