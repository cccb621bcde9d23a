/** Read for each request, because signing in again changes it. */
export function csrfToken() {
  return /(?:^|; )defreview_csrf=([^;]+)/.exec(document.cookie)?.[1] ?? "";
}

/** `status` is 0 when the server could not be reached, and 401 when the login has run out. */
export class RequestError extends Error {
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

const TIMEOUT_MS = 30_000;

/** GET the address, or POST `body` to it as JSON, and return the JSON of the answer. */
export async function requestJson(url, body) {
  const options = { headers: { Accept: "application/json" }, signal: AbortSignal.timeout(TIMEOUT_MS) };
  if (body !== undefined) {
    Object.assign(options, { method: "POST", body: JSON.stringify(body) });
    Object.assign(options.headers, { "Content-Type": "application/json", "X-CSRFToken": csrfToken() });
  }
  const response = await fetch(url, options).catch(() => {
    throw new RequestError(0, "The server cannot be reached.");
  });
  // Another tab signed in while this request was setting out.
  if (response.status === 403 && body !== undefined && options.headers["X-CSRFToken"] !== csrfToken()) {
    return requestJson(url, body);
  }
  const answer = await response.json().catch(() => null);
  if (response.ok && answer) return answer;
  throw new RequestError(response.ok ? 0 : response.status, answer?.error ?? `The server answered ${response.status}.`);
}
