//! `cobasket._native`: what the Python package cannot do in Python. It calls `cobasket-core`, and
//! takes from the command line only its allocator and the `cobasket` command that a wheel installs.

mod arrays;
mod attend;
mod commands;
mod explorer;
mod found;
mod frame;
mod frozensets;
mod given;
mod keywords;
mod messages;
mod objects;
mod records;
mod status;
mod values;

use std::ffi::OsString;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: cobasket::Allocator = cobasket::Allocator;

/// Runs the command line, which takes over the process, and returns its exit code.
#[pyfunction]
fn command_line(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| cobasket::command_line(words))
}

/// Says what starts the command line as another process.
#[pyfunction]
fn launch_as(program: OsString, arguments: Vec<OsString>) {
    cobasket::launch_as(program, arguments);
}

#[pymodule]
mod _native {
    #[pymodule_export]
    use super::commands::{Dataset, Suggestions, check, evaluate, inspect, mine, report};
    #[pymodule_export]
    use super::explorer::Explorer;
    #[pymodule_export]
    use super::found::{Finding, Preview};
    #[pymodule_export]
    use super::frame::{Column, Frame};
    #[pymodule_export]
    use super::frozensets::{named_sets, numbered_sets};
    #[pymodule_export]
    use super::given::{Flawed, given_rules};
    #[pymodule_export]
    use super::records::Records;
    #[pymodule_export]
    use super::{command_line, launch_as};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn start(_module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> pyo3::PyResult<()> {
        cobasket_input::quiet_guarded_panics();
        Ok(())
    }
}
