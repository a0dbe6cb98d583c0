import { readFile } from "node:fs/promises";

import { download, type Runtime } from "./runtime.js";

export const runtime: Runtime = {
  onnxruntime: () => import("onnxruntime-web"),

  read(source) {
    if (/^(https?|data|blob):/i.test(`${source}`)) return download(source);
    return readFile(/^file:/i.test(`${source}`) ? new URL(source) : source);
  },
};
