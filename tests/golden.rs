//! Every `PROGRAM/NAME.in` must give `PROGRAM/NAME.out`.

mod common;

use std::fs;
use std::path::{Path, PathBuf};

fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    entries.map(|entry| entry.unwrap().path()).collect()
}

fn run_cases(root: &Path) {
    let programs: Vec<_> = list(root).into_iter().filter(|path| path.is_dir()).collect();
    assert!(!programs.is_empty(), "{} has no folder for any program", root.display());
    for folder in programs {
        let inputs: Vec<_> = list(&folder).into_iter().filter(|path| path.extension() == Some("in".as_ref())).collect();
        assert!(!inputs.is_empty(), "{} has no cases", folder.display());
        for input in inputs {
            let program = common::bin_dir().join(folder.file_name().unwrap());
            let run = common::command(program.to_str().unwrap()).pipe_stdin(&input).unwrap().assert();
            let run = run.append_context("case", input.display().to_string()).success();
            let answer = fs::read_to_string(input.with_extension("out")).unwrap();
            assert_eq!(common::stdout(&run).trim_end(), answer.trim_end(), "{}", input.display());
        }
    }
}

#[test]
fn samples() {
    run_cases(Path::new("samples"));
}

#[test]
#[ignore = "needs the contests' data: make test-official OFFICIAL=DIR"]
fn official_cases() {
    run_cases(Path::new(&std::env::var_os("OFFICIAL").expect("usage: make test-official OFFICIAL=DIR")));
}
