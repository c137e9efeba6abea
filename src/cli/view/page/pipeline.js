// The Pipeline tab.

import { byId, make, on, round, setText, setValue } from "./dom.js";

const editor = byId("pipeline-text");
let camera = null;

// The word that the message is about: one that it quotes whole, or else by its key or value.
function findCulprit(text, message) {
  const words = [...text.matchAll(/(?:'[^']*'|"[^"]*"|\S)+/g)];
  const lower = message.toLowerCase();
  const tests = [
    (word) => lower.includes(word.toLowerCase()),
    (word) =>
      [`"${word.split("=")[0]}"`, `${word.split("=")[0]}: `].some((key) =>
        lower.includes(key.toLowerCase()),
      ),
    (word) => word.includes("=") && message.includes(`/${word.split(/[=/]/).at(-1)} `),
  ];
  return tests.map((test) => words.findLast(([word]) => test(word))).find(Boolean);
}

function showError(message, text = "") {
  const culprit = findCulprit(text, message);
  const end = culprit && culprit.index + culprit[0].length;
  const echo =
    culprit &&
    make("code", {}, text.slice(0, culprit.index), make("mark", {}, culprit[0]), text.slice(end));

  editor.ariaInvalid = String(message !== "");
  byId("pipeline-error").replaceChildren(...[echo, message].filter(Boolean));
}

export function showPipeline({ status, pipeline }) {
  const select = byId("pipeline-name");
  const names = status.pipelines.map(({ name }) => name);
  const device = status.backend === "cuda" ? "GPU" : "CPU";
  const time =
    status.kernels_ns < 1e6
      ? `${round(status.kernels_ns / 1e3, 3)} µs`
      : `${round(status.kernels_ns / 1e6, 3)} ms`;

  if (String(names) !== String([...select.options].map((option) => option.value))) {
    select.replaceChildren(...names.map((name) => new Option(name)));
  }
  select.value = pipeline.name;
  byId("remove-pipeline").disabled = names.length === 1;
  setValue(editor, pipeline.text);
  setText(
    byId("kernel-time"),
    status.kernels_ns < 0
      ? ""
      : `${device} time: ${time} a frame${names.length > 1 ? ", for all pipelines" : ""}`,
  );
  for (const button of document.querySelectorAll("[data-key]")) {
    button.ariaPressed = String(camera.findKey(button.dataset.key) === button.dataset.value);
  }
  byId("window-now").disabled = camera.findKey("window") !== "auto";
  byId("clear-region").disabled = !camera.region;
  byId("send-region").disabled = !camera.region || !status.has_features;
  byId("send-all").disabled = !status.has_features;
}

export function showPipelinesOf(chosen) {
  camera = chosen;
  editor.dataset.isSent = "yes";
  showError("");
  showPipeline(camera);
}

async function change(verb, more, text) {
  try {
    await camera.change(verb, more);
    showPipelinesOf(camera);
  } catch (error) {
    showError(error.message, text);
  }
}

const apply = () =>
  change("pipeline", { name: camera.pipeline.name, text: editor.value }, editor.value);
const setKey = (key, value) => change("key", { key, value });

function balanceNow() {
  const means = camera.picture?.statistics?.map(({ mean }) => mean) ?? [];
  if (means.length < 3 || means.includes(0))
    return showError("The picture has no colours to balance");
  return setKey("balance", means.map((mean) => round(means[1] / mean)).join(","));
}

// Each axis is [start, length] on the sensor, and a length of Infinity takes all.
async function setCameraRegion(findAxes) {
  const axes = [
    ["OffsetX", "Width"],
    ["OffsetY", "Height"],
  ];
  const describe = async (name) =>
    (await camera.request("features", { names: [name] })).features[0];
  const set = async (name, value) => {
    const { minimum, maximum, increment, writable } = (await describe(name)) ?? {};
    const allowed = Math.max(Math.min(value, maximum) - minimum, 0);
    if (writable)
      await camera.change("set", {
        name,
        value: String(minimum + allowed - (allowed % (increment || 1))),
      });
  };
  const wanted = findAxes(
    await Promise.all(axes.map(async ([offset]) => (await describe(offset))?.value ?? 0)),
  );

  await setKey("region", null);
  for (const [i, [offset, size]] of axes.entries()) {
    await set(offset, 0);
    await set(size, wanted[i][1]);
    await set(offset, wanted[i][0]);
  }
}

on(byId("apply"), "click", apply);
on(
  editor,
  "keydown",
  (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && apply(),
);
on(byId("pipeline-name"), "change", ({ target }) => change("show", { name: target.value }));
on(byId("remove-pipeline"), "click", () => change("pipeline", { name: camera.pipeline.name }));
on(byId("add-pipeline"), "submit", async ({ target }) => {
  const name = byId("new-name").value.trim();
  const exists = camera.status.pipelines.some((pipeline) => pipeline.name === name);
  await (exists
    ? change("show", { name })
    : change("pipeline", { name, text: camera.pipeline.text }));
  target.reset();
});
for (const button of document.querySelectorAll("[data-key]")) {
  on(button, "click", () =>
    setKey(button.dataset.key, button.ariaPressed === "true" ? null : button.dataset.value),
  );
}
on(byId("balance-now"), "click", balanceNow);
on(byId("window-now"), "click", () =>
  setKey("window", camera.picture.window.map((end) => round(end, 6)).join(",")),
);
on(byId("clear-region"), "click", () => setKey("region", null));
on(byId("send-all"), "click", () => setCameraRegion((offsets) => offsets.map(() => [0, Infinity])));
on(byId("send-region"), "click", () => {
  const { region } = camera;
  return setCameraRegion((offsets) =>
    offsets.map((offset, i) => [offset + region[i], region[2 + i]]),
  );
});
