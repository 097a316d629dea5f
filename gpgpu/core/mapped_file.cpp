#include "core/mapped_file.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdint>
#include <mutex>
#include <string>
#include <utility>

#include "runnel/error.hpp"

namespace runnel::detail {
namespace {

/// A mapping as the handler sees it. The handler can take no lock, so these are reused and never
/// freed.
struct GuardedRange {
  std::atomic<char*> first = nullptr;  ///< Null while the range is unused.
  std::atomic<std::size_t> size = 0;
  std::atomic<bool> faulted = false;
  GuardedRange* next = nullptr;
};

/// Owns SIGBUS for as long as any range is in use.
class BusErrorGuard {
 public:
  static GuardedRange& add(char* first, std::size_t size) {
    const std::scoped_lock lock(mutex);
    GuardedRange* range = ranges;
    while (range != nullptr && range->first != nullptr) range = range->next;
    if (range == nullptr) ranges = range = new GuardedRange{.next = ranges};
    range->faulted = false;
    range->size = size;
    range->first = first;
    ++in_use;

    // A handler that came after this one may call it, and must not be called by it in turn.
    const struct sigaction current = current_action();
    if (current.sa_sigaction != handle && (!is_installed || !is_function(current))) {
      previous = current;
      struct sigaction action{};
      action.sa_sigaction = handle;
      action.sa_mask = current.sa_mask;
      action.sa_flags = SA_SIGINFO | SA_ONSTACK | (current.sa_flags & (SA_NODEFER | SA_RESTART));
      ::sigaction(SIGBUS, &action, nullptr);
    }
    is_installed = true;
    return *range;
  }

  static void remove(GuardedRange& range) {
    const std::scoped_lock lock(mutex);
    range.first = nullptr;
    if (--in_use > 0 || current_action().sa_sigaction != handle) return;
    ::sigaction(SIGBUS, &previous, nullptr);
    is_installed = false;
  }

 private:
  static struct sigaction current_action() {
    struct sigaction action{};
    ::sigaction(SIGBUS, nullptr, &action);
    return action;
  }

  static bool is_function(const struct sigaction& action) {
    return action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN;
  }

  /// If the address is in a range, makes all of that range read as zeros.
  static bool blank_out(const void* address) {
    for (GuardedRange* range = ranges; range != nullptr; range = range->next) {
      char* const first = range->first;
      const std::size_t size = range->size;
      const auto offset =
          reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(first);
      if (first == nullptr || offset >= size || range->first != first) continue;
      range->faulted = true;
      return ::mmap(first, size, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
             MAP_FAILED;
    }
    return false;
  }

  static void handle(int signal, siginfo_t* info, void* context) {
    const int interrupted_errno = errno;
    const bool is_fault = info->si_code > 0;  // Or else a process sent it.
    const bool is_mended = is_fault && blank_out(info->si_addr);
    errno = interrupted_errno;
    if (is_mended || (!is_fault && previous.sa_handler == SIG_IGN)) return;

    const struct sigaction action = previous;
    if (!is_function(action)) {
      std::signal(signal, SIG_DFL);
      std::raise(signal);
      return;
    }
    if ((action.sa_flags & SA_RESETHAND) != 0) previous.sa_handler = SIG_DFL;
    if ((action.sa_flags & SA_SIGINFO) != 0) {
      action.sa_sigaction(signal, info, context);
    } else {
      action.sa_handler(signal);
    }
  }

  static inline std::mutex mutex;
  static inline std::atomic<GuardedRange*> ranges = nullptr;
  static inline std::int64_t in_use = 0;
  static inline bool is_installed = false;  ///< Though a later handler may have taken its place.
  static inline struct sigaction previous{};
};

/// The deleter of a mapping, which is how the checks get from an owner to the file.
struct Mapping {
  std::string name;
  std::filesystem::path path;  ///< Absolute. A descriptor each would limit how many can be mapped.
  struct stat status;
  GuardedRange* range;
  /// The last byte of the last page that is not zero. A cut within that page raises no signal, but
  /// turns this to zero if it loses anything else.
  const volatile char* sentinel;
  char sentinel_value;

  void operator()(void* first) const {
    BusErrorGuard::remove(*range);
    ::munmap(first, status.st_size);
  }

  [[nodiscard]] bool has_its_end() const { return *sentinel == sentinel_value && !range->faulted; }

  [[nodiscard]] bool was_written_to() const {
    struct stat now{};
    // If the name is gone or leads elsewhere, the mapped file itself lives on as it was.
    if (::stat(path.c_str(), &now) != 0) return false;
    return now.st_dev == status.st_dev && now.st_ino == status.st_ino &&
           (now.st_size != status.st_size || now.st_mtim.tv_sec != status.st_mtim.tv_sec ||
            now.st_mtim.tv_nsec != status.st_mtim.tv_nsec);
  }

  [[noreturn]] void fail() const {
    throw InputError(name + ": the file was cut short or changed while it was in use");
  }
};

}  // namespace

std::shared_ptr<const void> map_file(const std::filesystem::path& path, int descriptor,
                                     const struct stat& status) {
  Mapping mapping{.name = path.string(), .path = absolute(path), .status = status};
  const std::size_t size = status.st_size;
  void* const address = ::mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
  if (address == MAP_FAILED) return nullptr;
  auto* const first = static_cast<char*>(address);
  mapping.range = &BusErrorGuard::add(first, size);

  const std::size_t page = ::sysconf(_SC_PAGESIZE);
  const char* const last_page = first + (size - 1) / page * page;
  mapping.sentinel = first + size - 1;
  while (*mapping.sentinel == 0 && mapping.sentinel > last_page) --mapping.sentinel;
  mapping.sentinel_value = *mapping.sentinel;
  return {address, std::move(mapping)};
}

void check_not_cut_short(const std::shared_ptr<const void>& owner) {
  const auto* const mapping = std::get_deleter<Mapping>(owner);
  if (mapping != nullptr && !mapping->has_its_end()) mapping->fail();
}

void check_unchanged(const std::shared_ptr<const void>& owner) {
  const auto* const mapping = std::get_deleter<Mapping>(owner);
  if (mapping != nullptr && (!mapping->has_its_end() || mapping->was_written_to())) mapping->fail();
}

}  // namespace runnel::detail
