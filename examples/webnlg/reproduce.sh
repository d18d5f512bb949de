#!/usr/bin/env bash
# Train every system of the paper, and write its tables, figures and report into OUT/tables.
# Finished systems are skipped and interrupted ones resume. These may be set:
#   ROWS="dl egd"  only these systems      JOBS=4    systems trained at once
#   SEEDS="1 2 3"  of the dual loop        SPLIT=dev score on dev instead of test
#   FLAGS="..."    added to every dual run TABLES=no stop before scoring
set -euo pipefail
if [ $# -lt 2 ]; then
  echo "usage: $0 small|medium|tiny|smoke OUT [ZIP_OR_FOLDER]" >&2
  exit 2
fi
source "$(dirname "$0")/common.sh"
size=$1 out=$2/$1 split=${SPLIT:-test}
data=$(webnlg "$2" "${3:-}")

# A size takes part of the data, and changes flags of the paper recipe: in both stages, and in each.
subset=() scored=$data both="" resized=("" "") few="" search=""
case $size in
  small) ;;  # the recipe as it is, for a GPU
  medium)    # all of the data on a CPU, with a smaller model and the optimizer that needs fewer updates
    both="--arch egd_tiny --optimizer muon --max-tokens 2048" few="--max-epoch 2"
    search="--length-penalty 2"  # its generators say too little; chosen on dev
    resized=("--lr 8e-3 --pass-size 25000 --max-epoch 6"
      "--lr 4e-3 --extractor-lr 1.6e-3 --passes 1 --pass-size 12000 --max-epoch 6 --arl-share 0.1")
    ;;
  tiny)      # likewise, on an eighth of the data
    subset=(--categories Astronaut SportsTeam University) scored=$out/data/$split.jsonl
    both="--arch egd_tiny --optimizer muon --max-tokens 2048" few="--max-epoch 4"
    resized=("--lr 8e-3 --pass-size 4500 --max-epoch 8" "--lr 4e-3 --extractor-lr 1.6e-3 --passes 1 --max-epoch 3")
    ;;
  smoke) subset=(--max-texts 300) both="--arch egd_tiny --width 32 --layers 1 --pass-size 50 --max-epoch 1" ;;
  *) echo "unknown size $size" >&2; exit 2 ;;
esac

# Each system is the paper recipe's first or second stage with a few flags changed.
declare -A first=(
  [pdg]=""
  [seg]="--pairing gold"
  [gold-10]="--pairing gold --gold-ratio 0.10 $few"
  [gold-15]="--pairing gold --gold-ratio 0.15 $few"
  [gold-20]="--pairing gold --gold-ratio 0.20 $few"
  [gold-25]="--pairing gold --gold-ratio 0.25 $few"
)
declare -A second=(
  [dl]="--arle-weight 0 --arlg-weight 0"
  [dl-rl1]="--reward likelihood"
  [dl-rl2]="--reward rouge"
  [egd]=""
  [egd-tuned]="--baseline mean"
  [egd-light]="--baseline mean --arle-weight 0.1 --arlg-weight 0.1"
  [no-arle]="--arle-weight 0"
  [no-arlg]="--arlg-weight 0"
  [no-pdg]=""
)

python=$(dirname "$(command -v egd)")/python
plugin=$("$python" -c 'import fairseq_egd; print(fairseq_egd.__path__[0])')
stage() {
  "$python" -c "from fairseq_egd.training.recipes import paper; print(paper(texts=0, networks=2)[$1].flags)"
  echo "$both ${resized[$1]}"
}

# train NAME FLAG...
train() {
  local folder=$out/models/$1
  [ ! -f "$folder/finished" ] || return 0
  mkdir -p "$folder"
  local command=(fairseq-train "$out/data" --user-dir "$plugin" --criterion arl "${@:2}"
    --save-dir "$folder" --no-epoch-checkpoints --log-format simple --distributed-world-size 1)
  echo "\$ ${command[*]}" >&2
  "${command[@]}" >>"$folder/train.log"
  touch "$folder/finished"
}

system() {
  local row=$1 seed=$2 name=$1 start=(--finetune-from-model "$out/models/pdg/checkpoint_last.pt")
  [ "$seed" = 1 ] || name=$row.seed$seed
  [ "$row" != no-pdg ] || start=()
  if [ -v "first[$row]" ]; then
    train "$name" $(stage 0) ${first[$row]}
  else
    train "$name" $(stage 1) ${second[$row]} "${start[@]}" --seed "$seed" ${FLAGS:-}
  fi
  [ -f "$out/$split/$name.jsonl.gz" ] || egd evaluate "$out/models/$name/checkpoint_last.pt" "$scored" \
    --split "$split" --fast $search --no-java --json --outputs "$out/$split/$name.jsonl.gz" \
    >"$out/models/$name/$split.json"
}

[ -f "$out/data/meta.json" ] || egd prepare --webnlg "$data" "${subset[@]}" --allow-ungrounded --out "$out/data"
train pdg $(stage 0)
running=0
for row in ${ROWS:-${!second[*]} ${!first[*]}}; do
  for seed in ${SEEDS:-1}; do
    [ "$seed" = 1 ] || [ -v "second[$row]" ] || continue
    if ((running++ >= ${JOBS:-1})); then wait -n; running=$((running - 1)); fi
    system "$row" "$seed" &
  done
done
for ((; running > 0; running--)); do wait -n; done

[ "${TABLES:-}" = no ] || "$python" "$HERE/tables.py" "$out/$split" --out "$out/tables"
