"""Private photo search that learns your words."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from picsift.errors import PicsiftError
from picsift.progress import Progress

if TYPE_CHECKING:
    from picsift.finetune import Data
    from picsift.library import Filter, Label, Library, Search
    from picsift.tables import TableReading

__all__ = [
    "Data",
    "Filter",
    "Label",
    "Library",
    "PicsiftError",
    "Progress",
    "Search",
    "TableReading",
]
_PACKAGES = {"Data": "finetune", "TableReading": "tables"}

# ONNX Runtime reads this when it is imported, and reports usage to its makers without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
# After each matrix product, NumPy's threads spin for 2 to the power of this many clock cycles. The
# default of 28 keeps every core busy for a tenth of a second, which is more than a search takes.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")


def __getattr__(name: str) -> Any:
    # The names are imported on demand, because every decoder process imports this package too.
    if name in __all__:
        return getattr(import_module(f"picsift.{_PACKAGES.get(name, 'library')}"), name)
    raise AttributeError(f"module 'picsift' has no attribute {name!r}")
