export { openBrowser } from "../env/open-browser.ts";
