// What a chip lacks, and what to write instead.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "isa/table/features.h"

namespace kiln::isa {
struct Instruction;
enum class Row : uint16_t;
}  // namespace kiln::isa

namespace kiln::emu {

class Lacks {
 public:
  // A key of a profile is a feature or a mnemonic, either of those followed by "." and a type, or
  // "type." and a type. No advice means that the chip has it after all. False for any other key.
  bool set(std::string_view key, const std::optional<std::string>& advice);
  static std::vector<std::string> all_keys();

  // Each gives the advice, or null if the chip has the thing.
  [[nodiscard]] const std::string* find(isa::Feature feature) const {
    const std::optional<std::string>& advice = features_[index_of(feature)];
    return advice ? &*advice : nullptr;
  }
  [[nodiscard]] const std::string* find(Type type) const;
  [[nodiscard]] const std::string* find(isa::Row row, Type type) const;
  // For what the chip lacks whatever the instruction's operands are.
  [[nodiscard]] const std::string* find(const isa::Instruction& instruction) const;

 private:
  // A part that is left out matches only a search that leaves it out too.
  struct Subject {
    isa::Feature feature = isa::Feature::none;
    std::optional<isa::Row> row = {};
    Type type = Type::none;

    bool operator==(const Subject&) const = default;
  };
  struct Entry {
    Subject subject;
    std::string advice;
  };

  bool set_named(std::string_view name, Type type, const std::optional<std::string>& advice);
  void set(const Subject& subject, const std::optional<std::string>& advice);
  [[nodiscard]] const std::string* find(const Subject& subject) const;

  std::array<std::optional<std::string>, isa::kFeatureCount> features_;
  std::vector<Entry> entries_;
};

}  // namespace kiln::emu
