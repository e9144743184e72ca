"""Show widgets, together with what stands in for them when there is no kernel.

In JupyterLab that is three outputs: the widgets, a picture, and some words with a style sheet. The
style shows either the first or the other two, so "model not found" never appears. Any other front
end gets one standard output, and chooses for itself between the widgets and the picture.
"""

import html
import os
from typing import Any

from IPython import get_ipython
from IPython.display import publish_display_data

from ..language import _
from ..plots.picture import UNSEEN, Picture, bundle

# No selector ends in `*`: the browser would restyle the whole notebook at each change of status.
_OUTPUT = ".jp-OutputArea-child"
_WIDGETS = f"{_OUTPUT}:has(+ * + * .labkit-still)"
_ALIVE = ":has(.labkit-live:not(.jupyter-widgets-disconnected))"
_GONE = "[data-status=connecting], [data-status=disconnected], [data-status=unknown]"
_NO_KERNEL = f".jp-NotebookPanel:has({_GONE}) {_OUTPUT}"
_PICTURE = f"{_WIDGETS}{_ALIVE}:not({_NO_KERNEL}) + {_OUTPUT}"
EITHER = f"""<style>
{_WIDGETS}:is(:not({_ALIVE}), {_NO_KERNEL}),
{_PICTURE}, {_PICTURE} + {_OUTPUT} {{ display: none }}
</style>"""


def _in_another_front_end() -> bool:
    """Whether the cell was run from a page that is not built from JupyterLab, as Notebook 7 is."""
    request = getattr(get_ipython(), "parent_header", {})
    from_jupyterlab = "deletedCells" in request.get("metadata", {})  # no other front end sends this
    # A script cannot answer input(). What it saves is for `labkit lab`, GitHub and the report.
    from_a_page = request.get("content", {}).get("allow_stdin", False)
    return from_a_page and not from_jupyterlab


def show(widgets: Any, advice: str, caption: str = "", picture: Picture | None = None) -> None:
    """Display a box of widgets or, with no kernel, the picture, its caption and the advice."""
    widgets.add_class("labkit-live")
    live = widgets._repr_mimebundle_() | {"text/plain": ""}
    still = {"text/plain": ""}
    about = {}
    if picture and not os.environ.get(UNSEEN):
        still = bundle(picture.png, _("The explorer's picture"))
        about = {"image/png": {"alt": caption, "width": 900}, "labkit": {"caption": caption}}
    text = f"{caption}\n{advice}".strip()
    if _in_another_front_end():
        publish_display_data(live | still | {"text/plain": text}, about)
        return
    publish_display_data(live)
    publish_display_data(still, about)
    lines = "<br>".join(filter(None, [html.escape(caption), f"<em>{advice}</em>"]))
    words = {"text/html": f'<p class="labkit-still">{lines}</p>{EITHER}', "text/plain": text}
    publish_display_data(words, {"labkit": {"role": "caption"}})
