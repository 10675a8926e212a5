//! The bytes of a tree that are on disk, and the pages of them that each thread keeps.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use cobasket_memory::{Extent, Shortage};

/// Every field is read and written as this many bytes.
pub const WORD: usize = 8;

const PAGE: usize = 4096;

const MOST_PAGES: usize = 1 << 14;

/// The first bytes of a tree, or all of them.
#[derive(Clone, Default)]
pub struct Stored {
    /// The pieces on disk, each with its starting position.
    segments: Vec<(usize, Arc<Extent>)>,
    len: usize,
    /// Tells its pages from those of other trees, once it can no longer change.
    id: u64,
    /// The first failed write. [`Stored::finish`] reports it, so building need not check each write.
    shortage: Option<Shortage>,
}

/// A direct-mapped cache of pages: finding one takes one comparison.
struct Cache {
    /// The tree and the number of the page in each place.
    tags: Vec<(u64, usize)>,
    /// The pages, which overlap by a word so that no field lies across two of them.
    pages: Vec<[u8; PAGE + WORD]>,
}

thread_local! {
    static CACHE: RefCell<Cache> = {
        let pages = 1 << (cobasket_memory::slice() / PAGE).clamp(1, MOST_PAGES).ilog2();
        RefCell::new(Cache { tags: vec![(0, 0); pages], pages: vec![[0; PAGE + WORD]; pages] })
    };
}

#[inline(always)]
pub fn word_in(bytes: &[u8]) -> u64 {
    u64::from_le_bytes(bytes.try_into().expect("a word"))
}

impl Stored {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.len
    }

    pub fn append(&mut self, bytes: &[u8]) {
        if self.shortage.is_none() {
            match Extent::holding(bytes) {
                Ok(extent) => self.segments.push((self.len, Arc::new(extent))),
                Err(shortage) => self.shortage = Some(shortage),
            }
        }
        self.len += bytes.len();
    }

    /// Overwrites one field.
    #[cold]
    pub fn patch(&mut self, mut position: usize, mut bytes: &[u8]) {
        while self.shortage.is_none() && !bytes.is_empty() {
            let (start, extent) = &self.segments[self.segment_of(position)];
            let (skipped, own);
            skipped = position - start;
            (own, bytes) = bytes.split_at(bytes.len().min(extent.bytes() as usize - skipped));
            self.shortage = extent.write(skipped as u64, own).err();
            position += own.len();
        }
    }

    /// A copy that can be read, with the `rest` of the tree appended.
    pub fn finish(&self, rest: &[u8]) -> Result<Stored, Shortage> {
        static NEXT_ID: AtomicU64 = AtomicU64::new(1);
        let mut whole = Stored { id: NEXT_ID.fetch_add(1, Relaxed), ..self.clone() };
        whole.append(rest);
        whole.shortage.take().map_or(Ok(whole), Err)
    }

    #[cold]
    #[inline(never)]
    pub fn word_at(&self, position: usize) -> u64 {
        CACHE.with_borrow_mut(|Cache { tags, pages }| {
            let tag = (self.id, position / PAGE);
            // The pages of one tree lie side by side, from a start that is scattered.
            let start = self.id.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
            let place = (start as usize + tag.1) & (tags.len() - 1);
            if tags[place] != tag {
                // A failed read unwinds: a `Result` from each field would slow the walk of trees in memory.
                tags[place] = (0, 0);
                self.read(tag.1 * PAGE, &mut pages[place]).unwrap_or_else(|lost| lost.unwind());
                tags[place] = tag;
            }
            word_in(&pages[place][position % PAGE..][..WORD])
        })
    }

    pub fn read(&self, mut position: usize, mut page: &mut [u8]) -> Result<(), Shortage> {
        self.shortage.clone().map_or(Ok(()), Err)?;
        for (start, extent) in &self.segments[self.segment_of(position)..] {
            let skipped = position - start;
            let own;
            (own, page) = page.split_at_mut(page.len().min(extent.bytes() as usize - skipped));
            extent.read(skipped as u64, own)?;
            position += own.len();
            if page.is_empty() {
                break;
            }
        }
        Ok(())
    }

    fn segment_of(&self, position: usize) -> usize {
        self.segments.partition_point(|&(start, _)| start <= position) - 1
    }
}
