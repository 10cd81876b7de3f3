// Requests to the service.

const PATIENCE_MS = 10_000;

/** The service answered, and said no. */
export class Refusal extends Error {
  /** @param {number} status @param {string} message */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * A relative address would inherit any password in the page's own, which fetch refuses.
 * @param {string} path
 */
export const address = (path) => new URL(path, location.origin + location.pathname).href;

/** @param {string} method @param {string} path @param {object} [body] */
export async function request(method, path, body) {
  const response = await fetch(address(path), {
    method,
    body: body instanceof Blob ? body : JSON.stringify(body),
    signal: AbortSignal.timeout(method === "GET" ? PATIENCE_MS : 12 * PATIENCE_MS),
  });
  if (response.ok) return response.status === 204 ? null : response.json();
  const refusal = await response.json().catch(() => null);
  throw new Refusal(response.status, refusal?.error?.message ?? `status ${response.status}`);
}

/** @param {string} path */
export const get = (path) => request("GET", path);
