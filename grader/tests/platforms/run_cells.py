"""Runs a notebook's code cells in order, as IPython runs Python, `!COMMAND` and `%%writefile`."""

import json
import subprocess
import sys
from pathlib import Path

names: dict[str, object] = {}
for cell in json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["cells"]:
    source = "".join(cell["source"])
    first_line, _, rest = source.partition("\n")
    if cell["cell_type"] != "code":
        continue
    if first_line.startswith("%%writefile "):
        Path(first_line.split(maxsplit=1)[1]).write_text(rest + "\n", encoding="utf-8")
    elif first_line.startswith("!"):
        subprocess.run(source[1:], shell=True, check=False)
    else:
        exec(source, names)  # noqa: S102 - running a cell is the point
