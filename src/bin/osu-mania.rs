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
//!
//! The input comes in runs of whole lines. A tolerant line reader, which owns every error message,
//! takes the first lines of a run and offers the rest to `scan`. If `scan` dislikes any byte, the
//! line reader carries on as if it had never asked.
//!
//! O(N) time, O(1) memory. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/osu_mania.rs` checks both paths against a lane-by-lane walk, and against each other.

use std::io::{self, Write};
use std::process::ExitCode;

const HELP: &str = "\
Counts the taps and holds in an ASCII osu!mania beatmap.

Usage: osu-mania [--osu] < CHART

CHART is an optional row count, then rows such as `|- # |` with 1 to 18 lanes.
A `-` is a tap. A hold is `-`, one or more `#`, then `-`, down one lane.

  --osu       print the chart as an osu! beatmap in place of the count
  -h, --help  print this help

Exit status: 0 success, 1 bad input, 2 bad usage.
";

/// One line that tells the user what is wrong.
pub type Fault = String;

fn main() -> ExitCode {
    let (mut export, mut help) = (false, false);
    for arg in std::env::args_os().skip(1) {
        match arg.to_str() {
            Some("--osu") => export = true,
            Some("-h" | "--help") => help = true,
            _ => return fail(2, &format!("unknown argument {arg:?}; the chart goes on stdin, see --help")),
        }
    }
    let (stdin, mut out) = (io::stdin().lock(), io::BufWriter::new(io::stdout().lock()));
    let written = if help {
        Ok(out.write_all(HELP.as_bytes()))
    } else if export {
        chart::rows(stdin).map(|rows| export::write(&rows, &mut out))
    } else {
        chart::count(stdin, scan::fastest).map(|objects| writeln!(out, "{objects}"))
    };
    match written.map(|result| result.and_then(|()| out.flush())) {
        Err(fault) => fail(1, &fault),
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => fail(1, &format!("cannot write: {error}")),
        Ok(_) => ExitCode::SUCCESS,
    }
}

fn fail(status: u8, fault: &str) -> ExitCode {
    let _ = writeln!(io::stderr(), "osu-mania: {fault}");
    ExitCode::from(status)
}

/// The fast path. `text` is two valid rows of `stride` bytes, then the bytes to scan. The result is
/// the number of objects that start in those, or `None` unless they are valid rows of that shape.
pub mod scan {
    pub type Scan = fn(text: &[u8], stride: usize) -> Option<u64>;

    /// Runs `portable`, compiled for AVX2 where the processor has it. In a virtual machine, asking
    /// costs more than scanning a judge-sized chart, so short texts do not ask.
    pub fn fastest(text: &[u8], stride: usize) -> Option<u64> {
        #[cfg(target_arch = "x86_64")]
        if text.len() > 1 << 15 && is_x86_feature_detected!("avx2") {
            #[target_feature(enable = "avx2")]
            unsafe fn avx2(text: &[u8], stride: usize) -> Option<u64> {
                portable(text, stride)
            }
            // SAFETY: the body is safe code, and the `if` above found the feature that it needs.
            return unsafe { avx2(text, stride) };
        }
        portable(text, stride)
    }

    /// Free of branches on the data, so that the compiler turns each inner loop into vector steps.
    #[inline(always)]
    pub fn portable(text: &[u8], stride: usize) -> Option<u64> {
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
                objects += (follows(here[i], up[i], up2[i]) != 0).then_some(u64::from(starts(here[i], up[i])))?;
            }
            objects += tally.iter().map(|&n| u64::from(n)).sum::<u64>();
        }
        (legal == [!0; WIDTH]).then_some(objects)
    }

    #[inline(always)]
    fn starts(here: u8, up: u8) -> u8 {
        u8::from((here == b'-') & (up != b'#'))
    }

    /// All ones if `here` may stand under `up`. Any byte may repeat, which is all that a bar or a
    /// line end may do. A lane changes only into `-` or out of it, and a tail cannot be a head.
    #[inline(always)]
    fn follows(here: u8, up: u8, up2: u8) -> u8 {
        let same = |a: u8, b: u8| u8::from(a == b).wrapping_neg();
        let into_dash = same(here, b'-') & (same(up, b' ') | same(up, b'#'));
        let out_of_dash = same(up, b'-') & (same(here, b' ') | (same(here, b'#') & !same(up2, b'#')));
        same(here, up) | into_dash | out_of_dash
    }
}

