//! # frog-universe (BuckeyeCTF 2022)
//!
//! The game arrives on stdin and moves leave on stdout. The player crosses a 2034×2034 board to a
//! flag and returns. Hazards kill and cannot be seen, but each cell gives one warning for each hazard
//! beside it. In the original game each 3×3 block holds exactly one hazard: the *block rule*.
//!
//! A move takes microseconds and a round trip milliseconds, so the aim is to learn much at a time.
//! A *lead* is an unvisited cell that is proven safe and has an unknown neighbour. Each round trip
//! visits the six leads that are best placed for the flag. A reply has no end marker, so the walk
//! has one closing move, whose position ends the last reply that matters. When a proven way reaches
//! the flag, one walk goes there and home. The player guesses only when no lead can help.
//!
//! ```text
//! wire --bytes--> protocol --warnings--> knowledge --leads--> planning --walk--> protocol
//!                   |   '--lines--> words, which cleans each and says what it means
//!                   |   '--other lines--> prompt, which sees through the game's prompt
//!                   '--banners and the prize--> display, which writes to stderr
//! ```
//!
//! Copies of the game often break the block rule, so it begins on trial and only settles guesses.
//! It is trusted once enough hazards have fitted it, and dropped at its first contradiction.
//!
//! O(D) time and memory for a flag D steps away. `tests/frog_maze.rs` plays whole games,
//! `tests/frog_wire.rs` awkward ones, `tests/frog_text.rs` coloured ones and `tests/frog_prompt.rs` ones
//! that prompt. `tests/frog_deduction.rs` checks deductions against the true board.

use clap::Parser;
use knowledge::Knowledge;
use planning::Plan;
use protocol::Connection;
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

/// Why the client does not deliver the flag.
enum Failure {
    Fault(String),
    Lost(String),
}

fn main() -> ExitCode {
    let (status, line) = match play(Options::parse()) {
        Ok(()) => return ExitCode::SUCCESS,
        Err(Failure::Fault(fault)) => (1, fault),
        Err(Failure::Lost(cause)) => (3, cause + "; a new connection deals a new board and is worth trying"),
    };
    display::say(&format!("frog-maze: {line}"));
    ExitCode::from(status)
}

fn play(options: Options) -> Result<(), Failure> {
    let mut game = Connection::new(options.timeout);
    let course = game.open()?;
    let mut known = Knowledge::new(course, knowledge::Rule::OnTrial);
    // Two bumps into the wall: one to hear the start cell, and one to end that reply.
    let mut plan =
        if course.flag == course.start { Plan::Win(vec![course.start]) } else { Plan::Explore(vec![course.start; 2]) };
    while let Plan::Explore(walk) = plan {
        let guess = walk.iter().copied().find(|&cell| !known.is_safe(cell));
        for (cell, warnings) in game.walk(&walk, guess)? {
            if known.hear(cell, warnings).is_err() {
                let got = format!("{} at {cell}", warnings.count());
                return Err(unexpected("warnings that fit the earlier ones", &got));
            }
        }
        if options.trace {
            display::trace(&known, game.at, game.round_trips);
        } else {
            display::progress(game.at.distance(course.flag), game.round_trips);
        }
        plan = planning::plan(&mut known, game.at, game.round_trips);
    }
    let Plan::Win(walk) = plan else { return Err(Failure::Lost("the flag is walled off by hazards".into())) };
    game.walk(&walk, None)?;
    let prize = game.prize()?;
    display::say(&format!("frog-maze: won in {} moves and {} round trips", game.moves, game.round_trips));
    let flag = display::prize(prize);
    let Some(file) = options.output else { return Ok(()) };
    std::fs::write(&file, flag + "\n").map_err(|error| Failure::Fault(format!("cannot write {file:?}: {error}")))
}

fn unexpected(expected: &str, got: &str) -> Failure {
    Failure::Fault(format!("expected {expected}, got {got}"))
}

/// The words that the other modules share.
pub mod grid {
    use std::fmt;

    #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug, Default)]
    pub struct Cell {
        pub row: i32,
        pub column: i32,
    }

    impl Cell {
        pub fn offset(self, down: i32, right: i32) -> Self {
            Self { row: self.row + down, column: self.column + right }
        }

        /// Left, up, down, right. A cell is neighbour `3 - i` of its neighbour `i`.
        pub fn neighbours(self) -> [Self; 4] {
            [self.offset(0, -1), self.offset(-1, 0), self.offset(1, 0), self.offset(0, 1)]
        }

        pub fn distance(self, other: Self) -> u32 {
            self.row.abs_diff(other.row) + self.column.abs_diff(other.column)
        }
    }

    impl fmt::Display for Cell {
        fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
            write!(f, "[{} {}]", self.row, self.column)
        }
    }

    /// The two ends of the trip. The start is the bottom left corner, so it also gives the board's size.
    #[derive(Clone, Copy)]
    pub struct Course {
        pub start: Cell,
        pub flag: Cell,
    }

    impl Course {
        pub fn contains(self, cell: Cell) -> bool {
            cell.row.min(cell.column) >= 0 && cell.row.max(cell.column) <= self.start.row
        }

        /// The straight-line distance to the flag, in tenths of a step. Unlike a count of steps it
        /// favours the longer axis, which keeps two ways forward open.
        pub fn remoteness(self, cell: Cell) -> u32 {
            let (down, right) = (f64::from(cell.row - self.flag.row), f64::from(cell.column - self.flag.column));
            (10.0 * (down * down + right * right).sqrt()) as u32
        }
    }

    /// The hazards beside a cell, counted by kind.
    #[derive(Clone, Copy, PartialEq, Debug, Default)]
    pub struct Warnings {
        pub frogs: u8,
        pub nebulae: u8,
    }

    impl Warnings {
        pub fn count(self) -> u8 {
            self.frogs + self.nebulae
        }
    }
}

/// Deduction. It does no I/O and never guesses.
///
/// Each cell has a set of what it may hold. A *clue* is a visited cell's warnings, and a *way* fills
/// its four neighbours so as to fit the warnings, their sets and the block rule. The truth is always
/// among the ways, so whatever no way puts in a cell leaves that cell's set.
pub mod knowledge {
    use super::grid::{Cell, Course, Warnings};
    use fxhash::FxHashMap;
    use itertools::{Itertools, iproduct};
    use std::collections::BTreeSet;

