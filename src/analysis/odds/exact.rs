//! Exact odds. All runs advance together, one draw at a time, and runs that stand in the same state
//! go on as one.
//!
//! Every probability of a layer has the same denominator, so a step only multiplies and adds.

use num_bigint::BigUint;
use num_traits::One;

use super::crowd::Crowd;
use super::fractions::Ledger;
use super::layer::{Layer, State};
use super::{Ending, Odds};
use crate::analysis::search::{Drawer, Inputs, Job, Pool, Stage, answers, load};
use crate::engine::{Draw, Entry, Error, ErrorKind, Margin, Pause, Runner, Standing, Totals};
use crate::number::Generator;

/// A script that may run for ever is followed until only one run in this many is left.
const NEGLIGIBLE: u64 = 1_000_000_000_000;

/// Where the work runs out first, this little left over still beats taking samples.
const TOLERABLE: u64 = 1_000_000;

/// How many more draws such a script gets to show that it does end after all.
const GRACE_DRAWS: usize = 1_000;

/// Fractions longer than this take too long to reduce, and nobody reads them.
const MOST_BITS: u64 = 40_000;

/// The words that one layer's states may take: 256 MB.
const MOST_WORDS: usize = 32_000_000;

/// What each of a state's totals takes, with a weight of middling length.
const TOTAL_WORDS: usize = 24;

/// Carrying this many totals through a draw takes about as long as one run.
const TOTALS_PER_RUN: u64 = 4;

/// Before the work passes this many steps, and each time it doubles, one run is taken to its end.
const STEPS_UNPROBED: u64 = 500_000_000;

/// About what it takes to restore a state and to enter the next, beside the run itself.
const RESUMING_STEPS: u64 = 1_000;

struct Explorer<'a> {
    job: Job<'a>,
    drawer: &'a Drawer<'a>,
    runners: &'a Pool<'a, Runner>,
    totals: Totals,
}

/// The runs that come from one state by one answer.
#[derive(Clone, Copy)]
struct Arrival<'a> {
    crowd: &'a Crowd,
    /// What their weights are multiplied by.
    times: &'a BigUint,
    is_sampling: bool,
}

struct Unsure;

/// There are none where they would take too long. It also says how many runs reached a limit.
pub(super) fn exact(job: Job, drawer: &Drawer, runners: &Pool<Runner>) -> (Option<Odds>, u64) {
    let Some(inputs) = drawer.count(job.settings.few).filter(|&count| count > 0) else {
        return (None, 0);
    };
    let mut undecided = 0;
    let odds = [Totals::Aside, Totals::InKey].into_iter().find_map(|totals| {
        explore(&Explorer { job, drawer, runners, totals }, inputs, &mut undecided).ok()
    });
    (odds.flatten(), undecided)
}

