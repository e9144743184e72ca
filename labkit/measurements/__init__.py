"""Fit a user's own measurements: choose the curve, name doubtful points, and drop none."""

from .auto import AutoFit, auto_fit
from .rescaled import Rescaled
