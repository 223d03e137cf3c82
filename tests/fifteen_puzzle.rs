mod common;
#[allow(dead_code)]
#[path = "../src/bin/fifteen-puzzle.rs"]
mod program;

use common::notations::Notation;
use common::puzzles::{self, Tiles, contest_layout, grid};
use common::text::{damage, forms, indented, pieces};
use common::{refuses, run, stderr, stdout};
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use predicates::str::contains;

const GOAL: &str = "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0\n";
const GUESS: &str = "a bullet or odd mark is taken as the blank; write the blank as 0 to be sure";

/// For sweeps too large to start a process each. Reads of a few bytes leave everything to the line reader.
fn solvable(text: &[u8], longest_read: usize) -> Result<Vec<bool>, String> {
    program::read(pieces(text, longest_read), program::Options { as_stated: true, explain: false }, |_| {})
}

fn flag(bits: impl Iterator<Item = bool>) -> String {
    let digit = |bits: &[bool]| format!("{:x}", bits.iter().rev().fold(0, |digit, &bit| 2 * digit + u8::from(bit)));
    format!("SharifCTF{{{:0>32}}}\n", bits.collect_vec().chunks(4).rev().map(digit).join(""))
}

fn line(tiles: &[u8], separator: &str, blank: &str) -> String {
    tiles.iter().map(|&tile| if tile == 0 { blank.into() } else { tile.to_string() }).join(separator)
}

#[test]
fn slid_boards_are_told_from_swapped_ones() {
    let (boards, expected) = puzzles::random(&mut Rng::with_seed(1), 6000);
    let (text, answer) = (contest_layout(&boards), flag(expected.into_iter()));
    for form in [indented(&text), text.replace('\n', "\r\n"), text] {
        run("fifteen-puzzle --as-stated", form).success().stdout(answer.clone());
    }
}

#[test]
fn the_working_adds_up_to_the_verdict() {
    let (boards, expected) = puzzles::random(&mut Rng::with_seed(2), 128);
    let working = stderr(&run("fifteen-puzzle --explain", contest_layout(&boards)).success());
    for (line, solvable) in working.lines().skip(1).zip_eq(expected) {
        let numbers = line.split([' ', ',']).filter_map(|word| word.parse::<u32>().ok());
        let (inversions, blank_row, _bit) = numbers.collect_tuple().unwrap();
        assert_eq!([(inversions + blank_row) % 2 == 0, line.contains(" solvable")], [solvable; 2], "{line}");
    }
}

#[test]
fn no_wrong_label_or_grid_of_junk_passes_the_fast_path() {
    let boards = puzzles::random(&mut Rng::with_seed(6), 100).0;
    for index in 0..100 {
        let (before, last) = (format!("  \n{}", contest_layout(&boards[..index])), grid(&boards[index]));
        let is_read = |label: &str, grid: &str| {
            solvable(format!("{before}Puzzle for bit {label}:\n{grid}\n\n").as_bytes(), usize::MAX).is_ok()
        };
        assert_eq!((0..120).filter(|label| is_read(&label.to_string(), &last)).collect_vec(), [index]);
        assert!(!is_read("", &last) && !is_read(&index.to_string(), &"+--+--+--+--+\n|a1|b1|c1|d1|\n".repeat(4)));
    }
}

