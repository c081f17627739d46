//! Works out what depends only on constants, with the runtime's own operations, and puts each
//! condition in its simplest form. What would fail is left for the run to meet.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use crate::check::tree::Arithmetic;
use crate::number::Number;
use crate::runtime::{Call, Cell, HEADER, Operation, Word};
use crate::ssa::{
    Block, Cfg, Class, Condition, Exit, Flow, Function, Inst, Interval, Kind, Module, Op,
    Substitution, Value, Values,
};

/// One operation may take this many steps, and make this many words.
const MAX_WORK: usize = 50_000;

type Results = SmallVec<[Value; 2]>;

struct Folder<'a> {
    function: &'a mut Function,
    module: &'a mut Module,
    /// The instructions that others can see through, by their result.
    known: FxHashMap<Value, (Op, Values)>,
    /// Positions, of which a test must stay where it is, since a pause may come before its use.
    fleeting: FxHashSet<Value>,
}

pub fn run(function: &mut Function, module: &mut Module) {
    let (cfg, mut substitution) = (Cfg::new(function), Substitution::default());
    let mut is_reached = vec![false; function.blocks.len()];
    is_reached[Block::ENTRY.index()] = true;
    let mut folder =
        Folder { function, module, known: FxHashMap::default(), fleeting: FxHashSet::default() };
    for &block in &cfg.order {
        if !is_reached[block.index()] {
            continue;
        }
        let function = &*folder.function;
        for (at, &param) in function[block].params.iter().enumerate() {
            let before = cfg.predecessors(block).iter().filter(|it| is_reached[it.index()]);
            let mut passed = before.map(|&it| function[it].exit.passed[at]);
            let only = passed.next().filter(|&first| passed.all(|other| other == first));
            if let Some(only) = only.filter(|_| !cfg.is_header(block)) {
                substitution.replace(param, only);
            }
        }
        let mut body = std::mem::take(&mut folder.function[block]);
        body.insts.retain_mut(|inst| {
            substitution.apply(inst.uses_mut());
            let Some(values) = folder.fold(inst) else { return true };
            inst.results.iter().zip(values).for_each(|(&old, new)| substitution.replace(old, new));
            false
        });
        substitution.apply(body.exit.uses_mut());
        folder.fold_exit(&mut body.exit);
        body.exit.targets.iter().for_each(|target| is_reached[target.index()] = true);
        folder.function[block] = body;
    }
    function.substitute(&substitution);
}

