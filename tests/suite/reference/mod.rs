//! The plain reading of a script, as a walk over its typed tree.
//!
//! Every engine runs the code of one lowering, so their agreeing says nothing about that lowering.
//! This evaluator shares only the checker and the arithmetic of `Number` with them. It copies
//! every value and takes no short cut.

mod builtins;
mod effects;
mod events;
mod exprs;
mod places;
mod queries;

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::mem::take;

use houserules::internals::check::tree::{
    self, Called, Claim, Clause, Mode, Node, Pattern, PatternKind, Rule, Script, Step, Timing,
    VarId, VarKind,
};
use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Options, Program};
use houserules::internals::number::Generator;
use houserules::internals::types::{Type, Value};

use effects::Scheduled;
use places::Place;

/// Why a run has no result, or why control leaves what it is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Halt {
    Refused,
    Failed,
    /// An `invariant` or `ensure` is false.
    Broken,
    /// It ran out of fuel, or met `as`: reading notations is left to the engine.
    Undecided,
    Skip,
    Stop,
    Finish,
}

type Outcome<T> = Result<T, Halt>;

pub struct Run<'a> {
    pub script: &'a Script,
    pub inputs: &'a [Value],
    pub seed: u64,
    pub checks: bool,
    /// Each step, and each part of each value that is made, costs one.
    pub fuel: usize,
}

impl Run<'_> {
    /// Tries every line of `choose`s, each by running the script afresh.
    pub fn result(&self) -> Outcome<Value> {
        // Checks see only the line that is played.
        let line = match self.script.goal {
            Some(_) => Run { checks: false, ..*self }.best_line()?,
            None => Vec::new(),
        };
        Walker::new(self, line, self.fuel).run(self.inputs).map(|(_, result)| result)
    }

    fn best_line(&self) -> Outcome<Vec<Choice>> {
        let mut best: Option<(Value, Vec<Choice>)> = None;
        let (mut line, mut fuel) = (Vec::new(), self.fuel);
        loop {
            let mut walker = Walker::new(self, line, fuel);
            match walker.run(self.inputs) {
                Ok((goal, _)) => {
                    let maximize = self.script.goal.as_ref().is_some_and(|goal| goal.maximize);
                    let beats = |old: &Value| if maximize { goal > *old } else { goal < *old };
                    if best.as_ref().is_none_or(|(old, _)| beats(old)) {
                        best = Some((goal, walker.line.clone()));
                    }
                }
                Err(Halt::Refused) => {}
                Err(halt) => return Err(halt),
            }
            (line, fuel) = (walker.line, walker.fuel);
            while line.pop_if(|choice| choice.taken + 1 == choice.of).is_some() {}
            match line.last_mut() {
                Some(choice) => choice.taken += 1,
                None => return best.map(|(_, line)| line).ok_or(Halt::Refused),
            }
        }
    }
}

impl Run<'_> {
    /// Makes these moves, each a record of its names. One that is missing leaves the run undecided.
    pub fn played(&self, moves: &[Value]) -> Outcome<Value> {
        let mut walker = Walker::new(self, Vec::new(), self.fuel);
        walker.moves = Some(moves.iter().cloned().collect());
        walker.run(self.inputs).map(|(_, result)| result)
    }
}

#[derive(Clone)]
struct Choice {
    taken: usize,
    of: usize,
}

/// What a name means now.
#[derive(Clone)]
enum Slot {
    Unset,
    Value(Value),
    /// A written parameter, or a name that stands for its item.
    Alias(Place),
    /// A copy of a list's item, with the list for the sake of its neighbours.
    Item(std::rc::Rc<Vec<Value>>, usize),
}

struct Walker<'a> {
    script: &'a Script,
    /// Of the script that is running, which may be one that is called.
    invariants: &'a [Claim],
    checks: bool,
    fuel: usize,
    generator: Generator,
    /// By name. Nothing recurses, so each name needs one.
    slots: Vec<Slot>,
    clamps: HashMap<VarId, [Option<Value>; 2]>,
    defaults: HashMap<VarId, Value>,
    /// The names that are declared outside every timeline and action.
    lasting: HashSet<VarId>,
    now: Option<i64>,
    scheduled: BTreeMap<(i64, bool), Vec<Scheduled<'a>>>,
    /// The steps of the file and of each stage that is under way.
    stages: Vec<&'a [Step]>,
    events: VecDeque<(Type, Value)>,
    /// The one that is being offered.
    event: Option<(Type, Value)>,
    firings: u64,
    line: Vec<Choice>,
    choices_made: usize,
    /// Those that are still to be made, if they are given.
    moves: Option<VecDeque<Value>>,
}

