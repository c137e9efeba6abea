"""A ColorChecker as a camera with known colours sees it."""

import numpy as np

# fmt: off
SRGB = np.array([
    [115, 82, 68], [194, 150, 130], [98, 122, 157], [87, 108, 67], [133, 128, 177], [103, 189, 170],
    [214, 126, 44], [80, 91, 166], [193, 90, 99], [94, 60, 108], [157, 188, 64], [224, 163, 46],
    [56, 61, 150], [70, 148, 73], [175, 54, 60], [231, 199, 31], [187, 86, 149], [8, 133, 161],
    [243, 243, 242], [200, 200, 200], [160, 160, 160], [122, 122, 121], [85, 85, 85], [52, 52, 52],
]) / 255
# fmt: on
LINEAR = np.where(SRGB <= 0.04045, SRGB / 12.92, ((SRGB + 0.055) / 1.055) ** 2.4)

GAINS = np.array([1.9, 1, 1.4])
MATRIX = np.array([[1.6, -0.45, -0.15], [-0.25, 1.5, -0.25], [0.05, -0.55, 1.5]])
CORNERS = np.array([[60, 50], [350, 30], [370, 260], [40, 230]])


def paint_chart(corners=CORNERS, level=0.8):
    """400x300 linear RGB from 0 to 1. The corners are those of dark skin, then along its row."""
    rows = []
    for (x, y), (u, v) in zip(corners, [(0, 0), (6, 0), (6, 4), (0, 4)], strict=True):
        rows += [[x, y, 1, 0, 0, 0, -u * x, -u * y, -u], [0, 0, 0, x, y, 1, -v * x, -v * y, -v]]
    y, x = np.mgrid[:300, :400]
    u, v, w = np.tensordot(np.linalg.svd(rows)[2][-1].reshape(3, 3), [x, y, 0 * x + 1], 1)
    u, v = u / w, v / w
    is_patch = (
        (abs(u - 3) < 3) & (abs(v - 2) < 2) & (abs(u % 1 - 0.5) < 0.42) & (abs(v % 1 - 0.5) < 0.42)
    )
    seen = level * LINEAR @ np.linalg.inv(MATRIX).T / GAINS
    return np.where(
        is_patch[..., None], seen[np.where(is_patch, 6 * (v // 1) + u // 1, 0).astype(int)], 0.01
    )


def require_true_colours(pipeline):
    words = dict(word.split("=") for word in pipeline.split())
    assert np.allclose(np.array(words["balance"].split(","), float), GAINS, atol=0.02)
    assert np.allclose(np.array(words["matrix"].split(","), float), MATRIX.ravel(), atol=0.03)