/// The line reader.
pub mod chart {
    use super::scan::Scan;
    use super::{Fault, export, input};
    use std::io::Read;

    const MAX_LANES: usize = 18;

    /// Rows from top to bottom, `lanes` cells each.
    pub struct Rows {
        pub lanes: usize,
        pub cells: Vec<u8>,
    }

    pub fn count(source: impl Read, scan: Scan) -> Result<u64, Fault> {
        let mut chart = Chart::default();
        input::for_each_run(source, |run| {
            let mut at = 0;
            for (i, line) in run.split_inclusive(|&b| b == b'\n').enumerate() {
                chart.read_line(line)?;
                at += line.len();
                // Four lines leave room for a title, a count and the two rows that `scan` needs.
                if i == 3 && chart.skim(run, at, scan).is_some() {
                    break;
                }
            }
            Ok(())
        })?;
        chart.finish().map(|()| chart.objects)
    }

    pub fn rows(source: impl Read) -> Result<Rows, Fault> {
        let (mut chart, mut cells) = (Chart::default(), Vec::new());
        input::for_each_run(source, |run| {
            for line in run.split_inclusive(|&b| b == b'\n') {
                chart.read_line(line)?;
                if chart.rows > export::MAX_ROWS {
                    return Err(format!(
                        "line {}: a beatmap's 32-bit times end at row {}",
                        chart.line,
                        export::MAX_ROWS
                    ));
                } else if chart.last_row_line == chart.line {
                    cells.extend_from_slice(&chart.up[..chart.lanes]);
                }
            }
            Ok(())
        })?;
        chart.finish().map(|()| Rows { lanes: if chart.rows == 0 { 4 } else { chart.lanes }, cells })
    }

    #[derive(Default)]
    struct Chart {
        line: u64,
        /// The row count that the input states, and its line.
        stated: Option<(u64, u64)>,
        rows: u64,
        lanes: usize,
        objects: u64,
        last_row_line: u64,
        /// The last row and the one above it.
        up: [u8; MAX_LANES],
        up2: [u8; MAX_LANES],
    }

    impl Chart {
        fn read_line(&mut self, raw: &[u8]) -> Result<(), Fault> {
            self.line += 1;
            input::text(raw)
                .and_then(|text| self.read_text(&text))
                .map_err(|fault| format!("line {}: {fault}", self.line))
        }

        fn read_text(&mut self, text: &str) -> Result<(), Fault> {
            // A line with a bar at either end is a row, if a damaged one, and never a title.
            let heading = self.rows == 0 && !text.starts_with('|') && !text.ends_with('|');
            if let Some(cells) = text.strip_prefix('|').and_then(|rest| rest.strip_suffix('|')) {
                return self.read_row(cells);
            } else if let (true, None, Ok(rows)) = (heading, self.stated, text.parse()) {
                self.stated = Some((rows, self.line));
            } else if !(text.is_empty() || heading && input::has_word(text)) {
                let count = if heading && self.stated.is_none() { "a row count or " } else { "" };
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
                    (_, b'#', _) | (_, b'-', b'#') => {}
                    (_, _, b'#') => return Err(format!("the hold in lane {} has no head", lane + 1)),
                    _ => self.objects += u64::from(cell == b'-'),
                }
            }
            (self.up2, self.up, self.lanes) = (self.up, row, lanes);
            (self.rows, self.last_row_line) = (self.rows + 1, self.line);
            Ok(())
        }

