//! Starts a client, plays it over pipes, and judges the result.

use crate::board::Board;
use crate::game::{self, Ending, Record};
use crate::verdict::{Verdict, judge_death, judge_surrender};
use crate::wire::{Delivery, Wire};
use std::io::{self, Read};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, mpsc};
use std::thread;
use std::time::{Duration, Instant};

/// The status with which a client says that the board beat it.
pub const LOST: u8 = 3;

/// How long the pipes may stay open after the client is killed.
const GRACE: Duration = Duration::from_secs(1);

pub struct Outcome {
    pub verdict: Verdict,
    /// A game that never woke from a stall leaves none.
    pub record: Option<Record>,
    pub status: ExitStatus,
    pub time: Duration,
}

pub fn play(
    board: Board,
    flag_text: String,
    delivery: Delivery,
    client: &mut Command,
    patience: Duration,
) -> io::Result<Outcome> {
    let began = Instant::now();
    let mut child = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (replies, moves) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (active, (over, is_over)) = (Arc::new(AtomicBool::new(false)), mpsc::channel());
    let wire = Wire::new(Watched(moves, Arc::clone(&active)), replies, delivery);
    thread::Builder::new().spawn(move || over.send(game::play(&board, &flag_text, wire)))?;

    let mut record = is_over.recv_timeout(patience).ok();
    while record.is_none() && active.swap(false, Relaxed) {
        record = is_over.recv_timeout(patience).ok();
    }
    let stalled = record.is_none() || !exits_within(&mut child, patience)?;
    if stalled {
        // This wakes the game, unless a process that the client started holds the pipes. Then its thread stays behind.
        child.kill()?;
        record = record.or_else(|| is_over.recv_timeout(GRACE).ok());
    }
    let status = child.wait()?;
    let verdict = match &record {
        None => Verdict::Fault(format!("the client stalled for {patience:?}, and left a process running")),
        Some(record) => match &record.ending {
            Ending::Foul(foul) => Verdict::Fault(foul.clone()),
            _ if stalled => Verdict::Fault(format!("the client stalled for {patience:?} and was stopped")),
            Ending::Won => Verdict::Won,
            Ending::Died => judge_death(&board, &record.route(&board)),
            Ending::Left if status.code() == Some(LOST.into()) => judge_surrender(&board),
            Ending::Left => Verdict::Fault("the client left in mid-game".into()),
        },
    };
    Ok(Outcome { verdict, record, status, time: began.elapsed() })
}

fn exits_within(child: &mut Child, patience: Duration) -> io::Result<bool> {
    let began = Instant::now();
    while child.try_wait()?.is_none() && began.elapsed() < patience {
        thread::sleep(Duration::from_micros(100).max(began.elapsed() / 8));
    }
    Ok(child.try_wait()?.is_some())
}

/// A reader that raises a flag whenever it has read.
struct Watched<R>(R, Arc<AtomicBool>);

impl<R: Read> Read for Watched<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|_| self.1.store(true, Relaxed))
    }
}
