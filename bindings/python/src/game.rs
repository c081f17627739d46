//! A live game. Its classes are public as they are, since a wrapper would cost more than a move does.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use houserules::Error;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyIterator, PyList, PyString};

use crate::moves::KnownMoves;
use crate::native::Native;
use crate::{interruptibly, raise, step, value};

/// What the games of one script share.
pub struct Shared {
    /// Set while Ctrl-C is ending a search for advice.
    pub cancel: Arc<AtomicBool>,
    pub plain: Py<PyAny>,
    pub moves: Arc<KnownMoves>,
}

/// A live game, paused at a `choose` or `ask`, or over. A call that raises leaves it as it was.
#[pyclass(module = "houserules")]
pub struct Game {
    game: houserules::Game,
    shared: Arc<Shared>,
}

/// What fired between two pauses: a sequence of `Step`s, which are worked out when first read.
#[pyclass(frozen, sequence, module = "houserules")]
pub struct Steps {
    steps: houserules::Steps,
    list: PyOnceLock<Py<PyList>>,
}

impl Game {
    pub fn new(game: houserules::Game, shared: Shared) -> Self {
        Self { game, shared: Arc::new(shared) }
    }
}

/// Does the work again if Ctrl-C, meant for another thread's advice, ended it.
pub fn undisturbed<T>(mut work: impl FnMut() -> Result<T, Error>) -> Result<T, Error> {
    loop {
        match work() {
            Err(error) if error.code() == "cancelled" => std::thread::yield_now(),
            outcome => return outcome,
        }
    }
}

/// Keeps the GIL, as giving it up and taking it back costs a good part of a usual move.
fn briefly<T: Send>(
    py: Python<'_>,
    mut work: impl FnMut() -> Result<T, Error> + Send,
) -> Result<T, Error> {
    match work() {
        // The thread that will clear the flag needs the GIL first.
        Err(error) if error.code() == "cancelled" => py.detach(|| undisturbed(work)),
        outcome => outcome,
    }
}

#[pymethods]
impl Game {
    /// The rule that waits for a move, unless the game is over.
    #[getter]
    fn rule(&self) -> Option<&str> {
        self.game.rule()
    }

    /// Whose move it is, if the rule has a `by`.
    #[getter]
    fn player(&self, py: Python<'_>) -> PyResult<Option<Native>> {
        self.game.player().map_err(|error| raise(py, &error))
    }

    /// The legal moves of a `choose`, each a `Move`. An `ask` lists none.
    #[getter]
    fn moves<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyList>> {
        self.shared.moves.list(py, &self.game)
    }

    /// The type that an `ask` waits for, as a script writes it, like `0..`.
    #[getter]
    fn asks(&self) -> Option<String> {
        self.game.asks()
    }

    /// What fired on the way to this pause: since the last move, or since the start.
    #[getter]
    fn steps(&self) -> Steps {
        self.game.steps().into()
    }

    #[getter]
    fn over(&self) -> bool {
        self.game.is_over()
    }

    /// The script's result, once the game is over.
    #[getter]
    fn result(&self, py: Python<'_>) -> PyResult<Option<Native>> {
        self.game.result().map_err(|error| raise(py, &error))
    }

    /// What the script's `view` shows to a player, by default the one whose move it is.
    ///
    /// Without a `view` it is every `state` in scope, by name.
    #[pyo3(signature = (player = None))]
    fn view(&self, py: Python<'_>, player: Option<&Bound<'_, PyAny>>) -> PyResult<Native> {
        let player =
            player.map(|it| Native::from_python(it, self.shared.plain.bind(py))).transpose()?;
        let view = || match &player {
            Some(player) => self.game.view(player),
            None => self.game.view(()),
        };
        py.detach(|| undisturbed(view)).map_err(|error| raise(py, &error))
    }

    /// Makes a move, runs to the next pause, and gives what fired.
    ///
    /// Where a move has one name, its bare value will do. If it is not legal, the `RefusedError`
    /// names the clause that is false.
    #[pyo3(signature = (choice, /))]
    fn play(&mut self, choice: &Bound<'_, PyAny>) -> PyResult<Steps> {
        let (py, game) = (choice.py(), &mut self.game);
        let steps = match self.shared.moves.index_of(game, choice) {
            Some(index) => briefly(py, || game.play_nth(index)),
            None => {
                let choice = Native::from_python(choice, self.shared.plain.bind(py))?;
                briefly(py, || game.play(&choice))
            }
        };
        steps.map(Steps::from).map_err(|error| raise(py, &error))
    }

    /// The game as JSON text, for `Rules.resume` in any host and any later release.
    fn save(&self, py: Python<'_>) -> PyResult<String> {
        py.detach(|| undisturbed(|| self.game.save())).map_err(|error| raise(py, &error))
    }

    /// A game that goes its own way from here. It is cheap, so it serves for undo or for a search.
    fn copy(&self) -> Self {
        Self { game: self.game.clone(), shared: self.shared.clone() }
    }

    /// Each legal move with its value, as `Advice`, the mover's best first.
    ///
    /// The script must have a goal and no `ask`. What has been solved is kept with the rules, so only
    /// the first call is slow.
    fn advice<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let cancel = &self.shared.cancel;
        let found = py.detach(|| interruptibly(cancel, || self.game.advice()));
        let found = found.inspect_err(|_| cancel.store(false, Ordering::Relaxed))?;
        let class = py.import("houserules._steps")?.getattr("Advice")?;
        (found.map_err(|error| raise(py, &error))?.iter())
            .map(|it| class.call1((value(Some(&it.choice)), value(it.value.as_ref()))))
            .collect()
    }

    fn __copy__(&self) -> Self {
        self.copy()
    }

    fn __deepcopy__(&self, _memo: &Bound<'_, PyAny>) -> Self {
        self.copy()
    }

    fn __repr__(&self) -> String {
        self.game.rule().map_or("<Game, over>".into(), |rule| format!("<Game at {rule}>"))
    }
}

impl From<houserules::Steps> for Steps {
    fn from(steps: houserules::Steps) -> Self {
        Self { steps, list: PyOnceLock::new() }
    }
}

impl Steps {
    fn list<'py>(&self, py: Python<'py>) -> PyResult<&Bound<'py, PyList>> {
        let make = || {
            let convert = py.import("houserules._steps")?.getattr("step")?;
            let steps = self.steps.iter().map(|it| convert.call1((step(it),)));
            PyList::new(py, steps.collect::<PyResult<Vec<_>>>()?).map(Bound::unbind)
        };
        Ok(self.list.get_or_try_init(py, make)?.bind(py))
    }
}

#[pymethods]
impl Steps {
    /// Whether there were too many to keep, so that the last are missing.
    #[getter]
    fn truncated(&self) -> bool {
        self.steps.truncated()
    }

    fn __len__(&self) -> usize {
        self.steps.len()
    }

    fn __getitem__<'py>(&self, index: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        self.list(index.py())?.as_any().get_item(index)
    }

    fn __iter__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyIterator>> {
        self.list(py)?.try_iter()
    }

    fn index(&self, step: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.list(step.py())?.index(step)
    }

    fn count(&self, step: &Bound<'_, PyAny>) -> PyResult<usize> {
        self.list(step.py())?.as_sequence().count(step)
    }

    fn __eq__(&self, other: &Bound<'_, PyAny>) -> PyResult<bool> {
        self.list(other.py())?.eq(other)
    }

    fn __repr__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyString>> {
        self.list(py)?.repr()
    }
}
