//! The board. What a cell holds is a hash of the seed and its place, so nothing is drawn in advance.

use fxhash::FxHashSet;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// Row, then column.
pub type Cell = (i64, i64);

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Hazard {
    Frog,
    Nebula,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    /// One hazard in each whole 3×3 block, as in the original game.
    Blocks,
    /// Each cell is a hazard with this probability.
    Scatter(f64),
}

#[derive(Clone, Copy)]
pub struct Board {
    pub seed: u64,
    pub size: i64,
    pub layout: Layout,
    pub start: Cell,
    pub flag: Cell,
}

/// The random decisions of a game. Each has its own stream of numbers.
#[derive(Clone, Copy)]
pub enum Draw {
    Flag,
    Place,
    Kind,
    Word,
    Piece,
}

/// A uniform number below `bound`, fixed by the other arguments. The mixing is SplitMix64's.
pub fn draw(seed: u64, purpose: Draw, key: (i64, i64), bound: u64) -> u64 {
    let mix = |state: u64, word: u64| {
        let z = (state ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    };
    [seed, purpose as u64, key.0 as u64, key.1 as u64].into_iter().fold(0, mix) % bound
}

/// In the order that warnings are given: left, up, down, right.
pub fn neighbours((row, column): Cell) -> [Cell; 4] {
    [(row, column - 1), (row - 1, column), (row + 1, column), (row, column + 1)]
}

fn distance(a: Cell, b: Cell) -> u64 {
    a.0.abs_diff(b.0) + a.1.abs_diff(b.1)
}

impl Board {
    pub fn new(seed: u64, size: i64, layout: Layout) -> Self {
        let below = |axis, bound: i64| draw(seed, Draw::Flag, (axis, 0), bound as u64) as i64;
        let flag = (below(0, size / 2 + 1), size / 2 + below(1, size - size / 2));
        Self { seed, size, layout, start: (size - 1, 0), flag }
    }

    /// D, the Manhattan distance from the start to the flag.
    pub fn distance(&self) -> u64 {
        distance(self.start, self.flag)
    }

    pub fn contains(&self, (row, column): Cell) -> bool {
        (0..self.size).contains(&row) && (0..self.size).contains(&column)
    }

    pub fn hazard(&self, cell @ (row, column): Cell) -> Option<Hazard> {
        if !self.contains(cell) || cell == self.start || cell == self.flag {
            return None;
        }
        let present = match self.layout {
            Layout::Blocks => {
                let whole = row.max(column) / 3 < self.size / 3;
                whole && draw(self.seed, Draw::Place, (row / 3, column / 3), 9) as i64 == row % 3 * 3 + column % 3
            }
            Layout::Scatter(density) => (draw(self.seed, Draw::Place, cell, 1 << 32) as f64) < density * 2f64.powi(32),
        };
        present.then(|| if draw(self.seed, Draw::Kind, cell, 3) < 2 { Hazard::Frog } else { Hazard::Nebula })
    }

    pub fn warnings(&self, cell: Cell) -> impl Iterator<Item = Hazard> {
        neighbours(cell).into_iter().filter_map(|neighbour| self.hazard(neighbour))
    }

    /// Whether a path with no hazard and no `barred` cell joins one of `sources` to the flag.
    /// Greedy searches from both ends take turns, so the smaller side bounds the work.
    pub fn leads_to_flag(&self, sources: &FxHashSet<Cell>, barred: &FxHashSet<Cell>) -> bool {
        let mut sides = [(sources.clone(), self.flag), (FxHashSet::from_iter([self.flag]), self.start)]
            .map(|(seen, aim)| (seen.iter().map(|&cell| Reverse((distance(cell, aim), cell))).collect(), seen, aim));
        loop {
            let [(queue, seen, aim), (_, other, _)]: &mut [(BinaryHeap<_>, _, _); 2] = &mut sides;
            let Some(Reverse((_, cell))) = queue.pop() else { return false };
            if other.contains(&cell) {
                return true;
            }
            for next in neighbours(cell) {
                if self.contains(next) && self.hazard(next).is_none() && !barred.contains(&next) && seen.insert(next) {
                    queue.push(Reverse((distance(next, *aim), next)));
                }
            }
            sides.swap(0, 1);
        }
    }
}
