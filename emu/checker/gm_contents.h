// Which bytes of each GM buffer have been written, and which were written with undefined values.
// Few runs ever ask, so writes are only listed until one does.
#pragma once

#include <map>
#include <unordered_map>

#include "emu/checker/byte_set.h"
#include "emu/checker/source.h"

namespace kiln::emu {
struct GmBuffer;
class Storage;
}  // namespace kiln::emu

namespace kiln::emu::checker {

class GmContents {
 public:
  // Until they are written, the buffer's bytes hold whatever was there before.
  void treat_as_undefined(const GmBuffer& buffer);
  void treat_as_scratch(const GmBuffer& buffer);
  [[nodiscard]] bool is_scratch(const GmBuffer& buffer) const;
  void write(const GmBuffer& buffer, const Region& region);
  // The bytes have just been written, but with undefined values.
  void spoil(const GmBuffer& buffer, Span span, const Source& source);
  // So that bytes which an error has told of give rise to no more.
  void take_as_defined(uint32_t buffer, Span span) { buffers_[buffer].edit().unspoil(span); }
  void forget_released(const Storage& storage);

  // False if all of every buffer is sure to be defined.
  [[nodiscard]] bool may_be_undefined() const { return may_be_undefined_; }
  // The stretches of the region whose values are undefined; with `spoilt`, written ones too.
  std::vector<Span> undefined_in(const GmBuffer& buffer, const Region& region, bool spoilt = true);
  // Whether any of the bytes holds a value that the host or a kernel put there.
  bool holds_data(const GmBuffer& buffer, Span span);
  // Null unless the byte is spoilt.
  [[nodiscard]] const Source* spoiler_of(const GmBuffer& buffer, uint64_t address) const;

  [[nodiscard]] uint64_t host_bytes() const;

 private:
  struct Spoilt {
    uint64_t end = 0;
    Source source;
  };
  // Addresses in `written` and `listed` count from the start of the buffer.
  struct Contents {
    bool starts_undefined = false;
    bool scratch = false;
    bool all_written = false;
    ByteSet written;
    std::vector<Region> listed;
    std::map<uint64_t, Spoilt> spoilt;  // by the first address

    const ByteSet& settled();
    void unspoil(Span span);
  };

  std::unordered_map<uint32_t, Shared<Contents>> buffers_;  // by GmBuffer::index
  bool may_be_undefined_ = false;
};

}  // namespace kiln::emu::checker
