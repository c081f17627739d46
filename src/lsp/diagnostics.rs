//! Errors and warnings as the editor shows them, and their quick fixes.

use std::collections::HashMap;

use houserules::editor::{Checked, Diagnostic, FileId, Sources, Span};
use houserules::sheets::Format;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionOrCommand, DiagnosticRelatedInformation,
    DiagnosticSeverity, NumberOrString, Range, TextEdit, WorkspaceEdit,
};

use super::positions;
use super::workspace::{Document, Workspace};

/// An editor slows down with more, and nobody reads them.
const MAX_SHOWN: usize = 500;

/// A quick fix's title quotes no more than this many characters.
const MAX_TITLE_QUOTE: usize = 60;

const SCRIPT: FileId = FileId(0);

pub fn of(workspace: &Workspace, document: &Document) -> Vec<lsp_types::Diagnostic> {
    let checked = document.checked(workspace);
    let is_shown = |found: &&Diagnostic| {
        let is_data =
            |span: Span| Format::of(&checked.sources.file(span.file).name) != Format::Text;
        found.is_error() || found.span().is_none_or(|span| span.file == SCRIPT || is_data(span))
    };
    let own = checked
        .diagnostics
        .iter()
        .filter(is_shown)
        .map(|found| of_script(workspace, checked, found));
    let failed_tests = document.tests.iter().flatten().filter_map(|line| {
        let (problem, sources) = line.problem.as_ref()?;
        let inside =
            problem.span().filter(|&span| span.file == SCRIPT && line.span.to(span) == line.span);
        let mut shown = convert(workspace, sources, problem, inside.unwrap_or(line.span));
        shown.severity = Some(if line.is_undecided {
            DiagnosticSeverity::WARNING
        } else {
            DiagnosticSeverity::ERROR
        });
        Some(shown)
    });
    own.chain(failed_tests).take(MAX_SHOWN).collect()
}

/// An error in a used file is shown on the `use` that leads to it.
fn of_script(
    workspace: &Workspace,
    checked: &Checked,
    diagnostic: &Diagnostic,
) -> lsp_types::Diagnostic {
    let origin = diagnostic.span().unwrap_or_default();
    let mut place = origin;
    while place.file != SCRIPT {
        // A file is numbered after the one that first uses it.
        let uses = checked
            .index
            .links
            .iter()
            .filter(|(path, used)| *used == place.file && path.file < place.file);
        place = uses.map(|(path, _)| *path).min().unwrap_or_default();
    }
    let mut shown = convert(workspace, &checked.sources, diagnostic, place);
    if place != origin {
        let name = std::path::Path::new(&checked.sources.file(origin.file).name)
            .file_name()
            .unwrap_or_default();
        shown.message = format!("in {}: {}", name.display(), shown.message);
    }
    shown
}

fn convert(
    workspace: &Workspace,
    sources: &Sources,
    diagnostic: &Diagnostic,
    place: Span,
) -> lsp_types::Diagnostic {
    let mut lines = vec![diagnostic.message.clone()];
    let mut related = Vec::new();
    for label in &diagnostic.labels {
        if label.span == place {
            lines.extend((!label.text.is_empty()).then(|| label.text.clone()));
        } else if is_script(sources, label.span)
            && let Some(location) = workspace.location(sources, label.span)
        {
            let message = if label.text.is_empty() { "here".into() } else { label.text.clone() };
            related.push(DiagnosticRelatedInformation { location, message });
        }
    }
    lines.extend(diagnostic.notes.iter().cloned());
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    lsp_types::Diagnostic {
        range: positions::range(sources.file(SCRIPT), place),
        severity: Some(if diagnostic.is_error() {
            DiagnosticSeverity::ERROR
        } else {
            DiagnosticSeverity::WARNING
        }),
        code: Some(NumberOrString::String(diagnostic.code.into())),
        source: Some("houserules".into()),
        message: lines.join("\n"),
        related_information: (!related.is_empty()).then_some(related),
        ..Default::default()
    }
}

/// A test's input is among the sources of its error too, but is no file to open.
fn is_script(sources: &Sources, span: Span) -> bool {
    span.file == SCRIPT || std::path::Path::new(&sources.file(span.file).name).is_absolute()
}

/// The fixes for what is reported on these lines.
pub fn fixes(workspace: &Workspace, document: &Document, lines: Range) -> Vec<CodeActionOrCommand> {
    let checked = document.checked(workspace);
    let action = |diagnostic: &Diagnostic| {
        let fix = diagnostic.fix.as_ref().filter(|fix| fix.span.file == SCRIPT)?;
        let shown = of_script(workspace, checked, diagnostic);
        if shown.range.end.line < lines.start.line || lines.end.line < shown.range.start.line {
            return None;
        }
        let edit =
            TextEdit::new(positions::range(&document.file, fix.span), fix.replacement.clone());
        Some(CodeActionOrCommand::CodeAction(CodeAction {
            title: title(checked.sources.text(fix.span), &fix.replacement),
            kind: Some(CodeActionKind::QUICKFIX),
            diagnostics: Some(vec![shown]),
            edit: Some(WorkspaceEdit::new(HashMap::from([(document.uri.clone(), vec![edit])]))),
            is_preferred: Some(true),
            ..Default::default()
        }))
    };
    checked.diagnostics.iter().take(MAX_SHOWN).filter_map(action).collect()
}

fn title(old: &str, new: &str) -> String {
    let quoted = |text: &str| {
        let words = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let more = if words.chars().count() > MAX_TITLE_QUOTE { "..." } else { "" };
        format!("`{}{more}`", words.chars().take(MAX_TITLE_QUOTE).collect::<String>())
    };
    match (old.trim().is_empty(), new.trim().is_empty()) {
        (true, true) => "Fix the spacing".into(),
        (true, false) => format!("Add {}", quoted(new)),
        (false, true) => format!("Remove {}", quoted(old)),
        (false, false) => format!("Change {} to {}", quoted(old), quoted(new)),
    }
}
