//! Counts objects with a line loop that checks nothing.

fn main() {
    let (mut above, mut objects) = (String::new(), 0);
    for line in std::io::stdin().lines() {
        let line = line.unwrap();
        if line.contains('|') {
            let starts = |&(i, cell): &(usize, u8)| cell == b'-' && above.as_bytes().get(i) != Some(&b'#');
            objects += line.bytes().enumerate().filter(starts).count();
            above = line;
        }
    }
    println!("{objects}");
}
