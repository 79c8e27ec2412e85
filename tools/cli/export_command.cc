// export.

#include <array>
#include <iostream>

#include "absl/strings/match.h"
#include "base/files.h"
#include "client/model_source.h"
#include "nn/model_file.h"
#include "nn/onnx.h"
#include "tools/cli/cli.h"
#include "tools/cli/file_formats.h"

namespace agon {
namespace {

struct ExportArgs {
  std::string model;
  std::string file;
  bool force = false;
};

absl::StatusOr<std::string> Convert(std::string_view checkpoint, std::string_view file) {
  if (!absl::EndsWithIgnoreCase(file, ".onnx")) return WithoutOptimizer(checkpoint);
  if (IsOfAnotherKind(checkpoint)) {
    return absl::InvalidArgumentError("only an AlphaZero network can be written as ONNX");
  }
  AGON_ASSIGN_OR_RETURN(const BoardModel model, ParseBoardModel(checkpoint));
  return ToOnnx(model);
}

absl::Status Export(const Globals& globals, const ExportArgs& args) {
  AGON_RETURN_IF_ERROR(
      CheckExtension(args.file, std::to_array<std::string_view>({".safetensors", ".onnx"})));
  if (!args.force && Exists(args.file)) {
    return absl::AlreadyExistsError(args.file + " exists; pass --force to replace it");
  }
  AGON_ASSIGN_OR_RETURN(const ModelSource whole, ReadModel(globals, args.model));
  AGON_ASSIGN_OR_RETURN(const std::string bytes,
                        Annotate(Convert(whole.bytes, args.file), args.model));
  AGON_RETURN_IF_ERROR(ReplaceFile(args.file, bytes));
  std::cout << "wrote " << args.file << '\n';
  return absl::OkStatus();
}

}  // namespace

void AddExportCommand(Cli& cli) {
  auto [command, args] =
      cli.Add("export", "Write a model as one file, without its optimiser", Export);
  command.Text("MODEL", args.model, ModelHelp());
  command.Text("FILE", args.file, "The .safetensors or .onnx file to write");
  command.Flag("--force", args.force, "Replace the file if it exists");
}

}  // namespace agon