    /// The block rule is trusted once this many hazards are located without it and none breaks it.
    const EVIDENCE: u32 = 12;

    /// A set of the three things that a cell can hold.
    type Contents = u8;
    const EMPTY: Contents = 1;
    const FROG: Contents = 2;
    const NEBULA: Contents = 4;
    const HAZARD: Contents = FROG | NEBULA;

    /// No board fits what was heard.
    #[derive(Debug)]
    pub struct Contradiction;

    #[derive(Clone, Copy, PartialEq, Debug)]
    pub enum Status {
        Wall,
        Unknown,
        Safe,
        Visited(Warnings),
        Hazard,
    }

    #[derive(Clone, Copy)]
    struct Facts {
        may_hold: Contents,
        clue: Option<Warnings>,
        /// Whether safe cells join this one to the start.
        reached: bool,
    }

    /// The game does not say whether it keeps the block rule. Deductions use it only while it is trusted.
    #[derive(Clone, Copy, PartialEq, Debug)]
    pub enum Rule {
        OnTrial,
        Trusted,
        Broken,
    }

    pub struct Knowledge {
        pub course: Course,
        pub rule: Rule,
        /// The cells that anything is known of.
        cells: FxHashMap<Cell, Facts>,
        /// The cells whose clue, if they have one, may have more to tell.
        work: Vec<Cell>,
        located: u32,
        /// The reached cells that were leads at the time, by remoteness. The planner weeds them.
        pub leads: BTreeSet<(u32, Cell)>,
    }

    /// The top left cell of `cell`'s block.
    fn corner(cell: Cell) -> Cell {
        cell.offset(-cell.row.rem_euclid(3), -cell.column.rem_euclid(3))
    }

    fn block(cell: Cell) -> [Cell; 9] {
        std::array::from_fn(|i| corner(cell).offset(i as i32 / 3, i as i32 % 3))
    }

    impl Knowledge {
        pub fn new(course: Course, rule: Rule) -> Self {
            let cells = FxHashMap::default();
            let mut known = Self { course, rule, cells, work: Vec::new(), located: 0, leads: BTreeSet::new() };
            known.spread(course.start);
            known
        }

        pub fn status(&self, cell: Cell) -> Status {
            match self.facts(cell) {
                _ if !self.course.contains(cell) => Status::Wall,
                Facts { clue: Some(warnings), .. } => Status::Visited(warnings),
                Facts { may_hold: EMPTY, .. } => Status::Safe,
                Facts { may_hold, .. } if may_hold & EMPTY == 0 => Status::Hazard,
                _ => Status::Unknown,
            }
        }

        pub fn is_safe(&self, cell: Cell) -> bool {
            self.course.contains(cell) && self.facts(cell).may_hold == EMPTY
        }

        pub fn is_lead(&self, cell: Cell) -> bool {
            self.status(cell) == Status::Safe && self.unknown_neighbours(cell).next().is_some()
        }

        pub fn unknown_neighbours(&self, cell: Cell) -> impl Iterator<Item = Cell> {
            cell.neighbours().into_iter().filter(|&side| self.status(side) == Status::Unknown)
        }

        pub fn clues(&self) -> impl Iterator<Item = (Cell, Warnings)> {
            self.cells.iter().filter_map(|(&cell, facts)| Some((cell, facts.clue?)))
        }

        /// How likely each unknown cell is to kill, in percent. A rule on trial is still the best guide.
        pub fn risk(&self) -> impl Fn(Cell) -> usize {
            let ruled = if self.rule == Rule::OnTrial { self.reread(Rule::Trusted).ok() } else { None };
            move |cell| match ruled.as_ref().map(|ruled| ruled.status(cell)) {
                Some(Status::Safe) => 0,
                Some(Status::Hazard) => 100,
                _ => self.suspicion(cell),
            }
        }

        /// Learns that the player stood on `cell`, lived, and heard `warnings`.
        pub fn hear(&mut self, cell: Cell, warnings: Warnings) -> Result<(), Contradiction> {
            if let Some(earlier) = self.facts(cell).clue {
                return if earlier == warnings { Ok(()) } else { Err(Contradiction) };
            }
            if self.deduce(cell, warnings).is_err() {
                // The rule was trusted wrongly, unless the clues conflict without it too.
                *self = self.reread(Rule::Broken)?;
            }
            if self.rule == Rule::OnTrial && self.located >= EVIDENCE {
                match self.reread(Rule::Trusted) {
                    Ok(ruled) => *self = ruled,
                    Err(Contradiction) => self.rule = Rule::Broken,
                }
            }
            Ok(())
        }

        /// What the same clues tell under `rule`.
        fn reread(&self, rule: Rule) -> Result<Self, Contradiction> {
            let mut known = Self::new(self.course, rule);
            self.clues().try_for_each(|(cell, warnings)| known.deduce(cell, warnings))?;
            Ok(known)
        }

        /// Keeps a new clue, even one that contradicts the rest, and follows it as far as it goes.
        fn deduce(&mut self, cell: Cell, warnings: Warnings) -> Result<(), Contradiction> {
            self.cells.insert(cell, Facts { clue: Some(warnings), ..self.facts(cell) });
            self.narrow(cell, EMPTY)?;
            self.revise(cell, warnings)?;
            while let Some(cell) = self.work.pop() {
                // A silent cell has told all at once.
                if let Some(clue) = self.facts(cell).clue.filter(|clue| clue.count() > 0) {
                    self.revise(cell, clue)?;
                }
            }
            Ok(())
        }

        /// Keeps what all the ways of the clue on `cell` agree on.
        fn revise(&mut self, cell: Cell, clue: Warnings) -> Result<(), Contradiction> {
            let sides = cell.neighbours();
            // Most clues are silent, and have only one way.
            if clue.count() == 0 {
                return sides.into_iter().try_for_each(|side| self.narrow(side, EMPTY));
            }
            let ways = self.ways(cell, clue);
            for (i, side) in sides.into_iter().enumerate() {
                self.narrow(side, ways.iter().fold(0, |contents, way| contents | way[i]))?;
            }
            if self.rule != Rule::Trusted {
                return Ok(());
            }
            // If every way puts a block's hazard beside this cell, the rest of that block is empty.
            for block_corner in sides.map(corner) {
                let fills = |way: &[Contents; 4]| (0..4).any(|i| way[i] != EMPTY && corner(sides[i]) == block_corner);
                if ways.iter().all(fills) {
                    for other in block(block_corner).into_iter().filter(|other| !sides.contains(other)) {
                        self.narrow(other, EMPTY)?;
                    }
                }
            }
            Ok(())
        }

