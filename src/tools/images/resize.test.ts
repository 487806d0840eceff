import { randomBytes } from "node:crypto";
import photon from "@silvia-odwyer/photon-node";
import { expect, onTestFinished, test, vi } from "vitest";
import { convertToPng, resizeImage } from "./resize.ts";

const noise = new photon.PhotonImage(randomBytes(600 * 200 * 4), 600, 200);

test("the event loop turns while a large image is scaled", async () => {
  const turned = vi.fn();
  setImmediate(turned);
  const resized = await resizeImage(noise.get_bytes(), "image/png", { maxWidth: 300 });
  expect(resized).toMatchObject({ mimeType: "image/png", width: 300, height: 100, originalWidth: 600 });
  expect(turned).toHaveBeenCalled();
});

test("a large corrupt image gives null, and holds up no other", async () => {
  const jpeg = Buffer.from(noise.get_bytes_jpeg(95)).toString("base64");
  const [cut, png] = await Promise.all([
    resizeImage(noise.get_bytes().subarray(0, 100_000), "image/png"),
    convertToPng(jpeg, "image/jpeg"),
  ]);
  expect(cut).toBeNull();
  expect(Buffer.from(png.data, "base64").toString("latin1", 1, 4)).toBe("PNG");
});

test("images share one thread, and a job that fails does not spoil the next", async () => {
  const png = noise.get_bytes();
  await resizeImage(png, "image/png");
  const started = vi.fn();
  process.on("worker", started);
  onTestFinished(() => void process.off("worker", started));
  await Promise.all([resizeImage(png, "image/png"), resizeImage(png, "image/png")]);
  expect(started).not.toHaveBeenCalled();
  await expect(resizeImage(png, "image/png", null)).rejects.toThrow(TypeError);
  expect(await resizeImage(png, "image/png")).toMatchObject({ width: 600 });
});
