//! # Fifteen Puzzle (SharifCTF 8)
//!
//! Input: 128 boards of the 15-puzzle. Output: `SharifCTF{HEX}`, where board i gives bit i.
//! The statement says that 1 means solvable, but the contest accepted the complement, our default.
//!
//! Read the tiles row by row, and call a pair that is out of order an inversion. A sideways slide
//! changes no pair. A vertical one carries a tile past three others and the blank to the next row.
//! So no slide changes the parity of inversions plus the blank's row, and a board is solvable
//! exactly when that parity is the goal's. The goal is 1 to 15 in order, then the blank.
//!
//! A board holds each tile once, so it is its own checksum, and only the blank's row matters.
//! The reader therefore looks at a line's numbers, and not at how they are drawn.
//!
//! O(N) time, and a byte of memory a board. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/fifteen_puzzle.rs` checks it on boards slid from the goal, and the fast path against `Board`.

use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::process::exit;

/// One line that tells the user what is wrong, and one that is only worth knowing.
type Fault = String;
type Note = String;
type Tile = usize;
/// Bit t stands for tile t.
type TileSet = u16;

const BLANK: Tile = 0;
const CONTEST_BOARDS: usize = 128;
/// What may part cells. The three codes are the light, heavy and double bars of box drawing.
const DELIMITERS: [char; 7] = [',', ';', '|', '\u{2502}', '\u{2503}', '\u{2551}', '\t'];

fn main() {
    let mut bits = read(io::stdin().lock(), options(), note).unwrap_or_else(|fault| fail(1, &fault));
    if bits.len() != CONTEST_BOARDS {
        note(&format!("the contest has {CONTEST_BOARDS} boards, this input {}", bits.len()));
    }
    bits.resize(bits.len().max(CONTEST_BOARDS), false);
    let digits = bits.chunks(4).rev().map(|bits| bits.iter().rfold(0, |digit, &bit| 2 * digit + u32::from(bit)));
    answer(&format!("SharifCTF{{{}}}", digits.filter_map(|digit| char::from_digit(digit, 16)).collect::<String>()))
}

/// All that matters of a board, gathered a tile at a time.
#[derive(Default)]
struct Board {
    seen: TileSet,
    inversions: u32,
    /// The top row is 1.
    blank_row: u32,
    /// The line of its first title or row, and the tiles that its titles name.
    begun: Option<u64>,
    named: TileSet,
}

impl Board {
    fn push(&mut self, tile: Tile) -> Result<(), Fault> {
        let row = self.blank_row;
        match tile {
            16..=Tile::MAX => return Err("tiles run from 1 to 15, and the blank is 0 or 16".into()),
            BLANK if self.seen & 1 != 0 => return Err(format!("a second blank, as row {row} was taken to hold one")),
            _ if self.seen >> tile & 1 != 0 => return Err(format!("tile {tile} is repeated")),
            BLANK => self.blank_row = self.seen.count_ones() / 4 + 1,
            _ => self.inversions += (self.seen >> tile).count_ones(),
        }
        self.seen |= 1 << tile;
        Ok(())
    }

    /// The goal has no inversions, and its blank in row 4.
    fn solvable(&self) -> bool {
        (self.inversions + self.blank_row) % 2 == 0
    }
}

/// The flag's bits, least significant first.
pub fn read(source: impl Read, options: Options, note: fn(&str)) -> Result<Vec<bool>, Fault> {
    let mut input = Input::open(source, note)?;
    let mut reader = Reader { options, ..Reader::default() };
    if options.explain {
        note("solvable means that slides reach 1 to 15 in order, with the blank last");
    }
    while input.read_line(|text, line| reader.read_line(text, line))? > 0 {
        if reader.board.begun.is_none() && !options.explain {
            contest::skim(&mut input, &mut reader.bits, options.as_stated);
        }
    }
    let (boards, tiles) = (reader.bits.len(), reader.board.seen.count_ones());
    match (reader.board.begun, reader.stated) {
        _ if input.line == 1 => return Err("the input is empty".into()),
        (None, _) if boards == 0 => return Err("the input has no boards".into()),
        (Some(line), _) if tiles == 0 => return Err(format!("line {line}: no board follows this label or title")),
        (Some(line), _) => return Err(format!("line {line}: the board is unfinished, with {tiles} of 16 tiles")),
        (_, Some((4, line))) if boards == 1 => note(&format!("line {line} is taken as the size")),
        (_, Some((n, line))) if n != boards => return Err(format!("line {line}: wrong count; boards found: {boards}")),
        _ => {}
    }
    Ok(reader.bits)
}

