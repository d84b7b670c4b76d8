#include "gen/models/seeds.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <ranges>

#include "gen/models/layers.h"

namespace tensorhound::models {
namespace {

using Ids = std::vector<Id>;

constexpr int64_t kSamples = 2;
constexpr int64_t kClasses = 10;

class Architect : Layers {
 public:
  Architect(Graph& of, int64_t size) : Layers(of), size_(size) {}

  Ids vgg16() {
    Id x = image();
    for (const auto [full, count] : {std::array{64, 2}, {128, 2}, {256, 3}, {512, 3}, {512, 3}})
      x = halve(convs(x, width(full), count));
    x = flatten(x);
    for (int layer = 0; layer < 2; ++layer) x = activate(linear(x, width(4096)), "Relu");
    return {linear(x, kClasses)};
  }

  Ids resnet50() { return classify(resnet({3, 4, 6, 3}).back()); }

  Ids mobilenetv2() {
    Id x = unit(image(), width(32), {.stride = 2}, "Relu6");
    for (const auto [expansion, full, count, stride] : {std::array{1, 16, 1, 1},
                                                        {6, 24, 2, 2},
                                                        {6, 32, 3, 2},
                                                        {6, 64, 4, 2},
                                                        {6, 96, 3, 1},
                                                        {6, 160, 3, 2},
                                                        {6, 320, 1, 1}}) {
      for (int block = 0; block < count; ++block) {
        const Id wide = expansion == 1 ? x : unit(x, expansion * channels(x), kPointwise, "Relu6");
        const Id y = separable(wide, width(full), block == 0 ? stride : 1, "");
        x = block == 0 ? y : graph.add("Add", {x, y});
      }
    }
    return classify(unit(x, width(1280), kPointwise, "Relu6"));
  }

  Ids vit() {
    const Id patches = conv(image(), width(768), {.kernel = 16, .stride = 16, .padding = 0});
    const int64_t size = channels(patches);
    const Id tokens = swap_last_axes(
        graph.add("Reshape", {patches}, {kSamples, size, shape(patches)[2] * shape(patches)[3]}));
    const Id first = graph.add("Tile", {weight({1, 1, size}, 6)}, {kSamples, 1, 1});
    const Id x = transformer(graph.add("Concat", {first, tokens}, {1}), false);
    return {linear(flatten(graph.add("Slice", {x}, {1, 0, 1, 1})), kClasses)};
  }

  Ids yolov3() { return yolo_outputs(top_down(darknet(false))); }

  Ids yolov4() {
    Ids maps = darknet(true);
    Ids pyramid = {alternate(maps.back(), width(512), 3)};
    for (const int64_t kernel : {5, 9, 13})
      pyramid.push_back(graph.add("MaxPool2d", {pyramid.front()}, {kernel, 1, kernel / 2}));
    maps.back() = graph.add("Concat", pyramid, {1});
    maps = top_down(maps);
    for (size_t level = 1; level < maps.size(); ++level) {
      const int64_t size = channels(maps[level]);
      maps[level] = alternate(
          graph.add("Concat",
                    {unit(maps[level - 1], size, {.stride = 2}, "LeakyRelu"), maps[level]}, {1}),
          size, 5);
    }
    return yolo_outputs(maps);
  }

  Ids ssd_resnet50_fpn() {
    Ids maps = resnet({3, 4, 6, 3});
    maps.erase(maps.begin());
    for (size_t level = maps.size(); level-- > 0;) {
      maps[level] = conv(maps[level], width(256), kPointwise);
      if (level + 1 < maps.size())
        maps[level] = graph.add("Add", {maps[level], graph.add("Nearest", {maps[level + 1]}, {2})});
    }
    for (Id& map : maps) map = unit(map, width(256));
    for (int extra = 0; extra < 2; ++extra)
      maps.push_back(unit(maps.back(), width(256), {.stride = 2}));
    return multibox(maps);
  }

