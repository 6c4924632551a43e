// Browsers stop a page that changes its address about a hundred times in ten seconds.
const BURST = { writes: 40, ms: 10_000, pauseMs: 400 };

/** Keeps the address and the entry in the history equal to `state()`, which is {text, view, call, to}. */
class Address {
  constructor(state, firstText) {
    Object.assign(this, { state, firstText, times: [] });
  }

  get link() {
    return new URL(fragmentFor(this.state()) ?? "", location.href).href;
  }

  /** The state that the address holds, if any. One too long for a link is in the history. */
  read() {
    this.cancel();
    return readFragment(location.hash) ?? history.state;
  }

  /** At once, or in a long burst of typing at its next pause. */
  update() {
    this.cancel();
    this.times = this.times.filter((time) => performance.now() - time < BURST.ms);
    if (this.times.length < BURST.writes) this.write();
    else this.timer = setTimeout(() => this.write(), BURST.pauseMs);
  }

  /** Write what is waiting, before the reader leaves. */
  flush() {
    if (this.timer) this.write();
  }

  cancel() {
    this.timer = clearTimeout(this.timer);
  }

  write() {
    this.cancel();
    this.times.push(performance.now());
    // An untouched page keeps its plain address, or that of a heading.
    const isUntouched = fragmentFor(this.state()) === fragmentFor({ text: this.firstText });
    history.replaceState(this.state(), "", isUntouched && !readFragment(location.hash) ? location.href : this.link);
  }
}
