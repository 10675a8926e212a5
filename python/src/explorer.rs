//! The explorer's server, for as long as Python keeps it.

use std::sync::Mutex;
use std::{mem, process};

use cobasket_core::{Exploration, Session};
use cobasket_explore::Port;
use pyo3::prelude::*;

use crate::attend::lock;
use crate::commands::{data, run};
use crate::keywords::{Keywords, whole};

#[pyclass(frozen, module = "cobasket._native")]
pub struct Explorer {
    running: Mutex<Option<cobasket_explore::Explorer>>,
    /// The process that started it. A fork has none of its threads to wait for.
    owner: u32,
    #[pyo3(get)]
    url: String,
}

impl Drop for Explorer {
    fn drop(&mut self) {
        if self.owner != process::id() {
            mem::forget(lock(&self.running).take());
        }
    }
}

#[pymethods]
impl Explorer {
    #[new]
    fn start(given: Keywords<'_>, listener: &Bound<'_, PyAny>) -> PyResult<Explorer> {
        let (data, options, port) =
            (data(&given)?, given.load_options()?, given.one("port", whole)?);
        run(listener, options.cluster.prepare(), move |session| {
            let (port, exploration) =
                (Port::take(port.unwrap_or(0))?, Exploration::load(data, &options, session)?);
            // Nobody listens once this call has returned.
            let unheard = Session { command: session.command.clone(), ..Session::default() };
            let running = cobasket_explore::Explorer::start(
                port,
                exploration,
                &unheard,
                cobasket::release_memory,
            )?;
            Ok(Explorer {
                url: running.url().to_owned(),
                running: Some(running).into(),
                owner: process::id(),
            })
        })
    }

    fn close(&self, py: Python<'_>) {
        if self.owner == process::id() {
            py.detach(|| drop(lock(&self.running).take()));
        }
    }
}
