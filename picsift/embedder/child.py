"""Run one-time jobs that need torch in a child process, so that their memory is freed."""

import pkgutil
from contextlib import closing
from typing import Any

from picsift.child import Child, ChildFailed, tell
from picsift.embedder.storage import writing_cache
from picsift.errors import ModelError
from picsift.progress import OnProgress

# NumPy and SciPy each bring an OpenBLAS, whose idle threads spin on the cores that the other one
# and ONNX Runtime need. Jobs use threads of their own instead.
_ENVIRONMENT = {"OPENBLAS_NUM_THREADS": "1"}


def run(job: str, arguments: list[Any], progress: OnProgress) -> Any:
    """Call `module:function` of this package with the arguments, then a progress callback."""
    with writing_cache(), closing(Child(environment=_ENVIRONMENT)) as child:
        try:
            return child.call(f"{__package__}.{job}", *arguments, tell, listen=progress)
        except ChildFailed as error:
            raise ModelError(f"Preparing the model failed: {error}.") from None


def run_here(job: str, arguments: list[Any], progress: OnProgress) -> Any:
    return pkgutil.resolve_name(f"{__package__}.{job}")(*arguments, progress)
