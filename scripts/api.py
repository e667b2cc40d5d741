"""Compares the public API with its record in api/, which has a line for each promise.

A line that has gone is a break. A new one must be recorded with --record, which removes none.
"""

import argparse
import enum
import importlib
import inspect
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

Node = dict[str, Any]  # of clang's syntax tree

RECORD = Path("api")
COMMON = Path("compat/common/include")
DELEGATE = Path("compat/delegate/include")
# They change whenever a field or a value is appended, and those have lines of their own.
GROWING = {"compared", "field_names", "fields", "names_of"}
PRIVATE_NAMESPACES = {"detail", "ir", "runtime"}
FUNCTIONS = {"FunctionDecl", "CXXMethodDecl", "CXXConstructorDecl", "CXXConversionDecl"}


def syntax_trees(folders: list[Path], word: str) -> Iterator[Node]:
    """Of the declarations with `word` in their names, in all the headers of the folders."""
    headers = sorted(path for folder in folders for path in folder.rglob("*.h*"))
    command = ["clang++-16", "-std=c++20", "-fsyntax-only", *(f"-I{folder}" for folder in folders)]
    command += ["-Xclang", "-ast-dump=json", "-Xclang", f"-ast-dump-filter={word}", "-xc++", "-"]
    source = "".join(f'#include "{header}"\n' for header in headers)
    text = subprocess.check_output(command, input=source, text=True)
    return map(json.loads, re.findall(r"^\{$.*?^\}$", text, re.MULTILINE | re.DOTALL))


def words_of(node: Node) -> Iterator[str]:
    """An expression's literals, names and operators."""
    if "opcode" in node:
        yield node["opcode"]
    if "referencedDecl" in node:
        yield node["referencedDecl"].get("name", "")
    if "value" in node:
        yield str(node["value"])
    elif not node.get("kind", "").endswith("Comment"):
        for inner in node.get("inner", []):
            yield from words_of(inner)


def typed(node: Node) -> str:
    has_value = "init" in node or node.get("hasInClassInitializer")
    value = f" = {' '.join(words_of(node)) or '{}'}" if has_value else ""
    return f"{node['type']['qualType']}{value}"


def function_line(node: Node, name: str) -> str:
    parameters = [inner for inner in node.get("inner", []) if inner["kind"] == "ParmVarDecl"]
    defaults = [f"{i}: {typed(p).split(' = ')[1]}" for i, p in enumerate(parameters) if "init" in p]
    marks = [mark for mark in ("constexpr", "virtual", "pure") if node.get(mark)]
    marks += [node["storageClass"]] if "storageClass" in node else []
    marks += [f"defaults {', '.join(defaults)}"] if defaults else []
    signature = node["type"]["qualType"]
    if "explicitlyDefaulted" in node:  # Clang shows its `noexcept` only once something has used it.
        signature = signature.partition(" noexcept")[0]
    return "; ".join([f"{name}: {signature}", *marks])


def record_lines(node: Node, name: str) -> Iterator[str]:
    yield f"{name}: {node['tagUsed']}"
    for base in node.get("bases", []):
        yield f"{name}: {base['access']} {base['type']['qualType']}"
    is_open = node["tagUsed"] != "class"
    fields = 0
    for member in node.get("inner", []):
        if member["kind"] == "AccessSpecDecl":
            is_open = member["access"] != "private"
        elif is_open and member["kind"] == "FieldDecl":
            yield f"{name}::{member.get('name')}: field {fields}, {typed(member)}"
            fields += 1
        elif is_open:
            yield from cpp_lines(member, f"{name}::")


def enum_lines(node: Node, name: str) -> Iterator[str]:
    value = -1
    for member in node.get("inner", []):
        if member["kind"] == "EnumConstantDecl":
            value = int(next(words_of(member), value + 1))
            yield f"{name}::{member['name']} = {value}"


def cpp_lines(node: Node, scope: str = "") -> Iterator[str]:
    kind, own_name = node["kind"], node.get("name", "")
    name = scope + own_name
    if node.get("isImplicit") or node.get("explicitlyDeleted") or own_name in GROWING:
        return
    if kind == "NamespaceDecl" and own_name not in PRIVATE_NAMESPACES:
        for inner in node.get("inner", []):
            yield from cpp_lines(inner, f"{name}::")
    elif kind.endswith("TemplateDecl"):  # the declaration comes before its instances
        yield from cpp_lines(
            next(
                n for n in node["inner"] if "Parm" not in n["kind"] and n["kind"].endswith("Decl")
            ),
            scope,
        )
    elif kind == "CXXRecordDecl" and node.get("completeDefinition"):
        yield from record_lines(node, name)
    elif kind == "EnumDecl" and (own_name or scope):  # C's have no name, and their values match
        yield from enum_lines(node, name)
    elif kind == "EnumConstantDecl":
        yield f"{name} = {next(words_of(node))}"
    elif kind in FUNCTIONS:
        yield function_line(node, name)
    elif kind == "TypeAliasDecl" and (listed := re.fullmatch(r"TypeList<(.*)>", typed(node))):
        yield from (f"{name}: {i} is {item}" for i, item in enumerate(listed[1].split(", ")))
    elif kind in ("TypeAliasDecl", "TypedefDecl", "VarDecl"):
        yield f"{name}: {typed(node)}"


