// The end of the conversation: what is not in the log yet.
import { hasFailed } from "../../../../protocol/messages.ts";
import { plain } from "../../../../session/transcript/code.ts";
import { renderTool } from "../../../../session/transcript/tool.ts";
import { attempt } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icons.tsx";
import { useLoaded } from "../parts/loading.tsx";
import { Markup, StreamedMarkdown } from "../parts/markup.tsx";
import { isOnline, request } from "../state/api.ts";
import { giveBack, outbox } from "../state/outbox.ts";
import { focusComposer } from "./composer.tsx";
import type { OpenSession } from "./open-session.ts";
import type { Progress, Reply } from "./progress.ts";

const SHOWN_THINKING = 400;

function Block({ block: { type, text, toolName } }: { block: Reply["blocks"][number] }) {
  if (type === "text") return <StreamedMarkdown text={text} />;
  if (type === "thinking")
    return <p class="thinking">{text.length > SHOWN_THINKING ? `…${text.slice(-SHOWN_THINKING)}` : text}</p>;
  const subject = /"(?:command|pattern|path)"\s*:\s*"((?:[^"\\]|\\.)*)/.exec(text)?.[1];
  const call = { type: "toolCall", id: "", name: toolName ?? "", arguments: { subject } } as const;
  return <Markup name="" html={renderTool(call, undefined, true)} />;
}

function doing({ summary, progress }: OpenSession): string | undefined {
  const { state, heldBy } = summary.value ?? {};
  if (state === "queued") return "Waiting for a worker";
  if (state === "waiting" && heldBy) return "Waiting for an answer in its terminal";
  return state === "working" ? (progress.value.step ?? "Working") : undefined;
}

/** A prompt that the server has and the model has not. Where its run has ended so, the user can have it again. */
function UnheardPrompt({ session, run }: { session: OpenSession; run: NonNullable<Progress["run"]> }) {
  const { id: runId, hasEnded } = run;
  const { data } = useLoaded("the prompt", () => request(`runs/${runId}`), [runId]);
  const sending = outbox.value.find(({ sessionId }) => sessionId === session.id);
  if (!data || (!hasEnded && sending?.fields.message === data.prompt)) return null;
  function edit(): void {
    giveBack(session.id, [data.prompt]);
    focusComposer();
  }
  return (
    <div class="prompt">
      {data.prompt.slice(0, 2000)}
      {hasEnded && (
        <p class="note">
          The model did not get this.{" "}
          <button type="button" class="link" onClick={attempt(() => request(`runs/${runId}/retry`, { body: {} }))}>
            Send it again
          </button>{" "}
          <button type="button" class="link" onClick={edit}>
            Edit its text
          </button>
        </p>
      )}
    </div>
  );
}

export function InProgress({ session }: { session: OpenSession }) {
  const { replies, tools, notices, failure, run } = session.progress.value;
  const { reply, answered, isLatest } = session.lastReply;
  const blocks = reply && isLatest && !hasFailed(reply) && Array.isArray(reply.content) ? reply.content : [];
  const calls = blocks.filter((block) => block.type === "toolCall").filter(({ id }) => !answered.includes(id));
  const unsent = outbox.value.filter(
    ({ sessionId, fields }) => sessionId === session.id && fields.message !== undefined,
  );
  const status = isOnline.value && doing(session);
  return (
    <>
      {calls.map((call) => {
        const { result, isRunning = true } = tools.get(call.id) ?? {};
        return <Markup key={call.id} name={call.id} html={renderTool(call, result, isRunning && session.isBusy)} />;
      })}
      {replies
        .filter(({ timestamp }) => timestamp > (reply?.timestamp ?? 0))
        .map(({ timestamp, blocks }) => (
          <div key={timestamp} class="streaming">
            {blocks.map((block, index) => (
              <Block key={index} block={{ ...block }} />
            ))}
          </div>
        ))}
      {run?.isUnheard && <UnheardPrompt key={run.id} session={session} run={run} />}
      {failure && failure !== reply?.errorMessage && <p class="problem">{failure}</p>}
      {[...notices].map(([id, { text, tone }]) => (
        <div key={id} class={`notice ${tone}`}>
          <p>{plain(String(text))}</p>
          <IconButton icon="close" label="Dismiss" onClick={() => session.dismiss(id)} />
        </div>
      ))}
      {unsent.map(({ key, fields }) => (
        <div key={key} class="prompt unsent">
          {fields.message?.slice(0, 2000)}
          <p class="note">{isOnline.value ? "Sending…" : "Will be sent when Rein can be reached"}</p>
        </div>
      ))}
      <p class={status ? "doing" : undefined} role="status">
        {status}
      </p>
    </>
  );
}
