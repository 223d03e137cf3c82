//! `frog-game`: a practice copy of BuckeyeCTF 2022's frog-universe, and a referee for its clients.
//! It follows `docs/frog-protocol.md`, and shares no code with `frog-maze`.

mod board;
mod game;
mod referee;
mod svg;
mod tally;
mod verdict;
mod wire;

use board::{Board, Layout};
use clap::{Parser, value_parser};
use game::{Ending, Record};
use referee::Outcome;
use std::ffi::OsString;
use std::fs::File;
use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::PathBuf;
use std::process::{Command, ExitCode, Stdio};
use std::time::Duration;
use verdict::Verdict;
use wire::{Delivery, Pieces, Wire};

/// The frog maze, for practice. With no client, it is the game on stdin and stdout: send w, a, s or
/// d, one a line, to fetch the flag and bring it home. With a client, it referees.
#[derive(Parser)]
#[command(
    name = "frog-game",
    after_help = "Exit status: 0 success, 1 bad input or a client fault, 2 bad usage, 3 the client lost its one game."
)]
struct Options {
    /// Deal this board [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Cells a side
    #[arg(long, value_name = "N", default_value_t = 2034, value_parser = value_parser!(i64).range(2..=1_000_000_000))]
    size: i64,
    /// The prize
    #[arg(long, value_name = "TEXT", default_value = "buckeye{there_and_back_again}", value_parser = one_line)]
    flag: String,
    /// Make each cell a hazard with this probability, such as 0.03 or 1/9, with no block rule
    #[arg(long, value_name = "DENSITY", value_parser = density)]
    scatter: Option<f64>,
    /// Add this delay to each round trip
    #[arg(long, value_name = "MS", default_value_t = 0, value_parser = value_parser!(u64).range(..=10_000))]
    latency: u64,
    /// Deliver replies in such pieces, with a pause between them
    #[arg(long, value_name = "KIND", default_value = "whole")]
    pieces: Pieces,
    /// Draw the board and the route walked
    #[arg(long, value_name = "FILE", conflicts_with = "games")]
    svg: Option<PathBuf>,
    /// Play N seeds in a row and print their figures. The client's stderr is dropped
    #[arg(long, value_name = "N", requires = "client", value_parser = value_parser!(u64).range(1..))]
    games: Option<u64>,
    /// Stop a client that has stalled for this long
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    timeout: u32,
    /// The client's command line
    #[arg(last = true)]
    client: Vec<OsString>,
}

fn one_line(text: &str) -> Result<String, &'static str> {
    (!text.trim().is_empty() && !text.contains(['\n', '\r'])).then(|| text.into()).ok_or("expected one line of text")
}

fn density(text: &str) -> Result<f64, &'static str> {
    let (above, below) = text.split_once('/').unwrap_or((text, "1"));
    let ratio = above.parse::<f64>().ok().zip(below.parse::<f64>().ok()).map(|(above, below)| above / below);
    ratio.filter(|ratio| (0.0..=1.0).contains(ratio)).ok_or("expected a number or a fraction from 0 to 1")
}

fn main() -> ExitCode {
    let options = Options::parse();
    let seed = options.seed.unwrap_or_else(|| RandomState::new().hash_one(()) >> 32);
    let result = match options.games {
        Some(games) => options.referee_many(seed, games),
        None if options.client.is_empty() => options.serve(seed),
        None => options.referee_one(seed),
    };
    result.unwrap_or_else(|fault| {
        let _ = writeln!(io::stderr(), "frog-game: {fault}");
        ExitCode::FAILURE
    })
}

impl Options {
    /// A death is a success here: socat may drop the last replies of a child that exits otherwise.
    fn serve(&self, seed: u64) -> Result<ExitCode, String> {
        let board = self.board(seed);
        let record =
            game::play(&board, &self.flag, Wire::new(io::stdin().lock(), io::stdout().lock(), self.delivery()));
        self.draw(&board, &record)?;
        match record.ending {
            Ending::Won | Ending::Died => Ok(ExitCode::SUCCESS),
            Ending::Left => Err("the player left in mid-game".into()),
            Ending::Foul(foul) => Err(foul),
        }
    }

    fn referee_one(&self, seed: u64) -> Result<ExitCode, String> {
        let board = self.board(seed);
        let Outcome { verdict, record, status, .. } = self.referee(&board, Stdio::inherit())?;
        let mut report = format!("{verdict}: seed {seed}, D {}", board.distance());
        if let Some(record) = record {
            self.draw(&board, &record)?;
            report += &format!(", {} moves, {} round trips", record.moves(), record.round_trips);
        }
        report += &format!(", client {status}");
        match verdict {
            Verdict::Fault(_) => Err(report),
            Verdict::Won => print(&(report + "\n"), 0),
            _ => print(&(report + "\n"), referee::LOST),
        }
    }

    fn referee_many(&self, first: u64, games: u64) -> Result<ExitCode, String> {
        let mut tally = tally::Tally::default();
        let progress = |text: &str| io::stderr().is_terminal().then(|| write!(io::stderr(), "\r\x1b[K{text}"));
        for game in 0..games {
            progress(&format!("game {} of {games}", game + 1));
            let board = self.board(first.wrapping_add(game));
            tally.add(&board, &self.referee(&board, Stdio::null()).inspect_err(|_| drop(progress("")))?);
        }
        progress("");
        print(&format!("seeds: {games} from {first}\n{tally}"), u8::from(!tally.faults.is_empty()))
    }

    fn referee(&self, board: &Board, stderr: Stdio) -> Result<Outcome, String> {
        let mut client = Command::new(&self.client[0]);
        client.args(&self.client[1..]).stderr(stderr);
        let patience = Duration::from_secs(self.timeout.into()) + self.delivery().latency;
        referee::play(*board, self.flag.clone(), self.delivery(), &mut client, patience)
            .map_err(|error| format!("cannot run {:?}: {error}", self.client[0]))
    }

    fn draw(&self, board: &Board, record: &Record) -> Result<(), String> {
        let Some(path) = &self.svg else { return Ok(()) };
        File::create(path)
            .and_then(|file| svg::write(board, &record.route(board), &mut BufWriter::new(file)))
            .map_err(|error| format!("cannot write {path:?}: {error}"))
    }

    fn board(&self, seed: u64) -> Board {
        Board::new(seed, self.size, self.scatter.map_or(Layout::Blocks, Layout::Scatter))
    }

    fn delivery(&self) -> Delivery {
        Delivery { latency: Duration::from_millis(self.latency), pieces: self.pieces }
    }
}

fn print(report: &str, status: u8) -> Result<ExitCode, String> {
    match io::stdout().write_all(report.as_bytes()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(format!("cannot write the report: {error}")),
        _ => Ok(status.into()),
    }
}
