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

use houserules::report::Odds;
use houserules::scripts::{self, Checked};
use houserules::{Error, Rules, Runner};
use serde::Serialize;
use wasm_bindgen::prelude::*;

use files::Files;
use inputs::Fields;
use play::Match;
use problems::{Main, to_json};

/// In bytes. Several workers run at once, perhaps on a phone.
const MAX_MEMORY: u64 = 256 << 20;

fn runner(rules: &Rules, steps: u64) -> Runner {
    let mut runner = rules.runner();
    runner.max_steps(steps).max_memory(MAX_MEMORY);
    runner
}

/// Gives nothing for a script that cannot be parsed.
#[wasm_bindgen]
pub fn format(source: &str) -> Option<String> {
    scripts::format("", source).ok()
}

/// A script in the editor, with what has been typed into its inputs.
#[wasm_bindgen]
pub struct Draft {
    main: Main,
    source: String,
    fields: Fields,
}

#[wasm_bindgen]
impl Draft {
    /// The worker knows its other files by the number `shelf`.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, source: String, shelf: u32) -> Draft {
        Draft {
            main: Main(name),
            source,
            fields: Fields { files: Files(shelf), ..Fields::default() },
        }
    }

    pub fn set_input(&mut self, name: String, text: String) {
        self.fields.texts.insert(name, text);
    }

    pub fn outline(&self) -> String {
        to_json(&outline::outline(self.check(), &self.main))
    }

    pub fn read_inputs(&self) -> Result<String, String> {
        self.answer(|rules| Ok(self.fields.problems(rules, &self.main)))
    }

    pub fn run(&self, seed: u64, steps: u64) -> Result<String, String> {
        self.answer(|rules| {
            let run = |inputs| runner(rules, steps).seed(seed).run(&inputs);
            Ok(self.main.ending(self.fields.read(rules).and_then(run)))
        })
    }

    /// With the rows from the one numbered `first`.
    pub fn trace(&self, seed: u64, first: usize) -> Result<String, String> {
        self.answer(|rules| trace::trace(rules, &self.fields.read(rules)?, seed, first, &self.main))
    }

    pub fn start(&self, seed: u64) -> Result<Match, String> {
        let start =
            |rules| Match::start(&rules, &self.fields.read(&rules)?, seed, self.main.clone());
        self.check().rules.and_then(start).map_err(|error| self.main.thrown(&error))
    }

    pub fn tests(&self) -> Result<String, String> {
        self.answer(|rules| Ok(testing::run_all(rules, &self.main)))
    }

    /// What `odds --json` prints, and the inputs that are `arbitrary`, as their types give no odds.
    /// With `keeps_inputs`, only chance varies.
    pub fn odds(&self, keeps_inputs: bool, is_thorough: bool) -> Result<String, String> {
        #[derive(Serialize)]
        struct Answer {
            arbitrary: Vec<String>,
            #[serde(flatten)]
            odds: Odds,
        }
        self.answer(|rules| {
            let study = search::search(rules, is_thorough);
            let odds =
                if keeps_inputs { study.odds(&self.fields.read(rules)?) } else { study.odds(()) }?;
            Ok(Answer { arbitrary: odds.arbitrary.clone(), odds })
        })
    }

    pub fn difference(&self, opened: &Draft, is_thorough: bool) -> Result<String, String> {
        self.answer(|rules| {
            difference::report(&opened.check().rules?, rules, is_thorough, &self.main)
        })
    }
}

impl Draft {
    fn check(&self) -> Checked {
        scripts::check(&self.main.0, &self.source, Arc::new(self.fields.files))
    }

    fn answer<T: Serialize>(
        &self,
        ask: impl FnOnce(&Rules) -> Result<T, Error>,
    ) -> Result<String, String> {
        self.main.reply(self.check().rules.and_then(|rules| ask(&rules)))
    }
}
