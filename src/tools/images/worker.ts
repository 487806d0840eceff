// The thread that does one job on a large image.
import { parentPort, workerData } from "node:worker_threads";
import { IMAGE_JOBS } from "./pixels.ts";

parentPort?.postMessage(Reflect.apply(IMAGE_JOBS[workerData.job as keyof typeof IMAGE_JOBS], null, workerData.args));
