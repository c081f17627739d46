//! What an instruction may do besides giving its results. Every pass asks here.

use super::{Class, Function, Inst, Module, Op};
use crate::runtime::Operation;

/// How freely an instruction may be moved, from most to least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Cost {
    /// It is quick, and safe whatever its arguments are.
    #[default]
    Free,
    /// It takes about constant time, and may rest on what was tested before it.
    Small,
    /// The same, but that time is long enough for its answer to be worth keeping.
    Slow,
    /// Its time grows with its arguments.
    Large,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Effects {
    pub cost: Cost,
    /// Other than by reaching a limit, which no script can observe.
    pub can_fail: bool,
    /// Its results depend on more than its arguments.
    pub reads: bool,
    /// It draws, tells the trace, or sets a variable.
    pub writes: bool,
    /// It draws or chooses.
    pub pauses: bool,
}

impl Effects {
    /// Whether the same arguments always give the same results, or the same failure, and no more.
    pub fn is_pure(self) -> bool {
        !self.reads && !self.writes
    }

    pub fn is_removable(self) -> bool {
        !self.can_fail && !self.writes
    }

    fn and(self, other: Self) -> Self {
        Self {
            cost: self.cost.max(other.cost),
            can_fail: self.can_fail | other.can_fail,
            reads: self.reads | other.reads,
            writes: self.writes | other.writes,
            pauses: self.pauses | other.pauses,
        }
    }

    pub fn of_operation(operation: &Operation) -> Self {
        use Operation::*;
        let (cost, can_fail) = match operation {
            NumberNegate | NumberAbs | TextLen => (Cost::Free, false),
            DatePart(_) => (Cost::Small, false),
            Round(_) => (Cost::Small, true),
            NumberFloorDivide | NumberRemainder | NumberPower | Sqrt | Ln | Exp | RoundTo(_)
            | Gcd | Date | FloorLog | FloorRoot | ChanceWeights => (Cost::Slow, true),
            Chunks(_) | Windows(_) | Combinations(_) | Split | Replace | Weights(_) => {
                (Cost::Large, true)
            }
            Find(_) | Has(_) | EntryAt(_) | IntAt | AllSmall(_) | Compare(_) | Equal(_)
            | StartsWith | EndsWith | TextSlice | NewList(_) => (Cost::Small, false),
            Append(_) => (Cost::Large, false),
            _ if operation.changes_its_first() => (Cost::Small, false),
            _ => (Cost::Large, false),
        };
        // The room of a new list is lost if two uses share it.
        Self { cost, can_fail, reads: matches!(operation, NewList(_)), ..Self::default() }
    }

    /// Those of a call. Its callees' must be known.
    pub fn of_function(function: &Function, module: &Module) -> Self {
        let exits = function.blocks.iter().map(|block| Self {
            cost: if block.exit.is_back_edge() { Cost::Large } else { Cost::Small },
            // A loop that never ends is no more to be dropped than a failure is.
            can_fail: matches!(block.exit.flow, super::Flow::Fail | super::Flow::Loop),
            ..Self::default()
        });
        // A list that it makes and fills is a value like any other to its caller.
        let own = |inst: &Inst| match inst.op {
            Op::Apply(Operation::NewList(_)) => Self::default(),
            _ => inst.effects(module),
        };
        function.insts().map(own).chain(exits).fold(Self::default(), Self::and)
    }
}

impl Inst {
    pub fn effects(&self, module: &Module) -> Effects {
        let free = Effects::default();
        let small = Effects { cost: Cost::Small, ..free };
        let (failing, writing) =
            (Effects { can_fail: true, ..small }, Effects { writes: true, ..small });
        let pausing = Effects { reads: true, pauses: true, ..writing };
        match &self.op {
            Op::Int(_) if self.site.is_some() => failing,
            Op::Check(..) | Op::Number(_) => failing,
            Op::Copy | Op::Offset(_) | Op::Int(_) | Op::Min | Op::Max | Op::Test(..) => free,
            Op::Widen | Op::CompareNumbers | Op::Len => free,
            Op::List(_) | Op::Load(_) | Op::Open(_) | Op::Store(_) | Op::Push => small,
            Op::Truncate | Op::Unshare => small,
            Op::Apply(operation) if self.is_fleeting(module) => {
                Effects { reads: true, ..Effects::of_operation(operation) }
            }
            Op::Apply(operation) => Effects::of_operation(operation),
            Op::Call(callee) => module[*callee].effects,
            Op::Get(slot) if module.slots[*slot as usize].class == Class::Fixed => small,
            Op::Use(_) | Op::Get(_) | Op::Take(_) => Effects { reads: true, ..small },
            Op::Define(_) | Op::Set(_) | Op::Trace(_) | Op::Share => writing,
            // A record's defaults may fail, and tell the trace which rows they use.
            Op::Read(_) => Effects { can_fail: true, writes: module.flavour.trace, ..small },
            Op::Recall(_) => Effects { reads: true, ..writing },
            Op::Draw | Op::DrawEither | Op::DrawWeighted | Op::DrawPool => pausing,
            Op::Choose(_) | Op::Checkpoint => pausing,
        }
    }

    /// Whether it gives a position that must be used where it stands: a table that is unpacked at a
    /// pause has its entries in new places.
    pub fn is_fleeting(&self, module: &Module) -> bool {
        module.flavour.is_walked && matches!(&self.op, Op::Apply(it) if it.gives_position())
    }

    /// Whether its first result is its first argument, changed. That is done in place if it can be.
    pub fn changes_its_first(&self) -> bool {
        match &self.op {
            Op::Open(_) | Op::Store(_) | Op::Push | Op::Truncate | Op::Unshare => true,
            Op::Apply(operation) => operation.changes_its_first(),
            _ => false,
        }
    }

    /// Whether it takes this argument over, to change it or to give it a new home.
    pub fn consumes(&self, position: usize) -> bool {
        use Operation::{Entry, Insert, Put, QueuePush};
        match &self.op {
            Op::List(_) | Op::Store(_) | Op::Push | Op::Set(_) => true,
            Op::Apply(Entry(_) | Insert(_) | Put(_) | QueuePush(..)) => true,
            _ => position == 0 && self.changes_its_first(),
        }
    }

    /// Whether its result still belongs to where it was found.
    pub fn borrows(&self) -> bool {
        matches!(self.op, Op::Load(_) | Op::Get(_))
    }
}