  Ids ssd_mobilenetv1() {
    Id x = unit(image(), width(32), {.stride = 2}, "Relu6");
    Ids maps;
    for (const auto [full, count, stride] :
         {std::array{64, 1, 1}, {128, 2, 2}, {256, 2, 2}, {512, 6, 2}, {1024, 2, 2}}) {
      for (int block = 0; block < count; ++block)
        x = separable(x, width(full), block == 0 ? stride : 1, "Relu6");
      if (full >= 512) maps.push_back(x);
    }
    for (const int64_t full : {512, 256, 256, 128})
      maps.push_back(unit(unit(maps.back(), width(full / 2), kPointwise, "Relu6"), width(full),
                          {.stride = 2}, "Relu6"));
    return multibox(maps);
  }

  Ids unet() {
    Ids skips = {convs(image(), width(64), 2)};
    for (const int64_t full : {128, 256, 512, 1024})
      skips.push_back(convs(halve(skips.back()), width(full), 2));
    Id x = skips.back();
    for (const Id skip : skips | std::views::reverse | std::views::drop(1))
      x = convs(graph.add("Concat", {skip, deconv(x, channels(skip), 2, 2, 0)}, {1}),
                channels(skip), 2);
    return {conv(x, 2, kPointwise)};
  }

  Ids deeplabv3() {
    const Id x = resnet({3, 4, 6, 3}, true).back();
    Ids branches = {unit(x, width(256), kPointwise)};
    for (const int64_t rate : {6, 12, 18})
      branches.push_back(unit(x, width(256), {.dilation = rate}));
    branches.push_back(graph.add("Bilinear",
                                 {unit(graph.add("GlobalAvgPool", {x}), width(256), kPointwise)},
                                 {shape(x)[2]}));
    return {graph.add(
        "Bilinear",
        {conv(unit(graph.add("Concat", branches, {1}), width(256), kPointwise), 4, kPointwise)},
        {16})};
  }

  Ids openpose() {
    Id features = halve(
        convs(halve(convs(halve(convs(image(), width(64), 2)), width(128), 2)), width(256), 4));
    features = convs(convs(convs(features, width(512), 2), width(256), 1), width(128), 1);
    Ids beliefs;
    for (int stage = 0; stage < 6; ++stage) {
      beliefs.push_back(features);
      const Id x = stage == 0 ? features : graph.add("Concat", beliefs, {1});
      beliefs.clear();
      for (const int64_t maps : {38, 19}) {
        const Id y = stage == 0 ? convs(convs(x, width(128), 3), width(512), 1, 1)
                                : convs(convs(x, width(128), 5, 7), width(128), 1, 1);
        beliefs.push_back(conv(y, width(maps), kPointwise));
      }
    }
    return beliefs;
  }

  Ids textcnn() {
    const Id words = swap_last_axes(embedded(width(128)));
    Ids features;
    for (const int64_t kernel : {3, 4, 5})
      features.push_back(graph.add(
          "Amax", {activate(conv(words, width(96), {.kernel = kernel, .padding = 0}), "Relu")},
          {2}));
    return {linear(flatten(graph.add("Concat", features, {1})), 2)};
  }

  Ids crnn() {
    Id x = halve(convs(halve(convs(image(), width(64), 1)), width(128), 1));
    x = halve(convs(unit(x, width(256)), width(256), 1));
    x = graph.add("Amax", {unit(convs(unit(x, width(512)), width(512), 1), width(512))}, {2});
    x = swap_last_axes(graph.add("Reshape", {x}, {kSamples, channels(x), shape(x)[3]}));
    for (int layer = 0; layer < 2; ++layer)
      x = graph.add("Concat", {lstm(x, false), lstm(x, true)}, {2});
    return {graph.add("LogSoftmax", {linear(x, 37)}, {2})};
  }

