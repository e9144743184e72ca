"""`labkit fit`, as a user runs it."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import labkit as lk
from labkit.cli import main

YEARS = "year,sales\n2000,10\n2005,12\n2010,17\n2015,23\n2020,32\n"


@pytest.fixture
def fit(tmp_path, capsys):
    def run(text, *options):
        (tmp_path / "data.csv").write_text(text, encoding="utf-8")
        try:
            status = main(["fit", str(tmp_path / "data.csv"), *options])
        except SystemExit as stop:
            status = stop.code
        return status, *capsys.readouterr()

    return run


def test_cars(reference, capsys):
    assert main(["fit", str(reference / "real/cars.csv"), "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert result["coef"] == pytest.approx([-17.579, 3.932], abs=5e-4)
    assert (result["x"], result["y"], result["x_range"]) == ("speed", "dist", [4, 25])


def test_the_text_can_be_retyped(fit):
    status, out, _ = fit(YEARS, "--degree", "2")
    equation = next(line for line in out.splitlines() if line.startswith("y = "))
    assert status == 0 and eval(equation[4:], {"x": 2010}) == pytest.approx(16.657, abs=5e-4)
    assert "standard error" in out and "2000 <= x <= 2020" in out and "use the equation" in out


def test_errors_are_those_of_numpy(fit):
    result = json.loads(fit(YEARS, "--degree", "1", "--json")[1])
    x, y = np.loadtxt(YEARS.splitlines()[1:], delimiter=",").T
    covariance = np.polyfit(x, y, 1, cov=True)[1]
    misses = [
        np.polyval(np.polyfit(np.delete(x, i), np.delete(y, i), 1), x[i]) - y[i] for i in range(5)
    ]
    assert result["stderr"] == pytest.approx(np.sqrt(covariance.diagonal())[::-1])
    assert result["loo_rms"] == pytest.approx(np.sqrt(np.mean(np.square(misses))))


@pytest.mark.parametrize(
    "text, options, missing",
    [
        (YEARS, ["--degree", "2", "--lam", "1"], ["stderr"]),
        (YEARS, ["--degree", "4"], ["stderr", "loo_rms"]),
        (YEARS, ["--degree", "9"], ["stderr", "loo_rms"]),
        ("x,y\n1,2\n", [], ["stderr", "loo_rms"]),
        ("x,y\n1,2\n2,2\n3,2\n4,2\n", [], []),
    ],
)
def test_what_is_not_valid_is_left_out(fit, tmp_path, text, options, missing):
    status, out, _ = fit(text, *options, "--json", "--plot", str(tmp_path / "p.png"))
    result = json.loads(out)
    assert status == 0 and [key for key in ("stderr", "loo_rms") if result[key] is None] == missing
    assert Image.open(tmp_path / "p.png").width > 1000


def test_dates_gaps_and_dropped_rows_are_reported(fit):
    text = "day,n\n2024-02-27,5\n2024-02-28,6\n2024-02-29,\n2024-03-01,14\n2024-03-04,41\n"
    result = json.loads(fit(text, "--degree", "2", "--json")[1])
    assert result["coef"] == pytest.approx([5, 0, 1], abs=1e-12)
    assert (result["x_origin"], result["dropped"]) == ("2024-02-27", 1)
    out = fit("x,y\n0,1\n1,3\n2,2\n3,5\n50,4\n51,6\n", "--degree", "4")[1]
    assert "too sparse" in out


def test_lam_does_not_depend_on_units(fit):
    text = "".join(f"{year},{100 + 5 * (year - 2000)}\n" for year in range(2000, 2021))
    result = json.loads(fit(text, "--degree", "1", "--lam", "0.01", "--json")[1])
    assert result["coef"][1] == pytest.approx(5 * 7.7 / 7.71)  # Σu² is 7.7
    x = np.arange(2000, 2021)
    same = lk.explore(x, 100 + 5 * (x - 2000), degree=1, lam=0.01)
    assert f"training RMS {result['train_rms']:.4g}" in same.text
    u, y = (x - 2010) / 10, 5.0 * x
    path = lk.ridge_path(u, y, 1, [0.01], penalize_intercept=False)
    assert result["loo_rms"] == pytest.approx(path.loo_rms[0])


@pytest.mark.parametrize("options", [[], ["--degree", "20"], ["--degree", "20", "--lam", "1e-6"]])
def test_the_json_redraws_any_fit(fit, options):
    x, y = lk.make_data(60, 0.05, lambda year: np.sin(year / 4), (1960, 2020))
    text = "".join(f"{a},{b}\n" for a, b in zip(x, y))
    result = json.loads(fit(text, *options, "--json", "--at", "1999.5")[1])
    curve = np.polynomial.Chebyshev(**result["series"])
    assert np.sqrt(np.mean((curve(x) - y) ** 2)) == pytest.approx(result["train_rms"], rel=1e-9)
    assert curve(1999.5) == pytest.approx(result["predictions"][0]["y"], rel=1e-9)


def test_error_bars_predictions_and_extrapolation(fit, tmp_path):
    text = "x,y,s\n0,0.1,0.1\n1,1.9,0.1\n2,4.2,0.2\n4,7.6,0.4\n8,17,1\n"
    out = fit(text, "--sigma", "s", "--at", "3", "-1", "--plot", str(tmp_path / "p.png"))[1]
    assert (
        "least squares for the error bars, degree 1" in out
        and "0.994401" in out
        and "1.97835" in out
    )
    x, y, s = np.loadtxt(text.splitlines()[1:], delimiter=",").T
    assert f"chi^2/dof          {np.polyfit(x, y, 1, w=1 / s, full=True)[1][0] / 3:.4g}" in out
    inside, outside = (line for line in out.splitlines() if line.startswith("at x"))
    assert "extrapolation" in outside and "extrapolation" not in inside


def test_a_prediction_has_the_digits_of_its_interval_and_takes_dates(fit):
    text = "".join(f"2024-01-0{k},{1e6 + v}\n" for k, v in enumerate([0.1, 0.22, 0.29, 0.41], 1))
    assert "at x = 1.5: y = 1000000.255 +/-" in fit(text, "--at", "2024-01-02T12:00")[1]
    assert "at x = 90: y = 5 " in fit("10:00:00,2\n10:01:00,4\n10:02:00,6\n", "--at", "10:01:30")[1]


@pytest.mark.parametrize(
    "xs, at, place",
    [
        ("1 2 3", "-1e3", -1000),
        ("1 2 3", "-.5E-1", -0.05),
        ("1 2 3", "-5.", -5),
        ("27.02.2024 28.02.2024 01.03.2024", "02.03.2024", 4),
        ("2024-02-27 2024-02-28 2024-03-01", "26 Feb 2024", -1),
        ("23:50 23:55 00:20", "0:10", 1200),
        ("10:00 19:00 04:00", "03:00", 17 * 3600),
        ("10:00 10:05 10:10", "9:30", -1800),
        ("10:00 10:05 10:10", "1:00 PM", 3 * 3600),
    ],
)
def test_a_prediction_is_placed_as_the_file_would_place_it(fit, xs, at, place):
    text = "".join(f"{x},{y}\n" for x, y in zip(xs.split(), (2, 4, 7)))
    result = json.loads(fit(text, "--json", "--degree", "1", "--at", at)[1])
    assert result["predictions"][0]["x"] == place


def test_lam_with_error_bars_does_not_depend_on_the_units_of_y(fit):
    slopes = []
    for unit in (1, 1000):
        rows = (f"{k},{unit * y},{unit / 10}\n" for k, y in enumerate([1, 2.1, 2.9, 4.2, 5]))
        options = "--sigma", "3", "--degree", "1", "--lam", "1", "--json"
        slopes.append(json.loads(fit("".join(rows), *options)[1])["coef"][1] / unit)
    assert slopes == pytest.approx([1.01 * 2.5 / 3.5] * 2)


def test_a_typo_is_named_by_its_line(fit, tmp_path):
    text = "x,y\n" + "".join(f"{k},{250 if k == 12 else 1 + 2 * k}\n" for k in range(30))
    out = fit(text, "--plot", str(tmp_path / "p.png"))[1]
    assert out == fit(text, "--degree", "1")[1]
    assert "30 points" in out and "line 14 (x = 12, y = 250) is in this fit" in out
    assert out.endswith("(--drop 14):\ny = 1 + 2*x\n")
    result = json.loads(fit(text, "--drop", "14", "--json")[1])
    assert (result["equation"], result["outlier_lines"]) == ("y = 1 + 2*x", [])


def test_the_kind_of_noise_is_said(fit):
    y = [2.91, 5.89, 15.1, 29.7, 60.6, 152, 291, 612, 1480, 3130]
    x = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
    out = fit("".join(f"{a},{b}\n" for a, b in zip(x, y)))[1]
    assert "with weights, degree 1" in out and "too sparse" not in out
    assert out.count("in proportion to y") == 1 and "--noise equal" in out
    assert "for equal noise" in fit(YEARS)[1]


DILUTIONS = "x,y\n1,0.016\n3,0.037\n10,0.133\n30,0.375\n100,1.214\n"


def test_the_kind_of_noise_can_be_stated(fit):
    assert "cannot tell equal noise from" in fit(DILUTIONS)[1]
    out = fit(DILUTIONS, "--noise", "equal", "--at", "100")[1]
    assert out == fit(DILUTIONS, "--degree", "1", "--noise", "equal", "--at", "100")[1]
    assert "+/- 0.018" in out and "--noise" not in out
    result = json.loads(fit(DILUTIONS, "--noise", "proportional", "--json")[1])
    assert result["noise"] == "proportional"


def test_the_fit_without_suspects_keeps_the_stated_noise(fit):
    y = np.arange(10, 30) * np.random.default_rng(0).normal(1, 0.01, 20)
    y[8] *= 2
    text = "".join(f"{a},{b}\n" for a, b in enumerate(y))
    options = ["--noise", "proportional", "--json"]
    dropped = json.loads(fit(text, *options, "--drop", "9")[1])
    assert json.loads(fit(text, *options)[1])["without_outliers"] == dropped["equation"]


@pytest.mark.parametrize(
    "options, words",
    [
        ("--noise relative", "proportional"),
        ("--noise proportional --degree 1", "leave out the degree"),
        ("--noise proportional --degree 1 --lam 0.1", "any lam"),
        ("--noise equal --sigma s", "not both"),
    ],
)
def test_a_noise_that_conflicts_is_refused(fit, options, words):
    text = "x,y,s\n1,2,0.1\n2,4.1,0.1\n3,5.9,0.2\n4,8,0.2\n"
    status, out, error = fit(text, "--x", "x", "--y", "y", *options.split())
    assert status and not out and words in error


def test_a_code_can_be_dropped_or_kept(fit):
    text = "x,y\n1,12\n2,19\n3,9999\n4,34\n5,41\n"
    assert "--missing" in fit(text)[2]
    assert "4 points" in fit(text, "--missing", "9999")[1]
    assert "5 points" in fit(text, "--missing", "none", "--degree", "1")[1]


@pytest.mark.parametrize("height", [0, 100])
def test_a_shape_that_the_curve_misses_is_said(fit, height):
    x = np.arange(200)
    y = x / 7 + height * np.exp(-((x - 100) ** 2) / 8) + np.random.default_rng(0).normal(size=200)
    out = fit("".join(f"{a},{b}\n" for a, b in zip(x, y)))[1]
    assert ("neighbouring residuals are alike" in out) == ("six digits" in out) == bool(height)


def test_a_diode_is_not_said_to_be_nearly_flat(fit):
    result = json.loads(fit("0,0\n.2,0\n.4,.01\n.5,.05\n.6,1.1\n.7,14\n", "--json")[1])
    assert result["plain_degree"] is None and "plain least squares of" not in str(result["notes"])


def test_a_plain_degree_that_is_nearly_as_good_is_named(fit):
    named = 0
    for seed in range(20):
        x, y = lk.make_data(30, seed=seed)
        result = json.loads(fit("".join(f"{a},{b}\n" for a, b in zip(x, y)), "--json")[1])
        if degree := result["plain_degree"]:
            plain = lk.degree_sweep(x, y, degree).loo_rms
            assert plain[degree] < 1.2 * result["loo_rms"] < plain[:degree].min()
            assert f"least squares of degree {degree} predicts" in " ".join(result["notes"])
            named += 1
    assert named


@pytest.mark.parametrize(
    "text, options, words",
    [
        ("a,b,c\n1,2,3\n4,5,7\n", [], "'c'"),
        ("x,y\n1,2\n2,oops\n3,4\n", [], "line 3"),
        (YEARS, ["--degree", "-1"], "whole number"),
        (YEARS, ["--degree", "two"], "--degree"),
        (YEARS, ["--at", "nan"], "no finite value"),
        (YEARS, ["--at", "2024-01-31"], "give a number"),
        ("2024-01-30,1\n2024-01-31,2\n", ["--at", "01/02/2024"], "like 2024-01-30"),
        ("1,100\n2,37\n3,13.5\n4,5\n", [], "--degree 2"),
        (YEARS, ["--missing", "some"], "--missing"),
        (YEARS, ["--lam", "1"], "needs --degree"),
        (YEARS, ["--plot", "data.csv"], ".png"),
        (YEARS, ["--plot", f"{__file__}/folder.png"], "folder.png"),
    ],
)
def test_bad_input_gets_one_line(fit, text, options, words):
    status, _, error = fit(text, *options)
    assert status != 0 and error.count("\n") == 1 and words in error


def test_names_stay_text_in_any_locale(tmp_path):
    rows = "温度,$\\frac{$ \x1b[31m\n" + "".join(f"{k},{k * k}\n" for k in range(9))
    (tmp_path / "data.csv").write_text(rows, encoding="utf-8")
    env = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONWARNINGS": "error::UserWarning"}
    command = [sys.executable, "-m", "labkit", "fit", "data.csv", "--plot", "p.png"]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True)
    assert b"\x1b" not in done.stdout and b"y = 1*x**2" in done.stdout
    if done.returncode:  # this machine has no Chinese font
        assert b"install" in done.stderr.lower() and b"Traceback" not in done.stderr
        assert not os.environ.get("LABKIT_SKIP_NOTHING")
    else:
        assert (tmp_path / "p.png").exists() and not done.stderr


def test_proportional_noise_is_a_percentage_of_y_but_a_fraction_in_json(fit):
    xs = [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000]
    ys = [2.91, 5.89, 15.1, 29.7, 60.6, 152, 291, 612, 1480, 3130]
    text = "".join(f"{x},{y}\n" for x, y in zip(xs, ys))
    result = json.loads(fit(text, "--json")[1])
    assert result["noise"] == "proportional" and 0.01 < result["residual_sd"] < 0.04
    assert f"residual SD        {100 * result['residual_sd']:.3g}% of y\n" in fit(text)[1]
