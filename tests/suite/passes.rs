//! The optimiser: what each pass does to the cases in `tests/passes`, and how a run's work grows.

use houserules::internals::data::Data;
use houserules::internals::engine::{Engine, Options};
use houserules::internals::lower::lower;
use houserules::internals::ssa::{Flavour, Function, Module, passes};

use crate::command::Folder;
use crate::engines::{compile, compile_file, files_under, in_repository};

#[test]
fn each_pass_changes_its_cases_as_their_snapshots_show() {
    let folder = in_repository("tests/passes");
    for script in files_under(&folder, "rules") {
        let (name, mut shown) = (script.file_stem().unwrap().to_str().unwrap(), None);
        let mut observer = |pass: &str, functions: [&Function; 2], module: &Module| {
            let [before, after] = functions.map(|function| module.print(function));
            if name.starts_with(pass) && functions[0].name == "main" && before != after {
                shown.get_or_insert(format!("{before}\nafter `{pass}`:\n\n{after}"));
            }
        };
        let mut module = lower(compile_file(&script).unwrap().script(), Flavour::default());
        passes::optimise(&mut module, Some(&mut observer));
        let shown = shown.unwrap_or_else(|| panic!("its pass leaves {name} as it was"));
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, shown);
        });
    }
}

#[test]
fn four_times_the_size_takes_about_four_times_the_steps() {
    let each = |effect: &str| format!("each i in 0..<n {{ rule r {{ {effect} }} }}");
    let pairs = "each i in 0..<n { rule deal { s += [i, -i, 3 * i] }
        rule play pick a in s, b in s where a + b == 0 and a < b order by b / 2 { s -= [a, b] } }";
    for (declarations, steps) in [
        (
            "state xs: [0..] = list(0..<n); fn at(ys: [0..], i: Int) = ys[i]",
            each("xs[i] = at(xs, i) + 1; t += xs[i]"),
        ),
        ("state s = [i: i for i in 0..<n]", each("if i in keys(s) { t += 1 }")),
        ("state g = [list(0..<n)]", each("let row = g[0]; g[0][i] = row[i] + 1; t += g[0][0]")),
        (
            "state m: Map<Int, [Int]> = []",
            each("m[i % 3] = (m[i % 3] ?? []) + [i]; t += len(m[0])"),
        ),
        ("let s = set([i * 1001 for i in 0..<n])", each("t += random(s)")),
        ("let s = join([\"é\" for _ in 1..n], \"\")", each("if s[i..i] == \"é\" { t += 1 }")),
        ("let xs = list(0..<n)", each("t += sum(k * v for k, v in counts([x % 3 for x in xs]))")),
        ("state s: Set<Int> = []", pairs.into()),
    ] {
        let script = format!(
            "input n: Int\nstate t = 0\n{}\n{steps}\nresult t",
            declarations.replace("; ", "\n")
        );
        let program = compile(&script).unwrap();
        let [small, large] = ["500", "2000"].map(|size| {
            let mut runner = program.runner(Options { engine: Engine::Vm, ..Options::default() });
            runner.set_input(0, &Data::Json(size)).unwrap();
            runner.run(0).unwrap();
            runner.steps_taken()
        });
        assert!(large < 6 * small, "{small} steps, and then {large}, in\n{script}");
    }
}

#[test]
fn time_is_skipped_through_tables_and_constant_lists() {
    for (gain, result) in [
        ("side(now - 500_000_001, now % 3)", "2666333333336"),
        ("[5, 2, 7, 1][now % 4]", "3750000000000"),
        ("match now { ..99 => 1; 100..999 => 2; 1000..1499 => 3; _ => 0 }", "3399"),
    ] {
        let script = format!(
            "table side(x: Int, y: Int) {{ ..-1, 0 => 1; 0, 0 => 2; 1.., 0 => 3; _, 1 => 5; _, _ => 0 }}
             state gold = 0
             timeline 1..1e12 {{ rule earn {{ gold += {gain} }} }}
             result gold"
        );
        let folder = Folder::with(&[("a.rules", &script)]);
        assert_eq!(folder.run(&["run", "a.rules", "--max-steps", "1e7"]).out(0).trim(), result);
    }
}

#[test]
fn plans_name_the_copies_and_scans_left_in_a_loop() {
    let script = "input n: Int\nstate xs = [0]\nstate seen: [[Int]] = []
        rule r each i in 1..n { seen += [xs]; xs[0] = i; if i in xs { xs += [i] } }\nresult seen";
    Folder::with(&[("a.rules", script)])
        .run(&["check", "a.rules", "--plans"])
        .says(0, &["`xs`\n    copy", "`xs`\n    scan"]);
}

#[test]
fn a_script_of_many_regions_and_deep_calls_runs_as_machine_code_too() {
    let chain: String =
        (1..40).map(|n| format!("fn f{n}(x: Int) = f{}(x % 1009) * 3 + {n}\n", n - 1)).collect();
    let rules: String = (0..700)
        .map(|n| {
            format!(
                "rule r{n} when (t + i) % 7 > {} {{ t = (t * {n} + xs[i % 3]) % 1013 }}\n",
                n % 6
            )
        })
        .collect();
    let script = format!(
        "fn f0(x: Int) = sum(1..x % 9)\n{}state t = 1\nstate xs = [1, 2, 3]
        each i in 1..300 {{\n{rules}rule call {{ xs[i % 3] = f39(t) }}\n}}\nresult xs",
        chain.replace("* 3", "% 997 * 3")
    );
    let program = compile(&script).unwrap();
    let [interpreted, compiled] = [Engine::Vm, Engine::Jit].map(|engine| {
        let mut runner =
            program.runner(Options { engine, keeps_calls: true, ..Options::default() });
        (runner.run(0).unwrap(), runner.steps_taken())
    });
    assert_eq!(interpreted, compiled);
}
