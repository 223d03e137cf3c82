//! The recipes of the manual and the README, run as written. Their servers are on loopback.

mod common;

use assert_cmd::assert::Assert;
use common::games::record;
use common::manual::{JUDGE_MANUAL, MANUAL, README, in_a_checkout, recipe, with_each_shell};
use common::server::{Server, socat};
use common::{TIME_LIMIT, command, has, has_all, process, run, scratch, stderr, timed};
use itertools::{Itertools, iproduct};
use predicates::prelude::*;
use predicates::str::{contains, ends_with};
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use tempfile::TempDir;

const FLAG: &str = "buckeye{there_and_back_again}";
const WINS: &str = "--seed 1 --size 99";
const LOSES: &str = "--seed 11 --size 12";

/// Runs `script` in a checkout, with the server's port for 4000.
fn follow(interpreter: &str, script: &str, server: &Server) -> Assert {
    let port = server.address.port().to_string();
    let (_folder, process) = in_a_checkout(interpreter);
    let run = timed(process).args(["-c", &script.replace("4000", &port)]).assert();
    run.append_context("recipe", format!("{interpreter}: {script}"))
}

/// A folder with a self-signed `cert.pem` and its `key.pem`.
fn certified() -> TempDir {
    let folder = scratch();
    let certify = "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem";
    command("openssl").current_dir(&folder).args(certify.split(' ')).assert().success();
    folder
}

/// A shell line after which the certificate in a folder from `certified` is trusted.
fn trusting(folder: &Path) -> String {
    format!("export SSL_CERT_FILE='{}/cert.pem'\n", folder.to_str().unwrap().replace('\'', r"'\''"))
}

/// A server that runs a shell `script` behind TLS, in a folder from `certified`.
fn behind_tls(folder: &Path, script: &str) -> Server {
    let mut listener = socat("OPENSSL-LISTEN", ",nodelay,cert=cert.pem,key=key.pem,verify=0");
    Server::start(listener.arg(format!("SYSTEM:{script}")).current_dir(folder))
}

/// A server that runs a shell `script` in `folder` for each connection.
fn scripted(folder: &Path, script: &str) -> Server {
    fs::write(folder.join("server.sh"), script).unwrap();
    Server::start(socat("TCP-LISTEN", "").arg("EXEC:sh server.sh").current_dir(folder))
}

/// A server script whose first game in its folder is lost, and the others won.
fn loses_once() -> String {
    format!("mkdir tried && exec frog-game {LOSES}; exec frog-game {WINS}")
}

/// The retry loop, with these `lines` in place of its socat line.
fn retrying(lines: &str) -> String {
    recipe(MANUAL, "Retry after a lost game").replace(recipe(MANUAL, "Play a server once"), lines)
}

fn wins(run: Assert, stdout: &str) {
    run.success().stdout(stdout.to_owned()).stderr(ends_with(format!("\n{FLAG}\n")));
}

#[test]
fn no_shell_block_has_a_comment_which_zsh_would_take_as_arguments() {
    let blocks = [MANUAL, JUDGE_MANUAL, README].into_iter().flat_map(|page| page.split("```sh\n").skip(1));
    let lines: Vec<_> = blocks.flat_map(|block| block.lines().take_while(|&line| line != "```")).collect();
    let mut words = lines.iter().flat_map(|line| line.split([' ', ';', '|', '&']));
    assert!(lines.len() > 20 && !words.any(|word| word.starts_with('#')), "{lines:#?}");
}

