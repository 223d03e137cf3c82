//! The rules: one game, move by move.

use crate::board::{Board, Cell, Draw, Hazard, draw};
use crate::wire::Wire;
use std::io::{self, Read, Write};

#[derive(PartialEq)]
pub enum Ending {
    Won,
    Died,
    /// The player closed the connection.
    Left,
    /// The player broke the protocol, in the way described.
    Foul(String),
}

pub struct Record {
    pub ending: Ending,
    /// The start, then the cell after each move.
    pub route: Vec<Cell>,
    pub round_trips: u64,
}

impl Record {
    pub fn moves(&self) -> u64 {
        self.route.len() as u64 - 1
    }
}

pub fn play(board: &Board, flag_text: &str, mut wire: Wire<impl Read, impl Write>) -> Record {
    let mut route = vec![board.start];
    let ending = answer_moves(board, flag_text, &mut wire, &mut route).unwrap_or(Ending::Left);
    // The ending stands even if the player is no longer there to hear it.
    let _ = wire.flush();
    Record { ending, route, round_trips: wire.round_trips }
}

fn answer_moves(
    board: &Board,
    flag_text: &str,
    wire: &mut Wire<impl Read, impl Write>,
    route: &mut Vec<Cell>,
) -> io::Result<Ending> {
    let (mut at, mut carrying) = (board.start, false);
    wire.say(format_args!("{} {}", board.flag.0, board.flag.1))?;
    wire.say(position(at))?;
    while let Some(line) = wire.hear()? {
        let next = match &line[..] {
            b"w" => (at.0 - 1, at.1),
            b"a" => (at.0, at.1 - 1),
            b"s" => (at.0 + 1, at.1),
            b"d" => (at.0, at.1 + 1),
            _ => {
                return Ok(Ending::Foul(format!(
                    "move {} is \"{}\", not one of w, a, s, d",
                    route.len(),
                    line.escape_ascii()
                )));
            }
        };
        at = if board.contains(next) { next } else { at };
        route.push(at);
        let any = |words: [&'static str; 3], nth: usize| {
            words[draw(board.seed, Draw::Word, (route.len() as i64, nth as i64), 3) as usize]
        };

        wire.say(position(at))?;
        if at == board.flag {
            carrying = true;
            wire.say("flag found")?;
        }
        for (nth, hazard) in board.warnings(at).enumerate() {
            wire.say(any(warning_words(hazard), nth))?;
        }
        let hazard = board.hazard(at);
        if let Some(hazard) = hazard {
            wire.say(format_args!("something happened: {}\ntry again!", any(last_words(hazard), 4)))?;
        }
        if hazard.is_some() || carrying && at == board.start {
            if carrying {
                wire.say(format_args!("{flag_text}\n"))?;
            }
            return Ok(if hazard.is_some() { Ending::Died } else { Ending::Won });
        }
    }
    Ok(Ending::Left)
}

/// Both numbers are right-aligned to the wider one.
fn position((row, column): Cell) -> String {
    let width = row.max(column).max(1).ilog10() as usize + 1;
    format!("[{row:width$} {column:width$}]")
}

fn warning_words(hazard: Hazard) -> [&'static str; 3] {
    match hazard {
        Hazard::Frog => ["ribbit", "giggle", "chirp"],
        Hazard::Nebula => ["light", "dust", "dense"],
    }
}

fn last_words(hazard: Hazard) -> [&'static str; 3] {
    match hazard {
        Hazard::Frog => ["slurp", "ribbity!", "the frog..."],
        Hazard::Nebula => ["everything is light", "it is crushing", "intense heat"],
    }
}
