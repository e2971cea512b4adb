// An operator in the newer layout that works in place, with a template key and a cleared output.
#include "register/op_def_registry.h"

namespace ops {

class BumpV2 : public OpDef {
 public:
  explicit BumpV2(const char* name) : OpDef(name) {
    Input("x").DataType({ge::DT_INT32});
    Output("x").DataType({ge::DT_INT32});
    Output("calls").DataType({ge::DT_INT32}).InitValue(0);
    Attr("step").Int();
    AICore().AddConfig("ascend910b", OpAICoreConfig().ExtendCfgInfo("opFile.value", "bump_any"));
  }
};

OP_ADD(BumpV2);

}  // namespace ops
