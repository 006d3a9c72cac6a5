// @ts-check
/**
 * Puts a chatbot's frame where its script tag stands, or behind a button in a corner.
 * It is a constant because a function declaration would leave its block and become the site's global.
 * @param {{name: string, colour: string, ink: string, placement: "inline" | "bottom_right" | "bottom_left"}} bot
 */
// biome-ignore lint/correctness/noUnusedVariables: the server appends the call, with the chatbot's settings.
const embed = (bot) => {
  const script = /** @type {HTMLScriptElement} */ (document.currentScript);
  const address = script.src.replace(
    /\/embed\.js.*/,
    `?site=${encodeURIComponent(location.origin + location.pathname)}`,
  );
  const frame = Object.assign(document.createElement("iframe"), { title: bot.name });
  /** @param {() => void} add */
  const withBody = (add) => (document.body ? add() : addEventListener("DOMContentLoaded", add));
  if (bot.placement === "inline") {
    frame.style.cssText =
      "display:block;box-sizing:border-box;width:100%;height:560px;border:1px solid #8884;border-radius:14px";
    frame.src = address;
    withBody(() =>
      document.body.contains(script) ? script.after(frame) : document.body.append(frame),
    );
    return;
  }
  const corner = `position:fixed;z-index:2147483000;${bot.placement.slice(7)}:20px;border:0;box-shadow:0 8px 32px #0004;`;
  frame.style.cssText = `${corner}bottom:88px;width:min(390px,100vw - 40px);height:min(620px,100dvh - 108px);border-radius:14px`;
  const button = Object.assign(document.createElement("button"), {
    type: "button",
    ariaLabel: bot.name,
  });
  button.style.cssText = `${corner}bottom:20px;width:56px;height:56px;padding:15px;border-radius:50%;cursor:pointer;background:${bot.colour}`;
  const enter = () => {
    frame.focus();
    frame.contentWindow?.postMessage("hopwire:focus", "*");
  };
  /** @param {boolean} open */
  const show = (open) => {
    if (open && !frame.src) frame.src = address;
    frame.style.display = open ? "block" : "none";
    if (open) enter();
    button.ariaExpanded = String(open);
    const path = open ? "M6 6l12 12M18 6L6 18" : "M4 5h16v11H10l-4 4v-4H4z";
    button.innerHTML = `<svg viewBox="0 0 24 24" fill="none" stroke="${bot.ink}" stroke-width="2" stroke-linejoin="round"><path d="${path}"/></svg>`;
  };
  button.onclick = () => show(button.ariaExpanded === "false");
  addEventListener("message", ({ source, data }) => {
    if (source !== frame.contentWindow) return;
    // Unless the visitor has gone on to something else while it loaded.
    if (data === "hopwire:ready" && document.activeElement === frame) enter();
    if (data !== "hopwire:close") return;
    show(false);
    button.focus();
  });
  show(false);
  withBody(() => document.body.append(frame, button));
};
