//! `odds`, sweeps and `tune`.

use std::fmt::Display;
use std::sync::OnceLock;

use super::{Study, bad_option, number};
use crate::analysis::balance::{
    self, Axis, Given, MOST_POINTS, Steps, Survey, Target, Values, fine_step,
};
use crate::api::report::odds::Figures;
use crate::api::report::{Odds, Sweep, Tuning};
use crate::api::rules::open_param;
use crate::api::{Error, Input, Problem, Source};
use crate::data::Data;
use crate::engine::{self, Play, Program};
use crate::number::Number;
use crate::source::{Diagnostic, Sources};
use crate::syntax::words::normalize;
use crate::types::Type;

impl Study {
    /// How likely each result is, over chance and over the inputs that are not given. `input` is as
    /// for [`Runner::run`](crate::Runner::run), but may leave any out.
    pub fn odds(&self, input: impl Input) -> Result<Odds, Error> {
        self.heeding(|warnings| {
            if input.as_opened().is_some_and(|inputs| inputs.rows.is_some()) {
                return Err(bad_option("rows of inputs are for `sweep`".into()));
            }
            let Survey { program, sweep, wants_mean, svg, .. } =
                self.survey(&input, Vec::new(), true, warnings)?;
            let odds = sweep.points.into_iter().find_map(|point| point.odds.ok());
            let cancelled = || {
                Error::new(
                    crate::ErrorKind::Limit,
                    "cancelled",
                    "it was cancelled before it began".into(),
                )
            };
            let figures =
                Figures { odds: odds.ok_or_else(cancelled)?, program, wording: self.wording };
            Ok(Odds::of(figures, wants_mean).with(svg, self.worded(warnings)))
        })
    }

    /// The odds for each value of one or two params or inputs, and for [`each`](crate::Arguments::each)
    /// row. A value may be a range, like `0..4` or `0.1..0.5/0.1`. All are sampled with the same seeds.
    pub fn sweep(
        &self,
        input: impl Input,
        axes: Vec<(String, Vec<Source>)>,
    ) -> Result<Sweep, Error> {
        self.heeding(|warnings| {
            let axes = axes
                .into_iter()
                .map(|(name, values)| self.axis(&name, values, |_| Number::ONE, warnings));
            let axes = axes.collect::<Result<Vec<_>, _>>()?;
            if axes.len() > 2 || matches!(&axes[..], [a, b] if a.name == b.name) {
                let many = Diagnostic::error(
                    "wrong-usage",
                    "`--sweep` takes one name, or two different ones",
                );
                return Err(Error::of_usage(
                    many.help("for more, put the cases in a table and pass it with `--each`"),
                ));
            }
            let survey = self.survey(&input, axes, self.has_chart, warnings)?;
            let of_rows = survey.rows.iter().flat_map(|rows| rows.warnings(&survey.sweep));
            warnings.extend(of_rows.map(|it| Problem::of(&it, &Sources::default())));
            Ok(Sweep::of(survey, self.worded(warnings), self.wording))
        })
    }

    /// Tries these values of a param or input, given as for [`sweep`](Self::sweep), and finds the one
    /// whose mean is nearest a target like `12.5`, `60%` or `2/3`. `input` is as for [`odds`](Self::odds).
    pub fn tune(
        &self,
        input: impl Input,
        name: &str,
        values: impl IntoIterator<Item = impl Into<Source>>,
        target: impl Display,
    ) -> Result<Tuning, Error> {
        self.heeding(|warnings| {
            let program = self.measured(warnings)?;
            let values = values.into_iter().take(MOST_POINTS + 1).map(Into::into).collect();
            let (axis, settings) = (
                self.axis(name, values, fine_step, warnings)?,
                self.search(&[&program], Play::Random)?,
            );
            let mean = number(&target.to_string())
                .ok_or_else(|| bad_option("the target must be like 12.5, 60% or 2/3".into()))?;
            let target = Target { mean, within: self.distance()? };
            let found = self.given(&input, warnings, |given| {
                balance::tune(&program, given, &axis, target, &settings, &self.workers())
            })?;
            warnings.extend(doubts(&found.sweep, &program));
            let title = format!("{}, tuning {}", self.title(), axis.name);
            Ok(Tuning::of(found, axis, program, &title, self.worded(warnings)))
        })
    }

