//! The instructions.

use crate::number::Rounding;
use crate::ssa::{Fraction, Relation};

pub type Reg = u32;
pub type Pc = u32;

/// An instruction that fails writes nothing. Arithmetic with no site is known not to fail. Every cycle
/// passes a `Loop`, `Next` or `Tick`, where the collector may run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Op {
    Move {
        dst: Reg,
        src: Reg,
    },
    /// Adds a constant where that is known not to overflow.
    Offset {
        dst: Reg,
        src: Reg,
        by: i32,
    },
    Add {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Subtract {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Multiply {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    FloorDivide {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Remainder {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Power {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Min {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Max {
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    Test {
        relation: Relation,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    /// Each Number is a register and the one after it.
    Number {
        operator: Fraction,
        dst: Reg,
        a: Reg,
        b: Reg,
    },
    /// Puts a Number in lowest terms.
    Reduce {
        number: Reg,
    },
    Round {
        rounding: Rounding,
        dst: Reg,
        number: Reg,
    },
    /// Gives -1, 0 or 1.
    CompareNumbers {
        dst: Reg,
        a: Reg,
        b: Reg,
    },

    Jump {
        to: Pc,
    },
    JumpIfEqual {
        a: Reg,
        b: Reg,
        to: Pc,
    },
    JumpIfUnequal {
        a: Reg,
        b: Reg,
        to: Pc,
    },
    JumpIfLess {
        a: Reg,
        b: Reg,
        to: Pc,
    },
    JumpIfAtMost {
        a: Reg,
        b: Reg,
        to: Pc,
    },
    /// Jumps unless `index` is in `0..<len`.
    JumpIfOutside {
        index: Reg,
        len: Reg,
        to: Pc,
    },
    JumpTable {
        index: Reg,
        table: u32,
    },
    /// Pays `cost` steps and jumps back.
    Loop {
        to: Pc,
        cost: u32,
    },
    /// If `counter` is below `last`, adds 1 to it and loops.
    Next {
        counter: Reg,
        last: Reg,
        to: Pc,
        cost: u32,
    },
    /// A timeline's `Next`. All of a tick's code lies between `to` and here.
    Tick {
        counter: Reg,
        last: Reg,
        to: Pc,
        cost: u32,
    },
    Call {
        subroutine: u32,
        to: Pc,
    },
    Return {
        subroutine: u32,
    },
    /// Fails as its site says.
    Fail,

    /// A list of items this wide. Its first `len` must be stored next.
    NewList {
        dst: Reg,
        len: u32,
        room: u32,
        width: u32,
    },
    Len {
        dst: Reg,
        base: Reg,
    },
    SetLen {
        base: Reg,
        len: Reg,
    },
    /// The heap's word at `base + index * stride + offset`.
    LoadItem {
        dst: Reg,
        base: Reg,
        index: Reg,
        stride: u32,
        offset: u32,
    },
    StoreItem {
        src: Reg,
        base: Reg,
        index: Reg,
        stride: u32,
        offset: u32,
    },
    Share {
        handle: Reg,
    },
    /// Replaces the handle with that of a copy, if its object is shared.
    Unshare {
        handle: Reg,
    },
    /// Makes a list one item longer, and gives that item's index. The item must be stored next.
    Extend {
        list: Reg,
        index: Reg,
    },
    HasInt {
        dst: Reg,
        set: Reg,
        member: Reg,
    },
    InsertInt {
        set: Reg,
        member: Reg,
    },
    DeleteInt {
        set: Reg,
        member: Reg,
    },

    /// One of the runtime's operations.
    Apply {
        application: u32,
    },
    /// Hands over to the engine.
    Serve {
        service: u32,
    },
}

impl Op {
    pub fn jump_if(relation: Relation, a: Reg, b: Reg, to: Pc) -> Op {
        match relation {
            Relation::Equal => Op::JumpIfEqual { a, b, to },
            Relation::Unequal => Op::JumpIfUnequal { a, b, to },
            Relation::Less => Op::JumpIfLess { a, b, to },
            Relation::AtMost => Op::JumpIfAtMost { a, b, to },
        }
    }

    /// The parts of a jump on a relation.
    pub fn as_jump_if(self) -> Option<(Relation, Reg, Reg, Pc)> {
        match self {
            Op::JumpIfEqual { a, b, to } => Some((Relation::Equal, a, b, to)),
            Op::JumpIfUnequal { a, b, to } => Some((Relation::Unequal, a, b, to)),
            Op::JumpIfLess { a, b, to } => Some((Relation::Less, a, b, to)),
            Op::JumpIfAtMost { a, b, to } => Some((Relation::AtMost, a, b, to)),
            _ => None,
        }
    }

    pub fn target_mut(&mut self) -> Option<&mut Pc> {
        match self {
            Op::Jump { to }
            | Op::JumpIfEqual { to, .. }
            | Op::JumpIfUnequal { to, .. }
            | Op::JumpIfLess { to, .. }
            | Op::JumpIfAtMost { to, .. }
            | Op::JumpIfOutside { to, .. }
            | Op::Loop { to, .. }
            | Op::Next { to, .. }
            | Op::Tick { to, .. }
            | Op::Call { to, .. } => Some(to),
            _ => None,
        }
    }

    pub fn target(mut self) -> Option<Pc> {
        self.target_mut().copied()
    }

    pub fn callee(self) -> Option<Pc> {
        self.target().filter(|_| matches!(self, Op::Call { .. }))
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Op::Loop { .. } | Op::Next { .. } | Op::Tick { .. })
    }

    /// The register that it writes, if that is one word and all that it writes.
    pub fn dst(self) -> Option<Reg> {
        match self {
            Op::Move { dst, .. }
            | Op::Offset { dst, .. }
            | Op::Add { dst, .. }
            | Op::Subtract { dst, .. }
            | Op::Multiply { dst, .. }
            | Op::FloorDivide { dst, .. }
            | Op::Remainder { dst, .. }
            | Op::Power { dst, .. }
            | Op::Min { dst, .. }
            | Op::Max { dst, .. }
            | Op::Test { dst, .. }
            | Op::CompareNumbers { dst, .. }
            | Op::Round { dst, .. }
            | Op::NewList { dst, .. }
            | Op::Len { dst, .. }
            | Op::LoadItem { dst, .. }
            | Op::HasInt { dst, .. } => Some(dst),
            _ => None,
        }
    }

    /// Whether it is arithmetic on Ints that fails for some operands.
    pub fn is_arithmetic(self) -> bool {
        matches!(
            self,
            Op::Add { .. }
                | Op::Subtract { .. }
                | Op::Multiply { .. }
                | Op::FloorDivide { .. }
                | Op::Remainder { .. }
                | Op::Power { .. }
        )
    }
}
