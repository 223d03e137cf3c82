//! # frog-universe (BuckeyeCTF 2022)
//!
//! The game arrives on stdin and moves leave on stdout. The player crosses a 2034×2034 board to a
//! flag and returns. Hazards kill and cannot be seen, but each cell gives one warning for each hazard
//! beside it. In the original game each 3×3 block holds exactly one hazard: the *block rule*.
//!
//! A move takes microseconds and a round trip milliseconds, so the aim is to learn much at a time.
//! Each round trip walks over several cells that are proven safe, hears them all, and deduces more.
//! A reply has no end marker, so each walk has one closing move, whose position ends the last reply
//! that matters. The closing move's own warnings count in the next round trip.
//!
//! ```text
//! protocol --warnings--> knowledge --safe cells--> planning, touring --walk--> protocol
//! ```
//!
//! Copies of the game often break the block rule, so the board is read both with it and without.
//! The rule is used to settle guesses at first, trusted once enough hazards have fitted it, and
//! dropped at its first contradiction. When a proven way reaches the flag, one walk goes there and
//! home. An unproven cell is entered only when no proven one can lead on.
//!
//! O(D) time and memory for a flag D steps away. `tests/frog_maze.rs` plays it over pipes and
//! sockets, and `tests/frog_deduction.rs` checks every deduction against the true board.

use knowledge::Beliefs;
use planning::{Plan, Planner};
use protocol::Game;
use std::io::{self, Read, Write};
use std::process::{self, ExitCode};
use std::time::Duration;

const HELP: &str = "\
Plays BuckeyeCTF 2022's frog-universe: reads the game on stdin and writes moves on stdout.

Usage: socat TCP:HOST:PORT,nodelay EXEC:'frog-maze [OPTIONS]',nofork
       frog-game -- frog-maze [OPTIONS]

On a win, the last line on stderr is the flag. About one game in nine is lost at
the start, whatever the client does: connect again for a new board.

  --timeout SECONDS  give up when the game is silent for this long (default 60)
  --trace            draw the neighbourhood on stderr after each round trip
  -h, --help         print this help

Exit status: 0 won, 1 the game broke the protocol, 2 bad usage, 3 lost.
";

/// Why the client stops without the flag.
#[derive(Debug, PartialEq)]
pub enum Stop {
    Protocol(String),
    Usage(String),
    Lost(String),
}

fn main() -> ExitCode {
    let (mut trace, mut timeout) = (false, Duration::from_secs(60));
    let mut args = std::env::args_os().skip(1).map(|arg| arg.to_string_lossy().into_owned());
    while let Some(arg) = args.next() {
        match arg.split_once('=').map_or((&*arg, None), |(name, value)| (name, Some(value.into()))) {
            ("--trace", None) => trace = true,
            ("--timeout", value) => {
                let seconds = value.or_else(|| args.next()).and_then(|value| value.parse().ok());
                timeout = match seconds.map(Duration::try_from_secs_f64) {
                    Some(Ok(timeout)) if !timeout.is_zero() => timeout,
                    _ => quit(Stop::Usage("--timeout needs a positive number of seconds".into())),
                };
            }
            ("-h" | "--help", None) => {
                let _ = io::stdout().write_all(HELP.as_bytes());
                return ExitCode::SUCCESS;
            }
            _ => quit(Stop::Usage(format!("unknown argument {arg:?}"))),
        }
    }
    let mut game = Game::new(io::stdin().lock(), io::stdout().lock());
    game.watch(timeout, quit);
    let flag = play(&mut game, trace).unwrap_or_else(|stop| quit(stop));
    display::say(&format!("frog-maze: won in {} moves and {} round trips\n{flag}", game.moves, game.round_trips));
    ExitCode::SUCCESS
}

fn quit(stop: Stop) -> ! {
    let (status, line) = match stop {
        Stop::Protocol(fault) => (1, fault),
        Stop::Usage(fault) => (2, fault + "; see --help"),
        Stop::Lost(cause) => (3, cause + "; a new connection deals a new board and is worth trying"),
    };
    display::say(&format!("frog-maze: {line}"));
    process::exit(status)
}

/// Plays one game, and returns the flag text.
pub fn play(game: &mut Game<impl Read, impl Write>, trace: bool) -> Result<String, Stop> {
    let board = game.open()?;
    let (mut beliefs, mut planner, mut progress) = (Beliefs::new(board), Planner::default(), display::Progress::new());
    // Two bumps into the wall: one to hear the start cell, and one to end that reply.
    let mut plan =
        if board.flag == board.start { Plan::Win(vec![board.start]) } else { Plan::Explore(vec![board.start; 2]) };
    loop {
        match plan {
            Plan::Explore(walk) => {
                for (cell, warnings) in game.walk(&walk)? {
                    if beliefs.hear(cell, warnings).is_err() {
                        let came = format!("{} at {cell}", warnings.count());
                        return Err(protocol::unexpected("warnings that fit the earlier ones", came));
                    }
                }
            }
            Plan::Win(walk) => return game.walk(&walk).and_then(|_| game.prize()),
            Plan::WalledOff => return Err(Stop::Lost("the flag is walled off by hazards".into())),
        }
        if trace {
            display::trace(beliefs.in_force(), game.at, game.round_trips);
        } else {
            progress.show(game.at.distance(board.flag), game.round_trips);
        }
        plan = planner.plan(&beliefs, game.at);
    }
}

/// The words that the other modules share.
pub mod grid {
    use std::fmt;

    #[derive(Clone, Copy, PartialEq, Eq, Debug, Default)]
    pub struct Cell {
        pub row: i32,
        pub column: i32,
    }

