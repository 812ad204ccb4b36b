#include "tools/calibrate/times_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "isa/support/text.h"

namespace kiln::calibrate {
namespace {

using cases::Item;

constexpr int kTimesVersion = 1;
constexpr size_t kMaxRows = 1000;
constexpr size_t kHeldOutOneIn = 3;

std::vector<std::string> words_of(const Item& command) {
  std::vector<std::string> words;
  if (command.kind == Item::Kind::list) {
    for (const Item& word : command.items) words.push_back(word.as_text());
  } else if (command.as_text().find_first_of("\"'") != std::string::npos) {
    command.fail(R"(no shell reads this, so quotes would stay; write a list, like ["my k.cpp"])");
  } else {
    std::string text = command.as_text();
    std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\t'; }, ' ');
    for (const std::string_view word : split(text, ' ')) {
      if (!word.empty()) words.emplace_back(word);
    }
  }
  if (words.empty()) command.fail("is empty; name what was timed");
  return words;
}

Measurement read_row(const Item& row) {
  row.allow_keys("run program time_us name family held_out");
  if (row.has("run") == row.has("program")) {
    row.fail("give either `run`, with the words of `kiln run`, or `program`, a host program");
  }
  Measurement measured;
  measured.source = row;
  measured.is_program = row.has("program");
  measured.words = words_of(row.need(measured.is_program ? "program" : "run"));
  const Item& time = row.need("time_us");
  if (time.kind != Item::Kind::number || !(time.number >= 1e-3 && time.number <= 1e9)) {
    time.fail("give microseconds from 0.001 to 1e9, with no quotes or unit");
  }
  measured.time_us = time.number;
  measured.name = row.has("name") ? row.need("name").as_text()
                                  : fmt::format("{}", fmt::join(measured.words, " "));
  measured.family = row.has("family") ? row.need("family").as_text() : measured.words.front();
  if (const Item* held_out = row.find("held_out")) {
    if (held_out->kind != Item::Kind::number) held_out->fail("give true or false");
    measured.held_out = held_out->number != 0;
  }
  return measured;
}

// Rows of one family are alike, so one of them in the fit would flatter the others.
void hold_out_a_third(std::vector<Measurement>& rows) {
  std::map<std::string, size_t> families;
  for (const Measurement& row : rows) families.try_emplace(row.family, families.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t number = families.size() >= kHeldOutOneIn ? families[rows[i].family] : i;
    rows[i].held_out = number % kHeldOutOneIn == kHeldOutOneIn - 1;
  }
}

}  // namespace

std::vector<Measurement> parse_times(std::string_view text, const std::string& path) {
  const Item file = cases::parse_document(text, path);
  file.allow_keys("version measured");
  if (const Item& version = file.need("version"); version.number != kTimesVersion) {
    version.fail(
        fmt::format("give {}, with no quotes; a later version needs a newer Kiln", kTimesVersion));
  }
  const std::span<const Item> tables = file.each("measured");
  if (tables.size() < kHeldOutOneIn || tables.size() > kMaxRows) {
    file.fail(fmt::format("there are {} [[measured]] rows; give from {} to {}", tables.size(),
                          kHeldOutOneIn, kMaxRows));
  }
  std::vector<Measurement> rows;
  for (const Item& table : tables) rows.push_back(read_row(table));
  if (std::ranges::none_of(rows, &Measurement::held_out)) hold_out_a_third(rows);
  if (std::ranges::all_of(rows, &Measurement::held_out)) {
    file.fail("every row is held out, which leaves none to fit to");
  }
  return rows;
}

}  // namespace kiln::calibrate
