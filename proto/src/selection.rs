//! Which baskets a request is about.

use cobasket_common::{Groups, MOST_HELD, Selection};

use crate::Malformed;

/// The field `among` of a request.
pub fn selection_message(among: Selection) -> Option<crate::Selection> {
    let (group, outside) = match among.groups {
        Groups::All => (None, false),
        Groups::Only(group) => (Some(group), false),
        Groups::AllBut(group) => (Some(group), true),
    };
    let days = among.days.into_iter().flat_map(<[_; 2]>::from).collect();
    let holding = among.holding.into_iter().flatten().collect();
    (among != Selection::ALL).then_some(crate::Selection { group, outside, days, holding })
}

/// The baskets that such a field selects.
pub fn selection_of(among: &Option<crate::Selection>) -> Result<Selection, Malformed> {
    let Some(crate::Selection { group, outside, days, holding }) = among else {
        return Ok(Selection::ALL);
    };
    let days = match days[..] {
        _ if holding.len() > MOST_HELD => return Err(Malformed),
        [] => None,
        [first, last] => Some((first, last)),
        _ => return Err(Malformed),
    };
    Ok(Selection {
        groups: group.map_or(Groups::All, if *outside { Groups::AllBut } else { Groups::Only }),
        days,
        holding: std::array::from_fn(|place| holding.get(place).copied()),
    })
}
