//! Every option about the catalog.

use serde::{Deserialize, Serialize};

use crate::error::{InputError, Result};
use crate::frame::Input;
use crate::options::ReadOptions;

/// Which catalog to use, and how.
#[derive(Clone, Debug, Default)]
#[cfg_attr(
    feature = "clap",
    derive(clap::Args),
    command(next_help_heading = "Catalog", about = None, long_about = None)
)]
pub struct CatalogOptions {
    /// A product list, with a row for each product
    #[cfg_attr(feature = "clap", arg(long, value_name = "FILE"))]
    pub catalog: Option<Input>,

    /// Its column that has the product as the baskets spell it [default: the first]
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL", requires = "catalog"))]
    pub catalog_key: Option<String>,

    /// Its encoding [default: that of the baskets]
    #[cfg_attr(feature = "clap", arg(long, value_name = "NAME", requires = "catalog"))]
    pub catalog_encoding: Option<String>,

    /// Show each product under its entry in this column of the catalog, or else of the sales
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL"))]
    pub label: Option<String>,

    /// Replace each product by its entry in this column of the catalog, or else of the sales
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL", conflicts_with = "label"))]
    pub roll_up: Option<String>,

    /// Mine these columns of the catalog beside the products, as items such as category=dairy
    #[cfg_attr(feature = "clap", arg(long, value_name = "COL[,COL]", requires = "catalog"))]
    pub levels: Vec<String>,

    /// What becomes of a product that has no entry [default: keep]
    #[cfg_attr(feature = "clap", arg(long, value_name = "FATE"))]
    pub unlisted: Option<Unlisted>,

    /// The columns that a query looks items up in. They are use enough for a catalog, and no labels.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub looked_up: Vec<String>,

    /// Queries that are yet to come may look items up, so the catalog needs no other use.
    #[cfg_attr(feature = "clap", arg(skip))]
    pub is_kept: bool,
}

/// What becomes of a product that has no entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "clap", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Unlisted {
    /// It is mined under its id
    Keep,
    /// It is no item, but its baskets count
    Drop,
}

impl CatalogOptions {
    /// Refuses options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        let needs_catalog = self.catalog_key.is_some()
            || self.catalog_encoding.is_some()
            || !self.levels.is_empty();
        if needs_catalog && self.catalog.is_none() {
            Err(InputError::new(
                "`--catalog-key`, `--catalog-encoding` and `--levels` need `--catalog`",
            ))
        } else if self.label.is_some() && self.roll_up.is_some() {
            Err(InputError::new("`--roll-up` cannot go with `--label`"))
        } else {
            Ok(())
        }
    }

    /// The column of `--label` or `--roll-up`.
    pub(super) fn entry(&self) -> Option<&String> {
        self.label.as_ref().or(self.roll_up.as_ref())
    }

    pub(super) fn reading(&self, baskets: &ReadOptions) -> ReadOptions {
        let encoding = self.catalog_encoding.clone().or_else(|| baskets.encoding.clone());
        ReadOptions { encoding, escape: baskets.escape.clone(), ..ReadOptions::default() }
    }
}
