#!/bin/sh
# One game of `make serve`. xargs splits the options in $GAME at spaces and honours quotes, but expands nothing.
exec 3<&0
printf 'frog-game %s\n' "${GAME:-}" | xargs sh -c 'exec "$@" <&3' sh
