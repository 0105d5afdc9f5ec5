// Adds up an invoice, which has a line `item;price` for each item.
exports.total = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => parseFloat(line.split(";")[1]))
    .reduce((sum, price) => sum + price, 0);
