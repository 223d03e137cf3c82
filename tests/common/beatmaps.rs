//! Seeded beatmaps. Objects are placed first and drawn afterwards, so the answer is known.

use fastrand::Rng;

/// Rows count from the top. A tap has `head == tail`.
pub struct Object {
    pub lane: usize,
    pub head: usize,
    pub tail: usize,
}

/// The rows, each with its line end, and the objects in them.
pub fn random(rng: &mut Rng, rows: usize, lanes: usize) -> (String, Vec<Object>) {
    let stride = lanes + 3;
    let mut text = format!("|{}|\n", " ".repeat(lanes)).repeat(rows).into_bytes();
    let mut objects = Vec::new();
    for lane in 0..lanes {
        let mut head = rng.usize(..2);
        while head < rows {
            let tail = Some(head + rng.usize(2..6)).filter(|&tail| tail < rows && rng.bool()).unwrap_or(head);
            for row in head..=tail {
                text[row * stride + 1 + lane] = if row == head || row == tail { b'-' } else { b'#' };
            }
            objects.push(Object { lane, head, tail });
            head = tail + rng.usize(1..4);
        }
    }
    (String::from_utf8(text).unwrap(), objects)
}

/// The naive solution: walks down each lane, and steps over a hold when it meets one.
/// It gives `None` for a broken hold.
pub fn walk_lanes(text: &str) -> Option<u64> {
    let rows: Vec<&[u8]> = text.lines().map(str::as_bytes).collect();
    let mut objects = 0;
    for lane in 1..rows[0].len() - 1 {
        let mut cells = rows.iter().map(|row| row[lane]).peekable();
        while let Some(cell) = cells.next() {
            match cell {
                b' ' => continue,
                b'-' => objects += 1,
                _ => return None,
            }
            if cells.peek() == Some(&b'#') && cells.find(|&cell| cell != b'#') != Some(b'-') {
                return None;
            }
        }
    }
    Some(objects)
}
