import { isOffline } from "../offline.ts";
import { updateCatalogue } from "./models-dev.ts";

/** `rein update --models`. Returns the sentence to print. */
export async function updateModels(): Promise<string> {
  if (isOffline(process.env)) throw new Error("The catalogue cannot be refreshed while PI_OFFLINE is set.");
  return `Refreshed the catalogue: ${await updateCatalogue()} entries.`;
}
