// Records a run of `node --test`. It is also loaded before each file, to see that file exit part-way.
"use strict";
const { resolve } = require("node:path");
const { fileURLToPath } = require("node:url");
const { record, thrown } = require("./record.cjs");

// The programs that a test starts inherit the mark, and may exit as they like.
if (process.env.NODE_TEST_CONTEXT && !process.env.SOUNDSTAGE_GATE_IN_FILE) {
  process.env.SOUNDSTAGE_GATE_IN_FILE = "1";
  const file = process.argv[1];
  process.on("exit", () => {
    const caller = /at process\.exit .*\n(.*)/.exec(new Error().stack)?.[1];
    if (caller && !caller.includes("node:internal/test_runner")) {
      record("spoiled", file, [], { message: `process.exit() ended the tests part-way, ${caller.trim()}` });
    }
  });
}

/** @type {Record<string, string>} */
const FAILURES = {
  testCodeFailure: "fail",
  uncaughtException: "fail",
  unhandledRejection: "fail",
  testTimeoutFailure: "timeout",
  hookFailed: "hook",
  cancelledByParent: "hook",
};

/** @type {(events: AsyncIterable<{type: string, data: any}>) => AsyncGenerator<string>} */
module.exports = async function* (events) {
  record("start");
  const stderr = new Map();
  /** The tests that have started and not ended, outermost first. */
  const open = [];
  for await (const { type, data } of events) {
    const file = data?.file && (data.file.startsWith("file:") ? fileURLToPath(data.file) : resolve(data.file));
    if (type === "test:stderr") stderr.set(file, `${stderr.get(file) ?? ""}${data.message.trimEnd()}\n`.slice(-20000));
    if (type === "test:start") open.splice(data.nesting, Infinity, { name: data.name });
    if (type !== "test:pass" && type !== "test:fail") continue;

    const above = open.slice(0, data.nesting);
    const names = [...above.map((test) => test.name), data.name];
    const { error, type: sort } = data.details;
    if (data.nesting === 0 && resolve(data.name) === file) {
      // The file stands in for tests that it lacks, or could not report.
      if (error) record("died", file, [], { message: stderr.get(file) ?? error.message });
    } else if (data.skip !== undefined || data.todo !== undefined) {
      if (sort !== "suite") record("skip", file, names);
    } else if (!error) {
      if (sort !== "suite") record("pass", file, names);
    } else {
      const inherited = error.failureType === "subtestsFailed" && open[data.nesting]?.failure;
      const failure = inherited || [FAILURES[error.failureType] ?? "unexpected", thrown(error.cause ?? error)];
      for (const test of above) test.failure ??= failure;
      if (sort !== "suite") record(failure[0], file, names, failure[1]);
      else if (!inherited) record(failure[0] === "fail" ? "load" : "hook", file, [], failure[1]);
    }
  }
  record("end");
};
