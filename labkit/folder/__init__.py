"""A student's folder: which notebooks count, and whose words they hold; copying and handing out."""

import sys

# nbformat imports jsonschema, which takes this optional package if JupyterLab has brought it. That
# compiles grammars for addresses, which notebooks never need, and takes a second and a half.
sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
