//! Loads a script from its file, with the params that the user sets.

use std::path::Path;
use std::sync::Arc;

use houserules::internals::data::Document;
use houserules::internals::engine::{Error, Program};
use houserules::internals::syntax::words::normalize;
use houserules::internals::types::Type;

use super::failure::{Exit, Failure};
use super::inputs::{DATA_EXTENSIONS, as_path};
use super::loader::FileLoader;
use super::tables::TableFlags;
use super::{files, report};

/// Compiles a script, and prints its warnings.
pub fn load(path: &Path, settings: &[(String, String)]) -> Result<Program, Failure> {
    let text = files::read_script(path)?;
    let program = Program::compile(&files::name(path), &text, Arc::new(FileLoader::new(path)))?;
    let program = with_settings(&program, settings)?;
    report::emit(program.warnings(), program.sources());
    Ok(program)
}

/// Overrides params by name. Of two values for one param, the later wins.
pub fn with_settings(program: &Program, settings: &[(String, String)]) -> Result<Program, Failure> {
    if settings.is_empty() {
        return Ok(program.clone());
    }
    let mut params: Vec<(String, Document)> = Vec::new();
    for (name, value) in settings {
        let name = normalize(name).to_string();
        params.retain(|(earlier, _)| *earlier != name);
        let document = param_value(program, &name, value)?;
        params.push((name, document));
    }
    let script = program.script();
    let is_set = |wanted: &str| params.iter().any(|(name, _)| name == wanted);
    if is_set("seed") {
        return Err(Failure::usage("unknown-param", "`seed` is no param").help("write `--seed N`"));
    }
    if let Some(name) = script.inputs.iter().map(|it| &script[it.var].name).find(|it| is_set(it)) {
        return Err(Failure::usage("unknown-param", format!("`{name}` is an input, not a param"))
            .help(format!("write `{name}=VALUE`, without `--set`")));
    }
    let params: Vec<_> = params.iter().map(|(name, value)| (name.as_str(), value)).collect();
    program.with_documents(&params).map_err(blame_settings)
}

/// What a word gives a param. It names a file only where it could hardly be a value.
pub fn param_value(program: &Program, name: &str, word: &str) -> Result<Document, Failure> {
    let script = program.script();
    let param = script.params.iter().find(|param| script[param.var].name == name);
    let Some((param, path)) = param.zip(as_path(word)) else { return Ok(Document::word(word)) };
    let is_data = DATA_EXTENSIONS.contains(&&*files::extension(path));
    if param.file.is_none() && (!is_data || *script[param.var].ty.present() == Type::Text) {
        return Ok(Document::word(word));
    }
    let (file, mut warnings) = (TableFlags::default().read_file(path)?, Vec::new());
    let document = program.open(file, &script[param.var], &mut warnings);
    report::emit(&warnings, program.sources());
    document.map_err(|error| Failure { exit: Exit::Usage, ..error.into() })
}

/// For an error that came of params from the command line.
pub fn blame_settings(error: Error) -> Failure {
    // The script was sound without them, so a value outside its bounds is the caller's mistake.
    let is_misuse = error.first().code == "out-of-bounds";
    let failure = Failure::from(error);
    match failure.exit {
        _ if is_misuse => Failure { exit: Exit::Usage, ..failure },
        Exit::Script => failure.note("this is with the params that were set on the command line"),
        _ => failure,
    }
}