impl<'a> Walker<'a> {
    fn new(run: &Run<'a>, line: Vec<Choice>, fuel: usize) -> Self {
        let script = run.script;
        let names = (0..).map(VarId).zip(&script.vars);
        let given = names.filter(|(_, var)| matches!(var.kind, VarKind::Param | VarKind::Input));
        let mut lasting = given.map(|(id, _)| id).collect();
        lasting_names(&script.steps, &mut lasting);
        script.called.iter().for_each(|called| lasting_names(&called.steps, &mut lasting));
        Self {
            script,
            invariants: &script.invariants,
            checks: run.checks,
            fuel,
            generator: Generator::new(run.seed),
            slots: vec![Slot::Unset; script.vars.len()],
            clamps: HashMap::new(),
            defaults: HashMap::new(),
            lasting,
            now: None,
            scheduled: BTreeMap::new(),
            stages: Vec::new(),
            events: VecDeque::new(),
            event: None,
            firings: 0,
            line,
            choices_made: 0,
            moves: None,
        }
    }

    /// The goal and the result.
    fn run(&mut self, inputs: &[Value]) -> Outcome<(Value, Value)> {
        let script = self.script;
        for param in &script.params {
            self.define(param.var, &param.value)?;
        }
        for (input, value) in script.inputs.iter().zip(inputs) {
            self.bind(input.var, value.clone())?;
        }
        let value = self.play(&script.steps, script.result.as_ref(), &script.ensures)?;
        let goal = script.goal.as_ref().map(|goal| self.value(&goal.value)).transpose()?;
        Ok((goal.unwrap_or(Value::None), value))
    }

    /// Its inputs are bound already. It has a clock and events of its own, and its firings end no `repeat`.
    fn run_called(&mut self, called: &'a Called) -> Outcome<Value> {
        let mut names = HashSet::new();
        lasting_names(&called.steps, &mut names);
        names.into_iter().for_each(|var| self.slots[var.0 as usize] = Slot::Unset);
        let outer = (self.now.take(), take(&mut self.scheduled), self.firings);
        let events = (take(&mut self.stages), take(&mut self.events), self.event.take());
        let invariants = std::mem::replace(&mut self.invariants, &called.invariants);
        let value = self.play(&called.steps, called.result.as_ref(), &called.ensures);
        (self.now, self.scheduled, self.firings) = outer;
        (self.stages, self.events, self.event) = events;
        self.invariants = invariants;
        value
    }

    fn play(
        &mut self,
        steps: &'a [Step],
        result: Option<&'a tree::Outcome>,
        ensures: &'a [Claim],
    ) -> Outcome<Value> {
        match self.steps(steps) {
            Ok(()) | Err(Halt::Finish) => {}
            Err(halt) => return Err(halt),
        }
        let result = result.expect("a script to run has a result");
        let value = self.value(&result.value)?;
        self.bind(result.var, value.clone())?;
        for claim in ensures.iter().take(if self.checks { usize::MAX } else { 0 }) {
            self.claim(claim, Halt::Broken)?;
        }
        Ok(value)
    }

    fn burn(&mut self, work: usize) -> Outcome<()> {
        self.fuel = self.fuel.checked_sub(work).ok_or(Halt::Undecided)?;
        Ok(())
    }

    fn claim(&mut self, claim: &'a Claim, broken: Halt) -> Outcome<()> {
        if self.holds(&claim.condition)? {
            return Ok(());
        }
        claim.message.as_ref().map(|message| self.value(message)).transpose()?;
        Err(broken)
    }

    fn steps(&mut self, steps: &'a [Step]) -> Outcome<()> {
        self.burn(1)?;
        self.stages.push(steps);
        let outcome = steps.iter().try_for_each(|step| self.step(step));
        self.stages.pop();
        outcome
    }

    fn step(&mut self, step: &'a Step) -> Outcome<()> {
        let stage = match step {
            Step::Let(var, value) => return self.define(*var, value),
            Step::State(state) => return self.declare_state(state),
            Step::Require(claim) => return self.claim(claim, Halt::Refused),
            Step::Rules(chain) => return self.chain(chain),
            Step::Each(query, body) => {
                self.each(query, &mut |walker| walker.pass(body).map(|()| true))
            }
            Step::Timeline(range, body) => {
                let ticks = self.ints(range)?;
                let outcome = self.timeline(ticks, range.high.is_none(), body);
                self.now = None;
                self.scheduled.clear();
                outcome
            }
            Step::Repeat(_, body) => loop {
                let before = self.firings;
                match self.pass(body) {
                    Ok(()) if self.firings > before => {}
                    outcome => break outcome,
                }
            },
        };
        if stage == Err(Halt::Stop) { Ok(()) } else { stage }
    }

    fn pass(&mut self, body: &'a [Step]) -> Outcome<()> {
        let outcome = self.steps(body);
        if outcome == Err(Halt::Skip) { Ok(()) } else { outcome }
    }

    fn timeline(
        &mut self,
        ticks: impl Iterator<Item = i64>,
        is_open: bool,
        body: &'a [Step],
    ) -> Outcome<()> {
        for now in ticks {
            self.now = Some(now);
            self.run_scheduled((now, false), body)?;
            self.pass(body)?;
            self.run_scheduled((now, true), body)?;
        }
        if is_open { Err(Halt::Undecided) } else { Ok(()) }
    }

