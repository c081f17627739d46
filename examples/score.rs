//! Scores one game with a script, and says why: `cargo run --example score`.

use houserules::Rules;

fn main() -> Result<(), houserules::Error> {
    let dart = Rules::compile(include_str!("../rules/dart.rules"))?;
    println!("{}", dart.explain("1S*2T*3S")?);

    let generous = dart.with_params(std::collections::BTreeMap::from([("star_factor", 3)]))?;
    println!("with stars worth three: {}", generous.run::<i64>("1S*2T*3S")?);
    Ok(())
}
