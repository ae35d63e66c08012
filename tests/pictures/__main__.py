"""Makes the pictures whose names are given, or all of them."""

import sys
import tempfile
from pathlib import Path

from pictures.catalogue import MAKERS
from support.native import ROOT

stems = {Path(name).stem for names in MAKERS.values() for name in names}
wanted = set(sys.argv[1:]) or stems
if wanted - stems:
    sys.exit(f"usage: scripts/pictures [NAME...], of: {' '.join(sorted(stems))}")

for make, names in MAKERS.items():
    if wanted & {Path(name).stem for name in names}:
        with tempfile.TemporaryDirectory() as folder:
            for name, picture in zip(names, make(Path(folder)), strict=True):
                path = ROOT / "docs/images" / name
                picture.convert("RGB").save(path, quality=85, subsampling=0, optimize=True)
                print(path.relative_to(ROOT), flush=True)
