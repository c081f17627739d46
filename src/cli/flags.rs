//! The flags that apply wherever a script runs.

use std::path::Path;

use clap::{Args, ValueEnum};
use houserules::{Engine, Rules, Runner, Study, Wording};

use super::failure::Failure;
use super::script;

/// Each thread has a heap and buffers of its own, so a slip of the finger must not make a million.
pub const MAX_JOBS: i64 = 1024;

#[derive(Args, Clone, Debug, Default)]
#[command(next_help_heading = "Running")]
pub struct RunFlags {
    /// Override a param; may be given again
    #[arg(long, value_name = "PARAM=VALUE", value_parser = setting)]
    pub set: Vec<(String, String)>,

    /// Where chance starts: the same seed gives the same draws [default: 0]
    #[arg(long, value_name = "N", value_parser = whole_number, allow_negative_numbers = true)]
    pub seed: Option<u64>,

    /// Give up on a run after this much work, like 1e9
    #[arg(long, value_name = "N", value_parser = whole_number, allow_negative_numbers = true)]
    pub max_steps: Option<u64>,

    /// Give up on a run that holds more than this, like 64M or 2G
    #[arg(long, value_name = "SIZE", value_parser = size, allow_negative_numbers = true)]
    pub max_memory: Option<u64>,

    /// All give the same result; plain, which takes no short cuts, is the reference
    #[arg(long, value_enum, default_value_t)]
    pub engine: EngineName,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum EngineName {
    #[default]
    Auto,
    Plain,
    Vm,
    Jit,
}

#[derive(Args, Clone, Debug, Default)]
pub struct MoveFlags {
    /// Make these moves first, like '[4, 1]' or '[{"cell": 4}]'
    #[arg(long, value_name = "JSON")]
    pub moves: Option<String>,
}

impl RunFlags {
    /// Compiles a script with the `--set` params, and prints its warnings.
    pub fn load(&self, path: &Path) -> Result<Rules, Failure> {
        script::load(path, &self.set)
    }

    /// A search for the best moves may use every core.
    pub fn runner(&self, rules: &Rules, moves: &MoveFlags) -> Runner {
        let mut runner = rules.runner();
        runner.seed(self.seed()).engine(self.engine()).jobs(None);
        self.max_steps.map(|steps| runner.max_steps(steps));
        self.max_memory.map(|bytes| runner.max_memory(bytes));
        moves.moves.as_ref().map(|moves| runner.moves(moves));
        runner
    }

    pub fn study(&self, rules: &Rules, moves: &MoveFlags) -> Study {
        let mut study = rules.study();
        study.seed(self.seed()).engine(self.engine()).worded_for(Wording::Flags);
        self.max_steps.map(|steps| study.max_steps(steps));
        self.max_memory.map(|bytes| study.max_memory(bytes));
        moves.moves.as_ref().map(|moves| study.moves(moves));
        study
    }

    fn engine(&self) -> Engine {
        match self.engine {
            EngineName::Auto => Engine::Auto,
            EngineName::Plain => Engine::Plain,
            EngineName::Vm => Engine::Vm,
            EngineName::Jit => Engine::Jit,
        }
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or(0)
    }
}

/// Parses `PARAM=VALUE`.
pub fn setting(word: &str) -> Result<(String, String), String> {
    match word.split_once('=') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().into(), value.into())),
        _ => Err("write the param's name, `=` and its value, like `crit=2`".into()),
    }
}

/// Parses a count as a script writes it: `1000`, `1_000` or `1e3`.
pub fn whole_number(word: &str) -> Result<u64, String> {
    let as_in_a_script = || Rules::compile("input count: 0..\nresult count").ok()?.run(word).ok();
    word.parse()
        .ok()
        .or_else(as_in_a_script)
        .ok_or_else(|| "write a whole number of at least 0, like 1000 or 1e6".into())
}

/// Checks a distance, and leaves it to be read with every digit.
pub fn distance(word: &str) -> Result<String, String> {
    let is_sound = word.replace('_', "").parse().is_ok_and(|it: f64| it.is_finite() && it >= 0.0);
    is_sound.then(|| word.into()).ok_or_else(|| "write a number of at least 0, like 0.001".into())
}

/// Parses a number of bytes. `K`, `KB` and `KiB` all mean 1024, and so on.
fn size(word: &str) -> Result<u64, String> {
    let lower = word.to_ascii_lowercase();
    let rest = lower.strip_suffix("ib").or(lower.strip_suffix('b')).unwrap_or(&lower);
    let (amount, shift) = [('k', 10), ('m', 20), ('g', 30), ('t', 40)]
        .into_iter()
        .find_map(|(unit, shift)| Some((rest.strip_suffix(unit)?, shift)))
        .unwrap_or((rest, 0));
    match amount.trim().replace('_', "").parse::<f64>() {
        Ok(amount) if amount.is_finite() && amount >= 0.0 => {
            Ok((amount * (1_u64 << shift) as f64) as u64)
        }
        _ => Err("write a size like 500000, 64M or 1.5G".into()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_take_units() {
        assert_eq!(size("512"), Ok(512));
        assert_eq!(size("64M"), Ok(64 << 20));
        assert_eq!(size("1.5 GiB"), Ok(3 << 29));
        assert_eq!(size("2kb"), Ok(2048));
        for wrong in ["", "M", "-1", "lots", "inf", "1X"] {
            assert!(size(wrong).is_err(), "{wrong}");
        }
    }
}
