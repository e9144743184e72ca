"""Put the report's files in place: all of them or none, and never over someone's edits."""

import hashlib
import itertools
import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..files.writing import cannot_write, write_all
from ..language import _
from .cancelling import cancelled

SEAL = "<!-- Written by `labkit report`: edit the notebooks, not this file. Checksum {} -->\n\n"
OWN_FIGURE = re.compile(r"labkit-[\w-]+-\d+\.(png|jpg|gif|svg)")
MEMORY = ".labkit.json"  # the last build's options, and the checksums of what it wrote
SAME_TIME = 5  # seconds; files written this close together came from one build, or one copy


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def seal(text: str) -> str:
    """Put a checksum above the text, by which a later build can tell that it was edited."""
    return SEAL.format(_checksum(text.encode())) + text


def recall(folder: Path) -> dict[str, Any]:
    """What the last build in this folder left for the next."""
    try:
        return dict(json.loads((folder / MEMORY).read_bytes()))
    except FileNotFoundError:
        return {}
    except (ValueError, TypeError):
        raise ValueError(
            _("{name} is damaged; delete it, and give the cover again", name=MEMORY)
        ) from None


def check_writable(folder: Path, names: Sequence[str]) -> None:
    """Find a read-only folder, or a document that is open in another program."""
    path = folder / names[0]
    # Not `tempfile`, which on Windows takes a refusal for a name in use, and tries for ever.
    probe = folder / f".labkit-{os.getpid()}.part"
    try:
        probe.write_bytes(b"")
        probe.unlink()
        for path in (folder / name for name in names):
            if path.exists():
                path.open("r+b").close()
    except OSError as error:
        raise cannot_write(path, error) from error


def check_unedited(folder: Path, names: Sequence[str]) -> None:
    """Refuse if replacing one of these documents is known to lose someone's changes."""
    known = ["report.md", *recall(folder).get("checksums", {})]
    for name in names:
        if name in known and _is_edited(folder, name):
            raise ValueError(
                _(
                    "{name} was edited by hand, or labkit did not write it; move your text into "
                    "the notebooks' report cells, then add --force (in the form, tick "
                    "“Replace edited files”), which keeps this file as a backup",
                    name=name,
                )
            )


def publish(folder: Path, files: Mapping[str, bytes], **options: Any) -> None:
    """Write `files`, keep a backup of whatever was changed, and remove labkit's stale figures."""
    if cancelled():
        raise KeyboardInterrupt
    figures = {
        f"figures/{p.name}" for p in folder.glob("figures/*") if OWN_FIGURE.fullmatch(p.name)
    }
    backups = {
        _backup_name(folder / name): (folder / name).read_bytes()
        for name in figures.union(files)
        if _is_edited(folder, name) and (folder / name).read_bytes() != files.get(name)
    }
    checksums = recall(folder).get("checksums", {})
    checksums |= {name: _checksum(content) for name, content in files.items()}
    memory = json.dumps(dict(options, checksums=checksums), indent=1).encode()
    write_all(
        backups | {folder / name: content for name, content in {**files, MEMORY: memory}.items()}
    )
    for name in figures.difference(files):
        (folder / name).unlink()
    for path in backups:
        print(_("Kept the earlier file, which may hold your changes, as {name}", name=path.name))


def _backup_name(path: Path) -> Path:
    names = (path.with_suffix(f".backup-{number}{path.suffix}") for number in itertools.count(1))
    return next(name for name in names if not name.exists())


def _is_edited(folder: Path, name: str) -> bool:
    """Whether a file may differ from what a build wrote."""
    path = folder / name
    report = folder / "report.md"
    if not path.exists():
        return False
    if path == report:
        text = path.read_text(encoding="utf-8-sig", errors="replace")  # reads CRLF as LF
        return text != seal(text.partition("\n\n")[2])
    if recall(folder).get("checksums", {}).get(name) == _checksum(path.read_bytes()):
        return False
    # Figures also arrive with report.md from git, which knows nothing of these checksums.
    came_together = report.exists() and path.stat().st_mtime < report.stat().st_mtime + SAME_TIME
    return not (name.startswith("figures/") and came_together) or _is_edited(folder, "report.md")
