// Three clients of the official SDK, one on each transport, use mcp-server-everything through the tap.
// Arguments: the node_modules folder, and the tap's two URLs. The stdio client speaks on this process's own streams.
// It prints "restart" on standard error, and goes on at SIGUSR2.
import assert from 'node:assert/strict';
import { EventEmitter, once } from 'node:events';
import { createRequire } from 'node:module';

const [modules, httpUrl, sseUrl] = process.argv.slice(2);
const sdk = (path) => createRequire(`${modules}/`)(`@modelcontextprotocol/sdk/${path}.js`);
const types = sdk('types');
const transports = {
  http: new (sdk('client/streamableHttp').StreamableHTTPClientTransport)(new URL(httpUrl)),
  sse: new (sdk('client/sse').SSEClientTransport)(new URL(sseUrl)),
  // Its framing is the same in both directions.
  stdio: new (sdk('server/stdio').StdioServerTransport)(),
};
const patiently = { timeout: 240_000 };

async function connect(side) {
  const capabilities = { sampling: {}, elicitation: { form: {} }, roots: {} };
  const client = new (sdk('client/index').Client)({ name: side, version: '1' }, { capabilities });
  const heard = new EventEmitter();
  client.setRequestHandler(types.ListRootsRequestSchema, () => ({ roots: [{ uri: 'file:///root' }] }));
  client.setRequestHandler(types.ElicitRequestSchema, () => ({ action: 'decline' }));
  client.setRequestHandler(types.CreateMessageRequestSchema, () => ({
    role: 'assistant',
    model: 'm',
    content: { type: 'text', text: `sampled by ${side}` },
  }));
  client.fallbackNotificationHandler = async ({ method, params }) => heard.emit(method, params);
  await client.connect(transports[side], patiently);
  const call = async (name, args = {}, options = {}) => {
    const result = await client.callTool({ name, arguments: args }, undefined, { ...patiently, ...options });
    return result.content.map((block) => block.text).join('\n');
  };
  return { side, client, call, heard };
}

async function useEverything({ side, client, call }) {
  assert.equal(client.getServerVersion().name, 'mcp-servers/everything');
  assert.ok((await client.listTools()).tools.some((tool) => tool.name === 'get-sum'));
  const awkward = `${side} "é" 😀\r\n\ndata: ${'x'.repeat(200_000)}`;
  assert.equal(await call('echo', { message: awkward }), `Echo: ${awkward}`);

  const { uri } = (await client.listResources()).resources[0];
  assert.equal((await client.readResource({ uri })).contents[0].uri, uri);
  await client.subscribeResource({ uri });
  const prompt = await client.getPrompt({ name: 'args-prompt', arguments: { city: side } });
  assert.match(prompt.messages[0].content.text, new RegExp(side));
  await assert.rejects(client.request({ method: 'no/such' }, types.ResultSchema), { code: -32601 });

  assert.match(await call('trigger-sampling-request', { prompt: 'Hi' }), new RegExp(`sampled by ${side}`));
  assert.match(await call('trigger-elicitation-request'), /declined/);
}

// The clients have sent equally many requests, so their ids and progress tokens are the same.
async function cancelAtFirstProgress({ call }, index) {
  const [abort, steps] = [new AbortController(), 6000 + index];
  const onprogress = (progress) => abort.abort(`progress of ${progress.total}`);
  const slow = call('trigger-long-running-operation', { duration: 600, steps }, { onprogress, signal: abort.signal });
  await assert.rejects(slow, new RegExp(`progress of ${steps}`));
}

// The update comes only if the restarted server has been told of the subscription again.
async function goOnAfterRestart({ side, call, heard }) {
  assert.equal(await call('echo', { message: side }), `Echo: ${side}`);
  const updated = once(heard, 'notifications/resources/updated');
  assert.match(await call('toggle-subscriber-updates'), /^Started/);
  await updated;
  await call('toggle-subscriber-updates');
}

const clients = await Promise.all(Object.keys(transports).map(connect));
for (const client of clients) await useEverything(client);
await Promise.all(clients.map(cancelAtFirstProgress));
const restarted = once(process, 'SIGUSR2');
console.error('restart');
await restarted;
for (const client of clients) await goOnAfterRestart(client);
process.exit(0);
