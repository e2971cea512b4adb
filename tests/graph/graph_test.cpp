// The readers and the executor, under the sanitizers too. The compiler's tests are in Python.
#include <malloc.h>

#include <numeric>
#include <random>

#include "core/files.h"
#include "ge.pb.h"
#include "graph/air.h"
#include "graph/executor.h"
#include "graph/npy.h"
#include "graph/operators.h"
#include "support.h"

namespace jumar::graph {
namespace {

using test::error_of;
using test::mentions;

template <typename T>
std::vector<T> elements(const SharedTensor& tensor) {
  return {tensor.view.as<T>(), tensor.view.as<T>() + tensor.view.count()};
}

// .npy

std::string npy(std::string_view header, std::string_view data = "") {
  const std::string version_and_length = {1, 0, static_cast<char>(header.size()), 0};
  return fmt::format("\x93NUMPY{}{}{}", version_and_length, header, data);
}

TEST(Npy, ReadsAnyPythonSpellingAtAnyAlignment) {
  std::string header = R"({"shape":(2L,), "descr":"=i2", 'fortran_order' : True})";
  for (int shift = 0; shift < 2; ++shift, header += ' ') {
    const std::string file = npy(header, "\x01\x02\x03\x04");
    EXPECT_EQ(elements<int16_t>(parse_npy(file, nullptr)), (std::vector<int16_t>{0x201, 0x403}));
  }
}

TEST(Npy, AlignsAComplexNumberAsAWhole) {
  std::string header = "{'descr':'<c8','fortran_order':False,'shape':()}";
  for (int shift = 0; shift < 8; ++shift, header += ' ') {
    const std::string file = npy(header, "abcdefgh");
    EXPECT_EQ(reinterpret_cast<uintptr_t>(parse_npy(file, nullptr).view.data) % 8, 0U);
  }
}

TEST(Npy, SwapsEachHalfOfAComplexNumber) {
  const std::string file = npy("{'descr':'>c8','fortran_order':False,'shape':()}", "abcdefgh");
  EXPECT_EQ(std::string_view(parse_npy(file, nullptr).view.as<char>(), 8), "dcbahgfe");
}

TEST(Npy, NamesWhatIsWrong) {
  const auto with = [](std::string_view descr, std::string_view shape) {
    return npy(fmt::format("{{'descr': {}, 'fortran_order': False, 'shape': {}}}", descr, shape));
  };
  const std::pair<std::string, std::string_view> cases[] = {
      {"", "not a .npy file"},
      {"PK\x03\x04", ".npz archive"},
      {"\x93NUMPY\x04\x01", "version 4"},
      {"\x93NUMPY\x02\x01\xFF\xFF\xFF\xFF", "header is longer"},
      {npy("{'descr': '<f4'}").substr(0, 15), "ends inside its header"},
      {npy("{'descr': '<f4', 'shape': ()}"), "has no 'fortran_order'"},
      {npy("{'shape': (), 'shape': ()}"), "repeated key 'shape'"},
      {npy("{'descr"), "expected '"},
      {with("'|O'", "()"), "dtype '|O' is not supported"},
      {with("[('a', '<f4')]", "()"), "records"},
      {with("'<f4'", "(-1,)"), "negative size"},
      {with("'<f4'", "(99999999999999999999,)"), "expected a size"},
      {with("'<f4'", "(4294967296, 4294967296)"), "more than"},
      {with("'<f4'", "(1,1,1,1,1,1,1,1,1)"), "at most 8"},
      {with("'<f4'", "(2,)"), "needs 8 bytes, but the file has only 0"},
  };
  for (const auto& [file, cause] : cases) {
    EXPECT_TRUE(mentions(error_of([&] { parse_npy(file, nullptr); }), cause));
  }
}

// .air

class Air : public testing::Test {
 protected:
  explicit Air(const char* path = DATA_DIR "/format_1.air") : bytes(read_file(path)) {
    file.ParseFromString(bytes);
  }

  ge::GraphDef& main_graph() { return *file.mutable_graph(0); }
  ge::OpDef& op(std::string_view type) {
    return *std::ranges::find(*main_graph().mutable_op(), type, &ge::OpDef::type);
  }
  Model edited() const { return parse_air(file.SerializeAsString()); }

