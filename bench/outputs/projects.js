// Projects whose real tools print long output, with failures near the start, in the middle and near the end.
// `expect` is what a model must still see: each failure with its location, and the summary.

const TESTS = 2400;
const FAILING = [7, 1200, 2391];
const WORDS = [
  "parse",
  "error_path",
  "render",
  "retries_on_failure",
  "merge",
  "timeout",
  "sort",
  "exception_is_caught",
];
const NOUNS = ["header", "user", "empty_list", "config", "unicode", "cache", "row"];

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
const nameOf = (index) => `${String(index).padStart(4, "0")}_${WORDS[index % 8]}_${NOUNS[index % 7]}`;
const wanted = (index) => (FAILING.includes(index) ? index + 1 : index);
/** One test a line after a header of one line, so that test `index` stands on line `index + 2`. */
const suite = (header, test, footer = "") => `${header}\n${times(TESTS, test).join("\n")}\n${footer}`;
const located = (place) => FAILING.flatMap((index) => [nameOf(index), place(index + 2)]);

const jsSuite = (header) =>
  suite(
    header,
    (i) =>
      `test("${nameOf(i).replace(/_/g, FAILING.includes(i) ? "_" : " ")}", () => assert.equal(${i}, ${wanted(i)}));`,
  );
const nodeTests = { "a.test.mjs": jsSuite('import test from "node:test"; import assert from "node:assert";') };

const UNITS = 240;
const BROKEN = [3, 120, 236];
const unit = (index) => `unit${String(index).padStart(3, "0")}`;

export const PROJECTS = {
  pytest: {
    needs: "pytest --version",
    files: { "test_a.py": suite("import os", (i) => `def test_${nameOf(i)}(): assert ${i} == ${wanted(i)}`) },
    command: "pytest -v --color=yes",
    expect: [...located((line) => `test_a.py:${line}`), "3 failed, 2397 passed"],
  },
  unittest: {
    needs: "python3 --version",
    files: {
      "test_a.py": suite("import unittest\nclass Cases(unittest.TestCase):", (i) =>
        `    def test_${nameOf(i)}(self): self.assertEqual(${i}, ${wanted(i)})`),
    },
    command: "python3 -m unittest -v",
    expect: [...located((line) => `test_a.py", line ${line + 1}`), "Ran 2400 tests", "FAILED (failures=3)"],
  },
  "go test": {
    needs: "go version",
    files: {
      "go.mod": "module example\n",
      "a_test.go": suite('package a; import "testing"', (i) =>
        `func Test_${nameOf(i)}(t *testing.T) { if n := ${i}; n != ${wanted(i)} { t.Errorf("got %d", n) } }`),
    },
    command: "go test -v -vet=off ./...",
    expect: [...located((line) => `a_test.go:${line}`), "FAIL\texample"],
  },
  "cargo test": {
    needs: "cargo --version",
    files: {
      "Cargo.toml": '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": suite("#![cfg(test)]", (i) => `#[test] fn t${nameOf(i)}() { assert_eq!(${i}, ${wanted(i)}); }`),
    },
    command: "cargo test --offline --color always",
    expect: [...located((line) => `src/lib.rs:${line}`), "2397 passed; 3 failed"],
  },
  "node --test, TAP": {
    needs: "node --version",
    files: nodeTests,
    command: "node --test --test-reporter=tap",
    expect: [...located((line) => `a.test.mjs:${line}`), "# pass 2397", "# fail 3"],
  },
  "node --test": {
    needs: "node --version",
    files: nodeTests,
    command: "FORCE_COLOR=1 node --test --test-reporter=spec",
    expect: [...located((line) => `a.test.mjs:${line}`), "pass 2397", "fail 3"],
  },
  vitest: {
    needs: "vitest --version",
    files: { "a.test.mjs": jsSuite("") },
    command: "vitest run --globals --reporter=verbose --color",
    expect: [...located((line) => `a.test.mjs:${line}`), "3 failed | 2397 passed"],
  },
  "make and gcc": {
    needs: "make --version && gcc --version",
    files: {
      Makefile: `CFLAGS = -Wall -Wextra -Werror=implicit-function-declaration\nall: ${times(UNITS, (i) => `${unit(i)}.o`).join(" ")}\n`,
      ...Object.fromEntries(
        times(UNITS, (i) => [
          `${unit(i)}.c`,
          `int f${i}(int unused) {\n  int spare;\n  return ${BROKEN.includes(i) ? `missing${i}` : i};\n}\n`,
        ]),
      ),
    },
    command: "make -k",
    expect: [...BROKEN.map((i) => `${unit(i)}.c:3:10: error`), "not remade because of errors"],
  },
  javac: {
    needs: "javac -version",
    files: Object.fromEntries(
      times(UNITS, (i) => [
        `${unit(i)}.java`,
        `class ${unit(i)} {\n  java.util.List raw;\n  int n = ${BROKEN.includes(i) ? `missing${i}` : i};\n}\n`,
      ]),
    ),
    command: "javac -verbose -Xlint:all -Xmaxwarns 1000 *.java",
    expect: [...BROKEN.map((i) => `${unit(i)}.java:3: error`), "3 errors"],
  },
  "npm install": {
    needs: "npm --version",
    files: {
      "package.json": JSON.stringify({
        dependencies: Object.fromEntries(times(UNITS, (i) => [unit(i), `file:packages/${unit(i)}`])),
      }),
      ...Object.fromEntries(
        times(UNITS, (i) => [
          `packages/${unit(i)}/package.json`,
          JSON.stringify({ name: unit(i), version: "1.0.0", scripts: i === 120 ? { install: "node setup.js" } : {} }),
        ]),
      ),
      "packages/unit120/setup.js": '\nrequire("./binding.node");\n',
    },
    command: "npm install --offline --install-links --no-audit --cache .cache --loglevel silly",
    expect: ["Cannot find module './binding.node'", "unit120/setup.js:2", "npm error code 1"],
  },
  "pip install": {
    needs: "python3 -m pip --version && python3 -c 'import setuptools, wheel' && gcc --version",
    files: {
      "setup.py":
        'from setuptools import Extension, setup\nsetup(name="a", packages=["a"], ext_modules=[Extension("fast", ["fast.c"])])\n',
      "fast.c": "int f(void) {\n  return missing;\n}\n",
      ...Object.fromEntries(times(1200, (i) => [`a/m${nameOf(i)}.py`, ""])),
    },
    command: "python3 -m pip install -v --no-index --no-build-isolation --target out .",
    expect: ["fast.c:2:10: error", "Failed building wheel for a"],
  },
};