    /// One word for the hasher, with both coordinates in the low bits that pick a bucket.
    impl std::hash::Hash for Cell {
        fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
            state.write_u32(self.row.wrapping_mul(0x2545_f491).wrapping_add(self.column) as u32);
        }
    }

    impl Cell {
        pub fn offset(self, down: i32, right: i32) -> Self {
            Self { row: self.row + down, column: self.column + right }
        }

        /// In the order that warnings come: left, up, down, right.
        pub fn neighbours(self) -> [Self; 4] {
            [self.offset(0, -1), self.offset(-1, 0), self.offset(1, 0), self.offset(0, 1)]
        }

        pub fn distance(self, other: Self) -> u32 {
            self.row.abs_diff(other.row) + self.column.abs_diff(other.column)
        }
    }

    impl fmt::Display for Cell {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "[{} {}]", self.row, self.column)
        }
    }

    #[derive(Clone, Copy)]
    pub struct Board {
        pub start: Cell,
        pub flag: Cell,
    }

    impl Board {
        pub fn contains(self, cell: Cell) -> bool {
            cell.row.min(cell.column) >= 0 && cell.row.max(cell.column) <= self.start.row
        }

        /// The straight-line distance to the flag, scaled so that a step along the diagonal is about 1.
        /// Unlike the Manhattan distance it favours the longer axis, which keeps both axes open.
        pub fn remoteness(self, cell: Cell) -> f32 {
            let (down, right) = (f64::from(cell.row - self.flag.row), f64::from(cell.column - self.flag.column));
            (2.0 * (down * down + right * right)).sqrt() as f32
        }
    }

    #[derive(Clone, Copy, PartialEq, Debug)]
    pub enum Content {
        Empty,
        Frog,
        Nebula,
    }

    /// The hazards next to a cell, in the order of `Cell::neighbours`.
    #[derive(Clone, Copy, Default)]
    pub struct Warnings([Option<Content>; 4]);

    impl Warnings {
        /// Fails on a fifth warning.
        pub fn push(&mut self, hazard: Content) -> Option<()> {
            self.0.iter_mut().find(|slot| slot.is_none()).map(|slot| *slot = Some(hazard))
        }

        pub fn iter(self) -> impl Iterator<Item = Content> {
            self.0.into_iter().flatten()
        }

        pub fn count(self) -> u8 {
            self.iter().count() as u8
        }
    }
}

/// The wire: walks go out, and warnings come back. Only a position line ends a reply.
pub mod protocol {
    use super::Stop;
    use super::grid::{Board, Cell, Content, Warnings};
    use itertools::Itertools;
    use std::io::{BufRead, BufReader, Read, Write};
    use std::sync::{Arc, Mutex};
    use std::time::{Duration, Instant};
    use std::{fmt, mem, thread};

    const MAX_SIZE: i64 = 100_000;
    const MAX_LINE: usize = 4096;
    /// A batch this short fits any pipe or terminal whole, so writing it cannot deadlock.
    const MAX_BATCH: usize = 1000;
    /// How many lines in a row may say nothing: banners, blanks and the echo of a batch.
    const MAX_IDLE_LINES: usize = 10 * MAX_BATCH;

    #[derive(Clone, Copy)]
    enum Expected {
        Opening,
        Position(Cell),
        Prize,
    }

    enum Line {
        Position(i64, i64),
        Warning(Content),
        Death,
        Noise,
        Other,
    }

    pub struct Game<R, W> {
        replies: BufReader<R>,
        sink: W,
        /// The line being read.
        line: Vec<u8>,
        /// Since when a read has waited, and for what.
        waiting: Arc<Mutex<Option<(Instant, Expected)>>>,
        /// The player's cell, and its warnings so far. More may follow, until the next position.
        pub at: Cell,
        warnings: Option<Warnings>,
        pub moves: usize,
        pub round_trips: usize,
    }

    impl<R: Read, W: Write> Game<R, W> {
        pub fn new(replies: R, sink: W) -> Self {
            let (replies, at, waiting) = (BufReader::new(replies), Cell::default(), Arc::default());
            Self { replies, sink, line: Vec::new(), waiting, at, warnings: None, moves: 0, round_trips: 0 }
        }

        /// Calls `quit` from another thread if a read ever waits for longer than `timeout`.
        pub fn watch(&self, timeout: Duration, quit: fn(Stop) -> !) {
            let waiting = Arc::clone(&self.waiting);
            thread::spawn(move || {
                loop {
                    let wait = waiting.lock().map_or(None, |wait| *wait);
                    match wait.map(|(since, expected)| (timeout.checked_sub(since.elapsed()), expected)) {
                        Some((None, expected)) => quit(unexpected(expected, format_args!("silence for {timeout:?}"))),
                        Some((Some(left), _)) => thread::sleep(left),
                        None => thread::sleep(timeout),
                    }
                }
            });
        }

        /// Reads up to the first position. The last pair of numbers before it is the flag.
        pub fn open(&mut self) -> Result<Board, Stop> {
            let mut flag = None;
            for _ in 0..MAX_IDLE_LINES {
                let Line::Position(row, column) = self.read_line(Expected::Opening)? else {
                    flag = pair(&self.line).or(flag);
                    continue;
                };
                let cell = |(row, column): (i64, i64)| Cell { row: row as i32, column: column as i32 };
                return match flag {
                    None => Err(self.refuse("the flag's ROW COL before the start position")),
                    _ if row < 0 || column != 0 => Err(self.refuse("a start in the bottom left corner")),
                    _ if row >= MAX_SIZE => {
                        Err(self.refuse(format_args!("a board of at most {MAX_SIZE} cells a side")))
                    }
                    Some((down, right)) if down.min(right) < 0 || down.max(right) > row => Err(unexpected(
                        format_args!("a flag on the board of size {}", row + 1),
                        format_args!("{down} {right}"),
                    )),
                    Some(flag) => {
                        self.at = cell((row, column));
                        Ok(Board { start: self.at, flag: cell(flag) })
                    }
                };
            }
            Err(unexpected(Expected::Opening, format_args!("{MAX_IDLE_LINES} other lines")))
        }

        /// Steps through `walk`, and returns the replies that this ends: the one left open by the
        /// last walk, and all of its own but the last. Staying on the start means bumping its wall.
        pub fn walk(&mut self, walk: &[Cell]) -> Result<Vec<(Cell, Warnings)>, Stop> {
            let mut heard = Vec::with_capacity(walk.len());
            for batch in walk.chunks(MAX_BATCH) {
                let key = |(from, to): (&Cell, &Cell)| {
                    from.neighbours().iter().position(|cell| cell == to).map_or(b'a', |i| b"awsd"[i])
                };
                let text =
                    [self.at].iter().chain(batch).tuple_windows().flat_map(|step| [key(step), b'\n']).collect_vec();
                // If the game is gone, its last replies say why.
                let sent = self.sink.write_all(&text).and_then(|()| self.sink.flush());
                (self.moves, self.round_trips) = (self.moves + batch.len(), self.round_trips + 1);
                for &cell in batch {
                    match self.end_reply(Expected::Position(cell))? {
                        Line::Position(row, column) if (row, column) == (cell.row.into(), cell.column.into()) => {}
                        _ => return Err(self.refuse(Expected::Position(cell))),
                    }
                    let left = mem::replace(&mut self.at, cell);
                    heard.extend(self.warnings.replace(Warnings::default()).map(|warnings| (left, warnings)));
                }
                sent.map_err(|error| unexpected("the game to take moves", error))?;
            }
            Ok(heard)
        }

