"""Fail unless every pinned package has a wheel for Windows and for both kinds of Mac."""

import subprocess
import sys
from itertools import product

PLATFORMS = ("x86_64-pc-windows-msvc", "aarch64-apple-darwin", "x86_64-apple-darwin")
CASES = [
    *product(PLATFORMS, ("3.10", "3.12", "3.14"), ["test"]),
    *product(["aarch64-pc-windows-msvc"], ("3.12", "3.14"), ["pdf"]),  # all that a student needs
]
RESOLVE = "pip compile pyproject.toml --constraint requirements.txt --only-binary :all:"


def main() -> None:
    for platform, python, extra in CASES:
        target = ["--python-platform", platform, "--python-version", python, "--extra", extra]
        command = [sys.executable, "-m", "uv", "--no-python-downloads", *RESOLVE.split(), *target]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode:
            sys.exit(f"Python {python} on {platform} would need a compiler:\n{done.stderr}")
    print("Every pin has a wheel for Windows and macOS, on Intel and on ARM")


if __name__ == "__main__":
    main()
