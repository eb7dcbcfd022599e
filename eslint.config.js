import js from "@eslint/js";
import { defineConfig } from "eslint/config";
import globals from "globals";
import typescript from "typescript-eslint";

const SOURCE =
  "{dates,messages,storage,rdf,engine,filters,adapters,search,cluster,authoring,services,app,console}/**/*.{ts,tsx}";

export default defineConfig(
  { ignores: ["dist", "bench/.peers"] },
  js.configs.recommended,
  typescript.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: {
      eqeqeq: "error",
      // A scraper has to name the control characters and noncharacters that it meets.
      "no-control-regex": "off",
    },
  },
  {
    files: [SOURCE],
    extends: [typescript.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      "@typescript-eslint/no-deprecated": "error",
      "@typescript-eslint/no-unnecessary-type-parameters": "error",
      "@typescript-eslint/no-non-null-assertion": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "ImportDeclaration[source.value='zod'] > ImportSpecifier[imported.name='z']",
          message: 'Write import * as z from "zod", or the build keeps all of zod and every command starts later.',
        },
      ],
    },
  },
);
