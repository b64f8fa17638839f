// Calls to goalpost. The token travels in a header and never in a cookie, so no other site can act with it.

export const CONSOLE = "api/v1/console";
export const SESSIONS = "api/v1/sessions";
const RECONNECT_MS = 1000;

export class Refusal extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

export async function call(path, { body, headers, signal, token = sessionStorage.token } = {}) {
  const response = await fetch(path, {
    method: body ? "POST" : "GET",
    body: body && JSON.stringify(body),
    headers: {
      authorization: `Bearer ${token}`,
      "accept-language": document.documentElement.lang,
      ...(body && { "content-type": "application/json" }),
      ...headers,
    },
    signal,
  });
  if (response.ok) return response;
  if (response.status === 401 && token === sessionStorage.token) signOut();
  const error = await response.json().catch(() => null);
  throw new Refusal(response.status, error?.detail?.message ?? response.statusText);
}

export async function read(path, options) {
  return (await call(path, options)).json();
}

export function signOut() {
  sessionStorage.removeItem("token");
  location.reload();
}

// Hands each of a session's events to `onEvent` until `signal` aborts. Resolves once it is listening.
export function follow(session, signal, onEvent) {
  return new Promise(async (listening) => {
    const headers = {};
    while (!signal.aborted) {
      try {
        const response = await call(`${SESSIONS}/${session}/chat/stream`, { headers, signal });
        listening();
        for await (const event of events(response)) {
          if (event.id) headers["last-event-id"] = event.id;
          onEvent(event);
        }
      } catch (error) {
        listening();
        if (error.status < 500) return;
      }
      await new Promise((resume) => setTimeout(resume, RECONNECT_MS));
    }
  });
}

async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = "";
  for (let chunk; !(chunk = await reader.read()).done; ) {
    const lines = (unfinished + chunk.value).split("\n");
    unfinished = lines.pop();
    for (const line of lines) if (line.startsWith("data:")) yield JSON.parse(line.slice("data:".length));
  }
}
