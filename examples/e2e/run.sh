#!/usr/bin/env bash
# Train on the E2E restaurant data with its pairs thrown away, then score the test set.
set -euo pipefail

if [ $# -ne 3 ]; then
    echo "usage: $0 quick|best|paper OUT FOLDER   (FOLDER holds trainset.csv and testset_w_refs.csv)" >&2
    exit 2
fi
recipe=$1 out=$2 folder=$3
here=$(cd "$(dirname "$0")" && pwd)
# The checkout's own environment, if `make` has set one up, comes first.
PATH=$here/../../.venv/bin:$PATH

python "$here/unpair.py" "$folder" "$out/unpaired"
egd train --kb "$out/unpaired/kb.jsonl" --text "$out/unpaired/texts.txt" --recipe "$recipe" --out "$out/model.pt"
egd describe "$out/model.pt" "$out/unpaired/test.jsonl" --to text > "$out/descriptions.txt"
egd score --hyp "$out/descriptions.txt" --refs "$out/unpaired/refs.txt" --json | tee "$out/scores.json"
python "$here/count_slots.py" "$out/unpaired" "$out/descriptions.txt" | tee "$out/slots.json"
