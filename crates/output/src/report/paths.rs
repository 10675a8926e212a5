//! Names of groups that are files, without the folders that tell of the user and the machine.

use std::path::is_separator;

/// A group's name with only the last `folders` of the path in it. Other text may come before the path.
pub fn with_folders(name: &str, folders: usize) -> String {
    let start = name.find(is_separator).and_then(|at| name[..at].rfind(' ')).map_or(0, |it| it + 1);
    let end = name.rmatch_indices(is_separator).nth(folders).map_or(start, |(at, _)| at + 1);
    format!("{}{}", &name[..start], &name[end..])
}

/// The fewest folders that tell these names apart.
pub fn folders_needed<'a>(names: impl Iterator<Item = &'a str> + Clone) -> usize {
    let tells_apart = |&folders: &usize| {
        let mut seen = std::collections::HashSet::new();
        names.clone().all(|name| seen.insert(with_folders(name, folders)))
    };
    (0..).find(tells_apart).expect("the whole names differ")
}
