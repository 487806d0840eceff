// The rules of an Australian tax invoice. Amounts are dollars, compared in cents.
import { z } from "zod";

export const Amounts = z.object({
  lines: z
    .array(
      z.object({
        description: z.string(),
        amount: z.number().describe("The line's total, as printed"),
        taxable: z.boolean().describe("False for a GST-free line"),
      }),
    )
    .min(1),
  linesIncludeGst: z.boolean(),
  gst: z.number(),
  total: z.number().describe("Including GST"),
});

export const Identity = z.object({ abn: z.string().describe("The supplier's ABN"), number: z.string().min(1) });

export const Invoice = z.object({
  supplier: z.string().min(1),
  date: z.iso.date(),
  ...Identity.shape,
  ...Amounts.shape,
});
export type Invoice = z.infer<typeof Invoice>;

const ABN_WEIGHTS = [10, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19];
const cents = (dollars: number): number => Math.round(dollars * 100);
const dollars = (cents: number): string => `$${(cents / 100).toFixed(2)}`;
const compact = (text: string): string => text.replace(/[\s-]/g, "").toUpperCase();

/** Take 1 from the first digit; the weighted sum is then a multiple of 89. */
export function abnProblems(abn: string): string[] {
  const digits = compact(abn);
  if (!/^[1-9]\d{10}$/.test(digits)) return [`An ABN has 11 digits and no leading zero, unlike "${abn}".`];
  const sum = ABN_WEIGHTS.reduce((sum, weight, index) => sum + weight * Number(digits[index]), -10);
  return sum % 89 === 0 ? [] : [`The ABN ${abn} fails its checksum.`];
}

export function gstProblems({ lines, linesIncludeGst, gst, total }: z.infer<typeof Amounts>): string[] {
  const taxable = lines.filter((line) => line.taxable).map((line) => cents(line.amount));
  const sum = (amounts: number[]): number => amounts.reduce((sum, amount) => sum + amount, 0);
  const gstOn = (amount: number): number =>
    Math.sign(amount) * Math.round(Math.abs(amount) / (linesIncludeGst ? 11 : 10));
  // A supplier may round once for the invoice, or for each line.
  const allowed = [gstOn(sum(taxable)), sum(taxable.map(gstOn))];
  const expected = sum(lines.map((line) => cents(line.amount))) + (linesIncludeGst ? 0 : cents(gst));
  return [
    ...(allowed.includes(cents(gst)) ? [] : [`The GST should be ${dollars(allowed[0])}, not ${dollars(cents(gst))}.`]),
    ...(expected === cents(total) ? [] : [`The total should be ${dollars(expected)}, not ${dollars(cents(total))}.`]),
  ];
}

/** The same for every copy of one invoice, and fit to be a file's name. */
export const keyOf = ({ abn, number }: z.infer<typeof Identity>): string =>
  encodeURIComponent(`${compact(abn)}-${compact(number)}`).replaceAll("*", "%2A");
