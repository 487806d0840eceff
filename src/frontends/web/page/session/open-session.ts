// The session on the screen. Its log is the truth: an event that may have changed the log has its end read again.
import { batch, signal } from "@preact/signals";
import type { AssistantMessage } from "../../../../protocol/messages.ts";
import type { OutlinePoint, Transcript, TranscriptItem } from "../../../../protocol/transcript.ts";
import { messageOf } from "../../../../util/text.ts";
import type { Question, SessionSummary } from "../../records.ts";
import { command, nextTry, Refusal, request, sessionPath } from "../state/api.ts";
import { draftOf, giveBack, imagesOf, outbox } from "../state/outbox.ts";
import { go, route, sessionLink } from "../state/route.ts";
import { updateSession } from "../state/server.ts";
import { follow } from "./follow.ts";
import { advance, noProgress } from "./progress.ts";

/** Items that enter and leave the document together. */
export interface Group {
  items: TranscriptItem[];
  size: { height?: number };
}

const GROUP_SIZE = 20;
const CHANGES_NO_LOG = /_update$|^(message|turn|tool_execution)_start$|^(turn|tool_execution)_end$/;

function grouped(items: TranscriptItem[], groups: Group[] = []): Group[] {
  const all = [...groups];
  for (const item of items) {
    const last = all.at(-1);
    if (last && last.items.length < GROUP_SIZE) all[all.length - 1] = { ...last, items: [...last.items, item] };
    else all.push({ items: [item], size: {} });
  }
  return all;
}

export class OpenSession {
  static readonly firstShown = Promise.withResolvers<void>();
  readonly id: string;
  readonly summary = signal<SessionSummary>();
  readonly facts = signal<Transcript>();
  readonly groups = signal<Group[]>([]);
  readonly hasEarlier = signal(false);
  readonly questions = signal<Question[]>([]);
  readonly problem = signal<{ message: string; isMissing: boolean }>();
  /** A new copy for each frame in which it has changed. */
  readonly progress = signal(noProgress());
  /** Goes up whenever the files or the tree may have changed. */
  readonly revision = signal(0);
  readonly #progress = noProgress();
  readonly #closed = new AbortController();
  #frame = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #isStale = false;
  #reading?: Promise<void>;
  #readingEarlier = false;
  #isFollowing = false;

  constructor(id: string) {
    this.id = id;
    void this.refresh();
    // A run that no worker has sends no event when a message joins it.
    const stop = outbox.subscribe(() => void (this.summary.peek()?.runId && this.refresh()));
    this.#closed.signal.addEventListener("abort", stop);
  }

  get isBusy(): boolean {
    return (this.summary.value?.state ?? "idle") !== "idle";
  }

  /** The last reply in the log, and the calls that have been answered since. */
  get lastReply(): { reply?: AssistantMessage; answered: string[]; isLatest: boolean } {
    const items = this.groups.value.slice(-4).flatMap(({ items }) => items);
    const messages = items.flatMap(({ entry }) => (entry.type === "message" ? entry.message : []));
    const reply = messages.findLast((message) => message.role === "assistant");
    const after = reply ? messages.slice(messages.indexOf(reply) + 1) : [];
    const answered = after.flatMap((message) => (message.role === "toolResult" ? message.toolCallId : []));
    return { reply, answered, isLatest: !after.some(({ role }) => role === "user") };
  }

  close(): void {
    this.#closed.abort();
  }

  /** Runs a command that changes the session. */
  async run<Data = any>(type: string, fields?: object): Promise<Data> {
    const data = await command<Data>(this.id, type, fields);
    await this.refresh();
    this.revision.value++;
    return data;
  }

  /** However often it is called, one reading is under way at a time, and one begins after the last call. */
  refresh(): Promise<void> {
    this.#isStale = true;
    this.#reading ??= this.#readUntilFresh();
    return this.#reading;
  }

