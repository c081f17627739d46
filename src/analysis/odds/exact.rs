//! Exact odds. All runs advance together, one draw at a time, and runs that stand in the same state
//! go on as one.
//!
//! Every probability of a layer has the same denominator, so a step only multiplies and adds.

use std::hash::BuildHasher;
use std::sync::Arc;

use num_bigint::BigUint;
use num_traits::One;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::crowd::Crowd;
use super::fractions::Ledger;
use super::{Ending, Odds};
use crate::analysis::search::{Drawer, Inputs, Job, Pool, Stage, Tally, answers, load};
use crate::engine::{Draw, Entry, Error, ErrorKind, Pause, Runner, Saved, Standing, Totals};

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

/// What a state takes beside its key and its snapshot.
const STATE_WORDS: usize = 32;

/// What each of a state's totals takes, with a weight of middling length.
const TOTAL_WORDS: usize = 24;

/// Carrying this many totals through a draw takes about as long as one run.
const TOTALS_PER_RUN: u64 = 4;

/// The runs that wait at a draw.
struct State {
    saved: Saved,
    draw: Draw,
    /// There is none inside `sample`, or where the key is too large; such states are not merged.
    key: Option<Arc<[i64]>>,
    is_sampling: bool,
    crowd: Crowd,
}

#[derive(Default)]
struct Layer {
    states: Vec<State>,
    by_key: FxHashMap<Arc<[i64]>, usize>,
    words: usize,
    endings: FxHashMap<Ending, BigUint>,
    undecided: u64,
    /// `sample` itself went wrong, which taking samples will report.
    has_trouble: bool,
    /// Runs that were merged might differ by an overflow or by rounding.
    is_unsure: bool,
    totals: usize,
}

impl Tally for Layer {
    fn add(&mut self, later: Self) {
        for state in later.states {
            let Some(&index) = state.key.as_ref().and_then(|key| self.by_key.get(key)) else {
                self.insert(state);
                continue;
            };
            self.change(index, |crowd| crowd.absorb(state.crowd));
        }
        for (ending, weight) in later.endings {
            *self.endings.entry(ending).or_default() += weight;
        }
        self.undecided += later.undecided;
        self.has_trouble |= later.has_trouble;
        self.is_unsure |= later.is_unsure;
    }
}

impl Layer {
    fn change<T>(&mut self, index: usize, change: impl FnOnce(&mut Crowd) -> T) -> T {
        let crowd = &mut self.states[index].crowd;
        let (before, outcome) = (crowd.variety(), change(crowd));
        self.totals += crowd.variety() - before;
        outcome
    }

    fn end(&mut self, ending: Ending, weight: BigUint) {
        self.undecided += u64::from(ending.is_undecided());
        *self.endings.entry(ending).or_default() += weight;
    }

    fn insert(&mut self, state: State) {
        self.words +=
            STATE_WORDS + state.saved.bytes() / 8 + state.key.as_ref().map_or(0, |key| key.len());
        if let Some(key) = &state.key {
            self.by_key.insert(key.clone(), self.states.len());
        }
        self.totals += state.crowd.variety();
        self.states.push(state);
    }

    /// The same for two layers that hold the same states, in any order.
    fn fingerprint(&self) -> Option<u64> {
        self.states.iter().try_fold(0u64, |sum, state| {
            Some(sum.wrapping_add(FxBuildHasher.hash_one(state.key.as_ref()?).wrapping_pow(3)))
        })
    }
}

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

/// There are none where they would take too long.
pub(super) fn exact(job: Job, drawer: &Drawer, runners: &Pool<Runner>) -> Option<Odds> {
    let inputs = drawer.count(job.settings.few).filter(|&count| count > 0)?;
    let attempt = |totals| explore(&Explorer { job, drawer, runners, totals }, inputs);
    attempt(Totals::Aside).or_else(|Unsure| attempt(Totals::InKey)).ok()?
}

fn explore(explorer: &Explorer, inputs: u64) -> Result<Option<Odds>, Unsure> {
    let job = explorer.job;
    let mut layer = explorer.first_layer(inputs);
    let mut ledger = Ledger::new(inputs);
    let mut budget = job.settings.few.saturating_mul(2).saturating_sub(inputs);
    // The ledger as it stood when what was left became negligible.
    let mut nearly_whole: Option<Ledger> = None;
    let (mut checkpoint, mut undecided) = (None, 0);
    loop {
        if layer.is_unsure {
            return Err(Unsure);
        }
        undecided += layer.undecided;
        if explorer.is_beyond_reach(&layer) || undecided >= job.most_undecided() {
            return Ok(nearly_whole.map(Ledger::into_odds));
        }
        // States that come round again, with no run ending meanwhile, never end.
        checkpoint = checkpoint.filter(|_| layer.endings.is_empty());
        let fingerprint = layer.fingerprint();
        let is_endless = checkpoint.is_some() && checkpoint == fingerprint;
        if ledger.draws().is_power_of_two() {
            checkpoint = fingerprint;
        }
        ledger.enter(std::mem::take(&mut layer.endings));
        if layer.states.is_empty() || is_endless || job.is_cancelled() {
            let ledger = nearly_whole.filter(|_| !layer.states.is_empty()).unwrap_or(ledger);
            return Ok(Some(ledger.into_odds()));
        }
        let left: BigUint = layer.states.iter().map(|state| state.crowd.weight()).sum();
        if nearly_whole.is_none() && &left * NEGLIGIBLE < *ledger.denominator() {
            nearly_whole = Some(ledger.clone());
        }
        let bits = ledger.denominator().bits();
        let cost = cost(&layer, bits);
        let is_past_grace =
            nearly_whole.as_ref().is_some_and(|then| ledger.draws() > then.draws() + GRACE_DRAWS);
        if cost > budget
            || is_past_grace
            || bits > MOST_BITS
            || !ledger.next_draw(layer.states.iter().map(|it| total(&it.draw)), MOST_BITS)
        {
            let is_tolerable = left * TOLERABLE < *ledger.denominator();
            return Ok(nearly_whole.or(is_tolerable.then_some(ledger)).map(Ledger::into_odds));
        }
        budget -= cost;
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
                            let (pause, times) = (runner.resume(answer), &(&unit * times));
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
