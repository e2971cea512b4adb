// The part of StableHLO that JAX prints for gathers, their gradients and their index arithmetic.
// https://openxla.org/stablehlo/spec defines the operations; this file gives their syntax.

include "mlir/IR/AttrTypeBase.td"
include "mlir/IR/BuiltinAttributeInterfaces.td"
include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/Interfaces/InferTypeOpInterface.td"

def Hlo_Dialect : Dialect {
  let name = "stablehlo";
  let cppNamespace = "::jumar::stablehlo";
  let useDefaultAttributePrinterParser = 1;
}

//===------------------------------------------------------------------------------------------===//
// Types and attributes
//===------------------------------------------------------------------------------------------===//

defvar Hlo_Tensor = AnyRankedTensor;

def Hlo_IndexTensor : RankedTensorOf<[AnyI8, AnyI16, AnyI32, AnyI64]>;

// JAX leaves out an empty list, and an index_vector_dim of 0.
def Hlo_Dims : OptionalArrayRefParameter<"int64_t"> {
  let parser = "parse_dims($_parser)";
  let printer = "print_dims($_printer, $_self)";
}
def Hlo_Dim : DefaultValuedParameter<"int64_t", "0">;

def Hlo_GatherDims : AttrDef<Hlo_Dialect, "GatherDims"> {
  let mnemonic = "gather";
  let parameters = (ins
    Hlo_Dims:$offset_dims,
    Hlo_Dims:$collapsed_slice_dims,
    Hlo_Dims:$operand_batching_dims,
    Hlo_Dims:$start_indices_batching_dims,
    Hlo_Dims:$start_index_map,
    Hlo_Dim:$index_vector_dim);
  let assemblyFormat = "`<` struct(params) `>`";
}

def Hlo_ScatterDims : AttrDef<Hlo_Dialect, "ScatterDims"> {
  let mnemonic = "scatter";
  let parameters = (ins
    Hlo_Dims:$update_window_dims,
    Hlo_Dims:$inserted_window_dims,
    Hlo_Dims:$input_batching_dims,
    Hlo_Dims:$scatter_indices_batching_dims,
    Hlo_Dims:$scatter_dims_to_operand_dims,
    Hlo_Dim:$index_vector_dim);
  let assemblyFormat = "`<` struct(params) `>`";
}

class Hlo_Enum<string name, list<string> keywords>
    : I32EnumAttr<name, name, !foreach(n, !range(keywords), I32EnumAttrCase<keywords[n], n>)> {
  let cppNamespace = Hlo_Dialect.cppNamespace;
  let genSpecializedAttr = 0;
}
def Hlo_Direction : Hlo_Enum<"Direction", ["EQ", "NE", "GE", "GT", "LE", "LT"]>;
def Hlo_Ordering : Hlo_Enum<"Ordering", ["NOTYPE", "FLOAT", "TOTALORDER", "SIGNED", "UNSIGNED"]>;
def Hlo_DirectionAttr : EnumAttr<Hlo_Dialect, Hlo_Direction, "comparison_direction">;
def Hlo_OrderingAttr : EnumAttr<Hlo_Dialect, Hlo_Ordering, "comparison_type">;

class Hlo_Op<string mnemonic, list<Trait> traits = []> : Op<Hlo_Dialect, mnemonic, traits> {
  let results = (outs Hlo_Tensor:$result);
  let hasVerifier = 1;
}

//===------------------------------------------------------------------------------------------===//
// Element by element
//===------------------------------------------------------------------------------------------===//

class Hlo_ElementwiseOp<string mnemonic, list<Trait> traits = []> : Hlo_Op<mnemonic, traits> {
  let hasCustomAssemblyFormat = 1;
  let extraClassDefinition = [{
    ::mlir::ParseResult $cppClass::parse(::mlir::OpAsmParser& parser,
                                         ::mlir::OperationState& state) {
      return parse_elementwise(parser, state);
    }
    void $cppClass::print(::mlir::OpAsmPrinter& printer) { print_elementwise(printer, *this); }
  }];
}

