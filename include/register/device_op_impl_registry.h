// Another of the vendor's names for the same declarations.
#pragma once

#include "register/op_def_registry.h"
