#!/usr/bin/env bash
# Train on WebNLG with the pairs thrown away, and score on its test set.
# Leaves OUT/model.pt, OUT/scores.json and OUT/outputs.jsonl.gz. Further flags go to `egd train`.
set -euo pipefail
if [ $# -lt 2 ]; then
  echo "usage: $0 quick|best|paper OUT [ZIP_OR_FOLDER [FLAG...]]" >&2
  exit 2
fi
source "$(dirname "$0")/common.sh"
recipe=$1 out=$2
data=$(webnlg "$out" "${3:-}")

egd train --webnlg "$data" --recipe "$recipe" --work "$out/work" --out "$out/model.pt" "${@:4}"

flags=()
case $recipe in
  quick) flags=(--no-java) ;;  # `egd evaluate OUT/outputs.jsonl.gz` adds the metrics that need Java
  paper) flags=(--fast) ;;     # the paper neither checks nor reranks
esac
egd evaluate "$out/model.pt" "$data" --json --outputs "$out/outputs.jsonl.gz" "${flags[@]}" >"$out/scores.partial"
mv "$out/scores.partial" "$out/scores.json"
cat "$out/scores.json"
