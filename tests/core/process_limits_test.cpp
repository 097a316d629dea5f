// Control groups, in made-up trees that are laid out as the kernel lays out its own.
#include "core/process_limits.hpp"

#include <fmt/core.h>

#include "io/scratch_folder.hpp"

namespace runnel::detail {
namespace {

class FakeGroups : public file_tests::ScratchFolder {
 protected:
  void set(const std::string& file, std::string_view content) {
    std::filesystem::create_directories(path(file).parent_path());
    put(file, content);
  }

  void mount(std::string_view branch, std::string_view folder, std::string_view type_and_options) {
    mounts_ += fmt::format("30 20 0:30 {} {} rw,nosuid shared:9 - {}\n", branch,
                           path(folder).string(), type_and_options);
  }

  ControlGroups groups_of(std::string_view membership) {
    set("self/cgroup", membership);
    set("self/mountinfo", mounts_);
    return ControlGroups(path("self"));
  }

 private:
  std::string mounts_ = "20 1 8:1 / / rw - ext4 /dev/sda1 rw\n";
};

TEST_F(FakeGroups, OfVersion2GiveTheTightestLimitOnTheWayUp) {
  mount("/", "unified", "cgroup2 cgroup2 rw,nsdelegate");
  set("unified/pod/memory.max", "1000\n");
  set("unified/pod/memory.stat", "anon 300\nfile 650\nshmem 50\nanon_thp 0\n");
  set("unified/pod/cpu.max", "250000 100000\n");
  set("unified/pod/job/memory.max", "900\n");
  set("unified/pod/job/memory.stat", "anon 100\nshmem 0\n");
  set("unified/pod/job/cpu.max", "max 100000\n");
  const ControlGroups groups = groups_of("0::/pod/job\n");
  EXPECT_EQ(groups.memory_room(), 650);
  EXPECT_EQ(groups.cores(), 3);

  set("unified/pod/memory.max", "max\n");
  EXPECT_EQ(groups.memory_room(), 800);
}

TEST_F(FakeGroups, OfVersion1HaveATreeForEachController) {
  mount("/", "cpuset", "cgroup cgroup rw,cpuset");
  mount("/", "cpu,cpuacct", "cgroup cgroup rw,cpu,cpuacct");
  mount("/", "memory", "cgroup cgroup rw,memory");
  mount("/", "unified", "cgroup2 cgroup2 rw");
  set("memory/memory.limit_in_bytes", "9223372036854771712\n");
  set("memory/slurm/memory.limit_in_bytes", "1000\n");
  set("memory/slurm/memory.stat", "rss 0\ntotal_cache 500\ntotal_rss 300\ntotal_shmem 50\n");
  set("memory/slurm/step/memory.limit_in_bytes", "9223372036854771712\n");
  set("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  set("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  set("cpu,cpuacct/batch/cpu.cfs_quota_us", "50000\n");
  set("cpu,cpuacct/batch/cpu.cfs_period_us", "100000\n");
  const ControlGroups groups =
      groups_of("5:cpuset:/other\n4:memory:/slurm/step\n3:cpu,cpuacct:/batch\n0::/\n");
  EXPECT_EQ(groups.memory_room(), 650);
  EXPECT_EQ(groups.cores(), 1);
}

TEST_F(FakeGroups, AreFoundInAContainerThatMountsOnlyItsBranch) {
  mount("/docker/abc", "memory", "cgroup cgroup rw,memory");
  set("memory/memory.limit_in_bytes", "1000\n");
  set("memory/inner/memory.limit_in_bytes", "400\n");
  EXPECT_EQ(groups_of("4:memory:/docker/abc\n").memory_room(), 1000);
  EXPECT_EQ(groups_of("4:memory:/docker/abc/inner\n").memory_room(), 400);
  EXPECT_EQ(groups_of("4:memory:/docker/other\n").memory_room(), unlimited);
}

TEST_F(FakeGroups, ThatAreMissingLimitNothing) {
  const ControlGroups groups(path("nowhere"));
  EXPECT_EQ(groups.memory_room(), unlimited);
  EXPECT_EQ(groups.cores(), unlimited);
}

}  // namespace
}  // namespace runnel::detail
