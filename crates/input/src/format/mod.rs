//! File formats. Each gives its rows in some [`Syntax`], and knows nothing of baskets.

mod arff;
mod comments;
mod decoded;
mod delimiter;
mod foreign;
mod json;
mod line_range;
mod plain;
mod spmf;
mod stream;
mod text;
mod typed;
mod xlsx;

use std::ops::Range;
use std::sync::Arc;

use arrow_schema::DataType;

use crate::chunk::{Chunk, Origin};
use crate::columns::Selection;
use crate::error::{Result, unreadable};
use crate::files::InputFile;
use crate::filter::Filter;
use crate::options::ReadOptions;
use crate::plan::Plan;
use crate::syntax::{Separator, Syntax};
use stream::Stream;
use text::Text;

/// An open file.
pub(crate) struct Source {
    pub origin: Origin,
    /// The format, in words for the user.
    pub format: String,
    pub shape: Shape,
    /// The columns that the file declares to hold categories, even if those are numbers.
    pub nominal: Vec<usize>,
    /// The columns that hold a list in each row.
    pub lists: Vec<usize>,
    /// The keys and values that a Parquet file or an Arrow schema holds beside its columns.
    pub metadata: Vec<(String, String)>,
    pub rows: Box<dyn Rows>,
}

impl Source {
    fn new(origin: Origin, format: String, shape: Shape, rows: impl Rows + 'static) -> Source {
        Source {
            origin,
            format,
            shape,
            nominal: Vec::new(),
            lists: Vec::new(),
            metadata: Vec::new(),
            rows: Box::new(rows),
        }
    }
}

/// What a file is opened with.
#[derive(Clone, Copy)]
pub(crate) struct Opening<'a> {
    pub options: &'a ReadOptions,
    /// The syntax of the run's first file, for text that shows no delimiter.
    pub precedent: Option<Syntax>,
    /// Whether lines such as `# note` are left out.
    pub has_comments: bool,
}

/// How much of a file a sample takes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Extent {
    /// Enough to detect the layout.
    Usual,
    /// Enough to try advice on, once the run is not going ahead.
    Large,
}

impl Extent {
    fn bytes(self, usual: usize) -> usize {
        if self == Extent::Usual {
            usual
        } else {
            (2 << 20).min(cobasket_memory::slice() / 4).max(usual)
        }
    }
}

/// What a format itself says about its rows.
pub(crate) enum Shape {
    /// Nothing: the first row may be a title, a header or data.
    Unknown,
    /// Every row is data, in columns with these names.
    Columns(Vec<String>),
    /// Every row is a list of items.
    Lists,
}

/// The rows of a file.
pub(crate) trait Rows: Send {
    /// The first rows, which are not consumed.
    fn sample(&mut self, extent: Extent) -> Result<Chunk>;

    /// Prepares to read from this offset in the sample. Columns that are not used may come blank.
    fn start(&mut self, offset: usize, used: Selection) -> Result<()>;

    /// Switches to the fast path if the format has one, and returns whether it did. Later pieces
    /// are then coded baskets, or pairs if the layout is long. `key_prefix` starts every key.
    fn use_fast_path(
        &mut self,
        _plan: &Arc<Plan>,
        _filter: &Filter,
        _key_prefix: Option<u32>,
    ) -> Result<bool> {
        Ok(false)
    }

    /// False if the file shows, without the column being read, that it has no value below zero.
    fn may_be_negative(&self, _column: usize) -> bool {
        true
    }

    /// The Arrow type of each column that holds integers. Empty if the format has no types.
    fn integer_types(&self) -> Vec<Option<DataType>> {
        Vec::new()
    }

    /// Once started, keeps to the lines or row groups that start in a range of the stored bytes, and
    /// returns about how many bytes they take. `None` if the file cannot be entered in the middle, so
    /// that all its rows are kept. `lines_before` counts the lines of data that are passed over.
    fn keep_to(&mut self, _bytes: &Range<u64>, _lines_before: u64) -> Result<Option<u64>> {
        Ok(None)
    }