#[derive(Default)]
struct Reader {
    options: Options,
    bits: Vec<bool>,
    /// The number of boards that the input states, and its line.
    stated: Option<(usize, u64)>,
    board: Board,
}

impl Reader {
    fn read_line(&mut self, whole: &str, line: u64) -> Result<Option<Note>, Fault> {
        // Half of a drawing's lines are rules, and need no splitting. The range is that of box drawing.
        if whole.chars().all(|c| matches!(c, '+' | '-' | ' ' | '\r' | '\n' | '\u{2500}'..='\u{257f}')) {
            return Ok(None);
        }
        let text = without_comment(whole);
        let (mut numbers, mut marked) = (Vec::with_capacity(16), false);
        let is_in_a_row = |token| tokens(text).filter(|&other| other != token).count() >= 3;
        for token in tokens(text) {
            match token.parse() {
                Ok(number) => numbers.push(number),
                _ if token.chars().nth(1).is_none() || !token.contains(char::is_alphanumeric) => marked = true,
                _ if token.bytes().all(|byte| byte.is_ascii_digit()) => numbers.push(Tile::MAX),
                _ if matches!(token, "-1" | "null" | "None") && is_in_a_row(token) => numbers.push(BLANK),
                _ => return self.read_title(whole, token, line),
            }
        }
        let has_label = (numbers.is_empty() || text != whole) && self.check_order(whole, !numbers.is_empty())?;
        let at_the_top = self.bits.is_empty() && self.board.seen == 0;
        match (numbers.len(), &numbers[..]) {
            (0, _) if !has_label => {}
            (4 | 16, _) if marked => return Err("a mark stands beside a full row".into()),
            (0 | 4 | 16, _) => self.read_tiles(&numbers, line)?,
            (3 | 15, _) if numbers.contains(&BLANK) || numbers.contains(&16) => return Err("a tile is missing".into()),
            (_, &[a, b, c]) => self.read_tiles(&[a, b, c, BLANK], line)?,
            (15, _) => self.read_tiles(&with_blank(&numbers, text)?, line)?,
            _ if at_the_top && text != whole => return self.read_title(whole, "#", line),
            (_, &[count] | &[count @ 4, 4]) if at_the_top && self.stated.is_none() => self.stated = Some((count, line)),
            (len @ 0..=29, _) => return Err(format!("a row has 4 tiles and a board 16, but this line has {len}")),
            (len, _) => return Err(format!("this line has {len} numbers; put each board on a line of its own")),
        }
        Ok(None)
    }

    /// Titles may not hide a board. If they hide some rows, the rest make no whole board. A short label names no tile.
    fn read_title(&mut self, text: &str, word: &str, line: u64) -> Result<Option<Note>, Fault> {
        self.board.begun.get_or_insert(line);
        let has_label = self.board.seen == 0 && self.check_order(text, false)?;
        self.board.named |= if has_label && text.trim().len() < 32 { 0 } else { named_tiles(text) };
        if self.board.seen != 0 || self.board.named.count_ones() >= 12 {
            return Err(format!("{word:?} is no tile, but stands among a board's tiles"));
        }
        Ok((!has_label).then(|| format!("skipped as a title, since {word:?} is no tile")))
    }

