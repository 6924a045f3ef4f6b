"""Telling the photos and scans of a folder, which are read, from its artwork, which is only listed."""

import re
import warnings
from collections.abc import Sequence

from loccit._sources.folder.genre import genre_by_name
from loccit._sources.reading.signatures import PICTURE_FORMATS

_ARTWORK_NAME = re.compile(
    r"(?<![a-z])(?:logo|(?:fav|app)?icon|sprite|avatar|emoji|drawable|mipmap|xcasset)s?(?![a-z])", re.I
)
# In pixels.
_LEAST_AREA = 90_000
_LARGEST_ICON = 1024
_LEAST_PAGE_WIDTH = 800
# The long side over the short one. Letter and A4 paper and a camera's 4:3 lie between; screens do not.
_SQUAREST_PAGE, _LONGEST_PAGE = 1.25, 1.45
_FILES_PER_PROGRAM = 4  # A folder is a code repository if one text file in so many is a program.


def is_code_repository(text_files: Sequence[str]) -> bool:
    programs = sum(genre_by_name(path) == "code" for path in text_files)
    return programs > 0 and programs * _FILES_PER_PROGRAM >= len(text_files)


def is_photo_or_scan(root: str, path: str, *, among_code: bool) -> bool:
    """Whether a picture may be a document. Among code, where most are artwork, it needs a page's shape."""
    if _ARTWORK_NAME.search(path):
        return False
    short, long = sorted(_size_of(root + path))
    if among_code:
        return short >= _LEAST_PAGE_WIDTH and _SQUAREST_PAGE <= long / short <= _LONGEST_PAGE
    is_icon = short == long <= _LARGEST_ICON
    return short * long >= _LEAST_AREA and not is_icon


def _size_of(path: str) -> tuple[int, int]:
    """From the header alone. A file that no viewer could open has no size."""
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Pillow warns of odd metadata, which is not read.
            with Image.open(path, formats=PICTURE_FORMATS) as image:
                return image.size
    except Image.DecompressionBombError:
        return _LEAST_AREA, _LEAST_AREA  # Large enough: the reader refuses it by name.
    except Exception:  # Each decoder meets damage with an exception of its own.
        return 0, 0
