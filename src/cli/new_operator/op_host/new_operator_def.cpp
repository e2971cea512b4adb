// z = x + alpha * y. Position i of the DataType lists is one variant of the kernel.
#include "register/op_def_registry.h"

namespace ops {

class NewOperator : public OpDef {
 public:
  explicit NewOperator(const char* name) : OpDef(name) {
    for (OpParamDef* tensor : {&Input("x"), &Input("y"), &Output("z")}) {
      tensor->ParamType(REQUIRED)
          .DataType({ge::DT_FLOAT, ge::DT_FLOAT16})
          .Format({ge::FORMAT_ND, ge::FORMAT_ND});
    }
    Attr("alpha").AttrType(OPTIONAL).Float(1.0f);
    AICore().AddConfig("ascend910b").AddConfig("ascend910_93").AddConfig("ascend310b");
  }
};

OP_ADD(NewOperator);

}  // namespace ops
