"""Cameras into a pretrained classifier as one batch, with no copy between.

Each photograph is shown to a simulated camera, and the label that comes through that camera is held
against the one that the model gives the file. It needs a recent timm, and no GPU.
"""

import argparse
import sys
from pathlib import Path
from typing import Any, Literal

import gpugrab
import timm
import torch
from PIL import Image

N_SETS = 3


def find_centre(length: int, resized: int, size: int) -> tuple[int, int]:
    """Start and length of what timm keeps of an axis: it resizes first, and crops whole pixels."""
    return round(round((resized - size) / 2) * length / resized), round(size * length / resized)


def open_stream(
    photograph: Path, config: dict[str, Any], backend: Literal["auto", "cuda", "cpu"]
) -> gpugrab.Stream:
    """Its pipeline does what the model's own transform does: the centre, resized and normalised."""
    camera = gpugrab.Camera(f"sim:{photograph}")
    camera.set_trigger_source("Software")
    size = config["input_size"][-1]
    short_side = int(size / config["crop_pct"])
    lengths = camera["Width"], camera["Height"]
    (x, width), (y, height) = (
        find_centre(length, length * short_side // min(lengths), size) for length in lengths
    )
    mean, std = (",".join(map(str, config[key])) for key in ("mean", "std"))
    pipeline = (
        f"demosaic=best crop={width}x{height}+{x}+{y} "
        f"resize={size}x{size} mean={mean} std={std} output=chw32f"
    )
    return gpugrab.Stream(camera, pipeline, backend=backend)


def classify_files(model: Any, photographs: list[Path], config: dict[str, Any]) -> list[int]:
    transform = timm.data.create_transform(**config)
    batch = torch.stack([transform(Image.open(path).convert("RGB")) for path in photographs])
    return list(model(batch).argmax(1).tolist())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", nargs="+", type=Path)
    parser.add_argument(
        "--model",
        default="timm/resnet18.a1_in1k",
        help="an ImageNet model on the Hugging Face hub, or a folder with its files",
    )
    parser.add_argument("--backend", default="auto", choices=["auto", "cuda", "cpu"])
    options = parser.parse_args()

    origin = "local-dir" if Path(options.model).is_dir() else "hf-hub"
    model = timm.create_model(f"{origin}:{options.model}", pretrained=True).eval()
    config = timm.data.resolve_model_data_config(model)
    name = timm.data.ImageNetInfo().index_to_description
    streams = [open_stream(path, config, options.backend) for path in options.photographs]
    expected = classify_files(model, options.photographs, config)
    n_different = 0

    with gpugrab.Rig(streams, batch=True, wait=5) as rig:
        for _ in range(N_SETS):
            rig.trigger()
            frame_set = rig.pop()
            batch = torch.from_dlpack(frame_set)
            scores, labels = model.to(batch.device)(batch).softmax(1).max(1)

            print(f"trigger {frame_set.trigger_number}: {tuple(batch.shape)} on {batch.device}")
            for i, path in enumerate(options.photographs):
                # The batch has zeros for a camera whose frame was lost.
                if not frame_set.mask[i]:
                    print(f"  {path.name}: no frame")
                    continue
                label = int(labels[i])
                verdict = "as" if label == expected[i] else f"but {name(expected[i])}"
                print(f"  {path.name}: {name(label)} ({scores[i]:.0%}), {verdict} in the file")
                n_different += label != expected[i]
    return 1 if n_different else 0


if __name__ == "__main__":
    with torch.no_grad():
        sys.exit(main())
