// The panels, and the links between lanes, source and findings. Text only ever enters as text.

const byId = (id) => document.getElementById(id);
const percent = (cycles) => `${(100 * cycles / Math.max(report.cycles, 1)).toFixed(1)}%`;
const sources = new Map(data.sources);
let chosenLine = null;  // an index into profile.lines

function append(parent, tag, text = "") {
  const node = parent.appendChild(document.createElement(tag));
  node.textContent = text;
  return node;
}

function appendRow(table, cells, tag = "td") {
  const row = append(table, "tr");
  for (const cell of cells) append(row, tag, cell);
  return row;
}

function formatBytes(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

function showFile(file) {
  const table = byId("source");
  const ran = new Map();
  profile.lines.forEach((line, index) => line.file === file && ran.set(line.line, index));
  const hottest = profile.lines.reduce((most, line) => Math.max(most, line.busy), 1);
  const texts = (sources.get(file) ?? "").split("\n");
  const numbers = texts.length > 1 ? texts.map((_, i) => i + 1) : [...ran.keys()];
  byId("files").value = table.dataset.file = file;
  table.replaceChildren();
  appendRow(table, ["busy", "stalled", "critical", "line", ""], "th");
  for (const number of numbers) {
    const line = profile.lines[ran.get(number)];
    const figures = [line?.busy, line?.stalled, line?.critical].map((cycles) => (cycles ? grouped(cycles) : ""));
    const row = appendRow(table, [...figures, number, texts[number - 1] ?? ""]);
    row.id = `line-${number}`;
    if (!line) continue;
    row.className = "ran";
    row.style.background = `rgba(224, 102, 43, ${0.4 * line.busy / hottest})`;
    row.addEventListener("click", () => chooseLine(chosenLine === ran.get(number) ? null : ran.get(number)));
  }
}

function reveal(file, number) {
  if (byId("source").dataset.file !== file) showFile(file);
  const row = byId(`line-${number}`);
  const listing = byId("listing");
  const offset = row ? row.offsetTop - listing.scrollTop : 30;
  if (offset < 20 || offset > listing.clientHeight - 20) listing.scrollTop = row.offsetTop - listing.clientHeight / 2;
  return row;
}

function updateHighlight() {
  const critical = byId("critical").checked;
  const wanted = (lane, span) =>
    (!critical || isCritical(lane.state[span])) && (chosenLine === null || lineOf(lane, span) === chosenLine);
  view.highlight(critical || chosenLine !== null ? wanted : null);
}

function chooseLine(index) {
  chosenLine = index;
  document.querySelector("tr.chosen")?.classList.remove("chosen");
  if (index !== null) reveal(profile.lines[index].file, profile.lines[index].line)?.classList.add("chosen");
  updateHighlight();
}

function describeSpan(found) {
  if (!found) return;
  const { lane, span } = found;
  const line = profile.lines[lineOf(lane, span)];
  const stall = stallOf(lane.state[span]);
  byId("detail").textContent =
    `${lane.core} ${lane.pipe}: ${stall ? `stalled (${data.stalls[stall - 1]})` : data.sites[lane.site[span]][0]}, ` +
    `${grouped(lane.end[span] - lane.begin[span])} cycles from ${grouped(lane.begin[span])}, at ${line.file}:${line.line}` +
    (isCritical(lane.state[span]) ? ", on the critical path" : "");
}

function fillTables() {
  appendRow(byId("pipes"), ["", "cores", "busy", "stalled", "mostly on"], "th");
  for (const pipe of profile.pipes.filter((use) => use.busy + use.stalled > 0)) {
    const reason = Object.entries(pipe.stalls).sort((a, b) => b[1] - a[1])[0]?.[0] ?? "";
    appendRow(byId("pipes"), [pipe.name, pipe.cores, percent(pipe.busy), percent(pipe.stalled), reason]);
  }
  appendRow(byId("memory"), ["", "read", "written", "reuse"], "th");
  for (const level of profile.memory) {
    appendRow(byId("memory"), [level.name, formatBytes(level.read), formatBytes(level.written),
                               level.reuse ? `${level.reuse.toFixed(1)}x` : ""]);
  }
}

function fillLists() {
  for (const finding of report.findings) {
    const item = append(byId("findings"), "li");
    append(item, "b", `${finding.severity}: ${finding.kind}`).className = finding.severity;
    item.append(` ${finding.message}${finding.count > 1 ? ` (${finding.count} times)` : ""} `);
    for (const site of finding.sites.filter((place) => place.file)) {
      const link = append(item, "a", `${site.file.split("/").pop()}:${site.line}`);
      link.href = "#code";
      link.addEventListener("click", () => {
        const index = profile.lines.findIndex((line) => line.file === site.file && line.line === site.line);
        if (index >= 0) chooseLine(index);
      });
      item.append(" ");
    }
    if (finding.fix) append(item, "div", `Fix: ${finding.fix}`);
  }
  for (const text of [...profile.advice, ...profile.needless_sync]) append(byId("advice"), "li", text);
  for (const id of ["findings", "advice"]) if (!byId(id).firstChild) append(byId(id), "li", "None.");
}

function fillHeader() {
  const asked = profile.l2_hit_bytes + profile.l2_miss_bytes;
  document.title = `${data.title} - Kiln profile`;
  byId("title").textContent = data.title;
  byId("facts").textContent = [
    report.status, report.chip, `${grouped(report.cycles)} cycles`, `${report.time_us.toFixed(2)} \u00b5s`,
    `${grouped(profile.commands)} commands`, asked && `L2 hits ${(100 * profile.l2_hit_bytes / asked).toFixed(0)}%`,
    profile.truncated && "the timeline is cut short",
  ].filter(Boolean).join(" \u00b7 ");
  byId("bottleneck").textContent = `${profile.bottleneck} ${profile.accuracy}`;
  const used = Object.entries(COLOURS).filter(([pipe]) => lanes.some((lane) => lane.pipe === pipe));
  for (const [name, colour] of [...used, ["stalled", STALL_COLOUR]]) {
    append(byId("legend"), "i").style.background = colour;
    byId("legend").append(name);
  }
}

const view = new SwimLanes(byId("lanes"), byId("scroller"), byId("extent"), {
  onHover: describeSpan,
  onPick(found) {
    describeSpan(found);
    chooseLine(found ? lineOf(found.lane, found.span) : null);
  },
});

fillHeader();
fillTables();
fillLists();
drawRoofline(byId("roofline"));
for (const file of sources.keys()) append(byId("files"), "option", file || "(no source)").value = file;
if (profile.lines.length > 0) {
  const busiest = profile.lines.reduce((a, b) => (b.busy > a.busy ? b : a));
  reveal(busiest.file, busiest.line);
}
byId("files").addEventListener("change", (event) => showFile(event.target.value));
byId("critical").addEventListener("change", updateHighlight);
byId("zoom-in").addEventListener("click", () => view.zoom(0.5));
byId("zoom-out").addEventListener("click", () => view.zoom(2));
byId("zoom-fit").addEventListener("click", () => view.show(0, report.cycles));
view.draw();
