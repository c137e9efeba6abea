// The Calibrate tab.

import { on } from "./dom.js";

const steps = document.querySelectorAll("[data-kind]");
const reports = new WeakMap();
let tile = null;

export function showCalibrationOf(chosen) {
  tile = chosen;
  for (const step of steps) {
    const { text = "", colour = "" } = reports.get(tile)?.[step.dataset.kind] ?? {};
    Object.assign(step.querySelector("output"), { textContent: text, className: colour });
  }
}

async function calibrate(subject, kind) {
  const report = (text, colour) => {
    reports.set(subject, { ...reports.get(subject), [kind]: { text, colour } });
    showCalibrationOf(tile);
  };
  const corners =
    kind === "colour" ? await subject.markPoints(4, "Click the chart's four corners.") : [];

  if (corners === null || reports.get(subject)?.[kind]?.colour === "quiet") return;
  report("Taking frames…", "quiet");
  try {
    report(
      (await subject.camera.change("calibrate", { kind, corners: corners.flat() })).report,
      "good",
    );
  } catch (error) {
    report(error.message, "bad");
  }
}

for (const step of steps)
  on(step.querySelector("button"), "click", () => calibrate(tile, step.dataset.kind));
