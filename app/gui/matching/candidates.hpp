// Each query's two nearest rows, found once, and the matches that a filter keeps of them.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "gui/matching/features.hpp"
#include "gui/widgets/backends.hpp"

namespace runnel::gui::matching {

struct SearchRequest {
  Metric metric = Metric::l2;
  BackendChoice choice;

  friend bool operator==(const SearchRequest&, const SearchRequest&) = default;
};

struct Candidate {
  std::int64_t query = 0;
  std::int64_t train = 0;
  double best = 0;
  double second = 0;       ///< NaN if there is none.
  bool is_mutual = false;  ///< False too until the search back has been made.

  /// From 0 to 1, which is a tie. Empty if there is no second.
  [[nodiscard]] std::optional<double> ratio() const;
};

struct Candidates {
  SearchRequest request;
  std::vector<Candidate> all;  ///< By rising ratio, or for dot products by falling score.
  RunRecord run;
  std::optional<RunRecord> run_back;

  [[nodiscard]] bool has_ratios() const { return request.metric != Metric::dot; }
};

[[nodiscard]] Candidates find_candidates(Matcher& matcher, const Sides& sides,
                                         const SearchRequest& request, bool search_back,
                                         const Monitor& monitor = {});

struct Filter {
  std::optional<double> ratio;
  bool cross_check = false;

  friend bool operator==(const Filter&, const Filter&) = default;
};

/// Just those that runnel::match keeps with the same options, in the order of `all`.
[[nodiscard]] std::vector<Candidate> kept_by(const Filter& filter, std::span<const Candidate> all);

inline constexpr int ratio_bins = 50;
using RatioHistogram = std::array<std::int64_t, ratio_bins>;

[[nodiscard]] RatioHistogram count_ratios(std::span<const Candidate> candidates);

/// As `runnel match -o path` writes them: whole or not at all, and never over a side's file.
void export_matches(const std::filesystem::path& path, const Sides& sides,
                    std::span<const Candidate> kept, const Monitor& monitor = {});

}  // namespace runnel::gui::matching
