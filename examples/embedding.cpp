// An embedding lookup and its gradient through aclnn, at the size of Qwen2-0.5B's table.
//
//   jumar run examples/embedding.cpp
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_embedding.h"
#include "aclnnop/aclnn_embedding_dense_grad.h"

constexpr int64_t kVocabulary = 151936, kWidth = 896, kTokens = 8192;

void check(int status) {
  if (status != ACL_SUCCESS) std::exit(1);  // jumar has printed the cause.
}

template <typename T>
struct DeviceMatrix {
  size_t bytes;
  void* data = nullptr;
  aclTensor* tensor = nullptr;

  DeviceMatrix(aclDataType dtype, std::vector<int64_t> shape) : bytes(sizeof(T)) {
    for (const int64_t size : shape) bytes *= size;
    check(aclrtMalloc(&data, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
    tensor = aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND,
                             shape.data(), shape.size(), data);
  }
  ~DeviceMatrix() {
    aclDestroyTensor(tensor);
    aclrtFree(data);
  }
  void upload(const std::vector<T>& from) {
    check(aclrtMemcpy(data, bytes, from.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  }
  void download(std::vector<T>& to) {
    check(aclrtMemcpy(to.data(), bytes, data, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
  }
};

/// Runs both phases of an operator a few times, and prints the shortest time.
template <typename First, typename Second, typename... Args>
void time_operator(const char* name, size_t traffic, aclrtStream stream, First first, Second second,
                   Args... args) {
  double best = INFINITY;
  for (int run = 0; run < 8; ++run) {
    const auto start = std::chrono::steady_clock::now();
    uint64_t workspace_size = 0;
    aclOpExecutor* executor = nullptr;
    void* workspace = nullptr;
    check(first(args..., &workspace_size, &executor));
    if (workspace_size > 0)
      check(aclrtMalloc(&workspace, workspace_size, ACL_MEM_MALLOC_HUGE_FIRST));
    check(second(workspace, workspace_size, executor, stream));
    check(aclrtSynchronizeStream(stream));
    if (workspace != nullptr) check(aclrtFree(workspace));
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  printf("%-24s %7.2f ms %6.1f GB/s\n", name, best * 1e3, traffic / best / 1e9);
}

/// Small whole numbers, so that sums of them are exact.
float weight(int64_t row, int64_t column) {
  return static_cast<float>((row * 31 + column) % 17 - 8);
}

bool run(aclrtStream stream) {
  // Word frequencies follow Zipf's law.
  std::mt19937 random(0);
  std::uniform_real_distribution<double> uniform;
  std::vector<int64_t> tokens(kTokens), frequency(kVocabulary);
  for (int64_t& token : tokens) {
    token = static_cast<int64_t>(std::pow(kVocabulary, uniform(random))) - 1;
    ++frequency[token];
  }
  std::vector<float> host(kVocabulary * kWidth);
  for (int64_t i = 0; i < kVocabulary * kWidth; ++i) host[i] = weight(i / kWidth, i % kWidth);

  DeviceMatrix<int64_t> ids(ACL_INT64, {kTokens});
  DeviceMatrix<float> table(ACL_FLOAT, {kVocabulary, kWidth}), rows(ACL_FLOAT, {kTokens, kWidth});
  ids.upload(tokens);
  table.upload(host);

  printf("%ld tokens, a %ld x %ld table, on a simulated %s\n", kTokens, kVocabulary, kWidth,
         aclrtGetSocName());
  time_operator("aclnnEmbedding", 2 * rows.bytes, stream, aclnnEmbeddingGetWorkspaceSize,
                aclnnEmbedding, table.tensor, ids.tensor, rows.tensor);
  // With the rows as their own gradient, each word's row comes back times its frequency.
  time_operator("aclnnEmbeddingDenseGrad", rows.bytes + table.bytes, stream,
                aclnnEmbeddingDenseGradGetWorkspaceSize, aclnnEmbeddingDenseGrad, rows.tensor,
                ids.tensor, kVocabulary, -1, false, table.tensor);

  int64_t wrong = 0;
  rows.download(host);
  for (int64_t i = 0; i < kTokens * kWidth; ++i)
    wrong += host[i] != weight(tokens[i / kWidth], i % kWidth);
  table.download(host);
  for (int64_t i = 0; i < kVocabulary * kWidth; ++i)
    wrong += host[i] != frequency[i / kWidth] * weight(i / kWidth, i % kWidth);
  printf("%ld wrong values\n", wrong);
  return wrong == 0;
}

int main() {
  aclrtStream stream = nullptr;
  check(aclInit(nullptr));
  check(aclrtSetDevice(0));
  check(aclrtCreateStream(&stream));
  const bool right = run(stream);
  check(aclrtDestroyStream(stream));
  check(aclrtResetDevice(0));
  check(aclFinalize());
  return right ? 0 : 1;
}
