// Records a run of vitest.
import { createRequire } from "node:module";

const { record, thrown } = createRequire(import.meta.url)("./record.cjs");

/** @type {(error: any) => object} */
function described(error) {
  const compared = error?.actual !== undefined && error.actual !== "undefined";
  const isCheck =
    (compared && error.expected !== undefined) ||
    /^(Snapshot .* mismatched|expected (number of|any number of) assertion|expect\()/.test(error?.message);
  const found = thrown(error, isCheck);
  // The message cuts short what a check received.
  if (compared && /…|to be instance of|to (throw|match object)|thrown error/.test(found.message)) {
    found.message += `\nReceived: ${error.actual}`;
  }
  return found;
}

/** @type {(task: any, file: string, names: string[]) => void} */
function walk(task, file, names) {
  const { state, errors = [], hooks = {}, retryCount } = task.result ?? {};
  const error = errors.length > 0 ? described(errors[0]) : undefined;
  const inHook = Object.values(hooks).some((hook) => hook === "run" || hook === "fail");
  const focused = /Unexpected \.only modifier/.test(error?.message);
  if (focused) record("only", file);
  if (task.tasks) {
    if (error && !focused) record(task.tasks.length > 0 || !task.filepath ? "hook" : "load", file, [], error);
    task.tasks.forEach((child) => walk(child, file, [...names, child.name]));
  } else if (focused) record("skip", file, names);
  else if (state === "fail") record(inHook ? "hook" : task.fails ? "unexpected" : "fail", file, names, error);
  else if (state === "pass" && !task.fails) record(retryCount > 0 ? "flaky" : "pass", file, names, error);
  else if (state === "run" || state === "queued") record("spoiled", file, [], { message: `${task.name} never ended` });
  else record("skip", file, names);
}

export default class {
  #ended = false;

  /**
   * Settings, not flags: vitest refuses a flag that the user's script already has.
   * @type {(vitest: any) => void}
   */
  onInit(vitest) {
    record("start");
    for (const { config } of [vitest, ...(vitest.projects ?? [])]) {
      config.bail = 0;
      config.allowOnly = false;
      config.snapshotOptions.updateSnapshot = "none";
    }
  }

  /**
   * Since vitest 3.
   * @type {(modules: any[], errors: any[], reason: string) => void}
   */
  onTestRunEnd(modules, errors, reason) {
    if (reason === "interrupted") record("spoiled", undefined, [], { message: "the run was interrupted" });
    this.onFinished(modules.map((module) => module.task), errors);
  }

  /** @type {(files?: any[], errors?: any[]) => void} */
  onFinished(files = [], errors = []) {
    if (this.#ended) return;
    this.#ended = true;
    for (const file of files) {
      walk(file, file.filepath, file.projectName ? [file.projectName] : []);
    }
    for (const error of errors) record("spoiled", error?.VITEST_TEST_PATH, [], thrown(error));
    record("end");
  }
}
