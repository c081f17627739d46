//! The language server: reads an editor's messages, and keeps its diagnostics up to date.
//!
//! One thread reads messages, one runs `test` lines, and this one does all the rest.

mod abilities;
mod completion;
mod describe;
mod diagnostics;
mod navigation;
mod outline;
mod positions;
mod rename;
mod repair;
mod requests;
mod semantic_tokens;
mod test_lines;
mod uris;
mod wire;
mod workspace;

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::{NumberOrString, PublishDiagnosticsParams, Uri};
use serde_json::{Value as Json, json};

use abilities::Abilities;
use requests::{Answer, Refusal};
use test_lines::{Report, Tester};
use wire::Editor;
use workspace::Workspace;

enum Event {
    Read(Result<Json, Refusal>),
    Tested(Report),
    Closed,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    phase: Phase,
    workspace: Workspace,
    tester: Tester,
    /// Requests whose answers need tests that are still running.
    waiting: Vec<Request>,
    editor: Editor,
    abilities: Abilities,
    /// How many requests we have made. Their answers are of no use to us.
    asked: i32,
}

/// Serves until the editor leaves. True if it asked for a shutdown first.
pub fn serve() -> bool {
    let (sender, events) = channel();
    let tester = Tester::start(sender.clone());
    std::thread::spawn(move || read_messages(&sender));
    let mut server = Server {
        phase: Phase::Starting,
        workspace: Workspace::default(),
        tester,
        waiting: Vec::new(),
        editor: Editor::default(),
        abilities: Abilities::default(),
        asked: 0,
    };
    loop {
        // Edits that come faster than they can be checked are checked once.
        let event = events.try_recv().or_else(|_| {
            server.catch_up();
            events.recv()
        });
        match event.unwrap_or(Event::Closed) {
            Event::Read(json) => match server.editor.receive(json) {
                Some(Message::Request(request)) => server.answer(request),
                Some(Message::Notification(note)) if note.method == notification::Exit::METHOD => {
                    break;
                }
                Some(Message::Notification(note)) => _ = survive(|| server.take_note(note)),
                Some(Message::Response(_)) | None => {}
            },
            Event::Tested(report) => server.show_tests(report),
            Event::Closed => break,
        }
    }
    server.phase == Phase::ShutDown
}

fn read_messages(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    let messages = std::iter::from_fn(|| wire::read(&mut input)).map(Event::Read);
    _ = messages.chain([Event::Closed]).try_for_each(|event| events.send(event).map_err(drop));
}

/// A fault of ours in one piece of work must not end the editing session.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn params_of<N: notification::Notification>(note: &mut Notification) -> Option<N::Params> {
    (note.method == N::METHOD).then(|| serde_json::from_value(note.params.take()).ok()).flatten()
}

impl Server {
    fn answer(&mut self, request: Request) {
        let answer = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                self.abilities = Abilities(request.params["capabilities"].clone());
                requests::initialize(&mut self.workspace, &self.abilities, &request.params)
            }
            (Phase::Starting, _) => {
                Err(Refusal::new(ErrorCode::ServerNotInitialized, "send `initialize` first"))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Answer::Now(Json::Null))
            }
            (Phase::Serving, _) => survive(|| {
                self.workspace.focus(request.params["textDocument"]["uri"].as_str().unwrap_or(""));
                requests::answer(&self.workspace, &self.abilities, &request)
            })
            .unwrap_or_else(|| {
                Err(Refusal::new(
                    ErrorCode::InternalError,
                    "the server has a fault; please report it",
                ))
            }),
            (Phase::ShutDown, _) => {
                Err(Refusal::new(ErrorCode::InvalidRequest, "the server has been shut down"))
            }
        };
        match answer {
            Ok(Answer::Now(result)) => {
                self.editor.send(Response { id: request.id, response_result: Ok(result) })
            }
            Ok(Answer::AfterTests) => self.waiting.push(request),
            Err(refusal) => self.editor.send(Response::new_err(
                request.id,
                refusal.code as i32,
                refusal.message,
            )),
        }
    }

    fn take_note(&mut self, mut note: Notification) {
        if self.phase != Phase::Serving {
            return;
        }
        if let Some(params) = params_of::<notification::DidOpenTextDocument>(&mut note) {
            self.workspace.open(params.text_document);
        } else if let Some(params) = params_of::<notification::DidChangeTextDocument>(&mut note) {
            self.workspace.change(params);
        } else if let Some(params) = params_of::<notification::DidCloseTextDocument>(&mut note) {
            self.workspace.close(&params.text_document.uri);
            self.publish(params.text_document.uri, Vec::new(), None);
        } else if let Some(params) = params_of::<notification::Cancel>(&mut note) {
            self.cancel(params.id);
        } else if note.method == notification::DidChangeWorkspaceFolders::METHOD {
            let [added, removed] =
                ["added", "removed"].map(|list| requests::folders(&note.params["event"][list]));
            self.workspace.roots.retain(|root| !removed.contains(root));
            self.workspace.roots.extend(added);
        } else if note.method == notification::Initialized::METHOD {
            self.watch_scripts();
        } else if [
            notification::DidSaveTextDocument::METHOD,
            notification::DidChangeWatchedFiles::METHOD,
        ]
        .contains(&note.method.as_str())
        {
            self.workspace.read_used_files_again();
        }
    }

    fn publish(&self, uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>, version: Option<i32>) {
        let params = PublishDiagnosticsParams { uri, diagnostics, version };
        self.editor
            .send(Notification::new(notification::PublishDiagnostics::METHOD.into(), params));
    }

    fn ask(&mut self, method: &str, params: Json) {
        self.asked += 1;
        self.editor.send(Request::new(self.asked.into(), method.into(), params));
    }

    /// A used file may change outside the editor.
    fn watch_scripts(&mut self) {
        if self.abilities.has("/workspace/didChangeWatchedFiles/dynamicRegistration") {
            let registration = json!({
                "id": "scripts",
                "method": notification::DidChangeWatchedFiles::METHOD,
                "registerOptions": { "watchers": [{ "globPattern": "**/*.rules" }, { "globPattern": "**/*.{csv,tsv,xlsx,ods}" }] },
            });
            self.ask("client/registerCapability", json!({ "registrations": [registration] }));
        }
    }

    /// An editor asks again by itself only when the document changes, and not when a used file does.
    fn show_tests(&mut self, report: Report) {
        self.workspace.take_report(report);
        for feature in ["codeLens", "inlayHint"] {
            if self.abilities.has(&format!("/workspace/{feature}/refreshSupport")) {
                return self.ask(&format!("workspace/{feature}/refresh"), Json::Null);
            }
        }
    }

    fn cancel(&mut self, id: NumberOrString) {
        let id: RequestId = match id {
            NumberOrString::Number(number) => number.into(),
            NumberOrString::String(text) => text.into(),
        };
        for request in self.waiting.extract_if(.., |request| request.id == id) {
            self.editor.send(Response::new_err(
                request.id,
                ErrorCode::RequestCanceled as i32,
                "cancelled".into(),
            ));
        }
    }

    /// Does what was put off while messages were waiting.
    fn catch_up(&mut self) {
        for uri in self.workspace.take_unpublished() {
            survive(|| {
                let document = self.workspace.document(&uri)?;
                self.publish(
                    uri.clone(),
                    diagnostics::of(&self.workspace, document),
                    Some(document.version),
                );
                self.tester.submit(&self.workspace, document);
                Some(())
            });
        }
        for request in std::mem::take(&mut self.waiting) {
            self.answer(request);
        }
        self.workspace.replaced = None;
    }
}
