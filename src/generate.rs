//! The `generate` command.

use clap::Args;

use crate::failure::Failure;

#[derive(Args)]
pub struct GenerateArgs {}

pub fn run(_: &GenerateArgs) -> Result<(), Failure> {
    Err(Failure::Usage("generate is not built yet".to_owned()))
}
