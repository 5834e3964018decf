//! Takes typed values out of a JSON object, and records what is wrong with the rest.

use std::{path::Path, time::Duration};

use serde_json::{Map, Value};

use super::{Effect, Problem};
use crate::format::without_bom;

/// The largest whole number that JavaScript holds exactly.
const MAX_COUNT: f64 = 9_007_199_254_740_991.0;

pub(super) struct Keys<'a> {
    file: &'a Path,
    /// What comes before a key's name in a message, such as `s3.`.
    scope: &'static str,
    pub values: Map<String, Value>,
    /// What follows from a bad value.
    pub effect: Effect,
    pub problems: Vec<Problem>,
}

impl<'a> Keys<'a> {
    pub fn parse(file: &'a Path, text: Option<&[u8]>) -> Result<Self, Problem> {
        let effect = Effect::StopsCollection;
        let problem = |message| Problem { file: file.to_owned(), message, effect };
        let text = text.map(without_bom).filter(|text| !text.trim_ascii().is_empty());
        let values = match text.map(serde_json::from_slice) {
            None => Map::new(),
            Some(Ok(Value::Object(values))) => values,
            Some(Ok(_)) => return Err(problem("it must hold a JSON object".into())),
            Some(Err(error)) => return Err(problem(format!("it is not valid JSON ({error})"))),
        };
        Ok(Self { file, scope: "", values, effect, problems: Vec::new() })
    }

    pub fn flag(&mut self, key: &str) -> Option<bool> {
        self.take(key, "true or false", |value| value.as_bool())
    }

    pub fn count(&mut self, key: &str) -> Option<u64> {
        self.take(key, "a whole number, 0 or more", |value| {
            let whole = |number: &f64| number.fract() == 0.0 && (0.0..=MAX_COUNT).contains(number);
            value.as_f64().filter(whole).map(|number| number as u64)
        })
    }

    pub fn millis(&mut self, key: &str) -> Option<Duration> {
        self.count(key).map(Duration::from_millis)
    }

    pub fn text(&mut self, key: &str, rule: &str, valid: impl Fn(&str) -> bool) -> Option<String> {
        self.take(key, rule, |value| value.as_str().filter(|text| valid(text)).map(Into::into))
    }

    /// The keys of the object under `key`, which messages name after `scope`.
    pub fn nested(&mut self, key: &str, scope: &'static str) -> Option<Self> {
        let values = self.take(key, "an object", |value| value.as_object().cloned())?;
        Some(Self { file: self.file, scope, values, effect: self.effect, problems: Vec::new() })
    }

    pub fn require(&mut self, key: &str) {
        if !self.values.contains_key(key) {
            self.report(key, self.effect, "is missing");
        }
    }

    pub fn refuse(&mut self, key: &str, effect: Effect, why: &str) {
        if self.values.shift_remove(key).is_some() {
            self.report(key, effect, why);
        }
    }

    /// Removes the keys that look like a typo of the setting `meant`, and returns whether there
    /// were any.
    pub fn take_misspelled(&mut self, meant: &str) -> bool {
        self.take_typos(meant, |key, _| resembles(key, meant))
    }

    /// What `enabled` says, or `None` if it cannot be understood.
    pub fn enabled(&mut self) -> Option<bool> {
        let may_disable = |key: &str, value: &Value| match value.get("enabled") {
            Some(nested) => key != "s3" && *nested != true,
            None if key.to_lowercase().starts_with("dis") => {
                resembles(key, "disabled") && *value != false
            }
            None => resembles(key, "enabled") && *value != true,
        };
        let misspelled = self.take_typos("enabled", may_disable);
        let given = self.values.contains_key("enabled");
        let enabled = if given { self.flag("enabled")? } else { true };
        (!enabled || !misspelled).then_some(enabled)
    }

    fn take_typos(&mut self, meant: &str, is_typo: impl Fn(&str, &Value) -> bool) -> bool {
        let typos = self.values.iter().filter(|(key, value)| *key != meant && is_typo(key, value));
        let typos: Vec<_> = typos.map(|(key, _)| key.clone()).collect();
        for key in &typos {
            self.refuse(key, self.effect, &format!("is not a setting (did you mean {meant:?}?)"));
        }
        !typos.is_empty()
    }

    /// All problems, with one for each key that nobody asked for.
    pub fn finish(mut self) -> Vec<Problem> {
        for (key, _) in std::mem::take(&mut self.values) {
            self.report(&key, Effect::Ignored, "is not a setting");
        }
        self.problems
    }

    pub fn take<T>(
        &mut self,
        key: &str,
        rule: &str,
        read: impl Fn(Value) -> Option<T>,
    ) -> Option<T> {
        let value = read(self.values.shift_remove(key)?);
        if value.is_none() {
            self.report(key, self.effect, &format!("must be {rule}"));
        }
        value
    }

    pub fn report(&mut self, key: &str, effect: Effect, what: &str) {
        let message = format!("{:?} {what}", format!("{}{key}", self.scope));
        self.problems.push(Problem { file: self.file.to_owned(), message, effect });
    }
}

/// Whether `key` is within two typos of `meant`, ignoring case and punctuation.
fn resembles(key: &str, meant: &str) -> bool {
    let letters = key.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    letters.len().abs_diff(meant.len()) <= 2
        && strsim::osa_distance(&letters, &meant.to_lowercase()) <= 2
}
