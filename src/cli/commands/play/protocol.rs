//! `play --json`: one line out at each pause, and one move a line in.

use houserules::internals::analysis::explain::{Items, JsonSteps};
use houserules::internals::engine::live::{Stand, Turn};
use houserules::internals::engine::{Error, Shown};

use super::{Session, read_line};
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::json::{self, Object};
use crate::cli::{output, report};

pub fn serve(mut session: Session, mut turn: Turn) -> Outcome {
    loop {
        let steps = steps_to_next_line(&mut session, turn)?;
        output::println(&line(&session)?.raw("steps", json::array(steps)).to_string());
        if session.position.choice().is_none() {
            return Ok(Exit::Done);
        }
        (session.position, turn) = loop {
            let Some(given) = read_line()?.filter(|_| !output::reader_has_left()) else {
                return Ok(Exit::Done);
            };
            match session.table.play_json(&session.position, &given) {
                Ok(moved) => break moved,
                Err(_) if given.is_empty() => {}
                Err(error) => {
                    let error = report::to_json(error.first(), &error.sources);
                    output::println(&Object::new().raw("error", error).to_string());
                }
            }
        };
    }
}

/// Those of a turn, and of the bot's moves after it. Each pause is saved before anyone hears of it.
fn steps_to_next_line(session: &mut Session, mut turn: Turn) -> Result<Vec<Object>, Failure> {
    let program = session.program().clone();
    let (mut writer, mut steps) = (JsonSteps::new(&program), Vec::new());
    loop {
        session.save()?;
        session.trace(&turn, Items::Whole, &mut |entry| steps.extend(writer.step(&entry)))?;
        if !session.is_bots_move() {
            return Ok(steps);
        }
        (session.position, turn) =
            session.table.play_nth(&session.position, session.best_move()?)?;
    }
}

fn line(session: &Session) -> Result<Object, Error> {
    let (program, script) = (session.program(), session.program().script());
    let written = |it: &Shown| json::safe(script.types.to_json(&it.value, &it.ty));
    let (choice, answers) = match &session.position.stand {
        Stand::Paused { choice, answers, .. } => (choice, answers),
        Stand::Over(result) => {
            let result = Shown { value: result.clone(), ty: program.result_type().clone() };
            return Ok(Object::new().raw("result", written(&result)));
        }
    };
    let line = (Object::new().text("rule", &script[choice.rule].name))
        .nullable("player", choice.player.as_ref().map(written));
    let line = match &choice.asked {
        Some(shape) => line.text("type", &script.types.shape_name(shape)),
        None => {
            let moves = answers.iter().map(|&it| json::safe(choice.to_json(program, it)));
            line.raw("moves", json::array(moves))
        }
    };
    Ok(line.nullable("view", session.view(None)?.as_ref().map(written)))
}
