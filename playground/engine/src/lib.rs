//! What the playground asks of the engine. Nothing here is public or stable.
//!
//! Answers leave as JSON, in the shapes that `src/protocol.ts` declares.

mod difference;
mod files;
mod inputs;
mod outline;
mod play;
mod problems;
mod search;
mod testing;
mod trace;

use std::sync::Arc;

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::analysis::odds::odds;
use houserules::internals::analysis::search::Origin;
use houserules::internals::engine::{Error, Limits, Options, Program};
use houserules::internals::report::of_odds;
use houserules::internals::source::Wording;
use houserules::internals::syntax;
use wasm_bindgen::prelude::*;

use files::Files;
use inputs::Fields;
use play::Match;

/// In bytes. Several workers run at once, perhaps on a phone.
const MAX_MEMORY: u64 = 256 << 20;

fn options(steps: u64) -> Options {
    Options { limits: Limits { steps, memory: MAX_MEMORY }, ..Options::default() }
}

/// Gives nothing for a script that cannot be parsed.
#[wasm_bindgen]
pub fn format(source: &str) -> Option<String> {
    syntax::format(source).ok()
}

/// A script in the editor, with what has been typed into its inputs.
#[wasm_bindgen]
pub struct Draft {
    name: String,
    source: String,
    fields: Fields,
}

#[wasm_bindgen]
impl Draft {
    /// The worker knows its other files by the number `shelf`.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, source: String, shelf: u32) -> Draft {
        Draft { name, source, fields: Fields { files: Files(shelf), ..Fields::default() } }
    }

    pub fn set_input(&mut self, name: String, text: String) {
        self.fields.texts.insert(name, text);
    }

    pub fn outline(&self) -> String {
        outline::outline(&self.name, &self.source, self.fields.files)
    }

    pub fn read_inputs(&self) -> Result<String, String> {
        self.answer(|program| Ok(self.fields.report(program)))
    }

    pub fn run(&self, seed: u64, steps: u64) -> Result<String, String> {
        self.answer(|program| {
            let mut runner = program.runner(options(steps));
            let mut json = String::new();
            let outcome =
                self.fields.give_all(&mut runner).and_then(|()| runner.run_json(seed, &mut json));
            Ok(problems::ending(outcome.as_ref().map(|()| &*json)).to_string())
        })
    }

    /// With the rows from the one numbered `first`.
    pub fn trace(&self, seed: u64, first: usize) -> Result<String, String> {
        self.answer(|program| trace::trace(program, &self.fields, seed, first))
    }

    pub fn start(&self, seed: u64) -> Result<Match, String> {
        self.answer(|program| Match::start(program, &self.fields, seed))
    }

    pub fn tests(&self) -> Result<String, String> {
        self.answer(|program| Ok(testing::run_all(program)))
    }

    /// What `odds --json` prints, and the inputs that are `arbitrary`, as their types give no odds.
    /// With `keeps_inputs`, only chance varies.
    pub fn odds(&self, keeps_inputs: bool, is_thorough: bool) -> Result<String, String> {
        self.answer(|program| {
            let script = program.script();
            let given = match keeps_inputs {
                true => self.fields.values(program)?,
                false => vec![None; script.inputs.len()],
            };
            let found = odds(program, &given, &search::settings(is_thorough), &search::Worker)?;
            let arbitrary = (script.inputs.iter().zip(&found.origins))
                .filter(|(_, origin)| **origin == Origin::OpenType)
                .map(|(input, _)| string(&script[input.var].name));
            let report = Object::of(&of_odds(&found, program, false, Wording::Flags));
            Ok(report.raw("arbitrary", array(arbitrary)).to_string())
        })
    }

    pub fn difference(&self, opened: &Draft, is_thorough: bool) -> Result<String, String> {
        let settings = search::settings(is_thorough);
        self.answer(|program| difference::report(&opened.compile()?, program, &settings))
    }
}

impl Draft {
    fn compile(&self) -> Result<Program, Error> {
        Program::compile(&self.name, &self.source, Arc::new(self.fields.files))
    }

    fn answer<T>(&self, ask: impl FnOnce(&Program) -> Result<T, Error>) -> Result<T, String> {
        self.compile().and_then(|program| ask(&program)).map_err(problems::thrown)
    }
}
