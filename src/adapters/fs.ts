import fs from "node:fs";
import type { FileSystem } from "../ports/fs.js";

/** The real disk. Every method but `exists` is Node's own. */
export function createNodeFs(): FileSystem {
  const { promises } = fs;
  return {
    access: promises.access,
    accessSync: fs.accessSync,
    appendFile: promises.appendFile,
    appendFileSync: fs.appendFileSync,
    chmod: promises.chmod,
    chmodSync: fs.chmodSync,
    copyFile: promises.copyFile,
    copyFileSync: fs.copyFileSync,
    lstat: promises.lstat,
    lstatSync: fs.lstatSync,
    mkdir: promises.mkdir,
    mkdirSync: fs.mkdirSync,
    mkdtemp: promises.mkdtemp,
    mkdtempSync: fs.mkdtempSync,
    readdir: promises.readdir,
    readdirSync: fs.readdirSync,
    readFile: promises.readFile,
    readFileSync: fs.readFileSync,
    readlink: promises.readlink,
    readlinkSync: fs.readlinkSync,
    realpath: promises.realpath,
    realpathSync: fs.realpathSync,
    rename: promises.rename,
    renameSync: fs.renameSync,
    rm: promises.rm,
    rmSync: fs.rmSync,
    rmdir: promises.rmdir,
    rmdirSync: fs.rmdirSync,
    stat: promises.stat,
    statSync: fs.statSync,
    symlink: promises.symlink,
    symlinkSync: fs.symlinkSync,
    truncate: promises.truncate,
    truncateSync: fs.truncateSync,
    unlink: promises.unlink,
    unlinkSync: fs.unlinkSync,
    utimes: promises.utimes,
    utimesSync: fs.utimesSync,
    writeFile: promises.writeFile,
    writeFileSync: fs.writeFileSync,
    exists: (path) =>
      promises.access(path).then(
        () => true,
        () => false,
      ),
    existsSync: fs.existsSync,
  };
}
