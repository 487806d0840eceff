import { addLocalServer, findLocalServers, type LocalServer } from "../../../ai/local/servers.ts";
import { providerDefault } from "../../../ai/models/initial.ts";
import { resolveCliModel } from "../../../ai/models/resolve.ts";
import { counted, oneLine } from "../../../util/text.ts";
import type { HostWith } from "../commands/host.ts";
import { loginWith } from "../commands/login.ts";
import { switchModel } from "../commands/models.ts";
import { pick } from "../dialogs/picker.ts";
import { select } from "../dialogs/questions.ts";
import { fg } from "../views/themes.ts";

type Host = HostWith<"transcript" | "activity" | "setUp">;

interface Way {
  label: string;
  about: string;
  take(): Promise<unknown>;
}

/** The first run, and `/setup`: offers every way to a model, until one has worked or the user leaves. */
export async function setUp(app: Host): Promise<void> {
  const servers = await app.activity.during("Looking for local servers", findLocalServers());
  const ways: Way[] = [
    ...foundKeys(app),
    ...servers.map((server) => ({
      label: `Use ${oneLine(server.provider)}, running here`,
      about: `Found ${counted(server.models.length, "model")} at ${oneLine(server.baseUrl)}.`,
      take: () => useServer(app, server),
    })),
    {
      label: "Use an API key",
      about: "From Anthropic, OpenAI, Google, OpenRouter or many others.",
      take: () => loginWith(app, "api_key"),
    },
    {
      label: "Sign in with an account",
      about: "A ChatGPT plan or OpenRouter, through your browser.",
      take: () => loginWith(app, "oauth"),
    },
    {
      label: "Run a local model",
      about: "Needs no key and no server. Your first prompt downloads it, about 2.5 GB.",
      take: () => useEmbeddedModel(app),
    },
  ];
  const isFirst = !app.session.model;
  do {
    const way = await pick(app.screen, {
      title: isFirst ? "Welcome to Rein" : "Set up a model",
      note: isFirst ? fg("muted", "It needs a model to work with. Choose how to get one.") : undefined,
      items: ways,
      cells: ({ label }) => [label],
      about: ({ about }) => about,
      query: false,
    });
    if (!way) break;
    await app.attempt(way.take);
  } while (!app.session.model);
  if (!app.session.model) app.say("There is no model yet. /setup offers the ways to one again.", "warning");
}

function foundKeys(app: Host): Way[] {
  const { modelRuntime } = app.session;
  return modelRuntime.getProviders().flatMap(({ id, name }) => {
    const { configured, source, label } = modelRuntime.getProviderAuthStatus(id);
    const model = configured && providerDefault(modelRuntime, id);
    if (!model) return [];
    const origin = source === "environment" ? `${label ?? "a key"} from your environment` : "what you have set up";
    const about = oneLine(`${model.id}, with ${origin}.`);
    return { label: `Use ${oneLine(name)}`, about, take: () => switchModel(app, { model }, true) };
  });
}

async function useServer(app: Host, server: LocalServer): Promise<void> {
  const { modelRuntime } = app.session;
  const { models: items, provider } = server;
  const title = `Which model of ${oneLine(provider)}?`;
  const chosen =
    items.length === 1 ? items[0] : await pick(app.screen, { title, items, cells: ({ id }) => [oneLine(id)] });
  if (!chosen) return;
  await addLocalServer(server);
  await modelRuntime.refresh();
  const model = modelRuntime.getModel(provider, chosen.id);
  if (!model) throw new Error(modelRuntime.getError() ?? `${provider} could not be added to models.json.`);
  await switchModel(app, { model }, true);
}

async function useEmbeddedModel(app: Host): Promise<void> {
  const { model, error } = resolveCliModel({ cliModel: "local", modelRuntime: app.session.modelRuntime });
  if (!model) throw new Error(error);
  const question = `Make ${oneLine(model.name)} your default model?\nYour first prompt downloads it, about 2.5 GB. It is slower and far less able than a hosted model.`;
  // A second Enter must not be the yes.
  if ((await select(app.screen, question, ["No", "Yes"])) !== "Yes") return;
  await switchModel(app, { model }, true);
}