  // Distances from each patch's features to the nearest in a memory bank.
  Ids patchcore() {
    Ids maps = resnet({3, 4, 6}, false, 128);
    for (Id& map : maps) map = graph.add("AvgPool2d", {map}, {3, 1, 1});
    const Id both = graph.add("Concat", {maps[1], graph.add("Bilinear", {maps[2]}, {2})}, {1});
    const Id patches = graph.add("Reshape", {both},
                                 {kSamples, 1, channels(both), shape(both)[2] * shape(both)[3]});
    const Id gaps =
        graph.add("Sub", {patches, graph.add_leaf("Buffer", {8, channels(both), 1}, {0, 1})});
    return {graph.add("Amin", {graph.add("NormL2", {gaps}, {2})}, {1})};
  }

  Ids ssim_ae() {
    constexpr std::array<std::array<int64_t, 2>, 8> kEncoder = {
        {{32, 2}, {32, 2}, {32, 1}, {64, 2}, {64, 1}, {128, 2}, {64, 1}, {32, 1}}};
    Id x = image();
    for (const auto [full, stride] : kEncoder)
      x = activate(conv(x, width(full), {.kernel = 2 + stride, .stride = stride}), "LeakyRelu");
    x = conv(x, width(500), {.kernel = shape(x)[2], .padding = 0});
    x = deconv(x, width(32), side() / 16, 1, 0);
    for (const auto [full, stride] : kEncoder | std::views::reverse)
      x = activate(deconv(x, width(full), 2 + stride, stride, 1), "LeakyRelu");
    return {activate(conv(x, 3), "Sigmoid")};
  }

  Ids gpt() { return {linear(transformer(embedded(width(768)), true), 64 * size_)}; }

  Ids srgan() {
    const auto prelu = [&](Id x) {
      return graph.add("PRelu", {x, graph.add_leaf("Weight", {channels(x)}, {0.1, 0.3})});
    };
    const Id first =
        prelu(conv(graph.add_leaf("Input", {kSamples, 3, side() / 4, side() / 4}, {0, 1}),
                   width(64), {.kernel = 9}));
    Id x = first;
    for (int block = 0; block < 16; ++block)
      x = graph.add("Add", {x, unit(prelu(unit(x, width(64), {}, "")), width(64), {}, "")});
    x = graph.add("Add", {first, unit(x, width(64), {}, "")});
    for (int doubling = 0; doubling < 2; ++doubling)
      x = prelu(graph.add("PixelShuffle", {conv(x, 4 * width(64))}, {2}));
    return {activate(conv(x, 3, {.kernel = 9}), "Tanh")};
  }

 private:
  int64_t width(int64_t full) const { return std::max<int64_t>(4, full * size_ / kFullSize); }
  int64_t side() const { return 32 * ((size_ + 1) / 2); }
  Id image() { return graph.add_leaf("Input", {kSamples, 3, side(), side()}); }
  Id halve(Id x) { return graph.add("MaxPool2d", {x}, {2, 2, 0}); }
  Ids classify(Id x) { return {linear(flatten(graph.add("GlobalAvgPool", {x})), kClasses)}; }

  Id embedded(int64_t size) {
    const int64_t words = 64 * size_;
    return graph.add("Embedding", {graph.add_leaf("Buffer", {kSamples, 8 * size_},
                                                  {0, static_cast<double>(words - 1)}),
                                   weight({words, size}, 6)});
  }

  Id convs(Id x, int64_t outputs, int count, int64_t kernel = 3) {
    for (; count > 0; --count) x = activate(conv(x, outputs, {.kernel = kernel}), "Relu");
    return x;
  }

  Id separable(Id x, int64_t outputs, int64_t stride, std::string_view last_activation) {
    return unit(unit(x, channels(x), {.stride = stride, .groups = channels(x)}, "Relu6"), outputs,
                kPointwise, last_activation);
  }