#[test]
fn a_mark_at_an_end_is_the_blank_with_a_note_unless_it_is_a_usual_one() {
    let (spaced, listed) = ((1..16).join(" "), (1..16).join(","));
    let note = format!("fifteen-puzzle: note: line 1: {GUESS}\n");
    let usual = ["x", "X", "_", "--", "**", ".", "?", "#", "'x'"].map(|mark| (mark, ""));
    let odd = ["//", "–", "A", "✓", "_/"].map(|mark| (mark, note.as_str()));
    for (mark, note) in usual.into_iter().chain(odd) {
        // With the blank last this board is the goal, and with it first it is unsolvable.
        let first = [format!("{mark} {spaced}\n"), format!("{mark},{listed},\n")].map(|line| (line, true));
        let last = [format!("{spaced} {mark}\n"), format!("{listed},{mark}\n")].map(|line| (line, false));
        for (line, bit) in first.into_iter().chain(last) {
            let answer = flag([bit; 128].into_iter());
            run("fifteen-puzzle", line.repeat(128)).success().stdout(answer).stderr(note.to_owned());
        }
        let between = format!("1,2,3,4,{mark},{}\n", (5..16).join(","));
        run("fifteen-puzzle", between.repeat(128)).success().stdout(flag([false; 128].into_iter())).stderr("");
    }
}

/// Ways to write a board on one line: its frame, what parts its cells, and what parts its rows.
const LISTS: [(&str, &str, &str); 8] = [
    ("", ",", ","),
    ("", ";", ";"),
    ("", "\t", "\t"),
    ("|", " | ", " | "),
    ("|", "|", "| |"),
    ("", ",", ",,"),
    ("", ",", ";"),
    ("", ",", " "),
];

fn rows(tiles: &[u8], (_, comma, row_break): (&str, &str, &str), blank: &str) -> String {
    tiles.chunks(4).map(|row| line(row, comma, blank)).join(row_break)
}

#[test]
fn a_mark_at_an_end_beside_an_empty_cell_is_refused() {
    for (list @ (frame, comma, _), mark, gap) in iproduct!(LISTS, ["A", "x", "✓"], 1..15) {
        let mut tiles = (1..16).collect_vec();
        tiles.insert(gap, 0);
        let cells = rows(&tiles, list, "");
        for text in [format!("{frame}{mark}{comma}{cells}{frame}"), format!("{frame}{cells}{comma}{mark}{frame}")] {
            assert!(solvable(text.as_bytes(), 500).is_err_and(|fault| fault.contains("no one place")), "{text}");
        }
    }
}

#[test]
fn a_break_between_rows_is_no_rival_to_a_mark_at_an_end() {
    let (first, last) = ((0..16).collect_vec(), (1..16).chain([0]).collect_vec());
    for (list @ (frame, ..), (tiles, is_solvable)) in iproduct!(LISTS, [(&first, false), (&last, true)]) {
        let text = format!("{frame}{}{frame}", rows(tiles, list, "x"));
        assert_eq!(solvable(text.as_bytes(), 500), Ok(vec![is_solvable]), "{text}");
    }
}

#[test]
fn an_error_after_many_clean_boards_names_its_line() {
    let text = contest_layout(&puzzles::random(&mut Rng::with_seed(5), 2000).0) + "1 2\n";
    for form in [text.replace('\n', "\r\n"), text] {
        refuses("fifteen-puzzle", form, "line 22001: a line needs 4 tiles");
    }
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
    for bar in ["│", "┃", "║"] {
        layouts.push(each(&grid).replace('|', bar).replace('-', "─").replace('+', "┼"));
    }
    let blanks = ["0", "16", "x", "X", "_", "'x'", "-", ".", "*", ""];
    for (separator, blank) in
        [" ", "\t", ",", ", ", ";", " | "].into_iter().cartesian_product(blanks).filter(|&pair| pair != (" ", ""))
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
        run("fifteen-puzzle --as-stated", &layout).success().stdout(flag(expected.iter().copied()));
        for (name, bytes) in forms(&layout).into_iter().chain(forms(&format!("9\n{layout}"))) {
            // Trimming or adding white space changes a row that ends in an empty cell between tabs.
            if !(layout.contains("\t\n") || layout.contains("\n\t"))
                || !["no final newline", "trailing spaces"].contains(&name)
            {
                assert_eq!(solvable(&bytes, 400).as_ref(), Ok(&expected), "{name} of\n{layout}");
            }
        }
    }
}

