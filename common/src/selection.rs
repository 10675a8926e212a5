//! Some of the baskets: by group, by day, and by the items that they hold.

use crate::LabelIndex;

/// A day of the calendar. Later days have higher numbers, and 0 is no day at all.
pub type Day = u32;

/// The most items by which baskets can be selected.
pub const MOST_HELD: usize = 4;

/// The labels that a basket must hold.
pub type Holding = [Option<LabelIndex>; MOST_HELD];

/// The baskets that pass all of its fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Selection {
    /// Their groups.
    pub groups: Groups,
    /// Their first and last day.
    pub days: Option<(Day, Day)>,
    /// Items that they all hold.
    pub holding: Holding,
}

/// Some of the groups. A group goes by its label.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Groups {
    /// Every basket, in a group or not.
    #[default]
    All,
    /// This one.
    Only(LabelIndex),
    /// All the others.
    AllBut(LabelIndex),
}

impl Selection {
    /// Every basket.
    pub const ALL: Selection =
        Selection { groups: Groups::All, days: None, holding: [None; MOST_HELD] };

    /// The baskets of one group.
    pub fn group(label: LabelIndex) -> Selection {
        Selection { groups: Groups::Only(label), ..Selection::ALL }
    }

    /// The baskets of all other groups.
    pub fn all_but(label: LabelIndex) -> Selection {
        Selection { groups: Groups::AllBut(label), ..Selection::ALL }
    }

    /// Whether it takes groups whole, so that its number of baskets is known without a look at them.
    pub fn is_whole_groups(self) -> bool {
        self == Selection { groups: self.groups, ..Selection::ALL }
    }
}

impl Groups {
    /// The same groups, where the one that is named has another label.
    pub fn relabelled(self, label: impl FnOnce(LabelIndex) -> LabelIndex) -> Groups {
        match self {
            Groups::All => Groups::All,
            Groups::Only(group) => Groups::Only(label(group)),
            Groups::AllBut(group) => Groups::AllBut(label(group)),
        }
    }
}
