//! What the playground needs beyond the JavaScript binding. Nothing here is public or stable.
//!
//! Answers leave as JSON, in the shapes that `src/protocol.ts` declares.

mod difference;
mod inputs;
mod odds;
mod outline;
mod problems;
mod search;
mod testing;
mod trace;

// Linked in, so that the page ships one module and one copy of the engine.
extern crate houserules_js as _;

use std::collections::BTreeMap;
use std::sync::Arc;

use houserules::internals::check::Loader;
use houserules::internals::engine::{Error, Limits, Options, Program};
use houserules::internals::syntax;
use wasm_bindgen::prelude::*;

use inputs::Fields;

/// In bytes. Several workers run at once, perhaps on a phone.
const MAX_MEMORY: u64 = 256 << 20;

fn options(steps: u64) -> Options {
    Options { limits: Limits { steps, memory: MAX_MEMORY }, ..Options::default() }
}

#[wasm_bindgen]
pub fn max_memory() -> u64 {
    MAX_MEMORY
}

/// Gives nothing for a script that cannot be parsed.
#[wasm_bindgen]
pub fn format(source: &str) -> Option<String> {
    syntax::format(source).ok()
}

struct Library(BTreeMap<String, String>);

impl Loader for Library {
    fn load(&self, _from: &str, path: &str) -> Result<(String, String), String> {
        let found = self.0.get_key_value(path.trim_start_matches("./"));
        let (name, text) = found.ok_or("the playground has only the files of the rule library")?;
        Ok((name.clone(), text.clone()))
    }
}

/// A script in the editor, with what has been typed into its inputs.
#[wasm_bindgen]
pub struct Draft {
    name: String,
    source: String,
    library: Arc<Library>,
    fields: Fields,
}

#[wasm_bindgen]
impl Draft {
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, source: String, paths: Vec<String>, texts: Vec<String>) -> Draft {
        let library = Arc::new(Library(paths.into_iter().zip(texts).collect()));
        Draft { name, source, library, fields: Fields::default() }
    }

    pub fn set_input(&mut self, name: String, text: String) {
        self.fields.0.insert(name, text);
    }

    pub fn outline(&self) -> String {
        outline::outline(&self.name, &self.source, self.library.clone())
    }

    pub fn read_inputs(&self) -> Result<String, String> {
        self.answer(|program| Ok(self.fields.report(program)))
    }

    pub fn trace(&self, seed: u64) -> Result<String, String> {
        self.answer(|program| trace::trace(program, &self.fields, seed))
    }

    pub fn tests(&self) -> Result<String, String> {
        self.answer(|program| Ok(testing::run_all(program)))
    }

    /// With `keeps_inputs`, only chance varies.
    pub fn odds(&self, keeps_inputs: bool, is_thorough: bool) -> Result<String, String> {
        let fields = keeps_inputs.then_some(&self.fields);
        self.answer(|program| odds::report(program, fields, &search::settings(is_thorough)))
    }

    pub fn difference(&self, opened: &Draft, is_thorough: bool) -> Result<String, String> {
        let settings = search::settings(is_thorough);
        self.answer(|program| difference::report(&opened.compile()?, program, &settings))
    }
}

impl Draft {
    fn compile(&self) -> Result<Program, Error> {
        Program::compile(&self.name, &self.source, self.library.clone())
    }

    /// An error is one problem, as JSON.
    fn answer(
        &self,
        ask: impl FnOnce(&Program) -> Result<String, Error>,
    ) -> Result<String, String> {
        let answer = self.compile().and_then(|program| ask(&program));
        answer.map_err(|error| problems::of_error(&error).to_string())
    }
}
