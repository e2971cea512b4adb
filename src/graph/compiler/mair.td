// The `mair` dialect: GE operators in MLIR. An operation's mnemonic is the operator's type in a GE
// graph, and its operands and attributes are the operator's inputs and attributes.

include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def Air_Dialect : Dialect {
  let name = "mair";
  let cppNamespace = "::jumar::mair";
  let hasConstantMaterializer = 1;
}

defvar Air_Tensor = AnyRankedTensor;

def Air_DenseAttr : ElementsAttrBase<
    CPred<"::llvm::isa<::mlir::DenseIntOrFPElementsAttr>($_self)">, "dense elements"> {
  let storageType = "::mlir::DenseElementsAttr";
  let returnType = storageType;
}

// Verifies the operation with the shape rule that a graph file is checked by, and folds small
// constants with the kernel that would run it. Both come from graph/operators.h.
def Air_Operator : NativeOpTrait<"GeOperator"> { let cppNamespace = Air_Dialect.cppNamespace; }

// Works element by element, and broadcasts its operands as NumPy does.
def Air_Broadcasts : NativeOpTrait<"Broadcasts"> { let cppNamespace = Air_Dialect.cppNamespace; }

class Air_Op<string mnemonic, list<Trait> traits = []>
    : Op<Air_Dialect, mnemonic, traits # [Pure, Air_Operator]> {
  let results = (outs Air_Tensor:$y);
  let assemblyFormat = "`(` operands `)` attr-dict `:` functional-type(operands, results)";
}

def Air_ConstOp : Op<Air_Dialect, "Const", [ConstantLike, Pure, AllTypesMatch<["value", "y"]>]> {
  let arguments = (ins Air_DenseAttr:$value);
  let results = (outs Air_Tensor:$y);
  let assemblyFormat = "attr-dict $value";
  let hasFolder = 1;
}

//===------------------------------------------------------------------------------------------===//
// Gathers and their gradient. Every index must be in range.
//===------------------------------------------------------------------------------------------===//

def Air_GatherV2Op : Air_Op<"GatherV2"> {
  let summary = "The slices of `x` along `axis` that `indices` selects";
  let description = [{
    `x` and `indices` share their first `batch_dims` dimensions. That operand is a constant, and
    is exported as the attribute that GE has for it.
  }];
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$indices, Air_Tensor:$axis,
                       Optional<Air_Tensor>:$batch_dims);
}

def Air_GatherElementsOp : Air_Op<"GatherElements"> {
  let summary = "One element of `x` per element of `index`, which is its position along `dim`";
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$index, I64Attr:$dim);
}

def Air_GatherNdOp : Air_Op<"GatherNd"> {
  let summary = "The slices of `x` at the leading coordinates in the last dimension of `indices`";
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$indices);
}

def Air_EmbeddingDenseGradOp : Air_Op<"EmbeddingDenseGrad"> {
  let summary = "Sums the rows of `grad` into a table of zeros, at the rows that `indices` names";
  let arguments = (ins Air_Tensor:$grad, Air_Tensor:$indices, I64Attr:$num_weights,
                       OptionalAttr<I64Attr>:$padding_idx,
                       OptionalAttr<BoolAttr>:$scale_grad_by_freq);
}

def Air_UnsortedSegmentSumOp : Air_Op<"UnsortedSegmentSum"> {
  let summary = "The same sum, for the types that EmbeddingDenseGrad lacks";
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$segment_ids, Air_Tensor:$num_segments);
}

//===------------------------------------------------------------------------------------------===//
// Shapes
//===------------------------------------------------------------------------------------------===//

let hasFolder = 1 in {
  def Air_ReshapeOp : Air_Op<"Reshape"> { let arguments = (ins Air_Tensor:$x, Air_Tensor:$shape); }
  def Air_BroadcastToOp : Air_Op<"BroadcastTo"> {
    let arguments = (ins Air_Tensor:$x, Air_Tensor:$shape);
  }
  def Air_TransposeOp : Air_Op<"Transpose"> {
    let arguments = (ins Air_Tensor:$x, Air_Tensor:$perm);
  }
  def Air_SliceOp : Air_Op<"Slice"> {
    let arguments = (ins Air_Tensor:$x, Air_Tensor:$offsets, Air_Tensor:$size);
  }
  def Air_ConcatV2Op : Air_Op<"ConcatV2"> {
    let arguments = (ins Variadic<Air_Tensor>:$x, Air_Tensor:$concat_dim, I64Attr:$N);
  }
}

def Air_StridedSliceOp : Air_Op<"StridedSlice"> {
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$begin, Air_Tensor:$end, Air_Tensor:$strides);
}

def Air_RangeOp : Air_Op<"Range"> {
  let arguments = (ins Air_Tensor:$start, Air_Tensor:$limit, Air_Tensor:$delta);
}

//===------------------------------------------------------------------------------------------===//
// Arithmetic
//===------------------------------------------------------------------------------------------===//

class Air_UnaryOp<string mnemonic> : Air_Op<mnemonic, [Air_Broadcasts]> {
  let arguments = (ins Air_Tensor:$x);
}
class Air_BinaryOp<string mnemonic> : Air_Op<mnemonic, [Air_Broadcasts]> {
  let arguments = (ins Air_Tensor:$x1, Air_Tensor:$x2);
}
class Air_ReduceOp<string mnemonic> : Air_Op<mnemonic> {
  let arguments = (ins Air_Tensor:$x, Air_Tensor:$axes);
}

foreach name = ["Neg", "LogicalNot"] in def Air_ # name # Op : Air_UnaryOp<name>;

foreach name = ["Sub", "RealDiv", "TruncateDiv", "Mod", "Maximum", "Minimum", "Equal", "NotEqual",
                "Less", "LessEqual", "Greater", "GreaterEqual"] in
  def Air_ # name # Op : Air_BinaryOp<name>;

foreach name = ["ReduceAll", "ReduceAny", "ReduceSum"] in def Air_ # name # Op : Air_ReduceOp<name>;

let hasFolder = 1 in {
  foreach name = ["Add", "Mul", "LogicalAnd", "LogicalOr"] in
    def Air_ # name # Op : Air_BinaryOp<name>;

  def Air_CastOp : Air_Op<"Cast", [Air_Broadcasts]> {
    let arguments = (ins Air_Tensor:$x, I64Attr:$dst_type);
  }
  def Air_SelectV2Op : Air_Op<"SelectV2", [Air_Broadcasts]> {
    let arguments = (ins Air_Tensor:$condition, Air_Tensor:$x1, Air_Tensor:$x2);
  }
}
