"""Small notebooks and folders, for tests of the report."""

import base64
import io
import itertools

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from PIL import Image

from labkit.folder.lessons import record

TEMPLATE = """# Title

{{ cover }}

## 1 Results

Seed {{ seed }}.

{{ first }}

### 1.1 More

{{ second }}

## 2 Exercises

{{ exercises }}

## Appendix

{{ source }}
"""

NUMBERS = itertools.count()


def png():
    buffer = io.BytesIO()
    Image.new("RGB", (40, 20), "teal").save(buffer, "png")
    return base64.b64encode(buffer.getvalue()).decode()


def cell(make, source, tag, starter, **fields):
    metadata = {"tags": [tag] if tag else []}
    if starter is not None:
        metadata["labkit"] = {"starter": starter}
    return make(source, metadata=metadata, **{"id": f"00-{next(NUMBERS)}"} | fields)


def text(source, tag=None, starter=None, **fields):
    return cell(new_markdown_cell, source, tag, starter, **fields)


def code(source, tag=None, starter=None, **fields):
    return cell(new_code_cell, source, tag, starter, **fields)


def figure(caption):
    """A cell that has already drawn a figure, as labkit's plots do."""
    picture, legend = {"image/png": png()}, {"text/markdown": "caption again"}
    outputs = [
        new_output("display_data", picture, metadata={"labkit": {"caption": caption}}),
        new_output("display_data", legend, metadata={"labkit": {"role": "caption"}}),
    ]
    return code("plot()", "report:first", outputs=outputs)


def exercise(number, source="pass", explanation="Why?", extra=()):
    return [
        text(f"### Exercise {number}: task", "exercise-task"),
        code(source, "exercise", starter="pass"),
        *extra,
        text(explanation, "exercise-explanation", starter="Why?"),
        text("The solution", "exercise-solution"),
    ]


def write(folder, name, *cells):
    path = folder / "notebooks" / f"{name}.ipynb"
    path.parent.mkdir(exist_ok=True)
    ours = record(new_notebook(cells=[cell for cell in cells if cell.id.startswith("00-")]))
    stamp = {"labkit": {"lesson": name.removesuffix("-Copy1"), "cells": ours}} if ours else {}
    notebook = new_notebook(cells=list(cells), metadata=stamp)
    nbformat.write(notebook, path)
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def read(path):
    return path.read_text(encoding="utf-8")
