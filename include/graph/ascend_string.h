// Another of the vendor's names for the same declarations.
#pragma once

#include "graph/utils/type_utils.h"
