//! Every feature of the language server, with Korean names and emoji on the line.

use serde_json::{Value as Json, json};

use crate::editor::{CURSOR, Editor, offset};

const SHARED: &str = "\
# 한 번의 공격.
record 공격 \"🗡{피해}\" { 피해: 0.. }

# 피해의 배수.
param 배수 = 2

fn 실제(a: 공격) = a.피해 * 배수
";

const GAME: &str = "\
use \"공통 lib.rules\"

enum 기분 { 좋음 = \"😀\", 나쁨 = \"😞\" }

input 공격들: [공격]

# 남은 체력.
state 체력 = 100
state stop = 0

each 한번 in 공격들 {
  rule 맞음 when \"🎯🎯\" != \"{체력}\" { 체력 -= 실제(한번) }
  rule 끝 when 체력 <= 0 { stop }
}

result len(\"🎯\") * 체력 + 배수 + ordinal(좋음) + stop

test \"🎯 하나\": [\"🗡10\"] => 82
";

const LIB: &str = "공통 lib.rules";
const MAIN: &str = "게임.rules";

fn editor() -> Editor {
    let other = "use \"../공통 lib.rules\"\nresult \"🎯{배수}\"\n";
    let mut editor = Editor::with(&[(LIB, SHARED), ("deep/other.rules", other)], json!({}));
    editor.open(MAIN, GAME);
    assert_eq!(editor.diagnostics(MAIN), Vec::<Json>::new());
    editor
}

fn with(mut params: Json, key: &str, value: Json) -> Json {
    params[key] = value;
    params
}

fn each<'j>(list: &'j Json, key: &str) -> Vec<&'j str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

#[test]
fn errors_follow_the_typing_and_a_quick_fix_mends_one() {
    let mut editor = editor();
    editor.type_over(MAIN, "{ 체력 -=", "{ 체려 -=");
    let errors = editor.diagnostics(MAIN);
    assert_eq!(
        (errors.len(), &errors[0]["code"], &errors[0]["severity"]),
        (1, &json!("unknown-name"), &json!(1))
    );
    assert_eq!(editor.text_of(MAIN, &errors[0]["range"]), "체려");
    assert!(errors[0]["message"].as_str().unwrap().contains("did you mean `체력`?"));

    let params = with(
        with(editor.whole(MAIN), "range", errors[0]["range"].clone()),
        "context",
        json!({ "diagnostics": [] }),
    );
    let actions = editor.request("textDocument/codeAction", params);
    assert_eq!(each(&actions, "title"), ["Change `체려` to `체력`"]);
    assert_eq!(editor.edited(MAIN, &actions[0]["edit"]["changes"][editor.uri(MAIN)]), GAME);

    editor.type_over(MAIN, "체려 -= 실제(한번)", "체력 -= 실제(한번) + (한번?.피해 ?? 0) * 0");
    let warnings = editor.diagnostics(MAIN);
    assert_eq!((warnings.len(), &warnings[0]["severity"]), (1, &json!(2)));
    editor.notify("textDocument/didClose", editor.whole(MAIN));
    assert!(editor.diagnostics(MAIN).is_empty());
}

#[test]
fn an_edit_of_a_used_file_reaches_its_users_before_and_after_saving() {
    let mut editor = editor();
    editor.open(LIB, SHARED);
    editor.diagnostics(LIB);
    editor.diagnostics(MAIN);
    editor.type_over(LIB, "a.피해", "a.없음");
    let errors = editor.diagnostics(MAIN);
    assert_eq!(editor.text_of(MAIN, &errors[0]["range"]), "\"공통 lib.rules\"");
    let related = &errors[0]["relatedInformation"][0]["location"];
    assert_eq!(
        (editor.text_of(LIB, &related["range"]), &related["uri"]),
        ("없음".into(), &json!(editor.uri(LIB)))
    );

    editor.notify("textDocument/didClose", editor.whole(LIB));
    assert!(editor.diagnostics(MAIN).is_empty());
    editor.folder.edit(LIB, "fn 실제", "fn 다른것");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert_eq!(editor.diagnostics(MAIN)[0]["code"], "unknown-function");
}

#[test]
fn hover_gives_the_type_and_the_doc_comment() {
    let mut editor = editor();
    for (piece, signature, doc) in [
        ("{ 체‸력 -=", "state 체력: Int", "남은 체력."),
        ("\"{‸체력}\"", "state 체력: Int", "남은 체력."),
        ("+ ‸배수", "param 배수: Int = 2", "피해의 배수."),
        ("[공‸격]", "record 공격 \"🗡{피해}\" {\n  피해: 0..\n}", "한 번의 공격."),
        ("‸실제", "fn 실제(a: 공격) -> Int", ""),
        ("(한번‸)", "한번: 공격", ""),
        ("(‸좋음)", "기분.좋음 = \"😀\"", ""),
        ("‸ordinal", "ordinal(variant: E) -> Int", "A variant's position in its enum, from 0."),
    ] {
        let hover = editor.request("textDocument/hover", editor.at(MAIN, piece));
        assert_eq!(
            hover["contents"]["value"],
            format!("```rules\n{signature}\n```\n\n{doc}").trim_end()
        );
    }
    assert_eq!(editor.request("textDocument/hover", editor.at(MAIN, "wh‸en")), Json::Null);
}

#[test]
fn definitions_and_references_cross_files() {
    let mut editor = editor();
    let local = editor.request("textDocument/definition", editor.at(MAIN, "(‸한번)"));
    assert_eq!(local["range"]["start"], editor.at(MAIN, "each ‸한번")["position"]);
    let used = editor.request("textDocument/definition", editor.at(MAIN, "‸실제"));
    assert_eq!(
        (&used["uri"], editor.text_of(LIB, &used["range"])),
        (&json!(editor.uri(LIB)), "실제".into())
    );
    assert_eq!(
        editor.request("textDocument/definition", editor.at(MAIN, "‸lib"))["uri"],
        editor.uri(LIB)
    );

    for (with_declaration, in_lib) in [(true, 2), (false, 1)] {
        let params = with(
            editor.at(MAIN, "+ ‸배수"),
            "context",
            json!({ "includeDeclaration": with_declaration }),
        );
        let found = editor.request("textDocument/references", params);
        let count =
            |name| each(&found, "uri").iter().filter(|uri| **uri == editor.uri(name)).count();
        assert_eq!([MAIN, LIB, "deep/other.rules"].map(count), [1, in_lib, 1]);
    }
    let marks = editor.request("textDocument/documentHighlight", editor.at(MAIN, "state ‸체력"));
    assert_eq!(
        marks
            .as_array()
            .unwrap()
            .iter()
            .map(|mark| editor.text_of(MAIN, &mark["range"]))
            .collect::<Vec<_>>(),
        ["체력"; 5]
    );
}

#[test]
fn rename_reaches_holes_notations_and_closed_files() {
    let mut editor = editor();
    let range = editor.request("textDocument/prepareRename", editor.at(MAIN, "{ 체‸력 -="));
    assert_eq!(editor.text_of(MAIN, &range), "체력");
    let edit = editor.request(
        "textDocument/rename",
        with(editor.at(MAIN, "+ ‸배수"), "newName", json!("factor")),
    );
    let after = |name| editor.edited(name, &edit["changes"][editor.uri(name)]);
    assert_eq!(after(MAIN), GAME.replace("배수", "factor"));
    assert_eq!(after(LIB), SHARED.replace("배수 =", "factor =").replace("* 배수", "* factor"));
    assert!(after("deep/other.rules").ends_with("\"🎯{factor}\"\n"));

    editor.open(LIB, SHARED);
    let edit = editor
        .request("textDocument/rename", with(editor.at(LIB, "a.‸피해"), "newName", json!("힘")));
    assert!(
        editor.edited(LIB, &edit["changes"][editor.uri(LIB)]).contains("\"🗡{힘}\" { 힘: 0.. }")
    );
}

#[test]
fn rename_refuses_what_would_change_the_meaning() {
    let mut editor = editor();
    editor.open("hide.rules", "param p = 1\nfn f(x: Int) = x + p\nresult f(1)\n");
    editor.open("broken.rules", "let p = 1\nfn f() = p +* 2\nresult p\n");
    for (file, piece, new_name, reason) in [
        (MAIN, "state ‸체력", "stop", "already declared"),
        (MAIN, "state ‸체력", "where", "cannot be a name"),
        (MAIN, "state ‸체력", "🎯", "cannot be a name"),
        (MAIN, "‸ordinal", "position", "built in"),
        ("hide.rules", "f(‸x", "p", "already means something else"),
        ("broken.rules", "let ‸p", "q", "syntax errors"),
    ] {
        let response = editor
            .ask("textDocument/rename", with(editor.at(file, piece), "newName", json!(new_name)));
        assert!(
            response["error"]["message"].as_str().is_some_and(|said| said.contains(reason)),
            "{response}"
        );
    }
}

#[test]
fn completion_works_in_a_half_typed_file() {
    let mut editor = editor();
    let start =
        "use \"공통 lib.rules\"\nenum 기분 { 좋음, 나쁨 }\ninput 공격들: [공격]\nstate 체력 = 1\n";
    let mut complete = |typed: &str| {
        editor.open("new.rules", &format!("{start}{}", typed.replace(CURSOR, "")));
        let items = editor
            .request("textDocument/completion", editor.at("new.rules", &format!("= 1\n{typed}")));
        each(&items, "label").into_iter().map(String::from).collect::<Vec<_>>()
    };
    for typed in [
        "result len(\"🎯\") + 공격들[0].‸",
        "result sum(a.‸ for a in 공격들)",
        "result sum(a.피‸ for a in 공격들\nfn later() = 1",
        "result \"🎯 {first(공격들)?.‸}\"",
        "result \"🎯 {공격들[0].‸",
        "each a in 공격들 {\n  rule r when \"🎯\" != \"\" and a.‸",
        "each a in 공격들 {\n  rule r when a.‸\n  rule s { stop }\n}\nresult 1",
        "each a in 공격들 {\n  rule r {\n    previous(a)?.‸\n    체력 = 1\n  }\n}\nresult 1",
        "each a in 공격들 {\n  rule r { if max(1, a.‸\nresult 1",
        "rule r pick a in 공격들 where a.피해 > 0 order by a.‸",
        "fn f(a: 공격) = if a.‸",
        "fn f(a: 공격) = abs(if true then a.‸",
        "fn f(a: 공격) {\n  let b = a\n  b.‸",
        "table t(a: 공격) {\n  b if b.‸\n}",
    ] {
        assert_eq!(complete(typed), ["피해"], "{typed}");
    }
    assert_eq!(complete("result 기분.‸"), ["좋음", "나쁨"]);
    for (typed, offered, not_offered) in [
        (
            "each 한번 in 공격들 {\n  rule r { 체력 -= ‸",
            &["한번", "체력", "실제", "sum", "좋음", "if"][..],
            &["공격들_", "skip"][..],
        ),
        ("each 한번 in 공격들 {\n  rule r {\n    ‸\n  }\n}", &["한번", "skip"], &["input"]),
        ("each 한번 in 공격들 { }\nresult 한‸", &["체력"], &["한번"]),
        ("input x: [‸", &["공격", "기분", "Int"], &["체력", "sum"]),
        ("fn f(x: ‸", &["공격", "Int"], &["체력"]),
        ("table t(m: 기분) {\n  좋음 => 1\n  ‸\n}", &["나쁨", "배수"], &["체력"]),
        ("rule r on ‸", &["좋음", "나쁨"], &["체력"]),
        ("rule r on 좋‸ { 체력 = 0 }", &["좋음"], &["체력"]),
        ("rule r { emit ‸", &["좋음"], &[]),
        ("result 공격(‸", &["피해", "체력"], &[]),
        ("re‸", &["record", "result"], &["체력"]),
    ] {
        let labels = complete(typed);
        let has = |word: &&str| labels.contains(&word.to_string());
        assert!(offered.iter().all(has) && !not_offered.iter().any(has), "{typed}: {labels:?}");
    }
    for typed in ["# 공격들.‸", "result \"공격들.‸\"", "let ‸", "result 1‸"] {
        assert_eq!(complete(typed), Vec::<String>::new(), "{typed}");
    }
}

#[test]
fn the_outline_holds_rules_in_their_stages() {
    let mut editor = editor();
    editor.type_over(MAIN, "input 공격들: [공격]", "input 공격들: [공격]\nfn half(");
    let outline = editor.request("textDocument/documentSymbol", editor.whole(MAIN));
    let names = ["기분", "공격들", "체력", "stop", "each 한번 in 공격들", "result", "\"🎯 하나\""];
    assert_eq!(each(&outline, "name"), names);
    assert_eq!(each(&outline[4]["children"], "name"), ["맞음", "끝"]);
    assert_eq!(editor.text_of(MAIN, &outline[0]["children"][1]["selectionRange"]), "나쁨");
}

#[test]
fn formatting_changes_only_the_untidy_lines() {
    let mut editor = editor();
    let tidy = "let a = 1\nlet 표 = \"🎯\" + \"b\"\nresult 표\n";
    let options = json!({ "tabSize": 8, "insertSpaces": false });
    let mut format = |text: &str| {
        editor.open("f.rules", text);
        let edits = editor.request(
            "textDocument/formatting",
            with(editor.whole("f.rules"), "options", options.clone()),
        );
        edits.as_array().map(|list| {
            (list.first().map(|edit| edit["newText"].clone()), editor.edited("f.rules", &edits))
        })
    };
    assert_eq!(
        format(&tidy.replace("\" + ", "\"+")),
        Some((Some(json!("let 표 = \"🎯\" + \"b\"\n")), tidy.into()))
    );
    assert_eq!(format(tidy), Some((None, tidy.into())));
    assert_eq!(format(tidy.trim_end()).unwrap().1, tidy);
    assert_eq!(format("let a = (\n"), None);
}

#[test]
fn semantic_tokens_tell_a_name_from_a_keyword() {
    let mut editor = editor();
    let legend = editor.capabilities["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
    let data =
        editor.request("textDocument/semanticTokens/full", editor.whole(MAIN))["data"].take();
    let numbers: Vec<u64> = serde_json::from_value(data).unwrap();
    let (mut line, mut column, mut tokens) = (0, 0, Vec::new());
    for token in numbers.chunks(5) {
        (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
        let [start, end] = [column, column + token[2]]
            .map(|at| offset(GAME, &json!({ "line": line, "character": at })));
        tokens.push(format!(
            "{}:{}",
            &GAME[start..end],
            legend[token[3] as usize].as_str().unwrap()
        ));
    }
    let tokens = tokens.join(" ");
    for piece in [
        "# 남은 체력.:comment state:keyword 체력:variable 100:number state:keyword stop:variable",
        "맞음:event when:keyword \"🎯🎯\":string \"{:string 체력:variable }\":string 체력:variable 실제:function",
        "0:number stop:keyword result:keyword len:function",
        "공격들:variable 공격:struct",
        "좋음:enumMember stop:variable",
    ] {
        assert!(tokens.contains(piece), "no {piece} in {tokens}");
    }
}

#[test]
fn each_test_line_shows_its_outcome() {
    let mut editor = editor();
    let titles = |lenses: Json| {
        lenses
            .as_array()
            .unwrap()
            .iter()
            .map(|lens| lens["command"]["title"].as_str().unwrap().into())
            .collect::<Vec<String>>()
    };
    assert_eq!(titles(editor.request("textDocument/codeLens", editor.whole(MAIN))), ["✓ passed"]);

    editor.type_over(MAIN, "=> 82", "=> 83");
    let range =
        json!({ "start": { "line": 0, "character": 0 }, "end": { "line": 99, "character": 0 } });
    let hints = editor.request("textDocument/inlayHint", with(editor.whole(MAIN), "range", range));
    assert_eq!(
        (&hints[0]["label"], &hints[0]["position"]),
        (&json!("✗ failed"), &editor.at(MAIN, "=> 83‸")["position"])
    );
    let failure = editor.diagnostics(MAIN).remove(0);
    assert_eq!(editor.text_of(MAIN, &failure["range"]), "83");
    assert!(failure["message"].as_str().unwrap().contains("82"), "{failure}");

    let endless = "input n: Int\nstate t = \"a\"\nrepeat { rule r when n > 0 { t += t } }\nresult len(t)\n\
                   test \"endless\": 1 => 1\ntest \"fine\": 0 => 1\ntest \"refused\": \"x\" => 1\n";
    editor.open("endless.rules", endless);
    let shown = titles(editor.request("textDocument/codeLens", editor.whole("endless.rules")));
    assert!(
        shown[0].starts_with("? undecided")
            && shown[1] == "✓ passed"
            && shown[2].starts_with("✗ failed"),
        "{shown:?}"
    );
    let severities: Vec<Json> =
        editor.diagnostics("endless.rules").iter().map(|found| found["severity"].clone()).collect();
    assert_eq!(severities, [2, 1]);
}

#[test]
fn a_used_file_that_changes_on_disk_has_the_tests_run_again() {
    let workspace = json!({ "codeLens": { "refreshSupport": true }, "didChangeWatchedFiles": { "dynamicRegistration": true } });
    let mut editor = Editor::with(
        &[(LIB, SHARED)],
        json!({ "workspace": workspace, "textDocument": { "codeLens": {} } }),
    );
    assert_eq!(editor.capabilities["inlayHintProvider"], false);
    assert!(editor.wait_for("client/registerCapability").to_string().contains("**/*.rules"));
    editor.open(MAIN, GAME);
    editor.wait_for("workspace/codeLens/refresh");
    editor.folder.edit(LIB, "배수 = 2", "배수 = 3");
    editor.notify("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    editor.wait_for("workspace/codeLens/refresh");
    let lenses = editor.request("textDocument/codeLens", editor.whole(MAIN));
    assert_eq!(lenses[0]["command"]["title"], "✗ failed: expected 82, but the result is 73");
}

#[test]
fn a_position_past_the_end_is_clamped() {
    let mut editor = editor();
    editor.open("end.rules", "let 표 = \"🎯\"\r\nresult 표");
    for (line, character) in [(1, 999), (u32::MAX, u32::MAX)] {
        let params = with(
            editor.whole("end.rules"),
            "position",
            json!({ "line": line, "character": character }),
        );
        assert_eq!(
            editor.request("textDocument/hover", params)["contents"]["value"],
            "```rules\nlet 표: Text\n```"
        );
    }
}

#[test]
fn no_request_at_any_place_of_any_prefix_is_a_fault() {
    let mut editor = editor();
    let extras = json!({ "context": { "includeDeclaration": true, "triggerKind": 1, "diagnostics": [] }, "newName": "새것",
        "options": { "tabSize": 2, "insertSpaces": true } });
    for (count, (end, _)) in GAME.char_indices().enumerate().step_by(3) {
        editor.open("part.rules", &GAME[..end]);
        // Also in the middle of an emoji, and past the end.
        let place = json!({ "line": GAME[..end].matches('\n').count(), "character": count % 45 });
        let params = with(
            with(extras.clone(), "position", place.clone()),
            "range",
            json!({ "start": place, "end": place }),
        );
        let params = with(params, "textDocument", json!({ "uri": editor.uri("part.rules") }));
        for method in [
            "hover",
            "definition",
            "references",
            "rename",
            "completion",
            "codeAction",
            "documentSymbol",
            "formatting",
            "semanticTokens/full",
        ] {
            let response = editor.ask(&format!("textDocument/{method}"), params.clone());
            assert!(response["error"].is_null() || method == "rename", "{response}");
        }
    }
    editor.request("shutdown", Json::Null);
    assert_eq!(editor.leave(), (0, String::new()));
}

#[test]
fn bad_messages_are_refused_and_the_server_goes_on() {
    let mut editor = editor();
    editor.send_raw("{ not json");
    editor.notify("textDocument/didChange", json!(7));
    assert_eq!(
        editor.ask("textDocument/hover", json!({ "position": -1 }))["error"]["code"],
        -32602
    );
    assert_eq!(editor.ask("no/such", Json::Null)["error"]["code"], -32601);
    let unopened =
        with(editor.whole("unopened.rules"), "position", json!({ "line": 0, "character": 0 }));
    assert_eq!(editor.request("textDocument/hover", unopened), Json::Null);
    assert!(editor.request("textDocument/hover", editor.at(MAIN, "‸실제")).is_object());
    assert_eq!(editor.leave().0, 1);
}
