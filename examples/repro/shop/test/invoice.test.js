const assert = require("node:assert");
const test = require("node:test");
const { total } = require("../src/invoice");

test("adds up the prices", () => {
  assert.strictEqual(total("Pen;2.50\nInk;4.00\n"), 6.5);
});
