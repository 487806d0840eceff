import type { DisposableComponent } from "../../session/hooks/ui.ts";
import { Container } from "../../tui/components/container.ts";
import type { Component, TUI } from "../../tui/contract.ts";
import type { EditorComponent } from "../../tui/editor/contract.ts";
import { anySignal } from "../../util/signals.ts";

/** The place that has the keyboard: the editor, or the latest of the dialogs that stand in for it. */
export class Stage extends Container {
  editor: EditorComponent;
  readonly #tui: () => TUI;
  readonly #dialogs: Component[] = [];
  readonly #questions = new WeakSet<Component>();
  #lifetime = new AbortController();

  constructor(tui: () => TUI, editor: EditorComponent) {
    super();
    this.#tui = tui;
    this.editor = editor;
    this.children = [editor];
  }

  /** Fires when the dialogs that are open now have to close unanswered. */
  get dismissal(): AbortSignal {
    return this.#lifetime.signal;
  }

  setEditor(editor: EditorComponent): void {
    const hadFocus = this.#tui().getFocusedComponent() === this.editor;
    this.editor = editor;
    if (hadFocus) this.refocus();
    else if (this.#dialogs.length === 0) this.children = [editor];
  }

  /** Shows a dialog until the returned function is called. */
  put(dialog: Component): () => void {
    const tui = this.#tui();
    const focused = tui.getFocusedComponent();
    const overlay = focused === this.children[0] ? null : focused;
    // A question waits behind those that are open, so that no key answers one that the user has not read.
    const front = this.#dialogs.findLastIndex((open) => !this.#questions.has(open)) + 1;
    this.#dialogs.splice(this.#questions.has(dialog) ? front : this.#dialogs.length, 0, dialog);
    this.refocus();
    return () => {
      this.#dialogs.splice(this.#dialogs.indexOf(dialog), 1);
      const elsewhere = tui.getFocusedComponent() === this.children[0] ? overlay : tui.getFocusedComponent();
      this.refocus();
      if (elsewhere && tui.hasOverlay()) tui.setFocus(elsewhere);
    };
  }

  /** Shows a dialog until it gives an answer. A dismissed one gives `undefined`. A question opens no other dialog. */
  ask<Answer>(
    make: (done: (answer?: Answer) => void) => DisposableComponent,
    { signal, isQuestion }: { signal?: AbortSignal; isQuestion?: boolean } = {},
  ): Promise<Answer | undefined> {
    const ended = anySignal(signal, this.dismissal);
    if (ended.aborted) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      const dismiss = (): void => done();
      function done(answer?: Answer): void {
        if (!remove) return;
        ended.removeEventListener("abort", dismiss);
        remove();
        remove = undefined;
        dialog.dispose?.();
        resolve(answer);
      }
      const dialog = make(done);
      if (isQuestion) this.#questions.add(dialog);
      let remove: (() => void) | undefined = this.put(dialog);
      ended.addEventListener("abort", dismiss);
    });
  }

  /** Closes every dialog. With `forGood`, later ones do not open either. */
  dismissAll({ forGood = false } = {}): void {
    if (this.dismissal.aborted) return;
    this.#lifetime.abort();
    if (!forGood) this.#lifetime = new AbortController();
  }

  refocus(): void {
    const top = this.#dialogs.at(-1) ?? this.editor;
    this.children = [top];
    this.#tui().setFocus(top);
  }
}
