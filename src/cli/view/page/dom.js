// Building the page. Text only ever enters it as text nodes and attributes, never as HTML.

const NOTICE_MS = 6000;
let noticeTimer = 0;

export const byId = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Leaves equal text alone, which keeps a selection in it and a screen reader quiet.
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

// Leaves what the user is typing alone.
export function setValue(input, value) {
  if (input.value === (input.dataset.known ?? "") || input.dataset.isSent) input.value = value;
  input.dataset.known = value;
  delete input.dataset.isSent;
}

export function notify(text, isError = false) {
  const notice = byId("notice");
  notice.textContent = text;
  notice.className = isError ? "error" : "";
  clearTimeout(noticeTimer);
  noticeTimer = setTimeout(() => notice.replaceChildren(), NOTICE_MS * (isError ? 2 : 1));
}

// Runs `action` on that event, and shows its failure.
export function on(element, type, action) {
  element.addEventListener(type, async (event) => {
    if (type === "submit") event.preventDefault();
    try {
      await action(event);
    } catch (error) {
      notify(error.message, true);
    }
  });
}

export const round = (number, digits = 4) =>
  Number.isInteger(number) ? String(number) : String(Number(number.toPrecision(digits)));

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
