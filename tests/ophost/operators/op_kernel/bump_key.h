#pragma once

#include "ascendc/host_api/tiling/template_argument.h"

#define BUMP_LARGE_STEP 40

ASCENDC_TPL_ARGS_DECL(BumpV2,
                      ASCENDC_TPL_UINT_DECL(STEP, ASCENDC_TPL_4_BW, ASCENDC_TPL_UI_MIX, 1, 1, 3,
                                            BUMP_LARGE_STEP),
                      ASCENDC_TPL_BOOL_DECL(NEGATE, 0, 1),
                      ASCENDC_TPL_DATATYPE_DECL(T, ASCENDC_TPL_INPUT(0)), );

ASCENDC_TPL_SEL(ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(STEP, ASCENDC_TPL_UI_LIST, 1),
                                     ASCENDC_TPL_BOOL_SEL(NEGATE, 0)),
                ASCENDC_TPL_ARGS_SEL(ASCENDC_TPL_UINT_SEL(STEP, ASCENDC_TPL_UI_LIST,
                                                          BUMP_LARGE_STEP),
                                     ASCENDC_TPL_BOOL_SEL(NEGATE, 1)), );

struct BumpTiling {
  uint32_t length;
};
