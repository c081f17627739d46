//! `play --json`: one line out at each pause, and one move a line in.

use houserules::{Error, Json, Problem, Steps, Wording};
use serde::Serialize;

use super::{Session, read_line, unless_nobodys};
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::output;
use crate::text::json::Raw;

#[derive(Serialize)]
#[serde(untagged)]
enum Line<'a> {
    Pause {
        rule: &'a str,
        player: Option<Raw>,
        #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
        asks: Option<String>,
        #[serde(skip_serializing_if = "Option::is_none")]
        moves: Option<Vec<Raw>>,
        view: Option<Raw>,
        steps: Raw,
    },
    End {
        result: Option<Raw>,
        steps: Raw,
    },
    BadMove {
        error: &'a Problem,
    },
}

pub fn serve(mut session: Session) -> Outcome {
    loop {
        let steps = steps_to_next_line(&mut session)?;
        output::print_json(&line(&session, steps)?);
        if session.game.is_over() {
            return Ok(Exit::Done);
        }
        loop {
            let Some(given) = read_line()?.filter(|_| !output::reader_has_left()) else {
                return Ok(Exit::Done);
            };
            if given.is_empty() {
                continue;
            }
            let Err(error) = session.game.play(Json(given)) else { break };
            output::print_json(&Line::BadMove {
                error: &error.worded(Wording::Flags).problems()[0],
            });
        }
    }
}

/// Those of a turn, and of the bot's moves after it. Each pause is saved before anyone hears of it.
fn steps_to_next_line(session: &mut Session) -> Result<Json, Failure> {
    let mut turns = vec![session.game.steps()];
    loop {
        session.save()?;
        let Some(best) = session.bots_move()? else { return Ok(Steps::json(&turns)?) };
        turns.push(session.game.play_nth(best)?);
    }
}

fn line<'a>(session: &'a Session, steps: Json) -> Result<Line<'a>, Error> {
    let (game, raw) = (&session.game, |Json(json)| Raw(json));
    let Some(rule) = game.rule() else {
        return Ok(Line::End { result: game.result()?.map(raw), steps: raw(steps) });
    };
    let (asks, moves) = (game.asks(), game.moves()?.into_iter().map(raw));
    Ok(Line::Pause {
        rule,
        player: session.player().map(raw),
        moves: asks.is_none().then(|| moves.collect()),
        asks,
        view: unless_nobodys(game.view(()))?.map(raw),
        steps: raw(steps),
    })
}
