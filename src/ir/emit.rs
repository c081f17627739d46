//! Lays out a module's functions as register code: their registers, blocks, jumps and calls.

use rustc_hash::FxHashMap;

use super::coalesce::coalesce;
use super::{Code, Op, Pc, Reg, Service, Site, Subroutine};
use crate::runtime::{Cell, Word};
use crate::ssa::{
    self, Block, Cfg, Class, Classes, Exit, Flow, FuncId, Function, Inst, Kind, Loops, Module,
    Value, Words,
};

/// Until all is laid out, a jump names one of these in place of a position.
pub(super) type Label = Pc;

pub(super) struct Emitter<'m> {
    pub code: Code,
    pub module: &'m Module,
    /// By label.
    positions: Vec<Pc>,
    constants: FxHashMap<(Kind, [Word; 2]), Reg>,
    /// The entry of each function that is laid out, and its number among the subroutines.
    pub entries: FxHashMap<FuncId, (Label, u32)>,

    // The rest is about the function at hand.
    pub function: Function,
    classes: Classes,
    /// By the value that stands for a class, as is the next: how many are in it.
    sizes: Vec<u32>,
    regs: Vec<Option<Reg>>,
    /// That of its first block. The others' follow, and then those of their back edges.
    first_label: Label,
    /// The checks' ways out, which follow its blocks.
    failures: Vec<(Label, Site)>,
}

pub fn emit(mut module: Module) -> Code {
    let order = module.callees_first(module.routines.iter());
    let mut functions = std::mem::take(&mut module.functions);
    let mut emitter = Emitter {
        code: Code::new(&module),
        module: &module,
        positions: Vec::new(),
        constants: FxHashMap::default(),
        entries: FxHashMap::default(),
        function: Function::default(),
        classes: Classes::new(&Function::default()),
        sizes: Vec::new(),
        regs: Vec::new(),
        first_label: 0,
        failures: Vec::new(),
    };
    for id in order {
        emitter.lay_out(id, std::mem::take(&mut functions[id.0 as usize]));
    }
    let Emitter { mut code, positions, entries, .. } = emitter;
    code.routines = module.routines.map(|id| entries[&id].0);
    code.retarget(&positions);
    code
}

/// `Next` adds to its counter in place, so what else is passed that count needs a copy.
fn count_in_place(function: &mut Function, cfg: &Cfg) {
    for &block in &cfg.order {
        let Exit { flow: Flow::Next { .. }, args, passed, .. } = &function[block].exit else {
            continue;
        };
        let counter = args[0];
        if passed[1..].contains(&counter) {
            let copy = function.new_value(Kind::Int);
            function[block].insts.push(Inst::new(ssa::Op::Copy, &[counter], &[copy]));
            let passed = function[block].exit.passed.iter_mut();
            passed.filter(|it| **it == counter).for_each(|it| *it = copy);
        }
        function[block].exit.passed[0] = counter;
    }
    let mut is_used = vec![false; function.values.len()];
    for body in cfg.order.iter().map(|&block| &function[block]) {
        let uses = body.insts.iter().flat_map(Inst::uses).chain(body.exit.uses());
        uses.for_each(|value| is_used[value.index()] = true);
    }
    for body in &mut function.blocks {
        body.insts
            .retain(|it| !matches!(it.op, ssa::Op::Offset(_)) || is_used[it.results[0].index()]);
    }
}

