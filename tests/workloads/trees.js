// Keeps node busy in compiled JavaScript, its runtime and its garbage collector, for tools/bench.
// Usage: trees.js ROUNDS
const fs = require("fs");
const util = require("util");
const zlib = require("zlib");

function grow(depth, seed) {
  const children = depth ? [1, 2, 3].map((i) => grow(depth - 1, seed * 3 + i)) : [];
  return { name: `node-${seed.toString(36)}`, weight: Math.sqrt(seed), children };
}

function names(tree) {
  return [tree.name.replace(/-(\w)/, (_, c) => c.toUpperCase()), ...tree.children.flatMap(names)];
}

for (let round = 0; round < Number(process.argv[2]); round++) {
  // Through a file, so that some samples are in the kernel.
  fs.writeFileSync("trees.gz", zlib.gzipSync(JSON.stringify(grow(6, round))));
  const tree = JSON.parse(zlib.gunzipSync(fs.readFileSync("trees.gz")));
  names(tree).sort();
  util.inspect(tree, { depth: 8 });
}
