//! The practice game: its board, its replies, and its work as a referee.

#[allow(dead_code)]
#[path = "../src/interactor/board.rs"]
mod board;
mod common;

use board::{Board, Cell, Hazard, Layout};
use common::{command, run, scratch, stdout};
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use predicates::prelude::*;
use predicates::str::{contains, is_match, starts_with};

fn hazards(board: &Board) -> Vec<(Cell, Hazard)> {
    iproduct!(0..board.size, 0..board.size).filter_map(|cell| Some((cell, board.hazard(cell)?))).collect()
}

fn referee(options: &str, script: &str) -> assert_cmd::assert::Assert {
    command("frog-game").args(options.split(' ')).args(["--", "sh", "-c", script]).assert()
}

/// A command that sends these moves in one write. Some shells' `printf` would write each line by itself.
fn send(keys: &str) -> String {
    format!("cat <<END\n{}\nEND\n", keys.chars().join("\n"))
}

/// The first seed whose board has hazards on all of `cells`, and all of one kind.
fn seed_with(size: i64, cells: &[Cell]) -> u64 {
    let fits =
        |board: Board| cells.iter().map(|&cell| board.hazard(cell)).all_equal_value().is_ok_and(|kind| kind.is_some());
    (0..10_000).find(|&seed| fits(Board::new(seed, size, Layout::Blocks))).unwrap()
}

#[test]
fn each_whole_block_has_one_hazard() {
    for (seed, size) in iproduct!(0..20, 2..16) {
        let board = Board::new(seed, size, Layout::Blocks);
        assert!((0..=size / 2).contains(&board.flag.0) && (size / 2..size).contains(&board.flag.1));
        let block = |(row, column): Cell| (row / 3, column / 3);
        let counts = hazards(&board).into_iter().counts_by(|(cell, _)| block(cell));
        for at in iproduct!(0..=size / 3, 0..=size / 3) {
            let (count, whole) = (counts.get(&at).copied().unwrap_or(0), at.0.max(at.1) < size / 3);
            assert!(count == usize::from(whole) || count == 0 && [board.start, board.flag].map(block).contains(&at));
        }
    }
}

#[test]
fn draws_have_the_stated_odds() {
    let near = |count: usize, expected: f64| {
        assert!((count as f64 - expected).abs() < 4.0 * expected.sqrt(), "{count} for {expected}")
    };
    let dealt = hazards(&Board::new(1, 900, Layout::Blocks));
    near(dealt.iter().filter(|(_, kind)| *kind == Hazard::Nebula).count(), 30_000.0);
    dealt
        .iter()
        .counts_by(|((row, column), _)| (row % 3, column % 3))
        .into_values()
        .for_each(|count| near(count, 10_000.0));
    near(hazards(&Board::new(1, 1000, Layout::Scatter(0.03))).len(), 30_000.0);
    (0..42_000)
        .counts_by(|seed| Board::new(seed, 12, Layout::Blocks).flag)
        .into_values()
        .for_each(|count| near(count, 1000.0));
}

#[test]
fn replies_follow_the_protocol_on_random_walks() {
    let mut endings = Vec::new();
    for seed in 0..300 {
        let (size, rng) = ([3, 4, 12][seed as usize % 3], &mut Rng::with_seed(seed));
        let (board, keys) = (Board::new(seed, size, Layout::Blocks), (0..400).map(|_| rng.usize(..4)).collect_vec());
        let moves = keys.iter().map(|&key| ["a\n", "w\n", "s\n", "d\n"][key]).join("");
        let replies = stdout(&run(&format!("frog-game --seed {seed} --size {size} --flag prize"), moves));
        let mut lines = replies.lines();
        let mut expect =
            |any: &[&str]| assert!(lines.next().is_some_and(|line| any.contains(&line)), "{any:?} in\n{replies}");
        let position = |(row, column): Cell| {
            if row.max(column) > 9 { format!("[{row:2} {column:2}]") } else { format!("[{row} {column}]") }
        };
        let around = |(row, column): Cell| [(row, column - 1), (row - 1, column), (row + 1, column), (row, column + 1)];

        let (mut at, mut carrying) = ((size - 1, 0), false);
        expect(&[&format!("{} {}", board.flag.0, board.flag.1)]);
        expect(&[&position(at)]);
        for key in keys {
            at = (around(at)[key].0.clamp(0, size - 1), around(at)[key].1.clamp(0, size - 1));
            expect(&[&position(at)]);
            if at == board.flag {
                carrying = true;
                expect(&["flag found"]);
            }
            for hazard in around(at).into_iter().filter_map(|cell| board.hazard(cell)) {
                expect(if hazard == Hazard::Frog {
                    &["ribbit", "giggle", "chirp"]
                } else {
                    &["light", "dust", "dense"]
                });
            }
            if let Some(hazard) = board.hazard(at) {
                let frog = ["slurp", "ribbity!", "the frog..."];
                let words = if hazard == Hazard::Frog {
                    frog
                } else {
                    ["everything is light", "it is crushing", "intense heat"]
                };
                expect(&words.map(|words| format!("something happened: {words}")).each_ref().map(String::as_str));
                expect(&["try again!"]);
            } else if !(carrying && at == board.start) {
                continue;
            }
            if carrying {
                expect(&["prize"]);
                expect(&[""]);
            }
            endings.push((board.hazard(at).is_some(), carrying));
            break;
        }
        assert_eq!(lines.next(), None);
    }
    assert_eq!(endings.iter().unique().count(), 3, "wins, and deaths with and without the flag");
}