  /// The message for the file as it now is, which then goes back to what it was.
  std::string refusal() {
    std::string message = error_of([&] { edited(); });
    file.ParseFromString(bytes);
    return message;
  }

  static std::vector<SharedTensor> run_on_sample(const Model& model) {
    std::array<float, 15> table{};
    std::iota(table.begin(), table.end(), 0.0F);
    std::array<int32_t, 4> ids = {3, 9, 0, 3};
    const Tensor arguments[] = {Tensor::dense(table.data(), DType::float32, {5, 3}),
                                Tensor::dense(ids.data(), DType::int32, {4})};
    return run(model, arguments, Engine::native);
  }

  static void expect_right_results(const Model& model) {
    const std::vector<SharedTensor> results = run_on_sample(model);
    ASSERT_EQ(results.size(), 2U);
    EXPECT_EQ(elements<float>(results[0]),
              (std::vector<float>{9, 10, 11, 12, 13, 14, 0, 1, 2, 9, 10, 11}));
    EXPECT_EQ(elements<float>(results[1]),
              (std::vector<float>{0, 2, 4, 3, 4, 5, 6, 7, 8, 27, 30, 33, 12, 13, 14}));
  }

  const std::string bytes;
  ge::ModelDef file;
};

TEST_F(Air, FormatVersion1IsReadAndStaysVersion1) {
  expect_right_results(parse_air(bytes));
  file.ParseFromString(to_air(parse_air(bytes)));
  EXPECT_EQ(file.custom_version(), "jumar-format-1");
  expect_right_results(edited());
}

TEST_F(Air, AcceptsWhatOtherWritersDo) {
  file.clear_custom_version();
  op("GatherV2").mutable_attr()->erase("batch_dims");
  op("GatherV2").add_input("");
  op("GatherV2").add_input("Data_1:-1");
  std::ranges::reverse(*main_graph().mutable_op());
  expect_right_results(edited());

  const auto listed = main_graph().output();
  main_graph().clear_output();
  expect_right_results(edited());

  *main_graph().mutable_output() = listed;
  main_graph().mutable_op()->DeleteSubrange(0, 1);  // The NetOutput.
  expect_right_results(edited());
}

TEST_F(Air, NamesTheNodeAndTheCause) {
  const std::string gather = op("GatherV2").name();
  op("GatherV2").set_type("Conv2D");
  EXPECT_EQ(refusal(), "node '" + gather + "': the operator 'Conv2D' is not supported");
  op("GatherV2").set_input(0, "Data_0:1");
  EXPECT_TRUE(mentions(refusal(), "'Data_0:1' comes from no node's output"));
  op("GatherV2").set_input(0, gather + ":0");
  EXPECT_TRUE(mentions(refusal(), "depends on a cycle"));
  op("GatherV2").mutable_input()->RemoveLast();
  EXPECT_TRUE(mentions(refusal(), "GatherV2 takes 3 inputs, not 2"));
  op("GatherV2").set_input(1, "Data_0:0");
  EXPECT_TRUE(mentions(refusal(), "indices is float32"));
  op("GatherV2").mutable_output_desc(0)->mutable_shape()->set_dim(0, 40);
  EXPECT_TRUE(mentions(refusal(), "described as float32[40, 3], but is float32[4, 3]"));
  op("GatherV2").mutable_input_desc(0)->set_dtype(ge::DT_INT8);
  EXPECT_TRUE(mentions(refusal(), "input x is described as int8[5, 3]"));
  (*op("GatherV2").mutable_attr())["batch_dims"].set_s("0");
  EXPECT_TRUE(mentions(refusal(), "batch_dims must be an integer"));
  op("EmbeddingDenseGrad").mutable_attr()->erase("num_weights");
  EXPECT_TRUE(mentions(refusal(), "num_weights is missing"));
  (*op("Const").mutable_attr())["value"].mutable_t()->clear_data();
  EXPECT_TRUE(mentions(refusal(), "but the value has 0"));
  (*op("Data").mutable_attr())["index"].set_i(1);
  EXPECT_TRUE(mentions(refusal(), "not one each with index 0 to 1"));
  op("Data").mutable_output_desc(0)->mutable_shape()->set_dim(0, -1);
  EXPECT_TRUE(mentions(refusal(), "negative size"));
  op("Const").set_name("Data_0");
  EXPECT_TRUE(mentions(refusal(), "two nodes are named 'Data_0'"));
  main_graph().mutable_output()->RemoveLast();
  EXPECT_TRUE(mentions(refusal(), "differs from the inputs of its NetOutput"));
  file.set_custom_version("jumar-format-3");
  EXPECT_TRUE(mentions(refusal(), "format version 3"));
}

TEST_F(Air, LimitsNestingAndFields) {
  ge::TensorDescriptor* descriptor = op("Data").mutable_output_desc(0);
  for (int n = 0; n < 20; ++n) {
    descriptor = (*descriptor->mutable_attr())["deeper"].mutable_t()->mutable_desc();
  }
  EXPECT_TRUE(mentions(refusal(), "nest more than 32 deep"));

  std::string empty_graphs = {7 << 3 | 2, 0};  // Field 7, of length 0.
  for (int n = 0; n < 24; ++n) empty_graphs += empty_graphs;
  EXPECT_TRUE(mentions(error_of([&] { parse_air(empty_graphs); }), "more than 10000000"));
}

TEST_F(Air, DamageIsRefusedOrHarmless) {
  for (size_t size = 0; size < bytes.size(); size += 37) {
    EXPECT_THROW(parse_air(bytes.substr(0, size)), Error) << size;
  }
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 300; ++trial) {
    std::string damaged = bytes;
    damaged[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    refused += error_of([&] { run_on_sample(parse_air(damaged)); }) != "no error" ? 1 : 0;
  }
  EXPECT_GT(refused, 30);
}

TEST_F(Air, AnIndexOutOfRangeFailsTheRun) {
  op("GatherV2").set_input(1, "Data_1:0");  // Skips the clamp.
  EXPECT_TRUE(mentions(error_of([&] { run_on_sample(edited()); }),
                       "node " + op("GatherV2").name() + ": indices"));
}

class AirWithSubgraphs : public Air {
 protected:
  AirWithSubgraphs() : Air(DATA_DIR "/format_2.air") {}

