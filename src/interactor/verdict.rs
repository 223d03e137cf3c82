//! How a game ended for the client, and whether a loss could have been avoided.

use crate::board::{Board, Cell, Hazard, Layout, neighbours};
use fxhash::FxHashSet;
use itertools::{Itertools, iproduct};
use std::fmt;

#[derive(Clone, PartialEq)]
pub enum Verdict {
    Won,
    /// Died on the first step off the start, with a warning that could mean either neighbour.
    CoinFlip,
    /// Died later with no safe way on, or gave up on a walled-off flag.
    Cornered,
    Avoidable,
    /// The client failed, in the way described.
    Fault(String),
}

pub fn judge_surrender(board: &Board) -> Verdict {
    let open = board.leads_to_flag(&FxHashSet::from_iter([board.start]), &FxHashSet::default());
    if open { Verdict::Avoidable } else { Verdict::Cornered }
}

/// On a scattered board, a safe way on is an unvisited cell beside a silent one that leads to the flag.
pub fn judge_death(board: &Board, route: &[Cell]) -> Verdict {
    let visited: FxHashSet<_> = route.iter().copied().filter(|&cell| board.hazard(cell).is_none()).collect();
    let silent = visited.iter().filter(|&&cell| board.warnings(cell).next().is_none());
    let flag_in_reach = neighbours(board.flag).iter().any(|cell| visited.contains(cell));
    let forced = match board.layout {
        _ if flag_in_reach => false,
        Layout::Blocks => every_door_may_kill(board, &visited),
        Layout::Scatter(_) => !board.leads_to_flag(&doors(board, silent, &visited), &visited),
    };
    match visited.len() {
        _ if !forced => Verdict::Avoidable,
        1 => Verdict::CoinFlip,
        _ => Verdict::Cornered,
    }
}

/// The unvisited cells beside `cells`.
fn doors<'a>(board: &Board, cells: impl Iterator<Item = &'a Cell>, visited: &FxHashSet<Cell>) -> FxHashSet<Cell> {
    cells.flat_map(|&cell| neighbours(cell)).filter(|cell| board.contains(*cell) && !visited.contains(cell)).collect()
}

/// Tries every way to put hazards on the doors, at most one a block, to see whether each door is a
/// hazard on some board that sounds the same as the real one. Given too many ways, it excuses nothing.
fn every_door_may_kill(board: &Board, visited: &FxHashSet<Cell>) -> bool {
    let mut doors = doors(board, visited.iter(), visited);
    let blocks = doors.iter().map(|door| (door.0 / 3, door.1 / 3)).filter(|b| b.0.max(b.1) < board.size / 3).unique();
    let fillings = |(row, column): Cell| {
        let places = iproduct!(3 * row..3 * row + 3, 3 * column..3 * column + 3, [Hazard::Frog, Hazard::Nebula]);
        let filling = |(row, column, kind)| match (row, column) {
            // The start and the flag replace a hazard that falls on them.
            cell if cell == board.start || cell == board.flag => Some(None),
            cell if visited.contains(&cell) => None,
            cell => Some(doors.contains(&cell).then_some((cell, kind))),
        };
        places.filter_map(filling).unique().collect_vec()
    };
    let fillings = blocks.map(fillings).collect_vec();
    if fillings.iter().map(|ways| ways.len() as f64).product::<f64>() > 1e6 {
        return false;
    }
    for hazards in fillings.into_iter().multi_cartesian_product() {
        let hazard = |cell: Cell| hazards.iter().flatten().find(|hazard| hazard.0 == cell).map(|hazard| hazard.1);
        if visited.iter().all(|&cell| neighbours(cell).into_iter().filter_map(hazard).eq(board.warnings(cell))) {
            doors.retain(|&door| hazard(door).is_none());
        }
    }
    doors.is_empty()
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Won => write!(f, "won"),
            Self::CoinFlip => write!(f, "lost (forced: the opening coin flip)"),
            Self::Cornered => write!(f, "lost (forced: no safe way on)"),
            Self::Avoidable => write!(f, "lost (avoidable)"),
            Self::Fault(fault) => write!(f, "fault ({fault})"),
        }
    }
}
