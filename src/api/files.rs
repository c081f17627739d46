//! The files of a script, read once from the host and then kept.

use std::collections::BTreeMap;
use std::fmt::Display;

use crate::check::Loader;
use crate::data::Format;
use crate::source::FileId;
use crate::syntax::{self, ast::DeclKind};

/// More than the checker takes, so that it is the one to report a script with too many.
const MAX_READS: usize = 1024;

/// By name, each file's text or why the host could not give it.
#[derive(Default)]
pub(super) struct Files(BTreeMap<String, Result<String, String>>);

impl Files {
    /// Asks the host for all that a script uses, directly or not.
    pub fn used_by<E: Display>(
        name: &str,
        text: &str,
        mut read: impl FnMut(&str) -> Result<String, E>,
    ) -> Self {
        let mut files = BTreeMap::from([(name.to_owned(), Ok(text.to_owned()))]);
        let mut wanted = uses(name, text);
        while let Some(name) = wanted.pop() {
            if files.len() < MAX_READS && !files.contains_key(&name) {
                let text = read(&name).map_err(|reason| reason.to_string());
                let script = text.iter().filter(|_| Format::of(&name) == Format::Text);
                wanted.extend(script.flat_map(|text| uses(&name, text)));
                files.insert(name, text);
            }
        }
        Self(files)
    }
}

impl Loader for Files {
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String> {
        let name = resolve(from, path);
        let text = self.0.get(&name).ok_or("the script uses too many files")?;
        Ok((name, text.clone()?))
    }
}

fn uses(name: &str, text: &str) -> Vec<String> {
    if !["use", "extends", "from", "@"].iter().any(|word| text.contains(word)) {
        return Vec::new();
    }
    let (file, _) = syntax::parse(FileId(0), text);
    let declared =
        file.decls.iter().filter_map(|decl| Some(&decl.path().or(decl.data_path())?.text));
    let tests = file
        .decls
        .iter()
        .filter_map(|decl| if let DeclKind::Test(test) = &decl.kind { Some(test) } else { None });
    let values =
        tests.flat_map(|test| test.inputs.iter().chain(test.settings.iter().map(|it| &it.1)));
    declared
        .chain(values.filter_map(|it| it.file.as_ref()))
        .map(|path| resolve(name, path))
        .collect()
}

/// `path` as seen from the folder of `from`, with `.` and `..` worked out.
fn resolve(from: &str, path: &str) -> String {
    let is_separator = |character| character == '/' || (cfg!(windows) && character == '\\');
    let folder = from.rfind(is_separator).filter(|_| !path.starts_with(is_separator));
    let joined = format!("{}{path}", folder.map_or("", |end| &from[..=end]));
    let mut parts: Vec<&str> = Vec::new();
    for part in joined.split(is_separator) {
        match (part, parts.last()) {
            (".", _) | ("..", Some(&"")) => {}
            ("", Some(last)) if !last.is_empty() => {}
            ("..", Some(&last)) if last != ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_relative_to_its_file() {
        assert_eq!(resolve("a.rules", "b.rules"), "b.rules");
        assert_eq!(resolve("./rules/a.rules", "shared/../b.rules"), "rules/b.rules");
        assert_eq!(resolve("a.rules", "../../b.rules"), "../../b.rules");
        assert_eq!(resolve("/games/a.rules", "../../b.rules"), "/b.rules");
        assert_eq!(resolve("games/a.rules", "/b.rules"), "/b.rules");
    }
}