        /// The text that follows the reply to the winning move.
        pub fn prize(&mut self) -> Result<String, Stop> {
            match self.end_reply(Expected::Prize)? {
                Line::Other => Ok(printable(&self.line)),
                _ => Err(self.refuse(Expected::Prize)),
            }
        }

        /// Reads the rest of the open reply, and returns the line after it.
        fn end_reply(&mut self, expected: Expected) -> Result<Line, Stop> {
            for _ in 0..MAX_IDLE_LINES {
                match (self.read_line(expected)?, &mut self.warnings) {
                    (Line::Warning(hazard), Some(warnings)) => {
                        warnings.push(hazard).ok_or_else(|| unexpected(expected, "a fifth warning"))?;
                    }
                    // Some games give warnings after the opening. The first bump repeats them.
                    (Line::Warning(_) | Line::Noise, _) => {}
                    (Line::Death, _) => {
                        return Err(Stop::Lost(format!("died at {} ({})", self.at, printable(&self.line))));
                    }
                    (line, _) => return Ok(line),
                }
            }
            Err(unexpected(expected, format_args!("{MAX_IDLE_LINES} other lines")))
        }

        fn read_line(&mut self, expected: Expected) -> Result<Line, Stop> {
            self.line.clear();
            loop {
                if self.replies.buffer().is_empty() {
                    let note = |wait| self.waiting.lock().map(|mut waiting| *waiting = wait).ok();
                    note(Some((Instant::now(), expected)));
                    self.replies.fill_buf().map_err(|error| unexpected(expected, error))?;
                    note(None);
                }
                let bytes = self.replies.buffer();
                let end = bytes.iter().position(|&byte| byte == b'\n');
                self.line.extend(&bytes[..end.unwrap_or(bytes.len())]);
                if self.line.len() > MAX_LINE {
                    return Err(unexpected(expected, format_args!("a line of over {MAX_LINE} bytes")));
                } else if bytes.is_empty() {
                    let partial = if self.line.is_empty() {
                        String::new()
                    } else {
                        format!("\"{}\" and ", printable(&self.line))
                    };
                    return Err(unexpected(expected, partial + "the end of the stream"));
                }
                self.replies.consume(end.map_or(bytes.len(), |end| end + 1));
                if end.is_some() {
                    return Ok(classify(self.line.trim_ascii()));
                }
            }
        }

        fn refuse(&self, expected: impl fmt::Display) -> Stop {
            unexpected(expected, format_args!("\"{}\"", printable(&self.line)))
        }
    }

    fn classify(line: &[u8]) -> Line {
        let exact = |line: &[u8]| match line {
            [b'[', inside @ .., b']'] => pair(inside).map(|(row, column)| Line::Position(row, column)),
            b"ribbit" | b"giggle" | b"chirp" => Some(Line::Warning(Content::Frog)),
            b"light" | b"dust" | b"dense" => Some(Line::Warning(Content::Nebula)),
            b"" | b"flag found" => Some(Line::Noise),
            _ => line.starts_with(b"something happened").then_some(Line::Death),
        };
        // A terminal echoes moves while the game writes, so a key can land at either end of a line.
        let unechoed = |(front, back): (usize, usize)| {
            let rest = line.get(front..line.len().checked_sub(back)?)?;
            let mut keys = line[..front].iter().chain(&line[front + rest.len()..]);
            keys.all(|key| b"wasd".contains(key)).then(|| exact(rest.trim_ascii()))?
        };
        exact(line).or_else(|| [(0, 1), (1, 0), (1, 1)].into_iter().find_map(unechoed)).unwrap_or(Line::Other)
    }

    fn pair(text: &[u8]) -> Option<(i64, i64)> {
        let (row, column) = std::str::from_utf8(text).ok()?.split_ascii_whitespace().collect_tuple()?;
        row.parse().ok().zip(column.parse().ok())
    }

    /// The game's text, with control characters escaped.
    fn printable(line: &[u8]) -> String {
        let escape = |c: char| if c.is_control() { c.escape_default().to_string() } else { c.to_string() };
        String::from_utf8_lossy(line.trim_ascii()).chars().map(escape).collect()
    }

    pub fn unexpected(expected: impl fmt::Display, came: impl fmt::Display) -> Stop {
        Stop::Protocol(format!("expected {expected}, got {came}"))
    }

    impl fmt::Display for Expected {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            match self {
                Self::Opening => write!(f, "the flag's ROW COL and the start position"),
                Self::Position(cell) => write!(f, "position {cell}"),
                Self::Prize => write!(f, "the flag text"),
            }
        }
    }
}

/// Deduction. It does no I/O and never guesses.
///
/// A *clue* is a visited cell's warnings, and a *case* is one way to place them on its neighbours.
/// A case is struck out when it does not fit what is known, or fits no case of a nearby clue.
/// Whatever holds in all remaining cases of a clue is known.
pub mod knowledge {
    use super::grid::{Board, Cell, Content, Warnings};
    use fxhash::FxHashMap;
    use std::mem;

    /// No board fits what was heard.
    #[derive(Debug)]
    pub struct Contradiction;

    /// The block rule is trusted once this many hazards are located without it and none breaks it.
    const EVIDENCE: u32 = 12;

    /// The ways to choose 0, 1, 2, 3 or 4 of a cell's four sides.
    const SIDES: [&[u8]; 5] = [&[0], &[1, 2, 4, 8], &[3, 5, 6, 9, 10, 12], &[7, 11, 13, 14], &[15]];

