//! Blocks that many places in one function run and come back from, with no call.
//!
//! Coming back into the middle of a loop would give that loop a second entry. So the code that holds
//! the callers becomes one loop round a jump table, as a coroutine does: each return, and each pass
//! of a loop that holds a caller, goes through that table. A value that is then no longer known to
//! be defined where it is used is kept in the frame.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{
    Block, Cfg, Class, Condition, Exit, Flow, Function, Inst, Kind, Loops, Module, Op, Site, Value,
};

pub struct LocalSubroutine {
    /// An empty block that comes before every caller, and ends in a jump.
    pub start: Block,
    /// Each ends in a jump to where it goes on afterwards, which nothing else leads to.
    pub calls: Vec<Block>,
    /// Nothing leads to it yet.
    pub entry: Block,
    /// It has no end yet.
    pub exit: Block,
    /// That of the jump back.
    pub site: Box<Site<Value>>,
}

/// This comes before `promote`, so only a counted loop has a parameter.
pub fn link_local_subroutines(
    function: &mut Function,
    module: &mut Module,
    subroutines: Vec<LocalSubroutine>,
) {
    let cfg = Cfg::new(function);
    let loops = Loops::new(&cfg);
    for subroutine in subroutines.into_iter().filter(|it| cfg.is_reached(it.start)) {
        link(function, module, subroutine, &cfg, &loops);
    }
    spill_undominated(function, module);
}

fn link(
    function: &mut Function,
    module: &mut Module,
    it: LocalSubroutine,
    cfg: &Cfg,
    loops: &Loops,
) {
    let LocalSubroutine { start, calls, entry, exit, site } = it;
    let (position, table) = (function.new_local(Kind::Int), function.new_block());
    let mut targets = Vec::new();
    let mut aim = |function: &mut Function, from: Block, to: Block| {
        let number = function.int(targets.len() as i64);
        function[from].insts.push(Inst::new(Op::Define(position), &[number], &[]));
        targets.push(to);
    };
    let back = |site| Exit { site, ..Exit::new(Flow::Loop, &[], &[table]) };
    let first = std::mem::replace(&mut function[start].exit.targets[0], table);
    aim(function, start, first);
    let mut opened = FxHashSet::default();
    for call in calls.into_iter().filter(|&call| cfg.is_reached(call)) {
        let resume = std::mem::replace(&mut function[call].exit.targets[0], entry);
        aim(function, call, resume);
        let around = loops.around(call).take_while(|&id| cfg.dominates(start, loops[id].header));
        for header in around.filter(|&id| opened.insert(id)).map(|id| loops[id].header) {
            let slots = spill_params(function, module, header);
            for &from in cfg.predecessors(header) {
                let mut edge = from;
                let passed = std::mem::take(&mut function[from].exit.passed);
                if cfg.is_back_edge(from, header) {
                    let site = function[from].exit.site.take();
                    edge = function.block_with(back(site));
                    aim(function, edge, header);
                    let exit = &mut function[from].exit;
                    exit.targets[0] = edge;
                    exit.flow = match exit.flow {
                        Flow::Next { .. } => Flow::Branch(Condition::Less, true),
                        _ => Flow::Jump,
                    };
                }
                let sets =
                    slots.iter().zip(passed).map(|(&at, it)| Inst::new(Op::Set(at), &[it], &[]));
                function[edge].insts.extend(sets);
            }
        }
    }
    function[exit].exit = back(Some(site));
    let index = function.new_value(Kind::Int);
    function[table].insts.push(Inst::new(Op::Use(position), &[], &[index]));
    function[table].exit = Exit::new(Flow::Table, &[index], &targets);
}

fn new_slot(function: &Function, module: &mut Module, value: Value) -> u32 {
    let words = module.new_slots(&function.kind(value).cells(), Class::Pinned);
    module.interface.spilled.push(words);
    words.start
}

/// Has a block read its parameters from slots, and gives those.
fn spill_params(function: &mut Function, module: &mut Module, block: Block) -> Vec<u32> {
    let params = std::mem::take(&mut function[block].params);
    let slots: Vec<u32> = params.iter().map(|&it| new_slot(function, module, it)).collect();
    let gets = slots.iter().zip(params).map(|(&at, it)| Inst::new(Op::Get(at), &[], &[it]));
    function[block].insts.splice(0..0, gets);
    slots
}

fn spill_undominated(function: &mut Function, module: &mut Module) {
    let cfg = Cfg::new(function);
    let mut homes = vec![None; function.values.len()];
    for &block in &cfg.order {
        let results = function[block].insts.iter().flat_map(|inst| &inst.results);
        function[block].params.iter().chain(results).for_each(|it| homes[it.index()] = Some(block));
    }
    let mut slots = FxHashMap::default();
    for &block in &cfg.order {
        let mut body = std::mem::take(&mut function[block]);
        let mut loaded = FxHashMap::default();
        let mut gets = Vec::new();
        let uses = body.insts.iter_mut().flat_map(Inst::uses_mut).chain(body.exit.uses_mut());
        for used in uses {
            let is_at_hand = homes[used.index()].is_some_and(|home| cfg.dominates(home, block));
            if is_at_hand || function.is_constant(*used) {
                continue;
            }
            *used = *loaded.entry(*used).or_insert_with(|| {
                let slot = *slots.entry(*used).or_insert_with(|| new_slot(function, module, *used));
                let copy = function.add_value(function[*used].clone());
                gets.push(Inst::new(Op::Get(slot), &[], &[copy]));
                copy
            });
        }
        body.insts.splice(0..0, gets);
        function[block] = body;
    }
    for &block in &cfg.order {
        let set = |value: &Value| Some(Inst::new(Op::Set(*slots.get(value)?), &[*value], &[]));
        let mut insts: Vec<Inst> = function[block].params.iter().filter_map(set).collect();
        for inst in std::mem::take(&mut function[block].insts) {
            let (sets, is_caught) =
                (Vec::from_iter(inst.results.iter().filter_map(set)), inst.is_caught);
            insts.push(inst);
            if is_caught {
                // It must stay the last of its block, and has results only where it succeeds.
                let succeeded = function[block].exit.targets[1];
                function[succeeded].insts.splice(0..0, sets);
            } else {
                insts.extend(sets);
            }
        }
        function[block].insts = insts;
    }
}
