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
//! The reader therefore goes by a line's numbers, and turns to the drawing to place a blank that is no number.
//!
//! `main` and `Board` are the solution. The rest of the file gets the tiles to them:
//!
//! ```text
//! Input --lines--> notation --titles and cells--> Reader --tiles--> Board
//!   |                '--15 numbers--> blank, which finds the place of the sixteenth cell
//!   '--bytes--> contest, a fast path from the contest's own layout straight to bits
//! ```
//!
//! O(N) time, and a byte of memory a board. Builds alone with Rust 1.63 or later, in any edition.
//! `tests/fifteen_puzzle.rs` checks it on boards slid from the goal, and the fast path against `Board`.

use notation::Line;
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
}

impl Board {
    fn push(&mut self, tile: Tile) -> Result<(), Fault> {
        let second_blank = |row| format!("a second blank, as row {row} was taken to hold one; a board is 4x4");
        match tile {
            16..=Tile::MAX => return Err("tiles run from 1 to 15, and the blank is 0 or 16".into()),
            BLANK if self.seen & 1 != 0 => return Err(second_blank(self.blank_row)),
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
    while reader.advance(&mut input)? {}
    if input.line == 1 {
        return Err("the input is empty".into());
    }
    reader.finish(note)
}

/// What is remembered from one line to the next.
#[derive(Default)]
pub struct Reader {
    options: Options,
    bits: Vec<bool>,
    /// The number of boards that the input states, and its line.
    stated: Option<(usize, u64)>,
    /// The lines in doubt: the first ellipsis, a first board that may be a header, the first guess at a blank.
    ellipsis: Option<u64>,
    header: Option<u64>,
    guess: Option<u64>,
    /// The unfinished board, the line of its first title or row, and the tiles that its titles name.
    board: Board,
    begun: Option<u64>,
    named: TileSet,
}

impl Reader {
    /// Reads a line, and then all that the fast path will take. Returns whether there was a line.
    pub fn advance(&mut self, input: &mut Input) -> Result<bool, Fault> {
        if input.read_line(|text, line| self.read_line(text, line))? == 0 {
            return Ok(false);
        }
        if self.begun.is_none() && !self.options.explain {
            contest::skim(input, &mut self.bits, self.options.as_stated);
        }
        Ok(true)
    }

    fn read_line(&mut self, text: &str, line: u64) -> Result<Option<Note>, Fault> {
        match notation::classify(text)? {
            Line::Rule => {}
            Line::Remark => self.read_remark(text, line)?,
            Line::Title(word) => return self.read_title(text, word, line),
            Line::Cells { tiles, blank_is_a_guess, has_comment } => {
                if has_comment {
                    self.check_label(text)?;
                }
                if blank_is_a_guess {
                    self.guess.get_or_insert(line);
                }
                self.read_tiles(text, &tiles, line)?;
            }
            Line::Numbers { has_comment: true, .. } if self.is_at_the_top() => return self.read_title(text, "#", line),
            Line::Numbers { numbers, .. } => self.read_count(&numbers, line)?,
        }
        Ok(None)
    }

    fn is_at_the_top(&self) -> bool {
        self.bits.is_empty() && self.board.seen == 0
    }

    fn read_remark(&mut self, text: &str, line: u64) -> Result<(), Fault> {
        self.mind_an_ellipsis(text, line);
        if self.check_label(text)? {
            self.begun.get_or_insert(line);
        }
        Ok(())
    }

    /// Titles may not hide a board. If they hide only some rows, the rest make no whole board.
    fn read_title(&mut self, text: &str, word: &str, line: u64) -> Result<Option<Note>, Fault> {
        /// A board with three of its tiles mistyped still names this many. Dates and numberings name fewer.
        const HIDDEN_BOARD_TILES: u32 = 12;
        /// The shortest label, a space and 15 hex digits. Less hides no board, and need not be searched for one.
        const LABEL_AND_BOARD_BYTES: usize = "Puzzle for bit 0 123456789abcdef".len();

        let among_tiles = || format!("{word:?} is no tile, but stands among a board's tiles");
        if self.board.seen != 0 {
            return Err(among_tiles());
        }
        self.begun.get_or_insert(line);
        self.mind_an_ellipsis(text, line);
        let has_label = self.check_label(text)?;
        if !has_label || text.trim().len() >= LABEL_AND_BOARD_BYTES {
            self.named |= notation::named_tiles(text);
        }
        if self.named.count_ones() >= HIDDEN_BOARD_TILES {
            return Err(among_tiles());
        }
        Ok((!has_label).then(|| format!("skipped as a title, since {word:?} is no tile")))
    }

    fn read_tiles(&mut self, text: &str, tiles: &[Tile], line: u64) -> Result<(), Fault> {
        if self.is_at_the_top() && notation::counts_up(text) {
            self.header = Some(line);
        }
        self.begun.get_or_insert(line);
        tiles.iter().try_for_each(|&tile| self.board.push(tile))?;
        if self.board.seen == !0 {
            self.end_board();
        }
        Ok(())
    }

    fn read_count(&mut self, numbers: &[usize], line: u64) -> Result<(), Fault> {
        /// Two boards need not write their blanks.
        const TWO_BOARDS: usize = 2 * 15;

        match *numbers {
            [count] | [count @ 4, 4] if self.is_at_the_top() && self.stated.is_none() => {
                self.stated = Some((count, line));
                Ok(())
            }
            _ => Err(match numbers.len() {
                len if len < TWO_BOARDS => format!("a line needs 4 tiles for a row or 16 for a 4x4 board, not {len}"),
                len => format!("this line has {len} numbers; put each board on a line of its own"),
            }),
        }
    }

    fn mind_an_ellipsis(&mut self, text: &str, line: u64) {
        if notation::opens_with_an_ellipsis(text) {
            self.ellipsis.get_or_insert(line);
        }
    }

    /// Whether the line has a label. That of another bit shows that boards are missing.
    fn check_label(&self, text: &str) -> Result<bool, Fault> {
        match notation::label(text) {
            None => Ok(false),
            Some(bit) if bit.parse() == Ok(self.bits.len()) => Ok(true),
            Some(_) => Err(format!("expected the label of bit {}", self.bits.len())),
        }
    }

    fn end_board(&mut self) {
        let board = std::mem::take(&mut self.board);
        let bit = board.solvable() == self.options.as_stated;
        if self.options.explain {
            let Board { inversions, blank_row, .. } = board;
            let verdict = if board.solvable() { "solvable" } else { "unsolvable" };
            let working = format!("inversions {inversions}, blank in row {blank_row} from the top, {verdict}");
            let _ = writeln!(io::stderr(), "board {}: {working}, bit {}", self.bits.len(), u8::from(bit));
        }
        self.bits.push(bit);
        self.begun = None;
        self.named = 0;
    }

    /// Judges what only the end of the input can show.
    fn finish(mut self, note: fn(&str)) -> Result<Vec<bool>, Fault> {
        let boards = self.bits.len();
        if let (Some((4, line)), 1, None) = (self.stated, boards, self.begun) {
            note(&format!("line {line} is taken as the size"));
            self.stated = None;
        }
        self.check_doubts(note)?;
        let tiles = self.board.seen.count_ones();
        match (self.begun, self.stated) {
            (Some(line), _) if tiles == 0 => Err(format!("line {line}: no board follows this label or title")),
            (Some(line), _) => Err(format!("line {line}: the board is unfinished, with {tiles} of 16 tiles")),
            _ if boards == 0 => Err("the input has no boards".into()),
            (_, Some((n, line))) if n != boards => Err(format!("line {line}: wrong count; boards found: {boards}")),
            _ => Ok(self.bits),
        }
    }

    /// A misplaced blank may flip its bit, and a board too many or too few shifts every later one.
    fn check_doubts(&self, note: fn(&str)) -> Result<(), Fault> {
        let boards = self.bits.len();
        // This waits for the end, since a note from `read_line` makes an error of a lone CR in that line.
        if let Some(line) = self.guess {
            note(&format!("line {line}: a bullet or odd mark is taken as the blank; write the blank as 0 to be sure"));
        }
        if let (Some(line), None) = (self.header, self.stated) {
            let doubt = format!("line {line}: this line looks like a header");
            if boards == CONTEST_BOARDS + 1 {
                return Err(format!("{doubt}; delete it, or if it is a board, put the count {boards} above it"));
            }
            note(&format!("{doubt}, but is counted as a board"));
        }
        // The expected total excuses the dots, though it may be met by chance.
        let is_expected = boards == CONTEST_BOARDS || self.stated.map(|(count, _)| count) == Some(boards);
        match self.ellipsis.filter(|_| !is_expected) {
            Some(line) => Err(format!("line {line}: boards were left out here; if none were, delete the dots")),
            None => Ok(()),
        }
    }
}

/// What one line says, whatever lines came before it.
mod notation {
    use super::{BLANK, Fault, Tile, TileSet, blank};

    /// What may part cells. The three codes are the light, heavy and double bars of box drawing.
    pub const DELIMITERS: [char; 7] = [',', ';', '|', '\u{2502}', '\u{2503}', '\u{2551}', '\t'];

    pub enum Line<'a> {
        /// Dashes, box drawing or nothing.
        Rule,
        /// No numbers and no words: only marks, layout or a comment.
        Remark,
        /// A line with a word, and that word.
        Title(&'a str),
        /// A row or a whole board, with any blank in its place. `has_comment` saves searching the line again.
        Cells { tiles: Vec<Tile>, blank_is_a_guess: bool, has_comment: bool },
        /// Too few or too many for that.
        Numbers { numbers: Vec<usize>, has_comment: bool },
    }

    pub fn classify(line: &str) -> Result<Line<'_>, Fault> {
        // Half of a drawing's lines are rules, and need no splitting. The range is that of box drawing.
        if line.chars().all(|c| matches!(c, '+' | '-' | ' ' | '\r' | '\n' | '\u{2500}'..='\u{257f}')) {
            return Ok(Line::Rule);
        }
        let text = without_comment(line);
        let (numbers, marks) = match numbers_and_marks(text) {
            Ok(found) => found,
            Err(word) => return Ok(Line::Title(word)),
        };
        let has_comment = text.len() < line.len();
        match numbers.len() {
            0 => Ok(Line::Remark),
            3 | 4 | 15 | 16 => cells(text, numbers, marks, has_comment),
            _ => Ok(Line::Numbers { numbers, has_comment }),
        }
    }

    /// The numbers in `text` and how many marks it has, or else its first word.
    fn numbers_and_marks(text: &str) -> Result<(Vec<usize>, usize), &str> {
        let (mut numbers, mut marks) = (Vec::with_capacity(16), 0);
        let is_in_a_row = |token| tokens(text).filter(|&other| other != token).count() >= 3;
        // The words that `is_in_a_row` has passed. Asking again for each would be quadratic.
        let mut blank_words = Vec::new();
        // Unlike a `for` loop, this compiles into one loop with the splitting.
        tokens(text).try_for_each(|token| {
            match token.parse() {
                Ok(number) => numbers.push(number),
                _ if token.chars().nth(1).is_none() || !token.contains(char::is_alphanumeric) => marks += 1,
                _ if token.bytes().all(|byte| byte.is_ascii_digit()) => numbers.push(usize::MAX),
                _ if blank_words.contains(&token) => numbers.push(BLANK),
                _ if matches!(token, "-1" | "null" | "None") && is_in_a_row(token) => {
                    blank_words.push(token);
                    numbers.push(BLANK);
                }
                _ => return Err(token),
            }
            Ok(())
        })?;
        Ok((numbers, marks))
    }

    /// A row or board. One that is a number short has a blank that is drawn in some other way.
    fn cells(text: &str, mut tiles: Vec<Tile>, marks: usize, has_comment: bool) -> Result<Line<'_>, Fault> {
        let marks = marks - usize::from(marks > 0 && has_bullet(text)); // A bullet is no mark.
        tiles.iter_mut().filter(|tile| **tile == 16).for_each(|tile| *tile = BLANK);
        let mut blank_is_a_guess = false;
        match tiles.len() {
            4 | 16 if marks > 0 => return Err("a mark stands beside a full row".into()),
            4 | 16 => {}
            _ if tiles.contains(&BLANK) => return Err("a tile is missing; a board is 4x4".into()),
            3 => tiles.push(BLANK), // Its column does not matter.
            _ => {
                let place = blank::place(text, marks)?;
                tiles.insert(place.gap, BLANK);
                blank_is_a_guess = place.is_a_guess;
            }
        }
        Ok(Line::Cells { tiles, blank_is_a_guess, has_comment })
    }

