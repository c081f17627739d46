//! The control-flow graph of a function: an order of its blocks, their dominators, and its loops.

use smallvec::SmallVec;

use super::{Block, Function};

const UNREACHED: u32 = u32::MAX;

/// Each list but the two orders is by block.
pub struct Cfg {
    /// The blocks that can be reached, in reverse postorder.
    pub order: Vec<Block>,
    /// The same, each straight before those that it dominates. Predecessors still come first.
    pub preorder: Vec<Block>,
    predecessors: Vec<SmallVec<[Block; 2]>>,
    rank: Vec<u32>,
    dominator: Vec<Block>,
    /// Where in `preorder` the blocks that it dominates start and end.
    dominated: Vec<(u32, u32)>,
}

impl Cfg {
    pub fn new(function: &Function) -> Self {
        let (count, order) = (function.blocks.len(), reverse_postorder(function));
        let mut cfg = Self {
            preorder: order.clone(),
            predecessors: vec![SmallVec::new(); count],
            rank: vec![UNREACHED; count],
            dominator: vec![Block::ENTRY; count],
            dominated: vec![(0, 1); count],
            order,
        };
        for (rank, &block) in (0..).zip(&cfg.order) {
            cfg.rank[block.index()] = rank;
            for target in &function[block].exit.targets {
                cfg.predecessors[target.index()].push(block);
            }
        }
        cfg.find_dominators();
        cfg
    }

    /// Cooper, Harvey and Kennedy's method, which needs one round since every loop has one entry.
    fn find_dominators(&mut self) {
        // By block, for whose dominator it was last climbed. So a ladder of exits is climbed only once.
        let mut climbed_for = vec![Block::ENTRY; self.rank.len()];
        for &block in &self.order[1..] {
            let rank = |block: Block| self.rank[block.index()];
            let meet = |mut a: Block, mut b: Block| {
                while a != b && climbed_for[b.index()] != block {
                    let later = if rank(a) > rank(b) { &mut a } else { &mut b };
                    climbed_for[later.index()] = block;
                    *later = self.dominator[later.index()];
                }
                a
            };
            let earlier = self.predecessors(block).iter().filter(|it| rank(**it) < rank(block));
            self.dominator[block.index()] = earlier.copied().reduce(meet).unwrap_or(Block::ENTRY);
        }
        let mut sizes = vec![1; self.rank.len()];
        for &block in self.order[1..].iter().rev() {
            sizes[self.dominator[block.index()].index()] += sizes[block.index()];
        }
        for &block in &self.order[1..] {
            let parent = &mut self.dominated[self.dominator[block.index()].index()];
            let start = parent.1;
            parent.1 += sizes[block.index()];
            self.dominated[block.index()] = (start, start + 1);
            self.preorder[start as usize] = block;
        }
    }

    /// A block that was made after the graph is not.
    pub fn is_reached(&self, block: Block) -> bool {
        self.rank.get(block.index()).is_some_and(|&rank| rank != UNREACHED)
    }

    /// One for each edge.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    /// The last other block that every way to this one passes.
    pub fn dominator(&self, block: Block) -> Block {
        self.dominator[block.index()]
    }

    pub fn dominates(&self, earlier: Block, later: Block) -> bool {
        let (start, end) = self.dominated[earlier.index()];
        (start..end).contains(&self.dominated[later.index()].0)
    }

    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.rank[to.index()] <= self.rank[from.index()]
    }

    /// Whether a loop starts here.
    pub fn is_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&last| self.is_back_edge(last, block))
    }
}

/// A block's last target comes straight after it where it can, as it does in the script.
fn reverse_postorder(function: &Function) -> Vec<Block> {
    let (mut order, mut path) = (Vec::new(), vec![(Block::ENTRY, 0)]);
    let mut is_seen = vec![false; function.blocks.len()];
    while let Some((block, tried)) = path.pop() {
        is_seen[block.index()] = true;
        match function[block].exit.targets.get(tried) {
            None => order.push(block),
            Some(target) if is_seen[target.index()] => path.push((block, tried + 1)),
            Some(&target) => path.extend([(block, tried + 1), (target, 0)]),
        }
    }
    order.reverse();
    order
}

/// What a walk in `preorder` has learnt, to be undone once it leaves the blocks where that holds.
pub struct UndoLog<T> {
    entries: Vec<T>,
    marks: Vec<(Block, usize)>,
}

impl<T> UndoLog<T> {
    pub(super) fn new() -> Self {
        Self { entries: Vec::new(), marks: Vec::new() }
    }

