//! Every `PROGRAM/**/NAME.in`, run with the words of `NAME.args`, must give exactly `NAME.out`, `NAME.err` and
//! `NAME.status`. Only `.in` and `.out` must exist. With `REWRITE_SAMPLES` set, the expected files are written first.
//! online-judge-tools refuses other files at a program's top level, so stderr is held only in subfolders.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn files(path: PathBuf) -> Vec<PathBuf> {
    if path.is_dir() { list(&path).into_iter().flat_map(files).collect() } else { vec![path] }
}

/// What is wrong with one case.
fn run_case(program: &Path, input: &Path, top_level: bool, rewrite: bool) -> Vec<String> {
    let args = fs::read_to_string(input.with_extension("args")).unwrap_or_default();
    let mut command = common::command(program.to_str().unwrap());
    let output = command.args(args.split_whitespace()).pipe_stdin(input).unwrap().output().unwrap();
    let status = format!("{}\n", output.status.code().unwrap_or(-1)).into_bytes();
    let mut faults = Vec::new();
    for (extension, got, default) in
        [("out", output.stdout, None), ("err", output.stderr, Some(&b""[..])), ("status", status, Some(b"0\n"))]
    {
        let file = input.with_extension(extension);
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
            Some(expected) => faults.push(format!(
                "{} differs\n  expected \"{}\"\n  got      \"{}\"",
                file.display(),
                expected.escape_ascii(),
                got.escape_ascii()
            )),
        }
    }
    faults
}

/// What is wrong with all the cases under `root`.
fn run_cases(root: &Path, rewrite: bool) -> Vec<String> {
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
                Some("in") => faults.extend(run_case(&program, &file, top_level, rewrite)),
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
    let faults = run_cases(Path::new("samples"), std::env::var_os("REWRITE_SAMPLES").is_some());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs the contests' data: make test-official OFFICIAL=DIR"]
fn official_cases() {
    let root = std::env::var_os("OFFICIAL").expect("usage: make test-official OFFICIAL=DIR");
    let faults = run_cases(Path::new(&root), false);
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_spoiled_or_missing_file_is_named() {
    let root = common::scratch("golden");
    let case = root.join("osu-mania/deep/case");
    fs::create_dir_all(case.parent().unwrap()).unwrap();
    fs::write(case.with_extension("in"), "|#|\n").unwrap();
    for extension in ["out", "err", "status"] {
        assert_eq!(run_cases(&root, true), [""; 0]);
        let file = case.with_extension(extension);
        let only_it_is_named =
            || matches!(&run_cases(&root, false)[..], [fault] if fault.starts_with(file.to_str().unwrap()));
        fs::write(&file, fs::read_to_string(&file).unwrap() + "\n").unwrap();
        assert!(only_it_is_named(), "a spoiled .{extension}");
        fs::remove_file(&file).unwrap();
        assert!(only_it_is_named(), "a missing .{extension}");
    }
    fs::remove_file(case.with_extension("in")).unwrap();
    assert!(run_cases(&root, false)[0].ends_with("has no input"));
    fs::write(root.join("osu-mania/case.err"), "").unwrap();
    assert!(run_cases(&root, false).iter().any(|fault| fault.ends_with("case.err belongs in a subfolder")));
}
