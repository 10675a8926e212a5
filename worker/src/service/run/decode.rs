//! Puts the messages of a `Run` call together, and refuses any that is malformed, out of turn or
//! oversized.

use std::mem;

use cobasket_common::{
    BreakdownRequest, Derivation, Edge, Itemsets, LabelIndex, MAX_ITEMS, Recoding, RunId,
    Selection, Term,
};
use cobasket_input::{Block, ReadOptions, SharedRequest};
use cobasket_proto::run_request::Step;
use cobasket_proto::{self as proto, BasketsPart, BlockPart, Malformed, RunRequest, Start};
use tonic::Status;

/// A block is about 256 KiB, but one record can take 16 MiB, and more once it is decoded.
pub const MAX_BLOCK_BYTES: usize = 256 << 20;

const MAX_GLOB_BYTES: usize = 4 << 10;
const MAX_EDGES: usize = 1 << 22;
const MAX_PAIRS: usize = 4 * MAX_ITEMS;
const MAX_TERMS: usize = 1 << 20;
const MAX_TERMS_OF_A_COLUMN: usize = 1 << 13;

/// A term is stored once for each place within it where a term starts.
const MAX_OVERLAPS: usize = 1 << 24;

/// One whole request of a `Run` call.
#[derive(Debug)]
pub enum Command {
    /// Begin to hold a shard of this run.
    Start(RunId),
    /// Add a block to the shard.
    Parse(Block),
    /// In place of blocks, read the files that match a pattern.
    ReadOwnFiles(String, Box<ReadOptions>),
    /// In place of blocks, read parts of files that the coordinator can open too.
    ReadShared(Box<SharedRequest>),
    /// End the loading, and send the labels with their counts.
    EndInput,
    /// Count the values of numeric columns.
    Histogram(Vec<Edge>),
    /// Put new labels in the place of those that were read.
    Derive(Derivation),
    /// Count the labels of some baskets.
    ItemCounts(Selection),
    /// Sum up the baskets that hold each of some itemsets.
    Breakdown(BreakdownRequest),
    /// Recode the labels as item ids, and get ready to count.
    Recode(Recoding),
    /// Recode the labels as item ids, and send the baskets.
    Pack(Recoding),
    /// Make the shard's own baskets the copy for the next plan.
    PackInPlace(Recoding),
    /// Keep a part of the next copy of all the baskets.
    Keep(BasketsPart),
    /// Get ready to search by this plan.
    Plan(Vec<u8>),
    /// Say what this process has used.
    Usage,
}

/// Checks the messages of one `Run` call, in the order in which they come.
#[derive(Default)]
pub struct RunDecoder(Turn);

/// Where the call stands, with what has come so far of a request that is in parts.
#[derive(Default)]
enum Turn {
    #[default]
    New,
    Started,
    InBlock(Vec<u8>),
    AfterBlock,
    AfterOwnFiles,
    InShared(Vec<u8>),
    Loaded,
    InEdges(Vec<Edge>),
    InDerivation(Derivation),
    InLabels(Vec<Option<LabelIndex>>),
    InPlan(Vec<u8>),
    /// With the bytes that they have taken.
    InItemsets(Itemsets, usize),
    Refused,
}

impl RunDecoder {
    /// Returns the request that this message completes, if any. After an error it refuses all.
    pub fn push(&mut self, request: RunRequest) -> Result<Option<Command>, Status> {
        if matches!(request.step, Some(Step::Pulse(_))) && !matches!(self.0, Turn::Refused) {
            return Ok(None);
        }
        let turn = mem::replace(&mut self.0, Turn::Refused);
        let step = request.step.ok_or(Malformed)?;
        let command;
        (self.0, command) = turn.open(&step).take(step)?;
        Ok(command)
    }
}

