// Any bytes are either refused with an Error, or are an array whose every element can be read.
#include "core/copy.h"
#include "graph/npy.h"

using namespace jumar;

extern "C" int LLVMFuzzerTestOneInput(const char* bytes, size_t size) {
  graph::SharedTensor array;
  try {
    array = graph::parse_npy({bytes, size}, nullptr);
  } catch (const Error&) {
    return 0;
  }
  copy(array.view, Array(array.view.dtype, array.view.shape).view());
  return 0;
}
