// Comments on lines, which go back to the agent as one prompt.
import { type Signal, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { fenced, PATHS_FROM_TOP } from "../../../../util/text.ts";
import { IconButton } from "../parts/icons.tsx";
import { kept } from "../state/kept.ts";
import type { Line } from "./patch.ts";

export interface Comment {
  path: string;
  line: Line;
  text: string;
}

export type Comments = Signal<Comment[]>;

export const commentsOf = (sessionId: string): Comments => kept<Comment[]>(`comments ${sessionId}`, []);
const placeOf = (path: string, { old, now }: Line): string => (now ? `${path}:${now}` : `${path}, removed line ${old}`);
const focused = signal<string>();

export const commentAt = (comments: Comments, path: string, line: Line): Comment | undefined =>
  comments.value.find((comment) => placeOf(comment.path, comment.line) === placeOf(path, line));

export function startComment(comments: Comments, path: string, line: Line): void {
  if (!commentAt(comments, path, line))
    comments.value = [...comments.value, { path, line: { ...line, text: line.text.slice(0, 300) }, text: "" }];
  focused.value = placeOf(path, line);
}

export function promptOf(comments: Comment[]): string {
  const parts = comments.map(({ path, line, text }) => `${placeOf(path, line)}\n${fenced(line.text)}\n${text.trim()}`);
  return [`Please address these comments on your changes. ${PATHS_FROM_TOP}`, ...parts].join("\n\n");
}

export function CommentBox({ comments, comment }: { comments: Comments; comment: Comment }) {
  const field = useRef<HTMLTextAreaElement>(null);
  const place = placeOf(comment.path, comment.line);
  useLayoutEffect(() => {
    if (focused.value !== place) return;
    field.current?.focus();
    field.current?.parentElement?.scrollIntoView({ block: "nearest" });
    focused.value = undefined;
  }, [focused.value]);
  function replace(text?: string): void {
    comments.value = comments.value.flatMap((other) =>
      other !== comment ? other : text === undefined ? [] : { ...other, text },
    );
  }
  function leave(): void {
    field.current?.closest(".comment")?.previousElementSibling?.querySelector("button")?.focus();
    if (!comment.text) replace();
  }
  return (
    <div class="comment">
      <textarea
        ref={field}
        rows={2}
        aria-label={`Comment on ${place}`}
        placeholder="What should change here?"
        value={comment.text}
        onInput={({ currentTarget }) => replace(currentTarget.value)}
        onKeyDown={({ key }) => key === "Escape" && leave()}
      />
      <IconButton icon="close" label="Remove the comment" onClick={() => replace()} />
    </div>
  );
}
