"""Trains demosaic=neural, which kernels/network.h describes, and writes its weights."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import torch
from scenes import Scenes
from torch import Tensor, nn
from torch.nn import functional

CHANNELS, N_LAYERS, N_INPUTS = 24, 6, 40
FLOOR = 2**-12
DECAY = 0.15
MARGIN = 2 + N_LAYERS
BATCH, BATCHES_PER_DRAW = 64, 128
N_PASSES = 3  # over each draw, which costs nearly as much as a pass
STEPS_PER_DRAW = N_PASSES * BATCHES_PER_DRAW

# Of each site of an RGGB cell: its own colour, and the two that it lacks in the kernels' order.
OWN = [0, 1, 1, 2]
MISSING = [1, 2, 0, 2, 2, 0, 1, 0]


def to_cells(images: Tensor, colours: list[int]) -> Tensor:
    sites = [i * 4 // len(colours) for i in range(len(colours))]
    return torch.stack(
        [images[:, c, s // 2 :: 2, s % 2 :: 2] for c, s in zip(colours, sites, strict=True)], 3
    )


def malvar(cells: Tensor) -> Tensor:
    """The missing colours, not clipped, of the cells that the network reaches."""
    mosaic = functional.pixel_shuffle(cells.permute(0, 3, 1, 2), 2)[:, 0]
    height, width = mosaic.shape[1:]
    results = []
    for site in range(4):

        def at(x: int, y: int, site: int = site) -> Tensor:
            x, y = MARGIN + x + site % 2, MARGIN + y + site // 2
            return mosaic[:, y : y + height - 2 * MARGIN : 2, x : x + width - 2 * MARGIN : 2]

        across1, across2 = (at(-i, 0) + at(i, 0) for i in (1, 2))
        down1, down2 = (at(0, -i) + at(0, i) for i in (1, 2))
        corners = at(-1, -1) + at(1, -1) + at(-1, 1) + at(1, 1)
        if OWN[site] == 1:
            common = 5 * at(0, 0) - corners
            results += [
                common + 4 * across1 - across2 + down2 / 2,
                common + 4 * down1 - down2 + across2 / 2,
            ]
        else:
            curvature = at(0, 0) - (across2 + down2) / 4
            results += [2 * (across1 + down1) + 4 * curvature, 2 * corners + 6 * curvature]
    return torch.stack(results, 3) / 8


def describe(cells: Tensor) -> tuple[Tensor, Tensor]:
    """The network's inputs, and the reciprocal of the local contrast."""
    height, width = cells.shape[1] - 2, cells.shape[2] - 2
    around = [cells[:, i // 3 : i // 3 + height, i % 3 : i % 3 + width] for i in range(9)]
    centre = around.pop(4)
    differences = torch.cat([cell - centre for cell in around], 3)
    contrast = differences.abs().mean(3, keepdim=True)
    colour = 4 * centre / (centre.sum(3, keepdim=True) + 4 * contrast + FLOOR)
    level = 1 / (1 + contrast * torch.tensor([0, 16, 64, 256]))
    context = contrast * torch.stack([colour, level], 4).flatten(3)
    return torch.cat([differences, context], 3), 1 / (contrast + FLOOR)


def gate(sums: Tensor, scale: Tensor, bias: Tensor) -> Tensor:
    return sums[..., :CHANNELS] * (sums[..., CHANNELS:] * scale + bias).clamp(0, 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Parameter(0.08 * torch.randn(2 * CHANNELS, N_INPUTS))
        self.layers = nn.Parameter(0.05 * torch.randn(N_LAYERS, 2 * CHANNELS, 4 * CHANNELS))
        self.biases = nn.Parameter(torch.full((1 + N_LAYERS, CHANNELS), 0.5))
        self.last = nn.Parameter(0.01 * torch.randn(8, CHANNELS))

    def forward(self, inputs: Tensor, scale: Tensor) -> Tensor:
        kind = inputs.dtype
        features = gate(inputs @ self.first.T.to(kind), scale, self.biases[0]).to(kind)
        for number, layer in enumerate(self.layers.to(kind)):
            weights = layer.view(-1, 2, 2, CHANNELS).permute(0, 3, 1, 2)
            sums = functional.conv2d(features.permute(0, 3, 1, 2), weights).permute(0, 2, 3, 1)
            own = slice(None, -1) if number % 2 else slice(1, None)
            scale = scale[:, own, own]
            features = (features[:, own, own] + gate(sums, scale, self.biases[1 + number])).to(kind)
        return (features @ self.last.T.to(kind)).float()

    def save(self, path: Path) -> None:
        parts = [self.first, self.layers, self.last, self.biases]
        path.write_bytes(
            torch.cat([part.flatten() for part in parts]).half().numpy(force=True).tobytes()
        )


def orthogonalise(matrices: Tensor) -> Tensor:
    """The Newton-Schulz iteration of the Muon optimiser (Jordan and others, 2024)."""
    x = (matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)).bfloat16()
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(
            x, torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445
        )
    return x.float()


def make_step(network: Network, batch: list[Tensor], rate: Tensor) -> Callable[[], Tensor]:
    """One step on whatever `batch` then holds. On a GPU it is compiled, and replayed as a graph."""
    is_on_gpu = rate.is_cuda
    adam = torch.optim.Adam(
        [network.biases, network.last], rate, (0.9, 0.99), fused=is_on_gpu, capturable=is_on_gpu
    )
    momentum = torch.zeros(1 + N_LAYERS, 2 * CHANNELS, 4 * CHANNELS)

    def find_loss(inputs: Tensor, scale: Tensor, wanted: Tensor, gain: Tensor) -> Tensor:
        errors = (network(inputs, scale) - wanted).square().mean((1, 2, 3)) / gain**2
        # Between the mean error, which the hardest scenes would rule, and its mean logarithm.
        loss: Tensor = (errors + 4e-6).pow(0.4).mean()
        return loss

    compiled = torch.compile(find_loss, disable=not is_on_gpu)

    def step() -> Tensor:
        network.zero_grad()
        loss = compiled(*batch)
        torch.autograd.backward(loss)
        # A gate that opens beside a flat area now and then gives a gradient many times the usual.
        nn.utils.clip_grad_norm_(network.parameters(), 1e-3)
        adam.step()
        network.biases.data.clamp_(0, 1)
        assert network.first.grad is not None
        assert network.layers.grad is not None
        first = functional.pad(network.first.grad, (0, 4 * CHANNELS - N_INPUTS))
        gradients = torch.cat([first[None], network.layers.grad])
        update = 2 * orthogonalise(gradients.lerp(momentum.lerp_(gradients, 0.05), 0.95))
        network.first.data -= rate * (update[0, :, :N_INPUTS] + DECAY * network.first.data)
        network.layers.data -= rate * (update[1:] + DECAY * network.layers.data)
        return loss.detach()

    if not is_on_gpu:
        return step
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        loss = step()

    def replay() -> Tensor:
        graph.replay()
        return loss

    return replay


def draw_batches(scenes: Scenes) -> list[Tensor]:
    truth, sensed, gain = scenes.draw(BATCH * BATCHES_PER_DRAW)
    cells = to_cells(sensed, OWN)
    inputs, scale = describe(cells)
    edge = MARGIN // 2
    wanted = to_cells(truth, MISSING)[:, edge:-edge, edge:-edge] - malvar(cells)
    return [part.unflatten(0, (-1, BATCH)) for part in (inputs.bfloat16(), scale, wanted, gain)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photographs", type=Path, help="the folder that photographs.py has filled")
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=115_200)
    parser.add_argument("--generated", type=int, default=32_768, help="scenes")
    parser.add_argument("--rate", type=float, default=4e-4)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()

    torch.manual_seed(options.seed)
    torch.set_default_device("cuda" if torch.cuda.is_available() else "cpu")
    torch.backends.cudnn.benchmark = True
    scenes, network, rate = (
        Scenes(options.photographs, options.generated),
        Network(),
        torch.tensor(1e-6),
    )
    batch = [part[0].clone() for part in draw_batches(scenes)]
    step = make_step(network, batch, rate)
    n_draws = options.steps // STEPS_PER_DRAW
    start = time.monotonic()
    for number in range(n_draws):
        rate.fill_(options.rate * min((number + 1) / 3, 1 - number / n_draws))
        for parts in N_PASSES * list(zip(*draw_batches(scenes), strict=True)):
            torch._foreach_copy_(batch, parts)
            loss = step()
        if number % 50 == 0 or number == n_draws - 1:
            seconds = time.monotonic() - start
            print(f"draw {number + 1} of {n_draws}: loss {loss:.5f}, {seconds:.2f} s", flush=True)
            network.save(options.weights)


if __name__ == "__main__":
    main()
