// One camera's live picture, with its mouse and keys.

import { byId, clamp, on, round, setText } from "./dom.js";
import { draw, listCorners } from "./drawing.js";
import { Viewport } from "./viewport.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const STATE_COLOURS = { running: "good", reconnecting: "warning", failed: "bad" };
const RATE_MS = 1900;

const span = (a, b) => [
  Math.min(a[0], b[0]),
  Math.min(a[1], b[1]),
  Math.abs(a[0] - b[0]),
  Math.abs(a[1] - b[1]),
];

export class Tile {
  viewport = new Viewport();
  #cursor = null;
  #usesKeys = false;
  #grabbed = null;
  #marking = null;
  #counted = null;
  #newest = null;
  #isDrawingDue = false;

  constructor(camera) {
    this.camera = camera;
    this.element = byId("tile").content.firstElementChild.cloneNode(true);
    this.canvas = this.#find("canvas");
    new ResizeObserver(() => this.#resize()).observe(this.canvas);
    camera.addEventListener("picture", () => this.#showPicture());
    camera.addEventListener("status", () => this.#showStatus());
    on(this.#find(".trouble button"), "click", () => camera.change("restart"));
    on(this.canvas, "pointerdown", (event) => this.#press(event));
    on(this.canvas, "pointermove", (event) => this.#move(event));
    on(this.canvas, "pointerup", (event) => this.#release(event));
    on(this.canvas, "keydown", (event) => this.#type(event));
    on(this.canvas, "wheel", (event) => {
      event.preventDefault();
      this.zoomBy(
        2 ** -clamp(event.deltaY / 200, -1, 1),
        this.viewport.toPicture(this.#locate(event)),
      );
    });
  }

  #find(selector) {
    return this.element.querySelector(selector);
  }

  #resize() {
    const size = [this.canvas.clientWidth, this.canvas.clientHeight];
    this.viewport.canvasSize = size.map((side) => Math.max(Math.round(side * devicePixelRatio), 1));
    [this.canvas.width, this.canvas.height] = this.viewport.canvasSize;
    this.update();
  }

  update() {
    this.camera.setView({ area: this.viewport.area, probe: this.#cursor?.map(Math.floor) });
    if (this.#isDrawingDue || !this.camera.picture) return;
    this.#isDrawingDue = true;
    requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const { picture, region } = this.camera;
    let marks = this.#marking && [...this.#marking.points, this.#cursor ?? this.viewport.centre];
    if (marks?.length === 2 && this.#marking.count === 2) marks = listCorners(span(...marks));

    this.#isDrawingDue = false;
    const cursor = this.#usesKeys ? this.#cursor : null;
    draw(this.canvas.getContext("2d"), this.viewport, picture, { region, marks, cursor });
    const zoom = `${round(100 * this.viewport.scale, 3)}%${picture.scaled ? ", scaled preview" : ""}`;
    setText(
      this.#find(".about"),
      `${picture.format} → ${picture.width} × ${picture.height} · ${zoom}`,
    );
  }

  #showPicture() {
    const { width, height, probe } = this.camera.picture;
    const values = probe?.values.map(
      (value, i) => `${probe.channels[i]} ${value === null ? "NaN" : round(value, 5)}`,
    );

    this.viewport.pictureSize = [width, height];
    setText(this.#find(".probe"), probe ? `x ${probe.x}, y ${probe.y}: ${values.join(" · ")}` : "");
    this.#showTrouble();
    this.update();
  }

  #showRate() {
    const { delivered, dropped } = this.camera.status;
    const now = {
      time: performance.now(),
      frames: delivered + dropped,
      shown: this.camera.nPictures,
    };
    const before = this.#counted ?? now;
    const rate = (key) =>
      ((1000 * Math.max(now[key] - before[key], 0)) / (now.time - before.time)).toFixed(1);

    if (now.frames !== this.#newest?.frames) this.#newest = now;
    if (now.time - this.#newest.time > RATE_MS) {
      setText(
        this.#find(".rate"),
        `No frame for ${Math.round((now.time - this.#newest.time) / 1000)} s`,
      );
    } else if (now.time - before.time > RATE_MS) {
      setText(this.#find(".rate"), `${rate("frames")} frames/s, ${rate("shown")} shown`);
    }
    if (now.time - before.time > RATE_MS || before === now) this.#counted = now;
  }

  #showStatus() {
    const { name, title, state, recording, incomplete, starved, missed } = this.camera.status;
    const nLost = incomplete + starved + missed;
    const hasLoss = state === "running" && nLost > 0;

    setText(this.#find("h2"), name);
    setText(this.#find(".title"), title);
    this.canvas.ariaLabel = `Live picture of ${name}`;
    setText(this.#find(".state"), hasLoss ? `${state}, ${nLost} lost` : state);
    this.#find(".state").className =
      `state badge ${hasLoss ? "warning" : (STATE_COLOURS[state] ?? "")}`;
    this.#find(".recording").hidden = !recording;
    setText(
      this.#find(".recording"),
      recording?.error ??
        `● ${recording?.written} recorded${recording?.lost ? `, ${recording.lost} lost` : ""}`,
    );
    this.#showTrouble();
    this.#showRate();
    this.update();
  }

  #showTrouble() {
    const { state, error } = this.camera.status ?? {};
    const trouble = error ?? (this.camera.picture ? null : "Waiting for the first frame");

    this.#find(".trouble").hidden = !trouble;
    setText(
      this.#find(".trouble p"),
      state === "reconnecting" ? `${trouble}. Waiting for it to come back.` : (trouble ?? ""),
    );
    this.#find(".trouble button").hidden = state !== "failed";
  }

  zoomTo(scale, point) {
    if (scale === null) this.viewport.fit();
    else this.viewport.zoom(scale, point ?? (this.#usesKeys ? this.#cursor : undefined));
    this.update();
  }

  zoomBy(factor, point) {
    this.zoomTo(this.viewport.scale * factor, point);
  }

  // Has the user mark `count` points of the picture. Gives null if they give up.
  markPoints(count, hint) {
    this.endMarking();
    setText(this.#find(".hint"), `${hint} Or use the arrows and Enter; Escape cancels.`);
    this.#find(".hint").hidden = false;
    this.canvas.classList.add("marking");
    this.canvas.focus();
    return new Promise((resolve) => {
      this.#marking = { count, points: [], resolve };
    });
  }

  async markArea(hint) {
    const points = await this.markPoints(2, hint);
    return points && span(...points);
  }

  endMarking(points = null) {
    this.#marking?.resolve(points);
    this.#marking = null;
    this.#find(".hint").hidden = true;
    this.canvas.classList.remove("marking");
    this.update();
  }

  #mark() {
    const { points, count } = this.#marking;
    points.push(this.#cursor);
    if (points.length === count) this.endMarking(points);
  }

  #locate(event) {
    return [event.offsetX * devicePixelRatio, event.offsetY * devicePixelRatio];
  }

  #press(event) {
    this.#move(event);
    this.canvas.setPointerCapture(event.pointerId);
    if (this.#marking) this.#mark();
    else this.#grabbed = this.#cursor;
  }

  #move(event) {
    if (this.#grabbed && event.buttons) this.viewport.drag(this.#grabbed, this.#locate(event));
    this.#cursor = this.viewport.toPicture(this.#locate(event));
    this.#usesKeys = false;
    this.update();
  }

  // A drag marks both corners of an area; after a mere click, another is awaited.
  #release(event) {
    const first = this.#marking?.count === 2 && this.#marking.points[0];
    const place = this.#locate(event);

    this.#grabbed = null;
    if (first && this.viewport.toCanvas(first).some((at, i) => Math.abs(at - place[i]) > 3))
      this.#mark();
  }

  #type(event) {
    const { viewport } = this;
    const arrow = ARROWS[event.key];

    if (event.key === "Escape") this.endMarking();
    if (event.altKey || (!arrow && event.key !== "Enter")) return;
    const step = Math.ceil((event.shiftKey ? 40 : 1) / viewport.scale);
    event.preventDefault();
    this.#usesKeys = true;
    this.#cursor = (this.#cursor ?? viewport.centre).map(
      (at, i) =>
        clamp(Math.floor(at) + step * (arrow?.[i] ?? 0), 0, viewport.pictureSize[i] - 1) + 0.5,
    );
    viewport.reveal(this.#cursor);
    if (!arrow && this.#marking) this.#mark();
    this.update();
  }
}