    /// What stands between white space and layout: numbers, words, and marks such as `x` or `--`.
    pub fn tokens(text: &str) -> impl Iterator<Item = &str> {
        let is_layout = |c: char| match c {
            '0'..='9' => false, // The commonest cases come first, and the guard holds the compiler to that order.
            _ if c == ' ' => true,
            'a'..='z' => false,
            '|' | '[' | ']' | '(' | ')' | '{' | '}' | '\'' | '"' | '\u{feff}' => true, // The last is a BOM.
            _ => c.is_whitespace() || DELIMITERS.contains(&c),
        };
        text.trim_matches(is_layout).split(is_layout).filter(|token| !token.is_empty()) // Trimming is for speed.
    }

    fn has_bullet(text: &str) -> bool {
        matches!(text.split_whitespace().next(), Some("-" | "*" | "+" | ">" | "\u{2022}")) // The last is a round one.
    }

    /// A `#` with no word after it may be the blank. A comment may not swallow a lone CR.
    fn without_comment(line: &str) -> &str {
        let has_word = |text: &str| text.split(|c: char| !c.is_alphabetic()).any(|run| run.chars().nth(1).is_some());
        let opens_one = |at: &usize| line[at + 1..].split('#').take(1).any(has_word);
        let comment = line.match_indices('#').map(|(at, _)| at).find(opens_one);
        comment.filter(|&at| !line[at..].trim().contains('\r')).map_or(line, |at| line[..at].trim_end_matches('#'))
    }

