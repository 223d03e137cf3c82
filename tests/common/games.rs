//! What mazes say to the client.

use super::{command, scratch};
use fastrand::Rng;
use std::fs;

/// A maze of size 2, up to the walk that wins it.
pub const OPENING: &str = "0 1\n[1 0]\n[1 0]\n[1 0]\n";
/// The replies to that walk. The prize comes next.
pub const WALK: &str = "[0 0]\n[0 1]\nflag found\n[0 0]\n[1 0]\n";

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

/// Small games that no dressing may change: each up to its last reply, what follows that, and the client's status.
pub fn banners_prizes_and_refusals() -> [(String, &'static str, i32); 11] {
    let won = || format!("{OPENING}{WALK}");
    [
        (format!("  Frogs\n\n7 7\nToken?\r\n{}", won()), "own{x}\n", 0),
        (format!("Token? {}", won()), "own{x}\n", 0),
        (won(), "dust\r\nchirp\r\nWell done!\r\nYour flag: own{é✓}\r\nBye", 0),
        (won(), "Flags look like own{...}\n\n  own{x}", 0),
        (won(), "own{example}\nYour flag: own{real}\n", 0),
        (won(), "Well done!\n  FLAG-abc\n", 0),
        (won(), "own{ab", 1),
        (won(), "own{ab\n", 0),
        (won(), "light\nsomething happened: slurp\ntry again!\nown{x}\n", 3),
        (OPENING.into(), "hiss\n", 1),
        (OPENING.into(), "[0 ", 1),
    ]
}

/// The game's replies and the client's moves.
pub fn record(options: &str) -> (String, String) {
    let folder = scratch();
    let client = ["--timeout=10", "--", "sh", "-c", "tee replies | frog-maze | tee moves"];
    command("frog-game").current_dir(&folder).args(options.split(' ')).args(client).assert().success();
    ["replies", "moves"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap()).into()
}

/// `text` with a code in about one place of ten.
pub fn dressed(rng: &mut Rng, text: &str) -> String {
    let mut pieces: Vec<String> = text.chars().map(String::from).collect();
    for _ in 0..rng.usize(1..=1 + pieces.len() / 5) {
        pieces.insert(rng.usize(..=pieces.len()), rng.choice(CODES).unwrap().into());
    }
    pieces.concat()
}
