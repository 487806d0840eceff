import { InteractiveMode } from "../../frontends/terminal/interactive-mode.ts";
import { Screen } from "../../frontends/terminal/screen.ts";
import type { AgentSessionRuntime } from "../../sdk/runtime.ts";
import { MissingSessionCwdError } from "../../sdk/siblings.ts";
import type { Args } from "../args.ts";
import { gatherPrompts } from "../start/prompts.ts";
import { startRuntime } from "../start/runtime.ts";
import { loadSettings, type TrustDialog } from "../start/services.ts";
import { sessionFolder } from "../start/session.ts";

const sessionDialogs = () => import("../../frontends/terminal/dialogs/sessions.ts");

/** The terminal application. The screen comes first, so that keys are kept and questions can be asked. */
export async function terminal(args: Args): Promise<number> {
  const cwd = process.cwd();
  const settings = loadSettings(args, cwd);
  const screen = new Screen(settings, { tuiMode: args.tuiMode, initialThemeSetting: args.useTheme });
  const notices: AgentSessionRuntime["diagnostics"][number][] = [];
  let runtime: AgentSessionRuntime | undefined;
  let mode: InteractiveMode;
  screen.start();
  try {
    if (args.resume) {
      const folder = sessionFolder(args, settings);
      args.session = await (await sessionDialogs()).chooseSavedSession(screen, { cwd, folder });
      if (!args.session) {
        screen.stop();
        return 0;
      }
    }
    const dialog = trustDialog(screen, cwd, (message, type = "info") => notices.push({ type, message }));
    runtime = await startRuntime(args, dialog).catch(async (error) => {
      if (!(error instanceof MissingSessionCwdError && (await (await sessionDialogs()).offerCopyHere(screen, error))))
        throw error;
      args.fork = error.issue.sessionFile;
      return startRuntime(args, dialog);
    });
    const { messages: initialMessages, ...first } = await gatherPrompts(args);
    const { maxTurns, maxCost, maxTime: maxTimeMs, verbose, oauth: signIn } = args;
    const budget = maxTurns || maxCost || maxTimeMs ? { maxTurns, maxCost, maxTimeMs } : undefined;
    const options = { ...first, initialMessages, budget, verbose, signIn, startupDiagnostics: notices };
    mode = new InteractiveMode(runtime, options, screen);
  } catch (error) {
    screen.stop();
    await runtime?.dispose();
    throw error;
  }
  return mode.run();
}

function trustDialog(
  screen: Screen,
  cwd: string,
  notify: (message: string, type?: "info" | "warning" | "error") => void,
): TrustDialog {
  const questions = () => import("../../frontends/terminal/dialogs/questions.ts");
  return {
    ask: async (question) => (await import("../../frontends/terminal/dialogs/trust.ts")).askTrust(screen, question),
    context: {
      cwd,
      mode: "tui",
      hasUI: true,
      ui: {
        notify,
        select: async (...question) => (await questions()).select(screen, ...question),
        confirm: async (...question) => (await questions()).confirm(screen, ...question),
        input: async (title, placeholder, rest) => (await questions()).input(screen, title, { ...rest, placeholder }),
      },
    },
  };
}
