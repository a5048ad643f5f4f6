/* Fails at the first thing that perf would misread and our reader lets pass. It prints nothing. */
#pragma once

#include "stream/stage.h"

struct stage *checker_new(const char *input_name);