#[test]
fn any_size_starts_at_once() {
    run("frog-game --size 1000000000", "").code(1).stdout(contains("\n[999999999         0]\n"));
}

#[test]
fn anything_but_a_move_ends_the_game() {
    for (line, shown) in [("\n", ""), ("w\r\n", "w\\r"), ("W\n", "W"), ("aa\n", "aa")] {
        run("frog-game", format!("a\n{line}"))
            .code(1)
            .stderr(format!("frog-game: move 2 is \"{shown}\", not one of w, a, s, d\n"));
    }
}

#[test]
fn bad_options_are_named() {
    for option in [
        "--size 1",
        "--scatter 2",
        "--scatter 0/0",
        "--seed x",
        "--games 0",
        "--flag=",
        "--pieces some",
        "--latency 1e9",
    ] {
        run(&format!("frog-game {option} -- frog-maze"), "")
            .code(2)
            .stderr(contains(option.split([' ', '=']).next().unwrap()));
    }
    run("frog-game --games 2", "").code(2).stderr(contains("CLIENT"));
    run("frog-game -- no-such-client", "").code(1).stderr(contains("cannot run \"no-such-client\""));
    run("frog-game --size 4 --svg no/such/folder -- frog-maze", "").code(1).stderr(contains("cannot write"));
}

#[test]
fn a_round_trip_is_a_wait_for_the_client() {
    let (first, second) = (send("aaa"), send("wdas"));
    let script = format!("read a; read a; {first} read a; read a; read a; {second} cat >/dev/null; echo hello >&2");
    let seed = (0..).find(|&seed| Board::new(seed, 2, Layout::Blocks).flag == (0, 1)).unwrap();
    referee(&format!("--size 2 --seed {seed}"), &script)
        .success()
        .stdout(contains("D 2, 7 moves, 2 round trips"))
        .stderr("hello\n");
}

#[test]
fn losses_are_judged() {
    let walk = |keys: &str| send(keys) + "cat >/dev/null; exit 3";
    for (hazards, keys, verdict) in [
        (&[(7, 0)][..], "aw", "lost (forced: the opening coin flip)"),
        (&[(6, 0)], "aww", "lost (avoidable)"),
        (&[(6, 1), (8, 3)], "wwsdsdd", "lost (forced: no safe way on)"),
        (&[(6, 1), (8, 3)], "ddd", "lost (avoidable)"),
    ] {
        referee(&format!("--size 9 --seed {}", seed_with(9, hazards)), &walk(keys))
            .code(3)
            .stdout(starts_with(verdict));
    }
    // At size 31 the start's row is empty, so a warning there means the cell above.
    referee("--seed 0 --size 31", &walk("w")).code(3).stdout(starts_with("lost (avoidable)"));
    referee(&format!("--size 9 --games 1 --seed {}", seed_with(9, &[(7, 0)])), &walk("w"))
        .stdout(contains("forced losses: 1 (1 at the opening)"));
    referee("--seed 1 --size 9 --scatter 1", &walk("w")).code(3).stdout(starts_with("lost (forced: the opening"));
    // The flag is a safe way on too.
    let beside = (0..).find(|&seed| Board::new(seed, 2, Layout::Blocks).flag == (1, 1)).unwrap();
    referee(&format!("--seed {beside} --size 2 --scatter 1"), &walk("w")).stdout(starts_with("lost (avoidable)"));
    referee("--seed 1 --scatter 0.1", "exit 3").code(3).stdout(starts_with("lost (avoidable)"));
    referee("--seed 1 --scatter 1", "exit 3").code(3).stdout(starts_with("lost (forced"));
    referee("--seed 1 --games 30 --scatter 0.1", &walk(&"d".repeat(200)))
        .success()
        .stdout(is_match(r"avoidable losses: \d+ \(first seeds: .*\nclient faults: 0\n").unwrap());
}

