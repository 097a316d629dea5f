// `runnel match --folder`: many pairs through one Matcher, written as they are found.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "cli/command.hpp"
#include "cli/match/request.hpp"
#include "cli/report.hpp"
#include "common/wording.hpp"
#include "core/stopwatch.hpp"
#include "match/reference.hpp"
#include "runnel/host.hpp"
#include "runnel/match_io.hpp"
#include "runnel/monitor.hpp"

namespace runnel::cli {
namespace {

/// The pairs that a file lists, or else every pair. Those are too many to store.
class Pairs {
 public:
  Pairs(const MatchRequest& request, const DescriptorFolder& folder, const Monitor& monitor)
      : files_(folder.files.size()) {
    if (!request.pairs_path.empty()) {
      listed_ = read_file_pairs(request.pairs_path, folder, monitor);
    } else if (files_ < 2) {
      throw InputError(
          fmt::format("{} holds {} of descriptors and {}, so there is no pair to match",
                      request.folder_path, counted(std::ssize(folder.files), "file", "files"),
                      counted(std::ssize(folder.passed_over), "other entry", "other entries")));
    }
  }

  [[nodiscard]] std::int64_t count() const {
    return static_cast<std::int64_t>(listed_.empty() ? files_ * (files_ - 1) / 2 : listed_.size());
  }

  /// Whether each file is in some pair.
  [[nodiscard]] std::vector<bool> files_used() const {
    std::vector<bool> used(files_, listed_.empty());
    for (const auto& [queries, train] : listed_) used[queries] = used[train] = true;
    return used;
  }

  /// Stops, and returns false, as soon as `visit` does.
  void for_each(const std::function<void(FilePair)>& visit) const {
    for (std::size_t queries = 0; listed_.empty() && queries < files_; ++queries) {
      for (std::size_t train = queries + 1; train < files_; ++train) {
        visit({queries, train});
      }
    }
    std::ranges::for_each(listed_, visit);
  }

 private:
  std::size_t files_;
  std::vector<FilePair> listed_;
};

/// Reads every file at the start, so that a bad one stops the run before the long part, and holds
/// on to as many as memory allows. The rest are read again when they are needed.
class Shelf {
 public:
  Shelf(const DescriptorFolder& folder, const std::vector<bool>& used, const Monitor& monitor)
      : folder_(folder), silent_{.stop = monitor.stop}, outlines_(used.size()) {
    constexpr std::size_t most_held = 1 << 15;  // Each may be one of a process's 65,530 mappings.
    // Back ends on the host keep copies of their own.
    std::int64_t room = available_host_bytes() / 4;
    for (std::size_t file = 0; file < used.size(); ++file) {
      if (!used[file]) continue;
      report_progress(monitor, "reading",
                      static_cast<double>(file) / static_cast<double>(used.size()));
      const Descriptors set = fetch(file);
      outlines_[file] = outline_of(folder.files[file].string(), set);
      const std::int64_t bytes = set.array().size() * element_size(set.array().type());
      if (bytes > room || held_.size() == most_held) continue;
      room -= bytes;
      held_.emplace(file, set);
    }
  }

  [[nodiscard]] const SetOutline& outline(std::size_t file) const { return outlines_[file]; }

  [[nodiscard]] Descriptors fetch(std::size_t file) const {
    const auto found = held_.find(file);
    if (found != held_.end()) return found->second;
    return read_descriptors(folder_.files[file], silent_).descriptors;
  }

 private:
  const DescriptorFolder& folder_;
  Monitor silent_;
  std::vector<SetOutline> outlines_;
  std::map<std::size_t, Descriptors> held_;
};

void check_image_names(const DescriptorFolder& folder, const std::vector<bool>& used,
                       MatchFormat format) {
  std::map<std::string, std::size_t> files_by_image;
  for (std::size_t file = 0; file < used.size(); ++file) {
    if (!used[file]) continue;
    const auto [entry, is_new] = files_by_image.emplace(image_name_of(folder.files[file]), file);
    if (format == MatchFormat::colmap) check_colmap_name(entry->first);
    if (is_new) continue;
    throw InputError(fmt::format("{} and {} would both be called {} in the output",
                                 folder.files[entry->second].string(), folder.files[file].string(),
                                 entry->first),
                     {{"pairs", "FILE"}});
  }
}

struct Tally {
  struct Share {
    std::int64_t pairs = 0;
    RunRecord last_run;
  };

  std::int64_t files = 0;
  std::int64_t empty_files = 0;
  std::int64_t pairs = 0;
  MatchCounts counts;
  std::map<Backend, Share> shares;
  PhaseSeconds job_seconds;
  FileSeconds file_seconds;

  void add(const Matches& matches) {
    ++pairs;
    counts.add(matches);
    Share& share = shares[matches.run.device.backend];
    share = {share.pairs + 1, matches.run};
    for (const auto phase : {&PhaseSeconds::setup, &PhaseSeconds::upload, &PhaseSeconds::compute,
                             &PhaseSeconds::download}) {
      job_seconds.*phase += matches.run.seconds.*phase;
    }
  }