impl Turn {
    /// Begins the list that `step` is the first part of, if it is its turn.
    fn open(self, step: &Step) -> Turn {
        match (self, step) {
            (Turn::Started | Turn::AfterBlock, Step::Block(_)) => Turn::InBlock(Vec::new()),
            (Turn::Started, Step::Shared(_)) => Turn::InShared(Vec::new()),
            (Turn::Loaded, Step::Edges(_)) => Turn::InEdges(Vec::new()),
            (Turn::Loaded, Step::Derivation(_)) => Turn::InDerivation(Derivation::default()),
            (Turn::Loaded, Step::Labels(_) | Step::Recode(_) | Step::Pack(_)) => {
                Turn::InLabels(Vec::new())
            }
            (Turn::Loaded, Step::Plan(_)) => Turn::InPlan(Vec::new()),
            (Turn::Loaded, Step::Itemsets(_)) => Turn::InItemsets(Itemsets::default(), 0),
            (turn, _) => turn,
        }
    }

    fn take(self, step: Step) -> Result<(Turn, Option<Command>), Status> {
        Ok(match (self, step) {
            (Turn::New, Step::Start(start)) => (Turn::Started, Some(start_of(&start)?)),
            (Turn::InBlock(bytes), Step::Block(part)) => add_to_block(bytes, part)?,
            (Turn::Started, Step::ReadOwnFiles(proto::ReadOwnFiles { glob, options })) => {
                at_most(MAX_GLOB_BYTES, glob.len(), "bytes in a pattern of files")?;
                let options = serde_json::from_str(&options).map_err(|_| Malformed)?;
                (Turn::AfterOwnFiles, Some(Command::ReadOwnFiles(glob, options)))
            }
            (Turn::InShared(json), Step::Shared(part)) => add_to_shared(json, &part)?,
            (Turn::Started | Turn::AfterBlock | Turn::AfterOwnFiles, Step::EndOfInput(_)) => {
                (Turn::Loaded, Some(Command::EndInput))
            }
            (Turn::InEdges(mut edges), Step::Edges(part)) => {
                part.append_to(&mut edges)?;
                at_most(affordable(MAX_EDGES, 128), edges.len(), "buckets in a histogram")?;
                match part.last {
                    true => (Turn::Loaded, Some(Command::Histogram(edges))),
                    false => (Turn::InEdges(edges), None),
                }
            }
            (Turn::InDerivation(mut derivation), Step::Derivation(part)) => {
                part.append_to(&mut derivation)?;
                at_most(affordable(MAX_ITEMS, 64), derivation.labels as usize, "derived items")?;
                at_most(
                    affordable(MAX_PAIRS, 32),
                    derivation.pairs.len(),
                    "pairs of a label and its item",
                )?;
                at_most(affordable(MAX_TERMS, 256), derivation.terms.len(), "ranges and terms")?;
                if !part.last {
                    return Ok((Turn::InDerivation(derivation), None));
                }
                check_terms(derivation.terms.clone())?;
                (Turn::Loaded, Some(Command::Derive(derivation)))
            }
            (Turn::Loaded, Step::CountItems(request)) => {
                let among = proto::selection_of(&request.among)?;
                (Turn::Loaded, Some(Command::ItemCounts(among)))
            }
            (Turn::InItemsets(mut itemsets, bytes), Step::Itemsets(part)) => {
                let bytes = bytes + part.itemsets.len();
                at_most(affordable(MAX_BLOCK_BYTES, 32), bytes, "bytes of itemsets")?;
                part.append_to(&mut itemsets)?;
                match part.last {
                    true => (Turn::Loaded, Some(Command::Breakdown(part.request(itemsets)?))),
                    false => (Turn::InItemsets(itemsets, bytes), None),
                }
            }
            (Turn::Loaded, Step::TakeUsage(_)) => (Turn::Loaded, Some(Command::Usage)),
            (Turn::InLabels(mut labels), Step::Labels(part)) => {
                part.append_to(&mut labels);
                at_most(affordable(MAX_ITEMS, 64), labels.len(), "frequent items")?;
                (Turn::InLabels(labels), None)
            }
            (Turn::InLabels(label_of_item), Step::Recode(recode)) => {
                let proto::Recode { among, both_ways, keep_baskets } = recode;
                let among = proto::selection_of(&among)?;
                let recoding = Recoding { label_of_item, among, both_ways, keep_baskets };
                (Turn::Loaded, Some(Command::Recode(recoding)))
            }
            (Turn::InLabels(label_of_item), Step::Pack(pack)) => {
                let among = proto::selection_of(&pack.among)?;
                let recoding = Recoding { label_of_item, among, ..Recoding::default() };
                let command = if pack.keep { Command::PackInPlace } else { Command::Pack };
                (Turn::Loaded, Some(command(recoding)))
            }
            (Turn::Loaded, Step::Baskets(part)) => (Turn::Loaded, Some(Command::Keep(part))),
            (Turn::InPlan(mut plan), Step::Plan(part)) => {
                proto::append(&mut plan, &part.plan)?;
                match part.last {
                    true => (Turn::Loaded, Some(Command::Plan(plan))),
                    false => (Turn::InPlan(plan), None),
                }
            }
            _ => return Err(Malformed.into()),
        })
    }
}

