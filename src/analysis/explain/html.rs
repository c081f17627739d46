//! An explanation as one page, with no script in it and nothing to fetch.

use std::fmt::Write;

use super::chart;
use super::rows::{PhraseKind, Row};
use super::series::Series;
use super::words::Words;
use crate::analysis::chart::escape;
use crate::engine::{Error, Program, Shown};
use crate::source::FileId;
use crate::text::thousands;
use crate::types::Value;

const STYLE: &str = include_str!("page.css");

pub struct Page<'a> {
    pub program: &'a Program,
    pub outcome: &'a Result<Value, Error>,
    pub rows: &'a [Row],
    /// How many later rows are not on the page.
    pub omitted: u64,
    pub series: &'a [Series],
}

impl Page<'_> {
    pub fn to_html(&self) -> String {
        let name = escape(&self.program.sources().file(FileId(0)).name);
        let charts = match self.series {
            [] => String::new(),
            series => format!(
                "<h2>The state over time</h2>\n<div class=\"charts\">{}</div>",
                chart::figures(series)
            ),
        };
        format!(
            "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <meta http-equiv=\"Content-Security-Policy\" \
             content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
             <title>{name}, explained</title>\n<style>\n{STYLE}</style>\n<main>\n<h1>{name}</h1>\n\
             {}\n{charts}\n<h2>Step by step</h2>\n{}\n<h2>The script</h2>\n{}\n</main>\n</html>\n",
            self.outcome(),
            self.table(),
            self.script(),
        )
    }

    fn outcome(&self) -> String {
        let (class, title, text) = match self.outcome {
            Ok(value) => {
                let shown = Shown { value: value.clone(), ty: self.program.result_type().clone() };
                ("outcome", "Result", escape(&Words::new(self.program).json(&shown)))
            }
            Err(error) => {
                let errors = error.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
                let lines = errors.flat_map(|it| std::iter::once(&it.message).chain(&it.notes));
                let lines: Vec<String> = lines.map(|line| escape(line)).collect();
                ("outcome failed", "No result", lines.join("<br>"))
            }
        };
        format!("<p class=\"{class}\"><span>{title}</span> <code>{text}</code></p>")
    }

    fn table(&self) -> String {
        let words = Words::new(self.program);
        let has_ticks = self.rows.iter().any(|row| !row.ticks.is_empty());
        let has_bindings = self.rows.iter().any(|row| !row.bindings.is_empty());
        let line = |tag: &str, class: &str, [ticks, bindings, rules, phrases]: [String; 4]| {
            let cells = [
                has_ticks.then_some(ticks),
                has_bindings.then_some(bindings),
                Some(rules),
                Some(phrases),
            ];
            let cells = cells.into_iter().flatten().map(|cell| format!("<{tag}>{cell}</{tag}>"));
            format!("<tr{class}>{}</tr>\n", cells.collect::<String>())
        };
        let header = line("th", "", ["Tick", "For", "Rule", "What happened"].map(String::from));
        let mut html = format!("<div class=\"scroll\"><table>\n<thead>{header}</thead>\n<tbody>\n");
        let mut opening = String::new();
        for (index, row) in self.rows.iter().enumerate() {
            let bindings = row.bindings.iter().map(|it| format!("<div>{}</div>", escape(it)));
            let indent = row.indent().replace(' ', "&nbsp;");
            let rules = row.rules.iter().map(|(rule, name)| {
                let span = words.script[*rule].span;
                let line = line_id(span.file, words.line(span));
                format!("<div>{indent}<a href=\"#{line}\">{}</a></div>", escape(name))
            });
            let rules = match row.rules[..] {
                [] => format!("<div class=\"note\">{}</div>", Row::BETWEEN_RULES),
                _ => rules.collect(),
            };
            let phrases = row.phrases.iter().map(|phrase| {
                let class = match phrase.kind {
                    PhraseKind::Rose => "rose",
                    PhraseKind::Fell => "fell",
                    PhraseKind::Changed => "changed",
                    PhraseKind::Note => "note",
                };
                format!("<div class=\"{class}\">{}</div>", escape(&phrase.text))
            });
            if index == 0 && row.rules.is_empty() {
                opening = format!("<div class=\"opening\">{}</div>\n", phrases.collect::<String>());
                continue;
            }
            let cells = [escape(&row.ticks), bindings.collect(), rules, phrases.collect()];
            html += &line("td", if row.is_stretch { " class=\"stretch\"" } else { "" }, cells);
        }
        html += "</tbody></table></div>";
        if self.omitted > 0 {
            let _ = write!(
                html,
                "\n<p class=\"note\">… and {} more rows.</p>",
                thousands(self.omitted)
            );
        }
        opening + &html
    }

    /// The script's own text, and that of each base that has some of its rules.
    fn script(&self) -> String {
        let has_rules =
            |id| self.program.script().own_rules().any(|(_, rule)| rule.span.file == id);
        let bases = self.program.sources().files().skip(1).filter(|(id, _)| has_rules(*id));
        let bases = bases
            .map(|(id, file)| format!("\n<h2>{}</h2>\n{}", escape(&file.name), self.listing(id)));
        self.listing(FileId(0)) + &bases.collect::<String>()
    }

    fn listing(&self, id: FileId) -> String {
        let file = self.program.sources().file(id);
        let lines = (0..file.line_count()).map(|line| {
            let text = escape(&file.text[file.line_range(line)]);
            format!("<li id=\"{}\">{text}</li>\n", line_id(id, line + 1))
        });
        format!("<ol class=\"script scroll\">\n{}</ol>", lines.collect::<String>())
    }
}

fn line_id(file: FileId, line: usize) -> String {
    match file {
        FileId(0) => format!("line-{line}"),
        FileId(file) => format!("file-{file}-line-{line}"),
    }
}