impl Emitter<'_> {
    fn lay_out(&mut self, id: FuncId, mut function: Function) {
        let cfg = Cfg::new(&function);
        count_in_place(&mut function, &cfg);
        self.regs = vec![None; function.values.len()];
        for inst in function.insts() {
            if let ssa::Op::Get(slot) = inst.op
                && self.module.slots[slot as usize].class == Class::Fixed
            {
                self.regs[inst.results[0].index()] = Some(slot);
            }
        }
        let loops = Loops::new(&cfg);
        let is_free = |it: Value| !function.is_constant(it) && self.regs[it.index()].is_none();
        self.classes = coalesce(&function, &cfg, &loops, is_free);
        self.sizes = vec![0; function.values.len()];
        for value in (0..function.values.len() as u32).map(Value) {
            self.sizes[self.classes.of(value).index()] += 1;
        }
        self.first_label = self.positions.len() as Label;
        self.positions.resize(self.positions.len() + 2 * function.blocks.len(), 0);
        self.function = function;

        let cells: Vec<Cell> = self.function.returns.iter().flat_map(|kind| kind.cells()).collect();
        let results = Words {
            start: self.code.registers(&cells, Class::Variable),
            width: cells.len() as u32,
        };
        let params = self.words(&self.function[Block::ENTRY].params.clone());
        self.entries.insert(id, (self.first_label, self.code.subroutines.len() as u32));
        self.code.subroutines.push(Subroutine { params, results, cost: 1 });

        loops.layout(&cfg).into_iter().for_each(|block| self.block(block, &cfg));
        for (label, site) in std::mem::take(&mut self.failures) {
            self.place(label);
            self.add_at(Op::Fail, Some(site), None);
        }
    }

    /// The first register of a value.
    pub fn reg(&mut self, value: Value) -> Reg {
        let (class, info) = (self.classes.of(value), &self.function[value]);
        let (kind, name) = (info.kind, info.name);
        if let Some(words) = info.words {
            return self.constant(kind, words);
        }
        let reg = *self.regs[class.index()]
            .get_or_insert_with(|| self.code.registers(&kind.cells(), Class::Variable));
        let known = &mut self.code.names[reg as usize];
        *known = known.or(name);
        reg
    }

    /// Whether its registers hold no other value. A slice follows every word, so there none counts.
    pub fn is_alone(&mut self, value: Value) -> bool {
        self.sizes[self.classes.of(value).index()] == 1 && self.module.flavour.aim.is_none()
    }

    /// Every register of these values.
    pub fn words(&mut self, values: &[Value]) -> Vec<Reg> {
        let mut words = Vec::with_capacity(values.len());
        for &value in values {
            let reg = self.reg(value);
            words.extend(reg..reg + self.function.kind(value).width());
        }
        words
    }

    fn constant(&mut self, kind: Kind, words: [Word; 2]) -> Reg {
        *self.constants.entry((kind, words)).or_insert_with(|| {
            let reg = self.code.registers(&kind.cells(), Class::Constant);
            self.code.first_values[reg as usize..].copy_from_slice(&words[..kind.width() as usize]);
            reg
        })
    }

    pub fn int(&mut self, value: Word) -> Reg {
        self.constant(Kind::Int, [value, 0])
    }

    pub fn temporary(&mut self) -> Reg {
        self.code.registers(&[Cell::Int], Class::Variable)
    }

    pub fn label(&mut self) -> Label {
        self.positions.push(0);
        self.positions.len() as Label - 1
    }

    pub fn place(&mut self, label: Label) {
        self.positions[label as usize] = self.code.ops.len() as Pc;
    }

    fn label_of(&self, block: Block) -> Label {
        self.first_label + block.0
    }

    fn back_edge_of(&self, block: Block) -> Label {
        self.label_of(block) + self.function.blocks.len() as Label
    }

    pub fn site(&mut self, site: Option<Box<ssa::Site<Value>>>) -> Option<Site> {
        let ssa::Site { span, failure, operands, shown, context, witnessed } = *site?;
        let (shown, witnessed) = (self.words(&shown), self.words(&witnessed));
        Some(Site { span, failure, operands, shown, context, witnessed })
    }

    /// Where to jump in order to fail as a site says.
    pub fn failure(&mut self, site: Option<Site>) -> Label {
        let label = self.label();
        self.failures.push((label, site.expect("the verifier sees that a check has a site")));
        label
    }

    pub fn add(&mut self, op: Op) {
        self.add_at(op, None, None);
    }

    pub fn add_at(&mut self, op: Op, site: Option<Site>, fallback: Option<Label>) {
        self.code.ops.push(op);
        self.code.site_of.push(site.is_some().then_some(self.code.sites.len() as u32));
        self.code.sites.extend(site.map(|site| (site, fallback)));
    }

    pub fn serve(&mut self, service: Service) -> Op {
        self.code.services.push(service);
        Op::Serve { service: self.code.services.len() as u32 - 1 }
    }

    /// Copies registers as if all at once.
    pub fn copy(
        &mut self,
        dsts: impl IntoIterator<Item = Reg>,
        srcs: impl IntoIterator<Item = Reg>,
    ) {
        let moves: Vec<(Reg, Reg)> =
            dsts.into_iter().zip(srcs).filter(|(dst, src)| dst != src).collect();
        let written: FxHashMap<Reg, usize> = moves.iter().map(|it| it.0).zip(0..).collect();
        let mut sources = Vec::with_capacity(moves.len());
        for (at, &(_, src)) in moves.iter().enumerate() {
            // It is put aside if an earlier move writes it.
            let is_lost = written.get(&src).is_some_and(|&earlier| earlier < at);
            let cell = self.code.cells[src as usize];
            let source = if is_lost { self.code.registers(&[cell], Class::Variable) } else { src };
            sources.push(source);
        }
        let aside = sources.iter().zip(&moves).filter(|(source, (_, src))| *source != src);
        let aside: Vec<_> = aside.map(|(&dst, &(_, src))| Op::Move { dst, src }).collect();
        let rest = moves.iter().zip(sources).map(|(&(dst, _), src)| Op::Move { dst, src });
        aside.into_iter().chain(rest).for_each(|op| self.add(op));
    }

    fn pass(&mut self, from: Block) {
        let (params, passed): (Vec<_>, Vec<_>) =
            self.function.bindings(&self.function[from].exit).unzip();
        let (dsts, srcs) = (self.words(&params), self.words(&passed));
        self.copy(dsts, srcs);
    }

    fn block(&mut self, block: Block, cfg: &Cfg) {
        // A back edge's moves come straight before the header, so that its jump is the loop's only one.
        for &latch in cfg.predecessors(block).iter().filter(|&&it| cfg.is_back_edge(it, block)) {
            self.place(self.back_edge_of(latch));
            self.pass(latch);
            self.add(Op::Jump { to: self.label_of(block) });
        }
        self.place(self.label_of(block));
        let exit = self.function[block].exit.clone();
        for inst in std::mem::take(&mut self.function[block].insts) {
            let fallback = inst.is_caught.then(|| self.label_of(exit.targets[0]));
            self.instruction(inst, fallback);
        }
        self.exit(block, exit);
    }

    fn exit(&mut self, block: Block, exit: Exit) {
        let (args, site) = (self.words(&exit.args), self.site(exit.site));
        let targets: Vec<Label> = exit.targets.iter().map(|&it| self.label_of(it)).collect();
        let (to, cost) = (self.back_edge_of(block), 1);
        match exit.flow {
            Flow::Jump => self.pass(block),
            Flow::Branch(condition, answer) => {
                let [yes, no] = [!answer, answer].map(|it| targets[usize::from(it)]);
                return self.branch(condition, &args, yes, no);
            }
            Flow::Table => {
                self.add(Op::JumpTable { index: args[0], table: self.code.tables.len() as u32 });
                return self.code.tables.push(targets);
            }
            Flow::Catch => {}
            Flow::Loop => return self.add_at(Op::Loop { to, cost }, site, None),
            Flow::Next { is_tick } => {
                let (counter, last) = (args[0], args[1]);
                let next = Op::Next { counter, last, to, cost };
                self.add_at(
                    if is_tick { Op::Tick { counter, last, to, cost } } else { next },
                    site,
                    None,
                );
            }
            Flow::Return => {
                let subroutine = self.code.subroutines.len() - 1;
                self.copy(self.code.subroutines[subroutine].results.regs(), args);
                self.add(Op::Return { subroutine: subroutine as u32 });
            }
            Flow::End(outputs) => {
                let end = self.serve(Service::End(outputs));
                self.add_at(end, site, None);
            }
            Flow::Fail | Flow::Unreachable => self.add_at(Op::Fail, site, None),
        }
        targets.last().into_iter().for_each(|&to| self.add(Op::Jump { to }));
    }
}
