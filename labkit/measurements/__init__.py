"""Fit a user's own measurements: choose the curve, name doubtful points, and drop none."""

from .auto import AutoFit, auto_fit
from .noise import KINDS
from .rescaled import Rescaled
