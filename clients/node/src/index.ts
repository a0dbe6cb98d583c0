export { Agents, type Ending, type Options, type Turn } from "./agents.js";
export { connect, type Client, type ConnectOptions } from "./client.js";
export type { ReplicaStatus } from "./core/pool.js";
export { PlaycallError, TimedOut, type Reason } from "./errors.js";
export type { AgentGroup, GroupOptions, Key, SubmitOptions } from "./group.js";
export type { Tls } from "./platform/transport.js";
export type { Policy, Space } from "./policy.js";
export { Snapshot } from "./snapshot.js";
export type { Action, Decision, Numbers, Observation } from "./tensors.js";
