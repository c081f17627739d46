//! Drawing survives every kind of text that a file may hold.

use crate::source::Span;

use super::*;

fn draw(text: &str, spans: &[(usize, usize)]) -> String {
    let mut sources = Sources::default();
    let file = sources.add("a.rules", text);
    let label = |diagnostic: Diagnostic, &(start, end): &(usize, usize)| {
        diagnostic.label(Span::new(file, start, end), "here")
    };
    let diagnostic = spans.iter().fold(Diagnostic::error("code", "message"), label);
    render(&diagnostic, &sources, Style::default())
}

fn draw_at(text: &str, word: &str) -> String {
    let start = text.find(word).unwrap();
    draw(text, &[(start, start + word.len())])
}

#[test]
fn columns_count_characters_and_carets_count_widths() {
    let expected = "\
error[code]: message
   ╭─[a.rules:2:8]
 2 │     체력 += bad
   ·             ─┬─
   ·              ╰── here
   ╰────
";
    for line_end in ["\n", "\r\n", "\r"] {
        assert_eq!(
            draw_at(&format!("\u{feff}# 가{line_end}\t체력 += bad{line_end}"), "bad"),
            expected
        );
    }
}

#[test]
fn a_bom_takes_no_column() {
    assert!(draw_at("\u{feff}bad", "bad").contains("[a.rules:1:1]\n 1 │ bad\n"));
}

#[test]
fn a_very_long_line_is_cut_round_the_label() {
    let drawn = draw_at(&format!("{0}bad{0}", "1 + ".repeat(20_000)), "bad");
    assert!(drawn.contains("a.rules:1:80001") && drawn.contains("+ bad1 +"), "{drawn}");
    assert!(drawn.len() < 400, "{drawn}");
    assert!(draw(&"x".repeat(70_000), &[(0, 70_000)]).len() < 600);
}

#[test]
fn control_characters_are_not_printed_raw() {
    let drawn = draw_at("\x1b[2J\x07 bad", "bad");
    assert!(drawn.contains(r"\u{1b}[2J\u{7} bad") && !drawn.contains(['\x1b', '\x07']));
}

#[test]
fn every_pair_of_spans_is_drawn() {
    for text in ["", "\n", "\u{feff}", "\u{feff}\n", "\u{feff}가\r\n\r\tb\x1b\n\n\n\nc\n"] {
        for start in 0..text.len() + 2 {
            for end in 0..text.len() + 2 {
                let drawn = draw(text, &[(start, end), (end, end + 2)]);
                assert_eq!(drawn.matches("here").count(), 2, "{text:?} {start}..{end}\n{drawn}");
            }
        }
    }
}
