//! The client against games that prompt, and terminals that echo. A real terminal is in `recipes.rs`, and a stream
//! that stays open in `frog_wire.rs`.

mod common;

use assert_cmd::assert::Assert;
use common::games::{OPENING, WALK, banners_prizes_and_refusals, dressed, record};
use common::{run, stderr, stdout};
use fastrand::Rng;
use itertools::{Itertools, iproduct};
use predicates::str::{contains, ends_with};

/// `#` stands for the number of the move.
const PROMPTS: [&str; 11] = [
    "",
    "> ",
    ">",
    ">>> ",
    "Your move [wasd]: ",
    "direction? ",
    "Flight? ",
    "Move #: ",
    "[# moves] $\t",
    "Où? → ",
    "\n> ",
];

#[derive(Clone, Copy, Debug)]
enum Echo {
    Off,
    /// The game echoes each move as it reads it.
    Readline,
    /// A terminal echoes each key and each newline whenever it likes, before the game reads them.
    Racing,
}

#[derive(Clone, Copy, Debug)]
struct Server {
    prompt: &'static str,
    echo: Echo,
    colours: bool,
    line_end: &'static str,
}

impl Server {
    fn all() -> impl Iterator<Item = Self> {
        iproduct!(PROMPTS, [Echo::Off, Echo::Readline, Echo::Racing], [false, true], ["\n", "\r\n"])
            .map(|(prompt, echo, colours, line_end)| Self { prompt, echo, colours, line_end })
    }

    /// What the client hears of the plain `game` when it makes `moves`. The server prompts before it reads each one,
    /// and once more after `ending` if it `plays_on`.
    fn tell(self, rng: &mut Rng, game: &str, moves: &str, ending: &str, plays_on: bool) -> String {
        let dress = |rng: &mut Rng, text: &str| if self.colours { dressed(rng, text) } else { text.into() };
        let prompt = |moves_read: usize| self.prompt.replace('#', &(moves_read + 1).to_string());
        let (mut lines, mut moves_read, mut echoed) = (game.lines(), 0, 0);
        let opening = lines.by_ref().take_while_inclusive(|line| !line.starts_with('['));
        let mut heard = opening.map(|line| dress(rng, line) + "\n").join("");
        // A move is two bytes. The echo covers those that were read, and may run ahead of them, but not past the first
        // batch before that is answered.
        let mut echo = |rng: &mut Rng, moves_read: usize| {
            let sent = if moves_read < 2 { moves.len().min(4) } else { moves.len() };
            let end = match self.echo {
                Echo::Off => 0,
                Echo::Readline => 2 * moves_read,
                Echo::Racing => (2 * moves_read + rng.usize(..=4)).clamp(echoed, sent),
            };
            &moves[std::mem::replace(&mut echoed, end)..end]
        };
        for line in lines {
            if line.starts_with('[') {
                heard += echo(rng, moves_read);
                heard += &dress(rng, &prompt(moves_read));
                moves_read += 1;
            }
            heard += echo(rng, moves_read);
            heard += &dress(rng, line);
            heard += echo(rng, moves_read);
            heard += "\n";
        }
        heard += &dress(rng, ending);
        if plays_on {
            heard += &dress(rng, &prompt(moves_read));
        }
        heard.replace('\n', self.line_end)
    }
}

/// Expects the moves, the status and all the words of the plain game from every server.
fn ends_as_the_plain_game(rng: &mut Rng, game: &str, ending: &str, status: i32) {
    let plain = run("frog-maze", format!("{game}{ending}")).code(status);
    let answered = game.lines().filter(|line| line.starts_with('[')).count() - 1;
    let moves = &stdout(&plain)[..2 * answered];
    // After an unfinished line, a prompt would be part of that line.
    let may_play_on: &[bool] = if ending.is_empty() || ending.ends_with('\n') { &[false, true] } else { &[false] };
    for (server, &plays_on) in iproduct!(Server::all(), may_play_on) {
        let heard = server.tell(rng, game, moves, ending, plays_on);
        let run = run("frog-maze", &heard).append_context("game", format!("{server:?} {heard:?}"));
        run.code(status).stdout(stdout(&plain)).stderr(stderr(&plain));
    }
}

