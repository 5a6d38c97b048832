"""Draw the manual's images. images/CONFIG.FIGURE.png is that figure of configs/CONFIG.yaml."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

DOCS = Path(__file__).parent

if __name__ == "__main__":
    pages = [*DOCS.glob("*.md"), DOCS.parent / "README.md"]
    text = "".join(page.read_text(encoding="utf-8") for page in pages)
    for config, figure in sorted(set(re.findall(r"images/([\w-]+)\.([\w-]+)\.png", text))):
        with tempfile.TemporaryDirectory() as out:
            run = "run", DOCS.parent / "configs" / f"{config}.yaml", "--out", out
            subprocess.run(
                [sys.executable, "-m", "polyfit_cli", *run], capture_output=True, check=True
            )
            with Image.open(next(Path(out).glob(f"2*/{figure}.png"))) as image:
                small = image.convert("RGB").quantize(256, Image.Quantize.MEDIANCUT)
        small.save(DOCS / "images" / f"{config}.{figure}.png", optimize=True)
