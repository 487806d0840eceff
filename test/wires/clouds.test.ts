import { createHash, createHmac } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratch, writeFiles } from "../support/scratch.ts";
import { world } from "../support/world.ts";
import { provider } from "./dialects.ts";
import { ask, KEY, modelAt, serve } from "./server.ts";

/** Signature Version 4, worked out from AWS's description of it. */
function expectSigned({ path, headers, text }, id, secret, region) {
  const [, credential, names, signature] = /Credential=(.*), SignedHeaders=(.*), Signature=(.*)/.exec(
    headers.authorization,
  );
  const scope = `${headers["x-amz-date"].slice(0, 8)}/${region}/bedrock/aws4_request`;
  expect(credential).toBe(`${id}/${scope}`);
  const hash = (data) => createHash("sha256").update(data).digest("hex");
  const lines = names.split(";").map((name) => `${name}:${headers[name]}\n`);
  const canonical = [
    "POST",
    path.split("/").map(encodeURIComponent).join("/"),
    "",
    lines.join(""),
    names,
    hash(text),
  ].join("\n");
  const steps = [...scope.split("/"), ["AWS4-HMAC-SHA256", headers["x-amz-date"], scope, hash(canonical)].join("\n")];
  expect(signature).toBe(
    steps.reduce((key, step) => createHmac("sha256", key).update(step).digest(), `AWS4${secret}`).toString("hex"),
  );
}

/** Where a request would go. Nothing is sent. */
async function destination(api, fields, options) {
  const sent = {};
  async function fetch(url, { headers, body }) {
    Object.assign(sent, { url, headers, body: JSON.parse(body) });
    return new Response("", { status: 400 });
  }
  const { errorMessage } = await ask(modelAt("", api, fields), { ...options, fetch }).result();
  return { ...sent, errorMessage };
}

test("Bedrock signs with the keys of each request", async () => {
  const { model, requests } = await provider("bedrock-converse-stream");
  for (const who of ["ONE", "TWO"]) {
    const env = {
      AWS_ACCESS_KEY_ID: who,
      AWS_SECRET_ACCESS_KEY: `secret-${who}`,
      AWS_SESSION_TOKEN: "t",
      AWS_REGION: "eu-west-1",
    };
    expect((await ask(model, { apiKey: undefined, env }).result()).stopReason).toBe("stop");
    expectSigned(requests.at(-1), who, `secret-${who}`, "eu-west-1");
  }
  expect(requests[0].headers["x-amz-security-token"]).toBe("t");
  expect(requests[0].path).toBe("/model/us.anthropic.claude-sonnet-4-5-20250929-v1%3A0/converse-stream");
});

test("Bedrock takes keys and region from a profile, and says when there are none", async () => {
  const { model, requests } = await provider("bedrock-converse-stream");
  const folder = scratch();
  writeFiles(folder, {
    config: "[profile work]\nregion = ap-south-1\n",
    credentials: "[work]\naws_access_key_id = WORK\naws_secret_access_key = hush\n",
  });
  const files = { AWS_CONFIG_FILE: join(folder, "config"), AWS_SHARED_CREDENTIALS_FILE: join(folder, "credentials") };
  const as = (AWS_PROFILE) => ask(model, { apiKey: undefined, env: { ...files, AWS_PROFILE } }).result();
  await as("work");
  expectSigned(requests[0], "WORK", "hush", "ap-south-1");
  expect(process.env.AWS_EC2_METADATA_DISABLED).toBe("true");
  expect((await as("absent")).errorMessage).toMatch(/^Bedrock has no usable AWS credentials.*AWS_PROFILE/);
});

/** The variables of a Google identity whose tokens come from a mock. */
async function googleIdentity() {
  const tokens = await serve((_, response) => {
    response
      .writeHead(200, { "content-type": "application/json" })
      .end('{"access_token":"ya29.mock","expires_in":3600}');
  });
  const folder = scratch();
  const credential_source = { file: join(folder, "subject") };
  const account = {
    type: "external_account",
    audience: "mock",
    subject_token_type: "jwt",
    token_url: tokens.url,
    credential_source,
  };
  writeFiles(folder, { subject: "who-i-am", "key.json": account });
  const env = {
    GOOGLE_APPLICATION_CREDENTIALS: join(folder, "key.json"),
    GOOGLE_CLOUD_PROJECT: "p1",
    GOOGLE_CLOUD_LOCATION: "us-east5",
  };
  return { env, tokens, folder };
}

