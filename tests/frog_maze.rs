//! The client as a process, in whole games against `frog-game`.

mod common;

use common::games::record;
use common::{command, has, run, stderr, stdout};
use itertools::Itertools;
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};

const FLAG: &str = "buckeye{there_and_back_again}";

/// The number after `name` in the report of many games.
fn figure(report: &str, name: &str) -> f64 {
    report.split_once(&format!("{name}: ")).unwrap().1.split_whitespace().next().unwrap().parse().unwrap()
}

#[test]
fn a_win_ends_with_a_summary_and_the_flag_alone() {
    let run = run("frog-game --seed 1 --flag flag{é_x} -- frog-maze", "").success().stdout(ends_with("status: 0\n"));
    let (moves, round_trips) = stdout(&run).split(", ").skip(2).take(2).map(String::from).collect_tuple().unwrap();
    run.stderr(format!("frog-maze: won in {moves} and {round_trips}\nflag{{é_x}}\n"));
}

#[test]
fn the_counts_hold_on_the_real_board() {
    let report = stdout(&run("frog-game --seed 0 --games 24 -- frog-maze", "").success());
    assert!(figure(&report, "round trips per D") <= 0.53 && figure(&report, "moves per D") <= 8.5, "{report}");
    assert_eq!(figure(&report, "avoidable losses"), 0.0);
}

#[test]
fn no_loss_is_avoidable_at_any_small_size() {
    for size in 2..=15 {
        run(&format!("frog-game --seed 0 --games 60 --size {size} -- frog-maze"), "")
            .success()
            .stdout(contains("avoidable losses: 0\n").and(contains("wins: 0 ").not()));
    }
}

#[test]
fn scattered_boards_are_mostly_won() {
    for (density, least) in [("1/9", 0.8), ("0.03", 0.93)] {
        let report = stdout(
            &run(&format!("frog-game --seed 0 --games 200 --size 100 --scatter {density} -- frog-maze"), "").success(),
        );
        assert!(figure(&report, "wins") >= least * 200.0 && figure(&report, "avoidable losses") == 0.0, "{report}");
    }
}

#[test]
fn a_walk_home_longer_than_the_pipes_does_not_deadlock() {
    // The walk's moves alone must overfill both the pipe and the game's own buffer, of 64 KiB each.
    run("frog-game --seed 1 --size 60001 --timeout 20 -- frog-maze", "").success();
}

#[test]
fn the_moves_do_not_depend_on_the_pieces() {
    let games =
        ["whole", "line", "byte", "random"].map(|pieces| record(&format!("--seed 1 --size 30 --pieces {pieces}")));
    assert!(games.iter().all_equal());
}

#[test]
fn the_moves_do_not_depend_on_the_dialect() {
    let (replies, moves) = record("--seed 1 --size 150");
    let (flag, start, rest) = replies.splitn(3, '\n').collect_tuple().unwrap();
    let (middle, end) = rest.split_at(rest.find("buckeye").unwrap());
    let dialects = [
        replies.clone(),
        replies.replace('\n', "\r\n"),
        replies.replace("flag found\n", ""),
        format!("== proof-of-work: disabled ==\n\n7 7\n[frog]\nsomething happened\n{replies}"),
        format!("{flag}\n{start}\nribbit\ndust\n{rest}"),
        format!("{flag}\n{start}\n{}{end}", middle.replace('[', "w\r\nd\r\n[")),
        format!("{flag}\n{start}\n{}{end}", middle.replace('\n', "s\r\n\r\n")),
        format!("{flag}\n{start}\n{}{end}", middle.lines().map(|line| format!("d{line}\r\n\r\n")).join("")),
        format!("{flag}\n{start}\n{}{end}", middle.lines().map(|line| format!("a{line}w\r\n\r\n")).join("")),
    ];
    for dialect in dialects {
        run("frog-maze", dialect).success().stdout(moves.clone()).stderr(ends_with(format!("\n{FLAG}\n")));
    }
}