  /// The back end that did the most pairs, with the time of them all.
  [[nodiscard]] RunRecord run() const {
    const auto pairs_of = [](const auto& entry) { return entry.second.pairs; };
    RunRecord record = std::ranges::max_element(shares, {}, pairs_of)->second.last_run;
    record.seconds = job_seconds;
    return record;
  }
};

std::string passed_over_text(const std::vector<std::string>& names) {
  constexpr std::size_t most_shown = 5;
  if (names.empty()) return "";
  std::string text = fmt::format("{} with no descriptors: {}",
                                 counted(std::ssize(names), "entry", "entries"), names.front());
  for (std::size_t i = 1; i < std::min(names.size(), most_shown); ++i) text += ", " + names[i];
  return summary_line("Left out", names.size() > most_shown ? text + ", ..." : text);
}

std::string summary_text(const MatchRequest& request, const DescriptorFolder& folder,
                         const Tally& tally) {
  std::string pairs;
  for (const auto& [backend, share] : tally.shares) {
    if (!pairs.empty()) pairs += ", ";
    pairs += fmt::format("{} on {}", grouped(share.pairs), to_string(backend));
  }
  std::string files = counted(tally.files, "file", "files") + " in " + request.folder_path;
  if (tally.empty_files > 0) files += fmt::format(", {} with no rows", grouped(tally.empty_files));
  return summary_line("Read", files) + passed_over_text(folder.passed_over) +
         summary_line("Pairs", pairs) + outcome_text(request, tally.counts) +
         run_text(tally.run(), tally.file_seconds, request.output_path);
}

Json::Members folder_members(const MatchRequest& request, const DescriptorFolder& folder,
                             const Tally& tally) {
  Json::Members shares;
  for (const auto& [backend, share] : tally.shares) {
    shares.emplace_back(to_string(backend), share.pairs);
  }
  const std::vector<std::string>& others = folder.passed_over;
  Json::Members members = {{"files", tally.files},
                           {"passed_over", Json::array({others.begin(), others.end()})},
                           {"pairs", tally.pairs},
                           {"pairs_by_backend", Json::object(shares)}};
  add_outcome_members(members, request, tally.counts);
  add_run_members(members, tally.run(), tally.file_seconds);
  return members;
}

/// Matches every pair and writes it.
void match_pairs(const MatchRequest& request, const CommonOptions& common, Console& console,
                 const Pairs& pairs, const Shelf& shelf, OutputFile& output, MatchFormat format,
                 Tally& tally) {
  const Monitor monitor = console.monitor();
  const auto pair_count = static_cast<double>(pairs.count());
  double done = 0;  // One bar covers all the stages of all the pairs, so it must never go back.
  Monitor of_pair{.stop = monitor.stop};
  of_pair.on_progress = [&](std::string_view /*stage*/, double fraction) {
    done = std::max(done, static_cast<double>(tally.pairs) + fraction);
    report_progress(monitor, "matching", done / pair_count);
  };
  const MatchWriter writer{output, common.context.threads, of_pair};
  const bool is_csv = format == MatchFormat::csv;
  if (is_csv) writer.write_named_header();
  detail::match::CheckOptions check{request.precision, common.context.threads, of_pair};
  check.most_terms /= pair_count;

  Context context(with_memory(common.context, request.memory_bytes));
  Matcher matcher(context);
  std::optional<std::size_t> query_file;
  Descriptors queries;
  pairs.for_each([&](FilePair pair) {
    detail::Stopwatch watch;
    if (query_file != pair.first) queries = shelf.fetch(pair.first);
    query_file = pair.first;
    const Descriptors train = shelf.fetch(pair.second);
    tally.file_seconds.read += watch.lap();

    const ImagePair names{image_name_of(shelf.outline(pair.first).name),
                          image_name_of(shelf.outline(pair.second).name)};
    const Matches matches = matcher.match(queries, train, request.options(),
                                          {request.precision, common.variant, of_pair});
    if (request.verify) {
      const auto [checked, fault] =
          detail::match::check_matches(queries, train, request.options(), matches, check);
      tally.counts.verified_queries += checked;
      if (!fault.empty()) {
        throw_wrong_result(matches.run,
                           fmt::format("{} and {}, {}", names.query, names.train, fault));
      }
    }

    watch.lap();
    if (is_csv) {
      writer.write_named_rows(matches, names);
    } else {
      writer.write(MatchFormat::colmap, matches, names);
    }
    tally.file_seconds.write += watch.lap();
    tally.add(matches);
  });
}

}  // namespace

ExitCode run_match_folder(const MatchRequest& request, const CommonOptions& common,
                          Console& console) {
  const Monitor monitor = console.monitor();
  const detail::Stopwatch reading;
  const DescriptorFolder folder =
      list_descriptor_folder(request.folder_path, request.pairs_path, monitor);
  std::vector<std::filesystem::path> inputs = folder.files;
  if (!request.pairs_path.empty()) inputs.emplace_back(request.pairs_path);
  const Destination destination = find_destination(request.output_path, inputs);
  const MatchFormat format = request.format_for(destination);
  if (format != MatchFormat::csv && format != MatchFormat::colmap) {
    throw UnsupportedError(fmt::format("{}: the matches of a folder go to .csv or COLMAP's .txt",
                                       request.output_path));
  }

  const Pairs pairs(request, folder, monitor);
  const std::vector<bool> used = pairs.files_used();
  check_image_names(folder, used, format);
  const Shelf shelf(folder, used, monitor);
  bool warned = false;
  pairs.for_each([&](FilePair pair) {
    throw_if_stopped(monitor);
    const SetOutline& queries = shelf.outline(pair.first);
    const SetOutline& train = shelf.outline(pair.second);
    check_pair(request, queries, train);
    warned = warned || warn_if_binary(request, queries, train, console);
  });

  Tally tally{.files = std::ranges::count(used, true), .file_seconds = {.read = reading.seconds()}};
  for (std::size_t file = 0; file < used.size(); ++file) {
    if (used[file] && shelf.outline(file).count == 0) ++tally.empty_files;
  }
  OutputSet output;
  match_pairs(request, common, console, pairs, shelf, output.open(request.output_path), format,
              tally);
  output.commit();

  return conclude(folder_members(request, folder, tally), summary_text(request, folder, tally),
                  {request.output_path}, common, console);
}

}  // namespace runnel::cli
