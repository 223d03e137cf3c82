#!/bin/sh
# Builds the four binaries and prints their folder. Cargo's settings can move it, so it is read from cargo's report.
set -eu
report=$(cargo build --release --locked --message-format json-render-diagnostics)

# The first sed takes the folder from a JSON string. The second undoes its escapes, and keeps one of several targets.
folder=$(printf '%s\n' "$report" |
    LC_ALL=C sed -En 's/.*"executable":"(.*)frog-game(\.exe)?".*/\1/p' |
    LC_ALL=C sed -E 's/\\(.)/\1/g; q')
printf '%s\n' "${folder:?cargo reported no frog-game}"
