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

/// One line that tells the user what is wrong.
pub type Fault = String;

fn main() {
    let export = cli::wants_export();
    let chart = chart::read(std::io::stdin().lock(), export).unwrap_or_else(|fault| cli::fail(1, &fault));
    cli::note(&chart.titles);
    if export { cli::answer(export::Beatmap(chart)) } else { cli::answer(chart.objects) }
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

/// The line reader.
pub mod chart {
    use super::{Fault, export, input, scan, starts, wide_scan};
    use std::io::{BufRead, BufReader, Read};

    const MAX_LANES: usize = 18;

    #[derive(Default)]
    pub struct Chart {
        pub objects: u64,
        pub lanes: usize,
        /// The rows from top to bottom, if they were asked for.
        pub cells: Vec<u8>,
        /// The note on skipped titles.
        pub titles: String,
        line: u64,
        /// The row count that the input states, and its line.
        stated: Option<(u64, u64)>,
        rows: u64,
        last_row_line: u64,
        /// The last row and the one above it.
        up: [u8; MAX_LANES],
        up2: [u8; MAX_LANES],
    }

    pub fn read(source: impl Read, keep_cells: bool) -> Result<Chart, Fault> {
        let mut input = BufReader::with_capacity(input::BUFFER, input::open(source)?);
        let (mut chart, mut raw) = (Chart::default(), Vec::new());
        // The bytes that `skim` has declined. Offering them again after each line would be quadratic.
        let mut declined = 0;
        loop {
            if declined == 0 && chart.rows >= 2 && !keep_cells {
                let taken = chart.skim(input.buffer()).unwrap_or(0);
                input.consume(taken);
                declined = input.buffer().len();
            }
            chart.line += 1;
            let read =
                input::line(&mut input, &mut raw).and_then(|line| chart.read_text(input::trim(&line), keep_cells));
            read.map_err(|fault| format!("line {}: {}", chart.line, input::damage(&raw).unwrap_or(fault)))?;
            if raw.is_empty() {
                return chart.finish();
            }
            declined = declined.saturating_sub(raw.len());
        }
    }

    impl Chart {
        /// Takes all the whole rows of `text` through `scan`, and returns their length, or takes none.
        fn skim(&mut self, text: &[u8]) -> Option<usize> {
            let lanes = self.lanes;
            let end: &[u8] = if *text.get(lanes + 2)? == b'\r' { b"|\r\n" } else { b"|\n" };
            let stride = 1 + lanes + end.len();
            let text = &text[..text.len() / stride * stride];
            let seam = [b"|", &self.up2[..lanes], end, b"|", &self.up[..lanes], end, text.get(..2 * stride)?].concat();
            // In a virtual machine, asking for AVX2 costs more than it saves on a judge-sized chart.
            self.objects +=
                scan(&seam, stride)? + if self.rows > 10_000 { wide_scan(text, stride)? } else { scan(text, stride)? };
            self.rows += (text.len() / stride) as u64;
            self.line += (text.len() / stride) as u64;
            self.last_row_line = self.line;
            self.up[..lanes].copy_from_slice(&text[text.len() - stride + 1..][..lanes]);
            self.up2[..lanes].copy_from_slice(&text[text.len() - 2 * stride + 1..][..lanes]);
            Some(text.len())
        }

        fn read_text(&mut self, text: &str, keep_cells: bool) -> Result<(), Fault> {
            if let Some(cells) = text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) {
                self.read_row(cells)?;
                if keep_cells && self.rows > export::MAX_ROWS {
                    return Err(format!("a beatmap's 32-bit times end at row {}", export::MAX_ROWS));
                } else if keep_cells {
                    self.cells.extend_from_slice(&self.up[..self.lanes]);
                }
            } else if let (0, None, Ok(rows)) = (self.rows, self.stated, text.parse()) {
                self.stated = Some((rows, self.line));
            } else if self.rows == 0 && input::may_be_title(text) && !looks_like_a_row(text) {
                input::note_title(&mut self.titles, text);
            } else if !text.is_empty() {
                let count = if self.rows == 0 && self.stated.is_none() { "a row count or " } else { "" };
                return Err(format!("expected {count}a row between two bars, found {}", input::quote(text)));
            }
            Ok(())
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
            self.up2 = std::mem::replace(&mut self.up, row);
            self.lanes = lanes;
            self.rows += 1;
            self.last_row_line = self.line;
            Ok(())
        }

        fn finish(self) -> Result<Self, Fault> {
            match (self.stated, self.up.iter().position(|&cell| cell == b'#')) {
                (None, _) if self.rows == 0 => Err("the input is empty: it has no row count and no rows".into()),
                (Some((rows, line)), _) if rows != self.rows => {
                    Err(format!("line {line}: the row count is {rows}, but the chart has {}", self.rows))
                }
                (_, Some(lane)) => {
                    Err(format!("line {}: the hold in lane {} has no tail", self.last_row_line, lane + 1))
                }
                _ => Ok(self),
            }
        }
    }

    /// A bar at either end, or notes alone between two bars, make a line a damaged row and no title.
    fn looks_like_a_row(text: &str) -> bool {
        let is_notes = |part: &str| !part.trim().is_empty() && part.chars().all(|c| " \u{a0}-#".contains(c));
        let up_to_last_bar = text.rsplit_once('|').map_or("", |(before, _)| before);
        text.starts_with('|') || text.ends_with('|') || up_to_last_bar.split('|').skip(1).any(is_notes)
    }
}

/// The osu! file format. Notes fall, so the bottom row is played first.
mod export {
    use super::chart::Chart;
    use std::fmt;

    const ROW_MS: usize = 250;
    pub const MAX_ROWS: u64 = i32::MAX as u64 / ROW_MS as u64 + 1;

    pub struct Beatmap(pub Chart);

    impl fmt::Display for Beatmap {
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
    use std::fmt::Display;
    use std::io::{self, Write};
    use std::process::exit;

    const HELP: &str = "\
Counts the taps and holds in an ASCII osu!mania beatmap.

Usage: osu-mania [--osu] < CHART

CHART is an optional row count, then rows such as `|- # |` with 1 to 18 lanes.
A `-` is a tap. A hold is `-`, one or more `#`, then `-`, down one lane.

  --osu       print the chart as an osu! beatmap in place of the count
  -h, --help  print this help

Exit status: 0 success, 1 bad input, 2 bad usage.";

    pub fn wants_export() -> bool {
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

    pub fn note(note: &str) {
        if !note.is_empty() {
            let _ = writeln!(io::stderr(), "osu-mania: note: {note}");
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
        let _ = writeln!(io::stderr(), "osu-mania: {fault}");
        exit(status)
    }
}