#[test]
fn every_plain_socat_line_gives_the_clients_status() {
    if has("socat") {
        let (good, bad) = (Server::socat("", WINS), Server::socat("", LOSES));
        let lines = MANUAL
            .lines()
            .chain(README.lines())
            .filter(|line| line.starts_with("socat ") && line.contains("EXEC:frog-maze"))
            .filter(|line| !line.contains("OPENSSL") && !line.contains("maze.py"));
        let lines: Vec<_> = lines.collect();
        assert_eq!(lines.len(), 5);
        with_each_shell(|shell| {
            for line in &lines {
                // One full-size game is enough.
                wins(
                    follow(shell, &line.replace("--seed 1", if shell == "sh" { "--seed 1" } else { WINS }), &good),
                    "",
                );
                follow(shell, &line.replace("--seed 1", LOSES), &bad).code(3).stderr(contains("died at"));
            }
        });
    }
}

#[test]
fn a_python_game_gives_the_clients_status() {
    if has_all(&["socat", "python3"]) {
        with_each_shell(|shell| {
            let play = |game: &str| {
                let folder = scratch();
                fs::write(folder.path().join("maze.py"), format!("import os\nos.system('frog-game {game}')\n"))
                    .unwrap();
                command(shell).current_dir(&folder).args(["-c", recipe(MANUAL, "Play the contest's own game")]).assert()
            };
            wins(play(WINS), "");
            play(LOSES).code(3).stderr(contains("died at"));
        });
    }
}

#[test]
fn a_game_over_tls_gives_the_clients_status() {
    if has_all(&["socat", "openssl"]) {
        let folder = certified();
        let [good, bad] = [WINS, LOSES].map(|game| behind_tls(folder.path(), &format!("exec frog-game {game}")));
        let trust = trusting(folder.path());
        let (once, captured) = (recipe(MANUAL, "Play over TLS"), recipe(MANUAL, "Capture the flag over TLS"));
        with_each_shell(|shell| {
            for line in [trust.clone() + once, once.replace("nodelay", r"nodelay\,verify=0")] {
                wins(follow(shell, &line, &good), "");
                follow(shell, &line, &bad).code(3).stderr(contains("died at"));
            }
            follow(shell, once, &good).code(1).stderr(contains("certificate verify failed"));
            let captured = trust.clone() + captured;
            wins(follow(shell, &captured, &good), &format!("got {FLAG}\n"));
            follow(shell, &captured, &bad).code(2).stdout("").stderr(contains("lost ten games"));
        });
    }
}

#[test]
fn the_loop_retries_only_a_lost_game_and_has_the_last_games_status() {
    if has("socat") {
        with_each_shell(|shell| {
            for options in ["", "set -eu\n"] {
                let (retry, folder) = (options.to_owned() + recipe(MANUAL, "Retry after a lost game"), scratch());
                wins(follow(shell, &retry, &scripted(folder.path(), &loses_once())), "status 0 in game 2\n");
                follow(shell, &retry, &Server::socat("", LOSES)).code(3).stdout("status 3 in game 10\n");
                follow(shell, &retry, &Server::socat("", "--size 100001")).code(1).stdout("status 1 in game 1\n");
            }
        });
    }
}

#[test]
fn a_script_captures_the_flag_and_nothing_else() {
    if has("socat") {
        let (good, bad) = (Server::socat("", WINS), Server::socat("", LOSES));
        with_each_shell(|shell| {
            for (page, heading) in [(MANUAL, "Capture the flag"), (README, "Capture it in a script")] {
                wins(follow(shell, recipe(page, heading), &good), &format!("got {FLAG}\n"));
                follow(shell, recipe(page, heading), &bad).code(2).stdout("");
            }
            let with_status = recipe(MANUAL, "Capture the flag and the status");
            wins(follow(shell, with_status, &good), &format!("status 0, got {FLAG}\n"));
            follow(shell, with_status, &bad).stdout("status 3, got \n").stderr(ends_with("lost ten games in a row\n"));
            follow(shell, &with_status.replace("10)", "soon)"), &good)
                .stdout("status 2, got \n")
                .stderr(contains("--timeout needs"));
        });
    }
}

