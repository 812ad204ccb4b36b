"""The HTML profile in headless Chromium, at over a million commands."""
import html
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from command_line import report_of, write

BLOCKS, ROUNDS = 6, 34000
SOURCE = f"""// </script><img src=x onerror="document.title = 'markup ran'">
        .tile   t, ub, f32, 1 x 64
        .kernel busy, aiv
        mov     x5, {ROUNDS}
1:      tload   t, x0, 64
        set_flag mte2, v, 0
        wait_flag mte2, v, 0
        tadds   t, t, 1.0
        pipe_barrier all
        subs    x5, x5, 1
        b.ne    1b
        assert  0, "the end"
        ret
"""

# Uses the page as a person does, and leaves what it saw in the document.
DRIVER = """<script>
const canvas = byId("lanes"), box = canvas.getBoundingClientRect(), seen = {};
const pixelAt = (x, y) => [...canvas.getContext("2d").getImageData(x, y, 1, 1).data];
const lane = lanes.find((each) => each.pipe === "v");
const y = view.yOf(lane.row) + ROW - 2;
seen.spans = lanes.reduce((sum, each) => sum + each.count, 0);
seen.crowdedInk = pixelAt(box.width / 2, y)[3];
for (let i = 0; i < 14; i++) byId("zoom-in").click();
seen.zoom = report.cycles / (view.to - view.from);
let span = firstAbove(lane.begin, view.from);
while (stallOf(lane.state[span])) span++;
const x = view.xOf((lane.begin[span] + lane.end[span]) / 2);
seen.colour = pixelAt(x, y);
canvas.dispatchEvent(new MouseEvent("click", { clientX: box.left + x, clientY: box.top + y }));
seen.chosen = document.querySelector("tr.chosen").lastChild.textContent;
seen.detail = byId("detail").textContent;
byId("line-5").click();
seen.dimmed = pixelAt(x, y);
document.querySelector("#findings a").click();
seen.findingLine = document.querySelector("tr.chosen").id;
seen.firstLine = byId("line-1").lastChild.textContent;
seen.roofline = document.querySelectorAll("#roofline circle").length;
seen.title = document.title;
seen.requests = performance.getEntriesByType("resource").length + document.images.length;
append(document.body, "output", JSON.stringify(seen));
</script>"""

report = report_of("profile", write("<b>.s", SOURCE), "--blocks", BLOCKS, "--arg", "scratch:256",
                   "--no-check", "--timing-only", "--html", "page.html", status=3)
assert report["profile"]["commands"] > 1_000_000
page = Path("page.html").read_text()
assert len(page) < 20 << 20
write("driven.html", page + DRIVER)
browser = subprocess.run(
    [shutil.which("chromium"), "--headless", "--disable-gpu", "--disable-quic", "--no-first-run",
     "--disable-background-networking", "--disable-component-update", "--disable-sync",
     *(["--no-sandbox"] if os.geteuid() == 0 else []), f"--user-data-dir={Path.cwd()}/browser",
     "--window-size=1400,900", "--dump-dom", Path("driven.html").resolve().as_uri()],
    capture_output=True, text=True, timeout=300)
found = re.search("<output>(.*)</output>", browser.stdout)
assert found, browser.stderr
seen = json.loads(html.unescape(found[1]))
assert seen["spans"] > BLOCKS * ROUNDS * 4 and seen["crowdedInk"] > 0, seen
assert round(seen["zoom"]) == 1 << 14, seen
assert seen["colour"] == [0x1f, 0x9d, 0x6b, 255] and seen["dimmed"] != seen["colour"], seen
assert "tadds" in seen["chosen"] and seen["detail"].startswith("aiv0 v: tadds"), seen
assert seen["findingLine"] == "line-12" and seen["roofline"] == 1, seen
assert seen["firstLine"] == SOURCE.splitlines()[0] and seen["requests"] == 0, seen
assert seen["title"] == "<b>.s - Kiln profile", seen
