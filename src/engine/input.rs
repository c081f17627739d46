//! Gives a runner its inputs.

use super::execution::Completer;
use super::given::Given;
use super::{Error, ErrorKind, Runner};
use crate::data::{Data, ReaderId, Readers, Refusal, Scratch};
use crate::runtime::Word;
use crate::source::{Diagnostic, Sources};
use crate::types::{Shape, Type, Value};

pub struct Inputs {
    pub given: Given,
    scratch: Scratch,
    words: Vec<Word>,
    warnings: Option<(Vec<Diagnostic>, Sources)>,
}

impl Inputs {
    pub fn new(count: usize) -> Self {
        Self {
            given: Given::none_of(count),
            scratch: Scratch::default(),
            words: Vec::new(),
            warnings: None,
        }
    }

    #[inline]
    pub fn clear(&mut self) {
        self.given.forget();
        if self.warnings.is_some() {
            self.warnings = None;
        }
    }
}

type Read = fn(
    &Readers,
    ReaderId,
    &Data,
    &mut dyn crate::data::Builder,
    &mut Scratch,
    &mut Vec<Word>,
) -> Result<(), Box<Refusal>>;

impl Runner {
    #[inline]
    pub(super) fn ready(&self) -> Result<(), Error> {
        self.broken.as_ref().map_or(Ok(()), |error| Err(error.clone()))
    }

    pub fn set_input(&mut self, index: usize, data: &Data<'_>) -> Result<(), Error> {
        self.read(Readers::read, None, self.compiled.input_readers[index], data, &|runner| {
            let script = &runner.compiled.script;
            script[script.inputs[index].var].name.clone()
        })?;
        let home = self.compiled.executable.code().inputs[index];
        self.execution.machine.frame[home.range()].copy_from_slice(&self.inputs.words);
        self.inputs.given.add(index);
        Ok(())
    }

    /// Reads one object, keyed by input name.
    pub fn set_inputs(&mut self, data: &Data<'_>) -> Result<(), Error> {
        self.set_all(Readers::read_inputs, data)
    }

    /// Reads an object keyed by input name or, for a script with one input, that value.
    pub fn set_case(&mut self, data: &Data<'_>) -> Result<(), Error> {
        let compiled = &self.compiled;
        if let Some(text) = compiled.readers.lone_notation(compiled.inputs_reader, data) {
            if self.set_input(0, &Data::Notation(text)).is_ok() {
                return Ok(());
            }
            // The error should point into the row, so the row is read again as a whole.
            self.clear();
        }
        self.set_all(Readers::read_case, data)
    }

    fn set_all(&mut self, read: Read, data: &Data<'_>) -> Result<(), Error> {
        self.read(read, None, self.compiled.inputs_reader, data, &|_| String::new())?;
        let Inputs { given, scratch, words, .. } = &mut self.inputs;
        let mut rest = &words[..];
        for (index, (home, &is_here)) in
            self.compiled.executable.code().inputs.iter().zip(scratch.given_inputs()).enumerate()
        {
            let (own, later) = rest.split_at(home.width as usize);
            if is_here {
                self.execution.machine.frame[home.range()].copy_from_slice(own);
                given.add(index);
            }
            rest = later;
        }
        Ok(())
    }

    /// Reads a value that is no input, such as a param's.
    pub(super) fn read_value(
        &mut self,
        name: &str,
        ty: &Type,
        data: &Data<'_>,
    ) -> Result<Value, Error> {
        let compiled = self.compiled.clone();
        let mut readers = Readers::new(&compiled.script.types, &compiled.executable.code().layouts);
        let reader = readers.add(&Shape::of(ty));
        // The value that is being replaced may be the very reason why the params have none.
        let broken = self.broken.take();
        let read = self.read(Readers::read, Some(&readers), reader, data, &|_| name.into());
        self.broken = broken;
        read?;
        let value =
            self.execution.machine.heap.export(&self.inputs.words, ty, &compiled.script.types);
        value.map_err(|fault| self.execution.error_outside(&compiled, fault))
    }

