//! What the server can do, and which function answers each request.

use std::path::PathBuf;

use houserules::editor::SourceFile;
use houserules::scripts;
use lsp_server::{ErrorCode, Request};
use lsp_types::request::{self, Request as Method};
use lsp_types::{CodeActionKind, Position, Range, TextDocumentPositionParams, TextEdit, Uri};
use serde_json::{Value as Json, json};

use super::abilities::Abilities;
use super::workspace::{Document, Workspace};
use super::{
    completion, describe, diagnostics, navigation, outline, positions, rename, semantic_tokens,
    test_lines, uris,
};

pub enum Answer {
    Now(Json),
    AfterTests,
}

pub struct Refusal {
    pub code: ErrorCode,
    pub message: String,
}

impl Refusal {
    pub fn new(code: ErrorCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

/// A place in an open document.
#[derive(Clone, Copy)]
pub struct Cursor<'w> {
    pub workspace: &'w Workspace,
    pub document: &'w Document,
    pub offset: usize,
}

/// The paths in a list of workspace folders.
pub fn folders(list: &Json) -> Vec<PathBuf> {
    let folders = list.as_array().into_iter().flatten();
    folders.filter_map(|folder| uris::path_of(folder["uri"].as_str()?)).collect()
}

pub fn initialize(
    workspace: &mut Workspace,
    abilities: &Abilities,
    params: &Json,
) -> Result<Answer, Refusal> {
    workspace.roots = folders(&params["workspaceFolders"]);
    workspace.roots.extend(params["rootUri"].as_str().and_then(uris::path_of));
    let capabilities = json!({
        "positionEncoding": "utf-16",
        "textDocumentSync": { "openClose": true, "change": 2, "save": true },
        "codeActionProvider": { "codeActionKinds": ["quickfix"] },
        "codeLensProvider": {},
        "completionProvider": { "triggerCharacters": ["."] },
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "hoverProvider": true,
        // A test's outcome is shown once: above its line where the editor can, and else after it.
        "inlayHintProvider": !abilities.shows_lenses(),
        "referencesProvider": true,
        "renameProvider": { "prepareProvider": true },
        "semanticTokensProvider": { "legend": semantic_tokens::legend(), "full": true },
        "workspace": { "workspaceFolders": { "supported": true, "changeNotifications": true } },
    });
    let info = json!({ "name": "houserules", "version": env!("CARGO_PKG_VERSION") });
    Ok(Answer::Now(json!({ "capabilities": capabilities, "serverInfo": info })))
}

fn respond<M: Method>(
    request: &Request,
    handler: impl FnOnce(M::Params) -> Result<M::Result, Refusal>,
) -> Result<Answer, Refusal> {
    let unreadable =
        |error: serde_json::Error| Refusal::new(ErrorCode::InvalidParams, error.to_string());
    let result = handler(serde_json::from_value(request.params.clone()).map_err(unreadable)?)?;
    Ok(Answer::Now(serde_json::to_value(result).map_err(unreadable)?))
}

pub fn answer(
    workspace: &Workspace,
    abilities: &Abilities,
    request: &Request,
) -> Result<Answer, Refusal> {
    let open = |uri: &Uri| workspace.document(uri);
    let at = |place: &TextDocumentPositionParams| {
        let document = open(&place.text_document.uri)?;
        Some(Cursor {
            workspace,
            document,
            offset: positions::offset(&document.file, place.position),
        })
    };
    let is_testing = || {
        let uri = request.params["textDocument"]["uri"].as_str().and_then(|uri| uri.parse().ok());
        uri.and_then(|uri| open(&uri)).is_some_and(|document| document.awaits_tests(workspace))
    };
    match request.method.as_str() {
        request::HoverRequest::METHOD => respond::<request::HoverRequest>(request, |params| {
            Ok(at(&params.text_document_position_params)
                .and_then(|cursor| describe::hover(cursor, abilities.prefers_markdown())))
        }),
        request::GotoDefinition::METHOD => respond::<request::GotoDefinition>(request, |params| {
            Ok(at(&params.text_document_position_params)
                .and_then(navigation::definition)
                .map(Into::into))
        }),
        request::References::METHOD => respond::<request::References>(request, |params| {
            let cursor = at(&params.text_document_position);
            Ok(cursor.and_then(|cursor| {
                navigation::references(cursor, params.context.include_declaration)
            }))
        }),
        request::DocumentHighlightRequest::METHOD => {
            respond::<request::DocumentHighlightRequest>(request, |params| {
                Ok(at(&params.text_document_position_params).and_then(navigation::highlights))
            })
        }
        request::PrepareRenameRequest::METHOD => {
            respond::<request::PrepareRenameRequest>(request, |params| {
                at(&params).map(rename::prepare).transpose()
            })
        }
        request::Rename::METHOD => respond::<request::Rename>(request, |params| {
            at(&params.text_document_position)
                .map(|cursor| rename::rename(cursor, &params.new_name))
                .transpose()
        }),
        request::Completion::METHOD => respond::<request::Completion>(request, |params| {
            Ok(at(&params.text_document_position).map(|cursor| completion::complete(cursor).into()))
        }),
        request::CodeActionRequest::METHOD => {
            respond::<request::CodeActionRequest>(request, |params| {
                // The empty kind stands for all.
                let kinds = [CodeActionKind::QUICKFIX, CodeActionKind::EMPTY];
                if params.context.only.is_some_and(|only| !only.iter().any(|it| kinds.contains(it)))
                {
                    return Ok(Some(Vec::new()));
                }
                Ok(open(&params.text_document.uri)
                    .map(|document| diagnostics::fixes(workspace, document, params.range)))
            })
        }
        request::DocumentSymbolRequest::METHOD => {
            respond::<request::DocumentSymbolRequest>(request, |params| {
                Ok(open(&params.text_document.uri).map(|document| {
                    match outline::of(workspace, document) {
                        tree if abilities.nests_symbols() => tree.into(),
                        tree => outline::flatten(tree, &document.uri, None).into(),
                    }
                }))
            })
        }
        request::Formatting::METHOD => respond::<request::Formatting>(request, |params| {
            Ok(open(&params.text_document.uri).and_then(|document| format(&document.file)))
        }),
        request::SemanticTokensFullRequest::METHOD => {
            respond::<request::SemanticTokensFullRequest>(request, |params| {
                Ok(open(&params.text_document.uri)
                    .map(|document| semantic_tokens::of(workspace, document).into()))
            })
        }
        request::CodeLensRequest::METHOD | request::InlayHintRequest::METHOD if is_testing() => {
            Ok(Answer::AfterTests)
        }
        request::CodeLensRequest::METHOD => {
            respond::<request::CodeLensRequest>(request, |params| {
                Ok(open(&params.text_document.uri).map(test_lines::lenses))
            })
        }
        request::InlayHintRequest::METHOD => {
            respond::<request::InlayHintRequest>(request, |params| {
                Ok(open(&params.text_document.uri)
                    .map(|document| test_lines::hints(document, params.range)))
            })
        }
        other => {
            Err(Refusal::new(ErrorCode::MethodNotFound, format!("`{other}` is not supported")))
        }
    }
}

/// One edit, of the lines that change. None if the script does not parse; its errors are showing.
fn format(file: &SourceFile) -> Option<Vec<TextEdit>> {
    let formatted = scripts::format(&file.name, &file.text).ok()?;
    let [old, new] = [&file.text, &formatted].map(|text| text.trim_start_matches('\u{feff}'));
    let [old_lines, new_lines] =
        [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    if old_lines == new_lines {
        return Some(Vec::new());
    }
    let same = |(a, b): &(&&str, &&str)| a == b;
    let before = old_lines.iter().zip(&new_lines).take_while(same).count();
    let after = old_lines[before..]
        .iter()
        .rev()
        .zip(new_lines[before..].iter().rev())
        .take_while(same)
        .count();
    let bytes = |lines: &[&str]| lines.iter().map(|line| line.len()).sum::<usize>();
    let start = file.text.len() - bytes(&old_lines[before..]);
    let end = file.text.len() - bytes(&old_lines[old_lines.len() - after..]);
    let [start, end]: [Position; 2] = [start, end].map(|offset| positions::position(file, offset));
    Some(vec![TextEdit::new(
        Range::new(start, end),
        new_lines[before..new_lines.len() - after].concat(),
    )])
}
