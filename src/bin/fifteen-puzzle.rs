//! # Fifteen Puzzle (SharifCTF 8)
//!
//! Input: 128 boards of the 15-puzzle. Output: `SharifCTF{HEX}`, where board i gives bit i.
//! The statement says that 1 means solvable, but the contest accepted the complement, so that is
//! the default here.
//!
//! Read the tiles row by row, and call a pair that is out of order an inversion. A sideways slide
//! changes no pair. A vertical one carries a tile past three others and the blank to the next row.
//! So no slide changes the parity of inversions plus the blank's row, and a board is solvable
//! exactly when that parity is the goal's. The goal is 1 to 15 in order, then the blank.
//!
//! Between boards, `contest::board` tries to take the next one whole, in the contest's exact layout.
//! Whatever it declines goes to a tolerant line reader, which owns every error message.
//!
//! O(N) time, and memory for the flag alone. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/fifteen_puzzle.rs` checks it on boards slid from the goal, and the paths against each other.

use std::io::{self, Write};

/// Tile t is bit t - 1, and the blank is the top bit, so a set of tiles is their union.
pub type Tile = u16;
const BLANK: Tile = 1 << 15;

/// Four sets of tiles side by side, the leftmost in the low bits, so that one operation handles all four.
pub type Row = u64;
const EACH: Row = 0x0001_0001_0001_0001;

/// Holds each tile and the blank once.
pub type Board = [Row; 4];

/// One line that tells the user what is wrong.
pub type Fault = String;

fn main() {
    let flag = flag(&cli::options()).unwrap_or_else(|fault| cli::fail(1, &fault));
    cli::answer(format!("SharifCTF{{{flag}}}"))
}

/// A tile's inversions are the larger tiles seen before it. In a first row of `3 1 4 2` there are three:
///
/// ```text
/// row             {3}      {1}      {4}        {2}
/// seen            {3}      {1,3}    {1,3,4}    {1,2,3,4}
/// larger          {4..15}  {2..15}  {5..15}    {3..15}
/// seen & larger   {}       {3}      {}         {3,4}
/// ```
pub fn solvable(board: &Board) -> bool {
    // Only parity matters, so whatever is to be counted flips a bit of `odd`.
    let (mut seen, mut odd): (Row, Row) = (0, 0);
    for &row in board {
        // The last set of the row above joins the first tile, and multiplying makes running unions.
        seen = (row + (seen >> 48)).wrapping_mul(EACH);
        // A bit less one is all the bits below it. The blank is in no inversion.
        let larger = !(row | (row - EACH) | (Row::from(BLANK) * EACH));
        odd ^= seen & larger;
        // One more flip for each row from the blank's down.
        odd ^= (seen >> 48) & Row::from(BLANK);
    }
    // The goal has no inversions, and one such row.
    odd.count_ones() % 2 == 1
}

/// The flag's hex digits.
fn flag(options: &cli::Options) -> Result<String, Fault> {
    const CONTEST_BOARDS: usize = 128;
    if options.explain {
        cli::note("solvable means that slides reach 1 to 15 in order, with the blank last");
    }
    let mut log = io::BufWriter::new(io::stderr());
    // Least significant first.
    let (mut digits, mut boards) = (vec![0u8; CONTEST_BOARDS / 4], 0);
    let notes = reader::for_each_board(io::stdin().lock(), |board| {
        let bit = u8::from(solvable(board) == options.as_stated);
        if options.explain {
            let _ = writeln!(log, "board {boards}: {}, bit {bit}", cli::explain(*board));
        }
        match digits.get_mut(boards / 4) {
            Some(digit) => *digit |= bit << (boards % 4),
            None => digits.push(bit),
        }
        boards += 1;
    })?;
    drop(log);
    notes.iter().for_each(|note| cli::note(note));
    if boards != CONTEST_BOARDS {
        cli::note(&format!("the contest has {CONTEST_BOARDS} boards, this input {boards}"));
    }
    Ok(digits.iter().rev().map(|&digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect())
}

/// The fast path: one board in the contest's exact layout.
mod contest {
    use super::{BLANK, Board, Row, Tile};

    /// A label, four rules, four rows and two empty lines.
    pub const LINES: u64 = 11;
    const RULE: &[u8] = b"+--+--+--+--+";

    /// The tile that two bytes spell, or the empty set.
    static TILES: [Tile; 1 << 16] = {
        let (mut tiles, mut t) = ([0; 1 << 16], 1);
        while t <= 15 {
            tiles[u16::from_le_bytes([if t < 10 { b' ' } else { b'1' }, b'0' + t % 10]) as usize] = 1 << (t - 1);
            t += 1;
        }
        tiles[u16::from_le_bytes(*b"  ") as usize] = BLANK;
        tiles
    };

    /// Takes board number `index` off the front of `text`, and returns it with the rest. Lines end in `end`.
    #[inline(always)]
    pub fn board<'a>(text: &'a [u8], index: u64, end: &[u8]) -> Option<(Board, &'a [u8])> {
        let text = text.strip_prefix(b"Puzzle for bit ")?;
        let (mut label, mut digits) = (0, 0);
        while digits < 18 && text.get(digits)?.is_ascii_digit() {
            label = label * 10 + u64::from(text[digits] - b'0');
            digits += 1;
        }
        let text = text[digits..].strip_prefix(b":")?.strip_prefix(end)?;
        let stride = 2 * (RULE.len() + end.len());
        let rest = text.get(4 * stride..)?.strip_prefix(end)?.strip_prefix(end)?;
        let (mut board, mut all) = ([0; 4], 0);
        for (row, lines) in board.iter_mut().zip(text[..4 * stride].chunks_exact(stride)) {
            let cells = lines.strip_prefix(RULE)?.strip_prefix(end)?.strip_prefix(b"|")?.strip_suffix(end)?;
            for (column, cell) in cells.chunks_exact(3).enumerate() {
                let mut spelling = [0; 2];
                spelling.copy_from_slice(cell.strip_suffix(b"|")?);
                *row |= Row::from(TILES[usize::from(u16::from_le_bytes(spelling))]) << (16 * column);
            }
            all |= *row;
        }
        // Sixteen cells cover sixteen bits only if each holds a different tile.
        let all = (all | all >> 16 | all >> 32 | all >> 48) as Tile;
        (digits > 0 && label == index && all == !0).then_some((board, rest))
    }
}