#[test]
fn the_moves_do_not_depend_on_the_order_of_warnings() {
    for options in ["--seed 1 --size 150", "--seed 2 --size 60 --scatter 1/9"] {
        let (replies, moves) = record(options);
        let is_warning = |line: &&str| ["ribbit", "giggle", "chirp", "light", "dust", "dense"].contains(line);
        let runs = replies.lines().collect_vec();
        let reversed = runs.chunk_by(|a, b| is_warning(a) && is_warning(b)).flat_map(|run| run.iter().rev()).join("\n");
        assert_ne!(reversed.trim_end(), replies.trim_end());
        run("frog-maze", reversed).success().stdout(moves);
    }
}

#[test]
fn a_cell_that_changes_its_warnings_is_a_broken_game() {
    let (replies, _) = record("--seed 1 --size 31");
    let (opening, rest) = replies.split_at(replies.match_indices('[').nth(3).unwrap().0);
    run("frog-maze", format!("{opening}dust\n{rest}"))
        .code(1)
        .stderr(contains("warnings that fit the earlier ones, got 1 at [30 0]"));
}

#[test]
fn a_death_on_a_guess_says_that_no_safe_move_was_left() {
    run("frog-game --seed 11 --size 12 -- frog-maze", "")
        .code(3)
        .stderr(contains("on a guess, with no safe move left"));
}

#[test]
fn a_walled_off_flag_is_status_3() {
    run("frog-game --seed 1 --size 9 --scatter 1 -- frog-maze", "")
        .code(3)
        .stdout(ends_with("status: 3\n"))
        .stderr(contains("walled off"));
}

#[test]
fn the_timeout_is_for_one_reply_and_must_be_positive() {
    run("frog-game --seed 1 --size 48 --latency 40 -- frog-maze --timeout 1.5", "").success();
    for value in ["", "0", "-1", "soon", "nan", "1e400"] {
        run(&format!("frog-maze --timeout={value}"), "").code(2).stderr(contains("--timeout needs"));
    }
    run("frog-maze --timeout", "").code(2).stderr(contains("a value is required for '--timeout"));
}

#[test]
fn an_option_may_be_repeated_and_the_last_value_holds() {
    run("frog-game --seed 1 --size 9 -- frog-maze --timeout 1e-9 --trace --timeout 1e9 --trace", "").success();
}

#[test]
fn the_trace_draws_each_round_trip() {
    let trace = stderr(&run("frog-game --seed 1 --size 90 -- frog-maze --trace", "").success());
    let frames = trace.split("round trip ").skip(1).map(|frame| frame.lines().take(21).collect_vec()).collect_vec();
    assert!(trace.contains(&format!("and {} round trips", frames.len() + 1)));
    assert_eq!(frames[0][0], "1: at [89 0], moving on local deductions");
    assert!(frames[0][11].starts_with("# # # # # # # # # # @ "));
    assert!(frames.iter().all(|frame| frame[1..].iter().all(|row| row.len() == 39) && frame[11].find('@') == Some(20)));
    let last = frames.last().unwrap();
    assert!(last[0].ends_with("the block rule") && "?.01XF".chars().all(|symbol| last[1..].concat().contains(symbol)));
}

#[test]
fn a_terminal_gets_a_progress_line() {
    if has("socat") {
        let client = "EXEC:frog-game --seed 1 -- frog-maze,pty,stderr";
        let shown = stdout(&command("socat").args(["-u", client, "STDOUT"]).assert().success());
        let progress = "\r\x1b[Kfrog-maze: round trip 1, 3006 cells from the flag";
        assert!(shown.starts_with(progress) && shown.contains("\r\x1b[Kfrog-maze: won"), "{shown:?}");
    }
}

#[test]
fn socat_joins_two_programs_and_gives_the_clients_status() {
    if has("socat") {
        let play =
            |game: &str| command("socat").args([&format!("EXEC:frog-game {game}"), "EXEC:frog-maze,nofork"]).assert();
        for game in ["--seed 1", "--seed 1 --size 300,pty"] {
            play(game).success().stderr(starts_with("frog-maze: won").and(ends_with(format!("\n{FLAG}\n"))));
        }
        // A terminal ends its stream with an error, which cuts nothing off.
        play("--seed 1 --size 30 --flag FLAG-abc,pty").success().stderr(contains("cut off").not());
        play("--seed 11 --size 12").code(3).stderr(contains("died"));
    }
}
