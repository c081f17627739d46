//! Any bytes, read as a table: whole for one input, and as the stream of a batch.

#![no_main]

use std::io::Cursor;
use std::sync::LazyLock;

use houserules::internals::data::Data;
use houserules::internals::data::sheet::{
    Cells, Dialect, Hints, Layout, Problem, Records, Table, Wanted,
};
use houserules_fuzz::{INPUTS, choose_input, read_case, read_input};

static CASES: LazyLock<Wanted> = LazyLock::new(|| Wanted::cases(INPUTS.script()));

fn whole(index: usize, bytes: &[u8]) -> Result<(), Problem> {
    let script = INPUTS.script();
    let input = &script[script.inputs[index].var];
    let wanted = Wanted::input(&input.name, &input.shape, &script.types);
    let text = String::from_utf8_lossy(bytes).into_owned();
    let table =
        Table::new("table.csv", text, Dialect::Csv, &wanted, &Hints::default(), &mut Vec::new())?;
    read_input(index, &Data::Table(&table));
    Ok(())
}

fn stream(bytes: &[u8]) -> Result<(), Problem> {
    let source = Box::new(Cursor::new(bytes.to_vec()));
    let mut records = Records::new(source);
    let layout = Layout::find(
        "cases.csv",
        &mut records,
        Dialect::Csv,
        &CASES,
        &Hints::default(),
        &mut Vec::new(),
    )?;
    let (mut cells, mut last_line) = (Cells::new(layout.delimiter), 0);
    while let Some((record, bytes)) = records.next_record()? {
        assert!(std::mem::replace(&mut last_line, record.line) < record.line);
        if let Ok(row) = cells.row(&record, bytes, &layout.sheet) {
            read_case(&Data::Row(&row));
        }
    }
    Ok(())
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((index, rest)) = choose_input(bytes) else { return };
    for read in [whole(index, rest), stream(rest)] {
        assert!(!matches!(read, Err(Problem::Io(_))), "reading from memory cannot fail");
    }
});