/// The line reader.
pub mod reader {
    use super::input::{self, quote};
    use super::{BLANK, Board, Fault, Row, Tile, cells, contest};
    use std::io::{BufRead, BufReader, Read};

    /// Returns the notes on skipped titles and on a size line. Each may be empty.
    pub fn for_each_board(source: impl Read, mut visit: impl FnMut(&Board)) -> Result<[String; 2], Fault> {
        let mut input = BufReader::with_capacity(input::BUFFER, input::open(source)?);
        let (mut reader, mut raw) = (Reader::default(), Vec::new());
        loop {
            let (text, index) = (input.buffer(), reader.boards);
            let whole = contest::board(text, index, b"\n").or_else(|| contest::board(text, index, b"\r\n"));
            let board = if let (None, Some((board, rest))) = (reader.begun, whole) {
                reader.line += contest::LINES;
                input.consume(text.len() - rest.len());
                board
            } else if let Some(board) = reader.next_line(&mut input, &mut raw)? {
                board
            } else if raw.is_empty() {
                return reader.finish().map_err(|fault| reader.suspect + &fault);
            } else {
                continue;
            };
            visit(&board);
            reader.boards += 1;
        }
    }

    #[derive(Default)]
    struct Reader {
        line: u64,
        /// The number of boards that the input states, and its line.
        stated: Option<(u64, u64)>,
        boards: u64,
        /// The line where the unfinished board began, the set of its tiles so far, and their places.
        begun: Option<u64>,
        seen: Tile,
        board: Board,
        /// The note on skipped titles, the set of tiles that they name, and a lead-in to any
        /// later fault if one of them could be a row.
        titles: String,
        title_tiles: Tile,
        suspect: String,
    }

    impl Reader {
        fn tiles(&self) -> usize {
            self.seen.count_ones() as usize
        }

        /// Reads a line into `raw`, and returns the board that it finishes. Inlined, it would slow the fast path.
        #[inline(never)]
        fn next_line(&mut self, input: &mut impl BufRead, raw: &mut Vec<u8>) -> Result<Option<Board>, Fault> {
            self.line += 1;
            if let Err(fault) = input::line(input, raw).and_then(|line| self.read_line(&line)) {
                let fault = input::damage(raw).unwrap_or(fault);
                return Err(format!("{}line {}, board {}: {fault}", self.suspect, self.line, self.boards));
            } else if self.seen != !0 {
                return Ok(None);
            }
            self.begun = None;
            self.seen = 0;
            Ok(Some(std::mem::take(&mut self.board)))
        }

