//! Names the rules that keep setting one another off, in a run that has reached a limit.

use super::Limits;
use super::tracing::Inspector;
use crate::check::tree::{Cascades, HandlerId, RuleId, Script};

/// A cascade of fewer events than this may just be where a long run happens to be. Under a low
/// limit, so may one with fewer than an event for each so many steps.
const LONG_CASCADE: u64 = 1_000;

/// A longer cycle is cut.
const MAX_NAMED: usize = 12;

/// How the note starts that says what a rule could be going round with.
pub const CYCLE_NOTE: &str = "these rules can keep setting one another off";

/// The cycle that the run has long been going round, like "`ping` → `pong` → `ping`".
pub fn endless_cycle(run: &Inspector, limits: &Limits) -> Option<String> {
    let slots = run.compiled.executable.code().interface.cycle.range();
    let (&count, lasts) = run.machine.frame[slots].split_first()?;
    if (count as u64) < (limits.steps / LONG_CASCADE).clamp(2, LONG_CASCADE) {
        return None;
    }
    let is_busy = |id: &HandlerId| (count / 2 + 1..=count).contains(&lasts[id.0]);
    let mut busy: Vec<_> = (0..lasts.len()).map(HandlerId).filter(is_busy).collect();
    busy.sort_by_key(|id| lasts[id.0]);
    let cascades = Cascades::of(&run.compiled.script);
    in_words(&run.compiled.script, &cascades, cascades.in_cycles(busy))
}

/// A walk keeps no counts, so all that it can tell is what the rule at hand could go round with.
pub fn possible_cycle(run: &Inspector, rule: RuleId) -> Option<String> {
    let (script, is_counted) =
        (&*run.compiled.script, run.compiled.executable.code().interface.cycle.width > 0);
    let cascades = Cascades::of(script);
    let current = cascades.handler_of(rule).filter(|_| !is_counted)?;
    let cycle = cascades.in_cycles((0..cascades.handlers().len()).map(HandlerId).collect());
    let cycle = in_words(script, &cascades, cycle.contains(&current).then_some(cycle)?)?;
    Some(format!("{CYCLE_NOTE}: {cycle}"))
}

fn in_words(script: &Script, cascades: &Cascades, mut cycle: Vec<HandlerId>) -> Option<String> {
    let first = (0..cycle.len()).min_by_key(|&at| cycle[at])?;
    cycle.rotate_left(first);
    let name = |&id: &HandlerId| format!("`{}`", script[cascades[id].rule.id].name);
    let cut = (cycle.len() > MAX_NAMED).then(|| "…".to_owned());
    let names = cycle.iter().take(MAX_NAMED).map(name).chain(cut).chain([name(&cycle[0])]);
    Some(names.collect::<Vec<_>>().join(" → "))
}
