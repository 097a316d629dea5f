"""Runs clang-tidy over source files in batches: tidy.py BUILD_FOLDER FILE...

Nearly all of clang-tidy's time on a file goes into the standard headers. So files with the same
compiler flags are included into one translation unit, which pays for those headers once.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

CLANG_TIDY = "clang-tidy-19"
FILES_PER_BATCH = 24


@dataclass(frozen=True)
class Batch:
    flags: tuple[str, ...]
    sources: tuple[Path, ...]


def parsing_flags(command: str, source: Path, scratch: Path) -> tuple[str, ...]:
    """The flags of a g++ or nvcc command that decide how its source parses, as clang takes them."""
    compiler, *words = shlex.split(re.sub(r"-isystem[ =]", "-isystem", command))
    flags = [word for word in words if word.startswith(("-I", "-isystem", "-D", "-fopenmp", "-m"))]
    flags += ["-std=c++20", "-w", "-ferror-limit=0"]
    # Highway would otherwise compile a kernel once for each instruction set.
    flags += ["-DHWY_COMPILE_ONLY_STATIC"]
    if source.suffix == ".cu":
        # clang's CUDA wrapper includes this header, which CUDA 13 no longer has.
        (scratch / "texture_fetch_functions.h").touch()
        toolkit = Path(compiler).resolve().parent.parent
        flags += ["-xcuda", "--cuda-host-only", "-nocudalib", f"--cuda-path={toolkit}"]
        flags += [f"-isystem{scratch}", f"-isystem{toolkit}/include/cccl"]
    return tuple(flags)


def plan_batches(build: Path, sources: list[Path], scratch: Path) -> list[Batch]:
    database = json.loads((build / "compile_commands.json").read_text())
    commands = {Path(entry["file"]).resolve(): entry["command"] for entry in database}
    groups: dict[tuple[str, ...], list[Path]] = defaultdict(list)
    for source in sorted(sources):
        if source in commands:
            groups[parsing_flags(commands[source], source, scratch)].append(source)
        else:
            print(f"clang-tidy skips {os.path.relpath(source)}: {build.name} does not compile it")
    return [
        Batch(flags, tuple(members[first : first + FILES_PER_BATCH]))
        for flags, members in groups.items()
        for first in range(0, len(members), FILES_PER_BATCH)
    ]


def run_tidy(batch: Batch, scratch: Path, *options: str) -> str:
    """What clang-tidy has against the batch; empty if nothing."""
    with tempfile.NamedTemporaryFile("w", suffix=batch.sources[0].suffix, dir=scratch) as unit:
        unit.writelines(f'#include "{source}"  // NOLINT\n' for source in batch.sources)
        unit.flush()
        generated = f"--exclude-header-filter=^{re.escape(str(scratch.parent))}/"
        command = [CLANG_TIDY, "--quiet", generated, *options, unit.name, "--", *batch.flags]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode == 0:
        return ""
    return result.stdout or result.stderr or f"{CLANG_TIDY} ended with {result.returncode}\n"


def separate_clashes(batch: Batch, scratch: Path) -> list[Batch]:
    """Splits a batch until each part compiles: two files may use the same private name."""
    if len(batch.sources) == 1:
        return [batch]
    # clang-tidy will not run with no check at all, so this parses with one that costs nothing.
    errors = run_tidy(batch, scratch, "--checks=-*,bugprone-no-escape")
    if not errors:
        return [batch]
    blamed = tuple(
        source
        for source in batch.sources
        if re.search(rf"^{re.escape(str(source))}:\d+:\d+: error:", errors, re.MULTILINE)
    )
    if len(blamed) in (0, len(batch.sources)):
        blamed = batch.sources[len(batch.sources) // 2 :]
    others = tuple(source for source in batch.sources if source not in blamed)
    return [
        part
        for sources in (others, blamed)
        for part in separate_clashes(Batch(batch.flags, sources), scratch)
    ]


def main() -> int:
    build, *sources = (Path(argument).resolve() for argument in sys.argv[1:])
    if not (build / "compile_commands.json").exists():
        sys.exit("clang-tidy needs a build: cmake --preset test && cmake --build --preset test")

    # Inside the project, so that clang-tidy finds .clang-tidy above the batches.
    with (
        tempfile.TemporaryDirectory(dir=build) as folder,
        ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool,
    ):
        scratch = Path(folder)
        planned = plan_batches(build, sources, scratch)
        splits = pool.map(lambda batch: separate_clashes(batch, scratch), planned)
        batches = [batch for split in splits for batch in split]
        batches.sort(key=lambda batch: len(batch.sources), reverse=True)
        findings = "".join(pool.map(lambda batch: run_tidy(batch, scratch), batches))

    count = sum(len(batch.sources) for batch in batches)
    print(f"{findings}clang-tidy checked {count} files in {len(batches)} batches")
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
