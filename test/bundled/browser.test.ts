import { execSync } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { call, world } from "../support/world.ts";
import { installed, resultsIn } from "./support.ts";

const PAGE = `<input aria-label="Name"><button onclick="out.textContent = 'Hello, ' + document.querySelector('input').value">Greet</button><p id="out"></p>`;
const QUIET =
  "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync";

test.skipIf(!installed("agent-browser") || !installed("chromium"))(
  "the model reads the skill and works a page",
  { timeout: 120_000 },
  async () => {
    const server = createServer((_request, response) =>
      response.writeHead(200, { "content-type": "text/html" }).end(PAGE),
    );
    await once(server.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void server.close());

    const bash = (command) => call("bash", { command });
    const ref = (request, name) => new RegExp(`"${name}".*ref=(e\\d+)`).exec(resultsIn(request).at(-1))[1];
    const { rein, requests } = await world([
      ({ text }) => call("read", { path: /\/[^\s<>"]*browser\/SKILL\.md/.exec(text)[0] }),
      bash(`agent-browser open http://127.0.0.1:${server.address().port} && agent-browser snapshot -i`),
      (request) =>
        bash(`agent-browser fill @${ref(request, "Name")} Ada && agent-browser click @${ref(request, "Greet")}`),
      bash('agent-browser wait --text "Hello" && agent-browser get text body && agent-browser screenshot page.png'),
      call("read", { path: "page.png" }),
      "done",
    ]);
    const env = {
      AGENT_BROWSER_EXECUTABLE_PATH: execSync("command -v chromium", { encoding: "utf8" }).trim(),
      AGENT_BROWSER_ARGS: [...QUIET.split(" "), ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])].join("\n"),
      AGENT_BROWSER_NO_VERSION_CHECK: "1",
    };
    const { code } = await rein(["--with", "browser", "-p", "go"], { env });
    const results = resultsIn(requests.at(-1));
    expect(results[0]).toContain("agent-browser snapshot");
    expect(results.at(-2), results.join("\n")).toContain("Hello, Ada");
    expect(requests.at(-1).text).toContain("data:image/png");
    expect(code).toBe(0);
  },
);
