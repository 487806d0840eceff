// What lies over the page: one dialog, and short messages.
import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { messageOf } from "../../../../util/text.ts";
import type { DialogAnswer } from "../../../rpc/ui.ts";
import type { Asked } from "../../records.ts";
import { IconButton } from "./icons.tsx";
import { QuestionForm } from "./question.tsx";
import { Rows } from "./windowed.tsx";

type Toast = { text: string; isError?: boolean; link?: string };
type Dialog = { label: string; content: ComponentChildren; kind?: string; close(): void };

const toasts = signal<Toast[]>([]);
const dialog = signal<Dialog>();

function dismiss(gone: Toast): void {
  toasts.value = toasts.value.filter((other) => other !== gone);
}

export function toast(text: string, options: Omit<Toast, "text"> = {}): void {
  const shown = { text, ...options };
  toasts.value = [
    ...toasts
      .peek()
      .filter((other) => other.text !== text)
      .slice(-2),
    shown,
  ];
  setTimeout(dismiss, shown.isError ? 20_000 : 6000, shown);
}

let lastFailure: Toast | undefined;

export function showFailure(error: unknown): void {
  toast(messageOf(error), { isError: true });
  lastFailure = toasts.peek().at(-1);
}

/** For a button: a failure becomes a sentence on the screen, which the next attempt takes away. */
export const attempt = (work: () => unknown) => async (): Promise<void> => {
  if (lastFailure) dismiss(lastFailure);
  try {
    await work();
  } catch (error) {
    showFailure(error);
  }
};

function open<Result>(
  label: string,
  content: (done: (result?: Result) => void) => ComponentChildren,
  kind?: string,
): Promise<Result | undefined> {
  return new Promise((resolve) => {
    function done(result?: Result): void {
      dialog.value = undefined;
      resolve(result);
    }
    dialog.value?.close();
    dialog.value = { label, kind, content: content(done), close: () => done() };
  });
}

export async function ask(question: Asked, action?: string): Promise<DialogAnswer> {
  const [label = ""] = question.title.split("\n");
  return (
    (await open<DialogAnswer>(label, (done) => (
      <QuestionForm key={question} question={question} answer={done} action={action} />
    ))) ?? {}
  );
}

/** Resolves to the value of the chosen label. Choices that are `false` are left out. */
export async function choose<Value>(title: string, choices: ([string, Value] | false)[]): Promise<Value | undefined> {
  const offered = new Map(choices.filter((choice) => choice !== false));
  const { value } = await ask({ method: "select", title, options: [...offered.keys()] });
  return offered.get(value as string);
}

const ROW_LENGTH = 2000;

/** A text of any size. */
export function showText(title: string, text: string): void {
  const lines = text
    .split("\n")
    .flatMap((line) => (line.length > ROW_LENGTH ? (line.match(/.{1,500}/gs) ?? []) : line));
  const content = (done: () => void) => (
    <>
      <header>
        <h2>{title}</h2>
        <IconButton icon="close" label="Close" onClick={done} />
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls */}
      <div class="scroller" tabIndex={0}>
        <Rows to={lines.length} rowHeight={20}>
          {(from, to) => <pre>{`${lines.slice(from, to).join("\n")}\n`}</pre>}
        </Rows>
      </div>
    </>
  );
  void open(title, content, "text-viewer");
}

function Modal({ label, content, kind, close }: Dialog) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement as HTMLElement | null;
    ref.current?.showModal();
    return () => queueMicrotask(() => opener?.focus());
  }, []);
  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents: Escape closes a dialog by itself
    <dialog
      ref={ref}
      class={kind}
      aria-label={label}
      onClose={close}
      onClick={(event) => event.target === ref.current && close()}
    >
      {content}
    </dialog>
  );
}

export const Overlays = () => (
  <>
    {dialog.value && <Modal key={dialog.value} {...dialog.value} />}
    <div class="toasts" role="status">
      {toasts.value.map((shown) => (
        <div key={shown} class={shown.isError ? "toast error" : "toast"}>
          {shown.link ? <a href={shown.link}>{shown.text}</a> : <p>{shown.text}</p>}
          <IconButton icon="close" label="Dismiss" onClick={() => dismiss(shown)} />
        </div>
      ))}
    </div>
  </>
);
