// What lies below a session's view: its question, its lists, and the composer.
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Todo } from "../../../../protocol/transcript.ts";
import { plain } from "../../../../session/transcript/code.ts";
import { formatCost, formatCount } from "../../../../util/figures.ts";
import { oneLine } from "../../../../util/text.ts";
import type { DialogAnswer } from "../../../rpc/ui.ts";
import type { Question } from "../../records.ts";
import { attempt, toast } from "../parts/dialogs.tsx";
import { QuestionForm } from "../parts/question.tsx";
import { request, sessionPath } from "../state/api.ts";
import { kept } from "../state/kept.ts";
import { giveBack, post } from "../state/outbox.ts";
import { offers } from "../state/server.ts";
import { PAGE_COMMANDS, pageCommands, sessionCommands, stop, takeBackQueue } from "./actions.ts";
import { Composer, focusComposer, type Message } from "./composer.tsx";
import type { OpenSession } from "./open-session.ts";

function OpenQuestion({ session, question }: { session: OpenSession; question: Question }) {
  const ref = useRef<HTMLElement>(null);
  const prefill = (question.method === "editor" && question.prefill) || "";
  const draft = kept(`answer ${question.id}`, prefill);
  const others = session.questions.value.length - 1;
  // The card takes the focus, and none of its buttons does, so that a key meant for something else answers nothing.
  useEffect(() => {
    const { activeElement } = document;
    if (!(activeElement as HTMLInputElement | null)?.value && !activeElement?.closest("dialog")) ref.current?.focus();
  }, []);
  // Whoever answers it, the focus goes on to where the user types next.
  useLayoutEffect(() => {
    const card = ref.current;
    return () => void (card?.contains(document.activeElement) && focusComposer());
  }, []);
  const answer = (given: DialogAnswer): Promise<void> =>
    attempt(async () => {
      const body = { id: question.id, ...given };
      await request(`${sessionPath(session.id)}/extension_ui_response`, { body }).finally(() => void session.refresh());
      draft.value = prefill;
    })();
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key === "ArrowDown" && event.target === ref.current)
      ref.current?.querySelector<HTMLElement>(".options > *")?.focus();
  }
  return (
    <section class="asking" ref={ref} tabIndex={-1} aria-label="Question" onKeyDown={onKeyDown}>
      <p class="eyebrow" role="alert">
        Needs your answer{others > 0 && `, and ${others} more after it`}
        {question.timeout ? ` · closes by itself after ${Math.round(question.timeout / 1000)} s` : ""}
      </p>
      <QuestionForm question={question} answer={answer} draft={draft} refusal="Decline" />
    </section>
  );
}

export function Questions({ session }: { session: OpenSession }) {
  const [question] = session.questions.value;
  return question ? <OpenQuestion key={question.id} session={session} question={question} /> : null;
}

function Todos({ todos }: { todos: Todo[] }) {
  const done = todos.filter(({ status }) => status === "done").length;
  if (done === todos.length) return null;
  return (
    <details class="todos">
      <summary>
        <b>
          {done} of {todos.length} done
        </b>{" "}
        {todos.find(({ status }) => status === "doing")?.text}
      </summary>
      <ul>
        {todos.map(({ text, status }) => (
          <li class={`todo-${status}`}>
            <span role="img" aria-label={status} /> {text}
          </li>
        ))}
      </ul>
    </details>
  );
}

function Waiting({ session }: { session: OpenSession }) {
  const { queue, widgets } = session.progress.value;
  const queued = [
    ...queue.steering.map((text) => ["Steering", text]),
    ...queue.followUp.map((text) => ["Follow-up", text]),
  ];
  const lines = [...widgets.values()].flat();
  return (
    <>
      {lines.length > 0 && <pre class="widgets">{plain(lines.slice(0, 10).join("\n"))}</pre>}
      {queued.length > 0 && (
        <div class="queue">
          <ul>
            {queued.slice(0, 5).map(([label, text = ""]) => (
              <li>
                <b>{label}</b> {oneLine(text)}
              </li>
            ))}
            {queued.length > 5 && <li>and {queued.length - 5} more</li>}
          </ul>
          <button type="button" class="link" onClick={attempt(() => takeBackQueue(session).then(focusComposer))}>
            Edit
          </button>
        </div>
      )}
    </>
  );
}

async function submit(session: OpenSession, message: Message): Promise<unknown> {
  const text = message.message.trimEnd();
  const [, bangs, command] = /^(!!?)\s*([^\s!].*)/s.exec(text) ?? [];
  // These take no images, which stay for the next message.
  const keepImages = (): void => giveBack(session.id, [], message.images);
  if (command && offers("bash")) {
    keepImages();
    toast(`Running outside the sandbox: ${oneLine(command, 80)}`);
    return session.run("bash", { command, excludeFromContext: bangs === "!!" });
  }
  const [, name, argument] = /^\/([\w:-]+)(?:\s+(.*))?$/s.exec(text) ?? [];
  if (name) {
    const listed = await sessionCommands(session.id);
    const isTaken = listed?.some((one) => one.name === name);
    const own = pageCommands().find((one) => one.name === name);
    if (own && !isTaken) {
      keepImages();
      return own.run(session, argument);
    }
    if (listed && !isTaken)
      throw new Error(`There is no command /${name} here. To send it as text, start with a space.`);
  }
  return post(session.id, "prompt", { ...message });
}

function Facts({ session }: { session: OpenSession }) {
  const { model, thinkingLevel = "off", contextTokens = 0, contextWindow, cost = 0 } = session.facts.value ?? {};
  const share = contextWindow && Math.min(100, Math.round((100 * contextTokens) / contextWindow));
  const context = `${formatCount(contextTokens)}${contextWindow ? ` of ${formatCount(contextWindow)}` : ""} tokens of context`;
  return (
    <>
      <button
        type="button"
        class="quiet model"
        title="Choose a model"
        onClick={attempt(() => PAGE_COMMANDS.model.run(session))}
      >
        {model?.id ?? "Choose a model"}
      </button>
      {thinkingLevel !== "off" && (
        <button
          type="button"
          class="quiet wide-only"
          title="Thinking"
          onClick={attempt(() => PAGE_COMMANDS.thinking.run(session))}
        >
          {thinkingLevel}
        </button>
      )}
      <span class="context" title={context}>
        {share !== undefined && (
          <span class="ring" role="img" aria-label={context} style={{ "--share": `${share}%` }} />
        )}
        {share === undefined ? formatCount(contextTokens) : `${share}%`}
      </span>
      <span title="Cost of this session">{formatCost(cost)}</span>
    </>
  );
}

export function Dock({ session }: { session: OpenSession }) {
  const heldBy = session.summary.value?.heldBy;
  if (heldBy)
    return (
      <p class="notice info held">
        This session is open in another Rein (process {heldBy}), so you can only watch. To type here too, run /web
        there.
      </p>
    );
  return (
    <>
      <Todos todos={session.facts.value?.todos ?? []} />
      <Waiting session={session} />
      <Composer
        sessionId={session.id}
        placeholder={session.isBusy ? "Steer the agent, or queue a follow-up" : "Say what you want done"}
        submit={(message) => submit(session, message)}
        stop={session.isBusy ? attempt(() => stop(session)) : undefined}
      >
        <Facts session={session} />
      </Composer>
    </>
  );
}
