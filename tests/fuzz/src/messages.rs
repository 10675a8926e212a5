//! What a worker and a coordinator get from the network. Each message has a byte for its call and
//! two for its length in front.

use std::sync::Arc;
use std::time::Duration;

use cobasket_common::ItemCounts;
use cobasket_input::Loader;
use cobasket_proto::run_reply::Step as Reply;
use cobasket_proto::{Bundles, CountRequest, RunReply, RunRequest, TalliesPart};
use cobasket_worker::{Command, CountDecoder, Counter, Kernel, LoadedShard, RunDecoder, Search};
use prost::Message;

/// A worker's side of one run, without the service that would hide a panic.
#[derive(Default)]
struct Worker {
    decoder: RunDecoder,
    loader: Loader,
    loaded: LoadedShard,
    stream: Option<(CountDecoder, Counter)>,
    bundles: Bundles,
    search: Option<Search>,
}

impl Worker {
    /// `None` if the call would fail.
    fn run(&mut self, message: &[u8]) -> Option<()> {
        match self.decoder.push(RunRequest::decode(message).ok()?).ok()? {
            None
            | Some(
                Command::Usage
                | Command::Start(_)
                | Command::ReadOwnFiles(..)
                | Command::ReadShared(_),
            ) => {}
            Some(Command::Parse(block)) => self.loader.add(block).ok()?,
            Some(Command::EndInput) => {
                self.loaded = LoadedShard::new(std::mem::take(&mut self.loader)).ok()?.0
            }
            Some(Command::Histogram(edges)) => {
                assert_eq!(self.loaded.histogram(&edges).ok()?.len(), edges.len())
            }
            Some(Command::Derive(derivation)) => self.loaded.derive(&derivation).ok()?,
            Some(Command::ItemCounts(group)) => drop(self.loaded.item_counts(group).ok()?),
            Some(Command::Breakdown(request)) => drop(self.loaded.break_down(&request).ok()?),
            Some(Command::Recode(recoding)) => {
                let shard = self.loaded.recode(&recoding, Kernel::default()).ok()?;
                let decoder = CountDecoder::new(recoding.label_of_item.len());
                self.stream = Some((decoder, Counter::new(Arc::new(shard))));
            }
            Some(Command::Pack(recoding) | Command::PackInPlace(recoding)) => {
                self.bundles.whole = self.loaded.pack(&recoding).ok()?
            }
            Some(Command::Keep(part)) => self.bundles.push(&part).ok()?.ok()?,
            Some(Command::Plan(plan)) => {
                let bundles = std::mem::take(&mut self.bundles).finish().ok()?;
                self.search = Some(Search::new(&plan, bundles, None, Kernel::default()).ok()?);
            }
        }
        Some(())
    }

    fn search(&self, branch: &[u8]) -> Option<()> {
        let search = self.search.as_ref()?;
        search.answer(branch, Duration::ZERO, &mut search.counter()).ok().map(drop)
    }

    fn count(&mut self, message: &[u8]) -> Option<()> {
        let (decoder, counter) = self.stream.as_mut()?;
        let message = CountRequest::decode(message).ok()?;
        decoder.push(&message).ok()?.map_or(Some(()), |request| counter.answer(&request).ok())
    }
}

fn reply(message: &[u8]) -> Option<()> {
    let _ = TalliesPart::decode(message).map(|part| part.append_to(&mut Vec::new()));
    match RunReply::decode(message).ok()?.step? {
        Reply::ItemCounts(part) => {
            let mut listed = Vec::new();
            part.append_to(&mut ItemCounts::default(), &mut listed).ok()?;
            listed.iter().try_for_each(|labels| labels.for_each(|_, _| Ok(()))).ok()
        }
        Reply::Buckets(part) => part.append_to(&mut Vec::new()).ok(),
        _ => Some(()),
    }
}

/// Returns how many messages were accepted.
fn play(mut bytes: &[u8]) -> usize {
    let (mut worker, mut accepted) = (Worker::default(), 0);
    while let Some((&[call, low, high], rest)) = bytes.split_first_chunk() {
        let message;
        (message, bytes) = rest.split_at(rest.len().min(u16::from_le_bytes([low, high]).into()));
        let outcome = match call % 4 {
            0 => worker.run(message),
            1 => worker.count(message),
            3 => worker.search(message),
            _ => reply(message),
        };
        if outcome.is_none() {
            break;
        }
        accepted += 1;
    }
    accepted
}

pub fn messages(bytes: &[u8]) {
    play(bytes);
}

#[test]
fn the_seeds_reach_the_engine() {
    assert_eq!(play(include_bytes!("../cases/messages/baskets")), 10);
    assert_eq!(play(include_bytes!("../cases/messages/degrees")), 12);
}
