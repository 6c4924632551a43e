/** The texts that cells and menus have written, because a browser's own undo forgets what a script replaces. */
class Rewrites {
  texts = [];
  at = -1;

  /** With `amends`, it takes the place of the last rewrite, as each keystroke in one cell does. */
  record(before, after, amends) {
    this.texts.length = this.at + (amends ? 0 : 1);
    for (const text of [before, after]) if (text !== this.texts.at(-1)) this.texts.push(text);
    this.at = this.texts.length - 1;
  }

  /** The text that a key for undo or redo leads to. Undefined where the key is the browser's to handle. */
  follow(event, text) {
    if (!(event.ctrlKey || event.metaKey) || event.altKey || text !== this.texts[this.at]) return undefined;
    const to = this.at + { z: event.shiftKey ? 1 : -1, y: 1 }[event.key.toLowerCase()];
    return to in this.texts ? this.texts[(this.at = to)] : undefined;
  }
}
