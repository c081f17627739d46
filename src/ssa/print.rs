//! The SSA form as text, for people and for the tests of the passes.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Block, Cfg, Condition, Exit, Flow, Function, Inst, Kind, Loops, Module, Op, Value};
use crate::number::Number;
use crate::runtime::{Cell, LayoutId};

/// Values and blocks are numbered as they come, so that a change to one leaves the rest alone.
struct Printer<'a> {
    module: &'a Module,
    function: &'a Function,
    values: FxHashMap<Value, usize>,
    blocks: FxHashMap<Block, usize>,
}

impl Module {
    pub fn print(&self, function: &Function) -> String {
        let cfg = Cfg::new(function);
        let order = Loops::new(&cfg).layout(&cfg);
        let defined = order.iter().flat_map(|&block| {
            let results = function[block].insts.iter().flat_map(|inst| &inst.results);
            function[block].params.iter().chain(results).copied()
        });
        let (values, blocks) =
            (defined.zip(0..).collect(), order.iter().copied().zip(0..).collect());
        let printer = Printer { module: self, function, values, blocks };
        let mut text = format!("fn {}\n", function.name);
        for (number, &block) in order.iter().enumerate() {
            let body = &function[block];
            let typed =
                |&it: &Value| format!("{}: {}", printer.value(it), printer.kind(function.kind(it)));
            let params: Vec<String> = body.params.iter().map(typed).collect();
            _ = writeln!(text, "b{number}{}:", bracketed(params.join(", ")));
            body.insts.iter().for_each(|inst| _ = writeln!(text, "  {}", printer.inst(inst)));
            _ = writeln!(text, "  {}", printer.exit(&body.exit));
        }
        text
    }
}

fn bracketed(list: String) -> String {
    if list.is_empty() { list } else { format!("({list})") }
}

/// The name of an enum's variant, in small letters.
fn word_for(variant: &impl std::fmt::Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars().take_while(char::is_ascii_alphabetic) {
        word.extend((letter.is_ascii_uppercase() && !word.is_empty()).then_some('_'));
        word.push(letter.to_ascii_lowercase());
    }
    word
}

impl Printer<'_> {
    fn layout(&self, layout: LayoutId) -> String {
        let kinds = self.module.layouts().cells(layout).iter().filter_map(|&cell| Kind::of(cell));
        kinds.map(|kind| self.kind(kind)).collect::<Vec<_>>().join(" ")
    }

    fn kind(&self, kind: Kind) -> String {
        match kind {
            Kind::Handle(Cell::List(item)) => format!("[{}]", self.layout(item)),
            Kind::Handle(Cell::Set(member)) => format!("Set<{}>", self.layout(member)),
            Kind::Handle(Cell::Map(key, value)) => {
                format!("Map<{}, {}>", self.layout(key), self.layout(value))
            }
            Kind::Handle(_) => "Text".into(),
            Kind::Int | Kind::Number => format!("{kind:?}"),
        }
    }

    fn value(&self, value: Value) -> String {
        let (info, constants) = (&self.function[value], &self.module.constants);
        match (info.words, info.kind) {
            (Some([int, _]), Kind::Int) => int.to_string(),
            (Some(words), Kind::Number) => format!("{:?}", Number::from_words(words).to_f64()),
            (Some([text, _]), Kind::Handle(Cell::Text)) => format!("{:?}", constants.text(text)),
            (Some([handle, _]), _) => format!("[{} items]", constants.len(handle)),
            (None, _) => {
                let name = info.name.map_or("v", |var| &self.module.names[var.0 as usize]);
                self.values.get(&value).map_or(format!("{name}.?"), |it| format!("{name}.{it}"))
            }
        }
    }

    fn list(&self, values: &[Value]) -> String {
        values.iter().map(|&value| self.value(value)).collect::<Vec<_>>().join(", ")
    }

    fn condition(&self, condition: Condition, answer: bool, args: &[Value]) -> String {
        let arg = |at: usize| self.value(args[at]);
        let (yes, no, right) = match condition {
            Condition::Less => ("<", ">=", arg(1)),
            Condition::Equal => ("==", "!=", arg(1)),
            Condition::Index => ("in", "not in", format!("0..<{}", arg(1))),
            Condition::Within(ends) if ends.low == ends.high => ("==", "!=", ends.low.to_string()),
            Condition::Within(ends) => {
                let end =
                    |end: i64, open: i64| if end == open { String::new() } else { end.to_string() };
                (
                    "in",
                    "not in",
                    format!("{}..{}", end(ends.low, i64::MIN), end(ends.high, i64::MAX)),
                )
            }
        };
        format!("{} {} {right}", arg(0), if answer { yes } else { no })
    }

    fn inst(&self, inst: &Inst) -> String {
        let (word, args) = (word_for(&inst.op), self.list(&inst.args));
        let body = match &inst.op {
            Op::Test(condition, answer) | Op::Check(condition, answer) => {
                format!("{word} {}", self.condition(*condition, *answer, &inst.args))
            }
            Op::Int(operator) if inst.site.is_none() => {
                format!("{} unchecked {args}", word_for(operator))
            }
            Op::Int(operator) => format!("{} {args}", word_for(operator)),
            Op::Number(operator) => format!("{}_numbers {args}", word_for(operator)),
            Op::Offset(by) => format!("{word} {args} by {by}"),
            Op::Load(field) | Op::Open(field) | Op::Store(field) => {
                format!("{word}+{} {args}", field.offset)
            }
            Op::Apply(operation) => format!("{} {args}", word_for(operation)),
            Op::Call(callee) => format!("call {}({args})", self.module[*callee].name),
            Op::Use(at) | Op::Define(at) | Op::Get(at) | Op::Take(at) | Op::Set(at) => {
                format!("{word} #{at} {args}")
            }
            Op::Trace(event) => {
                format!("trace {} {args}", word_for(&self.module.traces[*event as usize]))
            }
            _ => format!("{word} {args}"),
        };
        let results = self.list(&inst.results);
        format!("{results}{}{}", if results.is_empty() { "" } else { " = " }, body.trim_end())
    }

    fn exit(&self, exit: &Exit) -> String {
        let question = match exit.flow {
            Flow::Branch(condition, answer) => self.condition(condition, answer, &exit.args),
            _ => self.list(&exit.args),
        };
        let mut targets: Vec<String> =
            exit.targets.iter().map(|it| format!("b{}", self.blocks[it])).collect();
        if let Some(first) = targets.first_mut() {
            *first += &bracketed(self.list(&exit.passed));
        }
        let arrow = if question.is_empty() || targets.is_empty() { "" } else { "->" };
        let parts = [word_for(&exit.flow), question, arrow.into(), targets.join(", ")];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}
