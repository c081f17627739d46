//! Names the rules that keep setting one another off, in a run that has reached a limit.

use super::Limits;
use super::tracing::Inspector;
use crate::check::tree::{Cascades, HandlerId, RuleId};

/// A cascade of fewer events than this may just be where a long run happens to be. Under a low
/// limit, so may one with fewer than an event for each so many steps.
const LONG_CASCADE: i64 = 1_000;

/// A longer cycle is cut.
const MAX_NAMED: usize = 12;

/// Like "`ping` → `pong` → `ping`". `rule` is the one that the run has come to.
pub fn endless_cycle(run: &Inspector, rule: Option<RuleId>, limits: &Limits) -> Option<String> {
    let (script, code) = (&*run.compiled.script, run.compiled.executable.code());
    let cascades = Cascades::of(script);
    let all = (0..cascades.handlers().len()).map(HandlerId);
    let mut cycle = match run.machine.frame[code.interface.cycle.range()].split_first() {
        Some((&count, lasts)) => {
            let enough = (limits.steps / LONG_CASCADE as u64).clamp(2, LONG_CASCADE as u64);
            let is_busy = |id: &HandlerId| {
                count as u64 >= enough && (count / 2 + 1..=count).contains(&lasts[id.0])
            };
            let mut busy: Vec<_> = all.filter(is_busy).collect();
            busy.sort_by_key(|id| lasts[id.0]);
            cascades.in_cycles(busy)
        }
        // A slice keeps no counts, so all that is known is what could go round.
        None => {
            let (current, cycle) = (cascades.handler_of(rule?)?, cascades.in_cycles(all.collect()));
            cycle.contains(&current).then_some(cycle)?
        }
    };
    let first = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
    cycle.rotate_left(first);
    let name = |&id: &HandlerId| format!("`{}`", script[cascades[id].rule.id].name);
    let cut = (cycle.len() > MAX_NAMED).then(|| "…".to_owned());
    let names = cycle.iter().take(MAX_NAMED).map(name).chain(cut).chain([name(&cycle[0])]);
    Some(names.collect::<Vec<_>>().join(" → "))
}