    /// What a 3×3 block may hold: nine bits, one a cell, for each kind of `Content`, then `VACANT`.
    #[derive(Clone, Copy, PartialEq)]
    struct Options(u32);

    const NINE: u32 = 0x1ff;
    /// The block may hold no hazard at all.
    const VACANT: u32 = 1 << 27;

    impl Options {
        fn cells(self, content: Content) -> u32 {
            self.0 >> (9 * content as u32) & NINE
        }

        fn unsafe_cells(self) -> u32 {
            self.cells(Content::Frog) | self.cells(Content::Nebula)
        }

        fn hazards(self) -> u32 {
            NINE & !self.cells(Content::Empty)
        }

        /// Rules out anything but `content` in `cells`.
        fn put(self, cells: u32, content: Content) -> Self {
            Self(self.0 & (!(cells | cells << 9 | cells << 18) | cells << (9 * content as u32)))
        }

        /// What both allow, with all that follows from the block rule if it is in force.
        fn meet(self, other: Self, block_rule: bool) -> Option<Self> {
            let both = Self(self.0 & other.0);
            let (hazards, candidates, needs_one) = (both.hazards(), both.unsafe_cells(), both.0 & VACANT == 0);
            match hazards {
                _ if hazards & !candidates != 0 => None,
                _ if !block_rule => Some(both),
                1.. => hazards.is_power_of_two().then(|| both.put(NINE & !hazards, Content::Empty)),
                0 if needs_one && candidates == 0 => None,
                0 if needs_one && candidates.is_power_of_two() => Some(Self(both.0 & !candidates)),
                0 => Some(both),
            }
        }
    }

    struct Block {
        options: Options,
        visited: u32,
        /// How many warnings each visited cell gave.
        warnings: [u8; 9],
        /// The clues that touch this block and had several cases.
        clues: Vec<usize>,
    }

    /// A cell's neighbours lie in at most three blocks: its own, one beside and one above or below.
    #[derive(Default)]
    struct Clue {
        blocks: [usize; 3],
        cases: Vec<[Options; 3]>,
    }

    #[derive(Clone, Copy, PartialEq, Debug)]
    pub enum Status {
        Wall,
        Unknown,
        Safe,
        Visited { warnings: u8 },
        Hazard,
    }

    pub struct Knowledge {
        pub board: Board,
        pub block_rule: bool,
        /// Blocks are made when a clue first touches them, and found by their top left cell.
        index: FxHashMap<Cell, usize>,
        blocks: Vec<Block>,
        clues: Vec<Clue>,
        located: u32,
    }

    /// The top left cell of `cell`'s block.
    pub fn block_corner(cell: Cell) -> Cell {
        cell.offset(-cell.row.rem_euclid(3), -cell.column.rem_euclid(3))
    }

    /// A cell's block, and its number there.
    fn locate(cell: Cell) -> (Cell, usize) {
        let corner = block_corner(cell);
        (corner, (3 * (cell.row - corner.row) + cell.column - corner.column) as usize)
    }

    impl Knowledge {
        pub fn new(board: Board, block_rule: bool) -> Self {
            Self { board, block_rule, index: FxHashMap::default(), blocks: Vec::new(), clues: Vec::new(), located: 0 }
        }

        pub fn status(&self, cell: Cell) -> Status {
            let (corner, i) = locate(cell);
            let block = self.index.get(&corner).map(|&id| &self.blocks[id]);
            let options = block.map_or_else(|| self.untouched(corner), |block| block.options);
            match block {
                Some(block) if block.visited >> i & 1 == 1 => Status::Visited { warnings: block.warnings[i] },
                _ if !self.board.contains(cell) => Status::Wall,
                _ if options.unsafe_cells() >> i & 1 == 0 => Status::Safe,
                _ if options.hazards() >> i & 1 == 1 => Status::Hazard,
                _ => Status::Unknown,
            }
        }

        pub fn is_safe(&self, cell: Cell) -> bool {
            matches!(self.status(cell), Status::Safe | Status::Visited { .. })
        }

        pub fn unknown_neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
            cell.neighbours().into_iter().filter(|&next| self.status(next) == Status::Unknown)
        }

        /// The safe, unknown and visited cells of a square: a bit a cell, row by row.
        pub fn survey<const SIDE: i32>(&self, corner: Cell) -> [u128; 3] {
            let (first, mut sets) = (block_corner(corner), [0; 3]);
            for down in (first.row - corner.row..SIDE).step_by(3) {
                // For each set, a band of blocks as three rows of 16 bits.
                let mut bands = [0u64; 3];
                for right in (0..corner.column + SIDE - first.column).step_by(3) {
                    let at = Cell { row: corner.row + down, column: first.column + right };
                    let block = self.index.get(&at).map(|&id| &self.blocks[id]);
                    let (options, visited) =
                        block.map_or_else(|| (self.untouched(at), 0), |block| (block.options, block.visited));
                    let nines = [
                        !(options.unsafe_cells() | self.walls(at)),
                        options.unsafe_cells() & !options.hazards(),
                        visited,
                    ];
                    for (band, nine) in bands.iter_mut().zip(nines.map(u64::from)) {
                        *band |= (nine & 0o7 | (nine & 0o70) << 13 | (nine & 0o700) << 26) << right;
                    }
                }
                for (set, band) in sets.iter_mut().zip(bands) {
                    let row =
                        |i: i32| (band >> (16 * i + corner.column - first.column) & ((1 << SIDE) - 1)) << (SIDE * i);
                    let rows = u128::from(row(0) | row(1) | row(2));
                    *set |= if down < 0 { rows >> (SIDE * -down) } else { rows << (SIDE * down) };
                }
            }
            sets.map(|set| set & ((1 << (SIDE * SIDE)) - 1))
        }

        /// The largest share of any clue's cases that puts a hazard on `cell`.
        fn suspicion(&self, cell: Cell) -> f32 {
            let (corner, i) = locate(cell);
            let Some(&id) = self.index.get(&corner) else { return 0.0 };
            let share = |clue: &Clue| {
                let accuses =
                    |case: &&[Options; 3]| (0..3).any(|k| clue.blocks[k] == id && case[k].hazards() >> i & 1 == 1);
                clue.cases.iter().filter(accuses).count() as f32 / clue.cases.len() as f32
            };
            self.blocks[id].clues.iter().map(|&clue| share(&self.clues[clue])).fold(0.0, f32::max)
        }

