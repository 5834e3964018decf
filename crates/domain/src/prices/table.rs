//! The shipped list prices, which `scripts/update-prices` makes from pydantic's genai-prices.
//!
//! The first line of `table.jsonl` is a [`Header`], which also holds that list's MIT licence. Each
//! other line is a [`Model`].

use std::{
    collections::{BTreeMap, HashMap},
    sync::LazyLock,
};

use serde::Deserialize;

use super::{Rates, Request, Speed, name::Name};
use crate::Time;

static TEXT: &str = include_str!("table.jsonl");
static HEADER: LazyLock<Header<'static>> =
    LazyLock::new(|| parse(TEXT.lines().next().unwrap_or_default()));
static TABLE: LazyLock<Table> = LazyLock::new(Table::parse);

#[derive(Deserialize)]
struct Header<'a> {
    date: &'a str,
    /// The digest of the other lines.
    digest: &'a str,
    /// The sellers that are the makers of their models, as opposed to resellers.
    makers: Vec<&'a str>,
}

/// One model at one seller.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Model<'a> {
    seller: &'a str,
    names: Vec<&'a str>,
    /// The last price that applies to a request is used.
    prices: Vec<Price>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Price {
    from: Option<Time>,
    /// When it starts and stops applying each day, in minutes after midnight in UTC.
    minutes: Option<(i64, i64)>,
    /// The price applies to all tokens of a request with more input tokens than this.
    above: Option<u64>,
    /// Written as a list, in the order of the fields.
    rates: Rates,
    /// How many times as much a fast request costs.
    fast: Option<f64>,
}

/// Positions in [`Table::models`].
type ByName = HashMap<&'static str, usize>;

#[derive(Default)]
struct Table {
    models: Vec<Model<'static>>,
    makers: ByName,
    resellers: BTreeMap<&'static str, ByName>,
}

pub(super) fn date() -> &'static str {
    HEADER.date
}

pub(super) fn digest() -> &'static str {
    HEADER.digest
}

/// The model at the reseller that served it, or else at its maker.
pub(super) fn find(name: &Name) -> Option<&'static Model<'static>> {
    let table = &*TABLE;
    let mut lists = table.reseller(name).into_iter().chain([&table.makers]);
    let position = lists.find_map(|list| name.spellings().find_map(|model| list.get(model)))?;
    table.models.get(*position)
}

fn parse<T: Deserialize<'static>>(line: &'static str) -> T {
    serde_json::from_str(line).expect("the shipped table is valid, which the tests check")
}

impl Table {
    fn parse() -> Self {
        let mut table =
            Self { models: TEXT.lines().skip(1).map(parse).collect(), ..Self::default() };
        for (position, model) in table.models.iter().enumerate() {
            let list = match HEADER.makers.contains(&model.seller) {
                true => &mut table.makers,
                false => table.resellers.entry(model.seller).or_default(),
            };
            list.extend(model.names.iter().map(|name| (*name, position)));
        }
        table
    }

    fn reseller(&self, name: &Name) -> Option<&ByName> {
        let named_in = |host: &str| self.resellers.keys().find(|seller| host.contains(**seller));
        self.resellers.get(name.bedrock.or_else(|| name.hosts().find_map(named_in).copied())?)
    }
}

impl Model<'_> {
    pub(super) fn cost(&self, request: &Request<'_>) -> Option<f64> {
        let at = request.at.or_else(|| format!("{}T00:00Z", date()).parse().ok())?;
        let price = self.prices.iter().rfind(|price| price.applies(at, request.context))?;
        let factor = price.fast.filter(|_| request.speed == Speed::Fast).unwrap_or(1.0);
        Some(price.rates.cost(request) * factor)
    }
}

impl Price {
    fn applies(&self, at: Time, context: u64) -> bool {
        let minute = at.millis() / 60_000 % (24 * 60);
        let in_hours = |(start, end)| match start <= end {
            true => (start..end).contains(&minute),
            false => !(end..start).contains(&minute),
        };
        self.from.is_none_or(|from| at >= from)
            && self.minutes.is_none_or(in_hours)
            && self.above.is_none_or(|above| context > above)
    }
}
