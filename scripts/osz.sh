#!/bin/sh
# Packs the chart $1, and the audio $2 if there is one, into the archive $3: by default, beside the chart.
set -eu
fail() { printf 'osz: %s\n' "$1" >&2; exit 1; }

map=$1 audio=$2
[ -n "$map" ] || { echo 'usage: make osz MAP=FILE [AUDIO=FILE] [OUT=FILE]' >&2; exit 2; }
[ -f "$map" ] || fail "no such chart: $map"
[ -z "$audio" ] || [ -f "$audio" ] || fail "no such audio file: $audio"
case $audio in *.osu) fail "the audio file is a beatmap: $audio" ;; esac
command -v zip >/dev/null || fail 'zip is not installed'

# A chart's extension is letters alone, so `Vol. 1` and `Vol.2` keep their whole names. So does `chart.osz`.
title=$(basename -- "$map" | LC_ALL=C sed '/\.[Oo][Ss][Zz]$/!s/\(.\)\.[A-Za-z][A-Za-z]*$/\1/')
out=${3:-$(dirname -- "$map")/$title.osz}
case $out in *.osz) ;; *) fail "the archive's name must end in .osz: $out" ;; esac
if [ "$out" -ef "$map" ] || [ "$out" -ef "$audio" ]; then
    fail "the archive would replace an input: $out"
fi

# Zip readers disagree about names that are not ASCII, so the names inside are fixed.
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir "$work/files"
osu-mania --osu <"$map" >"$work/beatmap"
# `virtual` is the usual name for no song. Players other than osu! need it, and the Unicode names.
song=virtual
if [ -n "$audio" ]; then
    song=audio$(basename -- "$audio" | LC_ALL=C sed -n 's/.*\(\.[A-Za-z0-9][A-Za-z0-9]*\)$/\1/p')
    cp -- "$audio" "$work/files/$song"
fi
TITLE=$title SONG=$song awk '
    /^Title:/ { $0 = "Title:" ENVIRON["TITLE"] }
    { print }
    sub(/^Title:/, "TitleUnicode:") || sub(/^Artist:/, "ArtistUnicode:") { print }
    $0 == "[General]" { print "AudioFilename: " ENVIRON["SONG"] }
' "$work/beatmap" >"$work/files/chart.osu"
# zip would add the words of these two variables to its arguments.
unset ZIP ZIPOPT
(cd "$work/files" && zip -qr ../archive.zip .)
cat "$work/archive.zip" >"$out"
printf '%s\n' "$out"
