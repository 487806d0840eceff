export { approveInBrowser, type Challenge } from "../../ai/auth/oauth/browser.ts";
export type { AuthInteraction, ProviderAuthInteraction } from "../../ai/auth/types.ts";
export { proxiedFetch } from "../../ai/proxied-fetch.ts";
export { openBrowser } from "../../env/open-browser.ts";
