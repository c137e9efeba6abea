// Puts the page together: a tile for each camera, and the tools for the chosen one.

import { showCalibrationOf } from "./calibrate.js";
import { Camera } from "./camera.js";
import { byId, notify, on, setText, sleep } from "./dom.js";
import { refreshFeatures, showExposure, showFeaturesOf } from "./features.js";
import { diagnose, showHealth } from "./health.js";
import { showMeters } from "./meters.js";
import { showPipeline, showPipelinesOf } from "./pipeline.js";
import { connect, request } from "./socket.js";
import { Tile } from "./tile.js";

const STATUS_MS = 400;
const DETAILS_MS = 1000;
const SHORTCUTS = {
  0: "fit",
  1: "actual",
  "-": "zoom-out",
  "+": "zoom-in",
  "=": "zoom-in",
  c: "clipping",
  r: "region",
  s: "snapshot",
};

const tabs = [...document.querySelectorAll("[role=tab]")];
const tiles = [];
let chosen = null;

function showStatus() {
  const { camera } = chosen;
  setText(byId("chosen"), camera.status.name);
  byId("record").ariaPressed = String(Boolean(camera.status.recording));
  for (const show of [showExposure, showPipeline, showHealth]) show(camera);
}

function choose(tile) {
  if (tile === chosen) return;
  chosen?.endMarking();
  chosen = tile;
  for (const each of tiles) each.element.classList.toggle("chosen", each === tile);
  showFeaturesOf(tile.camera);
  showPipelinesOf(tile.camera);
  showCalibrationOf(tile);
  showMeters(tile.camera);
  showStatus();
}

function addTile(index) {
  const tile = new Tile(new Camera(index));

  tiles.push(tile);
  byId("tiles").append(tile.element);
  byId("tiles").style.setProperty("--columns", Math.ceil(Math.sqrt(tiles.length)));
  tile.camera.addEventListener("status", () => tile === chosen && showStatus());
  tile.camera.addEventListener("picture", () => tile === chosen && showMeters(tile.camera));
  // Not on focus, as Tab passes all pictures on its way to the settings.
  on(tile.element, "pointerdown", () => choose(tile));
  on(tile.element, "keydown", ({ key, ctrlKey, metaKey, altKey }) => {
    if (key === "Tab" || key === "Shift" || ctrlKey || metaKey || altKey) return;
    choose(tile);
    if (Object.hasOwn(SHORTCUTS, key.toLowerCase())) byId(SHORTCUTS[key.toLowerCase()]).click();
  });
}

async function refreshStatus() {
  const { cameras, folder, setup } = await request({ do: "status" });

  cameras.forEach((status, index) => {
    if (index === tiles.length) addTile(index);
    tiles[index].camera.setStatus(status);
  });
  if (chosen !== null) return;
  Object.assign(byId("setup-name"), { value: setup, title: `In ${folder}` });
  choose(tiles[0]);
}

async function refreshDetails() {
  if (!byId("camera-panel").hidden) await refreshFeatures();
  if (!byId("health-panel").hidden) await diagnose(chosen.camera);
}

// A failure here is a lost connection, which has a banner of its own.
async function repeat(refresh, milliseconds) {
  for (;;) {
    if (!document.hidden) await refresh().catch(() => {});
    await sleep(milliseconds);
  }
}

function selectTab(selected) {
  for (const tab of tabs) {
    tab.ariaSelected = String(tab === selected);
    tab.tabIndex = tab === selected ? 0 : -1;
    byId(tab.getAttribute("aria-controls")).hidden = tab !== selected;
  }
  refreshDetails().catch(() => {});
}

tabs.forEach((tab, index) => {
  on(tab, "click", () => selectTab(tab));
  on(tab, "keydown", ({ key }) => {
    const next = { ArrowRight: (index + 1) % tabs.length, ArrowLeft: index - 1, Home: 0, End: -1 }[
      key
    ];
    if (next === undefined) return;
    selectTab(tabs.at(next));
    tabs.at(next).focus();
  });
});

on(byId("fit"), "click", () => chosen.zoomTo(null));
on(byId("actual"), "click", () => chosen.zoomTo(1));
on(byId("zoom-out"), "click", () => chosen.zoomBy(0.5));
on(byId("zoom-in"), "click", () => chosen.zoomBy(2));
on(byId("clipping"), "click", ({ target }) => {
  const clipping = target.ariaPressed !== "true";
  target.ariaPressed = String(clipping);
  for (const { camera } of tiles) camera.setView({ clipping });
});
on(byId("region"), "click", async ({ target }) => {
  const tile = chosen;
  if (target.ariaPressed === "true") return tile.endMarking();
  target.ariaPressed = "true";
  const area = await tile.markArea("Drag over what to measure.");
  target.ariaPressed = "false";
  if (area) await tile.camera.change("region", { area });
});
on(byId("snapshot"), "click", async () =>
  notify(`Saved ${(await chosen.camera.request("snapshot")).file}`),
);
on(byId("record"), "click", async () => {
  const { file, written, lost } = await chosen.camera.change("record", {
    on: !chosen.camera.status.recording,
  });
  notify(
    written === undefined
      ? `Recording to ${file}`
      : `Recorded ${written} frames in ${file}; ${lost} lost`,
  );
});
on(byId("save"), "submit", async () => {
  const { file } = await request({ do: "save", file: byId("setup-name").value.trim() });
  notify(`Saved ${file}. Run it with: gpugrab grab --setup ${file}`);
});

connect((isOpen) => {
  byId("offline").hidden = isOpen;
  if (isOpen) refreshStatus().catch(() => {});
});
selectTab(tabs[0]);
repeat(refreshStatus, STATUS_MS);
repeat(refreshDetails, DETAILS_MS);
