//! A depth-first search that hands over each strongly connected component after all that it leads
//! to, by Tarjan's method. States are expanded as it comes to them.

use super::Path;
use super::graph::{Cursor, Edge, Graph, StateId};

const UNSEEN: u32 = 0;
/// Set in the mark of a state whose component is closed. The rest is then the most edges on a path
/// from it, taking each cycle once. Before that, its mark is its place among the open ones.
const CLOSED: u32 = 1 << 31;

pub trait Visitor {
    type Stop;

    fn graph(&self) -> &Graph;

    /// The search has come to a state for the first time, and will read its edges next.
    fn open(&mut self, state: StateId) -> Result<(), Self::Stop>;

    /// Whether the later edges of a state cannot matter, now that this one's target is closed.
    fn is_settled(&self, _state: StateId, _edge: Edge) -> bool {
        false
    }

    /// The members come in the order in which they were met.
    fn close(&mut self, members: &[StateId], is_cycle: bool) -> Result<(), Self::Stop>;
}

struct Frame {
    state: StateId,
    rest: Cursor,
    /// The edges that it has taken, and the last of those.
    taken: u32,
    edge: Option<Edge>,
    /// The least mark among the open states that it leads to.
    lowest: u32,
    height: u32,
    has_loop: bool,
}

#[derive(Default)]
pub struct Components {
    marks: Vec<u32>,
    open: Vec<StateId>,
    frames: Vec<Frame>,
    pub has_cycles: bool,
}

impl Components {
    /// What it keeps for each state.
    pub const BYTES: u64 = size_of::<u32>() as u64;

    pub fn clear(&mut self) {
        self.marks.clear();
        self.open.clear();
        self.frames.clear();
        self.has_cycles = false;
    }

    /// Of a state that has been closed.
    pub fn height(&self, state: StateId) -> u32 {
        self.marks[state as usize] & !CLOSED
    }

    /// After a stop, each state on the way to it, with the index of the edge that was taken.
    pub fn path(&self) -> Path {
        let frames = self.frames.iter().filter(|frame| frame.edge.is_some());
        frames.map(|frame| (frame.state, frame.taken as usize - 1)).collect()
    }

    fn mark(&self, state: StateId) -> u32 {
        self.marks.get(state as usize).copied().unwrap_or(UNSEEN)
    }

    /// After a stop, it must be cleared before it searches again.
    pub fn search<V: Visitor>(&mut self, root: StateId, visitor: &mut V) -> Result<(), V::Stop> {
        if self.mark(root) == UNSEEN {
            self.descend(root, visitor)?;
        }
        while let Some(frame) = self.frames.last_mut() {
            if let Some(edge) = frame.edge.take() {
                match self.marks[edge.to as usize] {
                    mark if mark & CLOSED == 0 => {
                        frame.lowest = frame.lowest.min(mark);
                        frame.has_loop = true;
                    }
                    mark => {
                        frame.height = frame.height.max(mark & !CLOSED);
                        if visitor.is_settled(frame.state, edge) {
                            frame.rest.left = 0;
                        }
                    }
                }
            }
            let edge = visitor.graph().next(&mut frame.rest);
            (frame.edge, frame.taken) = (edge, frame.taken + 1);
            match edge {
                Some(edge) if self.mark(edge.to) == UNSEEN => self.descend(edge.to, visitor)?,
                Some(_) => {}
                None => self.ascend(visitor)?,
            }
        }
        Ok(())
    }

    fn descend<V: Visitor>(&mut self, state: StateId, visitor: &mut V) -> Result<(), V::Stop> {
        visitor.open(state)?;
        self.marks.resize(visitor.graph().size(), UNSEEN);
        self.open.push(state);
        let (rest, lowest) = (visitor.graph().read(state).1, self.open.len() as u32);
        self.marks[state as usize] = lowest;
        self.frames.push(Frame {
            state,
            rest,
            taken: 0,
            edge: None,
            lowest,
            height: 0,
            has_loop: false,
        });
        Ok(())
    }

    fn ascend<V: Visitor>(&mut self, visitor: &mut V) -> Result<(), V::Stop> {
        let Some(Frame { state, lowest, height, has_loop, .. }) = self.frames.pop() else {
            return Ok(());
        };
        let own = self.marks[state as usize];
        if let Some(parent) = self.frames.last_mut().filter(|_| lowest < own) {
            (parent.lowest, parent.height) = (parent.lowest.min(lowest), parent.height.max(height));
            return Ok(());
        }
        let members = &self.open[own as usize - 1..];
        self.has_cycles |= has_loop;
        visitor.close(members, has_loop)?;
        let mark = CLOSED | height.saturating_add(members.len() as u32).min(!CLOSED);
        members.iter().for_each(|&member| self.marks[member as usize] = mark);
        self.open.truncate(own as usize - 1);
        Ok(())
    }
}
