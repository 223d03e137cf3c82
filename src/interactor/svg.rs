//! A picture of a board and the route walked on it. One unit is one cell.

use crate::board::{Board, Cell, Hazard};
use itertools::{Itertools, iproduct};
use std::collections::BTreeSet;
use std::io::{self, Write};

/// Larger boards are drawn only within `NEAR` cells of the route.
const WHOLE_BOARD: i64 = 120;
const NEAR: i64 = 3;

pub fn write(board: &Board, route: &[Cell], out: &mut impl Write) -> io::Result<()> {
    let size = board.size;
    let shown: BTreeSet<Cell> = if size <= WHOLE_BOARD {
        iproduct!(0..size, 0..size).collect()
    } else {
        let near = iproduct!(route.iter().unique(), -NEAR..=NEAR, -NEAR..=NEAR);
        near.map(|(cell, down, right)| (cell.0 + down, cell.1 + right)).collect()
    };
    writeln!(
        out,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="720" height="720" viewBox="-.5 -.5 {size} {size}">"#
    )?;
    writeln!(out, "<title>Seed {}, size {size}: {} moves</title>", board.seed, route.len() - 1)?;
    writeln!(out, r##"<rect x="-.5" y="-.5" width="{size}" height="{size}" fill="#fbfaf6"/>"##)?;
    for (kind, name, colour) in [(Hazard::Frog, "frogs", "#3d9a50"), (Hazard::Nebula, "nebulae", "#8e5cc9")] {
        let dots = shown.iter().filter(|&&cell| board.hazard(cell) == Some(kind));
        let dots = dots.format_with("", |(row, column), f| f(&format_args!("M{column} {row}h0")));
        writeln!(out, r#"<path id="{name}" d="{dots}" stroke="{colour}" stroke-width=".7" stroke-linecap="round"/>"#)?;
    }
    // Strokes grow with a large board, so that the route shows before any zooming.
    let scale = (size as f64 / 600.0).max(1.0);
    let turn = route.iter().position(|&cell| cell == board.flag).unwrap_or(route.len() - 1);
    for (name, leg, colour, width) in
        [("out", &route[..=turn], "#f0a23b", 0.5), ("home", &route[turn..], "#1f5fbf", 0.18)]
    {
        let points = leg.iter().format_with(" ", |(row, column), f| f(&format_args!("{column},{row}")));
        let style =
            format!(r#"fill="none" stroke="{colour}" stroke-width="{:.2}" stroke-linejoin="round""#, width * scale);
        writeln!(out, r#"<polyline id="{name}" points="{points}" {style}/>"#)?;
    }
    for (name, (row, column), colour) in [("start", board.start, "#222"), ("flag", board.flag, "#d62f2f")] {
        writeln!(
            out,
            r#"<circle id="{name}" cx="{column}" cy="{row}" r="{:.2}" fill="{colour}"/>"#,
            0.5 * scale * scale.min(4.0)
        )?;
    }
    writeln!(out, "</svg>")?;
    out.flush()
}