        /// The ways of the clue on `cell`, in the order of its neighbours.
        fn ways(&self, cell: Cell, clue: Warnings) -> Vec<[Contents; 4]> {
            let sides = cell.neighbours();
            let [left, up, down, right] = sides.map(|side| {
                let may_hold = self.facts(side).may_hold;
                [EMPTY, FROG, NEBULA].into_iter().filter(move |content| may_hold & content != 0)
            });
            let fits_the_clue = |way: &[Contents; 4]| {
                let count = |kind: Contents| way.iter().filter(|&&content| content == kind).count() as u8;
                count(FROG) == clue.frogs && count(NEBULA) == clue.nebulae
            };
            let fits_the_rule = |way: &[Contents; 4]| {
                let blocks = (0..4).filter(|&i| way[i] != EMPTY).map(|i| corner(sides[i]));
                self.rule != Rule::Trusted || blocks.tuple_combinations().all(|(a, b)| a != b)
            };
            iproduct!(left, up, down, right).map(<[_; 4]>::from).filter(fits_the_clue).filter(fits_the_rule).collect()
        }

        /// Learns that `cell` holds one of `contents`.
        fn narrow(&mut self, cell: Cell, contents: Contents) -> Result<(), Contradiction> {
            let facts = self.facts(cell);
            let (before, after) = (facts.may_hold, facts.may_hold & contents);
            if after == before {
                return Ok(());
            } else if after == 0 {
                return Err(Contradiction);
            }
            self.cells.insert(cell, Facts { may_hold: after, ..facts });
            self.located += u32::from(before & EMPTY != after & EMPTY);
            self.work.extend(cell.neighbours());
            if after == EMPTY && cell.neighbours().iter().any(|&side| self.facts(side).reached) {
                self.spread(cell);
            }
            if self.rule == Rule::Trusted { self.locate_last(cell) } else { Ok(()) }
        }

        /// Eight empty cells of a block locate its hazard in the ninth.
        fn locate_last(&mut self, changed: Cell) -> Result<(), Contradiction> {
            let cells = block(changed);
            // The start or the flag may have replaced its block's hazard.
            let needs_one = || !cells.contains(&self.course.start) && !cells.contains(&self.course.flag);
            match cells.iter().filter(|&&cell| self.facts(cell).may_hold != EMPTY).exactly_one().ok() {
                Some(&last) if needs_one() => self.narrow(last, HAZARD),
                _ => Ok(()),
            }
        }

        /// The largest percentage of any clue's ways that puts a hazard on `cell`.
        fn suspicion(&self, cell: Cell) -> usize {
            let percentage = |(i, side): (usize, Cell)| {
                let ways = self.ways(side, self.facts(side).clue?);
                (100 * ways.iter().filter(|way| way[3 - i] != EMPTY).count()).checked_div(ways.len())
            };
            cell.neighbours().into_iter().enumerate().filter_map(percentage).fold(0, usize::max)
        }

        /// Reaches `from` if it is safe, and the safe cells beyond it.
        fn spread(&mut self, from: Cell) {
            let mut stack = vec![from];
            while let Some(cell) = stack.pop() {
                let facts = self.facts(cell);
                if facts.may_hold == EMPTY && !facts.reached && self.course.contains(cell) {
                    self.cells.insert(cell, Facts { reached: true, ..facts });
                    if self.is_lead(cell) {
                        self.leads.insert((self.course.remoteness(cell), cell));
                    }
                    stack.extend(cell.neighbours());
                }
            }
        }

        fn facts(&self, cell: Cell) -> Facts {
            self.cells.get(&cell).copied().unwrap_or_else(|| self.unheard(cell))
        }

        /// A cell before any clue. Under the rule, a block that the edge cuts short has no hazard.
        fn unheard(&self, cell: Cell) -> Facts {
            let course = self.course;
            let cut_short = self.rule == Rule::Trusted && !course.contains(corner(cell).offset(2, 2));
            let empty = cut_short || !course.contains(cell) || cell == course.start || cell == course.flag;
            Facts { may_hold: if empty { EMPTY } else { EMPTY | HAZARD }, clue: None, reached: false }
        }
    }
}

/// What to do next: win if the way is proven, else visit leads, else guess.
pub mod planning {
    use super::grid::Cell;
    use super::knowledge::{Knowledge, Status};
    use fxhash::FxHashMap;
    use std::collections::VecDeque;

    /// A round trip visits this many leads. More would save round trips, and cost moves.
    const LEADS: usize = 6;

    pub enum Plan {
        /// A walk that listens. Its last move ends the reply before it.
        Explore(Vec<Cell>),
        /// A walk over the flag and home.
        Win(Vec<Cell>),
        WalledOff,
    }

    pub fn plan(known: &mut Knowledge, at: Cell, round_trips: usize) -> Plan {
        if let Some(walk) = win(known, at) {
            return Plan::Win(walk);
        }
        // If the flag is shut in, leads elsewhere cannot help. A search twice as wide is made half as often.
        if round_trips % 64 == 0 {
            if let Some(pocket) = pocket(known, known.course.flag, 4 << round_trips.trailing_zeros()) {
                known.leads.retain(|(_, lead)| pocket.contains_key(lead));
            }
        }
        let leads = cheapest_leads(known, at);
        if let Some(walk) = tour(known, at, leads) {
            return Plan::Explore(walk);
        }
        guess(known, at).map_or(Plan::WalledOff, Plan::Explore)
    }

    fn win(known: &Knowledge, at: Cell) -> Option<Vec<Cell>> {
        Some([path(known, at, known.course.flag)?, path(known, known.course.flag, known.course.start)?].concat())
    }

