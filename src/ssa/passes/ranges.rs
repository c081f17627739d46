//! Finds the interval that each Int lies in, from declared bounds and from the tests before it, and
//! drops the checks and branches whose answer that settles.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::check::tree::Arithmetic;
use crate::ssa::{
    Block, Cfg, Condition, Exit, Flow, Function, Inst, Interval, Kind, Module, Op, Substitution,
    UndoLog, Value,
};

/// After this many rounds, nothing more is assumed of what changes in a loop.
const MAX_ROUNDS: usize = 5;

enum Finding {
    /// The check passes, or the arithmetic cannot fail.
    Safe(Block, usize),
    Equal(Value, Value),
    Constant(Value, i64),
    /// The block always goes on to this one.
    Goes(Block, Block),
}

enum Fact {
    /// With the interval that it had before.
    Narrowed(Value, Interval),
    Less(Value, Value),
}

struct Analysis<'a> {
    function: &'a Function,
    cfg: &'a Cfg,
    /// By value, as far as is known here. That of a collection is of its length.
    intervals: Vec<Interval>,
    less: FxHashSet<(Value, Value)>,
    /// For an Int, one that is greater.
    above: FxHashMap<Value, Value>,
    log: UndoLog<Fact>,
    /// By parameter: what this round has passed to it, and what its loop is taken to pass back.
    passed: FxHashMap<Value, Interval>,
    assumed: FxHashMap<Value, Interval>,
    round: usize,
    has_assumed_more: bool,
    findings: Vec<Finding>,
}

pub fn run(function: &mut Function, _: &mut Module) {
    let cfg = Cfg::new(function);
    let mut assumed = FxHashMap::default();
    for round in 0.. {
        let start = |value: Value| match (function.word(value), function.kind(value)) {
            (Some(int), Kind::Int) => Interval::point(int),
            _ => function[value].declared,
        };
        let mut analysis = Analysis {
            function,
            cfg: &cfg,
            intervals: (0..function.values.len() as u32).map(Value).map(start).collect(),
            less: FxHashSet::default(),
            above: FxHashMap::default(),
            log: UndoLog::new(),
            passed: FxHashMap::default(),
            assumed,
            round,
            has_assumed_more: false,
            findings: Vec::new(),
        };
        cfg.preorder.iter().for_each(|&block| analysis.block(block));
        if !analysis.has_assumed_more {
            let findings = analysis.findings;
            return apply(function, findings);
        }
        assumed = analysis.assumed;
    }
}

fn apply(function: &mut Function, findings: Vec<Finding>) {
    let mut substitution = Substitution::default();
    for finding in findings {
        match finding {
            Finding::Safe(block, at) => {
                let inst = &mut function[block].insts[at];
                (inst.site, inst.is_caught) = (None, false);
            }
            Finding::Equal(old, new) => substitution.replace(old, new),
            Finding::Constant(old, int) => substitution.replace(old, function.int(int)),
            Finding::Goes(block, to) => function[block].exit = Exit::jump(to, Vec::new()),
        }
    }
    for body in &mut function.blocks {
        body.insts.retain(|inst| inst.site.is_some() || !matches!(inst.op, Op::Check(..)));
    }
    function.substitute(&substitution);
}

