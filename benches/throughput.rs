//! Naive against fast, in memory, as bytes a second.

#[path = "../tests/common/mod.rs"]
mod common;
#[allow(dead_code)]
#[path = "../src/bin/fifteen-puzzle.rs"]
mod fifteen_puzzle;
#[allow(dead_code)]
#[path = "../src/bin/osu-mania.rs"]
mod osu_mania;

use common::{beatmaps, puzzles};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use fifteen_puzzle::{official, reader};
use osu_mania::{chart, scan};
use std::hint::black_box;

type Solver = fn(&str) -> u64;

/// Every solver must give `answer`.
fn compare(criterion: &mut Criterion, program: &str, text: &str, answer: usize, solvers: &[(&str, Solver)]) {
    let mut group = criterion.benchmark_group(program);
    group.throughput(Throughput::Bytes(text.len() as u64)).sample_size(20);
    for &(name, solve) in solvers {
        assert_eq!(solve(text), answer as u64, "{name}");
        group.bench_function(name, |bencher| bencher.iter(|| solve(black_box(text))));
    }
}

fn osu(criterion: &mut Criterion) {
    let (text, objects) = beatmaps::random(&mut Rng::with_seed(1), 500_000, 4);
    let solvers: [(_, Solver); 4] = [
        ("naive", |text| beatmaps::walk_lanes(text).unwrap()),
        ("line reader", |text| chart::count(text.as_bytes(), |_, _| None).unwrap()),
        ("portable", |text| chart::count(text.as_bytes(), scan::portable).unwrap()),
        ("fast", |text| chart::count(text.as_bytes(), scan::fastest).unwrap()),
    ];
    compare(criterion, "osu-mania", &text, objects.len(), &solvers);
}

fn fifteen(criterion: &mut Criterion) {
    fn count<const FAST: bool>(text: &str) -> u64 {
        let mut solvable = 0;
        let tally = |board: &fifteen_puzzle::board::Board| solvable += u64::from(board.solvable());
        reader::for_each_board(text.as_bytes(), |text, i| if FAST { official::board(text, i) } else { None }, tally)
            .unwrap();
        solvable
    }
    let (boards, solvable) = puzzles::random(&mut Rng::with_seed(1), 25_000);
    let solvers: [(_, Solver); 3] = [
        ("naive", |text| puzzles::count_solvable(text) as u64),
        ("line reader", count::<false>),
        ("fast", count::<true>),
    ];
    let answer = solvable.into_iter().filter(|&solvable| solvable).count();
    compare(criterion, "fifteen-puzzle", &puzzles::contest_layout(&boards), answer, &solvers);
}

criterion_group!(benches, osu, fifteen);
criterion_main!(benches);
