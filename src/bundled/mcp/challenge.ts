export class SignInNeeded extends Error {
  challenge: Challenge = {};
}

/** What a server that wants a sign-in said about it. */
export type Challenge = { resourceMetadataUrl?: URL; scope?: string };
