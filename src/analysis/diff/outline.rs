//! Types as text, so that those of two scripts can be compared.

use std::fmt::Write;

use crate::engine::Program;
use crate::types::{Field, Type, Types};

/// All the inputs as one record.
pub(super) fn inputs_type(program: &Program) -> Type {
    let script = program.script();
    let inputs = script.inputs.iter().map(|it| &script[it.var]);
    Type::Unnamed(inputs.map(|input| (input.name.clone(), input.ty.clone())).collect())
}

/// Everything that decides which values the inputs may have.
pub(super) fn input_bounds(program: &Program) -> String {
    let script = program.script();
    let shapes: Vec<_> = script.inputs.iter().map(|it| &script[it.var].shape).collect();
    format!("{shapes:?}{}", outline(&inputs_type(program), &script.types, true))
}

/// Everything about a type that decides what a `Value` of it means.
pub(super) fn outline(ty: &Type, types: &Types, with_bounds: bool) -> String {
    let (mut text, mut pending, mut seen) = (String::new(), vec![ty.clone()], Vec::new());
    while let Some(ty) = pending.pop() {
        _ = write!(text, "{};", types.type_name(&ty));
        if seen.contains(&ty) {
            continue;
        }
        let mut add_fields = |text: &mut String, fields: &[Field]| {
            for field in fields {
                _ = write!(text, "{} {},", field.name, field.is_state);
                if with_bounds {
                    _ = write!(text, "{:?} {:?},", field.shape, field.counts);
                }
                pending.push(field.shape.ty());
            }
        };
        match &ty {
            Type::Record(id) => {
                _ = write!(text, "{:?}", types[*id].notations);
                add_fields(&mut text, &types[*id].fields);
            }
            Type::Enum(id) => {
                for variant in &types[*id].variants {
                    _ = write!(text, "{} {:?}", variant.name, variant.spellings);
                    add_fields(&mut text, &variant.fields);
                }
            }
            Type::List(inner) | Type::Set(inner) | Type::Optional(inner) => {
                pending.push(Type::clone(inner))
            }
            Type::Map(key, value) => pending.extend([Type::clone(key), Type::clone(value)]),
            Type::Unnamed(fields) => pending.extend(fields.iter().map(|(_, ty)| ty.clone())),
            _ => {}
        }
        seen.push(ty);
    }
    text
}
