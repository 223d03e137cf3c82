//! # Fifteen Puzzle (SharifCTF 8)
//!
//! Input: 128 boards of the 15-puzzle. Output: `SharifCTF{HEX}`, where board i gives bit i.
//! The statement says that 1 means solvable, but the contest accepted the complement, so that is
//! the default here.
//!
//! Read the tiles row by row, and call a pair that is out of order an inversion. A sideways slide
//! changes no pair. A vertical one carries a tile past three others and the blank to the next row.
//! So no slide changes the parity of inversions plus the blank's row, and a board is solvable
//! exactly when that parity is the goal's. With a bit for each tile, it takes one pass to find.
//!
//! The input comes in runs of whole lines. Between boards, `official::board` tries to take the next
//! one whole, in the contest's exact layout. Whatever it declines goes to a tolerant line reader,
//! which owns every error message.
//!
//! O(N) time, and memory for the flag alone. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/fifteen_puzzle.rs` checks it on boards slid from the goal, and the paths against each other.

use std::io::{self, Write};
use std::process::ExitCode;

const HELP: &str = "\
Turns the solvability of 15-puzzle boards into the bits of a flag. Board i gives bit i.

Usage: fifteen-puzzle [--as-stated] [--explain] < BOARDS

A board is a grid as in the contest, one line of 16 tiles or four lines of 4.
In plain boards the blank is 0, 16, x, X or _.

The statement says that 1 means solvable, but the flag the contest accepted is the
complement. The default output is the accepted one: 1 means unsolvable.

  --as-stated  give the statement's reading: 1 means solvable
  --explain    write the working to stderr, a line a board
  -h, --help   print this help

Exit status: 0 success, 1 bad input, 2 bad usage.
";

const CONTEST_BOARDS: u64 = 128;

/// One line that tells the user what is wrong.
pub type Fault = String;

fn main() -> ExitCode {
    let (mut as_stated, mut explain, mut help) = (false, false, false);
    for arg in std::env::args_os().skip(1) {
        match arg.to_str() {
            Some("--as-stated") => as_stated = true,
            Some("--explain") => explain = true,
            Some("-h" | "--help") => help = true,
            _ => return fail(2, &format!("unknown argument {arg:?}; the boards go on stdin, see --help")),
        }
    }
    let answer = if help { Ok(HELP.into()) } else { solve(as_stated, explain) };
    match answer.map(|text| io::stdout().write_all(text.as_bytes())) {
        Err(fault) => fail(1, &fault),
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => fail(1, &format!("cannot write: {error}")),
        Ok(_) => ExitCode::SUCCESS,
    }
}

fn fail(status: u8, fault: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "fifteen-puzzle: {fault}");
    ExitCode::from(status)
}

fn solve(as_stated: bool, explain: bool) -> Result<String, Fault> {
    let mut notes = io::BufWriter::new(io::stderr());
    // The flag's hex digits, least significant first.
    let (mut digits, mut boards) = (vec![0u8; CONTEST_BOARDS as usize / 4], 0);
    reader::for_each_board(io::stdin().lock(), official::board, |board| {
        let bit = u8::from(board.solvable() == as_stated);
        if explain {
            let _ = writeln!(notes, "board {boards}: {board}, bit {bit}");
        }
        match digits.get_mut((boards / 4) as usize) {
            Some(digit) => *digit |= bit << (boards % 4),
            None => digits.push(bit),
        }
        boards += 1;
    })?;
    if boards != CONTEST_BOARDS {
        let _ = writeln!(notes, "fifteen-puzzle: note: the contest has {CONTEST_BOARDS} boards, this input {boards}");
    }
    let hex: String = digits.iter().rev().map(|&digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect();
    Ok(format!("SharifCTF{{{hex}}}\n"))
}

pub mod board {
    use std::fmt;

    /// Tile t is bit t - 1, and the blank is the top bit, so a set of tiles is their union.
    pub type Tile = u16;
    pub const BLANK: Tile = 1 << 15;

    /// Four tiles side by side, the leftmost in the low bits, so that one operation handles all four.
    pub type Row = u64;
    const EACH: Row = 0x0001_0001_0001_0001;

    pub fn row(tiles: &[Tile]) -> Row {
        tiles.iter().rev().fold(0, |row, &tile| row << 16 | Row::from(tile))
    }

    /// Holds each tile once.
    pub struct Board(pub [Row; 4]);

    impl Board {
        /// Whether slides reach the usual goal: 1 to 15 in order, then the blank.
        pub fn solvable(&self) -> bool {
            // One bit of `odd` flips for each inversion, and one for each row from the blank's down.
            // The goal has no inversions and one such row.
            let (mut seen, mut odd): (Row, Row) = (0, 0);
            for row in self.0 {
                // Multiplying by `EACH` makes running sums: each place gets the set of tiles up to it.
                seen = (row + (seen >> 48)).wrapping_mul(EACH);
                let larger = !(row | (row - EACH) | (Row::from(BLANK) * EACH));
                odd ^= seen & (larger | Row::from(BLANK) << 48);
            }
            odd.count_ones() % 2 == 1
        }
    }

    /// The working, as a player would do it on paper.
    impl fmt::Display for Board {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            let tiles: [Tile; 16] = std::array::from_fn(|i| (self.0[i / 4] >> (i % 4 * 16)) as Tile);
            let larger_before = |i: usize| tiles[..i].iter().filter(|&&tile| tile != BLANK && tile > tiles[i]).count();
            let inversions: usize = (0..16).map(larger_before).sum();
            let row = tiles.iter().take_while(|&&tile| tile != BLANK).count() / 4 + 1;
            let verdict = if self.solvable() { "solvable" } else { "unsolvable" };
            write!(f, "inversions {inversions}, blank in row {row} from the top, {verdict}")
        }
    }
}

