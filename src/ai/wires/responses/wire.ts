import type { Wire } from "../wire.ts";
import { decoder } from "./decode.ts";
import { encode } from "./encode.ts";

export const wire: Wire = { encode, decoder };