#[test]
fn an_empty_cell_is_the_blank_wherever_it_stands() {
    for (blank, separator) in (0..16).cartesian_product([",", ";", "\t", "|"]) {
        let mut tiles = (1..16).collect_vec();
        tiles.insert(blank, 0);
        let trailing = if ",;".contains(separator) { separator } else { "" };
        for (width, end) in [4, 16].into_iter().cartesian_product(["", trailing]) {
            let text = tiles.chunks(width).map(|row| format!("{}{end}\n", line(row, separator, ""))).join("");
            // With a delimiter at each end, the blank could be first or last.
            let tie = blank == 0 && width == 16 && !end.is_empty();
            assert_eq!(solvable(text.as_bytes(), 9).ok(), (!tie).then(|| vec![blank / 4 % 2 == 1]), "{text}");
        }
    }
}

/// The tests that compare both paths rest on this.
#[test]
fn the_fast_path_takes_the_contests_layout_unless_reads_are_short() {
    let lines_read = |text: &str, longest_read: usize| {
        let mut input = program::Input::open(pieces(text.as_bytes(), longest_read), |_| {}).unwrap();
        let mut reader = program::Reader::default();
        (0..).take_while(|_| reader.advance(&mut input).unwrap()).count()
    };
    let lf = format!("  \n{}", contest_layout(&puzzles::random(&mut Rng::with_seed(4), 128).0));
    for text in [lf.replace('\n', "\r\n"), lf] {
        assert_eq!([lines_read(&text, usize::MAX), lines_read(&text, 3)], [1, text.lines().count()]);
    }
}

#[test]
fn any_byte_anywhere_gives_one_result_on_both_paths() {
    let lf = contest_layout(&puzzles::random(&mut Rng::with_seed(4), 2).0);
    // The first two bytes are read by themselves, so a blank line lets the first board take the fast path.
    let (first, second) = lf.split_at(lf.rfind('P').unwrap());
    let clean = format!("  \n{first}{}", second.replace('\n', "\r\n"));
    for (at, byte) in (0..clean.len()).cartesian_product(0..=255) {
        let mut text = clean.clone().into_bytes();
        text[at] = byte;
        let result = solvable(&text, usize::MAX);
        assert_eq!(result, solvable(&text, 3), "byte {byte} at {at}");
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
        let expected = solvable(&text, 3);
        for most in [500, usize::MAX] {
            assert_eq!(solvable(&text, most), expected, "seed {seed}");
        }
        refused += usize::from(expected.is_err());
    }
    assert!((500..1900).contains(&refused), "damage should give both answers and errors: {refused}");
}

#[test]
fn no_typo_turns_a_board_into_a_title() {
    for (board, line_of_ten) in [(GOAL, 2), ("1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 15 0\n", 4)] {
        let typos = ["1O", "lO", "ten", "10 and"].map(|typo| (board.replace("10", typo), line_of_ten));
        let remarks = [board.replacen('1', "one", 1), board.replace('\n', " row\n"), format!("Board 1: {board}")];
        for (damaged, line) in typos.into_iter().chain(remarks.map(|damaged| (damaged, 2))) {
            let named = contains(format!("line {line}: "));
            run("fifteen-puzzle", format!("Title\n{damaged}{board}")).code(1).stdout("").stderr(named);
            run("fifteen-puzzle", format!("{board}{damaged}{board}")).code(1).stdout("");
        }
        run("fifteen-puzzle", board.replace("10", "") + board).code(1).stdout("");
    }
}

#[test]
fn the_titles_of_each_board_may_name_eleven_different_tiles() {
    let titles = "Sets 1, 2, 3, 4, 5 and 6 of 2024\nRuns 6, 7, 8, 9, 10, 11, 0 and 16";
    let two = format!("{titles}\n{GOAL}Sets 12 to 15\n{GOAL}");
    run("fifteen-puzzle --as-stated", &two).success().stdout(flag([true; 2].into_iter()));
    refuses("fifteen-puzzle", format!("{titles} of 15\n{GOAL}"), "line 2: \"Runs\" is no tile");
    refuses("fifteen-puzzle", format!("{two}{titles} of 15\n{GOAL}"), "line 7: \"Runs\" is no tile");
}

