// The run's rate against its operations per GM byte, under the chip's limits. Both axes are logarithmic.

function drawRoofline(svg) {
  const add = (tag, attributes, text = "") => {
    const node = svg.appendChild(document.createElementNS(svg.namespaceURI, tag));
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.textContent = text;
  };
  const roof = profile.roofline;
  if (!roof.operations || !roof.gm_bytes || !report.cycles) {
    add("text", { x: 210, y: 125, "text-anchor": "middle" }, "The run has no arithmetic on data from GM.");
    return;
  }
  const tera = profile.ghz / 1000;
  const peak = roof.peak_operations_per_cycle * tera;
  const slopes = { HBM: roof.hbm_bytes_per_cycle * tera, L2: roof.l2_bytes_per_cycle * tera };
  const intensity = roof.operations / roof.gm_bytes;
  const rate = roof.operations / report.cycles * tera;
  const [left, right, top, bottom] = [48, 410, 12, 214];
  const lowX = Math.floor(Math.log10(Math.min(intensity, peak / slopes.L2)) - 0.7);
  const highX = Math.ceil(Math.log10(Math.max(intensity, peak / slopes.HBM)) + 0.5);
  const lowY = Math.floor(Math.log10(Math.min(rate, slopes.HBM * 10 ** lowX)));
  const highY = Math.log10(peak) + 0.4;
  const x = (value) => left + (right - left) * (Math.log10(value) - lowX) / (highX - lowX);
  const y = (value) => bottom - (bottom - top) * (Math.log10(value) - lowY) / (highY - lowY);
  const short = (value) => String(Number(value.toPrecision(3)));

  for (let power = lowX; power <= highX; power++) {
    add("path", { d: `M${x(10 ** power)} ${top}V${bottom}`, stroke: "#e6e8ec" });
    add("text", { x: x(10 ** power), y: bottom + 14, "text-anchor": power === highX ? "end" : "middle" }, short(10 ** power));
  }
  for (let power = lowY; power <= highY; power++) {
    add("path", { d: `M${left} ${y(10 ** power)}H${right}`, stroke: "#e6e8ec" });
    add("text", { x: left - 4, y: y(10 ** power) + 4, "text-anchor": "end" }, short(10 ** power));
  }
  for (const [name, slope] of Object.entries(slopes)) {
    const start = y(slope * 10 ** lowX);
    add("path", {
      d: `M${left} ${start}L${x(peak / slope)} ${y(peak)}H${right}`,
      fill: "none", stroke: "#2b74d9", "stroke-width": 1.5, "stroke-dasharray": name === "L2" ? "4 3" : "none",
    });
    add("text", { x: left + (name === "L2" ? 4 : 30), y: start - (name === "L2" ? 18 : 2) }, name);
  }
  add("text", { x: right, y: y(peak) - 5, "text-anchor": "end" }, `${roof.unit} peak, ${short(peak)} Top/s`);
  add("text", { x: (left + right) / 2, y: 246, "text-anchor": "middle" }, "operations per GM byte");
  add("text", { x: 0, y: 10 }, "Top/s");
  add("circle", { cx: x(intensity), cy: y(rate), r: 4.5, fill: "#e0662b" });
  add("text", { x: x(intensity) + 8, y: y(rate) + 14 }, `${short(rate)} Top/s`);
}
