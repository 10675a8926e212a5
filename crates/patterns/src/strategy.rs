//! What the workers of a run divide among them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// What the workers are to divide. The results are the same.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategy {
    /// Whichever the first passes show to be cheaper.
    #[default]
    Auto,
    /// The baskets: each worker counts every candidate in its own.
    Counts,
    /// The search: each worker has a copy of all the baskets, and searches some branches.
    Search,
}

/// What the workers did divide.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Strategies {
    /// Only the baskets.
    Counts,
    /// Only the search.
    Search,
    /// The one for some of the time, and the other for the rest.
    Both,
}

impl FromStr for Strategy {
    type Err = &'static str;

    fn from_str(name: &str) -> Result<Strategy, &'static str> {
        let all = [Strategy::Auto, Strategy::Counts, Strategy::Search];
        let named = all.into_iter().find(|it| it.to_string().eq_ignore_ascii_case(name));
        named.ok_or("expected auto, counts or search")
    }
}

impl fmt::Display for Strategy {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Strategy::Auto => "auto",
            Strategy::Counts => "counts",
            Strategy::Search => "search",
        })
    }
}

impl fmt::Display for Strategies {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Strategies::Counts => "counts",
            Strategies::Search => "search",
            Strategies::Both => "both",
        })
    }
}
