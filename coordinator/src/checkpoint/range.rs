//! The accounts and the tree of one finished range, as numbers in a record.

use std::io;
use std::ops::Range;

use cobasket_common::{Count, ItemId, MAX_LEVELS};
use cobasket_patterns::{List, Tree};
use cobasket_search::{Accounts, Plan};

use super::frames::{RecordReader, RecordWriter, damaged};

pub(super) fn write_accounts(accounts: &Accounts, record: &mut RecordWriter<'_>) {
    for table in [&accounts.hypercubes, &accounts.passes] {
        record.put(table.len() as u64);
        table.iter().flatten().for_each(|&number| record.put(number));
    }
    record.put(accounts.visited);
}

pub(super) fn read_accounts(record: &mut RecordReader, items: usize) -> io::Result<Accounts> {
    let mut accounts = Accounts::default();
    for table in [&mut accounts.hypercubes, &mut accounts.passes] {
        for _ in 0..record.get()? {
            table.push([record.get()?, record.get()?, record.get()?]);
        }
    }
    accounts.visited = record.get()?;
    if accounts.are_possible(items) { Ok(accounts) } else { Err(damaged()) }
}

pub(super) fn write_tree(tree: &Tree, record: &mut RecordWriter<'_>) {
    write_list(tree, tree.first_items(), record);
}

fn write_list(tree: &Tree, list: List, record: &mut RecordWriter<'_>) {
    record.put(list.perfect as u64);
    record.put(list.children as u64);
    tree.perfect(list).for_each(|item| record.put(item.0.into()));
    let mut extended = 0..0;
    for index in 0..list.children {
        let node = tree.child(list, index);
        let is_extended = !is_empty(tree.extensions(node));
        record.put(u64::from(node.item.0) << 1 | u64::from(is_extended));
        record.put(node.count.0);
        if is_extended {
            extended = if extended.is_empty() { index } else { extended.start }..index + 1;
        }
    }
    for below in extended.map(|index| tree.extensions(tree.child(list, index))) {
        if !is_empty(below) {
            write_list(tree, below, record);
        }
    }
}

fn is_empty(list: List) -> bool {
    list.perfect + list.children == 0
}

/// Reads a tree, and refuses one that breaks an invariant that the rest of the run relies on.
pub(super) fn read_tree(
    record: &mut RecordReader,
    rows: &Range<u32>,
    plan: &Plan<'_>,
) -> io::Result<Tree> {
    let places = plan.places_of(rows);
    let own = &plan.items[places.start as usize..places.end as usize];
    let largest = own.iter().map(|&(_, count)| count).max().unwrap_or_default();
    let mut reader = TreeReader { record, plan, largest, tree: Tree::default() };
    reader.tree.reset(plan.ids, largest);
    let children = reader.read_list(&|item| rows.contains(&item.0), 0)?;
    let frequent = own.iter().filter(|it| it.1 >= plan.min_count).count();
    if children == frequent { Ok(reader.tree) } else { Err(damaged()) }
}

struct TreeReader<'a> {
    record: &'a mut RecordReader,
    plan: &'a Plan<'a>,
    largest: Count,
    tree: Tree,
}

impl TreeReader<'_> {
    /// Reads a list and all below it, and returns its number of children.
    fn read_list(
        &mut self,
        is_allowed: &dyn Fn(ItemId) -> bool,
        depth: usize,
    ) -> io::Result<usize> {
        let perfect = self.record.get_below(self.plan.ids + 1)?;
        let children = self.record.get_below(self.plan.ids + 1 - perfect)?;
        if depth > MAX_LEVELS + 1
            || self.tree.size() > Tree::MOST_BYTES
            || depth == 0 && perfect > 0
        {
            return Err(damaged());
        }
        self.tree.begin_list(perfect, children);
        // Each item with its place among the children, from 1. A perfect extension has 0.
        let (mut places, mut extended) = (Vec::with_capacity(perfect + children), Vec::new());
        for _ in 0..perfect {
            let id = self.record.get()?;
            let item = self.item(id, is_allowed)?;
            self.tree.push_perfect(item);
            places.push((item, 0));
        }
        for place in 1..=children {
            let (code, count) = (self.record.get()?, Count(self.record.get()?));
            let item = self.item(code >> 1, is_allowed)?;
            if count > self.largest {
                return Err(damaged());
            }
            let slot = self.tree.push_node(item, count);
            extended.extend((code & 1 == 1).then_some((item, place, slot)));
            places.push((item, place));
        }
        let needs_id_order = depth == 0 || self.plan.goal.is_for_lookup;
        let is_misordered = needs_id_order && !places[perfect..].is_sorted();
        places.sort_unstable();
        if is_misordered || places.windows(2).any(|pair| pair[0].0 == pair[1].0) {
            return Err(damaged());
        }
        for (item, place, slot) in extended {
            // Only a later sibling extends a node, so no itemset holds an item twice.
            let is_later = |other: ItemId| match depth {
                0 => other > item,
                _ => places
                    .binary_search_by_key(&other, |it| it.0)
                    .is_ok_and(|at| places[at].1 > place),
            };
            self.tree.link(slot);
            self.read_list(&is_later, depth + 1)?;
        }
        Ok(children)
    }

    fn item(&self, id: u64, is_allowed: &dyn Fn(ItemId) -> bool) -> io::Result<ItemId> {
        let item = u32::try_from(id).ok().map(ItemId).filter(|&item| is_allowed(item));
        let Plan { items, min_count, .. } = *self.plan;
        let place = item.and_then(|item| items.binary_search_by_key(&item, |it| it.0).ok());
        place
            .map(|place| items[place])
            .filter(|it| it.1 >= min_count)
            .map(|it| it.0)
            .ok_or_else(damaged)
    }
}
