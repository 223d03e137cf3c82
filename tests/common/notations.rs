//! Seeded ways to write a 15-puzzle board, as people, sheets and programs do.

use super::puzzles::Tiles;
use fastrand::Rng;
use itertools::Itertools;

const DELIMITERS: [&str; 8] = [" ", "\t", ",", ", ", ";", "|", " | ", " │ "];

pub struct Notation {
    tiles_a_line: usize,
    /// What parts a row's cells, and what parts the rows of a line.
    delimiter: &'static str,
    row_break: &'static str,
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
        let [delimiter, other, end] = [(); 3].map(|()| rng.choice(DELIMITERS).unwrap());
        let frames = [("", ""), ("  ", ""), ("[", "]"), ("[", "],"), ("(", ")"), ("{", "};"), ("", end), (end, end)];
        let (open, close) = rng.choice(frames).unwrap();
        let bullet = if rng.u8(..4) == 0 { rng.choice(["- ", "> ", "  * ", "+ ", "• "]).unwrap() } else { "" };
        let mut blanks = vec!["0", "16", "-1", "null", "None", "x", "_", "--", "...", ".", "'x'", "□"];
        // Before a board with no brackets, a bullet may be taken for a blank that is not drawn.
        if bullet.is_empty() || tiles_a_line == 4 || open == "[" {
            blanks.extend(["\"\"", "", ""]);
        }
        Self {
            tiles_a_line,
            delimiter,
            row_break: if rng.bool() { delimiter } else { other },
            blank: rng.choice(blanks).unwrap(),
            frame: (format!("{bullet}{open}"), close.into()),
            cell_width: [0, 2][rng.usize(..2)],
            heading: rng
                .choice(["", "", "Board N:\n", "Puzzle for bit N:\n", "# case N\n", "----\n", "a,b,c,d\n"])
                .unwrap(),
            comment: rng.choice(["", "", "", " # moved 3 times"]).unwrap(),
        }
    }

    /// A board with no heading.
    pub fn rows(&self, tiles: &Tiles) -> String {
        let (width, (open, close)) = (self.cell_width, &self.frame);
        let cell = |&tile: &u8| if tile == 0 { format!("{:>width$}", self.blank) } else { format!("{tile:width$}") };
        let cells =
            |line: &[u8]| line.chunks(4).map(|row| row.iter().map(cell).join(self.delimiter)).join(self.row_break);
        tiles.chunks(self.tiles_a_line).map(|line| format!("{open}{}{close}{}\n", cells(line), self.comment)).join("")
    }

    pub fn draw(&self, index: usize, tiles: &Tiles) -> String {
        self.heading.replace('N', &index.to_string()) + &self.rows(tiles)
    }

    /// A line of 15 numbers does not show an empty cell between spaces, beside a row break of another kind, or at
    /// an end if the frame has the delimiter too.
    pub fn may_lose_the_blank(&self, tiles: &Tiles) -> bool {
        let place = tiles.iter().position(|&tile| tile == 0).unwrap();
        let kind = |text: &str| text.replace(' ', "");
        let is_shown = match place {
            _ if self.delimiter == " " => false,
            0 | 15 => kind(&self.frame.1) != kind(self.delimiter),
            3 | 4 | 7 | 8 | 11 | 12 => kind(self.row_break) == kind(self.delimiter),
            _ => true,
        };
        self.tiles_a_line == 16 && ["", "\"\""].contains(&self.blank) && !is_shown
    }
}
