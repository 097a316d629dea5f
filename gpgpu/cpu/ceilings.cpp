// Loops that each do one thing as fast as the cores can. The twins of
// shaders/measure/ceilings.glsl.
#include "cpu/backend.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include "core/host_memory.hpp"
#include "core/parallel.hpp"
#include "cpu/core/device.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/ceilings.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>  // Must come before highway.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace runnel::detail::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// As many as fit in the registers of AVX2 beside their operands.
constexpr int chains = 12;
constexpr int step_length = 256;

template <typename T>
using ChainTag = hn::CappedTag<T, (HWY_HAVE_SCALABLE ? 16 : 64) / sizeof(T)>;

struct MultiplyAdd {
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector chain, Vector a, Vector b) const {
    return hn::MulAdd(chain, a, b);
  }
};

struct AddMin {
  template <typename Vector>
  HWY_INLINE Vector operator()(Vector chain, Vector a, Vector b) const {
    return hn::Min(b, hn::Add(chain, a));
  }
};

/// Applies the operation to independent chains in registers. Returns how many lanes it worked on.
template <typename T, typename Operation>
HWY_NOINLINE double run_chains(int steps, T a, T b, Operation operation) {
  const ChainTag<T> tag;
  std::array<hn::Vec<ChainTag<T>>, chains> values;
  for (int i = 0; i < chains; ++i) values[i] = hn::Iota(tag, static_cast<T>(i));
  const auto first = hn::Set(tag, a);
  const auto second = hn::Set(tag, b);
  for (int done = 0; done < steps * step_length; ++done) {
#pragma GCC unroll 12
    for (int i = 0; i < chains; ++i) values[i] = operation(values[i], first, second);
  }
  // Without this the compiler would drop the loop.
  for (const auto& value : values) [[maybe_unused]]
    const volatile T kept = hn::GetLane(value);
  return 1.0 * steps * step_length * chains * static_cast<double>(hn::MaxLanes(tag));
}

void add_runs(const float* a, const float* b, float* c, std::int64_t count) {
  const ChainTag<float> tag;
  for (std::int64_t i = 0; i < count; i += hn::MaxLanes(tag)) {
    // Past the cache, so that c is not read before it is written.
    hn::Stream(hn::Add(hn::Load(tag, a + i), hn::Load(tag, b + i)), tag, c + i);
  }
  hwy::FlushStream();
}

class CpuCeilings final : public measure::CeilingKernels {
 public:
  explicit CpuCeilings(int threads) : threads_(threads) {}

  double add_arrays() override {
    constexpr std::int64_t count = array_bytes / 4;
    const bool is_new = arrays_.data() == nullptr;
    if (is_new) arrays_ = HostMemory(3 * array_bytes);
    auto* a = reinterpret_cast<float*>(arrays_.data());
    parallel_for(threads_, count, 1 << 19, [&](std::int64_t first, std::int64_t last) {
      if (is_new) std::fill(a + first, a + last, 1.5F);
      if (is_new) std::fill(a + count + first, a + count + last, 2.5F);
      add_runs(a + first, a + count + first, a + 2 * count + first, last - first);
    });
    return 3.0 * array_bytes;
  }

  double multiply_add(int steps) override {
    return on_every_thread(
        [&] { return run_chains<float>(steps, 0.5F, static_cast<float>(steps), MultiplyAdd()); });
  }

  double add_min(ElementType type, int steps) override {
    return visit_type(type, [&]<typename T>(T) {
      return on_every_thread([&] {
        return run_chains<T>(steps, static_cast<T>(threads_), static_cast<T>(steps), AddMin());
      });
    });
  }

 private:
  template <typename Run>
  [[nodiscard]] double on_every_thread(Run run) const {
    std::atomic<double> work = 0;
    parallel_for(threads_, 4 * threads_, 1, [&](std::int64_t, std::int64_t) { work += run(); });
    return work;
  }

  int threads_;
  HostMemory arrays_;
};

void make_ceilings(int threads, std::unique_ptr<measure::CeilingKernels>& kernels) {
  kernels = std::make_unique<CpuCeilings>(threads);
}

}  // namespace
}  // namespace runnel::detail::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace runnel::detail::cpu {

HWY_EXPORT(make_ceilings);

std::unique_ptr<measure::CeilingKernels> build_ceilings(Device& device) {
  std::unique_ptr<measure::CeilingKernels> kernels;
  HWY_DYNAMIC_DISPATCH(make_ceilings)(threads_of(device), kernels);
  return kernels;
}

}  // namespace runnel::detail::cpu
#endif
