// Making elements. Children that are strings become text, never markup.
function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

// One that is off keeps the focus, which a disabled button would drop.
function button(text, act, properties = {}) {
  const onclick = () => made.ariaDisabled !== "true" && act(made);
  const made = element("button", { type: "button", onclick, ...properties }, text);
  return made;
}

const small = (text) => text && element("small", {}, text);
const commas = new Intl.NumberFormat("en").format;
const counted = (count, noun = "protein") => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;
const percent = (share) => `${Math.round(100 * share)}%`;
const several = (names) => names.replaceAll(";", ", ");

// Say something in `place`, and bring it on screen if it is an error.
function say(place, message) {
  const failed = message instanceof Error;
  const line = element(
    "p",
    { className: failed ? "error" : "hint", role: failed ? "alert" : null },
    message?.message ?? message,
  );
  place.replaceChildren(...(message ? [line] : []));
  if (failed) line.scrollIntoView({ block: "nearest" });
}
