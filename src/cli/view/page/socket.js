// Requests to the server, each with one reply.

const RETRY_MS = 2000;
const NO_CONNECTION = { error: "There is no connection to gpugrab view" };
const waiting = new Map();
let socket = null;
let lastId = 0;

// A picture is its JSON, a zero byte, and its pixels.
function decode(data) {
  if (typeof data === "string") return JSON.parse(data);
  const bytes = new Uint8Array(data);
  const end = bytes.indexOf(0);
  const header = JSON.parse(new TextDecoder().decode(bytes.subarray(0, end)));
  return { ...header, pixels: bytes.subarray(end + 1) };
}

function answer(id, reply) {
  const callback = waiting.get(id);
  waiting.delete(id);
  callback?.(reply);
}

export function connect(onChange) {
  socket = new WebSocket(new URL("socket", import.meta.url).href.replace("http", "ws"));
  socket.binaryType = "arraybuffer";
  socket.onopen = () => onChange(true);
  socket.onmessage = ({ data }) => {
    const reply = decode(data);
    answer(reply.id, reply);
  };
  socket.onclose = () => {
    for (const id of [...waiting.keys()]) answer(id, NO_CONNECTION);
    onChange(false);
    setTimeout(connect, RETRY_MS, onChange);
  };
}

// Returns a function that gives up on the reply.
export function send(message, callback) {
  const id = ++lastId;
  waiting.set(id, callback);
  if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ ...message, id }));
  else queueMicrotask(() => answer(id, NO_CONNECTION));
  return () => waiting.delete(id);
}

export function request(message) {
  return new Promise((resolve, reject) => {
    send(message, (reply) => (reply.error ? reject(new Error(reply.error)) : resolve(reply)));
  });
}
