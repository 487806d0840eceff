import { Refusal } from "../../frontends/http/refusal.ts";
import { newHeader } from "../../log/header.ts";
import type { Token } from "../accounts/accounts.ts";
import { type Author, isRefName } from "../checkouts/git.ts";
import { fetchRef } from "../checkouts/mirror.ts";
import { isRepoAllowed } from "../checkouts/repos.ts";
import { CHECKOUT_PATH } from "../checkouts/state.ts";
import type { HostedHeader, Profile } from "../types.ts";
import type { Host } from "./open.ts";

export function assertRepoAllowed(repo: string, { repos = [] }: Profile): void {
  if (isRepoAllowed(repo, repos)) return;
  const allowed = repos.length ? `Yours are: ${repos.join(", ")}` : "The operator allows some with --repos.";
  throw new Refusal(403, `This token cannot have that repository. ${allowed}`);
}

export function authorOf({ user, name = user, email }: Pick<Token, "user" | "name" | "email">): Author {
  return { name, email: email ?? (user.includes("@") ? user : `${user}@rein.invalid`) };
}

/** The header of a user's new session. The repository is fetched now, so that a mistake is reported now. */
export async function createHeader(
  host: Host,
  owner: Pick<Token, "user" | "profile" | "name" | "email">,
  { repo, ref }: { repo?: string; ref?: string },
  id?: string,
): Promise<HostedHeader> {
  const { user, profile } = owner;
  const header = newHeader(CHECKOUT_PATH, { id });
  const hosted = { user, profile, author: authorOf(owner) };
  if (repo === undefined && ref !== undefined) throw new Refusal(400, 'A "ref" needs a "repo".');
  if (repo === undefined) return { ...header, hosted };

  assertRepoAllowed(repo, (await host.profile?.({ id: header.id, user, profile })) ?? {});
  if (host.env) throw new Refusal(501, "This server runs tools in containers, which cannot be given a checkout.");
  ref ??= "HEAD";
  if (!isRefName(ref)) throw new Refusal(400, 'The "ref" must be a branch, a tag or a full commit id.');
  return { ...header, hosted: { ...hosted, source: { repo, ref, base: await fetchRef(host.dataDir, repo, ref) } } };
}
