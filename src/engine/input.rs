//! Gives a runner its inputs.

use serde::Serialize;

use super::execution::Completer;
use super::given::Given;
use super::{Error, ErrorKind, Runner};
use crate::check::tree::Script;
use crate::data::{Builder, Data, Readers, Refusal, Scratch, Unread};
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

type Read<T> = Result<T, Box<Refusal>>;

/// What is read, for a message.
#[derive(Clone, Copy)]
enum Origin<'a> {
    /// With the name of the value, which is empty for an object of inputs.
    Data(&'a Data<'a>, &'a str),
    Input(&'a Data<'a>, usize),
    Host,
}

impl<'a> Origin<'a> {
    fn root(self, script: &'a Script) -> &'a str {
        match self {
            Self::Data(_, name) => name,
            Self::Input(_, index) => &script[script.inputs[index].var].name,
            Self::Host => "",
        }
    }

    fn diagnostic(
        self,
        refusal: &Refusal,
        script: &'a Script,
        sources: &mut Sources,
    ) -> Diagnostic {
        match self {
            Self::Data(data, _) | Self::Input(data, _) => {
                refusal.to_diagnostic(self.root(script), data, sources)
            }
            Self::Host => refusal.to_host_diagnostic(sources),
        }
    }
}

impl Runner {
    #[inline]
    pub(super) fn ready(&self) -> Result<(), Error> {
        self.broken.as_ref().map_or(Ok(()), |error| Err(error.clone()))
    }

    pub fn set_input(&mut self, index: usize, data: &Data<'_>) -> Result<(), Error> {
        let id = self.compiled.input_readers[index];
        self.read(Origin::Input(data, index), |readers, builder, scratch, out| {
            readers.read(id, data, builder, scratch, out)
        })?;
        let home = self.compiled.executable.code().interface.inputs[index];
        self.execution.machine.frame[home.range()].copy_from_slice(&self.inputs.words);
        self.inputs.given.add(index);
        Ok(())
    }

    /// Reads one object, keyed by input name.
    pub fn set_inputs(&mut self, data: &Data<'_>) -> Result<(), Error> {
        let id = self.compiled.inputs_reader;
        self.read(Origin::Data(data, ""), |readers, builder, scratch, out| {
            readers.read_inputs(id, data, builder, scratch, out)
        })?;
        self.keep_inputs();
        Ok(())
    }

    /// Reads an object keyed by input name or, for a script with one input, that value.
    pub fn set_case(&mut self, data: &Data<'_>) -> Result<(), Error> {
        let id = self.compiled.inputs_reader;
        self.read(Origin::Data(data, ""), |readers, builder, scratch, out| {
            readers.read_case(id, data, builder, scratch, out)
        })?;
        self.keep_inputs();
        Ok(())
    }

    /// Reads a host's value, in any of the forms that the API takes.
    #[inline]
    pub fn set_host_inputs(&mut self, value: &impl Serialize) -> Result<Unread, Error> {
        let id = self.compiled.inputs_reader;
        let unread = self.read(Origin::Host, |readers, builder, scratch, out| {
            readers.read_host_inputs(id, value, builder, scratch, out)
        })?;
        self.keep_inputs();
        Ok(unread)
    }

    /// After a read of all the inputs, moves those that were given to their registers.
    fn keep_inputs(&mut self) {
        let Inputs { given, scratch, words, .. } = &mut self.inputs;
        let mut rest = &words[..];
        for (index, (home, &is_here)) in self
            .compiled
            .executable
            .code()
            .interface
            .inputs
            .iter()
            .zip(scratch.given_inputs())
            .enumerate()
        {
            let (own, later) = rest.split_at(home.width as usize);
            if is_here {
                self.execution.machine.frame[home.range()].copy_from_slice(own);
                given.add(index);
            }
            rest = later;
        }
    }

    /// Reads a value that is no input, such as a param's.
    pub(super) fn read_value(
        &mut self,
        name: &str,
        shape: &Shape,
        data: &Data<'_>,
    ) -> Result<Value, Error> {
        let mut readers = self.new_readers();
        let id = readers.add(shape);
        self.read_aside(Origin::Data(data, name), |_, builder, scratch, out| {
            readers.read(id, data, builder, scratch, out)
        })?;
        self.exported(0, &shape.ty())
    }

