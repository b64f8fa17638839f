// Calls to goalpost. The token travels in a header and never in a cookie, so no other site can act with it.

export const CONSOLE = "api/v1/console";
export const SESSIONS = "api/v1/sessions";
const PATIENCE_MS = 15_000;
const RECONNECT_MS = 1000;
/** Later than this, the same write is a new wish, and no retry. */
const RETRY_MS = 600_000;

export class Refusal extends Error {
  /** @param {number} status @param {string} code @param {string} message */
  constructor(status, code, message) {
    super(message);
    this.status = status;
    this.code = code;
  }
}

/** Whether a request that failed so certainly had no effect. @param {unknown} error @returns {error is Refusal} */
export const isRefused = (error) => error instanceof Refusal && error.status < 500;

export const token = () => sessionStorage.getItem("token");

export function signOut() {
  sessionStorage.clear();
  location.reload();
}

/** @param {string} path @param {RequestInit & { headers?: Record<string, string> }} init */
export async function call(path, init = {}) {
  const headers = { authorization: `Bearer ${token()}`, "accept-language": document.documentElement.lang };
  const response = await fetch(path, { ...init, headers: { ...headers, ...init.headers } });
  if (response.ok) return response;
  if (response.status === 401 && token()) signOut();
  const detail = (await response.json().catch(() => null))?.detail;
  throw new Refusal(response.status, detail?.error ?? "", detail?.message ?? response.statusText);
}

/** @param {Query} query */
export function queryText(query) {
  const given = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return given.length ? `?${new URLSearchParams(given)}` : "";
}

/** The path of one of the console's routes. @param {string[]} segments */
export const at = (...segments) => [CONSOLE, ...segments.map(encodeURIComponent)].join("/");

/** @template Data @param {string} path @param {Query} query @returns {Promise<Data>} */
export async function read(path, query = {}) {
  return (await call(path + queryText(query), { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
}

/** `crypto.randomUUID` exists only over TLS. */
export const newKey = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** A retry has its `key` again. @param {string} path @param {object} body @param {string} key */
export function writeWithKey(path, body, key, method = "POST") {
  const headers = { "content-type": "application/json", "idempotency-key": key };
  return call(path, { method, headers, body: JSON.stringify(body), signal: AbortSignal.timeout(PATIENCE_MS) });
}

/**
 * A write whose outcome is unknown keeps its key for a retry, through redraws and reloads. The next write to the same
 * thing ends that: a pause that follows a resume is no retry of the pause before it.
 * @param {string} path
 */
export async function write(path, body = {}, method = "POST") {
  const [slot, request] = [`write ${path.slice(0, path.lastIndexOf("/"))}`, JSON.stringify([method, path, body])];
  const last = JSON.parse(sessionStorage.getItem(slot) ?? "null");
  const key = last?.request === request && Date.now() - last.at < RETRY_MS ? last.key : newKey();
  sessionStorage.setItem(slot, JSON.stringify({ request, key, at: Date.now() }));
  try {
    const response = await writeWithKey(path, body, key, method);
    sessionStorage.removeItem(slot);
    return response;
  } catch (error) {
    if (isRefused(error)) sessionStorage.removeItem(slot);
    throw error;
  }
}

/**
 * Hands each of a session's events to `onEvent` until `signal` aborts. After a break in the stream, it gets `null`.
 * @param {string} session
 * @param {AbortSignal} signal
 * @param {(event: SessionEvent | null) => void} onEvent
 */
export async function follow(session, signal, onEvent) {
  while (!signal.aborted) {
    try {
      const { body } = await call(`${SESSIONS}/${session}/chat/stream`, { signal });
      if (body) for await (const event of events(body)) onEvent(event);
    } catch (error) {
      if (isRefused(error) || signal.aborted) return;
    }
    onEvent(null);
    await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
  }
}

/** @param {NonNullable<Response["body"]>} body @returns {AsyncGenerator<SessionEvent>} */
async function* events(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop() ?? "";
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
  }
}
