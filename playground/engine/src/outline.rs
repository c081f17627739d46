//! A script's problems, and what the page needs to draw a control for each param and input.

use std::sync::Arc;

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::check::check;
use houserules::internals::check::tree::{Expectation, Input, Param, Script, Test, Var};
use houserules::internals::engine::Program;
use houserules::internals::source::Sources;
use houserules::internals::types::{Shape, Type, Types, Value};

use crate::{Library, inputs, problems};

/// More than anybody reads, and few enough to place quickly.
const MAX_PROBLEMS: usize = 100;

pub fn outline(name: &str, source: &str, library: Arc<Library>) -> String {
    let (outline, diagnostics, sources) = match Program::compile(name, source, library.clone()) {
        Ok(program) => {
            let tests = program.script().tests.iter();
            let outline = declarations(Some(program.script()), program.sources())
                .raw("compiles", true)
                .raw("examples", array(tests.filter_map(|test| example(&program, test))));
            (outline, program.warnings().to_vec(), program.sources().clone())
        }
        Err(error) => {
            let (checked, error) = (check(name, source, &*library, &[]), error.into_details());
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

fn declarations(script: Option<&Script>, sources: &Sources) -> Object {
    let (mut params, mut inputs) = (Vec::new(), Vec::new());
    if let Some(script) = script {
        let mut declared: Vec<&Param> = script.params.iter().collect();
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

/// Nothing for a param of a used file, which cannot be edited.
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
    let choices = match var.ty.present() {
        Type::Bool => vec!["true".to_owned(), "false".to_owned()],
        ty @ Type::Enum(id) if types[*id].is_plain() => (0..types[*id].variants.len())
            .map(|ordinal| types.show(&Value::Variant(ordinal, Vec::new()), ty))
            .collect(),
        _ => Vec::new(),
    };
    let default = input.default.as_ref().map(|value| sources.text(value.span));
    declaration(var, types)
        .maybe("default", default.or(var.ty.is_optional().then_some("none")).map(string))
        .maybe("form", form(types, var.ty.present()).as_deref().map(string))
        .raw("choices", array(choices.iter().map(|choice| string(choice))))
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
fn example(program: &Program, test: &Test) -> Option<Object> {
    let is_usable = !matches!(test.expect, Expectation::Error { .. }) && !test.inputs.is_empty() && test.files.is_empty();
    is_usable.then(|| {
        let given: Vec<&str> = test.inputs.iter().map(|span| test.json(*span)).collect();
        Object::new().text("name", &test.name).raw("inputs", inputs::field_texts(program, &given))
    })
}
