import { builtinModules } from "node:module";
import path from "node:path";
import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import tseslint from "typescript-eslint";

/** A room may import only from itself and from the rows above it. */
const ROOMS = [
  ["core/base"],
  ["core/records"],
  ["core/effects"],
  ["core/facts"],
  ["core/traces"],
  ["core/redaction"],
  ["core/policy"],
  ["core/skills", "core/central"],
  ["core/replay"],
  ["core/changes"],
  ["core/evidence"],
  ["core/incidents", "core/rollout"],
  ["core/drafting"],
  ["core/gate", "core/suggestions"],
  ["core/audit", "core/status", "core/requests"],
  ["core/compliance"],
  ["agents"],
  ["report"],
  ["disk"],
  ["git"],
  ["github"],
  ["machine"],
  ["trials"],
  ["flows/snapshots", "flows/hook"],
  ["flows/enforcement", "flows/projects", "flows/replay", "flows/setup", "flows/skills"],
  ["flows/doctor", "flows/evidence", "flows/suggestions"],
  ["flows/history"],
  ["flows/gate", "flows/audit", "flows/status", "flows/compliance"],
  ["flows/proposals"],
  ["flows/monitor", "flows/requests"],
  ["hook", "server", "library"],
  ["cli"],
];

function roomOf(file) {
  const inApp = path.relative(path.join(import.meta.dirname, "app"), file).replaceAll(path.sep, "/");
  const name = ROOMS.flat().find((room) => inApp.startsWith(`${room}/`));
  return name && { name, row: ROOMS.findIndex((row) => row.includes(name)) };
}

const roomOrder = {
  meta: {
    messages: {
      order: "{{from}} may not import {{to}}: a room imports only the rooms above it.",
      homeless: "This file is in no room. Move it, or give its folder a row in ROOMS.",
    },
  },
  create(context) {
    const from = roomOf(context.filename);
    if (!from) return { Program: (node) => context.report({ node, messageId: "homeless" }) };
    const check = ({ source }) => {
      if (typeof source?.value !== "string" || !source.value.startsWith(".")) return;
      const to = roomOf(path.resolve(path.dirname(context.filename), source.value));
      if (to && to.name !== from.name && to.row >= from.row) {
        context.report({ node: source, messageId: "order", data: { from: from.name, to: to.name } });
      }
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};

const KEY_IN_TEXT = /^\.next\b|^(central|try|skills|policies)\/|\s(central|try|skills|policies)\/$/;
/** In a regex, a folder that follows a slash belongs to a path and not to a key. */
const KEY_IN_REGEX = /\\\.next\b|(?<!\\\/)\b(central|try|skills|policies)\)?\\\//;

const controlKeys = {
  meta: { messages: { byHand: "Build and read a control's key with core/records/control-key.ts." } },
  create(context) {
    const check = (node, pattern, text) => {
      if (pattern.test(text)) context.report({ node, messageId: "byHand" });
    };
    return {
      "Literal[regex]": (node) => check(node, KEY_IN_REGEX, node.regex.pattern),
      "Literal[value=type(string)]": (node) => check(node, KEY_IN_TEXT, node.value),
      TemplateElement: (node) => check(node, KEY_IN_TEXT, node.value.raw),
    };
  },
};

const PURE_BUILTINS = ["buffer", "crypto", "path", "path/posix", "util"];
const impure = builtinModules.filter((name) => !PURE_BUILTINS.includes(name));
const message = "This room is pure: take I/O, time and randomness as arguments.";

export default defineConfig(
  { ignores: ["dist/", ".cache/", "coverage/", "test/**/fixtures/"] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      "no-nested-ternary": "error",
      "@typescript-eslint/no-unused-vars": ["error", { argsIgnorePattern: "^_", ignoreRestSiblings: true }],
    },
  },
  { files: ["**/*.cjs"], rules: { "@typescript-eslint/no-require-imports": "off" } },
  {
    files: ["app/**/*.ts", "actions/**/*.ts", ".ci/**/*.ts"],
    extends: [tseslint.configs.recommendedTypeCheckedOnly],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
    },
  },
  {
    files: ["app/**/*.ts"],
    plugins: { rooms: { rules: { order: roomOrder, "control-keys": controlKeys } } },
    rules: { "rooms/order": "error", "rooms/control-keys": "error" },
  },
  { files: ["app/core/records/control-key.ts"], rules: { "rooms/control-keys": "off" } },
  {
    files: ["app/core/**/*.ts", "app/agents/**/*.ts", "app/report/**/*.ts"],
    rules: {
      "no-restricted-imports": [
        "error",
        {
          paths: impure.flatMap((name) => [name, `node:${name}`]).map((name) => ({ name, message })),
          patterns: [
            { group: ["probot", "fastify", "@octokit/*", "@actions/*", "bullmq", "ioredis"], message },
          ],
        },
      ],
      "no-restricted-globals": [
        "error",
        ...["process", "fetch", "console", "setTimeout", "performance"].map((name) => ({ name, message })),
      ],
      "no-restricted-properties": [
        "error",
        { object: "Date", property: "now", message },
        { object: "Math", property: "random", message },
      ],
      "no-restricted-syntax": [
        "error",
        { selector: "NewExpression[callee.name='Date'][arguments.length=0]", message },
        { selector: ":function[async=true]", message: "This room is synchronous." },
      ],
    },
  },
);
