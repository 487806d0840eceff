import type { SessionJobs } from "../env/jobs/session-jobs.ts";
import { customMessage } from "../session/run/drive.ts";
import type { Session } from "../session/session.ts";
import { callingSession } from "../session/tools/host.ts";

/** Has the model hear of a session's jobs, and has them end with it. */
export function serveJobs(session: Session, jobs: SessionJobs): void {
  jobs.onNews = (content, display) => {
    const news = session.mask(customMessage({ customType: "job", content, display }));
    session.inbox.addAside(news);
    // A subagent's command is its parent's job, and may outlast the subagent.
    const caller = callingSession();
    if (caller?.agent.state.isStreaming && caller.inbox !== session.inbox) caller.inbox.addAside({ ...news });
  };
  jobs.isKeptByDefault = () => session.settings.get("rein.jobsOnExit") === "keep";
  session.closeJobs = () => jobs.table?.close();
}
