//! Odds as JSON.

use super::{Ending, Estimate, Method, Odds, Outcome, PERCENTILES, Summary};
use crate::analysis::distinct::Distinguisher;
use crate::analysis::json::{self, Object};
use crate::engine::Program;
use crate::number::Number;
use crate::types::{Type, Types};

impl Odds {
    /// A `Bool` or a `T?` has a mean here only if it is a measure.
    pub fn to_json(&self, program: &Program) -> Object {
        self.report(program, program.measure().is_some())
    }

    pub fn report(&self, program: &Program, wants_mean: bool) -> Object {
        let (types, ty) = (&program.script().types, program.result_type());
        let object = Object::new().raw("exact", matches!(self.method, Method::Exact { .. }));
        let object = match &self.method {
            Method::Exact { unexplored } => {
                object.maybe("unexplored", unexplored.as_ref().map(Estimate::to_json))
            }
            Method::Sampled { runs } => {
                let (why, help) = self.obstacle.as_ref().and_then(|it| it.words(program)).unzip();
                (object.raw("runs", runs))
                    .maybe("why_sampled", why.as_deref().map(json::string))
                    .maybe("help", help.as_deref().map(json::string))
            }
        };
        let fields = self.fields(types, ty).into_iter().fold(Object::new(), |all, field| {
            let own = with_summary(Object::new(), field.odds.summary(&field.ty).as_ref());
            all.raw(&field.name, own.raw("outcomes", field.odds.outcomes_json(types, &field.ty)))
        });
        let summary = self.summary(ty).filter(|_| wants_mean || self.mean.is_some());
        with_summary(object, summary.as_ref())
            .maybe("fields", (!fields.members().is_empty()).then_some(fields))
            .maybe("interrupted", self.is_cancelled.then_some(true))
            .raw("outcomes", self.outcomes_json(types, ty))
    }

    fn outcomes_json(&self, types: &Types, ty: &Type) -> String {
        let values: Vec<_> = self.results().map(|(value, _)| value).collect();
        let written = Distinguisher::new(types, ty).write(&values, |it| types.to_json(it, ty));
        let mut results = written.into_iter().map(json::safe);
        json::array(self.outcomes.iter().map(|Outcome { ending, probability }| {
            let object = match ending {
                Ending::Result(_) => Object::new().nullable("result", results.next()),
                Ending::Mishap(it) => {
                    let error = Object::new()
                        .text("kind", it.word())
                        .text("code", it.code)
                        .text("message", &it.message);
                    Object::new().raw("result", "null").raw("error", error)
                }
            };
            object
                .raw("probability", probability.to_json())
                .maybe("interval", probability.interval_json())
        }))
    }
}

fn with_summary(object: Object, summary: Option<&Summary>) -> Object {
    let Some(summary) = summary else { return object.raw("mean", "null") };
    let percentiles = summary.numbers.percentiles().filter(|_| !summary.is_share).map(|values| {
        let named = PERCENTILES.iter().zip(values);
        named
            .fold(Object::new(), |object, (percent, value)| object.raw(&percent.to_string(), value))
    });
    summary.add_mean(object).maybe("percentiles", percentiles)
}

impl Summary {
    pub fn add_mean(&self, object: Object) -> Object {
        let mean = self.mean.as_ref();
        (object.nullable("mean", mean.map(|mean| double(mean.value))))
            .maybe("exact_mean", mean.and_then(|mean| mean.exact.as_deref()).map(json::string))
            .maybe("mean_interval", mean.and_then(Estimate::interval_json))
            .maybe("none", self.none.as_ref().map(Estimate::to_json))
    }
}

pub fn double(value: f64) -> String {
    Number::from_f64(value).map_or("null".into(), |number| number.to_string())
}

impl Estimate {
    fn to_json(&self) -> String {
        self.exact.as_deref().map_or_else(|| double(self.value), json::string)
    }

    fn interval_json(&self) -> Option<String> {
        self.interval.map(|(low, high)| json::array([low, high].map(double)))
    }
}