#[test]
fn a_random_notation_is_read_unless_it_loses_the_blank() {
    let (mut read, mut refused) = (0, 0);
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let (notation, expected) = (Notation::random(rng), [rng.bool(), rng.bool()]);
        let boards = expected.map(|solvable| puzzles::with_blank_often_at_an_end(rng, solvable));
        let text = boards.iter().enumerate().map(|(index, tiles)| notation.draw(index, tiles)).join("");
        match solvable(text.as_bytes(), 50) {
            Ok(found) => {
                assert_eq!(found, expected, "seed {seed}\n{text}");
                read += 1;
            }
            Err(fault) => {
                assert!(boards.iter().any(|tiles| notation.may_lose_the_blank(tiles)), "seed {seed}: {fault}\n{text}");
                refused += 1;
            }
        }
    }
    assert!(read > 15_000 && refused > 100, "{read} read and {refused} refused");
}

const LABELS: [&str; 10] = [
    "Puzzle for bit @:",
    "## Puzzle for bit @",
    "**Puzzle for bit @:**",
    "- puzzle for bit @:",
    "PUZZLE FOR BIT @ :",
    "Puzzle for bit @: 40 moves from the goal",
    "Puzzle for bit #@ # easy",
    "<h2>Puzzle for bit @</h2>",
    "[12:00:01] INFO Puzzle for bit @",
    "\"Puzzle for bit @:\",,,",
];

/// Boards in a notation that shows their blanks, and whether each is solvable.
fn listing(rng: &mut Rng, len: usize) -> (Vec<String>, Vec<bool>) {
    let (boards, expected) = puzzles::random(rng, len);
    let mut notations = std::iter::repeat_with(|| Notation::random(rng));
    let notation = notations.find(|notation| !boards.iter().any(|tiles| notation.may_lose_the_blank(tiles))).unwrap();
    (boards.iter().map(|tiles| notation.rows(tiles)).collect(), expected)
}

#[test]
fn labels_in_any_decoration_show_a_board_that_is_missing_or_out_of_order() {
    for (seed, label) in (0..40).cartesian_product(LABELS) {
        let rng = &mut Rng::with_seed(seed);
        let (boards, expected) = listing(rng, 6);
        let label = |bit: usize| label.replace('@', &bit.to_string());
        let above = |(bit, board): (usize, &String)| format!("{}\n{board}", label(bit));
        let beside =
            |(bit, board): (usize, &String)| board.replacen('\n', &format!(" #{}\n", label(bit).to_uppercase()), 1);
        let numbered = boards.iter().enumerate();
        let mut boards = if seed % 4 == 0 { numbered.map(beside).collect_vec() } else { numbered.map(above).collect() };
        let text = boards.concat();
        let as_stated = program::Options { as_stated: true, explain: false };
        let only_a_guess = |note: &str| assert!(note.ends_with(GUESS), "{note}");
        assert_eq!(program::read(text.as_bytes(), as_stated, only_a_guess), Ok(expected), "{text}");
        let bit = rng.usize(..5);
        if rng.bool() {
            boards.swap(bit, bit + 1)
        } else {
            drop(boards.remove(bit))
        }
        let fault = solvable(boards.concat().as_bytes(), 50).expect_err(&text);
        assert!(fault.contains(&format!("expected the label of bit {bit}:")), "{fault}\n{text}");
    }
}

const ELLIPSES: [&str; 17] = [
    " ...",
    "...,",
    "…",
    "[...]",
    "⋮",
    "⋯",
    ". . .",
    ".. ..",
    "| ... | ... |",
    "|...|...|...|...|",
    "<...>",
    "# ...",
    "//...",
    "/*...*/",
    "   ...: ",
    "... 3 more",
    "...     print(*board)",
];

