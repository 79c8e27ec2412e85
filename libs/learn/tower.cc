#include "learn/tower.h"

#include <cmath>

#include "learn/tower_parts.h"
#include "nn/parameters.h"

namespace agon {
namespace tower {
namespace {

// One thread takes this many positions at a time.
constexpr size_t kShare = 64;

struct Share {
  size_t index = 0;
  size_t first = 0;
  size_t end = 0;
};

// Level 0 is the tower's input, and level n the result of its n-th layer.
template <typename T>
struct Level {
  Layout layout;
  TowerShape::Layer layer;
  // The levels that it adds, and that adds it. 0 for none.
  size_t addend = 0;
  size_t adder = 0;

  Tower::Parameters parameters;
  // The convolution's own output, and its statistics by channel.
  Boards<T> convolved;
  std::vector<double> means;
  std::vector<double> inverse_deviations;
  // Its activations. On the way back, the gradients from before its ReLU take their place.
  Boards<T> boards;

  // The gain, and the division by the deviation.
  double Scale(size_t channel) const {
    return parameters.gains[channel] * inverse_deviations[channel];
  }
  // Results at or below this are cut off.
  float least() const { return layer.relu ? 0 : -HUGE_VALF; }
};

template <typename T>
class TowerOf final : public Tower {
 public:
  TowerOf(TowerShape shape, const rows::FloatKernels& kernels, ForEach for_each)
      : shape_(std::move(shape)), kernels_(kernels), for_each_(for_each) {
    const size_t cells = size_t{1} * shape_.rows * shape_.columns;
    const auto layout = [&](int channels, int step) {
      return Layout{cells, static_cast<size_t>(channels),
                    static_cast<size_t>(rows::PadTo(channels, step))};
    };
    levels_.push_back({.layout = layout(shape_.inputs, kPerWord<T>)});
    for (const TowerShape::Layer& layer : shape_.layers) {
      const size_t addend = layer.addend + 1;
      levels_[addend].adder = levels_.size();
      levels_.push_back(
          {.layout = layout(layer.outputs, rows::kBlock), .layer = layer, .addend = addend});
    }
  }

  void Forward(std::span<const Parameters> parameters, std::span<const RunningStatistics> running,
               std::span<const float> input, float* output) override {
    positions_ = input.size() / levels_[0].layout.outer_size();
    for (size_t level = 0; level < levels_.size(); ++level) {
      levels_[level].boards.Resize(positions_, levels_[level].layout.size());
      if (level == 0) continue;
      levels_[level].convolved.Resize(positions_, levels_[level].layout.size());
      levels_[level].parameters = parameters[level - 1];
    }
    Convolve(1, running[0], [&](size_t position) { return ReadInput(input.data(), position); });
    for (size_t level = 2; level < levels_.size(); ++level) {
      Convolve(level, running[level - 1], Normalizer(*this, level - 1));
    }
    WriteOutput(output);
  }

  void Backward(const float* of_output, std::span<const Parameters> of_parameters,
                float* of_input) override {
    const size_t top = levels_.size() - 1;
    const Layout& layout = levels_[top].layout;
    ResultGradients results(*this, top);
    ForEachShare([&](const Share& share) {
      Floats padded(layout.size());
      for (size_t position = share.first; position < share.end; ++position) {
        layout.ForEachValue([from = of_output + position * layout.outer_size(), to = padded.data()](
                                size_t outer, size_t inner) { to[inner] = from[outer]; });
        results.Take(share, position, padded.data());
      }
    });
    results.Finish(of_parameters[top - 1]);
    for (size_t level = top; level > 1; --level) {
      ResultGradients below(*this, level - 1);
      Differentiate(level, of_parameters[level - 1], /*wants_input=*/true,
                    [&](const Share& share, size_t position, const float* gradient) {
                      below.Take(share, position, gradient);
                    });
      below.Finish(of_parameters[level - 2]);
    }
    Layout input = levels_[0].layout;
    input.padded = rows::PadTo(shape_.inputs, rows::kBlock);
    Differentiate(
        1, of_parameters[0], of_input != nullptr,
        [&](const Share& /*share*/, size_t position, const float* gradient) {
          input.ForEachValue([gradient, to = of_input + position * input.outer_size()](
                                 size_t outer, size_t inner) { to[outer] = gradient[inner]; });
        });
  }

