// Reloads, dropped connections, restarts, second tabs, and content that is huge or hostile.
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { gitHost } from "../hosted/services.ts";
import { bash, cluster, hasQueue, hasSandbox, heard, hosting, until } from "../hosted/support.ts";
import { assistant, calling, chain, header, jsonl, result, user } from "../sessions/records.ts";
import { freePort } from "../support/ports.ts";
import { writeFiles } from "../support/scratch.ts";
import { call, world } from "../support/world.ts";
import { held, promptsOf } from "../terminal/support.ts";
import { reinWeb } from "./rein-web.ts";
import {
  composer,
  expectAccessible,
  follow,
  hasChromium,
  press,
  say,
  settled,
  sharedBrowser,
  shown,
  transcript,
  visit,
} from "./support.ts";

const browser = sharedBrowser();
const postgres = cluster();
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

/** A reply that the test writes piece by piece. */
function dictated() {
  let response = null;
  const send = async (delta, finish_reason = null) =>
    (await until(() => response)).write(
      `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason }] })}\n\n`,
    );
  return {
    raw(given) {
      response = given.writeHead(200, { "content-type": "text/event-stream" });
    },
    write: (content) => send({ content }),
    end: () => send({}, "stop").then(() => response.end("data: [DONE]\n\n")),
  };
}

/** As when a phone's screen goes off, or on again. */
const setHidden = (page, value) =>
  page.evaluate((value) => {
    Object.defineProperty(document, "hidden", { value, configurable: true });
    document.dispatchEvent(new Event("visibilitychange", { bubbles: true }));
  }, value);

/** Resolves to whether the browser may go on to paste the text. */
const paste = (page, text = "") =>
  composer(page).evaluate(
    (field, [data, text]) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      clipboardData.items.add(
        new File([Uint8Array.from(atob(data), (one) => one.charCodeAt())], "a.png", { type: "image/png" }),
      );
      return field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
    },
    [PIXEL, text],
  );
const attachment = (page) => page.getByAltText("Attachment 1").waitFor();
const hasFocus = (page) => composer(page).evaluate((field) => field === document.activeElement);

async function saved(entries, options) {
  const place = await world();
  const id = "saved";
  writeFiles(join(place.agentDir, "sessions/--project--"), {
    "a.jsonl": jsonl([header({ id, cwd: place.cwd }), ...chain(entries)]),
  });
  const page = await visit(browser, (await reinWeb(place)).address, options);
  await page.locator(".group a").click();
  return page;
}

