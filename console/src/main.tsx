import "@fontsource-variable/inter/wght.css";
import "./styles/tokens.css";
import "./styles/base.css";
import { QueryClientProvider } from "@tanstack/react-query";
import { createRoot } from "react-dom/client";
import { Router } from "wouter";
import { queries } from "./api/client";
import { App } from "./shell/App";
import { Toasts } from "./ui";

const root = document.getElementById("root");
if (root) {
  createRoot(root).render(
    <QueryClientProvider client={queries}>
      <Router base="/console">
        <App />
      </Router>
      <Toasts />
    </QueryClientProvider>,
  );
}
