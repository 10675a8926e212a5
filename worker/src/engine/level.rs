//! A level as a worker holds it: each family with the baskets that matter to it.

use super::baskets::Baskets;
use super::bitmaps::{Bitmaps, width_for};
use super::block::Block;
use super::degrees::Degrees;

#[derive(Default)]
pub struct Level {
    families: Vec<Family>,
    family_of_member: Vec<u32>,
    /// The bitmaps of all families.
    pub words: Vec<u64>,
}

pub struct Family {
    /// The number of its first member within the level.
    pub first: u32,
    pub size: usize,
    /// How many of its first members are columns only.
    pub shadows: usize,
    pub form: Form,
}

/// How a family keeps its baskets.
pub enum Form {
    Bitmaps(Bitmaps),
    Lists(Vec<Block>),
    Degrees(Degrees),
}

impl Level {
    pub fn clear(&mut self) {
        self.families.clear();
        self.family_of_member.clear();
        self.words.clear();
    }

    #[inline(always)]
    pub fn push(&mut self, size: usize, shadows: usize, form: Form) {
        let first = self.family_of_member.len();
        self.family_of_member.resize(first + size, self.families.len() as u32);
        self.families.push(Family { first: first as u32, size, shadows, form });
    }

    #[inline(always)]
    pub fn family_of(&self, member: u32) -> Option<&Family> {
        let family = *self.family_of_member.get(member as usize)?;
        Some(&self.families[family as usize])
    }
}

/// Whether a family with these baskets is counted faster as bitmaps than as lists.
#[inline(always)]
pub fn suits_bitmaps(parts: &[Baskets], family_size: usize) -> bool {
    // Costs in units of one word ANDed and counted, fitted to the benchmark.
    const CANDIDATE: u64 = 2;
    const PAIR_IN_A_LIST: u64 = 2;
    const ENTRY_IN_A_LIST: u64 = 24;

    let width = width_for(parts.iter().map(Baskets::len).sum()) as u64;
    let candidates = (family_size as u64).pow(2) / 2;
    let as_lists =
        |part: &Baskets| part.pairs() * PAIR_IN_A_LIST + part.entries() as u64 * ENTRY_IN_A_LIST;
    candidates.saturating_mul(width + CANDIDATE) <= parts.iter().map(as_lists).sum()
}