        fn read_line(&mut self, line: &str) -> Result<(), Fault> {
            let text = input::trim(line);
            if cells::is_rule(text) {
                return Ok(());
            }
            let cells = cells::split(line, text);
            let heading = self.boards == 0 && self.begun.is_none();
            let may_count = heading && self.stated.is_none();
            let is = |cell: &str, word: &str| cell.eq_ignore_ascii_case(word);
            match cells[..] {
                [] => {}
                [a, b, c, label] if is(a, "puzzle") && is(b, "for") && is(c, "bit") => self.read_label(label)?,
                ["4" | "04", "4" | "04"] if may_count => self.stated = Some((4, self.line)),
                [count] if may_count && count.parse::<u64>().is_ok() => {
                    self.stated = count.parse().ok().map(|count| (count, self.line));
                }
                _ if heading && input::may_be_title(text) => self.read_title(text)?,
                _ if self.begun.is_none() && cells::is_table_header(text) => self.begun = Some(self.line),
                _ => self.read_row(&cells)?,
            }
            Ok(())
        }

        fn read_label(&mut self, label: &str) -> Result<(), Fault> {
            if self.begun.replace(self.line).is_some() {
                Err(format!("a label comes while the board is unfinished, with {} of 16 tiles", self.tiles()))
            } else if label.trim_end_matches(':').parse() != Ok(self.boards) {
                Err(format!("labels must run 0, 1, 2 and so on, but this one is {}", quote(label)))
            } else {
                Ok(())
            }
        }

        /// Titles may not hide a board. If they hide only some rows, the rest make no whole boards.
        fn read_title(&mut self, text: &str) -> Result<(), Fault> {
            let named = cells::named_tiles(text);
            self.title_tiles |= named;
            if named.count_ones() >= 3 && self.suspect.is_empty() {
                self.suspect =
                    format!("line {}: {} looks like tiles; skipped as a title, it leaves: ", self.line, quote(text));
            }
            input::note_title(&mut self.titles, text);
            if self.title_tiles.count_ones() >= 12 { Err("the titles hide most of a board".into()) } else { Ok(()) }
        }

        fn read_row(&mut self, cells: &[&str]) -> Result<(), Fault> {
            let (len, before) = (cells.len(), self.tiles());
            if len != 4 && len != 16 {
                return Err(format!("a row has 4 or 16 tiles, but this one has {len}: {}", quote(&cells.join(" "))));
            } else if before + len > 16 {
                return Err(format!("a row of 16 comes while the board is unfinished, with {before} tiles"));
            }
            self.begun.get_or_insert(self.line);
            for (place, cell) in (before..).zip(cells) {
                let tile = match cells::tile(cell) {
                    Some(tile) if self.seen & tile == 0 => tile,
                    Some(BLANK) => return Err("the blank is repeated".into()),
                    Some(_) => return Err(format!("tile {cell} is repeated")),
                    None => return Err(format!("{} is not a tile: use 1 to 15, and 0 for the blank", quote(cell))),
                };
                self.board[place / 4] |= Row::from(tile) << (16 * (place % 4));
                self.seen |= tile;
            }
            Ok(())
        }

        fn finish(&self) -> Result<[String; 2], Fault> {
            match (self.begun, self.stated, self.boards) {
                (Some(line), _, board) => Err(format!(
                    "line {line}, board {board}: the board is unfinished, with {} of 16 tiles",
                    self.tiles()
                )),
                (_, Some((4, line)), 1) => Ok([self.titles.clone(), format!("line {line} is taken as the size")]),
                (_, Some((count, line)), boards) if count != boards => {
                    Err(format!("line {line}: the board count is {count}, but the input has {boards}"))
                }
                (_, _, 0) => Err("the input is empty: it has no boards".into()),
                _ => Ok([self.titles.clone(), String::new()]),
            }
        }
    }
}

/// The ways that people write a row.
mod cells {
    use super::{BLANK, Tile};

    fn is_bar(c: char) -> bool {
        matches!(c, '|' | '│' | '┃' | '║')
    }

    fn is_mark(c: char) -> bool {
        !c.is_alphanumeric() && !c.is_control()
    }

    fn is_separator(c: char) -> bool {
        match c {
            '0'..='9' => false, // The commonest case, so it is settled first.
            ' ' | ',' | ';' | '[' | ']' | '(' | ')' | '{' | '}' | '\'' | '"' | '\u{feff}' => true,
            _ => c.is_whitespace() || is_bar(c),
        }
    }

    /// A line that is empty, or only draws a grid.
    pub fn is_rule(text: &str) -> bool {
        let draws = text.chars().all(|c| matches!(c, '+' | '-' | '=' | ':' | '|' | '─'..='╿') || c.is_whitespace());
        draws && (text.is_empty() || !text.chars().all(is_separator))
    }

    /// Markdown makes a table begin with a header, which people fill with names or leave empty.
    pub fn is_table_header(text: &str) -> bool {
        text.starts_with('|') && !text.contains(|c: char| c.is_ascii_digit())
    }

