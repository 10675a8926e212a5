//! One stack of levels over all the baskets, whichever shards hold them at the moment.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use cobasket_common::{Candidate, Count, Error, Request, Tally, Unit};
use cobasket_search::{Effort, Fault, Round, Shards, Spent};
use cobasket_worker::Counter;

use super::link::CountStream;
use super::shard::Shard;
use super::traffic::TrafficCounter;
use super::{CandidateFilter, Cluster};

/// A count stream on every shard.
pub(crate) struct CountStreams<'a> {
    cluster: &'a Cluster,
    open: Vec<OpenStream>,
    /// The cluster's generation when `open` was last brought into line with its shards.
    generation: Option<usize>,
    /// The members of level 1 and up, from which a count stream on a new shard catches up.
    levels: Vec<Vec<Candidate>>,
    traffic: Arc<TrafficCounter>,
    effort: Effort,
    /// Keeps the same levels over the baskets of a [`CandidateFilter`].
    filter: Option<Counter>,
}

struct OpenStream {
    /// Dropped before its shard.
    stream: Box<dyn CountStream>,
    shard: Arc<Shard>,
    /// How many of the shard's baskets are being counted.
    baskets: Count,
    /// How many of `levels` the stream has been sent.
    height: usize,
    /// The time that the worker has spent on this round.
    spent: Spent,
}

/// One round of requests about one level. A shard is named by its place in `open`.
struct OpenRound<'r> {
    depth: usize,
    filter: Option<&'r mut Counter>,
    open: &'r mut [OpenStream],
    effort: &'r mut Effort,
    /// The members of the level, or `None` at level 0, whose members are the items.
    members: Option<&'r [Candidate]>,
    items: usize,
    both_ways: bool,
    unit: Unit,
}

impl<'a> CountStreams<'a> {
    pub fn new(cluster: &'a Cluster, filter: Option<&CandidateFilter>) -> CountStreams<'a> {
        let filter = filter.map(|filter| Counter::new(filter.shard.clone()));
        let (open, levels, traffic, effort) = Default::default();
        CountStreams { cluster, open, generation: None, levels, traffic, effort, filter }
    }

    fn round(&mut self, level: usize) -> Result<OpenRound<'_>, Fault> {
        self.follow_shards()?;
        for open in &mut self.open {
            while open.height < level {
                let survivors = &self.levels[open.height];
                open.send(&Request::Extend { level: open.height, survivors }, &mut self.effort)?;
                open.height += 1;
            }
        }
        let log = &self.cluster.log;
        let recoding = log.recoding.as_ref().expect("items are recoded before a search");
        Ok(OpenRound {
            depth: level,
            filter: self.filter.as_mut(),
            open: &mut self.open,
            effort: &mut self.effort,
            members: level.checked_sub(1).map(|below| &self.levels[below][..]),
            items: recoding.label_of_item.len(),
            both_ways: recoding.both_ways,
            unit: Unit::under(log.t_norm()),
        })
    }

    fn follow_shards(&mut self) -> Result<(), Fault> {
        let generation = Some(self.cluster.generation());
        if self.generation != generation {
            let shards = self.cluster.shards();
            self.open.retain(|open| shards.iter().any(|shard| Arc::ptr_eq(shard, &open.shard)));
            for shard in shards {
                if !self.open.iter().any(|open| Arc::ptr_eq(&open.shard, &shard)) {
                    let stream = shard.link.open_stream(&self.traffic)?;
                    let baskets = shard.baskets(self.cluster.log.counted());
                    self.open.push(OpenStream {
                        stream,
                        shard,
                        baskets,
                        height: 0,
                        spent: Spent::default(),
                    });
                }
            }
            self.generation = generation;
        }
        if self.open.iter().any(|open| open.shard.is_lost()) { Err(Fault::Lost) } else { Ok(()) }
    }
}

