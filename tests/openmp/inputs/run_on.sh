#!/usr/bin/env bash
# Takes some targets, and then the arguments of `rappel run`. Prints what the first target gives, and fails if
# another differs.
set -euo pipefail
read -r first others <<<"$1"
shift
expected=$(rappel run "$@" --target "$first")
for target in $others; do
  rappel run "$@" --target "$target" | diff - <(echo "$expected") >&2 || { echo "on $target" >&2; exit 1; }
done
echo "$expected"
