// Mutated code can do anything, so the worker that runs it loses the means to act on the machine.
import childProcess from "node:child_process";
import dgram from "node:dgram";
import dns from "node:dns";
import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import net from "node:net";

/** What loading a module needs, and the classes that only hold data. */
const READS = /^(?:access|close|exists|[fl]?stat|read|readdir|readFile|readlink|realpath)(?:Sync)?$|^[A-Z]/;

let onRefusal;

function refuse(owner, label, isRefused) {
  for (const name of Object.keys(owner)) {
    if (!isRefused(name) || typeof owner[name] !== "function") continue;
    const original = owner[name];
    owner[name] = (...args) => {
      if (name === "openSync" && (args[1] ?? "r") === "r") return original(...args);
      onRefusal();
      throw new Error(`Mutation testing stays in memory, so ${label}.${name} is refused.`);
    };
  }
}

/** From now on, this thread cannot change a file, start or signal a process, or open a socket. `listener` hears of each attempt. */
export function confine(listener) {
  onRefusal = listener;
  refuse(fs, "fs", (name) => !READS.test(name));
  refuse(fs.promises, "fs.promises", (name) => !READS.test(name));
  refuse(childProcess, "child_process", (name) => /^(?:exec|fork|spawn)/.test(name));
  refuse(childProcess.ChildProcess.prototype, "ChildProcess", (name) => name === "spawn");
  refuse(process, "process", (name) => name === "kill");
  refuse(net.Socket.prototype, "net.Socket", (name) => name === "connect");
  refuse(net.Server.prototype, "net.Server", (name) => name === "listen");
  refuse(dgram.Socket.prototype, "dgram.Socket", (name) => /^(?:bind|connect|send)/.test(name));
  for (const api of [dns, dns.promises])
    refuse(api, "dns", (name) => /^(?:lookup|resolve|reverse)/.test(name));
  syncBuiltinESMExports();
}
