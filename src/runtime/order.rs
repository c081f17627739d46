//! The order of a hashed table's entries: a counted B-tree of their numbers, in a fixed space.
//!
//! Each entry and node knows its parent, so only adding compares keys. A node splits when it is
//! full and goes when it is empty. If the nodes run out the table drops its order, which takes so
//! many changes that sorting again is amortised.

use std::ops::Deref;

const ROOT: usize = 0;
/// The levels above the leaves.
const HEIGHT: usize = 1;
/// The first of a chain of free nodes, linked by `PARENT`, or 0.
const FREE: usize = 2;
/// The leaf that was last asked for, and its first rank. It is 0 after a change, and `PACKED` before
/// any, when the leaves lie side by side with `FILL` entries each.
const FINGER: usize = 3;
const FINGER_RANK: usize = 4;
const FIRST_LEAF: usize = 5;
/// By entry, its leaf. The nodes follow.
const LEAVES: usize = 6;

const PACKED: u32 = 1;

/// A node is its number of children, its parent, the entries under it, and then its children.
const PARENT: usize = 1;
const TOTAL: usize = 2;
const CHILDREN: usize = 3;

const FANOUT: usize = 32;
const FILL: usize = 24;
const NODE: usize = CHILDREN + FANOUT;

fn node_count(capacity: usize) -> usize {
    if capacity <= FILL { 1 } else { capacity / 14 + 3 }
}

/// The words that the order of this many entries takes.
#[inline]
pub fn footprint(capacity: usize) -> usize {
    let nodes = if capacity <= FILL { CHILDREN + capacity } else { node_count(capacity) * NODE };
    (LEAVES + capacity + nodes).div_ceil(2)
}

#[derive(Clone, Copy)]
pub struct Order<Space>(pub Space);

impl<'a> Order<&'a [u32]> {
    /// The entries of each leaf, in ascending order.
    #[inline]
    pub fn leaves(self) -> impl Iterator<Item = &'a [u32]> + use<'a> {
        let (len, mut rank) = (self.get(self.get(ROOT) + TOTAL), 0);
        std::iter::from_fn(move || {
            let (leaf, _) = (rank < len).then(|| self.descend(rank))?;
            rank += self.get(leaf);
            Some(&self.0[leaf + CHILDREN..][..self.get(leaf)])
        })
    }
}

impl<Space: Deref<Target = [u32]>> Order<Space> {
    #[inline(always)]
    fn get(&self, at: usize) -> usize {
        self.0[at] as usize
    }

    #[inline(always)]
    fn children(&self, node: usize) -> &[u32] {
        &self.0[node + CHILDREN..][..self.get(node)]
    }

    /// The entry of this rank, if it can be had without a search.
    #[inline(always)]
    pub fn at_hand(&self, rank: usize) -> Option<usize> {
        let head = self.0.first_chunk::<LEAVES>()?;
        let (leaf, index) = match head[FINGER] {
            0 => return None,
            PACKED => (head[FIRST_LEAF] as usize + rank / FILL * NODE, rank % FILL),
            leaf => (leaf as usize, rank.wrapping_sub(head[FINGER_RANK] as usize)),
        };
        if index >= *self.0.get(leaf)? as usize {
            return None;
        }
        Some(*self.0.get(leaf + CHILDREN + index)? as usize)
    }

    /// The leaf that holds a rank, and its first rank.
    #[inline]
    fn descend(&self, rank: usize) -> (usize, usize) {
        let (mut node, mut first) = (self.get(ROOT), 0);
        for _ in 0..self.get(HEIGHT) {
            for &child in self.children(node) {
                node = child as usize;
                if rank < first + self.get(node + TOTAL) {
                    break;
                }
                first += self.get(node + TOTAL);
            }
        }
        (node, first)
    }

    /// The leaf and index at which a key belongs, given which entries precede it.
    #[inline]
    pub fn place(&self, precedes: impl Fn(usize) -> bool) -> (usize, usize) {
        let mut node = self.get(ROOT);
        for level in (1..=self.get(HEIGHT)).rev() {
            let least =
                |child: u32| (0..level).fold(child as usize, |at, _| self.get(at + CHILDREN));
            let children = self.children(node);
            node =
                children[children[1..].partition_point(|&child| precedes(least(child)))] as usize;
        }
        (node, self.children(node).partition_point(|&entry| precedes(entry as usize)))
    }
}

impl Order<&mut [u32]> {
    #[inline(always)]
    fn set(&mut self, at: usize, value: usize) {
        self.0[at] = value as u32;
    }

