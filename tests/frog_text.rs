//! The client on what a game says: its banners, prizes and deaths, plain or dressed for a terminal.
//! Prompts are in `frog_prompt.rs`, and text with pauses in it is in `frog_wire.rs`.

mod common;

use assert_cmd::assert::Assert;
use common::games::{OPENING, WALK, banners_prizes_and_refusals, dressed, record};
use common::{run, stderr, stdout};
use fastrand::Rng;
use itertools::Itertools;
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};

const SUMMARY: &str = "frog-maze: won in 6 moves and 2 round trips\n";
const NO_FLAG: &str = "frog-maze: nothing in the prize looks like a flag";

fn win(ending: &str) -> Assert {
    run("frog-maze", format!("{OPENING}{WALK}{ending}"))
}

#[test]
fn terminal_codes_anywhere_change_nothing() {
    let (won, died) = (format!("{OPENING}{WALK}"), format!("{OPENING}[0 0]\nsomething happened"));
    let (recorded, _) = record("--seed 1 --size 30");
    let (shared, mut rng) = (banners_prizes_and_refusals(), Rng::with_seed(1));
    let shared = shared.iter().map(|(game, ending, status)| (game.as_str(), *ending, *status));
    for (game, ending, status) in shared.chain([
        (&*recorded, "", 0),
        (&won, "own{x}\n\n", 0),
        (&won, "", 1),
        (&won, "dust\n\n", 1),
        (&won, "[0 0]\nown{x}\n", 1),
        (&died, ": slurp\ntry again!\n\nown{x}\n", 3),
        (OPENING, "[9 9]\n", 1),
        ("Server full\n[1 0]\n", "", 1),
        ("0 2\n[1 0]\n", "", 1),
        ("Token? ", "", 1),
    ]) {
        let plain = run("frog-maze", format!("{game}{ending}")).code(status);
        for _ in 0..40 {
            let text = dressed(&mut rng, &format!("{game}{ending}"));
            let run = run("frog-maze", &text).append_context("game", format!("{text:?}"));
            run.code(status).stdout(stdout(&plain)).stderr(stderr(&plain));
        }
    }
}

#[test]
fn every_death_is_status_3() {
    for last_words in ["slurp", "ribbity!", "the frog...", "everything is light", "it is crushing", "intense heat"] {
        let replies = format!("{OPENING}[0 0]\nsomething happened: {last_words}\ntry again!\n");
        run("frog-maze", replies).code(3).stderr(contains(format!("{last_words}); a new connection")));
    }
}

#[test]
fn a_placeholder_is_no_flag() {
    for inside in ["...", "…", "***", "?", " . . . ", ""] {
        for flag in ["own{flag}", "Your prize: own{:-)}", "Not own{...} but own{...x}"] {
            let said = format!("{SUMMARY}own{{{inside}}}\nBye\n{flag}\n");
            win(&format!("\x1b[2mown{{{inside}}}\x1b[0m\n{flag}\nBye\n")).success().stderr(said);
        }
    }
    win("own{***}\n").success().stderr(format!("{SUMMARY}{NO_FLAG}\nown{{***}}\n"));
}

#[test]
fn a_choice_between_flags_gets_one_note() {
    let note = "frog-maze: 2 lines of the prize look like a flag; the barest comes last";
    let said = format!("{SUMMARY}{note}\nYour flag: own{{real}}\nown{{...}}\nown{{example}}\n");
    win("own{example}\nYour flag: own{real}\nown{...}\n").success().stderr(said);
}

#[test]
fn the_last_line_joins_a_prize_with_no_flag() {
    for (lines, joined) in [
        (&["Prize: flag-abc-123", "Bye"][..], "Prize: flag-abc-123 Bye"),
        (&["Well done!", "  sesame", "own{...}"], "Well done! sesame own{...}"),
    ] {
        let said = format!("{SUMMARY}{NO_FLAG}, so a last line joins all of it\n{}\n{joined}\n", lines.join("\n"));
        win(&lines.iter().map(|line| format!("{line}\r\n\n")).join("")).success().stderr(said);
    }
}

