//! Loads a script from its file, with the params that the user sets.

use std::path::Path;
use std::sync::Arc;

use houserules::scripts::{self, Checked, Kind, as_name};
use houserules::{Error, Rules, Source};

use super::failure::{Exit, Failure};
use super::inputs::{DATA_EXTENSIONS, as_path};
use super::loader::FileLoader;
use super::tables::TableFlags;
use super::{files, report};

pub fn check(path: &Path, loader: Arc<FileLoader>) -> Result<Checked, Failure> {
    Ok(scripts::check(&files::name(path), &files::read_script(path)?, loader))
}

/// Compiles a script, and prints its warnings.
pub fn load(path: &Path, settings: &[(String, String)]) -> Result<Rules, Failure> {
    let rules = with_settings(&check(path, Arc::new(FileLoader::new(path)))?.rules?, settings)?;
    report::warn(&rules.warnings());
    Ok(rules)
}

pub fn name(rules: &Rules) -> &str {
    rules.files().next().map_or("", |(name, _)| name)
}

/// Overrides params by name. Of two values for one param, the later wins.
pub fn with_settings(rules: &Rules, settings: &[(String, String)]) -> Result<Rules, Failure> {
    if settings.is_empty() {
        return Ok(rules.clone());
    }
    let params =
        settings.iter().map(|(name, word)| Ok((name.clone(), param_value(rules, name, word)?)));
    let params = params.collect::<Result<_, Failure>>()?;
    let is_set = |wanted: &str| {
        settings.iter().any(|(name, _)| as_name(name).is_some_and(|it| it == wanted))
    };
    if is_set("seed") {
        return Err(Failure::usage("unknown-param", "`seed` is no param").help("write `--seed N`"));
    }
    if let Some(name) = rules.inputs().into_iter().map(|it| it.name).find(|it| is_set(it)) {
        return Err(Failure::usage("unknown-param", format!("`{name}` is an input, not a param"))
            .help(format!("write `{name}=VALUE`, without `--set`")));
    }
    rules.with_sources(params).map_err(blame_settings)
}

/// What a word gives a param. It names a file only where it could hardly be a value.
pub fn param_value(rules: &Rules, name: &str, word: &str) -> Result<Source, Failure> {
    let Some(path) = as_path(word) else { return Ok(word.into()) };
    let (name, is_data) = (as_name(name), DATA_EXTENSIONS.contains(&&*files::extension(path)));
    let takes_file = rules.params().iter().filter(|it| Some(&it.name) == name.as_ref()).any(|it| {
        it.default.is_none() || (is_data && (it.form.kind, it.form.depth) != (Kind::Text, 0))
    });
    Ok(if takes_file { Source::File(TableFlags::default().read_file(path)?) } else { word.into() })
}

/// For an error that came of params from the command line.
pub fn blame_settings(error: Error) -> Failure {
    // The script was sound without them, so a value outside its bounds is the caller's mistake.
    let is_misuse = error.code() == "out-of-bounds";
    let failure = Failure::from(error);
    match failure.exit {
        _ if is_misuse => Failure { exit: Exit::Usage, ..failure },
        Exit::Script => failure.note("this is with the params that were set on the command line"),
        _ => failure,
    }
}