  async readEarlier(): Promise<void> {
    const first = (): string | undefined => this.groups.value[0]?.items[0]?.entry.id;
    const before = first();
    if (this.#readingEarlier || !this.hasEarlier.value) return;
    this.#readingEarlier = true;
    const page = await command<Transcript>(this.id, "get_transcript", { before }).finally(() => {
      this.#readingEarlier = false;
    });
    if (before !== first()) return;
    batch(() => {
      this.groups.value = [...grouped(page.items), ...this.groups.value];
      this.hasEarlier.value = page.hasEarlier;
    });
  }

  async #readUntilFresh(): Promise<void> {
    do {
      this.#isStale = false;
      try {
        await this.#read();
      } catch (error) {
        const isFinal = error instanceof Refusal && error.status < 500;
        if (isFinal || !this.facts.value)
          this.problem.value = { message: messageOf(error), isMissing: isFinal && error.status === 404 };
        this.#isStale = !isFinal;
        if (!isFinal) await nextTry(1000);
      }
    } while (this.#isStale && !this.#closed.signal.aborted);
    this.#reading = undefined;
  }

  async #read(): Promise<void> {
    const path = sessionPath(this.id);
    const after = this.groups.peek().at(-1)?.items.at(-1)?.entry.id;
    // A short first page is on the screen sooner. Later, the state is read first, so that the log is never behind it.
    const first = this.facts.peek() ? undefined : command<Transcript>(this.id, "get_transcript", { limit: GROUP_SIZE });
    const [{ queue, ...summary }] = await Promise.all([request<SessionSummary>(path), first]);
    const knownReplies = this.#progress.replies.length;
    const [transcript, questions] = await Promise.all([
      first ?? command<Transcript>(this.id, "get_transcript", { after }),
      summary.state === "waiting" ? request(`${path}/questions`).then(({ questions }) => questions) : [],
    ]);
    batch(() => {
      const { items, continues, hasEarlier } = transcript;
      const hasEnded = this.isBusy && summary.state === "idle";
      const hasChanged = items.some(({ call }) => call) || (!continues && after !== undefined);
      if (hasEnded || (this.facts.value && hasChanged)) this.revision.value++;
      if (!continues || items.length) this.groups.value = grouped(items, continues ? this.groups.value : []);
      if (!continues) this.hasEarlier.value = hasEarlier;
      this.summary.value = summary;
      this.facts.value = transcript;
      // A call of a program's own tool is that program's to answer.
      this.questions.value = questions.filter(({ method }: Question) => method);
      this.problem.value = undefined;
      if (queue && summary.state !== "working") this.#progress.queue = queue;
      this.#dropLogged(summary.state === "idle" && !this.#isStale ? knownReplies : 0);
      updateSession(summary);
    });
    // A server's compaction is no run, so no event says when the session is free again.
    if (queue && summary.state === "working" && !summary.runId) this.#readSoon();
    if (this.#isFollowing) return;
    this.#isFollowing = true;
    await new Promise((resolve) => setTimeout(resolve));
    OpenSession.firstShown.resolve();
    void follow(this.id, {
      after: summary.followAfter,
      hear: (event) => this.#hear(event),
      signal: this.#closed.signal,
    });
    if (queue && !summary.runId) this.#recallUnheard().catch(() => {});
  }

  /** A server's run that failed before its prompt reached the log, and before this page was there to see it. */
  async #recallUnheard(): Promise<void> {
    const [last] = (await request(`runs?${new URLSearchParams({ session: this.id, limit: "1" })}`)).runs;
    if (last?.result?.ok !== false || last.result.usage.totalTokens) return;
    const { points } = await command<{ points: OutlinePoint[] }>(this.id, "get_outline");
    const isLogged = points.some(({ isPrompt, timestamp }) => isPrompt && timestamp >= last.createdAt);
    if (isLogged || this.#progress.run) return;
    advance(this.#progress, { type: "run_queued", runId: last.id });
    advance(this.#progress, { type: "run_end", result: last.result });
    this.progress.value = { ...this.#progress };
  }

  #readSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#closed.signal.aborted || this.refresh(), 500);
  }

  /** `ended` counts the replies that are known to be over, whether or not they reached the log. */
  #dropLogged(ended: number): void {
    const progress = this.#progress;
    const { reply, answered } = this.lastReply;
    progress.replies = progress.replies.slice(ended).filter(({ timestamp }) => timestamp > (reply?.timestamp ?? 0));
    for (const [id, { isRunning }] of progress.tools)
      if (!isRunning && answered.includes(id)) progress.tools.delete(id);
    this.progress.value = { ...progress };
  }

  #hear(event: any): void {
    if (event.type === "session_replaced") {
      giveBack(event.sessionId, [draftOf(this.id).value], imagesOf(this.id).value);
      draftOf(this.id).value = "";
      imagesOf(this.id).value = [];
      this.close();
      go(sessionLink(event.sessionId, route.value.view === "changes" ? "changes" : ""), true);
      return;
    }
    if (event.type === "session_changed") this.revision.value++;
    if (event.type === "request_cancelled")
      this.questions.value = this.questions.value.filter(({ id }) => id !== event.id);
    if (event.method === "set_editor_text") giveBack(this.id, [event.text]);
    if (event.type === "message_start" && event.message.role === "user") this.#progress.notices.delete("check");
    advance(this.#progress, event);
    if (!CHANGES_NO_LOG.test(event.type) && !/^(notify|set)/.test(event.method)) void this.refresh();
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.progress.value = { ...this.#progress };
    });
  }

  dismiss(notice: string): void {
    this.#progress.notices.delete(notice);
    this.progress.value = { ...this.#progress };
  }
}