impl Analysis<'_> {
    fn of(&self, value: Value) -> Interval {
        self.intervals[value.index()]
    }

    /// Where nothing is left, no run comes here, and anything may be assumed.
    fn narrow(&mut self, value: Value, low: i64, high: i64) {
        if let Some(narrower) =
            Interval::new(low, high).and_then(|it| it.intersection(self.of(value)))
        {
            let before = std::mem::replace(&mut self.intervals[value.index()], narrower);
            self.log.push(Fact::Narrowed(value, before));
        }
    }

    fn learn_less(&mut self, a: Value, b: Value) {
        self.narrow(a, i64::MIN, self.of(b).high.saturating_sub(1));
        self.narrow(b, self.of(a).low.saturating_add(1), i64::MAX);
        if self.less.insert((a, b)) {
            self.log.push(Fact::Less(a, b));
        }
    }

    fn learn(&mut self, condition: Condition, answer: bool, args: &[Value]) {
        let (a, b) = (args[0], args[args.len() - 1]);
        let (left, right) = (self.of(a), self.of(b));
        match (condition, answer) {
            (Condition::Less, true) => self.learn_less(a, b),
            (Condition::Less, false) => {
                self.narrow(a, right.low, i64::MAX);
                self.narrow(b, i64::MIN, left.high);
            }
            (Condition::Equal, true) => {
                self.narrow(a, right.low, right.high);
                self.narrow(b, left.low, left.high);
            }
            (Condition::Index, true) => {
                self.narrow(a, 0, i64::MAX);
                self.learn_less(a, b);
            }
            (Condition::Within(ends), true) => self.narrow(a, ends.low, ends.high),
            (Condition::Within(ends), false) if ends.contains(left.low) => {
                self.narrow(a, ends.high.saturating_add(1), i64::MAX)
            }
            (Condition::Within(ends), false) if ends.contains(left.high) => {
                self.narrow(a, i64::MIN, ends.low.saturating_sub(1))
            }
            _ => {}
        }
    }

    fn is_less(&self, a: Value, b: Value) -> Option<bool> {
        let is_less = |a| self.of(a).high < self.of(b).low || self.less.contains(&(a, b));
        let is_below = |&above: &Value| above == b || is_less(above);
        if is_less(a) || self.above.get(&a).is_some_and(is_below) {
            return Some(true);
        }
        (self.of(a).low >= self.of(b).high || self.less.contains(&(b, a))).then_some(false)
    }

    fn answer(&self, condition: Condition, args: &[Value]) -> Option<bool> {
        let (a, b) = (args[0], args[args.len() - 1]);
        let ends = match condition {
            Condition::Less => return self.is_less(a, b),
            Condition::Index => {
                return self.is_less(a, b).filter(|&less| !less || self.of(a).low >= 0);
            }
            Condition::Equal => {
                return self.of(a).intersection(self.of(b)).is_none().then_some(false);
            }
            Condition::Within(ends) => ends,
        };
        if ends.covers(self.of(a)) {
            Some(true)
        } else {
            ends.intersection(self.of(a)).is_none().then_some(false)
        }
    }

    fn block(&mut self, block: Block) {
        self.log.enter(self.cfg, block, |fact| match fact {
            Fact::Narrowed(value, before) => self.intervals[value.index()] = before,
            Fact::Less(a, b) => _ = self.less.remove(&(a, b)),
        });
        let (function, before) = (self.function, self.cfg.predecessors(block));
        for &param in &function[block].params {
            let Some(&passed) = self.passed.get(&param) else { continue };
            let all = self.assumed.get(&param).map_or(passed, |assumed| assumed.union(passed));
            self.intervals[param.index()] = all;
        }
        match before.last().map(|&last| &function[last].exit) {
            Some(Exit { flow: Flow::Branch(condition, answer), args, targets, .. })
                if before.len() == 1 =>
            {
                self.learn(*condition, *answer == (targets[0] == block), args)
            }
            Some(Exit { flow: Flow::Next { .. }, args, targets, .. }) if targets[0] == block => {
                self.count(args[0], args[1])
            }
            _ => {}
        }
        for (at, inst) in function[block].insts.iter().enumerate() {
            if self.inst(inst) {
                self.findings.push(Finding::Safe(block, at));
            }
        }
        self.exit(block, &function[block].exit);
    }

    /// A counter starts no higher than its last value, and never passes that.
    fn count(&mut self, counter: Value, last: Value) {
        let first = self.of(counter).low;
        self.intervals[counter.index()] =
            Interval { low: first, high: self.of(last).high.max(first) };
        if let Some(&end) = self.above.get(&last) {
            self.learn_less(counter, end);
        }
    }

    fn exit(&mut self, block: Block, exit: &Exit) {
        let taken = match exit.flow {
            Flow::Branch(condition, answer) => {
                self.answer(condition, &exit.args).map(|it| usize::from(it != answer))
            }
            Flow::Next { is_tick: false } => {
                self.is_less(exit.args[0], exit.args[1]).filter(|less| !less).map(|_| 1)
            }
            _ => None,
        };
        self.findings.extend(taken.map(|taken| Finding::Goes(block, exit.targets[taken])));
        let Some(&target) = exit.targets.first() else { return };
        let pairs = self.function[target].params.iter().zip(&exit.passed);
        for (&param, &value) in pairs.skip(usize::from(matches!(exit.flow, Flow::Next { .. }))) {
            let interval = self.of(value);
            if !exit.is_back_edge() {
                self.passed
                    .entry(param)
                    .and_modify(|it| *it = it.union(interval))
                    .or_insert(interval);
                continue;
            }
            let known = self
                .assumed
                .get(&param)
                .map_or(self.passed[&param], |it| it.union(self.passed[&param]));
            if !known.covers(interval) {
                self.assumed.insert(param, self.widened(known, interval));
                self.has_assumed_more = true;
            }
        }
    }

    /// An end that has moved twice is taken to go on moving, though a low end may stop at 0.
    fn widened(&self, known: Interval, more: Interval) -> Interval {
        let floor = if more.low >= 0 { 0 } else { i64::MIN };
        match self.round {
            0 => known.union(more),
            MAX_ROUNDS.. => Interval::ANY,
            _ => Interval {
                low: if more.low < known.low { floor } else { known.low },
                high: if more.high > known.high { i64::MAX } else { known.high },
            },
        }
    }

    /// It says whether the instruction's check is needless.
    fn inst(&mut self, inst: &Inst) -> bool {
        let (Some(&first), Some(&last)) = (inst.args.first(), inst.args.last()) else {
            return false;
        };
        let (a, b) = (self.of(first), self.of(last));
        let (interval, is_safe) = match inst.op {
            Op::Check(condition, answer) => {
                let passes = self.answer(condition, &inst.args) == Some(answer);
                self.learn(condition, answer, &inst.args);
                return passes;
            }
            Op::Test(condition, answer) => {
                let holds = self.answer(condition, &inst.args).map(|it| i64::from(it == answer));
                self.findings.extend(holds.map(|holds| Finding::Constant(inst.results[0], holds)));
                (holds.map_or(Interval::TRUTH, Interval::point), false)
            }
            Op::Offset(by) => match a.combine(Interval::point(by.into()), |a, b| a + b) {
                (interval, true) => {
                    self.above.extend((by < 0).then_some((inst.results[0], first)));
                    (interval, false)
                }
                _ => return false,
            },
            Op::Int(operator) => {
                let is_lower = (operator == Arithmetic::Subtract && b.low > 0).then_some(first);
                let above =
                    is_lower.or((operator == Arithmetic::Remainder && b.low > 0).then_some(last));
                self.above.extend(above.map(|above| (inst.results[0], above)));
                arithmetic(operator, a, b)
            }
            Op::Min | Op::Max => {
                let order = if a.high <= b.low {
                    Some([first, last])
                } else {
                    (b.high <= a.low).then_some([last, first])
                };
                let winner = order.map(|order| order[usize::from(inst.op == Op::Max)]);
                self.findings.extend(winner.map(|winner| Finding::Equal(inst.results[0], winner)));
                (a.combine(b, if inst.op == Op::Min { i128::min } else { i128::max }).0, false)
            }
            Op::CompareNumbers => (Interval { low: -1, high: 1 }, false),
            Op::Len => (a.intersection(Interval::LENGTH).unwrap_or(Interval::LENGTH), false),
            Op::Store(_) | Op::Open(_) => (a, false),
            Op::Draw => {
                let above = self.above.get(&last).copied();
                self.above.extend(above.map(|above| (inst.results[0], above)));
                (a.union(b), false)
            }
            Op::DrawEither => (Interval::TRUTH, false),
            _ => return false,
        };
        let declared = self.function[inst.results[0]].declared;
        self.intervals[inst.results[0].index()] =
            interval.intersection(declared).unwrap_or(interval);
        is_safe
    }
}

/// The outcomes that are no failure, and whether that is all of them.
fn arithmetic(operator: Arithmetic, a: Interval, b: Interval) -> (Interval, bool) {
    match operator {
        Arithmetic::Add => a.combine(b, |a, b| a + b),
        Arithmetic::Subtract => a.combine(b, |a, b| a - b),
        Arithmetic::Multiply => a.combine(b, |a, b| a * b),
        Arithmetic::FloorDivide if b.low > 0 => a.combine(b, i128::div_euclid),
        Arithmetic::Remainder if b.low > 0 => (Interval { low: 0, high: b.high - 1 }, true),
        Arithmetic::Power if a.low >= 0 && b.low >= 0 => {
            let most = crate::number::int::power(a.high.max(1), b.high);
            (Interval { low: 0, high: most.unwrap_or(i64::MAX) }, most.is_ok())
        }
        _ => (Interval::ANY, false),
    }
}
