#!/usr/bin/env bash
# Cross-validates every planner system on BAGEL and prints the table of docs/planner.md.
# BAGEL_FOLDER holds ACL10-inform-training.txt and folds.tsv. Systems already scored in OUT are not run again.
set -euo pipefail
if [ $# -ne 2 ]; then
    echo "usage: $0 BAGEL_FOLDER OUT" >&2
    exit 2
fi
data=$1 out=$2 python=${PYTHON:-python}
mkdir -p "$out"

for system in default neighbour perceptron subtrees promise; do
    if [ ! -s "$out/$system.json" ]; then
        "$python" -m fairseq_egd planner crossval "$data/ACL10-inform-training.txt" --folds "$data/folds.tsv" \
            --system "$system" --outputs "$out/$system.jsonl" --json >"$out/$system.partial"
        mv "$out/$system.partial" "$out/$system.json"
    fi
done
"$python" "$(dirname "$0")/table.py" "$data" "$out" | tee "$out/table.md"
