const SLOW_MS = 1000;
const RUNAWAY_MS = 10_000;

/**
 * The worker, which answers one request at a time. `report(state, detail)` hears "loading" with the share
 * done, "ready", "slow", and "failed" with the cause.
 */
class Engine {
  constructor(manifest, base, report) {
    Object.assign(this, { manifest, base, report });
    this.start();
  }

  start() {
    this.isReady = false;
    this.report("loading", 0);
    this.worker = new Worker(new URL(this.manifest.worker, this.base), { type: "module" });
    this.worker.onmessage = ({ data }) => this.hear(data);
    this.worker.onerror = (event) => this.hear({ failed: event.message ?? "worker.js did not load" });
    this.worker.postMessage(this.manifest);
  }

  hear({ loaded, ready, failed, reply, fault, isFatal }) {
    if (loaded) {
      if (!this.isReady) this.report("loading", loaded / this.manifest.bytes);
    } else if (ready) {
      this.isReady = true;
      this.report("ready");
    } else if (failed) {
      this.end();
      this.report("failed", failed);
    } else if (reply) {
      this.settle(JSON.parse(reply));
    } else {
      const cause = `scatter_ref failed on this call (${fault}). Please report it with this page's link.`;
      isFatal ? this.stop(cause) : this.settle({ error: { cause } });
    }
  }

  ask(request) {
    return new Promise((resolve) => {
      const timers = [
        setTimeout(() => this.report("slow"), SLOW_MS),
        setTimeout(() => this.stop(`The call was stopped after ${RUNAWAY_MS / 1000} seconds.`), RUNAWAY_MS),
      ];
      this.settle = (reply) => {
        timers.forEach(clearTimeout);
        this.settle = undefined;
        resolve(reply);
      };
      this.worker.postMessage(JSON.stringify(request));
    });
  }

  /** Interrupting Python takes HTTP headers that a static host cannot send, so the worker is replaced. */
  stop(cause) {
    this.end();
    this.settle?.({ error: { cause } });
    this.start();
  }

  end() {
    this.isReady = false;
    this.worker.onmessage = this.worker.onerror = null;
    this.worker.terminate();
  }
}
