// The swim lanes. Drawing costs a search for each pixel in sight, however many spans there are.

const COLOURS = {
  s: "#7b8496", v: "#1f9d6b", m: "#e0662b", mte1: "#8e5bd0", mte2: "#2b74d9", mte3: "#17a2b8", fix: "#c9a000",
};
const STALL_COLOUR = "#f6d5d2";
const DIMMED_COLOUR = "#e6e8ec";
const GUTTER = 110, RULER = 20, ROW = 16, MAX_ARROWS = 400;

class SwimLanes {
  constructor(canvas, scroller, extent, { onHover, onPick }) {
    Object.assign(this, { canvas, scroller, from: 0, to: Math.max(report.cycles, 1) });
    this.wanted = null;
    this.rows = [];
    const blocks = new Map();
    for (const block of data.blocks) (blocks.get(block[0]) ?? blocks.set(block[0], []).get(block[0])).push(block);
    lanes.forEach((lane, i) => {
      if (lane.core !== lanes[i - 1]?.core) this.rows.push({ core: lane.core, blocks: blocks.get(lane.core) ?? [] });
      lane.row = this.rows.push({ lane }) - 1;
    });
    const height = RULER + this.rows.length * ROW;
    this.height = Math.min(height, 320);
    canvas.style.height = `${this.height}px`;
    extent.style.height = `${height - this.height}px`;
    this.listen(onHover, onPick);
  }

