// A `details` element that serves as a menu.

export function closesItself(menu: HTMLDetailsElement): void {
  const summary = menu.querySelector("summary");
  const close = (): void => {
    if (menu.contains(document.activeElement)) summary?.focus();
    menu.open = false;
  };
  // On the way down, so that a dialog which the choice opens gives the focus back to the menu.
  addEventListener("click", ({ target }) => summary?.contains(target as Node) || close(), true);
  menu.addEventListener("keydown", ({ key }) => key === "Escape" && close());
}
