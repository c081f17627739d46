//! An order of the actions in which each follows all that it calls.

use crate::check::tree::{ActionId, Effect, EffectKind, Node, Script};

pub(super) struct Calls {
    pub actions: Vec<usize>,
    /// By action: its position in `actions`.
    ranks: Vec<usize>,
}

impl Calls {
    pub fn of(script: &Script) -> Self {
        let actions = script.actions.iter().map(|action| {
            let mut called = Vec::new();
            for effect in &action.body {
                Node::Effect(effect).walk(&mut |node| {
                    if let Node::Effect(Effect { kind: EffectKind::Call(id, _), .. }) = node {
                        called.push(id.0 as usize);
                    }
                });
            }
            called
        });
        let actions = callees_first(actions.collect());
        let mut ranks = vec![0; actions.len()];
        for (rank, &action) in actions.iter().enumerate() {
            ranks[action] = rank;
        }
        Self { actions, ranks }
    }

    /// False for the call that closes a cycle, which is an error already and is not followed.
    pub fn descends(&self, caller: Option<ActionId>, callee: ActionId) -> bool {
        caller.is_none_or(|caller| self.ranks[callee.0 as usize] < self.ranks[caller.0 as usize])
    }
}

/// A depth-first order, without recursion: a chain of calls may be as long as the script.
fn callees_first(mut called: Vec<Vec<usize>>) -> Vec<usize> {
    let mut order = Vec::with_capacity(called.len());
    let mut reached = vec![false; called.len()];
    let mut open = Vec::new();
    for start in 0..called.len() {
        if !std::mem::replace(&mut reached[start], true) {
            open.push(start);
        }
        while let Some(&caller) = open.last() {
            match called[caller].pop() {
                Some(callee) if !std::mem::replace(&mut reached[callee], true) => open.push(callee),
                Some(_) => {}
                None => order.extend(open.pop()),
            }
        }
    }
    order
}
