//! The make targets that call cargo, with a script in its place. `.ci/run` also moves a build of the real one.

mod common;

use common::server::Server;
use common::{bin_dir, command, has_all, only_tools, process, scratch};
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};
use std::path::Path;
use std::{env, fs};
use tempfile::TempDir;

const PROGRAMS: [&str; 4] = ["osu-mania", "fifteen-puzzle", "frog-game", "frog-maze"];
const PLAY: [&str; 2] = ["play", "GAME_CMD=frog-game --seed 1 --size 99 --flag own{x}"];
const OSZ: [&str; 2] = ["osz", "MAP=samples/osu-mania/consecutive-taps.in"];
const SERVE: [&str; 3] = ["serve", "PORT=0", "GAME=--seed 1 --size 99 --flag own{x}"];
const BROKEN_BUILD: &str = "echo 'error: it does not compile' >&2; exit 101";

fn install(folder: &Path, name: &str, script: &str) {
    // Had this process written the file, another test's child could hold it open, and it could not be run.
    let mut write = command("sh");
    write.current_dir(folder).args(["-c", "cat >$0 && chmod +x $0", name]);
    write.write_stdin(format!("#!/bin/sh\n{script}\n")).assert().success();
}

/// A copy of the project whose `target/release` is stale, and first on `PATH`.
struct Project(TempDir);

impl Project {
    fn with_cargo(script: &str) -> Self {
        let folder = scratch();
        command("cp").args(["-R", "Makefile", "scripts", "samples"]).arg(folder.path()).assert().success();
        let stale = folder.path().join("target/release");
        fs::create_dir_all(&stale).unwrap();
        PROGRAMS.iter().for_each(|name| install(&stale, name, "echo stale >&2; exit 1"));
        install(&stale, "cargo", script);
        Self(folder)
    }

    /// One whose cargo reports the binaries of `build`, in a folder with an awkward name.
    fn with_moved_build(build: &Path) -> Self {
        let project = Self::with_cargo(r#"case $* in build*--message-format\ json*) cat report ;; esac"#);
        let moved = project.0.path().join(r#"Bob's "frog-game" \ $builds é"#);
        std::os::unix::fs::symlink(build, &moved).unwrap();
        let folder = moved.to_str().unwrap().replace('\\', r"\\").replace('"', r#"\""#);
        let mut report = PROGRAMS.map(|name| format!(r#"{{"executable":"{folder}/{name}","fresh":true}}"#)).to_vec();
        report.insert(0, r#"{"executable":null,"fresh":true}"#.into());
        fs::write(project.0.path().join("report"), report.join("\n")).unwrap();
        project
    }

    fn process(&self, args: &[&str]) -> std::process::Command {
        let path = format!("{}/target/release:{}", self.0.path().display(), env::var("PATH").unwrap());
        let mut make = process("make");
        make.current_dir(&self.0).env("PATH", path).arg("-s").args(args);
        make
    }

    fn make(&self, args: &[&str]) -> assert_cmd::assert::Assert {
        common::timed(self.process(args)).assert()
    }
}

#[test]
fn demo_and_record_games_use_a_moved_build_and_not_a_stale_one() {
    let project = Project::with_moved_build(bin_dir());
    project.make(&["demo"]).success().stdout(contains("\n7\n").and(contains("SharifCTF{")).and(contains("won: ")));
    project.make(&["record-games"]).success().stderr("");
}

#[test]
fn bench_uses_a_moved_build_and_not_a_stale_one() {
    // The real games take minutes, so this referee only starts its client.
    let build = scratch();
    install(build.path(), "frog-game", r#"until [ "$1" = -- ]; do shift || exit; done; exec "$2""#);
    install(build.path(), "frog-maze", "echo moved");
    Project::with_moved_build(build.path()).make(&["bench"]).success().stdout("moved\n").stderr("");
}

#[test]
fn osz_play_and_serve_use_a_moved_build_and_not_a_stale_one() {
    if has_all(&["zip", "socat"]) {
        let project = Project::with_moved_build(bin_dir());
        project.make(&OSZ).success().stdout("samples/osu-mania/consecutive-taps.osz\n");
        project.make(&PLAY).success().stdout("own{x}\n");
        let server = Server::start(&mut project.process(&SERVE));
        project.make(&["play", &format!("ADDR={}", server.address)]).success().stdout("own{x}\n");
    }
}

#[test]
fn a_build_that_fails_or_names_no_binary_says_so_and_runs_nothing() {
    for (cargo, cause) in [(BROKEN_BUILD, "it does not compile"), ("true", "cargo reported no frog-game")] {
        let project = Project::with_cargo(cargo);
        for args in [&["build"][..], &["demo"], &["bench"], &["record-games"], &PLAY, &OSZ, &SERVE] {
            project.make(args).failure().stdout("").stderr(contains(cause).and(contains("stale").not()));
        }
    }
}

#[test]
fn help_and_a_given_folder_build_nothing() {
    let project = Project::with_cargo(BROKEN_BUILD);
    project.make(&["help"]).success().stdout(contains("make demo")).stderr("");
    project.make(&["demo", "BIN=target/release"]).failure().stderr(starts_with("stale\n"));
}

#[test]
fn a_given_folder_that_is_missing_is_not_replaced_by_the_search_path() {
    let project = Project::with_cargo(BROKEN_BUILD);
    for args in [&["demo"][..], &PLAY, &OSZ, &SERVE] {
        let run = project.make(&[args, &["BIN=nowhere"]].concat());
        run.failure().stderr(contains("nowhere").and(contains("stale").not()));
    }
}

#[test]
fn a_failing_test_stops_no_other_file_and_fails_the_run() {
    let project = Project::with_cargo(r#"echo "$*"; exit 101"#);
    project.make(&["test"]).failure().stdout("test --locked --no-fail-fast\n");
}

#[test]
fn the_tests_end_by_naming_once_each_tool_that_they_went_without() {
    // This cargo runs a test of this file twice. That test finds only sh, whatever make can find.
    let project = Project::with_cargo(r#"for run in 1 2; do PATH=$TOOLS "$TESTS" osz_play_and || exit; done"#);
    let tools = only_tools(&["sh"]);
    let mut make = common::timed(project.process(&["test"]));
    make.env("TOOLS", tools.path()).env("TESTS", env::current_exe().unwrap());
    make.assert().success().stdout(ends_with("\nSKIPPED the tests that need: socat, zip\n"));
}
