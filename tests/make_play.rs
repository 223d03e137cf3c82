//! `make play` and its script, run on the binaries under test. Sockets stay on loopback.

mod common;

use common::manual::in_a_checkout;
use common::server::Server;
use common::{command, has, make, make_args, process, scratch, timed};
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

const WINS: &str = "--seed 1 --size 99";
const LOSES: &str = "--seed 1 --size 99 --scatter 1";

/// Runs `client` on the address of a server that deals `games` in turn. Returns how many it dealt.
fn deal(games: &[&str], client: impl FnOnce(String) + Send) -> usize {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let (address, mut dealt) = (listener.local_addr().unwrap(), 0);
    thread::scope(|scope| {
        let client = scope.spawn(move || client(address.to_string()));
        while !client.is_finished() {
            let Ok((socket, _)) = listener.accept() else {
                thread::sleep(Duration::from_millis(2));
                continue;
            };
            socket.set_nonblocking(false).unwrap();
            let mut game = process("frog-game");
            game.args(games[dealt].split(' ')).stdin(OwnedFd::from(socket.try_clone().unwrap()));
            game.stdout(OwnedFd::from(socket)).stderr(Stdio::null()).status().unwrap();
            dealt += 1;
        }
    });
    dealt
}

#[test]
fn play_reconnects_after_a_loss_and_nothing_else() {
    if has("socat") {
        let play = |games: &[&str], wins: bool, last_words: &str| {
            deal(games, |address| {
                let run = make(&["play", &format!("ADDR={address}")]).stderr(contains(last_words));
                assert_eq!(run.get_output().status.success(), wins);
            })
        };
        assert_eq!(play(&[LOSES, LOSES, WINS, WINS], true, "\nbuckeye{"), 3);
        assert_eq!(play(&[LOSES; 11], false, "lost ten games"), 10);
        assert_eq!(play(&["--size 100001", WINS], false, "at most 100000"), 1);
        make(&["play"]).failure().stderr(contains("ADDR=HOST:PORT"));
    }
}

#[test]
fn the_game_on_makes_line_beats_an_exported_one() {
    if has("socat") {
        let server = Server::socat("", &format!("{WINS} --flag served"));
        let (address, local) = (format!("ADDR={}", server.address), format!("GAME_CMD=frog-game {WINS} --flag local"));
        for (exported, typed, flag, notes) in [
            (&[&*local][..], &[&*address][..], "served\n", 0),
            (&[&local], &["-e", &address], "served\n", 0),
            (&[&local], &["ADDR="], "local\n", 0),
            (&[&address], &[&local], "local\n", 1),
            (&[&address, &local], &[], "local\n", 1),
            (&[], &[&address, &local], "local\n", 1),
        ] {
            let run = command("env").args(exported).arg("make").args(make_args(typed)).arg("play").assert();
            run.success().stdout(flag).stderr(contains("GAME_CMD takes the place of ADDR").count(notes));
        }
    }
}

