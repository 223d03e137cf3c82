//! The capture lines and the retry loop on a real terminal, as a person sees them and types at them.

mod common;

use common::manual::{MANUAL, README, in_a_checkout, recipe};
use common::server::Server;
use common::{TIME_LIMIT, has, has_all, timed};
use std::fs;
use std::io::{Read, Write};
use std::process::Stdio;

const PROGRESS: &str = "\r\x1b[Kfrog-maze: round trip 1, ";

/// Runs `script` on a terminal, against `make serve` with these `options`. Types `keys` once the progress line is
/// there, and returns all that was shown.
fn watch(script: &str, options: &str, keys: &str) -> String {
    let server = Server::make_serve(options);
    let (folder, mut socat) = in_a_checkout("socat");
    fs::write(folder.path().join("typed.sh"), script.replace("4000", &server.address.port().to_string())).unwrap();
    socat.args(["-T", &TIME_LIMIT.as_secs().to_string()]);
    socat.args(["STDIO", "EXEC:sh typed.sh,pty,stderr,setsid,ctty"]).stderr(Stdio::null());
    let mut terminal = socat.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut screen, mut shown) = (terminal.stdout.take().unwrap(), Vec::new());
    while !shown.ends_with(PROGRESS.as_bytes()) {
        let read = screen.by_ref().take(1).read_to_end(&mut shown).unwrap();
        assert_eq!(read, 1, "no progress in {}", shown.escape_ascii());
    }
    terminal.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    screen.read_to_end(&mut shown).unwrap();
    terminal.wait().unwrap();
    String::from_utf8(shown).unwrap()
}

#[test]
fn a_capture_shows_its_progress_and_gets_the_flag() {
    if has("socat") {
        for line in [recipe(README, "Capture it in a script"), recipe(MANUAL, "Capture the flag with no checkout")] {
            let shown = watch(line, "--seed 1 --size 30 --latency 50 --flag own{x}", "");
            assert!(shown.ends_with("\r\x1b[Kown{x}\r\ngot own{x}\r\n"), "{shown:?}");
        }
    }
}

#[test]
fn a_flag_that_is_not_captured_is_shown_once() {
    if has("socat") {
        let shown = watch("make -s play ADDR=127.0.0.1:4000", "--seed 1 --size 30 --flag own{x}", "");
        assert_eq!(shown.matches("own{x}").count(), 1, "{shown:?}");
    }
}

#[test]
fn the_flag_is_shown_when_stderr_goes_to_a_file() {
    if has("socat") {
        let (_folder, mut socat) = in_a_checkout("socat");
        socat.env("GAME_CMD", "frog-game --seed 1 --size 30 --flag own{x}");
        socat.args(["-u", "SYSTEM:test -t 1 && make -s play 2>log,pty", "STDOUT"]);
        timed(socat).assert().stdout("own{x}\r\n");
    }
}

#[test]
fn ctrl_c_starts_no_further_game() {
    if has("socat") {
        // This shell outlives the signal, as a person's does.
        let script = format!("trap : INT\n{}echo over", recipe(README, "Capture it in a script"));
        let shown = watch(&script, "--seed 1 --latency 50", "\x03");
        assert!(shown.ends_with("over\r\n") && !shown.contains("game 2") && !shown.contains("got "), "{shown:?}");
    }
}

#[test]
fn ctrl_c_in_a_pasted_loop_does_not_report_an_earlier_game() {
    if has_all(&["socat", "bash"]) {
        for game in [1, 2] {
            let loses_before = format!("[ $try = {game} ] || (exit 3) && socat");
            let retry = recipe(MANUAL, "Retry after a lost game").replace("socat", &loses_before);
            let script = format!("HISTFILE=history bash --norc -i <<'END'\nresult=0\n{retry}echo block $?\nEND");
            let shown = watch(&script, "--seed 1 --latency 50", "\x03");
            assert!(shown.contains(&format!("status  in game {game}\r\n")), "{shown:?}");
            assert!(shown.contains("block 1\r\n"), "{shown:?}");
        }
    }
}
