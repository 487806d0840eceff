export { InteractiveMode, type InteractiveModeOptions } from "../../frontends/terminal/interactive-mode.ts";
