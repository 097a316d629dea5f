// What things are called in translated text. The user's names must not meet a compiler's, or ours.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>

namespace runnel::detail::stream {

struct Module;

/// For a compiler, it begins each of the user's names. It has no underscore, since the name may
/// begin with one, and both GLSL and C++ reserve two in a row.
inline constexpr std::string_view user_prefix = "usr";

enum class Audience : bool { compiler, reader };

class Names {
 public:
  Names(const Module& module, Audience audience);

  [[nodiscard]] bool is_for_reader() const { return audience_ == Audience::reader; }

  /// A reader sees the user's name as it is, unless compilers reserve it.
  [[nodiscard]] std::string user(const std::string& name);
  /// For a parameter or a local that becomes global: the user's name, if no other global has it.
  [[nodiscard]] std::string claim(const std::string& name);
  /// One of ours, the same for the same key, and unlike any other name. It is spelt as the key is,
  /// with an underscore for a dot, and without whatever follows a `#`.
  [[nodiscard]] const std::string& own(const std::string& key);
  /// Whether own() has been asked for it.
  [[nodiscard]] bool uses(const std::string& key) const { return own_.contains(key); }

 private:
  const Module& module_;
  Audience audience_;
  std::set<std::string> globals_;
  std::set<std::string> taken_;
  std::map<std::string, std::string> own_;
};

}  // namespace runnel::detail::stream