  listen(onHover, onPick) {
    const { canvas } = this;
    let grip = null;
    this.scroller.addEventListener("scroll", () => this.draw());
    window.addEventListener("resize", () => this.draw());
    canvas.addEventListener("wheel", (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(event.deltaY / 300), this.cycleAt(event.offsetX));
    }, { passive: false });
    canvas.addEventListener("pointerdown", (event) => {
      grip = { x: event.clientX, from: this.from };
      this.dragged = false;
    });
    window.addEventListener("pointerup", () => { grip = null; });
    canvas.addEventListener("pointermove", (event) => {
      if (!grip) return onHover(this.spanAt(event.offsetX, event.offsetY));
      this.dragged ||= Math.abs(event.clientX - grip.x) > 3;
      this.show(grip.from - (event.clientX - grip.x) / this.scale, this.to - this.from);
    });
    canvas.addEventListener("click", (event) => {
      if (!this.dragged) onPick(this.spanAt(event.offsetX, event.offsetY));
    });
    canvas.addEventListener("keydown", (event) => {
      const width = this.to - this.from;
      const pan = { a: -1, d: 1, ArrowLeft: -1, ArrowRight: 1 }[event.key];
      const factor = { w: 0.5, s: 2 }[event.key];
      if (pan) this.show(this.from + pan * width / 5, width);
      if (factor) this.zoom(factor);
    });
  }

  get scale() { return (this.canvas.clientWidth - GUTTER) / (this.to - this.from); }
  cycleAt(x) { return this.from + (x - GUTTER) / this.scale; }
  xOf(cycle) { return Math.min(Math.max(GUTTER + (cycle - this.from) * this.scale, -1e5), 1e5); }
  yOf(row) { return RULER + row * ROW - this.scroller.scrollTop; }

  spanAt(x, y) {
    const lane = this.rows[Math.floor((y - this.yOf(0)) / ROW)]?.lane;
    if (!lane || x < GUTTER || y < RULER) return null;
    const span = firstAbove(lane.end, this.cycleAt(x));
    return span < lane.count && lane.begin[span] <= this.cycleAt(x + 1) ? { lane, span } : null;
  }

  show(from, width) {
    const whole = Math.max(report.cycles, 1);
    width = Math.min(Math.max(width, 20), whole);
    this.from = Math.min(Math.max(from, 0), whole - width);
    this.to = this.from + width;
    this.draw();
  }

  zoom(factor, centre = (this.from + this.to) / 2) {
    this.show(centre - (centre - this.from) * factor, (this.to - this.from) * factor);
  }

  // Dims the spans for which `wanted(lane, span)` is false. Null dims none.
  highlight(wanted) {
    this.wanted = wanted;
    for (const lane of lanes) lane.totals = null;
    this.draw();
  }

  // Cycles before each span in the lane's colour, stalled, and dimmed, for shading crowded pixels.
  totalsOf(lane) {
    if (lane.totals) return lane.totals;
    lane.totals = [0, 1, 2].map(() => new Float64Array(lane.count + 1));
    for (let i = 0; i < lane.count; i++) {
      const shade = this.shadeOf(lane, i);
      for (let k = 0; k < 3; k++) {
        lane.totals[k][i + 1] = lane.totals[k][i] + (k === shade ? lane.end[i] - lane.begin[i] : 0);
      }
    }
    return lane.totals;
  }

  shadeOf(lane, span) {
    if (this.wanted && !this.wanted(lane, span)) return 2;
    return stallOf(lane.state[span]) ? 1 : 0;
  }

  drawSpans(pen, lane, y, first, last, colours) {
    for (let i = first; i < last; i++) {
      const left = Math.max(this.xOf(lane.begin[i]), GUTTER);
      const width = this.xOf(lane.end[i]) - left;
      const shade = this.shadeOf(lane, i);
      pen.fillStyle = colours[shade];
      pen.fillRect(left, y + 1, width > 3 ? width - 1 : Math.max(width, 0.4), ROW - 2);
      if (width < 36) continue;
      const stall = stallOf(lane.state[i]);
      const label = stall ? data.stalls[stall - 1] : data.sites[lane.site[i]][0];
      pen.fillStyle = shade === 0 ? "#fff" : "#75504c";
      if (pen.measureText(label).width < width - 6) pen.fillText(label, left + 3, y + 12);
    }
  }

  // Each pixel is a stacked bar of how its cycles were spent.
  drawDensity(pen, lane, y, colours) {
    const totals = this.totalsOf(lane);
    const spentBefore = (cycle) => {
      const span = firstAbove(lane.end, cycle);
      const spent = totals.map((total) => total[span]);
      if (span < lane.count) spent[this.shadeOf(lane, span)] += Math.max(cycle - lane.begin[span], 0);
      return spent;
    };
    const { from, scale } = this;
    let before = spentBefore(from);
    for (let x = GUTTER, width = this.canvas.clientWidth; x < width; x++) {
      const after = spentBefore(from + (x + 1 - GUTTER) / scale);
      for (let shade = 0, top = y + ROW - 1; shade < 3; shade++) {
        const height = (after[shade] - before[shade]) * scale * (ROW - 2);
        if (height <= 0) continue;
        pen.fillStyle = colours[shade];
        pen.fillRect(x, top -= height, 1, height);
      }
      before = after;
    }
  }

  drawRow(pen, row, y) {
    const { lane } = row;
    if (!lane) {
      pen.fillStyle = "#eef0f4";
      pen.fillRect(0, y + 1, this.canvas.clientWidth, ROW - 1);
      for (const [, task, index, begin, end] of row.blocks) {
        if (end <= this.from || begin >= this.to) continue;
        const left = Math.max(this.xOf(begin), GUTTER);
        const width = this.xOf(end) - left;
        const label = `${task}, block ${index}`;
        pen.fillStyle = "#d5dae3";
        pen.fillRect(left, y + 1, Math.max(width - 1, 0.5), ROW - 1);
        pen.fillStyle = "#1c2330";
        if (width > 40 && pen.measureText(label).width < width - 6) pen.fillText(label, left + 3, y + 12);
      }
    } else {
      const colours = [COLOURS[lane.pipe], STALL_COLOUR, DIMMED_COLOUR];
      const first = firstAbove(lane.end, this.from);
      const last = firstAbove(lane.begin, this.to);
      if (last - first < this.canvas.clientWidth / 2) this.drawSpans(pen, lane, y, first, last, colours);
      else this.drawDensity(pen, lane, y, colours);
    }
    pen.fillStyle = lane ? "#566073" : "#1c2330";
    pen.fillText(lane ? lane.pipe : row.core, lane ? 20 : 4, y + 12);
  }

  drawArrows(pen) {
    const first = firstAbove(arrows.end, this.from);
    const last = firstAbove(arrows.end, this.to);
    if (last - first > MAX_ARROWS * lanes.length) return;
    const paths = [];
    for (let i = first; i < last && paths.length <= MAX_ARROWS; i++) {
      const [top, tip] = [arrows.from[i], arrows.to[i]].map((lane) => this.yOf(lanes[lane].row) + ROW / 2);
      if (tip > 0 && tip < this.height) paths.push([Math.max(this.xOf(arrows.begin[i]), GUTTER), top, this.xOf(arrows.end[i]), tip]);
    }
    if (paths.length > MAX_ARROWS) return;
    pen.strokeStyle = "#1c233077";
    pen.beginPath();
    for (const [left, top, right, tip] of paths) {
      const back = Math.sign(top - tip) * 4;
      pen.moveTo(left, top);
      pen.lineTo(right, tip);
      pen.moveTo(right - 2, tip + back);
      pen.lineTo(right, tip);
      pen.lineTo(right + 2, tip + back);
    }
    pen.stroke();
  }

  drawRuler(pen) {
    const rough = 110 / this.scale;
    const power = 10 ** Math.floor(Math.log10(Math.max(rough, 1)));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= rough);
    pen.clearRect(0, 0, this.canvas.clientWidth, RULER);
    pen.fillStyle = "#566073";
    pen.fillText("cycle", 4, 12);
    for (let cycle = Math.ceil(this.from / step) * step; cycle < this.to; cycle += step) {
      pen.fillRect(this.xOf(cycle), 4, 1, RULER - 4);
      pen.fillText(grouped(cycle), this.xOf(cycle) + 4, 12);
    }
  }

  draw() {
    const ratio = window.devicePixelRatio;
    this.canvas.width = this.canvas.clientWidth * ratio;
    this.canvas.height = this.height * ratio;
    if (this.canvas.clientWidth <= GUTTER) return;
    const pen = this.canvas.getContext("2d");
    pen.scale(ratio, ratio);
    pen.font = "11px system-ui, sans-serif";
    const first = Math.floor(this.scroller.scrollTop / ROW);
    for (let row = first; row < this.rows.length && this.yOf(row) < this.height; row++) {
      this.drawRow(pen, this.rows[row], this.yOf(row));
    }
    this.drawArrows(pen);
    this.drawRuler(pen);
  }
}