        /// Learns that the player stood on `cell`, lived, and heard `warnings`.
        pub fn hear(&mut self, cell: Cell, warnings: Warnings) -> Result<(), Contradiction> {
            let (corner, here) = locate(cell);
            let mut blocks = [self.block(corner); 3];
            let (own, count) = (&mut self.blocks[blocks[0]], warnings.count());
            if own.visited >> here & 1 == 1 {
                return if own.warnings[here] == count { Ok(()) } else { Err(Contradiction) };
            }
            (own.visited, own.warnings[here]) = (own.visited | 1 << here, count);
            let places = cell.neighbours().map(|neighbour| {
                let (other, i) = locate(neighbour);
                let k = usize::from(other.column != corner.column) + 2 * usize::from(other.row != corner.row);
                if k > 0 {
                    blocks[k] = self.block(other);
                }
                (k, 1 << i)
            });
            let case = |sides: &u8| {
                let (mut case, mut hazards) = ([Options(!0); 3], warnings.iter());
                case[0] = case[0].put(1 << here, Content::Empty);
                for (side, &(k, bit)) in places.iter().enumerate() {
                    let hazard = if sides >> side & 1 == 1 { hazards.next() } else { None };
                    case[k] = case[k].put(bit, hazard.unwrap_or(Content::Empty));
                }
                case
            };
            let mut clue = Clue { blocks, cases: SIDES[usize::from(count)].iter().map(case).collect() };
            let mut work = Vec::new();
            self.revise(&mut clue, &mut work)?;
            if clue.cases.len() > 1 {
                for (k, &id) in blocks.iter().enumerate() {
                    if k == 0 || id != blocks[0] {
                        work.extend(&self.blocks[id].clues);
                        self.blocks[id].clues.push(self.clues.len());
                    }
                }
                self.clues.push(clue);
            }
            while let Some(id) = work.pop() {
                if self.clues[id].cases.len() > 1 {
                    let mut clue = mem::take(&mut self.clues[id]);
                    self.revise(&mut clue, &mut work)?;
                    self.clues[id] = clue;
                }
            }
            Ok(())
        }

        /// Strikes out cases, keeps what the rest agree on, and adds to `work` the clues this may help.
        fn revise(&mut self, clue: &mut Clue, work: &mut Vec<usize>) -> Result<(), Contradiction> {
            let (ids, before, rule) = (clue.blocks, clue.cases.len(), self.block_rule);
            clue.cases.retain_mut(|case| {
                (0..3).all(|k| case[k].meet(self.blocks[ids[k]].options, rule).map(|met| case[k] = met).is_some())
            });
            if clue.cases.len() > 1 {
                let nearby = ids.iter().flat_map(|&id| &self.blocks[id].clues).map(|&other| &self.clues[other]);
                for other in nearby.filter(|other| other.cases.len() > 1) {
                    let fit = |ours: &[Options; 3], theirs: &[Options; 3]| {
                        (0..3).all(|k| {
                            (0..3).all(|j| ids[k] != other.blocks[j] || ours[k].meet(theirs[j], rule).is_some())
                        })
                    };
                    clue.cases.retain(|ours| other.cases.iter().any(|theirs| fit(ours, theirs)));
                }
            }
            for (k, id) in ids.into_iter().enumerate() {
                let block = &mut self.blocks[id];
                let allowed = clue.cases.iter().fold(0, |allowed, case| allowed | case[k].0);
                let options = block.options.meet(Options(allowed), rule).ok_or(Contradiction)?;
                if options != block.options || clue.cases.len() < before {
                    self.located += (options.hazards() ^ block.options.hazards()).count_ones();
                    block.options = options;
                    work.extend(&block.clues);
                }
            }
            Ok(())
        }

        fn block(&mut self, corner: Cell) -> usize {
            let id = *self.index.entry(corner).or_insert(self.blocks.len());
            if id == self.blocks.len() {
                self.blocks.push(Block {
                    options: self.untouched(corner),
                    visited: 0,
                    warnings: [0; 9],
                    clues: Vec::new(),
                });
            }
            id
        }

        /// A block before any clue. The start or the flag may have replaced its hazard, and under the
        /// rule a block that the edge cuts short has none.
        fn untouched(&self, corner: Cell) -> Options {
            let bit = |cell: Cell| if block_corner(cell) == corner { 1 << locate(cell).1 } else { 0 };
            let empty = match self.walls(corner) {
                1.. if self.block_rule => NINE,
                walls => walls | bit(self.board.start) | bit(self.board.flag),
            };
            Options((VACANT - 1) | if empty == 0 { 0 } else { VACANT }).put(empty, Content::Empty)
        }

        /// The cells of a block that are off the board.
        fn walls(&self, corner: Cell) -> u32 {
            let whole = self.board.contains(corner) && self.board.contains(corner.offset(2, 2));
            if whole {
                0
            } else {
                (0..9).map(|i| u32::from(!self.board.contains(corner.offset(i / 3, i % 3))) << i).sum()
            }
        }
    }

    /// The board read two ways, since the game does not say whether it keeps the block rule.
    pub struct Beliefs {
        local: Knowledge,
        /// With the rule, until something contradicts it.
        ruled: Option<Knowledge>,
        /// What `local` has yet to hear. It rests while the rule is trusted.
        backlog: Vec<(Cell, Warnings)>,
    }

    impl Beliefs {
        pub fn new(board: Board) -> Self {
            Self { local: Knowledge::new(board, false), ruled: Some(Knowledge::new(board, true)), backlog: Vec::new() }
        }

        /// The knowledge to move on.
        pub fn in_force(&self) -> &Knowledge {
            self.ruled.as_ref().filter(|_| self.local.located >= EVIDENCE).unwrap_or(&self.local)
        }

        /// How likely an unknown cell is to kill. An unbroken rule is the best guide, trusted or not.
        pub fn risk(&self, cell: Cell) -> f32 {
            match self.ruled.as_ref().map(|ruled| ruled.status(cell)) {
                Some(Status::Safe) => 0.0,
                Some(Status::Hazard) => 1.0,
                _ => self.in_force().suspicion(cell),
            }
        }

        pub fn hear(&mut self, cell: Cell, warnings: Warnings) -> Result<(), Contradiction> {
            self.ruled.take_if(|ruled| ruled.hear(cell, warnings).is_err());
            self.backlog.push((cell, warnings));
            if !self.in_force().block_rule {
                self.backlog.drain(..).try_for_each(|(cell, warnings)| self.local.hear(cell, warnings))?;
            }
            Ok(())
        }
    }
}

