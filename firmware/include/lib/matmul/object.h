// The Matmul object gathers its caller's settings into a job, and checks them on the way.
#pragma once

#include "lib/matmul/checks.h"
#include "lib/matmul/service.h"

namespace AscendC {

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE,
          const MatmulConfig& kConfig = CFG_NORM>
class Matmul {
  using A = typename A_TYPE::T;
  using B = typename B_TYPE::T;
  using C = typename C_TYPE::T;
  using Bias = typename BIAS_TYPE::T;
  using Job = kiln::matmul::Job;
  using Declared = kiln::matmul::Declared;
  using Space = kiln::Space;

  template <class Type>
  static constexpr bool kLegalInput =
      Type::format == CubeFormat::NZ ||
      (kiln::space_of(Type::pos) != Space::l1 &&
       (Type::format == CubeFormat::ND || Type::format >= CubeFormat::VECTOR));
  static_assert(kLegalInput<A_TYPE> && kLegalInput<B_TYPE>,
                "A and B are ND, NZ, VECTOR or COLUMN_MAJOR, and in TSCM they are NZ");
  static_assert(kiln::bits_of<A> == kiln::bits_of<B>, "A and B must have elements of one width");
  static_assert(!kConfig.enableMixDualMaster, "Kiln's Matmul object lacks enableMixDualMaster");
  static_assert(C_TYPE::pos != TPosition::CO1, "Kiln's Matmul object cannot leave C in CO1");

  static constexpr bool kServed = kiln::matmul::kServed;
  // In a mixed kernel, one kind of core passes over every call.
  static constexpr bool kCaller = kServed ? !kiln::kIsAic : kiln::kRunsCube;

 public:
  KILN_INLINE void Init(const TCubeTiling* tiling, TPipe* pipe = nullptr) {
    staging_.pipe = pipe != nullptr ? pipe : GetTPipePtr();
    SetOrgShape(tiling->M, tiling->N, tiling->Ka, tiling->Kb);
    job_.m = tiling->singleCoreM;
    job_.n = tiling->singleCoreN;
    job_.k = tiling->singleCoreK;
    job_.base_m = tiling->baseM;
    job_.base_n = tiling->baseN;
    job_.base_k = tiling->baseK;
    job_.n_first = kConfig.iterateOrder == IterateOrder::UNDEF
                       ? tiling->iterateOrder == 1
                       : kConfig.iterateOrder == IterateOrder::ORDER_N;
    bias_enabled_ = tiling->isBias != 0;
    note_ = tiling->depthBL1CacheUB;
    if constexpr (kCaller) kiln::matmul::check_l1_plan(*tiling);
    if (kCaller && has_note()) {
      kiln::matmul::check_tiling<A_TYPE>("A", Declared::from(note_, 0));
      kiln::matmul::check_tiling<B_TYPE>("B", Declared::from(note_, 1));
      kiln::matmul::check_tiling<C_TYPE>("C", Declared::from(note_, 2));
    }
  }

  KILN_INLINE void SetOrgShape(int m, int n, int k) { SetOrgShape(m, n, k, k); }
  // `kc`, if not 0, is the width of C.
  KILN_INLINE void SetOrgShape(int m, int n, int ka, int kb, int kc = 0) {
    a_.whole_lines = m;
    a_.whole_k = ka;
    b_.whole_lines = n;
    b_.whole_k = kb;
    c_width_ = kc != 0 ? kc : n;
  }
  // -1 keeps a size.
  KILN_INLINE void SetTail(int m = -1, int n = -1, int k = -1) {
    if (m != -1) job_.m = m;
    if (n != -1) job_.n = n;
    if (k != -1) job_.k = k;
    next_tile_ = 0;
  }
  KILN_INLINE void SetSingleShape(int m, int n, int k) { SetTail(m, n, k); }
  KILN_INLINE void SetSubBlockIdx(uint8_t aiv) { job_.c.aiv = aiv; }
  KILN_INLINE void SetHF32(bool on = false, int32_t rounding = 0) {
    job_.hf32 = on ? 1 + rounding : 0;
  }

  template <template <class> class Tensor>
  KILN_INLINE void SetTensorA(const Tensor<A>& a, bool transposed = false) {
    set_input<A_TYPE>(a_, "A", 0, a, transposed);
  }
  template <template <class> class Tensor>
  KILN_INLINE void SetTensorB(const Tensor<B>& b, bool transposed = false) {
    set_input<B_TYPE>(b_, "B", 1, b, transposed);
  }

