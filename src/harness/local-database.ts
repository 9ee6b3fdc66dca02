import { BlockList, isIP } from "node:net";
import { checkFields, listOf, RECORD } from "../options/index.js";

type Variables = Readonly<Record<string, string | undefined>>;

/** What `requireLocalDatabase` may be told. */
export interface LocalDatabaseOptions {
  /** Hosts to allow by their exact names, such as the `postgres` of a service container in CI. */
  readonly allowHosts?: readonly string[] | undefined;
  /** Where to look for `PGHOST` and the like. Default `process.env`. */
  readonly env?: Variables | undefined;
}

const OPTIONS = {
  allowHosts: listOf([
    "a host's name, with no port or wildcard",
    (host) => typeof host === "string" && (/^[\w.-]+$/.test(host) || isIP(host) !== 0),
  ]),
  env: RECORD,
};

/** Somewhere that a driver might connect to, and the words for what names it. */
type Target = readonly [source: string, hosts: string];

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet("127.0.0.0", 8);
LOOPBACK.addAddress("::1", "ipv6");

/**
 * Scheme, hosts and query, of a URL that all drivers divide in the same way. They disagree on a backslash
 * or `?` in the credentials, and on which `@` ends the credentials; so the text between two `@` may hold
 * nothing that would end a host's name.
 */