/// What to do next: win if the way is proven, else listen nearby, else listen elsewhere, else guess.
pub mod planning {
    use super::grid::Cell;
    use super::knowledge::{Beliefs, Knowledge, Status};
    use super::touring::tour;
    use fxhash::FxHashMap;
    use itertools::Itertools;
    use std::collections::VecDeque;

    /// This far behind the record, the player looks for a better place than the one it is in.
    const SLACK: f32 = 6.0;
    /// What a step of that journey costs, in remoteness.
    const STEP_COST: f32 = 0.25;
    /// After this many round trips with no new record, and at each doubling, the flag may be shut in.
    const PATIENCE: usize = 32;

    pub enum Plan {
        /// A walk that listens. Its last move ends the reply before it.
        Explore(Vec<Cell>),
        /// A walk over the flag and home.
        Win(Vec<Cell>),
        WalledOff,
    }

    #[derive(Default)]
    pub struct Planner {
        /// The player's least remoteness so far.
        record: Option<f32>,
        /// Round trips since the last record or guess.
        stalled: usize,
    }

    impl Planner {
        pub fn plan(&mut self, beliefs: &Beliefs, at: Cell) -> Plan {
            let known = beliefs.in_force();
            if let Some(walk) = win(known, at) {
                return Plan::Win(walk);
            }
            let here = known.board.remoteness(at);
            let (record, stalled) = match self.record {
                Some(record) if record <= here => (record, self.stalled + 1),
                _ => (here, 0),
            };
            (self.record, self.stalled) = (Some(record), stalled);

            // If the flag is shut in, exploring the rest of the board cannot help.
            let suspicious = self.stalled >= PATIENCE && self.stalled.is_power_of_two();
            let pocket = suspicious.then(|| enclosure(known, known.board.flag, 16 * self.stalled)).flatten();
            let nearby = (pocket.is_none() && here < record + SLACK).then(|| tour(known, at)).flatten();
            let elsewhere = || {
                let mut walk = approach(known, at, record, pocket.as_ref())?;
                walk.extend(tour(known, walk.last().copied().unwrap_or(at))?);
                Some(walk)
            };
            let gamble = || guess(beliefs, at).inspect(|_| self.stalled = 0);
            nearby.or_else(elsewhere).or_else(gamble).map_or(Plan::WalledOff, Plan::Explore)
        }
    }

    /// The shortest proven walk to the flag, and from there to the start. One search from the flag
    /// finds both.
    fn win(known: &Knowledge, at: Cell) -> Option<Vec<Cell>> {
        // Until the very end nothing beside the flag is proven, and there is no need to search.
        known.board.flag.neighbours().iter().find(|&&cell| cell == at || known.is_safe(cell))?;
        let mut flood = Flood::new(known.board.flag);
        let mut path_to = |target: Cell| {
            while !flood.has(target) {
                flood.next(|cell| known.is_safe(cell))?;
            }
            Some(flood.path(target))
        };
        let (back, home) = (path_to(at)?, path_to(known.board.start)?);
        Some(back.into_iter().rev().chain([known.board.flag]).skip(1).chain(home).collect())
    }

    /// The proven way to the best cell that has something to teach, inside `pocket` if there is one.
    fn approach(known: &Knowledge, at: Cell, record: f32, pocket: Option<&Flood>) -> Option<Vec<Cell>> {
        let teaches =
            |cell: Cell| known.status(cell) == Status::Safe && known.unknown_neighbours(cell).next().is_some();
        let (mut flood, mut best) = (Flood::new(at), None);
        while let Some((cell, steps)) = flood.next(|cell| known.is_safe(cell)) {
            let (least, journey) = (best.map_or(f32::MAX, |(cost, _)| cost), STEP_COST * steps as f32);
            let cost = known.board.remoteness(cell) + journey;
            if least <= record + journey {
                break;
            } else if cost < least && pocket.is_none_or(|pocket| pocket.has(cell)) && teaches(cell) {
                best = Some((cost, cell));
            }
        }
        best.map(|(_, cell)| flood.path(cell))
    }

    /// Into the least risky unknown cell that may lead to the flag, and back out to end its reply.
    fn guess(beliefs: &Beliefs, at: Cell) -> Option<Vec<Cell>> {
        let known = beliefs.in_force();
        let flag = known.board.flag;
        let (mut flood, mut doors) = (Flood::new(at), Vec::new());
        while let Some((step, _)) = flood.next(|cell| known.is_safe(cell)) {
            doors.extend(known.unknown_neighbours(step).map(|door| (step, door)));
        }
        let limit = 4 * flood.parents.len();
        let pocket = enclosure(known, flag, limit);
        let leads_on =
            |door| pocket.as_ref().map_or_else(|| enclosure(known, door, limit).is_none(), |pocket| pocket.has(door));
        // Risks are not negative, so their bits sort as they do.
        let ranked =
            doors.iter().sorted_by_cached_key(|&&(_, door)| (beliefs.risk(door).to_bits(), door.distance(flag)));
        let &(step, door) = ranked.into_iter().find(|&&(_, door)| leads_on(door))?;
        Some([flood.path(step), vec![door, step]].concat())
    }

    /// The unvisited cells that `from` may connect to, unless there are more than `limit`.
    fn enclosure(known: &Knowledge, from: Cell, limit: usize) -> Option<Flood> {
        let mut flood = Flood::new(from);
        while flood.next(|cell| matches!(known.status(cell), Status::Unknown | Status::Safe)).is_some() {
            if flood.parents.len() > limit {
                return None;
            }
        }
        Some(flood)
    }

    /// Breadth-first search, a cell at a time.
    struct Flood {
        parents: FxHashMap<Cell, Cell>,
        queue: VecDeque<(Cell, u32)>,
    }

