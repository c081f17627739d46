//! Rows are cut the same way however their bytes arrive.

use std::io::{self, Read};

use crate::number::Generator;

use super::records::MAX_ROW_BYTES;
use super::{Cells, Records};

/// Gives its bytes a few at a time, as a pipe may.
struct Dribble(io::Cursor<Vec<u8>>, usize);

impl Read for Dribble {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let most = buffer.len().min(self.1);
        self.0.read(&mut buffer[..most])
    }
}

fn dribble(bytes: &[u8], most: usize) -> Box<Dribble> {
    Box::new(Dribble(io::Cursor::new(bytes.into()), most))
}

/// Each row as `line:cell|cell`, or `line:code` if it is broken.
fn rows(mut records: Records) -> Vec<String> {
    records.delimiter = Some(b',');
    let (mut rows, mut cells) = (Vec::new(), Cells::new(b','));
    while let Some((record, bytes)) = records.next_record().unwrap() {
        let row = record.text(bytes).map(|text| cells.owned(text).join("|"));
        rows.push(format!("{}:{}", record.line, row.unwrap_or_else(|flaw| flaw.code.into())));
    }
    rows
}

#[test]
fn rows_know_their_lines() {
    let text = "a,b\r\n\r\n,\n\"x\ny\",\"say \"\"hi\"\"\"\r1, \"2,3\" \n5\" disk,z";
    let expected = ["1:a|b", "4:x\ny|say \"hi\"", "6:1|2,3", "7:5\" disk|z"];
    assert_eq!(rows(Records::of_text(text)), expected);
}

#[test]
fn a_stray_quote_loses_only_its_own_row() {
    let text = "\"a,1\nb,2\n\"c\",3\n\"d,4\ne,5\n";
    assert_eq!(
        rows(Records::of_text(text)),
        ["1:bad-quotes", "2:b|2", "3:c|3", "4:bad-quotes", "5:e|5"]
    );
}

#[test]
fn a_row_that_is_too_long_loses_no_other() {
    let long = io::repeat(b'x').take(MAX_ROW_BYTES as u64 + 1_000_000);
    let source = b"a\n".chain(long).chain(&b"\nb\n"[..]);
    assert_eq!(rows(Records::new(Box::new(source))), ["1:a", "2:row-too-long", "3:b"]);
}

#[test]
fn how_the_bytes_arrive_changes_nothing() {
    let mut generator = Generator::new(1);
    for _ in 0..500 {
        let pieces = ["a", "체", ",", "\"", "\"\"", " ", "\n", "\r", "\r\n"];
        let text: String = (0..24).map(|_| pieces[generator.up_to(8) as usize]).collect();
        let expected = rows(Records::of_text(&text));
        let most = 1 + generator.up_to(4) as usize;
        assert_eq!(rows(Records::new(dribble(text.as_bytes(), most))), expected, "{text:?}");
    }
}