/// Lowers a limit to what half of the memory can hold, so that one request cannot end the process.
pub fn affordable(limit: usize, bytes_each: u64) -> usize {
    (limit as u64).min(cobasket_memory::limit() / 2 / bytes_each) as usize
}

/// Refuses more than `limit` of something.
pub fn at_most(limit: usize, asked: usize, what: &str) -> Result<(), Status> {
    if asked > limit {
        return Err(Status::out_of_range(format!("a worker takes at most {limit} {what}")));
    }
    Ok(())
}

fn start_of(start: &Start) -> Result<Command, Status> {
    if start.version != proto::VERSION {
        let theirs: String = start.version.escape_debug().take(40).collect();
        return Err(Status::failed_precondition(format!(
            "it runs cobasket {}, and the coordinator runs {theirs}\n  try: one release everywhere",
            proto::VERSION
        )));
    }
    Ok(Command::Start(RunId(start.run)))
}

fn add_to_block(mut earlier: Vec<u8>, part: BlockPart) -> Result<(Turn, Option<Command>), Status> {
    at_most(affordable(MAX_BLOCK_BYTES, 4), earlier.len() + part.bytes.len(), "bytes in a block")?;
    let Some(header) = part.header else {
        earlier.extend_from_slice(&part.bytes);
        return Ok((Turn::InBlock(earlier), None));
    };
    let header = serde_json::from_str(&header).map_err(|_| Malformed)?;
    // Nearly every block is one part, which need not be copied.
    let bytes = match earlier.is_empty() {
        true => part.bytes,
        false => {
            earlier.extend_from_slice(&part.bytes);
            earlier.into()
        }
    };
    Ok((Turn::AfterBlock, Some(Command::Parse(Block { header, bytes }))))
}

fn add_to_shared(
    mut json: Vec<u8>,
    part: &proto::SharedPart,
) -> Result<(Turn, Option<Command>), Status> {
    at_most(
        affordable(MAX_BLOCK_BYTES, 16),
        json.len() + part.json.len(),
        "bytes that name parts of files",
    )?;
    json.extend_from_slice(&part.json);
    if !part.last {
        return Ok((Turn::InShared(json), None));
    }
    let request = serde_json::from_slice(&json).map_err(|_| Malformed)?;
    Ok((Turn::Started, Some(Command::ReadShared(request))))
}

/// Limits the terms, since indexing those of a column takes quadratic time and memory.
fn check_terms(mut terms: Vec<Term>) -> Result<(), Status> {
    if !terms.iter().all(|term| term.shape.0.is_sorted()) {
        return Err(Malformed.into());
    }
    terms.sort_unstable_by(|a, b| {
        a.column.cmp(&b.column).then_with(|| a.shape.0[0].total_cmp(&b.shape.0[0]))
    });
    let mut overlaps = 0;
    for own in terms.chunk_by(|a, b| a.column == b.column) {
        at_most(MAX_TERMS_OF_A_COLUMN, own.len(), "ranges or terms of one column")?;
        let mut starts: Vec<f64> = own.iter().map(|term| term.shape.0[0]).collect();
        starts.dedup();
        for [first, .., last] in own.iter().map(|term| term.shape.0) {
            overlaps += starts.partition_point(|&start| start <= last)
                - starts.partition_point(|&start| start < first);
        }
    }
    at_most(affordable(MAX_OVERLAPS, 64), overlaps, "overlaps among ranges and terms")
}
