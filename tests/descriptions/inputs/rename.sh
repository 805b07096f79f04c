#!/usr/bin/env bash
# rename.sh DIALECT FOLDER: copies a shipped dialect to FOLDER, with another name for it, each op and each register class.
set -euo pipefail
dialect=$1 folder=$2
rm -rf "$folder"
cp -r "dialects/$dialect" "$folder"

ops() { rappel gen irdl "$1" | sed -n 's/.*irdl.operation @"\?\([a-z0-9_]*\).*/\1/p'; }
portable=$(ops core; grep -rhoP '^\s*fragment \K\w+' dialects/core)
OPS=$(ops "$dialect" | grep -vxF "$portable" | paste -sd'|')
CLASSES=$(grep -rhoP '^\s*registers \K\w+' "$folder" | paste -sd'|')
export OPS CLASSES DIALECT=$dialect

# Strings hold assembly, so they stay as they are.
find "$folder" -name '*.tdl' -print0 | xargs -0 perl -0pi -e '
  s~ ("(?:[^"{\\]|\\.|\{\{|\{(?:[^"\}]|"[^"]*")*\})*" | //[^\n]*)
   | \b(def\ |let\ inverse\ =\ )([\w{}]+)
   | \b(dialect\ )$ENV{DIALECT}\b
   | \b$ENV{DIALECT}\.([\w{}]+)
   | \b($ENV{OPS})\b(?![{}])
   | \b($ENV{CLASSES})\b
   ~ $1 // (defined $2 ? "$2other_$3" : $4 ? "$4other" : $5 ? "other.other_$5" : $6 ? "other_$6" : "Other$7") ~gex
'