 private:
  // Makes a level's activations from its convolution's output, one position at a time.
  class Normalizer {
   public:
    Normalizer(TowerOf& tower, size_t level)
        : level_(tower.levels_[level]),
          addend_(level_.addend == 0 ? nullptr : &tower.levels_[level_.addend].boards),
          scales_(level_.layout.ByChannel([&](size_t i) { return level_.Scale(i); })),
          shifts_(level_.layout.ByChannel([&](size_t i) {
            return level_.parameters.biases[i] - level_.Scale(i) * level_.means[i];
          })) {}

    const T* operator()(size_t position) const {
      T* result = level_.boards.Visit(position);
      level_.layout.ForEachVector([result, layout = level_.layout, least = level_.least(),
                                   scales = scales_.data(), shifts = shifts_.data(),
                                   convolved = level_.convolved.Visit(position),
                                   added = addend_ == nullptr ? nullptr : addend_->Visit(position)](
                                      auto lanes, size_t channel) {
        const auto scale = lanes.Load(scales + channel);
        const auto shift = lanes.Load(shifts + channel);
        for (size_t i = channel; i < layout.size(); i += layout.padded) {
          auto value = lanes.Load(convolved + i) * scale + shift;
          if (added != nullptr) value += lanes.Load(added + i);
          lanes.Store(result + i, value < least ? least : value);
        }
      });
      return result;
    }

   private:
    Level<T>& level_;
    Boards<T>* addend_;
    Floats scales_;
    Floats shifts_;
  };

  // Takes the gradients of a level's activations back through its ReLU, and finds those of its
  // gains and biases.
  class ResultGradients {
   public:
    ResultGradients(TowerOf& tower, size_t level)
        : level_(tower.levels_[level]),
          adder_(level_.adder == 0 ? nullptr : &tower.levels_[level_.adder].boards),
          sums_(tower.shares(), Floats(level_.layout.padded)),
          products_(sums_) {}

    // `from_reader` is the part that comes through the next convolution.
    void Take(const Share& share, size_t position, const float* from_reader) {
      level_.layout.ForEachVector(
          [from_reader, layout = level_.layout, least = level_.least(),
           board = level_.boards[position], convolved = level_.convolved.Visit(position),
           from_adder = adder_ == nullptr ? nullptr : adder_->Visit(position),
           sums = sums_[share.index].data(),
           products = products_[share.index].data()](auto lanes, size_t channel) {
            typename decltype(lanes)::Vector sum{};
            auto product = sum;
            for (size_t i = channel; i < layout.size(); i += layout.padded) {
              auto whole = lanes.Load(from_reader + i);
              if (from_adder != nullptr) whole += lanes.Load(from_adder + i);
              const auto gradient = lanes.Load(board + i) > least ? whole : 0;
              lanes.Store(board + i, gradient);
              sum += gradient;
              product += gradient * lanes.Load(convolved + i);
            }
            lanes.Add(sums + channel, sum);
            lanes.Add(products + channel, product);
          });
    }

    void Finish(const Parameters& gradients) const {
      const std::vector<double> sums = level_.layout.SumByChannel(sums_);
      const std::vector<double> products = level_.layout.SumByChannel(products_);
      for (size_t i = 0; i < level_.layout.channels; ++i) {
        gradients.biases[i] = static_cast<float>(sums[i]);
        gradients.gains[i] = static_cast<float>((products[i] - level_.means[i] * sums[i]) *
                                                level_.inverse_deviations[i]);
      }
    }

   private:
    Level<T>& level_;
    Boards<T>* adder_;
    std::vector<Floats> sums_;
    std::vector<Floats> products_;
  };

  size_t shares() const { return (positions_ + kShare - 1) / kShare; }
  // The values that each channel's statistics are over.
  double samples() const { return static_cast<double>(positions_ * levels_[0].layout.cells); }
  rows::Board BoardOf(size_t level) const {
    return {shape_.rows, shape_.columns, levels_[level].layer.kernel};
  }

