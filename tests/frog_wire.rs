//! The client against scripted games that are late, silent, endless or gone.
//! Other scripted games are in `frog_text.rs`, `frog_prompt.rs` and `samples/frog-maze`.

mod common;

use assert_cmd::assert::Assert;
use common::games::{OPENING, WALK};
use common::{TIME_LIMIT, command, process, run, scratch};
use predicates::prelude::*;
use predicates::str::{contains, ends_with, is_match};
use std::io::{self, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Child, ChildStderr, Stdio};
use std::thread::{self, sleep};
use std::time::{Duration, Instant};

const MOMENT: Duration = Duration::from_millis(200);
const WAITING: &str = "frog-maze: waiting for a flag\n";

/// Runs the client on `replies` and `moves` while `game` talks. A client that outlives the time limit is killed.
fn play(timeout: &str, replies: impl Into<OwnedFd>, moves: impl Into<Stdio>, game: impl FnOnce() + Send) -> Assert {
    let mut command = process("frog-maze");
    command.args(["--timeout", timeout]).stdin(replies.into()).stdout(moves).stderr(Stdio::piped());
    let mut client = command.spawn().unwrap();
    drop(command);
    let (began, mut pipe) = (Instant::now(), client.stderr.take().unwrap());
    thread::scope(|scope| {
        scope.spawn(game);
        let said = scope.spawn(move || io::read_to_string(&mut pipe).unwrap());
        while client.try_wait().unwrap().is_none() && began.elapsed() < TIME_LIMIT / 3 {
            sleep(MOMENT / 20);
        }
        client.kill().unwrap();
        let (status, stderr) = (client.wait().unwrap(), said.join().unwrap().into());
        Assert::new(std::process::Output { status, stdout: Vec::new(), stderr })
    })
}

/// Says each piece a moment after the last, and keeps the stream open. The first is there before the client's
/// clock starts, however busy the machine is.
fn say<'a>(timeout: &str, mut pieces: impl Iterator<Item = &'a str> + Send) -> Assert {
    let (ours, theirs) = UnixStream::pair().unwrap();
    (&ours).write_all(pieces.next().unwrap().as_bytes()).unwrap();
    play(timeout, theirs, Stdio::null(), || {
        let _ = pieces.inspect(|_| sleep(MOMENT)).try_for_each(|piece| (&ours).write_all(piece.as_bytes()));
    })
}

#[test]
fn the_prize_is_read_to_its_end() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let game = move || {
        writeln!(ours, "{OPENING}{WALK}flag{{x}}").unwrap();
        sleep(MOMENT);
        ours.write_all(b"\n").expect("the client left before the prize's empty line");
    };
    play("1e9", theirs, Stdio::null(), game).success().stderr(ends_with("\nflag{x}\n"));
}

#[test]
fn a_prize_in_pieces_on_an_open_stream_is_a_win() {
    let pieces = [OPENING, WALK, "du", "st\nWell done:\n", "flag{", "x}"];
    say("1e9", pieces.into_iter()).success().stderr(ends_with("round trips\nWell done:\nflag{x}\n"));
}

#[test]
fn a_prize_may_pause_for_over_a_second_until_it_holds_a_flag() {
    for (before, after, shown) in [
        ("dust\n", "own{flag}\n", "own{flag}"),
        ("Well done!\n", "own{flag}\n", "Well done!\nown{flag}"),
        ("Well done!\n\n", "open sesame\nown{flag}", "Well done!\nopen sesame\nown{flag}"),
        ("own{...}\n", "own{flag}\n", "own{...}\nown{flag}"),
        ("Here it is: ", "own{flag}\n", "Here it is: own{flag}"),
        ("Well done!\nown{fl", "ag}", "Well done!\nown{flag}"),
        ("{\"flag\": \"own{fl", "ag}\"}", "{\"flag\": \"own{flag}\"}"),
    ] {
        pause_between(before, after, shown);
    }
}

/// Wins a game whose prize pauses for over a second, and expects the lines `shown` after the summary.
fn pause_between(before: &str, after: &str, shown: &str) {
    let pieces = [OPENING, WALK, before].into_iter().chain([""; 7]).chain([after]);
    say("1e9", pieces).success().stderr(ends_with(format!("round trips\n{shown}\n")));
}