    fn survey(
        &self,
        input: &impl Input,
        axes: Vec<Axis>,
        is_drawn: bool,
        warnings: &mut Vec<Problem>,
    ) -> Result<Survey, Error> {
        let program = self.measured(warnings)?;
        let settings = self.search(&[&program], Play::Random)?;
        let rows = input.as_opened().and_then(|inputs| inputs.rows.clone());
        let title = is_drawn.then(|| self.title());
        let survey = self.given(input, warnings, |given| {
            Survey::take((program, given), (rows, axes), title, &settings, &self.workers())
        })?;
        warnings.extend(doubts(&survey.sweep, &survey.program));
        Ok(survey)
    }

    /// Has `work` set the inputs at each of its points.
    fn given<T>(
        &self,
        input: &impl Input,
        warnings: &mut Vec<Problem>,
        work: impl FnOnce(Given) -> Result<T, engine::Error>,
    ) -> Result<T, Error> {
        let Some(inputs) = input.as_opened() else {
            let values = self.read(input, false, warnings)?;
            let set = |runner: &mut engine::Runner| {
                for (index, value) in values.iter().enumerate() {
                    value
                        .iter()
                        .try_for_each(|value| runner.set_input(index, &Data::Value(value)))?;
                }
                Ok(values.iter().map(Option::is_some).collect())
            };
            return work(&set).map_err(self.failure());
        };
        // Their bounds and defaults may depend on a param that is varied, so they are read each time.
        let doubts = OnceLock::new();
        let done = work(&|runner| {
            inputs.set(runner)?;
            let (found, sources) = runner.take_warnings();
            doubts.get_or_init(|| Problem::all(&found, &sources));
            let all = 0..runner.program().script().inputs.len();
            Ok(all.map(|index| inputs.is_complete || inputs.is_given(index)).collect())
        });
        warnings.extend(doubts.into_inner().unwrap_or_default());
        done.map_err(self.failure())
    }

    /// `fine` gives a range of `Number`s that has no step one for its span.
    fn axis(
        &self,
        name: &str,
        values: Vec<Source>,
        fine: fn(Number) -> Number,
        warnings: &mut Vec<Problem>,
    ) -> Result<Axis, Error> {
        let (name, count, mut listed) = (normalize(name), values.len(), Vec::new());
        let ty = Axis::type_of(self.program(), &name).map_err(self.failure())?.present();
        if !(1..=MOST_POINTS).contains(&count) {
            return Err(bad_option(format!("give from 1 to {MOST_POINTS} values to try")));
        }
        let usual = |span| if *ty == Type::Number { fine(span) } else { Number::ONE };
        for value in values {
            let word = if let (Source::Word(word), Type::Int | Type::Number) = (&value, ty) {
                word
            } else {
                ""
            };
            let values = match Steps::parse(word, usual)
                .transpose()
                .map_err(|why| Error::usage("bad-range", why))?
            {
                Some(steps) if count == 1 => {
                    return Ok(Axis { name, values: Values::Stepped(steps) });
                }
                Some(steps) if listed.len().saturating_add(steps.count) > MOST_POINTS => {
                    return Err(Error::usage("bad-range", format!("`{word}` has too many values")));
                }
                Some(steps) => {
                    (0..steps.count).map(|index| Source::Word(steps.word(index))).collect()
                }
                None => vec![value],
            };
            for value in values {
                listed.push(open_param(self.program(), &name, value, warnings)?);
            }
        }
        Ok(Axis { name, values: Values::Listed(listed) })
    }

    fn measured(&self, warnings: &mut Vec<Problem>) -> Result<Program, Error> {
        let (own, Some(expression)) = (self.program(), &self.measure) else {
            return Ok(self.program().clone());
        };
        let measured = own.measuring(expression).map_err(self.failure())?;
        let new = measured
            .warnings()
            .iter()
            .filter(|new| own.warnings().iter().all(|old| old.message != new.message));
        warnings.extend(new.map(|it| Problem::of(it, measured.sources())));
        Ok(measured)
    }

    fn title(&self) -> &str {
        let path = self.program().sources().files().next().map_or("", |(_, file)| &file.name);
        path.rsplit(['/', '\\']).next().unwrap_or(path)
    }
}

fn doubts(sweep: &balance::Sweep, program: &Program) -> Vec<Problem> {
    let doubts = sweep.odds().next().map(|odds| odds.doubts(program));
    Problem::all(&doubts.unwrap_or_default(), program.sources())
}
