"""Read the pictures that a cell shows or links to, in a form that every format can hold."""

import base64
import binascii
import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from xml.etree import ElementTree

from PIL import ExifTags, Image, ImageOps

from ..folder.cell import Cell
from .markdown import Picture, portable

KINDS = {"PNG": "png", "JPEG": "jpg", "GIF": "gif"}  # what every format can show, beside SVG
PHOTOGRAPHS = ("JPEG", "MPO")  # the second is a phone's JPEG, with more frames inside it
UPRIGHT = 1  # the orientation of a picture that is stored as it is to be seen
LINKED_IMAGE = re.compile(rb"""<image\b[^>]*href=["'](?!data:)""")  # an SVG that is not whole


def decoded(bundle: Mapping[str, str]) -> bytes:
    for kind, content in bundle.items():
        if kind.startswith("image/"):
            with suppress(binascii.Error):
                is_svg = content.lstrip().startswith("<")  # which is not in base64
                return content.encode() if is_svg else base64.b64decode(content)
    return b""


def load(target: str, cell: Cell) -> bytes:
    """A picture that is pasted into the cell or saved on disk. Nothing is downloaded."""
    target = unquote(target)
    if target.startswith("attachment:"):
        pasted = cell.node.get("attachments", {})
        return decoded(pasted.get(target.removeprefix("attachment:"), {}))
    if inline := re.fullmatch(r"data:([^;]+);base64,(.+)", target):
        return decoded({inline[1]: inline[2]})
    path = cell.path.parent / target
    is_local = not re.match(r"[/\\]{2}", target)  # Windows would ask the network for it
    return path.read_bytes() if is_local and os.path.isfile(path) else b""


def readable(content: bytes) -> tuple[bytes, str] | None:
    """A picture and its true extension, converted if need be; None if it is not a picture."""
    try:
        if content.lstrip().startswith(b"<"):
            is_svg = ElementTree.fromstring(content).tag.endswith("svg")
            return (content, "svg") if is_svg and not LINKED_IMAGE.search(content) else None
        picture, converted = Image.open(io.BytesIO(content)), io.BytesIO()
        picture.load()
        # Browsers turn a photograph as its camera asks, but Word does not.
        is_upright = picture.getexif().get(ExifTags.Base.Orientation, UPRIGHT) == UPRIGHT
        if picture.format in KINDS and is_upright:
            return content, KINDS[picture.format]
        turned = ImageOps.exif_transpose(picture)
        if picture.format in PHOTOGRAPHS:
            turned.save(converted, "jpeg", quality=95, icc_profile=picture.info.get("icc_profile"))
            return converted.getvalue(), "jpg"
        turned.convert("RGBA").save(converted, "png")
        return converted.getvalue(), "png"
    except (OSError, SyntaxError):
        return None


def shown_by(template: Path) -> list[Path]:
    """The pictures that a template shows, from its own folder."""
    named = []

    def note(picture: Picture) -> str:
        named.append(template.parent / unquote(picture.target))
        return ""

    if template.exists():
        portable(template.read_text(encoding="utf-8-sig"), 1, note)
    return [path for path in named if path.is_relative_to(template.parent) and os.path.isfile(path)]
