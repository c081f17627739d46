//! `houserules test`: `test` lines, snapshots, rows of cases, and coverage.

mod report;
mod snapshots;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use houserules::internals::analysis::explain::Words;
use houserules::internals::analysis::testing::{
    Case, CaseRunner, Coverage, Settings, Snapshot, run_test,
};
use houserules::internals::check::{check, tree::Script};
use houserules::internals::engine::Program;

use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::flags::RunFlags;
use crate::cli::loader::FileLoader;
use crate::cli::{files, script, watch};
use report::{Place, Report};
use snapshots::Snapshots;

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
    coverage: Coverage,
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
            coverage: Coverage::default(),
        };
        for path in &scripts {
            if let Err(failure) = session.test_file(path) {
                session.report.untested(path, failure);
            }
        }
        let unknown = args.flags.set.iter().find(|(name, _)| !session.params_found.contains(name));
        let exit = session.report.finish(args.coverage.then_some(&session.coverage));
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
        let Some(program) = self.load(path)? else { return Ok(()) };
        let (script, sources) = (program.script(), program.sources());
        let mut snapshots = Snapshots::open(path, self.args.update)?;
        let flags = &self.args.flags;
        let settings = Settings {
            options: flags.options_with(Default::default()),
            seed: flags.seed(),
            snapshot: snapshots.are_kept(),
        };
        self.coverage.add_script(script, sources);
        for (test, key) in script.tests.iter().zip(Snapshot::keys(&script.tests)) {
            let run = run_test(&program, test, &settings);
            self.coverage.add_run(script, sources, &run);
            let place = Place {
                file: path,
                line: Words::new(&program).line(test.span),
                name: Some(&test.name),
            };
            self.report.add(&place, &run, snapshots.compare(key, &run));
        }
        let remarks = snapshots.close()?;
        for cases in &self.args.cases {
            self.test_cases(&program, &settings, cases)?;
        }
        self.report.end_file(path, remarks);
        Ok(())
    }

    /// None for a file that is only there to be used.
    fn load(&mut self, path: &Path) -> Result<Option<Program>, Failure> {
        let (name, text) = (files::name(path), files::read_script(path)?);
        let program = match Program::compile(&name, &text, self.loader.clone()) {
            Ok(program) => program,
            Err(error) => {
                let checked = check(&name, &text, &*self.loader, &[]);
                let is_library = |it: &Script| {
                    it.result.is_none() && it.tests.is_empty() && self.args.cases.is_empty()
                };
                let library = checked.script.filter(is_library).ok_or(error)?;
                self.coverage.add_script(&library, &checked.sources);
                return Ok(None);
            }
        };
        let has = |name: &str| {
            program.script().params.iter().any(|it| program.script()[it.var].name == name)
        };
        let mut settings = self.args.flags.set.clone();
        settings.retain(|(name, _)| self.is_one_script || has(name));
        self.params_found.extend(settings.iter().map(|(name, _)| name.clone()));
        let program = script::with_settings(&program, &settings)?;
        crate::cli::report::emit(program.warnings(), program.sources());
        Ok(Some(program))
    }

    fn test_cases(
        &mut self,
        program: &Program,
        settings: &Settings,
        path: &Path,
    ) -> Result<(), Failure> {
        let text = files::read_text(path)?;
        let rows = text.lines().flat_map(|line| line.split('\r')).zip(1..);
        let mut runner = CaseRunner::new(program, settings);
        if text.trim().is_empty() {
            return Err(Failure::usage(
                "no-cases",
                format!("there is no case in {}", files::name(path)),
            ));
        }
        for (row, line) in rows.filter(|(row, _)| !row.trim().is_empty()) {
            match Case::parse(row) {
                Ok(case) => {
                    let run = runner.run(&case);
                    self.coverage.add_run(program.script(), program.sources(), &run);
                    self.report.add(
                        &Place { file: path, line, name: case.name.as_deref() },
                        &run,
                        None,
                    );
                }
                Err(why) => self.report.add_bad_row(&Place { file: path, line, name: None }, why),
            }
        }
        Ok(())
    }
}