#[test]
fn an_ellipsis_is_refused_at_its_line_and_other_dots_are_passed_over() {
    let others = ["..........", ". . . .", "+...+...+", "………", ".", "Solving...", "Board ...", "# tiles 1...15"];
    let paths = ["==> ../boards/a.txt <==", "../", "..\\boards\\a.txt", "# ../a", "\"../../a\":", ".../a", "…/a"];
    for seed in 0..40 {
        let rng = &mut Rng::with_seed(seed);
        let ((boards, expected), cut) = (listing(rng, 6), rng.usize(..6));
        let (before, after) = (boards[..cut].concat(), boards[cut + 1..].concat());
        for ellipsis in ELLIPSES {
            let fault = solvable(format!("{before}{ellipsis}\n{after}").as_bytes(), 50).expect_err(ellipsis);
            assert!(
                fault.starts_with(&format!("line {}: boards were left out", before.lines().count() + 1)),
                "{fault}"
            );
        }
        for other in others.iter().chain(&paths) {
            let text = format!("{before}{other}\n{}{after}", boards[cut]);
            assert_eq!(solvable(text.as_bytes(), 50).as_ref(), Ok(&expected), "{text}");
        }
    }
}

#[test]
fn an_ellipsis_is_passed_over_only_among_128_boards_or_as_many_as_stated() {
    for (seed, ellipsis) in (0..).zip(ELLIPSES.repeat(6)) {
        let rng = &mut Rng::with_seed(seed);
        let (len, count) = [(128, ""), (128, "128\n"), (4, "4\n"), (9, "9\n")][seed as usize % 4];
        let (mut boards, expected) = listing(rng, len);
        let at = rng.usize(..len);
        let before = format!("{count}{}", boards[..at].concat());
        // One with a word is a title, which a board must follow.
        let last = if ellipsis.contains(char::is_alphabetic) { "..." } else { ellipsis };
        let text = |boards: &[String]| format!("{before}{ellipsis}\n{}{last}\n", boards[at..].concat());
        assert_eq!(solvable(text(&boards).as_bytes(), 500), Ok(expected), "{}", text(&boards));
        boards.remove(at);
        let fault = solvable(text(&boards).as_bytes(), 500).expect_err(ellipsis);
        assert!(fault.starts_with(&format!("line {}: boards were left out", before.lines().count() + 1)), "{fault}");
    }
}

#[test]
fn a_first_line_that_counts_up_is_a_header_among_129_boards_and_noted_among_others() {
    let rng = &mut Rng::with_seed(8);
    let styles = [(",", ""), ("\t", ""), (" | ", ""), (",", " # top 3 rows")];
    for (first, (delimiter, comment)) in [0, 1].into_iter().cartesian_product(styles) {
        let header = format!("Boards\n{}{comment}\n", (first..first + 16).join(delimiter));
        for len in [1, 5, 127, 128, 129, 130] {
            let (boards, expected) = listing(rng, len - 1);
            // Taken for a board, 0 to 15 is unsolvable and 1 to 16 is the goal.
            let (text, answer) = (header.clone() + &boards.concat(), flag([first == 1].into_iter().chain(expected)));
            let is_noted = |text: &str| {
                stderr(&run("fifteen-puzzle --as-stated", text).success().stdout(answer.clone())).contains("header")
            };
            assert!(!is_noted(&format!("{len}\n{text}")));
            if len == 129 {
                refuses("fifteen-puzzle", text, "line 2: this line looks like a header");
            } else {
                assert!(is_noted(&text), "{text}");
            }
        }
    }
}

