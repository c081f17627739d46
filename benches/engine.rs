//! Our side of `benches/run`.
//!
//! `engine (vm|jit) WORKLOAD FILE` prints nanoseconds per evaluation and a checksum, as each peer
//! does, and `engine compile WORKLOAD` the microseconds to register code and then to machine code.
//! `engine list WORKLOAD` prints the register code, to read beside a profile.

use std::hint::black_box;
use std::sync::Arc;
use std::time::Instant;

use houserules::internals::check::NoFiles;
use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Options, Program, Runner};
use houserules::internals::ir;
use houserules::internals::types::Value;

fn compile(workload: &str) -> Program {
    let path = format!("{}/rules/{workload}.rules", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(&path).expect("a workload is a script of the library");
    Program::compile(&path, &text, Arc::new(NoFiles)).expect("the library compiles")
}

/// A line of `benches/peers/inputs.py` as the script's inputs.
fn json(workload: &str, line: &str) -> String {
    let words: Vec<&str> = line.split(' ').collect();
    let list = |words: &[&str], size, item: &dyn Fn(&[&str]) -> String| {
        words.chunks(size).map(item).collect::<Vec<_>>().join(",")
    };
    match workload {
        "bandage" => {
            let attacks = list(&words[4..], 2, &|attack| format!("[{}]", attack.join(",")));
            format!(
                r#"{{"bandage":[{}],"health":{},"attacks":[{attacks}]}}"#,
                words[..3].join(","),
                words[3]
            )
        }
        "cards" => format!(r#"{{"coin":{},"cards":[{}]}}"#, words[0], words[1..].join(",")),
        "league" => format!(
            r#"{{"matches":[{}]}}"#,
            list(&words, 5, &|w| format!("[{:?},{},{},{:?}]", w[1], w[3], w[4], w[2]))
        ),
        _ => format!(
            r#"{{"games":[{}]}}"#,
            list(&words, 5, &|w| format!("[{},{:?},{:?},{},{}]", w[0], w[1], w[2], w[3], w[4]))
        ),
    }
}

fn parts(value: &Value) -> &[Value] {
    match value {
        Value::List(parts) | Value::Record(parts) => parts,
        _ => &[],
    }
}

/// The one number that the peers make of a result.
fn digest(result: &Value) -> i64 {
    match result {
        Value::Int(int) => *int,
        Value::List(rows) => rows
            .iter()
            .zip(1..)
            .map(|(row, place)| place * parts(row)[1..].iter().map(digest).sum::<i64>())
            .sum(),
        _ => match parts(&parts(result)[1]).last().map(parts) {
            Some([Value::Number(home), Value::Number(away)]) => {
                (home.to_f64() + 2.0 * away.to_f64()) as i64
            }
            _ => 0,
        },
    }
}

/// Times three passes over the cases, and prints the best.
fn measure<T>(runner: &mut Runner, cases: &[T], give: impl Fn(&mut Runner, &T)) {
    let mut results = vec![0; cases.len()];
    let mut pass = || {
        let start = Instant::now();
        for (case, result) in black_box(cases).iter().zip(&mut results) {
            give(runner, case);
            *result = match &runner.run(0) {
                Ok(Value::Int(int)) => *int,
                other => digest(other.as_ref().expect("every case has a result")),
            };
        }
        start.elapsed()
    };
    let best = pass().min(pass()).min(pass());
    let checksum =
        results.iter().fold(0, |sum: i64, result| (sum * 31 + result).rem_euclid(1_000_000_007));
    println!("{:.1} {checksum}", best.as_nanos() as f64 / cases.len() as f64);
}

fn evaluate(engine: Engine, workload: &str, path: &str) {
    let mut runner = compile(workload).runner(Options { engine, ..Options::default() });
    let text = std::fs::read_to_string(path).expect("the inputs have been written");
    if workload == "dart" {
        return measure(&mut runner, &text.lines().collect::<Vec<_>>(), |runner, line| {
            runner.clear();
            runner.set_input(0, &Data::Notation(line)).expect("every game can be read");
        });
    }
    let prepare = |line| {
        runner.clear();
        runner.set_inputs(&Data::Json(&json(workload, line))).expect("every case can be read");
        runner.save()
    };
    let cases: Vec<_> = text.lines().map(prepare).collect();
    measure(&mut runner, &cases, Runner::restore);
}

fn time_compiling(workload: &str) {
    let once = |_| {
        let start = Instant::now();
        let program = compile(workload);
        black_box(program.runner(Options::default()));
        let lowered = start.elapsed();
        // Saying how the script will run compiles it.
        black_box(program.plans());
        (lowered.as_micros(), (start.elapsed() - lowered).as_micros())
    };
    let (lowered, compiled): (Vec<_>, Vec<_>) = (0..10).map(once).unzip();
    println!("{} {}", lowered.iter().min().unwrap_or(&0), compiled.iter().min().unwrap_or(&0));
}

fn list(workload: &str) {
    let (code, _) = ir::lower(compile(workload).script(), ir::Flavour::default());
    for (pc, op) in code.ops.iter().enumerate() {
        match *op {
            ir::Op::Apply { application } => {
                let it = &code.applications[application as usize];
                println!("{pc:4} {:?} {:?} -> {}", it.operation, it.arguments, it.dst.start);
            }
            _ => println!("{pc:4} {op:?}"),
        }
    }
    let constants = (0..code.cells.len() as u32).filter_map(|reg| Some((reg, code.constant(reg)?)));
    println!("constants: {:?}", constants.collect::<Vec<_>>());
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).collect();
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["vm", workload, path] => evaluate(Engine::Vm, workload, path),
        ["jit", workload, path] => evaluate(Engine::Jit, workload, path),
        ["compile", workload] => time_compiling(workload),
        ["list", workload] => list(workload),
        _ => eprintln!("this is run by benches/run"),
    }
}
