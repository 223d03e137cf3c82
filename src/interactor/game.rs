//! The rules: one game, move by move.

use crate::board::{Board, Cell, Draw, Hazard, draw, neighbours};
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
    /// Each move, as an index into `neighbours`.
    moves: Vec<u8>,
    pub round_trips: u64,
}

impl Record {
    pub fn moves(&self) -> u64 {
        self.moves.len() as u64
    }

    /// The start, then the cell after each move.
    pub fn route(&self, board: &Board) -> Vec<Cell> {
        let mut route = vec![board.start];
        for &side in &self.moves {
            route.push(step(board, route[route.len() - 1], side));
        }
        route
    }
}

/// Visiting every cell and coming back takes 2 moves a cell, and `frog-maze` takes about 4 on its worst boards.
fn move_limit(board: &Board) -> u128 {
    1_000_000 + 25 * u128::from(board.size.unsigned_abs()).pow(2)
}

/// A wall leaves the player in place.
fn step(board: &Board, at: Cell, side: u8) -> Cell {
    Some(neighbours(at)[usize::from(side)]).filter(|&next| board.contains(next)).unwrap_or(at)
}

pub fn play(board: &Board, flag_text: &str, mut wire: Wire<impl Read, impl Write>) -> Record {
    let mut moves = Vec::new();
    let ending = answer_moves(board, flag_text, &mut wire, &mut moves).unwrap_or(Ending::Left);
    // The ending stands even if the player is no longer there to hear it.
    let _ = wire.flush();
    Record { ending, moves, round_trips: wire.round_trips }
}

fn answer_moves(
    board: &Board,
    flag_text: &str,
    wire: &mut Wire<impl Read, impl Write>,
    moves: &mut Vec<u8>,
) -> io::Result<Ending> {
    let (mut at, mut carrying) = (board.start, false);
    wire.say(format_args!("{} {}", board.flag.0, board.flag.1))?;
    wire.say(position(at))?;
    while let Some(line) = wire.hear()? {
        let Some(side) = (0..4).find(|&side| line == [b"awsd"[usize::from(side)]]) else {
            let (number, line) = (moves.len() + 1, line.escape_ascii());
            return Ok(Ending::Foul(format!("move {number} is \"{line}\", not one of w, a, s, d")));
        };
        if moves.len() as u128 == move_limit(board) {
            return Ok(Ending::Foul(format!("the player went past the limit of {} moves", moves.len())));
        }
        at = step(board, at, side);
        moves.push(side);
        let any = |words: [&'static str; 3], nth: usize| {
            words[draw(board.seed, Draw::Word, (moves.len() as i64 + 1, nth as i64), 3) as usize]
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
