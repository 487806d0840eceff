import { overridingKey, remainingKey } from "../../../ai/auth/in-force.ts";
import { oauthClient, signInOverview } from "../../../ai/auth/oauth/clients.ts";
import type { AuthType } from "../../../ai/auth/types.ts";
import { providerDefault } from "../../../ai/models/initial.ts";
import type { Provider } from "../../../ai/models/types.ts";
import { oneLine } from "../../../util/text.ts";
import { tick } from "../dialogs/frame.ts";
import { pick } from "../dialogs/picker.ts";
import { OAuthSelectorComponent } from "../dialogs/selectors.ts";
import { signInDialog } from "../dialogs/sign-in.ts";
import { fg } from "../views/themes.ts";
import type { HostWith } from "./host.ts";
import { switchModel } from "./models.ts";

type Host = HostWith<"transcript" | "setUp">;

const METHODS: [AuthType, string][] = [
  ["oauth", "Sign in with an account"],
  ["api_key", "Use an API key"],
];

const offers = ({ auth }: Provider, type: AuthType): boolean =>
  Boolean(type === "oauth" ? auth.oauth : auth.apiKey?.login);

async function chooseMethod(app: Host, provider?: Provider): Promise<AuthType | undefined> {
  const items = METHODS.filter(([type]) => !provider || offers(provider, type));
  if (items.length === 1) return items[0]?.[0];
  const title = provider ? `Log in to ${oneLine(provider.name)}` : "Log in";
  return (await pick(app.screen, { title, items, cells: ([, label]) => [label], query: false }))?.[0];
}

function chooseProvider({ screen, session: { modelRuntime } }: Host, type: AuthType): Promise<Provider | undefined> {
  const lacksClient = ({ id }: Provider): boolean => {
    const client = type === "oauth" ? oauthClient(id) : undefined;
    return Boolean(client?.tokenUrl && !client.clientId);
  };
  const offering = modelRuntime.getProviders().filter((provider) => offers(provider, type));
  return pick(screen, {
    shownAs: OAuthSelectorComponent,
    title: type === "oauth" ? "Sign in with an account" : "Whose API key?",
    note: type === "oauth" ? fg("muted", signInOverview()) : undefined,
    items: offering.toSorted((a, b) => Number(lacksClient(a)) - Number(lacksClient(b))),
    cells: (provider) => [
      tick(modelRuntime.getProviderAuthStatus(provider.id).configured) + oneLine(provider.name),
      oneLine(provider.id),
      lacksClient(provider) ? "needs a client id" : "",
    ],
  });
}

export async function login(app: Host, typed: string): Promise<void> {
  const providers = app.session.modelRuntime.getProviders();
  const provider = providers.find(({ id, name }) =>
    [id, name].some((word) => word.toLowerCase() === typed.toLowerCase()),
  );
  // What was typed is not repeated: it may hold a key.
  if (typed && !provider)
    throw new Error("There is no provider of that name. /login alone lists them, and then asks for the key.");
  const type = await chooseMethod(app, provider);
  if (type) await loginWith(app, type, provider);
}

/** A session without a model that it can use goes on to use the provider's. */
export async function loginWith(app: Host, type: AuthType, given?: Provider): Promise<void> {
  const { session, settings } = app;
  const provider = given ?? (await chooseProvider(app, type));
  if (!provider) return;
  const options = { getDeviceId: () => settings.getOrCreateDeviceId() };
  const credential = await signInDialog(app.screen, `Log in to ${oneLine(provider.name)}`, (interaction) =>
    session.modelRuntime.login(provider.id, type, interaction, options),
  );
  if (!credential) return;
  app.say(type === "oauth" ? `Signed in to ${provider.name}.` : `Saved the key for ${provider.name}.`);
  const overriding = overridingKey(session.modelRuntime, provider.id);
  if (overriding) app.say(overriding, "warning");
  const model = providerDefault(session.modelRuntime, provider.id);
  if (!model) app.say(`${provider.name} lists no models. Name one with /model ${provider.id}/ID.`, "warning");
  else if (!session.model) await switchModel(app, { model }, true);
  else if (!session.modelRuntime.hasConfiguredAuth(session.model.provider) && session.model.provider !== provider.id)
    await switchModel(app, { model }, false);
}

export async function logout(app: Host): Promise<void> {
  const { modelRuntime } = app.session;
  const items = [...(await modelRuntime.listCredentials())];
  if (items.length === 0) {
    const overriding = app.session.model && overridingKey(modelRuntime, app.session.model.provider);
    return app.say(overriding ?? "No key or sign-in is saved. Keys in the environment are not Rein's to remove.");
  }
  const chosen = await pick(app.screen, {
    title: "Log out",
    items,
    cells: ({ providerId, type }) => [oneLine(providerId), type === "oauth" ? "account" : "API key"],
  });
  if (!chosen) return;
  await modelRuntime.logout(chosen.providerId);
  app.say(`Removed the saved ${chosen.type === "oauth" ? "sign-in" : "key"} for ${chosen.providerId}.`);
  const remaining = remainingKey(modelRuntime, chosen.providerId);
  if (remaining) app.say(remaining, "warning");
}
