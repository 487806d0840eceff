import { updateCatalogue } from "./models-dev.ts";
import { isOffline } from "./refresh.ts";

/** `rein update --models`. Returns the sentence to print. */
export async function updateModels(): Promise<string> {
  if (isOffline(process.env)) throw new Error("The catalogue cannot be refreshed while PI_OFFLINE is set.");
  return `Refreshed the catalogue: ${await updateCatalogue()} entries.`;
}