impl Folder<'_> {
    /// The results of an instruction that need not run.
    fn fold(&mut self, inst: &mut Inst) -> Option<Results> {
        if let Op::Test(condition, answer) | Op::Check(condition, answer) = &mut inst.op {
            let holds = self.simplify(condition, answer, &mut inst.args);
            match inst.op {
                Op::Check(..) => return holds.filter(|&holds| holds).map(|_| Results::new()),
                _ if let Some(holds) = holds => {
                    return Some(smallvec![self.function.int(holds.into())]);
                }
                _ => {}
            }
        }
        let folded = self.evaluate(inst).or_else(|| Some(smallvec![self.see_through(inst)?]));
        if inst.is_fleeting(self.module) {
            self.fleeting.extend(inst.results.last());
        }
        let can_wait = || !inst.args.iter().any(|it| self.fleeting.contains(it));
        if folded.is_none()
            && matches!(inst.op, Op::Test(..) | Op::List(_) | Op::Widen)
            && can_wait()
        {
            self.known.insert(inst.results[0], (inst.op.clone(), inst.args.clone()));
        }
        folded
    }

    fn fold_exit(&mut self, exit: &mut Exit) {
        let taken = match &mut exit.flow {
            Flow::Branch(condition, answer) => {
                self.simplify(condition, answer, &mut exit.args).map(|holds| usize::from(!holds))
            }
            Flow::Table => self.function.word(exit.args[0]).map(|index| index as usize),
            _ => None,
        };
        if let Some(&target) = taken.and_then(|taken| exit.targets.get(taken)) {
            *exit = Exit::jump(target, Vec::new());
        }
    }

    /// Says whether the condition has this answer, if that is known. Else a comparison with a
    /// constant becomes a `Within`, and a question about a test becomes that test.
    fn simplify(
        &self,
        condition: &mut Condition,
        answer: &mut bool,
        args: &mut Values,
    ) -> Option<bool> {
        let word = |at: usize| self.function.word(args[at]);
        let below = |end: Word, low| end.checked_sub(1).and_then(|high| Interval::new(low, high));
        let above = |end: Word| end.checked_add(1).and_then(|low| Interval::new(low, Word::MAX));
        let (subject, ends) = match *condition {
            Condition::Within(ends) => (0, Some(ends)),
            Condition::Equal if args[0] == args[1] => return Some(*answer),
            Condition::Equal if let Some(b) = word(1) => (0, Some(Interval::point(b))),
            Condition::Equal => (1, Some(Interval::point(word(0)?))),
            Condition::Less if let Some(b) = word(1) => (0, below(b, Word::MIN)),
            Condition::Less => (1, above(word(0)?)),
            Condition::Index if let Some(len) = word(1) => (0, below(len, 0)),
            Condition::Index => (1, word(0).map(|index| above(index).filter(|_| index >= 0))?),
        };
        let Some(ends) = ends else { return Some(!*answer) };
        if let Some(value) = word(subject) {
            return Some(ends.contains(value) == *answer);
        }
        let subject = args[subject];
        (*condition, *args) = (Condition::Within(ends), smallvec![subject]);
        if let Some((Op::Test(inner, inner_answer), inner_args)) = self.known.get(&subject) {
            if ends.contains(0) == ends.contains(1) {
                return Some(ends.contains(0) == *answer);
            }
            *answer = (ends.contains(1) == *answer) == *inner_answer;
            (*condition, *args) = (*inner, inner_args.clone());
        }
        None
    }

    /// An instruction whose arguments are all constant.
    fn evaluate(&mut self, inst: &Inst) -> Option<Results> {
        let mut words: SmallVec<[Word; 8]> = SmallVec::new();
        for &arg in &inst.args {
            let info = &self.function[arg];
            words.extend_from_slice(&info.words?[..info.kind.width() as usize]);
        }
        let number = |at: usize| Number::from_words([words[at], words[at + 1]]);
        let constants = &mut self.module.constants;
        let outcome: SmallVec<[Word; 2]> = match &inst.op {
            Op::Offset(by) => smallvec![words[0].wrapping_add((*by).into())],
            Op::Int(operator) => smallvec![operator.on_ints(words[0], words[1]).ok()?],
            Op::Min => smallvec![words[0].min(words[1])],
            Op::Max => smallvec![words[0].max(words[1])],
            Op::Widen => Number::from(words[0]).to_words().into(),
            Op::Number(operator) => operator.reducing(number(0), number(2)).ok()?.to_words().into(),
            Op::CompareNumbers => smallvec![number(0).cmp(&number(2)) as Word],
            Op::Len => smallvec![constants.len(words[0]) as Word],
            Op::Load(field) => {
                // Code that no run reaches may look outside a list.
                let is_list =
                    matches!(self.function.kind(inst.args[0]), Kind::Handle(Cell::List(_)));
                let is_inside = if is_list {
                    (words[1] as u64) < constants.len(words[0]) as u64
                } else {
                    words[1] > 0
                };
                let at =
                    is_inside.then(|| words[0] + words[1] * Word::from(field.stride))? as usize;
                let width = self.function.kind(inst.results[0]).width() as usize;
                constants.words[at + field.offset as usize..][..width].into()
            }
            Op::Get(slot) => self.module.slots[*slot as usize].value?.into(),
            Op::Set(slot) => {
                let slot = &mut self.module.slots[*slot as usize];
                slot.value =
                    self.function[inst.args[0]].words.filter(|_| slot.class == Class::Fixed);
                return None;
            }
            Op::List(item) => smallvec![constants.list_of(*item, &words).ok()?],
            Op::Apply(operation) if inst.effects(self.module).is_pure() => {
                let width =
                    inst.results.iter().map(|&it| self.function.kind(it).width()).sum::<u32>();
                self.apply(operation, &words, width as usize)?
            }
            _ => return None,
        };
        let mut rest = &outcome[..];
        let mut constant = |&result: &Value| {
            let kind = self.function.kind(result);
            let words = rest.split_off(..kind.width() as usize).unwrap_or(&[0]);
            if kind.is_handle() {
                self.module.keep(words, &kind.cells());
            }
            self.function.constant(kind, [words[0], words.get(1).copied().unwrap_or(0)])
        };
        Some(inst.results.iter().map(&mut constant).collect())
    }

    fn apply(
        &mut self,
        operation: &Operation,
        arguments: &[Word],
        width: usize,
    ) -> Option<SmallVec<[Word; 2]>> {
        let Module { constants, allowances, .. } = &mut *self.module;
        let (call, steps) =
            (Call::new(operation.clone(), &constants.layouts), allowances.folding.min(MAX_WORK));
        let meter = (constants.fuel, constants.reserve, constants.max_words);
        (constants.fuel, constants.reserve) = (steps as i64, 0);
        constants.max_words = constants.top + MAX_WORK;
        constants.fit_transfer(arguments.len().max(width));
        let mut results = smallvec![0; width];
        let outcome = constants.call(&call, arguments, &mut results);
        allowances.folding -= steps - constants.fuel.clamp(0, steps as i64) as usize;
        (constants.fuel, constants.reserve, constants.max_words) = meter;
        if outcome.is_err() {
            constants.top = constants.floor;
        }
        outcome.ok().map(|()| results)
    }

    /// A value that is already at hand, where only some arguments are constant.
    fn see_through(&mut self, inst: &mut Inst) -> Option<Value> {
        let first = *inst.args.first()?;
        let second = inst.args.get(1).and_then(|&arg| self.function.word(arg));
        match (&inst.op, second, self.known.get(&first)) {
            (Op::Int(Arithmetic::Add | Arithmetic::Subtract), Some(0), _)
            | (
                Op::Int(Arithmetic::Multiply | Arithmetic::FloorDivide | Arithmetic::Power),
                Some(1),
                _,
            )
            | (Op::Offset(0), ..) => Some(first),
            (Op::Int(Arithmetic::FloorDivide | Arithmetic::Remainder), Some(1..), _) => {
                (inst.site, inst.is_caught) = (None, false);
                None
            }
            (Op::Int(Arithmetic::Add), ..) if self.function.word(first) == Some(0) => {
                Some(inst.args[1])
            }
            (Op::Apply(Operation::Round(_)), _, Some((Op::Widen, int))) => Some(int[0]),
            (Op::Len, _, Some((Op::List(item), parts))) => {
                let words: u32 = parts.iter().map(|&part| self.function.kind(part).width()).sum();
                Some(
                    self.function
                        .int(Word::from(words) / self.module.layouts().width(*item) as Word),
                )
            }
            (Op::Load(field), Some(index), Some((Op::List(_), parts))) => {
                let wanted = index
                    .checked_mul(field.stride.into())?
                    .checked_add(Word::from(field.offset) - HEADER as Word)?;
                let mut end = 0;
                let part = parts.iter().copied().find(|&part| {
                    end += Word::from(self.function.kind(part).width());
                    end > wanted
                });
                // A collection that has been moved into the list is not to be used again.
                part.filter(|&part| index >= 0 && !self.function.kind(part).is_handle())
            }
            _ => None,
        }
    }
}