class Hlo_UnaryOp<string mnemonic, Trait trait = SameOperandsAndResultType>
    : Hlo_ElementwiseOp<mnemonic, [trait]> {
  let arguments = (ins Hlo_Tensor:$operand);
  let hasVerifier = 0;
}

class Hlo_BinaryOp<string mnemonic> : Hlo_ElementwiseOp<mnemonic, [SameOperandsAndResultType]> {
  let arguments = (ins Hlo_Tensor:$lhs, Hlo_Tensor:$rhs);
  let hasVerifier = 0;
}

def Hlo_AbsOp : Hlo_UnaryOp<"abs">;
def Hlo_ConvertOp : Hlo_UnaryOp<"convert", SameOperandsAndResultShape>;
def Hlo_NegateOp : Hlo_UnaryOp<"negate">;
def Hlo_NotOp : Hlo_UnaryOp<"not">;
def Hlo_SignOp : Hlo_UnaryOp<"sign">;

def Hlo_AddOp : Hlo_BinaryOp<"add">;
def Hlo_AndOp : Hlo_BinaryOp<"and">;
def Hlo_DivideOp : Hlo_BinaryOp<"divide">;
def Hlo_MaximumOp : Hlo_BinaryOp<"maximum">;
def Hlo_MinimumOp : Hlo_BinaryOp<"minimum">;
def Hlo_MultiplyOp : Hlo_BinaryOp<"multiply">;
def Hlo_OrOp : Hlo_BinaryOp<"or">;
def Hlo_RemainderOp : Hlo_BinaryOp<"remainder">;
def Hlo_SubtractOp : Hlo_BinaryOp<"subtract">;
def Hlo_XorOp : Hlo_BinaryOp<"xor">;

def Hlo_ClampOp : Hlo_ElementwiseOp<"clamp",
    [SameOperandsAndResultElementType, AllTypesMatch<["operand", "result"]>]> {
  let arguments = (ins Hlo_Tensor:$min, Hlo_Tensor:$operand, Hlo_Tensor:$max);
}

def Hlo_SelectOp : Hlo_ElementwiseOp<"select", [AllTypesMatch<["on_true", "on_false", "result"]>]> {
  let arguments = (ins RankedTensorOf<[I1]>:$pred, Hlo_Tensor:$on_true, Hlo_Tensor:$on_false);
}

def Hlo_CompareOp : Hlo_Op<"compare", [SameTypeOperands, SameOperandsAndResultShape]> {
  let arguments = (ins Hlo_Tensor:$lhs, Hlo_Tensor:$rhs, Hlo_DirectionAttr:$comparison_direction,
                       OptionalAttr<Hlo_OrderingAttr>:$compare_type);
  let results = (outs RankedTensorOf<[I1]>:$result);
  let assemblyFormat = [{
    $comparison_direction `,` $lhs `,` $rhs (`,` $compare_type^)? attr-dict
    `:` functional-type(operands, results)
  }];
  let hasVerifier = 0;
}

//===------------------------------------------------------------------------------------------===//
// Constants and shapes
//===------------------------------------------------------------------------------------------===//

def Hlo_ConstantOp : Hlo_Op<"constant", [AllTypesMatch<["value", "result"]>]> {
  let arguments = (ins ElementsAttr:$value);
  let assemblyFormat = "attr-dict $value";
  let hasVerifier = 0;
}

def Hlo_IotaOp : Hlo_Op<"iota"> {
  let arguments = (ins I64Attr:$iota_dimension);
  let assemblyFormat = "`dim` `=` $iota_dimension attr-dict `:` type($result)";
}

def Hlo_BroadcastInDimOp : Hlo_Op<"broadcast_in_dim", [SameOperandsAndResultElementType]> {
  let arguments = (ins Hlo_Tensor:$operand, DenseI64ArrayAttr:$broadcast_dimensions);
  let assemblyFormat = [{
    $operand `,` `dims` `=` $broadcast_dimensions attr-dict `:` functional-type(operands, results)
  }];
}