    /// Reads a move for the choice at which the run has halted, and checks its bounds.
    pub(super) fn read_move_data(&mut self, data: &Data<'_>) -> Result<Value, Error> {
        let id = self.move_reader().of_data;
        self.read(Origin::Data(data, "move"), |readers, builder, scratch, out| {
            readers.read(id, data, builder, scratch, out)
        })?;
        self.move_read()
    }

    /// The same for a host's value. If that is JSON text, it gives the text.
    pub(super) fn read_host_move(
        &mut self,
        value: &impl Serialize,
    ) -> Result<Result<Value, String>, Error> {
        let id = self.move_reader().of_host;
        let unread = self.read(Origin::Host, |readers, builder, scratch, out| {
            readers.read_host_inputs(id, value, builder, scratch, out)
        })?;
        if let Some(json) = unread.json {
            return Ok(Err(json));
        }
        let Shape::Unnamed(names) = &self.move_reader().question.shape else {
            return self.move_read().map(Ok);
        };
        let given = self.inputs.scratch.given_inputs();
        match names.iter().enumerate().find(|(at, _)| given.get(*at) != Some(&true)) {
            // A move of one name that may be `none` is given as nothing.
            Some((_, (name, shape))) if !(names.len() == 1 && shape.ty().is_optional()) => {
                let missing =
                    Diagnostic::error("missing-field", format!("the move has no `{name}`"));
                Err(Error::new(ErrorKind::Refused, vec![missing], self.compiled.sources.clone()))
            }
            _ => self.move_read().map(Ok),
        }
    }

    /// Reads a host's value that is no input. It may be missing.
    pub(super) fn read_host_value(
        &mut self,
        name: &str,
        shape: &Shape,
        value: &impl Serialize,
    ) -> Result<Option<Value>, Error> {
        let mut readers = self.new_readers();
        let (one, all) = (readers.add(shape), readers.add_inputs([(name, shape, true)]));
        let unread = self.read(Origin::Host, |_, builder, scratch, out| {
            readers.read_host_inputs(all, value, builder, scratch, out)
        })?;
        match unread.json.as_deref().map(str::trim) {
            Some("null") => return Ok(None),
            Some(json) => {
                self.read(Origin::Data(&Data::Json(json), name), |_, builder, scratch, out| {
                    readers.read(one, &Data::Json(json), builder, scratch, out)
                })?
            }
            None if self.inputs.scratch.given_inputs() != [true] => return Ok(None),
            None => {}
        }
        self.exported(0, &shape.ty()).map(Some)
    }

    fn move_read(&mut self) -> Result<Value, Error> {
        let menu = self.menu().map_or(0, |(_, index)| index);
        let (shape, types) =
            (&self.compiled.move_readers[menu].question.shape, &self.compiled.script.types);
        let value = self.execution.machine.heap.export_as(&self.inputs.words, shape, types);
        value.map_err(|fault| self.execution.error_outside(&self.compiled, fault))
    }

    /// Reads the params that a host's value names.
    pub fn read_host_params(
        &mut self,
        value: &impl Serialize,
    ) -> Result<(Vec<(String, Value)>, Unread), Error> {
        let (compiled, mut readers) = (self.compiled.clone(), self.new_readers());
        let params = || compiled.script.params.iter().map(|param| &compiled.script[param.var]);
        // Their bounds may depend on other params, so the checker tests them.
        let shapes: Vec<Shape> = params().map(|param| Shape::of(&param.ty)).collect();
        let id =
            readers.add_inputs(params().zip(&shapes).map(|(it, shape)| (&*it.name, shape, true)));
        let unread = self.read_aside(Origin::Host, |_, builder, scratch, out| {
            readers.read_host_params(id, value, builder, scratch, out)
        })?;
        let (layouts, mut values, mut at) = (&compiled.executable.code().layouts, Vec::new(), 0);
        for (param, is_given) in params().zip(self.inputs.scratch.given_inputs().to_vec()) {
            if is_given {
                values.push((param.name.clone(), self.exported(at, &param.ty)?));
            }
            at += layouts.width(layouts.of(&param.ty));
        }
        Ok((values, unread))
    }

