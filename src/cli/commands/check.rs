//! `houserules check`: every error and warning, without running anything.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use houserules::scripts::Plan;
use houserules::{Problem, Wording};
use serde::Serialize;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::setting;
use crate::cli::loader::FileLoader;
use crate::cli::{files, output, script, terminal, watch};
use crate::text::{self, Palette, json};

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
    json: Vec<String>,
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
                failure.problems.iter().for_each(|problem| findings.add(problem));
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
    let checked = script::check(path, loader.clone())?;
    let rules = match checked.rules {
        Err(error) if checked.problems.iter().any(Problem::is_error) => return Err(error.into()),
        rules => rules,
    };
    findings.add_warnings(checked.problems);
    // A file with no result is only there to be used.
    if let Ok(rules) = rules {
        let rules = script::with_settings(&rules, &args.set)?;
        findings.add_warnings(rules.warnings());
        if args.plans {
            rules.plans().iter().for_each(|plan| findings.add_plan(plan));
        }
    }
    Ok(())
}

#[derive(Serialize)]
struct PlanNote<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    severity: &'a str,
    code: &'a str,
    message: String,
    plan: &'a str,
    reason: &'a str,
}

impl Findings {
    fn is_new(&mut self, finding: &impl Serialize) -> bool {
        let json = output::to_json(finding);
        let is_new = self.said.insert(json.clone());
        self.json.extend(is_new.then_some(json));
        is_new
    }

    fn add_warnings(&mut self, warnings: Vec<Problem>) {
        warnings.into_iter().for_each(|it| self.add(&it.worded(Wording::Flags)));
    }

    fn add(&mut self, problem: &Problem) {
        if self.is_new(problem) && !output::json() {
            *if problem.is_error() { &mut self.errors } else { &mut self.warnings } += 1;
            output::eprintln(&problem.render(terminal::error_style()));
        }
    }

    fn add_plan(&mut self, Plan { place, subject, plan, reason, .. }: &Plan) {
        let (file, line, column, message) =
            (&place.file, place.line, place.column, format!("{subject}: {plan}"));
        let note =
            PlanNote { file, line, column, severity: "note", code: "plan", message, plan, reason };
        if self.is_new(&note) && !output::json() {
            let palette = Palette::stdout();
            output::println(&format!(
                "{}  {}\n    {}: {}",
                palette.dim(&text::safe(&format!("{file}:{line}"))),
                text::safe(subject),
                palette.cyan(plan),
                text::safe(reason),
            ));
        }
    }

    fn summary(&self, files: usize) -> String {
        let (palette, files) = (Palette::stderr(), text::count(files, "file"));
        let errors = text::count(self.errors, "error");
        let warnings = text::count(self.warnings, "warning");
        match (self.errors, self.warnings) {
            (0, 0) => palette.green(&format!("no problems in {files}")),
            (0, _) => palette.yellow(&format!("{warnings} in {files}")),
            (_, 0) => palette.red(&format!("{errors} in {files}")),
            _ => palette.red(&format!("{errors} and {warnings} in {files}")),
        }
    }
}
