//! Prints `include/houserules.h` as it follows from the binding's source.

use std::path::Path;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let binding = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let config = cbindgen::Config::from_file(binding.join("header/cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(binding.join("src/lib.rs"));
    builder.generate()?.write(std::io::stdout());
    Ok(())
}
