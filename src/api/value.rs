//! A value of a script, with its type.

use std::fmt;

use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::deserialize::Typed;
use super::error::Mismatch;
use super::{Error, Json, Table};
use crate::data::sheet::write::rows_of;
use crate::engine::{Program, Shown};
use crate::render::{self, Style};
use crate::types;

/// A value of a script. `Display` gives its JSON, by which two are also compared.
#[derive(Clone)]
pub struct Value {
    shown: Shown,
    program: Program,
}

impl Value {
    pub(super) fn new(shown: Shown, program: &Program) -> Self {
        Self { shown, program: program.clone() }
    }

    pub(super) fn result(value: types::Value, program: &Program) -> Self {
        Self::new(Shown { value, ty: program.result_type().clone() }, program)
    }

    /// As `houserules run` prints it.
    pub fn render(&self, style: Style) -> String {
        render::value::result(
            &self.program.script().types,
            &self.shown.value,
            &self.shown.ty,
            style,
        )
    }

    /// A row for each item of a collection, or one for any other value, with a column for each field.
    pub fn table(&self) -> Table {
        let Shown { value, ty } = &self.shown;
        Table::filled(|row| rows_of(&self.program.script().types, value, ty, row))
    }

    /// Converts it as a result is converted.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Error> {
        let types = &self.program.script().types;
        T::deserialize(Typed::new(&self.shown.value, &types::Shape::of(&self.shown.ty), types))
            .map_err(Mismatch::in_result)
    }
}

/// As its JSON, so that it can be given back as an input or a move.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Json(self.to_string()).serialize(serializer)
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

impl Eq for Value {}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.program.script().types.to_json(&self.shown.value, &self.shown.ty))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}