#[test]
fn socat_and_the_client_alone_capture_the_flag_in_a_file_and_keep_a_log_whole() {
    if has("socat") {
        let retry = retrying(recipe(MANUAL, "Capture the flag with no checkout"));
        let logged =
            format!("rm Makefile scripts; echo earlier | tee won.txt >log\n{{ {retry} }} >>log; cat log won.txt");
        with_each_shell(|shell| {
            let folder = scratch();
            let server = scripted(folder.path(), &loses_once());
            wins(follow(shell, &logged, &server), &format!("earlier\ngot {FLAG}\nstatus 0 in game 2\n{FLAG}\n"));
        });
    }
}

#[test]
fn a_local_command_is_played_and_retried() {
    if has("socat") {
        let unused = Server::socat("", LOSES);
        with_each_shell(|shell| {
            wins(follow(shell, recipe(MANUAL, "Retry a local game"), &unused), &format!("{FLAG}\n"))
        });
        let loses_once =
            format!(r#"mkdir tried && exec frog-game {LOSES}; frog-game {WINS} --flag "a,b: {{\$c}}"; echo over >&2"#);
        follow("sh", &format!("make -s play CLIENT_ARGS=--trace GAME_CMD='{loses_once}'"), &unused)
            .success()
            .stdout("a,b: {$c}\n")
            .stderr(contains("died at").and(contains("round trip 1: ")));
    }
}

#[test]
fn a_flag_that_comes_after_a_pause_is_captured_and_so_is_a_prize_with_no_braces() {
    if has("socat") {
        let unused = Server::socat("", LOSES);
        for (after, last_line) in [("sleep 2; echo 'flag{late}'", "flag{late}\n"), ("true", "Well done!\n")] {
            let play = format!(r#"make -s play GAME_CMD="frog-game {WINS} --flag 'Well done!'; {after}""#);
            follow("sh", &play, &unused).success().stdout(last_line).stderr(contains("cut off").not());
        }
    }
}

#[test]
fn a_full_size_maze_is_won_from_a_server_that_colours_prompts_and_pauses() {
    if has_all(&["socat", "sed -u"]) {
        let folder = scratch();
        // A prompt has no newline, so it lands before the reply to its move.
        let script = r#"dress=$(printf '1,2!s/^[[]/Your move [wasd]: &/; s/.*/\033[32m&\033[0m/')
            frog-game --seed 1 --flag "$(printf 'Well done!\a')" | sed -u "$dress"
            sleep 2; printf '\tHere is your flag: \033[92mown{a'; sleep 2; printf 'b}\033[0m\r\n\0\0\0'"#;
        let server = scripted(folder.path(), script);
        let line = "Here is your flag: own{ab}\n";
        for (heading, captured) in [("Play a server once", String::new()), ("Capture the flag", format!("got {line}"))]
        {
            let said =
                contains("waiting for a flag\nWell done!\n").and(ends_with(format!("trips\nWell done!\n{line}")));
            follow("sh", recipe(MANUAL, heading), &server).success().stdout(captured).stderr(said);
        }
    }
}

#[test]
fn the_bare_flag_is_cut_from_its_line() {
    if has("socat") {
        let folder = scratch();
        let bare = recipe(MANUAL, "Capture the bare flag");
        for (prize, flag) in [
            ("Here is your flag: buckeye{a b}!", Some("buckeye{a b}")),
            ("buckeye{x} (see {y})", Some("buckeye{x}")),
            ("flag_is_buckeye{x}", Some("buckeye{x}")),
            ("buckeye{a{b}c}}", Some("buckeye{a{b}c}")),
            ("Bye", None),
        ] {
            let server = scripted(folder.path(), &format!("frog-game {WINS} --flag '{prize}'"));
            let (status, got) = flag.map_or((1, String::new()), |flag| (0, format!("got {flag}\n")));
            with_each_shell(|shell| {
                follow(shell, bare, &server).code(status).stdout(got.clone());
            });
        }
    }
}

/// libedit passes a signal on to its whole process group, so `setsid` gives the game a group of its own.
const ON_A_TERMINAL: &str = "EXEC:python3 game.py,pty,stderr,setsid";

/// The first line of a Python game: nothing, and the import of readline if this Python has it.
fn imports() -> impl Iterator<Item = &'static str> {
    [""].into_iter().chain(has("readline").then_some("import readline"))
}

/// A folder with a `game.py` that retells a game of `frog-game`, but with this `prize`. It prompts before it reads each
/// move, and once more at the end. The prompt is bold, and counts the moves. Its codes stand between `\001` and `\002`,
/// or libedit would drop their ESC. An alarm ends the game, as libedit can spin for ever once the client has gone.
fn prompting_game(options: &str, imports: &str, prize: &str) -> TempDir {
    let (folder, (replies, moves)) = (scratch(), record(options));
    let script = r#"
import signal
signal.alarm(60)
moves, prompt, number = open("moves"), "\001\033[1m\002Move {}: \001\033[0m\002", 1
for i, line in enumerate(open("replies")):
    if i > 1 and line.startswith("["):
        assert input(prompt.format(number)) == next(moves).strip()
        number += 1
    print(line, end="")
print(prompt.format(number), end="")
"#;
    for (name, text) in
        [("game.py", imports.to_owned() + script), ("replies", replies.replace(FLAG, prize)), ("moves", moves)]
    {
        fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

#[test]
#[cfg_attr(not(target_os = "linux"), ignore = "a batch is 2,000 bytes, and a macOS terminal queues 1,024")]
fn a_full_size_maze_that_prompts_on_a_terminal_is_captured() {
    if has_all(&["socat", "python3"]) {
        for imports in imports() {
            let folder = prompting_game("--seed 1", imports, "sesame");
            let mut listener = socat("TCP-LISTEN", "");
            let server = Server::start(listener.arg(ON_A_TERMINAL).current_dir(&folder));
            follow("sh", recipe(MANUAL, "Capture the flag"), &server).success().stdout("got sesame\n");
        }
    }
}

#[test]
fn a_game_that_prompts_on_the_clients_own_terminal_ends_as_the_plain_one() {
    if has_all(&["socat", "python3"]) {
        for (imports, (prize, status)) in iproduct!(imports(), [(FLAG, 0), ("sesame", 0), ("", 1)]) {
            let folder = prompting_game(WINS, imports, prize);
            let plain = run("frog-maze", fs::read(folder.path().join("replies")).unwrap()).code(status);
            let line = [ON_A_TERMINAL, "EXEC:frog-maze,nofork"];
            command("socat").current_dir(&folder).args(line).assert().code(status).stderr(stderr(&plain));
        }
    }
}

/// The line that offers the game, made to take a free port and name it.
fn offer() -> String {
    recipe(MANUAL, "Offer the game to others").replace("4000", "0").replace("socat", "exec socat -d -d")
}

#[test]
fn one_line_offers_the_game() {
    if has("socat") {
        with_each_shell(|shell| {
            let server = Server::start(process(shell).args(["-c", &offer()]));
            // The boards are random, and ten losses in a row come once in two billion runs.
            wins(follow(shell, recipe(MANUAL, "Capture the flag"), &server), &format!("got {FLAG}\n"));
        });
    }
}

#[test]
fn players_who_connect_at_once_each_get_a_game() {
    if has("socat") {
        for line in [&offer(), "exec sh scripts/serve.sh 0"] {
            let server = Server::start(process("sh").args(["-c", line]));
            // All stay connected, so no game can wait for another to end.
            for player in &server.connect_at_once(50) {
                player.set_read_timeout(Some(TIME_LIMIT)).unwrap();
                let start = BufReader::new(player).lines().map(Result::unwrap).nth(1);
                assert_eq!(start.as_deref(), Some("[2033    0]"), "{line}");
            }
        }
    }
}

/// A server script that asks for a digest, and goes on to `game` if that is right.
fn behind_a_gate(game: &str) -> String {
    let digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    format!("printf 'Challenge: abc\\nSolution? '; read answer; [ $answer = {digest} ] || exit; {game}")
}

#[test]
fn a_wrapper_passes_a_gate() {
    if has_all(&["socat", "openssl"]) {
        let folder = scratch();
        let server = scripted(folder.path(), &behind_a_gate(&format!("exec frog-game {WINS}")));
        with_each_shell(|shell| wins(follow(shell, recipe(MANUAL, "Pass a gate"), &server), ""));
    }
}

#[test]
fn a_wrapper_with_no_read_answers_a_bare_prompt() {
    if has("socat") {
        let answer = |line: &str| if line.contains("openssl") { "echo abc".into() } else { line.to_owned() };
        let lines = recipe(MANUAL, "Pass a gate").lines().filter(|line| !line.starts_with("read "));
        let script = lines.map(answer).join("\n");
        let (folder, gate) = (scratch(), "printf 'Team token: '; read token; [ $token = abc ]");
        let server = scripted(folder.path(), &format!("{gate} && exec frog-game {WINS}"));
        with_each_shell(|shell| wins(follow(shell, &script, &server), ""));
    }
}

/// The recipe that captures the flag behind a gate, after the lines that write its wrapper.
fn capture_behind_a_gate() -> String {
    let wrapper = recipe(MANUAL, "Pass a gate").split_inclusive("\nEND\n").next().unwrap();
    wrapper.to_owned() + recipe(MANUAL, "Capture the flag behind a gate")
}

#[test]
fn play_passes_a_gate_over_tls() {
    if has_all(&["socat", "openssl"]) {
        let captured = capture_behind_a_gate().replace("TCP:", "OPENSSL:").replace(",nofork", "");
        let folder = certified();
        fs::write(folder.path().join("server.sh"), behind_a_gate(&format!("exec frog-game {WINS}"))).unwrap();
        let server = behind_tls(folder.path(), "exec sh server.sh");
        let script = trusting(folder.path()) + &captured;
        with_each_shell(|shell| {
            follow(shell, &script, &server).success().stdout(format!("got {FLAG}\n"));
        });
    }
}

#[test]
fn play_passes_a_gate_in_every_game() {
    if has_all(&["socat", "openssl"]) {
        let captured = capture_behind_a_gate();
        with_each_shell(|shell| {
            let folder = scratch();
            let server = scripted(folder.path(), &behind_a_gate(&loses_once()));
            wins(follow(shell, &captured, &server).stderr(contains("game 2 of")), &format!("got {FLAG}\n"));
            let (wrong, cause) = (captured.replace("sha256", "sha1"), r#""Solution?" and the end of the stream"#);
            follow(shell, &wrong, &server).code(2).stdout("").stderr(contains(cause));
        });
    }
}

/// The sed rules that make copies of the game which the client refuses.
const REWORDINGS: [&str; 5] = [
    r"2s/$/\nMove with w, a, s or d./",
    r"1,2!s/^\[/Your move:\n[/",
    r"1,2!s/\[/ribbit> [/",
    r"s/\[/You are at [/",
    r"1s/(.*) (.*)/The flag is at (\1, \2)/",
];

#[test]
fn a_game_that_adds_or_relabels_lines_is_refused_until_it_is_filtered() {
    if has_all(&["socat", "sed -u"]) {
        let filtered = recipe(MANUAL, "Filter a game that adds or relabels lines");
        // A relabelled start position passes for a banner, so that game ends in the timeout.
        let unfiltered = "ADDR=127.0.0.1:4000 scripts/play.sh --timeout 2";
        for rule in REWORDINGS {
            let folder = scratch();
            let server = scripted(folder.path(), &format!("frog-game {WINS} | sed -u -E '{rule}'"));
            follow("sh", unfiltered, &server).code(1).stderr(contains("frog-maze: expected"));
            wins(follow("sh", filtered, &server), &format!("got {FLAG}\n"));
        }
    }
}

#[test]
fn the_filter_plays_every_rewording_at_once_in_colour_on_an_open_stream() {
    if has_all(&["socat", "sed -u"]) {
        let filtered = recipe(MANUAL, "Filter a game that adds or relabels lines");
        let rules = REWORDINGS.join("\n") + "\ns/.*/\x1b[32m&\x1b[0m\r/";
        let (won, lost) = (scratch(), scratch());
        let good = scripted(won.path(), &format!("frog-game {WINS} | sed -u -E '{rules}'; cat >/dev/null"));
        let bad = scripted(lost.path(), &format!("frog-game {LOSES} | sed -u -E '{rules}'"));
        with_each_shell(|shell| {
            wins(follow(shell, filtered, &good), &format!("got {FLAG}\n"));
            follow(shell, filtered, &bad).code(2).stdout("").stderr(contains("lost ten games"));
        });
    }
}

#[test]
fn a_recorded_game_replays_and_so_does_the_last_of_a_retry_loop() {
    if has_all(&["socat", "cmp"]) {
        let (once, server) = (recipe(MANUAL, "Record and replay"), Server::socat(",nodelay", WINS));
        let (rm, socat, replay) = once.lines().collect_tuple().unwrap();
        let retry = format!("set -eu\n{}{replay}", retrying(&format!("{rm}\n{socat}\n")));
        with_each_shell(|shell| {
            wins(follow(shell, once, &server).stderr(contains(FLAG).count(2)), "");
            let folder = scratch();
            let run = follow(shell, &retry, &scripted(folder.path(), &loses_once()));
            wins(run.stderr(contains(FLAG).count(2)), "status 0 in game 2\n");
        });
    }
}

/// pwntools gets a home of its own, keeps its log off stdout, and does not look for updates.
const PWNTOOLS_SETTINGS: &str = r"
import os, pathlib
os.environ.update(HOME=os.getcwd(), PWNLIB_SILENT='1')
pathlib.Path('.pwn.conf').write_text('[update]\ninterval=never\n')
";

/// Follows a pwntools recipe against servers that `serve` makes from scripts: a slow one, a banner, a gate and a loss.
fn hands_over(recipe: &str, serve: impl Fn(&str) -> Server) {
    let (recipe, won) = (&format!("{PWNTOOLS_SETTINGS}{recipe}"), format!("{FLAG}\n"));
    follow("python3", recipe, &serve(&format!("sleep 1; exec frog-game {WINS}"))).success().stdout(won.clone());
    follow("python3", recipe, &serve(&format!("echo Welcome; exec frog-game {WINS}"))).success().stdout(won.clone());
    let answers = recipe.replace("# Answer any gate here", "game.sendlineafter(b'Token?', b'abc') #");
    let gate = format!("printf Token?; read token; [ $token = abc ] && exec frog-game {WINS}");
    follow("python3", &answers, &serve(&gate)).success().stdout(won);
    follow("python3", recipe, &serve(&format!("exec frog-game {LOSES}")))
        .stdout("status 3\n")
        .stderr(contains("died at"));
}

#[test]
fn pwntools_hands_over_its_socket() {
    if has_all(&["socat", "pwntools"]) {
        let folder = scratch();
        hands_over(recipe(MANUAL, "Hand over from pwntools"), |script| scripted(folder.path(), script));
    }
}

#[test]
fn pwntools_hands_over_tls() {
    if has_all(&["socat", "openssl", "pwntools"]) {
        let folder = certified();
        let trust = format!("os.environ['SSL_CERT_FILE'] = {:?}\n", folder.path().join("cert.pem"));
        let recipe = trust + recipe(MANUAL, "Hand over from pwntools, with TLS");
        hands_over(&recipe, |script| behind_tls(folder.path(), script));
    }
}
