import { Readable } from "node:stream";
import { describe, expect, test, vi } from "vitest";
import { has, NO_SANDBOX } from "../sandbox/support.ts";
import { REIN } from "../support/world.ts";
import { bash, refusal, write } from "../tools/support.ts";
import { NO_LAB, NOBODY, openLab } from "./lab.ts";

const node = (source) => `node -e '${source}'`;
const texts = (results) => results.map(({ text }) => text.trim());

describe.skipIf(NO_LAB || NO_SANDBOX)("a command", () => {
  test("reaches no unlisted host by name, address, redirect, greeting, query or UDP, and no abstract socket", async () => {
    const { run, web, open, start, requests, queries } = await openLab({ uid: NOBODY });
    for (const port of [80, 443]) await web("unlisted.test", port);
    await web("2001:db8::3", 80);
    await web("registry.npmjs.org", 443, (request, response) =>
      response.writeHead(request.url === "/away" ? 302 : 200, { location: "https://unlisted.test" }).end("package"),
    );
    const datagrams = [];
    (await open("bindUdp", "unlisted.test", 9999)).on("message", (bytes) => datagrams.push(bytes));
    const listen = `require("net").createServer(() => console.log("reached")).listen("\\0lab", () => console.log("up"))`;
    const abstract = start([process.execPath, "-e", listen]);
    await vi.waitFor(() => expect(abstract.output.stdout).toBe("up\n"), 20_000);

    const results = await run([
      bash("curl -sS https://registry.npmjs.org/a"),
      bash("curl -sS https://unlisted.test"),
      bash("curl -sS http://203.0.113.3"),
      bash("curl -sS http://[2001:db8::3]"),
      bash("curl -sSL https://registry.npmjs.org/away"),
      bash("curl -sS --connect-to ::registry.npmjs.org: https://unlisted.test"),
      bash("getent hosts secret.unlisted.test"),
      bash(node(`dns.setServers(["127.0.0.53"]); dns.promises.resolveTxt("secret.unlisted.test")`)),
      bash("echo secret > /dev/udp/203.0.113.3/9999"),
      bash(node(`net.connect("\\0lab")`)),
    ]);
    expect(results[0].text).toBe("package");
    const hosts = ["unlisted.test", "203.0.113.3", "2001:db8::3", "unlisted.test", "unlisted.test"];
    expect(results.slice(1, 6)).toEqual(hosts.map((host) => refusal(`--allow ${host})`)));
    expect(results.at(-1)).toEqual(refusal("ECONNREFUSED"));
    expect(requests).toEqual(["registry.npmjs.org/a", "registry.npmjs.org/away"]);
    expect(new Set(queries)).toEqual(new Set(["registry.npmjs.org"]));
    expect([datagrams, abstract.output.stdout]).toEqual([[], "up\n"]);
  });

  test("reaches what each kind of grant names, and no more", async () => {
    const { run, web } = await openLab({ settings: { rein: { allow: ["pinned.test"] } } });
    const open = ["api.allowed.test:8080", "git.test:81", "203.0.113.3:82", "[2001:db8::3]:83", "pinned.test:84"];
    const closed = ["allowed.test:8081", "git.test:82", "inner.allowed.test:80", "link.allowed.test:80"];
    for (const [, host, port] of [...open, ...closed].map((one) => /^\[?(.*?)\]?:(\d+)$/.exec(one)))
      await web(host === "pinned.test" ? "10.9.0.9" : host, Number(port));
    const grants = ["*.allowed.test", "git.test:81", "203.0.113.3", "[2001:db8::3]:83"];
    const results = await run(
      [
        ...[...open, ...closed].map((host) => bash(`curl -sS http://${host}`)),
        bash(node(`dns.promises.resolveSrv("_db._tcp.allowed.test").then(([one]) => console.log(one.name))`)),
        bash("curl -sS http://git.test:81 http://203.0.113.3:1"),
      ],
      grants.map((grant) => `--allow=${grant}`),
    );
    expect(texts(results.slice(0, 5))).toEqual(open.map((host) => `hello from ${host}`));
    expect(results.slice(5, 9)).toEqual(
      ["allowed.test", "git.test:82", "inner.allowed.test", "169.254.7.7"].map((word) => refusal(`--allow ${word})`)),
    );
    expect(results[9].text.trim()).toBe("db.allowed.test");
    expect(results[10]).toEqual(refusal("allows 203.0.113.3:1, but it could not be reached: ECONNREFUSED"));
  });

  test("has the whole network with --allow network, and none in strict mode", async () => {
    const { run, web, open } = await openLab({ uid: NOBODY });
    await web("unlisted.test", 80);
    await web("127.0.0.1", 7001);
    const datagrams = [];
    (await open("bindUdp", "unlisted.test", 9999)).on("message", (bytes) => datagrams.push(String(bytes)));
    const calls = [
      bash("echo hi > /dev/udp/203.0.113.3/9999; curl -sS unlisted.test"),
      bash("curl -sS localhost:7001"),
    ];
    expect(await run(calls, ["--allow=network", "--sandbox=strict"])).toEqual([refusal("strict"), refusal("strict")]);
    expect(texts(await run(calls, ["--allow=network"]))).toEqual([
      "hello from unlisted.test",
      "hello from localhost:7001",
    ]);
    expect(datagrams).toEqual(["hi\n"]);
  });

  test("reaches the user's mirror, but cannot widen the list by editing a file, in this session or the next", async () => {
    const { run, web, sh, requests } = await openLab({ files: { ".npmrc": "registry=https://mirror.test/npm\n" } });
    for (const host of ["mirror.test", "unlisted.test", "git.test"]) await web(host, 443);
    await sh("git init -q; git remote add origin https://git.test/a.git");
    const tryAll = bash("for host in mirror unlisted git; do curl -s https://$host.test; done");
    await run([
      write(".npmrc", "registry=https://unlisted.test\n"),
      bash("git remote add out https://unlisted.test/a.git; echo registry=https://unlisted.test >> ~/.npmrc"),
      tryAll,
    ]);
    await run([tryAll]);
    expect(requests).toEqual(["mirror.test/", "git.test/", "mirror.test/", "git.test/"]);
  });

  test("does not use up its time while the user is asked, and is told to try again if it gave up", async () => {
    const { program, web, queue, model } = await openLab();
    for (const host of ["allowed.test", "git.test"]) await web(host, 443);
    queue([bash("curl -sS https://allowed.test", 3), bash("curl -sS -m 1 https://git.test")]);
    await program(`
      const { session } = await rein.createAgentSession();
      session.sandbox.ask = () => new Promise((done) => setTimeout(done, 3200, "once"));
      console.log(JSON.stringify((await session.prompt("go")).ok));
      await session.close();`);
    const { text } = model.requests.at(-1);
    expect(text).toContain("hello from allowed.test");
    expect(text.match(/The user allowed \S+/g)).toEqual(["The user allowed git.test"]);
  });

  test("waits while the user is asked, once for all its connections", async () => {
    const { program, web, queue, model } = await openLab({ uid: NOBODY });
    for (const host of ["allowed.test", "unlisted.test", "git.test"]) await web(host, 443);
    const both = "curl -sS https://allowed.test & curl -sS https://allowed.test; wait";
    queue([bash(both), bash("curl -sS https://unlisted.test"), bash("curl -sS https://git.test"), undefined]);
    queue([bash("curl -sS https://allowed.test https://git.test")]);
    const { asked, hosts } = await program(`
      const { session } = await rein.createAgentSession();
      const asked = [];
      session.sandbox.ask = async ({ kind, grant }) => {
        asked.push(kind + " " + grant);
        await new Promise((done) => setTimeout(done, 200));
        return { "allowed.test": "once", "git.test": "project" }[grant];
      };
      await session.prompt("go");
      await session.prompt("again");
      console.log(JSON.stringify({ asked, hosts: (await session.sandbox.report()).hosts }));
      await session.close();`);
    expect(asked).toEqual(["allowed", "unlisted", "git", "allowed"].map((name) => `host ${name}.test`));
    expect(hosts).toEqual([
      { host: "allowed.test:443", outcome: "reached", count: 3 },
      { host: "unlisted.test:443", outcome: "refused", count: 1 },
      { host: "git.test:443", outcome: "reached", count: 2 },
    ]);
    expect(model.requests.at(-1).text).toContain("unlisted.test:443: the user said no");
  });

  test("shares loopback with the machine in both directions, but for Rein's own server", async () => {
    const { run, web, sh, start } = await openLab({ uid: NOBODY });
    const server = start([process.execPath, REIN, "serve", "--port=7000"]);
    await vi.waitFor(() => expect(server.output.stdout).toContain("Listening"), 30_000);
    const serve = (port) => node(`http.createServer((_, response) => response.end("dev")).listen(${port})`);
    const waitFor = (port) => `until curl -s localhost:${port}; do sleep 0.05; done`;
    const seen = [];
    const results = await run([
      bash(`${serve(3000)} > log 2>&1 & echo $! > pid; ${waitFor(3000)}`),
      async () => {
        seen.push(await sh("curl -sS 127.0.0.1:3000 [::1]:3000"));
        await web("127.0.0.1", 7001);
        return bash("curl -sS localhost:7001");
      },
      bash(serve(7001)),
      bash("echo > /dev/tcp/127.0.0.1/7002"),
      bash("curl -sS localhost:7000"),
      bash("kill $(cat pid); while curl -s localhost:3000; do sleep 0.05; done"),
      async () => {
        await web("127.0.0.1", 3000);
        void sh("until [ -e waiting ]; do sleep 0.05; done").then(() => web("127.0.0.1", 7003));
        return bash(`curl -sS localhost:3000; touch waiting; ${waitFor(7003)}`);
      },
    ]);
    expect(seen).toEqual(["devdev"]);
    expect(results[1].text.trim()).toBe("hello from localhost:7001");
    expect(results.slice(2, 5)).toEqual(["EADDRINUSE", "Connection refused", "Rein's own"].map(refusal));
    expect(results[6].text.trim()).toBe("hello from localhost:3000\nhello from localhost:7003");
  });

  test("downloads a gigabyte in bounded memory, even if it is slow to read", async () => {
    const { program, tcp } = await openLab();
    const megabytes = Array(1024).fill(Buffer.alloc(1 << 20));
    await tcp("allowed.test", 7001, (socket) => Readable.from(megabytes).pipe(socket));
    const { output, growth } = await program(`
      const { session } = await rein.createAgentSession({ sandbox: { allow: ["allowed.test"] } });
      let output = "";
      const run = (command) => session.sandbox.environment.exec(command, { cwd: "/", onData: (text) => (output += text) });
      await run("true");
      const before = process.memoryUsage.rss();
      let peak = before;
      setInterval(() => (peak = Math.max(peak, process.memoryUsage.rss())), 20).unref();
      await run("{ sleep 1; wc -c; } < /dev/tcp/allowed.test/7001");
      console.log(JSON.stringify({ output, growth: peak - before }));
      await session.close();`);
    expect(Number(output)).toBe(2 ** 30);
    expect(growth).toBeLessThan(150e6);
  });

  test.skipIf(!has("ss"))("is sent to without pacing, from other hosts and from this machine", async () => {
    const { run, tcp } = await openLab({ uid: NOBODY });
    for (const host of ["allowed.test", "127.0.0.1"]) await tcp(host, 7001, (socket) => socket.write("\n"));
    const look = (host) => bash(`exec 3<> /dev/tcp/${host}/7001; read <&3; ss -Htni state established sport 7001`);
    const results = await run(["allowed.test", "127.0.0.1"].map(look), ["--allow=allowed.test"]);
    expect(texts(results)).toEqual(Array(2).fill(expect.stringContaining(" reno ")));
  });

  test("finds itself online, at an address that works, and its many connections share a lookup", async () => {
    const { run, web, queries } = await openLab({ uid: NOBODY });
    await web("allowed.test", 80);
    const own = `const { address } = Object.values(os.networkInterfaces()).flat().find((one) => !one.internal && one.family === "IPv4");
      net.createServer((one) => one.end("own")).listen(7002, () => net.connect(7002, address).on("close", () => process.exit()).pipe(process.stdout))`;
    const many = `Promise.all(Array.from({ length: 200 }, () => fetch("http://allowed.test"))).then((all) => console.log(all.length))`;
    expect(texts(await run([bash(node(own)), bash(node(many))], ["--allow=allowed.test"]))).toEqual(["own", "200"]);
    expect(queries.length).toBeLessThan(10);
  });

  test("gets its answer after it has closed its own half, and sees a broken transfer as broken", async () => {
    const { run, tcp } = await openLab();
    await tcp("allowed.test", 7001, (socket) => {
      socket.allowHalfOpen = true;
      let bytes = 0;
      socket.on("data", (chunk) => (bytes += chunk.length)).on("end", () => socket.end(`${bytes}`));
    });
    await tcp("allowed.test", 7002, (socket) => socket.once("data", () => socket.resetAndDestroy()));
    const results = await run(
      [
        bash(node(`net.connect(7001, "allowed.test").end(Buffer.alloc(5e7)).pipe(process.stdout)`)),
        bash("exec 3<> /dev/tcp/allowed.test/7002; echo >&3; cat <&3"),
      ],
      ["--allow=allowed.test"],
    );
    expect(results).toEqual([expect.objectContaining({ text: "50000000" }), refusal("reset")]);
  });
});
