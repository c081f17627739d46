//! `houserules run`: one run, and its result.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use houserules::internals::data::sheet::write::rows_of;
use houserules::internals::engine::Program;
use houserules::internals::types::{Type, Types, Value};

use crate::cli::csv::SheetFlags;
use crate::cli::failure::{Exit, Outcome};
use crate::cli::flags::{MoveFlags, RunFlags};
use crate::cli::inputs::InputArgs;
use crate::cli::table::{self, Align};
use crate::cli::terminal::Palette;
use crate::cli::{json, output, watch};

/// Run a script and print its result
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  houserules run rules/dart.rules \"1D2S#10S\"
  houserules run rules/dart.rules \"1S2D*3T\" --set star_factor=3
  houserules run rules/bandage.rules '[5,1,5]' health=30 attacks=@attacks.json
  houserules run rules/league.rules @season.xlsx --to csv")]
pub struct Args {
    /// The .rules file
    file: PathBuf,

    #[command(flatten)]
    sheet: SheetFlags,

    #[command(flatten)]
    inputs: InputArgs,

    /// Run again whenever the script or an input file is saved
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    moves: MoveFlags,

    #[command(flatten)]
    flags: RunFlags,
}

pub fn run(args: &Args) -> Outcome {
    let sheet = args.sheet.writer()?;
    watch::repeat_if(args.watch, || {
        let program = args.flags.load(&args.file)?;
        let mut runner = program.runner(args.flags.options_with(args.moves.moves()));
        args.inputs.read(&program)?.apply_all(&mut runner)?;
        let (result, types) = (runner.run(args.flags.seed())?, &program.script().types);
        match sheet {
            Some(sheet) => sheet.print(|row| rows_of(types, &result, program.result_type(), row)),
            None => print_result(&program, &result),
        }
        Ok(Exit::Done)
    })
}

fn print_result(program: &Program, result: &Value) {
    let (types, ty) = (&program.script().types, program.result_type());
    if !output::json()
        && io::stdout().is_terminal()
        && let Some(table) = as_table(types, result, ty)
    {
        return output::print(&table);
    }
    let written = types.to_json(result, ty);
    if written.starts_with('"') && !output::json() {
        output::print_text(&types.show(result, ty));
    } else {
        output::println(&json::safe(written));
    }
}

/// A list of records, if it has any, with a column for each field.
fn as_table(types: &Types, result: &Value, ty: &Type) -> Option<String> {
    let (Value::List(items) | Value::Set(items)) = result else { return None };
    let item = ty.present().item()?;
    // A record that is written in its notation reads best in it.
    let is_text = matches!(item, Type::Record(id) if !types[*id].notations.is_empty() && !types[*id].has_state());
    let fields = types.fields_of(item);
    if items.is_empty() || fields.is_empty() || is_text || item.is_tuple() {
        return None;
    }
    let align = |ty: &Type| match ty.present() {
        Type::Int | Type::Number => Align::Right,
        _ => Align::Left,
    };
    let columns: Vec<_> = fields.iter().map(|(name, ty)| (name.as_str(), align(ty))).collect();
    let row = |item: &Value| match item {
        Value::Record(values) => {
            values.iter().zip(&fields).map(|(value, (_, ty))| types.show(value, ty)).collect()
        }
        _ => Vec::new(),
    };
    Some(table::render(&columns, &items.iter().map(row).collect::<Vec<_>>(), Palette::stdout()))
}