    /// Leaves the words in `self.inputs.words`. `root` names what is read, for a message.
    fn read(
        &mut self,
        read: Read,
        readers: Option<&Readers>,
        id: ReaderId,
        data: &Data<'_>,
        root: &dyn Fn(&Self) -> String,
    ) -> Result<(), Error> {
        self.ready()?;
        let Inputs { scratch, words, .. } = &mut self.inputs;
        words.clear();
        let mut completer = Completer::new(&mut self.execution, &self.compiled);
        if let Err(refusal) = read(
            readers.unwrap_or(&self.compiled.readers),
            id,
            data,
            &mut completer,
            scratch,
            words,
        ) {
            let kind = completer.kind(&refusal.cause);
            self.inputs.scratch.warnings.clear();
            let (root, mut sources) = (root(self), self.compiled.sources.clone());
            let mut error =
                Error::new(kind, vec![refusal.to_diagnostic(&root, data, &mut sources)], sources);
            error.path = Some(refusal.path(&root)).filter(|path| !path.is_empty());
            return Err(error);
        }
        if !scratch.warnings.is_empty() {
            let root = root(self);
            let (warnings, sources) = self
                .inputs
                .warnings
                .get_or_insert_with(|| (Vec::new(), self.compiled.sources.clone()));
            warnings.extend(
                self.inputs
                    .scratch
                    .warnings
                    .drain(..)
                    .map(|warning| warning.to_diagnostic(&root, data, sources)),
            );
        }
        Ok(())
    }

    /// What reading the inputs warned of since the runner was cleared.
    pub fn take_warnings(&mut self) -> (Vec<Diagnostic>, Sources) {
        self.inputs.warnings.take().unwrap_or_default()
    }

    /// Makes `sample` leave this input as it is, until the runner is cleared.
    pub fn pin_input(&mut self, index: usize) {
        self.execution.machine.frame[self.compiled.executable.code().input_pins[index] as usize] =
            1;
    }

    pub(super) fn note_sampled(&mut self) {
        let script = &self.compiled.script;
        let sets = script.sample.as_ref().map_or(&[][..], |sample| &sample.sets);
        for (index, input) in script.inputs.iter().enumerate() {
            if sets.contains(&input.var) {
                self.inputs.given.add(index);
            }
        }
    }

    /// An input, or else its default, before the run.
    pub fn input_value(&mut self, index: usize) -> Result<Value, Error> {
        self.ready()?;
        self.fill_default(index)?;
        let (script, home) = (&self.compiled.script, self.compiled.executable.code().inputs[index]);
        self.export(home, &script[script.inputs[index].var].ty.clone())
    }

    #[inline]
    pub(super) fn fill_defaults(&mut self) -> Result<(), Error> {
        self.ready()?;
        if self.inputs.given.has_all() { Ok(()) } else { self.fill_missing() }
    }

    #[inline(never)]
    fn fill_missing(&mut self) -> Result<(), Error> {
        (0..self.compiled.script.inputs.len()).try_for_each(|index| self.fill_default(index))
    }

    fn fill_default(&mut self, index: usize) -> Result<(), Error> {
        let (script, code) = (&self.compiled.script, self.compiled.executable.code());
        let input = &script[script.inputs[index].var];
        match code.input_defaults[index] {
            _ if self.inputs.given.has(index) => {}
            Some(default) => self.execution.run_nested(&self.compiled, default)?,
            None if input.ty.is_optional() => {
                self.execution.machine.frame[code.inputs[index].range()].fill(0)
            }
            None => {
                let missing = Diagnostic::error(
                    "missing-input",
                    format!("the input `{}` is missing", input.name),
                )
                .label(input.span, format!("it takes {}", script.types.shape_name(&input.shape)));
                let mut error =
                    Error::new(ErrorKind::Usage, vec![missing], self.compiled.sources.clone());
                error.path = Some(input.name.clone());
                return Err(error);
            }
        }
        self.inputs.given.add(index);
        Ok(())
    }
}
