#pragma once

namespace agon {

// The files of page/ as one, with AGON_REPORT_DATA in place of the runs' JSON, and
// AGON_METHOD_SCRIPTS in place of their methods' scripts.
extern const char* const kReportPage;

// The page of `agon play --browser`, which draws its boards as the report does.
extern const char* const kPlayPage;

}  // namespace agon
