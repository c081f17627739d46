//! A live game. `lib/game.ts` is its public face.

use houserules::{Error, Game, Json};
use wasm_bindgen::prelude::*;

use crate::native::{Input, Native, array, object};
use crate::{failure, step, value};

#[wasm_bindgen]
pub struct Live(Game);

impl From<Game> for Live {
    fn from(game: Game) -> Self {
        Self(game)
    }
}

#[wasm_bindgen]
impl Live {
    pub fn rule(&self) -> Option<String> {
        self.0.rule().map(str::to_owned)
    }

    pub fn asks(&self) -> Option<String> {
        self.0.asks()
    }

    pub fn player(&self) -> Result<JsValue, JsValue> {
        or_undefined(self.0.player())
    }

    pub fn moves(&self) -> Result<JsValue, JsValue> {
        let moves = self.0.moves().map_err(failure)?;
        Ok(array(moves.into_iter().map(|Native(it)| it)))
    }

    pub fn view(&self, player: Option<String>) -> Result<JsValue, JsValue> {
        self.0.view(Input::from(player)).map(|Native(view)| view).map_err(failure)
    }

    pub fn play(&mut self, json: String) -> Result<(), JsValue> {
        self.0.play(Json(json)).map(drop).map_err(failure)
    }

    /// The steps, and whether the last are missing.
    pub fn steps(&self) -> JsValue {
        let steps = self.0.steps();
        array([array(steps.iter().map(step)), steps.truncated().into()])
    }

    pub fn is_over(&self) -> bool {
        self.0.is_over()
    }

    pub fn result(&self) -> Result<JsValue, JsValue> {
        or_undefined(self.0.result())
    }

    pub fn save(&self) -> Result<String, JsValue> {
        self.0.save().map_err(failure)
    }

    pub fn copy(&self) -> Live {
        Self(self.0.clone())
    }

    pub fn advice(&self) -> Result<JsValue, JsValue> {
        Ok(array(self.0.advice().map_err(failure)?.iter().map(|it| {
            object([("move", value(Some(&it.choice))), ("value", value(it.value.as_ref()))])
        })))
    }
}

fn or_undefined(found: Result<Option<Native>, Error>) -> Result<JsValue, JsValue> {
    Ok(found.map_err(failure)?.map_or(JsValue::UNDEFINED, |Native(it)| it))
}
