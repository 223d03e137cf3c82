#!/bin/sh
# Runs every test file, and ends by naming the outside tools that tests went without. They write those to $SKIP_LOG.
SKIP_LOG=$(mktemp) || exit 1
export SKIP_LOG
trap 'rm -f "$SKIP_LOG"' EXIT
trap 'exit 130' INT

cargo test --locked --no-fail-fast
status=$?
missing=$(LC_ALL=C sort -u "$SKIP_LOG" | while read -r tool; do printf ', %s' "$tool"; done)
[ -z "$missing" ] || echo "SKIPPED the tests that need:${missing#,}"
exit "$status"
