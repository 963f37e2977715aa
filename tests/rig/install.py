"""Unpacks the released grok from xAI's npm package, and prints its path."""

import subprocess
import sys
from pathlib import Path

VERSION = "1.0.41"
_UNPACK = """
const fs = require("fs"), [packed, target] = process.argv.slice(1);
const program = require("zlib").brotliDecompressSync(fs.readFileSync(packed));
fs.writeFileSync(target + ".part", program, {mode: 0o755});
fs.renameSync(target + ".part", target);
"""


def install(folder):
    program = folder / "grok"
    if not program.exists():
        folder.mkdir(parents=True, exist_ok=True)
        options = ["--silent", "--ignore-scripts", "--no-package-lock", "--prefix", folder]
        package = f"@xai-official/grok@{VERSION}"
        subprocess.run(["npm", "install", *options, package], check=True, stdout=sys.stderr)
        packed = next(folder.glob("node_modules/@xai-official/grok-*/bin/grok.br"))
        subprocess.run(["node", "-e", _UNPACK, packed, program], check=True)
    return program


if __name__ == "__main__":
    print(install(Path(sys.argv[1]).resolve() / VERSION))
