#!/bin/sh
# Builds each judge program as judges do, alone and with bare rustc, and runs its samples.
set -eu
fail() { echo "judge-check: $1" >&2; exit 1; }

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

check() {
    for program in osu-mania fifteen-puzzle; do
        cp "src/bin/$program.rs" "$work/main.rs"
        [ "$(wc -c <"$work/main.rs")" -lt 64000 ] || fail "$program.rs is 64 KB or more"
        ! LC_ALL=C grep -n '[^ -~]' "$work/main.rs" || fail "$program.rs is not plain ASCII"
        "$@" -O -D warnings "$work/main.rs" -o "$work/main"
        for input in "samples/$program"/*.in "samples/$program"/notes/*.in; do
            "$work/main" <"$input" >"$work/answer" 2>"$work/notes" || fail "$input: $(cat "$work/notes")"
            cmp -s "$work/answer" "${input%.in}.out" || fail "$input: wrong answer with $*"
        done
    done
    echo "ok: $* ($("$1" --version))"
}

# With no --edition, rustc takes 2015.
check rustc
check rustc --edition 2021
check rustc --edition 2024

old=${OLD_RUSTC:-/usr/bin/rustc}
if "$old" --version 2>/dev/null | grep -q '^rustc 1\.63\.'; then
    check "$old"
    check "$old" --edition 2021
elif [ -n "${CI:-}" ]; then
    fail "$old is not rustc 1.63; set OLD_RUSTC"
else
    echo "SKIPPED: $old is not rustc 1.63; set OLD_RUSTC"
fi
