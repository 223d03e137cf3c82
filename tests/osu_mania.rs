mod common;
#[allow(dead_code)]
#[path = "../src/bin/osu-mania.rs"]
mod program;

use common::beatmaps::{self, Object};
use common::text::{damage, forms, pieces};
use common::{run, stdout};
use fastrand::Rng;
use itertools::Itertools;
use program::chart::{count, rows};
use program::scan::{self, Scan};
use rosu_map::Beatmap;
use rosu_map::section::general::GameMode;
use rosu_map::section::hit_objects::HitObjectKind;
use std::cell::Cell;

const LINE_READER: Scan = |_, _| None;
const PATHS: [Scan; 3] = [LINE_READER, scan::portable, scan::fastest];

#[test]
fn every_path_finds_the_objects_placed() {
    let rng = &mut Rng::with_seed(1);
    for (len, lanes) in (0..70).chain([1200, 60_000]).cartesian_product(1..=18) {
        let (text, objects) = beatmaps::random(rng, len, lanes);
        for scan in PATHS {
            assert_eq!(count(format!("{len}\n{text}").as_bytes(), scan), Ok(objects.len() as u64), "{len} × {lanes}");
        }
    }
}

#[test]
fn a_solid_chart_does_not_overflow_the_tallies() {
    let text = "|-----|\n".repeat(100_000);
    assert_eq!(PATHS.map(|scan| count(text.as_bytes(), scan).unwrap()), [500_000; 3]);
}

#[test]
fn every_short_lane_agrees_with_the_walk() {
    for lane in (1..=8).flat_map(|len| itertools::repeat_n(" -#".chars(), len).multi_cartesian_product()) {
        let text = lane.iter().map(|cell| format!("|{cell}|\n")).join("");
        for scan in PATHS {
            assert_eq!(count(text.as_bytes(), scan).ok(), beatmaps::walk_lanes(&text), "{text}");
        }
    }
}

#[test]
fn clean_charts_take_the_fast_path() {
    thread_local!(static SCANNED: Cell<usize> = const { Cell::new(0) });
    let counting: Scan =
        |text, stride| scan::fastest(text, stride).inspect(|_| SCANNED.set(SCANNED.get() + text.len()));
    let text = format!("A title\n60000\n{}", beatmaps::random(&mut Rng::with_seed(2), 60_000, 4).0);
    for text in [text.replace('\n', "\r\n"), text] {
        count(text.as_bytes(), counting).unwrap();
        assert!(SCANNED.take() > text.len() / 100 * 99);
    }
}

#[test]
fn any_byte_anywhere_gives_one_result_on_every_path() {
    let clean = beatmaps::random(&mut Rng::with_seed(3), 16, 4).0.replace('\n', "\r\n");
    for (at, byte) in (0..clean.len()).cartesian_product(0..=255) {
        let mut text = clean.clone().into_bytes();
        text[at] = byte;
        assert!(PATHS.map(|scan| count(&text[..], scan)).iter().all_equal(), "byte {byte} at {at}");
    }
}

#[test]
fn damaged_charts_give_one_result_on_every_path_and_split() {
    let mut refused = 0;
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let (len, lanes) = (if seed % 100 == 0 { 60_000 } else { rng.usize(4..200) }, rng.usize(1..=18));
        let text = if rng.bool() { format!("{len}\n") } else { String::new() } + &beatmaps::random(rng, len, lanes).0;
        let mut text = text.replace('\n', if rng.bool() { "\n" } else { "\r\n" }).into_bytes();
        damage(rng, &mut text);
        let expected = count(&text[..], LINE_READER);
        for (scan, most) in PATHS.into_iter().zip([3, 300, usize::MAX]) {
            assert_eq!(count(pieces(&text, most), scan), expected, "seed {seed}");
        }
        refused += usize::from(expected.is_err());
    }
    assert!((1000..2900).contains(&refused), "damage should give both answers and errors: {refused}");
}

#[test]
fn saved_forms_give_the_clean_answer() {
    let (text, objects) = beatmaps::random(&mut Rng::with_seed(4), 3000, 4);
    for (name, bytes) in forms(&format!("3000\n{text}")).into_iter().chain(forms(&text)) {
        run("osu-mania", &bytes)
            .append_context("form", name)
            .success()
            .stdout(format!("{}\n", objects.len()))
            .stderr("");
        assert_eq!(count(pieces(&bytes, 1), scan::fastest), Ok(objects.len() as u64), "{name}");
    }
}

#[test]
fn an_independent_decoder_reads_the_export() {
    let rng = &mut Rng::with_seed(5);
    for lanes in 1..=18 {
        let (text, objects) = beatmaps::random(rng, 60, lanes);
        let map: Beatmap = stdout(&run("osu-mania --osu", format!("60\n\n{text}\n")).success()).parse().unwrap();
        assert_eq!((map.format_version, map.mode, map.circle_size), (14, GameMode::Mania, lanes as f32));
        assert_eq!(map.control_points.timing_points.iter().map(|point| point.beat_len).collect_vec(), [500.0]);
        let decoded = map.hit_objects.iter().map(|object| {
            let (x, duration) = match &object.kind {
                HitObjectKind::Circle(tap) => (tap.pos.x, 0.0),
                HitObjectKind::Hold(hold) => (hold.pos_x, hold.duration),
                other => panic!("{other:?}"),
            };
            (object.start_time as usize, x as usize * lanes / 512, duration as usize)
        });
        let placed = objects.iter().map(|&Object { lane, head, tail }| ((59 - tail) * 250, lane, (tail - head) * 250));
        assert_eq!(decoded.collect_vec(), placed.sorted().collect_vec());
    }
}

#[test]
fn the_export_ends_where_32_bit_times_do() {
    let text = "|-|\n".repeat(8_589_936);
    // Row 8,589,935 from the bottom is at 2,147,483,500 ms, and one more would pass 2^31 - 1.
    assert_eq!(rows(text.as_bytes()).err().unwrap(), "line 8589936: a beatmap's 32-bit times end at row 8589935");
}
