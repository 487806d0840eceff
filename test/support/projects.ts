/** A project whose test fails until `a - b` becomes `a + b`. */
export const BROKEN_PROJECT = {
  "sum.js": "exports.sum = (a, b) => a - b;\n",
  "sum.test.js": 'require("node:assert").equal(require("./sum.js").sum(2, 3), 5);\nconsole.log("sums pass");\n',
};
