//! Cuts anything long into messages well under gRPC's limit of 4 MiB, and puts
//! it together again.

use std::ops::Range;

use bytes::Bytes;
use cobasket_common::{Candidate, LabelIndex, OwnFiles, Request, Tally};

use crate::candidates::pack;
use crate::count_request::Step;
use crate::{
    BlockPart, CandidatesPart, CountRequest, LabelsPart, Malformed, OwnFilesPart, Rows, SharedPart,
    TalliesPart,
};

pub(crate) const BYTES_IN_A_PART: usize = 1 << 20;

/// An entry takes at most 25 bytes.
pub(crate) const ENTRIES_IN_A_PART: usize = 1 << 16;

/// Covers `0..len` with at least one range, and says which is the last.
pub(crate) fn ranges(len: usize, step: usize) -> impl Iterator<Item = (Range<usize>, bool)> {
    (0..len.max(1))
        .step_by(step)
        .map(move |start| (start..len.min(start + step), start + step >= len))
}

/// The messages that carry a block.
pub fn block_parts(header: String, bytes: Bytes) -> impl Iterator<Item = BlockPart> {
    let mut header = Some(header);
    ranges(bytes.len(), BYTES_IN_A_PART).map(move |(range, last)| BlockPart {
        bytes: bytes.slice(range),
        header: header.take_if(|_| last),
    })
}

/// The messages that carry a request or a reply about shared storage.
pub fn shared_parts(json: Vec<u8>) -> impl Iterator<Item = SharedPart> {
    let json = Bytes::from(json);
    ranges(json.len(), BYTES_IN_A_PART)
        .map(move |(range, last)| SharedPart { json: json.slice(range), last })
}

/// The messages that carry what a worker found in its own files.
pub fn own_files_parts(files: &OwnFiles) -> impl Iterator<Item = OwnFilesPart> {
    let empty = OwnFilesPart::default;
    let account = files.account.chunks(BYTES_IN_A_PART);
    let account =
        account.map(move |part| OwnFilesPart { account: part.to_vec().into(), ..empty() });
    let keys = files.keys.chunks(BYTES_IN_A_PART / size_of::<u64>());
    let keys = keys.map(move |part| OwnFilesPart { keys: part.to_vec(), ..empty() });
    // A path has at most 4 KiB.
    account.chain(keys).chain(ranges(files.fingerprints.len(), BYTES_IN_A_PART >> 12).map(
        move |(range, last)| {
            let (names, hashes) = files.fingerprints[range].iter().cloned().unzip();
            OwnFilesPart { names, hashes, last, ..empty() }
        },
    ))
}

impl OwnFilesPart {
    /// Adds this part to those before it.
    pub fn append_to(self, files: &mut OwnFiles) -> Result<(), Malformed> {
        if self.names.len() != self.hashes.len() {
            return Err(Malformed);
        }
        files.account.extend_from_slice(&self.account);
        files.keys.extend(self.keys);
        files.fingerprints.extend(self.names.into_iter().zip(self.hashes));
        Ok(())
    }
}

/// The messages that carry a list of labels with gaps.
pub fn labels_parts(labels: &[Option<LabelIndex>]) -> impl Iterator<Item = LabelsPart> {
    labels.chunks(ENTRIES_IN_A_PART).map(|labels| LabelsPart {
        labels: labels.iter().map(|label| label.map_or(0, |label| label + 1)).collect(),
    })
}

impl LabelsPart {
    /// Adds this part to those before it.
    pub fn append_to(&self, labels: &mut Vec<Option<LabelIndex>>) {
        labels.extend(self.labels.iter().map(|code| code.checked_sub(1)));
    }
}

/// The messages that carry a request.
pub fn request_parts(request: &Request<'_>) -> Vec<CountRequest> {
    let list = |level: usize, candidates: &[Candidate], step: fn(CandidatesPart) -> Step| {
        let part = |(range, last): (Range<usize>, bool)| {
            let candidates = pack(&candidates[range], |&candidate| (candidate, None));
            CountRequest {
                step: Some(step(CandidatesPart { level: level as u32, candidates, last })),
            }
        };
        ranges(candidates.len(), ENTRIES_IN_A_PART).map(part).collect()
    };
    match *request {
        Request::Count { level, ref rows, threshold } => {
            let rows = Rows {
                level: level as u32,
                start: rows.start,
                end: rows.end,
                threshold: threshold.0,
            };
            vec![CountRequest { step: Some(Step::Count(rows)) }]
        }
        Request::Recount { level, candidates } => list(level, candidates, Step::Recount),
        Request::Extend { level, survivors } => list(level, survivors, Step::Extend),
    }
}

/// The messages that carry a reply.
pub fn tallies_parts(tallies: &[Tally]) -> impl Iterator<Item = TalliesPart> {
    ranges(tallies.len(), ENTRIES_IN_A_PART).map(|(range, last)| TalliesPart {
        tallies: pack(&tallies[range], |tally| (tally.candidate, Some(tally.count))),
        last,
        ..TalliesPart::default()
    })
}

#[cfg(test)]
mod tests {
    use cobasket_common::Count;
    use prost::Message;

    use super::*;

    const GRPC_LIMIT: usize = 4 << 20;

    #[test]
    fn a_reply_of_any_length_survives_the_trip() {
        for len in [0, 1, ENTRIES_IN_A_PART, 3 * ENTRIES_IN_A_PART + 1] {
            let scatter = |n: u32| n.wrapping_mul(0x9e37_79b9);
            let tally = |n: u32| Tally {
                candidate: Candidate { row: scatter(n / (1 + n % 3)), column: scatter(!n) },
                count: Count(u64::MAX - u64::from(n)),
            };
            let sent: Vec<Tally> = (0..len as u32).map(tally).collect();
            let parts: Vec<TalliesPart> = tallies_parts(&sent).collect();
            let mut received = Vec::new();
            for (index, part) in parts.iter().enumerate() {
                assert!(part.encoded_len() < GRPC_LIMIT);
                assert_eq!(part.last, index + 1 == parts.len());
                part.append_to(&mut received).unwrap();
            }
            assert_eq!(received, sent);
        }
    }

    #[test]
    fn a_row_that_is_cut_short_or_overflows_is_malformed() {
        let whole = tallies_parts(&[Tally { count: Count(300), ..Tally::default() }; 2])
            .next()
            .unwrap()
            .tallies;
        for tallies in (1..whole.len()).map(|len| whole.slice(..len)).chain([vec![0xff; 40].into()])
        {
            assert_eq!(
                TalliesPart { tallies, ..TalliesPart::default() }.append_to(&mut Vec::new()),
                Err(Malformed)
            );
        }
    }
}
