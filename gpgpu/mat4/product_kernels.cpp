#include "mat4/product_kernels.hpp"

#include "core/folded_words.hpp"

namespace runnel::detail::mat4 {
namespace {

/// Where a storage buffer may have 2 GiB, one panel this wide holds over ten million matrices.
constexpr std::int64_t widest_row = 8192;

class BufferBatch final : public Batch {
 public:
  BufferBatch(Device& device, BufferKernels& kernels, const Products& host)
      : kernels_(kernels),
        host_(host),
        a_(device, std::ssize(host.a), widest_row),
        b_(device, std::ssize(host.b), widest_row),
        c_(device, std::ssize(host.c), widest_row) {
    a_.upload(host.a.data(), std::ssize(host.a));
    b_.upload(host.b.data(), std::ssize(host.b));
  }

  void multiply() override {
    kernels_.multiply({.a = {a_.view(), is_single(host_.a)},
                       .b = {b_.view(), is_single(host_.b)},
                       .c = c_.view(),
                       .count = host_.count(),
                       .form = host_.form});
  }

  void download() override { c_.download(host_.c.data(), std::ssize(host_.c)); }
  void overwrite() override { c_.upload(host_.c.data(), std::ssize(host_.c)); }

 private:
  BufferKernels& kernels_;
  Products host_;
  FoldedWords a_;
  FoldedWords b_;
  FoldedWords c_;
};

}  // namespace

std::unique_ptr<Batch> BufferKernels::upload(const Products& products) {
  return std::make_unique<BufferBatch>(device_, *this, products);
}

void add_variants(Registry& registry, Backend backend, const Recipe& simple, const Recipe& fast) {
  for (const Recipe* recipe : {&simple, &fast}) {
    registry.variants.push_back(
        {.job = job_name,
         .backend = backend,
         .name = recipe->name,
         .summary = recipe->summary,
         .types = {ElementType::f32},
         .type_limit = "4x4 products are computed in float32",
         .build = [build = recipe->build](Device& device, ElementType) { return build(device); },
         .stands_for_tuned = recipe == &fast});
  }
}

void add_variants(Registry& registry, Backend backend,
                  std::unique_ptr<Kernels> (*build)(Device&, Ownership)) {
  add_variants(registry, backend,
               {"per-thread", "a matrix a thread",
                [build](Device& device) { return build(device, Ownership::matrix_a_thread); }},
               {tuned_variant, "a row a thread, so that every access is coalesced",
                [build](Device& device) { return build(device, Ownership::row_a_thread); }});
}

}  // namespace runnel::detail::mat4
