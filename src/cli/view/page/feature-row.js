// The control for one feature.

import { make, round, setText, setValue } from "./dom.js";

const SLIDER_STEPS = 1000;
const SLIDER_FEATURES = ["ExposureTime", "Gain"];
const UNITS = { us: "µs" };
let nRows = 0;

function makeControl(kind) {
  if (kind === "command") return make("button", { type: "button" }, "Run");
  if (kind === "enumeration") return make("select");
  return make("input", { type: kind === "boolean" ? "checkbox" : "text", spellcheck: false });
}

// Cameras give the ends of the type for a number without limits.
function describeRange({ minimum, maximum, increment, writable }) {
  if (!writable || typeof minimum !== "number" || !(Math.abs(maximum) < 1e15)) return "";
  return `${round(minimum, 6)} to ${round(maximum, 6)}${increment > 0 && increment !== 1 ? `, step ${round(increment)}` : ""}`;
}

export class FeatureRow {
  #isSending = false;
  #next = undefined;

  // `name` may be the standard one for the camera's own. `onChange` is awaited after each setting.
  constructor(camera, name, feature, onChange, isCommon = false) {
    Object.assign(this, { camera, name, onChange });
    this.control = Object.assign(makeControl(feature.kind), { id: `feature-${++nRows}` });
    this.range = make("small");
    this.error = make("p", { className: "error", role: "alert" });
    this.element = make(
      "div",
      { className: "feature", title: feature.description },
      make("label", { htmlFor: this.control.id }, name, this.range),
      this.control,
      make("small", {}, Object.hasOwn(UNITS, feature.unit) ? UNITS[feature.unit] : feature.unit),
    );
    this.element.dataset.name = name;
    this.control.addEventListener(feature.kind === "command" ? "click" : "change", () =>
      this.#send(this.#read()),
    );
    if (isCommon && SLIDER_FEATURES.includes(name)) this.#addSlider();
    this.element.append(this.error);
    this.show(feature);
  }

  #addSlider() {
    this.slider = make("input", {
      type: "range",
      max: SLIDER_STEPS,
      ariaLabel: `${this.name} slider`,
    });
    this.slider.addEventListener("input", () => {
      const { minimum, maximum, increment, kind } = this.feature;
      const [least, most] = [minimum, maximum].map((end) => this.#toScale(end));
      const place = least + ((most - least) * this.slider.value) / SLIDER_STEPS;
      const wanted = this.name === "ExposureTime" ? Math.expm1(place) : place;
      const step = increment || (kind === "integer" ? 1 : 0.01);
      const value = minimum + step * Math.round((wanted - minimum) / step);
      this.#send(round(Math.min(value, maximum), 12));
    });
    this.element.append(this.slider);
  }

  #toScale(value) {
    return this.name === "ExposureTime" ? Math.log1p(value) : value;
  }

  #read() {
    if (this.feature.kind === "command") return null;
    if (this.feature.kind === "boolean") return String(this.control.checked);
    return this.feature.kind === "string" ? this.control.value : this.control.value.trim();
  }

  // A slider moves faster than a camera answers, so only its latest value follows.
  async #send(value) {
    this.#next = value;
    if (this.#isSending) return;
    this.#isSending = true;
    while (this.#next !== undefined) {
      const message = { name: this.name, value: this.#next };
      this.#next = undefined;
      this.error.textContent = await this.camera.change("set", message).then(
        () => "",
        (error) => error.message,
      );
    }
    this.#isSending = false;
    this.control.dataset.isSent = "yes";
    await this.onChange();
  }

  // `feature` is null if the camera does not have it just now.
  show(feature) {
    const { control, slider } = this;
    if (this.#isSending) return;
    this.feature = feature ?? { ...this.feature, value: null, writable: false };
    const { kind, value, writable, choices, minimum, maximum } = this.feature;
    const text = value === null ? "" : kind === "float" ? round(value, 8) : String(value);

    control.disabled = !writable;
    setText(this.range, describeRange(this.feature));
    if (kind === "boolean") {
      control.checked = value;
    } else if (kind === "enumeration") {
      const options = choices.includes(text) ? choices : [text, ...choices];
      if (String(options) !== String([...control.options].map((option) => option.value))) {
        control.replaceChildren(...options.map((choice) => new Option(choice, choice)));
      }
      if (control.value !== text) control.value = text;
    } else if (kind !== "command") {
      setValue(control, text);
    }
    if (!slider) return;
    const [least, most, place] = [minimum, maximum, value].map((number) => this.#toScale(number));
    slider.disabled = !writable;
    if (document.activeElement !== slider)
      slider.value = (SLIDER_STEPS * (place - least)) / (most - least);
  }
}
