//! The cost of starting a process.

fn main() {}
