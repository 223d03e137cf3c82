//! The game's end of the connection. It counts round trips, and can be slow or fragmented.

use crate::board::{Draw, draw};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::thread::sleep;
use std::time::Duration;

/// Replies wait until the client must be heard again, or until there are this many bytes. The original
/// instead flushes after every move, which `Pieces::Line` comes closest to.
const BUFFER: usize = 8192;
/// Enough for a reader to get a piece by itself.
const PAUSE: Duration = Duration::from_micros(20);
/// A move is one letter, so this much of a longer line is enough to refuse it.
const MAX_LINE: u64 = 40;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Pieces {
    Whole,
    Line,
    Byte,
    Random,
}

#[derive(Clone, Copy)]
pub struct Delivery {
    pub latency: Duration,
    pub pieces: Pieces,
}

pub struct Wire<R, W> {
    moves: BufReader<R>,
    replies: W,
    delivery: Delivery,
    unsent: Vec<u8>,
    pub round_trips: u64,
}

impl<R: Read, W: Write> Wire<R, W> {
    pub fn new(moves: R, replies: W, delivery: Delivery) -> Self {
        Self { moves: BufReader::with_capacity(1 << 16, moves), replies, delivery, unsent: Vec::new(), round_trips: 0 }
    }

    pub fn say(&mut self, line: impl std::fmt::Display) -> io::Result<()> {
        writeln!(self.unsent, "{line}")?;
        if self.unsent.len() >= BUFFER { self.flush() } else { Ok(()) }
    }

    /// The next line, or `None` at the end of the stream. Having to wait for it is a round trip.
    pub fn hear(&mut self) -> io::Result<Option<Vec<u8>>> {
        let waits = !self.moves.buffer().contains(&b'\n');
        if waits {
            self.flush()?;
            self.round_trips += 1;
        }
        let mut line = Vec::new();
        let len = self.moves.by_ref().take(MAX_LINE).read_until(b'\n', &mut line)?;
        if waits {
            sleep(self.delivery.latency);
        }
        line.truncate(len - usize::from(line.ends_with(b"\n")));
        Ok((len > 0).then_some(line))
    }

    pub fn flush(&mut self) -> io::Result<()> {
        let mut rest = &self.unsent[..];
        while !rest.is_empty() {
            let len = match self.delivery.pieces {
                Pieces::Whole => rest.len(),
                Pieces::Line => rest.iter().position(|&byte| byte == b'\n').map_or(rest.len(), |end| end + 1),
                Pieces::Byte => 1,
                Pieces::Random => 1 + draw(self.round_trips, Draw::Piece, (rest.len() as i64, 0), 24) as usize,
            };
            let (piece, later) = rest.split_at(len.min(rest.len()));
            self.replies.write_all(piece)?;
            self.replies.flush()?;
            if !later.is_empty() {
                sleep(PAUSE);
            }
            rest = later;
        }
        self.unsent.clear();
        Ok(())
    }
}