#[test]
fn no_prompt_echo_colour_or_line_end_changes_an_ending() {
    let (won, mut rng) = (format!("{OPENING}{WALK}"), Rng::with_seed(1));
    for (ending, status) in [
        ("", 1),
        ("dust\n\n", 1),
        ("[0 0]\nown{x}\n", 1),
        ("something happened: slurp\ntry again!\nown{x}\n", 3),
        ("own{a>b:c?}\n\n", 0),
        ("sesame\n", 0),
        ("12345\n", 0),
        ("Yours:\n>123\n", 0),
        (">\n12>\nsad>\n>>>\ndirection?\nMove 7:\n>\n", 0),
    ] {
        ends_as_the_plain_game(&mut rng, &won, ending, status);
    }
    ends_as_the_plain_game(&mut rng, &format!("{OPENING}[0 0]\n"), "something happened: slurp\ntry again!\n", 3);
    ends_as_the_plain_game(&mut rng, &format!("{OPENING}[0 0]\n"), "[9 9]\n", 1);
}

#[test]
fn no_prompt_changes_a_banner_the_choice_of_a_flag_or_a_refusal() {
    let mut rng = Rng::with_seed(3);
    for (game, ending, status) in banners_prizes_and_refusals() {
        ends_as_the_plain_game(&mut rng, &game, ending, status);
    }
}

#[test]
fn the_flags_place_may_follow_any_prompt() {
    let after = |prompt: &[u8], pair: &str| {
        run("frog-maze", [prompt, format!("{}{WALK}flag{{x}}\n", OPENING.replace("0 1", pair)).as_bytes()].concat())
    };
    for prompt in [&b"Solution?"[..], b"Round 5 5 ", b"7\t", b"\xff>", b"1e", b"v2.", b"-+", &b"1 x".repeat(1300)] {
        after(prompt, "0  1 \r").success().stderr(ends_with("\nflag{x}\n"));
    }
    for pair in ["-1 1", "2 1", "100000000000000000000000000 1"] {
        after(b"Round 1 1\nSolution?", pair).code(1).stderr(contains("expected a flag on the board of size 2"));
    }
    after(b"Solution?", "0 1\nTicket 7 100000000000000000000000000").success().stderr(ends_with("\nflag{x}\n"));
}

#[test]
fn a_game_of_one_move_is_enough_to_know_the_prompt() {
    let mut rng = Rng::with_seed(2);
    for (ending, status) in [("", 1), ("sesame\n", 0)] {
        ends_as_the_plain_game(&mut rng, "2 0\n[2 0]\n[2 0]\n", ending, status);
    }
}

#[test]
fn no_prompt_echo_colour_or_line_end_hides_a_warning() {
    for seed in [1, 2] {
        let (replies, _) = record(&format!("--seed {seed} --size 30"));
        let (game, prize) = replies.split_at(replies.find("buckeye").unwrap());
        ends_as_the_plain_game(&mut Rng::with_seed(seed), game, prize, 0);
    }
}

/// A maze of size 2, up to its prize. All replies are `usual` but the `nth`, which is `odd`. `@` is the position.
fn game(usual: &str, nth: usize, odd: &str) -> String {
    let positions = ["[1 0]", "[1 0]", "[0 0]", "[0 1]", "[0 0]", "[1 0]"];
    let reply = |i: usize| if i == nth { odd } else { usual }.replace('@', positions[i]);
    format!("0 1\n[1 0]\n{}\n", (0..positions.len()).map(reply).join("\n"))
}

#[test]
fn the_echo_may_land_on_either_side_of_any_prompt() {
    for (nth, line) in iproduct!(0..6, ["> a\n@", "a> \n@", "> \n@", "> a@", "a> @", "a> a\n@", "> @a"]) {
        run("frog-maze", game("> @", nth, line) + "sesame\n> ").success().stderr(ends_with("flag\nsesame\n"));
    }
}

#[test]
fn the_last_prompt_is_remembered_and_not_the_first() {
    let replies = "0 1\n[1 0]\nFirst move: [1 0]\nNext move: [1 0]\n[0 0]\n[0 1]\n[0 0]\n[1 0]\nsesame\nNext move: ";
    run("frog-maze", replies).success().stderr(ends_with("flag\nsesame\n"));
}

#[test]
fn only_the_games_own_prompt_is_cut_from_an_unfinished_prize() {
    for last in [">123", "> a", "12345", "$", "> own{x}"] {
        let prize = format!("Yours:\n{last}");
        let plain = run("frog-maze", format!("{OPENING}{WALK}{prize}"));
        run("frog-maze", game("> @", 0, "> @") + &prize).success().stderr(stderr(&plain));
    }
    run("frog-maze", format!("{OPENING}{WALK}Yours:\n>")).success().stderr(ends_with("\nYours: >\n"));
}

fn refuses_the_line(run: Assert, line: &str) {
    run.code(1).stderr(ends_with(format!(", got {line:?}\n")));
}