/// The fast path: one board in the contest's exact layout.
pub mod official {
    use super::board::{BLANK, Board, Row, Tile};

    /// A label, four rules, four rows and two empty lines.
    pub const LINES: u64 = 11;
    /// The bytes of a rule and the row under it.
    const STRIDE: usize = 28;

    /// The tile that two bytes spell, or 0.
    static TILES: [Tile; 1 << 16] = {
        let (mut tiles, mut t) = ([0; 1 << 16], 1);
        while t <= 15 {
            tiles[key([if t < 10 { b' ' } else { b'1' }, b'0' + t % 10])] = 1 << (t - 1);
            t += 1;
        }
        tiles[key(*b"  ")] = BLANK;
        tiles
    };

    const fn key(spelling: [u8; 2]) -> usize {
        u16::from_le_bytes(spelling) as usize
    }

    /// Takes board number `index` off the front of `text`, and returns it with the rest.
    pub fn board(text: &[u8], index: u64) -> Option<(Board, &[u8])> {
        let text = text.strip_prefix(b"Puzzle for bit ")?;
        let (mut label, mut digits) = (0, 0);
        while digits < 18 && text.get(digits)?.is_ascii_digit() {
            label = label * 10 + u64::from(text[digits] - b'0');
            digits += 1;
        }
        let text = text[digits..].strip_prefix(b":\n")?;
        let rest = text.get(4 * STRIDE..)?.strip_prefix(b"\n\n")?;
        let (mut rows, mut all) = ([0; 4], 0);
        for (row, lines) in rows.iter_mut().zip(text[..4 * STRIDE].chunks_exact(STRIDE)) {
            let cells = lines.strip_prefix(b"+--+--+--+--+\n|")?.strip_suffix(b"\n")?;
            for (column, cell) in cells.chunks_exact(3).enumerate() {
                let mut spelling = [0; 2];
                spelling.copy_from_slice(cell.strip_suffix(b"|")?);
                *row |= Row::from(TILES[key(spelling)]) << (16 * column);
            }
            all |= *row;
        }
        // Sixteen cells cover sixteen bits only if each holds a different tile.
        let all = (all | all >> 16 | all >> 32 | all >> 48) as Tile;
        (digits > 0 && label == index && all == !0).then_some((Board(rows), rest))
    }
}

/// The line reader.
pub mod reader {
    use super::board::{BLANK, Board, Tile, row};
    use super::{Fault, input, official};
    use std::io::Read;

    pub fn for_each_board(
        source: impl Read,
        fast: impl Fn(&[u8], u64) -> Option<(Board, &[u8])>,
        mut visit: impl FnMut(&Board),
    ) -> Result<(), Fault> {
        let mut reader = Reader::default();
        input::for_each_run(source, |mut run| {
            while !run.is_empty() {
                if let (None, Some((board, rest))) = (reader.begun, fast(run, reader.boards)) {
                    visit(&board);
                    (reader.line, reader.boards, run) = (reader.line + official::LINES, reader.boards + 1, rest);
                    continue;
                }
                let len = run.iter().position(|&b| b == b'\n').map_or(run.len(), |i| i + 1);
                if let Some(board) = reader.read_line(&run[..len])? {
                    visit(&board);
                }
                run = &run[len..];
            }
            Ok(())
        })?;
        reader.finish()
    }

