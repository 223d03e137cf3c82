#!/bin/sh
# Offers the frog-game on PATH, with the options in $GAME, on loopback port $1. Port 0 takes a free one.
set -eu
fail() { printf 'serve: %s\n' "$1" >&2; exit 1; }

command -v socat >/dev/null || fail 'socat is not installed'
# A game that nobody plays shows whether the options are good: its opening begins with a number.
trial=$(sh scripts/deal.sh </dev/null 2>&1) || true
case $trial in [0-9]*) ;; *) fail "GAME deals no game: $trial" ;; esac

# Only socat's log tells when it listens, and where. Its errors are passed on.
work=$(mktemp -d)
mkfifo "$work/log"
{
    rm -r "$work"
    announced=
    while read -r _date _time _process level message; do
        case "$level $message" in
        'N listening on '*)
            [ -n "$announced" ] || echo "frog-game is on ${message##* }; Ctrl-C stops it"
            announced=yes
            ;;
        [EF]*) printf 'serve: %s\n' "$message" ;;
        esac
    done
} <"$work/log" >&2 &
exec socat -d -d -lf "$work/log" "TCP-LISTEN:$1,bind=127.0.0.1,reuseaddr,nodelay,fork,backlog=128" \
    'EXEC:sh scripts/deal.sh,nofork'
