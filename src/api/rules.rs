//! A compiled script.

use std::collections::BTreeMap;
use std::fmt::{self, Display};
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::files::Files;
use super::game::Tables;
use super::{Error, ErrorKind, Explanation, Game, Input, Problem, Runner, Source, json};
use crate::check::NoFiles;
use crate::data::{Data, Document, Refusal};
use crate::engine::{self, Options, Program};
use crate::syntax::words::normalize;
use crate::types::Value;

/// What errors call a script that came from no file.
const UNNAMED: &str = "script.rules";

/// A compiled script. It is `Send + Sync`, and a clone shares the code.
///
/// ```
/// let rules = houserules::Rules::compile("input dice: [1..6]\nresult sum(dice)")?;
/// assert_eq!(rules.run::<i64>([3, 4])?, 7);
/// assert_eq!(rules.run::<i64>("3 4 6")?, 13);
/// # Ok::<(), houserules::Error>(())
/// ```
#[derive(Clone)]
pub struct Rules {
    pub(super) program: Program,
    pub(super) tables: Tables,
    /// The params that were set by `with_sources`, each as its word.
    pub(super) words: Arc<BTreeMap<String, String>>,
    /// About the files of those params.
    doubts: Arc<[Problem]>,
}

impl Rules {
    pub(super) fn new(program: Program) -> Self {
        let (tables, words, doubts) = Default::default();
        Self { program, tables, words, doubts }
    }

    /// Compiles a script that stands alone: a `use` in it is an error.
    pub fn compile(source: &str) -> Result<Rules, Error> {
        let program = Program::compile(UNNAMED, source, Arc::new(NoFiles));
        program.map(Rules::new).map_err(Error::from_engine)
    }

