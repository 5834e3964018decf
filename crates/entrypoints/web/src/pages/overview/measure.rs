//! What the charts can show.

use session_hoarder::{
    Totals,
    words::{self, count, number},
};

use crate::words::abbreviate;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Measure {
    Sessions,
    Messages,
    Tokens,
    Cost,
}

impl Measure {
    pub const ALL: [Self; 4] = [Self::Sessions, Self::Messages, Self::Tokens, Self::Cost];

    /// Its name in an address.
    pub fn key(self) -> &'static str {
        match self {
            Self::Sessions => "sessions",
            Self::Messages => "messages",
            Self::Tokens => "tokens",
            Self::Cost => "cost",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Sessions => "Sessions",
            Self::Messages => "Messages",
            Self::Tokens => "Tokens",
            Self::Cost => "Estimated cost",
        }
    }

    /// `None` if it was not recorded, which is not the same as zero.
    pub fn of(self, totals: &Totals) -> Option<f64> {
        match self {
            Self::Sessions => Some(totals.sessions as f64),
            Self::Messages => Some(totals.messages as f64),
            Self::Tokens => totals.usage.tokens().map(|tokens| tokens as f64),
            Self::Cost => totals.cost.total().filter(|cost| cost.is_finite()),
        }
    }

    /// The value, with tokens abbreviated.
    pub fn brief(self, totals: &Totals) -> Option<String> {
        match self {
            Self::Tokens => totals.usage.tokens().map(abbreviate),
            _ => self.exact(totals),
        }
    }

    pub fn exact(self, totals: &Totals) -> Option<String> {
        match self {
            Self::Sessions => Some(number(totals.sessions)),
            Self::Messages => Some(number(totals.messages as usize)),
            Self::Tokens => totals.usage.tokens().map(|tokens| number(tokens as usize)),
            Self::Cost => words::cost(&totals.cost),
        }
    }

    /// A round value on an axis.
    pub fn tick(self, value: f64) -> String {
        let short = abbreviate(value as u64).replace(".0", "");
        match self {
            Self::Cost if value.fract() == 0.0 => format!("${short}"),
            Self::Cost => format!("${value:.2}"),
            _ => short,
        }
    }

    /// The least step of an axis.
    pub fn unit(self) -> f64 {
        if self == Self::Cost { 0.01 } else { 1.0 }
    }
}

/// Every measure, exactly.
pub fn in_words(totals: &Totals) -> String {
    if totals.sessions == 0 {
        return "no activity".into();
    }
    let tokens =
        totals.usage.tokens().map_or("tokens not recorded".into(), |tokens| count(tokens, "token"));
    let cost = Measure::Cost.exact(totals).unwrap_or("cost not recorded".into());
    [count(totals.sessions as u64, "session"), count(totals.messages, "message"), tokens, cost]
        .join(" · ")
}
