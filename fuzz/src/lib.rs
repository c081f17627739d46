//! What the fuzz targets share: a script with inputs of every kind, and what must hold of an error.

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

use houserules::internals::check::NoFiles;
use houserules::internals::data::Data;
use houserules::internals::engine::{Error, ErrorKind, Options, Program, Runner};
use houserules::internals::source::{Diagnostic, Sources};

pub static INPUTS: LazyLock<Program> = LazyLock::new(|| {
    let text = include_str!("../schemas/inputs.rules");
    Program::compile("inputs.rules", text, Arc::new(NoFiles)).expect("the schema compiles")
});

thread_local! {
    /// One runner serves every read, as in a batch, so that what a read leaves behind is tried too.
    static RUNNER: RefCell<Runner> = RefCell::new(INPUTS.runner(Options::default()));
}

/// The input that a case's first byte chooses, and the rest of the case.
pub fn choose_input(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (first, rest) = bytes.split_first()?;
    Some((usize::from(*first) % INPUTS.script().inputs.len(), rest))
}

/// Reads one input. What is accepted must be within its bounds, and so be accepted again as it is.
pub fn read_input(index: usize, data: &Data) {
    RUNNER.with_borrow_mut(|runner| {
        runner.clear();
        let read = runner.set_input(index, data);
        runner.take_warnings();
        if let Err(error) = read {
            return check_refusal(&error);
        }
        let value = runner.input_value(index).expect("an input that was read has a value");
        runner.clear();
        runner.set_input(index, &Data::Value(&value)).expect("a value fits its own type");
        assert_eq!(runner.input_value(index).expect("it has a value again"), value);
    });
}

/// Reads a row of a batch.
pub fn read_case(data: &Data) {
    RUNNER.with_borrow_mut(|runner| {
        runner.clear();
        let read = runner.set_case(data);
        runner.take_warnings();
        if let Err(error) = read.and_then(|()| runner.run(0)) {
            check_refusal(&error);
        }
    });
}

fn check_refusal(error: &Error) {
    assert_ne!(error.kind, ErrorKind::Limit, "a short input reached a limit");
    check_diagnostics(&error.diagnostics, &error.sources);
    for diagnostic in &error.diagnostics {
        assert!(!diagnostic.message.contains(char::is_control), "{:?}", diagnostic.message);
    }
}

/// Each has words, and points at whole characters of a file that exists.
pub fn check_diagnostics(diagnostics: &[Diagnostic], sources: &Sources) {
    for diagnostic in diagnostics {
        assert!(!diagnostic.message.is_empty(), "{diagnostic:?}");
        for label in &diagnostic.labels {
            let text = &sources.file(label.span.file).text;
            assert!(text.get(label.span.range()).is_some(), "{diagnostic:?}");
        }
    }
}
