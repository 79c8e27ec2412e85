#pragma once

#include <string>
#include <vector>

#include "base/json.h"
#include "client/message_json.h"

namespace agon {

// One line on standard output, flushed.
void PrintJson(const Json& json);

// The first row is the header.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

// With six decimals, or an exponent if it is tiny.
std::string DescribeReturn(double value);

// A table of what each agent gets, and what it would gain by deviating.
void PrintValues(const std::vector<double>& values,
                 const std::vector<double>& best_response_values);

// The command that resumes `run`, ready to paste into a shell.
std::string ResumeCommand(const std::string& run, const std::string& coordinator);

}  // namespace agon