    /// The N of `Puzzle for bit N`, as written or else empty, unless the line only speaks of such labels.
    pub fn label(line: &str) -> Option<&str> {
        let words: Vec<&str> = line.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let is_label = |run: &[&str]| run.iter().zip(["puzzle", "for", "bit"]).all(|(a, b)| a.eq_ignore_ascii_case(b));
        match words.split_at(words.windows(3).position(is_label)?) {
            ([.., prose], ["puzzle", ..]) if prose.len() > 1 && prose.chars().all(char::is_alphabetic) => None,
            (_, [_, _, _, bit, ..]) if words.len() > 4 && !bit.starts_with(char::is_numeric) => None,
            (_, [_, _, _, bit, ..]) => Some(bit),
            _ => Some(""),
        }
    }

    /// Two or three dots, or a horizontal, vertical or midline ellipsis, before any letter or digit.
    /// More dots make a rule, and dots before a slash a path.
    pub fn opens_with_an_ellipsis(line: &str) -> bool {
        const ELLIPSES: [&str; 5] = ["..", "...", "\u{2026}", "\u{22ee}", "\u{22ef}"];
        let is_decoration = |c: char| c != '.' && c.is_ascii();
        let is_ellipsis = |mark: &str| {
            let mut rests =
                ELLIPSES.iter().filter_map(|dots| mark.trim_start_matches(is_decoration).strip_prefix(dots));
            rests.any(|rest| rest.chars().all(is_decoration) && !rest.starts_with(['/', '\\']))
        };
        let opening = line.split(char::is_alphanumeric).next().unwrap_or_default();
        tokens(opening).eq(["."; 3]) || tokens(opening).any(is_ellipsis)
    }