  /// format_2.mlir says what these are.
  static std::vector<SharedTensor> run_on(const Model& model, int32_t branch,
                                          const std::function<void()>& on_round = {}) {
    std::array<float, 4> numbers = {3, -1, 4, 0.5};
    const Tensor arguments[] = {Tensor::dense(numbers.data(), DType::float32, {4}),
                                Tensor::dense(&branch, DType::int32, {})};
    std::vector<SharedTensor> results = run(model, arguments, Engine::native, on_round);
    EXPECT_EQ(numbers, (std::array<float, 4>{3, -1, 4, 0.5}));
    return results;
  }
};

TEST_F(AirWithSubgraphs, FormatVersion2IsReadAndWrittenAsItWas) {
  EXPECT_EQ(file.custom_version(), "jumar-format-2");
  const Model model = parse_air(bytes);
  EXPECT_EQ(elements<float>(run_on(model, 0)[0]), (std::vector<float>{-3, 1, -4, 0.5}));
  EXPECT_EQ(elements<float>(run_on(model, -7)[0]), (std::vector<float>{9, 1, 16, 0.5}));
  EXPECT_EQ(elements<int32_t>(run_on(model, 0)[1]), (std::vector{2, 0}));
  EXPECT_EQ(elements<float>(run_on(model, 0)[2]), (std::vector<float>{26.25}));
  EXPECT_TRUE(to_air(model) == bytes);
}

TEST_F(AirWithSubgraphs, NamesWhatIsWrong) {
  op("While").set_subgraph_name(1, "main");
  EXPECT_TRUE(mentions(refusal(), "the subgraph 'main' is missing, or is another node's"));
  op("While").set_subgraph_name(1, op("While").subgraph_name(0));
  EXPECT_TRUE(mentions(refusal(), "is another node's"));
  op("While").mutable_subgraph_name()->SwapElements(0, 1);
  EXPECT_TRUE(mentions(refusal(), "the condition gives"));
  op("While").mutable_subgraph_name()->RemoveLast();
  EXPECT_TRUE(mentions(refusal(), "two subgraphs"));
  op("While").set_type("Case");
  EXPECT_TRUE(mentions(refusal(), "a branch takes"));
  op("TopKV2").add_output_desc();
  EXPECT_TRUE(mentions(refusal(), "it has 3 output descriptors, but needs 2"));
  (*op("Bitcast").mutable_attr())["type"].set_i(3);
  EXPECT_TRUE(mentions(refusal(), "type must be a dtype"));
}

TEST_F(AirWithSubgraphs, DamageIsRefusedOrHarmless) {
  std::mt19937 random(2);
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string damaged = bytes;
    damaged[random() % bytes.size()] ^= static_cast<char>(1 << random() % 8);
    int rounds = 0;
    const auto run_it = [&] {
      run_on(parse_air(damaged), 1, [&] { require(++rounds < 9, "long"); });
    };
    refused += error_of(run_it) != "no error" ? 1 : 0;
  }
  EXPECT_GT(refused, 15);
}

// The executor

size_t add_node(Model& model, const Operator& op, std::vector<Edge> inputs,
                const TensorType& result) {
  model.nodes.push_back({std::string(op.type), &op, std::move(inputs), {}, {result}, {}, {}});
  return model.nodes.size() - 1;
}

TEST(Executor, ResultsShareMemoryWithNothing) {
  const TensorType type{DType::int32, {2}};
  Model model;
  model.inputs = {add_node(model, operator_named("Data"), {}, type)};
  const size_t negated = add_node(model, operator_named("Neg"), {Edge{0}}, type);
  model.outputs = {{0}, {negated}, {negated}};

  std::array<int32_t, 3> numbers = {1, 2, INT32_MIN};
  const Tensor backwards{reinterpret_cast<std::byte*>(&numbers[2]), type.dtype, type.shape, {-2}};
  const std::vector<SharedTensor> results = run(model, {&backwards, 1}, Engine::native);
  numbers = {};
  results[1].view.as<int32_t>()[0] = 0;
  EXPECT_EQ(elements<int32_t>(results[0]), (std::vector{INT32_MIN, 1}));
  EXPECT_EQ(elements<int32_t>(results[2]), (std::vector{INT32_MIN, -1}));
  EXPECT_TRUE(mentions(error_of([&] { run(model, {}, Engine::native); }), "takes 1 arguments"));
}

TEST(Executor, OverwritesOnlyWhatNothingElseReads) {
  static std::vector<bool> in_place;
  Operator probe = operator_named("Neg");
  probe.compute = [](const Call& call, const Tensor& out) {
    in_place.push_back(call.in[0].data == out.data);
  };
  const TensorType type{DType::int32, {2}};
  Model model;
  model.inputs = {add_node(model, operator_named("Data"), {}, type)};
  for (const size_t input : {0, 1, 2, 2, 3}) add_node(model, probe, {Edge{input}}, type);
  model.outputs = {{3}, {4}, {5}};

  const Array argument(type.dtype, type.shape);
  run(model, {&argument.view(), 1}, Engine::native);
  EXPECT_EQ(in_place, (std::vector{false, true, false, true, false}));
}

TEST(Executor, FreesAnIntermediateAfterItsLastUse) {
  if (mallinfo2().arena == 0) GTEST_SKIP() << "a sanitizer has replaced malloc";
  static size_t peak;
  const Operator probe{
      "Probe", {"x"}, {"y"}, kAllTypes, {}, nullptr, [](const Call&, const Tensor&) {
        peak = std::max(peak, mallinfo2().uordblks + mallinfo2().hblkhd);
      }};
  const TensorType type{DType::uint8, {64 << 20}};
  Model model;
  model.inputs = {add_node(model, operator_named("Data"), {}, {DType::uint8, {}})};
  for (size_t n = 0; n < 10; ++n) add_node(model, probe, {Edge{n}}, type);
  model.outputs = {Edge{10}};

  const Array argument(DType::uint8, {});
  run(model, {&argument.view(), 1}, Engine::native);
  EXPECT_EQ(peak / type.bytes(), 2U);
}

}  // namespace
}  // namespace jumar::graph
