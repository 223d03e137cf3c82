//! The figures of many games.

use crate::board::Board;
use crate::referee::Outcome;
use crate::verdict::Verdict;
use itertools::Itertools;
use std::fmt;
use std::time::Duration;

/// Seeds are listed for the losses worth replaying. Costs are summed over wins alone.
#[derive(Default)]
pub struct Tally {
    games: u64,
    wins: u64,
    coin_flips: u64,
    cornered: u64,
    avoidable: Vec<u64>,
    pub faults: Vec<u64>,
    distance: u64,
    round_trips: u64,
    moves: u64,
    time: Duration,
}

impl Tally {
    pub fn add(&mut self, board: &Board, outcome: &Outcome) {
        self.games += 1;
        match (&outcome.verdict, &outcome.record) {
            (Verdict::Fault(_), _) | (_, None) => self.faults.push(board.seed),
            (Verdict::Won, Some(record)) => {
                self.wins += 1;
                self.distance += board.distance();
                self.round_trips += record.round_trips;
                self.moves += record.moves();
                self.time += outcome.time;
            }
            (Verdict::CoinFlip, _) => self.coin_flips += 1,
            (Verdict::Cornered, _) => self.cornered += 1,
            (Verdict::Avoidable, _) => self.avoidable.push(board.seed),
        }
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let listed = |seeds: &[u64]| match seeds.len() {
            0 => "0".into(),
            len => format!("{len} (first seeds: {})", seeds.iter().take(10).join(", ")),
        };
        writeln!(f, "wins: {} of {} ({:.1}%)", self.wins, self.games, 100.0 * self.wins as f64 / self.games as f64)?;
        writeln!(f, "forced losses: {} ({} at the opening)", self.coin_flips + self.cornered, self.coin_flips)?;
        writeln!(f, "avoidable losses: {}", listed(&self.avoidable))?;
        writeln!(f, "client faults: {}", listed(&self.faults))?;
        if self.wins > 0 {
            let per_d = |total: f64| total / self.distance as f64;
            writeln!(f, "round trips per D: {:.4}", per_d(self.round_trips as f64))?;
            writeln!(f, "moves per D: {:.3}", per_d(self.moves as f64))?;
            writeln!(f, "time per D: {:.2} µs", per_d(self.time.as_secs_f64() * 1e6))?;
            if let Some(cpu) = children_cpu() {
                writeln!(f, "client CPU per D: {:.2} µs", per_d(cpu.as_secs_f64() * 1e6))?;
                writeln!(f, "client CPU a win: {:.1} ms", cpu.as_secs_f64() * 1e3 / self.wins as f64)?;
            }
        }
        Ok(())
    }
}

/// User and system time of all finished clients, those that lost included. Only Linux tells.
fn children_cpu() -> Option<Duration> {
    let stat = std::fs::read_to_string("/proc/self/stat").ok()?;
    // Fields 16 and 17, in hundredths of a second. The name in brackets is field 2.
    let ticks = stat.rsplit_once(')')?.1.split_whitespace().skip(13).take(2).map(|field| field.parse::<u64>().ok());
    Some(Duration::from_millis(10 * ticks.sum::<Option<u64>>()?))
}
