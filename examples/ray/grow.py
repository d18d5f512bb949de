"""`egd grow` as a Ray Data job, for more documents than one machine reads in good time.

    python examples/ray/grow.py MODEL.pt DOCUMENTS --out new.jsonl [--workers 8] [--address auto]

Every node must see DOCUMENTS under the same path. The model is sent to the workers. Each reads its share
of the files for sightings, and the driver merges them: a fact that several shards saw is still one.
"""

import argparse
import pickle
from pathlib import Path
from typing import Any

import ray

from fairseq_egd import EGD
from fairseq_egd.grow.results import check_output

SHARDS_A_WORKER = 4  # so that a slow one holds up little


class Shard:
    def __init__(self, model: ray.ObjectRef, documents: Path, count: int) -> None:
        self.model, self.documents, self.count = ray.get(model), documents, count

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[bytes]]:
        shards = (self.model.sightings(self.documents, shard=(int(at), self.count)) for at in batch["id"])
        return {"sightings": list(map(pickle.dumps, shards))}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", type=Path)
    parser.add_argument("documents", type=Path, help="a folder")
    parser.add_argument("--out", type=Path, required=True, help="ending in .jsonl, .csv, .ttl or .nt")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--address", default="local", help="of a running cluster (default: start one here)")
    args = parser.parse_args()
    check_output(args.out, None)

    model = EGD.load(args.model)
    ray.init(args.address, include_dashboard=False if args.address == "local" else None)
    count = SHARDS_A_WORKER * args.workers
    shards = (
        ray.data.range(count, override_num_blocks=count)
        .materialize()
        .map_batches(
            Shard,
            batch_size=1,
            fn_constructor_args=(ray.put(model), args.documents.resolve(), count),
            compute=ray.data.ActorPoolStrategy(size=args.workers),
            num_cpus=1,
        )
    )
    growth = model.merge(one for row in shards.iter_rows() for one in pickle.loads(row["sightings"]))
    growth.write(args.out)
    print(f"Wrote {len(growth.facts):,} new facts to {args.out}")


if __name__ == "__main__":
    main()
