#include "stream/language/inlining.hpp"

#include <algorithm>
#include <map>

#include "stream/language/bounds.hpp"

namespace runnel::detail::stream {
namespace {

class CallChecker {
 public:
  struct Inlined {
    std::int64_t operations = 0;
    int depth = 0;
    bool is_complete = false;
  };

  Inlined check(const Routine& routine, const Token& call, int callers) {
    const std::string& name = routine.name.text;
    const auto [place, is_new] = known_.try_emplace(&routine, Inlined{routine.operations});
    Inlined& inlined = place->second;
    if (!is_new && !inlined.is_complete) {
      refuse(call, "'{}' calls itself, and kernels have no recursion", name);
    }
    if (callers + inlined.depth > deepest_nesting) {
      refuse(call, "calls are nested more than {} deep", deepest_nesting);
    }
    if (!is_new) return inlined;
    for (const Expression* inner : routine.calls) {
      const Inlined callee = check(*inner->callee, inner->token, callers + 1);
      inlined.operations += callee.operations;
      inlined.depth = std::max(inlined.depth, callee.depth + 1);
    }
    if (inlined.operations > most_operations) {
      refuse(routine.name,
             "'{}' has {} operations, counting a helper's at each call, and the limit is {}: use "
             "loops, or several kernels",
             name, inlined.operations, most_operations);
    }
    inlined.is_complete = true;
    return inlined;
  }

 private:
  std::map<const Routine*, Inlined> known_;
};

}  // namespace

void check_calls(const Module& module) {
  CallChecker checker;
  for (const Routine& routine : module.routines) checker.check(routine, routine.name, 0);
}

}  // namespace runnel::detail::stream
