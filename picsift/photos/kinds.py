"""Which files are worth opening, judged by name alone."""

from typing import Literal

_STILLS = ".jpg .jpeg .jpe .jfif .mpo .png .apng .webp .gif .bmp .tif .tiff"
_EDITORS = ".psd .jp2 .j2k .jpf .jpx"
_HEIC = ".heic .heif .hif"
_RECENT = f"{_HEIC} .avif .jxl"
_RAW = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef "
    ".raf .rw2 .rwl .sr2 .srf .srw .x3f"
)
# Pictures that no reader takes. A scan still opens them, so that they are counted as skipped.
_UNREAD = frozenset({".exr", ".jxr", ".pcd", ".pcx", ".psb", ".tga", ".wdp", ".xcf"})
_VIDEOS = ".3g2 .3gp .avi .flv .insv .m2ts .m4v .mkv .mov .mp4 .mpeg .mpg .mts .ogv .webm .wmv"

PHOTO_SUFFIXES = frozenset(f"{_STILLS} {_EDITORS} {_RECENT} {_RAW}".split())
HEIC_SUFFIXES = tuple(_HEIC.split())
RAW_SUFFIXES = frozenset(_RAW.split())
VIDEO_SUFFIXES = frozenset(_VIDEOS.split())


def kind_of(name: str) -> Literal["photo", "video", "other"]:
    """What a file of this name should hold. Hidden files are the caller's to pass over."""
    suffix = name[name.rfind(".") :].lower()
    if suffix in PHOTO_SUFFIXES or suffix in _UNREAD:
        return "photo"
    return "video" if suffix in VIDEO_SUFFIXES else "other"
