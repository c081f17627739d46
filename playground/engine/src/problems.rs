//! Diagnostics and places, as the editor counts them: in UTF-16 units from a file's start.

use houserules::internals::analysis::json::{Object, array, string};
use houserules::internals::engine::{Error, ErrorKind};
use houserules::internals::source::{Diagnostic, FileId, Sources, Span};

fn offsets(sources: &Sources, span: Span) -> Object {
    let text = &sources.file(span.file).text;
    let units = |at: u32| text[..text.floor_char_boundary(at as usize)].encode_utf16().count();
    Object::new().raw("from", units(span.start)).raw("to", units(span.end))
}

/// Nothing for a span in an input's text, whose name has no dot.
pub fn range(sources: &Sources, span: Span) -> Option<Object> {
    let name = &sources.file(span.file).name;
    let file = if span.file == FileId(0) { "" } else { name };
    name.contains('.').then(|| offsets(sources, span).text("file", file))
}

/// How a run ended. A result is a text of JSON.
pub fn ending(outcome: Result<&str, &Error>) -> Object {
    let error = match outcome {
        Ok(json) => return Object::new().text("result", json),
        Err(error) => error,
    };
    let kind = match error.kind {
        ErrorKind::Refused => "refused",
        ErrorKind::Limit => "limit",
        _ => "failed",
    };
    Object::new().text("kind", kind).raw("problem", of_error(error))
}

pub fn of_diagnostic(diagnostic: &Diagnostic, sources: &Sources) -> Object {
    let label = diagnostic.labels.first().filter(|label| !label.text.is_empty());
    let fix = diagnostic.fix.as_ref();
    let fix = fix.and_then(|fix| Some(range(sources, fix.span)?.text("insert", &fix.replacement)));
    Object::new()
        .text("severity", if diagnostic.is_error() { "error" } else { "warning" })
        .text("code", diagnostic.code)
        .text("message", &diagnostic.message)
        .maybe("label", label.map(|label| string(&label.text)))
        .raw("notes", array(diagnostic.notes.iter().map(|note| string(note))))
        .maybe("help", diagnostic.help.as_deref().map(string))
        .maybe("range", diagnostic.labels.iter().find_map(|it| range(sources, it.span)))
        .maybe("fix", fix)
}

/// An error leaves as one problem, in JSON.
pub fn thrown(error: Error) -> String {
    of_error(&error).to_string()
}

fn of_error(error: &Error) -> Object {
    of_diagnostic(error.first(), &error.sources)
}

/// A problem with the input `name`, and the part of its text that is meant.
pub fn of_input(name: &str, diagnostic: &Diagnostic, sources: &Sources) -> Object {
    let in_text = |span: &Span| span.file != FileId(0) && sources.file(span.file).name == name;
    Object::new().text("input", name).raw("problem", of_diagnostic(diagnostic, sources)).maybe(
        "range",
        diagnostic.labels.iter().map(|it| it.span).find(in_text).map(|span| offsets(sources, span)),
    )
}
