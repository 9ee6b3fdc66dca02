import fc from "fast-check";
import pg from "pg";
import postgres from "postgres";
import { describe, expect, test } from "vitest";
import { requireLocalDatabase } from "./local-database.js";

const REMOTE = { PGHOST: "db.example.com" };

function verdict(url: string | undefined, env = {}) {
  try {
    return requireLocalDatabase(url, env);
  } catch (error) {
    return error as Error;
  }
}

describe("lets through", () => {
  test.for([
    "postgres://localhost/app",
    "postgresql://ada:pw@LOCALHOST:5433/app?sslmode=disable",
    "postgres://127.0.0.1/app",
    "postgres://127.8.9.10:5432",
    "postgres://[::1]:5432/app",
    "postgres://[0:0:0:0:0:0:0:1]/app",
    "postgres://[::ffff:127.0.0.1]/app",
    "postgres://ada:p%40ss%23@localhost/app",
    "postgres://ada:p@ss@localhost/app",
    "postgres://ada:p;ss@localhost/app",
    "postgres://db.example.com:pw@localhost/db.example.com",
    "postgres://localhost/app?application_name=ada@db.example.com",
    "postgres://%2Fvar%2Frun%2Fpostgresql/app",
    "postgres://localhost/app?host=127.0.0.1&hostaddr=::1",
    "postgres://localhost:5432,127.0.0.1:5433/app",
    "mysql://localhost/app?socketPath=%5C%5C.%5Cpipe%5Cmysql",
    "mysql://root@localhost:3306/app?socket=/tmp/mysql.sock",
    "mysql://localhost/app?websocket=a&mysocketPath=a&observer=a&macaddr=a&ipaddress=a&webservice=a&uriCache=a",
    "postgres://localhost/socket:/file:/sqlite:",
    "sqlserver://localhost:1433",
    "postgres://mssql:p;w@localhost/app",
    "redis://:pw@127.0.0.1:6379/0",
  ])("%s, whatever PGHOST says", (url) => {
    expect(verdict(url, REMOTE)).toBe(url);
  });

  test.for([
    "postgres:///app?host=/var/run/postgresql",
    "postgres://ada:pw@/app?host=%2Ftmp",
    "/var/run/postgresql app",
    "socket:/var/run/postgresql?db=app",
    "socket:///var/run/postgresql",
  ])("the socket %s, unless PGHOST is remote", (url) => {
    expect(verdict(url)).toBe(url);
    expect(() => requireLocalDatabase(url, REMOTE)).toThrow('PGHOST names "db.example.com"');
  });

  test.for([
    "file:./test.db",
    "file:///tmp/a.db",
    "file::memory:?cache=shared",
    "sqlite::memory:",
    ":memory:",
    "file:/tmp/a.db",
  ])("SQLite's %s", (url) => {
    expect(verdict(url)).toBe(url);
  });

  test("another database's URL, whatever libpq would obey", () => {
    expect(verdict("mysql://localhost/app", { PGSERVICE: "prod" })).toBe("mysql://localhost/app");
  });

  test.for([{}, { PGHOST: "" }, { PGHOST: "/tmp" }, { PGHOST: "localhost" }])(
    "an empty host under %o",
    (env) => {
      expect(verdict("postgres:///app", env)).toBe("postgres:///app");
    },
  );
});

