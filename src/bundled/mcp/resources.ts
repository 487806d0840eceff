import { messageOf, type ToolExposure } from "rein-agent";
import { resourceBlock, resultOf } from "./results.ts";
import type { Server } from "./server.ts";
import type { Definition } from "./tools.ts";

type Listed = { uri?: string; uriTemplate?: string; mimeType?: string; icons?: unknown; _meta?: unknown };

const TEXT = { type: "string" };
const LISTS = [
  { name: "list_mcp_resources", field: "resources", method: "resources/list", all: "listResources" },
  {
    name: "list_mcp_resource_templates",
    field: "resourceTemplates",
    method: "resources/templates/list",
    all: "listResourceTemplates",
  },
] as const;

/** MCP Apps are pages for a client to draw. */
const isApp = ({ uri, uriTemplate, mimeType }: Listed): boolean =>
  /^ui:\/\//.test(uri ?? uriTemplate ?? "") || /profile="?mcp-app/.test(mimeType ?? "");

/** The three tools that reach the resources of `servers`. */
export function resourceTools(servers: Server[], exposure: ToolExposure): Definition[] {
  const names = servers.map(({ name }) => name).join(", ");
  const shared = { exposure, annotations: { readOnlyHint: true }, outputSchema: { type: "object" } };
  function named(name: string): Server {
    const server = servers.find((server) => server.name === name);
    if (!server) throw new Error(`No MCP server named ${name} has resources. These do: ${names}.`);
    return server;
  }

  const lists = LISTS.map(
    ({ name, field, method, all }): Definition => ({
      ...shared,
      name,
      label: name,
      description: `List the ${field === "resources" ? "resources" : "resource URI templates"} of MCP servers (${names}): all of them, or one page of one server's.`,
      parameters: { type: "object", properties: { server: TEXT, cursor: TEXT } },
      async execute(_id, { server: only, cursor }: any, signal, _onUpdate, ctx) {
        const errors: string[] = [];
        let nextCursor: string | undefined;
        async function list(server: Server): Promise<object[]> {
          const page: Record<string, any> = await server.request(signal, ({ client, options, retrying }) =>
            retrying<object>(() =>
              only
                ? client.request({ method, params: cursor ? { cursor } : {} }, { ...options, signal })
                : client[all](undefined, { ...options, signal }),
            ),
          );
          nextCursor = page.nextCursor;
          const shown = (page[field] as Listed[]).filter((item) => !isApp(item));
          return shown.map(({ icons: _, _meta, ...item }) => ({ server: server.name, ...item }));
        }
        const tolerant = (server: Server): Promise<object[]> =>
          list(server).catch((error) => {
            errors.push(messageOf(error));
            return [];
          });
        const items = only ? await list(named(only)) : (await Promise.all(servers.map(tolerant))).flat();
        const whole = { server: only, [field]: items, nextCursor, errors: errors.length ? errors : undefined };
        return resultOf(ctx, [{ type: "text", text: JSON.stringify(whole) }], whole, { server: only });
      },
    }),
  );

  const read: Definition = {
    ...shared,
    name: "read_mcp_resource",
    label: "read_mcp_resource",
    description: "Read a resource of an MCP server.",
    parameters: { type: "object", properties: { server: TEXT, uri: TEXT }, required: ["server", "uri"] },
    async execute(_id, { server, uri }: any, signal, _onUpdate, ctx) {
      const { contents } = await named(server).request(signal, ({ client, options, retrying }) =>
        retrying(() => client.readResource({ uri }, { ...options, signal })),
      );
      return resultOf(ctx, contents.map(resourceBlock), { server, uri, contents }, { server, uri });
    },
  };
  return [...lists, read];
}
