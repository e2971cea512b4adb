#include "ophost/operator.h"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/checks.h"
#include "core/log.h"
#include "core/thread_pool.h"
#include "ophost/binding.h"
#include "ophost/kernel_store.h"
#include "ophost/launch.h"
#include "toolchain/diagnostics.h"
#include "toolchain/includes.h"
#include "toolchain/program.h"

namespace jumar::ophost {
namespace {

constexpr size_t kTilingCapacity = size_t{64} << 10;
constexpr uint32_t kMaxBlocks = 65535;
constexpr const char* kSavedHost = "host.so";

Paths compile_host(const Paths& sources, const toolchain::Flags& flags) {
  Paths objects(sources.size());
  parallel_for(std::ssize(sources), 1, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      toolchain::Unit unit{sources[i], toolchain::Dialect::op_host, flags};
      unit.flags.includes = toolchain::add_nearby_includes(unit.source, flags.includes);
      objects[i] = toolchain::compile(unit).path;
    }
  });
  return objects;
}

/// From the operator's own files if they suffice, so that a broken neighbour does not stop it.
Path build_host(const Directory& directory, const std::string& name,
                const toolchain::Flags& flags) {
  const Paths own = compile_host(directory.host_sources(name), flags);
  const Paths all = directory.all_host_sources();
  try {
    return toolchain::link(own, toolchain::Output::library);
  } catch (const toolchain::BuildError&) {
    if (own.size() == all.size()) throw;
  }
  return toolchain::link(compile_host(all, flags), toolchain::Output::library);
}

/// An output may be exactly an input; any other overlap makes the result depend on the tiling.
void require_safe_outputs(const Definition& definition, const Call& call) {
  for (size_t i = 0; i < call.outputs.size(); ++i) {
    const Parameter& output = definition.outputs[i];
    for (const Tensor& tensor : call.outputs[i]) {
      require_writable(output.name, tensor);
      for (size_t k = 0; k < call.inputs.size(); ++k) {
        for (const Tensor& input : call.inputs[k]) {
          if (!same_view(tensor, input))
            require_apart(output.name, tensor, definition.inputs[k].name, input);
        }
      }
    }
  }
}

/// Outputs for inference to fill in. Those that are, or follow, an input start with its shape.
Operands blank_outputs(const Definition& definition, const Call& call) {
  const auto list = std::ranges::find(definition.inputs, Presence::list, &Parameter::presence);
  Operands outputs;
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    const Parameter& output = definition.outputs[i];
    size_t count = 1;
    if (output.presence == Presence::list) {
      count = i < call.outputs.size()
                  ? call.outputs[i].size()
                  : tensors_of(call.inputs, list - definition.inputs.begin()).size();
    }
    std::vector<Tensor>& tensors = outputs.emplace_back(count);
    const std::optional<size_t> model = output.in_place ? output.in_place : output.shape_from;
    const std::span<const Tensor> models = tensors_of(call.inputs, model.value_or(SIZE_MAX));
    for (size_t k = 0; k < std::min(count, models.size()); ++k) tensors[k].shape = models[k].shape;
  }
  return outputs;
}

TensorType inferred_type(const gert::Tensor& tensor, const Parameter& output) {
  const std::optional<DType> dtype = dtype_numbered(tensor.GetDataType());
  require(dtype.has_value(), "inference gave {} the dtype {}", output.name,
          ge::TypeUtils::DataTypeToSerialString(tensor.GetDataType()));
  const gert::Shape& inferred = tensor.GetOriginShape();
  require_rank_limit(output.name, static_cast<int64_t>(inferred.GetDimNum()));
  Shape shape;
  for (size_t axis = 0; axis < inferred.GetDimNum(); ++axis) shape.push_back(inferred[axis]);
  require(std::ranges::all_of(shape, [](int64_t length) { return length >= 0; }),
          "inference left the shape of {} open, as {}: pass that output yourself", output.name,
          shape);
  checked_count(shape);
  return {*dtype, shape};
}

}  // namespace

struct Operator::State {
  template <typename... Kernels>
  State(const Path& library, const std::string& name, Kernels... where)
      : host(library, name), kernels(host, std::move(where)...) {}

  HostLibrary host;
  KernelStore kernels;
  std::mutex mutex;
  std::map<SocFamily, Definition> definitions;
};

Operator::Operator(std::unique_ptr<State> state) : state_(std::move(state)) { definition(); }
Operator::~Operator() = default;

std::shared_ptr<const Operator> Operator::load(const std::filesystem::path& directory,
                                               std::string_view name,
                                               const toolchain::Flags& flags) {
  const Directory sources(directory);
  const std::string& chosen = sources.choose(name);
  toolchain::Flags absolute = flags;
  for (Path& folder : absolute.includes) folder = std::filesystem::absolute(folder);
  const Path library = build_host(sources, chosen, absolute);
  std::shared_ptr<const Operator> op;
  try {
    op = std::make_shared<Operator>(std::make_unique<State>(library, chosen, sources, absolute));
  } catch (const Error& error) {
    fail("{}: {}", sources.defining_source(chosen).string(), error.what());
  }
  sources.kernel_source(op->definition());  // If there is none, say so now.
  return op;
}

std::shared_ptr<const Operator> Operator::open(const std::filesystem::path& folder,
                                               std::string_view name) {
  return std::make_shared<Operator>(
      std::make_unique<State>(folder / kSavedHost, std::string(name), folder));
}

