// The Health tab: counters by cause, and the diagnosis.

import { byId, make, setText } from "./dom.js";

const LEVEL_COLOURS = ["quiet", "warning", "bad"];
let shownFindings = "";

export function showHealth({ status }) {
  setText(
    byId("device"),
    `Processing on ${status.backend === "cuda" ? status.device : `the CPU (${status.device})`}`,
  );
  setText(byId("incomplete-reason"), status.incomplete > 0 ? (status.incomplete_reason ?? "") : "");
  for (const cell of document.querySelectorAll("[data-counter]")) {
    const count = status[cell.dataset.counter];
    setText(cell, count.toLocaleString("en"));
    cell.className = "loss" in cell.dataset && count > 0 ? "bad" : "";
  }
}

export async function diagnose(camera) {
  const { findings } = await camera.request("diagnose");

  // So that a remedy can be selected and copied.
  if (JSON.stringify(findings) === shownFindings) return;
  shownFindings = JSON.stringify(findings);
  findings.sort((a, b) => b.level - a.level);
  byId("findings").replaceChildren(
    ...findings.map(({ level, text, remedy }) =>
      make("li", { className: LEVEL_COLOURS[level] }, text, make("code", {}, remedy ?? "")),
    ),
  );
}
