//! Runs `cobasket` in a folder of its own.

pub mod items;
pub mod oracle;
pub mod question;
pub mod server;
pub mod workers;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

pub struct Folder(TempDir);

/// A finished command.
#[derive(Debug)]
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

pub fn cobasket() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cobasket"));
    // The others stay: Windows needs some to open a socket, and an emulator to find its libraries.
    let own = |name: &std::ffi::OsString| {
        name.to_str().is_some_and(|name| name.starts_with("COBASKET_") || name == "TMPDIR")
    };
    for (name, _) in std::env::vars_os().filter(|(name, _)| own(name)) {
        command.env_remove(name);
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

impl Folder {
    pub fn new() -> Folder {
        // The usual name starts with a dot, and a worker serves nothing that is hidden.
        Folder(TempDir::with_prefix("cobasket-test-").unwrap())
    }

    /// A folder with one file.
    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Folder {
        let folder = Folder::new();
        folder.write(name, contents);
        folder
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        sorted(entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()))
    }

    /// A command whose arguments are parted by spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = cobasket();
        command.args(args.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, args: &str) -> Run {
        self.command(args).output().unwrap().into()
    }

    pub fn run_with_input(&self, args: &str, input: &str) -> Run {
        let mut child = self.command(args).stdin(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Run {
        Run {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

impl Run {
    /// Standard output, of a run that must have succeeded.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    #[track_caller]
    pub fn sorted_lines(self) -> Vec<String> {
        sorted(self.ok().lines().map(str::to_owned))
    }

    /// Checks the exit code, that no result was printed, and that the message says each of `words`.
    #[track_caller]
    pub fn fails(self, code: i32, words: &[&str]) {
        assert_eq!((self.code, &*self.stdout), (Some(code), ""), "{}", self.stderr);
        self.says(words);
    }

    #[track_caller]
    pub fn says(&self, words: &[&str]) {
        for word in words {
            assert!(self.stderr.contains(word), "{word:?} is not in: {}", self.stderr);
        }
    }
}

/// The sorted FIMI lines of a command on one file, which three workers must give too.
pub fn mine_file(name: &str, contents: &str, command: &str) -> Vec<String> {
    let folder = Folder::with(name, contents);
    let command = format!("{command} {name} --format fimi");
    let answer = folder.run(&command).ok();
    assert_eq!(folder.run(&format!("{command} --local-workers 3")).ok(), answer);
    sorted(answer.lines().map(str::to_owned))
}

pub fn sorted<T: Ord>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut values: Vec<T> = values.into_iter().collect();
    values.sort();
    values
}

/// One FIMI line with these items.
pub fn line(items: impl IntoIterator<Item = usize>) -> String {
    items.into_iter().map(|item| format!("{item} ")).collect::<String>() + "\n"
}
