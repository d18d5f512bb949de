"""Finding the files of a pretrained model."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_egd.errors import UserError

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
LARGER = "cross-encoder/nli-MiniLM2-L6-H768"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
T5_SMALL = "google-t5/t5-small"
# What is downloaded by default is pinned, so that a run can be repeated.
REVISIONS = {
    ENGLISH: "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    LARGER: "b95119ce93d3e065de6214e38cd4a97b0f2f2c6d",
    MULTILINGUAL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    T5_SMALL: "df1b051c49625cf57a3d0d8d3863ed4d13564fe4",
}


def model_files(name_or_folder: str, wanted: Sequence[str], kind: str) -> dict[str, Path]:
    """From a folder or by the Hugging Face client, which keeps what it downloads.

    Of `a or b`, the first that is there is taken.
    """
    find = _in_folder if Path(name_or_folder).is_dir() else _downloaded
    files = {}
    for choice in wanted:
        found = ((name, path) for name in choice.split(" or ") if (path := find(name_or_folder, name)))
        if not (first := next(found, None)):
            raise UserError(f"has no {choice}, so it is not {kind}", name_or_folder)
        files[first[0]] = first[1]
    return files


def _in_folder(folder: str, name: str) -> Path | None:
    return Path(folder, name) if Path(folder, name).is_file() else None


def _downloaded(model: str, name: str) -> Path | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        return Path(hf_hub_download(model, name, revision=REVISIONS.get(model)))
    except RemoteEntryNotFoundError:
        return None
    except Exception as error:  # the client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"cannot download {model} ({cause}); check the name and the network, give a folder, "
            "or train with --from-scratch"
        ) from None