#[test]
fn no_other_board_is_taken_for_a_header() {
    let (tiles, rest) = ((0..16).collect_vec(), GOAL.repeat(127));
    let firsts = [GOAL.into(), grid(&tiles[..].try_into().unwrap()), line(&tiles, ",", "null"), line(&tiles, ",", "")];
    for (first, second) in firsts.iter().cartesian_product([GOAL.into(), line(&tiles, ",", "0")]) {
        assert_eq!(solvable(format!("{first}\n{second}\n{rest}").as_bytes(), 500).map(|bits| bits.len()), Ok(129));
        run("fifteen-puzzle", format!("{first}\n{rest}")).success().stderr("");
    }
}

const BULLETS: [&str; 5] = ["> ", "- ", "  * ", "+ ", "•\t"];

#[test]
fn the_first_bullet_that_is_taken_as_the_blank_gets_one_note() {
    let boards = puzzles::random(&mut Rng::with_seed(9), 128).0;
    let blank_first = |tiles: &Tiles| [0].into_iter().chain(*tiles).unique().collect_vec();
    let as_taken = boards.iter().map(|tiles| line(&blank_first(tiles), " ", "0")).join("\n");
    let answer = stdout(&run("fifteen-puzzle", as_taken).success());
    // A lone CR does no harm in a line that reads as a board.
    for (bullet, separator) in BULLETS.into_iter().cartesian_product([" ", "\r"]) {
        let mut lines = boards.iter().map(|tiles| format!("{bullet}{}\n", line(tiles, separator, "  "))).collect_vec();
        lines[0] = format!("{bullet}{}\n", line(&blank_first(&boards[0]), separator, "0"));
        for (count, line) in [("", 2), ("128\n", 3)] {
            run("fifteen-puzzle", count.to_owned() + &lines.concat())
                .success()
                .stdout(answer.clone())
                .stderr(format!("fifteen-puzzle: note: line {line}: {GUESS}\n"));
        }
    }
}

#[test]
fn a_bullet_gets_no_note_where_the_blank_shows() {
    let rng = &mut Rng::with_seed(10);
    let expected = (0..128).map(|_| rng.bool()).collect_vec();
    let boards = expected.iter().map(|&solvable| puzzles::with_blank_often_at_an_end(rng, solvable)).collect_vec();
    let notations = [(16, " ", "0"), (16, " ", "x"), (16, ",", ""), (4, " ", "0"), (4, " ", "x"), (4, " ", "  ")];
    for (bullet, (width, separator, blank)) in BULLETS.into_iter().chain([""]).cartesian_product(notations) {
        let rows = boards.iter().flat_map(|tiles| tiles.chunks(width));
        let text = rows.map(|row| format!("{bullet}{}\n", line(row, separator, blank))).join("");
        run("fifteen-puzzle --as-stated", text).success().stdout(flag(expected.iter().copied())).stderr("");
    }
}

#[test]
fn a_board_of_three_by_three_is_told_the_size_wherever_its_blank_stands() {
    for (place, blank, width) in iproduct!(0..9, ["0", "x", " "], [3, 9]) {
        let mut tiles = (1..9).collect_vec();
        tiles.insert(place, 0);
        refuses("fifteen-puzzle", tiles.chunks(width).map(|row| line(row, " ", blank)).join("\n"), "4x4");
    }
}

#[test]
fn a_word_for_the_blank_is_a_title_outside_a_row() {
    for (word, title) in ["-1", "null", "None"].into_iter().cartesian_product(["@", "@,@,@,@", "3 @", "** @ **"]) {
        let text = format!("{}\n{}", title.replace('@', word), GOAL.replace(" 0", &format!(" {word}")));
        let note = contains(format!("line 1: skipped as a title, since \"{word}\" is no tile"));
        run("fifteen-puzzle --as-stated", text).success().stdout(flag([true].into_iter())).stderr(note);
    }
}

#[test]
fn any_number_of_boards_in_one_line_are_told_to_part() {
    for len in [2, 128] {
        let json = format!("{:?}", puzzles::random(&mut Rng::with_seed(7), len).0);
        refuses("fifteen-puzzle", json, "put each board on a line of its own");
    }
}
