//! What mazes say to the client.

use super::{command, scratch};
use std::fs;

/// A maze of size 2, up to the walk that wins it.
pub const OPENING: &str = "0 1\n[1 0]\n[1 0]\n[1 0]\n";
/// The replies to that walk. The prize comes next.
pub const WALK: &str = "[0 0]\n[0 1]\nflag found\n[0 0]\n[1 0]\n";

/// The game's replies and the client's moves.
pub fn record(options: &str) -> (String, String) {
    let folder = scratch();
    let client = ["--timeout=10", "--", "sh", "-c", "tee replies | frog-maze | tee moves"];
    command("frog-game").current_dir(&folder).args(options.split(' ')).args(client).assert().success();
    ["replies", "moves"].map(|name| fs::read_to_string(folder.path().join(name)).unwrap()).into()
}
