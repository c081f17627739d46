//! `houserules odds`: the distribution of a script's result, once or for each of several values or rows.

mod each;
pub mod print;
pub mod sheet;
pub mod swept;

use std::path::PathBuf;

use houserules::internals::analysis::balance::chart::{self, Side};
use houserules::internals::analysis::balance::{Point, Question, Sweep, sweep};
use houserules::internals::analysis::json::{self, Object};
use houserules::internals::analysis::odds::Odds;
use houserules::internals::analysis::odds::chart::svg;
use houserules::internals::number::Number;
use houserules::internals::report::of_odds;
use houserules::internals::source::Wording;

use crate::cli::balance::{self, BalanceArgs, Varied, varied};
use crate::cli::failure::{Exit, Failure, Outcome};
use crate::cli::{files, output};
use each::Rows;

/// Show how likely each result is, over chance and over the inputs that are not given
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules odds rules/gacha.rules --svg pulls.svg
  houserules odds rules/gacha.rules --sweep hard_pity=60,75,90
  houserules odds rules/bandage.rules health=100 --of 'result > 0'
  houserules odds rules/armoury.rules --each rules/weapons.csv --sweep armor=0..4 --to csv")]
pub struct Args {
    /// Work the odds out for each value of a param or input: 1,2,5 or 0..4 or 0.1..0.5/0.1. Two make a grid
    #[arg(long, value_name = "NAME=VALUES", value_parser = varied)]
    sweep: Vec<Varied>,

    /// Work the odds out for each row of this file, which gives inputs as in `batch`
    #[arg(long, value_name = "FILE")]
    each: Option<PathBuf>,

    #[command(flatten)]
    common: BalanceArgs,
}

/// What was asked, and what came of it.
pub struct Answer<'a> {
    question: Question<'a>,
    rows: Option<&'a Rows>,
    /// The rows, if there are any, and then the axes.
    sides: Vec<Side>,
    sweep: Sweep,
}

pub fn run(args: &Args) -> Outcome {
    let (common, writer) = (&args.common, args.common.sheet.writer()?);
    let program = common.load()?;
    let axes = args.sweep.iter().map(|it| it.axis(&program, |_| Number::ONE));
    let axes = axes.collect::<Result<Vec<_>, _>>()?;
    if axes.len() > 2 || matches!(&axes[..], [a, b] if a.name == b.name) {
        return Err(Failure::usage(
            "wrong-usage",
            "`--sweep` takes one name, or two different ones",
        )
        .help("for more, put the cases in a table and pass it with `--each`"));
    }
    let file = args.each.as_deref().map(|path| each::describe(path, &common.inputs, &program));
    let inputs = common.inputs.read_beside(&program, file.as_ref())?;
    let rows = file.map(|file| Rows::read(&file, &common.inputs.table, &program)).transpose()?;
    let cells = rows.as_ref().map(Rows::cells).unwrap_or_default();
    let data = rows.as_ref().map(|rows| rows.data(&cells));
    let given = balance::given(&inputs);
    let question =
        Question { program: &program, given: &given, rows: data.as_deref(), axes: &axes };
    if let (Some(_), Some((why, help))) = (&common.svg, chart::obstacle(&question)) {
        return Err(Failure::usage("wrong-usage", why).help(help));
    }
    let found = common.session(&program).run(|settings, host| sweep(question, settings, host));
    let sweep = found.map_err(balance::failure)?;
    let sides = rows.iter().map(Rows::side).chain(axes.iter().map(Side::of)).collect();
    let answer = Answer { question, rows: rows.as_ref(), sides, sweep };
    answer.sweep.odds().take(1).for_each(|odds| balance::warn_of_draws(&program, odds));
    rows.iter().for_each(|rows| rows.warn(&answer.sweep));
    let only = answer.sweep.odds().next().filter(|_| answer.sides.is_empty());
    match (writer, only) {
        _ if output::json() => answer.print_json(),
        (Some(writer), Some(odds)) => writer.print(|row| sheet::outcomes(&program, odds, row)),
        (Some(writer), None) => writer.print(|row| sheet::points(&answer, row)),
        (None, Some(odds)) => print::odds(&program, odds),
        (None, None) => swept::print(&answer),
    }
    let (done, planned) = (answer.sweep.points.len(), answer.sweep.planned);
    if done < planned && !output::json() {
        output::eprintln(&format!("interrupted after {done} of {planned}"));
    }
    if let Some(path) = &common.svg {
        let by: Vec<&str> = answer.sides.iter().map(|side| side.name.as_str()).collect();
        let title = format!("{}, by {}", common.name(), by.join(" and "));
        let swept = || chart::sweep_svg(&title, &question, &answer.sides, &answer.sweep);
        files::write(path, only.map_or_else(swept, |odds| svg(&common.name(), &program, odds)))?;
    }
    Ok(match &answer.sweep {
        sweep if sweep.points.iter().any(|point| point.odds.is_err()) => Exit::Finding,
        sweep if sweep.is_cancelled() || sweep.odds().any(|odds| odds.has_undecided()) => {
            Exit::Limit
        }
        _ => Exit::Done,
    })
}

impl Answer<'_> {
    /// One object, or with rows a line for each.
    fn print_json(&self) {
        let points = &self.sweep.points;
        let Some(rows) = self.rows else {
            let is_cut = points.len() < self.sweep.planned;
            let object =
                to_json(&self.question, points).maybe("interrupted", is_cut.then_some(true));
            return output::println(&object.to_string());
        };
        for of_row in points.chunk_by(|a, b| a.row == b.row) {
            let line = Object::new().maybe("line", of_row[0].row.map(|row| rows.all[row].line));
            output::println(&line.and(&to_json(&self.question, of_row)).to_string());
        }
    }
}

/// The points of one row, or all if there are no rows.
fn to_json(question: &Question, points: &[Point]) -> Object {
    let report = |odds: &Odds| {
        Object::of(&of_odds(odds, question.program, question.wants_mean(), Wording::Flags))
    };
    let item = |point: &Point| {
        let values: Vec<_> =
            question.axes.iter().zip(&point.at).map(|(axis, at)| axis.json(*at)).collect();
        let object = match &values[..] {
            [] => Object::new(),
            [value] => Object::new().raw("value", value),
            _ => Object::new().raw("values", json::array(&values)),
        };
        match &point.odds {
            Ok(odds) => object.and(&report(odds)),
            Err(error) => {
                let first = error.first();
                let error = Object::new().text("code", first.code).text("message", &first.message);
                object.raw("error", error.maybe("help", first.help.as_deref().map(json::string)))
            }
        }
    };
    let names = question.axes.iter().map(|axis| json::string(&axis.name));
    match question.axes {
        [] => return points.first().map(item).unwrap_or_default(),
        [axis] => Object::new().text("param", &axis.name),
        _ => Object::new().raw("params", json::array(names)),
    }
    .raw("sweep", json::array(points.iter().map(item)))
}
