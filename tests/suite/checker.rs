//! Names, types and `use`, through the checker alone.

use houserules::internals::check::builtins::BUILTINS;
use houserules::internals::check::{Checked, Loader, NoFiles, check};
use houserules::internals::number::Generator;
use houserules::internals::types::Value;

use crate::well_typed;

struct Files<'a>(&'a [(&'a str, &'a str)]);

impl Loader for Files<'_> {
    fn load(&self, _from: &str, path: &str) -> Result<(String, String), String> {
        let found = self.0.iter().find(|(name, _)| *name == path).ok_or("there is no such file")?;
        Ok((found.0.into(), found.1.into()))
    }
}

/// The result's type, or `!` and the code of each diagnostic.
fn verdict(checked: &Checked) -> String {
    if let Some(script) = &checked.script {
        let faults = well_typed::faults(script);
        assert!(
            faults.is_empty(),
            "{}\n{}",
            checked.sources.files().next().unwrap().1.text,
            faults[0]
        );
    }
    match &checked.script {
        Some(script) if checked.diagnostics.is_empty() => script
            .result
            .as_ref()
            .map_or("library".into(), |result| script.types.type_name(&result.value.ty)),
        _ => checked
            .diagnostics
            .iter()
            .fold("!".to_string(), |codes, next| format!("{codes} {}", next.code)),
    }
}

fn verdict_of(script: &str) -> String {
    verdict(&check("script", script, &NoFiles, &[]))
}

fn verdict_of_files(files: &[(&str, &str)]) -> String {
    verdict(&check(files[0].0, files[0].1, &Files(files), &[]))
}

#[test]
fn each_case_has_its_type_or_exactly_its_errors() {
    for case in include_str!("../checker/types.txt").split("\n=== ").skip(1) {
        let (expected, script) = case.split_once('\n').unwrap();
        assert_eq!(verdict_of(script), expected, "\n{script}");
    }
}

#[test]
fn a_file_reached_by_two_ways_is_read_once() {
    let files = [
        ("main", "use \"left\"\nuse \"right\"\nuse \"left\"\nresult [l(), r(), Deep]"),
        ("left", "use \"base\"\nfn l() = Deep"),
        ("right", "use \"base\"\nfn r() = start"),
        ("base", "enum E { Deep }\nparam start = Deep"),
    ];
    assert_eq!(verdict_of_files(&files), "[E]");
    assert_eq!(verdict_of_files(&files[1..]), "library");
}

#[test]
fn a_used_file_sees_neither_its_user_nor_its_neighbours() {
    let main = ("main", "use \"a\"\nuse \"b\"\nparam p = 1\nresult 1");
    let files = [main, ("a", "fn f() = p + g() + ordinal(B)"), ("b", "fn g() = 1\nenum E { B }")];
    assert_eq!(verdict_of_files(&files), "! unknown-name unknown-function unknown-name");
}

#[test]
fn a_whole_game_can_be_used_for_its_types_and_plain_functions() {
    let game = "input n: Int\nstate s = n\nfn pure(x: Int) = x\nfn reads() = s\nfn calls() = reads()\n\
                action a() { s += 1 }\nrule r { a() }\nresult s";
    let with = |main| verdict_of_files(&[("main", main), ("game", game)]);
    assert_eq!(with("use \"game\"\ninput n: Text\nlet s = n\nresult [pure(1), len(s)]"), "[Int]");
    assert_eq!(with("use \"game\"\nresult calls()"), "! not-shared");
    assert_eq!(with("use \"game\"\nrule q { a() }\nresult s"), "! not-shared not-shared");
}

#[test]
fn a_use_that_fails_is_the_only_error() {
    assert_eq!(
        verdict_of_files(&[("main", "use \"gone\"\ninput x: Theirs\nresult f(y)")]),
        "! unreadable-use"
    );
    assert_eq!(
        verdict_of_files(&[("main", "use \"a\"\nresult 1"), ("a", "use \"main\"")]),
        "! circular-use"
    );
    assert_eq!(
        verdict_of_files(&[("main", "use \"a\"\nparam p = 1\nresult p"), ("a", "param p = 2")]),
        "! duplicate-name"
    );
}

#[test]
fn a_loader_that_never_runs_out_is_stopped() {
    struct Endless;
    impl Loader for Endless {
        fn load(&self, from: &str, _path: &str) -> Result<(String, String), String> {
            Ok((format!("{from}/next"), "use \"next\"".into()))
        }
    }
    assert_eq!(verdict(&check("main", "use \"next\"", &Endless, &[])), "! too-many-files");
}

#[test]
fn an_override_moves_bounds_and_must_keep_its_own() {
    let script = "param cap: 1..9 = 5\nparam twice = 2 * cap\ninput x: 0..twice\nresult x";
    let with =
        |name: &str, value| check("script", script, &NoFiles, &[(name.into(), Value::Int(value))]);
    let moved = with("cap", 7).script.unwrap();
    assert_eq!(moved.types.shape_name(&moved[moved.inputs[0].var].shape), "0..14");
    assert_eq!(verdict(&with("cap", 10)), "! out-of-bounds");
    assert_eq!(verdict(&with("cop", 1)), "! unknown-param");
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|at| line(at) + "\n").collect()
}

