#!/bin/sh
# Records what frog-game says to frog-maze, as the inputs of the maze's samples.
set -eu
cd "$(dirname "$0")/../samples/frog-maze"

moves=$(mktemp)
trap 'rm -f "$moves"' EXIT

# record CASE STATUS OPTIONS...: plays one game to learn the moves, and again to keep the replies.
# The client's status on those replies must be STATUS.
record() {
    name=$1 expected=$2 status=0
    shift 2
    frog-game "$@" -- sh -c 'frog-maze | tee "$0"' "$moves" >/dev/null 2>&1 || true
    frog-game "$@" <"$moves" >"$name.in" 2>/dev/null || true
    frog-maze <"$name.in" >/dev/null 2>&1 || status=$?
    [ "$status" -eq "$expected" ] || { echo "record-games: $name gave status $status, not $expected" >&2; exit 1; }
}

record wins/win 0 --seed 4 --size 12 --flag 'buckeye{recorded}'
record wins/win-on-a-scattered-board 0 --seed 2 --size 12 --scatter 1/9
record options/trace 0 --seed 4 --size 6
record failures/death 3 --seed 11 --size 12
record failures/walled-off-flag 3 --seed 50 --size 8 --scatter 0.3
head -n 40 wins/win.in >failures/game-breaks-off.in
