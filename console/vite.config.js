import process from "node:process";
import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  base: "/console/",
  plugins: [react()],
  // The content policy allows no data: fonts.
  build: { assetsInlineLimit: 0 },
  server: { proxy: { "/v1": process.env.STEPWELL_URL ?? "http://127.0.0.1:8080" } },
  test: { include: ["src/**/*.test.ts"] },
});
