//! Baskets on their way to becoming lists or bitmaps.

/// Flat baskets of member numbers, each with at least two members, in any order.
#[derive(Debug, Default)]
pub struct Baskets {
    /// Only the first `ends.last()` are in use. The rest is room to write
    /// ahead, which lets `push` filter without a branch.
    members: Vec<u32>,
    ends: Vec<u32>,
    pairs: u64,
}

impl Baskets {
    /// Stands for a member that is to be left out.
    pub const SKIP: u32 = u32::MAX;

    /// Makes room for this many members and baskets in all.
    pub fn with_capacity(entries: usize, baskets: usize) -> Baskets {
        Baskets { members: vec![0; entries], ends: Vec::with_capacity(baskets), pairs: 0 }
    }

    /// Adds a basket of at most `longest` distinct members, unless fewer than
    /// two are left after skipping: such a basket holds no candidate.
    #[inline(always)]
    pub fn push(&mut self, longest: usize, members: impl Iterator<Item = u32>) {
        let start = self.entries();
        if self.members.len() < start + longest {
            self.members.resize((start + longest).next_power_of_two(), 0);
        }
        let room = &mut self.members[start..];
        let mut length = 0;
        for member in members {
            room[length] = member;
            length += usize::from(member != Baskets::SKIP);
        }
        let kept = self.ends.len() + usize::from(length >= 2);
        self.ends.push((start + length) as u32);
        self.ends.truncate(kept);
        self.pairs += (length * length.wrapping_sub(1) / 2) as u64;
    }

    pub(super) fn clear(&mut self) {
        self.ends.clear();
        self.pairs = 0;
    }

    pub(super) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Members over all baskets.
    #[inline(always)]
    pub(super) fn entries(&self) -> usize {
        self.ends.last().map_or(0, |&end| end as usize)
    }

    /// Pairs of members that share a basket, with repeats.
    pub(super) fn pairs(&self) -> u64 {
        self.pairs
    }

    #[inline(always)]
    pub(super) fn iter(&self) -> impl Iterator<Item = &[u32]> {
        let mut start = 0;
        self.ends.iter().map(move |&end| {
            &self.members[std::mem::replace(&mut start, end as usize)..end as usize]
        })
    }

    /// A copy without the spare room.
    pub(super) fn to_fit(&self) -> Baskets {
        let members = self.members[..self.entries()].to_vec();
        Baskets { members, ends: self.ends.clone(), pairs: self.pairs }
    }

    /// All members, basket after basket, and where each basket ends.
    pub(super) fn into_parts(mut self) -> (Vec<u32>, Vec<u32>) {
        self.members.truncate(self.entries());
        (self.members, self.ends)
    }
}
