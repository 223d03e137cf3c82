//! The manual's lines that convert other forms of boards for `fifteen-puzzle`, run as written.

mod common;

use assert_cmd::assert::Assert;
use common::manual::{JUDGE_MANUAL, with_each_shell};
use common::{command, puzzles, refused, run, scratch, stdout};
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use std::fs;

/// The line of "Other forms" that reads `file`.
fn line_for(file: &str) -> &'static str {
    let section = JUDGE_MANUAL.split_once("## Other forms\n").unwrap().1;
    section.lines().filter(|line| line.contains(file)).exactly_one().ok().unwrap()
}

/// Runs `line` with `text` in `file`, in a locale that takes every text for UTF-8.
fn follow(shell: &str, line: &str, file: &str, text: impl AsRef<[u8]>) -> Assert {
    let folder = scratch();
    fs::write(folder.path().join(file), text).unwrap();
    command(shell).current_dir(&folder).env("LANG", "C.UTF-8").args(["-c", line]).assert()
}

fn convert(shell: &str, file: &str, text: impl AsRef<[u8]>) -> Assert {
    follow(shell, line_for(file), file, text)
}

fn is_refused_until_converted(file: &str, text: &str, flag: &str) {
    run("fifteen-puzzle", text).code(1).stdout("");
    with_each_shell(|shell| {
        for form in [text, &text.replace('\n', "\r\n")] {
            convert(shell, file, form).success().stdout(flag.to_owned()).stderr("");
        }
    });
}

#[test]
fn an_index_or_a_label_on_a_boards_line_is_refused_until_it_is_cut_off() {
    let boards = puzzles::random(&mut Rng::with_seed(2), 128).0;
    let flag = stdout(&run("fifteen-puzzle", puzzles::contest_layout(&boards)).success());
    let indexed = boards.iter().enumerate().map(|(i, tiles)| format!("{i},{}\n", tiles.iter().join(","))).join("");
    let labelled = boards.iter().enumerate().map(|(i, tiles)| format!("Board {i}: {tiles:?}\n")).join("");
    let commented = format!("# old Board 0: {:?}\n{}", boards[1], labelled.replace('\n', " # note: easy\n"));
    let table = format!(",{}\n{indexed}", (0..16).join(","));
    for (file, text) in [("boards.csv", table), ("boards.txt", labelled), ("boards.txt", commented)] {
        is_refused_until_converted(file, &text, &flag);
    }
}

#[test]
fn a_label_that_is_not_utf8_is_cut_off_too() {
    let board = (1..=16).join(" ");
    let flag = stdout(&run("fifteen-puzzle", &board).success());
    convert("sh", "boards.txt", [b"R\xe4tsel 0: ", board.as_bytes()].concat()).success().stdout(flag);
}

#[test]
fn a_commented_board_or_row_is_refused_until_the_comments_are_stripped() {
    let boards = puzzles::random(&mut Rng::with_seed(3), 128).0;
    let flag = stdout(&run("fifteen-puzzle", puzzles::contest_layout(&boards)).success());
    let rows = || boards.iter().flat_map(|tiles| tiles.chunks(4)).map(|row| row.iter().join(" "));
    let old_board = rows().take(4).map(|row| format!("# {row}\n")).join("");
    let (plain, remarked) = (rows().join("\n"), rows().join(" //two moves\n"));
    for text in [old_board.clone() + &plain, remarked.clone(), old_board + &remarked] {
        is_refused_until_converted("commented.txt", &text, &flag);
    }
}

/// The lines for labels and for comments as one script, in both orders. Each script reads `boards.txt`.
fn both_lines() -> [String; 2] {
    let [labels, comments] = ["boards.txt", "commented.txt"].map(|file| line_for(file).replace(file, "boards.txt"));
    [(&labels, &comments), (&comments, &labels)]
        .map(|(first, second)| first.replace("fifteen-puzzle", &second.replace("boards.txt", "")))
}

#[test]
fn labels_and_comments_are_cut_off_in_either_order_and_no_board_is_lost_or_revived() {
    let boards = puzzles::random(&mut Rng::with_seed(4), 128).0;
    let flag = stdout(&run("fifteen-puzzle", puzzles::contest_layout(&boards)).success());
    let forms = [
        "Board #1: @",
        "Board 2: @ # note: easy",
        "  Test-case #3: @ //two moves",
        "Café #4: @ #5: hard",
        "No.# 5: @",
        "Board 5/128: @ // note: easy",
        "@ // note: easy",
        "@ #7: easy",
        "# Board #8: @\n  #8: @\n// Board 8: @\n//Board #8: @\n@",
    ];
    let lines = boards.iter().zip(forms.iter().cycle()).map(|(tiles, form)| form.replace('@', &format!("{tiles:?}")));
    let text = lines.collect_vec().join("\n");
    with_each_shell(|shell| {
        for (both, form) in iproduct!(both_lines(), [&text, &text.replace('\n', "\r\n")]) {
            follow(shell, &both, "boards.txt", form).success().stdout(flag.clone()).stderr("");
        }
    });
}

#[test]
fn a_label_that_is_not_cut_off_is_refused_by_name() {
    let boards = puzzles::random(&mut Rng::with_seed(5), 128).0;
    let text = boards.iter().enumerate().map(|(i, tiles)| format!("Board #{i}: {tiles:?} // ok\n")).join("");
    for (both, label) in iproduct!(both_lines(), ["Board #40 (hard):", "Set 2 board #40:"]) {
        refused(follow("sh", &both, "boards.txt", text.replace("Board #40:", label)), label);
    }
}

#[test]
fn one_line_converts_other_forms_of_boards_and_leaves_shortened_ones_refused() {
    let boards = puzzles::random(&mut Rng::with_seed(1), 128).0;
    let flag = stdout(&run("fifteen-puzzle", puzzles::contest_layout(&boards)).success());
    let with_blank = |blank: &str| format!("{boards:#?}").replace(" 0,", &format!(" {blank},"));
    let yaml = boards.iter().map(|tiles| format!("- - {}\n", tiles.iter().join("\n  - "))).join("");
    let arrays = boards.iter().map(|tiles| format!("[{}]", tiles.chunks(4).map(|row| format!("{row:2?}")).join(",\n")));
    let arrays = arrays.collect_vec();
    let numpy = |arrays: &[String]| format!("array([{}])\n", arrays.join(",\n\n"));
    let whole = [format!("{{\"boards\": {boards:?}}}"), format!("{boards:?}\n"), yaml, numpy(&arrays)];
    let shortened = numpy(&[&arrays[..3], &["...".into()], &arrays[125..]].concat());
    with_each_shell(|shell| {
        for text in whole.iter().chain(&["null", "None", "-1"].map(with_blank)) {
            convert(shell, "boards.json", text).success().stdout(flag.clone()).stderr("");
        }
        convert(shell, "boards.json", &shortened).code(1).stdout("");
    });
}
