#pragma once

#include <string>

#include "nn/board_model.h"

namespace agon {

// The bytes of an ONNX file that computes what the model does in fp32. Its input is `planes`,
// floats of [batch, row, column, plane]. Its outputs are `policy`, the logits; `value`, after the
// tanh; and any `ownership`. Each is [batch, count].
std::string ToOnnx(const BoardModel& model);

}  // namespace agon
