/**
 * How far a figure's writes have got, and in which order. Every value and equation is looked up in the
 * scripts that scatter_ref/draw/script.py computed, one for each panel.
 */
class Playback {
  constructor(scripts) {
    this.scripts = scripts.map((script) => ({ cells: {}, writes: {}, orders: [], ...script }));
    this.orderNames = [...new Set(this.scripts.flatMap(({ orders }) => orders.map(({ name }) => name)))];
    this.orderName = this.orderNames[0];
    /** The number of writes made, or null for the finished call. */
    this.done = null;
  }

  get isStepping() {
    return this.done !== null;
  }

  get isReordered() {
    return this.orderName !== this.orderNames[0];
  }

  get length() {
    return Math.max(0, ...this.scripts.map((_, panel) => this.order(panel)?.steps.length ?? 0));
  }

  /** Undefined for a panel that has no such order, which then stays as it was drawn. */
  order(panel) {
    return this.scripts[panel]?.orders.find(({ name }) => name === this.orderName);
  }

  stepsMade(panel) {
    return this.order(panel)?.steps.slice(0, this.done ?? undefined) ?? [];
  }

  currentStep(panel) {
    return this.isStepping ? this.order(panel)?.steps[this.done - 1] : undefined;
  }

  forward() {
    this.done = !this.isStepping ? 0 : this.done < this.length ? this.done + 1 : null;
  }

  back() {
    this.done = this.isStepping ? Math.max(this.done - 1, 0) : this.length;
  }

  hasMoved(panel) {
    return (this.isStepping || this.isReordered) && this.order(panel) !== undefined;
  }

  /** {cell: [value, letter]} for the cells that may differ from the drawing. */
  cells(panel) {
    if (!this.hasMoved(panel)) return {};
    return Object.assign({}, this.scripts[panel].start, ...this.stepsMade(panel).map(({ cells }) => cells));
  }

  /** The cells that this order leaves with another equation than index order does. */
  changedCells(panel) {
    const cells = this.order(panel)?.cells ?? {};
    return Object.keys(cells).filter((cell) => cells[cell] !== this.scripts[panel].orders[0].cells[cell]);
  }

  isGather(panel) {
    return this.scripts[panel].table.head.includes("source");
  }

  aboutCell(panel, cell) {
    const script = this.scripts[panel];
    if (!this.hasMoved(panel) || !(cell in script.start)) return script.cells[cell];
    if (!this.isStepping) return this.order(panel).cells[cell];
    return this.stepsMade(panel).findLast(({ cells }) => cell in cells)?.equation ?? "not written yet";
  }

  aboutWrite(panel, write) {
    // A write's sentence says whether it is overwritten, which holds only for index order.
    const step = this.isReordered && this.order(panel)?.steps.find((step) => step.write === write);
    return step ? `${step.letter}: ${step.equation}` : this.scripts[panel].writes[write];
  }

  /** Lines that say what has just happened. */
  commentary() {
    const lines = this.scripts.flatMap((_, panel) => {
      if (!this.hasMoved(panel)) return [];
      const step = this.currentStep(panel);
      if (step) return [`${step.letter}: ${step.equation}`];
      if (this.isStepping) return this.done ? [] : ["before the first write"];
      const { steps, cells } = this.order(panel);
      const changed = this.changedCells(panel).map((cell) => cells[cell]);
      const outcome = changed.length ? changed.join("; ") : "the same winners as in index order";
      return [`${steps.map(({ letter }) => letter).join(" ")} gives ${outcome}`];
    });
    return [...new Set(lines)];
  }
}
