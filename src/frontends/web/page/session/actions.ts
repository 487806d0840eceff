// What the user can do to a session, from a button or with a slash.
import type { BackgroundJob } from "../../../../env/jobs/types.ts";
import { type ImageContent, imagesIn, textOf } from "../../../../protocol/messages.ts";
import type { OutlinePoint } from "../../../../protocol/transcript.ts";
import type { UndoResult } from "../../../../session/checkpoints/types.ts";
import { oneLine } from "../../../../util/text.ts";
import { describeRestore, restoreChoices } from "../../../restore-report.ts";
import type { ModelSummary } from "../../records.ts";
import { ask, choose, showText, toast } from "../parts/dialogs.tsx";
import { command, request, sessionPath } from "../state/api.ts";
import { giveBack } from "../state/outbox.ts";
import { go, sessionLink } from "../state/route.ts";
import { account, offers } from "../state/server.ts";
import type { OpenSession } from "./open-session.ts";

export async function takeBackQueue(session: OpenSession): Promise<void> {
  const { steering, followUp, images } = await command(session.id, "clear_queue");
  giveBack(session.id, [...steering, ...followUp], images);
  void session.refresh();
}

export async function promptAt(
  { id }: OpenSession,
  entryId: string,
): Promise<{ text: string; images: ImageContent[] }> {
  const { content } = (await command(id, "get_entry", { entryId })).entry.message;
  return { text: textOf(content), images: imagesIn(content) };
}

async function promptsOnBranch({ id }: OpenSession): Promise<string[]> {
  const { points } = await command<{ points: OutlinePoint[] }>(id, "get_outline");
  return points.flatMap(({ id, isPrompt, isActive }) => (isPrompt && isActive ? id : []));
}

/** The images of those among `before` that are no longer on the branch. */
async function imagesTakenBack(session: OpenSession, before: string[]): Promise<ImageContent[]> {
  const left = new Set(await promptsOnBranch(session));
  const prompts = await Promise.all(before.filter((id) => !left.has(id)).map((id) => promptAt(session, id)));
  return prompts.flatMap(({ images }) => images);
}

export async function stop(session: OpenSession): Promise<void> {
  try {
    await takeBackQueue(session);
  } finally {
    if (offers("abort_bash")) await command(session.id, "abort_bash");
    await session.run("abort");
  }
}

async function chooseModel(session: OpenSession): Promise<void> {
  const { models } = await command<{ models: ModelSummary[] }>(session.id, "get_available_models");
  if (!models.length) return go("#/setup");
  const model = await choose(
    "Model",
    models.map((model) => [`${model.provider}/${model.id}`, model]),
  );
  if (model) await session.run("set_model", { provider: model.provider, modelId: model.id });
}

async function chooseThinking(session: OpenSession): Promise<void> {
  const { levels } = await command<{ levels: string[] }>(session.id, "get_available_thinking_levels");
  const { value: level } = await ask({ method: "select", title: "How much the model thinks", options: levels });
  if (level) await session.run("set_thinking_level", { level });
}

async function rename(session: OpenSession, typed = ""): Promise<void> {
  const name = typed || (await ask({ method: "input", title: "Name this session" })).value;
  if (name) await session.run("set_session_name", { name });
}

/** Shows what an undo, a redo or a restore would change, and asks first. */
export async function putBack(session: OpenSession, type: string, fields?: object): Promise<void> {
  if (session.isBusy) throw new Error("Rein is still working. Wait, or stop it first.");
  const look = (): Promise<UndoResult> => command(session.id, type, { ...fields, dryRun: true });
  const title = { undo: "Take back the last prompt?", redo: "Take back the undo?" }[type] ?? "Put the files back?";
  const questionFor = (preview: UndoResult): string =>
    [
      title,
      ...(preview.editorText ? [`“${oneLine(preview.editorText, 160)}”`, ""] : []),
      ...describeRestore(preview, true),
    ].join("\n");
  const preview = await look();
  const choices = restoreChoices(preview);
  const options = await choose(questionFor(preview), choices.length ? choices : [["Go on", {}]]);
  if (!options) return;
  const prompts = type === "undo" ? await promptsOnBranch(session) : [];
  // Another tab or a terminal may have gone on while the question was open.
  if (questionFor(await look()) !== questionFor(preview))
    throw new Error("The session or its files changed meanwhile, so nothing was put back. Try again.");
  const result = await session.run<UndoResult>(type, { ...fields, ...options });
  if (result.cancelled) return toast("An extension refused, so nothing was changed.");
  giveBack(session.id, [result.editorText]);
  toast(describeRestore(result, false, 5).join("\n"), { isError: result.failed.length > 0 });
  if (prompts.length) giveBack(session.id, [], await imagesTakenBack(session, prompts));
}