test("Vertex trades a credential file for a token, once", async () => {
  const { env, tokens, folder } = await googleIdentity();
  const { model, requests } = await provider("google-vertex");
  for (let round = 0; round < 2; round++)
    expect((await ask(model, { apiKey: undefined, env }).result()).errorMessage).toBeUndefined();
  expect(tokens.requests).toHaveLength(1);
  expect(requests[1].headers.authorization).toBe("Bearer ya29.mock");
  expect(requests[1].path).toBe(
    "/v1/projects/p1/locations/us-east5/publishers/google/models/gemini-3-pro-preview:streamGenerateContent?alt=sse",
  );

  const missing = { ...env, GOOGLE_APPLICATION_CREDENTIALS: join(folder, "absent.json") };
  expect((await ask(model, { apiKey: undefined, env: missing }).result()).errorMessage).toMatch(
    /no usable credentials.*absent\.json/,
  );
});

test.each([
  [
    "azure-openai-responses",
    {},
    { AZURE_OPENAI_RESOURCE_NAME: "r" },
    "https://r.openai.azure.com/openai/v1/responses?api-version=v1",
  ],
  [
    "openai-completions",
    { provider: "azure" },
    { AZURE_OPENAI_BASE_URL: "https://r.ai.azure.com/" },
    "https://r.ai.azure.com/openai/v1/chat/completions",
  ],
  [
    "bedrock-converse-stream",
    {},
    { AWS_DEFAULT_REGION: "eu-north-1" },
    "https://bedrock-runtime.eu-north-1.amazonaws.com/model/mock/converse-stream",
  ],
  [
    "google-vertex",
    {},
    {},
    "https://aiplatform.googleapis.com/v1/publishers/google/models/mock:streamGenerateContent?alt=sse",
  ],
  ["anthropic-messages", { baseUrl: "https://gateway.invalid/v1/" }, {}, "https://gateway.invalid/v1/messages"],
  ["mistral-conversations", { baseUrl: "https://mistral.invalid" }, {}, "https://mistral.invalid/v1/chat/completions"],
])("%s finds its address from %j %j", async (api, fields, env, url) => {
  expect((await destination(api, fields, { env })).url).toBe(url);
});

test("Azure sends the deployment's name and its own key header", async () => {
  const env = { AZURE_OPENAI_RESOURCE_NAME: "r", AZURE_OPENAI_DEPLOYMENT_NAME_MAP: "other=x, mock = mine" };
  expect(await destination("azure-openai-responses", {}, { env })).toMatchObject({
    body: { model: "mine" },
    headers: { "api-key": KEY },
  });
  expect((await destination("azure-openai-responses")).errorMessage).toContain("AZURE_OPENAI_BASE_URL");
});

test("Codex names the account in the token, and Rein as the caller", async () => {
  const claims = Buffer.from(JSON.stringify({ "https://api.openai.com/auth": { chatgpt_account_id: "acct" } }));
  const fields = { baseUrl: "https://chatgpt.com/backend-api" };
  const { url, headers, body } = await destination("openai-codex-responses", fields, {
    apiKey: `h.${claims.toString("base64url")}.s`,
  });
  expect(url).toBe("https://chatgpt.com/backend-api/codex/responses");
  expect(headers).toMatchObject({ "chatgpt-account-id": "acct", originator: "rein" });
  expect([typeof body.instructions, body.max_output_tokens]).toEqual(["string", undefined]);
  expect((await destination("openai-codex-responses", fields)).errorMessage).toContain("/login");
});

async function commandOn(name, api, env, files) {
  const { url, model, requests } = await provider(api);
  const { rein } = await world([], {
    files,
    agentFiles: {
      "models.json": { providers: { [name]: { baseUrl: url, models: [{ id: model.id, api, baseUrl: url }] } } },
    },
  });
  expect(await rein(["-p", "--model", `${name}/${model.id}`, "hi"], { env })).toMatchObject({
    code: 0,
    stderr: "",
    stdout: "ok\n",
  });
  return requests[0];
}

test("the command signs for Bedrock with a profile", async () => {
  const files = { keys: "[work]\naws_access_key_id = WORK\naws_secret_access_key = hush\n" };
  const env = { AWS_PROFILE: "work", AWS_SHARED_CREDENTIALS_FILE: "keys", AWS_REGION: "eu-west-1" };
  expectSigned(await commandOn("amazon-bedrock", "bedrock-converse-stream", env, files), "WORK", "hush", "eu-west-1");
});

test("the command gets a token for Vertex", async () => {
  const { headers } = await commandOn("google-vertex", "google-vertex", (await googleIdentity()).env);
  expect(headers.authorization).toBe("Bearer ya29.mock");
});