fn explore(explorer: &Explorer, inputs: u64, undecided: &mut u64) -> Result<Option<Odds>, Unsure> {
    let job = explorer.job;
    let mut layer = explorer.first_layer(inputs);
    let mut ledger = Ledger::new(inputs);
    let mut budget = job.settings.few.saturating_mul(2).saturating_sub(inputs);
    // The ledger as it stood when what was left became negligible.
    let mut nearly_whole: Option<Ledger> = None;
    let mut checkpoint: Option<(u64, Margin)> = None;
    let (mut steps, mut unprobed, mut last_cost) = (0u64, STEPS_UNPROBED, inputs);
    loop {
        *undecided += layer.undecided;
        if layer.is_unsure {
            return Err(Unsure);
        }
        // States that come round again, with no run ending meanwhile, never end.
        checkpoint = checkpoint.filter(|_| layer.endings.is_empty());
        ledger.enter(std::mem::take(&mut layer.endings));
        if explorer.is_beyond_reach(&layer) || *undecided >= job.most_undecided() {
            // The last run may have been the one that used up the patience.
            let whole = ledger.is_whole().then_some(ledger);
            return Ok(whole.or(nearly_whole).map(Ledger::into_odds));
        }
        if layer.states.is_empty() || job.is_cancelled() {
            let ledger = nearly_whole.filter(|_| !layer.states.is_empty()).unwrap_or(ledger);
            return Ok(Some(ledger.into_odds()));
        }
        let left: BigUint = layer.states.iter().map(|state| state.crowd.weight()).sum();
        let fingerprint = layer.fingerprint();
        if let Some((_, reach)) = checkpoint.filter(|(earlier, _)| Some(*earlier) == fingerprint)
            && explorer.outlasts_the_limit(&layer, reach.plus(layer.reach()))
        {
            ledger.enter([(Ending::endless(), left)].into_iter().collect());
            return Ok(Some(ledger.into_odds()));
        }
        if ledger.draws().is_power_of_two() {
            checkpoint = fingerprint.map(|fingerprint| (fingerprint, layer.reach()));
        }
        if nearly_whole.is_none() && &left * NEGLIGIBLE < *ledger.denominator() {
            nearly_whole = Some(ledger.clone());
        }
        let bits = ledger.denominator().bits();
        let cost = cost(&layer, bits);
        let is_past_grace =
            nearly_whole.as_ref().is_some_and(|then| ledger.draws() > then.draws() + GRACE_DRAWS);
        // Runs that are slow as well as endless would take hours to use up the budget.
        steps = steps.saturating_add(layer.steps);
        let foreseen = steps.saturating_add((layer.steps / last_cost).saturating_mul(cost));
        let mut is_endless = false;
        if foreseen > unprobed && cost <= budget {
            (unprobed, is_endless) = (foreseen.saturating_mul(2), explorer.probe(&layer));
            *undecided += u64::from(is_endless);
        }
        if cost > budget
            || is_endless
            || is_past_grace
            || bits > MOST_BITS
            || !ledger.next_draw(layer.states.iter().map(|it| total(&it.draw)), MOST_BITS)
        {
            let is_tolerable = left * TOLERABLE < *ledger.denominator();
            return Ok(nearly_whole.or(is_tolerable.then_some(ledger)).map(Ledger::into_odds));
        }
        (budget, last_cost) = (budget - cost, cost);
        layer = explorer.next_layer(&layer.states, ledger.last_factor());
    }
}

fn total(draw: &Draw) -> u64 {
    match draw {
        Draw::UpTo(last) => last.saturating_add(1),
        Draw::Weighted(weights) => weights.iter().sum(),
    }
}

/// The work of following every answer of a layer, in runs of a small script.
fn cost(layer: &Layer, bits: u64) -> u64 {
    let cost = |state: &State| {
        let answers = match &state.draw {
            Draw::UpTo(last) => last.saturating_add(1),
            Draw::Weighted(weights) => weights.len() as u64,
        };
        let carrying = (1 + bits / 2048) * (state.crowd.variety() as u64).div_ceil(TOTALS_PER_RUN);
        answers.saturating_mul(carrying + state.saved.bytes() as u64 / 512)
    };
    // A layer costs something however few its states.
    layer.states.iter().map(cost).fold(50, u64::saturating_add)
}

