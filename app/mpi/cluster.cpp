#include "mpi/cluster.hpp"

#include <dlfcn.h>
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <tuple>

#include "core/stopwatch.hpp"
#include "runnel/error.hpp"
#include "runnel/output.hpp"

namespace runnel::mpi {
namespace {

using namespace std::chrono_literals;

/// MPI counts in 32 bits. Pieces this small also follow each other down a broadcast's tree.
constexpr std::int64_t piece_bytes = 4 << 20;

/// Polling takes a core from the kernels, so it comes in bursts with naps between them.
constexpr int polls_in_a_burst = 4;
constexpr auto nap_while_computing = 250us;
constexpr auto nap_while_waiting = 20us;
constexpr auto nap_while_idle = 20ms;

/// How long rank 0 waits, after the first report of a failure, to see whether all ranks have it.
constexpr double seconds_for_reports = 0.5;
/// How long a failing rank waits for rank 0 to end the job, before it does so itself.
constexpr double seconds_for_first_rank = 60;

constexpr int report_tag = 1;

void check(int code) {
  if (code != MPI_SUCCESS) throw DeviceError("MPI failed: " + mpi_reason(code));
}

Team team_of(MPI_Comm ranks) {
  Team team{ranks};
  check(MPI_Comm_rank(ranks, &team.rank));
  check(MPI_Comm_size(ranks, &team.size));
  return team;
}

bool test(Transfer& transfer) {
  int done = 0;
  check(MPI_Testall(static_cast<int>(transfer.requests.size()), transfer.requests.data(), &done,
                    MPI_STATUSES_IGNORE));
  return done != 0;
}

/// Open MPI 4 would follow our message with a banner about MPI_Abort. Its parameter against that
/// can be set only before MPI starts, when it would hide the reasons for a failed start too. So
/// this sets the variable behind the parameter, if there is one.
void silence_abort_banner() {
  if (void* const quiet = ::dlsym(RTLD_DEFAULT, "orte_execute_quiet")) {
    *static_cast<bool*>(quiet) = true;
  }
}

[[noreturn]] void abort_job(const common::Failure& failure) {
  discard_unfinished_outputs();
  const int status = common::report(failure);
  silence_abort_banner();
  MPI_Abort(MPI_COMM_WORLD, status);
  std::_Exit(status);
}

common::Failure on_rank(common::Failure failure, int rank, std::string_view host) {
  failure.message = fmt::format("rank {} on {}: {}", rank, host, failure.message);
  return failure;
}

}  // namespace

std::string host_name() {
  std::array<char, 256> name{};
  return ::gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "an unnamed host";
}

std::string mpi_reason(int code) {
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  return MPI_Error_string(code, text.data(), &length) == MPI_SUCCESS ? text.data() : "no reason";
}

Cluster::Cluster() {
  // Of Open MPI's two layers for files, prefer ROMIO. The other makes files and semaphores of its
  // own at each open, which a killed job leaves behind, and prints its own errors.
  ::setenv("OMPI_MCA_io_romio321_priority", "100", 0);
  int provided = 0;
  check(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided));
  if (provided < MPI_THREAD_SERIALIZED) throw DeviceError("this MPI was built without threads");
  world_ = team_of(MPI_COMM_WORLD);
  MPI_Comm node = MPI_COMM_NULL;
  check(MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node));
  node_ = team_of(node);
  for (const Team& team : {world_, node_}) {
    check(MPI_Comm_set_errhandler(team.ranks, MPI_ERRORS_RETURN));
  }
  attendant_ = std::jthread([this](const std::stop_token& stop) {
    try {
      attend(stop);
    } catch (const std::exception& exception) {
      const auto lock = turn();
      abort_job(on_rank(common::explain(exception), world_.rank, host_name()));
    }
  });
}

Team Cluster::split(int group) {
  barrier();  // Splitting blocks, which is safe once every rank is known to be here.
  const auto lock = turn();
  MPI_Comm ranks = MPI_COMM_NULL;
  check(MPI_Comm_split(world_.ranks, group, 0, &ranks));
  return team_of(ranks);
}

void Cluster::barrier() {
  complete([&](MPI_Request* request) { return MPI_Ibarrier(world_.ranks, request); });
}

std::string Cluster::broadcast(std::string text) {
  text.resize(gather(world_, text.size()).front());
  complete([&](MPI_Request* request) {
    return MPI_Ibcast(text.data(), static_cast<int>(text.size()), MPI_BYTE, 0, world_.ranks,
                      request);
  });
  return text;
}