#[test]
fn a_terminal_code_is_no_flag_that_ends_the_wait() {
    pause_between("\x1b[32mWell done!\x1b[0m\n", "own{x}\n", "Well done!\nown{x}");
    pause_between("\x07", "own{x}\n", "own{x}");
    pause_between("\x1b[32mown{a", "b}", "own{ab}");
    pause_between("\x1b]0;title{x}", "\x07own{x}\x1b[0m", "own{x}");
}

#[test]
fn a_position_or_a_death_on_a_later_line_does_not_end_the_wait() {
    for line in ["[1 0]", "something happened: you won"] {
        pause_between(&format!("Home:\n{line}\n"), "own{x}\n", &format!("Home:\n{line}\nown{{x}}"));
    }
}

/// Starts a client on `replies`, and returns it with its stderr.
fn watch(replies: impl Into<Stdio>) -> (Child, ChildStderr) {
    let mut client = process("frog-maze");
    let mut client =
        client.arg("--timeout=20").stdin(replies).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let said = client.stderr.take().unwrap();
    (client, said)
}

/// Waits for the client's next words. Its timeout bounds the wait, and would bring other words.
fn expect(said: &mut ChildStderr, words: &str) {
    assert_eq!(io::read_to_string(said.take(words.len() as u64)).unwrap(), words);
}

#[test]
fn each_pause_shows_what_is_new_and_only_the_first_says_why() {
    let (mut ours, theirs) = UnixStream::pair().unwrap();
    let (mut client, mut said) = watch(OwnedFd::from(theirs));
    for (piece, shown) in [
        (&*format!("{OPENING}{WALK}dust\n"), WAITING),
        ("\x1b[32mWell done!\nFLAG-a", "Well done!\nFLAG-a\n"),
        ("bc\x1b[0m\nBye\n", "FLAG-abc\nBye\n"),
    ] {
        ours.write_all(piece.as_bytes()).unwrap();
        expect(&mut said, shown);
    }
    ours.write_all(b"\x07\n").unwrap();
    sleep(12 * MOMENT);
    ours.write_all(b"own{x}").unwrap();
    assert_eq!(
        io::read_to_string(said).unwrap(),
        "frog-maze: won in 6 moves and 2 round trips\nWell done!\nFLAG-abc\nBye\nown{x}\n"
    );
    assert!(client.wait().unwrap().success());
}

