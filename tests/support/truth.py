"""The normal equations in exact rational arithmetic, sharing no code with labkit."""

from fractions import Fraction
from math import lcm

import numpy as np


def exact(values):
    return [Fraction(v) for v in np.asarray(values).tolist()]


def solve(A, b):
    """Bareiss elimination, on integers."""
    n = len(b)
    scale = lcm(*(v.denominator for row in [*A, b] for v in row))
    M = [[int(v * scale) for v in [*row, rhs]] for row, rhs in zip(A, b)]
    previous = 1
    for k in range(n - 1):
        for i in range(k + 1, n):
            M[i] = [(M[k][k] * p - M[i][k] * q) // previous for p, q in zip(M[i], M[k])]
        previous = M[k][k]
    det, w = M[-1][-2], [0] * n
    for i in reversed(range(n)):
        w[i] = (M[i][n] * det - sum(M[i][j] * w[j] for j in range(i + 1, n))) // M[i][i]
    return [Fraction(v, det) for v in w]


def normal_equations(x, y, degree):
    x, y = exact(x), exact(y)
    unit = lcm(*(v.denominator for v in x))
    whole = [int(v * unit) for v in x]
    sums = [Fraction(sum(v**k for v in whole), unit**k) for k in range(2 * degree + 1)]
    scale = lcm(*(v.denominator for v in y))
    targets = [int(v * scale) for v in y]
    b = [
        Fraction(sum(v**k * t for v, t in zip(whole, targets)), unit**k * scale)
        for k in range(degree + 1)
    ]
    return [sums[i : i + degree + 1] for i in range(degree + 1)], b


def coefficients(x, y, degree, lam=0, penalize_intercept=True):
    """The minimiser's raw weights, as Fractions; the smallest, if there are many."""
    levels = sorted(set(exact(x)))
    if lam or len(levels) > degree:
        A, b = normal_equations(x, y, degree)
        for j in range(0 if penalize_intercept else 1, degree + 1):
            A[j][j] += Fraction(lam)
        return solve(A, b)
    groups = [[t for v, t in zip(exact(x), exact(y)) if v == level] for level in levels]
    X = [[v**k for k in range(degree + 1)] for v in levels]
    gram = [[sum(p * q for p, q in zip(r, s)) for s in X] for r in X]
    dual = solve(gram, [sum(group) / len(group) for group in groups])
    return [sum(a * row[k] for a, row in zip(dual, X)) for k in range(degree + 1)]


def curve(w, x):
    common = lcm(*(v.denominator for v in w))
    whole, values = [v.numerator * (common // v.denominator) for v in w], []
    for point in exact(x):
        total, power = 0, 1
        for weight in reversed(whole):
            total, power = total * point.numerator + weight * power, power * point.denominator
        values.append(total * point.denominator / (common * power))
    return np.array(values)


def gap(fit, w, x):
    """The largest error of `fit` across the range of x, relative to the true curve's size."""
    grid = np.linspace(float(np.min(x)), float(np.max(x)), 41)
    true = curve(w, grid)
    return abs(fit(grid) - true).max() / abs(true).max()


def leave_one_out(x, y, degree, lam=0, penalize_intercept=True):
    errors = []
    for i in range(len(x)):
        w = coefficients(np.delete(x, i), np.delete(y, i), degree, lam, penalize_intercept)
        errors.append(curve(w, x[i : i + 1])[0] - y[i])
    return np.sqrt(np.mean(np.square(errors)))