std::shared_ptr<Transfer> Cluster::start_broadcast(
    const Team& team, int root, const std::shared_ptr<detail::HostMemory>& memory,
    std::int64_t bytes) {
  auto transfer = std::make_shared<Transfer>(Transfer{.memory = memory});
  if (team.size == 1) return transfer;
  const auto lock = turn();
  under_way_.push_back(transfer);
  for (std::int64_t first = 0; first < bytes; first += piece_bytes) {
    check(MPI_Ibcast(memory->data() + first, static_cast<int>(std::min(piece_bytes, bytes - first)),
                     MPI_BYTE, root, team.ranks,
                     &transfer->requests.emplace_back(MPI_REQUEST_NULL)));
  }
  started_.notify_one();
  return transfer;
}

void Cluster::complete(const std::function<int(MPI_Request*)>& start) {
  Transfer transfer{.requests = {MPI_REQUEST_NULL}};
  {
    const auto lock = turn();
    check(start(transfer.requests.data()));
  }
  wait(transfer);
}

bool Cluster::is_done(Transfer& transfer) {
  const auto lock = turn();
  return test(transfer);
}

void Cluster::wait(Transfer& transfer) {
  constexpr int polls_between_naps = 64;
  for (std::int64_t polls = 1; !is_done(transfer); ++polls) {
    if (polls % polls_between_naps == 0) std::this_thread::sleep_for(nap_while_waiting);
  }
}

void Cluster::finish() {
  barrier();
  attendant_ = {};
  MPI_Finalize();  // The work is done and reported, so nothing that fails here matters.
}

void Cluster::fail(const common::Failure& failure) {
  const std::string report = static_cast<char>(failure.code) + host_name() + '\n' + failure.message;
  try {
    complete([&](MPI_Request* request) {
      return MPI_Isend(report.data(), static_cast<int>(report.size()), MPI_BYTE, 0, report_tag,
                       world_.ranks, request);
    });
    std::this_thread::sleep_for(std::chrono::duration<double>(seconds_for_first_rank));
  } catch (const DeviceError&) {
    std::ignore = report;  // Rank 0 cannot be told.
  }
  const auto lock = turn();
  abort_job(on_rank(failure, world_.rank, host_name()));
}

void Cluster::attend(const std::stop_token& stop) {
  std::map<int, Report> reports;
  detail::Stopwatch since_first_report;
  for (std::int64_t polls = 1; !stop.stop_requested(); ++polls) {
    auto lock = turn();
    std::erase_if(under_way_, [](const auto& transfer) { return test(*transfer); });
    if (reports.empty()) since_first_report = {};
    collect_reports(reports);
    if (!reports.empty() && (std::ssize(reports) == world_.size ||
                             since_first_report.seconds() > seconds_for_reports)) {
      announce(reports);
    }
    if (under_way_.empty()) {
      started_.wait_for(lock, stop, nap_while_idle, [&] { return !under_way_.empty(); });
    } else if (polls % polls_in_a_burst == 0) {
      lock.unlock();
      std::this_thread::sleep_for(nap_while_computing);
    }
  }
}

void Cluster::collect_reports(std::map<int, Report>& reports) {
  while (true) {
    int found = 0;
    int size = 0;
    MPI_Status status;
    check(MPI_Iprobe(MPI_ANY_SOURCE, report_tag, world_.ranks, &found, &status));
    if (found == 0) return;
    check(MPI_Get_count(&status, MPI_BYTE, &size));
    std::string text(size, '\0');
    check(MPI_Recv(text.data(), size, MPI_BYTE, status.MPI_SOURCE, report_tag, world_.ranks,
                   MPI_STATUS_IGNORE));
    const std::size_t end_of_host = text.find('\n');
    reports[status.MPI_SOURCE] = {
        {static_cast<common::ExitCode>(text.front()), text.substr(end_of_host + 1)},
        text.substr(1, end_of_host - 1)};
  }
}

/// Gives the lowest rank's failure, and names the rank unless the fault is everyone's.
void Cluster::announce(const std::map<int, Report>& reports) {
  const auto& [rank, report] = *reports.begin();
  const common::Failure& failure = report.failure;
  const auto alike = std::ranges::count_if(
      reports, [&](const auto& other) { return other.second.failure.message == failure.message; });
  const bool is_common = alike == world_.size || failure.code == common::ExitCode::negative_cycle;
  abort_job(is_common ? failure : on_rank(failure, rank, report.host));
}

}  // namespace runnel::mpi
