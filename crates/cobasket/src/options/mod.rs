//! Which baskets to load, how, and where to hold them.

mod cluster;
mod memory;
mod numbers;
pub mod parse;
mod process;

use std::path::PathBuf;

use cobasket_common::Error;
use cobasket_input::{CatalogOptions, Input, ReadOptions};
use cobasket_patterns::{BasketInfo, Pattern, Query};

pub use cluster::ClusterOptions;
pub use memory::MemoryOptions;
pub use numbers::NumberOptions;
pub use process::{CredentialsFolder, ProcessOptions};

/// Where the baskets are. A path or an [`Input`] converts to it.
#[derive(Clone, Debug)]
pub enum Data {
    /// Files, folders, URLs or frames. With workers, they are dealt out, unless storage is shared.
    Here(Vec<Input>),
    /// The files that match this glob in each worker's own data folder. No basket leaves its worker.
    OnWorkers(String),
}

impl<T: Into<Input>> From<T> for Data {
    fn from(input: T) -> Data {
        Data::Here(vec![input.into()])
    }
}

/// How to load baskets. The default decides from the files, and refuses when in doubt.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "clap", derive(clap::Args), command(about = None, long_about = None))]
pub struct LoadOptions {
    /// Drop this item, but not its baskets; * stands for any text (repeatable)
    #[cfg_attr(feature = "clap", arg(long, help_heading = "Input", value_name = "ITEM"))]
    pub exclude: Vec<Pattern>,

    /// How rows become baskets.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub input: ReadOptions,

    /// What numbers become.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub numbers: NumberOptions,

    /// The names and categories of products.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub catalog: CatalogOptions,

    /// Where the work runs.
    #[cfg_attr(feature = "clap", command(flatten))]
    pub cluster: ClusterOptions,
}

impl LoadOptions {
    /// Refuses, before any basket is read, a query that cannot go with these options.
    pub fn check(&self, query: &Query) -> Result<(), Error> {
        let t_norm = self.numbers.t_norm_in_use(&mut self.input.clone())?;
        // What depends on the layout is checked again once that is known.
        let (has_customers, has_values) =
            (self.input.customer.is_some(), self.input.value.is_some());
        let basket_info = BasketInfo {
            is_plain: true,
            has_customers,
            has_totals: has_values,
            has_values,
            is_in_stores: false,
        };
        if self.catalog.catalog.is_none() && (query.across.is_some() || query.within.is_some()) {
            return Err(Error::input(
                "`--across` and `--within` name a column of `--catalog`, and there is none",
            ));
        }
        Query { t_norm, basket_info, ..query.clone() }.check(self.input.by.is_some())
    }

    /// The files that a run reads besides its baskets.
    pub(crate) fn other_inputs(&self) -> impl Iterator<Item = &PathBuf> {
        self.catalog.catalog.iter().filter_map(Input::path).chain(&self.numbers.terms)
    }
}

/// The error for the first of some `(is_wrong, cause)` that holds.
pub(crate) fn refuse<const N: usize>(faults: [(bool, &'static str); N]) -> Result<(), Error> {
    faults.into_iter().find(|fault| fault.0).map_or(Ok(()), |fault| Err(Error::input(fault.1)))
}