    /// `text` is `line` trimmed. A grid's bars divide cells exactly, and other separators loosely.
    pub fn split<'a>(line: &'a str, text: &'a str) -> Vec<&'a str> {
        let mut cells = Vec::with_capacity(16);
        let inside = text.strip_prefix(is_bar).and_then(|rest| rest.strip_suffix(is_bar));
        if let Some(inside) = inside.filter(|inside| inside.contains(is_bar)) {
            cells.extend(inside.split(is_bar).map(str::trim));
            return cells;
        }
        cells.extend(text.split(is_separator).filter(|word| !word.is_empty()));
        if let 3 | 15 = cells.len() { with_empty_cell(line, cells.len() + 1).unwrap_or(cells) } else { cells }
    }

    /// A row that is one tile short may have left its blank empty, as spreadsheets do. Spare cells
    /// at its ends are indentation or a trailing comma.
    fn with_empty_cell(line: &str, width: usize) -> Option<Vec<&str>> {
        let line = line.rsplit_once([']', ')', '}']).map_or(line, |(list, _)| list);
        let delimiter = ",;|│\t".chars().find(|&delimiter| line.contains(delimiter))?;
        let cells: Vec<&str> = line.split(delimiter).map(|cell| cell.trim_matches(is_separator)).collect();
        let mut rows = cells.windows(width).filter(|row| row.iter().filter(|cell| cell.is_empty()).count() == 1);
        // With a tab at each end, the blank could be first or last. Within a row of 4 that changes nothing.
        let row = rows.next()?;
        (width == 4 || ",;".contains(delimiter) || rows.next().is_none()).then(|| row.to_vec())
    }

    /// Both 0 and 16 rotate the blank onto itself.
    #[inline(always)]
    pub fn tile(cell: &str) -> Option<Tile> {
        match cell.parse() {
            Ok(number @ 0..=16) => Some(BLANK.rotate_left(number)),
            _ => (cell == "x" || cell == "X" || cell.chars().all(is_mark)).then_some(BLANK),
        }
    }

    /// The set of tiles that a line names in decimal, or all of them if it has a board in hex digits.
    pub fn named_tiles(text: &str) -> Tile {
        let hex: Vec<Tile> =
            text.chars().filter_map(|c| c.to_digit(16)).filter(|&t| t > 0).map(|t| 1 << (t - 1)).collect();
        if hex.windows(15).any(|tiles| tiles.iter().fold(0, |set, tile| set | tile) == !BLANK) {
            return !BLANK;
        }
        text.split(|c: char| !c.is_ascii_digit()).filter_map(tile).fold(0, |set, tile| set | tile) & !BLANK
    }
}

/// Text as people save it.
mod input {
    use super::Fault;
    use std::borrow::Cow;
    use std::io::{self, BufRead, Cursor, Read};

    /// Just under 128 KiB, from which glibc maps a buffer by itself and reads measure several times slower.
    pub const BUFFER: usize = 120 << 10;
    const MAX_LINE: usize = 4096;
    const MAX_UTF16: usize = 256 << 20;

