//! The client on text that is dressed for a terminal. Such text with pauses in it is in `frog_wire.rs`.

mod common;

use assert_cmd::assert::Assert;
use common::games::{OPENING, WALK};
use common::{run, stderr};
use fastrand::Rng;
use predicates::prelude::*;
use predicates::str::{contains, ends_with, starts_with};

const SUMMARY: &str = "frog-maze: won in 6 moves and 2 round trips\n";
const CODES: [&str; 14] = [
    "\x1b[0m",
    "\x1b[1;92m",
    "\x1b[38:2::255:128:0m",
    "\x1b[2K",
    "\x1b[10;1H",
    "\x1b[?25l",
    "\x1b7",
    "\x1b(B",
    "\x1b]0;title{not_the_flag} ✓\x07",
    "\x1b]2;frogs\x1b\\",
    "\x1b]8;;file:///flag.txt\x1b\\",
    "\x1b]8;;\x07",
    "\x07",
    "\0",
];

fn win(ending: &str) -> Assert {
    run("frog-maze", format!("{OPENING}{WALK}{ending}"))
}

/// `text` with a few codes at random places.
fn dressed(rng: &mut Rng, text: &str) -> String {
    let mut pieces: Vec<String> = text.chars().map(String::from).collect();
    for _ in 0..rng.usize(1..=8) {
        pieces.insert(rng.usize(..=pieces.len()), rng.choice(CODES).unwrap().into());
    }
    pieces.concat()
}

#[test]
fn terminal_codes_after_the_last_reply_change_nothing() {
    let (won, died) = (format!("{OPENING}{WALK}"), format!("{OPENING}[0 0]\nsomething happened"));
    let mut rng = Rng::with_seed(1);
    for (game, ending, status) in [
        (&won, "own{x}\n\n", 0),
        (&won, "dust\r\nchirp\r\nWell done!\r\nYour flag: own{é✓}\r\nBye", 0),
        (&won, "Flags look like own{...}\n\n  own{x}", 0),
        (&won, "Well done!\n  FLAG-abc\n", 0),
        (&won, "own{ab", 0),
        (&won, "", 1),
        (&won, "dust\n\n", 1),
        (&won, "[0 0]\nown{x}\n", 1),
        (&won, "light\nsomething happened: slurp\ntry again!\nown{x}\n", 3),
        (&died, ": slurp\ntry again!\n\nown{x}\n", 3),
    ] {
        let plain = stderr(&run("frog-maze", format!("{game}{ending}")).code(status));
        for _ in 0..40 {
            let ending = dressed(&mut rng, ending);
            let run = run("frog-maze", format!("{game}{ending}")).append_context("ending", format!("{ending:?}"));
            run.code(status).stderr(plain.clone());
        }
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
fn a_banner_is_shown_clean_and_gives_no_cell() {
    let banner =
        "\x1b[2J\x1b[H\n\x1b[1m  Frogs\x1b[0m\x07\n\x1b[2m1 1\x1b[0m\n\x1b[2m[9 0]\x1b[0m\n\x1b[1mToken?\x1b[0m ";
    run("frog-maze", format!("{banner}{OPENING}{WALK}own{{x}}\n"))
        .success()
        .stderr(format!("  Frogs\n1 1\n[9 0]\nToken? 0 1\n{SUMMARY}own{{x}}\n"));
}

#[test]
fn a_refusal_quotes_the_codes_that_may_be_its_cause() {
    for (game, quoted) in [
        ("\x1b[32m0 1\x1b[0m\nGood luck\n[1 0]\n", r#""\u{1b}[32m0 1\u{1b}[0m""#),
        ("0 1\n\x1b[32m[1 0]\n", r#""\u{1b}[32m[1 0]""#),
        ("0 1\n[1 0]\n[1 0]\n\x1b[32mdust\0\n", r#""\u{1b}[32mdust\0""#),
        ("\x1b[1mToken? ", r#""\u{1b}[1mToken?""#),
    ] {
        run("frog-maze", game).code(1).stderr(contains(quoted));
    }
    run("frog-maze", "\x1b[31mServer full\x1b[0m\n")
        .code(1)
        .stderr(starts_with("Server full\n").and(contains("1b").not()));
}
