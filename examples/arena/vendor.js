// Copies the client and onnxruntime-web into vendor/, after which this folder needs nothing but a static host.
// Building the client runs this.

import { copyFileSync, mkdirSync } from "node:fs";

const CLIENT = new URL("../../clients/node/", import.meta.url);
const VENDOR = new URL("vendor/", import.meta.url);
const FILES = {
  "playcall.js": "dist/browser-local.js",
  // Some hosts do not know that a .mjs file is JavaScript, and a browser then refuses it.
  "onnxruntime.js": "node_modules/onnxruntime-web/dist/ort.wasm.bundle.min.mjs",
  "ort-wasm-simd-threaded.wasm": "node_modules/onnxruntime-web/dist/ort-wasm-simd-threaded.wasm",
};

mkdirSync(VENDOR, { recursive: true });
for (const [name, source] of Object.entries(FILES)) copyFileSync(new URL(source, CLIENT), new URL(name, VENDOR));
