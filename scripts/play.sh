#!/bin/sh
# Plays the server at $ADDR, or the local command $GAME_CMD, with the frog-maze on PATH. Arguments go to frog-maze.
# The status is the client's, and only a lost game, status 3, earns another try. A win puts the flag on stdout.
quit() { printf '%s\n' "$2" >&2; exit "$1"; }

if [ -n "${GAME_CMD:-}" ]; then
    game='EXEC:sh /dev/fd/7'
elif [ -n "${ADDR:-}" ]; then
    game="TCP:$ADDR,nodelay,connect-timeout=60"
else
    quit 2 "usage: make play ADDR=HOST:PORT | GAME_CMD='COMMAND' [CLIENT_ARGS='OPTIONS']"
fi
for tool in socat frog-maze; do
    command -v "$tool" >/dev/null || quit 1 "play: $tool is not installed"
done

# With no game to play, good options end in status 1. Anything else is the help, or what is wrong with them.
client="frog-maze${1:+ $*}"
trial=$($client </dev/null 2>&1)
[ $? -eq 1 ] || quit 2 "$trial"

work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT

# A local command runs from a script, out of reach of socat's quoting, and keeps the real stderr.
# The script itself succeeds, since socat leaves without a word if its child fails at once.
exec 9>&2
play() {
    socat "$game" "EXEC:$client,nofork" 7<<'END'
exec 2>&9
sh -c "$GAME_CMD" || echo "play: the game command ended with status $?" >&2
END
    echo $? >"$work/status"
}

for try in 1 2 3 4 5 6 7 8 9 10; do
    echo "play: game $try of at most 10 has begun" >&2
    # A person at a terminal sees the flag on stderr already, and keeps the progress line.
    if [ -t 1 ] && [ -t 2 ]; then play; else play 2>&1 | tee "$work/said" >&2; fi
    read -r status <"$work/status"
    if [ "$status" -eq 0 ] && [ -f "$work/said" ]; then
        tail -n 1 "$work/said" || quit 1 'play: cannot write the flag'
    fi
    [ "$status" -eq 3 ] || exit "$status"
done
quit 3 'play: lost ten games in a row'
