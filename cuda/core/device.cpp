// The memory model in CUDA: a buffer is one pitched allocation, and the queue is one stream.
#include "cuda/core/device.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/host_memory.hpp"
#include "core/pitched_buffer.hpp"
#include "core/process_limits.hpp"
#include "cuda/core/api.hpp"
#include "cuda/core/rates.hpp"
#include "cuda/core/transfer.hpp"

namespace runnel::detail::cuda {
namespace {

int device_count() {
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "find its driver");
  if (driver == 0) throw DeviceError("no NVIDIA driver is installed");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess && status != cudaErrorNoDevice && address_space_limit() != unlimited) {
    cudaGetLastError();
    throw DeviceError(fmt::format(
        "CUDA could not start: {}; it reserves much address space, which ulimit has limited",
        cudaGetErrorString(status)));
  }
  check(status, "find a GPU");
  return count;
}

int attribute(cudaDeviceAttr which, int index) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, which, index), "describe a GPU");
  return value;
}

DeviceInfo describe_device(int index) {
  cudaDeviceProp properties{};
  int driver = 0;
  check(cudaGetDeviceProperties(&properties, index), "describe a GPU");
  check(cudaDriverGetVersion(&driver), "find its driver");
  return {
      .backend = Backend::cuda,
      .index = index,
      .name = properties.name,
      .driver = fmt::format("CUDA {}.{}, compute capability {}.{}", driver / 1000,
                            driver % 1000 / 10, properties.major, properties.minor),
      .memory_bytes = static_cast<std::int64_t>(properties.totalGlobalMem),
      .limits = {{"multiprocessors", properties.multiProcessorCount},
                 {"shared_memory_bytes", static_cast<std::int64_t>(properties.sharedMemPerBlock)},
                 {"l2_cache_bytes", properties.l2CacheSize}},
      .uuid = fmt::format(
          "{:02x}", fmt::join(std::bit_cast<std::array<std::uint8_t, 16>>(properties.uuid), ""))};
}

Hardware hardware_of(int index) {
  return {.multiprocessors = attribute(cudaDevAttrMultiProcessorCount, index),
          .capability = 10 * attribute(cudaDevAttrComputeCapabilityMajor, index) +
                        attribute(cudaDevAttrComputeCapabilityMinor, index),
          .float64_ratio = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio, index)};
}

/// The context that every user of the runtime API shares on a GPU. As with them, it is kept until
/// the process ends.
CUcontext primary_context(int index) {
  CUdevice device = 0;
  CUcontext context = nullptr;
  check_driver(RUNNEL_FIND(driver(), cuDeviceGet)(&device, index), "find a GPU");
  check_driver(RUNNEL_FIND(driver(), cuDevicePrimaryCtxRetain)(&context, device), "start the GPU");
  return context;
}

Owned<cudaStream_t, cudaStreamDestroy> create_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
  return Owned<cudaStream_t, cudaStreamDestroy>(stream);
}

/// Allocating and freeing each take the driver as long as a small job, so buffers up to this size
/// come from a pool, which keeps up to twice as much for later ones.
constexpr std::int64_t pooled_bytes = 64 << 20;

/// Null where the driver has no pools.
Owned<cudaMemPool_t, cudaMemPoolDestroy> create_pool(int index) {
  if (attribute(cudaDevAttrMemoryPoolsSupported, index) == 0) return nullptr;
  cudaMemPoolProps properties{.allocType = cudaMemAllocationTypePinned};
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = index;
  cudaMemPool_t handle = nullptr;
  check(cudaMemPoolCreate(&handle, &properties), "create a memory pool");
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool(handle);
  std::uint64_t kept = 2 * pooled_bytes;
  check(cudaMemPoolSetAttribute(handle, cudaMemPoolAttrReleaseThreshold, &kept), "size its pool");
  return pool;
}

