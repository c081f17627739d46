//! Tests that come as rows of JSON: `{"input": …, "expect": …}` or `{"input": …, "error": true}`.

use super::{Expected, Settings, TestRun, execute, parse_seed};
use crate::data::{Data, Outline};
use crate::engine::{Program, Runner};
use crate::number::Number;
use crate::source::closest;

const KEYS: [&str; 6] = ["input", "expect", "error", "name", "within", "seed"];

#[derive(Clone, Debug)]
pub struct Case<'a> {
    pub name: Option<String>,
    input: &'a str,
    /// None where an error is expected.
    expect: Option<&'a str>,
    containing: Option<String>,
    within: Option<Number>,
    seed: Option<u64>,
}

impl<'a> Case<'a> {
    /// Reads one row, or says what is wrong with it. Keys that mean nothing here are ignored.
    pub fn parse(row: &'a str) -> Result<Self, String> {
        let Outline::Object(members) = Outline::of(row).map_err(|refusal| refusal.message)? else {
            return Err("a case is an object, like {\"input\": 1, \"expect\": 2}".into());
        };
        let get = |key: &str| members.iter().find(|(name, _)| name == key).map(|(_, json)| *json);
        for (key, _) in members.iter().filter(|(key, _)| !KEYS.contains(&key.as_str())) {
            if let Some(meant) = closest(key, KEYS).filter(|meant| get(meant).is_none()) {
                return Err(format!("a case has no key `{key}`; did you mean `{meant}`?"));
            }
        }
        let (fails, containing) = match get("error").map(Outline::of) {
            None | Some(Ok(Outline::Word("false" | "null"))) => (false, None),
            Some(Ok(Outline::Word("true"))) => (true, None),
            Some(Ok(Outline::Text(words))) => (true, Some(words)),
            _ => return Err("`error` is `true`, or words from the message".into()),
        };
        let expect = get("expect").filter(|json| !(fails && *json == "null"));
        if expect.is_some() == fails {
            return Err("a case needs either `expect` or `\"error\": true`".into());
        }
        let tolerance = |json| Number::parse(json).filter(|number| *number >= Number::ZERO);
        let within =
            get("within").map(|json| tolerance(json).ok_or("`within` is a number of at least 0"));
        let seed = get("seed")
            .map(|json| parse_seed(json).ok_or("`seed` is a whole number of at least 0"));
        let name = get("name").map(|json| match Outline::of(json) {
            Ok(Outline::Text(name)) => name,
            _ => json.to_owned(),
        });
        let input = get("input").ok_or("a case needs an `input`")?;
        Ok(Self {
            name,
            input,
            expect,
            containing,
            within: within.transpose()?,
            seed: seed.transpose()?,
        })
    }
}

/// Runs many cases through one program. They have no snapshots.
pub struct CaseRunner<'a> {
    program: &'a Program,
    runner: Runner,
    seed: u64,
}

impl<'a> CaseRunner<'a> {
    pub fn new(program: &'a Program, settings: &Settings) -> Self {
        Self { program, runner: settings.runner(program), seed: settings.seed }
    }

    pub fn run(&mut self, case: &Case) -> TestRun {
        let expected = match case.expect {
            Some(json) => Expected::Result { json, within: case.within },
            None => Expected::Error { containing: case.containing.as_deref() },
        };
        self.runner.clear();
        let given = self.runner.set_case(&Data::Json(case.input));
        let seed = case.seed.unwrap_or(self.seed);
        let (run, outcome) = execute(self.program, &mut self.runner, given, seed, false);
        run.judged(&outcome, expected, None, self.program)
    }
}
