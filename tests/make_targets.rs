//! The make targets, run on the binaries under test. Sockets stay on loopback.

mod common;

use assert_cmd::assert::Assert;
use common::server::Server;
use common::{bin_dir, command, has, has_all, only_tools, process, scratch};
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};
use rosu_map::Beatmap;
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

const WINS: &str = "--seed 1 --size 99";
const LOSES: &str = "--seed 1 --size 99 --scatter 1";

fn make_args(args: &[&str]) -> Vec<String> {
    ["-s", &format!("BIN={}", bin_dir().display())].iter().chain(args).map(|arg| arg.to_string()).collect()
}

fn make(args: &[&str]) -> Assert {
    command("make").args(make_args(args)).assert()
}

/// On a search path that has only make and sh.
fn make_without_tools(args: &[&str]) -> Assert {
    let folder = only_tools(&["make", "sh"]);
    command("make").env("PATH", folder.path()).args(make_args(args)).assert()
}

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
fn demo_shows_a_count_a_flag_and_a_win() {
    make(&["demo"])
        .success()
        .stdout(contains("\n7\n").and(contains("SharifCTF{")).and(contains("won: ")))
        .stderr(contains("buckeye{"));
    make(&[]).success().stdout(contains("make demo").and(contains("make osz")));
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
fn play_says_what_is_wrong_with_an_option_before_it_connects() {
    if has("socat") {
        for (option, cause) in [("--help", "Usage:"), ("--wrong", "'--wrong'"), ("--timeout=1,5", "positive number")] {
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
            let serve = make_args(&["serve", "PORT=0", &format!("GAME={WINS} --flag {written}")]);
            let server = Server::start(process("make").args(serve));
            make(&["play", &format!("ADDR={}", server.address)])
                .success()
                .stdout(format!("{flag}\n"))
                .stderr(starts_with("play: game 1 of at most 10 has begun\n").and(ends_with(format!("\n{flag}\n"))));
        }
    }
}

#[test]
fn serve_announces_only_a_game_that_it_offers() {
    let refused = |run: Assert, cause: &str| run.failure().stderr(contains(cause).and(contains("is on").not()));
    refused(make_without_tools(&["serve", "PORT=0"]), "socat is not installed");
    if has("socat") {
        refused(make(&["serve", "PORT=0", "GAME=--size 1"]), "--size");
        refused(make(&["serve", "PORT=0", "GAME=--flag 'open"]), "quote");
        let taken = TcpListener::bind("127.0.0.1:0").unwrap();
        refused(make(&["serve", &format!("PORT={}", taken.local_addr().unwrap().port())]), "in use");
    }
}

#[test]
fn a_target_without_its_argument_shows_its_usage() {
    for args in
        [&["test-official"][..], &["test-official", "OFFICIAL=none"], &["add-sample"], &["add-sample", "IN=x.in"]]
    {
        make_without_tools(args).failure().stderr(starts_with(format!("usage: make {} ", args[0])));
    }
}

#[test]
fn osz_packs_the_beatmap_and_the_audio_it_names() {
    if has_all(&["zip", "unzip"]) {
        let folder = scratch();
        let [map, audio, archive] =
            ["Bob's $1 chart.txt", "a söng & more.mp3", "Bob's $1 chart.osz"].map(|name| folder.path().join(name));
        fs::write(&map, "|-- -|\n| #  |\n| -  |\n").unwrap();
        fs::write(&audio, "la la").unwrap();
        let (map_arg, audio_arg) = (format!("MAP={}", map.display()), format!("AUDIO={}", audio.display()));

        // The second archive replaces the first, so its audio must be gone.
        for (args, song) in [(&["osz", &map_arg, &audio_arg][..], "audio.mp3"), (&["osz", &map_arg], "virtual")] {
            make(args).success();
            let unpacked = scratch();
            command("unzip").current_dir(&unpacked).arg(&archive).assert().success();
            let beatmap = Beatmap::from_path(unpacked.path().join("chart.osu")).unwrap();
            assert_eq!((&*beatmap.audio_file, &*beatmap.title, beatmap.hit_objects.len()), (song, "Bob's $1 chart", 3));
            assert_eq!((&*beatmap.title_unicode, &*beatmap.artist_unicode), (&*beatmap.title, "Unknown"));
            let names = fs::read_dir(&unpacked).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
            let others: String = names.filter(|name| name != "chart.osu").collect();
            assert_eq!(others, song.replace("virtual", ""));
        }
        fs::remove_file(&archive).unwrap();
        make(&["osz", &map_arg, "AUDIO=missing.mp3"]).failure().stderr(contains("no such audio file"));
        fs::write(&map, "|#|\n").unwrap();
        make(&["osz", &map_arg]).failure().stderr(contains("no head"));
        assert!(!archive.exists());
    }
}

#[test]
fn osz_keeps_charts_apart_and_never_replaces_an_input() {
    if has("zip") {
        let folder = scratch();
        let arg = |key: &str, name: &str| format!("{key}={}", folder.path().join(name).display());
        let charts = ["Vol. 1", "Vol. 2", "Vol.3", "take.v2", ".hidden", "chart.osz"];
        for chart in charts {
            fs::write(folder.path().join(chart), "|-|\n").unwrap();
            make(&["osz", &arg("MAP", chart)]).success().stdout(ends_with(format!("/{chart}.osz\n")));
        }
        for inputs in [&[arg("MAP", "chart.osz")][..], &[arg("MAP", "Vol. 1"), arg("AUDIO", "chart.osz")]] {
            let mut make = command("make");
            make.args(make_args(&["osz", &arg("OUT", "./chart.osz")])).args(inputs);
            make.assert().failure().stderr(contains("would replace an input"));
        }
        assert!(charts.iter().all(|chart| fs::read(folder.path().join(chart)).unwrap() == b"|-|\n"));
    }
}
