"""Runs clang-tidy on each compile command of a build, skipping those that passed before.

A pass is remembered in ~/.cache/junco/tidy under a hash of the tool, its configuration, the command
and every file that the command reads. It leaves out where the checkout is, so clones share it.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-16"
# The commands are written for g++, and clang ignores some of its flags with a warning.
EXTRA_FLAGS = ["-Wno-unknown-warning-option", "-Wno-ignored-optimization-argument", "-Wno-error"]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "junco" / "tidy"
ROOT = Path.cwd()
VENV = ROOT / ".venv"  # holds nanobind's sources


@dataclass(frozen=True)
class Command:
    source: Path
    folder: Path
    compiler: str
    flags: list[str]  # without the source and the output
    members: list[Path]  # the source itself, or the files of a batch


def members_of(source: Path) -> list[Path]:
    """CMake writes each batch as a file of includes, in a folder called Unity."""
    if source.parent.name != "Unity":
        return [source]
    return [Path(name) for name in re.findall(r'#include "(.+)"', source.read_text())]


def read_commands(build: Path) -> list[Command]:
    """The project's own commands. A kernel file has one for each instruction set, widest last."""
    commands = []
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"])
        members = members_of(source)
        first = members[0]
        if first.is_relative_to(ROOT) and not any(map(first.is_relative_to, [build, VENV])):
            compiler, *words = shlex.split(entry["command"])
            flags = words[: words.index("-o")]  # CMake ends each with -o OBJECT -c SOURCE
            commands.append(Command(source, Path(entry["directory"]), compiler, flags, members))
    return commands


@functools.cache
def file_digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


@functools.cache
def tool_version() -> str:
    return subprocess.check_output([CLANG_TIDY, "--version"], text=True).strip().splitlines()[0]


def files_read(command: Command) -> list[Path]:
    arguments = [command.compiler, *command.flags, "-M", "-MT", "rule", str(command.source)]
    rule = subprocess.check_output(arguments, cwd=command.folder, text=True)
    sources = [command.folder / name for name in shlex.split(rule.replace("\\\n", " "))[1:]]
    folders = {folder for path in sources if path.is_relative_to(ROOT) for folder in path.parents}
    configurations = [folder / ".clang-tidy" for folder in sorted(folders)]
    return sources + [path for path in configurations if path.exists()]


def cache_key(command: Command) -> str:
    parts = [tool_version(), *command.flags, *EXTRA_FLAGS]
    # A batch's own text has this checkout's paths, and says no more than the list of files.
    read = [path for path in files_read(command) if path.parent.name != "Unity"]
    parts += [f"{path} {file_digest(path)}" for path in read]
    return hashlib.sha256("\n".join(parts).replace(str(ROOT), "").encode()).hexdigest()


def clang_flags(command: Command) -> list[str]:
    """The command's target and flags, less those that only g++ knows."""
    machine = subprocess.check_output([command.compiler, "-dumpmachine"], text=True).strip()
    flags = [f"--target={machine}", *command.flags]
    on_nothing = [CLANG_TIDY, "--checks=-*,misc-*", os.devnull, "--", "-xc++", *flags]
    complaints = subprocess.run(on_nothing, capture_output=True, text=True).stdout
    unknown = re.findall(r"unknown argument:? '(.+?)'", complaints)
    return [flag for flag in flags if flag not in unknown] + EXTRA_FLAGS


def check(command: Command) -> str:
    """Returns "cached", "clean" or "faulty", and prints any findings."""
    record = CACHE / cache_key(command)
    if record.exists():
        return "cached"
    arguments = [CLANG_TIDY, "--quiet", str(command.source), "--", *clang_flags(command)]
    done = subprocess.run(arguments, cwd=command.folder, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or f"{command.source}: {done.stderr}", flush=True)
        return "faulty"
    record.touch()
    return "clean"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a folder that has been built")
    parser.add_argument("paths", type=Path, nargs="*", default=[ROOT], help="files or folders")
    parser.add_argument(
        "--each-isa", action="store_true", help="check a kernel for every instruction set, not one"
    )
    args = parser.parse_args()

    commands = [
        command
        for command in read_commands(args.build.resolve())
        if any(
            file.is_relative_to(path.resolve()) for file in command.members for path in args.paths
        )
    ]
    if not args.each_isa:
        commands = list({tuple(command.members): command for command in commands}.values())
    if not commands:
        sys.exit("no compile command matches; run this from the root of the checkout")
    CACHE.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = Counter(pool.map(check, commands))
    print("clang-tidy:", ", ".join(f"{count} {name}" for name, count in sorted(outcomes.items())))
    sys.exit(1 if outcomes["faulty"] else 0)


if __name__ == "__main__":
    main()