#[test]
fn long_chains_of_declarations_end_in_one_error_or_none() {
    let calls = |count| {
        lines(count, |at| format!("fn f{at}() = f{}()", at + 1))
            + &format!("fn f{count}() = 1\nresult f0()")
    };
    assert_eq!(verdict_of(&calls(200)), "Int");
    assert_eq!(verdict_of(&calls(3000)), "! too-deep");
    let upwards =
        lines(3000, |at| format!("fn f{}() = f{at}()", at + 1)) + "fn f0() = 1\nresult f3000()";
    assert_eq!(verdict_of(&upwards), "! too-deep");
    let lets = "let a0 = 1\n".to_string()
        + &lines(3000, |at| format!("let a{} = a{at}", at + 1))
        + "result a3000";
    assert_eq!(verdict_of(&format!("fn top() = a3000\n{lets}")), "Int");
    let records =
        lines(3000, |at| format!("record R{at} {{ x: R{} }}", at + 1)) + "record R3000 { x: Int }";
    assert_eq!(verdict_of(&records), "! type-too-large");
}

#[test]
fn what_doubles_on_each_line_is_stopped() {
    let doubling = |first: &str, line: fn(usize) -> String| {
        verdict_of(&(first.to_string() + &lines(80, line)))
    };
    let too_large = "! type-too-large";
    assert_eq!(
        doubling("let a0 = 1\n", |at| format!("let a{} = (x: a{at}, y: a{at})", at + 1)),
        too_large
    );
    assert_eq!(
        doubling("type T0 = Int\n", |at| format!("type T{} = (x: [T{at}], y: [T{at}])", at + 1)),
        too_large
    );
    assert_eq!(
        doubling("record R0 { x: Int }\n", |at| format!(
            "record R{} {{ x: R{at}, y: R{at} }}",
            at + 1
        )),
        too_large
    );
    let large = lines(10, |at| format!("let a{} = (x: [a{at}], y: [a{at}])", at + 1));
    let uses = lines(5000, |at| format!("let b{at} = a10"));
    assert_eq!(verdict_of(&format!("let a0 = 1\n{large}{uses}")), too_large);
    let work = "type T = 0..f80()\nfn f0() = 0\n";
    assert_eq!(
        doubling(work, |at| format!("fn f{}() = f{at}() + f{at}()", at + 1)),
        "! not-constant"
    );
}

const PRELUDE: &str = "enum P { Star, Miss, Hit(d: Int) }\nenum Q { Star, Hit(d: Number) }\n\
    record R { n: Int, o: Int?, xs: [Int] = [] }\nfn f(x: Number?) = x\nfn g(s: Set<Number>) = s\n\
    input i: Int\ninput x: Number\ninput o: Int?\ninput xs: [Int]\ninput s: Set<Int>\ninput t: Text\n\
    input m: Map<Text, Int>\ninput r: R?\ninput rs: [R]\ninput p: P\ninput c: Bool\n";

const LEAVES: &[&str] = &[
    "1",
    "2.5",
    "i",
    "x",
    "o",
    "xs",
    "s",
    "t",
    "m",
    "r",
    "rs",
    "p",
    "c",
    "[]",
    "[]",
    "none",
    "Star",
    "Miss",
    "[1]",
    "\"a\"",
    "(reject \"no\")",
    "first([])",
];

const FORMS: &[&str] = &[
    "[@]",
    "[@, @]",
    "[@: @]",
    "(a: @)",
    "(@ + @)",
    "(@ - @)",
    "(@ / @)",
    "(@ ^ @)",
    "(-@)",
    "(@ == @)",
    "(@ < @)",
    "(@ in @)",
    "(@ in @..@)",
    "(@ ?? @)",
    "(@ ?? @ ?? @)",
    "(if c then @ else @)",
    "(match i { 0 => @; _ => @ })",
    "(@)[@]",
    "(@)[0..1]",
    "(@).n",
    "(@)?.o",
    "(@)?.xs[0]",
    "(@).a",
    "(@ as Int)",
    "(@ is none)",
    "(@ is 1..2 | 5)",
    "(@ is [_, ..])",
    "(@ is Hit(1))",
    "[@ for _ in @]",
    "[@: @ for _ in xs]",
    "f(@)",
    "g(@)",
    "R(@, @)",
    "Hit(@)",
    "\"{@}\"",
    "clamp(@, @..@)",
    "$(@)",
    "$(@)",
    "$(@)",
    "$(@, @)",
];

const PLACES: &[&str] = &[
    "result @",
    "result @",
    "let v: Number? = @",
    "let v: [Number] = @",
    "let v: Set<Int?> = @",
    "let v: Map<Text, [Number]> = @",
    "let v: Q? = @",
    "let v: (a: [Int]) = @",
    "state v = s\nrule w { v += @ }\nresult v",
    "state v = x\nrule w { v *= @ }\nresult v",
    "state v = @\nrule w { v = @ }\nresult v",
];

fn expand(form: &str, depth: u32, generator: &mut Generator) -> String {
    let mut text = String::new();
    for character in form.chars() {
        let mut pick = |count: usize| generator.up_to(count as u64 - 1) as usize;
        match character {
            '$' => text += BUILTINS[pick(BUILTINS.len())].name,
            '@' if depth == 0 || pick(3) == 0 => text += LEAVES[pick(LEAVES.len())],
            '@' => text += &expand(FORMS[pick(FORMS.len())], depth - 1, generator),
            other => text.push(other),
        }
    }
    text
}

#[test]
fn whatever_is_accepted_is_well_typed() {
    let runs = std::env::var("CHECKER_RUNS").map_or(1000, |runs| runs.parse().unwrap());
    let (mut generator, mut accepted) = (Generator::new(1), 0);
    for run in 0..runs {
        let line = expand(PLACES[run % PLACES.len()], 1 + run as u32 % 3, &mut generator);
        let ending = if line.contains("result") { "" } else { "\nresult v" };
        accepted += usize::from(!verdict_of(&format!("{PRELUDE}{line}{ending}")).starts_with('!'));
    }
    assert!(accepted * 10 > runs, "only {accepted} of {runs} scripts were accepted");
}