    pub fn push(&mut self, entry: T) {
        self.entries.push(entry);
    }

    /// Undoes, latest first, what was learnt in blocks that do not dominate this one.
    pub fn enter(&mut self, cfg: &Cfg, block: Block, mut undo: impl FnMut(T)) {
        while let Some((_, len)) = self.marks.pop_if(|(earlier, _)| !cfg.dominates(*earlier, block))
        {
            self.entries.drain(len..).rev().for_each(&mut undo);
        }
        self.marks.push((block, self.entries.len()));
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct LoopId(u32);

pub struct Loop {
    pub header: Block,
    /// The one block that enters it, by a `Jump`.
    pub preheader: Block,
    pub parent: Option<LoopId>,
    /// In order: those that are in no inner loop, and the header of each loop directly inside.
    pub blocks: Vec<Block>,
    depth: u32,
}

pub struct Loops {
    /// Each before those around it.
    all: Vec<Loop>,
    /// By block.
    innermost: Vec<Option<LoopId>>,
}

impl Loops {
    pub fn new(cfg: &Cfg) -> Self {
        let mut loops = Self { all: Vec::new(), innermost: vec![None; cfg.rank.len()] };
        for &header in cfg.order.iter().rev().filter(|&&block| cfg.is_header(block)) {
            let (id, before) = (LoopId(loops.all.len() as u32), cfg.predecessors(header));
            let preheader = before[0];
            loops.all.push(Loop { header, preheader, parent: None, blocks: Vec::new(), depth: 0 });
            loops.innermost[header.index()] = Some(id);
            let mut waiting = before[1..].to_vec();
            while let Some(block) = waiting.pop() {
                match loops.around(block).last() {
                    None => {
                        loops.innermost[block.index()] = Some(id);
                        waiting.extend(cfg.predecessors(block));
                    }
                    Some(inner) if inner != id => {
                        loops.all[inner.0 as usize].parent = Some(id);
                        waiting.push(loops[inner].preheader);
                    }
                    Some(_) => {}
                }
            }
        }
        for at in (0..loops.all.len()).rev() {
            loops.all[at].depth = 1 + loops.depth(loops.all[at].parent);
        }
        for &block in &cfg.order {
            let homes: SmallVec<[LoopId; 2]> =
                loops.around(block).take(1 + usize::from(cfg.is_header(block))).collect();
            homes.into_iter().for_each(|id| loops.all[id.0 as usize].blocks.push(block));
        }
        loops
    }

    pub fn inner_first(&self) -> impl Iterator<Item = LoopId> + use<> {
        (0..self.all.len() as u32).map(LoopId)
    }

    pub fn innermost(&self, block: Block) -> Option<LoopId> {
        self.innermost[block.index()]
    }

    /// Innermost first.
    pub fn around(&self, block: Block) -> impl Iterator<Item = LoopId> {
        std::iter::successors(self.innermost(block), |&id| self[id].parent)
    }

    pub fn contains(&self, id: LoopId, block: Block) -> bool {
        self.around(block).any(|around| around == id)
    }

    pub fn depth(&self, id: Option<LoopId>) -> u32 {
        id.map_or(0, |id| self[id].depth)
    }

    /// The blocks in an order in which each loop lies in one piece, and ends with a back edge.
    pub fn layout(&self, cfg: &Cfg) -> Vec<Block> {
        let is_outermost =
            |block: &Block| self.depth(self.innermost(*block)) == u32::from(cfg.is_header(*block));
        let mut waiting: Vec<Block> =
            cfg.order.iter().rev().copied().filter(is_outermost).collect();
        let mut order = Vec::with_capacity(cfg.order.len());
        while let Some(block) = waiting.pop() {
            order.push(block);
            if let Some(id) = self.innermost(block).filter(|_| cfg.is_header(block)) {
                waiting.extend(self[id].blocks[1..].iter().rev());
            }
        }
        order
    }
}

impl std::ops::Index<LoopId> for Loops {
    type Output = Loop;

    fn index(&self, id: LoopId) -> &Loop {
        &self.all[id.0 as usize]
    }
}

impl Function {
    /// By value, the block that defines it. That of a constant is the first.
    pub fn homes(&self, cfg: &Cfg) -> Vec<Block> {
        let mut homes = vec![Block::ENTRY; self.values.len()];
        for &block in &cfg.order {
            let results = self[block].insts.iter().flat_map(|inst| &inst.results);
            self[block].params.iter().chain(results).for_each(|it| homes[it.index()] = block);
        }
        homes
    }
}
