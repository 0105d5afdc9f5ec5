// Runs a file with jest-circus and records its tests. jest's reports do not tell a hook's failure from a test's.
"use strict";
const { createRequire } = require("node:module");
const { record, thrown } = require("./record.cjs");

/**
 * The jest-circus that belongs to the running jest, however the packages are laid out.
 * @type {(testPath: string) => Function}
 */
function circus(testPath) {
  const loaded = Object.keys(require.cache).find((path) => /[\\/]jest-runner[\\/]/.test(path));
  for (const [start, ...chain] of [[loaded], [testPath, "jest", "jest-cli", "jest-config"], [testPath]]) {
    try {
      const from = chain.reduce((path, name) => createRequire(path).resolve(name), start);
      const runner = createRequire(from)("jest-circus/runner");
      return runner.default ?? runner;
    } catch {
      // The next layout may be the one.
    }
  }
  throw new Error("the gate needs jest-circus, which comes with jest 27 and later");
}

/** @type {(error: any) => boolean} */
const isCheck = (error) =>
  Boolean(error?.matcherResult) ||
  error?.constructor?.name === "JestAssertionError" ||
  /^(\u001b\[\d+m)*expect[.(]/.test(error?.message);

/** @type {(globalConfig: any, config: any, environment: any, runtime: any, file: string, ...rest: any[]) => Promise<any>} */
module.exports = async (globalConfig, config, environment, runtime, file, ...rest) => {
  const fromHooks = new Set();
  const fromBody = new Map();

  /** @type {(node: any, names: string[]) => void} */
  function walk(node, names) {
    if (node.children) return node.children.forEach((child) => walk(child, [...names, child.name]));
    const first = Array.isArray(node.errors[0]) ? node.errors[0][0] : node.errors[0];
    const error = fromBody.get(node)?.error ?? first;
    const say = (what) => record(what, file, names, thrown(error, isCheck(error)));
    if (node.errors.length > 0) {
      if (fromBody.get(node)?.hook || (!fromBody.has(node) && fromHooks.has(first))) say("hook");
      else say(node.failing ? "unexpected" : "fail");
    } else if (node.status !== "done" || node.failing) record("skip", file, names);
    else if (node.invocations > 1) say("flaky");
    else record("pass", file, names);
  }

  const theirs = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = async (event, state) => {
    await theirs?.(event, state);
    const hook = event.name === "hook_failure";
    if (hook) fromHooks.add(event.error);
    if ((hook || event.name === "test_fn_failure") && event.test && !fromBody.has(event.test)) {
      fromBody.set(event.test, { error: event.error, hook });
    }
    if (event.name === "run_finish") {
      if (state.hasFocusedTests) record("only", file);
      walk(state.rootDescribeBlock, config.displayName ? [config.displayName.name] : []);
    }
  };
  return circus(file)(globalConfig, config, environment, runtime, file, ...rest);
};
