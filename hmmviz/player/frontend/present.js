/** Presenting: in full screen, or over the whole window where full screen is barred or absent. */
class Stage {
  constructor(screen, changed) {
    Object.assign(this, { screen, changed });
    screen.addEventListener("fullscreenchange", () => this.show(document.fullscreenElement === screen));
  }

  get presenting() {
    return this.screen.classList.contains("hv-presenting");
  }

  async toggle() {
    const { screen } = this;
    if (document.fullscreenElement === screen) return document.exitFullscreen();
    if (this.presenting) {
      screen.removeAttribute("popover");
      return this.show(false);
    }
    try {
      await screen.requestFullscreen();
    } catch {
      // Only a popover rises out of Jupyter's panels, which confine even a fixed element.
      screen.setAttribute("popover", "manual");
      screen.showPopover?.();
      this.show(true);
    }
  }

  show(presenting) {
    this.screen.classList.toggle("hv-presenting", presenting);
    this.changed();
  }
}