    /// A lead costs its distance from the flag plus a tenth of its distance from the player.
    fn cheapest_leads(known: &mut Knowledge, at: Cell) -> Vec<Cell> {
        let (mut cheapest, mut spent) = (Vec::new(), Vec::new());
        for &(remoteness, lead) in &known.leads {
            let price_to_beat = cheapest.get(LEADS - 1).map_or(u32::MAX, |&(cost, _)| cost);
            if remoteness >= price_to_beat {
                break;
            } else if known.is_lead(lead) {
                cheapest.push((remoteness + lead.distance(at), lead));
                cheapest.sort();
                cheapest.truncate(LEADS);
            } else {
                spent.push((remoteness, lead));
            }
        }
        for entry in &spent {
            known.leads.remove(entry);
        }
        cheapest.into_iter().map(|(_, lead)| lead).collect()
    }

    /// Sweeps the leads, if there are any, from the nearer end. They line up across the way to the top right.
    fn tour(known: &Knowledge, at: Cell, mut leads: Vec<Cell>) -> Option<Vec<Cell>> {
        leads.sort_by_key(|lead| lead.row + lead.column);
        if at.distance(*leads.last()?) < at.distance(leads[0]) {
            leads.reverse();
        }
        let (mut walk, mut here) = (Vec::new(), at);
        for lead in leads {
            if lead != at && !walk.contains(&lead) {
                walk.extend(path(known, here, lead)?);
                here = lead;
            }
        }
        let closing_moves = here.neighbours().into_iter().filter(|&cell| known.is_safe(cell));
        walk.push(closing_moves.min_by_key(|&cell| known.course.remoteness(cell))?);
        Some(walk)
    }

    /// Into the least risky *door*, an unknown cell beside a visited one, and back to end its reply.
    fn guess(known: &Knowledge, at: Cell) -> Option<Vec<Cell>> {
        let (flag, limit, risk) = (known.course.flag, 4 * known.clues().count(), known.risk());
        let around_flag = pocket(known, flag, limit);
        let may_reach_flag = |door: Cell| match &around_flag {
            Some(pocket) => pocket.contains_key(&door),
            None => pocket(known, door, limit).is_none(),
        };
        let mut doors = Vec::new();
        for (visited, _) in known.clues() {
            doors.extend(known.unknown_neighbours(visited).map(|door| (door, visited)));
        }
        doors.sort_by_cached_key(|&(door, visited)| (risk(door), door.distance(flag), door, visited));
        let (door, visited) = doors.into_iter().find(|&(door, _)| may_reach_flag(door))?;
        Some([path(known, at, visited)?, vec![door, visited]].concat())
    }

    /// The unvisited cells that `from` may connect to, unless there are more than `limit`.
    fn pocket(known: &Knowledge, from: Cell, limit: usize) -> Option<Found> {
        let is_open = |cell| matches!(known.status(cell), Status::Unknown | Status::Safe);
        let found = flood(from, is_open, |found| found.len() > limit);
        (found.len() <= limit).then_some(found)
    }

    /// A shortest proven path. The search runs backwards, so it fails at once for a flag in unknown land.
    fn path(known: &Knowledge, from: Cell, to: Cell) -> Option<Vec<Cell>> {
        let passable = |cell: Cell| cell == from || known.is_safe(cell);
        // Most paths need no search, as every step can be one nearer.
        let nearer = |here: &Cell| {
            here.neighbours().into_iter().find(|&next| next.distance(from) < here.distance(from) && passable(next))
        };
        let mut straight: Vec<Cell> = std::iter::successors(Some(to), nearer).collect();
        if straight.pop() == Some(from) {
            straight.reverse();
            return Some(straight);
        }
        let found = flood(to, passable, |found| found.contains_key(&from));
        let (mut steps, mut here) = (Vec::new(), from);
        while here != to {
            here = here.neighbours()[3 - usize::from(*found.get(&here)?)];
            steps.push(here);
        }
        Some(steps)
    }

    /// For each cell, which neighbour it is of the cell that found it.
    type Found = FxHashMap<Cell, u8>;

    /// Breadth-first search, until it has found enough or there is no more.
    fn flood(from: Cell, passable: impl Fn(Cell) -> bool, enough: impl Fn(&Found) -> bool) -> Found {
        // Most searches are short, and growing from nothing would be much of their cost.
        let (mut found, mut queue) = (Found::with_capacity_and_hasher(48, <_>::default()), VecDeque::with_capacity(48));
        found.insert(from, 0);
        queue.push_back(from);
        while let Some(cell) = queue.pop_front().filter(|_| !enough(&found)) {
            for (side, next) in (0..).zip(cell.neighbours()) {
                if !found.contains_key(&next) && passable(next) {
                    found.insert(next, side);
                    queue.push_back(next);
                }
            }
        }
        found
    }
}

/// What a line from the game means.
mod words {
    use super::grid::Cell;
    use anstream::adapter::strip_str;
    use itertools::Itertools;

    pub const KEYS: [char; 4] = ['w', 'a', 's', 'd'];
    const FROG_WORDS: [&str; 3] = ["ribbit", "giggle", "chirp"];
    const NEBULA_WORDS: [&str; 3] = ["light", "dust", "dense"];

    pub enum Line {
        Position(Cell),
        Frog,
        Nebula,
        Death,
        Noise,
        /// The game's prompt with no position after it. Only the `prompt` module can tell.
        Prompt,
        Other,
    }

    /// A terminal echoes moves while the game writes, so a key can land at either end of a line.
    pub fn classify(line: &str) -> Line {
        let line = line.trim_ascii();
        for text in [line, line.strip_prefix(KEYS).unwrap_or(line)] {
            if let Some(meaning) = exact(text).or_else(|| exact(text.strip_suffix(KEYS)?)) {
                return meaning;
            }
        }
        Line::Other
    }

    fn exact(line: &str) -> Option<Line> {
        match line.trim_ascii() {
            word if FROG_WORDS.contains(&word) => Some(Line::Frog),
            word if NEBULA_WORDS.contains(&word) => Some(Line::Nebula),
            "" | "flag found" => Some(Line::Noise),
            line if line.starts_with("something happened") => Some(Line::Death),
            line => pair(line.strip_prefix('[')?.strip_suffix(']')?).map(Line::Position),
        }
    }

