// The thread that works on large images.
import { parentPort } from "node:worker_threads";
import { IMAGE_JOBS } from "./pixels.ts";

parentPort?.on("message", ({ job, args }: { job: keyof typeof IMAGE_JOBS; args: unknown[] }) => {
  parentPort?.postMessage(Reflect.apply(IMAGE_JOBS[job], null, args));
});
