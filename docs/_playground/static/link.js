// Links are a stored format, which docs/playground.md defines.

const LONGEST_FRAGMENT = 100_000;
const LINK_LIMIT = `A link holds up to ${LONGEST_FRAGMENT.toLocaleString("en")} characters`;

/** Undefined for a text that is too long. Brackets and quotes are encoded too, or Markdown would cut the link. */
function fragmentFor(text) {
  const escape = (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`;
  const fragment = `call=${encodeURIComponent(text.toWellFormed()).replace(/[!'()*]/g, escape)}`;
  return fragment.length > LONGEST_FRAGMENT ? undefined : `#${fragment}`;
}

/** {text, damage}, or undefined for a fragment that holds no call. */
function readFragment(hash) {
  const field = hash.slice(1).split("&").find((field) => field.startsWith("call="));
  if (field === undefined) return undefined;
  if (hash.length - 1 > LONGEST_FRAGMENT) return { text: "", damage: `${LINK_LIMIT}, and this one has more.` };
  try {
    return { text: decodeURIComponent(field.slice("call=".length)) };
  } catch {
    return {
      text: new URLSearchParams(field.replaceAll("+", "%2B")).get("call"),
      damage: "The link has a broken % escape, and may have been cut short. This is what could be read.",
    };
  }
}
