// The three plain questions: one of several, yes or no, and a line of text.

import type { ExtensionUIDialogOptions } from "../../../session/hooks/ui.ts";
import { monotonicNow } from "../../../util/clock.ts";
import { anySignal } from "../../../util/signals.ts";
import type { Screen } from "../screen.ts";
import { framed, heading, hint, hintLines, textField } from "./frame.ts";
import { pick } from "./picker.ts";

const SEARCH_FROM = 10;

export interface InputOptions extends ExtensionUIDialogOptions {
  placeholder?: string;
  value?: string;
  secret?: boolean;
}

export function select(
  screen: Screen,
  title: string,
  options: string[],
  dialog?: ExtensionUIDialogOptions,
): Promise<string | undefined> {
  return timed(screen, title, dialog, (title, signal) =>
    pick(screen, {
      title,
      signal,
      isQuestion: true,
      items: options,
      cells: (option) => [String(option).replace(/\s*\n\s*/g, " ")],
      query: options.length < SEARCH_FROM ? false : "",
    }),
  );
}

export async function confirm(
  screen: Screen,
  title: string,
  message?: string,
  dialog?: ExtensionUIDialogOptions,
): Promise<boolean> {
  return (await select(screen, message ? `${title}\n${message}` : title, ["Yes", "No"], dialog)) === "Yes";
}

export function input(screen: Screen, title: string, options: InputOptions = {}): Promise<string | undefined> {
  const { placeholder, secret, value = "" } = options;
  return timed(screen, title, options, (title, signal) =>
    screen.stage.ask<string>(
      (done) => {
        const field = textField({ placeholder, secret }, value);
        field.focused = true;
        field.onSubmit = done;
        field.onEscape = done;
        return {
          invalidate() {},
          handleInput: (data) => field.handleInput(data),
          render(width) {
            const hints = hintLines([hint("tui.input.submit", "accept"), hint("tui.select.cancel", "cancel")], width);
            return framed([...heading(title(), undefined, width), ...field.render(width - 2), "", ...hints], width);
          },
        };
      },
      { signal, isQuestion: true },
    ),
  );
}

/** Gives a question its time limit, which counts down after the first line of its title. */
async function timed<Answer>(
  screen: Screen,
  title: string,
  { timeout, signal }: ExtensionUIDialogOptions = {},
  ask: (title: () => string, signal?: AbortSignal) => Promise<Answer>,
): Promise<Answer> {
  if (!timeout || timeout < 0) return ask(() => title, signal);
  const late = new AbortController();
  const due = monotonicNow() + timeout;
  const tick = (): void => (monotonicNow() >= due ? late.abort() : screen.tui.requestRender());
  const clock = setInterval(tick, Math.min(100, timeout));
  const counting = (): string => title.replace(/$/m, ` (${Math.ceil((due - monotonicNow()) / 1000)}s)`);
  return ask(counting, anySignal(late.signal, signal)).finally(() => clearInterval(clock));
}
