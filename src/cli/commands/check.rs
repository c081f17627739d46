//! `houserules check`: every error and warning, without running anything.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use houserules::internals::check::check;
use houserules::internals::engine::{Program, read_files};
use houserules::internals::source::{Diagnostic, Sources};

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::setting;
use crate::cli::json::{self, Object};
use crate::cli::loader::FileLoader;
use crate::cli::terminal::{self, Palette};
use crate::cli::{files, output, report, script, watch};

/// Report every error and warning in scripts, without running them
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules check rules
  houserules check rules/cards.rules --plans")]
pub struct Args {
    /// Scripts, or folders to look for them in
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Show how each query and timeline will run
    #[arg(long)]
    plans: bool,

    /// Check with a param overridden; may be given again
    #[arg(long, value_name = "PARAM=VALUE", value_parser = setting)]
    set: Vec<(String, String)>,

    /// Check again whenever a script is saved
    #[arg(long)]
    watch: bool,
}

#[derive(Default)]
struct Findings {
    /// As JSON, so that what several scripts find in a file that they all use is said once.
    said: HashSet<String>,
    json: Vec<Object>,
    errors: usize,
    warnings: usize,
}

pub fn run(args: &Args) -> Outcome {
    watch::repeat_if(args.watch, || {
        let scripts = files::find_scripts(&args.paths)?;
        let loader = Arc::new(FileLoader::for_all(&scripts));
        let mut findings = Findings::default();
        let mut exits = Vec::new();
        for path in &scripts {
            if let Err(failure) = check_file(path, &loader, args, &mut findings) {
                findings.add(&failure.diagnostics, &failure.sources);
                exits.push(failure.exit);
            }
        }
        if output::json() {
            output::println(&json::array(&findings.json));
        } else {
            output::eprintln(&findings.summary(scripts.len()));
        }
        Ok(exits.into_iter().min().unwrap_or(Exit::Done))
    })
}

fn check_file(
    path: &Path,
    loader: &Arc<FileLoader>,
    args: &Args,
    findings: &mut Findings,
) -> Result<(), Failure> {
    let (name, text) = (files::name(path), files::read_script(path)?);
    let checked = read_files(check(&name, &text, &**loader, &[]), &**loader, Default::default());
    let Some(script) = &checked.script else {
        return Err(Failure::new(Exit::Script, checked.diagnostics, checked.sources));
    };
    findings.add(&checked.diagnostics, &checked.sources);
    // A file with no result is only there to be used.
    if script.result.is_some() {
        let program =
            script::with_settings(&Program::compile(&name, &text, loader.clone())?, &args.set)?;
        findings.add(program.warnings(), program.sources());
        if args.plans {
            findings.add_plans(&program);
        }
    }
    Ok(())
}

impl Findings {
    fn add(&mut self, diagnostics: &[Diagnostic], sources: &Sources) {
        for diagnostic in diagnostics {
            let json = report::to_json(diagnostic, sources);
            if !self.said.insert(json.to_string()) {
                continue;
            }
            *if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
            if output::json() {
                self.json.push(json);
            } else {
                output::eprintln(&report::render(diagnostic, sources, Palette::stderr()));
            }
        }
    }

    fn add_plans(&mut self, program: &Program) {
        let palette = Palette::stdout();
        for note in program.plans() {
            let file = program.sources().file(note.span.file);
            let at = file.position(note.span.start as usize);
            let (plan, subject, reason) = (note.plan, &note.subject, &note.reason);
            let json = Object::new()
                .text("file", &file.name)
                .raw("line", at.line + 1)
                .raw("column", at.column + 1)
                .text("severity", "note")
                .text("code", "plan")
                .text("message", &format!("{subject}: {plan}"))
                .text("plan", plan)
                .text("reason", reason);
            if !self.said.insert(json.to_string()) {
                continue;
            }
            if output::json() {
                self.json.push(json);
                continue;
            }
            output::println(&format!(
                "{}  {}\n    {}: {}",
                palette.dim(&terminal::safe(&format!("{}:{}", file.name, at.line + 1))),
                terminal::safe(subject),
                palette.cyan(plan),
                terminal::safe(reason),
            ));
        }
    }

    fn summary(&self, files: usize) -> String {
        let (palette, files) = (Palette::stderr(), terminal::count(files, "file"));
        let errors = terminal::count(self.errors, "error");
        let warnings = terminal::count(self.warnings, "warning");
        match (self.errors, self.warnings) {
            (0, 0) => palette.green(&format!("no problems in {files}")),
            (0, _) => palette.yellow(&format!("{warnings} in {files}")),
            (_, 0) => palette.red(&format!("{errors} in {files}")),
            _ => palette.red(&format!("{errors} and {warnings} in {files}")),
        }
    }
}