    /// Whether the line has 16 numbers in order, as a table has above its columns.
    pub fn counts_up(line: &str) -> bool {
        let numbers = || tokens(without_comment(line)).filter_map(|token| token.parse::<usize>().ok());
        numbers().eq(0..16) || numbers().eq(1..=16)
    }

    /// The tiles that a title names in decimal, or all of them if it has a board in hex digits.
    pub fn named_tiles(line: &str) -> TileSet {
        let is_tile = |tile: &&u32| (1..16).contains(*tile);
        let set = |tiles: &[u32]| tiles.iter().filter(is_tile).fold(0, |set, tile| set | 1 << tile);
        let hex: Vec<u32> = line.chars().filter_map(|c| c.to_digit(16)).filter(|&tile| tile > 0).collect();
        let parts = line.split(|c: char| !c.is_alphanumeric()).chain(tokens(line));
        let decimal: Vec<u32> = parts.filter_map(|part| part.parse().ok()).map(|number: f64| number as u32).collect();
        hex.windows(15).map(set).find(|&tiles| tiles == !1).unwrap_or_else(|| set(&decimal))
    }
}

/// Where the blank stands in a line of 15 numbers. It is in one of the 16 gaps, and gap i precedes number i.
mod blank {
    use super::Fault;
    use super::notation::{DELIMITERS, tokens};

