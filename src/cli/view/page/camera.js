// What the page knows of one camera. It fires "status" and "picture" when those change.

import { sleep } from "./dom.js";
import { request, send } from "./socket.js";

// How long to wait for the next frame before asking for another view of the last one.
const PATIENCE_MS = 80;
const RETRY_MS = 500;

const whenVisible = () =>
  document.hidden
    ? new Promise((resolve) =>
        document.addEventListener("visibilitychange", resolve, { once: true }),
      )
    : null;

function decodePixels({ encoding, pixels, area }) {
  if (encoding === "jpeg") return createImageBitmap(new Blob([pixels], { type: "image/jpeg" }));
  const image = new ImageData(area[2], area[3]);
  for (let i = 0; i < image.data.length; i++) {
    image.data[i] = i % 4 === 3 ? 255 : pixels[i - (i >> 2)];
  }
  return createImageBitmap(image);
}

export class Camera extends EventTarget {
  status = null;
  picture = null;
  nPictures = 0;
  #view = {};
  #number = 0;
  #isViewNew = false;
  #giveUp = null;
  #decoding = null;
  #timer = 0;

  constructor(index) {
    super();
    this.index = index;
    this.#ask();
  }

  get pipeline() {
    return this.status.pipelines[this.status.shown];
  }

  // The value of a key that has no quotes, or undefined.
  findKey(key) {
    return this.pipeline.text.match(new RegExp(`(?:^| )${key}=(\\S*)`, "i"))?.[1].toLowerCase();
  }

  // The region of the statistics, as x, y, width and height in the frame; or null.
  get region() {
    const [width, height, x = 0, y = 0] = this.findKey("region")?.split(/[x+]/).map(Number) ?? [];
    return width ? [x, y, width, height] : null;
  }

  setStatus(status) {
    this.status = status;
    this.dispatchEvent(new Event("status"));
  }

  request(verb, more = {}) {
    return request({ do: verb, camera: this.index, ...more });
  }

  // For a request that changes the status, which is then up to date.
  async change(verb, more) {
    try {
      return await this.request(verb, more);
    } finally {
      this.setStatus((await request({ do: "status" })).cameras[this.index]);
    }
  }

  setView(change) {
    const view = { ...this.#view, ...change };
    if (JSON.stringify(view) === JSON.stringify(this.#view)) return;
    this.#view = view;
    this.#isViewNew = true;
    if (this.#timer) return;
    this.#timer = setTimeout(() => {
      this.#timer = 0;
      if (this.#isViewNew && this.#giveUp) this.#ask();
    }, PATIENCE_MS);
  }

  #ask() {
    const after = this.#isViewNew ? 0 : this.#number;
    this.#isViewNew = false;
    this.#giveUp?.();
    const message = { do: "picture", camera: this.index, after, ...this.#view };
    this.#giveUp = send(message, (reply) => this.#receive(reply));
  }

  // The next picture is asked for before this one is decoded, but never two ahead.
  async #receive(reply) {
    this.#giveUp = null;
    this.#number = reply.number ?? 0;
    await (reply.error ? sleep(RETRY_MS) : this.#decoding);
    await whenVisible();
    this.#ask();
    if (reply.pixels) this.#decoding = this.#show(reply).catch(reportError);
  }

  async #show(reply) {
    const bitmap = await decodePixels(reply);
    this.picture?.bitmap.close();
    // The first frames after a change come without statistics.
    this.picture = { statistics: this.picture?.statistics, ...reply, bitmap };
    this.nPictures++;
    this.dispatchEvent(new Event("picture"));
  }
}