#[test]
fn every_game_sees_the_users_variables_unchanged() {
    if has("socat") {
        let names = ["bin", "flag", "game", "client", "status", "try", "tool", "trial", "PORT", "MAP", "AUDIO", "OUT"];
        let (folder, values) = (scratch(), names.map(|name| format!("${name} ")).concat());
        let game = format!(r#"mkdir "$FOLDER/tried" && exec frog-game {LOSES}; frog-game {WINS} --flag "{values}.""#);
        let mut make = command("make");
        make.envs(names.map(|name| (name, format!("${name}")))).env("FOLDER", folder.path());
        let run = make.args(make_args(&["play", &format!("GAME_CMD={game}")])).assert();
        run.success().stdout(format!("{values}.\n")).stderr(contains("game 2 of"));
    }
}

#[test]
fn a_variable_that_the_user_has_not_set_is_unset_for_the_game() {
    if has("socat") {
        let game = format!(r#"GAME_CMD=frog-game {WINS} --flag "${{MAP-a}} ${{AUDIO-b}} ${{OUT-c}} ${{PORT-d}}""#);
        make(&["play", &game]).success().stdout("a b c d\n");
        make(&["play", &game, "AUDIO=$x"]).success().stdout("a $x c d\n");
        make(&["play", &game, "MAP=$w", "AUDIO=$x", "OUT=$y"]).success().stdout("$w $x $y d\n");
    }
}

#[test]
fn play_says_what_is_wrong_with_an_option_before_it_connects() {
    if has("socat") {
        for (option, cause) in [
            ("--help", "Usage:"),
            ("--wrong", "'--wrong'"),
            ("--timeout=1,5", "positive number"),
            ("--output=/dev/null", "play: --output"),
            ("--trace --output /dev/null", "play: --output"),
        ] {
            let dealt = deal(&[WINS], |address| {
                let run = command("sh").env("ADDR", address).args(["scripts/play.sh", option]).assert();
                run.code(2).stdout("").stderr(contains(cause));
            });
            assert_eq!(dealt, 0);
        }
    }
}

#[test]
fn play_names_a_game_command_that_ends_at_once() {
    if has("socat") {
        // socat races with a child that fails, so one run would show little.
        for _ in 0..20 {
            let run = command("sh").env("GAME_CMD", "exit 3").arg("scripts/play.sh").assert();
            run.code(1).stdout("").stderr(contains("ended with status 3").and(contains("the end of the stream")));
        }
    }
}

#[test]
fn play_captures_the_flag_of_a_game_command_that_fails_later() {
    if has("socat") {
        make(&["play", &format!("GAME_CMD=frog-game {WINS} --flag 'own{{x}}'; exit 5")])
            .success()
            .stdout("own{x}\n")
            .stderr(contains("ended with status 5"));
    }
}

#[test]
fn play_captures_nothing_of_half_a_flag_and_does_not_retry() {
    if has("socat") {
        make(&["play", &format!("GAME_CMD=frog-game {WINS} --flag 'Well done!'; printf 'own{{ab'")])
            .failure()
            .stdout("")
            .stderr(contains("the rest of the flag").and(contains("game 2").not()));
    }
}

#[test]
fn play_fails_if_it_cannot_write_the_flag() {
    if has("socat") {
        // Its stdout is a pipe whose reader has gone.
        let script = r#"mkfifo "$0/pipe"; true <"$0/pipe" & exec >"$0/pipe"; wait; exec sh scripts/play.sh"#;
        let (folder, mut play) = (scratch(), command("sh"));
        play.env("GAME_CMD", format!("frog-game {WINS}")).args(["-c", script]).arg(folder.path());
        play.assert().code(1).stderr(contains("\nbuckeye{").and(ends_with("play: cannot write the flag\n")));
    }
}

#[test]
fn play_wins_against_serve_whatever_the_flag_holds() {
    if has("socat") {
        for (written, flag) in [
            ("served{x}", "served{x}"),
            ("'a,b: \"c\" $d'", "a,b: \"c\" $d"),
            ("\"it's\"", "it's"),
            (r"a\,b&c;$d", "a,b&c;$d"),
            ("'ca$$h'", "ca$$h"),
        ] {
            let server = Server::make_serve(&format!("{WINS} --flag {written}"));
            make(&["play", &format!("ADDR={}", server.address)])
                .success()
                .stdout(format!("{flag}\n"))
                .stderr(starts_with("play: game 1 of at most 10 has begun\n").and(ends_with(format!("\n{flag}\n"))));
        }
    }
}

#[test]
fn play_writes_the_flag_to_a_socket() {
    if has("socat") {
        let (_folder, mut socat) = in_a_checkout("socat");
        socat.env("GAME_CMD", format!("frog-game {WINS} --flag own{{x}}"));
        socat.args(["-u", "SYSTEM:test -S /dev/fd/1 && make -s play; echo status $?", "STDOUT"]);
        timed(socat).assert().success().stdout("own{x}\nstatus 0\n");
    }
}

#[test]
fn play_does_not_wait_for_a_process_that_the_game_leaves_behind() {
    if has("socat") {
        // The process outlives the capture if it is still there to be killed.
        let game = format!(r#"sleep 50 2>&- & echo $! >"$FOLDER/pid"; frog-game {WINS} --flag 'own{{x}}'"#);
        let script = r#"flag=$(sh scripts/play.sh) && kill "$(cat "$FOLDER/pid")" && echo "$flag""#;
        let (folder, mut capture) = (scratch(), command("sh"));
        capture.env("FOLDER", folder.path()).env("GAME_CMD", game).args(["-c", script]);
        capture.timeout(Duration::from_secs(40)).assert().success().stdout("own{x}\n");
    }
}
