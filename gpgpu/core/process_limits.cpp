#include "core/process_limits.hpp"

#include <pthread.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <sstream>
#include <string>

namespace runnel::detail {
namespace {

bool lists_controller(const std::string& list, const std::string& controller) {
  return ("," + list + ",").find("," + controller + ",") != std::string::npos;
}

/// The process's group in the hierarchy with that controller. Version 2 has an empty list of them.
std::optional<std::filesystem::path> group_of(const std::filesystem::path& process,
                                              const std::string& controller) {
  std::ifstream lines(process / "cgroup");
  for (std::string number, list, group; std::getline(lines, number, ':') &&
                                        std::getline(lines, list, ':') &&
                                        std::getline(lines, group);) {
    if (lists_controller(list, controller)) return group;
  }
  return std::nullopt;
}

/// The folders of that group and of those above it. A container mounts only a branch of the tree.
std::vector<std::filesystem::path> group_folders(const std::filesystem::path& process,
                                                 const std::string& controller) {
  const auto group = group_of(process, controller);
  std::ifstream mounts(process / "mountinfo");
  for (std::string line; group && std::getline(mounts, line);) {
    std::istringstream words(line);
    std::string skipped;
    std::string branch;
    std::string mount_point;
    std::string type;
    std::string options;
    words >> skipped >> skipped >> skipped >> branch >> mount_point;
    while (words && skipped != "-") words >> skipped;
    words >> type >> skipped >> options;
    if (controller.empty() ? type != "cgroup2"
                           : type != "cgroup" || !lists_controller(options, controller)) {
      continue;
    }
    const std::filesystem::path below = group->lexically_relative(branch);
    if (below.empty() || *below.begin() == "..") continue;
    std::vector<std::filesystem::path> folders{mount_point};
    for (const std::filesystem::path& name : below) {
      if (name != ".") folders.push_back(folders.back() / name);
    }
    return folders;
  }
  return {};
}

std::int64_t soft_limit(int resource) {
  rlimit limit{};
  getrlimit(resource, &limit);
  return static_cast<std::int64_t>(std::min<rlim_t>(limit.rlim_cur, unlimited));
}

}  // namespace

std::optional<std::int64_t> read_number(const std::filesystem::path& path, std::string_view key) {
  std::ifstream file(path);
  std::string word;
  while (!key.empty() && file >> word && word != key) {
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  std::int64_t number = 0;
  if (file >> number) return number;
  return std::nullopt;
}

ControlGroups::ControlGroups(const std::filesystem::path& process) {
  // Without a quota, version 1 has -1 in its place, and version 2 has "max".
  const auto heed_quota = [&](std::int64_t quota, std::int64_t period) {
    if (quota > 0 && period > 0) cores_ = std::min(cores_, (quota - 1) / period + 1);
  };
  for (const std::filesystem::path& folder : group_folders(process, "cpu")) {
    heed_quota(read_number(folder / "cpu.cfs_quota_us").value_or(0),
               read_number(folder / "cpu.cfs_period_us").value_or(0));
  }
  for (const std::filesystem::path& folder : group_folders(process, "memory")) {
    memory_groups_.push_back({folder, true});
  }
  for (const std::filesystem::path& folder : group_folders(process, "")) {
    memory_groups_.push_back({folder, false});
    std::int64_t quota = 0;
    std::int64_t period = 0;
    std::ifstream(folder / "cpu.max") >> quota >> period;
    heed_quota(quota, period);
  }
}

const ControlGroups& ControlGroups::of_this_process() {
  // Never destroyed, since threads may still be at work while the program exits.
  static const ControlGroups* const groups = new ControlGroups("/proc/self");
  return *groups;
}

std::int64_t ControlGroups::memory_room() const {
  std::int64_t room = unlimited;
  for (const auto& [folder, is_version_1] : memory_groups_) {
    const auto limit =
        read_number(folder / (is_version_1 ? "memory.limit_in_bytes" : "memory.max"));
    // Version 1 spells "no limit" as nearly 2⁶³.
    if (!limit || *limit > unlimited / 2) continue;
    // The page cache is given up on demand, so only anonymous and shared memory count.
    const std::filesystem::path use = folder / "memory.stat";
    const std::int64_t used = read_number(use, is_version_1 ? "total_rss" : "anon").value_or(0) +
                              read_number(use, is_version_1 ? "total_shmem" : "shmem").value_or(0);
    room = std::min(room, std::max<std::int64_t>(0, *limit - used));
  }
  return room;
}

std::int64_t address_space_limit() {
  return std::min(soft_limit(RLIMIT_AS), soft_limit(RLIMIT_DATA));
}

std::int64_t address_space_room() {
  const auto room_under = [](int resource, std::string_view kibibytes_used) {
    const std::int64_t limit = soft_limit(resource);
    if (limit == unlimited) return unlimited;
    const std::int64_t used = read_number("/proc/self/status", kibibytes_used).value_or(0) * 1024;
    return std::max<std::int64_t>(0, limit - used);
  };
  return std::min(room_under(RLIMIT_AS, "VmSize:"), room_under(RLIMIT_DATA, "VmData:"));
}

std::int64_t address_space_a_thread() {
  constexpr std::int64_t arena = 64 << 20;
  pthread_attr_t defaults;
  std::size_t stack = 0;
  pthread_attr_init(&defaults);
  pthread_attr_getstacksize(&defaults, &stack);
  pthread_attr_destroy(&defaults);
  return arena + static_cast<std::int64_t>(stack);
}

}  // namespace runnel::detail