impl Explorer<'_> {
    fn is_beyond_reach(&self, layer: &Layer) -> bool {
        layer.has_trouble
            || layer.is_unsure
            || layer.words + TOTAL_WORDS * layer.totals > MOST_WORDS
            || layer.undecided >= self.job.most_undecided()
    }

    /// Whether totals that move this far in each round still fit when the steps have run out.
    fn outlasts_the_limit(&self, layer: &Layer, each_round: Margin) -> bool {
        let margin = each_round.times(self.job.settings.options.limits.steps as f64);
        self.runners.with(|runner| {
            layer.states.iter().all(|state| {
                runner.restore(&state.saved);
                runner.stands_for(margin)
            })
        })
    }

    /// Whether one of the waiting runs, taken on by chance, reaches a limit.
    fn probe(&self, layer: &Layer) -> bool {
        let mut generator = Generator::new(self.job.settings.seed);
        let state = &layer.states[generator.up_to(layer.states.len() as u64 - 1) as usize];
        self.runners.with(|runner| {
            runner.restore(&state.saved);
            let mut pause = Ok(Pause::Draw(state.draw.clone()));
            while let Ok(Pause::Draw(draw)) = pause {
                pause = runner.resume(draw.answer(&mut generator));
            }
            pause.is_err_and(|error| error.kind == ErrorKind::Limit)
        })
    }

    fn first_layer(&self, inputs: u64) -> Layer {
        self.job.tally(
            Stage::EveryInput,
            inputs,
            |layer| self.is_beyond_reach(layer),
            |range, is_unwanted| {
                let (mut layer, mut key, one) = (Layer::default(), Vec::new(), BigUint::one());
                let crowd = &Crowd::of_one();
                self.runners.with(|runner| {
                    for inputs in range.map(|index| self.drawer.nth(index)) {
                        let is_sampling = self.drawer.runs_sample;
                        let pause = if is_sampling {
                            self.drawer.start_sample(runner, &inputs)
                        } else {
                            start(runner, &inputs)
                        };
                        let arrival = Arrival { crowd, times: &one, is_sampling };
                        self.arrive(runner, pause, arrival, &mut key, &mut layer);
                        if is_unwanted() || self.is_beyond_reach(&layer) {
                            return;
                        }
                    }
                });
                layer
            },
        )
    }

    /// `factor` is what the denominator has been multiplied by.
    fn next_layer(&self, states: &[State], factor: &BigUint) -> Layer {
        self.job.tally(
            Stage::Draws,
            states.len() as u64,
            |layer| self.is_beyond_reach(layer),
            |range, is_unwanted| {
                let (mut layer, mut key) = (Layer::default(), Vec::new());
                self.runners.with(|runner| {
                    for state in &states[range.start as usize..range.end as usize] {
                        let State { crowd, is_sampling, .. } = state;
                        let unit = factor / total(&state.draw);
                        for (answer, times) in answers(&state.draw) {
                            runner.restore(&state.saved);
                            let before = runner.steps_taken();
                            let (pause, times) = (runner.resume(answer), &(&unit * times));
                            layer.steps +=
                                RESUMING_STEPS + runner.steps_taken().saturating_sub(before);
                            let arrival = Arrival { crowd, times, is_sampling: *is_sampling };
                            self.arrive(runner, pause, arrival, &mut key, &mut layer);
                            if is_unwanted() || self.is_beyond_reach(&layer) {
                                return;
                            }
                        }
                    }
                });
                layer
            },
        )
    }

    /// Enters runs that have paused or ended.
    fn arrive(
        &self,
        runner: &mut Runner,
        pause: Result<Pause, Error>,
        arrival: Arrival,
        key: &mut Vec<i64>,
        layer: &mut Layer,
    ) {
        let Arrival { crowd, times, is_sampling } = arrival;
        match pause {
            _ if self.job.is_cancelled() => {}
            _ if !runner.stands_for(crowd.margin) => layer.is_unsure = true,
            Ok(Pause::Draw(draw)) => {
                layer.is_unsure |= self.wait(runner, draw, arrival, key, layer).is_none();
            }
            Ok(Pause::Sampled) => {
                let pause = self.drawer.sampled(runner).and_then(|inputs| start(runner, &inputs));
                self.arrive(runner, pause, Arrival { is_sampling: false, ..arrival }, key, layer);
            }
            Err(error) if is_sampling && error.kind != ErrorKind::Refused => {
                layer.has_trouble = true;
            }
            Err(error) => layer.end(Ending::of(Err(error)), crowd.weight() * times),
            Ok(Pause::Done(value)) => {
                for (lead, weight) in crowd.leads() {
                    let result = lead.and_then(|lead| {
                        if lead.is_zero() { Some(value.clone()) } else { runner.result_plus(&lead) }
                    });
                    match result {
                        Some(result) => layer.end(Ending::Result(result), weight * times),
                        None => layer.is_unsure = true,
                    }
                }
            }
        }
    }

    /// Enters runs that wait at a draw. It gives none where a total stops being exact.
    fn wait(
        &self,
        runner: &mut Runner,
        draw: Draw,
        Arrival { crowd: earlier, times, is_sampling }: Arrival,
        key: &mut Vec<i64>,
        layer: &mut Layer,
    ) -> Option<()> {
        let standing =
            if is_sampling { Standing::default() } else { runner.standing(self.totals)? };
        key.clear();
        let has_key = !is_sampling && runner.state_key(self.totals, key);
        if let Some(&index) = layer.by_key.get(&key[..]).filter(|_| has_key) {
            return layer.change(index, |crowd| {
                crowd.widen(&standing, earlier.margin);
                crowd.follow(earlier, &standing, times)
            });
        }
        let mut crowd = Crowd::led_by(standing.clone(), earlier.margin);
        crowd.follow(earlier, &standing, times)?;
        let key = has_key.then(|| key[..].into());
        layer.insert(State { saved: runner.save(), draw, key, is_sampling, crowd });
        Some(())
    }
}

fn start(runner: &mut Runner, inputs: &Inputs) -> Result<Pause, Error> {
    load(runner, inputs)?;
    runner.start(Entry::Run)
}
