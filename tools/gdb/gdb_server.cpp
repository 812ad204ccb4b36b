// Packets that look at the machine or change it. Those that move it are in gdb_motion.cpp.
#include "tools/gdb/gdb_server.h"

#include <elf.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "isa/support/error.h"
#include "isa/support/text.h"
#include "tools/debugger/stop_text.h"
#include "tools/gdb/gdb_registers.h"

namespace kiln::debugger {
namespace {

using Kind = Breakpoint::Kind;

constexpr uint64_t kMaxChunk = GdbLink::kMaxPacketBytes / 2 - 32;
constexpr size_t kMaxBreakpoints = 4096;
// gdb reads the image under this name. No file of the host is ever opened for it.
constexpr std::string_view kImageName = "/kiln/image.elf";

bool take(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_field(std::string_view& text, char separator) {
  const std::string_view field = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(field.size() + 1, text.size()));
  return field;
}

std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char c : bytes) {
    const bool is_special = c == '#' || c == '$' || c == '}' || c == '*';
    text += is_special ? std::string{'}', static_cast<char>(c ^ 0x20)} : std::string{c};
  }
  return text;
}

std::string unescaped(std::string_view text) {
  std::string bytes;
  for (size_t i = 0; i < text.size(); ++i) {
    bytes += text[i] == '}' && i + 1 < text.size() ? static_cast<char>(text[++i] ^ 0x20) : text[i];
  }
  return bytes;
}

std::string_view part_of(std::string_view whole, uint64_t offset, uint64_t length) {
  return whole.substr(std::min<uint64_t>(offset, whole.size()), std::min(length, kMaxChunk));
}

// With the core's kernel as its entry point. gdb ends a backtrace in that function, and makes a
// function that it calls return there.
std::string image_for(Inspector& look, CoreId core) {
  const isa::Kernel& kernel = look.machine().task(look.core(core).block.task).kernel;
  const uint64_t entry = emu::kind_of(core) == CoreKind::aic ? kernel.aic_entry : kernel.aiv_entry;
  std::string image = look.image_of(core)->elf;
  std::memcpy(&image[offsetof(Elf64_Ehdr, e_entry)], &entry, sizeof entry);
  return image;
}

}  // namespace

GdbServer::GdbServer(Debugger& debugger, int input, int output, MakeMonitor make_monitor)
    : debugger_(debugger),
      link_(input, output),
      monitor_(make_monitor(debugger, [this](std::string_view text) { tell(text); })) {
  debugger.wants_interrupt = [this] { return ++polls_ % 4 == 0 && link_.take_interrupt(); };
}

// gdb takes console output only while it waits for a stop or for a monitor command.
void GdbServer::tell(std::string_view text) {
  if (phase_ == Phase::fresh) fmt::print(stderr, "{}", text);
  for (size_t at = 0; phase_ != Phase::fresh && at < text.size(); at += kMaxChunk) {
    link_.send("O" + to_hex(text.substr(at, kMaxChunk)));
  }
}

emu::Stop GdbServer::serve() {
  if (phase_ == Phase::fresh) {
    const Halt halt = debugger_.run_to_first_instruction();
    tell(describe_causes(halt, debugger_.look()));
    phase_ = Phase::stopped;
    last_stop_ = fmt::format("T05thread:{:x};", debugger_.selected + 1);
  } else if (phase_ == Phase::running) {
    if (const Reply reply = resume()) link_.send(*reply);
  }
  while (phase_ == Phase::stopped) {
    const auto packet = link_.receive();
    Reply reply;
    try {
      if (packet) reply = answer(*packet);
    } catch (const InputError&) {
      phase_ = Phase::stopped;
      reply = "E01";
    }
    if (!packet) phase_ = Phase::killed;
    if (reply) link_.send(*reply);
    if (packet == "QStartNoAckMode") link_.acknowledges = false;
  }
  return phase_ == Phase::detached ? debugger_.run_to_end() : debugger_.history().state();
}

void GdbServer::announce_exit(int status) {
  if (phase_ == Phase::running) link_.send(fmt::format("W{:02x}", status & 0xff));
  phase_ = Phase::killed;
}

