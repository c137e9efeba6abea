"""A camera into a torchvision model, with no copy between. Arguments: [CAMERA [WEIGHTS|none]]."""

import sys

import gpugrab
import torch
from torchvision.models import resnet18

camera, weights = sys.argv[1:] + ["sim", "DEFAULT"][len(sys.argv) - 1 :]
model = resnet18(weights=None if weights == "none" else weights).cuda().half().eval()
pipeline = "gamma=srgb resize=224x224 mean=.485,.456,.406 std=.229,.224,.225 output=chw16f"

with gpugrab.Stream(camera, pipeline, policy="latest") as stream, torch.inference_mode():
    for _, frame in zip(range(30), stream, strict=False):
        tensor = torch.from_dlpack(frame)
        scores = model(tensor[None]).softmax(1)
        assert tensor.data_ptr() == frame.image.device_pointer
        assert scores.isfinite().all()
        print(f"frame {frame.id}: class {scores.argmax()} with {scores.max():.0%}")
