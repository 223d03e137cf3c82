//! What the programs have in common: help, usage errors, and the two judge programs' input and output.

mod common;

use assert_cmd::assert::Assert;
use common::{command, process, refused, refuses, run, scratch, stdout};
use predicates::str::contains;
use std::fs::{self, File};
use std::io::Write;
use std::process::Stdio;

const JUDGED: [(&str, &str); 2] =
    [("osu-mania", "|-|\n"), ("fifteen-puzzle", "1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 0\n")];

#[test]
fn the_practice_game_has_help_and_usage_errors() {
    for help in ["-h", "--help"] {
        run(&format!("frog-game {help}"), "")
            .success()
            .stdout(contains("Usage:"))
            .stdout(contains("Exit status"))
            .stderr("");
    }
    for wrong in ["--wrong", "input.txt"] {
        run(&format!("frog-game {wrong}"), "").code(2).stdout("").stderr(contains(wrong));
    }
}

#[test]
fn a_long_file_with_lone_crs_is_not_called_a_long_line() {
    for (program, line) in JUDGED {
        refuses(program, format!("A title\r{}", line.repeat(5000).replace('\n', "\r")), "lone CR");
    }
}

#[test]
fn lines_may_be_4096_bytes_and_no_more() {
    // In a file, unlike a pipe, reads end at known places: the first fills stdin's buffer, and the next the program's.
    const ENDS_OF_READS: [usize; 2] = [8 << 10, (8 + 120) << 10];
    let folder = scratch();
    for (program, line) in JUDGED {
        let from_a_file = |text: String| {
            fs::write(folder.path().join("input"), text).unwrap();
            command("sh").current_dir(&folder).args(["-c", "exec $0 <input", program]).assert()
        };
        let answer = stdout(&run(program, line.repeat(2)));
        from_a_file(format!("{line}{:4096}", line.trim_end())).success().stdout(answer.clone());
        // The blank lines move the long one across the end of a read.
        let across = ENDS_OF_READS.into_iter().flat_map(|end| [0, 1, 2048, 4095, 4096, 4097].map(|len| end - len));
        for blanks in [0, 1, 2].into_iter().chain(across) {
            let padded = |len: usize| format!("{}{:len$}\n{line}", "\n".repeat(blanks), line.trim_end());
            from_a_file(padded(4096)).success().stdout(answer.clone());
            let fault = format!("line {}: the line is longer than 4096 bytes", blanks + 1);
            refused(from_a_file(padded(4097)), &fault);
        }
    }
}

#[test]
fn a_utf16_line_longer_than_the_buffer_is_refused() {
    for (program, _) in JUDGED {
        let text = format!("\u{feff}{}", "譜".repeat(200_000));
        refuses(program, text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>(), "longer than 4096 bytes");
    }
}

#[test]
fn an_endless_line_and_endless_utf16_are_refused() {
    for (program, _) in JUDGED {
        for (mark, mebibytes, cause) in
            [(&b""[..], 4, "longer than 4096 bytes"), (b"\xff\xfe", 260, "over 256 MiB of UTF-16")]
        {
            let mut child = process(program).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
            let (mut stdin, spaces) = (child.stdin.take().unwrap(), vec![b' '; 1 << 20]);
            stdin.write_all(mark).unwrap();
            assert!((0..mebibytes).any(|_| stdin.write_all(&spaces).is_err()), "{program} read it all");
            Assert::new(child.wait_with_output().unwrap()).code(1).stderr(contains(cause));
        }
    }
}

#[test]
fn a_failed_read_is_named() {
    for (program, _) in JUDGED {
        let output = process(program).stdin(File::open(".").unwrap()).output().unwrap();
        Assert::new(output).code(1).stdout("").stderr(contains("cannot read the input: Is a directory"));
    }
}

#[test]
fn a_closed_stdout_is_quiet_and_a_full_one_is_an_error() {
    for (program, line) in JUDGED {
        let full = File::options().write(true).open("/dev/full").ok().map(|full| (full.into(), 1));
        for (sink, status) in [(Stdio::piped(), 0)].into_iter().chain(full) {
            let mut command = process(program);
            let mut child = command.stdin(Stdio::piped()).stdout(sink).stderr(Stdio::piped()).spawn().unwrap();
            drop(child.stdout.take());
            child.stdin.take().unwrap().write_all(line.repeat(128).as_bytes()).unwrap();
            let output = child.wait_with_output().unwrap();
            let said = String::from_utf8_lossy(&output.stderr);
            assert_eq!((output.status.code(), said.contains("cannot write")), (Some(status), status == 1), "{said}");
        }
    }
}
