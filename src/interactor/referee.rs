//! Starts a client, plays it over pipes, and judges the result.

use crate::board::Board;
use crate::game::{self, Ending, Record};
use crate::verdict::{Verdict, judge_death, judge_surrender};
use crate::wire::{Delivery, Wire};
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

/// The status with which a client says that the board beat it.
pub const LOST: u8 = 3;

/// How long the pipes may stay open after the client is killed.
const GRACE: Duration = Duration::from_secs(1);

pub struct Outcome {
    pub verdict: Verdict,
    pub record: Record,
    pub status: ExitStatus,
    pub time: Duration,
}

pub fn play(
    board: &Board,
    flag_text: &str,
    delivery: Delivery,
    client: &mut Command,
    patience: Duration,
) -> io::Result<Outcome> {
    let began = Instant::now();
    let mut child = client.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (replies, moves) = child.stdin.take().zip(child.stdout.take()).ok_or(io::ErrorKind::BrokenPipe)?;
    let (active, (over, is_over)) = (&AtomicBool::new(false), mpsc::channel::<()>());

    // The watchdog owns the child. Killing it closes the pipes, which wakes a game stuck on either.
    let watchdog = move || -> io::Result<(ExitStatus, bool)> {
        while is_over.recv_timeout(patience) == Err(RecvTimeoutError::Timeout) && active.swap(false, Relaxed) {}
        let (stalled, ended) = (is_over.try_recv() == Err(mpsc::TryRecvError::Empty), Instant::now());
        while !stalled && ended.elapsed() < patience {
            match child.try_wait()? {
                Some(status) => return Ok((status, false)),
                None => thread::sleep(Duration::from_micros(100).max(ended.elapsed() / 8)),
            }
        }
        child.kill()?;
        if is_over.recv_timeout(GRACE) == Err(RecvTimeoutError::Timeout) {
            // A process that the client started still holds the pipes, and nothing else can wake the game.
            let _ = writeln!(io::stderr(), "frog-game: the client stalled, and left a process running");
            std::process::exit(1);
        }
        Ok((child.wait()?, true))
    };
    let (record, watched) = thread::scope(|scope| {
        let watchdog = scope.spawn(watchdog);
        let record = game::play(board, flag_text, Wire::new(Watched(moves, active), replies, delivery));
        drop(over);
        (record, watchdog.join())
    });
    let (status, killed) = watched.map_err(|_| io::Error::other("the watchdog failed"))??;
    let verdict = match &record.ending {
        Ending::Foul(foul) => Verdict::Fault(foul.clone()),
        _ if killed => Verdict::Fault(format!("the client stalled for {patience:?} and was stopped")),
        Ending::Won => Verdict::Won,
        Ending::Died => judge_death(board, &record.route(board)),
        Ending::Left if status.code() != Some(LOST.into()) => Verdict::Fault("the client left in mid-game".into()),
        Ending::Left => judge_surrender(board),
    };
    Ok(Outcome { verdict, record, status, time: began.elapsed() })
}

/// A reader that raises a flag whenever it has read.
struct Watched<'a, R>(R, &'a AtomicBool);

impl<R: Read> Read for Watched<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|_| self.1.store(true, Relaxed))
    }
}
