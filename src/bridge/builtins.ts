/** Node's modules as the objects that `require` gives, which unlike their namespaces can be changed. */

// These take `node:timers`' functions when they load, and their own time limits must stay real.
for (const name of ["node:net", "node:child_process", "node:https"]) process.getBuiltinModule(name);

export const crypto = process.getBuiltinModule("node:crypto");
export const http = process.getBuiltinModule("node:http");
export const net = process.getBuiltinModule("node:net");
export const timers = process.getBuiltinModule("node:timers");
export const timerPromises = process.getBuiltinModule("node:timers/promises");
