"""How the form stops a build. A signal would do on Linux, but on Windows it kills outright."""

from os import environ, path

TICKET = "LABKIT_BUILD_TICKET"  # a variable that names a path, which the form removes to cancel


def cancelled() -> bool:
    """Whether this process is a build that the form no longer wants."""
    return TICKET in environ and not path.exists(environ[TICKET])
