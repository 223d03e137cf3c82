//! The shell recipes of the manual and the README, run as written against servers on loopback.

mod common;

use assert_cmd::assert::Assert;
use common::server::{Server, socat};
use common::{bin_dir, command, has, scratch};
use predicates::prelude::*;
use predicates::str::{contains, ends_with};
use std::fs;

const MANUAL: &str = include_str!("../docs/recipes.md");
const README: &str = include_str!("../README.md");
const FLAG: &str = "buckeye{there_and_back_again}";
const WINS: &str = "--seed 1 --size 99";
const LOSES: &str = "--seed 11 --size 12";

/// The first shell block under a heading.
fn recipe<'a>(page: &'a str, heading: &str) -> &'a str {
    let section = page.split_once(&format!("## {heading}\n")).unwrap().1;
    section.split_once("```sh\n").unwrap().1.split_once("```").unwrap().0
}

/// Runs `script` in a folder of its own that has the Makefile and the scripts, with the server's port for 4000.
fn follow(script: &str, server: &Server) -> Assert {
    let port = server.address.port().to_string();
    let folder = scratch();
    for name in ["Makefile", "scripts"] {
        std::os::unix::fs::symlink(fs::canonicalize(name).unwrap(), folder.path().join(name)).unwrap();
    }
    let mut shell = command("sh");
    shell.current_dir(&folder).env("MAKEFLAGS", format!("BIN={}", bin_dir().display()).replace(' ', "\\ "));
    let run = shell.args(["-c", &script.replace("4000", &port)]).assert();
    run.append_context("recipe", script.to_owned())
}

fn wins(run: Assert, stdout: &str) {
    run.success().stdout(stdout.to_owned()).stderr(ends_with(format!("\n{FLAG}\n")));
}

#[test]
fn every_socat_line_gives_the_clients_status() {
    if has("socat") {
        let (good, bad) = (Server::socat("", WINS), Server::socat("", LOSES));
        let lines = MANUAL
            .lines()
            .chain(README.lines())
            .filter(|line| line.starts_with("socat ") && line.contains("EXEC:frog-maze"));
        let lines: Vec<_> = lines.collect();
        assert_eq!(lines.len(), 5);
        for line in lines {
            wins(follow(line, &good), "");
            follow(&line.replace("--seed 1", LOSES), &bad).code(3).stderr(contains("died at"));
        }
    }
}

#[test]
fn a_script_captures_the_flag_and_nothing_else() {
    if has("socat") {
        let (good, bad) = (Server::socat("", WINS), Server::socat("", LOSES));
        for (page, heading) in [(MANUAL, "Capture the flag"), (README, "Capture it in a script")] {
            wins(follow(recipe(page, heading), &good), &format!("got {FLAG}\n"));
            follow(recipe(page, heading), &bad).code(2).stdout("");
        }
        let with_status = recipe(MANUAL, "Capture the flag and the status");
        wins(follow(with_status, &good), &format!("status 0, got {FLAG}\n"));
        follow(with_status, &bad).stdout("status 3, got \n").stderr(ends_with("lost ten games in a row\n"));
        follow(&with_status.replace("10)", "soon)"), &good)
            .stdout("status 2, got \n")
            .stderr(contains("--timeout needs"));
    }
}

#[test]
fn a_local_command_is_played_and_retried() {
    if has("socat") {
        let unused = Server::socat("", LOSES);
        wins(follow(recipe(MANUAL, "Retry a local game"), &unused), &format!("{FLAG}\n"));
        let loses_once =
            format!(r#"mkdir tried && exec frog-game {LOSES}; frog-game {WINS} --flag "a,b: {{\$c}}"; echo over >&2"#);
        follow(&format!("make -s play CLIENT_ARGS=--trace GAME_CMD='{loses_once}'"), &unused)
            .success()
            .stdout("a,b: {$c}\n")
            .stderr(contains("died at").and(contains("round trip 1: ")));
    }
}

#[test]
fn a_wrapper_passes_a_gate() {
    if has("socat") && has("sha256sum") {
        let folder = scratch();
        let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let gate = format!(
            "printf 'Challenge: abc\\nSolution? '; read answer; [ $answer = {digest} ] && exec frog-game {WINS}"
        );
        fs::write(folder.path().join("server.sh"), gate).unwrap();
        let server = Server::start(socat("TCP-LISTEN", "").arg("EXEC:sh server.sh").current_dir(&folder));
        wins(follow(recipe(MANUAL, "Pass a gate"), &server), "");
    }
}

#[test]
fn a_recorded_game_replays() {
    if has("socat") {
        let run = follow(recipe(MANUAL, "Record and replay"), &Server::socat(",nodelay", WINS));
        wins(run.stderr(contains(FLAG).count(2)), "");
    }
}
