//! Whole-process times against a baseline. The two take turns, so noise falls on both alike.

#[path = "../tests/common/mod.rs"]
mod common;

use common::{beatmaps, bin_dir, puzzles, scratch};
use fastrand::Rng;
use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

fn seconds(command: &mut Command, input: &Path) -> f64 {
    command.stdin(File::open(input).unwrap()).stdout(Stdio::null()).stderr(Stdio::null());
    let began = Instant::now();
    assert!(command.status().unwrap().success(), "{command:?}");
    began.elapsed().as_secs_f64()
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() {
    let folder = scratch("ratios");
    let (source, empty, input) = (folder.join("empty.rs"), folder.join("empty"), folder.join("input"));
    fs::write(&source, "fn main() {}").unwrap();
    let release = ["-O", "-Clto", "-Ccodegen-units=1", "-Cpanic=abort", "-Cstrip=debuginfo", "-o"];
    assert!(Command::new("rustc").args(release).args([&empty, &source]).status().unwrap().success());
    let mut dd = Command::new("dd");
    dd.args(["of=/dev/null", "bs=64k"]);

    let race = |program: &str, work: &str, text: String, (name, baseline): (&str, &mut Command), runs: usize| {
        fs::write(&input, text).unwrap();
        File::open(&input).unwrap().sync_all().unwrap();
        let mut ours = Command::new(bin_dir().join(program));
        let (ours, theirs) = (0..runs).map(|_| (seconds(&mut ours, &input), seconds(baseline, &input))).unzip();
        let (ours, theirs) = (median(ours) * 1e3, median(theirs) * 1e3);
        println!("{program}, {work}: {:.2}× {name} ({ours:.2} ms against {theirs:.2} ms)", ours / theirs);
    };
    let rng = &mut Rng::with_seed(1);
    let mut chart = |rows: usize| format!("{rows}\n{}", beatmaps::random(rng, rows, 4).0);
    let long = chart(20_000_000);
    race("osu-mania", "20 million rows", long.clone(), ("a bare read", &mut dd), 101);
    race("osu-mania", "20 million CRLF rows", long.replace('\n', "\r\n"), ("a bare read", &mut dd), 101);
    race("osu-mania", "10,000 rows", chart(10_000), ("an empty program", &mut Command::new(&empty)), 2001);
    let boards = puzzles::contest_layout(&puzzles::random(rng, 1_000_000).0);
    race("fifteen-puzzle", "a million boards", boards, ("a bare read", &mut dd), 101);
    fs::remove_dir_all(folder).unwrap();
}