describe.skipIf(!hasChromium)("in Chromium", () => {
  test("an undo is not carried out once another tab has gone on", async () => {
    const write = (path) => call("write", { path, content: "x" });
    const place = await world([write("one"), "First.", write("two"), "Second."]);
    const web = await reinWeb(place);
    const page = await visit(browser, web.address);
    await say(page, "Make one");
    await shown(page, "First.");
    await settled(page);
    await say(page, "/undo");
    await shown(page, "“Make one”");
    const [{ id }] = (await web.send("GET", "/sessions")).sessions;
    await web.session(id).ask("Make two");
    await press(page, "Put them back");
    await shown(page, "changed meanwhile");
    expect([place.read("one"), place.read("two")]).toEqual(["x", "x"]);
  });

  test("on a phone, a wide table scrolls and keeps its words whole", async () => {
    const table = `| Code | Before | After |\n|-|-|-|\n| 201 | ${"LONG_NAME_".repeat(4)} | Created |`;
    const page = await saved([user("Compare"), assistant(table)]);
    await expectAccessible(page, "Created");
    await page.setViewportSize({ width: 375, height: 667 });
    const linesOf = (cell) => {
      const range = new Range();
      range.selectNodeContents(cell);
      return range.getClientRects().length;
    };
    for (const cell of await page.getByRole("cell").all()) expect(await cell.evaluate(linesOf)).toBe(1);
  });

  test("an error goes away with the next try", async () => {
    const place = await world("Started.");
    const page = await visit(browser, (await reinWeb(place)).address);
    await page.getByLabel("Folder", { exact: true }).fill("~/misspelt");
    await say(page, "Start");
    await shown(page, "There is no folder");
    await page.getByLabel("Folder", { exact: true }).fill(place.cwd);
    await press(page, "Send");
    await shown(page, "Started.");
    expect(await page.getByText("There is no folder").count()).toBe(0);
  });

  test("a fork gives back its prompt with the image", async () => {
    const image = { type: "image", mimeType: "image/png", data: PIXEL };
    const page = await saved([user([{ type: "text", text: "Look" }, image]), assistant("Seen.")]);
    await follow(page, "Tree");
    await page.locator(".point[aria-current]").click();
    await press(page, "Fork a new session");
    await attachment(page);
    expect(await composer(page).inputValue()).toBe("Look");
  });

  test("a message keeps its image through a slow start, Stop, a command, an undo and a move in the tree", async () => {
    const place = await world((request) => (heard(request).prompt === "Hang" ? { raw() {} } : "Seen."));
    const web = await reinWeb(place);
    const page = await visit(browser, web.address);
    await page.route("**/sessions", () => {}, { times: 1 });
    await say(page, "Hang");
    await shown(page, "Starting the session");
    await page.reload();
    expect(await composer(page).inputValue()).toBe("Hang");
    await composer(page).press("Enter");
    await until(() => place.requests.length === 1);
    await shown(page, "Working");

    expect(await paste(page, "Copied cells")).toBe(true);
    await attachment(page);
    await say(page, "Look");
    await shown(page, "Steering");
    await press(page, "Stop");
    await attachment(page);
    expect(await hasFocus(page)).toBe(true);
    await settled(page);
    await say(page, "/name Pictures");
    await shown(page, "Pictures");
    async function send() {
      await attachment(page);
      await say(page, "Look");
      await shown(page, "Seen.");
      await settled(page);
      expect(place.requests.at(-1).text).toContain(PIXEL);
    }
    await send();
    await say(page, "/undo");
    await press(page, "Go on");
    await send();

    await follow(page, "Tree");
    await page.locator(".point[aria-current]").click();
    await press(page, "Edit this prompt");
    await attachment(page);
    const [{ id }] = (await web.send("GET", "/sessions")).sessions;
    await web.session(id).command("close");
    await web.session(id).ask("Once it was closed");
    expect(place.requests.at(-1).text).not.toContain("Seen.");

    await page.evaluate(() => {
      for (let size = 1 << 23; size; size >>= 1)
        try {
          localStorage.setItem(`full ${size}`, "x".repeat(size));
        } catch {}
    });
    await composer(page).fill("More than there is room for. ".repeat(10));
    await shown(page, "no room to keep");
    await composer(page).fill("");
    await page.getByText("no room to keep").waitFor({ state: "hidden" });
  });

  test("a reload, a second tab, sleep and a dropped connection lose nothing, and send nothing twice", async () => {
    const [reply, last] = [dictated(), held("Too late.")];
    const place = await world([reply, "Steered.", "Followed.", last]);
    const page = await visit(browser, (await reinWeb(place)).address);
    await page
      .locator("input[type=file]")
      .setInputFiles({ name: "a.png", mimeType: "image/png", buffer: Buffer.from(PIXEL, "base64") });
    await page.getByAltText("Attachment 1").waitFor();
    await say(page, "Count");
    await reply.write("One.\n\nTwo.\n\n");
    await shown(page, "Two.");
    expect(place.requests[0].text).toContain(PIXEL);
    await composer(page).fill("Half a thought");
    await page.reload();
    await reply.write("Three.\n\n");
    const second = await page.context().newPage();
    await second.goto(page.url());
    for (const tab of [page, second]) {
      await shown(tab, "Three.");
      expect(await transcript(tab)).toMatch(/^Count\s+One\.\s+Two\.\s+Three\.\s+Working$/);
      expect(await composer(tab).inputValue()).toBe("Half a thought");
    }

    // The first two arrive, and their responses do not.
    let lost = 0;
    await page
      .context()
      .route("**/prompt", (route) => (lost++ < 2 ? route.fetch().then(() => route.abort()) : route.continue()));
    await say(page, "Faster");
    await until(async () => lost > 2 && !(await page.locator(".unsent").count()));
    await page.context().unroute("**/prompt");
    await page.context().setOffline(true);
    await say(page, "Afterwards", "Alt+Enter");
    await shown(page, "Offline");
    await shown(second, "Will be sent when");
    await setHidden(second, true);
    await reply.write("Four.");
    await page.context().setOffline(false);
    await shown(page, "Follow-up");
    await reply.end();
    await shown(page, "Followed.");
    await setHidden(second, false);
    for (const tab of [page, second]) {
      await shown(tab, "Followed.");
      expect((await transcript(tab)).match(/One|Four|Faster|Steered|Afterwards/g).join()).toBe(
        "One,Four,Faster,Steered,Afterwards",
      );
    }
    expect(promptsOf(place.requests.at(-1))).toEqual(["Count", "Faster", "Afterwards"]);

    await settled(page);
    await say(page, "Again");
    await until(() => place.requests.length === 4);
    await say(page, "Never mind");
    await shown(page, "Steering");
    await press(page, "Stop");
    await shown(second, "Stopped");
    expect(await composer(page).inputValue()).toBe("Never mind");
  });

  test("a restart keeps a question, its half-typed answer, a queued message and a task at work", async () => {
    let hangs = true;
    const place = await world((request) => {
      const { prompt, results } = heard(request);
      if (prompt === "Hang") return hangs ? { raw() {} } : "Went on.";
      return prompt === "Ask me" ? (results[0] ?? call("ask", { question: "Which name?" })) : `Heard ${prompt}`;
    });
    const flags = ["--with=ask", `--port=${await freePort()}`];
    let server = await reinWeb(place, flags);
    async function restart(signal, meanwhile) {
      server.child.kill(signal);
      await server.done;
      await shown(page, "Offline");
      await meanwhile?.();
      server = await reinWeb(place, flags);
      await page.getByText("Offline").waitFor({ state: "hidden" });
    }
    const page = await visit(browser, server.address, { permissions: ["notifications"] });
    await press(page, "Notifications");
    await page.getByRole("button", { name: "Notifications", pressed: true }).waitFor();
    await shown(page, "No sessions yet");
    // The call is watched, since polling getNotifications() misses the notification on a busy machine.
    await page.evaluate(() => {
      document.hasFocus = () => false;
      const { prototype } = ServiceWorkerRegistration;
      const show = prototype.showNotification;
      prototype.showNotification = async function (title, options) {
        window.notified = await show.call(this, title, options).then(() => options.body, String);
      };
    });
    await say(page, "Ask me");
    await expect.poll(() => page.evaluate(() => window.notified)).toBe("Needs your answer");
    await page.getByRole("textbox", { name: "Which name?" }).fill("Ada");
    await paste(page);
    await attachment(page);
    await say(page, "Later", "Alt+Enter");
    await shown(page, "Follow-up");
    await restart("SIGTERM");
    await page.reload();
    await shown(page, "Follow-up");
    await press(page, "Submit");
    await shown(page, "Heard Later");
    expect(place.requests.at(-1).text).toContain(PIXEL);
    expect(await transcript(page)).toContain("The user answered: Ada");
    expect(place.requests).toHaveLength(3);

    await settled(page);
    await say(page, "Hang");
    await until(() => place.requests.length === 4);
    hangs = false;
    await say(page, "Before", "Alt+Enter");
    await shown(page, "Follow-up");
    await restart("SIGKILL", () => say(page, "Meanwhile", "Alt+Enter"));
    await shown(page, "Rein stopped during this task");
    await page.locator(".queue").getByText("Meanwhile").waitFor();
    await press(page, "Yes");
    await shown(page, "Heard Meanwhile");
    expect(await transcript(page)).toContain("Went on.");
    expect(promptsOf(place.requests.at(-1))).toEqual(["Ask me", "Later", "Hang", "Before", "Meanwhile"]);
  });

  test.skipIf(!hasQueue)("a prompt that no worker has taken can be stopped, and sent again", async () => {
    const site = await hosting(postgres);
    const server = await site.serve();
    const page = await visit(browser, `${server.url}/#token=${(await site.user(server, "alice")).token}`);
    await paste(page);
    await attachment(page);
    await say(page, "Anyone there?");
    await shown(page, "Waiting for a worker");
    await say(page, "Hello?");
    await page.locator(".queue").getByText("Hello?").waitFor();
    await press(page, "Stop");
    await shown(page, "The model did not get this");
    expect(await composer(page).inputValue()).toBe("Hello?");
    await page.reload();
    await shown(page, "The model did not get this");
    await site.worker();
    await press(page, "Send it again");
    await shown(page, "You said: Anyone there?");
    expect(site.requests.map(({ text }) => text.includes(PIXEL))).toEqual([true]);
    expect(await page.locator(".prompt").count()).toBe(1);

    await say(page, "/tree");
    await shown(page, "You are here");
    await expect.poll(() => page.locator(":focus").innerText()).toBe("Tree");
  });

  test.skipIf(!hasSandbox)(
    "a server's page keeps a prompt whose set-up fails, and follows an undo from elsewhere",
    async () => {
      const site = await hosting();
      const host = await gitHost(site.home, { "a.txt": "one\n" });
      const server = await site.serve(["--repos", host.pattern, "--setup", "test -e ready"]);
      const alice = await site.user(server, "alice");
      const page = await visit(browser, `${server.url}/#token=${alice.token}`);
      await page.getByLabel("Repository").fill(host.repo);
      await say(page, bash("echo two >> a.txt; echo Added"));
      await shown(page, "ended with code 1");
      await page.reload();
      await shown(page, "ended with code 1");
      await shown(page, "The model did not get this");
      const [{ id }] = (await alice.send("GET", "/sessions")).sessions;
      await alice.send("PUT", `/sessions/${id}/files/ready`, "");
      await press(page, "Send it again");
      await until(() => site.requests.length === 2);
      await expect.poll(async () => (await alice.send("GET", `/sessions/${id}`)).state).toBe("idle");
      await shown(page, /^Added$/);
      await alice.session(id).command("undo");
      await shown(page, "Nothing here yet");
    },
  );

  test("a long session is read from its end, and only what is near stays in the document", async () => {
    const steps = Array.from({ length: 200 }, (_, step) => [user(`Step ${step}.`), assistant(`Done ${step}.`)]);
    const content = `${"a line\n".repeat(100_000)}the last line`;
    const page = await saved([
      ...steps.flat(),
      calling("c", "write", { path: "big.txt", content }),
      result("c", "Wrote it"),
    ]);
    await page.getByText("big.txt").click();
    await press(page, "Show all");
    await until(() =>
      page
        .locator("dialog .scroller")
        .evaluate((box) => box.scrollTo(0, 1e9) ?? box.textContent.includes("the last line")),
    );
    await page.keyboard.press("Escape");
    expect(await transcript(page)).not.toContain("Step 0.");
    await until(() =>
      page
        .locator(".conversation .scroller")
        .evaluate((box) => box.scrollTo(0, 0) ?? box.textContent.includes("Step 0.")),
    );
    await until(async () => (await page.locator(".item").count()) < 100);
    await press(page, "Go to the end");
    await shown(page, "Done 199.");
  });

  test("hostile text stays text and fetches nothing, even without the content policy", async () => {
    const evil = `"'></pre><img src=x id=evil onerror="window.hit=1"><script>window.hit=1</script>\n\n![b](http://127.0.0.1:9/x) [a](javascript:window.hit=1)\n\n\`\`\`html\n<b id=evil>\n\`\`\``;
    const entries = [
      user(evil),
      assistant(evil),
      calling("c", evil, { path: evil }),
      result("c", evil, { details: { diff: `+1 ${evil}` } }),
      { type: "custom", customType: "rein.todo", data: { items: [{ text: evil, status: evil }] } },
      { type: "session_info", name: evil },
    ];
    const page = await saved(entries, { bypassCSP: true });
    await page.locator(".hljs-name").waitFor();
    const found = await page.evaluate(() => ({
      hit: window.hit,
      planted: document.querySelectorAll("#evil, main img, main script, [onerror], a[href^=javascript]").length,
    }));
    expect(found).toEqual({ planted: 0 });
    expect(await page.locator("main h1").textContent()).toBe(evil);
  });
});
