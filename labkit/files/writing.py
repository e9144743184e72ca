"""Write files so that a failure, or a kill, never leaves half of one."""

from collections.abc import Mapping
from pathlib import Path

from ..language import _


def write_all(files: Mapping[Path, bytes]) -> None:
    """Write each file beside its place, and only then move them all in; or else change nothing."""
    parts = {path: path.with_name(f".{path.name}.part") for path in files}
    old: dict[Path, bytes | None] = {}
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            parts[path].write_bytes(content)
        for path, part in parts.items():
            before = path.read_bytes() if path.exists() else None
            part.replace(path)
            old[path] = before
    except OSError as error:
        for moved, before in old.items():
            if before is None:
                moved.unlink()
            else:
                write_all({moved: before})
        raise cannot_write(path, error) from error
    finally:
        for part in parts.values():
            if part.exists():
                part.unlink()


def cannot_write(path: Path, error: OSError) -> OSError:
    return OSError(
        _(
            "cannot write {name} ({reason}); if another program has it open, close it; if "
            "the folder is missing, full or read-only, work in another",
            name=path.name,
            reason=error.strerror,
        )
    )