    fn new_readers(&self) -> Readers {
        Readers::new(&self.compiled.script.types, &self.compiled.executable.code().layouts)
    }

    /// A value among the words that were just read.
    fn exported(&mut self, at: usize, ty: &Type) -> Result<Value, Error> {
        let (words, types) = (&self.inputs.words[at..], &self.compiled.script.types);
        let value = self.execution.machine.heap.export(words, ty, types);
        value.map_err(|fault| self.execution.error_outside(&self.compiled, fault))
    }

    /// Reads even where the params have no values: the one being replaced may be the very reason.
    fn read_aside<T>(
        &mut self,
        origin: Origin,
        read: impl FnOnce(&Readers, &mut dyn Builder, &mut Scratch, &mut Vec<Word>) -> Read<T>,
    ) -> Result<T, Error> {
        let broken = self.broken.take();
        let read = self.read(origin, read);
        self.broken = broken;
        read
    }

    /// Leaves the words in `self.inputs.words`.
    #[inline]
    fn read<T>(
        &mut self,
        origin: Origin,
        read: impl FnOnce(&Readers, &mut dyn Builder, &mut Scratch, &mut Vec<Word>) -> Read<T>,
    ) -> Result<T, Error> {
        self.ready()?;
        let Inputs { scratch, words, .. } = &mut self.inputs;
        words.clear();
        let mut completer = Completer::new(&mut self.execution, &self.compiled);
        match read(&self.compiled.readers, &mut completer, scratch, words) {
            Ok(read) => {
                if !scratch.warnings.is_empty() {
                    self.keep_warnings(origin);
                }
                Ok(read)
            }
            Err(refusal) => {
                let kind = completer.kind(&refusal.cause);
                Err(self.refused(kind, &refusal, origin))
            }
        }
    }

    #[cold]
    fn refused(&mut self, kind: ErrorKind, refusal: &Refusal, origin: Origin) -> Error {
        self.inputs.scratch.warnings.clear();
        let (script, mut sources) = (&self.compiled.script, self.compiled.sources.clone());
        let diagnostic = origin.diagnostic(refusal, script, &mut sources);
        let mut error = Error::new(kind, vec![diagnostic], sources);
        error.path = Some(refusal.path(origin.root(script))).filter(|path| !path.is_empty());
        error
    }

    #[cold]
    fn keep_warnings(&mut self, origin: Origin) {
        let (Inputs { scratch, warnings, .. }, compiled) = (&mut self.inputs, &self.compiled);
        let (kept, sources) =
            warnings.get_or_insert_with(|| (Vec::new(), compiled.sources.clone()));
        let new = scratch.warnings.drain(..);
        kept.extend(new.map(|warning| origin.diagnostic(&warning, &compiled.script, sources)));
    }

    #[inline]
    pub fn has_warnings(&self) -> bool {
        self.inputs.warnings.is_some()
    }

    /// What reading the inputs warned of since the runner was cleared.
    pub fn take_warnings(&mut self) -> (Vec<Diagnostic>, Sources) {
        self.inputs.warnings.take().unwrap_or_default()
    }

    /// Whether the input has been set since the runner was cleared.
    pub fn is_given(&self, index: usize) -> bool {
        self.inputs.given.has(index)
    }

    /// Makes `sample` leave this input as it is, until the runner is cleared.
    pub fn pin_input(&mut self, index: usize) {
        self.execution.machine.frame
            [self.compiled.executable.code().interface.input_pins[index] as usize] = 1;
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
        let (script, home) =
            (&self.compiled.script, self.compiled.executable.code().interface.inputs[index]);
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
        match code.routines.input_defaults[index] {
            _ if self.inputs.given.has(index) => {}
            Some(default) => self.execution.run_nested(&self.compiled, default)?,
            None if input.ty.is_optional() => {
                self.execution.machine.frame[code.interface.inputs[index].range()].fill(0)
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