    #[derive(Default)]
    struct Reader {
        line: u64,
        /// The number of boards that the input states, and its line.
        stated: Option<(u64, u64)>,
        title_numbers: usize,
        boards: u64,
        /// The line where the unfinished board began, and its tiles so far.
        begun: Option<u64>,
        tiles: Vec<Tile>,
    }

    impl Reader {
        fn read_line(&mut self, raw: &[u8]) -> Result<Option<Board>, Fault> {
            self.line += 1;
            let read = input::text(raw).and_then(|text| self.read_text(&text));
            read.map_err(|fault| format!("line {}, board {}: {fault}", self.line, self.boards))?;
            if self.tiles.len() < 16 {
                return Ok(None);
            }
            let board = Board(std::array::from_fn(|i| row(&self.tiles[4 * i..][..4])));
            self.tiles.clear();
            (self.begun, self.boards) = (None, self.boards + 1);
            Ok(Some(board))
        }

        fn read_text(&mut self, text: &str) -> Result<(), Fault> {
            let is_separator = |c: char| c.is_whitespace() || ",;[](){}'\"".contains(c);
            let words: Vec<&str> = text.split(is_separator).filter(|word| !word.is_empty()).collect();
            let heading = self.boards == 0 && self.begun.is_none();
            match words[..] {
                [] => Ok(()),
                _ if text.contains("--") && text.chars().all(|c| "+-| ".contains(c)) => Ok(()),
                [a, b, c, label] if [a, b, c].join(" ").eq_ignore_ascii_case("puzzle for bit") => {
                    self.read_label(label)
                }
                [count] if heading && self.stated.is_none() && count.parse::<u64>().is_ok() => {
                    self.stated = count.parse().ok().map(|count| (count, self.line));
                    Ok(())
                }
                // Titles hold too few numbers between them to hide a damaged board. If they hide a
                // part of one, the rows that are left do not make whole boards.
                _ if heading && input::has_word(text) && self.title_numbers + numbers(text) < 12 => {
                    self.title_numbers += numbers(text);
                    Ok(())
                }
                _ => match text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) {
                    Some(cells) => self.read_row(&cells.split('|').map(str::trim).collect::<Vec<_>>()),
                    None => self.read_row(&words),
                },
            }
        }

        fn read_label(&mut self, label: &str) -> Result<(), Fault> {
            if self.begun.replace(self.line).is_some() {
                Err(format!("a label comes while the board is unfinished, with {} of 16 tiles", self.tiles.len()))
            } else if label.trim_end_matches(':').parse() != Ok(self.boards) {
                Err(format!("labels must run 0, 1, 2 and so on, but this one is {}", input::quote(label)))
            } else {
                Ok(())
            }
        }

        fn read_row(&mut self, cells: &[&str]) -> Result<(), Fault> {
            let (len, before) = (cells.len(), self.tiles.len());
            if len != 4 && len != 16 {
                let text = input::quote(&cells.join(" "));
                return Err(format!("a row has 4 or 16 tiles, but this one has {len}: {text}"));
            } else if before + len > 16 {
                return Err(format!("a row of 16 comes while the board is unfinished, with {before} tiles"));
            }
            self.begun.get_or_insert(self.line);
            for cell in cells {
                match tile(cell)? {
                    BLANK if self.tiles.contains(&BLANK) => return Err("the blank is repeated".into()),
                    tile if self.tiles.contains(&tile) => return Err(format!("tile {cell} is repeated")),
                    tile => self.tiles.push(tile),
                }
            }
            Ok(())
        }

        fn finish(&self) -> Result<(), Fault> {
            match (self.begun, self.stated, self.boards) {
                (Some(line), _, board) => Err(format!(
                    "line {line}, board {board}: the board is unfinished, with {} of 16 tiles",
                    self.tiles.len()
                )),
                (_, Some((count, line)), boards) if count != boards => {
                    Err(format!("line {line}: the board count is {count}, but the input has {boards}"))
                }
                (_, _, 0) => Err("the input is empty: it has no boards".into()),
                _ => Ok(()),
            }
        }
    }

    fn tile(cell: &str) -> Result<Tile, Fault> {
        match (cell, cell.parse::<u8>()) {
            ("" | "x" | "X" | "_", _) | (_, Ok(0 | 16)) => Ok(BLANK),
            (_, Ok(number @ 1..=15)) => Ok(1 << (number - 1)),
            _ => Err(format!("{} is not a tile: use 1 to 15, and 0, 16, x, X or _ for the blank", input::quote(cell))),
        }
    }

    fn numbers(text: &str) -> usize {
        text.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty()).count()
    }
}