    const FIRST: usize = 0;
    const LAST: usize = 15;
    const USUAL_MARKS: &str = "xX_-*.?#";

    /// It is a guess if what stands there may be only a bullet or an index, and the blank was drawn as spaces.
    pub struct Place {
        pub gap: usize,
        pub is_a_guess: bool,
    }

    /// The first rule that finds anything decides. A bullet is not among the `marks`.
    pub fn place(text: &str, marks: usize) -> Result<Place, Fault> {
        let no_one_place = || Err("15 tiles have no one place for the blank; write it as 0".into());
        let (sure, guess) = (|gap| Ok(Place { gap, is_a_guess: false }), |gap| Ok(Place { gap, is_a_guess: true }));
        let padded = format!(" {text} ");
        let gaps = Gaps::new(&padded);

        // 1. The one mark. At an end it may be an index, or like `//` no cell at all, so it must have no rival.
        if marks > 0 {
            return match gaps.last_mark().filter(|_| marks == 1) {
                Some((end @ (FIRST | LAST), _)) if gaps.has_a_rival(end) => no_one_place(),
                Some((end @ (FIRST | LAST), mark)) if !mark.chars().all(|c| USUAL_MARKS.contains(c)) => guess(end),
                Some((gap, _)) => sure(gap),
                None => no_one_place(),
            };
        }
        match (&gaps.empty_cells()[..], &gaps.open_ends()[..]) {
            // 2. The one empty inner cell.
            (&[gap], _) => sure(gap),
            (cells, _) if !cells.is_empty() || gaps.hide_an_empty_cell() => no_one_place(),
            // 3. The one open end.
            (_, &[end]) => sure(end),
            // 4. The bullet, which is the only mark left.
            _ if matches!(gaps.last_mark(), Some((FIRST, _))) && !gaps.run_on_at_the_end() => guess(FIRST),
            (_, []) => no_one_place(),
            _ => Err("the blank could be first or last; write it as 0".into()),
        }
    }