#[test]
fn half_a_flag_is_no_win() {
    let mut rng = Rng::with_seed(2);
    for prize in ["own{ab", "own{", "own{..", "Well done!\nYour flag: own{ab", "Like own{...}\nown{ab", "own{} own{ab"]
    {
        let said = format!("frog-maze: expected the rest of the flag after {prize:?}, got the end of the stream\n");
        for told in [prize.into(), format!("dust\n{prize}\r"), dressed(&mut rng, prize) + "\x1b[0"] {
            win(&told).code(1).stderr(said.clone());
        }
    }
    win(&format!("own{{{}}}\n", "x".repeat(70_000))).code(1).stderr(contains("65536 bytes").and(contains("the rest")));
    win("something happened: slurp\nown{ab").code(3);
}

#[test]
fn an_open_brace_is_a_win_unless_it_ends_a_prize_with_no_flag() {
    for (prize, last_line) in [
        ("own{ab\n", "own{ab"),
        ("own{ab\r\n\x1b[0m ", "own{ab"),
        ("own{ab\ncd}", "own{ab cd}"),
        ("own{ab\nAgain? ", "own{ab Again?"),
        ("own{x}\nNext is own{", "own{x}"),
        ("own{x} own{", "own{x} own{"),
        ("own{...}", "own{...}"),
        ("sesame", "sesame"),
        ("sesame :-{", "sesame :-{"),
    ] {
        win(prize).success().stderr(ends_with(format!("\n{last_line}\n")));
    }
}

#[test]
fn unseen_characters_are_no_part_of_a_flag() {
    for flag in ["own{x}", "FLAG-abc"] {
        for (before, after) in [("\t", "\n"), ("\u{feff}", "\r\n"), ("dust\n\r", "\n\r"), ("\x0c", "\0\0\0")] {
            win(&format!("{before}{flag}{after}")).success().stderr(ends_with(format!("\n{flag}\n")));
        }
    }
}

#[test]
fn unseen_characters_still_part_words() {
    for gap in ['\t', '\r', '\x0c', '\u{9b}', '\u{feff}'] {
        win(&format!("is{gap}own{{x}}\n")).success().stderr(format!("{SUMMARY}is own{{x}}\n"));
    }
}

#[test]
fn an_unfinished_code_ends_with_its_line() {
    for code in ["\x1b", "\x1b[1;", "\x1b]0;title", "\x1bP"] {
        win(&format!("Well done!{code}\nown{{x}}\n")).success().stderr(format!("{SUMMARY}Well done!\nown{{x}}\n"));
    }
}

#[test]
fn no_control_character_reaches_the_terminal() {
    let lines: String =
        ('\0'..='\u{9f}').filter(|&c| c.is_control() && c != '\n').map(|c| format!("<{c}>\n")).collect();
    let in_one_line = lines.replace('\n', "");
    for (game, status) in [
        (format!("{lines}{OPENING}{WALK}{lines}"), 0),
        (format!("{OPENING}{in_one_line}\n"), 1),
        (format!("{OPENING}[0 0]\nsomething happened: {in_one_line}\n{lines}"), 3),
    ] {
        let said = stderr(&run("frog-maze", game).code(status));
        assert!(said.contains('<') && !said.contains(|c: char| c.is_control() && c != '\n'), "{said:?}");
    }
}

#[test]
fn a_banner_is_shown_clean() {
    let banner = "\x1b[2J\x1b[H\n\x1b[1m  Frogs\x1b[0m\x07\n\x1b[2m1 1\x1b[0m\n";
    run("frog-maze", format!("{banner}{OPENING}{WALK}own{{x}}\n"))
        .success()
        .stderr(format!("  Frogs\n1 1\n{SUMMARY}own{{x}}\n"));
    run("frog-maze", format!("\x1b[1mToken?\x1b[0m {OPENING}{WALK}own{{x}}\n"))
        .success()
        .stderr(format!("Token? 0 1\n{SUMMARY}own{{x}}\n"));
    run("frog-maze", "\x1b[31mServer full\x1b[0m\n")
        .code(1)
        .stderr(starts_with("Server full\n").and(contains("1b").not()));
}

#[test]
fn a_refusal_quotes_the_clean_line() {
    for (game, got) in [
        ("\x1b[32m0 2\x1b[0m\n[1 0]\n", r#""0 2""#),
        ("0 1\n\x1b[32m[1 1]\n", r#""[1 1]""#),
        ("0 1\n[1 0]\n[1 0]\n\x1b[32mhiss\0\n", r#""hiss""#),
        ("\x1b[1mToken? ", r#""Token?" and the end of the stream"#),
    ] {
        run("frog-maze", game).code(1).stderr(ends_with(format!(", got {got}\n")));
    }
}
