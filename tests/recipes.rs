//! The shell recipes of the manual and the README, run as written against servers on loopback.

mod common;

use assert_cmd::assert::Assert;
use common::server::{Server, socat};
use common::{bin_dir, command, has, scratch};
use predicates::prelude::*;
use predicates::str::{contains, ends_with};
use std::fs;
use std::path::Path;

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

/// A server that runs a shell `script` in `folder` for each connection.
fn scripted(folder: &Path, script: &str) -> Server {
    fs::write(folder.join("server.sh"), script).unwrap();
    Server::start(socat("TCP-LISTEN", "").arg("EXEC:sh server.sh").current_dir(folder))
}

fn wins(run: Assert, stdout: &str) {
    run.success().stdout(stdout.to_owned()).stderr(ends_with(format!("\n{FLAG}\n")));
}

#[test]
fn every_plain_socat_line_gives_the_clients_status() {
    if has("socat") {
        let (good, bad) = (Server::socat("", WINS), Server::socat("", LOSES));
        let lines = MANUAL
            .lines()
            .chain(README.lines())
            .filter(|line| line.starts_with("socat ") && line.contains("EXEC:frog-maze"))
            .filter(|line| !line.contains("OPENSSL") && !line.contains("maze.py"));
        let lines: Vec<_> = lines.collect();
        assert_eq!(lines.len(), 5);
        for line in lines {
            wins(follow(line, &good), "");
            follow(&line.replace("--seed 1", LOSES), &bad).code(3).stderr(contains("died at"));
        }
    }
}

#[test]
fn a_python_game_gives_the_clients_status() {
    if has("socat") && has("python3") {
        let play = |game: &str| {
            let folder = scratch();
            fs::write(folder.path().join("maze.py"), format!("import os\nos.system('frog-game {game}')\n")).unwrap();
            command("sh").current_dir(&folder).args(["-c", recipe(MANUAL, "Play the contest's own game")]).assert()
        };
        wins(play(WINS), "");
        play(LOSES).code(3).stderr(contains("died at"));
    }
}

#[test]
fn a_game_over_tls_gives_the_clients_status() {
    if has("socat") && has("openssl") {
        let folder = scratch();
        let certify = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem";
        command("openssl").current_dir(&folder).args(certify.split(' ')).assert().success();
        let [good, bad] = [WINS, LOSES].map(|game| {
            let mut listener = socat("OPENSSL-LISTEN", ",nodelay,cert=cert.pem,key=key.pem,verify=0");
            Server::start(listener.arg(format!("EXEC:frog-game {game}")).current_dir(&folder))
        });
        let trust = format!("export SSL_CERT_FILE='{}/cert.pem'\n", folder.path().display());
        let (once, captured) = (recipe(MANUAL, "Play over TLS"), recipe(MANUAL, "Capture the flag over TLS"));

        for line in [trust.clone() + once, once.replace("nodelay", r"nodelay\,verify=0")] {
            wins(follow(&line, &good), "");
            follow(&line, &bad).code(3).stderr(contains("died at"));
        }
        follow(once, &good).code(1).stderr(contains("certificate verify failed"));
        wins(follow(&(trust.clone() + captured), &good), &format!("got {FLAG}\n"));
        follow(&(trust + captured), &bad).code(2).stdout("").stderr(contains("lost ten games"));
    }
}

#[test]
fn the_loop_retries_a_lost_game_and_nothing_else() {
    if has("socat") {
        let (retry, folder) = (recipe(MANUAL, "Retry after a lost game"), scratch());
        let loses_once = format!("mkdir tried && exec frog-game {LOSES}; exec frog-game {WINS}");
        wins(follow(retry, &scripted(folder.path(), &loses_once)), "status 0 in game 2\n");
        follow(retry, &Server::socat("", LOSES)).stdout("status 3 in game 10\n");
        follow(retry, &Server::socat("", "--size 100001")).stdout("status 1 in game 1\n");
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
    if has("socat") && has("openssl") {
        let folder = scratch();
        let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
        let gate = format!(
            "printf 'Challenge: abc\\nSolution? '; read answer; [ $answer = {digest} ] && exec frog-game {WINS}"
        );
        wins(follow(recipe(MANUAL, "Pass a gate"), &scripted(folder.path(), &gate)), "");
    }
}

#[test]
fn a_recorded_game_replays() {
    if has("socat") {
        let run = follow(recipe(MANUAL, "Record and replay"), &Server::socat(",nodelay", WINS));
        wins(run.stderr(contains(FLAG).count(2)), "");
    }
}