  template <template <class> class Tensor>
  KILN_INLINE void SetBias(const Tensor<Bias>& bias) {
    if constexpr (kCaller) {
      kiln::matmul::check_position<BIAS_TYPE>("bias", kiln::space_of(bias));
      if (!bias_enabled_) {
        kiln::matmul::disagree(kiln::Severity::error, "bias", "set", "leaves it out",
                               "Matmul's %s is %s here, but the tiling %s");
      }
      job_.bias = reachable(bias);
      job_.bias_resident = kiln::space_of(bias) == Space::l1;
      job_.has_bias = true;
    }
  }
  KILN_INLINE void DisableBias() { job_.has_bias = false; }
  KILN_INLINE void ClearBias() { DisableBias(); }

  KILN_INLINE void SetQuantScalar(uint64_t parameter) {
    job_.scales = Job::Scales::scalar;
    job_.scale = parameter;
  }
  KILN_INLINE void SetQuantVector(const GlobalTensor<uint64_t>& parameters) {
    job_.scales = Job::Scales::per_column;
    job_.scale = parameters.address();
  }

  // Moves to the next tile of C. For vector code, the product is made when GetTensorC asks for it,
  // so nothing has to be kept in between.
  template <bool kSync = true>
  KILN_INLINE bool Iterate(bool accumulate = false) {
    if (!kCaller || next_tile_ >= prepare()) {
      next_tile_ = 0;
      return false;
    }
    job_.first_tile = next_tile_++;
    if constexpr (kServed) {
      if (accumulate) {
        kiln::refuse("vector code cannot accumulate in the L0C that both AIVs share",
                     "add the partial results with enAtomic, or define ASCENDC_CUBE_ONLY");
      }
      if (!kSync && KILN_ARCH == 2201 && !has_workspace_) kiln::matmul::report_no_workspace();
      // Without waiting, one call stands for all tiles, which GetTensorC then takes in turn.
      if (!kSync) next_tile_ = 0;
      streaming_ = !kSync;
    } else {
      submit(1, true, false, accumulate);
    }
    return true;
  }

  // `atomic` is 1, 2 or 3 to add, or to take the maximum or minimum.
  template <bool kSync = true, template <class> class Tensor>
  KILN_INLINE void GetTensorC(const Tensor<C>& c, uint8_t atomic = 0, bool sequential = false) {
    if constexpr (kCaller) {
      set_output(c, atomic, sequential);
      submit(1, kServed, true, false);
      finish(c, true);
      if (streaming_) ++job_.first_tile;
    }
  }

  template <bool kSync = true, template <class> class Tensor>
  KILN_INLINE void IterateAll(const Tensor<C>& c, uint8_t atomic = 0, bool sequential = false,
                              bool will_wait = false) {
    if constexpr (kCaller) {
      const uint32_t tiles = prepare();
      if (sequential && tiles > 1) {
        kiln::refuse("IterateAll writes sequentially only a result of one tile",
                     "use Iterate and GetTensorC");
      }
      set_output(c, atomic, sequential);
      job_.first_tile = next_tile_ = 0;
      submit(tiles, true, true, false);
      if (kSync || kiln::space_of(c) != Space::gm) finish(c, false);
      if (!kSync && will_wait) ++signals_;
    }
  }

  KILN_INLINE void WaitIterateAll() {
    if constexpr (kServed && kCaller) {
      if (signals_-- == 0) kiln::matmul::report_endless_wait();
      kiln::matmul::await_reply();
    }
  }

  // Kiln's object needs no room of its caller's, but the vendor's does.
  template <class Workspace>
  KILN_INLINE void SetWorkspace(const Workspace&, int = 0) {
    has_workspace_ = true;
  }
  KILN_INLINE void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}

  KILN_INLINE void End() {
    next_tile_ = 0;
    job_.has_bias = false;
  }

  // For kiln::matmul::Session.
  KILN_INLINE void enrol(TPipe* pipe, uint32_t index) {
    staging_.pipe = pipe;
    index_ = index;
  }
  KILN_INLINE uint32_t index() const { return index_; }
  KILN_INLINE void run(const Job& job) { kiln::matmul::Engine<A, B, C, Bias>::run(staging_, job); }

 private:
  struct Input {
    uint64_t address = 0;
    uint32_t bytes = 0;  // of a tensor on chip
    uint32_t whole_lines = 0;
    uint32_t whole_k = 0;
    Space space = Space::gm;
    bool transposed = false;
    bool given = false;
    bool queued = false;  // in a buffer of a TSCM queue
  };

