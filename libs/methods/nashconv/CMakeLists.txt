agon_library(agon_nashconv PCH agon_proto_pch
  SOURCES budget.cc estimates.cc measurement.cc retry_plan.cc retry_position.cc
  PUBLIC agon_schedule)
