//! What `odds` and `tune` share: the flags that say what is measured, and values to try in turn.

use std::path::PathBuf;

use houserules::internals::analysis::balance::{Axis, MOST_POINTS, Steps, Values};
use houserules::internals::analysis::odds::Odds;
use houserules::internals::engine::{Error, ErrorKind, Play, Program, Runner};
use houserules::internals::number::Number;
use houserules::internals::syntax::words::normalize;
use houserules::internals::types::Type;

use super::csv::SheetFlags;
use super::failure::Failure;
use super::flags::{MoveFlags, RunFlags, setting};
use super::inputs::{InputArgs, Inputs};
use super::search::{SearchFlags, Session};
use super::{report, script};

#[derive(clap::Args)]
pub struct BalanceArgs {
    /// The script
    pub file: PathBuf,

    /// Measure this in place of the result, like 'result.winner == "Ara"'. It may read inputs and params
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    of: Option<String>,

    /// Draw the answer in this file
    #[arg(long, value_name = "FILE")]
    pub svg: Option<PathBuf>,

    #[command(flatten)]
    pub sheet: SheetFlags,

    /// How moves are made: the best, or each as likely as any other
    #[arg(long, value_enum, default_value_t)]
    play: PlayName,

    #[command(flatten)]
    search: SearchFlags,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    pub inputs: InputArgs,

    #[command(flatten)]
    flags: RunFlags,
}

#[derive(Clone, Copy, Default, PartialEq, clap::ValueEnum)]
enum PlayName {
    #[default]
    Best,
    Random,
}

impl BalanceArgs {
    pub fn load(&self) -> Result<Program, Failure> {
        let program = self.flags.load(&self.file)?;
        let Some(measure) = &self.of else { return Ok(program) };
        let measured = program.measuring(measure)?;
        let mut warnings = measured.warnings().to_vec();
        warnings.retain(|new| program.warnings().iter().all(|old| old.message != new.message));
        report::emit(&warnings, measured.sources());
        Ok(measured)
    }

    pub fn session(&self, program: &Program) -> Session {
        let mut session = Session::start(&self.search, &self.flags, &[program]);
        session.settings.options.moves = self.moves.moves();
        session.settings.options.play =
            if self.play == PlayName::Random { Play::Random } else { Play::Best };
        session
    }

    /// For a picture's title.
    pub fn name(&self) -> String {
        self.file.file_name().unwrap_or_default().to_string_lossy().into()
    }
}

/// Sets the inputs that were given on the command line, and prints the warnings about them once.
pub fn given(inputs: &Inputs) -> impl Fn(&mut Runner) -> Result<Vec<bool>, Error> + Sync {
    let warned = std::sync::Once::new();
    move |runner| {
        inputs.set(runner)?;
        let (warnings, sources) = runner.take_warnings();
        warned.call_once(|| report::emit(&warnings, &sources));
        Ok((0..runner.program().script().inputs.len())
            .map(|index| inputs.is_given(index))
            .collect())
    }
}

/// The script was sound as it stood, so only the values that were tried can break it.
pub fn failure(error: Error) -> Failure {
    if error.kind == ErrorKind::Script { script::blame_settings(error) } else { error.into() }
}

/// A name and its values, as they were typed.
#[derive(Clone)]
pub struct Varied {
    name: String,
    words: Vec<String>,
}

/// A comma inside brackets or quotes belongs to its value.
pub fn varied(word: &str) -> Result<Varied, String> {
    let wrong = || {
        "write a name, `=` and its values, like `crit=1.5,2,3`, `armor=0..4` or `dodge=0.1..0.5/0.1`".to_owned()
    };
    let (name, list) = setting(word).map_err(|_| wrong())?;
    let (mut depth, mut is_quoted, mut is_escaped) = (0, false, false);
    let parts = list.split(|character| {
        match character {
            _ if std::mem::take(&mut is_escaped) => {}
            '\\' => is_escaped = is_quoted,
            '"' if depth > 0 => is_quoted = !is_quoted,
            '[' | '{' if !is_quoted => depth += 1,
            ']' | '}' if !is_quoted => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0
    });
    let words: Vec<String> = parts.map(|value| value.trim().to_owned()).collect();
    if words.iter().any(String::is_empty) {
        Err(wrong())
    } else {
        Ok(Varied { name: normalize(&name), words })
    }
}

impl Varied {
    /// `fine_step` gives a range of `Number`s that has no step one for its span.
    pub fn axis(
        &self,
        program: &Program,
        fine_step: impl Fn(Number) -> Number,
    ) -> Result<Axis, Failure> {
        let (name, ty) = (self.name.clone(), Axis::type_of(program, &self.name)?.present());
        let usual = |span| if *ty == Type::Number { fine_step(span) } else { Number::ONE };
        let mut values = Vec::new();
        for word in &self.words {
            let range =
                Steps::parse(word, usual).filter(|_| matches!(ty, Type::Int | Type::Number));
            let words = match range.transpose().map_err(|why| Failure::usage("bad-range", why))? {
                Some(steps) if self.words.len() == 1 => {
                    return Ok(Axis { name, values: Values::Stepped(steps) });
                }
                Some(steps) if values.len().saturating_add(steps.count) > MOST_POINTS => {
                    return Err(Failure::usage(
                        "bad-range",
                        format!("`{word}` has too many values"),
                    ));
                }
                Some(steps) => (0..steps.count).map(|index| steps.word(index)).collect(),
                None => vec![word.clone()],
            };
            for word in words {
                let value = script::param_value(program, &name, &word)?;
                values.push((word, value));
            }
        }
        Ok(Axis { name, values: Values::Listed(values) })
    }
}

pub fn warn_of_draws(program: &Program, odds: &Odds) {
    report::emit(&odds.doubts(program), program.sources());
}
