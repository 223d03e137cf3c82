//! The make targets but `play`, run on the binaries under test. Sockets stay on loopback.

mod common;

use assert_cmd::assert::Assert;
use common::manual::in_a_checkout;
use common::{command, has, has_all, make, make_args, only_tools, run, scratch, timed};
use itertools::iproduct;
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};
use rosu_map::Beatmap;
use std::fs;
use std::net::TcpListener;

/// On a search path that has only make and sh.
fn make_without_tools(args: &[&str]) -> Assert {
    let folder = only_tools(&["make", "sh"]);
    command("make").env("PATH", folder.path()).args(make_args(args)).assert()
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
fn serve_has_its_default_port_however_it_is_reached() {
    for (goals, port) in [("serve", 4000), ("serve serve", 4000), ("up", 4000), ("up PORT=0", 0)] {
        // With `-n`, make only shows its commands.
        run(&format!("make -n -f - {goals}"), "include Makefile\nup: serve\n")
            .success()
            .stdout(contains(format!("scripts/serve.sh '{port}'\n")));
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
fn osz_keeps_zips_own_variables_from_it() {
    if has_all(&["zip", "unzip"]) {
        // As arguments, `zip` would name the archive, and `-l` would turn the audio's LF into CRLF.
        for (name, value) in iproduct!(["ZIP", "ZIPOPT"], ["zip", "-l"]) {
            let (folder, mut make) = in_a_checkout("make");
            fs::write(folder.path().join("song.txt"), "|-|\n").unwrap();
            fs::write(folder.path().join("song.mp3"), "la\nla\n").unwrap();
            make.env(name, value).args(["-s", "osz", "MAP=song.txt", "AUDIO=song.mp3"]);
            timed(make).assert().success();
            command("unzip").current_dir(&folder).args(["-p", "song.osz", "audio.mp3"]).assert().stdout("la\nla\n");
        }
    }
}

#[test]
fn osz_takes_the_settings_that_an_including_makefile_gives_a_target() {
    if has_all(&["zip", "unzip"]) {
        let settings = "osz: AUDIO = ca$$h.mp3\nosz: OUT = mine.osz\n";
        for (rules, goals) in [
            (settings.to_owned(), "osz MAP=song.txt"),
            (format!("{settings}osz: MAP = song.txt\n"), "osz"),
            (settings.replace("osz:", "pack:") + "pack: osz\n", "pack MAP=song.txt"),
        ] {
            let (folder, mut make) = in_a_checkout("make");
            fs::write(folder.path().join("song.txt"), "|-|\n").unwrap();
            fs::write(folder.path().join("ca$h.mp3"), "la la").unwrap();
            make.args(["-s", "-f", "-"]).args(goals.split(' '));
            timed(make).write_stdin(format!("include Makefile\n{rules}")).assert().success().stdout("mine.osz\n");
            command("unzip").current_dir(&folder).args(["-p", "mine.osz", "audio.mp3"]).assert().stdout("la la");
            assert!(!folder.path().join("song.osz").exists());
        }
    }
}

#[test]
fn osz_takes_makes_line_over_a_targets_settings() {
    if has_all(&["zip", "unzip"]) {
        let settings = "osz: MAP = a.txt\nosz: AUDIO = a.mp3\nosz: OUT = mine.osz\n";
        let rules = [(settings.to_owned(), "osz"), (settings.replace("osz:", "pack:") + "pack: osz\n", "pack")];
        for ((rules, goal), (audio, song)) in iproduct!(rules, [("AUDIO=$b.ogg", "audio.ogg"), ("AUDIO=", "virtual")]) {
            let (folder, mut make) = in_a_checkout("make");
            for name in ["a.txt", "a.mp3", "mine.osz", "$b.txt", "$b.ogg"] {
                fs::write(folder.path().join(name), "|-|\n").unwrap();
            }
            make.args(["-s", "-f", "-", goal, "MAP=$b.txt", audio, "OUT=$c.osz"]);
            timed(make).write_stdin(format!("include Makefile\n{rules}")).assert().success().stdout("$c.osz\n");
            let chart = command("unzip").current_dir(&folder).args(["-p", "$c.osz", "chart.osu"]).assert();
            chart.stdout(contains("\nTitle:$b\n").and(contains(format!("\nAudioFilename: {song}\n"))));
            assert_eq!(fs::read(folder.path().join("mine.osz")).unwrap(), b"|-|\n");
        }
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
