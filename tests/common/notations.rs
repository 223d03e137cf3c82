//! Seeded ways to write a 15-puzzle board, as people, sheets and programs do.

use super::puzzles::Tiles;
use fastrand::Rng;
use itertools::Itertools;

pub struct Notation {
    tiles_a_line: usize,
    delimiter: &'static str,
    blank: &'static str,
    /// What stands before a line's first cell, and after its last.
    frame: (String, String),
    cell_width: usize,
    heading: &'static str,
    comment: &'static str,
}

impl Notation {
    pub fn random(rng: &mut Rng) -> Self {
        let tiles_a_line = [4, 16][rng.usize(..2)];
        let delimiter = rng.choice([" ", "\t", ",", ", ", ";", "|", " | ", " │ "]).unwrap();
        let frames = [("", ""), ("  ", ""), ("[", "]"), ("[", "],"), ("(", ")"), ("{", "};"), (delimiter, delimiter)];
        let (open, close) = rng.choice(frames).unwrap();
        let bullet = if open == "[" && tiles_a_line == 16 && rng.bool() { "- " } else { "" };
        Self {
            tiles_a_line,
            delimiter,
            // A bullet marks a line that has its blank already, which is refused like a board behind `//`.
            blank: match bullet {
                "" => rng.choice(["0", "16", "x", "_", "--", ".", "*", "'x'", "□", "\"\"", "", ""]).unwrap(),
                _ => rng.choice(["x", "_", "\"\"", ""]).unwrap(),
            },
            frame: (format!("{bullet}{open}"), close.into()),
            cell_width: [0, 2][rng.usize(..2)],
            heading: rng
                .choice(["", "", "Board N:\n", "Puzzle for bit N:\n", "# case N\n", "----\n", "a,b,c,d\n"])
                .unwrap(),
            comment: rng.choice(["", "", "", " # moved 3 times"]).unwrap(),
        }
    }

    pub fn draw(&self, index: usize, tiles: &Tiles) -> String {
        let (width, (open, close)) = (self.cell_width, &self.frame);
        let cell = |&tile: &u8| if tile == 0 { format!("{:>width$}", self.blank) } else { format!("{tile:width$}") };
        let line = |row: &[u8]| format!("{open}{}{close}{}\n", row.iter().map(cell).join(self.delimiter), self.comment);
        self.heading.replace('N', &index.to_string()) + &tiles.chunks(self.tiles_a_line).map(line).join("")
    }

    /// A line of 15 numbers does not show an empty cell between spaces, or beyond a tab that may be indentation.
    pub fn may_lose_the_blank(&self, tiles: &Tiles) -> bool {
        let beside_a_tab = self.frame.0 == "\t" && (tiles[0] == 0 || tiles[15] == 0);
        self.tiles_a_line == 16 && ["", "\"\""].contains(&self.blank) && (self.delimiter == " " || beside_a_tab)
    }
}
