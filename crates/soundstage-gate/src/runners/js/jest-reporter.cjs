// Records what happens to a run of jest outside its tests.
"use strict";
const { record, thrown } = require("./record.cjs");

module.exports = class {
  /** @returns {void} */
  onRunStart() {
    record("start");
  }

  /** @type {(contexts: unknown, run: any) => void} */
  onRunComplete(_contexts, run) {
    for (const { testFilePath, testExecError, failureMessage, snapshot, testResults } of run.testResults) {
      if (testExecError) {
        const error = thrown(testExecError);
        error.message ||= failureMessage ?? "";
        record(testResults.length > 0 ? "hook" : "load", testFilePath, [], error);
      }
      if (snapshot.added + snapshot.updated > 0) {
        record("spoiled", testFilePath, [], { message: "jest wrote snapshots instead of checking them; run it without -u" });
      }
    }
    if (run.testResults.length >= run.numTotalTestSuites && !run.wasInterrupted) record("end");
  }
};