        /// Takes all of `run[at..]` through `scan`, or none of it.
        fn skim(&mut self, run: &[u8], at: usize, scan: Scan) -> Option<()> {
            let lanes = self.lanes;
            let end: &[u8] = if run.ends_with(b"\r\n") { b"|\r\n" } else { b"|\n" };
            let context = [b"|", &self.up2[..lanes], end, b"|", &self.up[..lanes], end].concat();
            if self.rows < 2 || !run[..at].ends_with(&context) {
                return None;
            }
            let stride = context.len() / 2;
            self.objects += scan(&run[at - 2 * stride..], stride)?;
            let rows = ((run.len() - at) / stride) as u64;
            (self.rows, self.line) = (self.rows + rows, self.line + rows);
            self.last_row_line = self.line;
            self.up[..lanes].copy_from_slice(&run[run.len() - stride + 1..][..lanes]);
            self.up2[..lanes].copy_from_slice(&run[run.len() - 2 * stride + 1..][..lanes]);
            Some(())
        }

        fn finish(&self) -> Result<(), Fault> {
            match (self.stated, self.up.iter().position(|&cell| cell == b'#')) {
                (None, _) if self.rows == 0 => Err("the input is empty: it has no row count and no rows".into()),
                (Some((rows, line)), _) if rows != self.rows => {
                    Err(format!("line {line}: the row count is {rows}, but the chart has {}", self.rows))
                }
                (_, Some(lane)) => {
                    Err(format!("line {}: the hold in lane {} has no tail", self.last_row_line, lane + 1))
                }
                _ => Ok(()),
            }
        }
    }
}

/// The osu! file format. Notes fall, so the bottom row is played first.
mod export {
    use super::chart::Rows;
    use std::io::{self, Write};

    const ROW_MS: usize = 250;
    pub const MAX_ROWS: u64 = i32::MAX as u64 / ROW_MS as u64 + 1;

    pub fn write(chart: &Rows, out: &mut impl Write) -> io::Result<()> {
        let lanes = chart.lanes;
        write!(
            out,
            "osu file format v14\n\n\
             [General]\nMode: 3\n\n\
             [Metadata]\nTitle:ASCII chart\nArtist:Unknown\nCreator:osu-mania\nVersion:{lanes}K\n\n\
             [Difficulty]\nHPDrainRate:5\nCircleSize:{lanes}\nOverallDifficulty:5\n\n\
             [TimingPoints]\n0,{},4,1,0,100,1,0\n\n\
             [HitObjects]\n",
            2 * ROW_MS
        )?;
        let cell = |beat: usize, lane: usize| chart.cells.rchunks(lanes).nth(beat).map(|row| row[lane]);
        for beat in 0..chart.cells.len() / lanes {
            for lane in 0..lanes {
                if cell(beat, lane) != Some(b'-') || beat > 0 && cell(beat - 1, lane) == Some(b'#') {
                    continue;
                }
                let (x, time) = ((2 * lane + 1) * 256 / lanes, beat * ROW_MS);
                match (beat + 1..).take_while(|&later| cell(later, lane) == Some(b'#')).count() {
                    0 => writeln!(out, "{x},192,{time},1,0,0:0:0:0:")?,
                    body => writeln!(out, "{x},192,{time},128,0,{}:0:0:0:0:", time + (body + 1) * ROW_MS)?,
                }
            }
        }
        Ok(())
    }
}

/// Text as people save it, in bounded memory.
mod input {
    use super::Fault;
    use std::io::{self, Read};

    const MAX_LINE: usize = 4096;
    const PAGE: usize = 4096;
    /// Small first reads spare a short input the page faults of the whole buffer.
    const FIRST_READS: [usize; 8] = [4 * PAGE; 8];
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
        let (mut start, mut sizes) = (landing, FIRST_READS.iter().copied());
        loop {
            let size = sizes.next().unwrap_or(READ_SIZE);
            let end = landing + source.read(&mut buffer[landing..][..size]).map_err(unreadable)?;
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
