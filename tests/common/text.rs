//! What happens to text on its way to a program: other editors, slips of the hand, short reads.

use fastrand::Rng;
use itertools::Itertools;
use std::io::{self, Read};

/// `clean` as people save and type it. Every form must give the same answer.
pub fn forms(clean: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = clean.replace('\n', "\r\n");
    let each_line =
        |dress: fn(usize, &str) -> String| clean.lines().enumerate().map(|(i, line)| dress(i, line)).join("");
    let titled = format!("\u{feff}Déjà vu 🐸\r\n{crlf}");
    vec![
        ("clean", clean.into()),
        ("CR CR LF", clean.replace('\n', "\r\r\n").into()),
        ("mixed ends", each_line(|i, line| format!("{line}{}", ["\n", "\r\n", "\n"][i % 3])).into()),
        ("UTF-8 BOM", format!("\u{feff}{clean}").into()),
        ("UTF-16 LE", titled.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16 BE", titled.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("Latin-1 title", [b"D\xe9j\xe0 vu\n", clean.as_bytes()].concat()),
        ("no final newline", clean.trim_end().into()),
        ("trailing spaces", clean.replace('\n', " \t\n").into()),
        ("indented", indented(clean).into()),
        ("blank lines", each_line(|i, line| format!("{}{line}\n", ["\n", "", "", " \n\n"][i % 4])).into()),
        ("titles", format!("# Round 2 | finals\nSaved 2024-03-01 10:30\n\n{clean}").into()),
        ("no-break spaces", clean.replace(' ', "\u{a0}").into()),
        ("CRLF", crlf.into()),
    ]
}

/// No fast path takes this form.
pub fn indented(text: &str) -> String {
    text.lines().map(|line| format!("    {line}\n")).join("")
}

/// Changes, inserts or drops a few bytes or lines. New bytes are mostly taken from the text.
pub fn damage(rng: &mut Rng, text: &mut Vec<u8>) {
    for _ in 0..rng.usize(1..=2) {
        let at = rng.usize(..text.len());
        let byte = if rng.u8(..4) == 0 { rng.u8(..) } else { text[rng.usize(..text.len())] };
        let line_end = |from: usize| text[from..].iter().position(|&b| b == b'\n').map_or(text.len(), |i| from + i + 1);
        let line = line_end(at)..line_end(line_end(at));
        match rng.u8(..7) {
            0 => text.insert(at, byte),
            1 => drop(text.remove(at)),
            2 => drop(text.drain(line)),
            3 => drop(text.splice(line.start..line.start, text[line].to_vec())),
            _ => text[at] = byte,
        }
    }
}

/// Gives its bytes in reads of random length, from 1 to `most`.
pub struct Pieces<'a> {
    pub bytes: &'a [u8],
    pub most: usize,
    pub rng: Rng,
}

pub fn pieces(bytes: &[u8], most: usize) -> Pieces<'_> {
    Pieces { bytes, most, rng: Rng::with_seed(bytes.len() as u64) }
}

impl Read for Pieces<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let len = buffer.len().min(self.rng.usize(1..=self.most));
        self.bytes.read(&mut buffer[..len])
    }
}
