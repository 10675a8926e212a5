//! Keys of a long file whose rows cannot be one basket.

use std::collections::BTreeMap;
use std::sync::Arc;

use cobasket_common::{Hint, message};

use crate::block::KeyScope;
use crate::error::{InputError, excerpt};
use crate::label::Label;
use crate::plan::BLANK_GROUP;
use crate::transit::key_text;

/// A key in two files or groups, or with two customers. The least is reported, so that the message
/// does not vary.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum KeyConflict {
    Files { key: Vec<u8>, files: [u32; 2] },
    Groups { key: Vec<u8>, labels: [String; 2] },
    Customers { key: Vec<u8> },
}

impl KeyConflict {
    pub fn refuse(&self, scopes: &BTreeMap<u32, Arc<KeyScope>>) -> InputError {
        let (Self::Files { key, .. } | Self::Groups { key, .. } | Self::Customers { key }) = self;
        let key = excerpt(&key_text(key));
        match self {
            Self::Files { files, .. } => {
                let [first, second] = files.map(|file| &scopes[&file]);
                let error = InputError::new(format!(
                    "the basket key {key} is in both {} and {}",
                    first.name, second.name
                ));
                let differs = |cell: &&(String, String)| !second.folder.contains(cell);
                let columns: Vec<&str> =
                    first.folder.iter().filter(differs).map(|(column, _)| &**column).collect();
                match &*columns.join(",") {
                    "" => error
                        .hint("`--shared-keys merge`, if that is one basket split between the files")
                        .hint("`--shared-keys separate`, if each file numbers its own baskets"),
                    columns => error
                        .suggest([Hint::option("basket", format!("{columns},{}", first.key))], "if each partition numbers its own baskets")
                        .hint("`--shared-keys merge`, only if one basket can lie in several of those folders"),
                }
            }
            Self::Customers { .. } => InputError::new(format!(
                "the basket key {key} has rows of two customers"
            ))
            .hint("adding the column of `--customer` to `--basket`, if they are two baskets"),
            Self::Groups { labels, .. } => {
                let names = labels.each_ref().map(|label| Label::group(label).unwrap_or(label));
                let cause = message!("the basket key {} has rows in two groups of `--by`", key);
                let error = InputError::new(cause).note("groups", names.map(excerpt).join(", "));
                match names.iter().any(|name| name.contains(BLANK_GROUP)) {
                    true => error.suggest(
                        [Hint::flag("fill-down")],
                        "if a basket has its group in its first row only",
                    ),
                    false => error.hint(
                        "adding the column of `--by` to `--basket`, as in `--basket store,receipt`",
                    ),
                }
            }
        }
    }
}