    /// An ellipsis, or a label of another bit, shows that boards are missing. Returns whether the line has a label.
    fn check_order(&self, text: &str, is_row: bool) -> Result<bool, Fault> {
        let words: Vec<&str> = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_label = |run: &[&str]| run.iter().zip(["puzzle", "for", "bit"]).all(|(a, b)| a.eq_ignore_ascii_case(b));
        match words.split_at(words.windows(3).position(is_label).unwrap_or(words.len())) {
            _ if !is_row && opens_with_an_ellipsis(text) => Err("boards were left out here".into()),
            (_, []) => Ok(false),
            ([.., prose], ["puzzle", ..]) if prose.len() > 1 && prose.chars().all(char::is_alphabetic) => Ok(false),
            (_, [_, _, _, bit, ..]) if bit.parse() == Ok(self.bits.len()) => Ok(true),
            (_, [_, _, _, bit, ..]) if words.len() > 4 && !bit.starts_with(char::is_numeric) => Ok(false),
            _ => Err(format!("expected the label of bit {}", self.bits.len())),
        }
    }

    fn read_tiles(&mut self, tiles: &[Tile], line: u64) -> Result<(), Fault> {
        self.board.begun.get_or_insert(line);
        tiles.iter().try_for_each(|&tile| self.board.push(if tile == 16 { BLANK } else { tile }))?;
        if self.board.seen == !0 {
            let bit = self.board.solvable() == self.options.as_stated;
            if self.options.explain {
                let Board { inversions, blank_row, .. } = self.board;
                let verdict = if self.board.solvable() { "solvable" } else { "unsolvable" };
                let working = format!("inversions {inversions}, blank in row {blank_row} from the top, {verdict}");
                let _ = writeln!(io::stderr(), "board {}: {working}, bit {}", self.bits.len(), u8::from(bit));
            }
            self.bits.push(bit);
            self.board = Board::default();
        }
        Ok(())
    }
}

/// What stands between white space and layout: numbers, words, and marks such as `x` or `--`.
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let is_layout = |c: char| match c {
        '0'..='9' => false, // The commonest cases come first, and the guard holds the compiler to that order.
        _ if c == ' ' => true,
        'a'..='z' => false,
        '|' | '[' | ']' | '(' | ')' | '{' | '}' | '\'' | '"' | '\u{feff}' => true, // The last is a BOM.
        _ => c.is_whitespace() || DELIMITERS.contains(&c),
    };
    text.trim_matches(is_layout).split(is_layout).filter(|token| !token.is_empty()) // Trimming is for speed.
}

/// A `#` with no word after it may be the blank. A comment may not swallow a lone CR.
fn without_comment(text: &str) -> &str {
    let has_word = |text: &str| text.split(|c: char| !c.is_alphabetic()).any(|run| run.chars().nth(1).is_some());
    let opens_one = |at: &usize| text[at + 1..].split('#').take(1).any(has_word);
    let comment = text.match_indices('#').map(|(at, _)| at).find(opens_one);
    comment.filter(|&at| !text[at..].trim().contains('\r')).map_or(text, |at| text[..at].trim_end_matches('#'))
}

/// Two or three dots, or a horizontal, vertical or midline ellipsis, before any letter or digit. More make a rule.
fn opens_with_an_ellipsis(text: &str) -> bool {
    let opening = text.split(char::is_alphanumeric).next().unwrap_or_default();
    let mut dots = tokens(opening).map(|token| token.trim_matches(|c: char| c != '.' && c.is_ascii()));
    tokens(opening).eq(["."; 3]) || dots.any(|dots| matches!(dots, ".." | "..." | "\u{2026}" | "\u{22ee}" | "\u{22ef}"))
}

