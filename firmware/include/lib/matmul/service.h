// How vector code drives the Cube. Each AIV has a part of the system workspace, with a mirror of
// its UB and a mailbox. It posts one request at a time, and its AIC polls both mailboxes.
#pragma once

#include "lib/matmul/engine.h"

namespace kiln::matmul {

#ifdef ASCENDC_CUBE_ONLY
inline constexpr bool kServed = false;
#else
inline constexpr bool kServed = __kiln_mixed;
#endif

inline constexpr uint32_t kMaxObjects = 4;
inline constexpr uint64_t kWorkspaceBytesPerAiv = 256 * 1024;

struct Mailbox {
  // What `posted` asks for, besides the job of an object.
  static constexpr uint64_t kCopy = kMaxObjects;
  static constexpr uint64_t kQuit = kMaxObjects + 1;  // plus the number of other AIVs
  static constexpr uint64_t kRequests = 8;

  alignas(64) uint64_t posted;  // counts in steps of kRequests
  alignas(64) uint64_t done;
  alignas(64) uint64_t words[sizeof(Job) / 8];
};
static_assert(sizeof(L1Copy) <= sizeof(Job));

KILN_INLINE uint64_t mirror_of(const void* workspace, uint32_t aiv) {
  return reinterpret_cast<uint64_t>(workspace) +
         (get_coreid() / (kIsAic ? 1 : 2) * 2 + aiv) * kWorkspaceBytesPerAiv;
}
KILN_INLINE Mailbox* mailbox_after(uint64_t mirror) {
  return reinterpret_cast<Mailbox*>(mirror + kWorkspaceBytesPerAiv - sizeof(Mailbox));
}

KILN_INLINE uint64_t peek(const uint64_t& word) { return __kiln_load_bypass<Type::u64>(&word); }
KILN_INLINE void poke(uint64_t& word, uint64_t value) {
  __kiln_store_bypass<Type::u64>(value, &word);
}

inline uint64_t last_posted;
// The AIC has run the InitBuffer calls that come before REGIST_MATMUL_OBJ, and no others.
inline uint32_t a1_known_to_aic;

__aicore__ inline __attribute__((noinline)) void await_reply() {
  const Mailbox* box = mailbox_after(cube_service.staging);
  while (peek(box->done) != last_posted) {
  }
}

// All earlier work of this AIV precedes the request.
__aicore__ inline __attribute__((noinline)) void post(uint64_t request, const void* data,
                                                      uint32_t bytes) {
  if (cube_service.copy == nullptr) {
    __kiln_report_finding(Finding::state, Severity::fatal,
                          "vector code uses a Matmul object, but no AIC serves it",
                          "call REGIST_MATMUL_OBJ first, or define ASCENDC_CUBE_ONLY and call the "
                          "object on the AIC");
  }
  await_reply();
  Mailbox* box = mailbox_after(cube_service.staging);
  __kiln_pipe_barrier(PIPE_ALL);
  for (uint32_t i = 0; i < bytes / 8; ++i) {
    uint64_t word;
    __builtin_memcpy(&word, static_cast<const char*>(data) + 8 * i, sizeof word);
    poke(box->words[i], word);
  }
  __kiln_dsb();
  last_posted = (last_posted / Mailbox::kRequests + 1) * Mailbox::kRequests + request;
  poke(box->posted, last_posted);
}

__aicore__ inline void forward_copy(const L1Copy& copy) {
  const uint32_t a1_end = GetTPipePtr()->arena(AscendC::TPosition::A1).bottom;
  if (copy.dst >= a1_known_to_aic && copy.dst < a1_end) {
    rules::report_vector_core_fills_a1();
  }
  post(Mailbox::kCopy, &copy, sizeof copy);
  await_reply();
}

template <class Message>
KILN_INLINE Message read_message(const Mailbox& box) {
  uint64_t words[sizeof(Message) / 8];
  for (uint32_t i = 0; i < sizeof(Message) / 8; ++i) words[i] = peek(box.words[i]);
  return __builtin_bit_cast(Message, words);
}

// The life of a kernel's Matmul objects. On a serving AIC, it is spent in the constructor.
class Session {
 public:
  template <class... Arguments>
  KILN_INLINE Session(AscendC::TPipe* pipe, __gm__ uint8_t* workspace, Arguments&&... arguments) {
    enrol(pipe, arguments...);
    if (count_ > kMaxObjects) refuse("a kernel takes at most 4 Matmul objects", "reuse an object");
    if constexpr (kServed) {
      if (workspace == nullptr) {
        __kiln_report_finding(Finding::state, Severity::fatal,
                              "a Matmul object driven by vector code has no system workspace",
                              "pass the kernel a __kfc_workspace__ argument of 16 MiB");
      }
      for (uint32_t id = 0; id < 2 * count_; ++id) __kiln_claim_cross(id, "the Matmul object");
      if constexpr (kIsAic) {
        serve(workspace, arguments...);
      } else {
        cube_service = {forward_copy, mirror_of(workspace, AscendC::GetSubBlockIdx())};
        AscendC::detail::served_objects = count_;
        pipe->adopt_l1_buffers();
        a1_known_to_aic = pipe->arena(AscendC::TPosition::A1).bottom;
        last_posted = 0;
        __kiln_own_cross();
        __kiln_cross_wait(kReadyId, PIPE_S, 2);
      }
    }
  }