/** A new session with the conversation before a prompt, which comes back into the composer. */
export async function fork(session: OpenSession, entryId: string): Promise<void> {
  const { text, images } = await promptAt(session, entryId);
  if (offers("fork") && account.value?.serves) {
    if (session.isBusy) throw new Error("Rein is still working. Wait, or stop it first.");
    // The session is replaced, and the draft goes along.
    giveBack(session.id, [text], images);
    await command(session.id, "fork", { entryId });
    return;
  }
  const { id } = await request("sessions", { body: { fork: session.id, entryId } });
  giveBack(id, [text], images);
  go(sessionLink(id));
}

async function showJobs({ id }: OpenSession): Promise<void> {
  const { jobs } = await command<{ jobs: BackgroundJob[] }>(id, "list_jobs");
  if (!jobs.length) return toast("Nothing is running in the background.");
  const job = await choose(
    "Background jobs",
    jobs.map((one) => [`${one.id} · ${one.state} · ${oneLine(one.command, 80)}`, one]),
  );
  if (!job) return;
  const type =
    job.state === "running"
      ? await choose(oneLine(job.command), [
          ["Show its output", "get_job_output"],
          ["Stop it", "stop_job"],
        ])
      : "get_job_output";
  const data = type && (await command(id, type, { jobId: job.id }));
  if (type === "get_job_output") showText(oneLine(job.command, 80), data.output || "It has printed nothing.");
}

async function toBackground({ id }: OpenSession): Promise<void> {
  if (!(await command(id, "background_command")).count) toast("No command is running.");
}

export async function closeSession(session: OpenSession): Promise<void> {
  const question = { method: "confirm", title: "Stop its work, and close the session?", message: "" } as const;
  if (session.isBusy && !(await ask(question)).confirmed) return;
  await request(`${sessionPath(session.id)}/close`, { body: {} });
  toast(`Closed. A terminal can go on with: rein --session ${session.id}`);
}

interface PageCommand {
  description: string;
  /** The row of the table of commands that the server must offer. */
  needs?: string;
  run(session: OpenSession, argument?: string): unknown;
}

export const PAGE_COMMANDS = {
  model: { description: "Choose a model", needs: "set_model", run: chooseModel },
  thinking: { description: "Set how much the model thinks", needs: "set_thinking_level", run: chooseThinking },
  new: {
    description: "Start a new session",
    run: ({ id }) => (account.value?.serves === "terminal" ? command(id, "new_session") : go("#/new")),
  },
  name: { description: "Name this session", needs: "set_session_name", run: rename },
  compact: {
    description: "Summarise older messages to make room",
    needs: "compact",
    run: (session, focus) => session.run("compact", { customInstructions: focus || undefined }),
  },
  undo: {
    description: "Take back the last prompt and its files",
    needs: "undo",
    run: (session) => putBack(session, "undo"),
  },
  redo: { description: "Take back an undo", needs: "redo", run: (session) => putBack(session, "redo") },
  jobs: { description: "Show what runs in the background", needs: "list_jobs", run: showJobs },
  background: {
    description: "Send the running command to the background",
    needs: "background_command",
    run: toBackground,
  },
  diff: { description: "Show what the agent has changed", run: ({ id }) => go(sessionLink(id, "changes")) },
  tree: { description: "Go to another point of this session", run: ({ id }) => go(sessionLink(id, "tree")) },
  usage: { description: "Show spending", run: () => go("#/spend") },
  login: { description: "Add a key or a sign-in", run: () => go("#/setup") },
  reload: {
    description: "Load extensions, skills and settings again",
    needs: "reload",
    run: (session) => session.run("reload"),
  },
} satisfies Record<string, PageCommand>;

export const pageCommands = (): (PageCommand & { name: string })[] =>
  Object.entries<PageCommand>(PAGE_COMMANDS).flatMap(([name, row]) =>
    !row.needs || offers(row.needs) ? { name, ...row } : [],
  );

/** Those of extensions, templates and skills. `undefined` where the server does not list them. */
export async function sessionCommands(id: string): Promise<{ name: string; description?: string }[] | undefined> {
  return offers("get_commands") ? (await command(id, "get_commands")).commands : undefined;
}
