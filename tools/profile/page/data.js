"use strict";
// Unpacks what page.cpp wrote into typed arrays.

const data = JSON.parse(document.getElementById("data").textContent);
const report = JSON.parse(data.report);
const profile = report.profile;

const DIGITS = new Uint8Array(128);
[..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"].forEach((digit, value) => {
  DIGITS[digit.charCodeAt(0)] = value;
});

function numberReader(text) {
  let at = 0;
  return {
    done: () => at >= text.length,
    next() {
      for (let number = 0, scale = 1; ; scale *= 32) {
        const digit = DIGITS[text.charCodeAt(at++)];
        number += (digit & 31) * scale;
        if (!(digit & 32)) return number;
      }
    },
  };
}

// A state is twice the stall's reason, counted from 1, plus 1 on the critical path.
const stallOf = (state) => state >> 1;
const isCritical = (state) => (state & 1) === 1;
const lineOf = (lane, span) => data.sites[lane.site[span]][1];

function unpackLane([core, pipe, count, text]) {
  const lane = {
    core, pipe, count,
    begin: new Float64Array(count), end: new Float64Array(count),
    site: new Uint32Array(count), state: new Uint8Array(count),
  };
  const reader = numberReader(text);
  for (let i = 0, reached = 0; i < count; i++) {
    lane.begin[i] = reached + reader.next();
    lane.end[i] = reached = lane.begin[i] + reader.next();
    lane.site[i] = reader.next();
    lane.state[i] = reader.next();
  }
  return lane;
}

function unpackArrows(text) {
  const arrows = { end: [], begin: [], from: [], to: [] };
  for (let reader = numberReader(text), reached = 0; !reader.done(); ) {
    reached += reader.next();
    arrows.end.push(reached);
    arrows.begin.push(reached - reader.next());
    arrows.from.push(reader.next());
    arrows.to.push(reader.next());
  }
  return arrows;
}

// The first index whose value is above `limit`.
function firstAbove(sorted, limit) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] > limit) high = middle;
    else low = middle + 1;
  }
  return low;
}

const lanes = data.lanes.map(unpackLane);
const arrows = unpackArrows(data.arrows);
const grouped = (number) => Math.round(number).toLocaleString("en-US");
