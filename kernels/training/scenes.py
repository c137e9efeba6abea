"""Batches of small RGB scenes to learn from: photographs and generated ones, freely varied."""

import math
from pathlib import Path

import numpy
import torch
from PIL import Image
from torch import Tensor
from torch.nn import functional

SIDE = 80
GENERATED_SHARE = 0.25


def draw(count: int, low: float = 0, high: float = 1, channels: int = 1) -> Tensor:
    return low + (high - low) * torch.rand(count, channels, 1, 1)


def sometimes(share: float, changed: Tensor, plain: Tensor | float) -> Tensor:
    return torch.where(draw(len(changed)) < share, changed, plain)


def blur(images: Tensor) -> Tensor:
    padded = functional.pad(images, (1, 1, 1, 1), mode="reflect")
    across = padded[..., :-2] + 2 * padded[..., 1:-1] + padded[..., 2:]
    return (across[..., :-2, :] + 2 * across[..., 1:-1, :] + across[..., 2:, :]) / 16


def cut(image: Tensor) -> Tensor:
    squares = image.unfold(2, SIDE, SIDE // 4).unfold(3, SIDE, SIDE // 4)
    return squares[0].flatten(1, 2).transpose(0, 1).half()


def turn(image: Tensor, angle: float) -> Tensor:
    height, width = image.shape[2:]
    cos, sin = math.cos(angle), math.sin(angle)
    matrix = torch.tensor([[[cos, sin * height / width, 0], [-sin * width / height, cos, 0]]])
    grid = functional.affine_grid(matrix, list(image.shape), align_corners=False)
    return functional.grid_sample(image, grid, "bicubic", "reflection", align_corners=False)


def cut_photographs(folder: Path) -> Tensor:
    """Squares at several scales and angles. The smaller scales have the finest detail."""
    squares = []
    for path in sorted(folder.glob("*.webp")):
        image = torch.tensor(numpy.array(Image.open(path))).permute(2, 0, 1)[None] / 255
        squares.append(cut(image))
        for number, scale in enumerate([0.85, 0.75, 0.65, 0.55, 0.5, 0.45, 0.4, 0.35]):
            size = [max(SIDE, round(side * scale)) for side in image.shape[2:]]
            turned = turn(image, float(torch.randn(())) * 0.4) if number % 2 else image
            squares.append(
                cut(functional.interpolate(turned, size, mode="bicubic", antialias=True))
            )
    return torch.cat(squares)


def draw_colour(count: int, saturation: Tensor) -> Tensor:
    return torch.lerp(draw(count), draw(count, channels=3), saturation * draw(count, 0.3, 1))


def generate(count: int, textures: Tensor) -> Tensor:
    """Overlapping discs and bars, plain, textured or striped, at twice the size and then shrunk."""
    places = torch.arange(2 * SIDE) / 2
    saturation, size = draw(count) ** 2, 2 * 10 ** draw(count)
    scene = draw_colour(count, saturation).expand(-1, -1, 2 * SIDE, 2 * SIDE)
    for layer in range(48):
        angle = sometimes(
            0.4, (draw(count, 0, 2).floor() + draw(count, -0.06, 0.06)) / 2, draw(count)
        )
        cos, sin = (math.pi * angle).cos(), (math.pi * angle).sin()
        x, y = places - draw(count, 0, SIDE), places[:, None] - draw(count, 0, SIDE)
        u, v = x * cos + y * sin, y * cos - x * sin
        half_width = (
            size * 8 ** draw(count, -1, 0.5) * (40 if layer == 0 else 3 if layer < 8 else 1)
        )
        near, far = u.abs() / half_width, v.abs() / (half_width * 10 ** draw(count))
        inside = sometimes(0.5, near.maximum(far), near.hypot(far)) < 1
        cycles = draw(count, 0.05, 0.52) * u + sometimes(0.4, draw(count, -3e-3, 3e-3), 0) * (
            u * u + v * v
        )
        wave = (2 * math.pi * (cycles + draw(count))).sin()
        stripes = 0.5 + 0.5 * sometimes(0.4, (3 * wave + draw(count, -2, 2)).clamp(-1, 1), wave)
        colour = draw_colour(count, saturation)
        other = sometimes(
            0.6, colour + draw(count, -0.8, 0.8), draw_colour(count, saturation)
        ).clamp(0, 1)
        fill = torch.lerp(colour, other, sometimes(0.6 if layer == 0 else 0.25, stripes, 0))
        is_drawn = draw(count) < (1 if layer == 0 else (6 / size).clamp(max=1))
        scene = torch.where(inside & is_drawn, fill, scene)
    scene = functional.interpolate(scene, SIDE, mode="bicubic", antialias=True)
    grain = textures.mean(1, keepdim=True)
    return scene * (1 + draw(count, -1, 2).clamp(min=0) * (grain - blur(blur(grain))))


def draw_zone_plates(count: int) -> Tensor:
    """Parts of plates without colour, which reach the limit of the pixel grid."""
    places = torch.arange(SIDE) - SIDE / 2
    x, y, chirp = places, places[:, None], 1e-4 * 40 ** draw(count)
    slope = draw(count, -0.5, 0.5) * x + draw(count, -0.5, 0.5) * y
    cycles = sometimes(0.5, 0.6 * slope, slope) + chirp * (x * x + y * y)
    return (0.5 + draw(count, 0.1, 0.5) * (2 * math.pi * cycles).cos()).expand(-1, 3, -1, -1)


def vary(scenes: Tensor) -> Tensor:
    """Other cameras' sharpness, colours and resolution of colour."""
    count = len(scenes)
    scenes = sometimes(0.5, scenes.flip(2), scenes)
    scenes = sometimes(0.5, scenes.flip(3), scenes)
    scenes = sometimes(0.5, scenes.transpose(2, 3), scenes)
    order = torch.rand(count, 3, 1, 1).argsort(1).expand_as(scenes)
    scenes = sometimes(0.25, scenes.gather(1, order), scenes)
    scenes = scenes + sometimes(0.6, draw(count, -0.4, 0.9), 0) * (scenes - blur(scenes))
    luma = (scenes * torch.tensor([0.3, 0.59, 0.11])[:, None, None]).sum(1, keepdim=True)
    chroma = scenes - luma
    softer = torch.lerp(chroma, blur(chroma), draw(count, 0.5, 2).clamp(max=1)) * draw(
        count, 0.4, 1.1
    )
    chroma = sometimes(0.4, softer, chroma * sometimes(0.5, draw(count, 0.8, 1.8), 1))
    grain = sometimes(0.4, draw(count, 0, 0.012), 0) * torch.randn_like(luma)
    return (luma + grain + chroma).clamp(0, 1)


def expose(scenes: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The scenes as they should come out and as a sensor gives them, and how bright they are."""
    count = len(scenes)
    is_linear = draw(count) < 0.2
    casts = sometimes(0.4, draw(count, 0.45, 1, channels=3), 1)
    gain = torch.where(is_linear, sometimes(0.5, 16 ** -draw(count), 1), draw(count, 0.8, 1.15))
    scenes = (torch.where(is_linear, scenes**2.2 * casts, scenes) * gain).clamp(0, 1)
    levels = torch.where(is_linear, 4095, 255)
    scenes = (scenes * levels).round() / levels
    sigma = sometimes(0.1, 0.1 * draw(count) ** 2 * gain, 0) * sometimes(
        0.5, (2 * scenes / gain).sqrt(), 1
    )
    return scenes, (scenes + sigma * torch.randn_like(scenes)).clamp(0, 1), gain.flatten()


class Scenes:
    def __init__(self, folder: Path, n_generated: int) -> None:
        self.photographs = cut_photographs(folder)
        detail = [
            (part - blur(part)).float().std((1, 2, 3)) for part in self.photographs.split(4096)
        ]
        self.odds = torch.cat(detail).clamp(max=0.05) + 1e-3
        parts = [generate(512, self.pick(512)).half() for _ in range(max(n_generated // 512, 1))]
        self.generated = torch.cat(parts)

    def pick(self, count: int) -> Tensor:
        return self.photographs[torch.multinomial(self.odds, count, replacement=True)].float()

    def draw(self, count: int) -> tuple[Tensor, Tensor, Tensor]:
        generated = self.generated[torch.randint(len(self.generated), (count,))].float()
        scenes = vary(sometimes(GENERATED_SHARE, generated, self.pick(count)))
        return expose(sometimes(0.08, draw_zone_plates(count), scenes))
