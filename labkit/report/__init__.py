"""Build the lab report from the notebooks. `build.build` calls the other modules in turn."""

COVER = {"school": "School", "course": "Course", "name": "Name", "student_id": "Student ID"}
FORMATS = ("html", "pdf", "docx")  # beside report.md