  KILN_INLINE ~Session() {
    if constexpr (kServed && !kIsAic) {
      post(Mailbox::kQuit + get_subblockdim() - 1, nullptr, 0);
      cube_service = {};
    }
  }

 private:
  static constexpr uint32_t kReadyId = 0;

  template <class T>
  static constexpr bool kIsTiling = !std::is_class_v<T>;

  KILN_INLINE void enrol(AscendC::TPipe*) {}
  template <class Object>
  KILN_INLINE void enrol(AscendC::TPipe* pipe, Object& object) {
    object.enrol(pipe, count_++);
  }
  template <class Object, class Next, class... Rest>
  KILN_INLINE void enrol(AscendC::TPipe* pipe, Object& object, Next& next, Rest&... rest) {
    enrol(pipe, object);
    if constexpr (kIsTiling<Next>) {
      if (next != nullptr && !(kServed && kIsAic)) object.Init(next, pipe);
      enrol(pipe, rest...);
    } else {
      enrol(pipe, next, rest...);
    }
  }

  template <class Object>
  KILN_INLINE static void offer(Object& object, uint64_t request, const Mailbox& box) {
    if constexpr (!kIsTiling<Object>) {
      if (object.index() == request) object.run(read_message<Job>(box));
    }
  }

  template <class... Arguments>
  KILN_INLINE static void serve(const void* workspace, Arguments&... arguments) {
    Mailbox* const boxes[2] = {mailbox_after(mirror_of(workspace, 0)),
                               mailbox_after(mirror_of(workspace, 1))};
    for (Mailbox* box : boxes) {
      poke(box->posted, 0);
      poke(box->done, 0);
    }
    __kiln_dsb();
    __kiln_own_cross();
    __kiln_cross_set(PIPE_FIX, 2, kReadyId);
    uint64_t served[2] = {};
    uint64_t gone = 0;
    for (bool serving = true; serving;) {
      uint64_t posted[2];
      do {
        posted[0] = peek(boxes[0]->posted);
        posted[1] = peek(boxes[1]->posted);
      } while (posted[0] == served[0] && posted[1] == served[1]);
#pragma nounroll
      for (uint32_t aiv = 0; aiv < 2; ++aiv) {
        if (posted[aiv] == served[aiv]) continue;
        served[aiv] = posted[aiv];
        const uint64_t request = posted[aiv] % Mailbox::kRequests;
        if (request >= Mailbox::kQuit) serving = ++gone <= request - Mailbox::kQuit;
        if (request == Mailbox::kCopy) issue(read_message<L1Copy>(*boxes[aiv]));
        (offer(arguments, request, *boxes[aiv]), ...);
        __kiln_pipe_barrier(PIPE_ALL);
        poke(boxes[aiv]->done, posted[aiv]);
      }
    }
  }

  uint32_t count_ = 0;
};

}  // namespace kiln::matmul
