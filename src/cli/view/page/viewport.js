// Which part of a picture a canvas shows. Points are [x, y], and a pixel spans one unit.

import { clamp } from "./dom.js";

const LARGEST_SCALE = 96;

export class Viewport {
  canvasSize = [1, 1];
  pictureSize = [1, 1];
  #scale = null; // null fits the picture
  #centre = [0, 0];

  get #fittingScale() {
    return Math.min(...this.canvasSize.map((side, i) => side / this.pictureSize[i]), LARGEST_SCALE);
  }

  // Of the canvas's pixels, for each of the picture's.
  get scale() {
    return this.#scale ?? this.#fittingScale;
  }

  get centre() {
    return this.pictureSize.map((side, i) => {
      const half = this.canvasSize[i] / this.scale / 2;
      return 2 * half >= side ? side / 2 : clamp(this.#centre[i], half, side - half);
    });
  }

  // As x, y, width and height; null for all of it.
  get area() {
    if (this.#scale === null) return null;
    return [...this.toPicture([0, 0]), ...this.canvasSize.map((side) => side / this.scale)];
  }

  toPicture(point) {
    return this.centre.map(
      (centre, i) => centre + (point[i] - this.canvasSize[i] / 2) / this.scale,
    );
  }

  toCanvas(point) {
    return this.centre.map(
      (centre, i) => (point[i] - centre) * this.scale + this.canvasSize[i] / 2,
    );
  }

  fit() {
    this.#scale = null;
  }

  // Keeps `point` of the picture where it is on the canvas.
  zoom(scale, point = this.centre) {
    const place = this.toCanvas(point);
    this.#centre = this.centre;
    this.#scale =
      scale <= this.#fittingScale && scale !== 1 ? null : Math.min(scale, LARGEST_SCALE);
    this.drag(point, place);
  }

  // Brings `point` of the picture to `place` on the canvas.
  drag(point, place) {
    this.#centre = point.map((at, i) => at - (place[i] - this.canvasSize[i] / 2) / this.scale);
  }

  reveal(point) {
    const margin = this.scale / 2;
    const place = this.toCanvas(point).map((at, i) =>
      clamp(at, margin, this.canvasSize[i] - margin),
    );
    this.drag(point, place);
  }
}