    /// A warning may follow an echo and run into a prompt, as in `adustMove:`. But `Flight?` holds none.
    pub fn holds_a_warning(text: &str) -> bool {
        let mut found = FROG_WORDS.iter().chain(&NEBULA_WORDS).flat_map(|word| text.match_indices(word));
        found.any(|(at, _)| !text[..at].trim_end_matches(KEYS).ends_with(char::is_alphabetic))
    }

    /// Parses a row or a column that fits an `i64`. One beyond `i32` is clamped, and so refused as off the board.
    fn number(word: &str) -> Option<i32> {
        Some(word.parse::<i64>().ok()?.clamp(i32::MIN.into(), i32::MAX.into()) as i32)
    }

    /// Two numbers and nothing else.
    pub fn pair(text: &str) -> Option<Cell> {
        let (row, column) = text.split_ascii_whitespace().collect_tuple()?;
        Some(Cell { row: number(row)?, column: number(column)? })
    }

    /// Two numbers at the end of a line, as after a prompt that had no newline.
    pub fn trailing_pair(line: &str) -> Option<Cell> {
        let (column, word) = line.split_ascii_whitespace().rev().next_tuple()?;
        let prompt = word.trim_end_matches(|c: char| c.is_ascii_digit());
        let row = &word[prompt.strip_suffix(['+', '-']).unwrap_or(prompt).len()..];
        // Digits that end a prompt run into the row, which can then be too long for `number`. Returning `None`
        // would let an earlier line pass for the flag's. So parse a float: the cast clamps it, and the row is refused.
        Some(Cell { row: row.parse::<f64>().ok()? as i32, column: number(column)? })
    }

    /// The clean lines of `text` that are not empty, from the first that is no part of the open reply.
    pub fn after_reply(text: &[u8]) -> Vec<String> {
        let in_reply = |line: &String| matches!(classify(line), Line::Frog | Line::Nebula | Line::Noise);
        text.split(|&byte| byte == b'\n').map(clean).skip_while(in_reply).filter(|line| !line.is_empty()).collect()
    }

    /// What follows the last newline.
    pub fn unfinished_line(text: &[u8]) -> &[u8] {
        text.rsplit(|&byte| byte == b'\n').next().unwrap_or_default()
    }

    fn in_name(c: char) -> bool {
        c.is_alphanumeric() || c == '_'
    }

    /// Where the line's first `name{` has its brace. A placeholder like `own{***}` does not count.
    pub fn opening_brace(line: &str) -> Option<usize> {
        let is_placeholder = |inside: &str| inside.trim_start_matches(['.', '…', '*', '?', ' ']).starts_with('}');
        let opens_a_flag = |&brace: &usize| line[..brace].ends_with(in_name) && !is_placeholder(&line[brace + 1..]);
        line.match_indices('{').map(|(brace, _)| brace).find(opens_a_flag)
    }

    /// How much other text a line has, if it holds a flag: a whole `name{…}`.
    pub fn clutter(line: &str) -> Option<usize> {
        let line = line.trim();
        let brace = opening_brace(line)?;
        let (_, after) = line[brace..].rsplit_once('}')?;
        Some(line[..brace].trim_end_matches(in_name).len() + after.len())
    }

    /// Whether the lines after a winning move leave nothing to wait for.
    pub fn is_whole(lines: &[String]) -> bool {
        let is_no_prize = |line: &String| matches!(classify(line), Line::Death | Line::Position(_));
        lines.iter().any(|line| clutter(line).is_some()) || lines.first().is_some_and(is_no_prize)
    }

    /// A line without its terminal codes. It takes one line, so that an unfinished code cannot swallow the next.
    /// What the stripping leaves unseen, like a tab or a byte order mark, becomes a space if it parts two words.
    pub fn clean(line: &[u8]) -> String {
        let is_unseen = |c: char| c.is_control() || c == '\u{feff}';
        let text: String = strip_str(&String::from_utf8_lossy(line)).collect();
        text.trim_start_matches(is_unseen).trim_end_matches(|c| c == ' ' || is_unseen(c)).replace(is_unseen, " ")
    }
}

/// What some games write before they read a move. It has no newline, so it shares a line with what comes next:
/// the reply's position, or on a terminal the echo of a move.
mod prompt {
    use super::words::{KEYS, Line, classify, clean, holds_a_warning, unfinished_line};

    /// The game's last prompt, once it has shown one.
    #[derive(Default)]
    pub struct Prompt {
        gist: Option<String>,
    }

    impl Prompt {
        /// Classifies a line that `classify` did not know: a prompt and a position, a prompt alone, or neither.
        /// Any prompt is accepted before a position, and remembered. One alone must match the remembered prompt,
        /// except in the reply to the first move, where it may be the game's first.
        pub fn see_through(&mut self, line: &str, is_the_first_move: bool) -> Line {
            let (before, rest) = line.split_at(line.rfind('[').unwrap_or(0));
            let (text, meaning, may_be_new) = match classify(rest) {
                position @ Line::Position(_) => (before, position, true),
                _ => (line, Line::Prompt, is_the_first_move && may_be_the_first(line)),
            };
            let gist = gist(text.strip_suffix(KEYS).unwrap_or(text));
            if gist.is_none() || (gist != self.gist && !may_be_new) {
                return Line::Other;
            }
            self.gist = gist;
            meaning
        }

        /// `text` without its unfinished last line, if that is the prompt.
        pub fn cut_from<'a>(&self, text: &'a [u8]) -> &'a [u8] {
            let last = unfinished_line(text);
            let is_the_prompt = self.gist.is_some() && gist(&clean(last)) == self.gist;
            if is_the_prompt { &text[..text.len() - last.len()] } else { text }
        }
    }

    /// The echo of the first move, `a`, races the first prompt: it lands after it, before it or on the line above.
    /// Alone on its line, a prompt can be told from an unknown warning only if it is all punctuation.
    fn may_be_the_first(line: &str) -> bool {
        line.ends_with('a') || line.starts_with('a') || line.chars().all(|c| c.is_ascii_punctuation())
    }

    /// What stays of a prompt when it counts the moves or meets their echo: `Move 12: ` and `aMove 9:` give `Move:`.
    /// Text that holds a warning is no prompt. Nor is text that ends in a letter or digit, as it may be a warning too.
    fn gist(text: &str) -> Option<String> {
        let may_warn = holds_a_warning(text) || text.trim_end().ends_with(char::is_alphanumeric);
        let varies = |c: char| c.is_ascii_digit() || c == ' ' || KEYS.contains(&c);
        (!may_warn).then(|| text.replace(varies, ""))
    }
}

