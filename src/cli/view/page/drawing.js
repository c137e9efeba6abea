// Draws a picture, and what lies over it.

import { round } from "./dom.js";

const LEAST_SCALE_FOR_VALUES = 44;

function drawValues(context, viewport, { area, values }) {
  const [left, top, width, height] = area;
  const nChannels = values.length / (width * height);
  const { scale } = viewport;
  const size = Math.min(scale / 4.4, 13 * devicePixelRatio);

  Object.assign(context, {
    font: `${size}px monospace`,
    textAlign: "center",
    textBaseline: "middle",
  });
  Object.assign(context, {
    fillStyle: "#fff",
    strokeStyle: "#000c",
    lineWidth: size / 4,
    lineJoin: "round",
  });
  context.beginPath();
  values.forEach((value, i) => {
    const pixel = Math.floor(i / nChannels);
    const [x, y] = viewport.toCanvas([
      left + (pixel % width) + 0.5,
      top + Math.floor(pixel / width) + 0.5,
    ]);
    const line = y + ((i % nChannels) - (nChannels - 1) / 2) * size;
    const text = value === null ? "NaN" : round(value, 3);
    if (i % nChannels === 0) context.rect(x - scale / 2, y - scale / 2, scale, scale);
    context.strokeText(text, x, line);
    context.fillText(text, x, line);
  });
  Object.assign(context, { strokeStyle: "#0005", lineWidth: 1 });
  context.stroke();
}

function drawOutline(context, viewport, points, colour, isClosed = true) {
  context.beginPath();
  for (const point of points) context.lineTo(...viewport.toCanvas(point));
  if (isClosed) context.closePath();
  for (const [style, width] of [
    ["#000a", 4],
    [colour, 2],
  ]) {
    Object.assign(context, { strokeStyle: style, lineWidth: width * devicePixelRatio });
    context.stroke();
  }
}

export const listCorners = ([x, y, width, height]) => [
  [x, y],
  [x + width, y],
  [x + width, y + height],
  [x, y + height],
];

// From the frame into the picture. It is exact unless the pipeline warps.
function fromFrame({ corners, width, height }, [x, y]) {
  const [x0, y0, x1, y1, x2, y2] = corners;
  const across = [(x1 - x0) / width, (y1 - y0) / width];
  const down = [(x2 - x0) / height, (y2 - y0) / height];
  const area = across[0] * down[1] - across[1] * down[0];
  return [
    ((x - x0) * down[1] - (y - y0) * down[0]) / area,
    ((y - y0) * across[0] - (x - x0) * across[1]) / area,
  ];
}

// `marks` is an outline that the user is drawing, and `cursor` the pixel that the keys move.
export function draw(context, viewport, picture, { region, marks, cursor }) {
  const [x, y, width, height] = picture.area;
  const { scale } = viewport;

  context.clearRect(0, 0, ...viewport.canvasSize);
  context.imageSmoothingEnabled = scale * width < picture.bitmap.width || picture.scaled;
  context.drawImage(picture.bitmap, ...viewport.toCanvas([x, y]), scale * width, scale * height);
  if (picture.values && scale >= LEAST_SCALE_FOR_VALUES) drawValues(context, viewport, picture);
  if (region) {
    drawOutline(
      context,
      viewport,
      listCorners(region).map((point) => fromFrame(picture, point)),
      "#f0b849",
    );
  }
  if (marks) drawOutline(context, viewport, marks, "#5aa2ff", marks.length === 4);
  if (cursor) {
    const side = Math.max(1, 10 / scale);
    const corner = cursor.map((at) => Math.floor(at) + 0.5 - side / 2);
    drawOutline(context, viewport, listCorners([...corner, side, side]), "#fff");
  }
}