impl Shards for CountStreams<'_> {
    /// Records the next level. The shards are sent it with the next request.
    fn broadcast(&mut self, level: usize, survivors: &[Candidate]) -> Result<(), Error> {
        self.levels.resize_with(self.levels.len().max(level + 1), Vec::new);
        survivors.clone_into(&mut self.levels[level]);
        self.open.iter_mut().for_each(|open| open.height = open.height.min(level));
        let request = Request::Extend { level, survivors };
        Ok(self.filter.iter_mut().try_for_each(|filter| filter.answer(&request))?)
    }

    fn ask(
        &mut self,
        level: usize,
        mut ask: impl FnMut(&mut dyn Round) -> Result<(), Fault>,
    ) -> Result<(), Error> {
        self.cluster.relieve_stragglers();
        let mut tries = 0;
        while Fault::unless_lost(self.round(level).and_then(|mut it| ask(&mut it)))?.is_none() {
            tries += 1;
            self.cluster.recover(tries)?;
        }
        self.effort.end_round(self.open.iter_mut().map(|open| std::mem::take(&mut open.spent)));
        Ok(())
    }

    fn take_effort(&mut self, total: &mut Effort) {
        self.effort.traffic = self.traffic.take();
        self.cluster.chooser.note(self.effort.traffic);
        total.absorb(&mut self.effort);
    }
}

impl OpenStream {
    fn send(&mut self, request: &Request<'_>, effort: &mut Effort) -> Result<(), Fault> {
        let started = Instant::now();
        self.stream.send(request)?;
        let time = started.elapsed();
        effort.asking += time;
        if self.stream.spent().is_none() {
            self.spent.add(Spent { cpu: time, held: time, replies: 0 });
        }
        Ok(())
    }

    fn receive(&mut self, effort: &mut Effort) -> Result<(), Fault> {
        let started = self.stream.spent().map(|_| Instant::now());
        self.stream.receive()?;
        if let Some((started, spent)) = started.zip(self.stream.spent()) {
            effort.asking += started.elapsed();
            self.spent.add(spent);
        }
        Ok(())
    }
}

impl Round for OpenRound<'_> {
    fn baskets(&self, baskets: &mut Vec<Count>) {
        baskets.extend(self.open.iter().map(|open| open.baskets));
    }

    fn filtered(&mut self, rows: Range<u32>) -> Result<Option<Vec<Candidate>>, Fault> {
        let Some(filter) = &mut self.filter else { return Ok(None) };
        filter.answer(&Request::Count { level: self.depth, rows, threshold: Count(1) })?;
        Ok(Some(filter.reply().iter().map(|tally| tally.candidate).collect()))
    }

    fn send(&mut self, shard: usize, request: &Request<'_>) -> Result<(), Fault> {
        self.open[shard].send(request, self.effort)
    }

    fn receive(&mut self, shard: usize, request: &Request<'_>) -> Result<(), Fault> {
        self.open[shard].receive(self.effort)?;
        let (open, reply) = (&self.open[shard], self.reply(shard));
        open.shard.require(|| self.is_valid(reply, request, self.unit.times(open.baskets)))
    }

    fn reply(&self, shard: usize) -> &[Tally] {
        self.open[shard].stream.reply()
    }
}

impl OpenRound<'_> {
    /// Whether `reply` is a possible answer to `request`, in which no count can exceed `most`.
    fn is_valid(&self, reply: &[Tally], request: &Request<'_>, most: Count) -> bool {
        match request {
            Request::Count { rows, threshold, .. } => {
                let is_in_rows = |tally: &Tally| rows.contains(&tally.candidate.row);
                // Rows are short, so this goes through them without a branch.
                let (mut next, mut is_sound) = (0, true);
                for &Tally { candidate, count } in reply {
                    let place = u64::from(candidate.row) << 32 | u64::from(candidate.column);
                    is_sound &= (place >= next) & (count.0 >= threshold.0) & (count.0 <= most.0);
                    is_sound &= self.exists(candidate);
                    next = place.saturating_add(1);
                }
                is_sound && reply.first().into_iter().chain(reply.last()).all(is_in_rows)
            }
            Request::Recount { candidates, .. } => {
                reply.iter().map(|tally| &tally.candidate).eq(*candidates)
                    && reply.iter().all(|tally| tally.count <= most)
            }
            Request::Extend { .. } => false,
        }
    }

    /// Whether the column is a sibling of the row, and is counted against it.
    #[inline]
    fn exists(&self, Candidate { row, column }: Candidate) -> bool {
        let are_siblings = self.members.map_or((column as usize) < self.items, |members| {
            let both = members.get(row as usize).zip(members.get(column as usize));
            both.is_some_and(|(row, column)| row.row == column.row)
        });
        are_siblings & ((column > row) | (self.both_ways & (column < row)))
    }
}
