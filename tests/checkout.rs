//! What git makes of the project's files on a user's machine.

mod common;

use common::{command, has_all, scratch};
use std::fs;

#[test]
fn git_for_windows_checks_out_scripts_with_lf_and_samples_byte_for_byte() {
    if has_all(&["git", "diff"]) {
        let (repository, clone) = (scratch(), scratch());
        let git = |args: &[&str]| {
            let mut git = command("git");
            git.env("GIT_DIR", repository.path()).env("GIT_WORK_TREE", ".");
            git.args(["-c", "core.autocrlf=true"]).args(args).assert().success()
        };
        git(&["init"]);
        git(&["add", "--force", ".gitattributes", "Makefile", "scripts", "samples"]);
        git(&["checkout-index", "--all", &format!("--prefix={}/", clone.path().display())]);

        let scripts = fs::read_dir("scripts").unwrap().map(|entry| entry.unwrap().path());
        for script in scripts.filter(|path| path.extension() == Some("sh".as_ref())).chain(["Makefile".into()]) {
            let text = fs::read_to_string(clone.path().join(&script)).unwrap();
            assert!(!text.contains('\r'), "{} is checked out with CRLF", script.display());
        }
        command("diff").args(["-r", "samples"]).arg(clone.path().join("samples")).assert().success();
    }
}