    /// The lines that have been taken from such a range. `None` if it ended inside a record.
    fn lines_if_whole(&self) -> Option<u64> {
        Some(0)
    }

    /// After [`keep_to`](Self::keep_to): the number of the stretch of rows that the next piece lies
    /// in. It is the same in every process. `None` if the pieces themselves are.
    fn stretch(&self) -> Option<u64> {
        None
    }

    /// About `size` bytes of rows. `spare` is an allocation to reuse.
    fn next(&mut self, size: usize, spare: Vec<u8>) -> Result<Option<Piece>>;
}

/// Rows taken from a file. Decoding is deferred where it can be, so that threads do it in parallel.
pub(crate) enum Piece {
    Ready(Chunk),
    Deferred(Box<dyn FnOnce() -> Result<Chunk> + Send>),
}

impl Piece {
    pub fn into_chunk(self) -> Result<Chunk> {
        match self {
            Self::Ready(chunk) => Ok(chunk),
            Self::Deferred(finish) => finish(),
        }
    }
}

/// How much text is looked at to tell its format.
const HEAD_BYTES: usize = 4 << 10;

/// Opens a file in the format that its first bytes show.
pub(crate) fn open(file: &InputFile, opening: Opening<'_>) -> Result<Source> {
    if let Some(frame) = &file.frame {
        return typed::frame::open(file, frame);
    }
    let stream = Stream::open(file).map_err(|error| unreadable(&error))?;
    let foreign = foreign::refusal(&stream.head, &file.path.to_string_lossy());
    let is_binary = is_binary(&stream.head[..stream.head.len().min(16)]);
    match (stream.head.first_chunk(), foreign) {
        (Some(b"PK\x03\x04"), Some(archive)) => xlsx::open(file, stream, opening.options, archive),
        (Some(b"PAR1"), _) if is_binary => typed::parquet::open(file, stream),
        (Some(b"ARRO"), _) if is_binary => typed::ipc::open_file(file, stream),
        (Some(b"\xff\xff\xff\xff"), _) => typed::ipc::open_stream(file, stream),
        (_, Some(error)) if opening.options.delimiter.is_none() || stream.head.contains(&0) => {
            Err(error)
        }
        _ => {
            let text = Text::new(file, stream, opening.options.encoding.as_deref())?;
            open_text(text, &file.extension(), opening)
        }
    }
}

fn is_binary(bytes: &[u8]) -> bool {
    bytes.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}

fn open_text(mut text: Text, extension: &str, opening: Opening<'_>) -> Result<Source> {
    let mut lines = opening.options.skip_lines.unwrap_or(0);
    while lines > 0 && text.read_line()?.is_some() {
        lines -= 1;
    }
    let head = |text: &mut Text| {
        Ok::<_, crate::InputError>(String::from_utf8_lossy(text.peek(HEAD_BYTES)?).into_owned())
    };
    let is_own_comment =
        |head: &str| extension == "arff" || arff::is_arff(head) || spmf::is_spmf(head);
    let mut start = head(&mut text)?;
    while opening.has_comments && comments::is_leading_comment(&start) && !is_own_comment(&start) {
        text.read_line()?;
        text.comments += 1;
        start = head(&mut text)?;
    }
    if let Some(delimiter) = &opening.options.delimiter {
        return plain::open_as(text, Separator::named(delimiter)?, opening);
    }
    let head = start.trim_start();
    if head.is_empty() {
        plain::open(text, extension, opening)
    } else if json::is_json(head, extension) {
        json::open(text, extension == "json", opening.options)
    } else if head.starts_with('{') {
        plain::open_as(text, Separator::Quoting(Syntax::Braces), opening)
    } else if extension == "arff" || arff::is_arff(head) {
        arff::open(text)
    } else if spmf::is_spmf(head) {
        spmf::open(text)
    } else {
        plain::open(text, extension, opening)
    }
}