/// Text as people save it, in bounded memory.
mod input {
    use super::Fault;
    use std::io::{self, Read};

    const MAX_LINE: usize = 4096;
    const PAGE: usize = 4096;
    const READ_SIZE: usize = 64 * PAGE;

    /// Passes on the input as UTF-8, in runs of whole lines. A line with no end, because it is the
    /// last or is too long, is a run by itself.
    pub fn for_each_run(mut source: impl Read, mut visit: impl FnMut(&[u8]) -> Result<(), Fault>) -> Result<(), Fault> {
        let unreadable = |error: io::Error| format!("cannot read the input: {error}");
        let mut mark = Vec::new();
        source.by_ref().take(2).read_to_end(&mut mark).map_err(unreadable)?;
        let mut source: Box<dyn Read> = match mark[..] {
            [0xff, 0xfe] => Box::new(Utf16(source, u16::from_le_bytes)),
            [0xfe, 0xff] => Box::new(Utf16(source, u16::from_be_bytes)),
            _ => Box::new(mark.as_slice().chain(source)),
        };
        // Reads land on a page boundary, where the kernel copies fastest. The unfinished line of one
        // read is moved to just before that boundary, so the next read continues it.
        let mut buffer = vec![0; MAX_LINE + PAGE + READ_SIZE];
        let landing = MAX_LINE + buffer[MAX_LINE..].as_ptr().align_offset(PAGE) % PAGE;
        let mut start = landing;
        loop {
            let end = landing + source.read(&mut buffer[landing..][..READ_SIZE]).map_err(unreadable)?;
            let cut = buffer[landing..end].iter().rposition(|&b| b == b'\n').map_or(start, |i| landing + i + 1);
            visit(&buffer[start..cut])?;
            if end == landing || end - cut > MAX_LINE {
                return visit(&buffer[cut..end]);
            }
            start = landing - (end - cut);
            buffer.copy_within(cut..end, start);
        }
    }

    /// A line without its byte order mark, indentation, trailing spaces and line end.
    pub fn text(raw: &[u8]) -> Result<String, Fault> {
        let raw = raw.strip_suffix(b"\n").unwrap_or(raw);
        let text = String::from_utf8_lossy(&raw[..raw.len().min(MAX_LINE)]);
        match text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}') {
            text if text.contains('\r') => Err("lines end in a lone CR; save the file with LF or CRLF".into()),
            text if text.contains('\0') => Err("NUL byte; save the file as UTF-8, or as UTF-16 with a BOM".into()),
            _ if raw.len() > MAX_LINE => Err(format!("the line is longer than {MAX_LINE} bytes")),
            text => Ok(text.into()),
        }
    }

    /// Two letters in a row tell a title from a mistyped number such as `1O`.
    pub fn has_word(text: &str) -> bool {
        text.chars().zip(text.chars().skip(1)).any(|(a, b)| a.is_alphabetic() && b.is_alphabetic())
    }

    /// The start of `text`, fit to show in a message.
    pub fn quote(text: &str) -> String {
        format!("{:?}", text.chars().take(40).collect::<String>())
    }

    /// Reads UTF-16 as UTF-8, a code unit at a time. Only a title can hold a surrogate pair.
    struct Utf16<R>(R, fn([u8; 2]) -> u16);

    impl<R: Read> Read for Utf16<R> {
        fn read(&mut self, out: &mut [u8]) -> io::Result<usize> {
            let (mut pair, mut len) = ([0; 2], 0);
            while len + 4 <= out.len() && !out[..len].ends_with(b"\n") && self.0.read(&mut pair[..1])? == 1 {
                self.0
                    .read_exact(&mut pair[1..])
                    .map_err(|error| io::Error::new(error.kind(), "its UTF-16 is cut short"))?;
                len += char::from_u32(self.1(pair).into()).unwrap_or('\u{fffd}').encode_utf8(&mut out[len..]).len();
            }
            Ok(len)
        }
    }
}