#[test]
fn a_reset_may_cut_off_a_prize_with_no_flag() {
    for (prize, status, notes, said) in [
        ("sesame", 0, 1, "^frog-maze: the prize may be cut off, as it was ended by Connection reset(?s).*\nsesame\n$"),
        ("own{ab", 1, 0, r#"^frog-maze: expected the rest of the flag after "own\{ab", got Connection reset"#),
        ("own{ab}", 0, 0, r"^frog-maze: won .*\nown\{ab\}\n$"),
    ] {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let theirs = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
        let mut ours = listener.accept().unwrap().0;
        // Closing a socket with bytes unread resets the connection.
        (&theirs).write_all(b"a").unwrap();
        let game = move || {
            ours.set_nodelay(true).unwrap();
            ours.peek(&mut [0]).unwrap();
            ours.write_all(format!("{OPENING}{WALK}{prize}").as_bytes()).unwrap();
        };
        let cut_off = contains("may be cut off").count(notes);
        play("1e9", theirs, Stdio::null(), game).code(status).stderr(cut_off.and(is_match(said).unwrap()));
    }
}

/// Says `ending` after the last reply of a won game, and then nothing.
fn end_with(timeout: &str, ending: &str) -> Assert {
    say(timeout, [&*format!("{OPENING}{WALK}{ending}")].into_iter())
}

#[test]
fn silence_ends_a_flag_a_death_and_a_position_with_no_need_of_the_timeout() {
    end_with("1e9", "flag{x}\nAgain? ").success().stderr(ends_with("round trips\nAgain?\nflag{x}\n"));
    end_with("1e9", "something happened: slurp\ntry again!\n").code(3).stderr(contains("died at [1 0]"));
    end_with("1e9", "[0 0]\n").code(1).stderr("frog-maze: expected the flag text, got \"[0 0]\"\n");
}

#[test]
fn no_prize_by_the_timeout_is_an_error() {
    end_with("0.5", "dust\n").code(1).stderr("frog-maze: expected the flag text, got a timeout after 500ms\n");
    end_with("3", "").code(1).stderr(format!("{WAITING}frog-maze: expected the flag text, got a timeout after 3s\n"));
}

#[test]
fn a_last_prompt_is_no_prize_at_a_pause_or_the_timeout() {
    let said = format!("{WAITING}frog-maze: expected the flag text, got a timeout after 3s\n");
    say("3", ["2 0\n[2 0]\n> [2 0]\n> "].into_iter()).code(1).stderr(said);
}

#[test]
fn a_complaint_on_an_open_stream_is_quoted_at_the_timeout() {
    let refusal = "frog-maze: expected position [1 0] after \"???\", got a timeout after 500ms\n";
    say("0.5", ["0 1\n[1 0]\n???\n???\n"].into_iter()).code(1).stderr(refusal);
}

#[test]
fn only_a_prize_with_no_flag_that_the_timeout_ends_may_be_cut_off() {
    let cut_off = || contains("frog-maze: the prize may be cut off, as it was ended by a timeout after 1.2s\n");
    for (prize, shown) in [
        ("flag{ab\n", "\nflag{ab"),
        ("dust\nWell done:\nFLAG-ab", ", so a last line joins all of it\nWell done:\nFLAG-ab\nWell done: FLAG-ab"),
        ("open sesame\n", "\nopen sesame"),
    ] {
        let shown = || ends_with(format!("frog-maze: nothing in the prize looks like a flag{shown}\n"));
        end_with("1.2", prize).success().stderr(cut_off().and(shown()));
        run("frog-maze", format!("{OPENING}{WALK}{prize}")).success().stderr(contains("cut off").not().and(shown()));
    }
    for prize in ["flag{x}", "flag{x}\n> "] {
        end_with("0.9", prize).success().stderr(contains("cut off").not().and(ends_with("\nflag{x}\n")));
    }
    end_with("0.5", "something happened: slurp").code(3).stderr(contains("cut off").not());
}

#[test]
fn half_a_flag_at_the_timeout_is_an_error() {
    let said = "frog-maze: expected the rest of the flag after \"Well done:\\nflag{ab\", got a timeout after 1.2s\n";
    end_with("1.2", "dust\nWell done:\nflag{ab").code(1).stderr(ends_with(said));
}

#[test]
fn an_endless_prize_is_cut_off() {
    let won = format!("{OPENING}{WALK}flag{{x}}\n");
    say("1.5", [&*won].into_iter().chain(std::iter::repeat("."))).success().stderr(ends_with(".\nflag{x}\n"));
    let flood = "bye\n".repeat(10_000);
    say("1e9", [&*won].into_iter().chain(std::iter::repeat(&*flood)))
        .success()
        .stderr(contains("only the first 65536 bytes").and(ends_with("\nflag{x}\n")));
}

#[test]
fn a_reply_larger_than_a_buffer_is_read_without_a_wait() {
    // No more comes and the stream stays open, so bytes that the wait overlooked would end in the timeout. Whether
    // any are depends on where in a buffer the reply ends, hence the many lengths.
    for lines in (0..5000).step_by(125) {
        let replies = format!("{OPENING}{}[9 9]\n", "       \n".repeat(lines));
        say("5", [&*replies].into_iter()).code(1).stderr("frog-maze: expected position [0 0], got \"[9 9]\"\n");
    }
}

#[test]
fn late_words_after_a_death_are_shown() {
    let pieces = [OPENING, "[0 0]\nsomething happened: slurp\n", "try again!\n", "no newline"];
    let cause = "died at [0 0] (something happened: slurp); a new connection";
    say("1e9", pieces.into_iter()).code(3).stderr(contains(format!("try again!\nno newline\nfrog-maze: {cause}")));
}

#[test]
fn a_banner_is_shown_before_the_game_goes_on() {
    let (mut client, mut said) = watch(Stdio::piped());
    client.stdin.as_mut().unwrap().write_all(b"Queued\n").unwrap();
    expect(&mut said, "Queued\n");
    // Had it waited for the timeout, that would be the cause.
    assert_eq!(client.wait().unwrap().code(), Some(1));
    assert!(io::read_to_string(said).unwrap().ends_with("got the end of the stream\n"));
}

/// Sends `signals` to a client that waits for the opening, and then has `game` talk on a stream that stays open.
fn signalled(signals: &str, game: &str) -> Assert {
    let script = format!(
        r#"mkfifo replies said; frog-maze --timeout 2 <replies 2>said & exec 3>replies 4<said
        echo Queued >&3; read -r banner <&4; sleep 0.2; {signals}; printf %s "$0" >&3; kill -s CONT $!
        cat <&4 >&2; wait $!"#
    );
    let folder = scratch();
    command("sh").current_dir(&folder).args(["-c", &script, game]).assert()
}

#[test]
fn a_signal_does_not_lift_the_timeout() {
    // Only a signal with a handler interrupts a wait. Rust's own for SIGBUS lets the first one pass.
    signalled("kill -s BUS $!", "").code(1).stderr(ends_with("got a timeout after 2s\n"));
}

#[test]
fn a_client_that_was_stopped_past_its_timeout_reads_what_has_come() {
    let game = format!("{}{OPENING}{WALK}flag{{x}}\n", "    \n".repeat(2000));
    signalled("kill -s STOP $!; sleep 2.5", &game).success().stderr(ends_with("\nflag{x}\n"));
}

#[test]
fn silence_and_drips_end_at_the_timeout() {
    let timed_out = "frog-maze: expected position [0 0], got a timeout after 1s\n";
    say("1", [OPENING].into_iter()).code(1).stderr(timed_out);
    for drip in [" ", "\n", "flag found\n"] {
        say("1", [OPENING].into_iter().chain(std::iter::repeat(drip))).code(1).stderr(timed_out);
    }
    say("1", ["Proof of work\nSolu", "tion? "].into_iter()).code(1).stderr(
        "Proof of work\nfrog-maze: expected the flag's ROW COL and the start position, \
         got \"Solution?\" and a timeout after 1s\n",
    );
}

#[test]
fn a_game_that_stops_reading_ends_at_the_timeout() {
    let ((mut ours, theirs), (_unread, mut full)) = (UnixStream::pair().unwrap(), UnixStream::pair().unwrap());
    full.set_nonblocking(true).unwrap();
    while full.write(b"a").is_ok() {}
    full.set_nonblocking(false).unwrap();
    ours.write_all(OPENING.as_bytes()).unwrap();
    play("0.5", theirs, OwnedFd::from(full), || ())
        .code(1)
        .stderr("frog-maze: expected the game to take moves, got a timeout after 500ms\n");
}

#[test]
fn a_game_that_is_gone_still_says_why() {
    for (replies, status, cause) in
        [("[1 0]\nsomething happened: slurp\n", 3, "died"), ("[1 0]\n[1 0]\n", 1, "take moves")]
    {
        let ((mut ours, theirs), (gone, _)) = (UnixStream::pair().unwrap(), UnixStream::pair().unwrap());
        gone.shutdown(Shutdown::Write).unwrap();
        let game = move || write!(ours, "0 1\n[1 0]\n{replies}").unwrap();
        play("1e9", theirs, OwnedFd::from(gone), game).code(status).stderr(contains(cause));
    }
}

#[test]
fn a_socket_that_does_not_block_is_played() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let theirs = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    theirs.set_nonblocking(true).unwrap();
    let ours = listener.accept().unwrap().0;
    let game = move || {
        sleep(MOMENT);
        let mut game = process("frog-game");
        game.args(["--seed", "1", "--size", "99"]).stdin(OwnedFd::from(ours.try_clone().unwrap()));
        assert!(game.stdout(OwnedFd::from(ours)).status().unwrap().success());
    };
    play("1e9", theirs.try_clone().unwrap(), OwnedFd::from(theirs), game).success().stderr(ends_with("again}\n"));
}

#[test]
fn a_game_that_floods_is_broken() {
    for (replies, expected, came) in [
        ("\n".repeat(20_000), "the flag's ROW COL and the start position", "10000 other lines"),
        (format!("{OPENING}{}", " ".repeat(4097)), "position [0 0]", "a line of over 4096 bytes"),
        (format!("{OPENING}{}", " ".repeat(4096)), "position [0 0]", "the end of the stream"),
        (format!("{OPENING}{}\n", " ".repeat(4096)), "position [0 0]", "the end of the stream"),
        (format!("{OPENING}{}", "\n".repeat(20_000)), "position [0 0]", "10000 other lines"),
    ] {
        run("frog-maze", replies).code(1).stderr(format!("frog-maze: expected {expected}, got {came}\n"));
    }
}
