import type { Environment } from "../env/environment.ts";
import { createLocalEnvironment } from "../env/local.ts";
import { type Elsewhere, SANDBOX_MODES, SessionSandbox } from "../env/sandbox/session-sandbox.ts";
import type { Sandbox, SandboxMode, SandboxOptions } from "../env/sandbox/types.ts";
import type { Session } from "../session/session.ts";
import { serveJobs } from "./jobs.ts";
import { checkOptionNames } from "./options.ts";
import { createSecrets } from "./secrets/secrets.ts";
import type { AgentSessionServices } from "./services.ts";

export interface EnvironmentOptions {
  /** Where the built-in tools act, in place of the sandbox. The session does not dispose of it. */
  environment?: Environment;
  /** A mode, the details, or another session's sandbox to work in. */
  sandbox?: SandboxMode | SandboxOptions | Sandbox;
}

export interface SessionEnvironments {
  sandbox: Sandbox;
  /** Where the model's tools act. */
  environment: Environment;
  /** Where the user's own commands run. */
  userEnvironment: Environment;
  /** The tools' folder, where that is not the session's. */
  toolCwd?: string;
  /** Ties them to the session's keys, budget and end. */
  serve(session: Session): void;
}

const LISTS = ["allow", "allowRead", "hide", "protect"] as const;

/** The one place that decides where a session acts. */
export async function createEnvironments(
  services: AgentSessionServices,
  { environment: given, sandbox: wanted = {}, isolated }: EnvironmentOptions & { isolated?: boolean },
): Promise<SessionEnvironments> {
  if (typeof wanted === "object" && "environment" in wanted) return sharing(wanted);
  const options: SandboxOptions = typeof wanted === "object" ? wanted : { mode: wanted };
  checkOptionNames("sandbox", options, ["mode", ...LISTS, "env"]);
  // A string would be taken letter by letter, and "/" is one of a path's letters.
  const notList = LISTS.find((name) => !Array.isArray(options[name] ?? []));
  if (notList) throw new Error(`sandbox.${notList} must be a list, such as [${JSON.stringify(options[notList])}].`);
  if (options.env && options.mode === "strict")
    throw new Error(
      `The strict sandbox cannot cut the network of ${options.env}. Cut it there, and leave out the mode.`,
    );
  const remote = options.env && !given ? await (await import("./remote.ts")).reach(options.env, services) : undefined;
  const elsewhere: Elsewhere | undefined = given
    ? { environment: given, backend: "custom", label: options.env ?? "custom environment", cwd: given.cwd }
    : remote;
  let served: Session;
  const sandbox: SessionSandbox = new SessionSandbox({
    cwd: services.cwd,
    mode: options.mode ?? configuredMode(services),
    elsewhere,
    secrets: createSecrets(services, () => sandbox.mode !== "off", elsewhere !== undefined, isolated),
    loadHost: async () => (await import("./sandbox-host.ts")).sandboxHost(services, options, served),
  });
  for (const grant of options.allow ?? []) await sandbox.allow(grant);
  for (const path of options.allowRead ?? []) await sandbox.allowRead(path);

  const local = createLocalEnvironment();
  const own: Environment = { ...local, exec: (command, how) => sandbox.agreed(() => local.exec(command, how)) };
  return {
    sandbox,
    environment: sandbox.environment,
    userEnvironment: elsewhere?.environment ?? own,
    toolCwd: elsewhere?.cwd,
    serve(session) {
      served = session;
      serveJobs(session, sandbox.jobs);
      session.mask = (value) => sandbox.mask(value);
      session.secrets = sandbox.secrets;
      session.startSandbox = () => sandbox.start(session.task?.signal);
      session.onClose.add(() => {
        for (const environment of [sandbox.environment, local, remote?.environment]) environment?.dispose();
      });
    },
  };
}

/** A project's mode counts only where it is the stricter one. */
function configuredMode({ settingsManager: settings }: AgentSessionServices): SandboxMode | undefined {
  const [user, project] = [settings.getIn("global", "rein.sandbox"), settings.getIn("project", "rein.sandbox")];
  return project && SANDBOX_MODES.indexOf(project) > SANDBOX_MODES.indexOf(user ?? "default") ? project : user;
}

/** The sandbox stays its first session's, and ends with that one. */
function sharing(sandbox: Sandbox): SessionEnvironments {
  const { environment } = sandbox;
  const toolCwd = sandbox instanceof SessionSandbox ? sandbox.elsewhere?.cwd : undefined;
  const serve = (session: Session): void => {
    session.mask = (value) => sandbox.mask(value);
    if (sandbox instanceof SessionSandbox) session.secrets = sandbox.secrets;
  };
  return { sandbox, environment, userEnvironment: environment, toolCwd, serve };
}
