//! Any text, read in the notation of any type.

#![no_main]

use houserules::internals::data::Data;
use houserules_fuzz::{choose_input, read_input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((index, rest)) = choose_input(bytes) {
        read_input(index, &Data::Argument(&String::from_utf8_lossy(rest)));
    }
});