/// The blank of 15 numbers is the one mark, else empty cell, else open end, else a bullet. Gap i precedes number i.
fn with_blank(numbers: &[Tile], text: &str) -> Result<Vec<Tile>, Fault> {
    let (open, close, padded) = (['[', '(', '{'], [']', ')', '}'], format!(" {text} "));
    let gaps = padded.split(|c: char| c.is_ascii_digit()).filter(|gap| !gap.is_empty());
    let mut gaps: Vec<&str> = gaps.map(|gap| gap.trim_end_matches('+')).collect(); // That plus is a number's sign.
    // What stands outside the brackets of a list is no cell.
    if gaps[0].matches(open).count() > gaps[0].matches(close).count() && !gaps[1].contains(close) {
        gaps[0] = gaps[0].rsplit(open).next().unwrap_or_default();
        gaps[15] = gaps[15].split(close).next().unwrap_or_default();
    }
    let delimiter = DELIMITERS.iter().copied().find(|&c| gaps.iter().filter(|gap| gap.contains(c)).count() > 8);
    let delimiters = |place: usize| delimiter.map_or(0, |c| gaps[place].matches(c).count());
    let frame = if matches!(delimiter, Some(',' | ';' | '\t')) { 0 } else { delimiters(0).min(delimiters(15)) };
    let has_bullet = matches!(text.split_whitespace().next(), Some("-" | "*" | "+" | ">" | "\u{2022}")); // A round one.
    let marks = tokens(text).count() - 15 - usize::from(has_bullet);
    let marked = (0..16).rfind(|&place| tokens(gaps[place]).next().is_some());
    let empty_cells: Vec<usize> = (1..15).filter(|&place| delimiters(place) > 1).collect();
    let open_ends: Vec<usize> = (0..16).step_by(15).filter(|&place| delimiters(place) > frame).collect();
    // If something else parts the rows, 11 inner gaps have a delimiter. A twelfth belongs to an empty cell.
    let is_hidden = (1..15).filter(|&place| delimiters(place) > 0).count() == 12;
    let place = match (marks, marked, &empty_cells[..], &open_ends[..]) {
        (1, Some(mark), _, _) if (1..15).contains(&mark) || delimiters(mark) > 0 => mark,
        (1, Some(mark), [], []) => mark, // One that is no cell, like `//` before a board, must have no rival.
        (0, _, &[cell], _) => cell,
        (0, _, [], &[end]) if !is_hidden => end,
        (0, Some(0), [], _) if !is_hidden && (delimiter == Some('\t') || delimiters(0) >= delimiters(15)) => 0,
        (0, _, [], [_, _]) => return Err("the blank could be first or last; write it as 0".into()),
        _ => return Err("15 tiles have no one place for the blank; write it as 0".into()),
    };
    Ok([&numbers[..place], &[BLANK], &numbers[place..]].concat())
}

/// The tiles that a title names in decimal, or all of them if it has a board in hex digits.
fn named_tiles(text: &str) -> TileSet {
    let set = |tiles: &[u32]| tiles.iter().filter(|tile| (1..16).contains(*tile)).fold(0, |set, tile| set | 1 << tile);
    let hex: Vec<u32> = text.chars().filter_map(|c| c.to_digit(16)).filter(|&tile| tile > 0).collect();
    let parts = text.split(|c: char| !c.is_alphanumeric()).chain(tokens(text));
    let decimal: Vec<u32> = parts.filter_map(|part| part.parse().ok()).map(|number: f64| number as u32).collect();
    hex.windows(15).map(set).find(|&tiles| tiles == !1).unwrap_or_else(|| set(&decimal))
}

/// The fast path, for the contest's exact layout. It leaves all else, faults included, to `Reader`.
mod contest {
    use std::io::BufRead;

    /// A label, four rules, four rows and two empty lines.
    const LINES: u64 = 11;
    const RULE: &[u8] = b"+--+--+--+--+";

    /// Four sets of tiles side by side, the leftmost in the low bits. Here tile t is bit t - 1.
    type Row = u64;
    const EACH: Row = 0x0001_0001_0001_0001;
    const BLANK: Row = 1 << 15;

    /// The tile that two bytes spell, or the empty set.
    static TILES: [u16; 1 << 16] = {
        let (mut tiles, mut t) = ([0; 1 << 16], 1);
        while t <= 15 {
            tiles[u16::from_le_bytes([if t < 10 { b' ' } else { b'1' }, b'0' + t % 10]) as usize] = 1 << (t - 1);
            t += 1;
        }
        tiles[u16::from_le_bytes(*b"  ") as usize] = BLANK as u16;
        tiles
    };

