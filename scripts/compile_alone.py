"""Usage: compile_alone.py BUILD

Has Clang parse each header of the library, and each source that shares a translation unit, alone.
BUILD is a folder that CMake has configured without a unity build.

Most of that time would go into a few large headers. So a file gets those of them that it includes
anyway, and no others, as a precompiled header.
"""

import functools
import itertools
import json
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# The largest first. A file gets one of these, and fmt and doctest with it if it has them too.
LARGE = (
    "lapsrl/experiment/registry.hpp",
    "lapsrl/models/model.hpp",
    "lapsrl/samplers/langevin_options.hpp",
    "lapsrl/core/env_spec.hpp",
    "lapsrl/core/linalg.hpp",
)
LIBRARIES = {"fmt/format.h", "doctest/doctest.h"}
INCLUDE = re.compile(r'^#include [<"]([^>"]+)[>"]', re.MULTILINE)


@functools.cache
def includes(file: Path) -> frozenset[str]:
    found = set(INCLUDE.findall(file.read_text()))
    for name in list(found):
        own = ROOT / name.removeprefix("lapsrl/")
        if own.is_file():
            found |= includes(own)
    return frozenset(found)


def large_includes(file: Path) -> frozenset[str]:
    names = includes(file)
    return (names & LIBRARIES).union([name for name in LARGE if name in names][:1])


def main(build: Path) -> int:
    entries = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]): shlex.split(entry["command"]) for entry in entries}
    clang = ["clang++-22", "-std=c++20", "-Wno-everything", "-Werror=undefined-inline"]
    for command in (commands[ROOT / "core/version.cpp"], commands[ROOT / "tests/support/main.cpp"]):
        for before, word in itertools.pairwise(command):
            if word.startswith(("-I", "-D")) or "-isystem" in (before, word):
                clang.append(word)

    folders = [ROOT / link.name for link in (build / "include/lapsrl").iterdir() if link.is_dir()]
    files = [file for folder in folders for file in folder.rglob("*.[ch]pp")]
    files += [file for file in commands if file.is_relative_to(ROOT / "tests")]

    def precompile(names: frozenset[str]) -> list[str]:
        header = build / f"large-{'-'.join(sorted(Path(name).stem for name in names))}.hpp"
        header.write_text("".join(f"#include <{name}>\n" for name in sorted(names)))
        output = f"{header}.pch"
        subprocess.run([*clang, "-fpch-instantiate-templates", header, "-o", output], check=True)
        return ["-include-pch", output]

    def compiles(file: Path) -> bool:
        flags = precompiled[large_includes(file)]
        if file.suffix == ".cpp":  # A header's templates are parsed in its own turn.
            flags = [*flags, "-Xclang", "-fdelayed-template-parsing"]
        command = [*clang, *flags, "-fsyntax-only", "-xc++", "-"]
        done = subprocess.run(command, input=f'#include "{file}"', text=True, check=False)
        return done.returncode == 0

    with ThreadPoolExecutor(int(subprocess.check_output(ROOT / "scripts/processors"))) as pool:
        kinds = list({large_includes(file) for file in files})
        precompiled = dict(zip(kinds, pool.map(precompile, kinds)))
        failures = list(pool.map(compiles, files)).count(False)
    for flags in precompiled.values():
        Path(flags[1]).unlink()
    print(f"{len(files) - failures} of {len(files)} files compile alone")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()))
