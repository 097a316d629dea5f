#include "cli/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "common/wording.hpp"

namespace runnel::cli {

Json::Json(double value) : text_(std::isfinite(value) ? shortest_digits(value) : "null") {}

Json::Json(std::string_view text)
    : text_(nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace)) {}

Json Json::array(const std::vector<Json>& elements) {
  std::string body;
  for (const Json& element : elements) {
    if (!body.empty()) body += ", ";
    body += element.text_;
  }
  return verbatim("[" + body + "]");
}

Json Json::object(const Members& members) {
  std::string body;
  for (const auto& [key, value] : members) {
    if (!body.empty()) body += ", ";
    body += Json(key).text_ + ": " + value.text_;
  }
  return verbatim("{" + body + "}");
}

Json Json::verbatim(std::string text) {
  Json json;
  json.text_ = std::move(text);
  return json;
}

}  // namespace runnel::cli
