import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { abnProblems, gstProblems } from "../../examples/invoice-reader/checks.ts";
import { call, jsonLines, world } from "../support/world.ts";
import { runExample, submit, toolNames } from "./support.ts";

const amounts = {
  lines: [
    { description: "Printer paper", amount: 120, taxable: true },
    { description: "Coffee beans", amount: 30, taxable: false },
  ],
  linesIncludeGst: false,
  gst: 12,
  total: 162,
};
const invoice = {
  supplier: "Example Supplies",
  abn: "53 004 085 616",
  number: "INV-1001",
  date: "2026-03-03",
  ...amounts,
};

async function reader(script) {
  const place = await world(script);
  const { scripted } = place.model.modelsJson.providers;
  const models = ["small", "large"].map((id) => ({ ...scripted.models[0], id }));
  writeFileSync(
    join(place.agentDir, "models.json"),
    JSON.stringify({ providers: { scripted: { ...scripted, models } } }),
  );
  expect(await runExample(place, "invoice-reader/samples.ts", ["."])).toMatchObject({ code: 0 });
  const flags = ["--model", "scripted/small", "--larger-model", "scripted/large"];
  return {
    ...place,
    run: (...args) => runExample(place, "invoice-reader/main.ts", [...flags, ...args]),
    events: () => jsonLines(place.read("invoices/audit.jsonl")).map(({ event }) => event),
    drafts: () => readdirSync(join(place.cwd, "invoices")).filter((name) => name.endsWith(".json")),
  };
}

test("the checks know the ABN's digits and both ways of rounding GST", () => {
  expect(["53 004 085 616", "53 004 085 661", "5300"].map((abn) => abnProblems(abn).length)).toEqual([0, 1, 1]);
  const lines = Array(3).fill({ description: "Pen", amount: 1.05, taxable: true });
  const count = (gst, total, linesIncludeGst = false) => gstProblems({ lines, gst, total, linesIncludeGst }).length;
  expect([count(0.32, 3.47), count(0.33, 3.48), count(0.29, 3.15, true)]).toEqual([0, 0, 0]);
  expect([count(0.34, 3.49), count(0.32, 3.48)]).toEqual([1, 1]);
});

test("a PDF and a DOCX become drafts, the second after escalation, and a copy is refused", async () => {
  const second = { ...invoice, number: "INV-1002" };
  const { run, requests, read, events, drafts } = await reader([
    call("check_gst", { ...amounts, gst: 15 }),
    call("check_abn", { abn: invoice.abn }),
    submit(invoice),
    submit({ ...second, abn: "53 004 085 661" }),
    submit(second),
    call("check_duplicate", { abn: "53004085616", number: "inv 1001" }),
    submit(invoice),
  ]);
  const { code, stderr } = await run("invoice.pdf", "invoice.docx", "invoice.pdf");

  expect(toolNames(requests[0])).toEqual(["check_abn", "check_duplicate", "check_gst", "submit_result"]);
  expect(requests[0].text).toMatch(/INV-1001.*Printer paper.*120\.00/s);
  expect(requests[1].text).toContain("The GST should be $12.00, not $15.00.");
  expect(requests[3].text).toMatch(/INV-1002.*\| Printer paper \| \\*\$120\.00/s);
  expect(requests.map(({ body }) => body.model).slice(3, 6)).toEqual(["small", "large", "small"]);
  expect(requests[4].text).toContain("fails its checksum");
  expect(requests[6].text).toContain("It is a duplicate");
  expect([code, stderr]).toEqual([1, expect.stringContaining("invoice.pdf: refused. It is a duplicate")]);
  expect(drafts()).toHaveLength(2);
  expect(JSON.parse(read("invoices/53004085616-INV1002.json"))).toEqual({
    status: "draft",
    file: "invoice.docx",
    ...second,
  });
  const decisions = events().filter((event) => event !== "call" && event !== "result");
  expect(decisions).toEqual(["started", "drafted", "started", "escalated", "drafted", "started", "refused"]);
  expect(read("invoices/audit.jsonl")).toContain('"tool":"check_gst"');
});

test("an invoice that neither model can make valid is refused", async () => {
  const { run, drafts } = await reader(submit({ ...invoice, total: 170 }));
  expect(await run("invoice.pdf")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("total should be $162.00"),
  });
  expect(drafts()).toEqual([]);
});

test("a scan is refused unless an OCR service is named", async () => {
  const received = [];
  const ocr = createServer(async (request, response) => {
    received.push([request.method, request.url, await buffer(request)]);
    response.end("Tax invoice INV-1001, as recognised");
  });
  await once(ocr.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void ocr.close());
  const { run, requests, read } = await reader([submit(invoice)]);

  expect(await run("scan.pdf")).toMatchObject({ code: 1, stderr: expect.stringMatching(/It is a scan.*--ocr/) });
  expect([requests, received]).toEqual([[], []]);
  expect(await run("scan.pdf", "--ocr", `http://127.0.0.1:${ocr.address().port}`)).toMatchObject({ code: 0 });
  expect(received).toEqual([["PUT", "/tika", read("scan.pdf", null)]]);
  expect(requests[0].text).toContain("as recognised");
});
