//! A script's problems, and what the page needs to draw a control for each param and input.

use std::sync::Arc;

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::check::tree::{
    Expectation, Input, Node, Param, Script, Summaries, Test, Var,
};
use houserules::internals::check::{Loader, check};
use houserules::internals::engine::Program;
use houserules::internals::source::{Sources, Span};
use houserules::internals::types::{Shape, Type, Types, Value};

use crate::files::Files;
use crate::{inputs, problems};

/// More than anybody reads, and few enough to place quickly.
const MAX_PROBLEMS: usize = 100;

pub fn outline(name: &str, source: &str, files: Files) -> String {
    let (outline, diagnostics, sources) = match Program::compile(name, source, Arc::new(files)) {
        Ok(program) => {
            let tests = program.script().tests.iter();
            let outline = traits(declarations(Some(program.script()), program.sources()), &program)
                .raw("compiles", true)
                .raw("examples", array(tests.filter_map(|test| example(&program, test, files))));
            (outline, program.warnings().to_vec(), program.sources().clone())
        }
        Err(error) => {
            let (checked, error) = (check(name, source, &files, &[]), error.into_details());
            let outline = declarations(checked.tree(), &checked.sources);
            (outline.raw("compiles", false).raw("examples", "[]"), error.diagnostics, error.sources)
        }
    };
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.iter().partition(|it| it.is_error());
    let shown = errors.into_iter().chain(warnings).take(MAX_PROBLEMS);
    outline
        .raw("problems", array(shown.map(|it| problems::of_diagnostic(it, &sources))))
        .to_string()
}

/// What kind of game it is, whatever its inputs.
fn traits(outline: Object, program: &Program) -> Object {
    let script = program.script();
    let result = script.result.iter().map(|it| Node::Expr(&it.value));
    let run = Summaries::new(script).of(script.steps.iter().map(Node::Step).chain(result));
    outline
        .raw("hasChance", run.draws())
        .raw("hasChoices", run.uses.choice.is_some())
        .raw("isSolvable", script.goal.is_some() && program.check_has_no_ask().is_ok())
        .raw("hasOpponent", script.has_opponent())
        .raw("players", array(script.player.iter().flat_map(|ty| choices(&script.types, ty))))
        .raw("givesTable", is_table(&script.types, program.result_type()))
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

fn declarations(script: Option<&Script>, sources: &Sources) -> Object {
    let (mut params, mut inputs) = (Vec::new(), Vec::new());
    if let Some(script) = script {
        let mut declared: Vec<&Param> =
            script.params.iter().filter(|it| it.file.is_none()).collect();
        declared.sort_by_key(|param| script[param.var].span);
        params.extend(declared.into_iter().filter_map(|it| param(script, sources, it)));
        inputs.extend(script.inputs.iter().map(|it| input(script, sources, it)));
    }
    Object::new().raw("params", array(params)).raw("inputs", array(inputs))
}

fn declaration(var: &Var, types: &Types) -> Object {
    Object::new()
        .text("name", &var.name)
        .text("type", &types.shape_name(&var.shape))
        .maybe("doc", var.doc.as_deref().map(string))
}

fn param(script: &Script, sources: &Sources, param: &Param) -> Option<Object> {
    let var = &script[param.var];
    let (kind, low, high) = match &var.shape {
        Shape::Int(bounds) => {
            let (low, high) = bounds.ends();
            ("whole", bounds.low.map(|_| low as f64), bounds.high.map(|_| high as f64))
        }
        Shape::Number(bounds) => {
            ("number", bounds.low.map(|it| it.to_f64()), bounds.high.map(|it| it.to_f64()))
        }
        Shape::Bool => ("bool", None, None),
        _ => ("other", None, None),
    };
    let excludes_high = matches!(&var.shape, Shape::Number(bounds) if bounds.excludes_high);
    let described = declaration(var, &script.types).text("kind", kind);
    let bounded =
        described.maybe("low", low).maybe("high", high).raw("excludesHigh", excludes_high);
    Some(bounded.raw("range", problems::range(sources, param.value.span)?))
}

fn input(script: &Script, sources: &Sources, input: &Input) -> Object {
    let (var, types) = (&script[input.var], &script.types);
    let default = input.default.as_ref().map(|value| sources.text(value.span));
    declaration(var, types)
        .maybe("default", default.or(var.ty.is_optional().then_some("none")).map(string))
        .maybe("form", form(types, var.ty.present()).as_deref().map(string))
        .raw("choices", array(choices(types, &var.ty)))
}

/// The values of a type that has only a few, each as a JSON string of how it is written.
fn choices(types: &Types, ty: &Type) -> Vec<String> {
    match ty.present() {
        Type::Bool => vec![string("true"), string("false")],
        ty @ Type::Enum(id) if types[*id].is_plain() => (0..types[*id].variants.len())
            .map(|ordinal| string(&types.show(&Value::Variant(ordinal, Vec::new()), ty)))
            .collect(),
        _ => Vec::new(),
    }
}

/// How a record, or a list of them, is written: like `[[time, damage], …]`.
fn form(types: &Types, ty: &Type) -> Option<String> {
    match ty {
        Type::Record(id) => {
            let record = &types[*id];
            let Some(notation) = record.notations.first() else {
                let read = record.fields.iter().filter(|field| !field.is_state);
                return Some(format!(
                    "[{}]",
                    read.map(|it| &*it.name).collect::<Vec<_>>().join(", ")
                ));
            };
            Some(notation.outline(&record.fields))
        }
        Type::List(item) | Type::Set(item) => Some(match form(types, item)? {
            item if item.starts_with('[') => format!("[{item}, …]"),
            item => format!("{item} …"),
        }),
        _ => None,
    }
}

/// The inputs of a test that expects a result.
fn example(program: &Program, test: &Test, files: Files) -> Option<Object> {
    // Asking for a test's files makes them a part of the game.
    let from = &program.sources().file(test.span.file).name;
    let named =
        test.files.iter().filter_map(|(span, path)| Some((*span, files.load(from, path).ok()?.0)));
    let named: Vec<_> = named.collect();
    let json = |span: &Span| match named.iter().find(|(at, _)| at == span) {
        Some((_, name)) => Some(string(&format!("@{name}"))),
        None => test.file(*span).is_none().then(|| test.json(*span).to_owned()),
    };
    let given = test.inputs.iter().map(json).collect::<Option<Vec<_>>>()?;
    let is_usable = !matches!(test.expect, Expectation::Error { .. }) && !given.is_empty();
    is_usable.then(|| {
        Object::new().text("name", &test.name).raw("inputs", inputs::field_texts(program, &given))
    })
}