  KILN_INLINE bool has_note() const { return note_ >> 3 * Declared::kBits == Declared::kVersion; }

  // The address at which the AIC finds the tensor.
  template <class T>
  KILN_INLINE static uint64_t reachable(const GlobalTensor<T>& tensor) {
    return tensor.address();
  }
  template <class T>
  KILN_INLINE static uint64_t reachable(const LocalTensor<T>& tensor) {
    if (tensor.space() != Space::ub) return tensor.address();
    if constexpr (kServed) {
      const uint64_t mirrored = kiln::cube_service.staging + tensor.address();
      kiln::matmul::await_reply();
      __kiln_pipe_barrier(PIPE_ALL);
      __kiln_copy_ubuf_to_gm_align(mirrored, tensor.address(), 1, tensor.GetLength());
      __kiln_pipe_barrier(PIPE_ALL);
      return mirrored;
    }
    kiln::refuse("an AIC cannot read a Matmul operand in UB", "drive the object from vector code");
    return 0;
  }

  template <class Type, template <class> class Tensor, class T>
  KILN_INLINE void set_input(Input& input, const char* name, uint32_t operand,
                             const Tensor<T>& tensor, bool transposed) {
    if constexpr (kCaller) {
      const Declared noted = Declared::from(note_, operand);
      kiln::matmul::check_position<Type>(name, kiln::space_of(tensor));
      kiln::matmul::check_transposition<Type>(name, transposed, has_note() ? &noted : nullptr);
      input.address = reachable(tensor);
      input.space = kiln::space_of(tensor);
      input.transposed = transposed != (Type::format == CubeFormat::COLUMN_MAJOR);
      input.given = true;
      if constexpr (std::is_same_v<Tensor<T>, LocalTensor<T>>) {
        input.bytes = tensor.GetLength();
        input.queued = input.space == Space::l1 && tensor.buffer() != tensor.kNoBuffer &&
                       detail::buffers[tensor.buffer()].queue != 0;
      }
      next_tile_ = 0;
    }
  }

  // In GM the matrix is the whole one; on chip it is this core's share.
  template <class Type>
  KILN_INLINE kiln::matmul::Operand operand_of(const Input& input, const char* name, uint32_t share,
                                               bool along_k) const {
    const bool whole = input.space == Space::gm ||
                       (KILN_ARCH != 2201 && kConfig.doMultiDataLoad && input.space == Space::l1);
    const uint32_t k = whole ? input.whole_k : job_.k;
    const uint32_t lines = whole ? input.whole_lines : share;
    const uint32_t rows = AlignUp(along_k ? lines : k, 16);
    const uint32_t cols = along_k ? k : lines;
    const uint32_t row_bytes = AlignUp(kiln::bytes_of<typename Type::T>(cols), ONE_BLK_SIZE);
    if (input.queued) {
      __kiln_queue_resident(Space::l1, input.address, rows * row_bytes, name);
    } else if (input.space == Space::l1 && rows * row_bytes > input.bytes) {
      __kiln_report_finding(
          kiln::Finding::queue, kiln::Severity::error,
          "operand %s is not wholly resident: it takes %d bytes, and its tensor holds %d",
          "make the tensor large enough for this core's whole share, or use more cores", name,
          rows * row_bytes, input.bytes);
    }
    const bool nz = Type::format == CubeFormat::NZ || input.space == Space::l1;
    if (KILN_ARCH == 2201 && !kConfig.intrinsicsCheck && !nz) {
      kiln::matmul::check_inner_axis(name, along_k ? job_.k : share);
    }
    return {input.address, nz ? rows : cols, input.space == Space::l1, nz, along_k};
  }

  // Gives the number of tiles.
  KILN_INLINE uint32_t prepare() {
    if (!a_.given || !b_.given || job_.base_m == 0 || job_.base_n == 0) {
      __kiln_report_finding(kiln::Finding::state, kiln::Severity::fatal,
                            "the Matmul object lacks A, B or a tiling with tile sizes",
                            "call REGIST_MATMUL_OBJ or Init, SetTensorA and SetTensorB first");
    }
    job_.a = operand_of<A_TYPE>(a_, "Matmul's A", job_.m, !a_.transposed);
    job_.b = operand_of<B_TYPE>(b_, "Matmul's B", job_.n, b_.transposed);
    return job_.k == 0 ? 0 : DivCeil(job_.m, job_.base_m) * DivCeil(job_.n, job_.base_n);
  }

