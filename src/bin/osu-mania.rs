//! # Let's Play Osu!Mania (SekaiCTF 2022)
//!
//! Input: a count N, then N rows of lanes between bars. Output: the number of taps plus holds.
//!
//! ```text
//! |-- -|    A tap is `-`. A hold runs down its lane: a head `-`, a body of `#`, a tail `-`.
//! | #  |    So every `-` starts an object unless a `#` stands directly above it,
//! | - -|    and these three rows have 4 objects.
//! ```
//!
//! Whether a cell is legal depends only on the two cells above it. In rows of equal length these
//! lie one and two strides back in the text, so counting and validating are both a comparison of
//! the input with itself, shifted. `scan` does that 32 bytes at a time, without looking for lines.
//! Whatever it declines goes to a tolerant line reader, which owns every error message.
//!
//! O(N) time, O(1) memory. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/osu_mania.rs` checks both paths against a lane-by-lane walk, and against each other.

use std::fmt::{self, Display};
use std::io::{self, BufRead, BufReader, Cursor, Read, Write};
use std::process::exit;

/// One line that tells the user what is wrong, and one that is only worth knowing.
type Fault = String;
type Note = &'static str;

const MAX_LANES: usize = 18;

fn main() {
    let export = wants_export();
    let chart = read(io::stdin().lock(), export, note).unwrap_or_else(|fault| fail(1, &fault));
    if export { answer(Beatmap(chart)) } else { answer(chart.objects) }
}

/// 1 if an object starts in this cell.
fn starts(here: u8, up: u8) -> u8 {
    u8::from((here == b'-') & (up != b'#'))
}

/// All ones if `here` may stand under `up`. Any byte may repeat, which is all that a bar or a
/// line end may do. A lane changes only into `-` or out of it, and a tail cannot be a head.
fn follows(here: u8, up: u8, up2: u8) -> u8 {
    let same = |a: u8, b: u8| u8::from(a == b).wrapping_neg();
    let into_dash = same(here, b'-') & (same(up, b' ') | same(up, b'#'));
    let out_of_dash = same(up, b'-') & (same(here, b' ') | (same(here, b'#') & !same(up2, b'#')));
    same(here, up) | into_dash | out_of_dash
}

/// `text` is two valid rows of `stride` bytes, then more. Counts the objects that start in the
/// rest, if it is valid. No branch depends on the data, so the inner loop becomes vector steps.
#[inline(always)]
fn scan(text: &[u8], stride: usize) -> Option<u64> {
    const WIDTH: usize = 32;
    let (mut objects, mut legal) = (0, [!0; WIDTH]);
    // A column's tally is one byte, so it is emptied every 255 steps.
    for start in (2 * stride..text.len()).step_by(255 * WIDTH) {
        let len = (text.len() - start).min(255 * WIDTH);
        let [here, up, up2] = [0, 1, 2].map(|rows| &text[start - rows * stride..][..len]);
        let mut tally = [0u8; WIDTH];
        for ((here, up), up2) in here.chunks_exact(WIDTH).zip(up.chunks_exact(WIDTH)).zip(up2.chunks_exact(WIDTH)) {
            for i in 0..WIDTH {
                legal[i] &= follows(here[i], up[i], up2[i]);
                tally[i] += starts(here[i], up[i]);
            }
        }
        for i in len - len % WIDTH..len {
            if follows(here[i], up[i], up2[i]) == 0 {
                return None;
            }
            objects += u64::from(starts(here[i], up[i]));
        }
        objects += tally.iter().map(|&n| u64::from(n)).sum::<u64>();
    }
    (legal == [!0; WIDTH]).then_some(objects)
}

/// `scan`, compiled for AVX2 where the processor has it.
fn wide_scan(text: &[u8], stride: usize) -> Option<u64> {
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        #[target_feature(enable = "avx2")]
        unsafe fn avx2(text: &[u8], stride: usize) -> Option<u64> {
            scan(text, stride)
        }
        // SAFETY: the body is safe code, and the `if` above found the feature that it needs.
        return unsafe { avx2(text, stride) };
    }
    scan(text, stride)
}

pub fn read(source: impl Read, export: bool, note: fn(&str)) -> Result<Chart, Fault> {
    let mut input = Input::open(source, note)?;
    let mut chart = Chart { export, ..Chart::default() };
    while chart.advance(&mut input)? {}
    match (chart.stated, chart.up.iter().position(|&cell| cell == b'#')) {
        _ if input.line == 1 => Err("the input is empty".into()),
        (None, _) if chart.rows == 0 => Err("the input has no row count and no rows".into()),
        (Some((rows, line)), _) if rows != chart.rows => {
            Err(format!("line {line}: the row count is {rows}, but the chart has {}", chart.rows))
        }
        (_, Some(lane)) => Err(format!("line {}: the hold in lane {} has no tail", chart.last_row_line, lane + 1)),
        _ => Ok(chart),
    }
}

