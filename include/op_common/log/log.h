// Another of the vendor's names for the same declarations.
#pragma once

#include "log/log.h"