  template <class Tensor>
  KILN_INLINE void set_output(const Tensor& c, uint8_t atomic, bool sequential) {
    kiln::matmul::Output& out = job_.c;
    out.space = kiln::space_of(c);
    kiln::matmul::check_position<C_TYPE>("C", out.space);
    const uint32_t rows = out.space == Space::gm ? a_.whole_lines : job_.m;
    out.address = c.address();
    out.layout = kiln::FixLayout::nd;
    out.stride = out.space == Space::gm ? c_width_ : job_.n;
    if (C_TYPE::format == CubeFormat::ND_ALIGN)
      out.stride = AlignUp(out.stride, ONE_BLK_SIZE / sizeof(C));
    if (C_TYPE::format == CubeFormat::NZ) {
      out.layout = kiln::FixLayout::nz;
      out.stride = (out.space == Space::l1 ? AlignUp(rows, 16) : rows) * (sizeof(C) == 1 ? 32 : 16);
    } else if (C_TYPE::format == CubeFormat::COLUMN_MAJOR) {
      out.layout = kiln::FixLayout::dn;
      out.stride = rows;
    }
    out.atomic = atomic;
    out.sequential = sequential;
    if (kServed) out.aiv = GetSubBlockIdx();
    if (kThroughGm && out.space == Space::ub) {
      out.space = Space::gm;
      out.address += kiln::cube_service.staging;
    }
  }

  KILN_INLINE void submit(uint32_t tiles, bool multiplies, bool stores, bool accumulate) {
    job_.tiles = tiles;
    job_.multiplies = multiplies;
    job_.stores = stores;
    job_.accumulate = accumulate;
    if constexpr (kServed && kCaller) {
      kiln::matmul::post(index_, &job_, sizeof job_);
    } else if constexpr (kCaller) {
      run(job_);
    }
  }

  // Waits for the AIC, and fetches a result that it could only leave in the mirror of UB.
  template <class Tensor>
  KILN_INLINE void finish(const Tensor& c, bool one_tile) {
    if constexpr (kServed && kCaller) kiln::matmul::await_reply();
    if constexpr (kThroughGm) {
      if (kiln::space_of(c) != Space::ub) return;
      const kiln::matmul::Tile part =
          one_tile ? tile_of(job_, job_.first_tile) : kiln::matmul::Tile{0, 0, job_.m, job_.n};
      const auto [offset, stride] = kiln::matmul::placement_of<C>(job_.c, part);
      constexpr uint32_t kC0 = sizeof(C) == 1 ? 32 : 16;
      const bool nz = job_.c.layout == kiln::FixLayout::nz;
      uint32_t bursts = nz ? DivCeil(part.n, kC0) : part.m;
      uint32_t bytes = (nz ? part.m * kC0 : part.n) * sizeof(C);
      const uint32_t gap = stride * sizeof(C) - bytes;
      if (gap == 0) bytes *= bursts;
      if (gap == 0) bursts = 1;
      if (bursts > 1 && stride * sizeof(C) % ONE_BLK_SIZE != 0) {
        kiln::refuse("the rows of Matmul's C in UB do not start on blocks",
                     "use CubeFormat::ND_ALIGN, or write the tiles sequentially");
      }
      __kiln_copy_gm_to_ubuf_align<kiln::raw_type_of<C>>(c.address() + offset * sizeof(C),
                                                         job_.c.address + offset * sizeof(C),
                                                         bursts, bytes, gap, gap / ONE_BLK_SIZE);
      __kiln_pipe_barrier(PIPE_ALL);
    }
  }

  static constexpr bool kThroughGm = kServed && KILN_ARCH == 2201;

  Job job_ = {};
  Input a_, b_;
  kiln::matmul::Staging staging_;
  uint32_t c_width_ = 0;
  uint32_t next_tile_ = 0;
  uint32_t note_ = 0;
  uint32_t index_ = 0;
  uint32_t signals_ = 0;  // that WaitIterateAll may wait for
  bool has_workspace_ = false;
  bool bias_enabled_ = false;
  bool streaming_ = false;
};

template <class A_TYPE, class B_TYPE, class C_TYPE, class BIAS_TYPE = C_TYPE,
          const MatmulConfig& kConfig = CFG_NORM>
using MatmulImpl = Matmul<A_TYPE, B_TYPE, C_TYPE, BIAS_TYPE, kConfig>;

}  // namespace AscendC
