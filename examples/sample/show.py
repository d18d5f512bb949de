"""Show a model at work on facts that it has never seen: python show.py MODEL.pt held_out.jsonl"""

import sys

from fairseq_egd import EGD
from fairseq_egd.formats.list_lines import format_list
from fairseq_egd.formats.reading import read_entries

model, entries = EGD.load(sys.argv[1]), list(read_entries(sys.argv[2]))
shown = entries[2 :: len(entries) // 4]

print("\nTriples to text")
for entry in shown:
    print(f"  {format_list(entry.triples)}\n    -> {model.describe(entry.triples).text}")

print("\nText to triples")
for entry in shown:
    print(f"  {entry.texts[0]}\n    -> {format_list(model.extract(entry.texts[0]).triples)}")

right = sum(
    set(map(model.names.readable, model.extract(entry.texts[0]).triples))
    == set(map(model.names.readable, entry.triples))
    for entry in entries
)
print(f"\n{right} of all {len(entries)} held-out texts are read exactly right.")
