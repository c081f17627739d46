//! `houserules test`: `test` lines, snapshots, rows of cases, and coverage.

mod report;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use houserules::report::Coverage;
use houserules::{Problem, Rules};

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::RunFlags;
use crate::cli::loader::FileLoader;
use crate::cli::{files, script, watch};
use report::Report;

const DEFAULT_FOLDER: &str = "rules";

/// Run the tests in scripts, and compare what each rule did with its snapshot
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules test
  houserules test rules/dart.rules --coverage
  houserules test rules/dart.rules --update
  houserules test rules/dart.rules --cases games.jsonl")]
pub struct Args {
    /// Scripts, or folders to look for them in [default: rules]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Write each passing test's trace to snapshots/NAME.snap beside its script
    #[arg(long, conflicts_with_all = ["set", "seed"])]
    update: bool,

    /// Also run each line of this file: {"input": …, "expect": …} or {"input": …, "error": true}
    #[arg(long, value_name = "FILE")]
    cases: Vec<PathBuf>,

    /// List the rules and table rows that no test reaches
    #[arg(long)]
    coverage: bool,

    /// Test again whenever a file is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    flags: RunFlags,
}

/// One round of testing.
struct Session<'a> {
    args: &'a Args,
    loader: Arc<FileLoader>,
    /// With several scripts, each takes only the `--set` params that it has.
    is_one_script: bool,
    params_found: Vec<String>,
    report: Report,
    coverage: Vec<Coverage>,
}

pub fn run(args: &Args) -> Outcome {
    watch::repeat_if(args.watch, || {
        let scripts = find(args)?;
        let mut session = Session {
            args,
            loader: Arc::new(FileLoader::for_all(&scripts)),
            is_one_script: scripts.len() == 1,
            params_found: Vec::new(),
            report: Report::new(&scripts, !args.flags.set.is_empty() || args.flags.seed.is_some()),
            coverage: Vec::new(),
        };
        for path in &scripts {
            if let Err(failure) = session.test_file(path) {
                session.report.untested(path, failure);
            }
        }
        let unknown = args.flags.set.iter().find(|(name, _)| !session.params_found.contains(name));
        let exit =
            session.report.finish(args.coverage.then(|| Coverage::of_all(&session.coverage)));
        match unknown {
            Some((name, _)) if !session.is_one_script && exit != Exit::Script => {
                Err(Failure::usage(
                    "unknown-param",
                    format!("none of these scripts has a param `{name}`"),
                ))
            }
            _ => Ok(exit),
        }
    })
}

fn find(args: &Args) -> Result<Vec<PathBuf>, Failure> {
    let default = [PathBuf::from(DEFAULT_FOLDER)];
    if args.paths.is_empty() && !default[0].is_dir() {
        watch::depend_on(&default[0]);
        return Err(Failure::usage("no-scripts", "there is no folder `rules` here").help(
            "name a script or a folder; `houserules test .` tests every script under this one",
        ));
    }
    let scripts = files::find_scripts(if args.paths.is_empty() { &default } else { &args.paths })?;
    if !args.cases.is_empty() && scripts.len() > 1 {
        return Err(Failure::usage(
            "wrong-usage",
            "`--cases` needs to know which script they are for",
        )
        .help("name exactly one script"));
    }
    Ok(scripts)
}

impl Session<'_> {
    fn test_file(&mut self, path: &Path) -> Result<(), Failure> {
        let Some(rules) = self.load(path)? else { return Ok(()) };
        let study = self.args.flags.study(&rules, &Default::default());
        let mut kept = path.with_file_name("snapshots").join(path.file_stem().unwrap_or_default());
        kept.add_extension("snap");
        watch::depend_on(&kept);
        let (name, text) =
            (files::name(&kept), kept.exists().then(|| files::read_text(&kept)).transpose()?);
        let tests =
            study.test_against(text.as_deref().map(|text| (&*name, text)), self.args.update)?;
        self.report.add(&tests.tests);
        self.coverage.push(tests.coverage.clone());
        if let Some(snapshot) = &tests.snapshot {
            let folder = kept.with_file_name("");
            fs::create_dir_all(&folder).map_err(|why| files::cannot_write(&folder, &why))?;
            files::write(&kept, snapshot)?;
        }
        for path in &self.args.cases {
            let cases = study.test_cases(&files::name(path), &files::read_text(path)?)?;
            self.report.add(&cases.tests);
            self.coverage.push(cases.coverage);
        }
        self.report.end_file(path, &tests, name);
        Ok(())
    }

    /// None for a file that is only there to be used.
    fn load(&mut self, path: &Path) -> Result<Option<Rules>, Failure> {
        let checked = script::check(path, self.loader.clone())?;
        let is_tested = checked.has_tests || !self.args.cases.is_empty();
        if checked.rules.is_err() && !is_tested && !checked.problems.iter().any(Problem::is_error) {
            self.coverage.push(checked.coverage);
            return Ok(None);
        }
        let (rules, mut settings) = (checked.rules?, self.args.flags.set.clone());
        settings.retain(|(name, _)| {
            self.is_one_script || checked.params.iter().any(|it| it.name == *name)
        });
        self.params_found.extend(settings.iter().map(|(name, _)| name.clone()));
        let rules = script::with_settings(&rules, &settings)?;
        crate::cli::report::warn(&rules.warnings());
        Ok(Some(rules))
    }
}
