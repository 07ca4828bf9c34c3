"""Tell photos and videos from other files by their names."""

from typing import Literal

_STILLS = ".jpg .jpeg .jpe .jfif .mpo .png .apng .webp .gif .bmp .tif .tiff"
_EDITORS = ".psd .jp2 .j2k .jpf .jpx"
_HEIC = ".heic .heif .hif"
_RECENT = f"{_HEIC} .avif .jxl"
_RAW = (
    ".3fr .arw .cr2 .cr3 .crw .dcr .dng .erf .fff .iiq .kdc .mef .mos .mrw .nef .nrw .orf .pef "
    ".raf .rw2 .rwl .sr2 .srf .srw .x3f"
)
# Formats that cannot be decoded. A scan still opens them, so that they are counted as skipped.
_UNREAD_PHOTOS = frozenset({".exr", ".jxr", ".pcd", ".pcx", ".psb", ".tga", ".wdp", ".xcf"})
_VIDEOS = (
    ".360 .3g2 .3gp .3gpp .asf .avi .divx .dv .f4v .flv .insv .m2t .m2ts .m2v .m4v .mkv .mod .mov "
    ".mp .mp4 .mpe .mpeg .mpg .mts .mxf .ogm .ogv .qt .tod .ts .vob .vro .webm .wmv"
)
_UNREAD_VIDEOS = (
    ".264 .265 .amv .ari .braw .crm .dav .dvr-ms .h264 .h265 .hevc .mjpeg .mjpg .mlv .nev .r3d .rm "
    ".rmvb .wtv .y4m"
)
_ALSO_SOURCE_CODE = (".mod", ".mp", ".mts", ".ts")  # Go, MetaPost and TypeScript

PHOTO_SUFFIXES = frozenset(f"{_STILLS} {_EDITORS} {_RECENT} {_RAW}".split())
HEIC_SUFFIXES = tuple(_HEIC.split())
RAW_SUFFIXES = frozenset(_RAW.split())
VIDEO_SUFFIXES = frozenset(_VIDEOS.split())
UNREAD_VIDEO_SUFFIXES = tuple(_UNREAD_VIDEOS.split())  # a scan lists them as skipped


def kind_of(name: str) -> Literal["photo", "video", "other"]:
    """Return the kind of a file, judged by its suffix. The caller has to skip hidden files."""
    suffix = name[name.rfind(".") :].lower()
    if suffix in PHOTO_SUFFIXES or suffix in _UNREAD_PHOTOS:
        return "photo"
    return "video" if suffix in VIDEO_SUFFIXES else "other"


def is_source_code(path: str) -> bool:
    """Return whether a file is named like a video but holds text, as "main.ts" does."""
    if not path.lower().endswith(_ALSO_SOURCE_CODE):
        return False
    with open(path, "rb") as file:
        head = file.read(1024)
    return b"\0" not in head and b"\xff" not in head
