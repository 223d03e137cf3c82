//! What the test files and benchmarks share. Each uses only a part.
#![allow(dead_code)]

pub mod beatmaps;
pub mod puzzles;
pub mod server;
pub mod text;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use predicates::str::{contains, is_match};
use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The folder that holds the four binaries.
pub fn bin_dir() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_frog-game")).parent().unwrap()
}

/// The search path, with the four binaries first.
pub fn path() -> OsString {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths([bin_dir().into()].into_iter().chain(std::env::split_paths(&inherited))).unwrap()
}

/// A program with a time limit, and that path.
pub fn command(program: &str) -> Command {
    let mut command = Command::new(program);
    command.env("PATH", path()).timeout(TIME_LIMIT);
    command
}

/// Runs words separated by spaces.
pub fn run(line: &str, input: impl AsRef<[u8]>) -> Assert {
    let mut words = line.split_whitespace();
    command(words.next().unwrap()).args(words).write_stdin(input.as_ref()).assert()
}

/// Bad input gives status 1, no answer, and one line that holds `cause`.
pub fn refuses(line: &str, input: impl AsRef<[u8]>, cause: &str) {
    run(line, input).code(1).stdout("").stderr(is_match("^[^\n]+\n$").unwrap()).stderr(contains(cause));
}

pub fn stdout(assert: &Assert) -> String {
    String::from_utf8(assert.get_output().stdout.clone()).unwrap()
}

pub fn stderr(assert: &Assert) -> String {
    String::from_utf8(assert.get_output().stderr.clone()).unwrap()
}

/// Whether an outside program is there. If it is not, the test is skipped aloud, or fails in CI.
pub fn has(tool: &str) -> bool {
    let found = command("sh").args(["-c", "command -v $0", tool]).ok().is_ok();
    if !found {
        assert!(std::env::var_os("CI").is_none(), "{tool} is missing, and CI may not skip tests");
        // The harness captures `eprintln!`, but not this.
        let test = std::thread::current();
        let _ = writeln!(std::io::stderr(), "SKIPPED {}: {tool} is missing", test.name().unwrap_or("a test"));
    }
    found
}

/// An empty folder under `target`.
pub fn scratch(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    let _ = std::fs::remove_dir_all(&folder);
    std::fs::create_dir_all(&folder).unwrap();
    folder
}
