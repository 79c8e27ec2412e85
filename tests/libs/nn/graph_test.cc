#include "nn/graph.h"

#include "base/json.h"
#include "nn/graph_text.h"
#include "nn/parameters.h"
#include "tests/support/matchers.h"
#include "tests/support/models.h"

namespace agon {
namespace {

TEST(Graph, KnowsWhatEachResultNeeds) {
  Graph graph({.channels = 3}, MatrixOrder::kInputsFirst);
  const LayerId core = graph.Gru("core", graph.Dense("embedding", kInputLayer, 4), 5);
  const LayerId actor = graph.Dense("actor", core, 2);
  const LayerId critic = graph.Dense("critic", core, 2, {.addend = actor});
  EXPECT_THAT(graph.LayersFor(actor), ElementsAre(1, core, actor));
  EXPECT_THAT(graph.LayersFor(critic, /*given=*/core), ElementsAre(actor, critic));
  EXPECT_EQ(graph[core].last_reader, critic);
  EXPECT_EQ(CountProducts(graph), 3 * 4 + (4 + 5) * 15 + 2 * 5 * 2);
}

TEST(GraphText, NamesWhatIsWrong) {
  const Json sound = Json::parse(GraphToText(BusyModel().graph));
  const auto with = [&](const char* path, const Json& value) {
    Json json = sound;
    json[Json::json_pointer(path)] = value;
    return ParseGraph(Dump(json)).status();
  };
  EXPECT_EQ(GraphToText(ParseGraph(Dump(sound)).value()), Dump(sound));
  EXPECT_THAT(with("/layers/1/operation", "attention"), IsRefused("has no \"attention\""));
  EXPECT_THAT(with("/layers/1/input", 2), IsRefused("only earlier layers"));
  EXPECT_THAT(with("/layers/1/name", "stem"), IsRefused("a name of its own"));
  EXPECT_THAT(with("/layers/1/kernel", 2), IsRefused("odd size"));
  EXPECT_THAT(with("/layers/1/channels", INT32_MAX), IsRefused("out of range"));
  EXPECT_THAT(with("/layers/2/addend", 0), IsRefused("another shape"));
  EXPECT_THAT(with("/outputs/1/count", 2), IsRefused("a place within a layer"));
  EXPECT_THAT(with("/input/rows", -1), IsRefused("out of range"));
  EXPECT_THAT(with("/layers", "none"), IsRefused("damaged"));
  EXPECT_THAT(ParseGraph(std::string(200'000, '[') + std::string(200'000, ']')),
              IsRefused("damaged"));
}

TEST(GraphText, AnyChangedFieldIsRefusedOrGivesAGraphThatReadsBack) {
  const Json fields = Json::parse(GraphToText(BusyModel().graph)).flatten();
  const Json values = {-1,   0,       1,     3,      7,           INT32_MAX,    INT64_MIN,
                       1e30, nullptr, "gru", "tanh", "broadcast", "layer_norm", "global_pool",
                       "",   "dense", true,  "input"};
  Rng rng(1);
  int accepted = 0;
  for (int round = 0; round < 600; ++round) {
    Json changed = fields;
    *std::next(changed.begin(), static_cast<ptrdiff_t>(rng.Below(changed.size()))) =
        values[rng.Below(values.size())];
    const absl::StatusOr<Graph> graph = ParseGraph(Dump(changed.unflatten()));
    if (!graph.ok()) continue;
    ++accepted;
    EXPECT_EQ(GraphToText(ParseGraph(GraphToText(*graph)).value()), GraphToText(*graph));
    for (const Parameter& parameter : ParametersOf(*graph)) EXPECT_GT(parameter.size(), 0);
  }
  EXPECT_THAT(accepted, AllOf(testing::Gt(50), testing::Lt(400)));
}

}  // namespace
}  // namespace agon
