#pragma once

#include <string>
#include <vector>

#include "absl/time/time.h"
#include "agon/v1/coordinator.pb.h"
#include "base/json.h"

namespace agon {

// With the schema's field names, and every field present.
Json ToJson(const google::protobuf::Message& message);

// One line on standard output, flushed.
void PrintJson(const Json& json);

// The first row is the header.
void PrintTable(const std::vector<std::vector<std::string>>& rows);

// With six decimals, or an exponent if it is tiny.
std::string DescribeReturn(double value);

// A table of what each agent gets, and what it would gain by deviating.
void PrintValues(const std::vector<double>& values,
                 const std::vector<double>& best_response_values);

// "45s", "3m20s", "2h05m".
std::string DescribeDuration(absl::Duration duration);

// "12/60 generations, 6500 games, 140 games/s".
std::string DescribeProgress(const v1::RunStatus& status);

// The command that resumes `run`, ready to paste into a shell.
std::string ResumeCommand(const std::string& run, const std::string& coordinator);

}  // namespace agon
