#include "tools/profile/trace.h"

#include <fmt/format.h>

#include <cmath>
#include <iterator>

#include "emu/machine/machine.h"
#include "tools/report/json.h"

namespace kiln::profile {
namespace {

using report::json_string;

constexpr size_t kFlushBytes = 1 << 20;
constexpr unsigned kBlockTrack = kPipeCount + 1;

class TraceWriter {
 public:
  TraceWriter(AtomicFile& file, const Timeline& timeline, emu::Machine& machine)
      : file_(file), timeline_(timeline), machine_(machine), chip_(machine.chip()) {}

  void write() {
    text_ = fmt::format(
        R"({{"displayTimeUnit":"ns","otherData":{{"version":1,"chip":{},"truncated":{}}},)"
        R"("traceEvents":[)",
        json_string(chip_.name), timeline_.truncated);
    write_tasks();
    write_tracks();
    write_spans();
    write_arrows();
    file_.write(text_ + "\n]}\n");
  }

 private:
  // Devices come first, then cores.
  [[nodiscard]] unsigned process_of(emu::CoreId core) const {
    return machine_.options().devices + core + 1U;
  }
  static size_t thread_of(Pipe pipe) { return index_of(pipe) + 1; }

  // In whole nanoseconds, which is all that Perfetto keeps: slices that touch must not overlap.
  [[nodiscard]] double time_of(Cycle cycle) const {
    return std::round(chip_.microseconds(cycle) * 1000) / 1000;
  }

  template <class... Arguments>
  void event(fmt::format_string<Arguments...> members, Arguments&&... arguments) {
    if (text_.size() > kFlushBytes) {
      file_.write(text_);
      text_.clear();
    }
    text_ += events_++ == 0 ? "\n{" : ",\n{";
    fmt::format_to(std::back_inserter(text_), members, std::forward<Arguments>(arguments)...);
    text_ += '}';
  }

  void name(const char* what, unsigned process, size_t thread, std::string_view text) {
    event(R"("ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}})", what, process,
          thread, json_string(text));
  }

  // `label` and `arguments` are JSON.
  void slice(const char* category, std::string_view label, unsigned process, size_t thread,
             Cycle begin, Cycle end, std::string_view arguments) {
    end = std::max(begin, end == emu::kNever ? machine_.now() : end);
    event(R"("ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},)"
          R"("args":{{"cycles":{},{}}})",
          category, label, process, thread, time_of(begin), time_of(end) - time_of(begin),
          end - begin, arguments);
  }

  void write_tasks() {
    for (unsigned device = 0; device < machine_.options().devices; ++device) {
      name("process", device + 1, 0, fmt::format("dev{} tasks", device));
    }
    for (emu::TaskId id = 0; id < timeline_.tasks.size(); ++id) {
      const TaskSpan& span = timeline_.tasks[id];
      if (span.begin == emu::kNever) continue;
      const emu::Launch& launch = machine_.task(id).launch;
      name("thread", launch.device + 1, id + 1, launch.name);
      slice("task", json_string(launch.name), launch.device + 1, id + 1, span.begin, span.end,
            fmt::format(R"("kernel":{},"blocks":{})", json_string(launch.kernel), launch.blocks));
    }
  }

  void write_tracks() {
    for (emu::CoreId core = 0; core < machine_.core_count(); ++core) {
      if (!machine_.core_was_used(core)) continue;
      name("process", process_of(core), 0, chip_.core_name(core));
      name("thread", process_of(core), kBlockTrack, "blocks");
      for (size_t index = 0; index < kPipeCount; ++index) {
        const auto pipe = static_cast<Pipe>(index);
        if (!chip_.has_pipe(emu::kind_of(core), pipe)) continue;
        name("thread", process_of(core), thread_of(pipe), name_of(pipe));
      }
    }
    for (const BlockSpan& block : timeline_.blocks) {
      slice("block", json_string(machine_.task(block.task).launch.name), process_of(block.core),
            kBlockTrack, block.begin, block.end, fmt::format(R"("block":{})", block.index));
    }
  }

  void write_spans() {
    constexpr const char* kCategories[] = {"command", "stall", "scalar", "sync"};
    std::vector<std::string> labels;
    std::vector<std::string> sources;
    report::FindingResolver resolver(machine_);
    for (const Site& site : timeline_.sites) {
      labels.push_back(json_string(site.name));
      sources.push_back(R"("source":)" + json_string(resolver.resolve(site.origin).place()));
    }
    for (const Span& span : timeline_.spans) {
      slice(kCategories[index_of(span.kind)],
            span.kind == Span::Kind::stall ? fmt::format(R"("wait: {}")", stall_name(span.reason))
                                           : labels[span.site],
            process_of(span.core), thread_of(span.pipe), span.begin, span.end, sources[span.site]);
    }
  }

  void write_arrows() {
    size_t id = 0;
    for (const Arrow& arrow : timeline_.arrows) {
      ++id;
      for (const auto& [phase, index] : {std::pair('s', arrow.from), std::pair('f', arrow.to)}) {
        const Span& span = timeline_.spans[index];
        event(R"("ph":"{}","bp":"e","cat":"sync","name":"sync","id":{},"pid":{},"tid":{},)"
              R"("ts":{:.3f})",
              phase, id, process_of(span.core), thread_of(span.pipe), time_of(span.end));
      }
    }
  }

  AtomicFile& file_;
  const Timeline& timeline_;
  emu::Machine& machine_;
  const emu::Profile& chip_;
  std::string text_;
  size_t events_ = 0;
};

}  // namespace

void write_trace(AtomicFile& file, const Timeline& timeline, emu::Machine& machine) {
  TraceWriter(file, timeline, machine).write();
}

}  // namespace kiln::profile
