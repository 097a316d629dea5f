// The rows of the sidebar that choose what to time.
#pragma once

#include "gui/shell/settings.hpp"
#include "gui/timing/plan.hpp"
#include "gui/widgets/backends.hpp"

namespace runnel::gui {

class PlanPanel {
 public:
  PlanPanel(const Backends& backends, Settings& settings, const BackendChoice& initial,
            std::vector<detail::Variant> variants);

  void draw();

  [[nodiscard]] const BenchPlan& plan() const { return plan_; }
  /// The number of the device to use, on every back end.
  [[nodiscard]] int device() const { return device_; }

 private:
  void draw_workloads();
  void draw_backends();
  void draw_devices();
  void draw_variants();
  void draw_budget();

  const Backends& backends_;
  Settings& settings_;
  BenchPlan plan_;
  int device_;
};

}  // namespace runnel::gui
