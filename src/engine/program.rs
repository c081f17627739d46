//! A script that has been checked, ready to be run from any thread.

use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::budget;
use super::compiled::Compiled;
use super::tier::Tiers;
use super::{Error, ErrorKind, Options, PlanNote, Play, Runner, read_files};
use crate::check::tree::{Mode, Script};
use crate::check::{Checked, Loader, NoFiles, Overrides, check_with};
use crate::data::Data;
use crate::runtime::Fault;
use crate::source::{Diagnostic, FileId, Sources, Span, closest};
use crate::ssa::Flavour;
use crate::types::{Shape, Type, Value};

#[derive(Clone)]
pub struct Program(Arc<Shared>);

struct Shared {
    script: Arc<Script>,
    sources: Sources,
    warnings: Vec<Diagnostic>,
    result_type: Type,
    loader: Arc<dyn Loader + Send + Sync>,
    overrides: Vec<(String, Value)>,
    measure: Option<String>,
    flavours: Mutex<FxHashMap<Flavour, Arc<Compiled>>>,
}

impl Shared {
    fn new(
        script: Script,
        result_type: Type,
        sources: Sources,
        loader: Arc<dyn Loader + Send + Sync>,
    ) -> Self {
        let (warnings, overrides, measure, flavours) = Default::default();
        Self {
            script: Arc::new(script),
            sources,
            warnings,
            result_type,
            loader,
            overrides,
            measure,
            flavours,
        }
    }
}

impl Program {
    pub fn compile(
        name: &str,
        text: &str,
        loader: Arc<dyn Loader + Send + Sync>,
    ) -> Result<Program, Error> {
        Self::with_overrides(name, text, loader, Vec::new(), None)
    }

    fn with_overrides(
        name: &str,
        text: &str,
        loader: Arc<dyn Loader + Send + Sync>,
        overrides: Vec<(String, Value)>,
        measure: Option<String>,
    ) -> Result<Program, Error> {
        let changes = Overrides { params: &overrides, files: &[], measure: measure.as_deref() };
        let checked = read_files(check_with(name, text, &*loader, changes), &*loader, changes);
        Self::of(checked, loader, overrides, measure)
    }

    /// `checked` has read its files through `loader`.
    pub fn of_checked(
        checked: Checked,
        loader: Arc<dyn Loader + Send + Sync>,
    ) -> Result<Program, Error> {
        Self::of(checked, loader, Vec::new(), None)
    }

    fn of(
        checked: Checked,
        loader: Arc<dyn Loader + Send + Sync>,
        overrides: Vec<(String, Value)>,
        measure: Option<String>,
    ) -> Result<Program, Error> {
        let (sources, mut diagnostics) = (checked.sources, checked.diagnostics);
        let Some(script) = checked.script else {
            return Err(Error::new(ErrorKind::Script, diagnostics, sources));
        };
        let Some(result) = &script.result else {
            let end = sources.file(FileId(0)).text.trim_end().len();
            diagnostics.push(
                Diagnostic::error(
                    "missing-result",
                    "this file has no `result`, so it can be used but not run",
                )
                .label(Span::new(FileId(0), end, end), "the file ends here")
                .help("end it with `result EXPR`"),
            );
            return Err(Error::new(ErrorKind::Script, diagnostics, sources));
        };
        let result_type = result.value.ty.clone();
        let shared = Shared::new(script, result_type, sources, loader);
        Ok(Program(Arc::new(Shared { warnings: diagnostics, overrides, measure, ..shared })))
    }

    /// One that runs nothing, and only reads values of a script's types.
    pub(super) fn reader(script: &Script, sources: Sources) -> Program {
        let ty = script.result.as_ref().map_or(Type::Int, |result| result.value.ty.clone());
        Program(Arc::new(Shared::new(budget::hollow(script), ty, sources, Arc::new(NoFiles))))
    }

