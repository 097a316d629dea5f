// What the system lets this process use, where that is less than the machine has.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace runnel::detail {

inline constexpr std::int64_t unlimited = std::numeric_limits<std::int64_t>::max();

/// The number after `key` in a file of "key number" lines, or the first number if `key` is empty.
[[nodiscard]] std::optional<std::int64_t> read_number(const std::filesystem::path& path,
                                                      std::string_view key = {});

/// The control groups that hold a process, of versions 1 and 2, and all that it sees above them.
class ControlGroups {
 public:
  /// `process` is a folder such as /proc/self.
  explicit ControlGroups(const std::filesystem::path& process);
  [[nodiscard]] static const ControlGroups& of_this_process();

  /// The fewest bytes that are left under any of their limits on memory.
  [[nodiscard]] std::int64_t memory_room() const;
  /// The cores that the least of their quotas of processor time keeps busy, rounded up.
  [[nodiscard]] std::int64_t cores() const { return cores_; }

 private:
  struct MemoryGroup {
    std::filesystem::path folder;
    bool is_version_1;
  };

  std::vector<MemoryGroup> memory_groups_;
  std::int64_t cores_ = unlimited;
};

/// The lesser of `ulimit -v` and `ulimit -d`, in bytes.
[[nodiscard]] std::int64_t address_space_limit();
/// What is left under both. These limits count what is mapped, whether or not it is ever touched.
[[nodiscard]] std::int64_t address_space_room();
/// The address space that one more thread takes: its stack, and the arena that malloc gives it.
[[nodiscard]] std::int64_t address_space_a_thread();

}  // namespace runnel::detail
