// The page of `rein web`, `/web` and `rein serve`.
import { computed, effect } from "@preact/signals";
import { render } from "preact";
import { useErrorBoundary } from "preact/hooks";
import { within } from "../../../util/pause.ts";
import { messageOf } from "../../../util/text.ts";
import { Overlays } from "./parts/dialogs.tsx";
import { Failed, Loading } from "./parts/loading.tsx";
import { NewSession } from "./screens/new-session.tsx";
import { Sidebar, theme } from "./screens/sessions.tsx";
import { SetUp } from "./screens/set-up.tsx";
import { SignIn, signInFromAddress } from "./screens/sign-in.tsx";
import { Spend } from "./screens/spend.tsx";
import { OpenSession } from "./session/open-session.ts";
import { SessionScreen } from "./session/session.tsx";
import { isOnline, isRefused, token } from "./state/api.ts";
import { unkept } from "./state/kept.ts";
import { watchSessions } from "./state/notify.ts";
import { keepSending } from "./state/outbox.ts";
import { go, route, sessionLink } from "./state/route.ts";
import { account, keepUpToDate, sessions } from "./state/server.ts";

function Screen() {
  const [error, retry] = useErrorBoundary();
  const { screen, id } = route.value;
  if (error) return <Failed what="this view" error={messageOf(error)} retry={retry} />;
  if (screen === "sessions" && id) return <SessionScreen id={id} />;
  if (screen === "spend") return <Spend />;
  if (!account.value) return <Loading what="Rein" />;
  return screen === "setup" || !account.value.models.length ? <SetUp /> : <NewSession />;
}

function App() {
  if (isRefused.value) return <SignIn />;
  const { screen, id } = route.value;
  const isKept = !unkept.value.length;
  const isFirstVisit = sessions.value?.length === 0 && account.value?.models.length === 0;
  return (
    <>
      {(!isOnline.value || !isKept) && (
        <p class="offline" role="alert">
          {!isOnline.value && "Offline. Reconnecting… "}
          {isKept
            ? "What you type is kept."
            : "This browser has no room to keep your message. Leave the tab open until it is sent."}
        </p>
      )}
      <div class={screen || isFirstVisit ? "app" : "app at-list"}>
        <Sidebar />
        <main>
          <Screen key={`${screen} ${id}`} />
        </main>
      </div>
      <Overlays />
    </>
  );
}

effect(() => {
  document.documentElement.style.colorScheme = theme.value;
});
// A terminal shares one session, so the page goes to it, at the start and whenever it has been replaced.
const sharedId = computed(() => (account.value?.serves === "terminal" ? sessions.value?.[0]?.id : undefined));
sharedId.subscribe((shared) => {
  const { screen, id } = route.value;
  if (shared && shared !== id && (!screen || id)) go(sessionLink(shared), true);
});
addEventListener("hashchange", signInFromAddress);
navigator.serviceWorker?.addEventListener("message", ({ data }) => go(data));

await signInFromAddress();
isRefused.value ||= !token.value;
render(<App />, document.body);
watchSessions();
keepSending();
// The server does one thing at a time, and the session that the address names should not wait for the list.
if (route.value.id) await within(1000, OpenSession.firstShown.promise);
void keepUpToDate();
