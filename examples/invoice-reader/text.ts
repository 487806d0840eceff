import { readFile } from "node:fs/promises";
import { formatFromBytes, toMarkdownBytes } from "@firecrawl/anydoc";

/** A document as text. A scan leaves this machine only for the Apache Tika server that `ocrUrl` names. */
export async function textOf(path: string, ocrUrl?: string): Promise<string> {
  const bytes = await readFile(path);
  const text = await toMarkdownBytes(bytes).catch((error) => {
    if (error.code === "unsupported" && String(formatFromBytes(bytes)) === "pdf") return "";
    throw new Error(`It cannot be read: ${error.message}`);
  });
  // A picture in a DOCX comes out as an image tag at most.
  if (text.replace(/!\[[^\]]*\]\([^)]*\)/g, "").trim()) return text;
  if (!ocrUrl) throw new Error("It is a scan, with no text in it. To send it to an OCR service, pass --ocr URL.");

  const response = await fetch(`${ocrUrl.replace(/\/$/, "")}/tika`, {
    method: "PUT",
    headers: { accept: "text/plain", "x-tika-pdfocrstrategy": "ocr_only" },
    body: bytes,
    signal: AbortSignal.timeout(120_000),
  });
  const recognised = response.ok ? await response.text() : "";
  if (!recognised.trim()) throw new Error(`The OCR service gave no text (HTTP ${response.status}).`);
  return recognised;
}
