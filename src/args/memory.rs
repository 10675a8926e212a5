//! The options that bound a process's memory.

use clap::Args;

use crate::failure::Failure;

#[derive(Args)]
pub struct MemoryArgs {}

impl MemoryArgs {
    /// Sets the budget of this process, which will start this many local workers.
    pub fn apply(&self, _local_workers: usize) -> Result<(), Failure> {
        Ok(())
    }

    /// The arguments for each of that many local workers.
    pub fn for_local_workers(&self, _count: usize) -> Vec<String> {
        Vec::new()
    }
}
