//! Seeded 15-puzzle boards. Solvability is known from how a board was made, not from parity.

use fastrand::Rng;
use itertools::Itertools;

/// Row by row, with 0 for the blank.
pub type Tiles = [u8; 16];

/// Slides tiles from the goal. For an unsolvable board, it then swaps two.
pub fn shuffled(rng: &mut Rng, solvable: bool) -> Tiles {
    let (mut tiles, mut blank): (Tiles, usize) = (std::array::from_fn(|i| (i as u8 + 1) % 16), 15);
    for _ in 0..rng.usize(..1500) {
        let next = rng.usize(..16);
        if (next / 4).abs_diff(blank / 4) + (next % 4).abs_diff(blank % 4) == 1 {
            tiles.swap(blank, next);
            blank = next;
        }
    }
    if !solvable {
        let pair = rng.choose_multiple((0..16).filter(|&i| i != blank), 2);
        tiles.swap(pair[0], pair[1]);
    }
    tiles
}

/// The first and last places are where a notation can lose the blank.
pub fn with_blank_often_at_an_end(rng: &mut Rng, solvable: bool) -> Tiles {
    let (mut tiles, target) = (shuffled(rng, solvable), [0, 15, rng.usize(..16)][rng.usize(..3)]);
    let mut blank = tiles.iter().position(|&tile| tile == 0).unwrap();
    while blank != target {
        let step = if blank / 4 == target / 4 { 1 } else { 4 };
        let next = if blank < target { blank + step } else { blank - step };
        tiles.swap(blank, next);
        blank = next;
    }
    tiles
}

/// Boards, and whether each is solvable.
pub fn random(rng: &mut Rng, boards: usize) -> (Vec<Tiles>, Vec<bool>) {
    let solvable = (0..boards).map(|_| rng.bool()).collect_vec();
    (solvable.iter().map(|&solvable| shuffled(rng, solvable)).collect(), solvable)
}

pub fn grid(tiles: &Tiles) -> String {
    let cell = |&tile: &u8| if tile == 0 { "  ".into() } else { format!("{tile:2}") };
    tiles.chunks(4).map(|row| format!("+--+--+--+--+\n|{}|\n", row.iter().map(cell).join("|"))).join("")
}

pub fn contest_layout<'a>(boards: impl IntoIterator<Item = &'a Tiles>) -> String {
    boards.into_iter().enumerate().map(|(i, tiles)| format!("Puzzle for bit {i}:\n{}\n\n", grid(tiles))).join("")
}