// gdb dislikes threads that come and go, so a core stays listed when history goes back before it.
std::vector<CoreId> GdbServer::threads() {
  for (const CoreId core : debugger_.look().threads()) known_threads_.insert(core);
  known_threads_.insert(debugger_.selected);
  return {known_threads_.begin(), known_threads_.end()};
}

CoreId GdbServer::thread_of(std::string_view id) {
  const uint64_t number = id == "-1" ? 0 : hex_number(id);
  if (number > debugger_.machine().core_count()) throw InputError("no such thread");
  return number == 0 ? debugger_.selected : static_cast<CoreId>(number - 1);
}

GdbServer::Reply GdbServer::answer(std::string_view packet) {
  const CoreId core = debugger_.selected;
  const CoreId stepped = stepping_ != emu::kNoCore ? stepping_ : core;
  std::string_view rest = packet.substr(packet.empty() ? 0 : 1);
  switch (packet.empty() ? ' ' : packet[0]) {
    case '?':
      return last_stop_;
    case 'g': {
      std::string bytes;
      for (unsigned i = 0; i < kGdbRegisterCount; ++i)
        bytes += read_gdb_register(debugger_, core, i);
      return to_hex(bytes);
    }
    case 'p':
      return to_hex(read_gdb_register(debugger_, core, hex_number(rest)));
    case 'G':
    case 'P': {
      uint64_t number = packet[0] == 'P' ? hex_number(take_field(rest, '=')) : 0;
      const std::string bytes = from_hex(rest);
      for (std::string_view left = bytes; !left.empty();)
        write_gdb_register(debugger_, core, number++, left);
      return "OK";
    }
    case 'm': {
      const uint64_t address = hex_number(take_field(rest, ','));
      return to_hex(debugger_.look().read(core, address, std::min(hex_number(rest), kMaxChunk)));
    }
    case 'M':
    case 'X':
      return write_memory(rest, packet[0] == 'X');
    case 'H':
      if (take(rest, "g")) debugger_.selected = thread_of(rest);
      if (packet.starts_with("Hc"))
        stepping_ = packet == "Hc-1" || packet == "Hc0" ? emu::kNoCore : thread_of(rest.substr(1));
      return "OK";
    case 'T':
      return known_threads_.contains(thread_of(rest)) || thread_of(rest) == core ? "OK" : "E01";
    case 'Z':
    case 'z':
      return change_breakpoint(packet[0] == 'Z', rest);
    case 'c':
    case 'C':
      return resume();
    case 's':
    case 'S':
      return step(stepped, false, stepping_ != emu::kNoCore);
    case 'b':
      if (packet == "bs") return step(stepped, true, true);
      return packet == "bc" ? reverse_resume() : "";
    case 'D':
      phase_ = Phase::detached;
      return "OK";
    case 'k':
      phase_ = Phase::killed;
      return std::nullopt;
    default:
      return query(packet);
  }
}

GdbServer::Reply GdbServer::query(std::string_view packet) {
  if (packet.starts_with("qSupported")) {
    return fmt::format(
        "PacketSize={:x};QStartNoAckMode+;qXfer:features:read+;qXfer:threads:read+;"
        "qXfer:exec-file:read+;swbreak+;hwbreak+;vContSupported+;ReverseStep+;ReverseContinue+",
        GdbLink::kMaxPacketBytes);
  }
  if (packet == "QStartNoAckMode" || packet.starts_with("qSymbol")) return "OK";
  if (packet == "qC") return fmt::format("QC{:x}", debugger_.selected + 1);
  if (packet.starts_with("qAttached")) return "0";
  if (packet == "qsThreadInfo") return "l";
  if (packet == "qfThreadInfo") {
    std::string list;
    for (const CoreId core : threads())
      list += fmt::format("{}{:x}", list.empty() ? 'm' : ',', core + 1);
    return list;
  }
  if (packet == "vCont?") return "vCont;c;C;s;S";
  if (take(packet, "vCont;")) return resume_threads(packet);
  if (take(packet, "qXfer:")) return transfer(packet);
  if (take(packet, "vFile:")) return host_file(packet);
  if (take(packet, "qRcmd,")) return monitor(from_hex(packet));
  if (!packet.starts_with("vKill")) return "";
  phase_ = Phase::killed;
  return "OK";
}

