mod common;
#[allow(dead_code)]
#[path = "../src/bin/fifteen-puzzle.rs"]
mod program;

use common::puzzles::{self, Tiles, contest_layout, grid};
use common::text::{damage, forms, pieces};
use common::{refuses, run};
use fastrand::Rng;
use itertools::Itertools;
use program::{official, reader};
use std::io::Read;

const GOAL: &str = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0\n";

fn solvable(source: impl Read, fast: bool) -> Result<Vec<bool>, String> {
    let mut found = Vec::new();
    reader::for_each_board(
        source,
        |text, index| official::board(text, index).filter(|_| fast),
        |board| found.push(board.solvable()),
    )?;
    Ok(found)
}

fn flag(bits: impl Iterator<Item = bool>) -> String {
    let digit = |bits: &[bool]| format!("{:x}", bits.iter().rev().fold(0, |digit, &bit| 2 * digit + u8::from(bit)));
    format!("SharifCTF{{{:0>32}}}\n", bits.collect_vec().chunks(4).rev().map(digit).join(""))
}

fn line(tiles: &[u8], separator: &str, blank: &str) -> String {
    tiles.iter().map(|&tile| if tile == 0 { blank.into() } else { tile.to_string() }).join(separator)
}

#[test]
fn both_paths_know_slid_boards_from_swapped_ones() {
    let (boards, expected) = puzzles::random(&mut Rng::with_seed(1), 6000);
    for fast in [false, true] {
        assert_eq!(solvable(contest_layout(&boards).as_bytes(), fast).unwrap(), expected);
    }
}

#[test]
fn the_contest_layout_takes_the_fast_path() {
    let text = contest_layout(&puzzles::random(&mut Rng::with_seed(2), 128).0);
    let rest = (0..128).try_fold(text.as_bytes(), |rest, index| Some(official::board(rest, index)?.1));
    assert_eq!(rest, Some(&[][..]));
}

#[test]
fn the_flag_is_the_complement_unless_as_stated() {
    for len in [1, 2, 5, 127, 128, 129, 132, 133, 1000] {
        let (boards, expected) = puzzles::random(&mut Rng::with_seed(len as u64), len);
        let note = if len == 128 {
            String::new()
        } else {
            format!("fifteen-puzzle: note: the contest has 128 boards, this input {len}\n")
        };
        let text = contest_layout(&boards);
        run("fifteen-puzzle", &text).success().stdout(flag(expected.iter().map(|&solvable| !solvable))).stderr(note);
        run("fifteen-puzzle --as-stated", &text).success().stdout(flag(expected.into_iter()));
    }
}

#[test]
fn every_layout_and_saved_form_gives_the_clean_answer() {
    let (boards, expected) = puzzles::random(&mut Rng::with_seed(3), 9);
    let each = |draw: &dyn Fn(&Tiles) -> String| boards.iter().map(draw).join("");
    let mut layouts = vec![contest_layout(&boards), contest_layout(&boards).to_uppercase(), each(&grid)];
    layouts.push(each(&|tiles| grid(tiles) + "+--+--+--+--+\n"));
    for (separator, blank) in
        [" ", "\t", ",", ", ", ";"].into_iter().cartesian_product(["0", "16", "x", "X", "_", "'x'"])
    {
        for (width, (open, close)) in
            [4, 16].into_iter().cartesian_product([("", ""), ("[", "],"), ("(", ")"), ("{", "}")])
        {
            layouts.push(each(&|tiles| {
                tiles.chunks(width).map(|row| format!("{open}{}{close}\n", line(row, separator, blank))).join("")
            }));
        }
    }
    for layout in layouts {
        for (name, bytes) in forms(&layout).into_iter().chain(forms(&format!("9\n{layout}"))) {
            assert_eq!(solvable(pieces(&bytes, 400), true).as_ref(), Ok(&expected), "{name} of\n{layout}");
        }
    }
}

#[test]
fn any_byte_anywhere_gives_one_result_on_both_paths() {
    let clean = contest_layout(&puzzles::random(&mut Rng::with_seed(4), 2).0);
    for (at, byte) in (0..clean.len()).cartesian_product(0..=255) {
        let mut text = clean.clone().into_bytes();
        text[at] = byte;
        let result = solvable(&text[..], true);
        assert_eq!(result, solvable(&text[..], false), "byte {byte} at {at}");
        assert!(result.ok().is_none_or(|boards| boards.len() == 2), "a board vanished: byte {byte} at {at}");
    }
}

#[test]
fn damaged_input_gives_one_result_on_both_paths_and_every_split() {
    let mut refused = 0;
    for seed in 0..2000 {
        let rng = &mut Rng::with_seed(seed);
        let mut text = contest_layout(&puzzles::random(rng, 1 + seed as usize % 13).0).into_bytes();
        damage(rng, &mut text);
        let expected = solvable(&text[..], false);
        for most in [3, 500, usize::MAX] {
            assert_eq!(solvable(pieces(&text, most), true), expected, "seed {seed}");
        }
        refused += usize::from(expected.is_err());
    }
    assert!((500..1900).contains(&refused), "damage should give both answers and errors: {refused}");
}

#[test]
fn no_typo_turns_the_first_board_into_a_title() {
    for (first, line_of_ten) in [(GOAL, 1), ("1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n", 3)] {
        for typo in ["1O", "lO", "ten", "", "10 and"] {
            let cause = format!("fifteen-puzzle: line {line_of_ten}, board 0: ");
            refuses("fifteen-puzzle", first.replace("10", typo) + first, &cause);
        }
    }
    let rows = "1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n";
    refuses("fifteen-puzzle", GOAL.replacen('1', "one", 1) + GOAL, "line 1, board 0: \"one\" is not a tile");
    refuses("fifteen-puzzle", rows.replacen('1', "one", 1) + rows, "line 6, board 1: the board is unfinished");
    refuses("fifteen-puzzle", rows.replace('\n', " row\n") + rows, "line 3, board 0: a row has 4 or 16 tiles");
}

#[test]
fn titles_hold_at_most_eleven_numbers() {
    let titles = "Saved on 2024-03-01 at 10:30:00\nSets 1, 2, 3, 4 and 5 only";
    assert_eq!(solvable(format!("{titles}\n{GOAL}").as_bytes(), true), Ok(vec![true]));
    refuses("fifteen-puzzle", format!("{titles} of 6\n{GOAL}"), "line 2, board 0");
}
