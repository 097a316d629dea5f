// A report of `verify` as JUnit XML, which is what CI services read.
#include <fmt/core.h>

#include <pugixml.hpp>
#include <sstream>

#include "io/bytes/text.hpp"
#include "measure/report/report.hpp"

namespace runnel::detail::measure {

std::string to_junit(const VerifyReport& report, std::string_view error) {
  pugi::xml_document document;
  pugi::xml_node suite = document.append_child("testsuites").append_child("testsuite");
  // XML has no way to write a control character.
  const auto set = [](pugi::xml_node node, const char* name, std::string_view text) {
    node.append_attribute(name) = io::escape_controls(text, "\n").c_str();
  };
  const auto add_case = [&](std::string_view group, std::string_view name, const char* verdict,
                            std::string_view reason) {
    pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", group);
    set(test, "name", name);
    if (verdict != nullptr) set(test.append_child(verdict), "message", reason);
  };
  const int errors = error.empty() ? 0 : 1;
  set(suite, "name", "runnel verify");
  suite.append_attribute("tests") = std::ssize(report.results) + errors;
  suite.append_attribute("failures") = report.count(Status::fail);
  suite.append_attribute("errors") = errors;
  suite.append_attribute("skipped") = report.count(Status::skip);
  for (const VerifyResult& result : report.results) {
    add_case(
        fmt::format("{}.{}", result.job, to_string(result.backend)),
        result.type.empty() ? result.variant : result.variant + " " + result.type,
        result.status == Status::pass   ? nullptr
        : result.status == Status::fail ? "failure"
                                        : "skipped",
        result.failed_case.empty() ? result.reason : result.failed_case + ": " + result.reason);
  }
  if (errors > 0) add_case("verify", "the run as a whole", "error", error);
  std::ostringstream text;
  document.save(text, "  ");
  return text.str();
}

}  // namespace runnel::detail::measure
