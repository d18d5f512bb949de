"""Finding the files of a pretrained model."""

from collections.abc import Sequence
from pathlib import Path

from fairseq_egd.errors import UserError


def model_files(
    name_or_folder: str, names: Sequence[str], kind: str, revision: str | None = None
) -> dict[str, Path]:
    """From a folder or by the Hugging Face client, which keeps what it downloads."""
    if Path(name_or_folder).is_dir():
        files = {name: Path(name_or_folder, name) for name in names}
        if missing := [name for name, path in files.items() if not path.is_file()]:
            raise UserError(f"has no {' or '.join(missing)}, so it is not {kind}", name_or_folder)
        return files
    from huggingface_hub import hf_hub_download

    try:
        return {name: Path(hf_hub_download(name_or_folder, name, revision=revision)) for name in names}
    except Exception as error:  # the client lets its HTTP library's errors through
        cause = str(error).strip().partition("\n")[0]
        raise UserError(
            f"cannot download {name_or_folder} ({cause}); check the name and the network, give a folder, "
            "or train with --from-scratch"
        ) from None
