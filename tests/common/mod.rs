//! What the test files and benchmarks share. Each uses only a part.
#![allow(dead_code)]

pub mod beatmaps;
pub mod games;
pub mod manual;
pub mod notations;
pub mod puzzles;
pub mod server;
pub mod text;

use assert_cmd::Command;
use assert_cmd::assert::Assert;
use std::env;
use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::time::Duration;
use tempfile::TempDir;

pub const TIME_LIMIT: Duration = Duration::from_secs(60);

/// The variables that a process inherits, beside `PATH`.
const FIND_TOOLS: [&str; 11] = [
    "HOME",
    "TMPDIR",
    "LD_LIBRARY_PATH",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "VIRTUAL_ENV",
    "PYTHONHOME",
    "PYTHONPATH",
    "PYTHONUSERBASE",
    // Without these, the system's zshenv resets `PATH` on NixOS and nix-darwin.
    "__NIXOS_SET_ENVIRONMENT_DONE",
    "__NIX_DARWIN_SET_ENVIRONMENT_DONE",
];
/// Without these, zsh, readline, libedit and git would read their settings from `HOME`.
const FIND_DOTFILES: [&str; 4] = ["ZDOTDIR", "INPUTRC", "EDITRC", "GIT_CONFIG_GLOBAL"];

/// The folder that holds the four binaries.
pub fn bin_dir() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_frog-game")).parent().unwrap()
}

/// Every process of a test starts here. It finds the four binaries first, and has none of its user's settings.
pub fn process(program: &str) -> std::process::Command {
    let inherited = env::var_os("PATH").unwrap_or_default();
    let path = env::join_paths([bin_dir().into()].into_iter().chain(env::split_paths(&inherited)));
    let mut process = std::process::Command::new(program);
    process.env_clear().env("PATH", path.unwrap());
    process.envs(env::vars_os().filter(|(name, _)| FIND_TOOLS.iter().any(|kept| name == kept)));
    process.envs(FIND_DOTFILES.map(|name| (name, "/dev/null")));
    process
}

/// A `process` with a time limit.
pub fn command(program: &str) -> Command {
    timed(process(program))
}

pub fn timed(process: std::process::Command) -> Command {
    let mut command = Command::from_std(process);
    command.timeout(TIME_LIMIT);
    command
}

/// Runs words separated by spaces.
pub fn run(line: &str, input: impl AsRef<[u8]>) -> Assert {
    let mut words = line.split_whitespace();
    command(words.next().unwrap()).args(words).write_stdin(input.as_ref()).assert()
}

/// The arguments of a silent make that uses the binaries under test.
pub fn make_args(args: &[&str]) -> Vec<String> {
    ["-s", &format!("BIN={}", bin_dir().display())].iter().chain(args).map(|arg| arg.to_string()).collect()
}

pub fn make(args: &[&str]) -> Assert {
    command("make").args(make_args(args)).assert()
}

pub fn refuses(line: &str, input: impl AsRef<[u8]>, cause: &str) {
    refused(run(line, input), cause);
}

/// Bad input gives status 1, no answer, and after any notes one line that holds `cause`.
pub fn refused(run: Assert, cause: &str) {
    let run = run.code(1).stdout("");
    let said = stderr(&run);
    let faults: Vec<_> = said.lines().skip_while(|line| line.contains(": note: ")).collect();
    assert!(matches!(faults[..], [fault] if fault.contains(cause)), "no {cause:?} in {said}");
}

pub fn stdout(assert: &Assert) -> String {
    String::from_utf8(assert.get_output().stdout.clone()).unwrap()
}

pub fn stderr(assert: &Assert) -> String {
    String::from_utf8(assert.get_output().stderr.clone()).unwrap()
}

/// Whether an outside tool is there. If it is not, the test is skipped aloud, or fails in CI.
pub fn has(tool: &str) -> bool {
    let found = command("sh").args(["scripts/has.sh", tool]).ok().is_ok();
    if !found {
        assert!(env::var_os("CI").is_none(), "{tool} is missing, and CI may not skip tests");
        // The harness captures `eprintln!`, but not this.
        let test = std::thread::current();
        let _ = writeln!(std::io::stderr(), "SKIPPED {}: {tool} is missing", test.name().unwrap_or("a test"));
        // `make test` ends by naming what is in this file. One write keeps the line whole among other tests' lines.
        if let Some(log) = env::var_os("SKIP_LOG") {
            File::options().append(true).open(log).unwrap().write_all(format!("{tool}\n").as_bytes()).unwrap();
        }
    }
    found
}

/// Asks for every tool, so that one run names all that are missing.
pub fn has_all(tools: &[&str]) -> bool {
    tools.iter().filter(|tool| !has(tool)).count() == 0
}

/// A new folder under `target`, which goes with the value. Its awkward name tries the scripts' quoting.
pub fn scratch() -> TempDir {
    TempDir::with_prefix_in("a test's ", env!("CARGO_TARGET_TMPDIR")).unwrap()
}

/// A folder that, as `PATH`, finds these tools and no others.
pub fn only_tools(tools: &[&str]) -> TempDir {
    let (folder, link) = (scratch(), r#"for tool; do ln -s "$(command -v "$tool")" . || exit; done"#);
    command("sh").current_dir(&folder).args(["-c", link, "sh"]).args(tools).assert().success();
    folder
}