class CudaEvent final : public Event {
 public:
  explicit CudaEvent(cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "create an event");
    event_.reset(event);
    check(cudaEventRecord(event, stream), "record an event");
  }

  void wait() override { check(cudaEventSynchronize(event_.get()), "finish its work"); }

  void hold_back(cudaStream_t stream) const {
    check(cudaStreamWaitEvent(stream, event_.get()), "follow the caller's stream");
  }

  double seconds_since(Event& earlier) override {
    wait();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, static_cast<CudaEvent&>(earlier).event_.get(),
                               event_.get()),
          "read its timer");
    return milliseconds / 1e3;
  }

 private:
  Owned<cudaEvent_t, cudaEventDestroy> event_;
};

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(int threads) : stream_(create_stream()), transfers_(stream(), threads) {}

  [[nodiscard]] cudaStream_t stream() const { return stream_.get(); }

  void upload(View to, const void* from, std::int64_t pitch) override {
    transfers_.upload(to, static_cast<const std::byte*>(from), pitch);
  }

  void download(void* to, std::int64_t pitch, View from) override {
    transfers_.download(static_cast<std::byte*>(to), pitch, from);
  }

  void copy(View to, View from, Transpose transpose) override {
    if (!to.empty()) launch_copy(to, from, transpose, stream());
  }

  void launch(const Pass& pass) override {
    if (pass.blocks > 0) launch_pass(pass, stream());
  }

  std::unique_ptr<Event> record() override { return std::make_unique<CudaEvent>(stream()); }
  void hand_over() override { check(cudaStreamSynchronize(stream()), "finish its work"); }
  [[nodiscard]] std::string_view timer() const override { return "CUDA events"; }

 private:
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Transfers transfers_;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const DeviceRequest& request)
      : info_(describe_device(request.index)),
        hardware_(hardware_of(request.index)),
        request_(request),
        context_(primary_context(request.index)) {
    const DeviceScope scope(*this);
    check_kernels_load();
    auto pool = create_pool(request.index);
    queue_ = std::make_unique<CudaQueue>(request.threads);
    pool_ = std::move(pool);
  }

  /// With no context current, any call of the runtime would start one on GPU 0.
  ~CudaDevice() override {
    destroy_on(*this, queue_);
    destroy_on(*this, pool_);
  }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] Capabilities capabilities() const override {
    return {.has_pointers = true,
            .runs_passes = true,
            .relaxations = hardware_.relaxation_rate(ElementType::i32)};
  }
  Queue& queue() override { return *queue_; }
  std::unique_ptr<Device> open_twin() override {
    return std::make_unique<CudaDevice>(request_.for_twin());
  }
  [[nodiscard]] LaunchTarget target() const {
    return {queue_->stream(),
            std::min<std::int64_t>(2 * hardware_.multiprocessors, request_.caps.resident_blocks),
            hardware_.capability};
  }

  /// Rows are padded to whole cache lines, so kernels may read aligned vectors up to a row's end.
  std::unique_ptr<Buffer> allocate(Shape shape) override {
    const std::int64_t pitch = round_up(shape.columns * shape.element_bytes, 128);
    const std::int64_t bytes = std::max<std::int64_t>(shape.rows * pitch, 1);
    void* data = nullptr;
    cudaStream_t stream = queue_->stream();
    const bool is_pooled = pool_ && (bytes <= pooled_bytes || follows_streams_);
    const cudaError_t status = is_pooled
                                   ? cudaMallocFromPoolAsync(&data, bytes, pool_.get(), stream)
                                   : cudaMalloc(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      require_memory("a buffer", "on " + info_.name, static_cast<double>(bytes), free_memory());
    }
    check(status, "allocate memory");
    const auto free = [=](void* memory) {
      is_pooled ? cudaFreeAsync(memory, stream) : cudaFree(memory);
      // The pool gives back what it may not keep only at a wait.
      if (is_pooled && bytes > pooled_bytes) cudaStreamSynchronize(stream);
    };
    return std::make_unique<PitchedBuffer>(shape, data, pitch, std::shared_ptr<void>(data, free));
  }

  std::unique_ptr<Buffer> borrow(void* data, Shape shape, std::int64_t pitch) override {
    if (shape.rows > 0 && shape.columns > 0) {
      check_is_ours(data);
      check_is_ours(static_cast<std::byte*>(data) + (shape.rows - 1) * pitch +
                    shape.columns * shape.element_bytes - 1);
    }
    return std::make_unique<PitchedBuffer>(shape, data, pitch);
  }

  void follow(std::optional<void*> stream) override {
    if (!stream) return check(cudaDeviceSynchronize(), "finish the caller's work");
    follows_streams_ = true;
    auto* const callers = static_cast<cudaStream_t>(*stream);
    if (cudaStreamQuery(callers) == cudaSuccess) return;
    cudaGetLastError();  // That it is busy must not be blamed on a later launch.
    CudaEvent(callers).hold_back(queue_->stream());
  }

  std::optional<std::int64_t> free_bytes() override { return free_memory(); }

  /// At most a tenth of a second on a multiprocessor that lacks the fused add-min.
  [[nodiscard]] std::int64_t batch_work() const override {
    return std::min(request_.caps.batch_work, (std::int64_t{1} << 31) * hardware_.multiprocessors);
  }

  [[nodiscard]] std::optional<double> relaxation_rate(ElementType type) const override {
    return hardware_.relaxation_rate(type);
  }

 private:
  static std::int64_t free_memory() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measure its memory");
    return static_cast<std::int64_t>(free);
  }

  void check_is_ours(const void* address) const {
    cudaPointerAttributes attributes{};
    check(cudaPointerGetAttributes(&attributes, address), "inspect a pointer");
    if (attributes.type == cudaMemoryTypeManaged) return;
    if (attributes.type != cudaMemoryTypeDevice || attributes.device != info_.index) {
      throw InputError(
          fmt::format("the array does not lie in the memory of CUDA device {}", info_.index));
    }
  }

  /// The runtime works in whichever context is current. Going back by cudaSetDevice would start a
  /// context on the caller's GPU, which is number 0 if it has never chosen one.
  void enter() override {
    if (depth_ == 0) {
      check_driver(get_context_(&callers_context_), "find the current GPU");
      check_driver(set_context_(context_), "start the GPU");
    }
    ++depth_;
  }

  void leave() noexcept override {
    if (--depth_ == 0) set_context_(callers_context_);
  }

  DeviceInfo info_;
  Hardware hardware_;
  DeviceRequest request_;
  CUcontext context_;
  CUcontext callers_context_ = nullptr;
  decltype(cuCtxGetCurrent)* get_context_ = RUNNEL_FIND(driver(), cuCtxGetCurrent);
  decltype(cuCtxSetCurrent)* set_context_ = RUNNEL_FIND(driver(), cuCtxSetCurrent);
  int depth_ = 0;
  /// cudaFree would wait for all of the caller's streams, so then even large buffers are pooled.
  bool follows_streams_ = false;
  Owned<cudaMemPool_t, cudaMemPoolDestroy> pool_;
  std::unique_ptr<CudaQueue> queue_;
};

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices(device_count());
  for (int index = 0; index < std::ssize(devices); ++index) devices[index] = describe_device(index);
  return devices;
}

std::unique_ptr<Device> open_device(const DeviceRequest& request) {
  if (const int count = device_count(); request.index >= count) {
    throw DeviceError(fmt::format("there is no device {}; it has {}", request.index, count));
  }
  return std::make_unique<CudaDevice>(request);
}

LaunchTarget launch_target(Device& device) {
  return static_cast<CudaDevice&>(device).target();
}

}  // namespace runnel::detail::cuda
