"""The student's working folder: their copy of the notebooks, and the kernel that runs them."""

import shutil
from pathlib import Path

from jupyter_client.kernelspec import KernelSpecManager

PACKAGE = Path(__file__).resolve().parents[1]


class ThisPython(KernelSpecManager):
    """Offers one kernel, `python3`, on the running interpreter, which is sure to have labkit."""

    def _kernel_dirs_default(self) -> list[str]:
        return []  # with no kernel installed, Jupyter falls back on `sys.executable`


def shipped_notebooks() -> list[Path]:
    """List the lab's notebooks: inside the package in a wheel, beside it in a checkout."""
    for folder in (PACKAGE / "notebooks", PACKAGE.parent / "notebooks"):
        if notebooks := sorted(folder.glob("[0-9][0-9]_*.ipynb")):
            return notebooks
    raise FileNotFoundError("this copy of labkit has no notebooks; install it again")


def copy_notebooks(folder: Path) -> Path:
    """Copy into `folder`/notebooks each notebook that is not there yet, and return that path."""
    target = folder / "notebooks"
    missing = [path for path in shipped_notebooks() if not (target / path.name).exists()]
    if missing and not (target / "settings.py").exists():  # which those notebooks read
        missing += missing[0].parent.glob("settings.py")
    target.mkdir(exist_ok=True)
    for path in missing:
        shutil.copyfile(path, target / path.name)  # not its permissions: it may be read-only
        print(f"Copied notebooks/{path.name}")
    return target
