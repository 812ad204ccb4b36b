// Sessions as an editor holds them, through the extension's own start script.
"use strict";
const assert = require("assert");
const fs = require("fs");
const path = require("path");
const { DebugClient } = require("@vscode/debugadapter-testsupport");

const ROOT = process.env.ROOT;
const SCALE = path.join(ROOT, "tests/e2e/debug/scale.cpp");
const FILL = path.join(ROOT, "tests/e2e/debug/kernel.s");
const SCALE_ARGS = "-O0 --blocks 2 --arg in:x.npy --arg out:f32:96:y.npy --arg u32:3".split(" ");

function lineOf(file, tag) {
  return 1 + fs.readFileSync(file, "utf8").split("\n").findIndex((text) => text.endsWith("@" + tag));
}

class Editor extends DebugClient {
  constructor() {
    super("sh", path.join(ROOT, "tools/dap/vscode/kiln-dap"), "kiln");
    this.defaultTimeout = 120000;
    this.printed = "";
    this.on("output", (event) => (this.printed += event.body.output));
  }

  async ask(command, args) {
    return (await this.send(command, args)).body;
  }

  async open(program, args, more = {}) {
    await this.start();
    await Promise.all([this.waitForEvent("initialized"), this.launch({ program, args, ...more })]);
  }

  // Sends a request that moves the machine, and gives the stop with its frames.
  async move(command, args = { threadId: this.thread }) {
    const [stop] = await Promise.all([this.waitForEvent("stopped"), this.send(command, args)]);
    this.thread = stop.body.threadId;
    this.frames = (await this.ask("stackTrace", { threadId: this.thread })).stackFrames;
    return { ...stop.body, line: this.frames[0].line };
  }

  async runToExit() {
    const exited = this.waitForEvent("exited");
    await this.send("continue", { threadId: this.thread });
    return (await exited).body.exitCode;
  }

  async children(parent, page = {}) {
    const args = { variablesReference: parent.variablesReference, ...page };
    const { variables } = await this.ask("variables", args);
    return Object.fromEntries(variables.map((variable) => [variable.name, variable]));
  }

  async scope(name, frame = 0) {
    const { scopes } = await this.ask("scopes", { frameId: this.frames[frame].id });
    return this.children(scopes.find((scope) => scope.name.startsWith(name)));
  }

  async value(expression, context = "watch") {
    return (await this.ask("evaluate", { expression, context, frameId: this.frames[0].id })).result;
  }

  async breakAt(file, breakpoints) {
    return (await this.ask("setBreakpoints", { source: { path: file }, breakpoints })).breakpoints;
  }
}

