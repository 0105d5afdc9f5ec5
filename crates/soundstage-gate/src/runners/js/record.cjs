// Writes the records that records.rs reads, beside this file.
"use strict";
const { appendFileSync } = require("node:fs");
const { join } = require("node:path");

/** @typedef {{name?: string, code?: string, message?: string, stack?: string}} Thrown */

/** @type {(value: unknown) => string} */
const text = (value) => (typeof value === "string" ? Buffer.from(value).toString() : "");

/**
 * @param {any} error Whatever was thrown.
 * @param {boolean} [isCheck] Whether the runner's own `expect` threw it.
 * @returns {Thrown}
 */
exports.thrown = (error, isCheck) => {
  if (error === null || typeof error !== "object") return { message: text(String(error)) };
  // A check that caught an error may not quote it in full.
  const caught = text(error.actual?.stack);
  return {
    name: isCheck ? "AssertionError" : text(error.name),
    code: text(error.code),
    message: text(error.message) + (caught && `\n${caught}`),
    stack: text(error.stack),
  };
};

/**
 * Writes at once, so that nothing is lost if the process exits.
 * @type {(what: string, file?: string, names?: string[], error?: Thrown) => void}
 */
exports.record = (what, file, names, error) => {
  const line = JSON.stringify({ what, file, names: names?.map((name) => text(String(name))), error });
  appendFileSync(join(__dirname, "records.jsonl"), `${line}\n`);
};
