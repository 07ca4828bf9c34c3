"""Write docs/reference/ from the code. `make docs` runs this, and a test checks the result.

Signatures are read from the source, since Python versions differ in how they print annotations.
"""

import ast
import inspect
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

import click

from picsift import Library
from picsift.cli import picsift
from picsift.cli.options import with_filter, with_library

FOLDER = Path(__file__).parents[1] / "docs" / "reference"
NOTICE = "<!-- Written by `make docs` from the code. Do not edit. -->"
# The modules that programs import from, and the functions that they call there.
PUBLIC = {
    "picsift": (),
    "picsift.library": (),
    "picsift.finetune": ("finetune", "evaluate", "check_data", "audit"),
    "picsift.embedder": (),
    "picsift.embedder.conversion": ("convert",),
}
WIDTH = 100

Definition = ast.ClassDef | ast.FunctionDef | ast.Assign


def pages() -> dict[Path, str]:
    found = {"commands.md": command_page(), "python.md": python_page()}
    return {
        FOLDER / name: "\n\n".join([NOTICE, *filter(None, blocks)]) + "\n"
        for name, blocks in found.items()
    }


def command_page() -> Iterator[str]:
    shared = {
        title: options(click.command()(decorator(lambda: None)))
        for title, decorator in (("Common options", with_library), ("Filters", with_filter))
    }
    yield "# Command reference"
    yield "`picsift COMMAND --help` prints the same text."
    summaries = [
        (f"[`{name}`](#picsift-{name})", command.get_short_help_str(limit=200))
        for name, command in picsift.commands.items()
    ]
    yield table(("command", "what it does"), summaries)
    for title, rows in shared.items():
        yield f"## {title}"
        yield table(("option", "meaning"), rows)
    for name, command in picsift.commands.items():
        yield from describe_command(f"picsift {name}", command, shared)


def describe_command(
    path: str, command: click.Command, shared: dict[str, list[tuple[str, str]]]
) -> Iterator[str]:
    yield f"{'#' * len(path.split())} {path}"
    yield f"```\n{' '.join([path, *command.collect_usage_pieces(click.Context(command))])}\n```"
    yield inspect.cleandoc(command.help or "")
    own = options(command)
    included = [title for title, rows in shared.items() if set(rows) <= set(own)]
    own = [row for row in own if not any(row in shared[title] for title in included)]
    yield table(("option", "meaning"), own) if own else ""
    links = [f"[{title.lower()}](#{title.lower().replace(' ', '-')})" for title in included]
    yield f"It takes the {' and the '.join(links)}." if links else ""
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from describe_command(f"{path} {name}", subcommand, shared)


def options(command: click.Command) -> list[tuple[str, str]]:
    context = click.Context(command)
    records = [p.get_help_record(context) for p in command.params if isinstance(p, click.Option)]
    return [(f"`{flags}`", text) for flags, text in filter(None, records)]


def table(header: tuple[str, ...], rows: Iterable[tuple[str, ...]]) -> str:
    return "\n".join(
        "| " + " | ".join(" ".join(cell.split()).replace("|", r"\|") for cell in row) + " |"
        for row in [header, ("---",) * len(header), *rows]
    )


def python_page() -> Iterator[str]:
    used: dict[tuple[str, str], Definition] = {}
    yield "# Python reference"
    yield (
        "[The guide](../python.md) has examples. This page lists [`Library`](#library), the\n"
        "[functions](#functions), the [types](#types) and the [aliases](#aliases) that they use."
    )
    yield "## Library"
    yield f"```python\n{signature('Library', source_of(Library.__init__)[1])}\n```"
    yield inspect.cleandoc(Library.__doc__)

    methods = {name: each for name, each in sorted(vars(Library).items()) if name[0] != "_"}
    by_package = defaultdict(list)
    for name, method in methods.items():
        by_package[method.__module__.split(".")[1]].append(f"[`{name}`](#library{name})")
    yield table(("package", "methods"), [(p, ", ".join(m)) for p, m in sorted(by_package.items())])
    for name, method in methods.items():
        yield from describe_function(f"Library.{name}", *source_of(method), used)

    yield "## Functions"
    for module, names in PUBLIC.items():
        for name in names:
            yield from describe_function(f"{module}.{name}", *definition(module, name), used)

    # A type is listed under the first public module that exports it.
    exported = {}
    for module in PUBLIC:
        for name in import_module(module).__all__:
            if name != "Library" and isinstance(getattr(import_module(module), name), type):
                exported.setdefault(name, module)
                note_names(module, [ast.Name(name)], used)
    ordered = sorted(used.items(), key=lambda item: item[0][::-1])
    yield "## Types"
    for (module, name), node in ordered:
        if isinstance(node, ast.ClassDef):
            yield f"### {name}"
            yield f"```python\n{outline(node, exported.get(name, module))}\n```"
            yield ast.get_docstring(node) or ""
    yield "## Aliases"
    aliases = [ast.unparse(node) for _, node in ordered if isinstance(node, ast.Assign)]
    yield "```python\n" + "\n".join(aliases) + "\n```"


