import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo, useRef } from "preact/hooks";
import { textOf } from "../../../../protocol/messages.ts";
import type { TranscriptItem } from "../../../../protocol/transcript.ts";
import { plain } from "../../../../session/transcript/code.ts";
import { renderEntry } from "../../../../session/transcript/entry.ts";
import { attempt, showText } from "../parts/dialogs.tsx";
import { IconButton } from "../parts/icons.tsx";
import { Empty } from "../parts/loading.tsx";
import { Markup } from "../parts/markup.tsx";
import { WhenNear } from "../parts/windowed.tsx";
import { command } from "../state/api.ts";
import { outbox } from "../state/outbox.ts";
import { InProgress } from "./in-progress.tsx";
import type { Group, OpenSession } from "./open-session.ts";

function wholeText({ entry, call }: TranscriptItem): string {
  const holder: any = entry.type === "message" ? entry.message : entry;
  const inputs = Object.entries(call?.arguments ?? {}).map(
    ([name, value]) => `${name}:\n${typeof value === "string" ? value : JSON.stringify(value, null, 2)}`,
  );
  const changes = call?.name !== "write" && holder.details?.diff;
  const said = holder.output ?? holder.summary ?? textOf(holder.content ?? "");
  return plain([...inputs, changes, said].filter(Boolean).join("\n\n"));
}

function Item({ item, sessionId }: { item: TranscriptItem; sessionId: string }) {
  const { entry, call, isCut } = item;
  const message = entry.type === "message" ? entry.message : undefined;
  const showAll = attempt(async () =>
    showText(call?.name ?? "Message", wholeText(await command(sessionId, "get_entry", { entryId: entry.id }))),
  );
  // A reply's calls are shown with their results, so a cut in them does not show here.
  const isShort = message?.role === "assistant" && message.stopReason === "toolUse";
  return useMemo(
    () => (
      <div class={isCut && !isShort ? "item cut" : "item"}>
        <Markup name={entry.id} html={renderEntry(entry, { of: () => call, isShownLater: () => true })} />
        {isCut && !isShort && (
          <button type="button" class="link" onClick={showAll}>
            Show all
          </button>
        )}
      </div>
    ),
    [item],
  );
}

const ItemGroup = ({ group, sessionId }: { group: Group; sessionId: string }) =>
  useMemo(
    () => (
      <WhenNear size={group.size}>
        {() => group.items.map((item) => <Item key={item.entry.id} item={item} sessionId={sessionId} />)}
      </WhenNear>
    ),
    [group],
  );

export function Conversation({ session }: { session: OpenSession }) {
  const scroller = useRef<HTMLDivElement>(null);
  const isAtEnd = useSignal(true);
  const lastTop = useRef(0);
  const groups = session.groups.value;
  const firstId = groups[0]?.items[0]?.entry.id;
  const fromEnd = scroller.current && scroller.current.scrollHeight - scroller.current.scrollTop;
  const unsent = outbox.value.filter(({ sessionId }) => sessionId === session.id).length;

  function toEnd(): void {
    isAtEnd.value = true;
    scroller.current?.scrollTo(0, scroller.current.scrollHeight);
  }
  function onScroll(): void {
    const { scrollTop = 0, scrollHeight = 0, clientHeight = 0 } = scroller.current ?? {};
    if (scrollHeight - scrollTop - clientHeight < 40) isAtEnd.value = true;
    else if (scrollTop < lastTop.current) isAtEnd.value = false;
    lastTop.current = scrollTop;
    if (scrollTop < 2 * clientHeight) session.readEarlier().catch(() => {});
  }

  // Earlier messages are added above, and what the reader is looking at stays where it is.
  useLayoutEffect(() => {
    if (isAtEnd.value) toEnd();
    else if (fromEnd) scroller.current?.scrollTo(0, scroller.current.scrollHeight - fromEnd);
  }, [firstId]);
  useEffect(onScroll, [firstId]);
  useEffect(() => void (unsent && toEnd()), [unsent]);
  useEffect(() => {
    const observer = new ResizeObserver(() => isAtEnd.value && toEnd());
    for (const element of [scroller.current, scroller.current?.firstElementChild])
      if (element) observer.observe(element);
    return () => observer.disconnect();
  }, []);

  return (
    <div class="conversation">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <section class="scroller" ref={scroller} onScroll={onScroll} tabIndex={0} aria-label="Conversation">
        <div class="column transcript">
          {session.hasEarlier.value && (
            <button type="button" class="link earlier" onClick={attempt(() => session.readEarlier())}>
              Show earlier messages
            </button>
          )}
          {!groups.length && !unsent && !session.isBusy && !session.progress.value.run?.isUnheard && (
            <Empty title="Nothing here yet">
              <p>Say what you want done. Type @ for a file, or / for a command.</p>
            </Empty>
          )}
          {groups.map((group) => (
            <ItemGroup key={group.items[0]?.entry.id} group={group} sessionId={session.id} />
          ))}
          <InProgress session={session} />
        </div>
      </section>
      {!isAtEnd.value && <IconButton icon="down" kind="to-end" label="Go to the end" onClick={toEnd} />}
    </div>
  );
}