def header_api(folders: list[Path], *words: str) -> set[str]:
    trees = (tree for word in words for tree in syntax_trees(folders, word))
    return {line for tree in trees for line in cpp_lines(tree)}


def parameter_lines(name: str, function: Any) -> Iterator[str]:
    for i, parameter in enumerate(inspect.signature(function).parameters.values()):
        is_positional = parameter.kind <= parameter.POSITIONAL_OR_KEYWORD
        bare = parameter.replace(annotation=parameter.empty)
        yield f"{name}: takes {bare}" + (f" at {i}" if is_positional else "")


def python_lines(name: str, thing: Any) -> Iterator[str]:
    yield name
    if isinstance(thing, enum.Enum):
        yield f"{name} = {thing.value!r}"
    elif inspect.isfunction(thing):
        yield from parameter_lines(name, thing)
    elif inspect.isclass(thing):
        yield from (
            f"{name}: is a {base.__name__}" for base in thing.__bases__ if base is not object
        )
        members = dict.fromkeys(inspect.get_annotations(thing)) | dict(vars(thing))
        for key, member in members.items():
            if key in ("__init__", "__call__") or not key.startswith("_"):
                yield from python_lines(f"{name}.{key}", getattr(member, "__func__", member))


def python_api(build: Path) -> set[str]:
    sys.path.insert(0, str(build / "python"))
    options = importlib.import_module("junco._options").Settings
    lines = {line.split(" at ")[0] for line in parameter_lines("junco.load", options)}
    modules = ("ops", "onnxruntime", "ray", "text", "tflite")
    for path in ("junco", *(f"junco.{name}" for name in modules)):
        module = importlib.import_module(path)
        own = [key for key, x in vars(module).items() if getattr(x, "__module__", "") == path]
        for key in getattr(module, "__all__", own):
            if not key.startswith("_"):
                lines |= set(python_lines(f"{path}.{key}", getattr(module, key)))
    return lines


def command_lines(build: Path, *words: str) -> Iterator[str]:
    name = " ".join(words)
    text = subprocess.check_output([build / words[0], *words[1:], "--help"], text=True)
    options, _, subcommands = text.partition("Subcommands:")
    yield name
    for flags, kind in re.findall(r"^  (-\S+)(?: (?!Excludes|Needs)(\S+))?", options, re.MULTILINE):
        choices = re.search(r"\{(.*)\}", kind)
        for flag in flags.split(","):
            for value in choices[1].split(",") if choices else ["VALUE" if kind else ""]:
                yield f"{name} {flag} {value}".strip()
    for subcommand in re.findall(r"^  (\w+)  ", subcommands, re.MULTILINE):
        yield from command_lines(build, *words, subcommand)


def current_api(build: Path) -> dict[str, set[str]]:
    return {
        "junco": header_api([Path("include")], "junco", "JUNCO_"),
        "armnn": header_api([Path("compat/armnn/include"), COMMON], "armnn"),
        "armnn_delegate": header_api(
            [DELEGATE, Path("compat/armnn/include"), COMMON], "armnnDelegate"
        ),
        "arm_compute": header_api([Path("compat/arm_compute/include"), COMMON], "arm_compute"),
        "python": python_api(build),
        "commands": {
            line
            for program in ("junco", "ExecuteNetwork", "ArmnnConverter")
            for line in command_lines(build, program)
        },
    }


def agrees(path: Path, current: set[str], records: bool) -> bool:
    recorded = set(path.read_text().splitlines()) if path.exists() else set()
    if records:
        recorded |= current
        path.write_text("".join(f"{line}\n" for line in sorted(recorded)))
    for line in sorted(recorded - current):
        print(f"{path}: promised, but gone or changed: {line}")
    for line in sorted(current - recorded):
        print(f"{path}: new; add it with --record if it is meant to be public: {line}")
    return recorded == current


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that the preset dev has built")
    parser.add_argument("--record", action="store_true", help="add the new lines to the record")
    args = parser.parse_args()
    verdicts = [
        agrees(RECORD / f"{name}.txt", lines, args.record)
        for name, lines in current_api(args.build).items()
    ]
    sys.exit(not all(verdicts))


if __name__ == "__main__":
    main()