#[derive(Default)]
pub struct Chart {
    pub objects: u64,
    lanes: usize,
    rows: u64,
    last_row_line: u64,
    /// The row count that the input states, and its line.
    stated: Option<(u64, u64)>,
    /// The last row and the one above it.
    up: [u8; MAX_LANES],
    up2: [u8; MAX_LANES],
    /// An export keeps all the rows, from top to bottom.
    export: bool,
    cells: Vec<u8>,
    /// The bytes that `skim` has declined. Offering them again after each line would be quadratic.
    declined: usize,
}

impl Chart {
    /// Reads a line, and then all that the fast path will take. Returns whether there was a line.
    pub fn advance(&mut self, input: &mut Input) -> Result<bool, Fault> {
        let len = input.read_line(|text, line| self.read_line(trim(text), line))?;
        self.declined = self.declined.saturating_sub(len);
        if self.declined == 0 && self.rows >= 2 && !self.export {
            self.skim(input);
            self.declined = input.bytes.buffer().len();
        }
        Ok(len > 0)
    }

    /// Takes all the whole rows that `input` has buffered through `scan`, or takes none.
    fn skim(&mut self, input: &mut Input) -> Option<()> {
        let (text, lanes) = (input.bytes.buffer(), self.lanes);
        let end: &[u8] = if *text.get(lanes + 2)? == b'\r' { b"|\r\n" } else { b"|\n" };
        let stride = 1 + lanes + end.len();
        let text = &text[..text.len() / stride * stride];
        let seam = [b"|", &self.up2[..lanes], end, b"|", &self.up[..lanes], end, text.get(..2 * stride)?].concat();
        // In a virtual machine, asking for AVX2 costs more than it saves on a judge-sized chart.
        self.objects +=
            scan(&seam, stride)? + if self.rows > 10_000 { wide_scan(text, stride)? } else { scan(text, stride)? };
        self.up[..lanes].copy_from_slice(&text[text.len() - stride + 1..][..lanes]);
        self.up2[..lanes].copy_from_slice(&text[text.len() - 2 * stride + 1..][..lanes]);
        self.rows += (text.len() / stride) as u64;
        input.line += (text.len() / stride) as u64;
        self.last_row_line = input.line;
        input.bytes.consume(text.len());
        Some(())
    }

    fn read_line(&mut self, text: &str, line: u64) -> Result<Option<Note>, Fault> {
        if let Some(cells) = text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) {
            self.read_row(cells)?;
            self.last_row_line = line;
        } else if let (0, None, Ok(rows)) = (self.rows, self.stated, text.parse()) {
            self.stated = Some((rows, line));
        } else if self.rows == 0 && has_two_letters_in_a_row(text) && !looks_like_a_row(text) {
            return Ok(Some("skipped as a title"));
        } else if !text.is_empty() {
            return Err("expected a row between two bars, or one row count above them all".into());
        }
        Ok(None)
    }

    fn read_row(&mut self, cells: &str) -> Result<(), Fault> {
        let (mut row, mut lanes) = ([0; MAX_LANES], 0);
        for cell in cells.chars() {
            lanes += 1;
            *row.get_mut(lanes - 1).ok_or_else(|| format!("a row has at most {MAX_LANES} lanes"))? = match cell {
                ' ' | '-' | '#' => cell as u8,
                '\u{a0}' => b' ', // Web pages keep columns aligned with no-break spaces.
                _ => return Err(format!("stray character {cell:?} in lane {lanes}")),
            };
        }
        if self.rows > 0 && lanes != self.lanes {
            return Err(format!("the row's width is {lanes}, but the first row's is {}", self.lanes));
        } else if lanes == 0 {
            return Err("a row needs at least one lane".into());
        }
        for (lane, &cell) in row[..lanes].iter().enumerate() {
            match (self.up2[lane], self.up[lane], cell) {
                (b'#', b'-', b'#') => return Err(format!("two holds share an end in lane {}", lane + 1)),
                (_, b'#', b' ') => return Err(format!("the hold in lane {} has no tail", lane + 1)),
                (_, b' ' | 0, b'#') => return Err(format!("the hold in lane {} has no head", lane + 1)),
                (_, up, _) => self.objects += u64::from(starts(cell, up)),
            }
        }
        if self.export && self.rows * ROW_MS as u64 > i32::MAX as u64 {
            return Err(format!("a beatmap's 32-bit times end at row {}", self.rows));
        } else if self.export {
            self.cells.extend_from_slice(&row[..lanes]);
        }
        self.up2 = std::mem::replace(&mut self.up, row);
        self.lanes = lanes;
        self.rows += 1;
        Ok(())
    }
}

/// A bar at either end, or notes alone between two bars, make a line a damaged row and no title.
fn looks_like_a_row(text: &str) -> bool {
    let is_notes = |part: &str| !part.trim().is_empty() && part.chars().all(|c| " \u{a0}-#".contains(c));
    let up_to_last_bar = text.rsplit_once('|').map_or("", |(before, _)| before);
    text.starts_with('|') || text.ends_with('|') || up_to_last_bar.split('|').skip(1).any(is_notes)
}

