import { recall, remember } from "./storage.js";

// bindTheme follows the system's theme until the button chooses the other one.
export function bindTheme(button) {
  const system = matchMedia("(prefers-color-scheme: dark)");
  let chosen = recall("localStorage", "dark");
  const dark = () => chosen ?? system.matches;
  const show = () => {
    document.documentElement.dataset.theme = dark() ? "dark" : "light";
    button.ariaPressed = dark();
  };
  button.addEventListener("click", () => {
    chosen = dark() === system.matches ? !dark() : null;
    remember("localStorage", "dark", chosen);
    show();
  });
  system.addEventListener("change", show);
  show();
}
