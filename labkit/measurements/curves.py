"""Curves whose errors are not those of plain least squares."""

from dataclasses import dataclass

from ..numerics import Array, Function, Solution, Whitened


@dataclass(frozen=True, eq=False)
class Adjusted(Solution):
    """A solution, with what is known of it beyond its problem."""

    smoothing: Whitened | None = None  # for a fit that has a penalty of its own, in place of λ
    widening: float = 1.0  # of its intervals, for the doubt about which penalty is right
    least_noise: float = 0.0  # that y is known to have, whatever the residuals say
    sizes: Function | None = None  # if the noise is a fraction of these
    rival: "Adjusted | None" = None  # the curve for the other kind of noise, if that is as likely

    @property
    def whitened(self) -> Whitened:
        return self.smoothing or super().whitened

    def weight_errors(self) -> Array | None:
        return None if self.smoothing else super().weight_errors()

    def scatter(self) -> float | None:
        scatter = super().scatter()
        return None if scatter is None else max(scatter, self.least_noise)

    def stated(self) -> float | None:
        return None if self.sizes else super().stated()

    def bars(self, x: Array) -> Array | float:
        return self.sizes(x) if self.sizes else super().bars(x)

    def half_widths(self, x: Array, level: float, bars: Array | float) -> Array:
        return self.widening * super().half_widths(x, level, bars / self.widening)
