"""Build the lab report from the notebooks. `build.build` calls the other modules in turn."""

from .. import folder  # noqa: F401  (first, as it makes nbformat quick to import)
from ..language import _

COVER = {
    "school": _("School"),
    "course": _("Course"),
    "name": _("Name"),
    "student_id": _("Student ID"),
}
FORMATS = ("html", "pdf", "docx")  # beside report.md


def note(text: str) -> None:
    """Tell the student of something that does not stop the build."""
    print(_("Note: {note}", note=text))
