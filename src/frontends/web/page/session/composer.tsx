import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { ImageContent } from "../../../../protocol/messages.ts";
import { attempt } from "../parts/dialogs.tsx";
import { hasKeyboard } from "../parts/format.ts";
import { IconButton } from "../parts/icons.tsx";
import { draftOf, giveBack, imagesOf } from "../state/outbox.ts";
import { type Suggestion, useSuggestions } from "./completion.ts";
import { imageOf } from "./images.ts";

export interface Message {
  message: string;
  images?: ImageContent[];
  streamingBehavior: "steer" | "followUp";
}

interface Props {
  /** Absent for a session that is still to be made. */
  sessionId?: string;
  placeholder: string;
  /** If it fails, the message comes back. */
  submit(message: Message): unknown;
  /** Given while the session is at work. */
  stop?(): unknown;
  /** Shown beside the buttons. */
  children?: ComponentChildren;
}

/** For when the focused control goes away. On a phone the field would bring up the keyboard, so it is passed over. */
export function focusComposer(): void {
  document.querySelector<HTMLElement>(hasKeyboard() ? ".composer textarea" : ".conversation .scroller")?.focus();
}

export function Composer({ sessionId, placeholder, submit, stop, children }: Props) {
  const name = sessionId ?? "new";
  const [draft, images] = [draftOf(name), imagesOf(name)];
  const [field, picker] = [useRef<HTMLTextAreaElement>(null), useRef<HTMLInputElement>(null)];
  /** -1 while suggestions are not wanted. */
  const caret = useSignal(-1);
  const chosen = useSignal(0);
  const isStarting = useSignal(false);
  const { word, found } = useSuggestions(sessionId, draft.value.slice(0, Math.max(0, caret.value)));
  const current = Math.min(chosen.value, found.length - 1);
  const isEmpty = !draft.value.trim() && !images.value.length;

  useLayoutEffect(
    () => void (hasKeyboard() && !document.activeElement?.closest("nav input") && field.current?.focus()),
    [],
  );
  useLayoutEffect(() => {
    const { style } = field.current as HTMLElement;
    style.height = "0";
    style.height = `${field.current?.scrollHeight}px`;
  }, [draft.value]);
  useEffect(() => document.getElementById(`suggestion-${current}`)?.scrollIntoView({ block: "nearest" }), [current]);

  const send = (streamingBehavior: Message["streamingBehavior"]) =>
    attempt(async () => {
      const [message, attached] = [draft.value, images.value];
      if ((!message.trim() && !attached.length) || isStarting.value) return;
      function clear(): void {
        draft.value = "";
        images.value = [];
      }
      if (hasKeyboard()) focusComposer();
      // Making a session may take long, and until then only the draft would outlast a reload.
      isStarting.value = !sessionId;
      if (sessionId) clear();
      try {
        await submit({ message, images: attached.length ? attached : undefined, streamingBehavior });
        if (!sessionId) clear();
      } catch (error) {
        if (sessionId) giveBack(name, [message], attached);
        throw error;
      } finally {
        isStarting.value = false;
      }
    });

  function attach(files: FileList | null | undefined, event?: Event): void {
    if (!files?.length) return;
    event?.preventDefault();
    void attempt(async () => {
      const added = await Promise.all([...files].map(imageOf));
      images.value = [...images.value, ...added];
    })();
  }

  /** A spreadsheet or a word processor copies a picture of the text along with it, so both go in. */
  function onPaste(event: ClipboardEvent): void {
    attach(event.clipboardData?.files, event.clipboardData?.getData("text/plain") ? undefined : event);
  }

  function accept({ text }: Suggestion): void {
    field.current?.setRangeText(text, caret.value - word.length, caret.value, "end");
    field.current?.focus();
    onInput();
  }

  function onInput(): void {
    draft.value = field.current?.value ?? "";
    caret.value = field.current?.selectionEnd ?? -1;
    chosen.value = 0;
  }

  function onKeyDown(event: KeyboardEvent): void {
    const { key, shiftKey, altKey, ctrlKey, metaKey, isComposing } = event;
    const suggestion = found[current];
    const step = { ArrowDown: 1, ArrowUp: -1 }[key];
    if (isComposing || shiftKey) return;
    if (suggestion && step) chosen.value = (current + step + found.length) % found.length;
    else if (suggestion && (key === "Tab" || (key === "Enter" && suggestion.label !== word))) accept(suggestion);
    else if (key === "Escape" && suggestion) caret.value = -1;
    else if (key === "Escape" && stop) stop();
    else if (key === "Enter" && (hasKeyboard() || ctrlKey || metaKey)) void send(altKey ? "followUp" : "steer")();
    else {
      if (/^(Arrow|Home|End)/.test(key)) caret.value = -1;
      return;
    }
    event.preventDefault();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: the button for images does the same
    <div
      class="composer"
      onDragOver={(event) => event.preventDefault()}
      onDrop={(event) => attach(event.dataTransfer?.files, event)}
    >
      {found.length > 0 && (
        <div class="suggestions" id="suggestions" role="listbox" aria-label="Suggestions" tabIndex={0}>
          {found.map((suggestion, index) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the field has the keys
            <div
              id={`suggestion-${index}`}
              role="option"
              tabIndex={-1}
              aria-selected={index === current}
              onClick={() => accept(suggestion)}
            >
              <code>{suggestion.label}</code> <span class="note">{suggestion.about}</span>
            </div>
          ))}
        </div>
      )}
      {images.value.length > 0 && (
        <div class="attachments">
          {images.value.map((image, index) => (
            <span>
              <img alt={`Attachment ${index + 1}`} src={`data:${image.mimeType};base64,${image.data}`} />
              <IconButton
                icon="close"
                kind=""
                label={`Remove attachment ${index + 1}`}
                onClick={() => {
                  images.value = images.value.toSpliced(index, 1);
                  focusComposer();
                }}
              />
            </span>
          ))}
        </div>
      )}
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        aria-controls={found.length ? "suggestions" : undefined}
        aria-activedescendant={found.length ? `suggestion-${current}` : undefined}
        placeholder={placeholder}
        value={draft.value}
        readOnly={isStarting.value}
        onInput={onInput}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      <div class="toolbar">
        <input
          ref={picker}
          type="file"
          accept="image/*"
          multiple
          hidden
          onChange={({ currentTarget }) => {
            attach(currentTarget.files);
            currentTarget.value = "";
          }}
        />
        <IconButton icon="image" label="Attach an image" onClick={() => picker.current?.click()} />
        <div class={stop && !isEmpty ? "facts crowded" : "facts"}>{children}</div>
        {stop && !isEmpty && (
          <button type="button" title="Send when the model would stop (Alt+Enter)" onClick={send("followUp")}>
            Follow up
          </button>
        )}
        {stop && (
          <IconButton
            icon="stop"
            kind=""
            label="Stop"
            onClick={() => {
              focusComposer();
              stop();
            }}
          />
        )}
        {!(stop && isEmpty) && (
          <IconButton
            icon="send"
            kind="primary"
            label={stop ? "Steer" : "Send"}
            disabled={isEmpty}
            onClick={send("steer")}
          />
        )}
      </div>
    </div>
  );
}