    struct Gaps<'a> {
        texts: Vec<&'a str>,
        delimiter: Option<char>,
    }

    impl<'a> Gaps<'a> {
        /// There are always 16 gaps: the line has 15 numbers, each one run of digits, and no mark holds a digit.
        /// `padded` has a space at each end, so that the outer gaps are not empty.
        fn new(padded: &'a str) -> Self {
            /// A delimiter stands in most gaps. What parts only the rows stands in 3 to 5.
            const HALF_THE_GAPS: usize = 16 / 2;

            let texts = padded.split(|c: char| c.is_ascii_digit()).filter(|gap| !gap.is_empty());
            let mut texts: Vec<&str> = texts.map(|gap| gap.trim_end_matches('+')).collect(); // That is a number's sign.
            // What stands outside the brackets of a list is no cell.
            let (open, close) = (['[', '(', '{'], [']', ')', '}']);
            if texts[FIRST].matches(open).count() > texts[FIRST].matches(close).count() && !texts[1].contains(close) {
                texts[FIRST] = texts[FIRST].rsplit(open).next().unwrap_or_default();
                texts[LAST] = texts[LAST].split(close).next().unwrap_or_default();
            }
            let is_common = |&c: &char| texts.iter().filter(|gap| gap.contains(c)).count() > HALF_THE_GAPS;
            let delimiter = DELIMITERS.iter().copied().find(is_common);
            Self { texts, delimiter }
        }

        fn delimiters(&self, gap: usize) -> usize {
            self.delimiter.map_or(0, |c| self.texts[gap].matches(c).count())
        }

        /// The last mark or bullet, with its gap.
        fn last_mark(&self) -> Option<(usize, &str)> {
            (FIRST..=LAST).rev().find_map(|gap| Some((gap, tokens(self.texts[gap]).last()?)))
        }

        /// Whether the blank may be elsewhere than at a marked `end`. Three like breaks between rows are no cells.
        fn has_a_rival(&self, end: usize) -> bool {
            // A first blank leaves three tiles in the top row, so each break comes one tile sooner.
            let breaks = if end == FIRST { [3, 7, 11] } else { [4, 8, 12] };
            let are_alike = breaks.iter().all(|&gap| self.delimiters(gap) == self.delimiters(breaks[0]));
            let cells = self.empty_cells();
            let has_an_empty_cell = !cells.is_empty() && (cells != breaks || !are_alike);
            // A delimiter makes the mark a cell, which outranks an open end.
            let yields_to_an_open_end = self.delimiters(end) == 0 && !self.open_ends().is_empty();
            has_an_empty_cell || self.hide_an_empty_cell() || yields_to_an_open_end
        }

        fn empty_cells(&self) -> Vec<usize> {
            (FIRST + 1..LAST).filter(|&gap| self.delimiters(gap) > 1).collect()
        }

        /// If something else parts the rows, 11 inner gaps have a delimiter. A twelfth belongs to an empty cell.
        fn hide_an_empty_cell(&self) -> bool {
            const IN_FOUR_ROWS: usize = 3 + 3 + 3 + 2;
            (FIRST + 1..LAST).filter(|&gap| self.delimiters(gap) > 0).count() == IN_FOUR_ROWS + 1
        }

        /// The ends that have a delimiter. Bars also frame a row, so only the end with more of them is open.
        fn open_ends(&self) -> Vec<usize> {
            let is_a_bar = !matches!(self.delimiter, Some(',' | ';' | '\t'));
            let frame = if is_a_bar { self.delimiters(FIRST).min(self.delimiters(LAST)) } else { 0 };
            [FIRST, LAST].iter().copied().filter(|&gap| self.delimiters(gap) > frame).collect()
        }

        /// Whether there are more cells after the numbers than before them. Tabs there may be mere white space.
        fn run_on_at_the_end(&self) -> bool {
            self.delimiter != Some('\t') && self.delimiters(LAST) > self.delimiters(FIRST)
        }
    }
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
    #[inline(never)] // Inlined into the line loop, it measured 5% slower.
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
For an index or a label on a board's line, JSON or YAML, see \"Other forms\" in docs/judge-programs.md.

  --as-stated  1 means solvable, as the statement says; the contest accepted the complement
  --explain    write the working to stderr, a line a board
  -h, --help   print this help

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
        let text = text.trim_start_matches('\u{feff}'); // The byte order mark.
        let fits = self.raw.len() <= MAX_LINE || text.ends_with('\n');
        let placed = |what: &str| format!("line {line}: {what}: {:?}", format!("{:.60}", text.trim()));
        let too_long = || format!("the line is longer than {MAX_LINE} bytes; put each board on a line of its own");
        // A NUL outranks every other fault.
        if text.contains('\0') {
            return Err(placed("NUL byte; save as UTF-8, or as UTF-16 with a BOM"));
        }
        let outcome = if fits { read(text, line) } else { Err(too_long()) };
        // A lone CR is the cause of any other fault or note in its line. In a line with none, it does no harm.
        if outcome != Ok(None) && text.trim().contains('\r') {
            return Err(placed("lines end in a lone CR; save with LF or CRLF"));
        }
        match outcome {
            Err(fault) => return Err(placed(&fault)),
            Ok(Some(note)) if self.notes_left > 0 => {
                self.notes_left -= 1;
                (self.note)(&placed(&note));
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
