#!/bin/sh
# Plays the server at $ADDR, or the local command $GAME_CMD, with the frog-maze on PATH. Arguments go to frog-maze.
# The status is the client's, and only a lost game, status 3, earns another try. A win puts the flag on stdout.
if [ -n "${GAME_CMD:-}" ]; then
    game='EXEC:sh /dev/fd/7'
elif [ -n "${ADDR:-}" ]; then
    game="TCP:$ADDR,nodelay,connect-timeout=60"
else
    echo "usage: make play ADDR=HOST:PORT | GAME_CMD='COMMAND' [CLIENT_ARGS='OPTIONS']" >&2
    exit 2
fi
command -v socat >/dev/null || { echo 'play: socat is not installed' >&2; exit 1; }
client="frog-maze${1:+ $*}"
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT

# A local command goes in as a script, out of reach of socat's quoting, and keeps the real stderr.
exec 9>&2
play() {
    socat "$game" "EXEC:$client,nofork" 7<<END
exec 2>&9
${GAME_CMD:-}
END
    echo $? >"$work/status"
}

for _ in 1 2 3 4 5 6 7 8 9 10; do
    # A person at a terminal sees the flag on stderr already, and keeps the progress line.
    if [ -t 1 ] && [ -t 2 ]; then play; else play 2>&1 | tee "$work/said" >&2; fi
    read -r status <"$work/status"
    if [ "$status" -eq 0 ] && [ -f "$work/said" ]; then tail -n 1 "$work/said"; fi
    [ "$status" -eq 3 ] || exit "$status"
done
echo 'play: lost ten games in a row' >&2
exit 3
