import process from "node:process";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

const pages = {
  base: "/console/",
  plugins: [react()],
  // The content policy allows no data: fonts.
  build: { assetsInlineLimit: 0 },
  server: { proxy: { "/v1": process.env.STEPWELL_URL ?? "http://127.0.0.1:8080" } },
  test: { include: ["src/**/*.test.ts"] },
};

/** One classic script with its styles inside, written beside the console's files. */
const widget = {
  publicDir: false,
  build: {
    emptyOutDir: false,
    lib: { entry: "src/widget/main.ts", formats: ["iife"], name: "StepwellWidget", fileName: () => "widget.js" },
  },
};

export default defineConfig(({ mode }) => (mode === "widget" ? widget : pages));
