//! What a maze of size 2 says to the client.

/// The game up to the walk that wins it.
pub const OPENING: &str = "0 1\n[1 0]\n[1 0]\n[1 0]\n";
/// The replies to that walk. The prize comes next.
pub const WALK: &str = "[0 0]\n[0 1]\nflag found\n[0 0]\n[1 0]\n";
