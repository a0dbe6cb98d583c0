// What Node and browsers each supply for local policies, as the module "#runtime".

import type * as Ort from "onnxruntime-web";

export interface Runtime {
  /** Imported only when a policy is loaded, so that a page which may never load one does not download it. */
  onnxruntime(): Promise<Pick<typeof Ort, "env" | "InferenceSession" | "Tensor">>;
  read(source: string | URL): Promise<Uint8Array>;
}

export async function download(url: string | URL): Promise<Uint8Array> {
  // A browser may otherwise go on playing a file that its host has since replaced.
  const reply = await fetch(url, { cache: "no-cache" });
  if (!reply.ok) throw new Error(`HTTP ${reply.status}`);
  return new Uint8Array(await reply.arrayBuffer());
}