const Definition& Operator::definition() const {
  const Soc& soc = *options().soc;
  const std::scoped_lock lock(state_->mutex);
  auto found = state_->definitions.find(soc.family);
  if (found == state_->definitions.end()) {
    found = state_->definitions.emplace(soc.family, describe(state_->host, soc)).first;
  }
  return found->second;
}

bool Operator::supports_soc() const {
  return std::ranges::count(definition().socs, options().soc->build_name()) > 0;
}

bool Operator::supports(const Call& call) const {
  return supports_soc() && find_variant(definition(), call).has_value();
}

void Operator::require_soc() const {
  if (supports_soc()) return;
  fail(Status::no_kernel,
       "{} is defined for {}, not for {}: choose its SoC with --soc or JUMAR_SOC",
       definition().name, fmt::join(definition().socs, ", "), options().soc->build_name());
}

size_t Operator::validate(const Call& call) const {
  require_soc();
  require_arity(definition().inputs, call.inputs, "input");
  require_arity(definition().outputs, call.outputs, "output");
  require_safe_outputs(definition(), call);
  return choose_variant(definition(), call);
}

std::vector<std::vector<TensorType>> Operator::infer(const Call& call) const {
  const Definition& op = definition();
  const gert::OpImplRegisterV2& functions = state_->host.functions;
  require_arity(op.inputs, call.inputs, "input");
  const size_t variant = choose_variant(op, {call.inputs, {}});
  BoundNode bound(op, {call.inputs, blank_outputs(op, call), call.attributes}, variant,
                  *options().soc);

  if (functions.infer_dtype != nullptr) {
    gert::InferDataTypeContext context(bound.node);
    call_host("the dtype inference of " + op.name, Status::invalid_argument,
              [&] { return functions.infer_dtype(&context); });
  }
  if (functions.infer_shape != nullptr) {
    gert::InferShapeContext context(bound.node);
    call_host("the shape inference of " + op.name, Status::invalid_argument,
              [&] { return functions.infer_shape(&context); });
  }
  std::vector<std::vector<TensorType>> types(op.outputs.size());
  for (size_t i = 0; i < types.size(); ++i) {
    const Parameter& output = op.outputs[i];
    require(functions.infer_shape != nullptr || output.in_place || output.shape_from,
            "{} has no shape inference: pass its outputs yourself", op.name);
    for (size_t k = 0; const gert::Tensor* tensor = bound.node.outputs.of(i, k); ++k) {
      types[i].push_back(inferred_type(*tensor, output));
    }
  }
  return types;
}

Tiling Operator::tile(const Call& call) const {
  const Definition& op = definition();
  const gert::OpImplRegisterV2& functions = state_->host.functions;
  Tiling tiling;
  tiling.variant = validate(call);
  BoundNode bound(op, call, tiling.variant, *options().soc);
  Node& node = bound.node;
  std::vector<std::byte> data(kTilingCapacity);
  node.tiling = {data.data(), data.size()};

  std::shared_ptr<void> compile_info;
  call_host("the tiling of " + op.name, Status::tiling_failed, [&] {
    if (functions.tiling_parse != nullptr) {
      compile_info = functions.make_compile_info();
      node.compile_info = compile_info.get();
      gert::TilingParseContext context(node);
      if (functions.tiling_parse(&context) != ge::GRAPH_SUCCESS) return ge::GRAPH_FAILED;
    }
    gert::TilingContext context(node);
    const ge::graphStatus status = functions.tiling(&context);
    return node.key == kInvalidTilingKey ? ge::GRAPH_FAILED : status;
  });
  if (node.blocks == 0 || node.blocks > kMaxBlocks) {
    fail(Status::tiling_failed, "the tiling of {} chose {} blocks: SetBlockDim takes 1 to {}",
         op.name, node.blocks, kMaxBlocks);
  }
  if (node.tiling.GetDataSize() > data.size()) {
    fail(Status::tiling_failed, "the tiling data of {} has {} bytes; {} is the limit", op.name,
         node.tiling.GetDataSize(), data.size());
  }
  tiling.key = node.key;
  tiling.blocks = node.blocks;
  tiling.data.assign(data.data(), data.data() + node.tiling.GetDataSize());
  tiling.workspace_bytes = node.workspace_count > 0 ? node.workspaces[0] : 0;
  tiling.need_atomic = node.need_atomic;
  return tiling;
}

void Operator::prepare(const Tiling& tiling) const {
  state_->kernels.get(definition(), *options().soc, tiling.variant, tiling.key);
}

void Operator::launch(const Call& call, const Tiling& tiling, std::byte* workspace) const {
  const Definition& op = definition();
  launch_kernel(state_->kernels.get(op, *options().soc, tiling.variant, tiling.key), op, call,
                tiling, workspace);
}

bool Operator::is_trivial(const Call& call) const {
  validate(call);
  size_t count = 0;
  for (const std::vector<Tensor>& tensors : call.outputs) {
    if (!std::ranges::all_of(tensors, &Tensor::empty)) return false;
    count += tensors.size();
  }
  return count > 0;
}

Tiling Operator::run(const Call& call) const {
  if (is_trivial(call)) return {};
  Tiling tiling = tile(call);
  launch(call, tiling);
  return tiling;
}

void Operator::build_kernels(Depth depth) const {
  require_soc();
  state_->kernels.build_all(definition(), *options().soc, depth);
}

void Operator::save(const std::filesystem::path& folder) const {
  build_kernels(Depth::full);
  state_->kernels.save(definition(), *options().soc, folder);
  toolchain::install_file(state_->host.path, folder / kSavedHost);
}

}  // namespace jumar::ophost
