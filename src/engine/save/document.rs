//! The JSON of a save, with one value a line.

use crate::types::write_quoted;

pub enum Json {
    /// Written already.
    Line(String),
    Object(Members),
    Array(Vec<Json>),
}

#[derive(Default)]
pub struct Members(Vec<(String, Json)>);

impl Json {
    pub fn text(text: &str) -> Self {
        let mut line = String::new();
        write_quoted(&mut line, text);
        Json::Line(line)
    }

    pub fn plain(value: impl ToString) -> Self {
        Json::Line(value.to_string())
    }

    /// Without a depth, all on one line.
    pub fn write(&self, out: &mut String, depth: Option<usize>) {
        let (brackets, parts): (_, Vec<(Option<&str>, &Json)>) = match self {
            Json::Line(line) => return out.push_str(line),
            Json::Object(all) => {
                (['{', '}'], all.0.iter().map(|it| (Some(&*it.0), &it.1)).collect())
            }
            Json::Array(all) => (['[', ']'], all.iter().map(|it| (None, it)).collect()),
        };
        let new_line =
            |out: &mut String, depth: usize| out.push_str(&format!("\n{}", "  ".repeat(depth)));
        out.push(brackets[0]);
        for (at, (key, value)) in parts.iter().enumerate() {
            out.push_str(if at == 0 {
                ""
            } else if depth.is_some() {
                ","
            } else {
                ", "
            });
            depth.into_iter().for_each(|depth| new_line(out, depth + 1));
            if let Some(key) = key {
                write_quoted(out, key);
                out.push_str(": ");
            }
            value.write(out, depth.map(|depth| depth + 1));
        }
        depth.filter(|_| !parts.is_empty()).into_iter().for_each(|depth| new_line(out, depth));
        out.push(brackets[1]);
    }

    pub fn on_one_line(self) -> Self {
        let mut line = String::new();
        self.write(&mut line, None);
        Json::Line(line)
    }
}

impl Members {
    pub fn add(&mut self, key: &str, value: Json) {
        self.0.push((key.into(), value));
    }

    /// Leaves out an empty object or array.
    pub fn add_any(&mut self, key: &str, value: Json) {
        match &value {
            Json::Object(all) if all.0.is_empty() => {}
            Json::Array(all) if all.is_empty() => {}
            _ => self.add(key, value),
        }
    }

    pub fn has(&self, key: &str) -> bool {
        self.0.iter().any(|(own, _)| own == key)
    }
}

impl FromIterator<(String, Json)> for Members {
    fn from_iter<I: IntoIterator<Item = (String, Json)>>(members: I) -> Self {
        Self(members.into_iter().collect())
    }
}