  void ForEachShare(absl::FunctionRef<void(const Share&)> work) const {
    for_each_(static_cast<int64_t>(shares()), [&](size_t index) {
      work({index, index * kShare, std::min(positions_, (index + 1) * kShare)});
    });
  }

  const T* ReadInput(const float* input, size_t position) {
    const Layout& layout = levels_[0].layout;
    T* board = levels_[0].boards.Visit(position);
    layout.ForEachValue([board, from = input + position * layout.outer_size()](
                            size_t outer, size_t inner) { board[inner] = Narrow<T>(from[outer]); });
    return board;
  }

  void WriteOutput(float* output) {
    const Normalizer normalize(*this, levels_.size() - 1);
    const Layout& layout = levels_.back().layout;
    ForEachShare([&](const Share& share) {
      for (size_t position = share.first; position < share.end; ++position) {
        layout.ForEachValue(
            [from = normalize(position), to = output + position * layout.outer_size()](
                size_t outer, size_t inner) { to[outer] = Widen(from[inner]); });
      }
    });
  }

  // With `turned`, it is the filter that takes an output's gradient to the input's.
  Aligned<T> PackFilter(size_t level, bool turned) const {
    const Layout& input = levels_[level - 1].layout;
    const Layout& output = levels_[level].layout;
    const int side = levels_[level].layer.kernel;
    const float* weights = levels_[level].parameters.weights;
    const auto weight = [&](size_t to, size_t from, int row, int column) {
      if (to >= output.channels || from >= input.channels) return T{0};
      return Narrow<T>(weights[((to * side + row) * side + column) * input.channels + from]);
    };
    const int inputs = static_cast<int>(input.padded);
    const int outputs = static_cast<int>(output.padded);
    if (!turned) return rows::PackWeights<T>({outputs, inputs, side}, weight);
    return rows::PackWeights<T>({.outputs = inputs, .inputs = outputs, .kernel = side},
                                [&](int to, int from, int row, int column) {
                                  // NOLINTNEXTLINE(readability-suspicious-call-argument): the
                                  // gradient flows the other way.
                                  return weight(from, to, side - 1 - row, side - 1 - column);
                                });
  }

  void Convolve(size_t index, const RunningStatistics& running,
                absl::FunctionRef<const T*(size_t position)> make_input) {
    Level<T>& level = levels_[index];
    const Aligned<T> filter = PackFilter(index, /*turned=*/false);
    const int words = static_cast<int>(levels_[index - 1].layout.padded) / kPerWord<T>;
    std::vector<Floats> sums(shares(), Floats(level.layout.padded));
    std::vector<Floats> squares = sums;
    ForEachShare([&](const Share& share) {
      Floats convolved(level.layout.size());
      for (size_t position = share.first; position < share.end; ++position) {
        T* kept = level.convolved.Visit(position);
        kernels_.convolve({BoardOf(index), make_input(position), words, filter.data(),
                           static_cast<int>(level.layout.padded), convolved.data()});
        level.layout.ForEachVector(
            [kept, layout = level.layout, values = convolved.data(),
             sums = sums[share.index].data(),
             squares = squares[share.index].data()](auto lanes, size_t channel) {
              typename decltype(lanes)::Vector sum{};
              auto square = sum;
              for (size_t i = channel; i < layout.size(); i += layout.padded) {
                const auto value = lanes.Load(values + i);
                lanes.Store(kept + i, value);
                sum += value;
                square += value * value;
              }
              lanes.Add(sums + channel, sum);
              lanes.Add(squares + channel, square);
            });
      }
    });
    SetStatistics(level.layout.SumByChannel(sums), level.layout.SumByChannel(squares), running,
                  level);
  }

  void SetStatistics(const std::vector<double>& sums, const std::vector<double>& squares,
                     const RunningStatistics& running, Level<T>& level) const {
    level.means.clear();
    level.inverse_deviations.clear();
    for (size_t i = 0; i < level.layout.channels; ++i) {
      const double mean = sums[i] / samples();
      const double variance = std::max(0.0, squares[i] / samples() - mean * mean);
      level.means.push_back(mean);
      level.inverse_deviations.push_back(1 / std::sqrt(variance + kNormEpsilon));
      const auto unbiased = static_cast<float>(variance * samples() / (samples() - 1));
      running.means[i] = std::lerp(running.means[i], static_cast<float>(mean), kNormMomentum);
      running.variances[i] = std::lerp(running.variances[i], unbiased, kNormMomentum);
    }
  }