GdbServer::Reply GdbServer::transfer(std::string_view request) {
  std::string document;
  if (take(request, "features:read:")) {
    document = gdb_target_description();
  } else if (take(request, "exec-file:read:")) {
    document = kImageName;
  } else if (take(request, "threads:read:")) {
    for (const CoreId core : threads()) {
      const emu::CoreState& state = debugger_.look().core(core);
      const char* status = !state.used                           ? ", not started"
                           : debugger_.look().has_returned(core) ? ", returned"
                                                                 : "";
      document += fmt::format(R"(<thread id="{:x}" name="{}">block {}{}</thread>)", core + 1,
                              debugger_.look().core_name(core), state.block.index, status);
    }
    document = "<threads>" + document + "</threads>";
  } else {
    return "";
  }
  take_field(request, ':');
  const uint64_t offset = hex_number(take_field(request, ','));
  const std::string_view part = part_of(document, offset, hex_number(request));
  return (offset + part.size() < document.size() ? "m" : "l") + escaped(part);
}

GdbServer::Reply GdbServer::host_file(std::string_view request) {
  if (served_image_.empty()) served_image_ = image_for(debugger_.look(), debugger_.selected);
  const std::string& image = served_image_;
  if (take(request, "open:"))
    return from_hex(take_field(request, ',')) == kImageName ? "F1" : "F-1,2";
  if (take(request, "close:") || take(request, "setfs:")) return "F0";
  if (take(request, "pread:1,")) {
    const uint64_t length = hex_number(take_field(request, ','));
    const std::string_view part = part_of(image, hex_number(request), length);
    return fmt::format("F{:x};{}", part.size(), escaped(part));
  }
  if (request != "fstat:1") return "";
  // The protocol's `struct stat` is big-endian; only the mode and the size matter.
  return "F40;" + escaped(from_hex(fmt::format("{:016x}{:08x}{:032x}{:016x}{:056x}", 0, 0100444, 0,
                                               image.size(), 0)));
}

GdbServer::Reply GdbServer::monitor(const std::string& command) {
  const emu::Moment before = debugger_.history().now();
  const CoreId selected = debugger_.selected;
  monitor_->execute(command.empty() ? "help" : command);
  debugger_.selected = selected;
  const emu::Moment after = debugger_.history().now();
  if (before.tick != after.tick)
    tell("The machine has moved; refresh gdb with \"maintenance flush register-cache\".\n");
  return "OK";
}

GdbServer::Reply GdbServer::write_memory(std::string_view request, bool is_binary) {
  const uint64_t address = hex_number(take_field(request, ','));
  const uint64_t length = hex_number(take_field(request, ':'));
  const std::string bytes = is_binary ? unescaped(request) : from_hex(request);
  if (bytes.size() != length) throw InputError("the length does not match the data");
  if (length > 0)
    debugger_.write_memory(debugger_.selected, address, std::as_bytes(std::span(bytes)));
  return "OK";
}

GdbServer::Reply GdbServer::change_breakpoint(bool inserts, std::string_view request) {
  constexpr Kind kKinds[] = {Kind::code, Kind::code, Kind::write, Kind::read, Kind::access};
  const uint64_t type = hex_number(take_field(request, ','));
  if (type >= std::size(kKinds)) return "";
  Breakpoint wanted{kKinds[type]};
  wanted.address = hex_number(take_field(request, ','));
  const uint64_t length = hex_number(take_field(request, ';'));
  wanted.text = fmt::format("{} {:x} {:x}", type, wanted.address, length);
  auto& all = debugger_.breakpoints;
  std::erase_if(
      all, [&](const auto& entry) { return entry.first < 0 && entry.second.text == wanted.text; });
  if (!inserts) return "OK";
  if (all.size() >= kMaxBreakpoints || (wanted.kind != Kind::code && length == 0)) return "E01";
  if (wanted.kind == Kind::code) {
    wanted.addresses = {wanted.address};
  } else {
    wanted.region = debugger_.look().region(debugger_.selected, wanted.address, length);
  }
  all[std::min(all.empty() ? 0 : all.begin()->first, 0) - 1] = wanted;
  return "OK";
}

}  // namespace kiln::debugger
