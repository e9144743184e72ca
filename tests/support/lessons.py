"""Run a notebook's cells in this process, without drawing, and keep what they say."""

import os
import re
from contextlib import ExitStack
from unittest import mock

import matplotlib
import nbformat

from labkit import explorers, plots
from labkit.experiments import UNIT, WIDE
from labkit.folder.lessons import tags
from labkit.folder.settings import Settings
from labkit.folder.workspace import shipped_notebooks
from labkit.plots.picture import UNSEEN

NOTEBOOKS = {path.stem: path for path in shipped_notebooks()}


def is_folded(cell):
    return cell.metadata.get("jupyter", {}).get("source_hidden", False)


def solved(cells):
    """The cells, with each exercise filled in from its folded solution."""
    for index, cell in enumerate(cells):
        if "exercise" in tags(cell):
            solution = next(each for each in cells[index:] if "exercise-solution" in tags(each))
            code = re.search("```python\n(.*?)```", solution.source, re.S)[1]
            cell.source = f"# my comment\n{code}\n{cell.source.splitlines()[-1]}"
    return cells


class Lesson(ExitStack):
    """Inside `with`, `said` maps each cell that has run to its text, and `denied` lists claims."""

    def __init__(self, name, seed=0, unit=UNIT, wide=WIDE, draws=False):
        super().__init__()
        self.draws = draws  # whether panels go on their axes; no pixels are ever made
        self.cells = nbformat.read(NOTEBOOKS[name], 4).cells
        self.settings = Settings(seed, unit, wide)
        self.names, self.said, self.denied = {}, {}, []

    def __enter__(self):
        matplotlib.use("agg")  # or plt.show() would open a window
        stand_ins = {
            "labkit.exercises.my_settings": lambda: self.settings,
            "matplotlib.pyplot.show": lambda: None,
            "IPython.display.display": lambda *shown: None,
            "labkit.text.claim": self.claim,
            "IPython.display.publish_display_data": lambda data, *_: self.hear(data["text/plain"]),
        }
        for name, stand_in in stand_ins.items():
            self.enter_context(mock.patch(name, stand_in))
        self.enter_context(mock.patch.dict(os.environ, {UNSEEN: "1"}))
        if not self.draws:
            self.enter_context(mock.patch.object(plots, "figure"))
            self.enter_context(mock.patch.object(plots, "own_data"))
        self.enter_context(mock.patch.object(explorers.Explorer, "_ipython_display_"))
        return self

    def claim(self, holds, finding):
        if not holds:
            self.denied.append(finding)
        return finding

    def hear(self, text):
        self.said[self.running] += text + "\n"

    def run(self, cells):
        for cell in cells:
            if cell.cell_type == "code":
                self.running = cell.id
                self.said[cell.id] = ""
                exec(cell.source, self.names)