    /// Takes whole boards off the front of what `input` has buffered.
    pub(super) fn skim(input: &mut super::Input, bits: &mut Vec<bool>, as_stated: bool) {
        let mut text = input.bytes.buffer();
        while let Some((solvable, rest)) = board(text, bits.len(), b"\n").or_else(|| board(text, bits.len(), b"\r\n")) {
            bits.push(solvable == as_stated);
            input.line += LINES;
            text = rest;
        }
        input.bytes.consume(input.bytes.buffer().len() - text.len());
    }

    /// Whether board number `index` is solvable, and the text after it. Lines end in `end`.
    /// Whatever `Board` counts flips a bit of `odd` here. A first row of `3 1 4 2` has three inversions:
    ///
    /// ```text
    /// row             {3}      {1}      {4}        {2}
    /// seen            {3}      {1,3}    {1,3,4}    {1,2,3,4}
    /// larger          {4..15}  {2..15}  {5..15}    {3..15}
    /// seen & larger   {}       {3}      {}         {3,4}
    /// ```
    #[inline(always)]
    fn board<'a>(text: &'a [u8], index: usize, end: &[u8]) -> Option<(bool, &'a [u8])> {
        let text = text.strip_prefix(b"Puzzle for bit ")?;
        let digits = text.iter().take(9).take_while(|byte| byte.is_ascii_digit()).count();
        let label = text[..digits].iter().fold(0, |label, digit| 10 * label + usize::from(digit - b'0'));
        let text = text[digits..].strip_prefix(b":")?.strip_prefix(end)?;
        let stride = 2 * (RULE.len() + end.len());
        let rest = text.get(4 * stride..)?.strip_prefix(end)?.strip_prefix(end)?;
        let (mut seen, mut odd): (Row, Row) = (0, 0);
        for lines in text[..4 * stride].chunks_exact(stride) {
            let cells = lines.strip_prefix(RULE)?.strip_prefix(end)?.strip_prefix(b"|")?.strip_suffix(end)?;
            let mut row = 0;
            for (column, cell) in cells.chunks_exact(3).enumerate() {
                let mut spelling = [0; 2];
                spelling.copy_from_slice(cell.strip_suffix(b"|")?);
                row |= Row::from(TILES[usize::from(u16::from_le_bytes(spelling))]) << (16 * column);
            }
            // The last set of the row above joins the first tile, and multiplying makes running sums.
            seen = row.wrapping_add(seen >> 48).wrapping_mul(EACH);
            // A bit less one is all the bits below it. The blank is in no inversion.
            let larger = !(row | row.wrapping_sub(EACH) | (BLANK * EACH));
            odd ^= seen & larger;
            // One more flip for each row from the blank's down. The goal has one such row.
            odd ^= (seen >> 48) & BLANK;
        }
        // Sixteen single bits add up to sixteen bits only if nothing carries, so if no tile is repeated.
        (digits > 0 && label == index && seen >> 48 == 0xffff).then_some((odd.count_ones() % 2 == 1, rest))
    }
}

#[derive(Clone, Copy, Default)]
pub struct Options {
    pub as_stated: bool,
    pub explain: bool,
}

fn options() -> Options {
    let (mut options, mut help) = (Options::default(), false);
    for arg in std::env::args_os().skip(1) {
        match arg.to_str() {
            Some("--as-stated") => options.as_stated = true,
            Some("--explain") => options.explain = true,
            Some("-h" | "--help") => help = true,
            _ => fail(2, &format!("unknown argument {arg:?}; the boards go on stdin, see --help")),
        }
    }
    if help { answer(HELP) } else { options }
}

const HELP: &str = "\
Turns the solvability of 15-puzzle boards into the bits of a flag. Board i gives bit i.
Solvable means that slides reach 1 to 15 in order, with the blank last.