  // The end of each stage.
  Ids resnet(std::initializer_list<int> blocks, bool dilates_last = false, int64_t inner = 64) {
    Id x =
        graph.add("MaxPool2d", {unit(image(), width(64), {.kernel = 7, .stride = 2})}, {3, 2, 1});
    Ids stages;
    for (const int count : blocks) {
      const size_t stage = stages.size();
      const bool dilates = dilates_last && stage + 1 == blocks.size();
      for (int block = 0; block < count; ++block) {
        const int64_t stride = block == 0 && stage > 0 && !dilates ? 2 : 1;
        Id y = unit(unit(x, width(inner << stage), kPointwise), width(inner << stage),
                    {.stride = stride, .dilation = dilates ? 2 : 1});
        y = unit(y, width(256 << stage), kPointwise, "");
        x = activate(
            graph.add(
                "Add",
                {y, block == 0 ? unit(x, channels(y), {.kernel = 1, .stride = stride}, "") : x}),
            "Relu");
      }
      stages.push_back(x);
    }
    return stages;
  }

  // The ends of the last three stages. With `is_split`, half of each stage goes around its blocks.
  Ids darknet(bool is_split) {
    const std::string_view activation = is_split ? "Mish" : "LeakyRelu";
    Id x = unit(image(), width(32), {}, activation);
    Ids stages;
    for (const int count : {1, 2, 8, 8, 4}) {
      const int64_t size = width(64 << stages.size());
      const Id start = unit(x, size, {.stride = 2}, activation);
      x = is_split ? unit(start, size / 2, kPointwise, activation) : start;
      for (int block = 0; block < count; ++block)
        x = graph.add("Add", {x, unit(unit(x, size / 2, kPointwise, activation), channels(x), {},
                                      activation)});
      if (is_split)
        x = unit(graph.add("Concat",
                           {unit(x, size / 2, kPointwise, activation),
                            unit(start, size / 2, kPointwise, activation)},
                           {1}),
                 size, kPointwise, activation);
      stages.push_back(x);
    }
    return {stages.end() - 3, stages.end()};
  }

  Id alternate(Id x, int64_t size, int count) {
    for (int layer = 0; layer < count; ++layer)
      x = layer % 2 == 0 ? unit(x, size, kPointwise, "LeakyRelu")
                         : unit(x, 2 * size, {}, "LeakyRelu");
    return x;
  }

  Ids top_down(Ids maps) {
    for (size_t level = maps.size(); level-- > 0;) {
      const int64_t size = width(128 << level);
      if (level + 1 < maps.size())
        maps[level] = graph.add(
            "Concat",
            {maps[level], graph.add("Nearest", {alternate(maps[level + 1], size, 1)}, {2})}, {1});
      maps[level] = alternate(maps[level], size, 5);
    }
    return maps;
  }

  Ids yolo_outputs(Ids maps) {
    for (Id& map : maps)
      map = conv(unit(map, 2 * channels(map), {}, "LeakyRelu"), 3 * (5 + kClasses), kPointwise);
    return maps;
  }

  // Boxes and classes for four anchors at each place of each map.
  Ids multibox(const Ids& maps) {
    Ids outputs;
    for (const int64_t each : {int64_t{4}, kClasses}) {
      Ids parts;
      for (const Id map : maps)
        parts.push_back(flatten(graph.add("Permute", {conv(map, 4 * each)}, {0, 2, 3, 1})));
      outputs.push_back(graph.add("Concat", parts, {1}));
    }
    return outputs;
  }

  Id attention(Id x, std::optional<Id> mask) {
    constexpr int64_t kHeads = 12;
    const Shape own = shape(x);
    const auto heads = [&] {
      return graph.add(
          "Permute",
          {graph.add("Reshape", {linear(x, own[2])}, {own[0], own[1], kHeads, own[2] / kHeads})},
          {0, 2, 1, 3});
    };
    Id scores = graph.add("Scale", {graph.add("MatMul", {heads(), swap_last_axes(heads())})}, {},
                          std::sqrt(static_cast<double>(kHeads) / static_cast<double>(own[2])));
    if (mask) scores = graph.add("Add", {scores, *mask});
    const Id mixed = graph.add("MatMul", {graph.add("Softmax", {scores}, {3}), heads()});
    return linear(
        graph.add("Reshape", {graph.add("Permute", {mixed}, {0, 2, 1, 3})}, numbers_of(own)),
        own[2]);
  }

