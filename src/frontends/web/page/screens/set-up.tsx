// The first run, and adding a key later.
import { useSignal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { AuthEvent } from "../../../../ai/auth/types.ts";
import { counted } from "../../../../util/text.ts";
import type { SignInProgress, WaysToAModel } from "../../records.ts";
import { ask, attempt, choose, showFailure, toast } from "../parts/dialogs.tsx";
import { BackLink } from "../parts/icons.tsx";
import { useLoaded } from "../parts/loading.tsx";
import { QuestionForm } from "../parts/question.tsx";
import { request } from "../state/api.ts";
import { go } from "../state/route.ts";
import { account, loadAccount } from "../state/server.ts";

async function finish(): Promise<void> {
  await loadAccount();
  toast("The model is ready.");
  go("#/new");
}

const Way = ({ title, about, take }: { title: string; about: string; take(): unknown }) => (
  <button type="button" class="way" onClick={attempt(take)}>
    <b>{title}</b> <span class="note">{about}</span>
  </button>
);

function Step({ event }: { event: AuthEvent }) {
  const link = (href: string, label: string) =>
    /^https?:/.test(href) && (
      <a href={href} target="_blank" rel="noreferrer">
        {label}
      </a>
    );
  if (event.type === "auth_url")
    return (
      <p>
        {event.instructions} {link(event.url, "Open the sign-in page")}
      </p>
    );
  if (event.type !== "device_code") return <p class="note">{event.message}</p>;
  return (
    <p>
      Open {link(event.verificationUri, event.verificationUri)} and enter the code <b>{event.userCode}</b>
    </p>
  );
}

function OnThisMachine() {
  const { data, standIn } = useLoaded("the ways to a model", () => request<WaysToAModel>("setup"), []);
  const progress = useSignal<SignInProgress>();
  const { state, events = [], question, error } = progress.value ?? {};
  useEffect(() => {
    if (state === "done") void attempt(finish)();
    if (state !== "running") return;
    async function look(): Promise<void> {
      const now = await request("setup/progress");
      if (progress.value) progress.value = now;
    }
    const timer = setInterval(() => look().catch(showFailure), 300);
    return () => clearInterval(timer);
  }, [state]);
  if (!data) return standIn;

  async function take(way: string, provider?: string, model?: string): Promise<void> {
    progress.value = await request("setup", { body: { way, provider, model } });
  }
  async function withProvider(way: string, title: string, has: "hasKey" | "hasAccount"): Promise<void> {
    const provider = await choose(title, data?.providers.map((one) => one[has] && [one.name, one.id]) ?? []);
    if (provider) await take(way, provider);
  }
  async function useServer({ provider, models }: WaysToAModel["servers"][number]): Promise<void> {
    const model =
      models.length === 1
        ? models[0]
        : await choose(
            "Which model?",
            models.map((id) => [id, id]),
          );
    if (model) await take("server", provider, model);
  }
  const cancel = attempt(() => {
    progress.value = undefined;
    return request("setup/cancel", { body: {} });
  });

  if (state === "running" || state === "done")
    return (
      <div class="card">
        {events.map((event) => (
          <Step event={event} />
        ))}
        {question ? (
          <QuestionForm
            key={question.id}
            question={question}
            answer={(given) =>
              given.cancelled
                ? cancel()
                : attempt(() => request("setup/answer", { body: { id: question.id, ...given } }))()
            }
          />
        ) : (
          <button type="button" onClick={cancel}>
            Cancel
          </button>
        )}
      </div>
    );
  return (
    <>
      {error && <p class="problem">{error}</p>}
      {data.servers.map((server) => (
        <Way
          title={`Use ${server.provider}, running here`}
          about={`Found ${counted(server.models.length, "model")} at ${server.baseUrl}.`}
          take={() => useServer(server)}
        />
      ))}
      <Way
        title="Use an API key"
        about="From Anthropic, OpenAI, Google, OpenRouter or many others."
        take={() => withProvider("api_key", "Whose API key?", "hasKey")}
      />
      <Way
        title="Sign in with an account"
        about="A ChatGPT plan or OpenRouter."
        take={() => withProvider("oauth", "Which account?", "hasAccount")}
      />
      <Way
        title="Run a local model"
        about="Needs no key and no server. Your first prompt downloads it, about 2.5 GB."
        take={() => take("local")}
      />
    </>
  );
}

async function saveOwnKey(): Promise<void> {
  const { value: provider } = await ask({
    method: "input",
    title: "Whose API key?",
    placeholder: "anthropic, openai, google…",
  });
  const { value: key } = provider
    ? await ask({ method: "input", title: `Your key for ${provider}`, isSecret: true })
    : {};
  if (!key) return;
  await request(`account/keys/${encodeURIComponent(String(provider).trim().toLowerCase())}`, {
    method: "PUT",
    body: { key },
  });
  await finish();
}

export function SetUp() {
  const { serves, models = [] } = account.value ?? {};
  return (
    <>
      <header class="bar narrow-only">
        <BackLink />
        <span class="heading">Models</span>
      </header>
      <div class="scroller">
        <div class="column form">
          <h1>{models.length ? "Add a model" : "Welcome to Rein"}</h1>
          <p class="lead">
            {models.length
              ? `You have ${counted(models.length, "model")} to choose from.`
              : "It needs a model to work with. Choose how to get one."}
          </p>
          {serves ? (
            <OnThisMachine />
          ) : (
            <Way
              title="Use your own API key"
              about="The server keeps it encrypted, and uses it only for you."
              take={saveOwnKey}
            />
          )}
        </div>
      </div>
    </>
  );
}