    /// Checks the script again, with these params overridden besides those that already are.
    pub fn with_params(&self, params: &[(String, Data<'_>)]) -> Result<Program, Error> {
        if params.is_empty() {
            return Ok(self.clone());
        }
        let (script, mut runner) = (self.script(), self.runner(Options::default()));
        let mut overrides = self.0.overrides.clone();
        for (name, data) in params {
            let mut declared = script.params.iter().map(|param| &script[param.var]);
            let param = declared
                .find(|param| param.name == *name)
                .ok_or_else(|| self.unknown_param(name))?;
            // Its bounds may depend on other params, so the checker tests them.
            let shape = Shape::of(&param.ty);
            let value = runner.read_value(name, &shape, data).map_err(|mut error| {
                if error.kind == ErrorKind::Refused {
                    error.kind = ErrorKind::Usage;
                }
                error
            })?;
            overrides.retain(|(earlier, _)| earlier != name);
            overrides.push((name.clone(), value));
        }
        self.again(overrides, self.0.measure.clone())
    }

    /// The same game, whose result is this expression over its own `result`, inputs and params.
    pub fn measuring(&self, expression: &str) -> Result<Program, Error> {
        self.again(self.0.overrides.clone(), Some(expression.into())).map_err(|mut error| {
            error.kind = ErrorKind::Usage;
            error.diagnostics.retain(Diagnostic::is_error);
            error
        })
    }

    pub fn measure(&self) -> Option<&str> {
        self.0.measure.as_deref()
    }

    fn again(
        &self,
        overrides: Vec<(String, Value)>,
        measure: Option<String>,
    ) -> Result<Program, Error> {
        let file = self.sources().file(FileId(0));
        Self::with_overrides(&file.name, &file.text, self.0.loader.clone(), overrides, measure)
    }

    fn unknown_param(&self, name: &str) -> Error {
        let script = self.script();
        let names: Vec<&str> =
            script.params.iter().map(|param| script[param.var].name.as_str()).collect();
        let help = match closest(name, names.iter().copied()) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None if names.is_empty() => "it has no params".into(),
            None => format!("its params are `{}`", names.join("`, `")),
        };
        let unknown =
            Diagnostic::error("unknown-param", format!("the script has no param `{name}`"))
                .help(help);
        Error::new(ErrorKind::Usage, vec![unknown], self.sources().clone())
    }

    /// Whether the two differ at most in their params, or in what they measure.
    pub fn is_version_of(&self, other: &Program) -> bool {
        let [own, others] = [self, other].map(|it| it.sources().file(FileId(0)));
        Arc::ptr_eq(&self.0.loader, &other.0.loader)
            && (&own.name, &own.text) == (&others.name, &others.text)
    }

    pub fn loader(&self) -> &dyn Loader {
        &*self.0.loader
    }

    pub fn script(&self) -> &Script {
        &self.0.script
    }

    pub fn sources(&self) -> &Sources {
        &self.0.sources
    }

    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.warnings
    }

    #[inline]
    pub fn result_type(&self) -> &Type {
        &self.0.result_type
    }

    /// How each query and timeline will run.
    pub fn plans(&self) -> Vec<PlanNote> {
        let compiled = self.compiled(Flavour::default());
        let (plan, reason) = match Tiers::obstacle() {
            None => (
                "machine code",
                "each function is compiled, once a run has taken long enough to repay that".into(),
            ),
            Some(reason) => ("interpreted", reason),
        };
        let span =
            self.script().result.as_ref().map(|result| result.value.span).unwrap_or_default();
        let whole = PlanNote { span, subject: "script".into(), plan, reason };
        compiled.executable.code().plans.iter().cloned().chain([whole]).collect()
    }

    /// Fails if no run with these options could make its first choice.
    pub fn check_playable(&self, options: &Options) -> Result<(), Error> {
        let script = self.script();
        if options.play != Play::Best || !options.moves.0.is_empty() || !script.has_choices() {
            return Ok(());
        }
        self.check_has_no_ask()?;
        if script.goal.is_some() {
            return Ok(());
        }
        let no_goal = Diagnostic::error(
            "missing-goal",
            "this script has `choose` but no goal, so no move is best",
        )
        .help("add `maximize …` or `minimize …`; `odds --play random` and `verify` need no goal");
        Err(Error::new(ErrorKind::Usage, vec![no_goal], self.sources().clone()))
    }

    /// Fails if best play would have to know what a host will answer.
    pub fn check_has_no_ask(&self) -> Result<(), Error> {
        let Some(rule) = self.script().first_rule(Mode::Ask) else { return Ok(()) };
        let rule = &self.script()[rule];
        let message = format!("rule `{}` has `ask`, so no move is best", rule.name);
        let unsolvable = Diagnostic::error("unsolvable-ask", message)
            .label(rule.span, "only the host knows the answer")
            .help("write `choose` for a decision, or `random` for chance; `play`, `odds --play random` and `verify` take an `ask`");
        Err(Error::new(ErrorKind::Usage, vec![unsolvable], self.sources().clone()))
    }

    pub fn runner(&self, options: Options) -> Runner {
        Runner::new(self.clone(), options)
    }

    /// Where compiling would pass these limits, it gives a script with nothing in it, and which limit.
    pub(super) fn compiled_for(&self, options: &Options) -> (Arc<Compiled>, Option<Fault>) {
        let Some(overrun) = budget::overrun(self.script(), &options.limits) else {
            return (self.compiled(options.flavour()), None);
        };
        let script = Arc::new(budget::hollow(self.script()));
        (Arc::new(Compiled::new(script, self.sources().clone(), options.flavour())), Some(overrun))
    }

    fn compiled(&self, flavour: Flavour) -> Arc<Compiled> {
        let mut flavours = self.0.flavours.lock().unwrap_or_else(PoisonError::into_inner);
        let lower =
            || Arc::new(Compiled::new(self.0.script.clone(), self.0.sources.clone(), flavour));
        flavours.entry(flavour).or_insert_with(lower).clone()
    }
}

impl std::fmt::Debug for Program {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.debug_tuple("Program").field(&self.sources().file(FileId(0)).name).finish()
    }
}
