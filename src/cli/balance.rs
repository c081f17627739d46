//! What `odds` and `tune` share: the flags that say what is measured, and values to try in turn.

use std::path::PathBuf;

use houserules::{Error, ErrorKind, Rules, Source};

use super::csv::SheetFlags;
use super::failure::Failure;
use super::flags::{MoveFlags, RunFlags, setting};
use super::inputs::InputArgs;
use super::script;
use super::search::{SearchFlags, Session};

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
    pub fn load(&self) -> Result<Rules, Failure> {
        self.flags.load(&self.file)
    }

    pub fn session(&self, rules: &Rules) -> Session {
        let mut study = self.flags.study(rules, &self.moves);
        study.every_move(self.play == PlayName::Random).chart(self.svg.is_some());
        self.of.as_ref().map(|measure| study.of(measure));
        Session::start(&self.search, study)
    }
}

/// The script was sound as it stood, so only the values that were tried can break it.
pub fn failure(error: Error) -> Failure {
    if error.kind() == ErrorKind::Script { script::blame_settings(error) } else { error.into() }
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
    if words.iter().any(String::is_empty) { Err(wrong()) } else { Ok(Varied { name, words }) }
}

impl Varied {
    pub fn read(&self, rules: &Rules) -> Result<(String, Vec<Source>), Failure> {
        let values = self.words.iter().map(|word| script::param_value(rules, &self.name, word));
        Ok((self.name.clone(), values.collect::<Result<_, _>>()?))
    }
}
