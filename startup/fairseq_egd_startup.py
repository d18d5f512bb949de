"""Lets fairseq, and the Hydra that it pins, run on Python 3.14 and torch 2.16.

fairseq's commands would fail in `import fairseq`, long before they load a plugin. So this stands outside the
package, and the .pth file beside it imports it whenever Python starts. It does nothing until one of the
modules in MENDS is imported, and changes only that module.
"""

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Execute = Callable[[ModuleType], None]


def _without_torchscript(module: ModuleType, execute: Execute) -> None:
    """It compiles a few functions with `torch.jit.script`, which is gone. They run as they are."""
    from unittest.mock import patch

    with patch("torch.jit.script", lambda function: function, create=True):
        execute(module)


def _with_new_unions(module: ModuleType, execute: Execute) -> None:
    """It knows an optional setting by its type's printed name, which is now `int | None`."""
    from typing import get_args

    execute(module)
    plain = module.interpret_dc_type
    vars(module)["interpret_dc_type"] = lambda kind: (
        get_args(kind)[0] if type(None) in get_args(kind) else plain(kind)
    )


def _with_lazy_help(module: ModuleType, execute: Execute) -> None:
    """One flag's help is an object that is worded later, and argparse now checks it as a string."""
    from unittest.mock import patch

    execute(module)
    unchecked = patch("argparse.ArgumentParser._check_help", lambda *_: None, create=True)
    vars(module)["get_args_parser"] = unchecked(module.get_args_parser)


MENDS = {
    "fairseq.models.model_utils": _without_torchscript,
    "fairseq.dataclass.utils": _with_new_unions,
    "hydra._internal.utils": _with_lazy_help,
}


class _Loader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        MENDS[self.name](module, super().exec_module)


class _Finder:
    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name in MENDS and (spec := PathFinder.find_spec(name, path)) and spec.origin:
            spec.loader = _Loader(name, spec.origin)
            return spec
        return None


sys.meta_path.insert(0, _Finder())
