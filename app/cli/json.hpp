#pragma once

#include <concepts>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace runnel::cli {

/// A JSON value, held as its text. A general JSON library would round two things that results need
/// kept: sums beyond 64 bits, and the short digits of a float32.
class Json {
 public:
  using Members = std::vector<std::pair<std::string, Json>>;

  Json() = default;  ///< null
  Json(bool value) : text_(value ? "true" : "false") {}
  template <std::integral Integer>
  Json(Integer value) : text_(std::to_string(value)) {}
  /// Null unless finite.
  Json(double value);
  /// Bytes that are not UTF-8 become U+FFFD.
  Json(std::string_view text);
  Json(const std::string& text) : Json(std::string_view(text)) {}
  Json(const char* text) : Json(std::string_view(text)) {}
  template <typename Value>
  Json(const std::optional<Value>& value) : Json(value ? Json(*value) : Json()) {}

  /// `text` must already be JSON, such as the digits of a number.
  [[nodiscard]] static Json verbatim(std::string text);
  [[nodiscard]] static Json text_or_null(const std::string& text) {
    return text.empty() ? Json() : Json(text);
  }
  [[nodiscard]] static Json array(const std::vector<Json>& elements);
  /// An array of `convert(item)` for each item.
  template <typename Item, typename Convert>
  [[nodiscard]] static Json array(const std::vector<Item>& items, Convert convert) {
    std::vector<Json> elements;
    elements.reserve(items.size());
    for (const Item& item : items) elements.emplace_back(convert(item));
    return array(elements);
  }
  [[nodiscard]] static Json object(const Members& members);

  /// The value on one line, with its newline.
  [[nodiscard]] std::string line() const { return text_ + "\n"; }

 private:
  std::string text_ = "null";
};

}  // namespace runnel::cli
