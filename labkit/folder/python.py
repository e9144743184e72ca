"""What Python itself says of a cell's code. IPython's own commands are translated first."""

import ast
import io
import re
import tokenize
import warnings
from collections.abc import Iterator
from functools import cache
from symtable import SymbolTable, symtable

from .likeness import squeezed

SEED = re.compile(r"^(SEED\s*(?::\s*int\s*)?=\s*)([^#;\n]*[^#;\s])", re.MULTILINE)
CELL_MAGIC = re.compile(r"\A\s*%%(time|capture)\b.*")  # the rest of such a cell is Python


def translated(source: str) -> str:
    """A cell as the Python that its kernel would run."""
    from IPython.core.inputtransformer2 import TransformerManager

    return TransformerManager().transform_cell(source)


@cache
def tree(source: str) -> ast.Module | None:
    """A cell's syntax, or None if it has an error."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the kernel gives them, when it runs the cell
        for read in (str, translated):  # most cells are plain Python, and need no IPython
            try:
                return ast.parse(read(CELL_MAGIC.sub("", source)))
            except (SyntaxError, ValueError):
                continue
    return None


@cache
def normal_form(source: str) -> str:
    """The code and its comments, in a form that a formatter, or another seed, leaves alone.

    Examples
    --------
    >>> normal_form("f('a',(1))  #| b") == normal_form('f("a", 1)  # | b')
    True
    """
    source = SEED.sub("SEED = 0", source)
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(source).readline))
    except (tokenize.TokenError, SyntaxError):
        return squeezed(source)
    comments = [token.string for token in tokens if token.type == tokenize.COMMENT]
    syntax = tree(source)
    code = ast.dump(syntax) if syntax else source
    # In the dump a line break is spelt out; a formatter may add one to a docstring.
    return squeezed(code.replace("\\n", "") + "".join(comments))


def nodes(source: str) -> Iterator[ast.AST]:
    syntax = tree(source)
    return ast.walk(syntax) if syntax else iter(())


def _symbols(source: str) -> SymbolTable:
    syntax = tree(source)
    try:
        return symtable(ast.unparse(syntax) if syntax else "", "cell", "exec")
    except SyntaxError:
        return symtable("", "cell", "exec")


def defined(source: str) -> set[str]:
    """The names that a cell gives a value."""
    return {symbol.get_name() for symbol in _symbols(source).get_symbols() if symbol.is_local()}


def used(source: str) -> set[str]:
    """The notebook's names that a cell reads, itself or in its functions."""
    names = set()
    scopes = [_symbols(source)]
    for scope in scopes:
        scopes += scope.get_children()
        names |= {s.get_name() for s in scope.get_symbols() if s.is_referenced() and s.is_global()}
    return names


def checks(source: str) -> list[tuple[str, str]]:
    """The two arguments of each call of `check`: the exercise's name, and the answer's code.

    Examples
    --------
    >>> checks("if True: check('descend' , my_descent)")
    [('descend', 'my_descent')]
    """
    found = []
    for node in nodes(source):
        match node:
            case ast.Call(ast.Name("check"), [ast.Constant(str(name)), answer, *_]):
                found.append((name, ast.unparse(answer)))
    return found


def imported(source: str) -> Iterator[str]:
    """The path of each file that a cell may import or `%run`, from the folder that it is in."""
    for node in nodes(source):
        modules = []
        match node:
            case ast.Import(aliases):
                modules = [alias.name for alias in aliases]
            case ast.ImportFrom(module, aliases):
                prefix = f"{module}." if module else ""
                modules = [module or "", *(prefix + alias.name for alias in aliases)]
            case ast.Call(_, [ast.Constant("run"), ast.Constant(str(words))]):
                yield from (word.strip("'\"").removesuffix(".py") + ".py" for word in words.split())
        for name in filter(None, modules):
            yield name.replace(".", "/") + ".py"
            yield name.replace(".", "/") + "/__init__.py"
