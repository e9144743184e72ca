"""Put the report's files in place: all of them or none, and never over someone's edits."""

import hashlib
import itertools
import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

SEAL = "<!-- Written by `labkit report`: edit the notebooks, not this file. Checksum {} -->\n\n"
OWN_FIGURE = re.compile(r"labkit-[\w-]+-\d+\.(png|jpg|gif|svg)")


def seal(text: str) -> str:
    """Put a checksum above the text, by which a later build can tell that it was edited."""
    return SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16]) + text


def check_unedited(folder: Path) -> None:
    """Refuse if replacing report.md would lose someone's writing."""
    if _is_edited(folder / "report.md"):
        raise ValueError(
            "report.md was edited by hand, or labkit did not write it; move your text into the "
            "notebooks' report cells, then add --force, which keeps this file as a backup"
        )


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """Write `files`, keep a backup of an edited report.md, and remove labkit's stale figures."""
    changes: dict[Path, bytes | None] = {
        path: None for path in folder.glob("figures/*") if OWN_FIGURE.fullmatch(path.name)
    }
    backup = None
    if _is_edited(folder / "report.md"):
        names = (folder / f"report.backup-{number}.md" for number in itertools.count(1))
        backup = next(path for path in names if not path.exists())
        changes[backup] = (folder / "report.md").read_bytes()
    changes |= {folder / name: content for name, content in files.items()}
    with tempfile.TemporaryDirectory(prefix=".labkit-", dir=folder) as scratch:
        _apply(changes, Path(scratch))
    if backup:
        print(f"Kept the edited report as {backup.name}")


def _is_edited(path: Path) -> bool:
    if not path.exists():
        return False
    text = path.read_text(encoding="utf-8-sig", errors="replace")  # reads CRLF as LF
    return text != seal(text.partition("\n\n")[2])


def _apply(changes: Mapping[Path, bytes | None], scratch: Path) -> None:
    """Set each old file aside before writing, so that any failure can be undone. None deletes."""
    touched = []
    try:
        for number, (path, content) in enumerate(changes.items()):
            old = scratch / str(number) if path.exists() else None
            if old and path.read_bytes() == content:
                continue
            touched.append((path, old))
            if old:
                path.replace(old)
            if content is not None:
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
    except BaseException as error:
        for changed, old in touched:
            if old is None and changed.exists():
                changed.unlink()
            elif old and old.exists():
                old.replace(changed)
        if isinstance(error, OSError):
            raise OSError(
                f"cannot write {path.name} ({error.strerror}); if another program has it open, "
                "close it and try again"
            ) from error
        raise
