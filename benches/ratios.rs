//! Whole-process times against a baseline. The two take turns, so noise falls on both alike.
//! A ratio over twice its target fails the run: noise does not do that, but losing a fast path does.
//! An argument picks the rows whose names contain it.

#[path = "../tests/common/mod.rs"]
mod common;

use common::server::Server;
use common::{beatmaps, bin_dir, puzzles, scratch};
use fastrand::Rng;
use itertools::Itertools;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitCode, Stdio};
use std::time::Instant;
use tempfile::TempDir;

struct Baseline {
    name: &'static str,
    command: Command,
    /// Whether it must print the same answer.
    answers: bool,
}

struct Races {
    folder: TempDir,
    filter: String,
    failed: bool,
}

fn milliseconds(command: &mut Command, input: &Path) -> f64 {
    command.stdin(File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    began.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

impl Races {
    /// Builds a file of `benches/baselines` as the programs are built.
    fn build(&self, file: &str, name: &'static str) -> Baseline {
        let release = ["-O", "--edition=2024", "-Clto", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=debuginfo"];
        let (source, program) = (format!("benches/baselines/{file}.rs"), self.folder.path().join(file));
        assert!(Command::new("rustc").args(release).arg(source).arg("-o").arg(&program).status().unwrap().success());
        Baseline { name, command: Command::new(program), answers: file != "empty" }
    }

    fn race(&mut self, work: &str, mut ours: Command, text: &str, baseline: &mut Baseline, target: f64, runs: usize) {
        if !work.contains(&self.filter) {
            return;
        }
        let input = self.folder.path().join("input");
        fs::write(&input, text).unwrap();
        File::open(&input).unwrap().sync_all().unwrap();
        if baseline.answers {
            let answer = |command: &mut Command| {
                command.stdin(File::open(&input).unwrap()).stdout(Stdio::piped()).output().unwrap().stdout
            };
            assert!(answer(&mut ours) == answer(&mut baseline.command), "{work}: the answers differ");
        }
        let times = (0..runs).map(|_| (milliseconds(&mut ours, &input), milliseconds(&mut baseline.command, &input)));
        let (ours, theirs) = times.unzip();
        let (ours, theirs) = (median(ours), median(theirs));
        let (ratio, name) = (ours / theirs, baseline.name);
        let verdict = if ratio > 2.0 * target { "FAILED, " } else { "" };
        println!("{work}: {ratio:.2}× {name} ({verdict}target {target}; {ours:.2} ms against {theirs:.2} ms)");
        self.failed |= ratio > 2.0 * target;
    }
}

fn bare_read() -> Baseline {
    let mut command = Command::new("dd");
    command.args(["of=/dev/null", "bs=64k"]);
    Baseline { name: "a bare read", command, answers: false }
}

/// Forms of `text` that only the line reader takes.
fn other_forms(text: &str) -> [(&'static str, String); 3] {
    [
        ("indented", common::text::indented(text)),
        ("trailing spaces", text.replace('\n', "  \n")),
        ("double spaced", text.replace('\n', "\n\n")),
    ]
}

fn osu(races: &mut Races) {
    let program = || Command::new(bin_dir().join("osu-mania"));
    let chart = |rows: usize| format!("{rows}\n{}", beatmaps::random(&mut Rng::with_seed(1), rows, 4).0);
    let (mut empty, mut naive) = (races.build("empty", "an empty program"), races.build("naive_osu", "a naive loop"));
    let long = chart(20_000_000);
    races.race("osu-mania, 20 million rows", program(), &long, &mut bare_read(), 1.5, 101);
    races.race("osu-mania, 20 million CRLF rows", program(), &long.replace('\n', "\r\n"), &mut bare_read(), 1.5, 101);
    races.race("osu-mania, 10,000 rows", program(), &chart(10_000), &mut empty, 1.2, 2001);
    for (form, text) in other_forms(&chart(1_000_000)) {
        races.race(&format!("osu-mania, a million rows, {form}"), program(), &text, &mut naive, 1.5, 21);
    }
}

fn fifteen(races: &mut Races) {
    let program = || Command::new(bin_dir().join("fifteen-puzzle"));
    let boards = puzzles::random(&mut Rng::with_seed(1), 100_000).0;
    let long = puzzles::contest_layout(boards.iter().cycle().take(1_000_000));
    races.race("fifteen-puzzle, a million boards", program(), &long, &mut bare_read(), 3.5, 101);
    let (text, mut naive) = (puzzles::contest_layout(&boards), races.build("naive_fifteen", "a naive loop"));
    let lines = boards.iter().map(|tiles| tiles.iter().join(" ") + "\n").join("");
    let fast = [("LF", text.clone()), ("CRLF", text.replace('\n', "\r\n"))].map(|form| (form, 0.25));
    let slow = other_forms(&text).into_iter().chain([("a board a line", lines)]).map(|form| (form, 1.5));
    for ((form, text), target) in fast.into_iter().chain(slow) {
        races.race(&format!("fifteen-puzzle, 100,000 boards, {form}"), program(), &text, &mut naive, target, 21);
    }
}

/// The README's socat line, against a game that writes each line by itself.
fn maze(races: &mut Races) {
    let game = "--seed 1 --pieces line";
    let (plain, nodelay) = (Server::socat("", game), Server::socat(",nodelay", game));
    let client = |server: &Server| {
        let mut socat = common::process("socat");
        socat.arg(format!("TCP:{},nodelay", server.address)).arg("EXEC:frog-maze,nofork");
        socat
    };
    let mut baseline = Baseline { name: "a server with nodelay", command: client(&nodelay), answers: false };
    races.race("frog-maze, time to the flag from a server without nodelay", client(&plain), "", &mut baseline, 2.0, 5);
}

fn main() -> ExitCode {
    let filter = std::env::args().skip(1).find(|arg| !arg.starts_with('-')).unwrap_or_default();
    let mut races = Races { folder: scratch(), filter, failed: false };
    osu(&mut races);
    fifteen(&mut races);
    if common::has("socat") {
        maze(&mut races);
    }
    u8::from(races.failed).into()
}
