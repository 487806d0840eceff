// Replaces the footer with one line: branch, model, a gauge of the context window, and other extensions' statuses.
import type { ExtensionAPI } from "rein-agent";
import { truncateToWidth } from "rein-agent/tui";

const GAUGE_CELLS = 10;

export default function (rein: ExtensionAPI): void {
  rein.on("session_start", (_event, ctx) => {
    ctx.ui.setFooter((tui, theme, data) => ({
      dispose: data.onBranchChange(() => tui.requestRender()),
      invalidate(): void {},
      render(width: number): string[] {
        const percent = Math.min(100, Math.round(ctx.getContextUsage()?.percent ?? 0));
        const gauge = "█".repeat(Math.round((percent / 100) * GAUGE_CELLS)).padEnd(GAUGE_CELLS, "░");
        const parts = [
          theme.fg("accent", data.getGitBranch() ?? "no repository"),
          ctx.model?.id ?? "no model",
          theme.fg(percent > 80 ? "warning" : "dim", `${gauge} ${percent}%`),
          ...data.getExtensionStatuses().values(),
        ];
        // A line must fit the width that it is given.
        return [truncateToWidth(parts.join(theme.fg("dim", " · ")), width)];
      },
    }));
  });
}
