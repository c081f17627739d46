//! What a save holds at each pause, and in which words the code tells and recalls it.
//!
//! `Trace::Kept` tells the words of one part. `Op::Recall` gives 1 and its words, or zeros if the save
//! lacks it.

use crate::check::tree::{RuleId, Trigger, VarId, Variant};
use crate::runtime::LayoutId;
use crate::types::{EnumId, Shape, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct KeptId(pub u32);

impl KeptId {
    /// Recalls the number of the pause to go to, which is 0 in a new game.
    pub const TARGET: Self = Self(u32::MAX);
    /// Recalls what the host has just given: the answer to an `ask`, or whom a view is for.
    pub const GIVEN: Self = Self(u32::MAX - 1);
}

/// An answer to a live game's pause that is no move. The routine ends once it has done this.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i64)]
pub enum Request {
    Save = -1,
    View = -2,
    /// Lists the matches again, and traces why each other candidate is none.
    Why = -3,
}

#[derive(Clone, Debug, Default)]
pub struct Resumption {
    /// Each with the part that comes before it in a save.
    pub kept: Vec<(Kept, Option<KeptId>)>,
    /// They are numbered from 1, in the order in which a run passes them.
    pub pauses: Vec<PausePoint>,
    /// The last part of a game that is over.
    pub ending: Option<KeptId>,
    pub shows_view_at_end: bool,
}

impl Resumption {
    /// The number of the pause that follows the result.
    pub const END: i64 = u32::MAX as i64;

    /// The parts up to this one, in order.
    pub fn parts(&self, last: Option<KeptId>) -> Vec<(KeptId, &Kept)> {
        let ids = std::iter::successors(last, |id| self.kept[id.0 as usize].1);
        let mut parts = Vec::from_iter(ids.map(|id| (id, &self.kept[id.0 as usize].0)));
        parts.reverse();
        parts
    }
}

/// A rule's `choose` or `ask`. An `on` rule has one for each firing that can set it off.
#[derive(Clone, Debug)]
pub struct PausePoint {
    pub rule: RuleId,
    pub last: Option<KeptId>,
    /// For an `on` rule, the events that lead here.
    pub hears: Vec<Variant>,
    pub trigger: Option<Trigger>,
}

#[derive(Clone, Debug)]
pub enum Kept {
    /// The parts that follow belong to the stage, loop, rule or cascade with this title.
    Stage(String),
    /// The words of each name. If `may_lack`, the code can work them out.
    Names {
        section: Section,
        names: Vec<KeptName>,
        may_lack: bool,
    },
    /// The sorted matches of an `each`. It tells their list and the index of the one at hand, and
    /// recalls a list that starts with that one. The names' words are at `offsets`.
    Matches {
        names: Vec<KeptName>,
        layout: LayoutId,
        offsets: Vec<u32>,
    },
    Schedule(KeptSchedule),
    Events(KeptEvents),
}

/// Where in a save's object a name stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    Inputs,
    Values,
    /// The object itself: it is none of the script's names.
    Stage,
}

#[derive(Clone, Debug)]
pub struct KeptName {
    pub name: String,
    pub var: Option<VarId>,
    pub shape: Shape,
    pub holding: Holding,
}

#[derive(Clone, Debug)]
pub enum Holding {
    Value,
    /// A copy of an item whose neighbours are read: the words are a list, an index and the item.
    Item,
    /// The words are the path's indexes and keys.
    Place(Path),
}

#[derive(Clone, Debug)]
pub struct Path {
    pub root: VarId,
    pub steps: Vec<PathStep>,
    /// Whether the checker has seen to it that the place stays.
    pub must_exist: bool,
}

#[derive(Clone, Debug)]
pub enum PathStep {
    Field(String),
    /// From a `T?` to its `T`.
    Present,
    Index,
    Key(Type),
}

/// A timeline's waiting `after` blocks. It tells the queue, `now` and each map of timers, and recalls
/// the queue, how many have been scheduled, and those maps.
#[derive(Clone, Debug)]
pub struct KeptSchedule {
    pub layout: LayoutId,
    pub timers: Vec<VarId>,
    /// By the number that an entry has after its tick, its phase and its place in line.
    pub blocks: Vec<DelayedBlock>,
}

#[derive(Clone, Debug)]
pub struct DelayedBlock {
    pub rule: RuleId,
    /// Which of its rule's blocks it is, from 0.
    pub ordinal: usize,
    /// The names that it writes, by which a rule's blocks are told apart after an edit.
    pub writes: Vec<String>,
    pub timers: Option<VarId>,
    pub captured: Vec<KeptName>,
    /// Where in an entry each word of its key is, and then each of what it has captured.
    pub offsets: Vec<u32>,
}

/// A cascade. Both ways the words start with its way out and the tick's phase. It tells the entry on
/// offer, the next, the list of the rest and the index at which that starts; and recalls the entry on
/// offer and a list of all others.
#[derive(Clone, Debug)]
pub struct KeptEvents {
    pub layout: LayoutId,
    /// Each with the number of its first variant, and where in an entry each of its words goes.
    pub enums: Vec<(EnumId, i64, Vec<u32>)>,
    /// `skip`, `stop` or `finish`, and the number for it.
    pub ways_out: Vec<(&'static str, i64)>,
    pub is_delayed: bool,
}
