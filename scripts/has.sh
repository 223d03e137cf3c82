#!/bin/sh
# Succeeds if the tests can use the outside tool $1.
case $1 in
'sed -u') sed -u p </dev/null ;;
python3) python3 -c '' ;;
readline) python3 -c 'import readline' ;;
pwntools) python3 -c 'from importlib.metadata import version; version("pwntools")' ;;
*) command -v "$1" ;;
esac >/dev/null 2>&1