    /// Starts afresh from at least one entry, in ascending order.
    pub fn build(&mut self, capacity: usize, ascending: &[usize]) {
        let (first, end) = (LEAVES + capacity, LEAVES + capacity + node_count(capacity) * NODE);
        let (mut level, mut height, mut free) = (first, 0, first);
        for entries in ascending.chunks(FILL) {
            self.fill(free, 0, entries.iter().copied());
            free += NODE;
        }
        while free - level > NODE {
            let below = level..free;
            (level, height) = (free, height + 1);
            for start in below.clone().step_by(FILL * NODE) {
                self.fill(free, height, (start..below.end).step_by(NODE).take(FILL));
                free += NODE;
            }
        }
        self.0[..LEAVES].copy_from_slice(&[level as u32, height, 0, PACKED, 0, first as u32]);
        (free..end).step_by(NODE).for_each(|node| self.release(node));
    }

    /// Makes a node of these children. Its level is 0 if they are entries.
    #[inline]
    fn fill(&mut self, node: usize, level: u32, children: impl Iterator<Item = usize>) {
        let (mut count, mut total) = (0, 0);
        for child in children {
            self.set(node + CHILDREN + count, child);
            self.set(parent_at(child, level), node);
            count += 1;
            total += if level == 0 { 1 } else { self.get(child + TOTAL) };
        }
        self.0[node..node + CHILDREN].copy_from_slice(&[count as u32, 0, total as u32]);
    }

    fn release(&mut self, node: usize) {
        self.set(node + PARENT, self.get(FREE));
        self.set(FREE, node);
    }

    fn acquire(&mut self) -> Option<usize> {
        let node = Some(self.get(FREE)).filter(|&node| node != 0)?;
        self.set(FREE, self.get(node + PARENT));
        Some(node)
    }

    /// The entry of this rank. Those beside it are then at hand.
    pub fn select(&mut self, rank: usize) -> usize {
        let (leaf, first) = self.descend(rank);
        self.set(FINGER, leaf);
        self.set(FINGER_RANK, first);
        self.get(leaf + CHILDREN + rank - first)
    }

    fn count_change(&mut self, mut node: usize, change: i32) {
        self.set(FINGER, 0);
        while node != 0 {
            self.0[node + TOTAL] = self.0[node + TOTAL].wrapping_add_signed(change);
            node = self.get(node + PARENT);
        }
    }

    #[inline]
    fn index_of(&self, node: usize, child: usize) -> usize {
        let found = self.children(node).iter().position(|&other| other == child as u32);
        found.expect("a parent holds its child")
    }

    /// Without an answer the nodes have run out, and the order is spoilt.
    pub fn insert(&mut self, (mut node, mut index): (usize, usize), entry: usize) -> Option<()> {
        self.count_change(node, 1);
        let mut child = entry;
        for level in 0.. {
            let (start, count) = (node + CHILDREN, self.get(node));
            self.0.copy_within(start + index..start + count, start + index + 1);
            self.set(start + index, child);
            self.set(parent_at(child, level), node);
            self.set(node, count + 1);
            if count + 1 < FANOUT {
                break;
            }
            let upper: [usize; FANOUT / 2] =
                std::array::from_fn(|n| self.get(start + FANOUT / 2 + n));
            child = self.acquire()?;
            self.fill(child, level, upper.into_iter());
            self.set(node, FANOUT / 2);
            self.0[node + TOTAL] -= self.0[child + TOTAL];
            let parent = self.get(node + PARENT);
            if parent == 0 {
                let root = self.acquire()?;
                self.fill(root, level + 1, [node, child].into_iter());
                self.set(ROOT, root);
                self.0[HEIGHT] += 1;
                break;
            }
            (node, index) = (parent, self.index_of(parent, node) + 1);
        }
        Some(())
    }

    /// Takes out an entry that is not the only one, and gives its number to entry `last`.
    pub fn remove(&mut self, entry: usize, last: usize) {
        let (mut node, mut child) = (self.get(LEAVES + entry), entry);
        self.count_change(node, -1);
        while self.get(node) == 1 {
            (node, child) = (self.get(node + PARENT), node);
            self.release(child);
        }
        let (start, index) = (node + CHILDREN, self.index_of(node, child));
        let end = start + self.get(node);
        self.0.copy_within(start + index + 1..end, start + index);
        self.0[node] -= 1;
        if entry != last {
            let leaf = self.get(LEAVES + last);
            self.set(leaf + CHILDREN + self.index_of(leaf, last), entry);
            self.set(LEAVES + entry, leaf);
        }
    }
}

/// Where the child of a node at this level names its parent.
#[inline(always)]
fn parent_at(child: usize, level: u32) -> usize {
    if level == 0 { LEAVES + child } else { child + PARENT }
}
