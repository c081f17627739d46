//! What a script declares, for a host that makes controls or usage lines of it.

use super::{Place, Rules};
use crate::check::tree::{Expectation, Node, Param, Script, Summaries, Test, VarId};
use crate::data::Outline;
use crate::source::{Sources, Span};
use crate::types::{Shape, Type, Types, Value};

/// An `input` or a `param`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    pub name: String,
    /// As a script writes it, like `[Throw; 3]`.
    pub type_name: String,
    /// Whether it has no default.
    pub required: bool,
    /// The comment above it.
    pub doc: Option<String>,
    /// Whether its type has `none`, so that it may be left out all the same.
    pub optional: bool,
    /// Where its default is written. That of a param which is read `from` a file has no place.
    pub default: Option<Place>,
    pub form: Form,
}

/// How a value is written. It tells of what is innermost in any lists and sets.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Form {
    /// How many lists and sets lie round it.
    pub depth: usize,
    pub kind: Kind,
    /// The declared bounds of a number, in digits.
    pub low: Option<String>,
    pub high: Option<String>,
    pub excludes_high: bool,
    /// The values of a `Bool`, or of an enum with no fields.
    pub choices: Vec<String>,
    /// Of a record: its notation, or its fields in order, like `[time, damage]`.
    pub outline: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    Int,
    Number,
    Bool,
    Text,
    #[default]
    Other,
}

/// What kind of game a script is, whatever its inputs.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Traits {
    pub has_chance: bool,
    pub has_choices: bool,
    /// It has a goal, and no `ask`.
    pub is_solvable: bool,
    /// Some rule has `by`.
    pub has_opponent: bool,
    /// If their type has only a few values.
    pub players: Vec<String>,
    pub has_sample: bool,
    /// Its result may have many rows.
    pub gives_table: bool,
}

/// The inputs of a `test` line that expects a result.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Example {
    pub name: String,
    /// In declared order. The last ones may be left out.
    pub inputs: Vec<Written>,
}

/// A value as a person would give it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Written {
    Word(String),
    /// By the name that the loader has for it.
    File(String),
    Nothing,
}

/// How a query or timeline will run. The words may change from release to release.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    pub place: Place,
    pub subject: String,
    pub plan: &'static str,
    pub reason: String,
}

impl Written {
    pub(super) fn of_json(json: &str) -> Self {
        match Outline::of(json.trim()) {
            Ok(Outline::Word("null")) => Self::Nothing,
            Ok(Outline::Text(text)) => Self::Word(text),
            _ => Self::Word(Vec::from_iter(json.trim().lines().map(str::trim)).join(" ")),
        }
    }
}

impl Rules {
    /// The inputs, in declared order.
    pub fn inputs(&self) -> Vec<Declaration> {
        inputs(self.program.script(), self.program.sources())
    }

    /// The params, those of used files included.
    pub fn params(&self) -> Vec<Declaration> {
        params(self.program.script(), self.program.sources())
    }

    pub fn traits(&self) -> Traits {
        let (program, script) = (&self.program, self.program.script());
        let result = script.result.iter().map(|it| Node::Expr(&it.value));
        let run = Summaries::new(script).of(script.steps.iter().map(Node::Step).chain(result));
        Traits {
            has_chance: run.draws(),
            has_choices: run.uses.choice.is_some(),
            is_solvable: script.goal.is_some() && program.check_has_no_ask().is_ok(),
            has_opponent: script.has_opponent(),
            players: script
                .player
                .iter()
                .flat_map(|ty| choices(&script.types, ty.present()))
                .collect(),
            has_sample: script.sample.is_some(),
            gives_table: is_table(&script.types, program.result_type()),
        }
    }

    /// It asks the loader for each file that one names.
    pub fn examples(&self) -> Vec<Example> {
        let example = |test: &Test| {
            let from = &self.program.sources().file(test.span.file).name;
            let found = |(span, path): &(Span, String)| {
                Some((*span, self.program.loader().load_data(from, path).ok()?.name))
            };
            let files = Vec::from_iter(test.files.iter().filter_map(found));
            let written = |span: &Span| match files.iter().find(|(at, _)| at == span) {
                Some((_, name)) => Some(Written::File(name.clone())),
                None => test.file(*span).is_none().then(|| Written::of_json(test.json(*span))),
            };
            let inputs: Vec<_> = test.inputs.iter().map(written).collect::<Option<_>>()?;
            let is_usable = !matches!(test.expect, Expectation::Error { .. }) && !inputs.is_empty();
            is_usable.then(|| Example { name: test.name.clone(), inputs })
        };
        self.program.script().tests.iter().filter_map(example).collect()
    }

