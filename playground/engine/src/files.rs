//! A game's other files, which the worker keeps.

use houserules::scripts::Loader;
use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    /// The worker defines it. It gives the file's name and text, or nothing.
    #[wasm_bindgen(js_name = findFile)]
    fn find_file(shelf: u32, from: &str, path: &str) -> Vec<String>;
}

/// The number under which the worker knows them.
#[derive(Clone, Copy, Default)]
pub struct Files(pub u32);

impl Loader for Files {
    fn load(&self, from: &str, path: &str) -> Result<(String, String), String> {
        match <[String; 2]>::try_from(find_file(self.0, from, path)) {
            Ok([name, text]) => Ok((name, text)),
            Err(_) => Err("it is not among this game's files".into()),
        }
    }
}
