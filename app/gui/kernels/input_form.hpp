// What the editor's controls hold for a kernel's parameters, and the job that they stand for.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "common/kernel_bindings.hpp"

namespace runnel::gui::kernels {

/// A constant is one value for every element, and all that a uniform can be.
enum class Feed { constant, numbers, iterator, pattern, random, file };

/// Each feed keeps its own settings while another is chosen.
struct InputSetting {
  Feed feed = Feed::constant;
  std::vector<double> constant;  ///< These three have a number for each word of the field.
  std::vector<double> first;
  std::vector<double> step;
  std::string numbers;
  std::string path;
};

/// One input, or one member of an input of structs.
struct InputField {
  std::string name;
  std::string type;
  char kind = 'f';
  int words = 1;
  std::vector<Feed> feeds;  ///< Those that suit it, the default first.
};

[[nodiscard]] std::vector<InputField> input_fields(const KernelProgram& program);

class InputForm {
 public:
  std::string function;  ///< Which to run, where the text leaves that open.
  std::string shape;     ///< As typed. If it is empty, the inputs decide.
  std::optional<int> axis;
  std::optional<double> absolute_tolerance;  ///< If the text's comment has an --atol.

  InputForm() = default;
  /// Starts from a comment such as "// runnel kernel FILE a=2 x=iter:0:1 --shape 8", if the text
  /// has one. Its arrays are looked for in `folder`, and a test pattern stands in for any other.
  InputForm(std::string_view text, const std::filesystem::path& folder);

  /// A setting outlives its parameter, so that it is still there when a slip has been mended.
  [[nodiscard]] InputSetting& setting(const InputField& field);

  /// Reads files and makes patterns. Throws InputError.
  [[nodiscard]] KernelJob job(const KernelProgram& program, const Monitor& monitor);

 private:
  [[nodiscard]] InputSetting first_setting(const InputField& field) const;

  std::filesystem::path folder_;
  common::Bindings suggested_;
  std::vector<std::pair<std::string, std::string>> suggested_flags_;  ///< That have no control.
  std::map<std::string, InputSetting> settings_;
};

}  // namespace runnel::gui::kernels
