//! Finds the flag with a line loop that checks nothing. It reads grids, and boards that are one line.

fn main() {
    let (mut tiles, mut bits): (Vec<u8>, Vec<u32>) = (Vec::new(), Vec::new());
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        let line = line.trim();
        if let Some(cells) = line.strip_prefix('|') {
            tiles.extend(cells.split_terminator('|').map(|cell| cell.trim().parse().unwrap_or(0)));
        } else if line.starts_with(|c: char| c.is_ascii_digit()) {
            tiles.extend(line.split_whitespace().map(|cell| cell.parse().unwrap_or(0)));
        }
        if tiles.len() == 16 {
            let blank = tiles.iter().position(|&tile| tile == 0).unwrap();
            tiles.remove(blank);
            let inversions: usize = (0..15).map(|i| tiles[..i].iter().filter(|&&tile| tile > tiles[i]).count()).sum();
            bits.push(1 - (inversions + blank / 4) as u32 % 2);
            tiles.clear();
        }
    }
    let digit = |bits: &[u32]| char::from_digit(bits.iter().rev().fold(0, |digit, bit| 2 * digit + bit), 16).unwrap();
    println!("SharifCTF{{{}}}", bits.chunks(4).rev().map(digit).collect::<String>());
}
