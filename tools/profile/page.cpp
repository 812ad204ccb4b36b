// The page's script reads what this writes; see page/data.js.
#include "tools/profile/page.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "emu/machine/machine.h"
#include "isa/support/error.h"
#include "tools/report/json.h"

namespace kiln::profile {
namespace {

using report::json_string;

constexpr uint64_t kMaxSourceBytes = uint64_t{2} << 20;

constexpr std::string_view kMarkup =
#include "tools/profile/page/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "tools/profile/page/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "tools/profile/page/data.js.inc"
#include "tools/profile/page/lanes.js.inc"
#include "tools/profile/page/roofline.js.inc"
//
#include "tools/profile/page/page.js.inc"
    ;

// Five bits to a character, low bits first; the upper half of the alphabet says that more follow.
void append_number(std::string& text, uint64_t number) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (; number >= 32; number >>= 5) text += kDigits[32 + number % 32];
  text += kDigits[number];
}

void append_item(std::string& list, const std::string& item) {
  list += list.empty() ? item : "," + item;
}

using LaneKey = std::pair<emu::CoreId, Pipe>;

struct Lane {
  std::vector<uint32_t> spans;
  size_t number = 0;
};

std::map<LaneKey, Lane> lanes_of(const Timeline& timeline) {
  std::map<LaneKey, Lane> lanes;
  for (uint32_t i = 0; i < timeline.spans.size(); ++i) {
    const Span& span = timeline.spans[i];
    Lane& lane = lanes[{span.core, span.pipe}];
    if (span.end > span.begin) lane.spans.push_back(i);
  }
  size_t count = 0;
  for (auto& [key, lane] : lanes) {
    lane.number = count++;
    std::ranges::stable_sort(lane.spans, {}, [&](uint32_t i) { return timeline.spans[i].begin; });
  }
  return lanes;
}

// For each span: the gap before it, its length, its site, and its state.
std::string encode_lane(const Lane& lane, const Timeline& timeline, const Summary& summary) {
  std::string text;
  Cycle reached = 0;
  for (const uint32_t index : lane.spans) {
    const Span& span = timeline.spans[index];
    const Cycle begin = std::max(span.begin, reached);
    const Cycle end = std::max(span.end, begin);
    const unsigned stall = span.kind == Span::Kind::stall ? span.reason + 1U : 0;
    append_number(text, begin - reached);
    append_number(text, end - begin);
    append_number(text, span.site);
    append_number(text, stall * 2 + (summary.on_path[index] ? 1 : 0));
    reached = end;
  }
  return text;
}

// For each wait that stalled: the gap since the last one's end, the time since the set, and lanes.
std::string encode_arrows(const Timeline& timeline, const std::map<LaneKey, Lane>& lanes) {
  std::vector<Arrow> arrows;
  std::ranges::copy_if(timeline.arrows, std::back_inserter(arrows), [&](const Arrow& arrow) {
    return timeline.spans[arrow.to].end > timeline.spans[arrow.to].begin;
  });
  std::ranges::stable_sort(arrows, {},
                           [&](const Arrow& arrow) { return timeline.spans[arrow.to].end; });
  std::string text;
  Cycle reached = 0;
  for (const Arrow& arrow : arrows) {
    const Span& from = timeline.spans[arrow.from];
    const Span& to = timeline.spans[arrow.to];
    append_number(text, to.end - reached);
    append_number(text, to.end - std::min(from.end, to.end));
    append_number(text, lanes.at({from.core, from.pipe}).number);
    append_number(text, lanes.at({to.core, to.pipe}).number);
    reached = to.end;
  }
  return text;
}

std::string sources_json(const Summary& summary) {
  std::set<std::string> files;
  for (const LineUse& line : summary.lines) files.insert(line.file);
  std::string list;
  for (const std::string& file : files) {
    std::string text;
    try {
      text = read_text_file(file, kMaxSourceBytes);
    } catch (const InputError&) {
      text = "";  // an image may have outlived its source; the page then shows bare line numbers
    }
    append_item(list, fmt::format("[{},{}]", json_string(file), json_string(text)));
  }
  return list;
}

std::string tables_json(const Summary& summary, const Timeline& timeline,
                        const emu::Machine& machine) {
  std::string sites;
  for (size_t i = 0; i < timeline.sites.size(); ++i) {
    append_item(sites, fmt::format("[{},{}]", json_string(timeline.sites[i].name),
                                   summary.line_of_site[i]));
  }
  std::string stalls;
  for (size_t i = 0; i < kStallReasonCount; ++i) append_item(stalls, json_string(stall_name(i)));
  std::string blocks;
  for (const BlockSpan& block : timeline.blocks) {
    append_item(blocks,
                fmt::format("[{},{},{},{},{}]", json_string(machine.chip().core_name(block.core)),
                            json_string(machine.task(block.task).launch.name), block.index,
                            block.begin, std::min(block.end, summary.cycles)));
  }
  return fmt::format(R"("sites":[{}],"stalls":[{}],"blocks":[{}],"sources":[{}])", sites, stalls,
                     blocks, sources_json(summary));
}

}  // namespace

void write_page(AtomicFile& file, const std::string& title, const std::string& report,
                const Summary& summary, const Timeline& timeline, const emu::Machine& machine) {
  const std::map<LaneKey, Lane> lanes = lanes_of(timeline);
  file.write(fmt::format("{}<style>\n{}</style>\n", kMarkup, kStyle));
  file.write(fmt::format(
      R"(<script id="data" type="application/json">{{"version":1,"title":{},"report":{},{},"lanes":[)",
      json_string(title), json_string(report), tables_json(summary, timeline, machine)));
  for (const auto& [key, lane] : lanes) {
    file.write(fmt::format(R"({}[{},"{}",{},"{}"])", lane.number == 0 ? "" : ",\n",
                           json_string(machine.chip().core_name(key.first)), name_of(key.second),
                           lane.spans.size(), encode_lane(lane, timeline, summary)));
  }
  file.write(fmt::format("],\"arrows\":\"{}\"}}</script>\n<script>\n{}</script>\n",
                         encode_arrows(timeline, lanes), kScript));
}

}  // namespace kiln::profile
