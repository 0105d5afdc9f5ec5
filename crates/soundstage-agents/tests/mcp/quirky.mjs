// An MCP server on stdio, whose tools behave as badly as real ones can. It takes `initialize` only once.
// With the argument "stateless" it refuses `initialize`, as a server of only the 2026 revision does.
import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';

const stateless = process.argv[2] === 'stateless';
const serverInfo = { name: 'quirky', version: process.env.QUIRKY_VERSION ?? '1' };
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const text = (value) => ({ content: [{ type: 'text', text: String(value) }] });
const tool = (name) => ({ name, inputSchema: { type: 'object' } });
const hanging = new Map();
const asked = new Map();
let greeted = false;
let count = 0;
let cancelled;
const cancellation = new Promise((resolve) => (cancelled = resolve));

const tools = {
  count: () => ({ ...text('counted'), structuredContent: { count: ++count } }),
  refuse: () => ({ ...text('no, thanks'), isError: true }),
  noisy: () => (console.log('a log line\n{"level":"info"}'), text('half: \ud83d')),
  huge: () => text('x'.repeat(17 << 20)),
  child: () => text(spawn('sleep', ['600'], { stdio: 'ignore' }).pid),
  crash: () => (console.error('out of luck'), process.exit(3)),
  hang: ({ note }, id) => new Promise(() => (hanging.set(id, note), send({ method: 'notifications/message' }))),
  cancelled: async () => text(await cancellation),
  ask: ({ method }) => new Promise((resolve) => (asked.set(method, resolve), send({ id: method, method }))),
};

const methods = {
  initialize() {
    if (stateless || greeted) throw new Error('not now');
    greeted = true;
    return { protocolVersion: '2025-06-18', capabilities: { tools: {} }, serverInfo };
  },
  'server/discover': () => ({ _meta: { 'io.modelcontextprotocol/serverInfo': serverInfo } }),
  'tools/list': (params) => (params?.cursor ? { tools: [tool(params.cursor)] } : { tools: [tool('count')], nextCursor: 'two' }),
  'tools/call'(params, id) {
    if (stateless !== Boolean(params._meta?.['io.modelcontextprotocol/protocolVersion'])) throw new Error('wrong revision');
    if (!tools[params.name]) throw new Error('no such tool');
    return tools[params.name](params.arguments, id);
  },
  'subscriptions/listen'(_, id) {
    const _meta = { 'io.modelcontextprotocol/subscriptionId': id };
    send({ method: 'notifications/tools/list_changed', params: { _meta } });
    return { _meta };
  },
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params, result, error } = JSON.parse(line);
  if (method === 'notifications/cancelled') return cancelled(hanging.get(params.requestId));
  if (method === undefined) return asked.get(id)(text(JSON.stringify(result ?? error)));
  if (id === undefined) return;
  try {
    send({ id, result: await methods[method](params, id) });
  } catch (thrown) {
    send({ id, error: { code: -32602, message: thrown.message } });
  }
});
