//! Every `PROGRAM/**/NAME.in`, run with the words of `NAME.args`, must give exactly `NAME.out`, `NAME.err` and
//! `NAME.status`. Only `.in` and `.out` must exist. online-judge-tools refuses other files at a program's top
//! level, so stderr is held only in subfolders.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

/// The expected files to write, from what the programs say, before they are compared.
enum Write {
    Nothing,
    /// Those that one input lacks.
    Missing(PathBuf),
    All,
}

impl Write {
    fn covers(&self, input: &Path, file: &Path) -> bool {
        match self {
            Self::Nothing => false,
            Self::Missing(new) => !file.exists() && input.canonicalize().ok() == new.canonicalize().ok(),
            Self::All => true,
        }
    }
}

/// Where two texts part, with a little of each around that place.
fn difference(expected: &[u8], got: &[u8]) -> String {
    let at = expected.iter().zip(got).take_while(|(a, b)| a == b).count();
    let line = 1 + got[..at].iter().filter(|&&byte| byte == b'\n').count();
    let around = |text: &[u8]| text[at.saturating_sub(20)..text.len().min(at + 40)].escape_ascii().to_string();
    format!("line {line}, byte {}\n  expected \"{}\"\n  got      \"{}\"", at + 1, around(expected), around(got))
}

fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { list(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

/// What is wrong with one case.
fn run_case(program: &Path, input: &Path, top_level: bool, write: &Write) -> Vec<String> {
    let args = fs::read_to_string(input.with_extension("args")).unwrap_or_default();
    let mut command = common::command(program.to_str().unwrap());
    let output = command.args(args.split_whitespace()).pipe_stdin(input).unwrap().output().unwrap();
    let status = format!("{}\n", output.status.code().unwrap_or(-1)).into_bytes();
    let mut faults = Vec::new();
    let fails_at_top_level = top_level && !output.status.success();
    if fails_at_top_level {
        let said = String::from_utf8_lossy(&output.stderr);
        faults.push(format!("{} fails: {}", input.display(), said.lines().last().unwrap_or("(nothing on stderr)")));
        faults.push("  A case that is meant to fail belongs in a subfolder, such as failures/.".into());
    }
    for (extension, got, default) in
        [("out", output.stdout, None), ("err", output.stderr, Some(&b""[..])), ("status", status, Some(b"0\n"))]
    {
        let file = input.with_extension(extension);
        let rewrite = !fails_at_top_level && write.covers(input, &file);
        if top_level && extension == "err" {
            continue;
        } else if rewrite && default == Some(&got) {
            let _ = fs::remove_file(&file);
        } else if rewrite {
            fs::write(&file, &got).unwrap();
        }
        match fs::read(&file).ok().as_deref().or(default) {
            None => faults.push(format!("{} is missing", file.display())),
            Some(expected) if expected == got => {}
            Some(expected) => faults.push(format!("{} differs at {}", file.display(), difference(expected, &got))),
        }
    }
    if !faults.is_empty() && program.ends_with("frog-maze") {
        faults.push("  If the client's route has changed on purpose, run `make record-games`.".into());
    }
    faults
}

/// What is wrong with all the cases under `root`.
fn run_cases(root: &Path, write: &Write) -> Vec<String> {
    let folders: Vec<_> = list(root).into_iter().filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty(), "{} has no folder for any program", root.display());
    let mut faults = Vec::new();
    for folder in folders {
        let program = common::bin_dir().join(folder.file_name().unwrap());
        let files = files(folder.clone());
        assert!(!files.is_empty(), "{} has no cases", folder.display());
        for file in files {
            let top_level = file.parent() == Some(&folder);
            match file.extension().and_then(|extension| extension.to_str()) {
                Some("in") => faults.extend(run_case(&program, &file, top_level, write)),
                Some("err" | "status" | "args") if top_level => {
                    faults.push(format!("{} belongs in a subfolder", file.display()))
                }
                Some("out" | "err" | "status" | "args") if !file.with_extension("in").exists() => {
                    faults.push(format!("{} has no input", file.display()));
                }
                _ => {}
            }
        }
    }
    faults
}

#[test]
fn samples() {
    let write = match std::env::var_os("ADD_SAMPLE").map(PathBuf::from) {
        Some(new) => {
            let samples = Path::new("samples").canonicalize().unwrap();
            let is_input = new.extension() == Some("in".as_ref()) && new.canonicalize().unwrap().starts_with(samples);
            assert!(is_input, "{} is no NAME.in under samples/", new.display());
            Write::Missing(new)
        }
        None if std::env::var_os("REWRITE_SAMPLES").is_some() => Write::All,
        None => Write::Nothing,
    };
    let faults = run_cases(Path::new("samples"), &write);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the contests' data: make test-official OFFICIAL=DIR"]
fn official_cases() {
    let root = std::env::var_os("OFFICIAL").expect("usage: make test-official OFFICIAL=DIR");
    let faults = run_cases(Path::new(&root), &Write::Nothing);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_spoiled_or_missing_file_is_named() {
    let folder = common::scratch();
    let root = folder.path();
    let case = root.join("osu-mania/deep/case");
    fs::create_dir_all(case.parent().unwrap()).unwrap();
    fs::write(case.with_extension("in"), "|#|\n").unwrap();
    for extension in ["out", "err", "status"] {
        assert_eq!(run_cases(root, &Write::All), [""; 0]);
        let file = case.with_extension(extension);
        let only_it_is_named =
            || matches!(&run_cases(root, &Write::Nothing)[..], [fault] if fault.starts_with(file.to_str().unwrap()));
        fs::write(&file, fs::read_to_string(&file).unwrap() + "\n").unwrap();
        assert!(only_it_is_named(), "a spoiled .{extension}");
        fs::remove_file(&file).unwrap();
        assert!(only_it_is_named(), "a missing .{extension}");
    }
    fs::remove_file(case.with_extension("in")).unwrap();
    assert!(run_cases(root, &Write::Nothing)[0].ends_with("has no input"));
    fs::write(root.join("osu-mania/case.err"), "").unwrap();
    assert!(run_cases(root, &Write::Nothing).iter().any(|fault| fault.ends_with("case.err belongs in a subfolder")));
}

#[test]
fn adding_a_sample_writes_only_its_missing_files() {
    let root = common::scratch();
    let folder = root.path().join("osu-mania/deep");
    fs::create_dir_all(&folder).unwrap();
    let given =
        [("new.in", "|#|\n"), ("new.err", "mine"), ("old.in", "|-|\n"), ("old.out", "2\n"), ("other.in", "|#|")];
    given.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    run_cases(root.path(), &Write::Missing(folder.join("../deep/new.in")));
    assert_eq!(list(&folder).len(), given.len() + 2);
    for (name, text) in given.into_iter().chain([("new.out", ""), ("new.status", "1\n")]) {
        assert_eq!(fs::read_to_string(folder.join(name)).unwrap(), text, "{name}");
    }
}

#[test]
fn a_failure_at_the_top_level_shows_its_cause_and_writes_nothing() {
    let root = common::scratch();
    let folder = root.path().join("osu-mania");
    let (input, answer) = (folder.join("typo.in"), folder.join("typo.out"));
    fs::create_dir(&folder).unwrap();
    fs::write(&input, "3\n|-|\n").unwrap();
    let add = Write::Missing(input.clone());
    for write in [&add, &Write::All, &Write::Nothing] {
        let faults = run_cases(root.path(), write);
        assert!(
            faults[0].contains("typo.in fails: ") && faults[0].ends_with("the row count is 3, but the chart has 1")
        );
        assert!(faults[1].contains("meant to fail belongs in a subfolder"), "{faults:?}");
        assert_eq!(list(&folder).len(), 1);
    }
    fs::write(&input, "1\n|-|\n").unwrap();
    assert_eq!(run_cases(root.path(), &add), [""; 0]);

    fs::write(&input, "|#|\n").unwrap();
    assert!(run_cases(root.path(), &Write::All)[0].contains("no head"));
    assert_eq!(fs::read_to_string(answer).unwrap(), "1\n");
}

#[test]
fn a_changed_route_is_shown_where_it_parts() {
    let root = common::scratch();
    let case = root.path().join("frog-maze/win");
    fs::create_dir_all(case.parent().unwrap()).unwrap();
    fs::copy("samples/frog-maze/wins/win.in", case.with_extension("in")).unwrap();
    let mut moves = fs::read("samples/frog-maze/wins/win.out").unwrap().repeat(100);
    moves[40] = b'?';
    fs::write(case.with_extension("out"), moves).unwrap();
    let report = run_cases(root.path(), &Write::Nothing).join("\n");
    assert!(report.contains("differs at line 21, byte 41\n") && report.contains("make record-games"), "{report}");
    assert!(report.contains("\\n?\\n") && report.lines().skip(1).all(|line| line.len() < 120), "{report}");

    // A game that ends in a failure is compared too. Of the client's stderr, only the last line is shown.
    fs::copy("samples/frog-maze/failures/death.in", case.with_extension("in")).unwrap();
    fs::write(case.with_extension("args"), "--trace").unwrap();
    let report = run_cases(root.path(), &Write::Nothing).join("\n");
    assert!(report.contains("died at") && !report.contains("round trip 1:"), "{report}");
    assert!(report.contains("win.out differs at") && report.contains("make record-games"), "{report}");
}