async function readsTensorsAndStepsBack(editor) {
  await editor.open(SCALE, SCALE_ARGS);
  const placed = await editor.breakAt(SCALE, [
    { line: lineOf(SCALE, "store"), condition: "tile == 1 && $block == 1" },
    { line: lineOf(SCALE, "free"), logMessage: "tile {tile} starts with {out[0]}" },
    { line: 9999 },
  ]);
  assert.deepEqual(placed.map((each) => each.verified), [true, true, false]);
  let stop = await editor.move("configurationDone", {});
  assert.deepEqual([stop.reason, stop.line], ["breakpoint", lineOf(SCALE, "store")]);
  assert.equal(editor.frames[0].source.path, SCALE);
  assert.match(editor.printed, /tile 0 starts with 144\n/);
  const { threads } = await editor.ask("threads");
  assert.deepEqual(threads.map((each) => each.name), ["aiv0, block 0", "aiv1, block 1"]);

  // Block 1, tile 1 starts at element 64.
  const locals = await editor.scope("Locals");
  assert.equal(locals.out.indexedVariables, 16);
  const page = await editor.children(locals.out, { filter: "indexed", start: 2, count: 2 });
  assert.deepEqual(Object.values(page).map((each) => each.value), ["198", "201"]);
  assert.equal(await editor.value(page["[3]"].evaluateName), "201");
  const members = await editor.children(locals.this);
  assert.equal((await editor.children(members.tiling)).length.value, "16");
  assert.match(members.inQueue.value, /free .* in use \{64, 65/);
  assert.equal((await editor.scope("Locals", 1)).i.value, "1");
  assert.equal((await editor.scope("Pipes")).mte3.value, "idle");
  assert.match(JSON.stringify(await editor.scope("Flags")), /mte2->v/);
  assert.match(await editor.value("info queues", "repl"), /dequeued/);
  await assert.rejects(editor.value("nothing"), /No symbol "nothing"/);

  const memory = await editor.ask("readMemory", { memoryReference: locals.out.memoryReference, count: 8 });
  assert.equal(Buffer.from(memory.data, "base64").readFloatLE(4), 195);
  const pc = editor.frames[0].instructionPointerReference;
  const { instructions } = await editor.ask("disassemble", {
    memoryReference: pc, instructionOffset: -5, instructionCount: 10,
  });
  assert.deepEqual([instructions.length, instructions[5].address], [10, pc]);

  assert.equal((await editor.move("stepBack")).line, lineOf(SCALE, "barrier"));
  assert.equal((await editor.move("stepBack")).line, lineOf(SCALE, "compute"));
  assert.equal(await editor.value("out[0]"), "144");
  assert.equal((await editor.move("next")).line, lineOf(SCALE, "barrier"));

  await editor.breakAt(SCALE, []);
  const { dataId } = await editor.ask("dataBreakpointInfo", { name: "y[70]", frameId: editor.frames[0].id });
  await editor.ask("setDataBreakpoints", { breakpoints: [{ dataId }] });
  stop = await editor.move("continue");
  assert.equal(stop.reason, "data breakpoint");
  assert.match(editor.printed, /Old value = 0\nNew value = 210/);
  assert.equal(await editor.runToExit(), 0);
  assert.match(editor.printed, /ok: \d+ cycles/);
  assert(fs.existsSync("y.npy"));
}

async function stopsOnARace(editor) {
  await editor.open(SCALE, [...SCALE_ARGS, "-DRACE"]);
  const stop = await editor.move("configurationDone", {});
  assert.equal(stop.reason, "exception");
  assert([lineOf(SCALE, "compute"), lineOf(SCALE, "store")].includes(stop.line), stop.line);
  const { exceptionId, details } = await editor.ask("exceptionInfo", { threadId: editor.thread });
  assert.equal(exceptionId, "race");
  assert.match(details.stackTrace, /Muls/);
  await editor.ask("setExceptionBreakpoints", { filters: [] });
  assert.equal(await editor.runToExit(), 1);
}

async function pausesAnEndlessLoop(editor) {
  const args = ["--arg", "out:f32:16:out.npy", "--arg", "u64:1", "--max-cycles", "10000000000"];
  await editor.open(FILL, args, { stopOnEntry: true });
  assert.equal((await editor.move("configurationDone", {})).reason, "entry");
  await editor.ask("setFunctionBreakpoints", { breakpoints: [{ name: "again", hitCondition: "3" }] });
  await editor.move("continue");
  assert.equal(await editor.value("$x3"), "2");
  assert.equal((await editor.move("stepOut")).line, lineOf(FILL, "convert"));
  assert.equal((await editor.move("reverseContinue")).line, lineOf(FILL, "again"));
  await editor.ask("setFunctionBreakpoints", { breakpoints: [] });
  const printed = editor.assertOutput("stdout", "block done: 3\n", editor.defaultTimeout);
  await editor.send("continue", { threadId: editor.thread });
  await printed;
  assert.equal((await editor.move("pause")).reason, "pause");
  const { scopes } = await editor.ask("scopes", { frameId: editor.frames[0].id });
  const { variablesReference } = scopes.find((scope) => scope.name === "Registers");
  await editor.ask("setVariable", { variablesReference, name: "$x1", value: "0" });
  assert.equal(await editor.runToExit(), 0);
}

async function refusesMistakes(editor) {
  await editor.start();
  await assert.rejects(editor.launch({ program: "missing.cpp" }), /missing\.cpp/);
  await assert.rejects(editor.send("launch", { program: FILL, args: ["--blokcs", "2"] }), /blokcs/);
  await assert.rejects(editor.send("launch", { program: 5 }), /malformed/);
  await assert.rejects(editor.send("next", { threadId: 1 }), /Nothing has been launched/);
  await assert.rejects(editor.send("goto", {}), /does not support/);
}

(async () => {
  for (const session of [refusesMistakes, pausesAnEndlessLoop, readsTensorsAndStepsBack, stopsOnARace]) {
    const editor = new Editor();
    try {
      await session(editor);
      console.log("ok", session.name);
    } catch (error) {
      console.log("FAIL", session.name, error, editor.printed);
      process.exitCode = 1;
    }
    await editor.stop();
  }
})();
