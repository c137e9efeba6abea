// The Camera tab: the automatic exposure, the common features, and the tree of all.

import { byId, make, on, setText, setValue } from "./dom.js";
import { FeatureRow } from "./feature-row.js";

const COMMON = [
  "ExposureTime",
  "Gain",
  "AcquisitionFrameRate",
  "PixelFormat",
  "Width",
  "Height",
  "OffsetX",
  "OffsetY",
  "TriggerMode",
  "TriggerSource",
  "TriggerSoftware",
];
const EXPOSURE_COLOURS = {
  settled: "good",
  "too dark": "warning",
  "too bright": "warning",
  refused: "bad",
};

let camera = null;
let rows = [];
let isLoaded = false;

function findCategory(parent, path) {
  return path.split("/").reduce((above, name) => {
    const title = name || "Other";
    const found = [...above.children].find((child) => child.dataset.title === title);
    const details = found ?? above.appendChild(make("details", {}, make("summary", {}, title)));
    details.dataset.title = title;
    return details;
  }, parent);
}

async function load() {
  const asked = camera;
  const addRow = (parent, name, feature, isCommon) => {
    rows.push(new FeatureRow(asked, name, feature, refreshFeatures, isCommon));
    parent.append(rows.at(-1).element);
  };
  const [common, all] = await Promise.all([
    asked.request("features", { names: COMMON }),
    asked.request("features"),
  ]);

  if (asked !== camera || isLoaded) return;
  isLoaded = true;
  common.features.forEach((feature, i) => {
    if (feature) addRow(byId("common"), COMMON[i], feature, true);
  });
  for (const feature of all.features.filter(Boolean)) {
    addRow(findCategory(byId("tree"), feature.category), feature.name, feature, false);
  }
  search();
}

function isInSight({ element }) {
  const { top, bottom } = element.getBoundingClientRect();
  return element.checkVisibility() && bottom > -innerHeight && top < 2 * innerHeight;
}

// Reading a whole tree takes seconds, so this reads only what is in sight.
export async function refreshFeatures() {
  if (!camera?.status.has_features || camera.status.state === "reconnecting") return;
  try {
    if (!isLoaded) await load();
    const shown = rows.filter(isInSight);
    const { features } = await camera.request("features", { names: shown.map((row) => row.name) });
    shown.forEach((row, i) => {
      row.show(features[i]);
    });
  } catch {
    // The picture says that the camera or the connection is lost.
  }
}

function search() {
  const words = byId("search").value.toLowerCase().split(/\s+/).filter(Boolean);

  byId("common").hidden = words.length > 0;
  for (const { element, name, feature } of rows) {
    const text = `${name} ${feature.category} ${feature.description}`.toLowerCase();
    element.hidden = !words.every((word) => text.includes(word));
  }
  for (const details of byId("tree").querySelectorAll("details")) {
    details.hidden = !details.querySelector(".feature:not([hidden])");
    details.open = words.length > 0;
  }
  byId("no-match").hidden =
    !isLoaded || byId("tree").querySelector(".feature:not([hidden])") !== null;
}

async function sendAutoExposure() {
  const text = byId("auto-exposure").checked ? byId("exposure-text").value : "off";
  byId("auto-exposure").dataset.isSending = "yes";
  const message = await camera.change("auto_exposure", { text }).then(
    () => "",
    (error) => error.message,
  );

  delete byId("auto-exposure").dataset.isSending;
  byId("exposure-error").textContent = message;
  showExposure(camera);
}

export function showExposure({ status }) {
  if (!byId("auto-exposure").dataset.isSending)
    byId("auto-exposure").checked = status.auto_exposure !== null;
  if (status.auto_exposure !== null)
    setValue(byId("exposure-text"), status.auto_exposure.replace(/^on$/, ""));
  setText(byId("exposure-state"), status.exposure_state);
  byId("exposure-state").className = `badge ${EXPOSURE_COLOURS[status.exposure_state] ?? ""}`;
}

export function showFeaturesOf(chosen) {
  camera = chosen;
  rows = [];
  isLoaded = false;
  for (const id of ["common", "tree", "exposure-error"]) byId(id).replaceChildren();
  byId("exposure-text").value = byId("exposure-text").dataset.known = "";
  byId("features").hidden = !camera.status.has_features;
  byId("no-features").hidden = camera.status.has_features;
  refreshFeatures();
}

on(byId("search"), "input", search);
on(byId("auto-exposure"), "change", sendAutoExposure);
on(byId("exposure-text"), "change", () => {
  byId("auto-exposure").checked = true;
  return sendAutoExposure();
});
