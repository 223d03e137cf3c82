//! The pages whose commands are tested, and the shells that run them.

use super::{bin_dir, has, process, scratch};
use std::process::Command;
use std::{fs, thread};
use tempfile::TempDir;

pub const MANUAL: &str = include_str!("../../docs/recipes.md");
pub const JUDGE_MANUAL: &str = include_str!("../../docs/judge-programs.md");
pub const README: &str = include_str!("../../README.md");

/// The first block of code under a heading.
pub fn recipe<'a>(page: &'a str, heading: &str) -> &'a str {
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    section.split("```").nth(1).unwrap().split_once('\n').unwrap().1
}

/// A process in a folder of its own that has the Makefile and the scripts. There, make uses the binaries under test.
pub fn in_a_checkout(program: &str) -> (TempDir, Command) {
    let (folder, mut process) = (scratch(), process(program));
    for name in ["Makefile", "scripts"] {
        std::os::unix::fs::symlink(fs::canonicalize(name).unwrap(), folder.path().join(name)).unwrap();
    }
    process.current_dir(&folder).env("MAKEFLAGS", format!("BIN={}", bin_dir().display()).replace(' ', "\\ "));
    (folder, process)
}

/// Runs `test` for each shell. They run side by side, since a recipe mostly waits.
pub fn with_each_shell(test: impl Fn(&str) + Sync) {
    thread::scope(|scope| {
        for shell in ["sh", "bash", "zsh"].into_iter().filter(|&shell| shell == "sh" || has(shell)) {
            let test = &test;
            scope.spawn(move || test(shell));
        }
    });
}