    impl Flood {
        fn new(from: Cell) -> Self {
            Self { parents: FxHashMap::from_iter([(from, from)]), queue: [(from, 0)].into() }
        }

        /// The next nearest cell, and the steps to it.
        fn next(&mut self, passable: impl Fn(Cell) -> bool) -> Option<(Cell, u32)> {
            let (cell, steps) = self.queue.pop_front()?;
            for next in cell.neighbours() {
                if !self.has(next) && passable(next) {
                    self.parents.insert(next, cell);
                    self.queue.push_back((next, steps + 1));
                }
            }
            Some((cell, steps))
        }

        fn has(&self, cell: Cell) -> bool {
            self.parents.contains_key(&cell)
        }

        /// The steps to a cell that the flood has.
        fn path(&self, mut to: Cell) -> Vec<Cell> {
            let mut path = Vec::new();
            while self.parents[&to] != to {
                path.push(to);
                to = self.parents[&to];
            }
            path.reverse();
            path
        }
    }
}

/// The walk of one round trip, within an 11×11 window.
///
/// A *stop* is an unvisited safe cell with unknown neighbours. Hearing an unknown cell has a *worth*
/// that grows exponentially towards the flag, and each move pays a toll. The stops line the front,
/// so a good walk sweeps along it one way or the other: a longest path over the sorted stops.
mod touring {
    use super::grid::Cell;
    use super::knowledge::{Knowledge, block_corner};
    use itertools::Itertools;
    use std::cmp::Reverse;

    /// Worth grows by a factor of e to this power with each step towards the flag.
    const FOCUS: f32 = 0.65;
    /// Locating a hazard opens its whole block, so a cell also earns this share of the worth of the
    /// block's far corner. It earns less where a warning could mean either of two blocks.
    const JACKPOT: f32 = 0.4;
    const DOUBTFUL_JACKPOT: f32 = 0.12;
    /// A move's price, as a share of all the worth on offer. Less buys fewer round trips with more moves.
    const TOLL: f32 = 0.038;
    const MAX_STOPS: usize = 8;

    /// A set of cells in the window, a bit each, row by row.
    type Cells = u128;
    const SIDE: i32 = 11;
    const LEFT_EDGE: Cells = ((1 << (SIDE * SIDE)) - 1) / ((1 << SIDE) - 1);

    fn around(cells: Cells) -> Cells {
        (cells & !LEFT_EDGE) >> 1 | (cells << 1) & !LEFT_EDGE | cells >> SIDE | cells << SIDE
    }

    fn lowest(cells: Cells) -> Cells {
        cells & cells.wrapping_neg()
    }

    fn each(mut cells: Cells) -> impl Iterator<Item = Cells> + Clone {
        std::iter::from_fn(move || (cells != 0).then(|| lowest(cells)).inspect(|bit| cells ^= bit))
    }

