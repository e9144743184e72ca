"""Fail unless every pinned package has a wheel for Windows and for both kinds of Mac."""

import subprocess
import sys
from itertools import product

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin")
PYTHONS = ("3.10", "3.12", "3.14")
RESOLVE = (
    "pip compile pyproject.toml --extra test --constraint requirements.txt --only-binary :all:"
)


def main() -> None:
    for platform, python in product(PLATFORMS, PYTHONS):
        target = ["--python-platform", platform, "--python-version", python]
        command = [sys.executable, "-m", "uv", *RESOLVE.split(), *target]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"Python {python} on {platform} would need a compiler:\n{done.stderr}")
    print(f"Every pin has a wheel for {', '.join(PLATFORMS)}")


if __name__ == "__main__":
    main()