const URL_PARTS =
  /^(?<scheme>[a-z][a-z\d+.-]*):\/\/(?![^/@?]*\?[^/@]*@)(?:[^/@?\\]*@(?:[^/@?\\,:[%]*@)*)?(?<hosts>[^/@?\\]*)(?:\/[^?]*)?(?:\?(?<query>.*))?$/i;
const HOST_AND_PORT = /^(?:\[(?<address>[\da-f:.]+)\]|(?<name>[^:[\]]*))(?::\d*)?$/i;
const NAMES_A_HOST = /(?:host|hosts|hostname|hostaddr|^socket|^socketPath|^server|^addr|^address)$/i;
/** libpq reads a service from a file, and `pg` and `mysql2` read a second URL. */
const LEADS_ELSEWHERE = /^(?:service|connectionString|uri)$/i;

const UNREADABLE =
  "it is not a URL that every driver reads in the same way. Write it as scheme://user:password@host:port/name, " +
  "and percent-encode special characters such as #, ; and spaces.";

/**
 * libpq reads past a `#`, where other drivers stop, and they drop control characters. After a space or
 * a stray `%`, `pg` no longer decodes `%2F` or `%2C`, and takes a socket's path for a host's name.
 */
function isAmbiguous(url: string): boolean {
  // A `;` begins more settings for some drivers. SQL Server's look for one even before an `@`.
  if (/^(?:sqlserver|mssql)/i.test(url) ? url.includes(";") : /;/.test(url.replace(/^[^/]*\/\/[^/?]*@/, "")))
    return true;
  return /[#\p{Cc}]/u.test(url) || (/ |%(?![\da-f]{2})/i.test(url) && /%2[cf]/i.test(url));
}

/**
 * postgres.js takes the host from after `://`, or failing that from the third character. For a socket or a
 * file, that must be no more than a scrap of the text, which names no machine.
 */
function hidesHost(url: string): boolean {
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(url)) return false;
  return url.includes("://") || /^..(?:[^/?]*[@,%[]|[^/?:]*\.)/.test(url);
}

function isLocal(host: string): boolean {
  const family = isIP(host);
  if (family !== 0) return LOOPBACK.check(host, family === 4 ? "ipv4" : "ipv6");
  // On Windows, two slashes begin the name of another machine, and `\\.\` that of a pipe on this one.
  return /^(?:\/(?![/\\])|\\\\\.\\pipe\\)/.test(host) || host.toLowerCase() === "localhost";
}

/** The hosts of `one:5432,[::1]`, as a decoded list. Undefined if they are malformed. */
function withoutPorts(hosts: string): string | undefined {
  const parts = hosts.split(",").map((host) => HOST_AND_PORT.exec(host)?.groups);
  if (parts.includes(undefined)) return undefined;
  try {
    return decodeURIComponent(parts.map((part) => part!.address ?? part!.name).join(","));
  } catch {
    return undefined;
  }
}

/** Why the URL may lead off this machine. It quotes nothing that could be part of a password. */
function objection(url: string, env: Variables, allowHosts: readonly string[]): string | undefined {
  const usual = url
    // `pg` takes a socket's directory bare, or after `socket:`. Other drivers find no host there.
    .replace(/^socket:(?:\/\/)?\/(?!\/)|^\/(?!\/)(?=[^=]*$)/, "postgres:///")
    // SQLite's names are read as URLs with no host.
    .replace(/^(?:file|sqlite3?):(?![/\\]{2})|^(?=:memory:$)/, "file:///");
  const parts = isAmbiguous(url) || hidesHost(url) || /^socket:/i.test(usual) ? null : URL_PARTS.exec(usual);
  const { scheme = "", hosts: authority = "", query = "" } = parts?.groups ?? {};
  const hosts = withoutPorts(authority);
  // The URL standard skips further slashes in `http:///host`, and drops the host of `file://localhost`.
  const standardHost = URL.parse(usual)?.hostname;
  if (!parts || hosts === undefined || (hosts === "" && standardHost)) return UNREADABLE;
  if (/\+srv$/i.test(scheme)) return "a +srv URL takes its hosts from DNS. Name a local host directly.";

  const targets: Target[] = [["the URL", hosts]];
  const parameters = new URLSearchParams(query);
  for (const [name, value] of parameters) {
    if (LEADS_ELSEWHERE.test(name)) return `its "${name}" parameter can lead to any host. Remove it.`;
    const kind = NAMES_A_HOST.exec(name)?.[0];
    if (kind) targets.push([`a "${kind}" parameter`, value]);
  }
  if (/^(?:postgres|pg)/i.test(scheme)) {
    // libpq lets these two override even a host that the URL gives.
    if (env.PGSERVICE) return "PGSERVICE is set, and can lead to any host. Unset it.";
    targets.push(["PGHOSTADDR", env.PGHOSTADDR ?? ""]);
  }
  // A `host` parameter is no help, because postgres.js 3 does not read it.
  if (hosts === "" || standardHost === "")
    targets.push(["the URL has no host before its path, and PGHOST", env.PGHOST ?? ""]);

  const allowed = new Set(allowHosts.map((host) => host.toLowerCase()));
  const isRemote = (host: string): boolean => !isLocal(host) && !allowed.has(host.toLowerCase());
  for (const [source, list] of targets) {
    const remote = list === "" ? undefined : list.split(",").find(isRemote);
    if (remote === undefined) continue;
    // With more than one `@`, or one after a `/`, what looks like the host may be a piece of the password.
    const isPrintable = /^[\w.:-]{1,253}$/.test(remote) && !/@.*@|\/\/.*\/.*@/.test(url);
    return (
      `${source} names ${isPrintable ? `"${remote}", which` : "a host that"} is not on this machine. ` +
      "Use localhost, 127.0.0.1, [::1] or the path of a socket. For a container in CI, name it in `allowHosts`."
    );
  }
  return undefined;
}

/**
 * Gives the URL back if it can only lead to a loopback host or a local socket, and throws otherwise, so that
 * tests never write to a shared database. It connects to nothing, never falls back to `DATABASE_URL`, and
 * never prints the password. Its second argument is its options, or only the variables to look in.
 */
export function requireLocalDatabase(
  url: string | undefined,
  options: LocalDatabaseOptions | Variables = process.env,
): string {
  const isVariables = Object.values(options).every(
    (value) => value === undefined || typeof value === "string",
  );
  const isOptions = "allowHosts" in options || !isVariables;
  if (isOptions) checkFields("The options of requireLocalDatabase", options, OPTIONS);
  const { env = process.env, allowHosts = [] } = (
    isOptions ? options : { env: options }
  ) as LocalDatabaseOptions;
  if (typeof url !== "string" || url.trim() === "") {
    throw new TypeError(
      "requireLocalDatabase was given no URL. Pass a local database's URL as a string, from a variable that only " +
        "tests use, such as TEST_DATABASE_URL. It never falls back to DATABASE_URL.",
    );
  }
  const reason = objection(url, env, allowHosts);
  if (reason) throw new Error(`Refusing to test against this database: ${reason}`);
  return url;
}
