//! Any text, read as JSON of any type. What counts as JSON must be what serde_json takes for it.

#![no_main]

use houserules::internals::data::{Data, check_json};
use houserules_fuzz::{choose_input, read_case, read_input};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((index, rest)) = choose_input(bytes) else { return };
    let text = String::from_utf8_lossy(rest);
    let plain = text.strip_prefix('\u{feff}').unwrap_or(&text);
    // Reading a value is stricter than skipping one: it minds depth, surrogates and huge numbers.
    match check_json(&text) {
        Ok(()) => assert!(serde_json::from_str::<serde::de::IgnoredAny>(plain).is_ok()),
        Err(_) => assert!(serde_json::from_str::<serde_json::Value>(plain).is_err()),
    }
    read_input(index, &Data::Json(&text));
    read_input(index, &Data::JsonLines(&text));
    read_case(&Data::Json(&text));
});
