import { badInput } from "../errors.js";
import type { Access } from "../platform/transport.js";
import { isWebSocketUrl } from "../platform/websocket.js";

const LOOPBACK_HOST = /^(localhost|127(\.(25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)){3}|\[::1\])$/i;

/** Refuses a token that is malformed, or that would leave this machine unencrypted. */
export function checkToken(addresses: readonly string[], { token, tls, allowPlaintextToken }: Access): void {
  if (!token) return;
  // Checked here because a transport's own complaint would quote the secret.
  if (!/^[ -~]+$/.test(token)) throw badInput("the token must be printable ASCII, with no line break");
  const isEncrypted = (address: string) => (isWebSocketUrl(address) ? /^wss:/i.test(address) : tls);
  const exposed = addresses.find((address) => !isEncrypted(address) && !isLoopback(address));
  if (exposed === undefined || allowPlaintextToken === true) return;
  const remedy = isWebSocketUrl(exposed) ? "use a wss:// address" : "give `tls`";
  throw badInput(`the token would travel unencrypted to ${exposed}; ${remedy}, or set \`allowPlaintextToken\``);
}

/** Judged by the text alone, because the records of any other name can change. */
function isLoopback(address: string): boolean {
  if (isWebSocketUrl(address)) return URL.canParse(address) && LOOPBACK_HOST.test(new URL(address).hostname);
  return /^unix(-abstract)?:/.test(address) || LOOPBACK_HOST.test(address.replace(/^dns:\/\/\/|:\d+$/g, ""));
}
