//! How a search is cut up, which never changes its result.

/// The sizes of the pieces of a search.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// Independent parts of the search in progress at once.
    pub lanes: usize,
    /// A level is broadcast once it has this many members,
    pub level_members: usize,
    /// or once their counts add up to this, which bounds its memory on the workers.
    pub level_counts: u64,
    /// The least number of ranges of first items for each lane, to even out their load.
    pub ranges_per_lane: u64,
    /// The most tallies that a reply can hold, unless a single row has more.
    pub tallies: u64,
}

/// What a worker says that it has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Capacity {
    pub threads: usize,
    /// Its memory limit in bytes.
    pub memory: u64,
}

impl Pace {
    /// A request costs no more than a call, so levels are kept small enough to stay in cache.
    pub fn embedded() -> Pace {
        Pace {
            lanes: rayon::current_num_threads(),
            level_members: 1 << 10,
            level_counts: 1 << 18,
            ranges_per_lane: 64,
            tallies: 1 << 21,
        }
    }

    /// Each request waits on the network, so levels are large, and spare lanes fill the waits.
    pub fn remote(workers: &[Capacity]) -> Pace {
        let threads = workers.iter().map(|worker| worker.threads).max().unwrap_or(1);
        let memory = workers.iter().map(|worker| worker.memory).min().unwrap_or(u64::MAX);
        Pace {
            lanes: (2 * threads + 1).min(256),
            level_members: 1 << 15,
            level_counts: (1 << 21).min(memory / 256) * workers.len() as u64,
            ranges_per_lane: 16,
            tallies: 1 << 21,
        }
    }
}
