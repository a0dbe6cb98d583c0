export { Agents, type Decision, type Ending, type Options, type Turn } from "./agents.js";
export { PlaycallError, type Reason } from "./errors.js";
export type { Tls } from "./stream.js";
export type { Action, Numbers, Observation } from "./tensors.js";
