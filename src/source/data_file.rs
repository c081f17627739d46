//! A file of data, as a host hands it over.

/// A table, some JSON or a text that a script is to read.
#[derive(Clone, Debug)]
pub struct DataFile {
    pub(crate) name: String,
    pub(crate) contents: Contents,
}

#[derive(Clone, Debug)]
pub enum Contents {
    Text(String),
    Workbook(Vec<Worksheet>),
}

#[derive(Clone, Debug)]
pub struct Worksheet {
    pub name: String,
    pub is_hidden: bool,
    /// Its cells as CSV, with decimal points. A text that could pass for such a number starts with a space.
    pub csv: String,
}

impl DataFile {
    /// Messages call it `name`, whose extension tells what it holds.
    pub fn of_text(name: impl Into<String>, text: impl Into<String>) -> Self {
        Self { name: name.into(), contents: Contents::Text(text.into()) }
    }
}
