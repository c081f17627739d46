//! A small editor that drives the real language server over its standard input and output.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value as Json, json};

use crate::command::{Folder, start};

/// Far longer than anything takes; it only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(120);

/// Marks a place in a script or a piece of one.
pub const CURSOR: char = '‸';

pub struct Editor {
    pub folder: Folder,
    pub capabilities: Json,
    server: Child,
    input: ChildStdin,
    messages: Receiver<Json>,
    texts: HashMap<String, String>,
    /// The latest for each URI, until they are asked for.
    published: HashMap<String, Json>,
    /// The version of the last edit, until its diagnostics come.
    unchecked: Option<i64>,
    count: i64,
}

fn read_message(output: &mut impl BufRead) -> Option<Json> {
    let mut header = String::new();
    while !header.ends_with("\r\n\r\n") {
        output.read_line(&mut header).ok().filter(|&length| length > 0)?;
    }
    let length = header.trim().strip_prefix("Content-Length: ")?.parse().ok()?;
    serde_json::from_reader(output.take(length)).ok()
}

fn position(text: &str, offset: usize) -> Json {
    let line = text[..offset].rsplit('\n').next().unwrap();
    json!({ "line": text[..offset].matches('\n').count(), "character": line.encode_utf16().count() })
}

pub fn offset(text: &str, position: &Json) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let units: Vec<u16> = text[start..].encode_utf16().take(column).collect();
    start + String::from_utf16(&units).expect("a position inside a character").len()
}

impl Editor {
    pub fn with(files: &[(&str, &str)], abilities: Json) -> Self {
        let folder = Folder::with(files);
        let mut server = start(&folder.path(""), &["lsp"]);
        let (input, mut output) =
            (server.stdin.take().unwrap(), BufReader::new(server.stdout.take().unwrap()));
        let (sender, messages) = channel();
        std::thread::spawn(move || {
            while read_message(&mut output).is_some_and(|message| sender.send(message).is_ok()) {}
        });
        let (texts, published) = (HashMap::new(), HashMap::new());
        let mut editor = Self {
            folder,
            capabilities: Json::Null,
            server,
            input,
            messages,
            texts,
            published,
            unchecked: None,
            count: 0,
        };
        let params = json!({ "rootUri": editor.uri(""), "capabilities": abilities });
        editor.capabilities = editor.request("initialize", params)["capabilities"].take();
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        let path = self.folder.path("").canonicalize().unwrap().join(name).display().to_string();
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        format!("file://{}", path.bytes().map(escape).collect::<String>())
    }

    pub fn send_raw(&mut self, body: &str) {
        write!(self.input, "Content-Length: {}\r\n\r\n{body}", body.len()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Json) {
        self.send_raw(&json!({ "jsonrpc": "2.0", "method": method, "params": params }).to_string());
    }

    fn receive(&mut self) -> Json {
        let message = self.messages.recv_timeout(PATIENCE).expect("the server is silent or gone");
        if message["method"] == "textDocument/publishDiagnostics" {
            let version = &message["params"]["version"];
            // A document that is closed has no version.
            self.unchecked.take_if(|edit| *version == *edit || version.is_null());
            self.published.insert(
                message["params"]["uri"].as_str().unwrap().into(),
                message["params"].clone(),
            );
        }
        message
    }

    /// The whole response, which may be an error.
    pub fn ask(&mut self, method: &str, params: Json) -> Json {
        self.count += 1;
        let id = self.count;
        self.send_raw(
            &json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string(),
        );
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["id"] == id && message["method"].is_null())
            .unwrap()
    }

    /// The server's next error.
    pub fn refusal(&mut self) -> Json {
        std::iter::repeat_with(|| self.receive()).find(|it| !it["error"].is_null()).unwrap()
    }

    /// The parameters of the server's next message of this kind.
    pub fn wait_for(&mut self, method: &str) -> Json {
        std::iter::repeat_with(|| self.receive())
            .find(|message| message["method"] == method)
            .unwrap()["params"]
            .take()
    }

    #[track_caller]
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        let mut response = self.ask(method, params);
        assert!(response["error"].is_null(), "{response}");
        response["result"].take()
    }

    /// Takes in all that earlier edits lead to, which could else pass for the next one's diagnostics.
    fn settle(&mut self) {
        while self.unchecked.is_some() {
            self.receive();
        }
        // Other files' diagnostics may follow, but they come before any answer.
        self.ask("$/nothing", Json::Null);
    }

    fn next_version(&mut self) -> i64 {
        self.count += 1;
        *self.unchecked.insert(self.count)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let uri = self.uri(name);
        self.settle();
        self.published.remove(&uri);
        self.texts.insert(uri.clone(), text.into());
        let version = self.next_version();
        let item =
            json!({ "uri": uri, "languageId": "houserules", "version": version, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": item }));
    }

    /// Sends only what changes, as an editor does.
    pub fn type_over(&mut self, name: &str, old: &str, new: &str) {
        let uri = self.uri(name);
        self.settle();
        self.published.clear();
        let text = self.texts.get_mut(&uri).unwrap();
        let start = text.find(old).expect(old);
        let range =
            json!({ "start": position(text, start), "end": position(text, start + old.len()) });
        text.replace_range(start..start + old.len(), new);
        let document = json!({ "uri": uri, "version": self.next_version() });
        let changes = json!([{ "range": range, "text": new }]);
        self.notify(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": changes }),
        );
    }

    /// The next diagnostics for this file.
    pub fn diagnostics(&mut self, name: &str) -> Vec<Json> {
        loop {
            match self.published.remove(&self.uri(name)) {
                Some(params) => return params["diagnostics"].as_array().unwrap().clone(),
                None => drop(self.receive()),
            }
        }
    }

    pub fn whole(&self, name: &str) -> Json {
        json!({ "textDocument": { "uri": self.uri(name) } })
    }

    /// The parameters for the place that `piece` marks with the cursor.
    #[track_caller]
    pub fn at(&self, name: &str, piece: &str) -> Json {
        let text = &self.texts[&self.uri(name)];
        let offset =
            text.find(&piece.replace(CURSOR, "")).expect(piece) + piece.find(CURSOR).unwrap();
        json!({ "textDocument": { "uri": self.uri(name) }, "position": position(text, offset) })
    }

    fn text(&self, name: &str) -> String {
        self.texts.get(&self.uri(name)).cloned().unwrap_or_else(|| self.folder.read(name))
    }

    pub fn text_of(&self, name: &str, range: &Json) -> String {
        let text = self.text(name);
        text[offset(&text, &range["start"])..offset(&text, &range["end"])].into()
    }

    /// The file as these edits would leave it.
    pub fn edited(&self, name: &str, edits: &Json) -> String {
        let (before, mut text) = (self.text(name), self.text(name));
        for edit in edits.as_array().unwrap().iter().rev() {
            let [start, end] = ["start", "end"].map(|end| offset(&before, &edit["range"][end]));
            text.replace_range(start..end, edit["newText"].as_str().unwrap());
        }
        text
    }

    /// Says `exit`, and gives the exit code and what the server wrote to standard error.
    pub fn leave(&mut self) -> (i32, String) {
        self.notify("exit", Json::Null);
        let mut log = String::new();
        self.server.stderr.take().unwrap().read_to_string(&mut log).unwrap();
        (self.server.wait().unwrap().code().unwrap(), log)
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}