describe("refuses", () => {
  test.for([
    [
      "postgres://ada:hunter22@db.example.com/app",
      'the URL names "db.example.com", which is not on this machine',
    ],
    ["postgres://localhost.example.com/app", '"localhost.example.com"'],
    ["postgres://notlocalhost/app", '"notlocalhost"'],
    ["postgres://db.localhost/app", '"db.localhost"'],
    ["postgres://127.0.0.1.example.com/app", '"127.0.0.1.example.com"'],
    ["postgres://localhost:hunter22@db.example.com/localhost", '"db.example.com"'],
    ["postgres://lоcalhost/app", "names a host that is not"],
    ["postgres://192.0.2.1/app", '"192.0.2.1"'],
    ["postgres://128.0.0.1/app", '"128.0.0.1"'],
    ["postgres://0.0.0.0/app", '"0.0.0.0"'],
    ["postgres://[2001:db8::1]/app", '"2001:db8::1"'],
    ["postgres://[::ffff:192.0.2.1]/app", '"::ffff:192.0.2.1"'],
    ["postgres://localhost/app?host=db.example.com", 'a "host" parameter names "db.example.com"'],
    ["postgres://localhost/app?host=localhost&%68ost=db.example.com", '"db.example.com"'],
    ["postgres://localhost/app?hostaddr=192.0.2.1", 'a "hostaddr" parameter'],
    ["postgres://db.example.com/app?host=localhost", '"db.example.com"'],
    ["postgres://localhost/app?service=prod", 'its "service" parameter can lead to any host'],
    [
      "postgres://localhost/app?connectionString=postgres://ada:hunter22@db.example.com",
      '"connectionString"',
    ],
    ["postgres://localhost,db.example.com/app", '"db.example.com"'],
    ["postgres://localhost:5432,db.example.com:5432/app", '"db.example.com"'],
    ["postgres://%2Ftmp%2Cdb.example.com/app", '"db.example.com"'],
    ["postgres:///app?host=/tmp,db.example.com", '"db.example.com"'],
    ["mongodb://localhost/app?proxyHost=db.example.com", '"db.example.com"'],
    ["mongodb+srv://localhost/app", "takes its hosts from DNS"],
    ["postgres://localhost#@db.example.com/app", "every driver"],
    ["postgres://localhost?x=@db.example.com/app", "every driver"],
    ["postgres://localhost/app#?host=db.example.com", "every driver"],
    ["postgres://ada@db.example.com,x@localhost/app", "every driver"],
    ["postgres://ada@db.example.com:1@localhost/app?port=5432", "every driver"],
    ["postgres://localhost/app?ho\tst=db.example.com", "every driver"],
    ["http://db.example.com\\@localhost/app", "every driver"],
    ["postgres://%2Ftmp .example.com/app", "every driver"],
    ["postgres://ada@db.example.com%2C@localhost/app", "every driver"],
    ["postgres://[localhost]/app", "every driver"],
    ["socket://localhost", "every driver"],
    ["postgres://%zz/app", "every driver"],
    ["sqlserver://localhost:1433;server=db.example.com;password=hunter22", "every driver"],
    ["sqlserver://localhost/;server=db.example.com", "every driver"],
    ["mysql://localhost/app?a=1;host=db.example.com", "every driver"],
    ["sqlserver://db.example.com;user=ada@localhost", "every driver"],
    ["file://db.example.com/a.db", '"db.example.com"'],
    ["file:a.db?host=db.example.com", '"db.example.com"'],
    [" postgres://localhost/app", "every driver"],
    ["host=localhost password=hunter22", "every driver"],
    ["/x=1 host=db.example.com", "every driver"],
    ["//db.example.com/app", "every driver"],
    ["http:///db.example.com", "every driver"],
    ["/tmp/x=1", "percent-encode special characters"],
    ["postgres://%2Ftmp/a%2", "every driver"],
    ["postgres://ada:p@hunter22@db.example.com/app", "names a host that is not"],
    ["postgres://hunter22/abc@db.example.com/app", "names a host that is not"],
    ["/xdb.example.com", "every driver"],
    ["file:a@db.example.com/a.db", "every driver"],
    ["socket:/tmp?x=://db.example.com", "every driver"],
    ["mysql://localhost/app?socketPath=%5C%5Cdb.example.com%5Cpipe%5Cmysql", 'a "socketPath" parameter'],
    ["postgres://localhost/app?host=//db.example.com/pipe", 'a "host" parameter'],
    ["localhost", "every driver"],
    ["postgres://ada:hunter22/x@db.example.com/app", "every driver"],
    ["postgres://ada:p@hunter22/x@db.example.com/app", "names a host that is not"],
    ["postgres://localhost/app?host=db password=hunter22", "names a host that is not"],
  ])("%s", ([url, reason]) => {
    const { message, stack } = verdict(url) as Error;
    expect(message).toMatch(/^Refusing to test against this database: /);
    expect(message).toContain(reason);
    expect(stack).not.toContain("hunter22");
  });

  test.for([
    ["postgres:///app", REMOTE, 'the URL has no host before its path, and PGHOST names "db.example.com"'],
    ["postgres://ada:pw@/app", { PGHOST: "/tmp,db.example.com" }, "PGHOST"],
    ["postgres:///app?host=localhost&host=", REMOTE, "PGHOST"],
    ["file://localhost/a.db", REMOTE, "PGHOST"],
    ["postgres:///app?HOST=localhost", REMOTE, "PGHOST"],
    ["postgres://localhost/app", { PGHOSTADDR: "192.0.2.1" }, 'PGHOSTADDR names "192.0.2.1"'],
    ["postgres://localhost/app", { PGSERVICE: "prod" }, "PGSERVICE is set"],
  ] as const)("%s under %o", ([url, env, reason]) => {
    expect(() => requireLocalDatabase(url, env)).toThrow(reason);
  });

  test.for([undefined, "", " "])("%j, even when DATABASE_URL is local", (url) => {
    expect(() => requireLocalDatabase(url, { DATABASE_URL: "postgres://localhost/app" })).toThrow(
      /^requireLocalDatabase was given no URL.*never falls back/,
    );
  });
});

