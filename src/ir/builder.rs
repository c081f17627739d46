//! Collects instructions, labels and registers, and then turns labels into positions.

use rustc_hash::FxHashMap;

use super::{Class, Code, Op, Pc, Reg, Relation, Site, Words};
use crate::runtime::{Cell, Word};

/// Until `finish`, every `Pc` in the code is one of these.
pub type Label = Pc;

/// A point in the code at which instructions can still be added.
#[derive(Clone, Copy)]
pub struct Gap(usize);

enum Item {
    Op(Op, Option<u32>),
    Label(Label),
    Gap(Gap),
}

#[derive(Default)]
pub struct Builder {
    pub code: Code,
    items: Vec<Item>,
    labels: u32,
    gaps: Vec<Vec<Op>>,
    constants: FxHashMap<(Vec<Cell>, Vec<Word>), Reg>,
}

impl Builder {
    pub fn emitted(&self) -> usize {
        self.items.len()
    }

    /// The register that will be made next.
    pub fn next_register(&self) -> Reg {
        self.code.cells.len() as Reg
    }

    pub fn registers(&mut self, cells: &[Cell], class: Class) -> Words {
        let start = self.next_register();
        self.code.cells.extend_from_slice(cells);
        self.code.classes.resize(self.code.cells.len(), class);
        self.code.first_values.resize(self.code.cells.len(), 0);
        Words { start, width: cells.len() as u32 }
    }

    pub fn register(&mut self, cell: Cell) -> Reg {
        self.registers(&[cell], Class::Variable).start
    }

    pub fn constants(&mut self, cells: &[Cell], values: &[Word]) -> Words {
        let key = (cells.to_vec(), values.to_vec());
        if let Some(&start) = self.constants.get(&key) {
            return Words { start, width: cells.len() as u32 };
        }
        let words = self.registers(cells, Class::Constant);
        self.code.first_values[words.range()].copy_from_slice(values);
        self.constants.insert(key, words.start);
        words
    }

    pub fn int(&mut self, value: Word) -> Reg {
        self.constants(&[Cell::Int], &[value]).start
    }

    pub fn label(&mut self) -> Label {
        self.labels += 1;
        self.labels - 1
    }

    pub fn place(&mut self, label: Label) {
        self.items.push(Item::Label(label));
    }

    /// Places the start of a way that a run takes only if a short cut has failed.
    pub fn place_detour(&mut self, label: Label) {
        self.code.detours.push(label);
        self.place(label);
    }

    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.place(label);
        label
    }

    pub fn gap(&mut self) -> Gap {
        let gap = Gap(self.gaps.len());
        self.gaps.push(Vec::new());
        self.items.push(Item::Gap(gap));
        gap
    }

    /// Has `reg` start at `value` at an earlier point.
    pub fn set_in(&mut self, gap: Gap, reg: Reg, value: Word) {
        let src = self.int(value);
        self.gaps[gap.0].push(Op::Move { dst: reg, src });
    }

    pub fn emit(&mut self, op: Op) {
        self.items.push(Item::Op(op, None));
    }

    pub fn emit_at(&mut self, op: Op, site: Site) {
        self.code.sites.push(site);
        self.items.push(Item::Op(op, Some(self.code.sites.len() as u32 - 1)));
    }

    pub fn copy(&mut self, dst: Reg, src: Reg) {
        if dst != src {
            self.emit(Op::Move { dst, src });
        }
    }

    pub fn set(&mut self, dst: Reg, value: Word) {
        let src = self.int(value);
        self.copy(dst, src);
    }

    /// A new Int variable that starts as a copy of `src`.
    pub fn variable(&mut self, src: Reg) -> Reg {
        let dst = self.register(Cell::Int);
        self.copy(dst, src);
        dst
    }

    pub fn variable_at(&mut self, value: Word) -> Reg {
        let src = self.int(value);
        self.variable(src)
    }

    /// The Int that an instruction gives.
    pub fn compute(&mut self, op: impl FnOnce(Reg) -> Op) -> Reg {
        let dst = self.register(Cell::Int);
        self.emit(op(dst));
        dst
    }

    pub fn offset(&mut self, src: Reg, by: i32) -> Reg {
        match self.code.constant(src) {
            Some(value) => self.int(value.wrapping_add(by.into())),
            None => self.compute(|dst| Op::Offset { dst, src, by }),
        }
    }

    pub fn increment(&mut self, reg: Reg) {
        self.emit(Op::Offset { dst: reg, src: reg, by: 1 });
    }

    pub fn len(&mut self, handle: Reg) -> Reg {
        self.compute(|dst| Op::Load { dst, base: handle, offset: 0 })
    }

    pub fn jump(&mut self, to: Label) {
        self.emit(Op::Jump { to });
    }

    pub fn jump_if(&mut self, relation: Relation, a: Reg, b: Reg, to: Label) {
        match self.code.constant(a).zip(self.code.constant(b)) {
            Some((a, b)) if relation.holds(a, b) => self.jump(to),
            Some(_) => {}
            None => self.emit(Op::jump_if(relation, a, b, to)),
        }
    }

    pub fn jump_if_is(&mut self, reg: Reg, value: Word, to: Label) {
        let value = self.int(value);
        self.jump_if(Relation::Equal, reg, value, to);
    }

    pub fn jump_unless_is(&mut self, reg: Reg, value: Word, to: Label) {
        let value = self.int(value);
        self.jump_if(Relation::Unequal, reg, value, to);
    }

    /// Jumps unless `reg` is from `low` to `high`.
    pub fn jump_unless_within(&mut self, reg: Reg, (low, high): (Word, Word), to: Label) {
        if low != Word::MIN {
            let low = self.int(low);
            self.jump_if(Relation::Less, reg, low, to);
        }
        if high != Word::MAX {
            let high = self.int(high);
            self.jump_if(Relation::Less, high, reg, to);
        }
    }

    pub fn finish(mut self) -> Code {
        let mut positions = vec![0; self.labels as usize];
        for item in self.items {
            match item {
                Item::Op(op, site) => {
                    self.code.ops.push(op);
                    self.code.site_of.push(site);
                }
                Item::Label(label) => positions[label as usize] = self.code.ops.len() as Pc,
                Item::Gap(gap) => {
                    self.code.ops.append(&mut self.gaps[gap.0]);
                    self.code.site_of.resize(self.code.ops.len(), None);
                }
            }
        }
        super::tidy::retarget(&mut self.code, &positions);
        self.code
    }
}
