const KEY = "stepwell-theme";
const page = document.documentElement;

page.dataset.theme = localStorage.getItem(KEY) ?? "system";

export function switchTheme() {
  const bySystem = page.dataset.theme === "system" && matchMedia("(prefers-color-scheme: dark)").matches;
  page.dataset.theme = bySystem || page.dataset.theme === "dark" ? "light" : "dark";
  localStorage.setItem(KEY, page.dataset.theme);
}
