#pragma once

#include <mpi.h>

#include <array>
#include <condition_variable>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <string_view>
#include <thread>
#include <type_traits>
#include <vector>

#include "common/failure.hpp"
#include "core/host_memory.hpp"

namespace runnel::mpi {

/// Some ranks, and this one's place among them.
struct Team {
  MPI_Comm ranks = MPI_COMM_NULL;
  int rank = 0;
  int size = 1;
};

/// Messages under way. It keeps their memory alive, even if whoever started them has failed.
struct Transfer {
  std::vector<MPI_Request> requests;
  std::shared_ptr<detail::HostMemory> memory;
};

/// Text in a value that ranks can exchange. Longer text is cut.
class ShortText {
 public:
  ShortText() = default;
  explicit ShortText(std::string_view text) { text.copy(bytes_.data(), bytes_.size() - 1); }
  [[nodiscard]] std::string text() const { return bytes_.data(); }

 private:
  std::array<char, 128> bytes_{};
};

[[nodiscard]] std::string host_name();
/// MPI's words for one of its error codes.
[[nodiscard]] std::string mpi_reason(int code);

/// This process among the ranks of a job.
///
/// A second thread, the attendant, moves transfers along while the first computes, since MPI does
/// little for them unless it is called. On rank 0 it also listens for failures, and ends the job
/// with one message. The two threads take turns in MPI, so no call may block on another rank: that
/// rank may have failed. Every operation on several ranks is therefore started and then polled.
class Cluster {
 public:
  /// Starts MPI.
  Cluster();
  Cluster(const Cluster&) = delete;
  Cluster& operator=(const Cluster&) = delete;

  [[nodiscard]] const Team& world() const { return world_; }
  /// The ranks that share this one's memory.
  [[nodiscard]] const Team& node() const { return node_; }
  [[nodiscard]] bool is_first() const { return world_.rank == 0; }

  // All the ranks of a team call each of these, in the same order.

  /// The ranks that give the same `group`, in order.
  [[nodiscard]] Team split(int group);
  void barrier();
  /// Each rank's value.
  template <typename Value>
  [[nodiscard]] std::vector<Value> gather(const Team& team, const Value& value) {
    static_assert(std::is_trivially_copyable_v<Value>);
    std::vector<Value> values(team.size);
    complete([&](MPI_Request* request) {
      return MPI_Iallgather(&value, sizeof value, MPI_BYTE, values.data(), sizeof value, MPI_BYTE,
                            team.ranks, request);
    });
    return values;
  }
  /// Rank 0's text.
  [[nodiscard]] std::string broadcast(std::string text);
  [[nodiscard]] std::shared_ptr<Transfer> start_broadcast(
      const Team& team, int root, const std::shared_ptr<detail::HostMemory>& memory,
      std::int64_t bytes);

  /// Runs any one non-blocking operation to its end.
  void complete(const std::function<int(MPI_Request*)>& start);
  [[nodiscard]] bool is_done(Transfer& transfer);
  void wait(Transfer& transfer);

  /// Hold this during any other call of MPI, which must not depend on another rank.
  [[nodiscard]] std::unique_lock<std::mutex> turn() { return std::unique_lock(mutex_); }

  /// Ends MPI, once every rank has done its work.
  void finish();
  /// Ends the job. Any rank may call it at any time, and so may several.
  [[noreturn]] void fail(const common::Failure& failure);

 private:
  struct Report {
    common::Failure failure;
    std::string host;
  };

  void attend(const std::stop_token& stop);
  void collect_reports(std::map<int, Report>& reports);
  [[noreturn]] void announce(const std::map<int, Report>& reports);

  Team world_;
  Team node_;
  std::mutex mutex_;
  std::condition_variable_any started_;
  std::vector<std::shared_ptr<Transfer>> under_way_;
  std::jthread attendant_;
};

}  // namespace runnel::mpi
