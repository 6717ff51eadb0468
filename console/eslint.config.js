import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import ts from "typescript-eslint";

export default ts.config(
  { ignores: ["dist", "test-results"] },
  js.configs.recommended,
  ts.configs.strict,
  {
    // Specs run in Node and hand functions to the browser, so the globals of both are fine there.
    files: ["e2e/**"],
    rules: { "no-undef": "off", "no-empty-pattern": "off" },
  },
  {
    files: ["src/**"],
    plugins: { "react-hooks": hooks },
    rules: {
      "react-hooks/rules-of-hooks": "error",
      "react-hooks/exhaustive-deps": "error",
      "no-restricted-syntax": [
        "error",
        { selector: "JSXAttribute[name.name='dangerouslySetInnerHTML']", message: "What people write stays text." },
      ],
    },
  },
);