    /// The input as UTF-8. Only UTF-16 is held in memory.
    pub fn open<'a>(mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>, Fault> {
        let mut bytes = Vec::new();
        source.by_ref().take(2).read_to_end(&mut bytes).map_err(unreadable)?;
        let unit: fn([u8; 2]) -> u16 = match bytes[..] {
            [0xff, 0xfe] => u16::from_le_bytes,
            [0xfe, 0xff] => u16::from_be_bytes,
            _ => return Ok(Box::new(Cursor::new(bytes).chain(source))),
        };
        source.take(MAX_UTF16 as u64).read_to_end(&mut bytes).map_err(unreadable)?;
        if bytes.len() > MAX_UTF16 {
            return Err(format!("the input is over {} MiB of UTF-16; save it as UTF-8", MAX_UTF16 >> 20));
        } else if bytes.len() % 2 == 1 {
            return Err("cannot read the input: its UTF-16 is cut short".into());
        }
        let units: Vec<u16> = bytes.chunks(2).map(|pair| unit([pair[0], pair[1]])).collect();
        Ok(Box::new(Cursor::new(String::from_utf16_lossy(&units))))
    }

    fn unreadable(error: io::Error) -> Fault {
        format!("cannot read the input: {error}")
    }

    /// The next line, with its line end. It is empty only at the end of the input.
    pub fn line<'a>(input: &mut impl BufRead, raw: &'a mut Vec<u8>) -> Result<Cow<'a, str>, Fault> {
        raw.clear();
        input.take(MAX_LINE as u64 + 1).read_until(b'\n', raw).map_err(unreadable)?;
        if raw.len() > MAX_LINE && !raw.ends_with(b"\n") {
            return Err(format!("the line is longer than {MAX_LINE} bytes"));
        }
        Ok(String::from_utf8_lossy(raw))
    }

    pub fn trim(line: &str) -> &str {
        line.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
    }

    /// What is wrong with the way that a line was saved. It is the cause of any other fault there.
    pub fn damage(line: &[u8]) -> Option<Fault> {
        match trim(&String::from_utf8_lossy(line)) {
            text if text.contains('\r') => Some("lines end in a lone CR; save the file with LF or CRLF".into()),
            text if text.contains('\0') => Some("NUL byte; save the file as UTF-8, or as UTF-16 with a BOM".into()),
            _ => None,
        }
    }

    /// Two letters in a row tell a title from a mistyped number such as `1O`.
    pub fn may_be_title(text: &str) -> bool {
        let has_word = text.chars().zip(text.chars().skip(1)).any(|(a, b)| a.is_alphabetic() && b.is_alphabetic());
        has_word && damage(text.as_bytes()).is_none()
    }

    /// Adds a skipped title to the note that quotes the first few.
    pub fn note_title(note: &mut String, title: &str) {
        if note.len() < 100 {
            *note += if note.is_empty() { "skipped as a title: " } else { ", " };
            *note += &quote(title);
        } else if note.ends_with('"') {
            *note += " and more";
        }
    }

    /// The start of `text`, fit to show in a message.
    pub fn quote(text: &str) -> String {
        format!("{:?}", text.chars().take(40).collect::<String>())
    }
}

/// Options, output and exit statuses.
mod cli {
    use super::{BLANK, Board, Tile, solvable};
    use std::fmt::Display;
    use std::io::{self, Write};
    use std::process::exit;

    const HELP: &str = "\
Turns the solvability of 15-puzzle boards into the bits of a flag. Board i gives bit i.
Solvable means that slides reach 1 to 15 in order, with the blank last.

Usage: fifteen-puzzle [--as-stated] [--explain] < BOARDS

A board is a drawn grid, one line of 16 tiles or four lines of 4.
The blank is 0, 16, x, a mark such as - or _, or an empty cell.

The statement says that 1 means solvable, but the flag the contest accepted is the
complement. The default output is the accepted one: 1 means unsolvable.

  --as-stated  give the statement's reading: 1 means solvable
  --explain    write the working to stderr, a line a board
  -h, --help   print this help

Exit status: 0 success, 1 bad input, 2 bad usage.";

    pub struct Options {
        pub as_stated: bool,
        pub explain: bool,
    }

    pub fn options() -> Options {
        let (mut as_stated, mut explain, mut help) = (false, false, false);
        for arg in std::env::args_os().skip(1) {
            match arg.to_str() {
                Some("--as-stated") => as_stated = true,
                Some("--explain") => explain = true,
                Some("-h" | "--help") => help = true,
                _ => fail(2, &format!("unknown argument {arg:?}; the boards go on stdin, see --help")),
            }
        }
        if help { answer(HELP) } else { Options { as_stated, explain } }
    }

    /// The working, as a player would do it on paper.
    pub fn explain(board: Board) -> String {
        let verdict = if solvable(&board) { "solvable" } else { "unsolvable" };
        let tiles: [Tile; 16] = std::array::from_fn(|i| (board[i / 4] >> (16 * (i % 4))) as Tile);
        let larger_before = |i: usize| tiles[..i].iter().filter(|&&tile| tile != BLANK && tile > tiles[i]).count();
        let inversions: usize = (0..16).map(larger_before).sum();
        let blank_row = tiles.iter().take_while(|&&tile| tile != BLANK).count() / 4 + 1;
        format!("inversions {inversions}, blank in row {blank_row} from the top, {verdict}")
    }

    pub fn note(note: &str) {
        if !note.is_empty() {
            let _ = writeln!(io::stderr(), "fifteen-puzzle: note: {note}");
        }
    }

    /// Prints the answer and exits. A reader that has gone is no failure.
    pub fn answer(answer: impl Display) -> ! {
        let mut out = io::BufWriter::new(io::stdout().lock());
        match writeln!(out, "{answer}").and_then(|()| out.flush()) {
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => fail(1, &format!("cannot write: {error}")),
            _ => exit(0),
        }
    }

    pub fn fail(status: i32, fault: &str) -> ! {
        let _ = writeln!(io::stderr(), "fifteen-puzzle: {fault}");
        exit(status)
    }
}
