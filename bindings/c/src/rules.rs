//! Compiling a script, running it, and opening its games.

use std::ffi::c_char;
use std::sync::{Mutex, PoisonError};

use houserules::{Error, Json, Problem, Rules, Runner};

use crate::boundary::{Failure, free, guarded, owned, owned_text, required, text};
use crate::game::HouserulesGame;
use crate::json::{self, Given};
use crate::options::Options;

const RUN_OPTIONS: &[&str] = &["seed", "max_steps", "max_memory"];

/// A compiled script.
pub struct HouserulesRules {
    rules: Rules,
    /// Runners that no thread is using.
    idle: Mutex<Vec<Runner>>,
}

impl HouserulesRules {
    fn new(rules: Rules, options: &Options) -> Result<Self, Failure> {
        let rules = match options.json("params") {
            Some(params) => rules.with_params(params)?,
            None => rules,
        };
        Ok(Self { rules, idle: Mutex::default() })
    }

    /// Also gives the input's warnings.
    fn with_runner<T>(
        &self,
        options: &Options,
        work: impl FnOnce(&mut Runner) -> Result<T, Error>,
    ) -> Result<(T, Vec<Problem>), Failure> {
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let (steps, memory) = (options.whole("max_steps")?, options.whole("max_memory")?);
        let seed = options.whole("seed")?.unwrap_or(0);
        let mut runner = idle().pop().unwrap_or_else(|| self.rules.runner());
        runner.limits(steps, memory);
        let outcome = work(runner.seed(seed)).map(|done| (done, runner.warnings().to_vec()));
        idle().push(runner);
        Ok(outcome?)
    }
}

/// The arguments that running, explaining and starting share.
unsafe fn call<T>(
    rules: *const HouserulesRules,
    input: *const c_char,
    options: *const c_char,
    work: impl FnOnce(&mut Runner, Given) -> Result<T, Error>,
) -> Result<(T, Vec<Problem>), Failure> {
    let rules = required(unsafe { rules.as_ref() }, "rules")?;
    let input = unsafe { Given::read(input, "input") }?;
    rules
        .with_runner(&unsafe { Options::read(options, RUN_OPTIONS) }?, |runner| work(runner, input))
}

/// Compiles a script's text. `options` is NULL, or has any of "params", an object of other values for the
/// script's params; "path", which is what errors call it; and "files", the text by path of all it may `use`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_compile(
    source: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut HouserulesRules {
    let compile = || {
        let options = unsafe { Options::read(options, &["params", "path", "files"]) }?;
        let path = options.text("path")?.unwrap_or_else(|| "script.rules".into());
        let mut files = options.texts("files")?.unwrap_or_default();
        files.insert(path.clone(), unsafe { text(source, "source") }?.into());
        let read = |path: &str| files.get(path).cloned().ok_or("it is not among the `files`");
        HouserulesRules::new(Rules::load(&path, read)?, &options)
    };
    owned(unsafe { guarded(error, compile) })
}

/// Compiles a file, which may `use` any other on the disk. `options` is NULL, or has "params".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_load(
    path: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut HouserulesRules {
    let load = || {
        let options = unsafe { Options::read(options, &["params"]) }?;
        let rules =
            Rules::load(unsafe { text(path, "path") }?, |path| std::fs::read_to_string(path))?;
        HouserulesRules::new(rules, &options)
    };
    owned(unsafe { guarded(error, load) })
}

/// Gives {"inputs", "params", "warnings"}.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_describe(
    rules: *const HouserulesRules,
    error: *mut *mut c_char,
) -> *mut c_char {
    let describe = || {
        let rules = &required(unsafe { rules.as_ref() }, "rules")?.rules;
        Ok(json::object([
            ("inputs", Some(json::declarations(rules.inputs()))),
            ("params", Some(json::declarations(rules.params()))),
            ("warnings", Some(json::problems(&rules.warnings()))),
        ]))
    };
    owned_text(unsafe { guarded(error, describe) })
}

/// Runs the script, and gives {"result"}, with "warnings" if the input is doubtful. If the script has one
/// input, `input` is that value; if several, an array of them in order or an object of them by name; if
/// none, NULL. `options` is NULL, or has any of "seed", "max_steps" and "max_memory", which is in bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_run(
    rules: *const HouserulesRules,
    input: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut c_char {
    let work = |runner: &mut Runner, input| runner.run(input);
    let run = || {
        let (Json(result), warnings) = unsafe { call(rules, input, options, work) }?;
        Ok(json::object([("result", Some(result)), json::warnings(&warnings)]))
    };
    owned_text(unsafe { guarded(error, run) })
}

/// Runs as `houserules_run` does, and also gives the "steps" that fired, and whether they are "truncated"
/// because there were too many. An error has those until then.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_explain(
    rules: *const HouserulesRules,
    input: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut c_char {
    let work = |runner: &mut Runner, input| runner.explain(input);
    let explain = || {
        let (found, warnings) = unsafe { call(rules, input, options, work) }?;
        let [steps, truncated] = json::steps(&found.steps, found.truncated);
        let result = ("result", json::value(&found.result));
        Ok(json::object([result, steps, truncated, json::warnings(&warnings)]))
    };
    owned_text(unsafe { guarded(error, explain) })
}

/// Starts a live game, with the arguments of `houserules_run`, and runs it to its first pause. The limits
/// apply to each move.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_start(
    rules: *const HouserulesRules,
    input: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut HouserulesGame {
    let work = |runner: &mut Runner, input| runner.start(input);
    let start = || {
        let (game, warnings) = unsafe { call(rules, input, options, work) }?;
        Ok(HouserulesGame::new(game, warnings))
    };
    owned(unsafe { guarded(error, start) })
}

/// Goes on with a game from its save, which may be of an earlier version of the script. `options` is NULL,
/// or has "max_steps" or "max_memory".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_resume(
    rules: *const HouserulesRules,
    save: *const c_char,
    options: *const c_char,
    error: *mut *mut c_char,
) -> *mut HouserulesGame {
    let resume = || {
        let (rules, save) = unsafe { (required(rules.as_ref(), "rules")?, text(save, "save")?) };
        let options = unsafe { Options::read(options, &RUN_OPTIONS[1..]) }?;
        let (game, _) = rules.with_runner(&options, |runner| runner.resume(save))?;
        Ok(HouserulesGame::new(game, Vec::new()))
    };
    owned(unsafe { guarded(error, resume) })
}

/// NULL is ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn houserules_free_rules(rules: *mut HouserulesRules) {
    unsafe { free(rules) }
}
