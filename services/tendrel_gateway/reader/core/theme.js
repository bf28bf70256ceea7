/** Light or dark: the system's choice, until the reader makes their own. */

const CHOICE = "tendrel-theme";
const system = matchMedia("(prefers-color-scheme: dark)");

const systemTheme = () => (system.matches ? "dark" : "light");
const theme = () => localStorage.getItem(CHOICE) ?? systemTheme();
const opposite = () => (theme() === "dark" ? "light" : "dark");

export function offerThemes(control) {
  const apply = () => {
    document.documentElement.style.colorScheme = theme();
    control.textContent = theme() === "dark" ? "Light" : "Dark";
    dispatchEvent(new Event("themechange"));
  };
  control.onclick = () => {
    if (opposite() === systemTheme()) localStorage.removeItem(CHOICE);
    else localStorage.setItem(CHOICE, opposite());
    apply();
  };
  system.onchange = apply;
  apply();
}
