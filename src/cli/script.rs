//! Loads a script from its file, with the params that the user sets.

use std::path::Path;
use std::sync::Arc;

use houserules::internals::data::Data;
use houserules::internals::engine::Program;
use houserules::internals::syntax::words::normalize;

use super::failure::{Exit, Failure};
use super::loader::FileLoader;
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
    let mut params: Vec<(String, Data)> = Vec::new();
    for (name, value) in settings {
        let name = normalize(name).to_string();
        params.retain(|(earlier, _)| *earlier != name);
        params.push((name, Data::Argument(value)));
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
    program.with_params(&params).map_err(|error| {
        // The script was sound without them, so a value outside its bounds is the caller's mistake.
        let is_misuse = error.first().code == "out-of-bounds";
        let failure = Failure::from(error);
        match failure.exit {
            _ if is_misuse => Failure { exit: Exit::Usage, ..failure },
            Exit::Script => {
                failure.note("this is with the params that were set on the command line")
            }
            _ => failure,
        }
    })
}
