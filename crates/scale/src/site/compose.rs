//! Workers and coordinators in containers.
//!
//! Workers are one-off containers of the `worker` service rather than its replicas, so that each
//! can have a folder of its own and a run can name the ones that it needs.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use cobasket_common::Error;

use super::child;
use crate::leftovers::Scratch;

/// A Compose file with the services `keygen`, `worker` and `coordinator`.
pub struct Compose {
    /// The words of the command that runs Compose.
    pub command: Vec<String>,
    /// The file.
    pub file: PathBuf,
}

impl Compose {
    /// Starts a worker for each folder, and returns their addresses.
    pub(super) fn start(
        &self,
        scratch: &Scratch,
        folders: &[PathBuf],
        threads: usize,
    ) -> Result<Vec<String>, Error> {
        let mut down = self.command(scratch);
        down.args(["down", "--volumes", "--remove-orphans", "--timeout=1"]);
        scratch.tear_down_with(down);
        child::last_line(self.run(scratch).args(["--rm", "keygen"]), "Compose")?;
        let start = |(number, folder): (usize, &PathBuf)| {
            let name = format!("{}-{number}", project(scratch));
            let mut command = self.run(scratch);
            command.args(["--detach", "--name", &name]).args(mount(folder, "/data".as_ref())?);
            command.args(["worker", "worker", "--data=/data", &format!("--threads={threads}")]);
            child::last_line(&mut command, "Compose").map(|_| name)
        };
        folders.iter().enumerate().map(start).collect()
    }

    /// A command that takes cobasket's arguments, and sees the [`view`] of `files`.
    pub(super) fn coordinator(
        &self,
        scratch: &Scratch,
        files: &[PathBuf],
        variable: &str,
    ) -> Result<Command, Error> {
        let mut command = self.run(scratch);
        for (file, inside) in files.iter().zip(view(files).1) {
            command.args(mount(file, &inside)?);
        }
        command.args(["-e", variable, "--rm", "coordinator"]);
        Ok(command)
    }

    fn run(&self, scratch: &Scratch) -> Command {
        let mut command = self.command(scratch);
        command.args(["run", "--no-deps", "-T"]);
        command
    }

    fn command(&self, scratch: &Scratch) -> Command {
        let mut command = child::command(&self.command);
        command.args(["--project-name", &project(scratch), "--file"]).arg(&self.file);
        command.env("DATA_DIR", scratch.path());
        command
    }
}

/// Where a coordinator finds the scratch folder and `files`. They keep their names, which may
/// tell their formats.
pub fn view(files: &[PathBuf]) -> (PathBuf, Vec<PathBuf>) {
    let inside = |(number, file): (usize, &PathBuf)| {
        Path::new(&format!("/input-{number}")).join(file.file_name().unwrap_or_default())
    };
    ("/data".into(), files.iter().enumerate().map(inside).collect())
}

/// The scratch folder's name is random, so no other project is touched.
fn project(scratch: &Scratch) -> String {
    scratch.path().file_name().unwrap_or_default().to_string_lossy().to_lowercase()
}

fn mount(outside: &Path, inside: &Path) -> Result<[OsString; 2], Error> {
    let outside = std::path::absolute(outside).map_err(crate::scratch_error)?;
    let parts = [outside.into_os_string(), inside.into(), "ro".into()];
    Ok(["--volume".into(), parts.join(":".as_ref())])
}
