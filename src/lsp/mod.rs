//! The language server: reads an editor's messages, and keeps its diagnostics up to date.
//!
//! One thread reads messages, one runs `test` lines, and this one does all the rest.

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
mod workspace;

use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc::{Sender, channel};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::notification::{self, Notification as _};
use lsp_types::{NumberOrString, PublishDiagnosticsParams, Uri};
use serde_json::{Value as Json, json};

use crate::cli::{output, terminal};
use requests::{Answer, Refusal};
use test_lines::{Report, Tester};
use workspace::Workspace;

enum Event {
    Message(Message),
    Unreadable(String),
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
    /// What the editor said that it can do.
    abilities: Json,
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
        abilities: Json::Null,
        asked: 0,
    };
    loop {
        // Edits that come faster than they can be checked are checked once.
        let event = events.try_recv().or_else(|_| {
            server.catch_up();
            events.recv()
        });
        match event.unwrap_or(Event::Closed) {
            Event::Message(Message::Request(request)) => server.answer(request),
            Event::Message(Message::Notification(note))
                if note.method != notification::Exit::METHOD =>
            {
                survive(|| server.take_note(note));
            }
            Event::Message(Message::Response(_)) => {}
            Event::Message(Message::Notification(_)) | Event::Closed => {
                return server.phase == Phase::ShutDown;
            }
            Event::Unreadable(reason) => {
                output::eprintln(&format!("a message was skipped: {}", terminal::safe(&reason)))
            }
            Event::Tested(report) => server.show_tests(report),
        }
    }
}

fn read_messages(events: &Sender<Event>) {
    let mut input = io::stdin().lock();
    loop {
        let event = match survive(|| Message::read(&mut input)) {
            Some(Ok(Some(message))) => Event::Message(message),
            Some(Err(error)) if error.kind() == io::ErrorKind::InvalidData => {
                Event::Unreadable(error.to_string())
            }
            _ => Event::Closed,
        };
        let is_last = matches!(event, Event::Closed);
        if events.send(event).is_err() || is_last {
            return;
        }
    }
}

/// A fault of ours in one piece of work must not end the editing session.
fn survive<T>(work: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(work)).ok()
}

fn send(message: impl Into<Message>) {
    let mut bytes = Vec::new();
    // An editor that has gone away also closes our input, which ends the server.
    let _ = message.into().write(&mut bytes);
    let mut editor = io::stdout().lock();
    let _ = editor.write_all(&bytes).and_then(|()| editor.flush());
}

fn publish(uri: Uri, diagnostics: Vec<lsp_types::Diagnostic>, version: Option<i32>) {
    let params = PublishDiagnosticsParams { uri, diagnostics, version };
    send(Notification::new(notification::PublishDiagnostics::METHOD.into(), params));
}

fn params_of<N: notification::Notification>(note: &mut Notification) -> Option<N::Params> {
    (note.method == N::METHOD).then(|| serde_json::from_value(note.params.take()).ok()).flatten()
}

impl Server {
    fn answer(&mut self, request: Request) {
        let answer = match (self.phase, request.method.as_str()) {
            (Phase::Starting, "initialize") => {
                self.phase = Phase::Serving;
                self.abilities = request.params["capabilities"].clone();
                requests::initialize(&mut self.workspace, &request.params)
            }
            (Phase::Starting, _) => {
                Err(Refusal::new(ErrorCode::ServerNotInitialized, "send `initialize` first"))
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                Ok(Answer::Now(Json::Null))
            }
            (Phase::Serving, _) => survive(|| requests::answer(&self.workspace, &request))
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
                send(Response { id: request.id, response_result: Ok(result) })
            }
            Ok(Answer::AfterTests) => self.waiting.push(request),
            Err(refusal) => {
                send(Response::new_err(request.id, refusal.code as i32, refusal.message))
            }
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
            publish(params.text_document.uri, Vec::new(), None);
        } else if let Some(params) = params_of::<notification::Cancel>(&mut note) {
            self.cancel(params.id);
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

    fn ask(&mut self, method: &str, params: Json) {
        self.asked += 1;
        send(Request::new(self.asked.into(), method.into(), params));
    }

    /// A used file may change outside the editor.
    fn watch_scripts(&mut self) {
        if self.abilities["workspace"]["didChangeWatchedFiles"]["dynamicRegistration"] == true {
            let registration = json!({
                "id": "scripts",
                "method": notification::DidChangeWatchedFiles::METHOD,
                "registerOptions": { "watchers": [{ "globPattern": "**/*.rules" }] },
            });
            self.ask("client/registerCapability", json!({ "registrations": [registration] }));
        }
    }

    /// An editor asks again by itself only when the document changes, and not when a used file does.
    fn show_tests(&mut self, report: Report) {
        self.workspace.take_report(report);
        for feature in ["codeLens", "inlayHint"] {
            if self.abilities["workspace"][feature]["refreshSupport"] == true {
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
            send(Response::new_err(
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
                publish(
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