/// The osu! file format. Notes fall, so the bottom row is played first.
struct Beatmap(Chart);
const ROW_MS: usize = 250;

impl Display for Beatmap {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let lanes = if self.0.lanes == 0 { 4 } else { self.0.lanes };
        // osu!lazer splits more than 10 keys into two equal stages, so an odd number gets an empty lane.
        let keys = if lanes > 10 { lanes + lanes % 2 } else { lanes };
        write!(
            out,
            "osu file format v14\n\n\
             [General]\nMode: 3\n\n\
             [Metadata]\nTitle:ASCII chart\nArtist:Unknown\nCreator:osu-mania\nVersion:{keys}K\n\n\
             [Difficulty]\nHPDrainRate:5\nCircleSize:{keys}\nOverallDifficulty:5\n\n\
             [TimingPoints]\n0,{},4,1,0,100,1,0\n\n\
             [HitObjects]",
            2 * ROW_MS
        )?;
        let cell = |beat: usize, lane: usize| self.0.cells.rchunks(lanes).nth(beat).map(|row| row[lane]);
        for beat in 0..self.0.cells.len() / lanes {
            for lane in 0..lanes {
                if cell(beat, lane) != Some(b'-') || beat > 0 && cell(beat - 1, lane) == Some(b'#') {
                    continue;
                }
                let (x, time) = ((2 * lane + 1) * 256 / keys, beat * ROW_MS);
                match (beat + 1..).take_while(|&later| cell(later, lane) == Some(b'#')).count() {
                    0 => write!(out, "\n{x},192,{time},1,0,0:0:0:0:")?,
                    body => write!(out, "\n{x},192,{time},128,0,{}:0:0:0:0:", time + (body + 1) * ROW_MS)?,
                }
            }
        }
        Ok(())
    }
}

fn wants_export() -> bool {
    let (mut export, mut help) = (false, false);
    for arg in std::env::args_os().skip(1) {
        match arg.to_str() {
            Some("--osu") => export = true,
            Some("-h" | "--help") => help = true,
            _ => fail(2, &format!("unknown argument {arg:?}; the chart goes on stdin, see --help")),
        }
    }
    if help { answer(HELP) } else { export }
}

const HELP: &str = "\
Counts the taps and holds in an ASCII osu!mania beatmap.

Usage: osu-mania [--osu] < CHART

CHART is an optional row count, then rows such as `|- # |` with 1 to 18 lanes.
A `-` is a tap. A hold is `-`, one or more `#`, then `-`, down one lane.

  --osu       print the chart as an osu! beatmap in place of the count
  -h, --help  print this help

Exit status: 0 success, 1 bad input, 2 bad usage.";

/// Text as people save it. Faults and notes get their line's number and text here.
pub struct Input<'a> {
    bytes: BufReader<Box<dyn Read + 'a>>,
    /// The last line read, and its number.
    raw: Vec<u8>,
    line: u64,
    note: fn(&str),
    notes_left: u32,
}

impl<'a> Input<'a> {
    pub fn open(source: impl Read + 'a, note: fn(&str)) -> Result<Self, Fault> {
        // On some machines, reads of 120 KiB are faster than reads of 128.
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
        let fits = self.raw.len() <= MAX_LINE || text.ends_with('\n');
        let placed = |what: &str| format!("line {line}: {what}: {:?}", format!("{:.60}", trim(&text)));
        // A NUL outranks every other fault.
        if text.contains('\0') {
            return Err(placed("NUL byte; save as UTF-8, or as UTF-16 with a BOM"));
        }
        let outcome = if fits { read(&text, line) } else { Err(format!("the line is longer than {MAX_LINE} bytes")) };
        // A lone CR is the cause of any other fault or note in its line. In a line with none, it does no harm.
        if outcome != Ok(None) && trim(&text).contains('\r') {
            return Err(placed("lines end in a lone CR; save with LF or CRLF"));
        }
        match outcome {
            Err(fault) => return Err(placed(&fault)),
            Ok(Some(note)) if self.notes_left > 0 => {
                self.notes_left -= 1;
                (self.note)(&placed(note));
            }
            Ok(_) => {}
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

fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

fn has_two_letters_in_a_row(text: &str) -> bool {
    text.chars().zip(text.chars().skip(1)).any(|(a, b)| a.is_alphabetic() && b.is_alphabetic())
}

/// Prints the answer and exits. A reader that has gone is no failure.
fn answer(answer: impl Display) -> ! {
    let mut out = io::BufWriter::new(io::stdout().lock());
    match writeln!(out, "{answer}").and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => fail(1, &format!("cannot write: {error}")),
        _ => exit(0),
    }
}

fn note(note: &str) {
    let _ = writeln!(io::stderr(), "osu-mania: note: {note}");
}

fn fail(status: i32, fault: &str) -> ! {
    let _ = writeln!(io::stderr(), "osu-mania: {fault}");
    exit(status)
}
