//! Messages as bytes. `lsp_server` reads them too, but cannot say how one was wrong, nor answer it.

use std::collections::HashMap;
use std::io::{self, BufRead, Read, Write};

use lsp_server::{ErrorCode, Message};
use serde_json::{Value as Json, json};

use super::requests::Refusal;
use super::uris;

/// The next message's JSON. There is none once the input has ended.
pub fn read(input: &mut impl BufRead) -> Option<Result<Json, Refusal>> {
    let unreadable = |why: String| Refusal::new(ErrorCode::ParseError, why);
    let mut length = None;
    loop {
        let mut header = Vec::new();
        input.read_until(b'\n', &mut header).ok().filter(|&bytes| bytes > 0)?;
        let header = String::from_utf8_lossy(&header).to_ascii_lowercase();
        if header.trim().is_empty() {
            break;
        }
        // What is left of a message that was longer than it said may come before the name.
        if let Some((_, value)) = header.rsplit_once("content-length:") {
            length = value.trim().parse().ok();
        }
    }
    let Some(length) = length else {
        return Some(Err(unreadable("the message has no Content-Length".into())));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok().filter(|&bytes| bytes as u64 == length)?;
    let json = serde_json::from_slice(&body);
    Some(json.map_err(|why| unreadable(format!("the message is not JSON: {why}"))))
}

/// The editor's end of the connection.
#[derive(Default)]
pub struct Editor {
    /// How it spelt each URI that had to be escaped. It gets that spelling back.
    spellings: HashMap<String, String>,
}

impl Editor {
    /// There is none if it is no message, which the editor is then told.
    pub fn receive(&mut self, json: Result<Json, Refusal>) -> Option<Message> {
        let mut json = json.map_err(|refusal| refuse(&Json::Null, &refusal)).ok()?;
        respell_uris(&mut json, &mut |uri| {
            let strict = uris::strict(uri).into_owned();
            (strict != uri).then(|| {
                self.spellings.insert(strict.clone(), uri.into());
                strict
            })
        });
        let id = json.get("id").cloned().unwrap_or_default();
        // To answer an answer could go on for ever.
        let is_answer = json.get("result").or(json.get("error")).is_some();
        let message = Some(json).filter(Json::is_object).map(serde_json::from_value);
        let message = message.and_then(Result::ok);
        if message.is_none() && !is_answer {
            refuse(&id, &Refusal::new(ErrorCode::InvalidRequest, "the message is no request"));
        }
        message
    }

    pub fn send(&self, message: impl Into<Message>) {
        let mut json = json!(message.into());
        if !self.spellings.is_empty() {
            respell_uris(&mut json, &mut |uri| self.spellings.get(uri).cloned());
        }
        write(json);
    }
}

fn refuse(id: &Json, refusal: &Refusal) {
    write(
        json!({ "id": id, "error": { "code": refusal.code as i32, "message": refusal.message } }),
    );
}

fn write(mut message: Json) {
    message["jsonrpc"] = "2.0".into();
    let body = message.to_string();
    let mut editor = io::stdout().lock();
    // An editor that has gone away also closes our input, which ends the server.
    _ = write!(editor, "Content-Length: {}\r\n\r\n{body}", body.len())
        .and_then(|()| editor.flush());
}

/// A URI is the value of a `uri`, or a key of an edit's `changes`.
fn respell_uris(json: &mut Json, respell: &mut impl FnMut(&str) -> Option<String>) {
    match json {
        Json::Array(items) => items.iter_mut().for_each(|item| respell_uris(item, respell)),
        Json::Object(members) => {
            for (key, value) in members {
                match (key.as_str(), value) {
                    ("uri", Json::String(uri)) => {
                        *uri = respell(uri).unwrap_or_else(|| uri.clone())
                    }
                    ("changes", Json::Object(edits)) => {
                        *edits = (std::mem::take(edits).into_iter())
                            .map(|(uri, edits)| (respell(&uri).unwrap_or(uri), edits))
                            .collect();
                    }
                    (_, value) => respell_uris(value, respell),
                }
            }
        }
        _ => {}
    }
}
