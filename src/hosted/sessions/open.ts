import { mkdirSync } from "node:fs";
import { basename, dirname, posix } from "node:path";
import { ModelRuntime } from "../../ai/models/runtime.ts";
import { inBuiltInCase } from "../../config/settings/tool-list.ts";
import { getAgentDir, resolvePath } from "../../disk/paths.ts";
import { createIsolatedEnvironment } from "../../env/sandbox/create-isolated.ts";
import type { IsolationOptions } from "../../env/sandbox/isolated.ts";
import { remoteUi } from "../../frontends/rpc/ui.ts";
import type { SessionManager } from "../../log/session-manager.ts";
import { createAgentSessionFromServices } from "../../sdk/create.ts";
import { describeExtensionError } from "../../session/hooks/hooks.ts";
import { uuidv7 } from "../../util/uuid.ts";
import { allowanceOf } from "../accounts/spend.ts";
import { Checkout, checkoutPaths } from "../checkouts/checkout.ts";
import { authorVariables } from "../checkouts/git.ts";
import { CHECKOUT_PATH } from "../checkouts/state.ts";
import { isGitUrl, type JobSpec } from "../jobs/types.ts";
import { Asker } from "../questions/asker.ts";
import { hostQuestions, restoreClientTools } from "../questions/client.ts";
import { type Storage, workspaceOf } from "../storage.ts";
import type { HostedHeader, HostOptions } from "../types.ts";
import { chooseModel } from "./choose-model.ts";
import { aboutCheckout, workspaceInstructions } from "./instructions.ts";
import { isolationOf, protectedIn, readablePaths, userFolderMount } from "./place.ts";
import { loadProfile } from "./profile.ts";
import { type RunTask, saveAfterCalls, taskRunner } from "./run-task.ts";
import { HostedRuntime } from "./runtime.ts";
import { partsOf, secretsOf } from "./secrets.ts";
import { UserModels } from "./user-models.ts";

/** No user can have this name. */
const JOBS_USER = "_jobs";

export type Host = Omit<HostOptions, "dataDir"> & Storage;

export interface OpenSession {
  runtime: HostedRuntime;
  /** Sends the extensions `session_start`. A session that is only read does without. */
  start(): Promise<void>;
  /** Starts or resumes a run. Rejects where this machine cannot have it. */
  runTask: RunTask;
  /** Aborts when the run is to leave this process until its user has answered. */
  parked: AbortSignal;
  close(): Promise<void>;
}

/** Makes a session of a log, and takes the log over. Nothing of the workspace is loaded but its AGENTS.md. */
export async function openSession(
  host: Host,
  log: SessionManager,
  { workspace, model, tools, allow = [], network, maxSpend = Infinity }: Partial<JobSpec>,
): Promise<OpenSession> {
  try {
    const { id, hosted: { author, source, ...owner } = {} }: HostedHeader = log.getHeader();
    const paths = source && checkoutPaths(host.dataDir, id);
    const isNewClone = isGitUrl(workspace ?? "");
    const cwd = paths?.files ?? (owner.user ? workspaceOf(host, owner.user) : log.getCwd());
    if (owner.user && !paths) mkdirSync(cwd, { recursive: true, mode: 0o700 });
    const profile = { ...(await host.profile?.({ id, ...owner })), ...(model && { model }), ...(tools && { tools }) };
    const agentDir = resolvePath(host.agentDir ?? getAgentDir());
    const models = owner.user
      ? new UserModels({ ...host, agentDir }, { ...allowanceOf(owner, profile, maxSpend), repo: source?.repo })
      : new ModelRuntime({ agentDir });
    if (models instanceof UserModels) await models.loadKeys();

    const services = { ...(await loadProfile(profile, agentDir, models, paths ? undefined : cwd)), cwd };
    const env = host.env?.replaceAll("{user}", owner.user ?? JOBS_USER);
    if (env && paths) throw new Error("A worker with --env cannot take a session with a repository.");
    const secrets = secretsOf(profile);
    const readable = readablePaths(services, profile);
    const isolation: IsolationOptions = {
      ...isolationOf(host, profile),
      ...(paths ? { at: CHECKOUT_PATH, home: paths.home } : owner.user && userFolderMount(cwd, readable)),
      readable,
      protect: workspace === cwd ? protectedIn(cwd) : [],
      allow: [...(profile.allow ?? []), ...allow],
      approval: owner.user ? { hosts: profile.ask ?? [], ask: (name) => askForHost(name) } : undefined,
      network,
      variables: { ...(author && authorVariables(author)), ...profile.variables, ...secrets },
    };
    const environment = env ? undefined : createIsolatedEnvironment(cwd, isolation);
    const { session } = await createAgentSessionFromServices({
      ...(await chooseModel(log, profile, owner.profile !== undefined, services)),
      services,
      sessionManager: log,
      environment,
      // The network of a container is the operator's to cut.
      sandbox: { mode: env ? "default" : "strict", env },
      tools: profile.tools?.map((name) => (profile.extensions?.length ? name : inBuiltInCase(name))),
      keepDiscoveredTools: true,
    });
    for (const part of Object.values(secrets).flatMap(partsOf)) session.addSecret(part);
    session.hooks.on("before_agent_start", ({ systemPromptOptions: options }) => {
      // The guide to extensions is a file of the host's, and a hosted session cannot extend Rein.
      options.sections.docs ??= "";
      if (paths || isNewClone) options.sections.checkout ??= aboutCheckout(cwd, owner.user, Object.keys(secrets));
      // A checkout is made only when its session first runs here.
      if (paths) options.contextFiles.push(...workspaceInstructions(cwd));
      for (const [index, file] of options.contextFiles.entries())
        if (environment?.cwd && dirname(file.path) === cwd)
          options.contextFiles[index] = { ...file, path: posix.join(environment.cwd, basename(file.path)) };
      return undefined;
    });

    const checkout = paths && new Checkout(host, session, () => environment?.dispose());
    const save = async (): Promise<string | undefined> => (asker.parked.aborted ? undefined : checkout?.save());
    const asker: Asker = new Asker(host, session, save);
    const askForHost = hostQuestions(session, asker);
    const runtime = new HostedRuntime(session, services, host, asker);
    restoreClientTools(session, asker);
    return {
      runtime,
      parked: asker.parked,
      runTask: taskRunner(host, runtime, profile, { checkout, isNewClone }),
      async start() {
        const screen = remoteUi({
          show: (display) => asker.emit({ type: "extension_ui_request", id: uuidv7(), ...display }),
          ask: (dialog, signal) => asker.ask({ type: "extension_ui_request", ...dialog }, signal),
        });
        await session.bindExtensions({
          ...(owner.user && { mode: "rpc", uiContext: screen }),
          onError: (error) => host.log?.(describeExtensionError(error)),
        });
        asker.followCalls();
        if (checkout) saveAfterCalls(session, save);
      },
      close: () =>
        session.close().finally(() => {
          environment?.dispose();
          return models.dispose();
        }),
    };
  } catch (error) {
    await log.close().catch(() => {});
    throw error;
  }
}