def Hlo_ReshapeOp : Hlo_Op<"reshape", [SameOperandsAndResultElementType]> {
  let arguments = (ins Hlo_Tensor:$operand);
  let assemblyFormat = "$operand attr-dict `:` functional-type(operands, results)";
}

def Hlo_TransposeOp : Hlo_Op<"transpose", [SameOperandsAndResultElementType]> {
  let arguments = (ins Hlo_Tensor:$operand, DenseI64ArrayAttr:$permutation);
  let assemblyFormat = [{
    $operand `,` `dims` `=` $permutation attr-dict `:` functional-type(operands, results)
  }];
}

def Hlo_ReverseOp : Hlo_Op<"reverse", [AllTypesMatch<["operand", "result"]>]> {
  let arguments = (ins Hlo_Tensor:$operand, DenseI64ArrayAttr:$dimensions);
  let assemblyFormat = "$operand `,` `dims` `=` $dimensions attr-dict `:` type($result)";
}

def Hlo_SliceOp : Hlo_Op<"slice", [SameOperandsAndResultElementType]> {
  let arguments = (ins Hlo_Tensor:$operand, DenseI64ArrayAttr:$start_indices,
                       DenseI64ArrayAttr:$limit_indices, DenseI64ArrayAttr:$strides);
  let assemblyFormat = [{
    $operand custom<_ranges>($start_indices, $limit_indices, $strides) attr-dict
    `:` functional-type(operands, results)
  }];
}

def Hlo_ConcatenateOp : Hlo_Op<"concatenate", [SameOperandsAndResultElementType]> {
  let arguments = (ins Variadic<Hlo_Tensor>:$inputs, I64Attr:$dimension);
  let assemblyFormat = [{
    custom<_leading_operands>($inputs) `dim` `=` $dimension attr-dict
    `:` functional-type(operands, results)
  }];
}

//===------------------------------------------------------------------------------------------===//
// Indexing and reduction
//===------------------------------------------------------------------------------------------===//

def Hlo_DynamicSliceOp : Hlo_Op<"dynamic_slice", [AllElementTypesMatch<["operand", "result"]>]> {
  let arguments = (ins Hlo_Tensor:$operand, Variadic<Hlo_IndexTensor>:$start_indices,
                       DenseI64ArrayAttr:$slice_sizes);
  let assemblyFormat = [{
    $operand `,` custom<_leading_operands>($start_indices) `sizes` `=` $slice_sizes attr-dict
    `:` functional-type(operands, results)
  }];
}

def Hlo_GatherOp : Hlo_Op<"gather", [AllElementTypesMatch<["operand", "result"]>]> {
  let arguments = (ins Hlo_Tensor:$operand, Hlo_IndexTensor:$start_indices,
                       Hlo_GatherDims:$dimension_numbers, DenseI64ArrayAttr:$slice_sizes,
                       OptionalAttr<BoolAttr>:$indices_are_sorted);
}

def Hlo_ScatterOp : Hlo_Op<"scatter",
    [AllTypesMatch<["input", "result"]>, AllElementTypesMatch<["input", "updates"]>]> {
  let arguments = (ins Hlo_Tensor:$input, Hlo_IndexTensor:$scatter_indices, Hlo_Tensor:$updates,
                       Hlo_ScatterDims:$scatter_dimension_numbers,
                       OptionalAttr<BoolAttr>:$indices_are_sorted,
                       OptionalAttr<BoolAttr>:$unique_indices);
  let regions = (region SizedRegion<1>:$body);
}

def Hlo_ReduceOp : Hlo_Op<"reduce", [SameOperandsAndResultElementType]> {
  let arguments = (ins Hlo_Tensor:$input, Hlo_Tensor:$init_value, DenseI64ArrayAttr:$dimensions);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
}

def Hlo_ReturnOp : Op<Hlo_Dialect, "return", [Terminator, ParentOneOf<["ScatterOp", "ReduceOp"]>]> {
  let arguments = (ins Variadic<Hlo_Tensor>:$values);
  let assemblyFormat = "$values attr-dict (`:` type($values)^)?";
}
