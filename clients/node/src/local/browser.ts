import { download, type Runtime } from "./runtime.js";

export const runtime: Runtime = {
  // This build has only the CPU backend, and is half the size of the default one.
  onnxruntime: () => import("onnxruntime-web/wasm"),
  read: download,
};