/// The game's bytes, against the clock.
mod wire {
    #[cfg(unix)]
    use rustix::event::{PollFd, PollFlags, poll};
    use std::io::{self, Read};
    use std::time::{Duration, Instant};

    pub struct Wire {
        /// Reads fail once `timeout` has passed `since` the wait began.
        timeout: Duration,
        pub since: Instant,
    }

    impl Wire {
        pub fn new(timeout: Duration) -> Self {
            // pwntools can hand over a socket that does not block.
            #[cfg(unix)]
            let _ = rustix::io::ioctl_fionbio(io::stdin(), false);
            Self { timeout, since: Instant::now() }
        }

        /// Waits until a batch can be written.
        pub fn await_room(&self) -> io::Result<()> {
            #[cfg(unix)]
            if !is_ready(PollFd::new(&io::stdout(), PollFlags::OUT), self.timeout)? {
                return Err(self.timed_out());
            }
            Ok(())
        }

        /// Waits for bytes, and reads none. A fault or the timeout is no silence: the next read reports it.
        pub fn is_silent_for(&self, pause: Duration) -> bool {
            pause < self.time_left() && matches!(is_readable(pause), Ok(false))
        }

        fn time_left(&self) -> Duration {
            self.timeout.saturating_sub(self.since.elapsed())
        }

        fn timed_out(&self) -> io::Error {
            io::Error::new(io::ErrorKind::TimedOut, format!("a timeout after {:?}", self.timeout))
        }
    }

    impl Read for Wire {
        fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
            // A server without `nodelay` holds its replies until the first is acknowledged, which Linux
            // puts off for 40 ms unless told otherwise before each wait. A pipe refuses, harmlessly.
            #[cfg(target_os = "linux")]
            let _ = rustix::net::sockopt::set_tcp_quickack(io::stdin(), true);
            // With no time left, as after Ctrl-Z, bytes that are ready are still read.
            if !is_readable(self.time_left())? {
                return Err(self.timed_out());
            }
            // Bypasses stdin's own buffer, where bytes would lie out of a poll's sight.
            #[cfg(unix)]
            return match rustix::io::read(io::stdin(), buffer) {
                // This is how a terminal ends its stream.
                Err(rustix::io::Errno::IO) => Ok(0),
                read => Ok(read?),
            };
            #[cfg(not(unix))]
            return io::stdin().read(buffer);
        }
    }

    /// An interrupted wait goes on for the time left. On Linux a stop, as by Ctrl-Z, lengthens it.
    #[cfg(unix)]
    fn is_ready(stream: PollFd, patience: Duration) -> io::Result<bool> {
        /// About 25 days. macOS refuses to time a longer wait, so that has no limit.
        const LONGEST: Duration = Duration::from_millis(i32::MAX as u64);
        let (mut streams, began) = ([stream], Instant::now());
        let time_left = || patience.saturating_sub(began.elapsed()).try_into().ok().filter(|_| patience <= LONGEST);
        Ok(rustix::io::retry_on_intr(|| poll(&mut streams, time_left().as_ref()))? > 0)
    }

    #[cfg(unix)]
    fn is_readable(patience: Duration) -> io::Result<bool> {
        is_ready(PollFd::new(&io::stdin(), PollFlags::IN), patience)
    }

    /// Windows cannot poll a pipe, so a thread waits for stdin's buffer to fill. If patience runs out, it stays behind.
    #[cfg(not(unix))]
    fn is_readable(patience: Duration) -> io::Result<bool> {
        let (sender, filled) = std::sync::mpsc::channel();
        std::thread::spawn(move || sender.send(io::BufRead::fill_buf(&mut io::stdin().lock()).map(|_| true)));
        filled.recv_timeout(patience).unwrap_or(Ok(false))
    }
}

/// The dialogue: walks go out, and warnings come back. Only a position line ends a reply.
mod protocol {
    use super::display::{say, waiting};
    use super::grid::{Cell, Course, Warnings};
    use super::prompt::Prompt;
    use super::wire::Wire;
    use super::words::{
        Line, after_reply, classify, clean, is_whole, opening_brace, pair, trailing_pair, unfinished_line,
    };
    use super::{Failure, unexpected};
    use itertools::Itertools;
    use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
    use std::time::{Duration, Instant};

    const MAX_SIZE: i32 = 100_000;
    const MAX_LINE: usize = 4096;
    /// A batch is written whole before its replies are read. Its 2,000 bytes fit a pipe, a socket
    /// and a Linux terminal. A smaller buffer could deadlock.
    const MAX_BATCH: usize = 1000;
    /// How many lines in a row may carry no position: banners, blanks and the echo of a batch.
    const MAX_IDLE_LINES: usize = 10 * MAX_BATCH;
    /// After the last reply, the game is heard for this many bytes, or until this long a silence if it may be done.
    const MAX_ENDING: usize = 65_536;
    const PAUSE: Duration = Duration::from_secs(1);
    /// The errors that may cut a prize short.
    const ABRUPT: [ErrorKind; 3] = [ErrorKind::TimedOut, ErrorKind::ConnectionReset, ErrorKind::ConnectionAborted];
    const END: &str = "the end of the stream";

    pub struct Connection {
        wire: BufReader<Wire>,
        prompt: Prompt,
        pub at: Cell,
        /// The warnings of `at` so far. More may follow, until the next position.
        warnings: Warnings,
        pub moves: usize,
        pub round_trips: usize,
    }

    impl Connection {
        pub fn new(timeout: Duration) -> Self {
            Self {
                wire: BufReader::new(Wire::new(timeout)),
                prompt: Prompt::default(),
                at: Cell::default(),
                warnings: Warnings::default(),
                moves: 0,
                round_trips: 0,
            }
        }

