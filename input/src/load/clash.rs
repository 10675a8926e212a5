//! Keys of a long file whose rows cannot be one basket.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::GROUP_MARK;
use crate::error::{InputError, excerpt};
use crate::pairs::key_text;

/// The least is reported, so that the message does not vary.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Clash {
    Files { key: Vec<u8>, files: [u32; 2] },
    Groups { key: Vec<u8>, labels: [String; 2] },
}

impl Clash {
    pub fn refuse(&self, file_names: &BTreeMap<u32, Arc<str>>) -> InputError {
        let (Self::Files { key, .. } | Self::Groups { key, .. }) = self;
        let key = excerpt(&key_text(key));
        match self {
            Self::Files { files, .. } => {
                let [first, second] = files.map(|file| &file_names[&file]);
                InputError::new(format!("the basket key {key} is in both {first} and {second}"))
                    .hint("--shared-keys merge, if that is one basket split between the files")
                    .hint("--shared-keys separate, if each file numbers its own baskets")
            }
            Self::Groups { labels, .. } => {
                let groups = labels.each_ref().map(|l| excerpt(l.trim_start_matches(GROUP_MARK)));
                InputError::new(format!("the basket key {key} has rows in two groups of --by"))
                    .note("groups", groups.join(", "))
                    .hint("adding the column of --by to --basket, as in --basket store,receipt")
            }
        }
    }
}