describe("allowHosts", () => {
  const options = { allowHosts: ["Postgres", "2001:db8::1"], env: {} };

  test.for(["postgres://ada:pw@POSTGRES:5432/app", "postgres://[2001:db8::1],localhost/app?host=postgres"])(
    "lets %s through",
    (url) => {
      expect(requireLocalDatabase(url, options)).toBe(url);
      expect(() => requireLocalDatabase(url, { env: {} })).toThrow("name it in `allowHosts`");
    },
  );

  test.for([
    "postgres://postgres.example.com/app",
    "postgres://postgres/app?host=db.example.com",
    "postgres://postgres@db.example.com",
  ])("still refuses %s", (url) => {
    expect(() => requireLocalDatabase(url, options)).toThrow("example.com");
  });

  test("covers PGHOST", () => {
    const env = { PGHOST: "postgres", UNSET: undefined };
    expect(requireLocalDatabase("postgres:///app", { ...options, env })).toBe("postgres:///app");
    expect(() => requireLocalDatabase("postgres:///app", env)).toThrow("PGHOST");
    expect(() => requireLocalDatabase("postgres:///app", { allowHosts: [], env })).toThrow("PGHOST");
  });

  test.for([
    { allowHosts: "postgres" },
    { allowHosts: ["*.example.com"] },
    { allowHosts: ["db:5432"] },
    { allowHosts: [1] },
    { allow: ["db"] },
    { allow: ["db"], PGHOST: "db" },
  ])("cannot be %j", (bad) => {
    expect(() => requireLocalDatabase("postgres://localhost", bad as never)).toThrow(
      /^The options of requireLocalDatabase/,
    );
  });
});

test("whatever it lets through, pg and postgres.js read as local", () => {
  const host = fc.constantFrom("localhost", "127.0.0.1", "%2Ftmp", "db.example.com", "");
  const mark = fc.constantFrom(
    ..."@:/?#&,\\ \t",
    "?host=",
    "&host=",
    "?%68ost=",
    "?connectionString=postgres://",
    ":1",
  );
  const urls = fc
    .sample(fc.tuple(host, fc.array(fc.tuple(mark, host), { maxLength: 4 })), { seed: 1, numRuns: 10_000 })
    .map((parts) => `postgres://${parts.flat(2).join("")}`)
    .filter((url) => verdict(url, REMOTE) === url);
  // Making a client parses the URL, and connects to nothing.
  const drivers = [
    (url: string) => [new pg.Client(url).host],
    (url: string) => postgres(url, { max: 1 }).options.host,
  ];
  const hostsOf = (url: string) =>
    drivers.flatMap((read) => {
      try {
        return read(url);
      } catch {
        return [];
      }
    });
  expect(urls.length).toBeGreaterThan(500);
  expect(urls.filter((url) => hostsOf(url).some((name) => /^[^/%]*example/.test(name)))).toEqual([]);
});
