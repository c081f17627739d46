//! When to watch a timeline's ticks for a jump, and what a trace is told of one.

use super::compiled::Compiled;
use super::execution::{Execution, Halt};
use super::runner::states;
use super::tracing::Inspector;
use super::{Error, Event, Tracer};
use crate::check::tree::RuleId;
use crate::ir::{Op, Pc, Reg};
use crate::vm::{Jump, Skipper, Stop, record, timeline_around};

/// A run shorter than this many steps is over before watching could pay.
const FIRST_WATCH: i64 = 50_000;

/// What a first watch may spend without finding a jump. Each vain one doubles it, up to the second.
const FIRST_CREDIT: i64 = 40_000;
const MAX_CREDIT: i64 = 1 << 25;

/// A vain watch is followed by this many times its cost of plain running.
const PATIENCE: i64 = 64;

#[derive(Clone, Copy)]
pub struct Watches {
    /// The steps to run before the next watch.
    pub wait: i64,
    credit: i64,
}

impl Watches {
    #[inline]
    pub fn new(may_skip: bool) -> Self {
        Self { wait: if may_skip { FIRST_WATCH } else { i64::MAX }, credit: FIRST_CREDIT }
    }
}

impl Execution {
    /// Runs the timeline that the machine is in, if any, jumping where it can, while that pays.
    pub(super) fn watch(
        &mut self,
        compiled: &Compiled,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Halt>, Error> {
        // A script that is called may have a timeline inside its caller's.
        let innermost = (0..=self.machine.calls.len()).rev().find_map(|depth| {
            Some((depth, timeline_around(&compiled.executable, self.position_at(depth)?)?))
        });
        let Some((depth, tick)) = innermost else {
            self.watches.wait = FIRST_WATCH;
            return Ok(None);
        };
        let (credit, mut skipper) = (self.watches.credit, Skipper::new(tick, self.watches.credit));
        self.watches.wait = i64::MAX;
        let halt = self.watch_ticks(compiled, depth, tick, &mut skipper, tracer);
        self.watches = match skipper.has_paid() {
            true => Watches::new(true),
            false => Watches { wait: credit * PATIENCE, credit: (2 * credit).min(MAX_CREDIT) },
        };
        self.set_steps_left(self.machine.steps_left());
        halt
    }

    /// Where the function stands that is under this many calls, if it has not returned.
    fn position_at(&self, depth: usize) -> Option<Pc> {
        self.machine.calls.iter().chain([&self.machine.pc]).nth(depth).copied()
    }

    fn watch_ticks(
        &mut self,
        compiled: &Compiled,
        depth: usize,
        tick: Pc,
        skipper: &mut Skipper,
        mut tracer: Option<&mut (dyn Tracer + '_)>,
    ) -> Result<Option<Halt>, Error> {
        let executable = &compiled.executable;
        let Op::Tick { counter: now, last, to: head, cost } = executable.code().ops[tick as usize]
        else {
            return Ok(None);
        };
        let (mut path, mut steps_before, mut collections) =
            (0, self.machine.steps_left(), self.collections);
        loop {
            let stop = record(executable, &mut self.machine, &mut path);
            let position = self.position_at(depth).unwrap_or(Pc::MAX);
            if stop != Stop::Tick {
                let halt = self.attend(compiled, stop, tracer.as_deref_mut())?;
                if halt.is_some() || !(head..=tick).contains(&position) {
                    return Ok(halt);
                }
                continue;
            }
            if position != tick || !skipper.has_credit() {
                return Ok(None);
            }
            if self.machine.heap.fuel <= 0 {
                self.refuel(compiled)?;
            }
            if std::mem::replace(&mut collections, self.collections) != self.collections {
                skipper.forget();
            }
            let steps = steps_before - self.machine.steps_left();
            skipper.note_tick(&mut self.machine, std::mem::take(&mut path), steps);
            let may_fire = tracer.as_ref().is_none_or(|tracer| tracer.allows_skipping());
            while let Some(jump) = skipper.find_jump(executable, &mut self.machine, may_fire) {
                self.jump(compiled, &jump, now, tracer.as_deref_mut());
            }
            let machine = &mut self.machine;
            if machine.frame[now as usize] >= machine.frame[last as usize] {
                return Ok(None);
            }
            steps_before = machine.steps_left();
            machine.frame[now as usize] += 1;
            machine.heap.fuel -= i64::from(cost);
            machine.pc = head;
        }
    }

    fn jump(
        &mut self,
        compiled: &Compiled,
        jump: &Jump,
        now: Reg,
        tracer: Option<&mut (dyn Tracer + '_)>,
    ) {
        let is_traced = compiled.flavour.trace && self.machine.calls.is_empty();
        let Some(tracer) = tracer.filter(|tracer| is_traced && tracer.wants_detail()) else {
            return jump.make(&mut self.machine);
        };
        let mut run = Inspector { compiled, machine: &mut self.machine };
        let counts = compiled.executable.code().interface.firings.range();
        let (first, fired, before) = (
            run.machine.frame[now as usize] + 1,
            run.machine.frame[counts.clone()].to_vec(),
            states(&mut run),
        );
        jump.make(run.machine);
        let since = (0..)
            .zip(run.machine.frame[counts].iter().zip(fired))
            .map(|(rule, (&count, earlier))| (RuleId(rule), count.abs_diff(earlier)));
        let firings = since.filter(|&(_, count)| count > 0).collect();
        let pairs =
            before.into_iter().zip(states(&mut run)).filter(|(before, after)| before != after);
        let changes = pairs.map(|((var, before), (_, after))| (var, before, after)).collect();
        tracer.event(Event::Skipped {
            first,
            last: run.machine.frame[now as usize],
            firings,
            changes,
        });
    }
}