    /// Compiles the script at `path`. It and each file that it uses come from `read`, which is asked
    /// once for each and is the script's only way to anything outside itself.
    ///
    /// A used file's path is joined to the folder of its user, with `.` and `..` worked out. It may
    /// lead anywhere, so for a stranger's script let `read` give only what is meant to be shared.
    ///
    /// ```
    /// let rules = houserules::Rules::load("rules/dart.rules", |path| std::fs::read_to_string(path))?;
    /// assert_eq!(rules.run::<i64>("1D2S#10S")?, 9);
    /// # Ok::<(), houserules::Error>(())
    /// ```
    pub fn load<E: Display>(
        path: impl AsRef<Path>,
        mut read: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<Rules, Error> {
        let path = path.as_ref();
        let unreadable = |reason: &dyn Display| {
            let message = format!("cannot read `{}`: {reason}", path.display());
            Error::new(ErrorKind::Usage, "unreadable-file", message)
        };
        let path = path.to_str().ok_or_else(|| unreadable(&"its path is not Unicode"))?;
        let source = read(path).map_err(|reason| unreadable(&reason))?;
        let files = Files::used_by(path, &source, read);
        let program = Program::compile(path, &source, Arc::new(files));
        program.map(Rules::new).map_err(Error::from_engine)
    }

    /// The same script with other values for some params, given as a struct or map by name.
    /// Params set by an earlier call keep their values. The script is compiled again.
    pub fn with_params(&self, params: impl Serialize) -> Result<Rules, Error> {
        let read = self.program.runner(Options::default()).read_host_params(&params);
        let (values, unread) = read.map_err(|mut error| {
            if error.kind == engine::ErrorKind::Refused && error.first().code != "unreadable-value"
            {
                error.kind = engine::ErrorKind::Usage;
            }
            Error::from_engine(error)
        })?;
        let mut data: Vec<_> =
            values.iter().map(|(name, it)| (name.clone(), Data::Value(it))).collect();
        // The program words the error for this one.
        data.extend(unread.unknown_param.map(|name| (name, Data::Value(&Value::None))));
        if let Some(text) = &unread.json {
            let members = json::members(text).ok_or_else(|| {
                let refusal = Refusal::params_by_name();
                Error::new(ErrorKind::Usage, refusal.code, refusal.message)
            })?;
            data.extend(members.into_iter().map(|(name, json)| (name.into(), Data::Json(json))));
        }
        self.program.with_params(&data).map(Rules::new).map_err(Error::from_engine)
    }

    /// Like [`with_params`](Self::with_params), from words and files. Of two values for one param,
    /// the later wins.
    pub fn with_sources(&self, params: Vec<(String, Source)>) -> Result<Rules, Error> {
        let (mut words, mut doubts) = (BTreeMap::clone(&self.words), self.doubts.to_vec());
        let mut documents: Vec<(String, Document)> = Vec::new();
        for (name, source) in params {
            let name = normalize(&name);
            documents.retain(|(earlier, _)| *earlier != name);
            let (word, document) = open_param(&self.program, &name, source, &mut doubts)?;
            words.insert(name.clone(), word);
            documents.push((name, document));
        }
        let documents = Vec::from_iter(documents.iter().map(|(name, it)| (&**name, it)));
        match self.program.with_documents(&documents) {
            Ok(program) => {
                Ok(Self { words: words.into(), doubts: doubts.into(), ..Self::new(program) })
            }
            Err(error) => Err(Error::from_engine(error).after(doubts)),
        }
    }

    /// One run with seed 0 and the default limits: see [`Runner::run`]. In a loop, keep a runner.
    pub fn run<T: DeserializeOwned>(&self, input: impl Input) -> Result<T, Error> {
        self.runner().run(input)
    }

    /// One run with seed 0 and the default limits: see [`Runner::explain`].
    pub fn explain(&self, input: impl Input) -> Result<Explanation, Error> {
        self.runner().explain(input)
    }

    /// Starts a live game with seed 0 and the default limits: see [`Runner::start`].
    pub fn start(&self, input: impl Input) -> Result<Game, Error> {
        self.runner().start(input)
    }

    /// Goes on from a save with the default limits: see [`Runner::resume`].
    pub fn resume(&self, save: &str) -> Result<Game, Error> {
        self.runner().resume(save)
    }

    /// A runner, which takes a seed and limits and keeps its memory from run to run.
    pub fn runner(&self) -> Runner {
        Runner::new(self.clone())
    }

    /// What is doubtful in the script, though it compiles.
    pub fn warnings(&self) -> Vec<Problem> {
        [&self.doubts[..], &Problem::all(self.program.warnings(), self.program.sources())].concat()
    }

    /// The path and text of the script, and then of each file that it uses: what to watch for
    /// edits, or to send where the script is to be loaded again.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.program.sources().files().map(|(_, file)| (file.name.as_str(), file.text.as_str()))
    }
}

impl fmt::Debug for Rules {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.files().next().map_or(UNNAMED, |(path, _)| path);
        out.debug_struct("Rules").field("path", &path).finish_non_exhaustive()
    }
}

/// Gives what to call it too. A name that is no param's is left for its reader to refuse.
pub(super) fn open_param(
    program: &Program,
    name: &str,
    source: Source,
    doubts: &mut Vec<Problem>,
) -> Result<(String, Document), Error> {
    let script = program.script();
    let vars = script.params.iter().map(|it| it.var).chain(script.inputs.iter().map(|it| it.var));
    match (source, vars.map(|var| &script[var]).find(|var| var.name == name)) {
        (Source::Word(word), _) => Ok((word.clone(), Document::word(word))),
        (Source::File(_), None) => Ok((String::new(), Document::word(""))),
        (Source::File(file), Some(var)) => {
            let (word, mut warnings) = (format!("@{}", file.name), Vec::new());
            let opened = program.open(file, var, &mut warnings);
            doubts.extend(Problem::all(&warnings, program.sources()));
            opened.map(|document| (word, document)).map_err(|mut error| {
                error.kind = engine::ErrorKind::Usage;
                Error::from_engine(error).after(std::mem::take(doubts))
            })
        }
    }
}
