import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "target", "bindgen"] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ["lib/*.ts"],
    extends: typescript.configs.recommendedTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
  },
);