  // With g the gradient of a normalised value, x that value before its gain and bias, and n
  // samples, the convolution's own gradient is gain / deviation * (g - sum(g) / n - x * sum(g x) /
  // n). Those two sums are the gradients of the bias and the gain, which are in `gradients`
  // already.
  void Differentiate(
      size_t index, const Parameters& gradients, bool wants_input,
      absl::FunctionRef<void(const Share&, size_t position, const float*)> take_input_gradient) {
    Level<T>& level = levels_[index];
    Level<T>& below = levels_[index - 1];
    const Layout& layout = level.layout;
    const Floats scales = layout.ByChannel([&](size_t i) { return level.Scale(i); });
    const Floats slopes = layout.ByChannel([&](size_t i) {
      return -scales[i] * level.inverse_deviations[i] * gradients.gains[i] / samples();
    });
    const Floats shifts = layout.ByChannel([&](size_t i) {
      return -scales[i] * gradients.biases[i] / samples() - slopes[i] * level.means[i];
    });
    const Aligned<T> filter = wants_input ? PackFilter(index, /*turned=*/true) : Aligned<T>();
    const int inputs = rows::PadTo(static_cast<int>(below.layout.padded), rows::kBlock);
    std::vector<Floats> parts(shares());
    ForEachShare([&](const Share& share) {
      WeightGradientSum<T> of_weights(kernels_, BoardOf(index), below.layout, layout);
      Aligned<T> of_convolved(layout.size());
      Floats of_input(layout.cells * inputs);
      for (size_t position = share.first; position < share.end; ++position) {
        layout.ForEachVector([layout, scales = scales.data(), slopes = slopes.data(),
                              shifts = shifts.data(), given = level.boards.Visit(position),
                              convolved = level.convolved.Visit(position),
                              gradient = of_convolved.data()](auto lanes, size_t channel) {
          const auto scale = lanes.Load(scales + channel);
          const auto slope = lanes.Load(slopes + channel);
          const auto shift = lanes.Load(shifts + channel);
          for (size_t i = channel; i < layout.size(); i += layout.padded) {
            lanes.Store(gradient + i,
                        lanes.Load(given + i) * scale + lanes.Load(convolved + i) * slope + shift);
          }
        });
        of_weights.Add(below.boards.Visit(position), of_convolved.data());
        if (!wants_input) continue;
        kernels_.convolve({BoardOf(index), of_convolved.data(),
                           static_cast<int>(layout.padded) / kPerWord<T>, filter.data(), inputs,
                           of_input.data()});
        take_input_gradient(share, position, of_input.data());
      }
      parts[share.index] = std::move(of_weights).Finish();
    });
    WriteWeightGradient(below.layout, layout, parts, gradients.weights);
  }

  static void WriteWeightGradient(const Layout& input, const Layout& output,
                                  std::vector<Floats>& parts, float* gradient) {
    float* total = parts[0].data();
    for (const Floats& part : std::span(parts).subspan(1)) {
      ForEachIndex(part.size(), [total, added = part.data()](size_t i) { total[i] += added[i]; });
    }
    const size_t per_tap = input.padded * output.padded;
    for (size_t to = 0; to < output.channels; ++to) {
      for (size_t tap = 0; tap < parts[0].size(); tap += per_tap) {
        for (size_t from = 0; from < input.channels; ++from)
          *gradient++ = total[tap + from * output.padded + to];
      }
    }
  }

  const TowerShape shape_;
  const rows::FloatKernels& kernels_;
  const ForEach for_each_;
  std::vector<Level<T>> levels_;
  size_t positions_ = 0;
};

}  // namespace
}  // namespace tower

std::unique_ptr<Tower> Tower::Create(TowerShape shape, const rows::FloatKernels& kernels,
                                     ForEach for_each) {
  if (kernels.values_per_word == 1)
    return std::make_unique<tower::TowerOf<float>>(std::move(shape), kernels, for_each);
  return std::make_unique<tower::TowerOf<rows::Bf16>>(std::move(shape), kernels, for_each);
}

}  // namespace agon
