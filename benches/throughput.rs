//! The two readers in memory, as bytes a second: on the contest's layout, and indented for the line reader.

#[path = "../tests/common/mod.rs"]
mod common;
#[allow(dead_code)]
#[path = "../src/bin/fifteen-puzzle.rs"]
mod fifteen_puzzle;
#[allow(dead_code)]
#[path = "../src/bin/osu-mania.rs"]
mod osu_mania;

use common::text::indented;
use common::{beatmaps, puzzles};
use criterion::{Criterion, Throughput, criterion_group, criterion_main};
use fastrand::Rng;
use std::hint::black_box;

/// Both forms of `text` must give `answer`.
fn compare(criterion: &mut Criterion, program: &str, text: String, answer: usize, solve: fn(&[u8]) -> usize) {
    let mut group = criterion.benchmark_group(program);
    for (form, text) in [("indented", indented(&text)), ("contest layout", text)] {
        assert_eq!(solve(text.as_bytes()), answer, "{form}");
        group.throughput(Throughput::Bytes(text.len() as u64)).sample_size(20);
        group.bench_function(form, |bencher| bencher.iter(|| solve(black_box(text.as_bytes()))));
    }
}

fn osu(criterion: &mut Criterion) {
    let (text, objects) = beatmaps::random(&mut Rng::with_seed(1), 500_000, 4);
    let count = |text: &[u8]| osu_mania::read(text, false, |_| ()).unwrap().objects as usize;
    compare(criterion, "osu-mania", text, objects.len(), count);
}

fn fifteen(criterion: &mut Criterion) {
    let (boards, solvable) = puzzles::random(&mut Rng::with_seed(1), 25_000);
    let answer = solvable.into_iter().filter(|&solvable| solvable).count();
    compare(criterion, "fifteen-puzzle", puzzles::contest_layout(&boards), answer, |text| {
        let as_stated = fifteen_puzzle::Options { as_stated: true, explain: false };
        fifteen_puzzle::read(text, as_stated, |_| ()).unwrap().into_iter().filter(|&solvable| solvable).count()
    });
}

criterion_group!(benches, osu, fifteen);
criterion_main!(benches);