    struct Window<'a> {
        known: &'a Knowledge,
        corner: Cell,
        /// The signs of the way to the flag, down and right.
        heading: (i32, i32),
        /// The player's remoteness.
        level: f32,
        safe: Cells,
        unknown: Cells,
        visited: Cells,
    }

    /// `hears` holds a tag and a worth for each unknown neighbour. A tag is a bit of a `u64`, so cells
    /// 8 apart share one: at worst, a walk is undervalued.
    #[derive(Clone, Copy)]
    struct Stop {
        bit: Cells,
        cell: Cell,
        hears: [(u64, f32); 4],
    }

    /// The best walk found that ends at `stop`. It extends the sweep numbered `before`.
    #[derive(Clone, Copy)]
    struct Sweep {
        stop: usize,
        before: usize,
        heard: u64,
        profit: f32,
    }

    /// A walk from `from` that hears something new, if the window has one.
    pub fn tour(known: &Knowledge, from: Cell) -> Option<Vec<Cell>> {
        let window = Window::new(known, from);
        let stops = window.stops(from);
        let (_, on_offer) =
            stops.iter().fold((0, 0.0), |(heard, sum), stop| (heard | stop.tags(), sum + stop.gain(heard)));
        let toll = TOLL * on_offer;
        let steps = window.steps(&stops);

        // Stop 0 is the player's own cell, whose open reply is heard at no cost.
        let mut sweeps = Vec::with_capacity(2 * stops.len());
        sweeps.push(Sweep { stop: 0, before: 0, heard: stops[0].tags(), profit: stops[0].gain(0) });
        for backwards in [false, true] {
            let first = sweeps.len();
            for stop in (1..stops.len()).map(|i| if backwards { stops.len() - i } else { i }) {
                let extend = |before: usize| {
                    let Sweep { stop: last, heard, profit, .. } = sweeps[before];
                    (profit + stops[stop].gain(heard) - toll * steps[last][stop], before)
                };
                let (profit, before) =
                    (first..sweeps.len()).map(extend).fold(extend(0), |a, b| if b.0 > a.0 { b } else { a });
                sweeps.push(Sweep { stop, before, heard: sweeps[before].heard | stops[stop].tags(), profit });
            }
        }

        // The closing move is also the first of the next walk, so ground that it gains refunds tolls.
        let endings = sweeps.iter().filter(|sweep| sweep.heard != 0).filter_map(|sweep| {
            let closers = each(around(stops[sweep.stop].bit) & window.safe).map(|bit| window.cell(bit));
            let closer = closers.min_by_key(|closer| closer.distance(known.board.flag))?;
            Some((sweep.profit + toll * window.lead(closer), sweep, closer))
        });
        let (_, mut sweep, closer) = endings.max_by(|a, b| a.0.total_cmp(&b.0))?;
        // Trace the walk backwards, stepping inwards through the rings around each earlier stop.
        let mut walk = vec![closer];
        while sweep.stop != 0 {
            let (before, mut bit) = (&sweeps[sweep.before], stops[sweep.stop].bit);
            let rings = window.rings(stops[before.stop].bit).take_while(|ring| ring & bit == 0).collect_vec();
            for ring in rings.iter().rev() {
                walk.push(window.cell(bit));
                bit = lowest(around(bit) & ring);
            }
            sweep = before;
        }
        walk.reverse();
        Some(walk)
    }

    impl<'a> Window<'a> {
        /// Centred one cell ahead of the player.
        fn new(known: &'a Knowledge, from: Cell) -> Self {
            let flag = known.board.flag;
            let heading = ((flag.row - from.row).signum(), (flag.column - from.column).signum());
            let corner = from.offset(heading.0 - SIDE / 2, heading.1 - SIDE / 2);
            let [safe, unknown, visited] = known.survey::<SIDE>(corner);
            Self { known, corner, heading, level: known.board.remoteness(from), safe, unknown, visited }
        }

        /// The player's own cell, then the best stops in reach, in order along the front.
        fn stops(&self, from: Cell) -> Vec<Stop> {
            let here = 1 << ((from.row - self.corner.row) * SIDE + from.column - self.corner.column);
            let reach = self.rings(here).last().unwrap_or(here);
            let others = reach & !self.visited & around(self.unknown & !self.heard_from(here));
            let mut stops = Vec::with_capacity(1 + others.count_ones() as usize);
            stops.extend([here].into_iter().chain(each(others)).map(|bit| self.stop(bit)));
            if stops.len() > 1 + MAX_STOPS {
                let heard = stops[0].tags();
                stops[1..].sort_by_cached_key(|stop| Reverse(stop.gain(heard).to_bits()));
                stops.truncate(1 + MAX_STOPS);
            }
            let sideways = if self.heading.0 * self.heading.1 > 0 { -1 } else { 1 };
            stops[1..].sort_by_key(|stop| stop.cell.row + sideways * stop.cell.column);
            stops
        }

        fn stop(&self, bit: Cells) -> Stop {
            let unknown = each(self.heard_from(bit)).map(|bit| self.cell(bit));
            let jackpot = if unknown.clone().map(block_corner).all_equal() { JACKPOT } else { DOUBTFUL_JACKPOT };
            let worth = |cell: Cell| (FOCUS * self.lead(cell)).exp();
            let mut hears = [(0, 0.0); 4];
            for (slot, cell) in hears.iter_mut().zip(unknown) {
                let far_corner = block_corner(cell).offset(1 + self.heading.0, 1 + self.heading.1);
                let bonus = if self.known.block_rule { jackpot * worth(far_corner) } else { 0.0 };
                *slot = (1 << (cell.row % 8 * 8 + cell.column % 8), worth(cell) + bonus);
            }
            Stop { bit, cell: self.cell(bit), hears }
        }

        /// The unknown cells that a step onto `bit` would be news of.
        fn heard_from(&self, bit: Cells) -> Cells {
            around(bit & !self.visited) & self.unknown
        }

        /// The length of the shortest proven path between each pair of stops.
        fn steps(&self, stops: &[Stop]) -> [[f32; 1 + MAX_STOPS]; 1 + MAX_STOPS] {
            // Each ring that falls short of a stop adds one step.
            let mut steps = [[0.0; 1 + MAX_STOPS]; 1 + MAX_STOPS];
            for (a, stop) in stops.iter().enumerate() {
                let targets = stops[..a].iter().fold(0, |bits, stop| bits | stop.bit);
                for ring in self.rings(stop.bit).take_while(|ring| targets & !ring != 0) {
                    for b in 0..a {
                        steps[a][b] += f32::from(ring & stops[b].bit == 0);
                    }
                }
                (0..a).for_each(|b| steps[b][a] = steps[a][b]);
            }
            steps
        }

        /// The cells within 0, 1, 2… proven steps of `bit`.
        fn rings(&self, bit: Cells) -> impl Iterator<Item = Cells> {
            std::iter::successors(Some(bit), |&inner| {
                Some(inner | around(inner) & self.safe).filter(|&outer| outer != inner)
            })
        }

        fn cell(&self, bit: Cells) -> Cell {
            let place = bit.trailing_zeros() as i32;
            self.corner.offset(place / SIDE, place % SIDE)
        }

        /// How much nearer to the flag `cell` is than the player.
        fn lead(&self, cell: Cell) -> f32 {
            self.level - self.known.board.remoteness(cell)
        }
    }

    impl Stop {
        fn tags(&self) -> u64 {
            self.hears.iter().fold(0, |tags, (tag, _)| tags | tag)
        }

        /// The worth that this stop adds to a walk that hears `heard` anyway.
        fn gain(&self, heard: u64) -> f32 {
            self.hears.iter().map(|&(tag, worth)| if heard & tag == 0 { worth } else { 0.0 }).sum()
        }
    }
}

/// What the person watching sees, all on stderr.
mod display {
    use super::grid::Cell;
    use super::knowledge::{Knowledge, Status};
    use itertools::Itertools;
    use std::io::{self, IsTerminal, Write};
    use std::time::{Duration, Instant};

    const ERASE_LINE: &str = "\r\x1b[K";

    /// Prints over the progress line, if there is one.
    pub fn say(text: &str) {
        let erase = if io::stderr().is_terminal() { ERASE_LINE } else { "" };
        let _ = io::stderr().write_all(format!("{erase}{text}\n").as_bytes());
    }

    /// When the progress line is next due: never, unless stderr is a terminal.
    pub struct Progress(Option<Instant>);

    impl Progress {
        pub fn new() -> Self {
            Self(io::stderr().is_terminal().then(Instant::now))
        }

        pub fn show(&mut self, distance: u32, round_trips: usize) {
            if self.0.is_some_and(|due| due <= Instant::now()) {
                let _ = write!(
                    io::stderr(),
                    "{ERASE_LINE}frog-maze: round trip {round_trips}, {distance} cells from the flag"
                );
                self.0 = Some(Instant::now() + Duration::from_millis(100));
            }
        }
    }

    pub fn trace(known: &Knowledge, at: Cell, round_trips: usize) {
        let symbol = |cell: Cell| match known.status(cell) {
            _ if cell == at => '@',
            _ if cell == known.board.flag => 'F',
            Status::Wall => '#',
            Status::Unknown => '?',
            Status::Safe => '.',
            Status::Visited { warnings } => char::from(b'0' + warnings),
            Status::Hazard => 'X',
        };
        let picture = (-10..10).map(|down| (-10..10).map(|right| symbol(at.offset(down, right))).join(" ")).join("\n");
        let basis = if known.block_rule { "the block rule" } else { "local deductions" };
        say(&format!("round trip {round_trips}: at {at}, moving on {basis}\n{picture}"));
    }
}
