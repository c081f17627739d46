//! Where each rule stands among the stages, which decides whose `skip` or `stop` reaches whom.

use rustc_hash::FxHashMap;

use crate::check::tree::{Rule, RuleId, Step};

#[derive(Clone)]
pub struct Position<'a> {
    pub rule: &'a Rule,
    /// The stages round it, outermost first.
    stages: Vec<&'a Step>,
    /// The first rule of its `else` chain.
    chain: RuleId,
}

pub fn positions(steps: &[Step]) -> FxHashMap<RuleId, Position<'_>> {
    let (mut found, mut pending) = (FxHashMap::default(), vec![(steps, Vec::new())]);
    while let Some((steps, stages)) = pending.pop() {
        for step in steps {
            match step {
                Step::Rules(chain) => found.extend(chain.iter().map(|rule| {
                    (rule.id, Position { rule, stages: stages.clone(), chain: chain[0].id })
                })),
                Step::Each(_, inner) | Step::Timeline(_, inner) | Step::Repeat(_, inner) => {
                    pending.push((inner, [&stages[..], &[step]].concat()));
                }
                _ => {}
            }
        }
    }
    found
}

impl Position<'_> {
    /// How many stages are round it.
    pub fn depth(&self) -> usize {
        self.stages.len()
    }

    /// The depth of a rule that stands directly in its timeline.
    pub fn timeline_depth(&self) -> Option<usize> {
        Some(1 + self.stages.iter().position(|stage| matches!(stage, Step::Timeline(..)))?)
    }

    /// How many stages are round both.
    pub fn shared_depth(&self, other: &Self) -> usize {
        self.stages.iter().zip(&other.stages).take_while(|(a, b)| std::ptr::eq(**a, **b)).count()
    }

    /// Whether its whole chain comes before that of the other.
    pub fn is_before(&self, other: &Self) -> bool {
        self.chain < other.chain
    }
}
