import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

const NO_MARKUP = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
  property,
  message: "Build elements with `h`, so that text stays text.",
}));

export default typescript.config(
  { ignores: ["dist", "generated", "engine"] },
  js.configs.recommended,
  // Tests also hold functions that run in the page.
  { files: ["**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ["src/**/*.ts"],
    extends: typescript.configs.recommendedTypeChecked,
    languageOptions: { parserOptions: { projectService: true } },
    rules: { "no-restricted-properties": ["error", ...NO_MARKUP] },
  },
);
