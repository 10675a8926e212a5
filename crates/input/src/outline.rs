//! What the files of one run must agree on, whether they lie here or in several stores.

use cobasket_common::{Hint, message};
use serde::{Deserialize, Serialize};

use crate::columns::position;
use crate::error::{InputError, Result, excerpt};
use crate::options::{Layout, ReadOptions};
use crate::spelling::fold;

/// The layout and the header of one file.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Outline {
    pub(crate) file: String,
    /// The layout that was asked for or found.
    pub layout: Layout,
    /// The layout in words.
    pub(crate) description: String,
    /// The names of the file's own columns, if it has any.
    pub(crate) header: Vec<String>,
    /// The only row, if it was taken for data because nothing below it could show a header.
    /// It may be a basket, so it stays in its store.
    #[serde(skip)]
    pub(crate) lone_row: Option<Vec<String>>,
    pub(crate) has_lone_row: bool,
    /// The columns that the options give by position.
    pub(crate) positions: Vec<usize>,
    /// `--customer` and `--value`, for columns that seem to hold those and were not named.
    pub proposed: Hint,
    /// The indexes of the conditions whose columns the catalog has, and the file lacks.
    pub(crate) left_to_catalog: Vec<usize>,
}

impl Outline {
    /// The names of the file's columns.
    pub fn header(&self) -> &[String] {
        &self.header
    }

    /// Whether the file would be read differently if other files were known to have this `header`.
    pub fn is_changed_by(&self, header: &[String]) -> bool {
        let mut respelled = self.header.clone();
        respell(&mut respelled, header);

        self.layout.names_items() && respelled != self.header
            || self.has_lone_row && !header.is_empty()
    }

    /// Refuses a file whose baskets cannot be mined with those of `first`, which messages call
    /// `other`.
    pub fn check_like(&self, first: &Outline, other: &str) -> Result<()> {
        if self.layout != first.layout {
            let (own, theirs) = (&self.description, &first.description);
            let cause = format!("this file has {own}, but {other} has {theirs}");
            return Err(InputError::new(cause)
                .hint("naming only files of one layout")
                .at(&self.file));
        }
        if self.left_to_catalog != first.left_to_catalog {
            let cause =
                message!("only one of this file and {} has a column that `--where` names", other);
            return Err(InputError::new(cause).at(&self.file));
        }
        let moved = |from: &Outline, to: &Outline, column: usize| {
            let name = from.header.get(column).filter(|name| !name.is_empty())?;
            let is_same = |other: &String| fold(other) == fold(name);
            (!to.header.get(column).is_some_and(is_same) && to.header.iter().any(is_same))
                .then_some(column)
        };
        let moved = |&it: &usize| moved(self, first, it).or(moved(first, self, it));
        let Some(column) = self.positions.iter().filter_map(moved).min() else { return Ok(()) };
        let [here, there] =
            [self, first].map(|it| excerpt(it.header.get(column).map_or("", String::as_str)));
        let cause = format!("column {} is {here} here, but {there} in {other}", column + 1);
        Err(InputError::new(cause)
            .hint("the names of the columns, in place of their positions")
            .at(&self.file))
    }

    /// The file's name in messages.
    pub fn file(&self) -> &str {
        &self.file
    }
}

/// The columns that the options give by position, counted from 0.
pub(crate) fn positions(options: &ReadOptions) -> Vec<usize> {
    let tested =
        options.conditions.iter().filter_map(|it| it.split(['<', '>', '=', '!', ' ']).next());
    let grouped = options.by.iter().flat_map(|by| by.split([',', ':']));
    let given = options
        .column_lists()
        .chain(options.categorical.iter().map(String::as_str))
        .flat_map(|it| it.split(','))
        .chain(options.value.iter().flat_map(|it| it.split('*')));
    given.chain(tested).chain(grouped).filter_map(|it| position(it)?.checked_sub(1)).collect()
}

/// Gives each name the spelling that it has in the `first` header, if they differ only in letter
/// case.
pub(crate) fn respell(names: &mut [String], first: &[String]) {
    if names == first {
        return;
    }
    let by_fold = |names: &[String]| {
        let mut spellings = foldhash::HashMap::default();
        for name in names {
            spellings
                .entry(fold(name))
                .and_modify(|it| *it = None)
                .or_insert_with(|| Some(name.clone()));
        }
        spellings
    };
    let (own, theirs) = (by_fold(names), by_fold(first));
    for name in names {
        let key = fold(name);
        if let (Some(_), Some(Some(spelling))) = (&own[&key], theirs.get(&key)) {
            name.clone_from(spelling);
        }
    }
}