        /// Reads up to the first position, and shows any other text. The flag is on the last line that is
        /// only a pair of numbers, or failing that on the last line that ends in one.
        pub fn open(&mut self) -> Result<Course, Failure> {
            let refuse = |got: String| unexpected("the flag's ROW COL and the start position", &got);
            let (mut alone, mut prompted) = (None, String::new());
            for _ in 0..MAX_IDLE_LINES {
                let line = self.read_line().map_err(refuse)?;
                if let Line::Position(start) = classify(&line) {
                    self.at = start;
                    return course(start, &line, &alone.unwrap_or(prompted));
                } else if pair(&line).is_some() {
                    if let Some(no_flag_after_all) = alone.replace(line) {
                        say(&no_flag_after_all);
                    }
                } else if !line.is_empty() {
                    say(&line);
                    if trailing_pair(&line).is_some() {
                        prompted = line;
                    }
                }
            }
            Err(refuse(format!("{MAX_IDLE_LINES} other lines")))
        }

        /// Steps through `walk`, and returns the replies that this ends: the one left open by the
        /// last walk, and all of its own but the last. `guess` is its unproven cell, if it has one.
        pub fn walk(&mut self, walk: &[Cell], guess: Option<Cell>) -> Result<Vec<(Cell, Warnings)>, Failure> {
            let refuse = |error: io::Error| unexpected("the game to take moves", &error.to_string());
            let mut heard = Vec::with_capacity(walk.len());
            for batch in walk.chunks(MAX_BATCH) {
                self.wire.get_ref().await_room().map_err(refuse)?;
                // If the game is gone, its last replies say why.
                let sent = self.send(batch);
                for &cell in batch {
                    self.end_reply(cell, guess)?;
                    // The opening is no reply: most games give no warnings with it.
                    if self.moves > 0 {
                        heard.push((self.at, self.warnings));
                    }
                    self.at = cell;
                    self.warnings = Warnings::default();
                    self.moves += 1;
                }
                sent.map_err(refuse)?;
                self.round_trips += 1;
            }
            Ok(heard)
        }

        /// Staying on the start means bumping its left wall.
        fn send(&self, batch: &[Cell]) -> io::Result<()> {
            let mut keys = Vec::with_capacity(2 * batch.len());
            for (from, to) in [self.at].iter().chain(batch).tuple_windows() {
                let side = from.neighbours().iter().position(|cell| cell == to).unwrap_or(0);
                keys.extend([b"awsd"[side], b'\n']);
            }
            io::stdout().write_all(&keys).and_then(|()| io::stdout().flush())
        }

        /// Reads the rest of the open reply, and the position `next` that ends it.
        fn end_reply(&mut self, next: Cell, guess: Option<Cell>) -> Result<(), Failure> {
            // A complaint can pass for the game's first prompt, so errors quote the reply's first such line.
            let mut prompt_line = None;
            let refuse = |prompt_line: Option<&String>, got: &str| match prompt_line {
                Some(line) => unexpected(&format!("position {next} after {line:?}"), got),
                None => unexpected(&format!("position {next}"), got),
            };
            self.wire.get_mut().since = Instant::now();
            for _ in 0..MAX_IDLE_LINES {
                let line = self.read_line().map_err(|got| refuse(prompt_line.as_ref(), &got))?;
                let meaning = match classify(&line) {
                    Line::Other => self.prompt.see_through(&line, self.moves == 0),
                    meaning => meaning,
                };
                match meaning {
                    Line::Position(position) if position == next => return Ok(()),
                    Line::Position(_) | Line::Other => return Err(refuse(prompt_line.as_ref(), &format!("{line:?}"))),
                    Line::Prompt => prompt_line = prompt_line.or(Some(line)),
                    Line::Frog | Line::Nebula if self.warnings.count() == 4 => {
                        return Err(refuse(prompt_line.as_ref(), "a fifth warning"));
                    }
                    Line::Frog => self.warnings.frogs += 1,
                    Line::Nebula => self.warnings.nebulae += 1,
                    Line::Noise => {}
                    Line::Death => {
                        after_reply(&self.ending(|_| true).0).iter().for_each(|line| say(line));
                        let why = if guess == Some(self.at) { " on a guess, with no safe move left" } else { "" };
                        return Err(Failure::Lost(format!("died at {} ({line}){why}", self.at)));
                    }
                }
            }
            Err(refuse(prompt_line.as_ref(), &format!("{MAX_IDLE_LINES} other lines")))
        }

        /// The lines that follow the reply to the winning move. Until they hold a flag, a pause is not their end.
        pub fn prize(&mut self) -> Result<Vec<String>, Failure> {
            let (text, cause) = self.ending(is_whole);
            let lines = after_reply(&text);
            let ends_in_half_a_flag = !is_whole(&lines) && opening_brace(&clean(unfinished_line(&text))).is_some();
            match lines.first().map(|line| classify(line)) {
                Some(Line::Other) if ends_in_half_a_flag => {
                    Err(unexpected(&format!("the rest of the flag after {:?}", lines.join("\n")), &cause.to_string()))
                }
                Some(Line::Other) => {
                    if ABRUPT.contains(&cause.kind()) && !is_whole(&lines) {
                        say(&format!("frog-maze: the prize may be cut off, as it was ended by {cause}"));
                    }
                    Ok(lines)
                }
                Some(Line::Death) => Err(Failure::Lost(format!("died at {} ({})", self.at, lines.join(" ")))),
                Some(_) => Err(unexpected("the flag text", &format!("{:?}", lines[0]))),
                None => Err(unexpected("the flag text", &cause.to_string())),
            }
        }

        /// Reads what the game says last, after a win or a death. Returns that, without a final prompt, and why
        /// reading stopped. A pause stops it only if `may_end` accepts the lines after the reply so far.
        fn ending(&mut self, may_end: fn(&[String]) -> bool) -> (Vec<u8>, io::Error) {
            self.wire.get_mut().since = Instant::now();
            let (mut text, mut len, mut shown) = (vec![0; MAX_ENDING], 0, None);
            let cause = loop {
                if len == MAX_ENDING {
                    say(&format!("frog-maze: only the first {MAX_ENDING} bytes after the last reply are read"));
                    break io::Error::other("none in those");
                }
                // After a pause comes a read, not another wait: on Windows each that runs out leaves a thread behind.
                if self.wire.buffer().is_empty() && self.wire.get_ref().is_silent_for(PAUSE) {
                    let lines = after_reply(self.prompt.cut_from(&text[..len]));
                    if may_end(&lines) {
                        break io::Error::other("a pause");
                    }
                    waiting(&lines, shown.as_deref());
                    shown = Some(lines);
                }
                match self.wire.read(&mut text[len..]) {
                    Ok(0) => break io::Error::other(END),
                    Ok(more) => len += more,
                    Err(error) => break error,
                }
            };
            (self.prompt.cut_from(&text[..len]).to_vec(), cause)
        }

