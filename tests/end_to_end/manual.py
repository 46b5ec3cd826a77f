"""Reads the manual's examples, and follows a page as its reader would."""

import re
import subprocess
import sys
from typing import NamedTuple

from harness import ROOT, SWEEPS

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Shell examples that build or install something are the only ones that are not run.
BUILDS_OR_INSTALLS = re.compile(r"^(scripts/|cmake |cpack |micromamba |pip |sudo )", re.MULTILINE)


class Example(NamedTuple):
    language: str
    text: str
    file: str | None  # where the sentence before it tells the reader to put it


def examples(page):
    found = []
    for fence in re.finditer(r"^```(\w*)\n(.*?)^```$", text := page.read_text(), re.DOTALL | re.MULTILINE):
        paragraph = text[: fence.start()].rstrip().rpartition("\n\n")[2]
        file = re.search(r"\b(?:Save|Change)\s[^`]*`(\w+\.\w+)`", paragraph)
        found.append(Example(fence[1], fence[2], file and file[1]))
    return found


def follow(page, folder, environment):
    """Does what the page says, in `folder`, and returns what its Python examples print.

    An `output` block must be part of what the last shell example printed. A sweep that the reader is not told to save
    is run with a few trials. The Python examples run last, as one script.
    """

    def run(*command):
        result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True, timeout=600)
        assert result.returncode == 0, f"{command[-1]}\n{result.stdout}\n{result.stderr}"
        return result.stdout

    (folder / "experiments").symlink_to(SWEEPS.parent)
    printed, script = "", ""
    for number, (language, text, file) in enumerate(examples(page)):
        if file:
            (folder / file).write_text(text)
        elif language == "sh":
            printed = "" if BUILDS_OR_INSTALLS.search(text) else run("bash", "-euo", "pipefail", "-c", text)
        elif language == "output":
            assert text in printed
        elif language == "json":
            (folder / f"{number}.json").write_text(text)
            run("icasweep", "run", "--set", "trials=16", "-o", f"{number}.h5", f"{number}.json")
        elif language == "python":
            script += text
        elif language == "cpp":
            # test_install.py builds and runs these.
            assert text in [path.read_text() for path in (ROOT / "tests/end_to_end/consumer").iterdir()]
        else:
            assert language == "text", f"{page.name} has a block of an unknown kind:\n{text}"
    return run(sys.executable, "-B", "-c", script) if script else ""
