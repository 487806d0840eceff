// Writes three made-up invoices into a folder: a PDF, a DOCX and a scan.
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Document, Packer, Paragraph, Table, TableCell, TableRow } from "docx";
import { drawObject, PDFDocument, scale } from "pdf-lib";

const folder = process.argv[2] ?? "samples";
const heading = (number: string): string[] => [
  `Tax invoice ${number}`,
  "Example Supplies Pty Ltd, ABN 53 004 085 616",
  "Date: 3 March 2026",
];
const rows = [
  ["Item", "Amount, excluding GST"],
  ["Printer paper", "$120.00"],
  ["Coffee beans (GST-free)", "$30.00"],
  ["GST", "$12.00"],
  ["Total", "$162.00"],
];
mkdirSync(folder, { recursive: true });

const pdf = await PDFDocument.create();
const page = pdf.addPage();
for (const [row, cells] of [...heading("INV-1001").map((line) => [line]), ...rows].entries()) {
  for (const [column, cell] of cells.entries())
    page.drawText(cell, { x: 60 + 260 * column, y: 760 - 24 * row, size: 12 });
}
writeFileSync(join(folder, "invoice.pdf"), await pdf.save());

const cell = (text: string): TableCell => new TableCell({ children: [new Paragraph(text)] });
const table = new Table({ rows: rows.map((row) => new TableRow({ children: row.map(cell) })) });
const children = [...heading("INV-1002").map((line) => new Paragraph(line)), table];
writeFileSync(join(folder, "invoice.docx"), await Packer.toBuffer(new Document({ sections: [{ children }] })));

// What a scanner makes: one picture that fills the page, and no text.
const scan = await PDFDocument.create();
const sheet = scan.addPage();
const grey = { Subtype: "Image", Width: 600, Height: 840, ColorSpace: "DeviceGray", BitsPerComponent: 8 };
const picture = scan.context.register(scan.context.flateStream(Buffer.alloc(600 * 840, 240), grey));
sheet.pushOperators(scale(sheet.getWidth(), sheet.getHeight()), drawObject(sheet.node.newXObject("Scan", picture)));
writeFileSync(join(folder, "scan.pdf"), await scan.save());
