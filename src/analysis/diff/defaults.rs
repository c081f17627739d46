//! A search gives every input and field a value, so it never sees two defaults differ.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::check::tree::{Expr, ExprKind, Node, VarKind};
use crate::engine::Program;
use crate::types::Type;

/// By input, or `Record.field`. A default is known by its text, unless it reads other declarations.
type Defaults<'a> = BTreeMap<String, Option<&'a str>>;

/// The name of one that may not be the same on both sides.
pub(super) fn doubtful_default(left: &Program, right: &Program) -> Option<String> {
    let (left, right) = (defaults(left), defaults(right));
    let is_same =
        |name: &String| matches!(left.get(name), Some(it @ Some(_)) if right.get(name) == Some(it));
    left.keys().chain(right.keys()).find(|name| !is_same(name)).cloned()
}

fn defaults(program: &Program) -> Defaults<'_> {
    let (script, mut found) = (program.script(), Defaults::new());
    let (mut waiting, mut seen) = (Vec::new(), FxHashSet::default());
    for input in &script.inputs {
        let var = &script[input.var];
        found.extend(input.default.iter().map(|it| (var.name.clone(), whole_text(program, it))));
        waiting.push(var.ty.clone());
    }
    while let Some(ty) = waiting.pop() {
        if !seen.insert(ty.clone()) {
            continue;
        }
        waiting.extend(script.types.parts_of(&ty));
        let Type::Record(id) = ty else { continue };
        let record = &script.types[id];
        for (field, values) in record.fields.iter().zip(&script.field_values[id.0 as usize]) {
            if let Some(default) = values.value.as_ref().filter(|_| !field.is_state) {
                found.insert(
                    format!("{}.{}", record.name, field.name),
                    whole_text(program, default),
                );
            }
        }
    }
    found
}

/// There is none if the text alone does not say what it gives.
fn whole_text<'a>(program: &'a Program, default: &Expr) -> Option<&'a str> {
    let mut is_whole = true;
    Node::Expr(default).walk(&mut |node| {
        let Node::Expr(expr) = node else { return };
        is_whole &= match expr.kind {
            ExprKind::Var(var) => program.script()[var].kind != VarKind::Param,
            ExprKind::Call(..) => false,
            _ => true,
        };
    });
    is_whole.then(|| program.sources().text(default.span))
}
