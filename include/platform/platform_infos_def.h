// Another of the vendor's names for the same declarations.
#pragma once

#include "platform/platform_info.h"