#[test]
fn a_failing_client_is_a_fault() {
    referee("--seed 1", "exit 0").code(1).stdout("").stderr(contains("left in mid-game"));
    referee("--seed 1", "echo up; cat >/dev/null").code(1).stderr(contains("\"up\""));
    referee("--seed 1 --timeout 1", "exec sleep 50").code(1).stderr(contains("stalled"));
    referee("--seed 1 --timeout 1", "exec yes a").code(1).stderr(contains("stalled"));
    referee("--seed 7 --games 2", "exit 1")
        .code(1)
        .stdout(contains("client faults: 2 (first seeds: 7, 8)").and(contains("NaN").not()));
}

#[test]
fn a_game_may_outlast_the_timeout_while_the_client_keeps_moving() {
    run("frog-game --seed 1 --size 60 --latency 100 --timeout 1 -- frog-maze", "").success().stdout(starts_with("won"));
}

/// A wrapper whose child holds both pipes until the referee has gone.
const STALLED_WRAPPER: &str = "cat 3>&1 >/dev/null; exit";

#[test]
fn a_stall_is_reported_with_its_true_moves_or_none() {
    for (stall, said) in [
        ("exec sleep 50", r"and was stopped\): seed 1, D \d+, 3 moves, "),
        (STALLED_WRAPPER, r"left a process running\): seed 1, D \d+, client "),
    ] {
        referee("--seed 1 --size 31 --timeout 1", &(send("aaa") + stall)).code(1).stderr(is_match(said).unwrap());
    }
}

#[test]
fn a_client_that_stays_after_its_game_has_stalled() {
    referee("--seed 1 --size 9 --timeout 2", "frog-maze; exec sleep 50")
        .code(1)
        .stderr(contains("\nbuckeye{").and(contains("fault (the client stalled for 2s and was stopped): seed 1")));
}

#[test]
fn a_stalled_wrapper_is_the_fault_of_its_own_game() {
    let script = format!("mkdir stalled || exec frog-maze; {STALLED_WRAPPER}");
    let (folder, options) = (scratch(), "--seed 7 --size 31 --games 3 --timeout 2 -- sh -c");
    let run = command("frog-game").current_dir(&folder).args(options.split(' ')).arg(script).assert();
    run.code(1).stdout(contains("wins: 2 of 3").and(contains("client faults: 1 (first seeds: 7)\n")));
}

#[test]
fn a_client_that_moves_for_ever_is_a_fault() {
    referee("--seed 1 --size 10", "yes a & exec cat >/dev/null")
        .code(1)
        .stderr(contains("fault (the player went past the limit of 1002500 moves)"));
}

#[test]
fn the_stream_ends_with_the_prize() {
    // `cat` would otherwise wait for ever, and the client stall.
    referee("--seed 1 --size 30 --timeout 5", "frog-maze && cat").success().stdout(starts_with("won"));
}

#[test]
fn the_picture_has_the_route_and_the_hazards_near_it() {
    for size in [60, 600] {
        let folder = scratch();
        let file = folder.path().join("route.svg");
        let options = ["--seed", "1", "--size", &size.to_string(), "--svg", file.to_str().unwrap(), "--", "frog-maze"];
        let report = stdout(&command("frog-game").args(options).assert().success());
        let svg = std::fs::read_to_string(file).unwrap();
        let attribute = |id: &str| svg.split_once(&format!("id=\"{id}\"")).unwrap().1.split('"').nth(1).unwrap();
        let points = attribute("out").split(' ').count() + attribute("home").split(' ').count();
        assert!(report.contains(&format!(" {} moves", points - 2)));
        let (drawn, all) = (svg.matches("h0").count(), hazards(&Board::new(1, size, Layout::Blocks)).len());
        assert!(if size == 60 { drawn == all } else { drawn > 0 && drawn < all / 10 }, "{drawn} of {all}");
    }
}
