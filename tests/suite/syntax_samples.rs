//! Scripts for the parser's and the formatter's property tests. They need not type-check.

use std::fs;
use std::path::Path;

/// Every script of the library and of the tests.
pub fn scripts() -> Vec<String> {
    let mut found = Vec::new();
    for folder in ["rules", "tests"] {
        collect(&Path::new(env!("CARGO_MANIFEST_DIR")).join(folder), &mut found);
    }
    assert!(found.len() >= 7, "the library is missing");
    found
}

fn collect(folder: &Path, found: &mut Vec<String>) {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    for path in paths {
        if path.is_dir() {
            collect(&path, found);
        } else if path.extension().is_some_and(|extension| extension == "rules") {
            found.extend(fs::read_to_string(path).ok());
        }
    }
}

pub struct Dice(u64);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    pub fn below(&mut self, bound: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    pub fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

/// `$X` stands for any form of `X`. The first form of each leads to an end.
#[rustfmt::skip]
const FORMS: &[(char, &[&str])] = &[
    ('D', &[
        "result $E", "use \"a.rules\"", "type $N = $T", "param $N = $E", "param $N: $T = $E",
        "input $N: $T", "input $N:$T = $E", "enum $N { A, B = \"b\"|\"{c}\"$;C($N: $T, $N: $T = $E,) }",
        "record $N \"{a:02}\" {$_$N: $T$;$N: $T = $E, state $N = $A clamp $R$_}", "record $N {}",
        "table $N($N: $T, $N: $T) -> $T {$_$P, $P => $E$;$P,$P if $E => $E$;$P, _ => $E$_}",
        "fn $N() = $E", "fn $N($N: $T,) -> $T {$_let $N = $E$;$E$_}", "action $N($N: $T) $B",
        "invariant $E else $A", "ensure $E", "maximize $E", "sample {$_let $N = $E$;$N = $E$_}",
        "test \"t\": $J, $J with $N = $J, seed = 7 => $J within 0.5", "test \"t\" => error",
        "test \"{\": $J\n=> error \"no\"", "$S", "$S", "$S",
    ]),
    ('S', &[
        "let $N = $E", "let $N: $T = $E", "state $N: $T = $A clamp $R default $E", "require $E\nelse $E",
        "each $Q {$_$S$;$S$_}", "timeline $R {$_$S$_}", "repeat {}", "rule $N $B",
        "rule $N at $A when $A pick $Q $B", "rule $N every $A $B$_else rule $N choose $Q $B",
    ]),
    ('B', &["{}", "{$_$F$_}", "{$_$F$;$F$_}"]),
    ('F', &[
        "stop", "$N = $E", "$N[$E]?.$N //= $E", "$N($E, $E)", "let $N = $E", "if $E $B",
        "if $E $B$_else if $E $B else $B", "each $Q $B", "remove $N[$E]", "after 1 + $A $B",
        "match $E, $E {$_$P, $P => $B$;$P, $P if $E => $F$_}", "reject \"why\"", "finish",
    ]),
    ('Q', &[
        "$N in $A", "$N, $N in $A, _ in $R where $E", "$N in $A let $N = $A at $A, $N in $A",
        "$N in $A where $A order by $A desc, $A",
    ]),
    ('E', &[
        "$A", "$A", "$M", "$M == $M", "$A and not $A or $E", "$A not in $R", "$A ?? $A", "$A is $P",
        "if $E then $E else $E", "$A + if $E\nthen $E\nelse reject \"no\"", "$A as [$T]", "$A as 0..9",
    ]),
    ('M', &["$A", "$A+$A - $M", "$A * $A // $M", "-$A ^ - -$A", "$A %\n$M"]),
    ('A', &[
        "$N", "$N", "$N", "1_000", "2.5e-3", "none", "\"a # {b + 1:>9} \\\" {f(\"c\")}\"", "($E)",
        "($_$N: $E, $N: $E)", "[]", "[$_$E, $E,]", "[$A: $E]", "[$E for $Q]", "[$A: $A for $Q]",
        "$N($A for $Q)", "$N()", "$N($E, $N: $E)", "$N.$N[$R]", "$N([$E])",
        "match $E {$_$P => $E, $P => $E$_}",
    ]),
    ('R', &["1..9", "0..", "..<$N", "$M .. $M", "$A..<$A"]),
    ('P', &[
        "_", "-1", "\"a\"", "1..", "..-1", "1 .. $N", "E.A", "Hit($P, $N: $P)", "some($P)", "[]",
        "[$P, ..]", "$P | $P",
    ]),
    ('T', &[
        "Int", "0..", "-1..<$N * 2", "[$T]", "[$T; 1..]", "Map<$T, $T>", "Int?", "(0..9)?", "($N: $T, $N: $T)",
    ]),
    ('J', &["1", "-2.5E3", "null", "\"# ,]\\u00e9\"", "[]", "{}", "[$J,$_$J,]", "{$_\"a\": $J, \"b\":$J}"]),
    ('N', &["x", "hp", "stop", "order_", "체력", "a_rather_long_name_for_a_value"]),
    (';', &["; ", "\n", "\n\n\n", ";\n"]),
    ('_', &[" ", " ", "\n", "\n\n"]),
];

/// A few declarations that between them use all of the grammar.
pub fn generated_script(seed: u64) -> String {
    let mut script = String::new();
    expand("$D$;$D", 2 + seed as usize % 5, &mut Dice::new(seed), &mut script);
    script
}

fn expand(form: &str, depth: usize, dice: &mut Dice, script: &mut String) {
    let mut characters = form.chars();
    while let Some(character) = characters.next() {
        if character != '$' {
            script.push(character);
            continue;
        }
        let key = characters.next();
        let (_, forms) = FORMS.iter().find(|(name, _)| Some(*name) == key).unwrap();
        let is_leaf = matches!(key, Some('N' | ';' | '_'));
        let form = if depth == 0 && !is_leaf { forms[0] } else { dice.pick(forms) };
        expand(form, depth.saturating_sub(1), dice, script);
    }
}
