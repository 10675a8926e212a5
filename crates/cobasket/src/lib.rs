//! Finds what is bought together, exactly, on one machine or many.
//!
//! Load a [`Dataset`] once, and [mine](Dataset::mine) or [count](Dataset::count) it as often as you
//! like. For one question, [`mine()`] takes less memory. Each option is the command line's option of
//! the same name, and is checked here.
//!
//! ```
//! use cobasket_core::{Dataset, LoadOptions, Query, Session};
//!
//! # let folder = tempfile::tempdir()?;
//! # let file = &folder.path().join("baskets.csv");
//! std::fs::write(file, "tea,jam\ntea,jam,oats\ntea\n")?;
//! let session = &Session::default();
//! let mut sales = Dataset::load(file, &LoadOptions::default(), session)?;
//! let query = Query { min_support: Some("50%".parse()?), ..Query::rules() };
//! assert_eq!(sales.mine(&query, session)?.count()?, 2);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! The library sets no allocator, signal handler or panic hook, and never ends the process.

mod advice;
mod count;
mod dataset;
mod evaluate;
mod exploration;
mod found;
mod given;
mod inspect;
mod load;
mod local_workers;
mod misreads;
mod options;
mod provenance;
mod recommend;
mod saving;
mod session;
mod threads;
mod thresholds;

pub use cobasket_common::{Count, Error, Hint, Message, Piece, Stop, TNorm};
pub use cobasket_input::{
    CatalogOptions, DateOrder, DecimalMark, Frame, Input, Layout, ReadOptions, SharedKeys, Unlisted,
};
pub use cobasket_memory::Size;
pub use cobasket_output::{Format, Records};
pub use cobasket_patterns::{
    Bound, Comparison, Constraints, Decimal, Event, Figures, Fraction, Kind, Measure, PairQuery,
    Pattern, Query, RuleQuery, Strategy, View,
};
pub use cobasket_recommend::{Order, Suggestions};
pub use count::{By, Counted};
pub use dataset::{Dataset, mine};
pub use evaluate::{EvaluateOptions, Evaluation, Part, evaluate};
pub use exploration::{Choices, Directory, Exploration, List, Question};
pub use found::{Finding, Found};
pub use inspect::{Inspection, inspect};
pub use options::{
    ClusterOptions, CredentialsFolder, Data, LoadOptions, MemoryOptions, NumberOptions,
    ProcessOptions, parse,
};
pub use recommend::{RecommendOptions, Recommendation};
pub use saving::{OutputTarget, Outputs, PREVIEW_ROWS};
pub use session::{Reporter, Session};
pub use threads::{Pool, adopt_this_thread, thread_pool};
