#!/usr/bin/env bash
# Takes the arguments of `rappel run`. Prints what the first of $TARGETS gives, and fails if another differs.
set -euo pipefail
read -r first others <<<"${TARGETS:-neon vulkan opencl gfx942 gfx1100}"
expected=$(rappel run "$@" --target "$first")
for target in $others; do
  rappel run "$@" --target "$target" | diff - <(echo "$expected") >&2 || { echo "on $target" >&2; exit 1; }
done
echo "$expected"
