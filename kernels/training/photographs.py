"""Fetches the photographs that demosaic=neural learns from, on Debian 12: photographs.py FOLDER

Shrinking them removes the traces of JPEG and of their own cameras' demosaic.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from PIL import Image

SHRINK = 2.5
LONGEST_SIDE = 1200

# Each package's copyright file names the photographers and their licences.
PACKAGES = {
    "libjxl-testdata": ["flower/flower.png", "wesaturate/500px/*_srgb8.png"],
    "lomiri-wallpapers-16.04": ["*.jpg"],
    "lomiri-wallpapers-20.04": ["Kleiber*.jpg", "Painting*.jpg"],
    "mate-backgrounds": ["nature/*.jpg", "Elephants_3840x2160.jpg"],
    "palapeli-data": ["collection/*.jpg"],
    "plasma-workspace-wallpapers": ["images/2560x1600.jpg", "SafeLanding/*/*/5120x2880.jpg"],
    "ukui-wallpapers": ["2004default.jpg", "string.jpg"],
}


def shrink(path: Path) -> Image.Image:
    image = Image.open(path).convert("RGB")
    is_small_already = path.parent.name == "500px"
    factor = 1 if is_small_already else max(SHRINK, max(image.size) / LONGEST_SIDE)
    size = round(image.width / factor), round(image.height / factor)
    return image.resize(size, Image.Resampling.LANCZOS)


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for package, patterns in PACKAGES.items():
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run(["apt-get", "-qq", "download", package], cwd=scratch, check=True)
            subprocess.run(["dpkg", "-x", *Path(scratch).glob("*.deb"), scratch], check=True)
            paths = sorted(path for pattern in patterns for path in Path(scratch).rglob(pattern))
            for number, path in enumerate(path for path in paths if not path.is_symlink()):
                shrink(path).save(folder / f"{package}-{number:02}.webp", lossless=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
