//! What editors differ in: how they spell a file, what they can show, and what they send by mistake.

use serde_json::{Value as Json, json};

use crate::editor::Editor;

const LIB: &str = "param bonus = 2\n";
const USER: &str = "use \"../lib/lib.rules\"\nresult bonus\n";

/// The URIs in which renaming `bonus` changes something.
fn renamed(editor: &mut Editor, mut place: Json) -> Vec<String> {
    place["newName"] = json!("extra");
    let edit = editor.request("textDocument/rename", place);
    edit["changes"].as_object().unwrap().keys().cloned().collect()
}

#[test]
fn a_uri_that_is_not_escaped_is_served_and_given_back_as_it_came() {
    let mut editor = Editor::with(&[("[v2] ^/lib.rules", LIB)], json!({}));
    let uri = format!("{}[v2] ^/a.rules", editor.uri(""));
    let text = "use \"lib.rules\"\nresult bonus + bonsu";
    let item = json!({ "uri": uri, "languageId": "houserules", "version": 1, "text": text });
    editor.notify("textDocument/didOpen", json!({ "textDocument": item }));
    let published = editor.wait_for("textDocument/publishDiagnostics");
    assert_eq!(published["uri"], uri);
    assert_eq!(published["diagnostics"][0]["code"], "unknown-name");
    let place =
        json!({ "textDocument": { "uri": uri }, "position": { "line": 1, "character": 8 } });
    assert_eq!(renamed(&mut editor, place), [editor.uri("[v2] ^/lib.rules"), uri]);
}

#[test]
fn rename_follows_the_folders_of_the_workspace() {
    let mut editor = Editor::with(&[("lib/lib.rules", LIB), ("game/a.rules", USER)], json!({}));
    assert_eq!(editor.capabilities["workspace"]["workspaceFolders"]["changeNotifications"], true);
    editor.open("lib/lib.rules", LIB);
    let place = editor.at("lib/lib.rules", "‸bonus");
    for (added, removed, files) in [("lib", "", 1), ("game", "lib", 2), ("lib", "game", 1)] {
        let [added, removed] =
            [added, removed].map(|it| json!([{ "uri": editor.uri(it), "name": it }]));
        let event = json!({ "event": { "added": added, "removed": removed } });
        editor.notify("workspace/didChangeWorkspaceFolders", event);
        assert_eq!(renamed(&mut editor, place.clone()).len(), files);
    }
}

#[cfg(unix)]
#[test]
fn a_link_and_its_target_are_two_documents() {
    let mut editor = Editor::with(&[("lib/lib.rules", LIB), ("game/a.rules", USER)], json!({}));
    editor.folder.shell("ln -s lib/lib.rules link.rules").out(0);
    let texts = [("lib/lib.rules", LIB.to_owned()), ("link.rules", format!("# Unsaved.\n{LIB}"))];
    texts.iter().for_each(|(name, text)| editor.open(name, text));
    for (name, text) in &texts {
        let mut place = editor.at(name, "‸bonus");
        let expected = [editor.uri("game/a.rules"), editor.uri(name)];
        assert_eq!(renamed(&mut editor, place.clone()), expected);
        place["newName"] = json!("extra");
        let edits = &editor.request("textDocument/rename", place)["changes"][editor.uri(name)];
        assert_eq!(editor.edited(name, edits), text.replace("bonus", "extra"));
    }

    // Closing one leaves the other's unsaved text in force.
    editor.type_over("lib/lib.rules", "bonus", "other");
    editor.type_over("link.rules", "Unsaved", "Later");
    editor.notify("textDocument/didClose", editor.whole("link.rules"));
    editor.open("game/a.rules", USER);
    assert_eq!(editor.diagnostics("game/a.rules")[0]["code"], "unknown-name");
}

#[cfg(unix)]
#[test]
fn a_closed_file_is_named_through_the_folder_that_the_editor_has() {
    let files = [("real/lib/lib.rules", LIB), ("real/game/a.rules", USER)];
    let mut editor = Editor::with(&files, json!({}));
    editor.folder.shell("ln -s real link").out(0);
    let [added, removed] = ["link", ""].map(|it| json!([{ "uri": editor.uri(it), "name": it }]));
    let event = json!({ "event": { "added": added, "removed": removed } });
    editor.notify("workspace/didChangeWorkspaceFolders", event);
    editor.open("link/game/a.rules", USER);
    let place = editor.at("link/game/a.rules", "‸bonus");
    let expected = ["link/game/a.rules", "link/lib/lib.rules"].map(|name| editor.uri(name));
    assert_eq!(renamed(&mut editor, place), expected);
}

#[test]
fn answers_take_the_form_that_the_editor_can_show() {
    let ask = |abilities: Json| {
        let mut editor = Editor::with(&[], json!({ "textDocument": abilities }));
        editor.open("a.rules", "# A suit.\nenum Suit { Red }\nresult Red");
        let hover = editor.request("textDocument/hover", editor.at("a.rules", "‸Suit {"));
        (hover, editor.request("textDocument/documentSymbol", editor.whole("a.rules")))
    };
    let (hover, outline) = ask(json!({ "hover": { "contentFormat": ["plaintext", "markdown"] } }));
    let plain = json!({ "kind": "plaintext", "value": "enum Suit {\n  Red\n}\n\nA suit." });
    assert_eq!(hover["contents"], plain);
    assert_eq!([&outline[1]["name"], &outline[1]["containerName"]], ["Red", "Suit"]);
    assert_eq!(outline[1]["location"]["range"]["start"], json!({ "line": 1, "character": 12 }));

    let (hover, outline) = ask(json!({
        "hover": { "contentFormat": ["markdown"] },
        "documentSymbol": { "hierarchicalDocumentSymbolSupport": true },
    }));
    assert_eq!(
        [&hover["contents"]["kind"], &outline[0]["children"][0]["name"]],
        ["markdown", "Red"]
    );
}

#[test]
fn only_the_kinds_of_action_that_were_asked_for_are_offered() {
    let mut editor = Editor::with(&[], json!({}));
    editor.open("a.rules", "param bonus = 1\nresult bonsu");
    for (only, count) in [("source.organizeImports", 0), ("quickfix", 1), ("", 1)] {
        let mut params = editor.at("a.rules", "‸bonsu");
        params["range"] = json!({ "start": params["position"], "end": params["position"] });
        params["context"] = json!({ "diagnostics": [], "only": [only] });
        let actions = editor.request("textDocument/codeAction", params);
        assert_eq!(actions.as_array().unwrap().len(), count, "{only}");
    }
}

#[test]
fn what_is_no_message_is_answered_with_its_code() {
    let mut editor = Editor::with(&[], json!({}));
    editor.send_raw(r#"{"id": null, "error": {"code": -32700, "message": ""}}"#);
    for (body, code, id) in [
        ("{ not json", -32700, Json::Null),
        ("[]", -32600, Json::Null),
        (r#"{"id": 7, "method": 1}"#, -32600, json!(7)),
    ] {
        editor.send_raw(body);
        let refusal = editor.refusal();
        assert_eq!((&refusal["error"]["code"], refusal.get("id")), (&json!(code), Some(&id)));
    }
    assert_eq!(editor.request("shutdown", Json::Null), Json::Null);
}