        /// The next line, clean, or what came in its place.
        fn read_line(&mut self) -> Result<String, String> {
            let mut bytes = Vec::new();
            let read = self.wire.by_ref().take(MAX_LINE as u64 + 1).read_until(b'\n', &mut bytes);
            let line = clean(&bytes);
            let cause = match read {
                Ok(_) if bytes.ends_with(b"\n") => return Ok(line),
                Ok(len) if len > MAX_LINE => return Err(format!("a line of over {MAX_LINE} bytes")),
                Ok(_) => END.into(),
                Err(error) => error.to_string(),
            };
            Err(if line.is_empty() { cause } else { format!("{line:?} and {cause}") })
        }
    }

    fn course(start: Cell, start_line: &str, flag_line: &str) -> Result<Course, Failure> {
        let refuse = |expected: &str| Err(unexpected(expected, &format!("{start_line:?}")));
        match trailing_pair(flag_line).map(|flag| Course { start, flag }) {
            None => refuse("the flag's ROW COL before the start position"),
            _ if start.row < 0 || start.column != 0 => refuse("a start in the bottom left corner"),
            _ if start.row >= MAX_SIZE => refuse(&format!("a board of at most {MAX_SIZE} cells a side")),
            Some(course) if course.contains(course.flag) => Ok(course),
            _ => Err(unexpected(&format!("a flag on the board of size {}", start.row + 1), &format!("{flag_line:?}"))),
        }
    }
}

/// What the person watching sees, all on stderr.
mod display {
    use super::grid::Cell;
    use super::knowledge::{Knowledge, Rule, Status};
    use super::words::clutter;
    use itertools::Itertools;
    use std::io::{self, IsTerminal, Write};

    const ERASE_LINE: &str = "\r\x1b[K";

    /// Prints over the progress line, if there is one.
    pub fn say(text: &str) {
        let erase = if io::stderr().is_terminal() { ERASE_LINE } else { "" };
        let _ = io::stderr().write_all(format!("{erase}{text}\n").as_bytes());
    }

    /// Shows the lines that are new or have grown since the last pause. The first pause also says why the client stays.
    pub fn waiting(lines: &[String], shown: Option<&[String]>) {
        if shown.is_none() {
            say("frog-maze: waiting for a flag");
        }
        let unchanged = lines.iter().zip(shown.unwrap_or_default()).take_while(|(line, old)| line == old).count();
        lines[unchanged..].iter().for_each(|line| say(line));
    }

    /// Shows every line, and last the one that has a flag with the least text around it. With no flag in sight,
    /// any line may hold it, so the last joins them all. Returns that last line.
    pub fn prize(mut lines: Vec<String>) -> String {
        let flags = (0..lines.len()).filter_map(|i| Some((clutter(&lines[i])?, i))).collect_vec();
        if flags.len() > 1 {
            say(&format!("frog-maze: {} lines of the prize look like a flag; the barest comes last", flags.len()));
        }
        if let Some(&(_, i)) = flags.iter().min() {
            let flag = lines.remove(i);
            lines.push(flag.trim().into());
        } else if lines.len() > 1 {
            say("frog-maze: nothing in the prize looks like a flag, so a last line joins all of it");
            lines.push(lines.iter().map(|line| line.trim()).join(" "));
        } else {
            say("frog-maze: nothing in the prize looks like a flag");
        }
        say(&lines.join("\n"));
        lines.pop().unwrap_or_default()
    }

    pub fn progress(distance: u32, round_trips: usize) {
        if round_trips % 8 == 1 && io::stderr().is_terminal() {
            let line = format!("{ERASE_LINE}frog-maze: round trip {round_trips}, {distance} cells from the flag");
            let _ = io::stderr().write_all(line.as_bytes());
        }
    }

    pub fn trace(known: &Knowledge, at: Cell, round_trips: usize) {
        let symbol = |cell: Cell| match known.status(cell) {
            _ if cell == at => '@',
            _ if cell == known.course.flag => 'F',
            Status::Wall => '#',
            Status::Unknown => '?',
            Status::Safe => '.',
            Status::Visited(warnings) => char::from(b'0' + warnings.count()),
            Status::Hazard => 'X',
        };
        let picture = (-10..10).map(|down| (-10..10).map(|right| symbol(at.offset(down, right))).join(" ")).join("\n");
        let basis = if known.rule == Rule::Trusted { "the block rule" } else { "local deductions" };
        say(&format!("round trip {round_trips}: at {at}, moving on {basis}\n{picture}"));
    }
}

/// Plays BuckeyeCTF 2022's frog-universe: reads the game on stdin and writes moves on stdout.
#[derive(Parser)]
#[command(name = "frog-maze", override_usage = USAGE, after_help = RESULTS, args_override_self = true)]
struct Options {
    /// Give up when one reply takes this long
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = seconds, allow_hyphen_values = true)]
    timeout: Duration,
    /// Draw the neighbourhood on stderr after each round trip
    #[arg(long)]
    trace: bool,
    /// On a win, also write the flag's line to this file
    #[arg(long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    match text.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(timeout)) if !timeout.is_zero() => Ok(timeout),
        _ => Err("--timeout needs a positive number of seconds"),
    }
}

const USAGE: &str = "\
socat TCP:HOST:PORT,nodelay EXEC:'frog-maze [OPTIONS]',nofork
       frog-game -- frog-maze [OPTIONS]";

const RESULTS: &str = "\
On a win, the last line on stderr is the flag. About one game in nine is lost at
the start, whatever the client does: connect again for a new board.

Play a game that adds or relabels lines through a filter: see docs/recipes.md.

Exit status: 0 won, 1 a broken game or a failed write, 2 bad usage, 3 lost.";
