"""Fences and signals between SIMT threads, in one block and between blocks."""
from snippet import check, run


def threads(body, count):
    """The body has its thread's number in x1, its block's in x5, and the buffer in x0."""
    return (f"adr x9, body; simt.call x9, {count}, x0\nret\n"
            f"body: simt.id x1; core_info x5, block\n{body}")


def lines_marked(code):
    return {number for number, line in enumerate(code.split("\n"), 2) if "// here" in line}


def races(code, *options, blocks=2):
    report = run(code, "--blocks", str(blocks), *options)
    assert all(found["kind"] == "race" for found in report["findings"]), report["text"]
    return report["findings"]


def severities(code):
    return {found["severity"] for found in races(code, blocks=4)}


# A plain store signals, and a loop of plain loads waits, whichever thread runs first.
MESSAGE = """cmp x1, {reader}; b.eq 1f; cmp x1, {writer}; b.ne 2f
mov w2, 7; str w2, [x0]
{fence}; str w2, [x0, 64]; ret
1: ldr w2, [x0, 64]; {again}
ldr w3, [x0]
2:"""
for reader, writer in [(0, 63), (63, 0)]:
    def message(fence, again):
        return threads(MESSAGE.format(reader=reader, writer=writer, fence=fence, again=again), 64)

    check(message("simt.fence", "cbz w2, 1b"))
    check(message("nop", "cbz w2, 1b"), "race", "byte 0 ", lines=2)
    check(message("simt.fence", "nop"), "race", "byte 64 ", lines=2)

# A loop that moves on is no wait.
SCAN = ("cbz x1, 1f; mov w2, 1; str w2, [x0, 8]; ret\n"
        "1: mov x4, x0; add x6, x0, 64\n2: ldr w2, [x4], 4; cmp x4, x6; b.ne 2b")
check(threads(SCAN, 2), "race", "byte 8 ", lines=2)

# A lock is taken by an atomic, and given up by a store.
LOCK = """and x2, x1, 31; cbnz x2, 2f; add x4, x0, 64
1: simt.atomic.u32 x2, cas, x4, 1, 0; cbnz x2, 1b
ldr w3, [x0]; add w3, w3, 1; str w3, [x0]
{}; str wzr, [x4]
2:"""
check(threads(LOCK.format("simt.fence"), 128))
check(threads(LOCK.format("nop"), 128), "race", lines=2)
assert severities(threads(LOCK.format("simt.fence"), 128)) == {"warning"}

# Blocks that race are named by their threads' lines, and the race can be shown.
OVERLAP = threads("""add x2, x1, 64; str w1, [x0, x5, lsl 2]; ldr w3, [x0, 2048]
add w3, w5, 1; str w3, [x0, 512]  // here""", 1)
[found] = races(OVERLAP, "--confirm")
assert {site["line"] for site in found["sites"]} == lines_marked(OVERLAP), found
assert found["severity"] == "error" and found["confirmed"] and "atomic" in found["fix"], found

# Each block stores a share and draws a ticket. The one that draws the last reads all the shares.
LAST = """add x2, x1, x5, lsl 6; {early}; str w1, [x0, x2, lsl 2]  // here
{fence}
cbnz x1, 2f; add x4, x0, 2048; {peek}; simt.atomic.u32 x2, add, x4, 1; {test}
mov x2, 255
1: ldr w3, [x0, x2, lsl 2]; subs x2, x2, 1; b.ge 1b  // here
2:"""


def last_block(early="nop", fence="simt.fence; simt.barrier", peek="nop",
               test="cmp x2, 3; b.ne 2f"):
    return threads(LAST.format(early=early, fence=fence, peek=peek, test=test), 64)


assert severities(last_block()) == {"warning"}
assert severities(last_block(fence="simt.barrier; cbnz x1, 2f; simt.fence")) == {"warning"}
for bug in (last_block(fence="simt.barrier"), last_block(early="simt.fence", fence="nop"),
            last_block(fence="simt.fence"), last_block(peek="ldr w3, [x0, 4]"),
            last_block(test="nop")):
    assert "error" in severities(bug), bug
[found] = races(last_block(fence="simt.barrier"), blocks=4)
assert {site["line"] for site in found["sites"]} == lines_marked(last_block()), found
