// All that is done to a matrix besides solving it. Each step runs where the matrix lies, and only
// its result crosses the bus.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "core/engine.hpp"
#include "core/task_thread.hpp"
#include "paths/bands/band.hpp"
#include "paths/bands/totals.hpp"
#include "runnel/monitor.hpp"

namespace runnel::detail::apsp {

/// The job under which the registry lists a back end's passes.
inline constexpr const char* bands_job = "bands";

/// How much of Totals is wanted. Each has the count and the extremes.
enum class Detail {
  extent,
  weights,  ///< What kind of numbers they are. The diagonal counts where it is negative or NaN.
  sum,
  harmonic,  ///< The sum, and that of the reciprocals.
};

struct Reduce {
  Detail detail = Detail::extent;
  bool by_row = false;  ///< If not, there is one Totals for the band.
  /// A value has a reciprocal only above zero_floor + zero_share × the size of its offsets.
  double zero_floor = 0;
  double zero_share = 0;
};

enum class Mirror : bool { compare, take_lesser };

/// The passes of one device, on matrices that all lie there.
class PassKernels : public Kernels {
 public:
  /// No path anywhere, but for `edges`, whose ends are rows and columns. None is listed twice.
  virtual void fill(const StoredMatrix& to, std::span<const Edge> edges, const Monitor&) = 0;
  /// Writes the caller's numbers, cut off at `to.none`. Each row may overlay its own source.
  virtual void convert(const StoredMatrix& to, const Band& from, const Monitor&) = 0;
  /// Says whether one matrix is the other's transpose, or makes it so. They may be the same one.
  virtual bool mirror(const StoredMatrix& matrix, const StoredMatrix& image, Mirror how) = 0;
  [[nodiscard]] virtual std::vector<Totals> reduce(const Band&, const Reduce&, const Monitor&) = 0;
};

[[nodiscard]] std::unique_ptr<PassKernels> build_host_passes(Device& device);
/// For a device that runs_passes.
[[nodiscard]] std::unique_ptr<PassKernels> build_device_passes(Device& device);

/// The passes of one job, on matrices that lie anywhere. A stop throws Cancelled.
class Passes {
 public:
  Passes(Engine& engine, Monitor monitor);
  Passes(const Passes&) = delete;
  Passes& operator=(const Passes&) = delete;
  /// Even after a failure, the caller is about to have its arrays back, so it waits for the device.
  ~Passes();

  [[nodiscard]] Engine& engine() const { return engine_; }
  [[nodiscard]] const Monitor& monitor() const { return monitor_; }
  /// Where a matrix for this device is best made and read: there, unless it runs no passes.
  [[nodiscard]] Device& home_for(Device& device) const;
  /// How many rows of such a length are handled at a time on their way to somewhere else.
  [[nodiscard]] std::int64_t slice_rows(std::int64_t row_bytes) const;

  /// Undefined entries, in which the type's cap is no path.
  [[nodiscard]] StoredMatrix allocate(Device& device, ElementType type, std::int64_t rows,
                                      std::int64_t columns, bool in_one_piece = false) const;
  /// A caller's array of two axes.
  [[nodiscard]] StoredMatrix borrow(const Array& array);
  [[nodiscard]] Band band_of(const Matrix& matrix);

  // As in PassKernels, but that convert() also takes a band that lies elsewhere.
  void fill(const StoredMatrix& to, std::span<const Edge> edges) const;
  void convert(const StoredMatrix& to, const Band& from) const;
  bool mirror(const StoredMatrix& matrix, const StoredMatrix& image, Mirror how) const;
  [[nodiscard]] std::vector<Totals> reduce(const Band& band, const Reduce& what) const;
  [[nodiscard]] Totals total(const Band& band, Detail detail) const;

  /// The entries as they stand, on a device: the matrix itself if it lies there.
  [[nodiscard]] StoredMatrix moved(const StoredMatrix& matrix, Device& device) const;
  /// Between matrices of one type and size, of which one is on the host unless both are on one
  /// device.
  void copy(const StoredMatrix& to, const StoredMatrix& from) const;
  /// The band on the host. Only the entries that it has are sent, in their narrow type.
  [[nodiscard]] Band fetch(const Band& band) const;
  /// Fresh memory is slow to touch. So while the device works on a matrix that will be fetched
  /// whole, this touches the host's room for it. Destroying the result waits for that.
  [[nodiscard]] std::unique_ptr<TaskThread> prepare_fetch(const StoredMatrix& matrix);
  /// As fetch(), a slice at a time and in order, each crossing the bus while the last is taken. A
  /// band on the host comes whole.
  void fetch_slices(const Band& band, const BandTaker& take) const;

  /// Waits for all work on the caller's arrays, and throws if it failed.
  void finish();

 private:
  [[nodiscard]] std::unique_ptr<PassKernels> kernels_on(Device& device) const;
  [[nodiscard]] StoredMatrix gathered(const Band& band) const;
  [[nodiscard]] StoredMatrix host_room(const StoredMatrix& like, std::int64_t rows,
                                       std::int64_t columns) const;

  Engine& engine_;
  Monitor monitor_;
  Device* lender_ = nullptr;    ///< The device that has arrays of the caller's.
  mutable StoredMatrix spare_;  ///< From prepare_fetch().
};

/// Throws MemoryError, with the ways on, unless the host has room to keep such a result.
void require_room_for_result(std::int64_t rows, std::int64_t columns, ElementType type);

/// Passes::copy between the host and a device, through that device's queue or its twin's.
void transfer(Queue& queue, const StoredMatrix& to, const StoredMatrix& from,
              const Monitor& monitor);

}  // namespace runnel::detail::apsp
