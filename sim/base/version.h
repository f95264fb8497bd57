#pragma once

#define SLICESIM_VERSION "0.1.0"