  Id transformer(Id x, bool is_causal) {
    const Shape own = shape(x);
    std::optional<Id> mask;
    if (is_causal) {
      const Id all = graph.add_leaf("Buffer", {1, own[1], own[1]}, {-30, -30});
      mask = graph.add("Sub", {all, graph.add("Tril", {all})});
    }
    x = graph.add("Add", {x, weight({own[1], own[2]}, 6)});
    for (int block = 0; block < 12; ++block) {
      x = graph.add("Add", {x, attention(layer_norm(x), mask)});
      x = graph.add(
          "Add",
          {x, linear(activate(linear(layer_norm(x), 4 * own[2]), is_causal ? "GeluTanh" : "Gelu"),
                     own[2])});
    }
    return layer_norm(x);
  }

  // Unrolled over the second axis.
  Id lstm(Id x, bool is_reversed) {
    const int64_t size = width(256);
    const Id from_input = linear(is_reversed ? graph.add("Flip", {x}, {1}) : x, 4 * size);
    const Ids recurrent = {weight({4 * size, size}, 6 * static_cast<double>(size)), bias(4 * size)};
    Id cell = graph.add("Zeros", {}, {kSamples, 1, size});
    Ids hidden = {cell};
    for (int64_t step = 0; step < shape(x)[1]; ++step) {
      const Id gates =
          graph.add("Add", {graph.add("Slice", {from_input}, {1, step, step + 1, 1}),
                            graph.add("Linear", {hidden.back(), recurrent[0], recurrent[1]})});
      const auto gate = [&](int64_t index, std::string_view name) {
        return activate(graph.add("Slice", {gates}, {2, index * size, (index + 1) * size, 1}),
                        name);
      };
      cell = graph.add("Add", {graph.add("Mul", {gate(1, "Sigmoid"), cell}),
                               graph.add("Mul", {gate(0, "Sigmoid"), gate(2, "Tanh")})});
      hidden.push_back(graph.add("Mul", {gate(3, "Sigmoid"), activate(cell, "Tanh")}));
    }
    const Id all = graph.add("Concat", {hidden.begin() + 1, hidden.end()}, {1});
    return is_reversed ? graph.add("Flip", {all}, {1}) : all;
  }

  int64_t size_;
};

struct Blueprint {
  std::string_view name;
  Ids (Architect::*build)();
};

constexpr auto kBlueprints = std::to_array<Blueprint>({
    {"vgg16", &Architect::vgg16},
    {"resnet50", &Architect::resnet50},
    {"mobilenetv2", &Architect::mobilenetv2},
    {"vit", &Architect::vit},
    {"yolov3", &Architect::yolov3},
    {"yolov4", &Architect::yolov4},
    {"ssd-resnet50-fpn", &Architect::ssd_resnet50_fpn},
    {"ssd-mobilenetv1", &Architect::ssd_mobilenetv1},
    {"unet", &Architect::unet},
    {"deeplabv3", &Architect::deeplabv3},
    {"openpose", &Architect::openpose},
    {"textcnn", &Architect::textcnn},
    {"crnn", &Architect::crnn},
    {"patchcore", &Architect::patchcore},
    {"ssim-ae", &Architect::ssim_ae},
    {"gpt", &Architect::gpt},
    {"srgan", &Architect::srgan},
});

}  // namespace

std::vector<std::string> seed_names() {
  std::vector<std::string> names(kBlueprints.size());
  std::ranges::transform(kBlueprints, names.begin(), &Blueprint::name);
  return names;
}

Graph build_seed(std::string_view name, int64_t size) {
  Graph graph;
  Architect architect(graph, size);
  graph.outputs = (architect.*std::ranges::find(kBlueprints, name, &Blueprint::name)->build)();
  graph.tidy();
  return graph;
}

}  // namespace tensorhound::models
