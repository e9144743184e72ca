import pytest

from labkit.report.markdown import code_block, portable


def rewrite(source):
    return portable(source, 3, lambda p: f"({p.label}, {p.target}, {p.alone})")


@pytest.mark.parametrize(
    "source",
    [
        "`a <b $c$` and @name, #1, {{ x }}",
        "```python\n# a < b\n\n\n\nprice = '$'\n```",
        "Code:\n\n    a <b $",
        r"$x^2$, ($2$) and <span>\$</span>5",
        "<b>bold</b> H<sub>2</sub>O<br>next",
        "[web](https://example.org/a_(b)) [here](#purpose)",
        "| a | b |\n|---|---|\n| $x$ | 2 |",
    ],
)
def test_sound_markdown_is_left_alone(source):
    assert rewrite(source) == source


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# A\ntext\n## B", "### A\ntext\n#### B"),
        ("Title\n=====", "### Title"),
        ("a <b and <!-- c <script>", r"a \<b and \<!-- c \<script>"),
        ("$5 or $6, and $ x $", r"<span>\$</span>5 or <span>\$</span>6, and $x$"),
        ("a ($), b ($)", r"a (<span>\$</span>), b (<span>\$</span>)"),
        (r"$\argmin_w L$", r"$\mathop{\mathrm{arg\thinspace min}} _ w L$"),
        (r"$\newcommand{\R}{S} \Rho \tr A$", r"$\newcommand{\R}{S} \Rho \operatorname{tr} A$"),
        ("degree-$m$ and $a*b$", r"degree- $m$ and $a\ast b$"),
        (r"$\{a<b\}_i\,$是", r"$\lbrace a\lt b\rbrace  _ i\thinspace$ 是"),
        ("**注意：**正则项 2**(-3) 4**2", "<strong>注意：</strong>正则项 2**(-3) 4**2"),
        (
            "<table onclick=a><tr><td><iframe src=b></table>",
            "<table><tr><td>&lt;iframe src=b&gt;</table>",
        ),
        (r"${\rm d}x + \bf w$", r"${\mathrm{d}}x + \mathbf{w}$"),
        (r"$\|w\|^2$", r"$\lVert w\rVert ^2$"),
        ("so $$a\n+ b % why\n= c$$ then", "so\n\n$$\na + b = c\n$$\n\nthen"),
        (r"$$a \tag{1}$$", "$$\n" r"a \qquad\text{(1)}" "\n$$"),
        (
            r"$\begin{array}{c||c||c}a\\[x]\end{array}$",
            r"$\begin{array}{c||c||c}a\cr [x]\end{array}$",
        ),
        ("$||r||^2$", r"$\lVert r\rVert ^2$"),
        ("- a $$b$$", "- a\n\n  $$\n  b\n  $$"),
        ("| $|x|$ |", r"| $\vert x\vert$ |"),
        ("```\nnever closed", "```\nnever closed\n```"),
        ('<div align="center"><font color=red>hi</font></div>', "hi"),
        ("[next](02_ols.ipynb#top)", "[next](notebooks/02_ols.ipynb#top)"),
        ('![a](b.png)\nsee <img src="c.png" width=9>', "(a, b.png, True)\nsee (, c.png, False)"),
    ],
)
def test_what_jupyter_allows_is_respelled(source, expected):
    assert rewrite(source) == expected


def test_code_cannot_close_its_own_fence():
    assert code_block("```\nx") == "````text\n```\nx\n````"


@pytest.mark.parametrize(
    "form",
    [
        "See {}.",
        "见{}。",
        "**see {}**",
        "<b>{}</b>",
        "| a |\n|---|\n| {} |",
        "<table><tr><td>{}</td></tr></table>",
    ],
)
def test_a_label_is_cited_from_any_text(form):
    cited = portable(form.format("@fig-a_1"), 3, None).replace("\0@fig-a_1\0", "Figure 2")
    assert cited == form.format("Figure 2")


def test_code_and_addresses_cite_nothing():
    source = "`@fig-a` me@fig-a.org"
    assert portable(source, 3, None) == source


def test_a_formula_inside_a_formulas_text_does_not_end_it():
    written = portable(r"so $a \text{当 $x$ 时}$ and $b$", 1, None, for_pandoc=True)
    assert written == r"so $`a \text{当 $x$ 时}`$ and $`b`$"