    fn chain(&mut self, chain: &'a [Rule]) -> Outcome<()> {
        for rule in chain {
            if self.rule(rule)? {
                break;
            }
        }
        Ok(())
    }

    /// Whether it fired.
    fn rule(&mut self, rule: &'a Rule) -> Outcome<bool> {
        let now = self.now.unwrap_or_default();
        let is_due = match &rule.timing {
            Some(Timing::At(tick)) => self.int(tick)? == now,
            Some(Timing::Every(period)) => {
                i128::from(now).checked_rem(self.int(period)?.into()).ok_or(Halt::Failed)? == 0
            }
            Some(Timing::On(trigger)) => self.hears(trigger)?,
            None => true,
        };
        if !is_due || !rule.when.as_ref().map_or(Ok(true), |when| self.holds(when))? {
            return Ok(false);
        }
        let before = self.firings;
        let fire = |walker: &mut Self| {
            walker.firings += 1;
            walker.fire(&rule.body)
        };
        match &rule.query {
            None => fire(self)?,
            Some((Mode::Each, query)) => self.each(query, &mut |it| fire(it).map(|()| true))?,
            Some((Mode::Pick, query)) => self.each(query, &mut |it| fire(it).map(|()| false))?,
            Some((Mode::Ask, query)) => {
                let Value::Record(given) = self.next_move()? else { return Err(Halt::Refused) };
                for clause in &query.clauses {
                    match clause {
                        Clause::Source(source) => self.bind(source.item, given[0].clone())?,
                        Clause::Where(condition) if !self.holds(condition)? => {
                            return Err(Halt::Refused);
                        }
                        _ => {}
                    }
                }
                fire(self)?
            }
            Some((Mode::Choose, query)) if self.moves.is_some() => {
                let (names, mut all) = (self.script.move_names(query), Vec::new());
                // The matches are gone through twice, and the first source may draw.
                let generator = self.generator.clone();
                self.each(query, &mut |walker| {
                    let values = names.iter().map(|&var| walker.get(var).ok_or(Halt::Failed));
                    all.push(Value::Record(values.collect::<Outcome<_>>()?));
                    Ok(true)
                })?;
                if !all.is_empty() {
                    let given = self.next_move()?;
                    let mut left = all.iter().position(|it| *it == given).ok_or(Halt::Refused)? + 1;
                    self.generator = generator;
                    self.each(query, &mut |walker| {
                        left -= 1;
                        if left == 0 { fire(walker).map(|()| false) } else { Ok(true) }
                    })?;
                }
            }
            Some((Mode::Choose, query)) => {
                let mut count = 0;
                self.each(query, &mut |_| {
                    count += 1;
                    Ok(true)
                })?;
                if count > 0 {
                    let mut left = self.choose(count);
                    self.each(query, &mut |walker| match left.checked_sub(1) {
                        None => fire(walker).map(|()| false),
                        Some(fewer) => {
                            left = fewer;
                            Ok(true)
                        }
                    })?;
                }
            }
        }
        Ok(self.firings > before)
    }

    fn next_move(&mut self) -> Outcome<Value> {
        self.moves.as_mut().and_then(VecDeque::pop_front).ok_or(Halt::Undecided)
    }

    fn choose(&mut self, of: usize) -> usize {
        if self.choices_made == self.line.len() {
            self.line.push(Choice { taken: 0, of });
        }
        self.choices_made += 1;
        self.line[self.choices_made - 1].taken
    }
}

fn lasting_names(steps: &[Step], names: &mut HashSet<VarId>) {
    for step in steps {
        match step {
            Step::Let(var, _) => names.extend([*var]),
            Step::State(state) => names.extend([state.var]),
            Step::Repeat(_, body) => lasting_names(body, names),
            Step::Each(query, body) => {
                for clause in &query.clauses {
                    match clause {
                        Clause::Source(source) => {
                            names.extend(source.key.into_iter().chain([source.item]))
                        }
                        Clause::Let(var, _) => names.extend([*var]),
                        Clause::Where(_) | Clause::At(_) => {}
                    }
                }
                Node::Query(query).walk(&mut |node| {
                    if let Node::Pattern(Pattern { kind: PatternKind::Bind(var), .. }) = node {
                        names.insert(*var);
                    }
                });
                lasting_names(body, names);
            }
            Step::Require(_) | Step::Rules(_) | Step::Timeline(..) => {}
        }
    }
}

/// The inputs as the engine reads them from one JSON object, if it reads them all.
pub fn inputs(program: &Program, json: &str) -> Option<Vec<Value>> {
    let mut runner = program.runner(Options { engine: Engine::Plain, ..Options::default() });
    runner.set_inputs(&Data::Json(json)).ok()?;
    (0..program.script().inputs.len()).map(|index| runner.input_value(index).ok()).collect()
}