Usage: fifteen-puzzle [--as-stated] [--explain] < BOARDS

A board is one line of 16 whole numbers or four lines of 4, parted by spaces, tabs or , ; | [ ].
The blank is 0, 16, -1, null, None, a mark such as x or _, or an empty cell.

  --as-stated  1 means solvable, as the statement says; the contest accepted the complement
  --explain    write the working to stderr, a line a board
  -h, --help   print this help

Exit status: 0 success, 1 bad input, 2 bad usage.";

/// Text as people save it. Faults and notes get their line's number and text here.
struct Input<'a> {
    bytes: BufReader<Box<dyn Read + 'a>>,
    /// The last line read, and its number.
    raw: Vec<u8>,
    line: u64,
    note: fn(&str),
    notes_left: u32,
}

impl<'a> Input<'a> {
    fn open(source: impl Read + 'a, note: fn(&str)) -> Result<Self, Fault> {
        // Reads of 128 KiB measured slower on an AMD EPYC guest with glibc, though not on an Intel machine.
        let bytes = BufReader::with_capacity(120 << 10, as_utf8(source)?);
        Ok(Self { bytes, raw: Vec::new(), line: 0, note, notes_left: 5 })
    }

    /// Gives the next line and its number to `read`. Returns the line's length, which is 0 at the end.
    fn read_line(&mut self, read: impl FnOnce(&str, u64) -> Result<Option<Note>, Fault>) -> Result<usize, Fault> {
        const MAX_LINE: usize = 4096;
        self.raw.clear();
        self.line += 1;
        self.bytes.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut self.raw).map_err(unreadable)?;
        let (text, line) = (String::from_utf8_lossy(&self.raw), self.line);
        let text = text.trim_start_matches('\u{feff}'); // The byte order mark.
        let fits = self.raw.len() <= MAX_LINE || text.ends_with('\n');
        let placed = |what: &str| format!("line {line}: {what}: {:?}", format!("{:.60}", text.trim()));
        let too_long = || format!("the line is longer than {MAX_LINE} bytes; put each board on a line of its own");
        match if fits { read(text, line) } else { Err(too_long()) } {
            // The way that a line was saved is the cause of any other fault in it.
            _ if text.contains('\0') => return Err(placed("NUL byte; save as UTF-8, or as UTF-16 with a BOM")),
            Ok(None) => {}
            _ if text.trim().contains('\r') => return Err(placed("lines end in a lone CR; save with LF or CRLF")),
            Err(fault) => return Err(placed(&fault)),
            Ok(Some(_)) if self.notes_left == 0 => {}
            Ok(Some(note)) => {
                self.notes_left -= 1;
                (self.note)(&placed(&note));
            }
        }
        Ok(self.raw.len())
    }
}

/// UTF-16 is held whole beside its UTF-8, which for ASCII makes 1.5 times its size.
fn as_utf8<'a>(mut source: impl Read + 'a) -> Result<Box<dyn Read + 'a>, Fault> {
    const MAX_UTF16: usize = 256 << 20;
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
        return Err("the input's UTF-16 is cut short".into());
    }
    let text = char::decode_utf16(bytes.chunks(2).map(|pair| unit([pair[0], pair[1]])));
    Ok(Box::new(Cursor::new(text.map(|c| c.unwrap_or(char::REPLACEMENT_CHARACTER)).collect::<String>())))
}

fn unreadable(error: io::Error) -> Fault {
    format!("cannot read the input: {error}")
}

/// Prints the answer and exits. A reader that has gone is no failure.
fn answer(answer: &str) -> ! {
    match writeln!(io::stdout(), "{answer}") {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => fail(1, &format!("cannot write: {error}")),
        _ => exit(0),
    }
}

fn note(note: &str) {
    let _ = writeln!(io::stderr(), "fifteen-puzzle: note: {note}");
}

fn fail(status: i32, fault: &str) -> ! {
    let _ = writeln!(io::stderr(), "fifteen-puzzle: {fault}");
    exit(status)
}
