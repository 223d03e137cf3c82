mod common;
#[allow(dead_code)]
#[path = "../src/bin/osu-mania.rs"]
mod program;

use assert_cmd::assert::Assert;
use common::beatmaps::{self, Object};
use common::text::{damage, forms, indented, pieces};
use common::{refuses, run, stderr, stdout};
use fastrand::Rng;
use itertools::Itertools;
use rosu_map::Beatmap;
use rosu_map::section::general::GameMode;
use rosu_map::section::hit_objects::HitObjectKind;

fn counts(text: impl AsRef<[u8]>, objects: usize) -> Assert {
    run("osu-mania", text).success().stdout(format!("{objects}\n"))
}

/// For sweeps too large to start a process each. Reads of one byte leave everything to the line reader.
fn count(text: &[u8], longest_read: usize) -> Result<u64, String> {
    program::read(pieces(text, longest_read), false, |_| ()).map(|chart| chart.objects)
}

#[test]
fn clean_and_indented_charts_give_the_objects_placed() {
    let rng = &mut Rng::with_seed(1);
    for (len, lanes) in [0, 1, 70, 30_000].into_iter().cartesian_product(1..=18) {
        let (text, objects) = beatmaps::random(rng, len, lanes);
        for form in [indented(&text), text.replace('\n', "\r\n"), text] {
            counts(format!("{len}\n{form}"), objects.len()).stderr("");
        }
    }
}

#[test]
fn every_short_length_gives_the_objects_placed() {
    let rng = &mut Rng::with_seed(2);
    for (len, lanes) in (1..70).cartesian_product(1..=18) {
        let (text, objects) = beatmaps::random(rng, len, lanes);
        assert_eq!(count(text.as_bytes(), usize::MAX), Ok(objects.len() as u64), "{len} × {lanes}");
    }
}

#[test]
fn a_solid_chart_does_not_overflow_the_tallies() {
    counts("|-----|\n".repeat(100_000), 500_000);
}

#[test]
fn an_error_after_many_clean_rows_names_its_line() {
    let rows = "|- |\n".repeat(100_000);
    refuses("osu-mania", format!("A title\n{rows}| #|\n{rows}"), "line 100002: the hold in lane 2 has no head");
    refuses("osu-mania", format!("{rows}|# |\n"), "line 100001: the hold in lane 1 has no tail");
}

#[test]
fn every_short_lane_agrees_with_the_walk() {
    for lane in (1..=8).flat_map(|len| itertools::repeat_n(" -#".chars(), len).multi_cartesian_product()) {
        let text = lane.iter().map(|cell| format!("|{cell}|\n")).join("");
        for longest_read in [1, usize::MAX] {
            assert_eq!(count(text.as_bytes(), longest_read).ok(), beatmaps::walk_lanes(&text), "{text}");
        }
    }
}

/// The tests that compare both paths rest on this.
#[test]
fn the_fast_path_takes_all_but_two_rows_unless_reads_are_short() {
    let lines_read = |text: &str, longest_read: usize| {
        let mut input = program::Input::open(pieces(text.as_bytes(), longest_read), |_| ()).unwrap();
        let mut chart = program::Chart::default();
        (0..).take_while(|_| chart.advance(&mut input).unwrap()).count()
    };
    for (lanes, end) in (1..=18).cartesian_product(["\n", "\r\n"]) {
        let text = beatmaps::random(&mut Rng::with_seed(3), 200, lanes).0.replace('\n', end);
        assert_eq!([lines_read(&text, usize::MAX), lines_read(&text, 3)], [2, 200], "{lanes} lanes, {end:?}");
    }
}

#[test]
fn any_byte_anywhere_gives_one_result_on_both_paths() {
    let clean = beatmaps::random(&mut Rng::with_seed(3), 16, 4).0.replace('\n', "\r\n");
    for (at, byte) in (0..clean.len()).cartesian_product(0..=255) {
        let mut text = clean.clone().into_bytes();
        text[at] = byte;
        assert_eq!(count(&text, usize::MAX), count(&text, 1), "byte {byte} at {at}");
    }
}

#[test]
fn damaged_charts_give_one_result_on_both_paths_and_every_split() {
    let mut refused = 0;
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let (len, lanes) = (if seed % 200 == 0 { 40_000 } else { rng.usize(4..200) }, rng.usize(1..=18));
        let text = if rng.bool() { format!("{len}\n") } else { String::new() } + &beatmaps::random(rng, len, lanes).0;
        let mut text = text.replace('\n', if rng.bool() { "\n" } else { "\r\n" }).into_bytes();
        damage(rng, &mut text);
        let expected = count(&text, 3);
        for longest_read in [300, usize::MAX] {
            assert_eq!(count(&text, longest_read), expected, "seed {seed}");
        }
        refused += usize::from(expected.is_err());
    }
    assert!((1000..2900).contains(&refused), "damage should give both answers and errors: {refused}");
}

#[test]
fn saved_forms_give_the_clean_answer() {
    let (text, objects) = beatmaps::random(&mut Rng::with_seed(4), 3000, 4);
    for (name, bytes) in forms(&format!("3000\n{text}")).into_iter().chain(forms(&text)) {
        let noted = stderr(&counts(&bytes, objects.len())).starts_with("osu-mania: note: line 1: skipped as a title: ");
        assert_eq!(noted, name.contains("title") || name.contains("UTF-16"), "{name}");
        assert_eq!(count(&bytes, 1), Ok(objects.len() as u64), "{name}");
    }
}

#[test]
fn no_remark_turns_a_row_into_a_title() {
    for (before, after) in ["", "> ", "row 1: "].into_iter().cartesian_product([" first", "<-- top | left"]) {
        for row in ["|-  -|", "| -\u{a0} |"] {
            refuses("osu-mania", format!("Title\n{before}{row}{after}\n|-  -|\n"), "osu-mania: line 2: ");
        }
    }
}

#[test]
fn an_independent_decoder_reads_the_export() {
    let rng = &mut Rng::with_seed(5);
    for lanes in 1..=18 {
        let (text, objects) = beatmaps::random(rng, 60, lanes);
        let map: Beatmap = stdout(&run("osu-mania --osu", format!("60\n\n{text}\n")).success()).parse().unwrap();
        let keys = if [11, 13, 15, 17].contains(&lanes) { lanes + 1 } else { lanes };
        assert_eq!((map.format_version, map.mode, map.circle_size), (14, GameMode::Mania, keys as f32));
        assert_eq!(map.control_points.timing_points.iter().map(|point| point.beat_len).collect_vec(), [500.0]);
        let decoded = map.hit_objects.iter().map(|object| {
            let (x, duration) = match &object.kind {
                HitObjectKind::Circle(tap) => (tap.pos.x, 0.0),
                HitObjectKind::Hold(hold) => (hold.pos_x, hold.duration),
                other => panic!("{other:?}"),
            };
            (object.start_time as usize, x as usize * keys / 512, duration as usize)
        });
        let placed = objects.iter().map(|&Object { lane, head, tail }| ((59 - tail) * 250, lane, (tail - head) * 250));
        assert_eq!(decoded.collect_vec(), placed.sorted().collect_vec());
    }
}

#[test]
fn the_export_ends_where_32_bit_times_do() {
    let text = "|-|\n".repeat(8_589_936);
    // Row 8,589,935 from the bottom is at 2,147,483,500 ms, and one more would pass 2^31 - 1.
    refuses("osu-mania --osu", &text, "line 8589936: a beatmap's 32-bit times end at row 8589935");
    counts(text, 8_589_936);
}
