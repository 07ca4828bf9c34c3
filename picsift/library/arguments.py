"""Check and convert the arguments of `search`, `classify` and `embed`, such as images."""

import functools
import inspect
import os
import shutil
import weakref
from collections.abc import Callable, Iterable, Mapping
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from picsift.catalogue.filters.facets import Filter
from picsift.catalogue.labels.label_store import Label
from picsift.errors import InputError
from picsift.partial_files import new_scratch_folder
from picsift.store.queries import RawVector
from picsift.store.results import Results

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_PHOTOS, _TEXTS = ("like", "unlike", "paths", "photos"), ("text", "avoid", "labels", "templates")
_SAVED_MODES = ("1", "L", "LA", "I;16", "P", "RGB", "RGBA")


def taking_pictures(method: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    """Let a method take PIL images and arrays, by saving them as temporary files.

    The file lasts as long as the results, which may name it.
    """
    signature = inspect.signature(method)

    @functools.wraps(method)
    def call(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
        bound, pictures = signature.bind(*args, **kwargs), _PictureFiles()
        given = bound.arguments
        if _is_in_memory(given.get("text")) and "like" not in given:
            given["like"] = given.pop("text")
        for name, value in given.items():
            if name in _PHOTOS and value is not None:
                given[name] = _each(name, value, pictures.term)
            elif name in _TEXTS:
                given[name] = _each(name, () if value is None else value, _text)
            elif name == "where" and not isinstance(value, Filter):
                raise _type_error(name, "a Filter", value)
            elif name in ("limit", "offset") and not isinstance(value or 0, Integral):
                raise _type_error(name, "a whole number", value)
        results = method(*bound.args, **bound.kwargs)
        if isinstance(results, Results):
            results.files = pictures
        return results

    return call


def _each(name: str, value: Any, checked: Callable[[str, Any], Any]) -> Any:
    """Apply `checked` to one item, a list of items, or the keys of a mapping to weights."""
    if isinstance(value, Mapping):
        if wrong := [weight for weight in value.values() if not isinstance(weight, Real)]:
            raise _type_error(name, "weights that are numbers", wrong[0])
        return {checked(name, item): weight for item, weight in value.items()}
    if isinstance(value, str | bytes) or _is_in_memory(value) or not isinstance(value, Iterable):
        return checked(name, value)
    return [checked(name, item) for item in value]


def _text(name: str, value: object) -> object:
    if isinstance(value, str) or (name == "labels" and isinstance(value, Label)):
        return value
    raise _type_error(name, "text", value)


def _is_in_memory(value: Any) -> bool:
    return _is_vector(value) or _is_picture(value)


def _is_vector(value: Any) -> bool:
    """Return whether this is one row of floats. A list of integers holds photo ids instead."""
    if isinstance(value, list | tuple):
        is_numbers = all(isinstance(each, Real) for each in value)
        return is_numbers and not all(isinstance(each, Integral) for each in value)
    shape = tuple(getattr(value, "shape", ()))
    return bool(shape) and shape[:-1] in ((), (1,)) and _array(value).dtype.kind == "f"


def _array(value: Any) -> NDArray[Any]:
    """Convert to NumPy, which refuses a torch tensor with a gradient, on a GPU or in bfloat16."""
    if hasattr(value, "detach"):
        value = (value.float() if value.is_floating_point() else value).detach().cpu()
    return np.asarray(value)


def _is_picture(value: Any) -> bool:
    return isinstance(value, Image.Image) or getattr(value, "ndim", 0) in (2, 3)


def _type_error(name: str, wanted: str, value: object) -> InputError:
    return InputError(f"“{name}” takes {wanted}, not {type(value).__name__}.")


class _PictureFiles:
    def __init__(self) -> None:
        self._folder: Path | None = None
        self._count = 0

    def term(self, name: str, value: Any) -> object:
        if name in ("like", "unlike") and _is_vector(value):
            return RawVector(tuple(_array(value).astype(float).ravel().tolist()))
        if _is_picture(value):
            return self._saved(value if isinstance(value, Image.Image) else _image_of(value))
        by_id = name != "paths"
        if by_id and isinstance(value, Integral) and not isinstance(value, bool):
            return int(value)
        if isinstance(path := getattr(value, "path", value), str | os.PathLike):  # or a result's
            return path
        raise _type_error(name, f"a path, {'an id, ' * by_id}a PIL image or an array", value)

    def _saved(self, image: Image.Image) -> Path:
        if self._folder is None:
            self._folder = new_scratch_folder()
            weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._count += 1
        path = self._folder / f"picture {self._count}.png"
        try:
            upright = ImageOps.exif_transpose(image)
            if upright.mode not in _SAVED_MODES:
                upright = upright.convert("RGB")
                upright.info = {}  # its colour profile was for the other mode
            upright.save(path, compress_level=1)
        except (OSError, ValueError, SystemError) as error:
            raise InputError(f"The image cannot be read: {error}.") from error
        return path


def _image_of(value: Any) -> Image.Image:
    """Convert an HWC or CHW array to an image. Values run to 255, or to 1 for floats."""
    array = _array(value)
    if array.ndim == 3 and array.shape[0] in (1, 3, 4) and array.shape[2] not in (1, 3, 4):
        array = array.transpose(1, 2, 0)
    if (
        array.dtype.kind not in "buif"
        or not array.size
        or array.shape[2:] not in ((), (1,), (3,), (4,))
    ):
        raise InputError(
            f"An array of {array.dtype} and shape {array.shape} is no picture: it needs numbers, "
            "as (height, width) or with 3 or 4 channels."
        )
    top = 65535 if array.dtype == np.uint16 else 255
    top = 1 if array.dtype.kind in "bf" and array.max() <= 1 else top
    if not (array.min() >= 0 and array.max() <= top):
        raise InputError(
            "An array's levels must run from 0 to 1, or to 255: is it normalised? "
            "Give several vectors as a list."
        )
    levels = np.rint(array * (255 / top)).astype(np.uint8)
    return Image.fromarray(levels[..., 0] if levels.shape[2:] == (1,) else levels)
