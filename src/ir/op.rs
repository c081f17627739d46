//! The instructions.

pub type Reg = u32;
pub type Pc = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Equal,
    Unequal,
    Less,
    AtMost,
}

impl Relation {
    #[inline]
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Relation::Equal => a == b,
            Relation::Unequal => a != b,
            Relation::Less => a < b,
            Relation::AtMost => a <= b,
        }
    }

    /// The relation and operands that hold exactly when these do not.
    pub fn negated<T>(self, a: T, b: T) -> (Relation, T, T) {
        match self {
            Relation::Equal => (Relation::Unequal, a, b),
            Relation::Unequal => (Relation::Equal, a, b),
            Relation::Less => (Relation::AtMost, b, a),
            Relation::AtMost => (Relation::Less, b, a),
        }
    }
}

/// Arithmetic on two Numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fraction {
    Add,
    Subtract,
    Multiply,
    Divide,
}

/// An instruction that fails writes nothing. Every cycle passes a `Loop`, `Next` or `Tick`, and no
/// address inside an object is live across one, since the collector may run there.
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

    /// The heap's word at `base + offset`.
    Load {
        dst: Reg,
        base: Reg,
        offset: u32,
    },
    Store {
        src: Reg,
        base: Reg,
        offset: u32,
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
    /// Whether the Int members or keys are known to lie within `SAFE_MAGNITUDE` of zero.
    AllSmall {
        dst: Reg,
        set: Reg,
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

    pub fn is_loop(self) -> bool {
        matches!(self, Op::Loop { .. } | Op::Next { .. } | Op::Tick { .. })
    }

    /// The register that it writes, if that is one word and all that it writes.
    pub fn dst_mut(&mut self) -> Option<&mut Reg> {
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
            | Op::Load { dst, .. }
            | Op::LoadItem { dst, .. }
            | Op::HasInt { dst, .. }
            | Op::AllSmall { dst, .. } => Some(dst),
            _ => None,
        }
    }

    pub fn dst(mut self) -> Option<Reg> {
        self.dst_mut().copied()
    }

    /// Whether it is checked arithmetic on Ints.
    pub fn is_checked(self) -> bool {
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

    /// The register that it writes, if it does nothing else and cannot fail.
    pub fn pure_dst(self) -> Option<Reg> {
        self.dst().filter(|_| !self.is_checked())
    }
}
