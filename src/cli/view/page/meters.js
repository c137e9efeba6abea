// The histogram and the focus meter.

import { byId, round, setText } from "./dom.js";

const COLOURS = { red: "#d6453d", green: "#2fa855", blue: "#3577e0", mono: "#9aa6b4" };
const PEAK_MS = 30000;

// For each camera, the best focus in each of the last seconds, and what it was measured on.
const histories = new WeakMap();

const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

function drawHistogram(statistics) {
  const canvas = byId("histogram");
  const context = canvas.getContext("2d");

  context.clearRect(0, 0, canvas.width, canvas.height);
  context.globalCompositeOperation = "lighter";
  for (const { channel, histogram } of statistics) {
    const width = canvas.width / histogram.length;
    const tallest = Math.max(...histogram, 1);
    context.fillStyle = COLOURS[channel];
    // The root keeps a few clipped samples visible beside a tall peak.
    histogram.forEach((count, bin) => {
      context.fillRect(
        bin * width,
        canvas.height,
        width,
        -Math.ceil(0.96 * canvas.height * Math.sqrt(count / tallest)),
      );
    });
  }
}

function findPeak(camera, focus) {
  const second = Math.floor(performance.now() / 1000);
  const subject = `${camera.region} ${camera.picture.format}`;
  if (histories.get(camera)?.subject !== subject)
    histories.set(camera, { subject, peaks: new Map() });
  const { peaks } = histories.get(camera);

  peaks.set(second, Math.max(peaks.get(second) ?? 0, focus));
  for (const time of peaks.keys()) {
    if (time < second - PEAK_MS / 1000) peaks.delete(time);
  }
  return Math.max(...peaks.values());
}

export function showMeters(camera) {
  const statistics = camera.picture?.statistics;
  if (!statistics?.length) return;
  const counts = statistics.map(({ histogram }) => sum(histogram));
  const count = Math.max(sum(counts), 1);
  const average = (key) => sum(statistics.map((channel, i) => channel[key] * counts[i])) / count;
  const list = (key) => statistics.map((channel) => channel[key]);
  const saturated = (100 * sum(list("saturated"))) / count;
  // Over the mean, so that a change of exposure is not taken for one of focus.
  const focus = (100 * Math.sqrt(average("focus"))) / (average("mean") || 1);

  drawHistogram(statistics);
  setText(byId("metered"), camera.region ? `Region ${camera.findKey("region")}` : "Whole frame");
  setText(
    byId("range"),
    `${round(Math.min(...list("minimum")))} to ${round(Math.max(...list("maximum")))}`,
  );
  setText(byId("mean"), `mean ${round(average("mean"))}`);
  setText(byId("saturated"), `${round(saturated, 2)}% saturated`);
  byId("saturated").className = saturated > 1 ? "warning" : "";
  byId("focus").value = focus / (findPeak(camera, focus) || 1);
  setText(byId("focus-value"), focus.toFixed(2));
}
