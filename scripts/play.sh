#!/bin/sh
# Plays the game at $ADDR with frog-maze. Only a lost game, status 3, earns a new connection.
[ -n "${ADDR:-}" ] || { echo 'usage: make play ADDR=HOST:PORT' >&2; exit 2; }
command -v socat >/dev/null || { echo 'play: socat is not installed' >&2; exit 1; }

for _ in 1 2 3 4 5 6 7 8 9 10; do
    # With nofork, socat's status is the client's.
    socat "TCP:$ADDR,nodelay,connect-timeout=60" EXEC:frog-maze,nofork
    status=$?
    [ "$status" -eq 3 ] || exit "$status"
done
echo 'play: lost ten games in a row' >&2
exit 3