def describe_function(title: str, module: str, node: ast.FunctionDef, used: dict) -> Iterator[str]:
    note_names(module, [node.args, node.returns], used)
    yield f"### {title}"
    yield f"```python\n{signature(title.rpartition('.')[2], node)}\n```"
    yield ast.get_docstring(node) or ""


def signature(name: str, node: ast.FunctionDef, indent: str = "") -> str:
    def written(argument: ast.arg, default: ast.expr | None = None) -> str:
        annotation = f": {code(argument.annotation)}" if argument.annotation else ""
        return argument.arg + annotation + (f" = {ast.unparse(default)}" if default else "")

    given = node.args
    positional = [*given.posonlyargs, *given.args]
    defaults = [None] * (len(positional) - len(given.defaults)) + given.defaults
    parts = [part for part in map(written, positional, defaults) if part not in ("self", "cls")]
    if given.vararg or given.kwonlyargs:
        parts.append(f"*{written(given.vararg) if given.vararg else ''}")
    parts += map(written, given.kwonlyargs, given.kw_defaults)
    parts += [f"**{written(given.kwarg)}"] if given.kwarg else []
    returns = f" -> {code(node.returns)}" if node.returns and node.name != "__init__" else ""
    line = f"{indent}{name}({', '.join(parts)}){returns}"
    if len(line) <= WIDTH:
        return line
    lines = [f"{name}(", *(f"    {part}," for part in parts), f"){returns}"]
    return "\n".join(indent + line for line in lines)


def outline(node: ast.ClassDef, module: str) -> str:
    """A class's public fields, properties and methods."""
    bases = f"({', '.join(map(ast.unparse, node.bases))})" if node.bases else ""
    lines = [f"class {node.name}{bases}:  # in {module}"]
    for member in node.body:
        if isinstance(member, ast.AnnAssign) and member.target.id[0] != "_":
            plain = member.value and not isinstance(member.value, ast.Call)
            default = f" = {ast.unparse(member.value)}" if plain else ""
            lines.append(f"    {member.target.id}: {code(member.annotation)}{default}")
        elif isinstance(member, ast.FunctionDef) and (
            member.name[0] != "_" or member.name == "__init__"
        ):
            if any(ast.unparse(each).endswith("property") for each in member.decorator_list):
                lines.append(f"    {member.name}: {code(member.returns)}")
            else:
                lines.append(signature(f"def {member.name}", member, "    "))
            if docstring := ast.get_docstring(member):
                lines.append(f'        """{docstring.splitlines()[0]}"""')
    return "\n".join(lines)


def code(annotation: ast.expr) -> str:
    quoted = isinstance(annotation, ast.Constant) and isinstance(annotation.value, str)
    return annotation.value if quoted else ast.unparse(annotation)


def note_names(module: str, nodes: Iterable[ast.AST | None], used: dict) -> None:
    """Add the package's types that `nodes` name to `used`, and those that their fields name."""
    for node in (inner for outer in nodes if outer for inner in ast.walk(outer)):
        name = node.id if isinstance(node, ast.Name) else getattr(node, "value", None)
        if not isinstance(name, str) or not (found := definition(module, name)):
            continue
        home, defined = found
        if (home, name) in used or name in ("Library", "Db"):  # users never hold a connection
            continue
        used[home, name] = defined
        if isinstance(defined, ast.ClassDef):
            fields = [each.annotation for each in defined.body if isinstance(each, ast.AnnAssign)]
            note_names(home, [*defined.bases, *fields], used)
        elif isinstance(defined, ast.Assign):
            note_names(home, [defined.value], used)


def source_of(method) -> tuple[str, ast.FunctionDef]:
    class_name, name = method.__qualname__.split(".")
    module, owner = definition(method.__module__, class_name)
    # The last of the name, since overloads come before the real one.
    return module, [node for node in owner.body if getattr(node, "name", "") == name][-1]


def definition(module: str, name: str) -> tuple[str, Definition] | None:
    """Find where a name that `module` uses is defined, if that is within the package."""
    defined, imported = names_in(module)
    if name in defined:
        return module, defined[name]
    return definition(imported[name], name) if name in imported else None


@cache
def names_in(module: str) -> tuple[dict[str, Definition], dict[str, str]]:
    """What a module defines, and from which of the package's modules it imports each name."""
    tree = ast.parse(Path(find_spec(module).origin).read_text("utf-8"))
    defined = {n.name: n for n in tree.body if isinstance(n, ast.ClassDef | ast.FunctionDef)}
    defined |= {ast.unparse(n.targets[0]): n for n in tree.body if isinstance(n, ast.Assign)}
    imported = {
        alias.name: node.module
        for node in ast.walk(tree)
        if isinstance(node, ast.ImportFrom) and node.module.startswith("picsift")
        for alias in node.names
    }
    return defined, imported


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for path, text in pages().items():
        path.write_text(text, "utf-8", newline="\n")