#[test]
fn a_prompt_and_an_echo_excuse_nothing_else() {
    let lines = ["hiss!", "Danger: w", "> dust", "> sad", "> 5", "> [9 9]", "a> [9 9]", "> a[9 9]", "> [9 9]a"];
    for (line, nth, usual) in iproduct!(lines, 0..6, ["@", "a\n@", "> @", "> a\n@"]) {
        refuses_the_line(run("frog-maze", game(usual, nth, &format!("{line}\n{usual}"))), line);
    }
}

#[test]
fn a_prompt_excuses_no_word_and_no_other_position() {
    for line in ["hiss [0 0]", "dust[0 0]", "Move 2 [0 0]", "é [0 0]", "> [0 1]", "> [0 0] >", "> dust", ">"] {
        let refusal = format!("frog-maze: expected position [0 0], got {line:?}\n");
        run("frog-maze", format!("{OPENING}{line}\n{WALK}own{{x}}\n")).code(1).stderr(refusal);
    }
}

#[test]
fn the_manuals_refused_prompts_are_refused() {
    for prompt in ["move ", "ribbit> ", "Move slightly? "] {
        refuses_the_line(run("frog-maze", game("@", 0, &format!("{prompt}@"))), &format!("{prompt}[1 0]"));
    }
    refuses_the_line(run("frog-maze", game("Next move: a\n@", 0, "First move: a\n@")), "Next move: a");
}

#[test]
fn only_the_first_prompt_is_known_without_a_position() {
    for (nth, line) in iproduct!(1..6, ["Danger: a", "alert!", "!!!"]) {
        refuses_the_line(run("frog-maze", game("> @", nth, &format!("{line}\n> @"))), line);
    }
}

#[test]
fn text_that_holds_a_warning_is_no_prompt() {
    let words = ["ribbit", "giggle", "chirp", "light", "dust", "dense"];
    for (word, form) in
        iproduct!(words, ["# > [1 0]", "#... [1 0]", "> #! [1 0]", "a#> [1 0]", "#Move: [1 0]", "#> a", "a#>"])
    {
        let line = form.replace('#', word);
        for nth in [0, 1] {
            refuses_the_line(run("frog-maze", game("> @", nth, &line)), &line);
        }
    }
}

#[test]
fn a_complaint_that_passes_for_the_first_prompt_is_quoted() {
    for line in ["Invalid move: a", "a wall blocks your way.", "access denied.", "???"] {
        for (rest, got) in [
            (format!("{line}\n[9 9]\n"), r#""[9 9]""#),
            (format!("a\n\ndust\n\x1b[31m{line}\r\n"), "the end of the stream"),
            ("aborting.\n".into(), "the end of the stream"),
            ("dust\n".repeat(5), "a fifth warning"),
            (format!("{line}\n").repeat(10_000), "10000 other lines"),
            ("Bye\n".into(), r#""Bye""#),
            ("Again? ".into(), r#""Again?" and the end of the stream"#),
            (String::new(), "the end of the stream"),
        ] {
            let refusal = format!("frog-maze: expected position [1 0] after {line:?}, got {got}\n");
            run("frog-maze", format!("0 1\n[1 0]\n{line}\n{rest}")).code(1).stdout("a\na\n").stderr(refusal);
        }
    }
}

#[test]
fn a_reply_may_hold_several_prompts() {
    let (plain, mut rng) = (run("frog-maze", format!("{OPENING}{WALK}own{{x}}\n")).success(), Rng::with_seed(4));
    for (server, first, usual) in [
        ("Node's readline, answering a moment later", "> a\n> a\n> @", "@"),
        ("a thread that prompts on a line of its own", ">\n>\n@", ">\n@"),
        ("a rule after the start, on a terminal", "-----\n> a\n@", "> a\n@"),
        ("a rule on both sides of each reply", "---\n@\n---", "---\n@\n---"),
    ] {
        let heard = game(usual, 0, first) + "own{x}\n";
        for heard in [dressed(&mut rng, &heard).replace('\n', "\r\n"), heard] {
            let run = run("frog-maze", heard).append_context("game", server);
            run.success().stdout(stdout(&plain)).stderr(ends_with("\nown{x}\n"));
        }
    }
}

#[test]
fn the_prompt_of_an_earlier_reply_is_not_quoted() {
    let refusal = "frog-maze: expected position [1 0], got the end of the stream\n";
    run("frog-maze", "0 1\n[1 0]\n> a\n[1 0]\n").code(1).stderr(refusal);
}