    pub fn plans(&self) -> Vec<Plan> {
        let plans = self.program.plans().into_iter().filter_map(|note| {
            let place = Place::of(note.span, self.program.sources())?;
            Some(Plan { place, subject: note.subject, plan: note.plan, reason: note.reason })
        });
        plans.collect()
    }
}

pub(super) fn inputs(script: &Script, sources: &Sources) -> Vec<Declaration> {
    let inputs = script.inputs.iter().map(|input| Declaration {
        required: input.default.is_none(),
        default: input.default.as_ref().and_then(|value| Place::of(value.span, sources)),
        ..declaration(script, input.var)
    });
    inputs.collect()
}

pub(super) fn params(script: &Script, sources: &Sources) -> Vec<Declaration> {
    let mut params: Vec<&Param> = script.params.iter().collect();
    params.sort_by_key(|param| script[param.var].span);
    params.dedup_by_key(|param| script[param.var].span);
    let described = params.into_iter().map(|param| Declaration {
        default: Place::of(param.value.span, sources).filter(|_| param.file.is_none()),
        ..declaration(script, param.var)
    });
    described.collect()
}

fn declaration(script: &Script, var: VarId) -> Declaration {
    let var = &script[var];
    Declaration {
        name: var.name.clone(),
        type_name: script.types.shape_name(&var.shape),
        required: false,
        doc: var.doc.clone(),
        optional: var.ty.is_optional(),
        default: None,
        form: form(&script.types, &var.shape),
    }
}

fn form(types: &Types, shape: &Shape) -> Form {
    let bare = Form { choices: choices(types, &shape.present().ty()), ..Form::default() };
    match shape.present() {
        Shape::List(item, _) | Shape::Set(item) => {
            let inner = form(types, item);
            Form { depth: inner.depth + 1, ..inner }
        }
        Shape::Int(bounds) => {
            let (low, high) = bounds.ends();
            let (low, high) =
                (bounds.low.map(|_| low.to_string()), bounds.high.map(|_| high.to_string()));
            Form { kind: Kind::Int, low, high, ..bare }
        }
        Shape::Number(bounds) => {
            let [low, high] = [bounds.low, bounds.high].map(|end| end.map(|it| it.to_string()));
            Form { kind: Kind::Number, low, high, excludes_high: bounds.excludes_high, ..bare }
        }
        Shape::Bool => Form { kind: Kind::Bool, ..bare },
        Shape::Text => Form { kind: Kind::Text, ..bare },
        Shape::Record(id) => {
            let record = &types[*id];
            let read = record.fields.iter().filter(|field| !field.is_state);
            let in_order = || format!("[{}]", Vec::from_iter(read.map(|it| &*it.name)).join(", "));
            let notation = record.notations.first().map(|it| it.outline(&record.fields));
            Form { outline: Some(notation.unwrap_or_else(in_order)), ..bare }
        }
        _ => bare,
    }
}

fn choices(types: &Types, ty: &Type) -> Vec<String> {
    match ty {
        Type::Bool => vec!["true".into(), "false".into()],
        Type::Enum(id) if types[*id].is_plain() => (0..types[*id].variants.len())
            .map(|ordinal| types.show(&Value::Variant(ordinal, Vec::new()), ty))
            .collect(),
        _ => Vec::new(),
    }
}

fn is_table(types: &Types, ty: &Type) -> bool {
    match ty.present() {
        Type::Map(..) => true,
        Type::List(item) | Type::Set(item) => match item.present() {
            Type::Record(id) => types[*id].notations.is_empty(),
            item => matches!(item, Type::Unnamed(_) | Type::List(_) | Type::Map(..)),
        },
        ty => types.fields_of(ty).iter().any(|(_, field)| is_table(types, field)),
    }
}
