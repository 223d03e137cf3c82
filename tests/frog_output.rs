//! The client's `--output`.

mod common;

use assert_cmd::assert::Assert;
use common::games::{OPENING, WALK, banners_prizes_and_refusals};
use common::{command, run, scratch, stderr, stdout};
use predicates::str::{contains, ends_with};
use std::fs;
use std::path::Path;

fn play_into(file: &Path, game: &str) -> Assert {
    command("frog-maze").arg("--output").arg(file).write_stdin(game).assert()
}

#[test]
fn only_a_win_writes_the_last_line_and_nothing_else_changes() {
    let earlier = "own{an earlier flag, longer than any of these}\n";
    for (game, ending, status) in banners_prizes_and_refusals() {
        let (folder, game) = (scratch(), game + ending);
        let (old, new) = (folder.path().join("old"), folder.path().join("new"));
        fs::write(&old, earlier).unwrap();
        let plain = run("frog-maze", &game);
        let flag = (status == 0).then(|| format!("{}\n", stderr(&plain).lines().last().unwrap()));
        for (file, before) in [(old, Some(earlier)), (new, None)] {
            play_into(&file, &game).code(status).stdout(stdout(&plain)).stderr(stderr(&plain));
            assert_eq!(fs::read_to_string(file).ok().as_deref(), flag.as_deref().or(before), "{game:?}");
        }
    }
}

#[test]
fn a_failed_write_comes_after_the_flag_and_names_the_file() {
    let folder = scratch();
    for (file, cause) in [(folder.path().join("no/such"), "No such file"), (folder.path().into(), "Is a directory")] {
        let said = format!("\nown{{x}}\nfrog-maze: cannot write {file:?}: {cause}");
        play_into(&file, &format!("{OPENING}{WALK}own{{x}}\n")).code(1).stderr(contains(said));
    }
}

#[test]
fn the_file_may_be_a_pipe() {
    let mut client = command("sh");
    client.args(["-c", "frog-maze --output /dev/fd/3 3>&1 >/dev/null"]).write_stdin(format!("{OPENING}{WALK}own{{x}}"));
    client.assert().success().stdout("own{x}\n").stderr(ends_with("\nown{x}\n"));
}
