#!/bin/sh
# Plays the server at $ADDR, or the local command $GAME_CMD, with the frog-maze on PATH. Arguments go to frog-maze.
# The status is the client's, and only a lost game, status 3, earns another try. A win puts the flag on stdout.
# Variables have a prefix, lest they replace one that the user exported for $GAME_CMD.
quit() { printf '%s\n' "$2" >&2; exit "$1"; }

if [ -n "${GAME_CMD:-}" ]; then
    [ -z "${ADDR:-}" ] || echo 'play: GAME_CMD takes the place of ADDR' >&2
    play_game='EXEC:sh /dev/fd/7'
elif [ -n "${ADDR:-}" ]; then
    play_game="TCP:$ADDR,nodelay,connect-timeout=60"
else
    quit 2 "usage: make play ADDR=HOST:PORT | GAME_CMD='COMMAND' [CLIENT_ARGS='OPTIONS']"
fi
for play_tool in socat frog-maze; do
    command -v "$play_tool" >/dev/null || quit 1 "play: $play_tool is not installed"
done
case $* in *--output*) quit 2 'play: --output cannot be given here; take the flag from stdout' ;; esac

# With no game to play, good options end in status 1. Anything else is the help, or what is wrong with them.
play_client="frog-maze --output /dev/fd/9${1:+ $*}"
play_trial=$($play_client </dev/null 2>&1)
[ $? -eq 1 ] || quit 2 "$play_trial"

# A local command runs from a script, out of reach of socat's quoting. It must not hold the flag's descriptor open.
# The script itself succeeds, since socat leaves without a word if its child fails at once.
play() {
    socat "$play_game" "EXEC:$play_client,nofork" 9>&1 >&2 7<<'END'
exec 9>&-
sh -c "$GAME_CMD" || echo "play: the game command ended with status $?" >&2
END
}

trap 'exit 130' INT
for play_try in 1 2 3 4 5 6 7 8 9 10; do
    echo "play: game $play_try of at most 10 has begun" >&2
    play_flag=$(play) && break
    play_status=$?
    [ "$play_status" -eq 3 ] || exit "$play_status"
done
[ -n "$play_flag" ] || quit 3 'play: lost ten games in a row'
# A person at a terminal has seen the flag on stderr. A reader that has gone is an error, not a signal.
trap '' PIPE
{ [ -t 1 ] && [ -t 2 ]; } || printf '%s\n' "$play_flag" || quit 1 'play: cannot write the flag'
