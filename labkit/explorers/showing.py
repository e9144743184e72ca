"""Show widgets, together with what stands in for them when there is no kernel.

That is three outputs: the widgets, a picture, and some words with a style sheet. The style shows
either the first or the other two, so JupyterLab's "model not found" never appears.
"""

import html
from typing import Any

from IPython.display import publish_display_data

from ..plots.picture import Picture, bundle

_WIDGETS = ".jp-OutputArea-child:has(+ * + * .labkit-still)"
_ALIVE = ":has(.labkit-live:not(.jupyter-widgets-disconnected))"
_GONE = "[data-status=connecting], [data-status=disconnected], [data-status=unknown]"
_NO_KERNEL = f".jp-NotebookPanel:has({_GONE})"
EITHER = f"""<style>
{_WIDGETS}:not({_ALIVE}), {_NO_KERNEL} {_WIDGETS} {{ display: none }}
{_WIDGETS}{_ALIVE}:not({_NO_KERNEL} *) + *,
{_WIDGETS}{_ALIVE}:not({_NO_KERNEL} *) + * + * {{ display: none }}
</style>"""


def show(widgets: Any, advice: str, caption: str = "", picture: Picture | None = None) -> None:
    """Display a box of widgets or, with no kernel, the picture, its caption and the advice."""
    publish_display_data(widgets.add_class("labkit-live")._repr_mimebundle_() | {"text/plain": ""})
    if picture:
        about = {"image/png": {"alt": caption, "width": 900}, "labkit": {"caption": caption}}
        publish_display_data(bundle(picture.png, "The explorer's picture"), about)
    else:
        publish_display_data({"text/plain": ""})
    lines = "<br>".join(filter(None, [html.escape(caption), f"<em>{advice}</em>"]))
    words = {
        "text/html": f'<p class="labkit-still">{lines}</p>{EITHER}',
        "text/plain": f"{caption}\n{advice}".strip(),
    }
    publish_display_data(words, {"labkit": {"role": "caption"}})
